//! Declarations, of every kind.

mod agreement;
mod arrays;
mod blocks;
mod bodies;
mod buffers;
mod call_graph;
mod functions;
mod layouts;
mod modes;
mod qualifiers;
mod redeclarations;
mod references;
mod stage_io;
mod types;
mod uniforms;
mod variables;
mod verbatim;

pub(super) use arrays::UnsizedArrays;
pub(super) use functions::{Functions, OverloadSetId, SignatureId};
pub(super) use modes::Interface;
pub(super) use types::NARROW;

use super::Lowering;
use crate::read::syntax::{Declaration, DeclarationId, DeclarationKind};
use qualifiers::Kinds;

impl Lowering<'_> {
    pub(super) fn declaration(&mut self, id: DeclarationId) {
        let Declaration { qualifiers, kind, span } = self.unit.declarations[id];
        let qualifiers = self.qualifiers(qualifiers);
        self.b.span = span;
        match kind {
            DeclarationKind::Error => {}
            DeclarationKind::Jump(keyword) => self.jump(keyword, span),
            DeclarationKind::Variables(ty, declarators) => self.variables(&qualifiers, &ty, declarators),
            DeclarationKind::Function(index) => self.function(&qualifiers, &self.unit.functions[index as usize], span),
            DeclarationKind::Names(names) => self.qualify_names(&qualifiers, names),
            DeclarationKind::Precision(spec) => {
                self.allow(&qualifiers, Kinds::PRECISION, "a `precision` statement");
                let ty = self.type_of_spec(&spec);
                if qualifiers.kinds.contains(Kinds::PRECISION) {
                    self.set_default_precision(ty, qualifiers.flags.precision(), spec.span);
                } else {
                    self.fail(spec.span, "expected `lowp`, `mediump` or `highp`");
                }
            }
            _ if !self.scopes.is_outermost() => _ = self.fail(span, "this declaration cannot stand inside a function"),
            DeclarationKind::Block(block) => self.block(&qualifiers, &block),
            DeclarationKind::Defaults => self.defaults(&qualifiers, span),
        }
    }
}
