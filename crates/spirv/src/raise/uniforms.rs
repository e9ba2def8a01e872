//! WGSL packs the columns of small matrices closer than a uniform buffer may on every device.

use rustc_hash::FxHashSet;
use shadewright_base::Diagnostics;
use shadewright_interface::Rules;
use shadewright_ir::{Language, LayoutId, LayoutShape, Module, Space};
use shadewright_passes::{self as passes, BufferRules, Stop};

const RULES: BufferRules = BufferRules { is_optional: true, ..BufferRules::glsl(&[Rules::Std140], true) };

/// Gives each column of such a matrix a member of its own, at the same offset.
pub(super) fn split_narrow_matrices(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    if module.language != Language::Wgsl {
        return Ok(());
    }
    let uniforms = module.globals.iter().filter(|global| global.space == Space::Uniform);
    let narrow = uniforms.filter(|global| global.layout.is_some_and(|layout| has_narrow_matrix(module, layout)));
    let blocks: FxHashSet<_> = narrow.map(|global| global.ty).collect();
    if blocks.is_empty() {
        return Ok(());
    }
    let rules =
        |_: &Module, it: passes::Buffer| (it.space == Space::Uniform && blocks.contains(&it.ty)).then_some(RULES);
    passes::fit_buffers(module, &rules, diagnostics)
}

fn has_narrow_matrix(module: &Module, layout: LayoutId) -> bool {
    let (mut waiting, mut seen) = (vec![layout], FxHashSet::default());
    while let Some(layout) = waiting.pop() {
        match &module.layouts[layout].shape {
            LayoutShape::Matrix { stride, .. } if stride % 16 != 0 => return true,
            LayoutShape::Array { element, .. } => waiting.push(*element),
            LayoutShape::Struct(members) if seen.insert(layout) => waiting.extend(members.iter().map(|it| it.layout)),
            _ => {}
        }
    }
    false
}
