//! Making one expansion from a macro's body and arguments, with the operators `#` and `##`.

use std::ops::Range;

use shadewright_base::{Diagnostic, Span};

use super::macros::{MacroId, MacroKind, Role};
use super::{Preprocessor, Step, lexer, mark, scan, stop};
use crate::{Token, TokenKind};

impl Preprocessor<'_> {
    /// Pushes the expansion onto the token stack. The call's arguments are on their stack from `first_argument` on.
    pub(super) fn substitute(&mut self, id: MacroId, first_argument: usize, call: Span) -> Step {
        let called = self.macros.all[id];
        self.charge(1 + called.body.len(), call)?;
        if called.body.is_empty() {
            return Ok(());
        }
        let Some(address) = self.sources.add_expansion(called.name, called.body_span, call) else {
            let message = "macros expand to too much text: the limit is 4 GiB";
            return Err(stop(self.diagnostics, Diagnostic::error(call, message)));
        };
        let shift = address - called.body_span.start;
        // Where the present run of pieces that `##` joins starts, on the stack and in the expansion.
        let (mut run_start, mut run_span) = (0, Span::NONE);
        for at in 0..called.body.len() {
            let piece = self.macros.pieces[called.body][at];
            let span = Span::new(piece.token.span.start + shift, piece.token.span.end + shift);
            let token = Token { span, ..piece.token };
            let start = self.stacks.tokens.len();
            let argument = |number: u8| &self.stacks.arguments[first_argument + usize::from(number)];
            match piece.role {
                Role::Itself => self.stacks.tokens.push(token),
                Role::Expanded(number) => self.push_argument(argument(number).expanded.clone(), token)?,
                Role::Unexpanded(number) => self.push_argument(argument(number).unexpanded.clone(), token)?,
                Role::Quoted(number) => self.push_quoted(argument(number).unexpanded.clone(), token)?,
            }
            if !piece.is_pasted {
                (run_start, run_span) = (start, span);
            } else if start > run_start {
                let is_empty = start == self.stacks.tokens.len();
                let is_rest = called.kind == MacroKind::Variadic
                    && piece.role == Role::Unexpanded((called.parameters.len() - 1) as u8);
                if is_rest && self.stacks.tokens[start - 1].kind == TokenKind::Comma {
                    // The common extension: `, ## __VA_ARGS__` drops the comma if nothing follows it.
                    self.stacks.tokens.truncate(self.stacks.tokens.len() - usize::from(is_empty));
                } else if !is_empty {
                    self.paste(start, run_span.to(span))?;
                }
            }
        }
        Ok(())
    }

    fn push_argument(&mut self, argument: Range<usize>, parameter: Token) -> Step {
        self.charge(argument.len(), parameter.span)?;
        let start = self.stacks.tokens.len();
        self.stacks.tokens.extend_from_slice(&self.stacks.argument_tokens[argument]);
        if let Some(first) = self.stacks.tokens.get_mut(start) {
            first.marks = first.marks & !mark::SPACED | parameter.marks & mark::SPACED;
        }
        Ok(())
    }

    fn push_quoted(&mut self, argument: Range<usize>, place: Token) -> Step {
        self.stacks.text.clear();
        self.stacks.text.push('"');
        for at in argument.clone() {
            let token = self.stacks.argument_tokens[at];
            self.charge(text_work(token.text(self.names)), place.span)?;
            if at > argument.start && token.marks & mark::SPACED != 0 {
                self.stacks.text.push(' ');
            }
            for character in token.text(self.names).chars() {
                if matches!(character, '"' | '\\') {
                    self.stacks.text.push('\\');
                }
                self.stacks.text.push(character);
            }
        }
        self.stacks.text.push('"');
        let kind = TokenKind::String;
        let symbol = Some(lexer::intern(kind, &self.stacks.text, place.span, self.names, self.diagnostics)?);
        self.stacks.tokens.push(Token { kind, symbol, ..place });
        Ok(())
    }

    /// Joins the token at `at` on the stack to the one before it.
    fn paste(&mut self, at: usize, span: Span) -> Step {
        let (left, right) = (self.stacks.tokens[at - 1], self.stacks.tokens[at]);
        let (left_text, right_text) = (left.text(self.names), right.text(self.names));
        let text = &mut self.stacks.text;
        text.clear();
        text.extend([left_text, right_text]);
        let (kind, len) = scan::token(text, 0);
        if len < text.len() {
            let message = format!("pasting `{left_text}` and `{right_text}` does not make one token");
            self.diagnostics.push(Diagnostic::error(span, message).help("remove the `##` if they are to stay apart"));
        } else {
            let symbol = scan::has_symbol(kind).then(|| lexer::intern(kind, text, span, self.names, self.diagnostics));
            let marks = left.marks & mark::SPACED;
            self.stacks.tokens[at - 1] = Token { kind, marks, symbol: symbol.transpose()?, span };
            self.stacks.tokens.remove(at);
        }
        self.charge(text_work(&self.stacks.text), span)
    }
}

/// Text that a macro makes counts as the tokens that would take as much memory.
fn text_work(text: &str) -> usize {
    1 + text.len() / size_of::<Token>()
}
