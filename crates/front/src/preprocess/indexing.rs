//! What the preprocessor tells the index. Nothing here runs without one.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Span, Symbol};

use super::macros::{Macro, MacroId, MacroKind, Role};
use super::{Preprocessor, Step, spell};
use crate::{Token, TokenKind};

impl Preprocessor<'_> {
    /// Enters a macro with its parameters. `line` runs from its name to the end of the directive.
    #[cold]
    pub(super) fn index_macro(&mut self, new: &Macro, line: &[Token]) -> Option<DefinitionId> {
        let index = self.index.as_mut()?;
        let detail = format!("#define {}", spell(&line[..line.len() - 1], self.names));
        let id = index.define(new.name, DefinitionKind::Macro, new.span, detail);
        let mut parameters: Vec<(Symbol, DefinitionId)> = Vec::new();
        let is_parameter = |name: &Symbol| self.macros.parameters[new.parameters].contains(name);
        for token in line[1..].iter().filter(|_| new.kind != MacroKind::Object) {
            let Some(name) = token.symbol.filter(is_parameter) else { continue };
            if let Some(&(_, parameter)) = parameters.iter().find(|known| known.0 == name) {
                index.refer(token.span, parameter);
            } else if &self.names[name] != "__VA_ARGS__" {
                let parameter = index.define(name, DefinitionKind::Parameter, token.span, String::new());
                index.definitions[parameter].scope = token.span.to(line[line.len() - 1].span);
                index.definitions[parameter].parent = Some(id);
                parameters.push((name, parameter));
            }
        }
        Some(id)
    }

    /// Enters a call. Its arguments are on their stack from `first_argument` on, and its expansion from `start`.
    #[cold]
    pub(super) fn index_call(&mut self, id: MacroId, name: Span, first_argument: usize, start: usize) -> Step {
        self.note_use(id, name);
        self.macros.all[id].was_expanded = true;
        let Some(index) = self.index.as_mut() else { return Ok(()) };
        let body = &self.macros.pieces[self.macros.all[id].body];
        for (number, argument) in self.stacks.arguments[first_argument..].iter().enumerate() {
            let takes_it = |role| match role {
                Role::Expanded(it) | Role::Unexpanded(it) | Role::Quoted(it) => usize::from(it) == number,
                Role::Itself => false,
            };
            if !body.iter().any(|piece| takes_it(piece.role)) {
                let dropped = self.stacks.argument_tokens[argument.unexpanded.clone()].iter();
                index.unread.extend(dropped.filter(|it| it.kind == TokenKind::Identifier).map(|it| it.span));
            }
        }
        if index.focus == name {
            index.focus = Span::NONE;
            let copy = self.stacks.tokens.len();
            self.stacks.tokens.extend_from_within(start..);
            let result = self.expand_apart(copy, name)?;
            let expansion = spell(&self.output.split_off(result), self.names);
            self.index.iter_mut().for_each(|index| index.answer = Some(expansion.clone()));
        }
        Ok(())
    }

    /// At the end: the names in the macros that were never expanded, but for the operands of `##`.
    #[cold]
    pub(super) fn index_unexpanded(&mut self) {
        let Some(index) = self.index.as_mut() else { return };
        for unexpanded in self.macros.all.iter().filter(|it| !it.was_expanded) {
            for run in self.macros.pieces[unexpanded.body].chunk_by(|_, next| next.is_pasted) {
                if let [piece] = run
                    && (piece.token.kind, piece.role) == (TokenKind::Identifier, Role::Itself)
                {
                    index.unread.push(piece.token.span);
                }
            }
        }
    }
}
