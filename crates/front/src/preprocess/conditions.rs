//! `#if` and its kin: which branch is live, skipping the others, and noticing include guards.

use shadewright_base::{Diagnostic, Span, Symbol, limits};

use super::{Preprocessor, Step, Stop, expected, expression, stop};
use crate::{Token, TokenKind};

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Group {
    span: Span,
    else_span: Option<Span>,
    /// The macro that guards the file, should this group turn out to be all of it.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn open_if(&mut self, span: Span, starts_file: bool) -> Step {
        let (guard, is_true) = self.with_line(|this, line| {
            let guard = if starts_file { this.negated_defined(line) } else { None };
            Ok((guard, this.condition(line)?))
        })?;
        self.open_group(span, guard, is_true)
    }

    /// The `X` of `!defined X` or `!defined(X)`.
    fn negated_defined(&self, line: &[Token]) -> Option<Symbol> {
        let text = |at: usize| line[at].text(self.names);
        let name = match line.len() {
            4 => line[2],
            6 if text(2) == "(" && text(4) == ")" => line[3],
            _ => return None,
        };
        name.symbol.filter(|_| text(0) == "!" && text(1) == "defined" && name.kind == TokenKind::Identifier)
    }

    pub(super) fn open_ifdef(&mut self, span: Span, wants_defined: bool, starts_file: bool) -> Step {
        let token = self.file.lexer.next_in_line(self.names, self.diagnostics)?;
        let name = self.macro_name(token);
        match name {
            Some(_) => self.finish_line(if wants_defined { "ifdef" } else { "ifndef" })?,
            None => self.file.lexer.skip_line(self.diagnostics)?,
        }
        let is_true = name.is_some_and(|name| self.is_defined(name, token.span) == wants_defined);
        self.open_group(span, name.filter(|_| starts_file && !wants_defined), is_true)
    }

    fn is_defined(&mut self, name: Symbol, span: Span) -> bool {
        self.find_macro(name).inspect(|&id| self.note_use(id, span)).is_some()
    }

    fn open_group(&mut self, span: Span, guard: Option<Symbol>, is_true: bool) -> Step {
        if self.groups.len() == limits::NESTING {
            return Err(self.refuse(span, "`#if` groups are nested too deeply", limits::NESTING));
        }
        self.groups.push(Group { span, else_span: None, guard });
        if is_true { Ok(()) } else { self.skip_branches(false) }
    }

    /// An `#elif` or `#else` in live code. Its condition does not matter.
    pub(super) fn end_live_branch(&mut self, span: Span, is_else: bool) -> Step {
        if !self.check_in_group(span, if is_else { "else" } else { "elif" })? {
            return Ok(());
        }
        self.start_branch(span, is_else)?;
        self.skip_branches(true)
    }

    pub(super) fn close_group(&mut self, span: Span) -> Step {
        if !self.check_in_group(span, "endif")? {
            return Ok(());
        }
        self.finish_line("endif")?;
        if let Some(Group { guard: Some(guard), .. }) = self.groups.pop() {
            let next = self.file.lexer.next(self.names, self.diagnostics)?;
            if next.kind == TokenKind::End {
                self.mark_guarded(guard);
            }
            self.lookahead = Some(next);
        }
        Ok(())
    }

    fn check_in_group(&mut self, span: Span, directive: &str) -> Step<bool> {
        let is_in_group = self.groups.len() > self.file.outer_groups;
        if !is_in_group {
            self.diagnostics.error(span, format!("this `#{directive}` has no `#if`"));
            self.file.lexer.skip_line(self.diagnostics)?;
        }
        Ok(is_in_group)
    }

    fn start_branch(&mut self, span: Span, is_else: bool) -> Step {
        if let Some(group) = self.groups.last_mut() {
            group.guard = None;
            if let Some(earlier) = group.else_span {
                let message = format!("`#{}` cannot follow `#else`", if is_else { "else" } else { "elif" });
                self.diagnostics.push(Diagnostic::error(span, message).label(earlier, "the `#else`"));
            } else if is_else {
                group.else_span = Some(span);
            }
        }
        if is_else { self.finish_line("else") } else { Ok(()) }
    }

    /// Skips to the first branch of the innermost group that is live, or past its end.
    fn skip_branches(&mut self, one_was_live: bool) -> Step {
        loop {
            self.file.lexer.skip_line(self.diagnostics)?;
            let (name, span) = self.skip_branch()?;
            let is_else = match &self.names[name] {
                "endif" => return self.close_group(span),
                name => name == "else",
            };
            self.start_branch(span, is_else)?;
            if !one_was_live && (is_else || self.with_line(Self::condition)?) {
                return Ok(());
            }
        }
    }

    /// Skips from the end of a line to the `#elif`, `#else` or `#endif` of the innermost group.
    fn skip_branch(&mut self) -> Step<(Symbol, Span)> {
        let next_line = self.file.lexer.next_line();
        let start = self.file.lexer.span(next_line, next_line);
        let mut depth = 0_usize;
        while let Some((name, span)) = self.file.lexer.skip_to_directive(self.names, self.diagnostics)? {
            match &self.names[name] {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "else" | "endif" if depth == 0 => {
                    if let Some(index) = self.index.as_mut().filter(|_| start.start < span.start) {
                        index.skipped.push(start.to(span.before()));
                    }
                    return Ok((name, span));
                }
                _ => {}
            }
        }
        Err(self.unclosed_group())
    }

    pub(super) fn check_groups_are_closed(&mut self) -> Step {
        if self.groups.len() > self.file.outer_groups { Err(self.unclosed_group()) } else { Ok(()) }
    }

    #[cold]
    fn unclosed_group(&mut self) -> Stop {
        let span = self.groups.last().map_or(Span::NONE, |group| group.span);
        stop(self.diagnostics, Diagnostic::error(span, "this conditional has no `#endif`"))
    }

    /// The value of a condition; false if it has a mistake.
    fn condition(&mut self, line: &mut Vec<Token>) -> Step<bool> {
        let errors = self.diagnostics.error_count();
        self.defined_operator = Some(self.names.intern("defined"));
        self.expand_line(line)?;
        self.defined_operator = None;
        if self.diagnostics.error_count() > errors {
            return Ok(false);
        }
        let mut rest = &line[..];
        let error = match expression::evaluate(&mut rest, self.names, self.dialect.is_strict()) {
            Ok(value) if rest[0].kind == TokenKind::End => return Ok(value != 0),
            Ok(_) if rest[0].kind == TokenKind::Assign => {
                expected("an operator", rest[0], self.names).fix("compare with `==`", rest[0].span, "==")
            }
            Ok(_) => expected("an operator", rest[0], self.names),
            Err(error) => *error,
        };
        self.diagnostics.push(error);
        Ok(false)
    }

    /// Reads the operand of `defined`, and outputs 1 or 0.
    pub(super) fn output_defined(&mut self, operator: Token) -> Step {
        let mut operand = self.next_unexpanded()?;
        let is_bracketed = operand.kind == TokenKind::OpenParen;
        if is_bracketed {
            operand = self.next_unexpanded()?;
        }
        let Some(name) = self.macro_name(operand) else { return Ok(()) };
        if is_bracketed {
            let close = self.next_unexpanded()?;
            if close.kind != TokenKind::CloseParen {
                self.expected("`)`", close);
            }
        }
        let is_defined = self.is_defined(name, operand.span);
        self.output_number(is_defined.into(), operator)
    }
}
