//! The passes that bring a module into the form that the writer prints, in their order.

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::{Builtin, Module};

use crate::{Api, WriteOptions};

/// What becomes of uniform blocks for OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UniformBlocks {
    /// They stay, if the version has them.
    Keep,
    /// Each becomes plain uniforms.
    Plain,
    /// Each becomes one array of four-component vectors.
    Flattened,
}

/// Rewrites what the target's API or version lacks, and numbers what it needs numbered.
pub fn raise(module: &mut Module, options: &WriteOptions, blocks: UniformBlocks, diagnostics: &mut Diagnostics) {
    if blocks != UniformBlocks::Keep {
        diagnostics.error(Span::NONE, "rewriting uniform blocks is not supported yet");
    }
    if options.api == Api::Vulkan {
        shadewright_interface::assign(module, diagnostics);
    }
}

/// Whether the module names fixed-function state, which core profiles lack.
pub fn needs_compatibility(module: &Module) -> bool {
    const IN_CORE: [&str; 2] = ["gl_DepthRange", "gl_NumSamples"];
    let globals = module.globals.iter().map(|global| (global.io.builtin, global.name));
    let members = module.types.structs.iter().flat_map(|it| &it.members).map(|member| (member.io.builtin, member.name));
    globals.chain(members).any(|(builtin, name)| {
        builtin == Some(Builtin::Legacy) && name.is_some_and(|name| !IN_CORE.contains(&&module.names[name]))
    })
}
