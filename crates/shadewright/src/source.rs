//! What to read, and how.

use std::fmt;

use shadewright_base::{CompactSort, Diagnostics, Index, limits};
use shadewright_driver as driver;
use shadewright_ir as ir;

use crate::files::Adapter;
use crate::{Files, GlslVersion, HlslOptions, Language, Stage};

/// The rules that GLSL is read under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// Those of `GL_KHR_vulkan_glsl`.
    Vulkan,
    /// OpenGL's, with loose uniforms and `gl_VertexID`.
    OpenGl,
}

/// Why a source is read.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Check,
    Module,
    Compile(&'a driver::Target),
}

/// A shader's code, and the options for reading it.
///
/// ```
/// # use shadewright::{Module, Source, Stage};
/// let text = "#version 450\nlayout(local_size_x = WIDTH) in;\nvoid main() {}";
/// let source = Source::new("generated", text).stage(Stage::Compute).define("WIDTH", "64");
/// assert!(Module::read(&source).is_ok());
/// ```
#[derive(Clone)]
#[must_use]
pub struct Source<'a> {
    pub(crate) path: &'a str,
    bytes: &'a [u8],
    language: Option<Language>,
    stage: Option<Stage>,
    entry: Option<String>,
    api: Option<Api>,
    prefers_opengl: bool,
    glsl_version: Option<GlslVersion>,
    preamble: String,
    hlsl: HlslOptions,
    defines: Vec<(String, String)>,
    overrides: Vec<(String, String)>,
    include_folders: Vec<String>,
    files: Option<&'a dyn Files>,
    pub(crate) warnings_as_errors: bool,
}

impl<'a> Source<'a> {
    /// The most bytes that a compilation reads. Whoever loads a source can stop one byte past this.
    pub const MAX_BYTES: usize = limits::SOURCE_BYTES;

    /// A shader, as a string or as the bytes of its file: UTF-8, or what a byte order mark says.
    ///
    /// `path` is not opened. It names the shader in diagnostics, is where includes are first looked for, and gives the
    /// default language and stage. One that starts with `<`, such as `<stdin>`, is not counted as a dependency.
    pub fn new(path: &'a str, code: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let (language, stage, entry, api, prefers_opengl, defines, include_folders, files, warnings_as_errors) =
            Default::default();
        let bytes = code.as_ref();
        Self {
            path,
            bytes,
            language,
            stage,
            entry,
            api,
            prefers_opengl,
            glsl_version: None,
            preamble: String::new(),
            hlsl: HlslOptions::new(),
            defines,
            overrides: Vec::new(),
            include_folders,
            files,
            warnings_as_errors,
        }
    }

    /// The language. By default, what the first bytes declare, else [`Language::from_path`], else GLSL.
    pub fn language(mut self, language: Language) -> Self {
        self.language = Some(language);
        self
    }

    /// The stage. By default, what the shader says, as with `#pragma shader_stage`, else [`Stage::from_path`].
    pub fn stage(mut self, stage: Stage) -> Self {
        self.stage = Some(stage);
        self
    }

