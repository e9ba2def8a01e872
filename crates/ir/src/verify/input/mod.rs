//! Checks what only SPIR-V and the text IR can get wrong, since the grammar or the rules of each language keep it out.

mod code;
mod stages;

use rustc_hash::FxHashSet;
use shadewright_base::{CompactSort, Span};

use super::Check;
use super::terms::ends_in_runtime_array;
use crate::{Builtin, Dim, Flags, Global, Image, Language, Length, Module, Scalar, Space, Type, TypeKind};

/// Gives the first fault.
pub(super) fn check(module: &Module) -> Result<(), (Span, String)> {
    let defaults = module.types.specialized_lengths().filter_map(|id| module.default_length(Length::Specialized(id)));
    if i32::try_from(defaults.fold(module.types.greatest_length(), u32::max)).is_err() {
        return Err((Span::NONE, format!("an array cannot have more than {} elements", i32::MAX)));
    } else if i32::try_from(module.layouts.greatest_stride()).is_err() {
        return Err((Span::NONE, "a stride must be below 2 GiB".into()));
    }
    module
        .globals
        .iter()
        .try_for_each(|global| check_global(module, global).map_err(|message| (global.span, message)))?;
    check_shared_blocks(module)?;
    check_counters(module)?;
    let mut payloads = module.globals.iter().filter(|global| global.space == Space::TaskPayload);
    if let Some(second) = payloads.nth(1).filter(|_| module.entry_points.len() == 1) {
        return Err((second.span, "a shader has only one task payload".into()));
    }
    for entry in &module.entry_points {
        stages::check_sizes(module, entry).map_err(|message| (entry.span, message))?;
        let mut builtins = FxHashSet::default();
        for global in entry.variables.iter().map(|&id| &module.globals[id]) {
            stages::check_variable(module, entry, global, &mut builtins).map_err(|message| (global.span, message))?;
        }
    }
    let mut insts = module.functions.iter().flat_map(|function| module.walk(function.body));
    insts.try_for_each(|id| match code::mistake(module, id) {
        Some(mistake) => Err((module.origins[id].span, mistake.into())),
        None => Ok(()),
    })
}

/// With several entry points, each may have its own kind.
fn check_shared_blocks(module: &Module) -> Result<(), (Span, String)> {
    let shared = || module.globals.iter().filter(|global| global.space == Space::Workgroup);
    let is_mixed = module.entry_points.len() == 1 && shared().any(|global| global.layout.is_some());
    match shared().find(|global| is_mixed && global.layout.is_none()) {
        Some(loose) => Err((loose.span, "either all that is shared is in blocks, or nothing".into())),
        None => Ok(()),
    }
}

/// The counters that state their places are apart.
fn check_counters(module: &Module) -> Result<(), (Span, String)> {
    let start = |global: &Global| Some(u64::from(global.binding?) << 32 | u64::from(global.offset?));
    let mut counters: Vec<_> = module.globals.iter().filter_map(|global| Some((start(global)?, global))).collect();
    counters.compact_sort_by_key(|&(start, _)| start);
    let bytes = |global: &Global| module.types.scalar_count(global.ty).saturating_mul(4);
    match counters.windows(2).find(|pair| pair[1].0 - pair[0].0 < bytes(pair[0].1)) {
        Some(pair) => Err((pair[1].1.span, "two atomic counters overlap".into())),
        None => Ok(()),
    }
}

fn check_global(module: &Module, global: &Global) -> Check {
    require!(
        !global.flags.contains(Flags::ZEROED) || global.space == Space::Workgroup,
        "only shared memory is `zeroed`"
    );
    require!(
        !global.flags.contains(Flags::EXTERNAL) || can_be_external(module, global.ty),
        "only a plain two-dimensional texture of floats is `external`"
    );
    let is_own = matches!(global.space, Space::Private | Space::Workgroup) || global.space.is_stage_io();
    require!(!is_own || global.binding.is_none(), "only a resource has a `binding`");
    let is_open = ends_in_runtime_array(&module.types, module.types.innermost(global.ty));
    require!(!is_open || global.space != Space::Uniform, "a uniform buffer cannot end in an array of no size");
    let is_of_glsl = matches!(module.language, Language::Glsl(_) | Language::Essl(_));
    require!(global.io.builtin != Some(Builtin::Legacy) || is_of_glsl, "only GLSL has `legacy` built-ins");
    Ok(())
}

fn can_be_external(module: &Module, ty: Type) -> bool {
    matches!(
        module.types.kind(ty),
        TypeKind::Image(Image {
            dim: Dim::D2,
            texel: Scalar::F32,
            arrayed: false,
            multisampled: false,
            depth: false,
            storage: false,
            ..
        })
    )
}
