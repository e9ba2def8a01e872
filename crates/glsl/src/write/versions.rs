//! Getting what the text needs from the version: as it is, with an extension or the compatibility profile, or not.

use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{Scalar, Stage, Type};
use shadewright_print::{Printer, put};

use super::Writer;
use crate::language::{ExtensionId, Feature, GateId, Meaning, Word, meanings_of};
use crate::raise::is_foreign;

#[derive(Debug, Default)]
pub(super) struct Needs {
    pub(super) extensions: Vec<ExtensionId>,
    compatibility: bool,
    /// Whether unsigned integers are written as signed ones, and whether the user has been told.
    signs_all: bool,
    has_signed_any: bool,
    /// Each thing that the version lacks is reported once.
    refused: Vec<String>,
}

/// What it takes to open a gate, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    Nothing,
    Profile,
    Extension,
    /// An extension that is at home in the other API.
    RareExtension,
    OtherVersion,
    OtherStage,
}

impl Cost {
    pub(super) fn is_possible(self) -> bool {
        self < Self::OtherVersion
    }
}

/// The starts of the names of extensions that do the same, where each API's drivers have their own.
const OF_OPENGL: [&str; 3] = ["GL_ARB_gpu_shader_int64", "GL_ARB_shader_ballot", "GL_ARB_shader_group_vote"];
const OF_VULKAN: [&str; 2] = ["GL_EXT_shader_explicit_arithmetic_types", "GL_KHR_shader_subgroup"];

