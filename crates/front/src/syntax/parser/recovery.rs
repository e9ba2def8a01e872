//! Finding the way again after a mistake, so that each is reported once and what follows is still read.

use shadewright_base::Diagnostic;

use super::{ControlWord, Grammar, Parser};
use crate::syntax::braces::indentation;
use crate::{Token, TokenKind};

impl<G: Grammar> Parser<'_, G> {
    #[cold]
    pub(super) fn mend_statement(&mut self) -> bool {
        if !self.is_lost {
            let end = self.since(self.token().span).after();
            let line = |span| self.sources.expanded(span).map(|at| self.sources.files[at.file].line_index(at.start));
            if self.at(TokenKind::CloseBrace) || self.at(TokenKind::End) || line(end) != line(self.token().span) {
                // The `;` was forgotten, and what follows is most likely sound.
                self.diagnostics.push(Diagnostic { span: end, ..self.found("`;`") }.fix("add it", end, ";"));
                return true;
            }
            self.expected("`;`");
        }
        self.recover();
        false
    }

    /// Skips past the next `;` or braced group, or up to the `}` of the enclosing one.
    #[cold]
    pub fn recover(&mut self) {
        let mut open = 0usize;
        loop {
            match self.token().kind {
                TokenKind::End => return,
                TokenKind::CloseBrace if open == 0 => break,
                TokenKind::OpenBrace => open += 1,
                TokenKind::CloseBrace => open -= 1,
                _ => {}
            }
            let skipped = self.skip().kind;
            if open == 0 && (skipped == TokenKind::Semicolon || skipped == TokenKind::CloseBrace && !self.goes_on()) {
                self.eat(TokenKind::Semicolon);
                break;
            }
        }
        self.is_lost = false;
    }

    /// To be called after a statement or declaration that began at the token `start`. If that was left half typed, it
    /// has run into the next line's. A forgiving reading goes back to there.
    #[inline]
    pub fn resume(&mut self, start: usize) {
        if !self.losses.is_empty() && self.diagnostics.is_forgiving() {
            self.rewind(start);
        }
    }

    #[cold]
    fn rewind(&mut self, start: usize) {
        let Some(&loss) = self.losses.iter().rev().take_while(|&&loss| loss >= start).last() else { return };
        let is_brace = |&at: &usize| self.tokens[at].kind == TokenKind::OpenBrace;
        let head = (start..self.position).find(is_brace).unwrap_or(self.position);
        let own = indentation(self.sources, self.tokens[start].span).map_or(0, |(width, _)| width);
        let is_next = |&at: &usize| {
            matches!(self.tokens[at].kind, TokenKind::Identifier | TokenKind::OpenBracket)
                && matches!(indentation(self.sources, self.tokens[at].span), Some((width, true)) if width <= own)
        };
        let may_rewind = loss <= head && !self.is_abandoned && self.rewound < self.tokens.len();
        if let Some(next) = (start + 1..head).find(is_next).filter(|_| may_rewind) {
            self.losses.truncate(self.losses.partition_point(|&loss| loss < start));
            self.rewound += self.position - next;
            (self.position, self.is_lost) = (next, false);
        }
    }

    /// Whether what follows a braced group belongs to it: an `else`, or the name that it declares.
    fn goes_on(&mut self) -> bool {
        self.word().is_some_and(|word| {
            let control = G::control_word(self, word);
            control == Some(ControlWord::Else) || control.is_none() && self.peek(1).kind == TokenKind::Semicolon
        })
    }

    /// After a mistake inside parentheses that opened at the token `opening`, skips past their end if it is in sight.
    #[cold]
    pub(in crate::syntax) fn recover_in_parentheses(&mut self, opening: usize) {
        if self.is_abandoned {
            return;
        }
        let (mut open, mut semicolon) = (0, None);
        for (at, token) in self.tokens.iter().enumerate().skip(opening).take(512) {
            match token.kind {
                TokenKind::OpenParen => open += 1,
                TokenKind::CloseParen => open -= 1,
                TokenKind::Semicolon => semicolon = semicolon.or(Some(at)),
                // They are never closed, and the statement ends before this brace.
                TokenKind::OpenBrace if semicolon.is_some_and(|end| end >= self.position) => return,
                TokenKind::CloseBrace if self.diagnostics.is_forgiving() => return,
                _ => {}
            }
            if open == 0 || token.kind == TokenKind::OpenBrace {
                // From their start, since all that they declare is dropped, and the parser may have passed their end.
                self.position = opening;
                while self.position < at + usize::from(open == 0) && !self.at(TokenKind::End) {
                    self.skip();
                }
                self.is_lost = at == opening;
                return;
            }
        }
    }

    fn skip(&mut self) -> Token {
        self.tree.skipped_names.extend(self.word());
        self.advance()
    }
}
