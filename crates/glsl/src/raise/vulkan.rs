//! What GLSL for Vulkan refuses, since no pass can make up for it.

use rustc_hash::FxHashSet;
use shadewright_base::Diagnostics;
use shadewright_ir::{Dim, InstId, Modes, Module, Op};

use super::is_foreign;

pub(super) fn report_shared_ids(module: &Module, diagnostics: &mut Diagnostics) {
    let mut ids = FxHashSet::default();
    // A size of the workgroup that has no name is no declaration.
    let sizes = module.entry_points[0].workgroup_size;
    let is_declared =
        |id: InstId| module.origins[id].name.is_some() || !sizes.is_some_and(|it| it.contains(&id.into()));
    let constants = module.prelude().iter().filter(|&&id| module[id].op == Op::SpecConstant && is_foreign(module));
    for &id in constants.filter(|&&id| is_declared(id)) {
        if !ids.insert(module[id].immediate) {
            diagnostics.error(module.origins[id].span, "in GLSL, two specialization constants cannot share an id");
        }
    }
}

pub(super) fn report_narrow_lengths(module: &Module, diagnostics: &mut Diagnostics) {
    let is_narrow = |&id: &InstId| module[id].ty.component().is_some_and(|scalar| scalar.bits() < 32);
    for id in module.types.specialized_lengths().filter(is_narrow) {
        diagnostics.error(module.origins[id].span, "in GLSL, a specialized length has at least 32 bits");
    }
}

/// GLSL can spell these, but no module for Vulkan can hold them.
pub(super) fn report_unsupported(module: &Module, diagnostics: &mut Diagnostics) {
    for global in module.globals.iter().filter(|global| global.space.is_resource()) {
        if module.types.as_image(module.types.innermost(global.ty)).is_some_and(|image| image.dim == Dim::Rect) {
            diagnostics.error(global.span, "Vulkan has no rectangle textures");
        } else if module.types.as_array(global.ty).is_some_and(|(element, _)| module.types.as_array(element).is_some())
        {
            diagnostics.error(global.span, "in Vulkan, an array of resources has only one dimension");
        }
    }
    for entry in module.entry_points.iter().filter(|entry| entry.modes.contains(Modes::PIXEL_CENTER_INTEGER)) {
        diagnostics.error(entry.span, "in Vulkan, the centers of pixels are not integers");
    }
}
