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
    /// Not supported yet.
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

/// How much of the source the output tells of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Nothing. Not supported yet for the text IR.
    None,
    /// The names of variables, types and functions.
    #[default]
    Names,
    /// The names, and where everything stood in the source. Not supported yet for SPIR-V.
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
    language: Language,
    environment: Option<Environment>,
    spirv_version: Option<SpirvVersion>,
    debug_info: DebugInfo,
    optimize: bool,
    keep_unused: bool,
}

impl Target {
    /// A language, with the default options.
    pub fn new(language: Language) -> Self {
        let (environment, spirv_version, debug_info, optimize, keep_unused) = Default::default();
        Self { language, environment, spirv_version, debug_info, optimize, keep_unused }
    }

    /// SPIR-V for Vulkan 1.2, with names.
    pub fn spirv() -> Self {
        Self::new(Language::SpirV)
    }

    /// The API that the output is for. By default, Vulkan 1.2.
    pub fn environment(mut self, environment: Environment) -> Self {
        self.environment = Some(environment);
        self
    }

    /// The version of SPIR-V. By default, the newest that the environment takes.
    pub fn spirv_version(mut self, version: SpirvVersion) -> Self {
        self.spirv_version = Some(version);
        self
    }

    /// How much of the source the output tells of. By default, the names.
    pub fn debug_info(mut self, debug_info: DebugInfo) -> Self {
        self.debug_info = debug_info;
        self
    }

    /// Whether to optimize. Off by default, and not supported yet.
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
            api,
            spirv_version: (1, self.spirv_version.unwrap_or(newest) as u8),
            debug_info: match self.debug_info {
                DebugInfo::None => driver::DebugInfo::None,
                DebugInfo::Names => driver::DebugInfo::Names,
                DebugInfo::Full => driver::DebugInfo::Full,
            },
            optimize: self.optimize,
            keep_unused: self.keep_unused,
        }
    }
}
