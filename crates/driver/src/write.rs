//! From a valid module to the code of a target.

use std::borrow::Cow;

use shadewright_base::Diagnostics;
use shadewright_ir::Module;
use shadewright_ir::text::{self, PrintOptions};

use crate::{Api, Language, not_supported};

/// How much of the source the output tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    None,
    Names,
    Full,
}

/// What to write, with every default already chosen.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub language: Language,
    pub api: Api,
    /// Major and minor.
    pub spirv_version: (u8, u8),
    pub debug_info: DebugInfo,
    pub optimize: bool,
    pub keep_unused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    Words(Vec<u32>),
    Text(String),
}

impl Target {
    /// What this asks for that is not built, if anything.
    fn missing_feature(&self) -> Option<String> {
        Some(match (self.language, self.debug_info) {
            (Language::Glsl | Language::Hlsl | Language::Wgsl, _) => format!("writing {}", self.language.name()),
            _ if self.api == Api::OpenGl => "output for OpenGL".into(),
            _ if self.optimize => "optimization".into(),
            (Language::SpirV, DebugInfo::Full) => "debug information in SPIR-V".into(),
            (Language::Ir, DebugInfo::None) => "stripping the text IR".into(),
            _ => return None,
        })
    }
}

/// Writes a module, unless `diagnostics` has or gains an error. A target's passes rewrite the module, so a borrowed one
/// is cloned for them.
pub fn write(module: &mut Cow<'_, Module>, target: &Target, diagnostics: &mut Diagnostics) -> Option<Code> {
    if let Some(feature) = target.missing_feature() {
        not_supported(&feature, diagnostics);
    }
    if diagnostics.has_errors() {
        return None;
    }
    if target.language == Language::Ir {
        // The text keeps only the bindings and locations that were explicit, so none is assigned.
        let options = PrintOptions { locations: target.debug_info == DebugInfo::Full };
        return Some(Code::Text(text::print(module, &options)));
    }
    write_spirv(module.to_mut(), target, diagnostics).map(Code::Words)
}

#[cfg(feature = "spv-out")]
fn write_spirv(module: &mut Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
    use shadewright_ir::Language::{Essl, Glsl};
    use shadewright_spirv as spirv;

    let options = spirv::Options {
        version: spirv::Version(target.spirv_version.0, target.spirv_version.1),
        names: target.debug_info != DebugInfo::None,
        // Hosts of GLSL build their layouts from what is declared, used or not.
        keep_unused: target.keep_unused || matches!(module.language, Glsl(_) | Essl(_)),
    };
    shadewright_interface::assign(module, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    spirv::raise(module, &options, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    crate::debug_verify(module, "the passes for SPIR-V");
    spirv::write(module, &options, diagnostics).filter(|_| !diagnostics.has_errors())
}

#[cfg(not(feature = "spv-out"))]
fn write_spirv(_: &mut Module, _: &Target, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
    diagnostics.error(shadewright_base::Span::NONE, "writing SPIR-V needs the Cargo feature `spv-out`");
    None
}
