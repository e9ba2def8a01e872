//! Braces that do not pair up. Past the one that is missing, every line would be read as what it is not, so the file
//! gets one error there and is read no further.

use shadewright_base::{Diagnostic, Sources, Span};

use crate::{Token, TokenKind};

/// The first brace that has no partner.
#[derive(Debug)]
pub struct Unpaired {
    pub error: Diagnostic,
    /// How many tokens make up the declarations that are surely before the mistake.
    pub sound: usize,
}

pub fn unpaired_brace(tokens: &[Token], sources: &Sources) -> Option<Unpaired> {
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    if count(TokenKind::OpenBrace) == count(TokenKind::CloseBrace) { None } else { find(tokens, sources) }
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
    // The indentation of the brace's line, and whether the brace follows it. Nobody indents further than this looks.
    let indentation = |span| {
        let at = sources.expanded(span)?;
        let file = &sources.files[at.file];
        let start = file.line_starts()[file.line_index(at.start)] as usize;
        let width = file.text[start..].bytes().take(256).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        Some((width, start + width == at.start as usize))
    };
    matches!((indentation(opening), indentation(closing)), (Some((first, _)), Some((last, true))) if first != last)
}
