//! Braces that do not pair up. Past the one that is missing, every line would be read as what it is not, so the file
//! gets one error there and is read no further. A forgiving reading instead adds the braces that indentation suggests.

use shadewright_base::{Diagnostic, Interner, Sources, Span};

use crate::{Token, TokenKind};

/// The first brace that has no partner.
#[derive(Debug)]
pub struct Unpaired {
    pub error: Diagnostic,
    /// How many tokens make up the declarations that are surely before the mistake.
    pub sound: usize,
}

pub fn unpaired_brace(tokens: &[Token], sources: &Sources) -> Option<Unpaired> {
    let step = |token: &Token| {
        isize::from(token.kind == TokenKind::OpenBrace) - isize::from(token.kind == TokenKind::CloseBrace)
    };
    if tokens.iter().map(step).sum::<isize>() == 0 { None } else { find(tokens, sources) }
}

#[cold]
fn find(tokens: &[Token], sources: &Sources) -> Option<Unpaired> {
    let (mut open, mut declaration, mut sound) = (Vec::new(), 0, 0);
    // The first pair of the last outermost group whose indentation says that it is not meant as one.
    let mut odd_pair = None;
    for (position, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::OpenBrace => {
                if open.is_empty() {
                    (sound, odd_pair) = (declaration, None);
                }
                open.push(token.span);
            }
            TokenKind::CloseBrace => {
                let Some(opening) = open.pop() else {
                    let error = Diagnostic::error(token.span, "this `}` closes nothing");
                    let suspect = odd_pair.map_or(Span::NONE, |(_, closing)| closing);
                    return Some(Unpaired { error: error.label(suspect, "this one may lack its `{`"), sound });
                };
                odd_pair = odd_pair.or_else(|| is_odd(sources, opening, token.span).then_some((opening, token.span)));
            }
            _ => {}
        }
        if open.is_empty() && matches!(token.kind, TokenKind::Semicolon | TokenKind::CloseBrace) {
            declaration = position + 1;
        }
    }
    let error = Diagnostic::error(*open.last()?, "this `{` is never closed");
    let suspect = odd_pair.map_or(Span::NONE, |(opening, _)| opening);
    Some(Unpaired { error: error.label(suspect, "this one may lack its `}`"), sound })
}

/// Whether the closing brace starts a line that is indented otherwise than that of the opening one.
fn is_odd(sources: &Sources, opening: Span, closing: Span) -> bool {
    let (first, last) = (indentation(sources, opening), indentation(sources, closing));
    matches!((first, last), (Some((first, _)), Some((last, true))) if first != last)
}

/// The indentation of a token's line, and whether the token follows it. Nobody indents further than this looks.
pub(super) fn indentation(sources: &Sources, span: Span) -> Option<(usize, bool)> {
    let at = sources.expanded(span)?;
    let file = &sources.files[at.file];
    let start = file.line_starts()[file.line_index(at.start)] as usize;
    let width = file.text[start..].bytes().take(256).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    Some((width, start + width == at.start as usize))
}

/// Gives every `{` its `}`: before a `}` or a definition that is indented less than the group's contents, or at the end.
#[cold]
pub fn close_braces(tokens: &mut Vec<Token>, sources: &Sources, names: &Interner) {
    let mut unclosed = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::OpenBrace => unclosed.push(position),
            TokenKind::CloseBrace => _ = unclosed.pop(),
            _ => {}
        }
    }
    let Some(&first) = unclosed.first() else { return };
    let (rest, mut missing) = (tokens.split_off(first), unclosed.len());
    // The indentation of each open group's first line. That of a namespace tells nothing.
    let mut open: Vec<Option<usize>> = Vec::new();
    for (position, &token) in rest.iter().enumerate() {
        let (width, starts_line) = indentation(sources, token.span).unwrap_or_default();
        let is_past = |opening: Option<usize>| match (token.kind, opening) {
            (TokenKind::End, _) => true,
            (_, None) => false,
            (TokenKind::CloseBrace, Some(opening)) => starts_line && width < opening,
            (_, Some(opening)) => starts_line && width <= opening && starts_definition(&rest[position..], names),
        };
        while (missing > 0 || token.kind == TokenKind::End) && open.pop_if(|opening| is_past(*opening)).is_some() {
            tokens.push(Token { kind: TokenKind::CloseBrace, marks: 0, symbol: None, span: token.span.before() });
            missing = missing.saturating_sub(1);
        }
        match token.kind {
            TokenKind::OpenBrace => {
                let is_namespace = tokens.iter().rev().take(2).any(|it| it.text(names) == "namespace");
                open.push((!is_namespace).then_some(width));
            }
            TokenKind::CloseBrace => _ = open.pop(),
            _ => {}
        }
        tokens.push(token);
    }
}

/// Whether the tokens start a function, struct or block: two names in a row, and then a `{` before any `;`.
fn starts_definition(tokens: &[Token], names: &Interner) -> bool {
    use TokenKind::{Assign, CloseBrace, Identifier, OpenBrace, OpenBracket, Semicolon};
    let is_statement = |token: &Token| matches!(token.text(names), "if" | "else" | "for" | "while" | "switch" | "case");
    let end = tokens.iter().take(256).position(|token| matches!(token.kind, Semicolon | OpenBrace | CloseBrace));
    let Some(head) = end.filter(|&end| tokens[end].kind == OpenBrace).map(|end| &tokens[..end]) else { return false };
    head.windows(2).any(|pair| pair[0].kind == Identifier && pair[1].kind == Identifier)
        && matches!(head[0].kind, Identifier | OpenBracket)
        && head[head.len() - 1].kind != Assign
        && !head.iter().any(is_statement)
}
