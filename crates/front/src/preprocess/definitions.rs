//! `#define` and `#undef`.

use shadewright_base::{Diagnostic, Interner, Span, Symbol, limits};
use smallvec::SmallVec;

use super::macros::{Macro, MacroId, MacroKind, Piece, Role};
use super::{Preprocessor, expected, mark, past_limit};
use crate::{Token, TokenKind};

type Parameters = SmallVec<[Symbol; 16]>;
type Pieces = SmallVec<[Piece; 32]>;

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn find_macro(&mut self, name: Symbol) -> Option<MacroId> {
        self.macros.find(name, self.names, self.dialect)
    }

    #[inline]
    pub(super) fn note_use(&mut self, id: MacroId, span: Span) {
        if let (Some(index), Some(definition)) = (&mut self.index, self.macros.all[id].definition) {
            index.refer(span, definition);
        }
    }

    /// The symbol of a token that must name a macro.
    pub(super) fn macro_name(&mut self, token: Token) -> Option<Symbol> {
        if token.kind != TokenKind::Identifier {
            self.expected("the name of a macro", token);
            return None;
        }
        token.symbol
    }

    /// `line` is what follows the directive's name, up to and with its end.
    pub(super) fn define(&mut self, line: &[Token]) {
        let Some(name) = self.changeable_name(line[0], "define") else { return };
        let mut new = match self.parse_macro(name, line) {
            Ok(new) => new,
            Err(error) => return self.diagnostics.push(*error),
        };
        if let Some(id) = self.find_macro(name) {
            let old = self.macros.all[id];
            if self.is_same(&old, &new) {
                // It is never expanded, since the earlier one stays in force.
                if self.index_macro(&new, line).is_some() {
                    self.macros.all.push(new);
                }
                return;
            }
            // An option says outright that it wants another value than the language's.
            if !(old.span.is_none() && self.file.is_command_line()) {
                self.report_redefinition(&old, new.span);
            }
        }
        if self.index.is_some() {
            new.definition = self.index_macro(&new, line);
        }
        self.macros.define(new);
    }

    pub(super) fn undefine(&mut self, line: &[Token]) {
        let Some(name) = self.changeable_name(line[0], "undefine") else { return };
        self.warn_of_extra_tokens(&line[1..], "undef");
        let Some(id) = self.find_macro(name) else { return };
        self.note_use(id, line[0].span);
        let old = &self.macros.all[id];
        if let (Some(index), Some(definition)) = (&mut self.index, old.definition) {
            index.definitions[definition].scope = old.span.to(line[0].span);
        }
        self.macros.undefine(name);
    }

    fn changeable_name(&mut self, token: Token, verb: &str) -> Option<Symbol> {
        let name = self.macro_name(token)?;
        let text = &self.names[name];
        let reason = match text {
            "defined" => Some("it is an operator of the preprocessor"),
            "__LINE__" | "__FILE__" => Some("the preprocessor gives it its value"),
            // The caller may define those of an implementation.
            _ if self.file.is_command_line() && !text.starts_with("__") => None,
            _ => self.dialect.reserved_macro(text),
        };
        if let Some(reason) = reason {
            self.diagnostics.error(token.span, format!("cannot {verb} `{text}`: {reason}"));
            return None;
        }
        Some(name)
    }

    fn parse_macro(&mut self, name: Symbol, line: &[Token]) -> Result<Macro, Box<Diagnostic>> {
        let mut new = Macro::new(name, MacroKind::Object, line[0].span);
        let (mut parameters, mut rest) = (Parameters::new(), &line[1..]);
        if rest[0].kind == TokenKind::OpenParen && rest[0].marks & mark::SPACED == 0 {
            (new.kind, rest) = parse_parameters(&rest[1..], &mut parameters, self.names)?;
        }
        let body = &rest[..rest.len() - 1];
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            new.body_span = first.span.to(last.span);
        }
        let mut pieces = Pieces::new();
        parse_body(body, new.kind, &parameters, &mut pieces)?;
        new.body = self.macros.pieces.add(&pieces);
        new.parameters = self.macros.parameters.add(&parameters);
        Ok(new)
    }

    fn is_same(&self, old: &Macro, new: &Macro) -> bool {
        let (old_body, new_body) = (&self.macros.pieces[old.body], &self.macros.pieces[new.body]);
        if let (MacroKind::Predefined(value), MacroKind::Object, [only]) = (old.kind, new.kind, new_body) {
            return only.token.text(self.names) == value.to_string();
        }
        let key = |&Piece { token, role, is_pasted }: &Piece| (token.kind, token.symbol, token.marks, role, is_pasted);
        old.kind == new.kind
            && self.macros.parameters[old.parameters] == self.macros.parameters[new.parameters]
            && old_body.iter().map(key).eq(new_body.iter().map(key))
    }

    #[cold]
    fn report_redefinition(&mut self, old: &Macro, span: Span) {
        let name = &self.names[old.name];
        let mut error = Diagnostic::error(span, format!("the macro `{name}` is redefined differently"))
            .label(old.span, "the earlier definition")
            .help(format!("put `#undef {name}` before this, or `#ifndef {name}` around it"));
        if let MacroKind::Predefined(value) = old.kind {
            error = error.note(format!("the language defines it as {value}"));
        }
        self.diagnostics.push(error);
    }
}

