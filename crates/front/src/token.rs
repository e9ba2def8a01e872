//! The tokens of GLSL and HLSL. Keywords are identifiers here: which words are reserved is each language's affair.

use shadewright_base::{Interner, Span, Symbol};

macro_rules! token_kinds {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            Identifier,
            /// Anything that starts like a number. The language checks it.
            Number,
            /// Its text is as it was written, with quotes and escapes.
            String,
            /// A character that starts no token. It is an error only if it outlives preprocessing.
            Stray,
            End,
            $($name,)*
        }

        impl TokenKind {
            /// The spelling of a punctuator; for other kinds, nothing.
            pub fn punctuation(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Dot "." Ellipsis "..." Comma "," Colon ":" ColonColon "::" Semicolon ";" Question "?" Hash "#" HashHash "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    And "&" Or "|" Xor "^" Tilde "~" ShiftLeft "<<" ShiftRight ">>"
    AndAnd "&&" OrOr "||" XorXor "^^" Not "!"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" NotEqual "!="
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    AndAssign "&=" OrAssign "|=" XorAssign "^=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Bits that only the preprocessor reads, such as whether space comes before the token.
    pub(crate) marks: u8,
    /// The text of an identifier, number, string or stray character.
    pub symbol: Option<Symbol>,
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    pub fn text<'a>(&self, names: &'a Interner) -> &'a str {
        self.symbol.map_or(self.kind.punctuation(), |symbol| &names[symbol])
    }
}
