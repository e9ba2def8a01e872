//! What GLSL for OpenGL refuses, since no pass can make up for it.

use shadewright_base::Diagnostics;
use shadewright_ir::{Builtin, Global, Io, Module, Space, Type};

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
    let is_bound_struct = |global: &&Global| {
        global.space == Space::Handle
            && global.binding.is_some()
            && types.as_struct(types.innermost(global.ty)).is_some()
    };
    for global in module.globals.iter().filter(is_bound_struct).filter(|_| module.api_is_opengl) {
        diagnostics.error(global.span, "in OpenGL, a struct has no `binding`");
    }
    if last_buffer >= Some(FEEDBACK_BUFFERS) {
        diagnostics.error(entry.span, format!("OpenGL has only {FEEDBACK_BUFFERS} transform feedback buffers"));
    }
}

fn distances(module: &Module, io: &Io, ty: Type) -> Option<u32> {
    matches!(io.builtin?, Builtin::ClipDistance | Builtin::CullDistance).then_some(())?;
    let (element, length) = module.types.as_array(ty)?;
    // The outer of two arrays has an element for each vertex.
    module.default_length(module.types.as_array(element).map_or(length, |(_, inner)| inner))
}
