//! What Vulkan asks of all the code of an entry point.

use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{Module, Op, Space, Stage};
use shadewright_passes::tools::reached_code;

/// A shader may use only one variable in each of some spaces.
pub(super) fn report_rivals(module: &Module, diagnostics: &mut Diagnostics) {
    for &space in Space::ALL.iter().filter(|space| space.is_single()) {
        if module.globals.iter().filter(|global| global.space == space).count() < 2 {
            continue;
        }
        for entry in &module.entry_points {
            let code = reached_code(module, &[entry.function]);
            let used = code.iter().flat_map(|&id| module.operands_of(id)).filter_map(|value| value.as_global());
            let mut used = used.filter(|&id| module.globals[id].space == space);
            let Some(first) = used.next() else { continue };
            if let Some(second) = used.find(|&id| id != first) {
                let message = format!("in Vulkan, a shader uses only one variable in `{}` space", space.name());
                let error = Diagnostic::error(module.globals[second].span, message);
                diagnostics.push(error.label(module.globals[first].span, "this is used too"));
            }
        }
    }
}

/// A mesh shader may not ask for more than it has declared.
pub(super) fn report_excess(module: &Module, diagnostics: &mut Diagnostics) {
    for entry in module.entry_points.iter().filter(|entry| entry.stage == Stage::Mesh) {
        let limits = [(entry.output_vertices, "vertices"), (entry.output_primitives, "primitives")];
        for id in reached_code(module, &[entry.function]).into_iter().filter(|&id| module[id].op == Op::SetMeshOutputs)
        {
            for (&count, (most, what)) in module.operands_of(id).iter().zip(limits) {
                if let Some((count, most)) = module.as_u32(count).zip(most).filter(|(count, most)| count > most) {
                    let message = format!("this asks for {count} {what}, and the shader declares at most {most}");
                    diagnostics.error(module.origins[id].span, message);
                }
            }
        }
    }
}
