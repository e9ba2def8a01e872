//! The passes that bring a module into the form that the writer prints, in their order.

mod arrays;
mod builtins;
mod images;
mod memory;
mod opengl;
mod operations;
mod patches;
mod qualifiers;
mod stage_io;
mod vulkan;

use shadewright_base::Diagnostics;
use shadewright_interface::Rules;
use shadewright_ir::{Builtin, Language, Module, Space, Stage};
use shadewright_passes::{self as passes, BufferRules, Stop};

use crate::language::{Dialect, Feature};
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

/// What is being written, and from what.
struct Aim {
    dialect: Dialect,
    is_foreign: bool,
}

/// Whether the source is in another language, and so may say things in ways that GLSL has not.
pub(crate) fn is_foreign(module: &Module) -> bool {
    !matches!(module.language, Language::Glsl(_) | Language::Essl(_))
}

impl Aim {
    /// The writer reports any other number of entry points than one.
    fn new(module: &Module, options: &WriteOptions) -> Option<Self> {
        let [entry] = &module.entry_points[..] else { return None };
        let dialect = Dialect::new(options.version, false, options.api, entry.stage);
        Some(Self { dialect, is_foreign: is_foreign(module) })
    }
}

/// Gives the module the resources and numbers that its host will see.
pub fn settle(
    module: &mut Module,
    options: &WriteOptions,
    blocks: UniformBlocks,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    let Some(aim) = &Aim::new(module, options) else { return Ok(()) };
    let entry = &module.entry_points[0];
    if matches!((module.language, entry.stage), (Language::Hlsl(_), Stage::TessControl | Stage::TessEvaluation)) {
        diagnostics.error(entry.span, "translating tessellation shaders from HLSL to GLSL is not supported");
        return Err(Stop::Refused);
    }
    // HLSL's compilers drop a resource whose values go nowhere, so its hosts do not bind one.
    if matches!(module.language, Language::Hlsl(_)) && !options.keep_unused {
        passes::remove_dead_code(module)?;
    }
    if aim.is_foreign || module.is_from_text {
        qualifiers::drop_meaningless(module, aim.dialect.stage);
    }
    if aim.is_foreign {
        images::spell_out_guarantees(module, aim)?;
        passes::ignore_residency(module)?;
        passes::lower_integer_matrices(module)?;
        stage_io::split_qualified_structs(module, diagnostics)?;
        passes::separate_block_types(module)?;
        builtins::declare_as_glsl_does(module, aim.dialect.stage)?;
        patches::index_vertices(module, aim.dialect.stage, diagnostics)?;
        stage_io::qualify(module, aim);
        stage_io::drop_modes_of_other_stage(module, diagnostics);
        images::suit_uses(module, aim)?;
        memory::use_plain_functions(module, aim.dialect.stage)?;
    }
    if aim.is_foreign || !aim.dialect.is_vulkan() && (module.is_from_text || !module.api_is_opengl) {
        memory::widen_interlock(module)?;
    }
    if module.is_unchecked() {
        qualifiers::refuse_aggregates_of_host(module, aim.dialect.stage, diagnostics);
    }
    match aim.dialect.api {
        Api::Vulkan => for_vulkan(module, diagnostics),
        Api::OpenGl => for_opengl(module, aim, blocks, diagnostics),
    }
}

/// Rewrites all else that the target's API or version lacks in a settled module.
pub fn raise(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let Some(aim) = &Aim::new(module, options) else { return Ok(()) };
    if aim.is_foreign || !(module.api_is_opengl || aim.dialect.is_vulkan()) {
        passes::fit_buffers(module, &|_, buffer| Some(buffer_rules(aim, buffer.space)), diagnostics)?;
    }
    stage_io::qualify_vertex_outputs(module, aim);
    passes::hide_stray_indices(module)?;
    arrays::name_lengths(module);
    operations::expand(module, aim)?;
    if !aim.dialect.has(Feature::ArrayValues) {
        arrays::fill_by_elements(module)?;
    }
    Ok(passes::relay_far_exits(module, passes::Reach::C)?)
}

/// Only Vulkan's drivers have the layouts of `GL_EXT_scalar_block_layout`.
fn buffer_rules(aim: &Aim, space: Space) -> BufferRules {
    use Rules::{Scalar, Std140, Std430};
    let choices: &[Rules] = match (space, aim.dialect.is_vulkan()) {
        (Space::Uniform, true) => &[Std140, Std430, Scalar],
        (Space::Uniform, false) => &[Std140],
        (_, true) => &[Std430, Std140, Scalar],
        (_, false) => &[Std430, Std140],
    };
    BufferRules::glsl(choices, aim.dialect.has(Feature::CoreOffsets))
}

fn for_vulkan(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    passes::prepare_for_vulkan(module, diagnostics)?;
    stage_io::locate_relayed_ray_data(module);
    if module.is_unchecked() {
        passes::report_undefined_lengths(module, diagnostics);
        vulkan::report_narrow_lengths(module, diagnostics);
    }
    vulkan::report_shared_ids(module, diagnostics);
    vulkan::report_unsupported(module, diagnostics);
    Ok(())
}

fn for_opengl(
    module: &mut Module,
    aim: &Aim,
    blocks: UniformBlocks,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    opengl::report_unsupported(module, diagnostics);
    if module.api_is_opengl && module.is_unchecked() {
        opengl::unbind_structs(module, diagnostics);
    }
    passes::freeze_specialization(module, diagnostics);
    // A source that demotes by an extension of GLSL keeps that.
    if aim.is_foreign {
        passes::defer_demotes(module)?;
    }
    match blocks {
        UniformBlocks::Flattened => passes::flatten_blocks(module, diagnostics)?,
        UniformBlocks::Keep if has_blocks(module, aim) => {
            passes::make_plain_uniforms(module, &[Space::PushConstant], diagnostics)?
        }
        _ => passes::make_plain_uniforms(module, &[Space::PushConstant, Space::Uniform], diagnostics)?,
    }
    Stop::if_refused(diagnostics)?;
    passes::prepare_for_opengl(module, aim.dialect.has(Feature::BaseInstances), diagnostics)?;
    if !module.api_is_opengl {
        stage_io::forget_numbers(module, aim);
    }
    Ok(())
}

/// A source that had its blocks by an extension keeps them so.
fn has_blocks(module: &Module, aim: &Aim) -> bool {
    aim.dialect.has(Feature::CoreUniformBlocks)
        || (!aim.dialect.is_es() && matches!(module.language, Language::Glsl(..140)))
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
