//! Types. Scalars, vectors, matrices and pointers are encoded in the 32 bits of a [`Type`] itself, so the commonest
//! questions need no table and a new module needs no set-up. The rest are interned in [`Types`].

mod bits;
mod scalar;

pub use bits::Type;
pub use scalar::Scalar;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Span, Symbol, define_id};

use crate::keywords::keywords;
use crate::{Flags, Image, InstId, Io, LayoutId, Memory, Space};

define_id!(pub StructId);
define_id!(pub ReferenceId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Error,
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        size: u32,
    },
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Pointer {
        pointee: Type,
        space: Space,
    },
    Array {
        element: Type,
        length: Length,
    },
    Struct(StructId),
    /// The two results of an operation such as [`Op::Frexp`](crate::Op::Frexp). It is only ever taken apart.
    Pair(Type, Type),
    /// The 64-bit address of a buffer. Walks over a type stop here.
    Reference(ReferenceId),
    /// A pointer to a resource, as a plain value. It holds the pointer's type, and lasts only until legalization.
    Alias(Type),
    Image(Image),
    /// An image combined with a sampler.
    SampledImage(Image),
    Sampler {
        comparison: bool,
    },
    AccelerationStructure,
    RayQuery,
    /// OpenGL's `atomic_uint`.
    AtomicCounter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// An integer in [`Module::prelude`](crate::Module::prelude).
    Specialized(InstId),
    /// As long as the buffer or descriptor array that is bound.
    Runtime,
}

keywords! {
    pub enum Major {
        Column = "column_major",
        Row = "row_major",
    }
}

/// A struct is nominal: two with the same members are different types.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    pub name: Option<Symbol>,
    pub span: Span,
    /// Whether it is the body of a buffer or of a block of stage variables. Such a struct is never nested in another.
    pub is_block: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Option<Symbol>,
    pub span: Span,
    pub ty: Type,
    pub flags: Flags,
    pub memory: Memory,
    /// Counts only where the struct is a block of stage variables.
    pub io: Io,
    /// What the source asked of the layout. These are input to the `interface` crate; the answer is a `Layout`.
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// The least number of bytes that it takes.
    pub size: Option<u32>,
    pub major: Option<Major>,
}

impl Member {
    pub fn new(name: Option<Symbol>, span: Span, ty: Type) -> Self {
        let (flags, memory, io) = Default::default();
        Self { name, span, ty, flags, memory, io, offset: None, align: None, size: None, major: None }
    }
}

/// A kind of buffer that is reached by address. It is declared before it is defined, so that it can point to itself.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Option<Symbol>,
    pub span: Span,
    /// A block struct; [`Type::VOID`] until it is defined.
    pub pointee: Type,
    pub layout: Option<LayoutId>,
    /// What every address of this type is a multiple of.
    pub align: u32,
    pub memory: Memory,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: TypeKind,
    depth: u32,
    scalars: u64,
    is_opaque: bool,
    holds_alias: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    entries: Vec<Entry>,
    interned: FxHashMap<TypeKind, Type>,
    pub structs: IdVec<StructId, Struct>,
    pub references: IdVec<ReferenceId, Reference>,
}

