//! What to write.

use shadewright_driver as driver;

use crate::Language;

/// The API that output is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Environment {
    /// Takes SPIR-V 1.0.
    Vulkan1_0,
    /// Takes SPIR-V 1.3.
    Vulkan1_1,
    /// Takes SPIR-V 1.5.
    #[default]
    Vulkan1_2,
    /// Takes SPIR-V 1.6.
    Vulkan1_3,
    /// Takes SPIR-V 1.6.
    Vulkan1_4,
    /// OpenGL, OpenGL ES and WebGL. OpenGL 4.6 takes SPIR-V 1.0.
    OpenGl,
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SpirvVersion {
    /// 1.0
    V1_0,
    /// 1.1
    V1_1,
    /// 1.2
    V1_2,
    /// 1.3
    V1_3,
    /// 1.4
    V1_4,
    /// 1.5
    V1_5,
    /// 1.6
    V1_6,
}

/// A version of GLSL or of ESSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GlslVersion {
    /// `#version 100`
    Es100 = 100,
    /// `#version 300 es`
    Es300 = 300,
    /// `#version 310 es`
    Es310 = 310,
    /// `#version 320 es`
    Es320 = 320,
    /// `#version 110`
    V110 = 110,
    /// `#version 120`
    V120 = 120,
    /// `#version 130`
    V130 = 130,
    /// `#version 140`
    V140 = 140,
    /// `#version 150`
    V150 = 150,
    /// `#version 330`
    V330 = 330,
    /// `#version 400`
    V400 = 400,
    /// `#version 410`
    V410 = 410,
    /// `#version 420`
    V420 = 420,
    /// `#version 430`
    V430 = 430,
    /// `#version 440`
    V440 = 440,
    /// `#version 450`
    V450 = 450,
    /// `#version 460`
    V460 = 460,
}

/// A shader model of HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ShaderModel {
    /// 4.0
    V4_0 = 40,
    /// 4.1
    V4_1 = 41,
    /// 5.0
    V5_0 = 50,
    /// 5.1
    V5_1 = 51,
    /// 6.0
    V6_0 = 60,
    /// 6.1
    V6_1 = 61,
    /// 6.2
    V6_2 = 62,
    /// 6.3
    V6_3 = 63,
    /// 6.4
    V6_4 = 64,
    /// 6.5
    V6_5 = 65,
    /// 6.6
    V6_6 = 66,
    /// 6.7
    V6_7 = 67,
    /// 6.8
    V6_8 = 68,
}

/// What becomes of uniform blocks in GLSL for OpenGL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UniformBlocks {
    /// They stay blocks if the version has those, and are otherwise as with [`Plain`](Self::Plain).
    #[default]
    Keep,
    /// A block with an instance name becomes a uniform struct of that name, and one without a uniform for each member.
    Plain,
    /// Each becomes one array of four-component vectors that has the block's name and the same bytes.
    Flattened,
}

/// The range of depth, as `z / w`, that an API does not clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipDepth {
    /// As in Vulkan, Direct3D and WebGPU.
    ZeroToOne,
    /// As in OpenGL and WebGL.
    MinusOneToOne,
}

/// What becomes of an index, texel coordinate, level or sample that is out of bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bounds {
    /// It picks the last element, as WGSL promises that it stays inside.
    #[default]
    Clamp,
    /// It is used as it is, which suits trusted shaders and devices with robust access.
    Unchecked,
}

/// How much of the source the output tells of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Nothing. Text keeps the names of the interface, by which hosts find it.
    None,
    /// The names of variables, types and functions.
    #[default]
    Names,
    /// The names, the source files and the lines, for which Vulkan needs no extension. Only for SPIR-V and the text IR.
    Lines,
    /// Those, and the columns, scopes, types and variables.
    Full,
}

