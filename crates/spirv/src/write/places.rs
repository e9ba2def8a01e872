//! Pointers. A chain of accesses is gathered into a [`Place`], and written as one instruction where it is used.

use shadewright_base::IdVec;
use shadewright_ir::{Dim, Flags, InstId, LayoutShape, Major, Memory, Module, Space, Type, TypeKind, Value, ValueKind};
use spirv::{Capability, Op as Spv, Word};

use super::Writer;
use super::constants::scalar_of;
use super::globals::form_of;
use super::types::Form;

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The variable, parameter or address that the chain starts from.
    pub(super) root: Word,
    /// Where its indices start and end in [`PlaceTable::indices`].
    pub(super) chain: (u32, u32),
    /// The type of what is there.
    pub(super) ty: Type,
    pub(super) form: Form,
    pub(super) space: Space,
    /// The qualifiers of the root and of each member on the way.
    pub(super) memory: Memory,
    pub(super) is_non_uniform: bool,
    /// In physical memory, what the address is known to be a multiple of.
    pub(super) align: u32,
}

impl Place {
    pub(super) fn new(root: Word, ty: Type, space: Space) -> Self {
        let (form, memory) = (Form::Plain, Memory::empty());
        Self { root, chain: (0, 0), ty, form, space, memory, is_non_uniform: false, align: 1 }
    }
}

/// The places of the function being written.
pub(super) struct PlaceTable {
    slots: IdVec<InstId, u32>,
    entries: Vec<Entry>,
    indices: Vec<Word>,
}

struct Entry {
    place: Place,
    /// The block in which the chain was last written, and its id there.
    block: Word,
    pointer: Word,
}

impl PlaceTable {
    pub(super) fn new(module: &Module) -> Self {
        let slots = IdVec::filled(0, module.insts.len());
        Self { slots, entries: Vec::with_capacity(64), indices: Vec::with_capacity(128) }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.indices.clear();
    }

    pub(super) fn set(&mut self, id: InstId, place: Place) {
        self.slots[id] = self.entries.len() as u32;
        self.entries.push(Entry { place, block: 0, pointer: 0 });
    }

    #[inline]
    fn entry(&mut self, id: InstId) -> &mut Entry {
        &mut self.entries[self.slots[id] as usize]
    }

