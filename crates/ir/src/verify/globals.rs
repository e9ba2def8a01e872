//! Checks globals, and the buffers that references lead to.

use super::terms::{ends_in_runtime_array, holds_handles, is_block, is_data, is_queries};
use super::{Check, Verifier};
use crate::text::type_name;
use crate::{Builtin, Global, LayoutId, Reference, Scalar, Space, Type};

impl Verifier<'_> {
    pub(super) fn global(&mut self, global: &Global) -> Check {
        let (module, &Global { ty, space, .. }) = (self.module, global);
        self.terms.plain_type(module, ty)?;
        let (types, inner, word) = (&module.types, module.types.innermost(ty), space.name());
        let suits = match space {
            Space::Function | Space::Physical | Space::Texel => return Err(format!("no global is in `{word}` space")),
            Space::Handle => holds_handles(types, ty) || (is_data(types, ty) && !is_block(types, inner)),
            Space::Uniform | Space::Storage => is_block(types, inner),
            Space::PushConstant => is_block(types, ty) && !ends_in_runtime_array(types, ty),
            Space::ShaderRecord => is_block(types, ty),
            Space::Private => is_data(types, ty) || is_queries(types, ty),
            Space::Input | Space::Output if inner.component() == Some(Scalar::Bool) => global.io.builtin.is_some(),
            _ => is_data(types, ty),
        };
        require!(suits, "a global in `{word}` space cannot have the type `{}`", type_name(module, ty));
        let is_state = space == Space::Handle && global.io.builtin == Some(Builtin::Legacy);
        require!(global.io.builtin.is_none() || space.is_stage_io() || is_state, "a built-in is an input or an output");
        require!(
            global.offset.is_none_or(|offset| offset % 4 == 0 && offset >> 31 == 0),
            "a counter's offset is a multiple of 4, below 2 GiB"
        );
        if space.is_buffer() {
            self.buffer_layout(inner, global.layout)?;
        } else if global.layout.is_some() {
            require!(
                space == Space::Workgroup && is_block(types, inner),
                "only a buffer or a shared block has a layout"
            );
            self.buffer_layout(inner, global.layout)?;
        }
        self.initializer(global)
    }

    fn initializer(&mut self, global: &Global) -> Check {
        let (module, Some(value)) = (self.module, global.initializer) else { return Ok(()) };
        self.terms.fixed_value(module, value)?;
        require!(
            module.type_of(value) == global.ty,
            "the first value has the type `{}`, not `{}`",
            type_name(module, module.type_of(value)),
            type_name(module, global.ty)
        );
        if global.space == Space::Workgroup {
            let is_zero = module.as_const(value).is_some_and(|constant| module.constants.is_zero(constant));
            require!(is_zero, "shared memory can start only as zeros");
        } else {
            let is_own = matches!(global.space, Space::Private | Space::Output | Space::Handle);
            require!(is_own, "a global in `{}` space has no first value", global.space.name());
        }
        Ok(())
    }

    pub(super) fn reference(&mut self, reference: &Reference) -> Check {
        require!(reference.pointee != Type::VOID, "this reference is used, but never defined");
        self.terms.plain_type(self.module, reference.pointee)?;
        require!(is_block(&self.module.types, reference.pointee), "a reference points to a block");
        require!(reference.align.is_power_of_two(), "the alignment of a reference is a power of two");
        self.buffer_layout(reference.pointee, reference.layout)
    }

    fn buffer_layout(&mut self, block: Type, layout: Option<LayoutId>) -> Check {
        self.terms.layout(self.module, block, layout.ok_or("a buffer needs a layout")?).map(drop)
    }
}
