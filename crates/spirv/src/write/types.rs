//! Declares types. In SPIR-V a layout is part of a type, so one IR type may be declared in several [`Form`]s.

use rustc_hash::FxHashMap;
use shadewright_ir::{
    Flags, GlobalId, Image, LayoutId, LayoutShape, Length, Major, Memory, Module, ReferenceId, Scalar, Space, StructId,
    Type, TypeKind,
};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op as Spv, StorageClass, Word};

use super::contents::Contents;
use super::{Target, Writer};
use crate::spelling;

/// How a type is represented where it lies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// As a value.
    Plain,
    /// Inside a buffer: with offsets and strides, and `uint` for `bool`.
    Laid(LayoutId),
    /// Inside a stage variable, which cannot hold pointers: with `u64` for references.
    Stage,
    /// The block of a global, or an array of them.
    Global(GlobalId),
    /// The block that a reference points to.
    Referent(ReferenceId),
}

impl Form {
    /// The layout of a type in this form, unless it is an array of blocks.
    pub(super) fn layout(self, module: &Module, ty: Type) -> Option<LayoutId> {
        match self {
            Self::Plain | Self::Stage => None,
            Self::Laid(layout) => Some(layout),
            Self::Global(_) if module.types.as_array(ty).is_some() => None,
            Self::Global(id) => module.globals[id].layout,
            Self::Referent(id) => module.types.references[id].layout,
        }
    }

    /// The form of a part of `ty`. The index counts only for structs.
    #[inline]
    pub(super) fn part(self, module: &Module, ty: Type, index: u32) -> Form {
        match self.layout(module, ty).map(|layout| &module.layouts[layout].shape) {
            Some(LayoutShape::Array { element, .. }) => Self::Laid(*element),
            Some(LayoutShape::Struct(members)) => Self::Laid(members[index as usize].layout),
            None if matches!(self, Self::Global(_)) && module.types.as_struct(ty).is_some() => Self::Stage,
            _ => self,
        }
    }
}

pub(super) struct TypeTable {
    /// By scalar, columns and rows.
    numeric: [[[Word; 4]; 4]; Scalar::ALL.len()],
    others: FxHashMap<(Type, Form), Word>,
    pointers: FxHashMap<(StorageClass, Word), Word>,
    signatures: FxHashMap<SmallVec<[Word; 8]>, Word>,
    pub(super) images: FxHashMap<Image, Word>,
    pub(super) contents: FxHashMap<Type, Contents>,
    /// References that are only declared forward. They wait here so that a long chain of them takes no stack.
    undefined: Vec<(ReferenceId, Word)>,
    is_declaring: bool,
    /// The scalars of 8 or 16 bits that have been declared.
    pub(super) narrow: Contents,
    /// The scalars that a storage capability covers.
    pub(super) stored: Contents,
}

impl TypeTable {
    pub(super) fn new() -> Self {
        Self {
            numeric: Default::default(),
            others: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            pointers: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            signatures: FxHashMap::default(),
            images: FxHashMap::default(),
            contents: FxHashMap::default(),
            undefined: Vec::new(),
            is_declaring: false,
            narrow: Contents::empty(),
            stored: Contents::empty(),
        }
    }
}