    /// Adds an index to a place's chain, first copying that to the end of the pool unless it is there.
    fn extend(&mut self, place: &mut Place, index: Word) {
        let (mut start, end) = (place.chain.0 as usize, place.chain.1 as usize);
        if end != self.indices.len() {
            let copy = self.indices.len();
            self.indices.extend_from_within(start..end);
            start = copy;
        }
        self.indices.push(index);
        place.chain = (start as u32, self.indices.len() as u32);
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn place(&mut self, pointer: Value) -> Place {
        let id = match pointer.kind() {
            ValueKind::Inst(id) => return self.places.entry(id).place,
            ValueKind::Global(id) => id,
            ValueKind::Const(_) => {
                let root = self.refuse("a pointer cannot be a constant");
                return Place::new(root, self.module.type_of(pointer).pointee(), Space::Function);
            }
        };
        let global = &self.module.globals[id];
        let mut memory = global.memory;
        if global.space == Space::Workgroup {
            memory |= Memory::WORKGROUP_COHERENT;
        } else if global.io.builtin.is_some_and(|builtin| self.is_volatile(builtin)) {
            memory |= Memory::VOLATILE;
        }
        Place { form: form_of(self.module, id), memory, ..Place::new(self.use_global(id), global.ty, global.space) }
    }

    /// The id of a pointer, here in the current block.
    pub(super) fn pointer(&mut self, pointer: Value) -> Word {
        let Some(id) = pointer.as_inst() else { return self.place(pointer).root };
        let block = self.flow.block;
        if self.places.entry(id).block != block {
            let place = self.places.entry(id).place;
            let pointer = self.write_chain(&place);
            *self.places.entry(id) = Entry { place, block, pointer };
        }
        self.places.entry(id).pointer
    }

    pub(super) fn write_chain(&mut self, place: &Place) -> Word {
        let (start, end) = (place.chain.0 as usize, place.chain.1 as usize);
        if start == end {
            return place.root;
        }
        let pointee = self.ty_in(place.ty, place.form);
        let (ty, id) = (self.pointer_in_class(self.class_of(place.space, place.ty), pointee), self.fresh());
        self.body.push_parts(Spv::AccessChain, &[ty, id, place.root], &self.places.indices[start..end]);
        if place.is_non_uniform {
            self.decorate_non_uniform(id);
        }
        id
    }

    pub(super) fn access(&mut self, id: InstId, operands: &[Value]) -> Word {
        let module = self.module;
        let mut place = self.place(operands[0]);
        place.is_non_uniform |= place.space.is_resource() && module[id].flags.contains(Flags::NON_UNIFORM);
        for &index in &operands[1..] {
            let known = module.as_u32(index);
            let is_descriptor = place.space == Space::Handle || matches!(place.form, Form::Global(_));
            if known.is_none() && is_descriptor && place.space.is_resource() {
                self.require_descriptor_indexing(&place);
            }
            let index = match known {
                Some(member) if module.types.as_struct(place.ty).is_some() => self.i32(member as i32),
                _ => self.value(index),
            };
            self.step(&mut place, index, known);
        }
        self.places.set(id, place);
        0
    }

    /// Moves a place to one of its parts. `known` is the index, if that is constant.
    pub(super) fn step(&mut self, place: &mut Place, index: Word, known: Option<u32>) {
        let module = self.module;
        let position = known.unwrap_or(0);
        if let Some(id) = module.types.as_struct(place.ty) {
            let member = &module.types.structs[id].members[position as usize];
            place.memory |= member.memory;
            if let (Form::Global(_), Some(builtin)) = (place.form, member.io.builtin) {
                self.use_builtin(builtin);
            }
        }
        if place.space == Space::Physical {
            let offsets = offset_bits(module, place, known);
            place.align = 1 << (place.align | offsets).trailing_zeros();
        }
        self.places.extend(place, index);
        place.form = place.form.part(module, place.ty, position);
        place.ty = module.types.part(place.ty, position).unwrap_or(Type::ERROR);
    }

    pub(super) fn dereference(&mut self, id: InstId, address: Value) -> Word {
        let types = &self.module.types;
        let mut place = Place::new(self.value(address), self.module[id].ty.pointee(), Space::Physical);
        if let Some(id) = types.as_reference(self.module.type_of(address)) {
            let reference = &types.references[id];
            (place.form, place.memory, place.align) = (Form::Referent(id), reference.memory, reference.align.max(1));
        }
        self.places.set(id, place);
        place.root
    }

    pub(super) fn texel_pointer(&mut self, id: InstId, operands: &[Value]) -> Word {
        let inst = &self.module[id];
        let image = self.place(operands[0]);
        if self.module.types.as_image(image.ty).is_some_and(|image| image.format.is_none()) {
            self.refuse("an atomic operation needs an image that is declared with a format");
        }
        let pointer = self.emit_direct(Spv::ImageTexelPointer, inst.ty, operands);
        if inst.flags.contains(Flags::NON_UNIFORM) {
            self.decorate_non_uniform(pointer);
        }
        self.places.set(id, Place { memory: image.memory, ..Place::new(pointer, inst.ty.pointee(), Space::Texel) });
        pointer
    }

    pub(super) fn array_length(&mut self, block: Value) -> Word {
        let place = self.place(block);
        if place.space == Space::Physical {
            return self.refuse("an array that is reached through a buffer reference has no known length");
        }
        let last = self.module.types.part_count(place.ty).unwrap_or(0).saturating_sub(1);
        let block = self.pointer(block);
        self.emit(Spv::ArrayLength, Type::U32, &[block, last])
    }

    /// For an index that is not constant into the array of descriptors at `place`.
    fn require_descriptor_indexing(&mut self, place: &Place) {
        use Capability::*;
        let types = &self.module.types;
        let (dynamic, non_uniform) = match (place.space, types.kind(types.innermost(place.ty))) {
            (Space::Uniform, _) => (None, UniformBufferArrayNonUniformIndexing),
            (Space::Storage, _) => (None, StorageBufferArrayNonUniformIndexing),
            (_, TypeKind::Image(image) | TypeKind::SampledImage(image)) => match (image.dim, image.storage) {
                (Dim::Subpass, _) => {
                    (Some(InputAttachmentArrayDynamicIndexing), InputAttachmentArrayNonUniformIndexing)
                }
                (Dim::Buffer, true) => {
                    (Some(StorageTexelBufferArrayDynamicIndexing), StorageTexelBufferArrayNonUniformIndexing)
                }
                (Dim::Buffer, false) => {
                    (Some(UniformTexelBufferArrayDynamicIndexing), UniformTexelBufferArrayNonUniformIndexing)
                }
                (_, true) => (None, StorageImageArrayNonUniformIndexing),
                (_, false) => (None, SampledImageArrayNonUniformIndexing),
            },
            (_, TypeKind::Sampler { .. }) => (None, SampledImageArrayNonUniformIndexing),
            _ => return,
        };
        if let Some(capability) = if place.is_non_uniform { Some(non_uniform) } else { dynamic } {
            self.require(capability);
        }
    }
}

/// A number whose trailing zeros are shared by every offset that a part of `place` may have.
fn offset_bits(module: &Module, place: &Place, index: Option<u32>) -> u32 {
    let scalar = scalar_of(place.ty).bits() / 8;
    let times = |stride: u32| stride.wrapping_mul(index.unwrap_or(1));
    match place.form.layout(module, place.ty).map(|layout| &module.layouts[layout].shape) {
        Some(LayoutShape::Struct(members)) => members[index.unwrap_or(0) as usize].offset,
        Some(LayoutShape::Array { stride, .. }) => times(*stride),
        Some(LayoutShape::Matrix { major: Major::Row, .. }) => scalar,
        Some(LayoutShape::Matrix { stride, .. }) if place.ty.is_matrix() => times(*stride),
        _ => times(scalar),
    }
}
