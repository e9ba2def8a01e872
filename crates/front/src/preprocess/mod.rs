//! The C-style preprocessor of GLSL and HLSL: text in, tokens out.
//!
//! Most tokens go from the `lexer` straight into the output. The loop here sees only the rest: `directives` (with
//! `conditions`, `definitions` and `includes`), the names of `macros`, which go to `expansion`, and `stray` characters.

mod conditions;
mod definitions;
mod directives;
mod expansion;
mod expression;
mod headers;
mod includes;
mod indexing;
mod lexer;
mod macros;
mod scan;
mod stray;
mod substitution;
mod text;
mod trivia;

use shadewright_base::{Diagnostic, Diagnostics, Files, Index, Interner, Sources, Span, Symbol, limits};

use self::conditions::Group;
use self::expansion::Stacks;
use self::headers::Headers;
use self::includes::OpenFile;
use self::macros::Macros;
pub use self::text::preprocess_to_text;
use crate::{Token, TokenKind};

pub struct Input<'a> {
    pub path: &'a str,
    /// Already decoded.
    pub text: &'a str,
    /// The name, which may be `F(x)`, and the value of each `-D`.
    pub defines: &'a [(String, String)],
    pub include_folders: &'a [String],
    pub files: &'a dyn Files,
}

/// What the preprocessor shares with the rest of a compilation.
pub struct Context<'a> {
    pub names: &'a mut Interner,
    pub sources: &'a mut Sources,
    pub diagnostics: &'a mut Diagnostics,
    pub index: Option<&'a mut Index>,
}

/// A directive in live code that is left to the language: `#version`, `#extension`, any `#pragma` but `once`, and
/// unknown ones.
pub struct Directive<'a> {
    pub name: &'a str,
    /// From the `#` to the last token.
    pub span: Span,
    /// Not expanded.
    pub arguments: &'a [Token],
    /// How many tokens were output before it.
    pub position: usize,
    /// Whether it is in the main file, with only white space and comments before it.
    pub is_first: bool,
    pub names: &'a Interner,
    pub diagnostics: &'a mut Diagnostics,
}

/// What differs between the languages.
pub trait Dialect {
    /// Returns false if the language does not know the directive, which is then reported.
    fn directive(&mut self, directive: Directive<'_>) -> bool;

    /// The value of a macro that the language predefines. It is asked when a name that starts with a capital or `_` is
    /// first met, and again after a `#version`.
    fn predefined(&self, name: &str) -> Option<i64>;

    /// Why a user may not `#define` or `#undef` this name, if so.
    fn reserved_macro(&self, name: &str) -> Option<&'static str>;

    /// Whether `#line N` numbers the next line N, and not N + 1.
    fn line_names_next_line(&self) -> bool;

    /// Whether an undefined name in `#if`, and extra tokens after a directive, are errors, as they are in ESSL.
    fn is_strict(&self) -> bool {
        false
    }

    /// Text to read as if it followed the `#version` or, if there is none, came first.
    fn preamble(&self) -> &str {
        ""
    }
}

pub struct Output {
    /// Ends with one [`TokenKind::End`], whose span is empty and at the end of the main file.
    pub tokens: Vec<Token>,
    /// False after a fatal error. Reading the tokens would then only find errors that follow from it.
    pub is_complete: bool,
}

/// The bits of [`Token::marks`].
mod mark {
    /// White space or a comment comes before the token.
    pub(super) const SPACED: u8 = 1;
    pub(super) const STARTS_LINE: u8 = 2;
    pub(super) const STARTS_FILE: u8 = 4;
    /// A macro's name that was met inside its own expansion, and so is never expanded.
    pub(super) const PAINTED: u8 = 8;
}

/// A fatal error, which has been reported.
struct Stop;

type Step<T = ()> = Result<T, Stop>;

#[cold]
fn stop(diagnostics: &mut Diagnostics, diagnostic: Diagnostic) -> Stop {
    diagnostics.push(diagnostic);
    Stop
}

#[cold]
fn past_limit(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("{what}: the limit is {limit}"))
}

struct Preprocessor<'a> {
    input: &'a Input<'a>,
    dialect: &'a mut dyn Dialect,
    names: &'a mut Interner,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    index: Option<&'a mut Index>,

    file: OpenFile,
    /// The files that wait for `file` to end, the main one first.
    outer_files: Vec<OpenFile>,
    headers: Headers,
    includes: usize,
    source_bytes: usize,
    /// A token of `file` that was looked at and put back.
    lookahead: Option<Token>,
    /// The tokens of the directive that is being carried out.
    line: Vec<Token>,
    groups: Vec<Group>,

    macros: Macros,
    stacks: Stacks,
    /// The symbol of `defined`, while a condition is expanded and it is an operator.
    defined_operator: Option<Symbol>,
    /// What has counted towards [`limits::TOKENS`], but for tokens that went straight to the output.
    work: usize,
    /// Arguments and directives are expanded onto its end too, and then taken off.
    output: Vec<Token>,
}