impl Writer<'_> {
    fn is_rare(&self, extension: ExtensionId) -> bool {
        let others: &[&str] = if self.dialect.is_vulkan() { &OF_OPENGL } else { &OF_VULKAN };
        others.iter().any(|start| extension.name().starts_with(start))
    }

    fn extension_for(&self, gate: GateId) -> Option<ExtensionId> {
        self.dialect.extensions_for(gate).min_by_key(|&extension| self.is_rare(extension))
    }

    #[inline]
    pub(super) fn cost(&self, gate: GateId) -> Cost {
        if self.dialect.opens(gate) { Cost::Nothing } else { self.cost_of_closed(gate) }
    }

    fn cost_of_closed(&self, gate: GateId) -> Cost {
        let has_profiles = self.options.is_compatibility && !self.dialect.is_es() && self.dialect.version.number >= 150;
        match self.extension_for(gate) {
            _ if has_profiles && self.dialect.with_compatibility().opens(gate) => Cost::Profile,
            Some(extension) if self.is_rare(extension) => Cost::RareExtension,
            Some(_) => Cost::Extension,
            None if self.dialect.is_near(gate) => Cost::OtherVersion,
            None => Cost::OtherStage,
        }
    }

    /// Opens the gate, or reports that the version lacks `what`.
    #[inline]
    pub(super) fn open(&mut self, gate: GateId, what: impl FnOnce() -> String) {
        match self.cost(gate) {
            // Vulkan's rules grant it, but glslang still asks for the extension.
            Cost::Nothing if !self.dialect.by_version_alone().opens(gate) => {
                self.extension_for(gate).into_iter().for_each(|id| self.enable(id))
            }
            Cost::Nothing => {}
            Cost::Profile => (self.dialect, self.needs.compatibility) = (self.dialect.with_compatibility(), true),
            Cost::Extension | Cost::RareExtension => {
                self.extension_for(gate).into_iter().for_each(|id| self.enable(id))
            }
            Cost::OtherVersion | Cost::OtherStage => self.refuse(gate, what()),
        }
    }

    /// Opens a gate for which other compilers want the extension under Vulkan's rules too.
    pub(super) fn open_strictly(&mut self, gate: GateId, what: impl FnOnce() -> String) {
        match self.dialect.opens_for_vulkan(gate).then(|| self.extension_for(gate)).flatten() {
            Some(extension) => self.enable(extension),
            None => self.open(gate, what),
        }
    }

    #[cold]
    fn refuse(&mut self, gate: GateId, what: String) {
        if !self.needs.refused.contains(&what) && !self.diagnostics.is_full() {
            let mut error = self.dialect.refusal(gate, &what, self.page.span);
            // The version at fault is the one that is asked for, not the source's.
            error.help = error.help.map(|help| help.replace("use `#version ", "write GLSL ").replacen('`', "", 1));
            self.diagnostics.push(error);
            self.needs.refused.push(what);
        }
    }

    fn enable(&mut self, extension: ExtensionId) {
        if self.needs.extensions.iter().all(|known| known.name() != extension.name()) {
            self.needs.extensions.push(extension);
            self.dialect.extensions.set(extension.enables(), true);
        }
    }

    #[inline]
    pub(super) fn require(&mut self, feature: Feature) {
        self.open(feature.gate(), || feature.description().into());
    }

    pub(super) fn require_strictly(&mut self, feature: Feature) {
        self.open_strictly(feature.gate(), || feature.description().into());
    }

    pub(super) fn require_extension(&mut self, name: &str) {
        for meaning in meanings_of(name) {
            if let Meaning::Extension(extension) = *meaning {
                self.open(extension.gate(), || format!("`{name}`"));
                self.enable(extension);
            }
        }
    }

    /// For a keyword or the name of a type.
    pub(super) fn require_word(&mut self, word: &str) {
        let gates = meanings_of(word).iter().filter_map(|meaning| match *meaning {
            Meaning::Word(gate, Word::Keyword(_) | Word::Type(_)) => Some(gate),
            _ => None,
        });
        match gates.min_by_key(|&gate| self.cost(gate)) {
            Some(gate) => self.open(gate, || format!("`{word}`")),
            None => self.error(format!("GLSL has no `{word}`")),
        }
    }

    /// Writes a keyword, and a space.
    pub(super) fn keyword(&mut self, word: &str) {
        self.require_word(word);
        put!(self, "{word} ");
    }

    /// The type that stands for another. Other languages count and index with unsigned integers, so in a version
    /// that has none, theirs are signed.
    #[inline]
    pub(super) fn written_type(&self, ty: Type) -> Type {
        if self.needs.signs_all && ty.component() == Some(Scalar::U32) { ty.with_component(Scalar::I32) } else { ty }
    }

    #[inline]
    pub(super) fn require_arithmetic(&mut self, ty: Type) {
        if self.written_type(ty) != ty && !std::mem::replace(&mut self.needs.has_signed_any, true) {
            let message =
                format!("GLSL {} has no unsigned integers, so signed ones stand for them", self.dialect.version);
            let warning = Diagnostic::warning(self.page.span, message);
            self.diagnostics
                .push(warning.note("the results differ if one goes below zero, or above the range of `int`"));
        }
        match self.written_type(ty).component().and_then(|scalar| self.dialect.lacks_arithmetic(scalar)) {
            Some(Feature::UnsignedLiterals) => self.require_word("uint"),
            Some(feature) => self.require(feature),
            None => {}
        }
    }

    pub(super) fn require_stage(&mut self) {
        self.needs.signs_all = is_foreign(self.module) && !self.dialect.has(Feature::UnsignedLiterals);
        match self.entry.stage {
            Stage::Vertex | Stage::Fragment => {}
            Stage::TessControl | Stage::TessEvaluation => self.require(Feature::TessellationStages),
            Stage::Geometry => self.require(Feature::GeometryStage),
            Stage::Compute => self.require(Feature::ComputeStage),
            Stage::Task | Stage::Mesh => self.require_extension("GL_EXT_mesh_shader"),
            _ => self.require_extension("GL_EXT_ray_tracing"),
        }
        match self.entry.stage {
            Stage::Task | Stage::Mesh if !self.dialect.has(Feature::MeshVersions) => {
                self.error("a task or mesh shader needs GLSL 450 or 320 es")
            }
            stage if stage.is_ray_tracing() && !self.dialect.has(Feature::RayVersions) => {
                self.error("a ray tracing shader needs GLSL 460")
            }
            _ => {}
        }
        if self.module.vulkan_memory_model {
            self.require_extension("GL_KHR_memory_scope_semantics");
        }
    }

    pub(super) fn header(&mut self) {
        let profile = if self.needs.compatibility { " compatibility" } else { "" };
        put!(self, "#version {}{profile}\n", self.dialect.version);
        self.needs.extensions.compact_sort_by_key(|extension| extension.name());
        for extension in &self.needs.extensions {
            put!(self, "#extension {} : require\n", extension.name());
        }
        if self.module.vulkan_memory_model {
            self.put("#pragma use_vulkan_memory_model\n");
        }
    }
}