/// A language to write, and the options for writing it.
///
/// ```
/// # use shadewright::{DebugInfo, Environment, Source, Target};
/// let target = Target::spirv().environment(Environment::Vulkan1_1).debug_info(DebugInfo::None);
/// let output = shadewright::compile(&Source::new("a.comp", "#version 450\nvoid main() {}"), &target)?;
/// assert_eq!(output.words().unwrap()[1], 0x0001_0300);
/// # Ok::<(), shadewright::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Target {
    pub(crate) language: Language,
    environment: Option<Environment>,
    spirv_version: Option<SpirvVersion>,
    glsl_version: Option<GlslVersion>,
    uniform_blocks: UniformBlocks,
    shader_model: Option<ShaderModel>,
    read_only_views: bool,
    flip_y: bool,
    clip_depth: Option<ClipDepth>,
    sampler_offset: u32,
    push_constants: (u32, u32),
    debug_info: DebugInfo,
    path_map: Vec<(String, String)>,
    optimize: bool,
    keep_unused: bool,
    bounds: Bounds,
}

impl Target {
    /// A language, with the default options.
    pub fn new(language: Language) -> Self {
        let (environment, spirv_version, glsl_version, uniform_blocks, debug_info, optimize, keep_unused) =
            Default::default();
        Self {
            language,
            sampler_offset: 500,
            push_constants: (0, 999),
            environment,
            spirv_version,
            glsl_version,
            uniform_blocks,
            debug_info,
            path_map: Vec::new(),
            optimize,
            keep_unused,
            shader_model: None,
            read_only_views: false,
            bounds: Bounds::Clamp,
            flip_y: false,
            clip_depth: None,
        }
    }

    /// SPIR-V for Vulkan 1.2, with names.
    pub fn spirv() -> Self {
        Self::new(Language::SpirV)
    }

    /// GLSL, of the source's own version and API.
    pub fn glsl() -> Self {
        Self::new(Language::Glsl)
    }

    /// HLSL, for the lowest shader model that suits it.
    pub fn hlsl() -> Self {
        Self::new(Language::Hlsl)
    }

    /// WGSL.
    pub fn wgsl() -> Self {
        Self::new(Language::Wgsl)
    }

    /// The API that the output is for. By default, Vulkan 1.2; but OpenGL for GLSL whose source is OpenGL's or whose
    /// version Vulkan lacks.
    pub fn environment(mut self, environment: Environment) -> Self {
        self.environment = Some(environment);
        self
    }

    /// The version of SPIR-V. By default, the newest that the environment takes.
    pub fn spirv_version(mut self, version: SpirvVersion) -> Self {
        self.spirv_version = Some(version);
        self
    }

    /// The version of GLSL. By default, the source's if it has one that the environment takes, else 310 es for ESSL
    /// and 460 for the rest.
    pub fn glsl_version(mut self, version: GlslVersion) -> Self {
        self.glsl_version = Some(version);
        self
    }

    /// What becomes of uniform blocks. Any but the default needs GLSL for OpenGL.
    pub fn uniform_blocks(mut self, blocks: UniformBlocks) -> Self {
        self.uniform_blocks = blocks;
        self
    }

    /// The shader model of HLSL. By default, the lowest that the shader needs, from 5.1.
    pub fn shader_model(mut self, model: ShaderModel) -> Self {
        self.shader_model = Some(model);
        self
    }

    /// Whether, in HLSL, the storage buffers and images that are declared read-only become shader resource views, in
    /// `t` registers. By default all are unordered access views, in `u` registers.
    pub fn read_only_views(mut self, on: bool) -> Self {
        self.read_only_views = on;
        self
    }

    /// Whether to negate the `y` of the position that a vertex, tessellation evaluation, geometry or mesh shader gives.
    /// Ask it only of the last of those in a pipeline. Off by default.
    pub fn flip_y(mut self, on: bool) -> Self {
        self.flip_y = on;
        self
    }

    /// Moves the depth of that position into this range, from the other. By default, it is left as it is.
    pub fn clip_depth(mut self, range: ClipDepth) -> Self {
        self.clip_depth = Some(range);
        self
    }

