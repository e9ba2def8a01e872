//! Reads HLSL in four steps: the preprocessor makes tokens, `syntax` makes a tree, `lower` checks the tree and builds the
//! IR in one walk, and legalization finds the resource behind every local, parameter and member that stands for one.

mod directives;
mod lower;
mod syntax;
mod vocabulary;
mod words;

use shadewright_base::{Diagnostics, Index};
use shadewright_front::preprocess::{self, Context, Input};
use shadewright_front::syntax::close_braces;
use shadewright_ir::{Module, Stage};

use crate::{Packing, Settings};
use directives::Directives;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub settings: &'a Settings,
    /// Overrides `[shader]` and `#pragma shader_stage`.
    pub stage: Option<Stage>,
    /// Counts if neither `stage` nor the source names one.
    pub default_stage: Option<Stage>,
    pub entry: Option<&'a str>,
    /// The major and minor version of the SPIR-V that the source is told of.
    pub spirv_version: (u8, u8),
    /// Whether the shader is only checked, so that a file with no entry point is a sound header.
    pub is_unlinked: bool,
}

/// Only preprocesses. The module gets the sources and names.
pub fn preprocess(
    input: &Input<'_>,
    options: &Options<'_>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
) -> String {
    let context = Context { names: &mut module.names, sources: &mut module.sources, diagnostics, index: None };
    preprocess::preprocess_to_text(input, &mut Directives::new(options), "", context)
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
    let mut output = preprocess::preprocess(input, &mut directives, context);
    if !output.is_complete {
        return;
    }
    if diagnostics.is_forgiving() {
        close_braces(&mut output.tokens, &module.sources, &module.names);
    }
    if let Some(index) = &mut index {
        let stage = options.stage.or(directives.stage).or(options.default_stage);
        index.vocabulary = Some(std::sync::Arc::new(vocabulary::glossary(stage)));
    }
    let mut words = words::Words::new(module.names.count());
    if let Some(unit) = syntax::parse(&output.tokens, &directives.majors, &mut words, module, diagnostics) {
        drop(output);
        let options = Options { default_stage: directives.stage.or(options.default_stage), ..*options };
        lower::lower(&unit, &options, words, module, diagnostics, index);
    }
}
