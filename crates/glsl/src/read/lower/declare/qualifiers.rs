//! The keywords before a declaration: what they say, and whether they may stand together and there.

use shadewright_base::{List, Span};
use shadewright_ir::{Flags, IoFlags, Memory};

use crate::language::{Feature, Keyword};
use crate::read::lower::Lowering;
use crate::read::syntax::{Qualifier, QualifierKind};

bitflags::bitflags! {
    /// The first versions want qualifiers in the order of these bits, as far as `PRECISION`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Kinds: u16 {
        const PRECISE = 1 << 0;
        const INVARIANT = 1 << 1;
        const INTERPOLATION = 1 << 2;
        /// `centroid` and `sample`.
        const SAMPLING = 1 << 3;
        const PATCH = 1 << 4;
        const CONST = 1 << 5;
        const STORAGE = 1 << 6;
        const PRECISION = 1 << 7;
        const LAYOUT = 1 << 8;
        const MEMORY = 1 << 9;
        const NON_UNIFORM = 1 << 10;
        const PER_PRIMITIVE = 1 << 11;
        const INSTRUCTION = 1 << 12;
        const LITERAL = 1 << 13;
    }
}

impl Kinds {
    /// What any variable may have.
    pub(super) const VALUE: Kinds = Self::PRECISE.union(Self::PRECISION).union(Self::NON_UNIFORM);
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Qualifiers {
    pub(super) list: List<Qualifier>,
    pub(super) kinds: Kinds,
    pub(super) storage: Option<Keyword>,
    pub(super) flags: Flags,
    pub(super) io: IoFlags,
    pub(super) memory: Memory,
}

/// A keyword as qualifiers of its own.
fn meaning(keyword: Keyword) -> Qualifiers {
    let of = |kinds| Qualifiers { kinds, ..Default::default() };
    let flags = |kinds, flags| Qualifiers { flags, ..of(kinds) };
    let io = |kinds, io| Qualifiers { io, ..of(kinds) };
    let memory = |memory| Qualifiers { memory, ..of(Kinds::MEMORY) };
    match keyword {
        Keyword::Layout => of(Kinds::LAYOUT),
        Keyword::Const => of(Kinds::CONST),
        Keyword::SpirvInstruction => of(Kinds::INSTRUCTION),
        Keyword::SpirvLiteral => of(Kinds::LITERAL),
        Keyword::Lowp => flags(Kinds::PRECISION, Flags::LOWP),
        Keyword::Mediump => flags(Kinds::PRECISION, Flags::MEDIUMP),
        Keyword::Highp => flags(Kinds::PRECISION, Flags::HIGHP),
        Keyword::Precise => flags(Kinds::PRECISE, Flags::PRECISE),
        Keyword::Nonuniform => flags(Kinds::NON_UNIFORM, Flags::NON_UNIFORM),
        Keyword::Invariant => io(Kinds::INVARIANT, IoFlags::INVARIANT),
        Keyword::Smooth => of(Kinds::INTERPOLATION),
        Keyword::Flat => io(Kinds::INTERPOLATION, IoFlags::FLAT),
        Keyword::Noperspective => io(Kinds::INTERPOLATION, IoFlags::NO_PERSPECTIVE),
        Keyword::Pervertex => io(Kinds::INTERPOLATION, IoFlags::PER_VERTEX),
        Keyword::Centroid => io(Kinds::SAMPLING, IoFlags::CENTROID),
        Keyword::Sample => io(Kinds::SAMPLING, IoFlags::SAMPLE),
        Keyword::Patch => io(Kinds::PATCH, IoFlags::PATCH),
        Keyword::Perprimitive => io(Kinds::PER_PRIMITIVE, IoFlags::PER_PRIMITIVE),
        Keyword::Readonly => memory(Memory::READ_ONLY),
        Keyword::Writeonly => memory(Memory::WRITE_ONLY),
        Keyword::Volatile => memory(Memory::VOLATILE),
        Keyword::Restrict => memory(Memory::RESTRICT),
        Keyword::Coherent => memory(Memory::COHERENT),
        Keyword::Devicecoherent => memory(Memory::DEVICE_COHERENT),
        Keyword::Queuefamilycoherent => memory(Memory::QUEUE_FAMILY_COHERENT),
        Keyword::Workgroupcoherent => memory(Memory::WORKGROUP_COHERENT),
        Keyword::Subgroupcoherent => memory(Memory::SUBGROUP_COHERENT),
        Keyword::Shadercallcoherent => memory(Memory::SHADER_CALL_COHERENT),
        Keyword::Nonprivate => memory(Memory::NON_PRIVATE),
        storage => Qualifiers { storage: Some(storage), ..of(Kinds::STORAGE) },
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn qualifiers(&mut self, list: List<Qualifier>) -> Qualifiers {
        if list.is_empty() { Qualifiers::default() } else { self.gather_qualifiers(list) }
    }

    fn gather_qualifiers(&mut self, list: List<Qualifier>) -> Qualifiers {
        let mut all = Qualifiers { list, ..Default::default() };
        for qualifier in &self.unit.qualifiers[list] {
            let QualifierKind::Keyword(keyword) = qualifier.kind else { continue };
            let (one, span) = (meaning(keyword), qualifier.span);
            let ordered = all.kinds - Kinds::LAYOUT - Kinds::MEMORY - Kinds::INSTRUCTION - Kinds::LITERAL;
            let is_late = match one.kinds {
                Kinds::LAYOUT => all.kinds.intersects(Kinds::LAYOUT | Kinds::STORAGE | Kinds::PRECISION),
                kind => ordered.bits() >= kind.bits() << 1,
            };
            if is_late {
                self.require(Feature::AnyQualifierOrder, span);
            }
            match (all.storage, one.storage) {
                (Some(Keyword::In), Some(Keyword::Out)) | (Some(Keyword::Out), Some(Keyword::In)) => {
                    all.storage = Some(Keyword::Inout)
                }
                _ if (all.kinds - Kinds::LAYOUT - Kinds::MEMORY).intersects(one.kinds) => {
                    self.fail(span, "the declaration already has a qualifier of this kind");
                }
                _ => all.storage = all.storage.or(one.storage),
            }
            if one.kinds != Kinds::PRECISION || !all.kinds.contains(Kinds::PRECISION) {
                all.flags |= one.flags;
            }
            (all.kinds, all.io, all.memory) = (all.kinds | one.kinds, all.io | one.io, all.memory | one.memory);
        }
        all
    }

    /// Reports the qualifiers of any other kind. `what` is as in "a local variable".
    #[inline]
    pub(super) fn allow(&mut self, qualifiers: &Qualifiers, kinds: Kinds, what: &str) {
        if !kinds.contains(qualifiers.kinds) {
            self.refuse(qualifiers, qualifiers.kinds - kinds, what);
        }
    }

    /// Reports the first qualifier of these kinds, if there is one.
    #[cold]
    pub(super) fn refuse(&mut self, qualifiers: &Qualifiers, kinds: Kinds, what: &str) {
        if let Some(span) = self.qualifier_span(qualifiers, kinds) {
            let sources = &self.b.module.sources;
            let word = sources.spelt(span).map(|at| &sources.files[at.file].text[at.start as usize..at.end as usize]);
            self.fail(span, format!("`{}` cannot qualify {what}", word.unwrap_or("this")));
        }
    }

    pub(super) fn qualifier_span(&self, qualifiers: &Qualifiers, kinds: Kinds) -> Option<Span> {
        let is_wanted =
            |kind| matches!(kind, QualifierKind::Keyword(keyword) if meaning(keyword).kinds.intersects(kinds));
        self.unit.qualifiers[qualifiers.list]
            .iter()
            .find(|qualifier| is_wanted(qualifier.kind))
            .map(|qualifier| qualifier.span)
    }
}