    /// In WGSL, how far above its texture's binding the sampler of a combined sampler is bound, or else at the next free
    /// binding. By default, 500.
    pub fn sampler_offset(mut self, offset: u32) -> Self {
        self.sampler_offset = offset;
        self
    }

    /// In WGSL, where the uniform buffer that push constants become is bound, or else at the next free binding below.
    /// By default, binding 999 of group 0.
    pub fn push_constant_binding(mut self, group: u32, binding: u32) -> Self {
        self.push_constants = (group, binding);
        self
    }

    /// How much of the source the output tells of. By default, the names.
    pub fn debug_info(mut self, debug_info: DebugInfo) -> Self {
        self.debug_info = debug_info;
        self
    }

    /// Makes each path in debug information that starts with the folder `from` start with `to` instead. Of several
    /// that match, the last counts.
    pub fn remap_path(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.path_map.push((from.into(), to.into()));
        self
    }

    /// Whether to optimize. Off by default. Unused resources are then left out, unless they are [kept](Self::keep_unused).
    pub fn optimize(mut self, on: bool) -> Self {
        self.optimize = on;
        self
    }

    /// Whether to keep the resources, stage variables and specialization constants that nothing uses. Those of a module
    /// that was written in GLSL are kept in any case.
    pub fn keep_unused(mut self, on: bool) -> Self {
        self.keep_unused = on;
        self
    }

    /// What becomes of an index that is out of bounds, in a shader that was written in WGSL.
    pub fn bounds(mut self, bounds: Bounds) -> Self {
        self.bounds = bounds;
        self
    }

    pub(crate) fn inner(&self) -> driver::Target {
        let (api, newest) = match self.environment.unwrap_or_default() {
            Environment::Vulkan1_0 => (driver::Api::Vulkan, SpirvVersion::V1_0),
            Environment::Vulkan1_1 => (driver::Api::Vulkan, SpirvVersion::V1_3),
            Environment::Vulkan1_2 => (driver::Api::Vulkan, SpirvVersion::V1_5),
            Environment::Vulkan1_3 | Environment::Vulkan1_4 => (driver::Api::Vulkan, SpirvVersion::V1_6),
            Environment::OpenGl => (driver::Api::OpenGl, SpirvVersion::V1_0),
        };
        driver::Target {
            language: self.language.inner(),
            api: self.environment.map(|_| api),
            spirv_version: (1, self.spirv_version.unwrap_or(newest) as u8),
            glsl_version: self.glsl_version.map(|version| version as u32),
            uniform_blocks: match self.uniform_blocks {
                UniformBlocks::Keep => driver::UniformBlocks::Keep,
                UniformBlocks::Plain => driver::UniformBlocks::Plain,
                UniformBlocks::Flattened => driver::UniformBlocks::Flattened,
            },
            shader_model: self.shader_model.map(|model| (model as u8 / 10, model as u8 % 10)),
            read_only_views: self.read_only_views,
            clip_space: driver::ClipSpace {
                flips_y: self.flip_y,
                depth: self.clip_depth.map(|range| match range {
                    ClipDepth::ZeroToOne => driver::ClipDepth::ZeroToOne,
                    ClipDepth::MinusOneToOne => driver::ClipDepth::MinusOneToOne,
                }),
            },
            sampler_offset: self.sampler_offset,
            push_constants: self.push_constants,
            debug_info: match self.debug_info {
                DebugInfo::None => driver::DebugInfo::None,
                DebugInfo::Names => driver::DebugInfo::Names,
                DebugInfo::Lines => driver::DebugInfo::Lines,
                DebugInfo::Full => driver::DebugInfo::Full,
            },
            path_map: self.path_map.clone(),
            optimize: self.optimize,
            keep_unused: self.keep_unused,
            trusts_indices: self.bounds == Bounds::Unchecked,
        }
    }
}
