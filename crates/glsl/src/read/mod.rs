//! Reads GLSL in three steps: the preprocessor makes tokens, `syntax` makes a tree, and `lower` checks the tree and
//! builds the IR in one walk.

mod directives;
mod lower;
mod syntax;
mod vocabulary;
mod words;

use shadewright_base::{Diagnostics, Index};
use shadewright_front::preprocess::{self, Context, Input};
use shadewright_front::syntax::close_braces;
use shadewright_ir::{Module, Stage};

use crate::{Api, Version};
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
    /// Overrides `#version`.
    pub version: Option<Version>,
    /// Text to read as if it followed the `#version`.
    pub preamble: &'a str,
}

impl Options<'_> {
    /// The rules to try first.
    fn api_for(&self, version: Version, is_compatibility: bool) -> Api {
        let is_opengl = self.prefers_opengl || is_compatibility || !version.suits_vulkan();
        self.api.unwrap_or(if is_opengl { Api::OpenGl } else { Api::Vulkan })
    }
}

/// Only preprocesses. The module gets the sources and names.
pub fn preprocess(
    input: &Input<'_>,
    options: &Options<'_>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
) -> String {
    let context = Context { names: &mut module.names, sources: &mut module.sources, diagnostics, index: None };
    let naming = "#extension GL_GOOGLE_cpp_style_line_directive : enable";
    preprocess::preprocess_to_text(input, &mut Directives::new(options), naming, context)
}

/// Reads a shader into an empty module, which is sound only if no error is reported.
///
/// Unless the options name the rules, those that the version and the target suggest are tried first. If the shader then
/// uses something that only the others have, and nothing that they lack, it is read again under those.
pub fn read(
    input: &Input<'_>,
    options: &Options<'_>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    mut index: Option<&mut Index>,
) {
    let (unused, focus) = (diagnostics.clone(), index.as_ref().map(|index| index.focus).unwrap_or_default());
    let (api, has_choice) = read_once(input, options, module, diagnostics, index.as_deref_mut());
    if options.api.is_some() || !has_choice || !breaks_rules_of(api, diagnostics) {
        return;
    }
    let other = if api == Api::Vulkan { Api::OpenGl } else { Api::Vulkan };
    let (mut second, mut said, mut second_index) = (Module::default(), unused, Index { focus, ..Index::default() });
    let options = Options { api: Some(other), ..*options };
    read_once(input, &options, &mut second, &mut said, index.is_some().then_some(&mut second_index));
    if !breaks_rules_of(other, &said) {
        (*module, *diagnostics) = (second, said);
        index.into_iter().for_each(|index| *index = std::mem::take(&mut second_index));
    }
}

fn breaks_rules_of(api: Api, diagnostics: &Diagnostics) -> bool {
    let mut texts = diagnostics.as_slice().iter().flat_map(|said| said.notes.iter().chain([&said.message]));
    diagnostics.has_errors() && texts.any(|text| text.ends_with(api.refusal()))
}

/// Gives the rules that were used, and whether the shader's version has the others too.
fn read_once(
    input: &Input<'_>,
    options: &Options<'_>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    mut index: Option<&mut Index>,
) -> (Api, bool) {
    let mut directives = Directives::new(options);
    let context =
        Context { names: &mut module.names, sources: &mut module.sources, diagnostics, index: index.as_deref_mut() };
    let mut output = preprocess::preprocess(input, &mut directives, context);
    if diagnostics.is_forgiving() {
        close_braces(&mut output.tokens, &module.sources, &module.names);
    }
    let api = directives.api();
    if output.is_complete
        && let Some(settings) = directives.finish(&module.sources, diagnostics)
    {
        if let Some(index) = &mut index {
            index.vocabulary = Some(std::sync::Arc::new(vocabulary::Builtins::of(&settings)));
        }
        let mut words = words::Words::new(module.names.count());
        if let Some(unit) = syntax::parse(&output.tokens, &settings, &mut words, module, diagnostics) {
            drop(output);
            lower::lower(&unit, &settings, words, module, diagnostics, index);
        }
    }
    api
}
