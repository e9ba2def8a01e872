//! Struct declarations.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, limits};
use shadewright_ir as ir;

use super::attributes::find;
use crate::read::lower::Lowerer;
use crate::read::syntax::tree::{AttributeKind, Field, Name};
use crate::read::types::{Member, Struct, Traits, Ty, Usage};

impl Lowerer<'_> {
    pub(super) fn structure(&mut self, name: Name, fields: &[Field]) -> Option<Ty> {
        if fields.len() > limits::MEMBERS {
            return self.error(name.span, format!("a struct has at most {} members", limits::MEMBERS));
        }
        let (mut members, mut in_ir) = (Vec::with_capacity(fields.len()), Vec::with_capacity(fields.len()));
        let mut seen = FxHashMap::with_capacity_and_hasher(fields.len(), Default::default());
        for (position, field) in fields.iter().enumerate() {
            if let Some(first) = seen.insert(field.name.symbol, field.name.span) {
                let message = format!("the struct has a member `{}` already", self.text(field.name.symbol));
                self.diagnostics.push(Diagnostic::error(field.name.span, message).label(first, "first declared here"));
            } else if let Some((member, lowered)) = self.member(field, position + 1 == fields.len()) {
                members.push(member);
                in_ir.push(lowered);
            }
        }
        (members.len() == fields.len() || self.diagnostics.is_forgiving()).then_some(())?;
        self.check_locations(&members)?;
        let is_open = self.types.has(members.last()?.ty, Traits::RUNTIME_SIZED);
        let is_block = is_open || self.block_names.binary_search(&name.symbol).is_ok();
        let definition = ir::Struct { name: Some(name.symbol), span: name.span, is_block, members: in_ir };
        let in_ir = self.builder.module.types.add_struct(definition);
        self.layout(in_ir, name.span)?;
        let definition = Struct { name: name.symbol, members, result_of: None, usage: Usage::default() };
        let ty = self.types.add_struct(definition, in_ir);
        self.check_alignments(ty);
        Some(ty)
    }

    fn member(&mut self, field: &Field, is_last: bool) -> Option<(Member, ir::Member)> {
        use AttributeKind::{Align, BlendSrc, Builtin, Interpolate, Invariant, Location, Size};
        let (attributes, Name { symbol, span }) = (&self.tree.attributes[field.attributes], field.name);
        self.allow(attributes, &[Align, Size, Builtin, Location, BlendSrc, Interpolate, Invariant], "a member");
        let ty = self.ty(field.ty)?;
        let is_open = self.types.has(ty, Traits::RUNTIME_SIZED);
        if self.types.has(ty, Traits::OPAQUE | Traits::OVERRIDE_SIZED) {
            return self.error(self.span(field.ty), format!("a struct cannot hold {}", self.type_name(ty)));
        } else if is_open && self.types.as_struct(ty).is_some() {
            return self.error(self.span(field.ty), "a struct that ends in an array with no count cannot be a member");
        } else if is_open && !is_last {
            return self.error(self.span(field.ty), "only the last member can be an array with no count");
        }
        self.check_depth(ty, span)?;
        let in_ir = self.types.in_ir(ty);
        let (align, size) = (self.number_in(attributes, Align)?, self.number_in(attributes, Size)?);
        if let Some((size, attribute)) = size.zip(find(attributes, Size)) {
            let layout = self.layout(in_ir, span)?;
            let least = self.builder.module.layouts[layout].padded_size;
            if is_open {
                return self.error(attribute.span, "`@size` does not apply to an array with no count");
            } else if size < least {
                let error = Diagnostic::error(
                    attribute.span,
                    format!("{} takes {least} bytes, more than {size}", self.type_name(ty)),
                );
                return self.report(error.fix("give it room", attribute.span, format!("@size({least})")));
            }
        }
        let io = self.stage_io(attributes, ty)?;
        let member = Member { name: symbol, span, ty, align: align.zip(find(attributes, Align).map(|it| it.span)), io };
        Some((member, ir::Member { align, size, ..ir::Member::new(Some(symbol), span, in_ir) }))
    }
}
