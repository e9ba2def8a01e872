//! Macro calls: finding their arguments, and rescanning what they expand to, by the rules of C.
//!
//! Each expansion is a frame on one stack of tokens, which is read before the file is. A macro is active until its
//! frame is popped, and that happens only when someone reads past its end. An argument or a directive is expanded
//! apart from what follows it, in a frame that has no macro and that reading does not pass.

use std::ops::Range;

use shadewright_base::{Diagnostic, Span, limits};

use super::macros::{MacroId, MacroKind, Role};
use super::{Preprocessor, Step, mark, stop};
use crate::{Token, TokenKind};

struct Frame {
    owner: Option<MacroId>,
    /// Where its tokens start in [`Stacks::tokens`]. They end where those of the next frame start.
    start: usize,
    next: usize,
}

/// Ranges of [`Stacks::argument_tokens`].
#[derive(Clone)]
pub(super) struct Argument {
    pub(super) unexpanded: Range<usize>,
    pub(super) expanded: Range<usize>,
    is_expanded: bool,
}

impl Argument {
    fn new(tokens: Range<usize>) -> Self {
        Self { unexpanded: tokens.clone(), expanded: tokens, is_expanded: false }
    }
}

/// Scratch space that all calls share, so that none allocates.
#[derive(Default)]
pub(super) struct Stacks {
    frames: Vec<Frame>,
    pub(super) tokens: Vec<Token>,
    pub(super) arguments: Vec<Argument>,
    pub(super) argument_tokens: Vec<Token>,
    pub(super) text: String,
}

impl Stacks {
    pub(super) fn is_expanding(&self) -> bool {
        !self.frames.is_empty()
    }
}

