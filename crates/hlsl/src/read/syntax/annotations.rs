//! What follows a declared name: semantics, registers, offsets and widths, and what effects put there.

use shadewright_base::{Diagnostic, List, Span};
use shadewright_front::TokenKind;
use smallvec::SmallVec;

use super::tree::{Annotation, Register};
use super::{Parser, text};

pub(super) fn annotations(parser: &mut Parser<'_, '_>) -> List<Annotation> {
    let mut found = SmallVec::<[Annotation; 2]>::new();
    while !parser.is_lost() && parser.eat(TokenKind::Colon) {
        let next = parser.peek(1).kind;
        let ends = matches!(
            next,
            TokenKind::Semicolon | TokenKind::Comma | TokenKind::CloseParen | TokenKind::Colon | TokenKind::OpenBrace
        ) || matches!(
            next,
            TokenKind::Assign | TokenKind::Less | TokenKind::Identifier | TokenKind::CloseBrace
        );
        match text(parser) {
            "register" => found.extend(in_parentheses(parser, "`register(t0)` or `register(t0, space1)`", register)),
            "packoffset" => found.extend(in_parentheses(parser, "`packoffset(c0)` or `packoffset(c0.y)`", pack_offset)),
            // Which stages touch a ray payload's member says nothing to Vulkan.
            "read" | "write" if next == TokenKind::OpenParen => _ = words_in_parentheses(parser),
            _ if ends && parser.word().is_some() => {
                found.extend(parser.expect_word("a semantic").map(Annotation::Semantic))
            }
            _ => found.push(Annotation::Width(parser.template_argument())),
        }
    }
    parser.grammar.unit.annotations.add(&found)
}

/// Takes a word and the tokens in the parentheses after it.
fn words_in_parentheses<'a>(parser: &mut Parser<'a, '_>) -> Vec<&'a str> {
    parser.advance();
    let (opening, mut words) = (parser.token().span, Vec::new());
    if parser.expect(TokenKind::OpenParen) {
        while !matches!(
            parser.token().kind,
            TokenKind::CloseParen
                | TokenKind::Semicolon
                | TokenKind::OpenBrace
                | TokenKind::CloseBrace
                | TokenKind::End
        ) {
            words.push(parser.advance().text(parser.names));
        }
        parser.close(TokenKind::CloseParen, opening);
    }
    words
}

fn in_parentheses(
    parser: &mut Parser<'_, '_>,
    form: &str,
    read: fn(&[&str], Span) -> Option<Annotation>,
) -> Option<Annotation> {
    let (start, keyword) = (parser.token().span, text(parser));
    let (words, span) = (words_in_parentheses(parser), parser.since(start));
    let annotation = read(&words, span);
    if annotation.is_none() && !parser.is_lost() {
        parser
            .diagnostics
            .push(Diagnostic::error(span, format!("this `{keyword}` is malformed")).help(format!("write {form}")));
    }
    annotation
}

fn slot(word: &str) -> Option<(u8, u32)> {
    let class = word.bytes().next()?.to_ascii_lowercase();
    b"btsuci".contains(&class).then_some((class, word.get(1..)?.parse().ok()?))
}

fn register(mut words: &[&str], span: Span) -> Option<Annotation> {
    let mut register = Register { profile: None, slot: None, space: None, span };
    if let [profile, ",", rest @ ..] = words
        && let [kind, b's'] | [kind, b's', b'_', ..] = profile.as_bytes()
    {
        (register.profile, words) = (Some([*kind, b's']), rest);
    }
    if let [first, rest @ ..] = words
        && let Some((class, number)) = slot(first)
    {
        let (more, rest) = match rest {
            ["[", index, "]", rest @ ..] => (index.parse().ok()?, rest),
            _ => (0, rest),
        };
        register.slot = Some((class, number.checked_add(more)?));
        words = if rest.is_empty() { rest } else { rest.strip_prefix(&[","]).filter(|rest| !rest.is_empty())? };
    }
    match words {
        [] => _ = register.slot?,
        [space] => register.space = Some(space.strip_prefix("space")?.parse().ok()?),
        _ => return None,
    }
    Some(Annotation::Register(register))
}

fn pack_offset(words: &[&str], span: Span) -> Option<Annotation> {
    let component = match words.get(1..)? {
        [] | [".", "x" | "r"] => 0,
        [".", "y" | "g"] => 4,
        [".", "z" | "b"] => 8,
        [".", "w" | "a"] => 12,
        _ => return None,
    };
    let (_, row) = slot(words[0]).filter(|slot| slot.0 == b'c')?;
    Some(Annotation::PackOffset(row.checked_mul(16)? + component, span))
}

/// Passes over a part of an effect, up to and with the group that `opening` starts.
pub(super) fn skip_effect(parser: &mut Parser<'_, '_>, what: &str, opening: TokenKind, closing: TokenKind) {
    let warning =
        Diagnostic::warning(parser.token().span, format!("effects are not supported, so this {what} is ignored"));
    parser.diagnostics.push(warning.named("effects-syntax"));
    let mut open = 0;
    loop {
        match parser.advance().kind {
            TokenKind::End => return parser.expected(&format!("`{}`", closing.punctuation())),
            kind if kind == opening => open += 1,
            kind if kind == closing && open <= 1 => return,
            kind if kind == closing => open -= 1,
            _ => {}
        }
    }
}
