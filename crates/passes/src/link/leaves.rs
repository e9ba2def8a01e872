//! Sets of the members of a value, as bits.
//!
//! Each member of a struct has its own bit, through all nested structs. The elements of an array share theirs. A struct
//! with more than 64 such members has one bit for all.

use shadewright_base::IdVec;
use shadewright_ir::{Length, Module, StructId, Type, TypeKind};

pub(super) type Mask = u64;

pub(super) const ALL: Mask = Mask::MAX;

/// The most scalars in a value that is written out as zeros.
const ZEROS: u64 = 256;

#[derive(Clone)]
struct Shape {
    /// Where each member's bits start, and then where the last end. It is empty if one bit stands for all.
    starts: Vec<u32>,
    can_be_zero: bool,
}

pub(super) struct Leaves(IdVec<StructId, Option<Shape>>);

impl Leaves {
    pub(super) fn new(module: &Module) -> Self {
        Self(IdVec::filled(None, module.types.structs.len()))
    }

    fn shape(&mut self, module: &Module, id: StructId) -> &Shape {
        if self.0[id].is_none() {
            let (definition, mut starts) = (&module.types.structs[id], vec![0]);
            let mut can_be_zero = !definition.is_block;
            for member in &definition.members {
                let inner = module.types.as_struct(module.types.innermost(member.ty));
                let width = inner.and_then(|inner| self.shape(module, inner).starts.last().copied());
                starts.push(starts[starts.len() - 1] + width.unwrap_or(1).max(1));
                can_be_zero &= self.can_be_zero(module, member.ty);
            }
            if starts[starts.len() - 1] > Mask::BITS {
                starts.clear();
            }
            self.0[id] = Some(Shape { starts, can_be_zero });
        }
        self.0[id].as_ref().expect("it has just been worked out")
    }

    /// Whether every target can write a zero of this type, at no cost in capabilities.
    pub(super) fn can_be_zero(&mut self, module: &Module, ty: Type) -> bool {
        match module.types.kind(ty) {
            _ if module.types.scalar_count(ty) > ZEROS => false,
            TypeKind::Array { element, length: Length::Fixed(_) } => self.can_be_zero(module, element),
            TypeKind::Struct(id) => self.shape(module, id).can_be_zero,
            _ => ty.component().is_some_and(|scalar| scalar.bits() >= 32),
        }
    }

    /// The bits of a composite's part, or `None` if the part has no bits of its own.
    fn bits(&mut self, module: &Module, whole: Type, index: u32) -> Option<(u32, Mask)> {
        if module.types.as_array(whole).is_some() {
            return Some((0, ALL));
        }
        let starts = &self.shape(module, module.types.as_struct(whole)?).starts;
        let &[start, end] = starts.get(index as usize..)?.first_chunk()?;
        Some((start, ALL >> (Mask::BITS - (end - start))))
    }

    /// What a set of a composite's members has of one part.
    pub(super) fn of_part(&mut self, module: &Module, whole: Type, index: u32, mask: Mask) -> Mask {
        self.bits(module, whole, index).map_or(if mask == 0 { 0 } else { ALL }, |(start, own)| mask >> start & own)
    }

    /// A set of a part's members, as one of the composite's.
    pub(super) fn of_whole(&mut self, module: &Module, whole: Type, index: u32, mask: Mask) -> Mask {
        self.bits(module, whole, index).map_or(if mask == 0 { 0 } else { ALL }, |(start, own)| (mask & own) << start)
    }
}
