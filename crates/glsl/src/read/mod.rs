//! Reads GLSL in three steps: the preprocessor makes tokens, `syntax` makes a tree, and `lower` checks the tree and
//! builds the IR in one walk.

mod directives;
mod lower;
mod syntax;
mod words;

use shadewright_base::{Diagnostics, Index};
use shadewright_front::preprocess::{Context, Input, preprocess};
use shadewright_ir::{Module, Stage};

use crate::Api;
use directives::Directives;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Overrides `#pragma shader_stage`.
    pub stage: Option<Stage>,
    /// Counts if neither `stage` nor the source names one.
    pub default_stage: Option<Stage>,
    /// The function that is the entry point, if it is not `main`. If there is no such function, `main` takes the name.
    pub entry: Option<&'a str>,
    pub api: Option<Api>,
    /// Whether the output is for OpenGL, which settles the rules if neither `api` nor the source does.
    pub prefers_opengl: bool,
    /// Whether the shader is only checked. OpenGL then leaves a missing `main`, function body or stage layout to the
    /// linker, and the module need not be sound.
    pub is_unlinked: bool,
}

/// Reads a shader into an empty module, which is sound only if no error is reported.
pub fn read(
    input: &Input<'_>,
    options: &Options<'_>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    mut index: Option<&mut Index>,
) {
    let mut directives = Directives::new(options);
    let context =
        Context { names: &mut module.names, sources: &mut module.sources, diagnostics, index: index.as_deref_mut() };
    let output = preprocess(input, &mut directives, context);
    if !output.is_complete {
        return;
    }
    let Some(settings) = directives.finish(&module.sources, diagnostics) else { return };
    let mut words = words::Words::new(module.names.count());
    if let Some(unit) = syntax::parse(&output.tokens, &settings, &mut words, module, diagnostics) {
        drop(output);
        lower::lower(&unit, &settings, words, module, diagnostics, index);
    }
}
