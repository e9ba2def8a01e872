//! From the bytes of a file to a module that is known to be valid.

use shadewright_base::{Diagnostic, Diagnostics, Files, Index, Span, closest, decode, has_byte_order_mark, limits};
#[cfg(feature = "glsl-in")]
use shadewright_glsl as glsl;
use shadewright_hlsl as hlsl;
use shadewright_ir::{EntryPoint, Module, Stage};

use crate::{Language, debug_verify};

/// The rules that GLSL is read under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    OpenGl,
}

/// A file, and how to read it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a str,
    pub bytes: &'a [u8],
    pub language: Language,
    /// The stage that the user asked for.
    pub stage: Option<Stage>,
    /// The stage that the file's name suggests, if the file itself names none.
    pub default_stage: Option<Stage>,
    pub entry: Option<&'a str>,
    pub api: Option<Api>,
    /// Whether the output is for OpenGL, which settles the rules if neither `api` nor the source does.
    pub prefers_opengl: bool,
    /// Whether the shader is only checked, so that under OpenGL's rules it need not be whole. It must not be written.
    pub is_unlinked: bool,
    /// Overrides the number after GLSL's `#version`.
    pub glsl_version: Option<u32>,
    /// GLSL to read as if it followed the `#version`.
    pub preamble: &'a str,
    pub hlsl: &'a hlsl::Settings,
    /// The version of SPIR-V that HLSL's predefined macros tell of.
    pub spirv_version: (u8, u8),
    pub defines: &'a [(String, String)],
    /// Values for WGSL's overrides, by name or id.
    pub overrides: &'a [(String, String)],
    pub include_folders: &'a [String],
    pub files: &'a dyn Files,
}

impl Input<'_> {
    /// Whether an entry point is among those that were asked for.
    fn wants(&self, name: &str, stage: Stage) -> bool {
        self.entry.is_none_or(|wanted| wanted == name) && self.stage.is_none_or(|wanted| wanted == stage)
    }

    /// Lends the input to `step`, in the terms of GLSL's reader.
    #[cfg(feature = "glsl-in")]
    pub(crate) fn as_glsl<T>(&self, step: impl FnOnce(&glsl::Input<'_>, &glsl::Options<'_>) -> T) -> T {
        let &Input {
            path,
            stage,
            default_stage,
            entry,
            defines,
            include_folders,
            files,
            prefers_opengl,
            is_unlinked,
            preamble,
            ..
        } = self;
        let api = self.api.map(|api| match api {
            Api::Vulkan => glsl::Api::Vulkan,
            Api::OpenGl => glsl::Api::OpenGl,
        });
        let version = self.glsl_version.and_then(glsl::Version::from_number);
        let options =
            glsl::Options { stage, default_stage, entry, api, prefers_opengl, is_unlinked, version, preamble };
        step(&glsl::Input { path, text: &decode(self.bytes), defines, include_folders, files }, &options)
    }

    /// Likewise, for HLSL's.
    #[cfg(feature = "hlsl-in")]
    pub(crate) fn as_hlsl<T>(&self, step: impl FnOnce(&hlsl::Input<'_>, &hlsl::Options<'_>) -> T) -> T {
        let &Input {
            path,
            stage,
            default_stage,
            entry,
            defines,
            include_folders,
            files,
            spirv_version,
            is_unlinked,
            ..
        } = self;
        let options = hlsl::Options { settings: self.hlsl, stage, default_stage, entry, spirv_version, is_unlinked };
        step(&hlsl::Input { path, text: &decode(self.bytes), defines, include_folders, files }, &options)
    }
}

/// Reads a module, and fills `index` with its definitions and uses if there is one.
///
/// After an error the module may not be written, but its sources and names still explain the diagnostics and the index.
pub fn read(input: &Input<'_>, diagnostics: &mut Diagnostics, index: Option<&mut Index>) -> Module {
    let mut module = Module::default();
    if input.bytes.len() > limits::SOURCE_BYTES {
        let limit = limits::SOURCE_BYTES >> 20;
        diagnostics.error(Span::NONE, format!("the source is larger than the limit of {limit} MiB"));
        return module;
    }
    match input.language {
        Language::Glsl => read_glsl(input, &mut module, diagnostics, index),
        Language::Ir => read_ir(input, &mut module, diagnostics, index),
        Language::Wgsl => read_wgsl(input, &mut module, diagnostics, index),
        Language::SpirV => module = read_spirv(input, diagnostics),
        Language::Hlsl => read_hlsl(input, &mut module, diagnostics, index),
    }
    if let Some(file) = module.sources.files.first_mut().filter(|file| file.path == input.path) {
        file.has_byte_order_mark |= has_byte_order_mark(input.bytes);
    }
    let may_be_partial = input.is_unlinked && module.api_is_opengl;
    if !diagnostics.has_errors() && !may_be_partial {
        debug_verify(&module, "reading");
    }
    module
}