    /// The entry point; any others are left out. By default, all that the source marks, else `main`.
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.entry = Some(name.into());
        self
    }

    /// The rules that GLSL is read under. By default, they are worked out from the source.
    pub fn api(mut self, api: Api) -> Self {
        self.api = Some(api);
        self
    }

    /// Whether GLSL that suits both APIs is read under OpenGL's rules. [`compile`](crate::compile) does that in any
    /// case for a target that is OpenGL, or that is GLSL with no environment.
    pub fn prefer_opengl(mut self, on: bool) -> Self {
        self.prefers_opengl = on;
        self
    }

    /// The version that GLSL is read as, in the core profile. By default, what its `#version` says.
    pub fn glsl_version(mut self, version: GlslVersion) -> Self {
        self.glsl_version = Some(version);
        self
    }

    /// Adds lines to read as if they followed the `#version` of GLSL. Other languages ignore them.
    pub fn glsl_preamble(mut self, lines: &str) -> Self {
        self.preamble.extend([lines, "\n"]);
        self
    }

    /// How HLSL is read.
    pub fn hlsl(mut self, options: HlslOptions) -> Self {
        self.hlsl = options;
        self
    }

    /// Defines a macro before the first line.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }

    /// Fixes an `override` of WGSL, by its name or its `@id`, to a literal such as `64`, `-0.5` or `true`. It is an error
    /// if a WGSL shader has no such override; other languages ignore it.
    pub fn fix_override(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.push((name.into(), value.into()));
        self
    }

    /// Adds a folder to those that `#include` searches, in order.
    pub fn include_folder(mut self, folder: impl Into<String>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Where included files come from. By default there are none.
    pub fn files(mut self, files: &'a dyn Files) -> Self {
        self.files = Some(files);
        self
    }

    /// Whether each warning about this shader, in reading or in writing, becomes an error. Off by default.
    pub fn warnings_as_errors(mut self, on: bool) -> Self {
        self.warnings_as_errors = on;
        self
    }

    pub(crate) fn chosen_language(&self) -> Language {
        let detect = || Language::from_magic(self.bytes).or_else(|| Language::from_path(self.path));
        self.language.or_else(detect).unwrap_or(Language::Glsl)
    }

    /// Reads as [`check`](crate::check) does, and fills the index. It is for the language server, and no part of the API.
    #[doc(hidden)]
    pub fn read_for_editor(&self, diagnostics: &mut Diagnostics, index: &mut Index) -> ir::Module {
        self.as_input(Purpose::Check, |input| driver::read(input, diagnostics, Some(index)))
    }

    pub(crate) fn read(&self, purpose: Purpose<'_>, diagnostics: &mut Diagnostics) -> ir::Module {
        self.as_input(purpose, |input| driver::read(input, diagnostics, None))
    }

    /// Lends the source to `step`, in the driver's terms.
    pub(crate) fn as_input<T>(&self, purpose: Purpose<'_>, step: impl FnOnce(&driver::Input<'_>) -> T) -> T {
        let input = driver::Input {
            path: self.path,
            bytes: self.bytes,
            language: self.chosen_language().inner(),
            stage: self.stage.map(Stage::inner),
            default_stage: Stage::from_path(self.path).map(Stage::inner),
            entry: self.entry.as_deref(),
            api: self.api.map(|api| match api {
                Api::Vulkan => driver::Api::Vulkan,
                Api::OpenGl => driver::Api::OpenGl,
            }),
            prefers_opengl: self.prefers_opengl
                || matches!(purpose, Purpose::Compile(target) if target.prefers_opengl()),
            is_unlinked: matches!(purpose, Purpose::Check),
            glsl_version: self.glsl_version.map(|version| version as u32),
            preamble: &self.preamble,
            hlsl: &self.hlsl.0,
            spirv_version: if let Purpose::Compile(target) = purpose { target.spirv_version } else { (1, 5) },
            defines: &self.defines,
            overrides: &self.overrides,
            include_folders: &self.include_folders,
            files: &Adapter(self.files),
        };
        step(&input)
    }

    /// The files that reading `module` took, each once.
    pub(crate) fn dependencies(&self, module: &ir::Module) -> Vec<String> {
        // The text IR may carry the sources that it was made from, but those were not opened.
        let has_includes = module.sources.files.len() > 1 && self.chosen_language() != Language::Ir;
        let includes = module.sources.files.iter().filter(|file| has_includes && !file.included_at.is_none());
        let mut paths: Vec<&str> = includes.map(|file| file.path.as_str()).filter(|&path| path != self.path).collect();
        paths.compact_sort();
        paths.dedup();
        [self.path].into_iter().chain(paths).filter(|path| !path.starts_with('<')).map(String::from).collect()
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).field("defines", &self.defines).finish_non_exhaustive()
    }
}
