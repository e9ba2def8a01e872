//! Whether something exists in a shader's version, stage and extensions and, if it does not, what would bring it.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Scalar, Stage};

use super::tables::ExtensionId;
use super::{Api, Feature, GateId, Version};

const COMPATIBILITY: u32 = 1 << 17;
const VULKAN: u32 = 1 << 18;
const STAGES: u16 = (1 << Stage::ALL.len()) - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extensions(pub(super) [u64; 3]);

impl Extensions {
    #[inline]
    pub(crate) fn meets(self, other: Extensions) -> bool {
        (self.0[0] & other.0[0]) | (self.0[1] & other.0[1]) | (self.0[2] & other.0[2]) != 0
    }

    pub(crate) fn set(&mut self, others: Extensions, on: bool) {
        for (own, other) in self.0.iter_mut().zip(others.0) {
            *own = if on { *own | other } else { *own & !other };
        }
    }

    fn ids(self) -> impl Iterator<Item = ExtensionId> {
        ExtensionId::all().filter(move |id| self.0[id.index() / 64] >> (id.index() % 64) & 1 != 0)
    }
}

/// Where a row of the data holds. `data/README.md` has the notation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    /// A bit for each version, then one for the compatibility profile and one for Vulkan. Any of them opens the gate.
    pub(super) versions: u32,
    /// A bit for each stage, then one for each API. The gate needs both its stage and its API.
    pub(super) places: u16,
    /// The numbers of the first two extensions that the row lists, which a writer tries first.
    pub(super) first: [u8; 2],
    pub(super) extensions: Extensions,
}

/// The GLSL that one stretch of a shader is written in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) version: Version,
    pub(crate) api: Api,
    pub(crate) stage: Stage,
    pub(crate) extensions: Extensions,
    versions: u32,
    places: u16,
}

impl Dialect {
    pub(crate) fn new(version: Version, is_compatibility: bool, api: Api, stage: Stage) -> Self {
        let profile = if is_compatibility { COMPATIBILITY } else { 0 };
        let versions = version.bit() | profile | if api == Api::Vulkan { VULKAN } else { 0 };
        let places = 1 << stage as u16 | (STAGES + 1) << api as u16;
        Self { version, api, stage, extensions: Extensions::default(), versions, places }
    }

    /// Without what Vulkan's rules grant to every version.
    pub(crate) fn by_version_alone(self) -> Self {
        Self { versions: self.versions & !VULKAN, ..self }
    }

    #[inline]
    pub(crate) fn opens(&self, id: GateId) -> bool {
        let gate = id.gate();
        gate.places & self.places == self.places
            && (gate.versions & self.versions != 0 || gate.extensions.meets(self.extensions))
    }

    #[inline]
    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.opens(feature.gate())
    }

    pub(crate) fn is_es(&self) -> bool {
        self.version.is_es
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    /// Whether another version or an extension would open the gate in this stage and API.
    pub(crate) fn is_near(&self, id: GateId) -> bool {
        id.gate().places & self.places == self.places
    }

    /// The extensions that a shader could ask for to open the gate, the usual ones first.
    pub(crate) fn extensions_for(&self, id: GateId) -> impl Iterator<Item = ExtensionId> {
        let gate = id.gate();
        let first = gate.first.into_iter().filter_map(|number| ExtensionId::all().nth(number.into()));
        first.chain(gate.extensions.ids()).filter(move |extension| self.is_near(id) && self.opens(extension.gate()))
    }

    /// Whether the gate is open only because Vulkan's rules ask for no version or extension.
    pub(crate) fn opens_for_vulkan(&self, id: GateId) -> bool {
        self.opens(id) && !self.by_version_alone().opens(id)
    }

    /// The same in the compatibility profile.
    pub(crate) fn with_compatibility(self) -> Self {
        Self { versions: self.versions | COMPATIBILITY, ..self }
    }

    /// The feature that arithmetic on a scalar needs, if the dialect lacks it.
    #[inline]
    pub(crate) fn lacks_arithmetic(&self, scalar: Scalar) -> Option<Feature> {
        let feature = match scalar {
            Scalar::Bool | Scalar::I32 | Scalar::F32 => return None,
            Scalar::U32 => Feature::UnsignedLiterals,
            Scalar::I8 | Scalar::U8 => Feature::Int8,
            Scalar::I16 | Scalar::U16 => Feature::Int16,
            Scalar::I64 | Scalar::U64 => Feature::Int64,
            Scalar::F16 => Feature::Float16,
            Scalar::F64 => Feature::Float64,
        };
        (!self.has(feature)).then_some(feature)
    }

    /// The error for `what`, whose gate is closed.
    #[cold]
    pub(crate) fn refusal(&self, id: GateId, what: &str, span: Span) -> Diagnostic {
        let gate = id.gate();
        if gate.places & self.places & !STAGES == 0 {
            return Diagnostic::error(span, format!("{what} {}", self.api.refusal()));
        }
        if gate.places & self.places & STAGES == 0 {
            let stages = Stage::ALL.iter().filter(|&&stage| gate.places >> stage as u16 & 1 != 0);
            let stages: Vec<_> = stages.map(|stage| stage.description()).collect();
            let message = format!("{what} is not available in {} shaders", self.stage.description());
            return Diagnostic::error(span, message).note(format!("it belongs to these stages: {}", stages.join(", ")));
        }
        let later = |version: &Version| version.is_es == self.is_es() && version.number > self.version.number;
        let version = Version::all().filter(later).find(|version| gate.versions & version.bit() != 0);
        let extension = gate.extensions.ids().find(|extension| self.opens(extension.gate()));
        let ways: Vec<String> = [
            version.map(|version| format!("`#version {version}`")),
            extension.map(|extension| format!("`#extension {} : require`", extension.name())),
            (gate.versions & COMPATIBILITY != 0 && !self.is_es()).then(|| "the compatibility profile".into()),
        ]
        .into_iter()
        .flatten()
        .collect();
        let error = Diagnostic::error(span, format!("{what} is not available in GLSL {}", self.version));
        if ways.is_empty() { error } else { error.help(format!("use {}", ways.join(" or "))) }
    }
}
