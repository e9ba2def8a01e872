//! The passes that bring a module into the form that the writer prints, in their order.

use shadewright_base::Diagnostics;
use shadewright_ir::{Builtin, Dim, Language, Modes, Module, Space, Stage};
use shadewright_passes::{self as passes, Stop};

use crate::{Api, Version, WriteOptions};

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
    let outcome = passes::spell_out_guarantees(module).map_err(Stop::from).and_then(|()| match options.api {
        Api::Vulkan => for_vulkan(module, diagnostics),
        Api::OpenGl => for_opengl(module, options.version, blocks, diagnostics),
    });
    if let Err(stop) = outcome.and_then(|()| Ok(passes::relay_far_exits(module, passes::Reach::C)?)) {
        stop.report(diagnostics);
    }
}

fn for_vulkan(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    passes::prepare_for_vulkan(module, diagnostics)?;
    // GLSL can spell these, but no module for Vulkan can hold them.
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
    Ok(())
}

fn for_opengl(
    module: &mut Module,
    version: Version,
    blocks: UniformBlocks,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    passes::freeze_specialization(module);
    match blocks {
        UniformBlocks::Flattened => passes::flatten_blocks(module, diagnostics)?,
        UniformBlocks::Keep if has_blocks(module, version) => {
            passes::make_plain_uniforms(module, &[Space::PushConstant], diagnostics)?
        }
        _ => passes::make_plain_uniforms(module, &[Space::PushConstant, Space::Uniform], diagnostics)?,
    }
    Stop::if_refused(diagnostics)?;
    // Draws with a base instance came with OpenGL 4.2, and OpenGL ES has none.
    passes::prepare_for_opengl(module, !version.is_es && version.number >= 420, diagnostics)?;
    if !module.api_is_opengl {
        forget_numbers(module, version);
    }
    Ok(())
}

fn is_from(version: Version, desktop: u32, es: u32) -> bool {
    version.number >= if version.is_es { es } else { desktop }
}

/// A source that had its blocks by an extension keeps them so.
fn has_blocks(module: &Module, version: Version) -> bool {
    is_from(version, 140, 300) || (!version.is_es && matches!(module.language, Language::Glsl(..140)))
}

/// Vulkan has everything numbered. Where a version cannot say that by itself, its hosts go by names.
fn forget_numbers(module: &mut Module, version: Version) {
    let stage = module.entry_points.first().map(|entry| entry.stage);
    for global in module.globals.iter_mut() {
        global.binding = global.binding.filter(|_| is_from(version, 420, 310));
        let keeps_location = match (stage, global.space) {
            (Some(Stage::Fragment), Space::Output) => true,
            (Some(Stage::Vertex), Space::Input) => is_from(version, 330, 300),
            _ => is_from(version, 410, 310),
        };
        if !keeps_location && global.io.component.is_none() {
            global.io.location = None;
            if let Some(block) = module.types.as_struct(module.types.innermost(global.ty)) {
                module.types.structs[block].members.iter_mut().for_each(|member| member.io.location = None);
            }
        }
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