impl Types {
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        if let Some(entry) = self.entry(ty) {
            return entry.kind;
        }
        match (ty.space(), ty.component()) {
            (Some(space), _) => TypeKind::Pointer { pointee: ty.pointee(), space },
            (_, Some(scalar)) if ty.is_scalar() => TypeKind::Scalar(scalar),
            (_, Some(scalar)) if ty.is_vector() => TypeKind::Vector { scalar, size: ty.rows() },
            (_, Some(scalar)) => TypeKind::Matrix { scalar, columns: ty.columns(), rows: ty.rows() },
            _ => match ty {
                Type::VOID => TypeKind::Void,
                Type::SAMPLER => TypeKind::Sampler { comparison: false },
                Type::COMPARISON_SAMPLER => TypeKind::Sampler { comparison: true },
                Type::ACCELERATION_STRUCTURE => TypeKind::AccelerationStructure,
                Type::RAY_QUERY => TypeKind::RayQuery,
                Type::ATOMIC_COUNTER => TypeKind::AtomicCounter,
                _ => TypeKind::Error,
            },
        }
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => Type::VOID,
            TypeKind::Error => Type::ERROR,
            TypeKind::Scalar(scalar) => Type::scalar(scalar),
            TypeKind::Vector { scalar, size } => Type::vector(scalar, size),
            TypeKind::Matrix { scalar, columns, rows } => Type::matrix(scalar, columns, rows),
            TypeKind::Pointer { pointee, space } => pointee.pointer(space),
            TypeKind::Sampler { comparison: false } => Type::SAMPLER,
            TypeKind::Sampler { comparison: true } => Type::COMPARISON_SAMPLER,
            TypeKind::AccelerationStructure => Type::ACCELERATION_STRUCTURE,
            TypeKind::RayQuery => Type::RAY_QUERY,
            TypeKind::AtomicCounter => Type::ATOMIC_COUNTER,
            _ => self.interned.get(&kind).copied().unwrap_or_else(|| self.insert(kind)),
        }
    }

    pub fn array(&mut self, element: Type, length: Length) -> Type {
        self.intern(TypeKind::Array { element, length })
    }

    /// The most elements that any array is stated to have.
    pub fn greatest_length(&self) -> u32 {
        let length = |entry: &Entry| match entry.kind {
            TypeKind::Array { length: Length::Fixed(count), .. } => count,
            _ => 0,
        };
        self.entries.iter().map(length).max().unwrap_or(0)
    }

    /// The instructions that give arrays their lengths.
    pub fn specialized_lengths(&self) -> impl Iterator<Item = InstId> {
        self.entries.iter().filter_map(|entry| match entry.kind {
            TypeKind::Array { length: Length::Specialized(id), .. } => Some(id),
            _ => None,
        })
    }

    pub fn add_struct(&mut self, definition: Struct) -> Type {
        let id = self.structs.push(definition);
        self.insert(TypeKind::Struct(id))
    }

    pub fn add_reference(&mut self, reference: Reference) -> Type {
        let id = self.references.push(reference);
        self.insert(TypeKind::Reference(id))
    }

    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, Length)> {
        match self.entry(ty)?.kind {
            TypeKind::Array { element, length } => Some((element, length)),
            _ => None,
        }
    }

    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<StructId> {
        match self.entry(ty)?.kind {
            TypeKind::Struct(id) => Some(id),
            _ => None,
        }
    }

    #[inline]
    pub fn as_reference(&self, ty: Type) -> Option<ReferenceId> {
        match self.entry(ty)?.kind {
            TypeKind::Reference(id) => Some(id),
            _ => None,
        }
    }

    /// The type of the pointer that an alias stands for.
    #[inline]
    pub fn as_alias(&self, ty: Type) -> Option<Type> {
        match self.entry(ty)?.kind {
            TypeKind::Alias(pointer) => Some(pointer),
            _ => None,
        }
    }

    /// Whether it is an alias, or arrays and structs with one inside.
    #[inline]
    pub fn holds_alias(&self, ty: Type) -> bool {
        self.entry(ty).is_some_and(|entry| entry.holds_alias)
    }

    /// Whether the type of an alias was ever made.
    pub fn has_aliases(&self) -> bool {
        self.entries.iter().any(|entry| entry.holds_alias)
    }

    /// The image of an image type, with or without a sampler.
    pub fn as_image(&self, ty: Type) -> Option<Image> {
        match self.entry(ty)?.kind {
            TypeKind::Image(image) | TypeKind::SampledImage(image) => Some(image),
            _ => None,
        }
    }

    /// The type under all array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// The type of a composite's part. `index` counts only for structs and pairs, and is checked only for them.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Vector { .. } => Some(ty.with_size(1)),
            TypeKind::Matrix { .. } => Some(ty.column()),
            TypeKind::Array { element, .. } => Some(element),
            TypeKind::Struct(id) => self.structs[id].members.get(index as usize).map(|member| member.ty),
            TypeKind::Pair(first, second) => [first, second].get(index as usize).copied(),
            _ => None,
        }
    }

    /// How many parts a composite has, if that is fixed.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector { size: count, .. }
            | TypeKind::Matrix { columns: count, .. }
            | TypeKind::Array { length: Length::Fixed(count), .. } => Some(count),
            TypeKind::Struct(id) => Some(self.structs[id].members.len() as u32),
            TypeKind::Pair(..) => Some(2),
            _ => None,
        }
    }

    /// How many arrays and structs lie inside one another. Readers hold it to `limits::TYPE_DEPTH`.
    pub fn depth(&self, ty: Type) -> u32 {
        self.entry(ty).map_or(0, |entry| entry.depth)
    }

    /// The scalars and handles in a value, saturating. An array whose length is not fixed counts as one element.
    pub fn scalar_count(&self, ty: Type) -> u64 {
        self.entry(ty).map_or(if ty.is_numeric() { ty.lanes().into() } else { 1 }, |entry| entry.scalars)
    }

    /// Whether it is, or holds, an image, sampler, acceleration structure, ray query or atomic counter.
    pub fn is_opaque(&self, ty: Type) -> bool {
        let handle = matches!(ty, Type::SAMPLER | Type::COMPARISON_SAMPLER | Type::ACCELERATION_STRUCTURE);
        self.entry(ty).map_or(handle || matches!(ty, Type::RAY_QUERY | Type::ATOMIC_COUNTER), |entry| entry.is_opaque)
    }

    /// Whether it, or any element or member inside it, is such a type.
    pub fn holds(&self, ty: Type, is_such: &dyn Fn(Type) -> bool) -> bool {
        if self.depth(ty) == 0 {
            return is_such(ty);
        }
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.kind(ty) {
                _ if is_such(ty) => return true,
                TypeKind::Array { element, .. } => pending.push(element),
                TypeKind::Struct(id) if seen.insert(id) => {
                    pending.extend(self.structs[id].members.iter().map(|member| member.ty))
                }
                _ => {}
            }
        }
        false
    }

    /// Whether the bits stand for a type at all. The constructors of [`Type`] take their arguments on trust.
    pub(crate) fn is_well_encoded(&self, ty: Type) -> bool {
        let (scalar, columns, rows) = (ty.pointee().0 >> 6, ty.0 >> 3 & 7, ty.0 & 7);
        let is_known = match (columns, rows) {
            _ if ty.pointee().0 >= Type::TABLE => self.entry(ty.pointee()).is_some(),
            (0, 0) => ty.pointee() <= Type::ATOMIC_COUNTER,
            (0, 1..=4) | (2..=4, 2..=4) => (scalar as usize) < Scalar::ALL.len(),
            _ => false,
        };
        is_known && (ty.0 >> Type::SPACE_SHIFT) as usize <= Space::ALL.len()
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&Entry> {
        self.entries.get(ty.0.wrapping_sub(Type::TABLE) as usize)
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.interned.reserve(count);
    }

    /// Works out the facts of a new type from those of its parts, so that no question needs a walk.
    fn insert(&mut self, kind: TypeKind) -> Type {
        let is_opaque = matches!(kind, TypeKind::Image(_) | TypeKind::SampledImage(_));
        let mut entry = Entry { kind, depth: 0, scalars: 0, is_opaque, holds_alias: false };
        let mut add = |part: Type, times: u32| {
            entry.depth = entry.depth.max(self.depth(part) + 1);
            entry.scalars = entry.scalars.saturating_add(self.scalar_count(part).saturating_mul(times.into()));
            entry.is_opaque |= self.is_opaque(part);
            entry.holds_alias |= self.holds_alias(part);
        };
        match kind {
            TypeKind::Array { element, length: Length::Fixed(count) } => add(element, count),
            TypeKind::Array { element, .. } => add(element, 1),
            TypeKind::Struct(id) => self.structs[id].members.iter().for_each(|member| add(member.ty, 1)),
            TypeKind::Pair(first, second) => [first, second].into_iter().for_each(|part| add(part, 1)),
            TypeKind::Alias(pointer) => (entry.depth, entry.holds_alias) = (self.depth(pointer.pointee()) + 1, true),
            _ => {}
        }
        entry.scalars = entry.scalars.max(1);
        let ty = Type(Type::TABLE + self.entries.len() as u32);
        self.entries.push(entry);
        self.interned.insert(kind, ty);
        ty
    }
}
