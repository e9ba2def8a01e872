//! What stands at module scope.

mod attributes;
mod entry_points;
mod functions;
mod io_attributes;
mod memory;
mod overrides;
mod stage_io;
mod structs;
mod variables;

pub(super) use functions::{Body, Function};
pub(super) use overrides::Overrides;
use shadewright_base::{CompactSort, Span};
use shadewright_ir::{self as ir, Type};
pub(super) use variables::{Variable, block_names};

use super::Lowerer;
use super::names::Meaning;
use crate::read::order::Order;
use crate::read::syntax::tree::{Declaration, DeclarationKind};

impl Lowerer<'_> {
    pub(super) fn declarations(&mut self, order: &Order) {
        let setup = self.builder.open();
        for &id in &order.sorted {
            if !self.has_room() {
                break;
            }
            let declaration = &self.tree.declarations[id];
            let meaning = self.declaration(declaration);
            if let Some(name) = declaration.name {
                self.bind(name.symbol, meaning);
            }
        }
        let body = self.builder.close(setup);
        let module = &mut *self.builder.module;
        if self.needs_setup {
            module.setup =
                Some(module.functions.push(ir::Function { body, ..ir::Function::new(None, Span::NONE, Type::VOID) }));
        }
        // They were made in order of dependency.
        module.entry_points.compact_sort_by_key(|entry| entry.span.start);
        self.finish_overrides();
        self.make_coherent();
    }

    fn declaration(&mut self, declaration: &Declaration) -> Option<Meaning> {
        let (name, attributes) = (declaration.name, &self.tree.attributes[declaration.attributes]);
        match declaration.kind {
            DeclarationKind::Variable(variable) => self.global_variable(name?, attributes, variable),
            DeclarationKind::Override(variable) => self.override_value(name?, attributes, variable),
            DeclarationKind::Function(function) => self.function(name?, attributes, &function),
            DeclarationKind::Const(variable) => {
                self.allow(attributes, &[], "a constant");
                self.constant(name?, variable).map(Meaning::Value)
            }
            DeclarationKind::Alias(ty) => {
                self.allow(attributes, &[], "an alias");
                self.ty(ty).map(Meaning::Type)
            }
            DeclarationKind::Struct(fields) => {
                self.allow(attributes, &[], "a struct");
                self.structure(name?, &self.tree.fields[fields]).map(Meaning::Type)
            }
            DeclarationKind::Assert(condition) => {
                self.allow(attributes, &[], "an assertion");
                self.assert(condition).and(None)
            }
            DeclarationKind::Broken => None,
        }
    }
}
