//! SPIR-V and the text IR can qualify a variable in ways that mean nothing for its kind, and that GLSL refuses.

use shadewright_base::Diagnostics;
use shadewright_ir::{Dim, Flags, Io, IoFlags, Memory, Module, Space, Stage};

use super::stage_io::faces_host;

pub(super) fn drop_meaningless(module: &mut Module, stage: Stage) {
    let types = &mut module.types;
    for param in module.functions.iter_mut().flat_map(|function| &mut function.params) {
        let inner = types.innermost(module.insts[param.inst].ty.pointee());
        if types.is_opaque(inner) && !types.as_image(inner).is_some_and(|image| image.storage) {
            param.memory = Memory::empty();
        }
    }
    for global in module.globals.iter_mut() {
        let inner = types.innermost(global.ty);
        let image = types.as_image(inner);
        global.attachment = global.attachment.filter(|_| image.is_some_and(|image| image.dim == Dim::Subpass));
        match global.space {
            // The shader computes nothing of a uniform, and all invocations see the same.
            Space::Handle => {
                global.flags -= Flags::PRECISE | Flags::NON_UNIFORM;
                let may_hold_images = types.is_opaque(inner) && types.as_struct(inner).is_some();
                if !image.map_or(may_hold_images, |image| image.storage) {
                    global.memory = Memory::empty();
                }
            }
            Space::RayPayload | Space::IncomingRayPayload | Space::CallableData | Space::IncomingCallableData => {
                global.memory = Memory::empty()
            }
            Space::Private | Space::Workgroup | Space::TaskPayload | Space::HitAttribute => {
                global.io.location = None;
                global.memory -= Memory::READ_ONLY | Memory::WRITE_ONLY;
            }
            Space::Input | Space::Output => {
                let members = types.as_struct(inner).map_or(&mut [][..], |id| &mut types.structs[id].members);
                members.iter_mut().for_each(|member| drop_interpolation_of_vertices(&mut member.io));
                drop_interpolation_of_vertices(&mut global.io);
                if global.space == Space::Input {
                    let Io { builtin, semantic, flags, location, component, .. } = global.io;
                    let flags = if stage == Stage::Vertex { flags - IoFlags::INVARIANT } else { flags };
                    global.io = Io { builtin, semantic, flags, location, component, ..Io::default() };
                }
            }
            _ => {}
        }
    }
}

/// An input that comes for each vertex is not interpolated at all.
fn drop_interpolation_of_vertices(io: &mut Io) {
    if io.flags.contains(IoFlags::PER_VERTEX) {
        io.flags -= IoFlags::FLAT | IoFlags::NO_PERSPECTIVE;
    }
}

/// SPIR-V lets the host feed and take more kinds of type than GLSL does.
pub(super) fn refuse_aggregates_of_host(module: &Module, stage: Stage, diagnostics: &mut Diagnostics) {
    for global in module.entry_points[0].variables.iter().map(|&id| &module.globals[id]) {
        let inner = module.types.innermost(global.ty);
        let is_wide = inner.is_matrix() || inner.component().is_some_and(|scalar| scalar.bits() == 64);
        if !faces_host(stage, global.space) {
            continue;
        } else if module.types.as_struct(inner).is_some() {
            diagnostics.error(global.span, "in GLSL, a vertex input or fragment output cannot be a struct");
        } else if is_wide && stage == Stage::Fragment {
            diagnostics.error(global.span, "in GLSL, a fragment output cannot be a matrix, or 64 bits wide");
        }
    }
}