pub fn preprocess(input: &Input<'_>, dialect: &mut dyn Dialect, context: Context<'_>) -> Output {
    let Context { names, sources, diagnostics, index } = context;
    let end_at = |span| Token { kind: TokenKind::End, marks: 0, symbol: None, span };
    let Some(file) = OpenFile::main(input, sources) else {
        diagnostics.push(includes::too_much_source(Span::NONE));
        return Output { tokens: vec![end_at(Span::NONE)], is_complete: false };
    };
    let end = end_at(file.lexer.end());
    // Big files repeat their names, and a table that is too big misses the cache.
    let likely_names = (input.text.len() / 16).min(2048) + 32;
    names.reserve(likely_names);
    let mut preprocessor = Preprocessor {
        input,
        dialect,
        names,
        sources,
        diagnostics,
        index,
        headers: Headers::new(&file),
        file,
        outer_files: Vec::new(),
        includes: 0,
        source_bytes: input.text.len(),
        lookahead: None,
        line: Vec::new(),
        groups: Vec::new(),
        macros: Macros::new(likely_names),
        stacks: Stacks::default(),
        defined_operator: None,
        work: 0,
        output: Vec::with_capacity((input.text.len() / 3).min(limits::TOKENS) + 16),
    };
    let is_complete = preprocessor.run().is_ok() || preprocessor.diagnostics.is_forgiving();
    if preprocessor.index.is_some() {
        preprocessor.index_unexpanded();
    }
    let mut tokens = preprocessor.output;
    tokens.push(end);
    Output { tokens, is_complete }
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Step {
        if !self.dialect.preamble().is_empty() && !self.starts_with_version() {
            self.open_preamble()?;
        }
        self.open_command_line()?;
        loop {
            let token = match self.next_pending() {
                Some(token) => token,
                None => self.copy_plain_tokens()?,
            };
            match token.kind {
                TokenKind::Identifier => self.expand(token)?,
                TokenKind::Hash if token.marks & mark::STARTS_LINE != 0 => {
                    self.directive(token).or_else(|_| self.forgive())?
                }
                TokenKind::Stray => self.report_stray(token)?,
                TokenKind::End => {
                    self.check_groups_are_closed()?;
                    match self.outer_files.pop() {
                        Some(file) => self.file = file,
                        None => return Ok(()),
                    }
                }
                _ => self.output.push(token),
            }
        }
    }

    /// Goes on after a directive that failed, if the reading is a forgiving one and no limit is the cause.
    #[cold]
    fn forgive(&mut self) -> Step {
        let is_within_limits =
            !self.diagnostics.is_full() && self.work <= limits::TOKENS && self.source_bytes <= limits::SOURCE_BYTES;
        if self.diagnostics.is_forgiving() && is_within_limits && !self.stacks.is_expanding() {
            self.file.lexer.skip_line(self.diagnostics)
        } else {
            Err(Stop)
        }
    }

    /// The fast path: outputs tokens of the file up to one that needs a closer look, which it returns.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) -> Step<Token> {
        let Self { file, names, diagnostics, macros, output, .. } = self;
        while output.len() < limits::TOKENS {
            let token = file.lexer.lex::<false>(names, diagnostics)?;
            match (token.kind, token.symbol) {
                (TokenKind::Identifier, Some(name)) if !macros.is_plain(name) => return Ok(token),
                (TokenKind::Hash | TokenKind::Stray | TokenKind::End, _) => return Ok(token),
                _ => output.push(token),
            }
        }
        Err(self.too_many_tokens(self.file.lexer.here()))
    }

    /// Counts work towards the limit on tokens.
    #[inline]
    fn charge(&mut self, tokens: usize, span: Span) -> Step {
        self.work += tokens;
        if self.work > limits::TOKENS { Err(self.too_many_tokens(span)) } else { Ok(()) }
    }

    #[cold]
    fn too_many_tokens(&mut self, span: Span) -> Stop {
        self.refuse(span, "too many tokens, counting those that macros make", limits::TOKENS)
    }

    #[cold]
    fn refuse(&mut self, span: Span, what: &str, limit: usize) -> Stop {
        stop(self.diagnostics, past_limit(span, what, limit))
    }

    /// Reports that `found` stands where `what` should.
    #[cold]
    fn expected(&mut self, what: &str, found: Token) {
        self.diagnostics.push(expected(what, found, self.names));
    }
}

#[cold]
fn expected(what: &str, found: Token, names: &Interner) -> Diagnostic {
    let message = match found.kind {
        TokenKind::End => format!("expected {what}, found the end of the line"),
        TokenKind::Stray => format!("expected {what}, found {}", stray::describe(found.text(names))),
        _ => format!("expected {what}, found `{}`", found.text(names)),
    };
    Diagnostic::error(found.span, message)
}

/// The text of tokens, with one space wherever there was any.
fn spell(tokens: &[Token], names: &Interner) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.marks & mark::SPACED != 0 && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text(names));
    }
    text
}
