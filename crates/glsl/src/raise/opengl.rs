//! What a module may state, and GLSL for OpenGL cannot.

use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{Builtin, Io, Module, Space, Type};

use crate::language::{DISTANCES, FEEDBACK_BUFFERS};

pub(super) fn report_unsupported(module: &Module, diagnostics: &mut Diagnostics) {
    let (entry, types) = (&module.entry_points[0], &module.types);
    let mut last_buffer = entry.feedback_strides.iter().map(|stride| stride.buffer).max();
    for global in entry.variables.iter().map(|&id| &module.globals[id]) {
        let members = types.as_struct(types.innermost(global.ty)).map_or(&[][..], |id| &types.structs[id].members);
        for (io, ty) in members.iter().map(|member| (&member.io, member.ty)).chain([(&global.io, global.ty)]) {
            last_buffer = last_buffer.max(io.feedback_buffer);
            if distances(module, io, ty) > Some(DISTANCES) {
                diagnostics.error(global.span, format!("OpenGL has at most {DISTANCES} distances to clip or cull by"));
            }
        }
    }
    if last_buffer >= Some(FEEDBACK_BUFFERS) {
        diagnostics.error(entry.span, format!("OpenGL has only {FEEDBACK_BUFFERS} transform feedback buffers"));
    }
}

/// SPIR-V gives a binding to a struct that holds samplers, and GLSL cannot.
pub(super) fn unbind_structs(module: &mut Module, diagnostics: &mut Diagnostics) {
    let types = &module.types;
    for global in module.globals.iter_mut().filter(|global| global.space == Space::Handle) {
        if types.as_struct(types.innermost(global.ty)).is_some() && global.binding.take().is_some() {
            let message = "in GLSL a struct has no `binding`, so the host must set its samplers by name";
            diagnostics.push(Diagnostic::warning(global.span, message));
        }
    }
}

fn distances(module: &Module, io: &Io, ty: Type) -> Option<u32> {
    matches!(io.builtin?, Builtin::ClipDistance | Builtin::CullDistance).then_some(())?;
    let (element, length) = module.types.as_array(ty)?;
    // The outer of two arrays has an element for each vertex.
    module.default_length(module.types.as_array(element).map_or(length, |(_, inner)| inner))
}
