//! WGSL's types. They say more than the IR's: what is atomic, abstract or opaque, and how a pointer may be used.

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, Span, Symbol, define_id};
use shadewright_ir::{IoFlags, Length, Modes, Module, Op, Scalar, Space, Stage, Type, TypeKind};

use crate::language::{Access, AddressSpace, BuiltinValue, LONGEST_ARRAY, TexelFormat, Texture};

/// WGSL has no 64-bit types, so the IR's stand for the abstract ones, and the one evaluator serves both.
pub(super) const ABSTRACT_INT: Scalar = Scalar::I64;
pub(super) const ABSTRACT_FLOAT: Scalar = Scalar::F64;

pub(super) fn is_abstract(scalar: Scalar) -> bool {
    matches!(scalar, ABSTRACT_INT | ABSTRACT_FLOAT)
}

pub(super) fn concrete(scalar: Scalar) -> Scalar {
    match scalar {
        ABSTRACT_INT => Scalar::I32,
        ABSTRACT_FLOAT => Scalar::F32,
        _ => scalar,
    }
}

/// Whether a scalar becomes another without being asked to.
#[inline]
pub(super) fn converts(from: Scalar, to: Scalar) -> bool {
    from == to || (from == ABSTRACT_INT && to != Scalar::Bool) || (from == ABSTRACT_FLOAT && to.is_float())
}

/// The one of two scalars that the other converts to.
#[inline]
pub(super) fn common(a: Scalar, b: Scalar) -> Option<Scalar> {
    if converts(b, a) { Some(a) } else { converts(a, b).then_some(b) }
}

pub(super) fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        ABSTRACT_INT => "abstract-int",
        ABSTRACT_FLOAT => "abstract-float",
        _ => scalar.name(),
    }
}

pub(super) fn greatest_float(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => 65504.0,
        Scalar::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}

define_id!(pub(super) TyId);
define_id!(pub(super) StructId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    /// A scalar, vector or matrix, or no value at all.
    Plain(Type),
    Defined(TyId),
}

impl Ty {
    pub(super) const VOID: Ty = Ty::Plain(Type::VOID);
    pub(super) const BOOL: Ty = Ty::Plain(Type::BOOL);
    pub(super) const U32: Ty = Ty::Plain(Type::U32);

    /// For the questions that are asked of numeric types. Any other type answers no to them all.
    #[inline]
    pub(super) fn plain(self) -> Type {
        if let Ty::Plain(ty) = self { ty } else { Type::ERROR }
    }

    #[inline]
    pub(super) fn is_integer(self) -> bool {
        self.plain().is_scalar() && self.plain().component().is_some_and(Scalar::is_integer)
    }
}

impl From<Type> for Ty {
    #[inline]
    fn from(ty: Type) -> Ty {
        Ty::Plain(ty)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Atomic(Scalar),
    Array {
        element: Ty,
        length: Length,
    },
    Struct(StructId),
    Pointer(Pointer),
    Sampler {
        comparison: bool,
    },
    Texture(Texture),
    /// With its length in bytes.
    Buffer(Length),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub(super) store: Ty,
    pub(super) space: AddressSpace,
    pub(super) access: Access,
}

bitflags::bitflags! {
    /// What a type is, or has anywhere inside it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Traits: u16 {
        const ABSTRACT = 1 << 0;
        const BOOL = 1 << 1;
        const ATOMIC = 1 << 2;
        const ARRAY = 1 << 3;
        const RUNTIME_SIZED = 1 << 4;
        const OVERRIDE_SIZED = 1 << 5;
        const BUFFER = 1 << 6;
        /// A texture or a sampler.
        const HANDLE = 1 << 7;
        const POINTER = 1 << 8;
        /// An array of more than [`LONGEST_ARRAY`] elements.
        const LONG = 1 << 9;

        /// No array or struct can hold these.
        const OPAQUE = Self::BUFFER.bits() | Self::HANDLE.bits() | Self::POINTER.bits();
        const UNSIZED = Self::RUNTIME_SIZED.bits() | Self::OVERRIDE_SIZED.bits();
    }
}

#[derive(Clone, Debug)]
pub(super) struct Struct {
    pub(super) name: Symbol,
    pub(super) members: Vec<Member>,
    /// For what a built-in function returns: its operation, and the type that it was called with.
    pub(super) result_of: Option<(Op, Type)>,
    pub(super) usage: Usage,
}