impl Writer<'_> {
    /// The type of a value.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Word {
        let Some(scalar) = ty.component() else { return self.other_type(ty, Form::Plain) };
        match *self.numeric_slot(ty, scalar) {
            0 => self.declare_numeric(ty, scalar),
            known => known,
        }
    }

    #[inline]
    pub(super) fn ty_in(&mut self, ty: Type, form: Form) -> Word {
        match ty.component() {
            Some(Scalar::Bool) if matches!(form, Form::Laid(_)) => self.ty(ty.with_component(Scalar::U32)),
            Some(_) => self.ty(ty),
            None => self.other_type(ty, form),
        }
    }

    pub(super) fn pointer_type(&mut self, space: Space, pointee: Word) -> Word {
        self.pointer_in_class(self.storage_class(space), pointee)
    }

    /// The storage class of a variable, or of a part of one, that has the type `ty`.
    #[inline]
    pub(super) fn class_of(&self, space: Space, ty: Type) -> StorageClass {
        let is_counters = space == Space::Handle && self.module.types.innermost(ty) == Type::ATOMIC_COUNTER;
        if is_counters { StorageClass::AtomicCounter } else { self.storage_class(space) }
    }

    pub(super) fn pointer_in_class(&mut self, class: StorageClass, pointee: Word) -> Word {
        *self.types.pointers.entry((class, pointee)).or_insert_with(|| {
            self.next_id += 1;
            self.declarations.push(Spv::TypePointer, &[self.next_id - 1, class as Word, pointee]);
            self.next_id - 1
        })
    }

    /// The type of a function, from those of its result and its parameters.
    pub(super) fn function_type(&mut self, signature: &[Word]) -> Word {
        if let Some(&known) = self.types.signatures.get(signature) {
            return known;
        }
        let id = self.declare_type(Spv::TypeFunction, signature);
        self.types.signatures.insert(signature.into(), id);
        id
    }

    pub(super) fn storage_class(&self, space: Space) -> StorageClass {
        let is_old_storage = space == Space::Storage && !self.is_at_least(3);
        spelling::storage_class(if is_old_storage { Space::Uniform } else { space })
    }

    /// Marks what has type `ty` as relaxed, if its flags say so and the decoration can apply.
    #[inline]
    pub(super) fn decorate_precision(&mut self, target: impl Into<Target>, ty: Type, flags: Flags) {
        if !flags.is_relaxed() {
            return;
        }
        let types = &self.module.types;
        let ty = types.innermost(ty.pointee());
        let is_number = matches!(ty.component(), Some(Scalar::I32 | Scalar::U32 | Scalar::F32));
        if is_number || types.as_image(ty).is_some() || matches!(ty, Type::SAMPLER | Type::COMPARISON_SAMPLER) {
            self.decorate(target, Decoration::RelaxedPrecision, &[]);
        }
    }

    pub(super) fn declare_type(&mut self, op: Spv, operands: &[Word]) -> Word {
        let id = self.fresh();
        self.declarations.push_parts(op, &[id], operands);
        id
    }

    #[inline]
    fn numeric_slot(&mut self, ty: Type, scalar: Scalar) -> &mut Word {
        &mut self.types.numeric[scalar as usize][ty.columns() as usize - 1][ty.rows() as usize - 1]
    }

    fn declare_numeric(&mut self, ty: Type, scalar: Scalar) -> Word {
        let id = if ty.is_matrix() {
            if !scalar.is_float() || ty.rows() < 2 || ty.columns() < 2 {
                self.refuse("a matrix in SPIR-V holds floats, in at least two rows and two columns");
            }
            let column = self.ty(ty.column());
            self.declare_type(Spv::TypeMatrix, &[column, ty.columns()])
        } else if ty.is_vector() {
            let component = self.ty(ty.with_size(1));
            self.declare_type(Spv::TypeVector, &[component, ty.rows()])
        } else if scalar == Scalar::Bool {
            self.declare_type(Spv::TypeBool, &[])
        } else if scalar.is_float() {
            self.declare_type(Spv::TypeFloat, &[scalar.bits()])
        } else {
            self.declare_type(Spv::TypeInt, &[scalar.bits(), scalar.is_signed().into()])
        };
        match scalar {
            Scalar::F64 => self.require(Capability::Float64),
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64),
            _ if scalar.bits() < 32 => self.types.narrow |= Contents::of(scalar),
            _ => {}
        }
        *self.numeric_slot(ty, scalar) = id;
        id
    }

    fn other_type(&mut self, ty: Type, form: Form) -> Word {
        let kind = self.module.types.kind(ty);
        let key = match (kind, form) {
            (TypeKind::Reference(_), Form::Stage) => return self.ty(Type::U64),
            (TypeKind::Sampler { .. }, _) => (Type::SAMPLER, Form::Plain),
            (_, Form::Stage) if !self.contents(ty).contains(Contents::REFERENCE) => (ty, Form::Plain),
            (TypeKind::Array { .. } | TypeKind::Struct(_), _) => (ty, form),
            _ => (ty, Form::Plain),
        };
        if let Some(&known) = self.types.others.get(&key) {
            return known;
        }
        let is_nested = std::mem::replace(&mut self.types.is_declaring, true);
        let id = self.declare_other(ty, kind, key.1);
        self.types.others.insert(key, id);
        if !is_nested {
            while let Some((reference, pointer)) = self.types.undefined.pop() {
                self.define_reference(reference, pointer);
            }
            self.types.is_declaring = false;
        }
        id
    }

    fn declare_other(&mut self, ty: Type, kind: TypeKind, form: Form) -> Word {
        match kind {
            TypeKind::Void => self.declare_type(Spv::TypeVoid, &[]),
            TypeKind::Error => self.refuse("a module with errors cannot be written"),
            TypeKind::Alias(_) => self.refuse("a module with aliases must be legalized before it is written"),
            TypeKind::Scalar(_) | TypeKind::Vector { .. } | TypeKind::Matrix { .. } => self.ty(ty),
            TypeKind::Pointer { pointee, space } => {
                let (class, pointee) = (self.class_of(space, pointee), self.ty(pointee));
                self.pointer_in_class(class, pointee)
            }
            TypeKind::Array { element, length } => self.declare_array(ty, element, length, form),
            TypeKind::Struct(id) => self.declare_struct(ty, id, form),
            TypeKind::Pair(first, second) => {
                let members = [self.ty(first), self.ty(second)];
                self.declare_type(Spv::TypeStruct, &members)
            }
            TypeKind::Reference(reference) => {
                self.require(Capability::PhysicalStorageBufferAddresses);
                let id = self.declare_type(Spv::TypeForwardPointer, &[StorageClass::PhysicalStorageBuffer as Word]);
                self.types.undefined.push((reference, id));
                id
            }
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::SampledImage(image) if self.lacks_sampler(image) => self.image_type(image),
            TypeKind::SampledImage(image) => {
                let image = self.image_type(image);
                self.declare_type(Spv::TypeSampledImage, &[image])
            }
            TypeKind::Sampler { .. } => self.declare_type(Spv::TypeSampler, &[]),
            TypeKind::AccelerationStructure => {
                self.require_rays();
                self.declare_type(Spv::TypeAccelerationStructureKHR, &[])
            }
            TypeKind::AtomicCounter => {
                self.require(Capability::AtomicStorage);
                self.ty(Type::U32)
            }
            TypeKind::RayQuery => {
                self.require(Capability::RayQueryKHR);
                self.declare_type(Spv::TypeRayQueryKHR, &[])
            }
        }
    }

    fn define_reference(&mut self, id: ReferenceId, pointer: Word) {
        let reference = &self.module.types.references[id];
        let block = if reference.pointee == Type::VOID {
            // It was never defined, so nothing can be reached through it.
            let block = self.declare_type(Spv::TypeStruct, &[]);
            self.decorate(block, Decoration::Block, &[]);
            block
        } else {
            self.ty_in(reference.pointee, Form::Referent(id))
        };
        self.require_storage(reference.pointee, Space::Physical, true);
        self.declarations.push(Spv::TypePointer, &[pointer, StorageClass::PhysicalStorageBuffer as Word, block]);
    }

    fn declare_array(&mut self, ty: Type, element: Type, length: Length, form: Form) -> Word {
        let module = self.module;
        let element = self.ty_in(element, form.part(module, ty, 0));
        let length = match length {
            Length::Fixed(count) => Some(self.u32(count)),
            Length::Specialized(id) => Some(self.prelude_value(id.into())),
            Length::Runtime => None,
        };
        let id = match length {
            Some(length) => self.declare_type(Spv::TypeArray, &[element, length]),
            None => self.declare_type(Spv::TypeRuntimeArray, &[element]),
        };
        if let Some(layout) = form.layout(module, ty)
            && let LayoutShape::Array { stride, .. } = module.layouts[layout].shape
        {
            self.decorate(id, Decoration::ArrayStride, &[stride]);
        }
        id
    }

    fn declare_struct(&mut self, ty: Type, id: StructId, form: Form) -> Word {
        let module = self.module;
        let definition = &module.types.structs[id];
        let mark = self.operands.len();
        for (index, member) in (0..).zip(&definition.members) {
            let member = self.ty_in(member.ty, form.part(module, ty, index));
            self.operands.push(member);
        }
        let id = self.fresh();
        self.declarations.push_parts(Spv::TypeStruct, &[id], &self.operands[mark..]);
        self.operands.truncate(mark);

        self.name(id, definition.name);
        let (block, memory) = match form {
            Form::Global(global) => {
                let global = &module.globals[global];
                let is_old_storage = global.space == Space::Storage && !self.is_at_least(3);
                (Some(if is_old_storage { Decoration::BufferBlock } else { Decoration::Block }), global.memory)
            }
            Form::Referent(reference) => (Some(Decoration::Block), module.types.references[reference].memory),
            _ => (None, Memory::empty()),
        };
        if let Some(block) = block {
            self.decorate(id, block, &[]);
        }
        let shape = form.layout(module, ty).map(|layout| &module.layouts[layout].shape);
        for (index, member) in (0..).zip(&definition.members) {
            let target = Target::Member(id, index);
            self.name(target, member.name);
            self.decorate_precision(target, member.ty, member.flags);
            if let Some(LayoutShape::Struct(layouts)) = shape {
                self.decorate(target, Decoration::Offset, &[layouts[index as usize].offset]);
                self.decorate_matrix(target, layouts[index as usize].layout);
                self.decorate_memory(target, memory | member.memory);
            } else if let Form::Global(global) = form {
                self.decorate_stage_member(target, &module.globals[global], member);
            }
        }
        id
    }

    /// The layout of a matrix, even one inside arrays, is stated on the member that holds it.
    fn decorate_matrix(&mut self, member: Target, mut layout: LayoutId) {
        while let LayoutShape::Array { element, .. } = self.module.layouts[layout].shape {
            layout = element;
        }
        if let LayoutShape::Matrix { stride, major } = self.module.layouts[layout].shape {
            self.decorate(member, if major == Major::Row { Decoration::RowMajor } else { Decoration::ColMajor }, &[]);
            self.decorate(member, Decoration::MatrixStride, &[stride]);
        }
    }
}
