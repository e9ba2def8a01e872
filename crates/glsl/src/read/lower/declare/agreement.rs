//! What must agree across the whole shader, and so can be checked only at its end.

use shadewright_base::Diagnostic;
use shadewright_ir::{Builtin, Primitive, Space};

use crate::language::LayoutKey;
use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(crate) fn check_agreement(&mut self) {
        self.check_derivative_groups();
        self.check_primitive_indices();
        self.check_shared_blocks();
    }

    fn check_derivative_groups(&mut self) {
        let Some(size) = self.interface.entry.workgroup_size else { return };
        let size = size.map(|size| self.b.module.as_u32(size));
        for (item, _) in &self.interface.stated {
            if let LayoutKey::Mode(mode) = item.key
                && let Some(needs) = mode.unmet_by(size)
            {
                self.diagnostics.error(item.span, format!("this needs a workgroup with {needs}"));
            }
        }
    }

    fn check_primitive_indices(&mut self) {
        let Some(emitted) = self.interface.entry.output_primitive else { return };
        for global in self.b.module.globals.iter() {
            let primitive = match global.io.builtin {
                Some(Builtin::PrimitivePointIndices) => Primitive::Points,
                Some(Builtin::PrimitiveLineIndices) => Primitive::Lines,
                Some(Builtin::PrimitiveTriangleIndices) => Primitive::Triangles,
                _ => continue,
            };
            if primitive != emitted {
                let message =
                    format!("these are indices of {}, but the shader emits {}", primitive.name(), emitted.name());
                self.diagnostics.error(global.span, message);
            }
        }
    }

    /// Shared blocks all lie over the same memory, which leaves none for a variable.
    fn check_shared_blocks(&mut self) {
        let shared = || self.b.module.globals.iter().filter(|global| global.space == Space::Workgroup);
        let Some(block) = shared().find(|global| self.is_block(global.ty)) else { return };
        if let Some(variable) = shared().find(|global| !self.is_block(global.ty)) {
            let error =
                Diagnostic::error(variable.span, "where there is a `shared` block, all that is shared must be in one");
            self.diagnostics.push(error.label(block.span, "the block"));
        }
    }
}