impl Preprocessor<'_> {
    /// The next token that comes before those that the lexer has yet to read.
    #[inline]
    pub(super) fn next_pending(&mut self) -> Option<Token> {
        while let Some(frame) = self.stacks.frames.last_mut() {
            if let Some(&(mut token)) = self.stacks.tokens.get(frame.next) {
                frame.next += 1;
                if token.symbol.is_some_and(|name| self.macros.is_active(name)) {
                    token.marks |= mark::PAINTED;
                }
                return Some(token);
            }
            let Some(owner) = frame.owner else {
                return Some(Token { kind: TokenKind::End, marks: 0, symbol: None, span: self.file.lexer.here() });
            };
            self.macros.all[owner].is_active = false;
            self.stacks.tokens.truncate(frame.start);
            self.stacks.frames.pop();
        }
        self.lookahead.take()
    }

    pub(super) fn next_unexpanded(&mut self) -> Step<Token> {
        match self.next_pending() {
            Some(token) => Ok(token),
            None => self.file.lexer.next(self.names, self.diagnostics),
        }
    }

    fn put_back(&mut self, token: Token) {
        match self.stacks.frames.last_mut() {
            Some(frame) => frame.next -= usize::from(token.kind != TokenKind::End),
            None => self.lookahead = Some(token),
        }
    }

    /// Outputs an identifier or, if it calls a macro, makes the expansion the next thing to be read.
    #[inline]
    pub(super) fn expand(&mut self, name: Token) -> Step {
        match name.symbol.filter(|_| name.marks & mark::PAINTED == 0).and_then(|symbol| self.find_macro(symbol)) {
            Some(id) => self.call(id, name),
            None => {
                self.output.push(name);
                Ok(())
            }
        }
    }

    fn call(&mut self, id: MacroId, name: Token) -> Step {
        let (first_argument, first_token) = (self.stacks.arguments.len(), self.stacks.argument_tokens.len());
        let call = match self.macros.all[id].kind {
            MacroKind::Object => name.span,
            MacroKind::Function | MacroKind::Variadic => {
                let next = self.next_unexpanded()?;
                if next.kind != TokenKind::OpenParen {
                    self.put_back(next);
                    self.output.push(name);
                    return Ok(());
                }
                let call = self.collect_arguments(id, name)?;
                self.match_arguments(id, first_argument, call);
                self.expand_arguments(id, first_argument, call)?;
                call
            }
            MacroKind::Line => return self.output_line(name),
            MacroKind::File => return self.output_file(name),
            MacroKind::Predefined(value) => return self.output_number(value, name),
        };
        let start = self.stacks.tokens.len();
        self.substitute(id, first_argument, call)?;
        if let Some(first) = self.stacks.tokens.get_mut(start) {
            first.marks = first.marks & !mark::SPACED | name.marks & mark::SPACED;
        }
        self.macros.all[id].is_active = true;
        if self.index.is_some() {
            self.index_call(id, name.span, first_argument, start)?;
        }
        self.stacks.arguments.truncate(first_argument);
        self.stacks.argument_tokens.truncate(first_token);
        self.push_frame(Some(id), start, call)
    }

    fn push_frame(&mut self, owner: Option<MacroId>, start: usize, span: Span) -> Step {
        if self.stacks.frames.len() >= limits::MACRO_DEPTH {
            return Err(self.refuse(span, "macros are nested too deeply", limits::MACRO_DEPTH));
        }
        self.stacks.frames.push(Frame { owner, start, next: start });
        Ok(())
    }

    /// Reads from after the `(` of a call to its `)`, and returns the span of the call.
    fn collect_arguments(&mut self, id: MacroId, name: Token) -> Step<Span> {
        let called = &self.macros.all[id];
        let mut commas_left = if called.kind == MacroKind::Variadic { called.parameters.len() - 1 } else { usize::MAX };
        let (mut start, mut depth) = (self.stacks.argument_tokens.len(), 0);
        loop {
            let token = self.next_unexpanded()?;
            self.charge(1, name.span)?;
            let end = self.stacks.argument_tokens.len();
            match token.kind {
                TokenKind::CloseParen if depth == 0 => {
                    self.stacks.arguments.push(Argument::new(start..end));
                    return Ok(name.span.to(token.span));
                }
                TokenKind::Comma if depth == 0 && commas_left > 0 => {
                    self.stacks.arguments.push(Argument::new(start..end));
                    (start, commas_left) = (end, commas_left - 1);
                    continue;
                }
                TokenKind::Hash if token.marks & mark::STARTS_LINE != 0 => {
                    self.directive(token)?;
                    continue;
                }
                TokenKind::OpenParen if depth == limits::NESTING => {
                    let what = "brackets in the arguments of a macro are nested too deeply";
                    return Err(self.refuse(token.span, what, limits::NESTING));
                }
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
                TokenKind::End if self.diagnostics.is_forgiving() => {
                    self.put_back(token);
                    self.stacks.arguments.push(Argument::new(start..end));
                    return Ok(name.span);
                }
                TokenKind::End => {
                    let message = format!("this call of the macro `{}` has no closing `)`", name.text(self.names));
                    return Err(stop(self.diagnostics, Diagnostic::error(name.span, message)));
                }
                _ => {}
            }
            self.stacks.argument_tokens.push(token);
        }
    }

    /// Sees to it that there is an argument for each parameter.
    fn match_arguments(&mut self, id: MacroId, first: usize, call: Span) {
        let called = &self.macros.all[id];
        let arguments = &mut self.stacks.arguments;
        let (wanted, given) = (called.parameters.len(), arguments.len() - first);
        if given == wanted {
            return;
        }
        let is_variadic = called.kind == MacroKind::Variadic;
        if is_variadic && given + 1 == wanted {
            return arguments.push(Argument::new(0..0));
        }
        let given = if given == 1 && arguments[first].unexpanded.is_empty() { 0 } else { given };
        if given != wanted {
            let (bound, least) = if is_variadic { ("at least ", wanted - 1) } else { ("", wanted) };
            let (name, plural) = (&self.names[called.name], if least == 1 { "" } else { "s" });
            let message = format!("the macro `{name}` takes {bound}{least} argument{plural}, but is given {given}");
            self.diagnostics.push(Diagnostic::error(call, message).label(called.span, "it is defined here"));
        }
        // Standing in for missing arguments with the last one seldom leads to more errors; a gap nearly always does.
        arguments.resize(first + wanted, arguments[arguments.len() - 1].clone());
    }

    /// Expands the arguments that the body needs expanded, each once.
    fn expand_arguments(&mut self, id: MacroId, first: usize, call: Span) -> Step {
        let body = self.macros.all[id].body;
        for at in 0..body.len() {
            let Role::Expanded(number) = self.macros.pieces[body][at].role else { continue };
            let number = first + usize::from(number);
            if std::mem::replace(&mut self.stacks.arguments[number].is_expanded, true) {
                continue;
            }
            let tokens = &self.stacks.argument_tokens[self.stacks.arguments[number].unexpanded.clone()];
            let may_expand = |token: &Token| {
                token.kind == TokenKind::Identifier && token.symbol.is_some_and(|name| !self.macros.is_plain(name))
            };
            if tokens.iter().any(may_expand) {
                let start = self.stacks.tokens.len();
                self.stacks.tokens.extend_from_slice(tokens);
                let result = self.expand_apart(start, call)?;
                let start = self.stacks.argument_tokens.len();
                self.stacks.argument_tokens.extend(self.output.drain(result..));
                self.stacks.arguments[number].expanded = start..self.stacks.argument_tokens.len();
            }
        }
        Ok(())
    }

    /// Replaces the tokens of a directive, which end with [`TokenKind::End`], with their expansion.
    pub(super) fn expand_line(&mut self, line: &mut Vec<Token>) -> Step {
        let (start, len) = (self.stacks.tokens.len(), line.len() - 1);
        let end = line[len];
        self.stacks.tokens.extend_from_slice(&line[..len]);
        let result = self.expand_apart(start, end.span)?;
        line.clear();
        line.extend(self.output.drain(result..));
        line.push(end);
        Ok(())
    }

    /// Expands the top of the token stack, from `start` on, onto the output. Returns where the result starts there.
    pub(super) fn expand_apart(&mut self, start: usize, span: Span) -> Step<usize> {
        let result = self.output.len();
        self.push_frame(None, start, span)?;
        loop {
            let token = self.next_unexpanded()?;
            match token.kind {
                TokenKind::End => break,
                TokenKind::Identifier if token.symbol == self.defined_operator => self.output_defined(token)?,
                TokenKind::Identifier => self.expand(token)?,
                _ => self.output.push(token),
            }
        }
        self.stacks.frames.pop();
        self.stacks.tokens.truncate(start);
        Ok(result)
    }

    /// In a macro's body, the line is that on which the outermost call ends.
    fn output_line(&mut self, name: Token) -> Step {
        let range = self.sources.expanded(name.span);
        let line = range.map_or(0, |range| self.sources.files[range.file].presumed_line(range.end).1);
        self.output_number(line.into(), name)
    }

    fn output_file(&mut self, name: Token) -> Step {
        let Some(value) = self.file.presumed_name else { return self.output_number(0, name) };
        self.output.push(Token { kind: value.kind, symbol: value.symbol, ..name });
        Ok(())
    }

    /// Outputs a number in the place of a token.
    pub(super) fn output_number(&mut self, value: i64, place: Token) -> Step {
        if value < 0 {
            self.output.push(Token { kind: TokenKind::Minus, symbol: None, ..place });
        }
        let token = self.number_token(value.unsigned_abs(), place);
        self.output.push(token);
        self.charge(1, place.span)
    }

    pub(super) fn number_token(&mut self, value: u64, place: Token) -> Token {
        use std::fmt::Write;
        self.stacks.text.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.stacks.text, "{value}");
        Token { kind: TokenKind::Number, symbol: Some(self.names.intern(&self.stacks.text)), ..place }
    }
}