/// Where a struct has been used. The rules of each stage are checked the first time.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    pub(super) spaces: Vec<AddressSpace>,
    /// Each with `Space::Input` or `Space::Output`.
    pub(super) stages: Vec<(Stage, Space)>,
}

impl Usage {
    pub(super) fn is_host_shared(&self) -> bool {
        self.spaces.iter().any(|space| space.is_host_shareable())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) name: Symbol,
    pub(super) span: Span,
    pub(super) ty: Ty,
    /// What `@align` says, and where.
    pub(super) align: Option<(u32, Span)>,
    pub(super) io: StageIo,
}

/// What the attributes of a member, parameter or result say of how it passes between stages.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StageIo {
    pub(super) builtin: Option<BuiltinValue>,
    pub(super) location: Option<u32>,
    pub(super) blend_source: Option<u32>,
    pub(super) flags: IoFlags,
    /// Which way `frag_depth` moves.
    pub(super) modes: Modes,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    traits: Traits,
    in_ir: Type,
}

#[derive(Debug, Default)]
pub(super) struct Types {
    entries: IdVec<TyId, Entry>,
    interned: FxHashMap<Kind, TyId>,
    pub(super) structs: IdVec<StructId, Struct>,
    positions: FxHashMap<(StructId, Symbol), u32>,
}

impl Types {
    #[inline]
    pub(super) fn kind(&self, ty: Ty) -> Option<Kind> {
        if let Ty::Defined(id) = ty { Some(self.entries[id].kind) } else { None }
    }

    /// That of a texture or sampler is the handle's, though values of it are pointers.
    #[inline]
    pub(super) fn in_ir(&self, ty: Ty) -> Type {
        match ty {
            Ty::Plain(ty) => ty,
            Ty::Defined(id) => self.entries[id].in_ir,
        }
    }

    #[inline]
    pub(super) fn traits(&self, ty: Ty) -> Traits {
        match ty {
            Ty::Defined(id) => self.entries[id].traits,
            Ty::Plain(ty) => match ty.component() {
                Some(ABSTRACT_INT | ABSTRACT_FLOAT) => Traits::ABSTRACT,
                Some(Scalar::Bool) => Traits::BOOL,
                _ => Traits::empty(),
            },
        }
    }

    #[inline]
    pub(super) fn has(&self, ty: Ty, any_of: Traits) -> bool {
        self.traits(ty).intersects(any_of)
    }

    /// Whether its values can be made, copied and returned.
    #[inline]
    pub(super) fn is_constructible(&self, ty: Ty) -> bool {
        !self.has(ty, Traits::OPAQUE | Traits::UNSIZED | Traits::ATOMIC)
    }

    #[inline]
    pub(super) fn as_pointer(&self, ty: Ty) -> Option<Pointer> {
        if let Some(Kind::Pointer(pointer)) = self.kind(ty) { Some(pointer) } else { None }
    }

    #[inline]
    pub(super) fn as_struct(&self, ty: Ty) -> Option<StructId> {
        if let Some(Kind::Struct(id)) = self.kind(ty) { Some(id) } else { None }
    }

    #[inline]
    pub(super) fn as_array(&self, ty: Ty) -> Option<(Ty, Length)> {
        if let Some(Kind::Array { element, length }) = self.kind(ty) { Some((element, length)) } else { None }
    }

    pub(super) fn as_texture(&self, ty: Ty) -> Option<Texture> {
        if let Some(Kind::Texture(texture)) = self.kind(ty) { Some(texture) } else { None }
    }

    pub(super) fn position(&self, id: StructId, member: Symbol) -> Option<u32> {
        self.positions.get(&(id, member)).copied()
    }

    pub(super) fn get(&self, kind: Kind) -> Option<Ty> {
        self.interned.get(&kind).map(|&id| Ty::Defined(id))
    }

    /// For all but structs and buffers.
    pub(super) fn intern(&mut self, module: &mut Module, kind: Kind) -> Ty {
        self.get(kind).unwrap_or_else(|| {
            let in_ir = match kind {
                Kind::Atomic(scalar) => Type::scalar(scalar),
                Kind::Array { element, length } => module.types.array(self.in_ir(element), length),
                Kind::Pointer(Pointer { store, space, .. }) => self.in_ir(store).pointer(space.in_ir()),
                Kind::Sampler { comparison } => module.types.intern(TypeKind::Sampler { comparison }),
                Kind::Texture(texture) => module.types.intern(TypeKind::Image(texture.image)),
                Kind::Struct(_) | Kind::Buffer(_) => Type::ERROR,
            };
            self.add(kind, in_ir)
        })
    }