#[cfg(feature = "glsl-in")]
fn read_glsl(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    input.as_glsl(|source, options| glsl::read(source, options, module, diagnostics, index));
    // Even after other errors: an overlap is a mistake of its own.
    shadewright_interface::check(module, diagnostics);
}

#[cfg(not(feature = "glsl-in"))]
fn read_glsl(_: &Input<'_>, _: &mut Module, diagnostics: &mut Diagnostics, _: Option<&mut Index>) {
    diagnostics.error(Span::NONE, "reading GLSL needs the Cargo feature `glsl-in`");
}

#[cfg(feature = "hlsl-in")]
fn read_hlsl(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    input.as_hlsl(|source, options| hlsl::read(source, options, module, diagnostics, index));
    if !diagnostics.has_errors() {
        shadewright_interface::check(module, diagnostics);
    }
}

#[cfg(not(feature = "hlsl-in"))]
fn read_hlsl(_: &Input<'_>, _: &mut Module, diagnostics: &mut Diagnostics, _: Option<&mut Index>) {
    diagnostics.error(Span::NONE, "reading HLSL needs the Cargo feature `hlsl-in`");
}

#[cfg(feature = "wgsl-in")]
fn read_wgsl(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    let source = shadewright_wgsl::Input { path: input.path, text: &decode(input.bytes), overrides: input.overrides };
    shadewright_wgsl::read(&source, module, diagnostics, index);
    if !diagnostics.has_errors() {
        select_entry_points(input, module, diagnostics);
    }
}

#[cfg(not(feature = "wgsl-in"))]
fn read_wgsl(_: &Input<'_>, _: &mut Module, diagnostics: &mut Diagnostics, _: Option<&mut Index>) {
    diagnostics.error(Span::NONE, "reading WGSL needs the Cargo feature `wgsl-in`");
}

#[cfg(feature = "spv-in")]
fn read_spirv(input: &Input<'_>, diagnostics: &mut Diagnostics) -> Module {
    let mut module = shadewright_spirv::read(input.bytes, &|name, stage| input.wants(name, stage), diagnostics);
    if !diagnostics.has_errors() {
        shadewright_interface::check(&module, diagnostics);
        select_entry_points(input, &mut module, diagnostics);
    }
    module
}

#[cfg(not(feature = "spv-in"))]
pub(crate) const NEEDS_SPIRV: &str = "reading SPIR-V needs the Cargo feature `spv-in`";

#[cfg(not(feature = "spv-in"))]
fn read_spirv(_: &Input<'_>, diagnostics: &mut Diagnostics) -> Module {
    diagnostics.error(Span::NONE, NEEDS_SPIRV);
    Module::default()
}

/// Each step trusts the one before it, so the first that fails is the last.
fn read_ir(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    shadewright_ir::text::parse(input.path, &decode(input.bytes), module, diagnostics, index);
    if !diagnostics.has_errors() {
        shadewright_ir::verify_input(module, diagnostics);
    }
    if !diagnostics.has_errors() {
        shadewright_interface::check(module, diagnostics);
        select_entry_points(input, module, diagnostics);
    }
}

/// Leaves out the entry points of another name or stage than was asked for.
fn select_entry_points(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics) {
    if input.entry.is_none() && input.stage.is_none() {
        return;
    }
    let Module { names, entry_points, .. } = module;
    let is_wanted = |entry: &EntryPoint| input.wants(&names[entry.name], entry.stage);
    if entry_points.iter().any(is_wanted) {
        return entry_points.retain(is_wanted);
    }
    let stage = input.stage.map(|stage| format!("{} ", stage.description())).unwrap_or_default();
    let named = input.entry.map(|name| format!(" named `{name}`")).unwrap_or_default();
    let mut error = Diagnostic::error(Span::NONE, format!("the module has no {stage}entry point{named}"));
    let known = entry_points.iter().map(|entry| &names[entry.name]);
    error.help = input.entry.and_then(|name| closest(name, known)).map(|near| format!("did you mean `{near}`?"));
    diagnostics.push(error);
}
