//! The stack of open files: the main one, the `-D` options, and `#include`.

use std::sync::Arc;

use shadewright_base::index::Include;
use shadewright_base::{Diagnostic, Diagnostics, FileId, Sources, Span, Symbol, limits};

use super::headers::{self, HeaderId, Headers};
use super::lexer::Lexer;
use super::{Input, Preprocessor, Step, Stop, expected, past_limit, spell, stop};
use crate::{Token, TokenKind};

pub(super) struct OpenFile {
    pub(super) id: FileId,
    pub(super) lexer: Lexer,
    /// None for the command line and the preamble.
    header: Option<HeaderId>,
    /// How many `#if` groups were open when it was included.
    pub(super) outer_groups: usize,
    /// The value that `#line` gave to `__FILE__`.
    pub(super) presumed_name: Option<Token>,
}

impl OpenFile {
    /// Fails if the file is too big.
    pub(super) fn main(input: &Input<'_>, sources: &mut Sources) -> Option<Self> {
        if input.text.len() > limits::SOURCE_BYTES {
            return None;
        }
        let id = sources.add_file(input.path.into(), input.text.into(), Span::NONE)?;
        Some(Self::new(id, sources, Some(Headers::main()), 0))
    }

    fn new(id: FileId, sources: &Sources, header: Option<HeaderId>, outer_groups: usize) -> Self {
        Self { id, lexer: Lexer::new(&sources.files[id]), header, outer_groups, presumed_name: None }
    }

    pub(super) fn is_command_line(&self) -> bool {
        self.header.is_none()
    }
}

pub(super) fn too_much_source(span: Span) -> Diagnostic {
    past_limit(span, "too many bytes of source text", limits::SOURCE_BYTES)
}

impl Preprocessor<'_> {
    /// Makes the `-D` options a file of `#define`s, which is read first.
    pub(super) fn open_command_line(&mut self) -> Step {
        if self.input.defines.is_empty() {
            return Ok(());
        }
        let mut text = String::new();
        for (name, value) in self.input.defines {
            // Neither a line end nor a last backslash may reach beyond its own definition.
            let line = ["#define ", name, " ", value, " "].into_iter().flat_map(str::chars);
            text.extend(line.map(|character| if matches!(character, '\n' | '\r') { ' ' } else { character }));
            text.push('\n');
        }
        self.open("<command line>".into(), text.into(), None, Span::NONE)
    }

    pub(super) fn open_preamble(&mut self) -> Step {
        self.open("<preamble>".into(), format!("{}\n", self.dialect.preamble()).into(), None, Span::NONE)
    }

    /// Looks at the main file, before any of it has been read.
    pub(super) fn starts_with_version(&mut self) -> bool {
        let (mut lexer, mut unsaid) = (Lexer::new(&self.sources.files[self.file.id]), Diagnostics::default());
        let mut next_is = |text| lexer.next(self.names, &mut unsaid).is_ok_and(|token| token.text(self.names) == text);
        next_is("#") && next_is("version")
    }

    fn open(&mut self, path: String, text: Arc<str>, header: Option<HeaderId>, included_at: Span) -> Step {
        self.source_bytes += text.len();
        let fits = self.source_bytes <= limits::SOURCE_BYTES;
        let Some(id) = fits.then(|| self.sources.add_file(path, text, included_at)).flatten() else {
            return Err(stop(self.diagnostics, too_much_source(included_at)));
        };
        self.sources.files[id].has_byte_order_mark = header.is_some_and(|it| self.headers.all[it].has_byte_order_mark);
        let file = OpenFile::new(id, self.sources, header, self.groups.len());
        self.outer_files.push(std::mem::replace(&mut self.file, file));
        Ok(())
    }

    pub(super) fn include(&mut self, directive: Span) -> Step {
        let (delimited, span) = match self.file.lexer.header_name(self.diagnostics)? {
            Some(name) => self.finish_line("include").map(|()| name)?,
            None => self.with_line(Self::computed_header_name)?,
        };
        let name = delimited[1..delimited.len() - 1].replace('\\', "/");
        if name.len() > limits::TOKEN_BYTES {
            return Err(self.refuse(span, "too many bytes in a path", limits::TOKEN_BYTES));
        }
        if name.is_empty() {
            return Err(stop(self.diagnostics, Diagnostic::error(span, "the path of this `#include` is empty")));
        }
        let includers = [&self.file].into_iter().chain(self.outer_files.iter().rev());
        let beside = includers.map(|file| headers::folder_of(&self.sources.files[file.id].path));
        let folders =
            beside.filter(|_| delimited.starts_with('"')).chain(self.input.include_folders.iter().map(String::as_str));
        let found = self.headers.find(self.input, folders, &name);
        if let Some(index) = &mut self.index {
            index.includes.push(Include { span, name: name.clone(), path: found.as_ref().ok().map(|it| it.0.clone()) });
        }
        let (path, id) = match found {
            Ok(found) => found,
            Err(failure) => return Err(stop(self.diagnostics, failure.diagnostic(&name, span))),
        };
        let header = self.headers.all[id].clone();
        if header.is_once || header.guard.is_some_and(|guard| self.find_macro(guard).is_some()) {
            return Ok(());
        }
        if self.outer_files.len() >= limits::INCLUDE_DEPTH {
            return Err(self.includes_too_deep(span));
        }
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            return Err(self.refuse(span, "too many files are included", limits::INCLUDES));
        }
        self.open(path, header.text, Some(id), directive.to(span))
    }

    #[cold]
    fn includes_too_deep(&mut self, span: Span) -> Stop {
        let error = past_limit(span, "includes are nested too deeply", limits::INCLUDE_DEPTH);
        stop(self.diagnostics, error.help("files that include each other need `#pragma once` or include guards"))
    }

    /// The path, with its delimiters, that the macros of an `#include` expand to.
    fn computed_header_name(&mut self, line: &mut Vec<Token>) -> Step<(String, Span)> {
        self.expand_line(line)?;
        let last = match line[0].kind {
            TokenKind::String => Some(0),
            TokenKind::Less => line.iter().take(limits::TOKEN_BYTES).position(|token| token.kind == TokenKind::Greater),
            _ => None,
        };
        let Some(last) = last else {
            return Err(stop(self.diagnostics, expected("`\"path\"` or `<path>`", line[0], self.names)));
        };
        self.warn_of_extra_tokens(&line[last + 1..], "include");
        Ok((spell(&line[..=last], self.names), line[0].span.to(line[last].span)))
    }

    pub(super) fn mark_once(&mut self) {
        if let Some(id) = self.file.header {
            self.headers.all[id].is_once = true;
        }
    }

    pub(super) fn mark_guarded(&mut self, guard: Symbol) {
        if let Some(id) = self.file.header {
            self.headers.all[id].guard = Some(guard);
        }
    }
}