    pub(super) fn add_struct(&mut self, definition: Struct, in_ir: Type) -> Ty {
        let id = self.structs.next_id();
        self.positions.extend(definition.members.iter().zip(0..).map(|(member, at)| ((id, member.name), at)));
        self.structs.push(definition);
        self.add(Kind::Struct(id), in_ir)
    }

    pub(super) fn add(&mut self, kind: Kind, in_ir: Type) -> Ty {
        let sizing = |length| match length {
            Length::Fixed(_) => Traits::empty(),
            Length::Specialized(_) => Traits::OVERRIDE_SIZED,
            Length::Runtime => Traits::RUNTIME_SIZED,
        };
        let traits = match kind {
            Kind::Atomic(_) => Traits::ATOMIC,
            Kind::Array { element, length: Length::Fixed(count) } if count > LONGEST_ARRAY => {
                Traits::ARRAY | Traits::LONG | self.traits(element)
            }
            Kind::Array { element, length } => Traits::ARRAY | self.traits(element) | sizing(length),
            Kind::Struct(id) => self.structs[id].members.iter().map(|member| self.traits(member.ty)).collect(),
            Kind::Pointer(_) => Traits::POINTER,
            Kind::Sampler { .. } | Kind::Texture(_) => Traits::HANDLE,
            Kind::Buffer(length) => Traits::BUFFER | sizing(length),
        };
        let id = self.entries.push(Entry { kind, traits, in_ir });
        self.interned.insert(kind, id);
        Ty::Defined(id)
    }

    /// Whether a value of one type can stand where another is wanted.
    pub(super) fn converts(&self, from: Ty, to: Ty) -> bool {
        let numeric = |from: Type, to: Type| match (from.component(), to.component()) {
            (Some(a), Some(b)) => converts(a, b) && from.with_component(b) == to,
            _ => false,
        };
        match (self.kind(from), self.kind(to)) {
            _ if from == to => true,
            (Some(Kind::Array { element, length }), Some(Kind::Array { element: wanted, length: count })) => {
                length == count && self.converts(element, wanted)
            }
            (Some(Kind::Struct(a)), Some(Kind::Struct(b))) => {
                let origins = self.structs[a].result_of.zip(self.structs[b].result_of);
                origins.is_some_and(|((op, from), (other, to))| op == other && numeric(from, to))
            }
            _ => numeric(from.plain(), to.plain()),
        }
    }

    /// As a user would write it.
    pub(super) fn name(&self, module: &Module, ty: Ty) -> String {
        let length = |length| match length {
            Length::Fixed(count) => Some(count.to_string()),
            Length::Specialized(id) => Some(module.origins[id].name.map_or("…", |name| &module.names[name]).into()),
            Length::Runtime => None,
        };
        let Some(kind) = self.kind(ty) else { return plain_name(ty.plain()) };
        match kind {
            Kind::Atomic(scalar) => format!("atomic<{}>", scalar.name()),
            Kind::Array { element, length: count } => {
                let count = length(count).map(|count| format!(", {count}")).unwrap_or_default();
                format!("array<{}{count}>", self.name(module, element))
            }
            Kind::Struct(id) => module.names[self.structs[id].name].into(),
            Kind::Pointer(Pointer { store, space, access }) => {
                let access =
                    if space == AddressSpace::Storage { format!(", {}", access.name()) } else { String::new() };
                format!("ptr<{}, {}{access}>", space.name(), self.name(module, store))
            }
            Kind::Sampler { comparison } => if comparison { "sampler_comparison" } else { "sampler" }.into(),
            Kind::Texture(texture @ Texture { image, access, .. }) if image.storage => {
                format!("{}<{}, {}>", texture.name(), TexelFormat(image.format).name(), access.name())
            }
            Kind::Texture(texture) if texture.image.depth || texture.is_external => texture.name(),
            Kind::Texture(texture) => format!("{}<{}>", texture.name(), texture.image.texel.name()),
            Kind::Buffer(bytes) => length(bytes).map_or("buffer".into(), |bytes| format!("buffer<{bytes}>")),
        }
    }
}

pub(super) fn plain_name(ty: Type) -> String {
    match ty.component().map(scalar_name) {
        None => "void".into(),
        Some(scalar) if ty.is_matrix() => format!("mat{}x{}<{scalar}>", ty.columns(), ty.rows()),
        Some(scalar) if ty.is_vector() => format!("vec{}<{scalar}>", ty.rows()),
        Some(scalar) => scalar.into(),
    }
}
