//! From the bytes of a file to its text after preprocessing.

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::Module;

use crate::{Input, Language};

/// The text, which is of use only if no error is reported. The module gets only the sources and names.
#[cfg_attr(not(any(feature = "glsl-in", feature = "hlsl-in")), expect(unused_variables))]
pub fn preprocess(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics) -> String {
    let refusal = match input.language {
        #[cfg(feature = "glsl-in")]
        Language::Glsl => {
            return input.as_glsl(|source, options| shadewright_glsl::preprocess(source, options, module, diagnostics));
        }
        #[cfg(feature = "hlsl-in")]
        Language::Hlsl => {
            return input.as_hlsl(|source, options| shadewright_hlsl::preprocess(source, options, module, diagnostics));
        }
        language @ (Language::Wgsl | Language::SpirV | Language::Ir) => {
            format!("{} has no preprocessor", language.name())
        }
        #[allow(unreachable_patterns, reason = "it is reached only where a feature is off")]
        language => {
            format!("reading {} needs the Cargo feature `{}-in`", language.name(), language.name().to_lowercase())
        }
    };
    diagnostics.error(Span::NONE, refusal);
    String::new()
}