/// Reads from after the `(`, and returns what follows the `)`.
fn parse_parameters<'t>(
    mut tokens: &'t [Token],
    parameters: &mut Parameters,
    names: &mut Interner,
) -> Result<(MacroKind, &'t [Token]), Box<Diagnostic>> {
    if tokens[0].kind == TokenKind::CloseParen {
        return Ok((MacroKind::Function, &tokens[1..]));
    }
    loop {
        let token = tokens[0];
        let (name, kind) = match (token.kind, token.symbol) {
            (TokenKind::Identifier, Some(name)) => (name, MacroKind::Function),
            (TokenKind::Ellipsis, _) => (names.intern("__VA_ARGS__"), MacroKind::Variadic),
            _ => return Err(expected("the name of a parameter", token, names).into()),
        };
        if parameters.contains(&name) {
            return Err(Diagnostic::error(token.span, format!("two parameters are named `{}`", &names[name])).into());
        }
        if parameters.len() == limits::PARAMETERS {
            return Err(past_limit(token.span, "too many parameters", limits::PARAMETERS).into());
        }
        parameters.push(name);
        match (tokens[1].kind, kind) {
            (TokenKind::CloseParen, _) => return Ok((kind, &tokens[2..])),
            (TokenKind::Comma, MacroKind::Function) => tokens = &tokens[2..],
            (_, MacroKind::Function) => return Err(expected("`,` or `)`", tokens[1], names).into()),
            _ => return Err(expected("`)`", tokens[1], names).into()),
        }
    }
}

fn parse_body(
    body: &[Token],
    kind: MacroKind,
    parameters: &[Symbol],
    pieces: &mut Pieces,
) -> Result<(), Box<Diagnostic>> {
    const _: () = assert!(limits::PARAMETERS <= u8::MAX as usize);
    let parameter = |token: &Token| parameters.iter().position(|&name| token.symbol == Some(name)).map(|at| at as u8);
    if let Some(edge) = [body.first(), body.last()].into_iter().flatten().find(|edge| edge.kind == TokenKind::HashHash)
    {
        return Err(Diagnostic::error(edge.span, "`##` needs a token on each side").into());
    }
    let (mut tokens, mut is_pasted) = (body.iter().peekable(), false);
    while let Some(&(mut token)) = tokens.next() {
        let role = match token.kind {
            TokenKind::HashHash => {
                is_pasted = true;
                continue;
            }
            TokenKind::Hash if kind != MacroKind::Object => {
                let Some((operand, number)) = tokens.next().and_then(|next| Some((next, parameter(next)?))) else {
                    return Err(Diagnostic::error(token.span, "`#` must be followed by a parameter").into());
                };
                token.span = token.span.to(operand.span);
                Role::Quoted(number)
            }
            _ if is_pasted || tokens.peek().is_some_and(|next| next.kind == TokenKind::HashHash) => {
                parameter(&token).map_or(Role::Itself, Role::Unexpanded)
            }
            _ => parameter(&token).map_or(Role::Itself, Role::Expanded),
        };
        if pieces.is_empty() {
            token.marks = 0;
        }
        pieces.push(Piece { token, role, is_pasted: std::mem::take(&mut is_pasted) });
    }
    Ok(())
}
