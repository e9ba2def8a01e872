//! The built-in variables that only OpenGL has.

use shadewright_ir::{Builtin, GlobalId, Length, Modes, Module, Op};

use crate::globals::{Namer, globals_where};
use crate::io::vertices::read_instead;
use crate::rewrite::TooLarge;

/// Reads `gl_VertexID` as `gl_VertexIndex`, and `gl_InstanceID` as `gl_InstanceIndex - gl_BaseInstance`. The origin of
/// fragments becomes Vulkan's.
pub fn use_vulkan_builtins(module: &mut Module) -> Result<(), TooLarge> {
    module.entry_points.iter_mut().for_each(|entry| entry.modes -= Modes::ORIGIN_LOWER_LEFT);
    read_instead(module, Builtin::VertexId, (Builtin::VertexIndex, "gl_VertexIndex"), None)?;
    read_instead(module, Builtin::InstanceNumber, (Builtin::InstanceIndex, "gl_InstanceIndex"), Some(Op::Sub))
}

/// Makes `gl_FragColor` and `gl_FragData` the outputs `fragColor` and `fragData`, at location 0.
pub fn declare_fragment_outputs(module: &mut Module) {
    for id in globals_where(module, |global| matches!(global.io.builtin, Some(Builtin::FragColor | Builtin::FragData)))
    {
        let is_single = module.globals[id].io.builtin == Some(Builtin::FragColor);
        let name = Namer::new(module).name(module, if is_single { "fragColor" } else { "fragData" });
        if let Some(((element, _), count)) = module.types.as_array(module.globals[id].ty).zip(used_length(module, id)) {
            module.globals[id].ty = module.types.array(element, Length::Fixed(count));
        }
        let global = &mut module.globals[id];
        (global.name, global.io.builtin, global.io.location) = (name, None, Some(0));
    }
}

/// One more than the greatest index, if an array is only ever indexed by constants.
fn used_length(module: &Module, array: GlobalId) -> Option<u32> {
    let insts = module.functions.iter().flat_map(|function| module.walk(function.body));
    insts.filter(|&id| module.operands_of(id).contains(&array.into())).try_fold(1, |length: u32, id| {
        let index = module.operands_of(id).get(1).filter(|_| module[id].op == Op::Access)?;
        Some(length.max(module.as_u32(*index)?.checked_add(1)?))
    })
}
