//! The built-in variables that only Vulkan has.

use shadewright_ir::{Builtin, Modes, Module, Op, Stage};

use crate::io::vertices::read_instead;
use crate::rewrite::TooLarge;

/// Reads `gl_VertexIndex` as `gl_VertexID`, and `gl_InstanceIndex` as `gl_InstanceID`, plus `gl_BaseInstance` if the
/// target has that. In a module that is not OpenGL's own, the origin of fragments becomes OpenGL's.
pub(crate) fn use_opengl_builtins(module: &mut Module, has_base_instance: bool) -> Result<(), TooLarge> {
    for entry in module.entry_points.iter_mut().filter(|it| it.stage == Stage::Fragment && !module.api_is_opengl) {
        entry.modes |= Modes::ORIGIN_LOWER_LEFT;
    }
    read_instead(module, Builtin::VertexIndex, (Builtin::VertexId, "gl_VertexID"), None)?;
    let base = has_base_instance.then_some(Op::Add);
    read_instead(module, Builtin::InstanceIndex, (Builtin::InstanceNumber, "gl_InstanceID"), base)
}
