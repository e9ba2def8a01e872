//! Reading a directive and choosing who carries it out; `#line`, `#error` and `#warning`.

use shadewright_base::{Diagnostic, Span, closest, limits};

use super::{Directive, Preprocessor, Step, Stop, expression, mark, spell, stop};
use crate::{Token, TokenKind};

const STANDARD: [&str; 15] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "line",
    "error",
    "warning",
    "pragma",
    "version",
    "extension",
];

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, hash: Token) -> Step {
        let name = self.file.lexer.next_in_line(self.names, self.diagnostics)?;
        let span = hash.span.to(name.span);
        let starts_file = hash.marks & mark::STARTS_FILE != 0;
        match name.kind {
            TokenKind::Identifier => {}
            TokenKind::End => return Ok(()),
            _ => {
                self.check_is_text()?;
                self.expected("the name of a directive", name);
                return self.file.lexer.skip_line(self.diagnostics);
            }
        }
        match name.text(self.names) {
            "define" => self.run_line(Self::define)?,
            "undef" => self.run_line(Self::undefine)?,
            "if" => self.open_if(span, starts_file)?,
            "ifdef" => self.open_ifdef(span, true, starts_file)?,
            "ifndef" => self.open_ifdef(span, false, starts_file)?,
            "elif" => self.end_live_branch(span, false)?,
            "else" => self.end_live_branch(span, true)?,
            "endif" => self.close_group(span)?,
            "include" => self.include(span)?,
            "line" => self.with_line(Self::renumber)?,
            "error" => {
                let error = self.user_message(span, "#error")?;
                return Err(stop(self.diagnostics, error));
            }
            "warning" => {
                let Diagnostic { span, message, .. } = self.user_message(span, "#warning")?;
                self.diagnostics.push(Diagnostic::warning(span, message).named("#warnings"));
            }
            "version" if starts_file && self.outer_files.is_empty() && !self.dialect.preamble().is_empty() => {
                self.run_line(|this, line| this.other_directive(hash, name, line))?;
                self.open_preamble()?;
            }
            _ => self.run_line(|this, line| this.other_directive(hash, name, line))?,
        }
        if self.diagnostics.is_full() { Err(Stop) } else { Ok(()) }
    }

    /// Reads the rest of the directive, and lends `use_line` its tokens. The last of them is [`TokenKind::End`].
    pub(super) fn with_line<T>(&mut self, use_line: impl FnOnce(&mut Self, &mut Vec<Token>) -> Step<T>) -> Step<T> {
        let mut line = self.read_line()?;
        let result = use_line(self, &mut line);
        self.line = line;
        result
    }

    /// [`with_line`](Self::with_line), for a directive that has no fatal errors.
    fn run_line(&mut self, run: impl FnOnce(&mut Self, &[Token])) -> Step {
        self.with_line(|this, line| {
            run(this, line);
            Ok(())
        })
    }

    fn read_line(&mut self) -> Step<Vec<Token>> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        loop {
            let token = self.file.lexer.next_in_line(self.names, self.diagnostics)?;
            line.push(token);
            if token.kind == TokenKind::End {
                return Ok(line);
            }
            self.charge(1, token.span)?;
        }
    }

    /// `rest` is what is left of a line, with its end.
    pub(super) fn warn_of_extra_tokens(&mut self, rest: &[Token], directive: &str) {
        if let [first, .., _] = rest {
            let span = first.span.to(rest[rest.len() - 2].span);
            let report = match self.dialect.is_strict() {
                true => Diagnostic::error(span, format!("extra tokens after `#{directive}`")),
                false => Diagnostic::warning(span, format!("extra tokens after `#{directive}` are ignored"))
                    .named("extra-tokens"),
            };
            self.diagnostics.push(report.help("make them a comment with `//`"));
        }
    }

    /// Reads the rest of a directive that should have nothing more.
    pub(super) fn finish_line(&mut self, directive: &str) -> Step {
        self.run_line(|this, line| this.warn_of_extra_tokens(line, directive))
    }

    fn user_message(&mut self, span: Span, directive: &str) -> Step<Diagnostic> {
        self.with_line(|this, line| {
            let words = &line[..line.len() - 1];
            Ok(match words.last() {
                Some(last) => {
                    Diagnostic::error(span.to(last.span), format!("{directive} {}", spell(words, this.names)))
                }
                None => Diagnostic::error(span, directive),
            })
        })
    }

    fn other_directive(&mut self, hash: Token, name: Token, line: &[Token]) {
        let text = name.text(self.names);
        if text == "pragma" && line[0].text(self.names) == "once" {
            self.mark_once();
            return self.warn_of_extra_tokens(&line[1..], "pragma once");
        }
        let arguments = &line[..line.len() - 1];
        let is_known = self.dialect.directive(Directive {
            name: text,
            span: hash.span.to(arguments.last().unwrap_or(&name).span),
            arguments,
            position: self.output.len(),
            is_first: hash.marks & mark::STARTS_FILE != 0 && self.outer_files.is_empty(),
            names: self.names,
            diagnostics: self.diagnostics,
        });
        if text == "version" {
            self.macros.forget_predefined();
        }
        if !is_known {
            let meant = if matches!(text, "elseif" | "elsif") { Some("elif") } else { closest(text, STANDARD) };
            self.diagnostics
                .push(Diagnostic::error(name.span, format!("unknown directive `#{text}`")).did_you_mean(meant));
        }
    }

    /// `#line`: a line number, and then perhaps the number of a source string or the name of a file.
    fn renumber(&mut self, line: &mut Vec<Token>) -> Step {
        self.expand_line(line)?;
        let mut rest = &line[..];
        let Some(number) = self.line_operand(&mut rest) else { return Ok(()) };
        let (name, mut path) = (rest[0], None);
        if name.kind == TokenKind::String {
            let quoted = name.text(self.names);
            if quoted.len() > limits::TOKEN_BYTES {
                return Err(self.refuse(name.span, "too many bytes in a path", limits::TOKEN_BYTES));
            }
            path = Some(quoted[1..quoted.len() - 1].replace("\\\\", "\\"));
            self.file.presumed_name = Some(name);
            self.charge(quoted.len() / size_of::<Token>(), name.span)?;
            rest = &rest[1..];
        } else if name.kind != TokenKind::End {
            let Some(source_string) = self.line_operand(&mut rest) else { return Ok(()) };
            self.file.presumed_name = Some(self.number_token(source_string.into(), name));
        }
        self.warn_of_extra_tokens(rest, "line");
        let number = number + u32::from(!self.dialect.line_names_next_line());
        self.sources.renumber(self.file.id, self.file.lexer.next_line() as u32, number, path.as_deref());
        Ok(())
    }

    fn line_operand(&mut self, tokens: &mut &[Token]) -> Option<u32> {
        let first = tokens[0];
        if first.kind == TokenKind::Identifier {
            self.expected("a number", first);
            return None;
        }
        let value = expression::evaluate(tokens, self.names, self.dialect.is_strict())
            .map_err(|error| self.diagnostics.push(*error))
            .ok()?;
        let number = i32::try_from(value).ok().and_then(|number| u32::try_from(number).ok());
        if number.is_none() {
            self.diagnostics.error(first.span, format!("a number in `#line` must be from 0 to {}", i32::MAX));
        }
        number
    }
}
