//! Pointers to physical memory. As a value one is a reference; a pointer into the middle of a buffer is a place until
//! something needs its address.

use shadewright_base::Id;
use shadewright_ir::{LayoutShape, Major, Member, MemberLayout, Memory, Op, Reference, ReferenceId, Scalar, Space};
use shadewright_ir::{Struct, Type, Value};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Reader;
use super::decorations::Decorations;
use super::globals::take_common_memory;
use super::ids::Slot;
use super::types::BlockUse;
use crate::binary::Outcome;

/// What references promise until an access shows that they cannot.
const FIRST_ALIGNMENT: u32 = 16;

/// How far a place lies from the start of its buffer: some bytes, and indices with their strides.
#[derive(Default)]
struct Distance {
    bytes: u64,
    terms: SmallVec<[(Value, u32); 4]>,
}

impl Reader<'_> {
    /// The reference for the pointer type that is declared at `at`.
    pub(super) fn new_reference(&mut self, id: Word, at: u32) -> Outcome<Type> {
        ensure!(self.is_physical(id), "variable pointers are not supported: only a physical pointer can be a value");
        let (span, memory) = (self.span_at(at), Memory::empty());
        let reference =
            Reference { name: None, span, pointee: Type::VOID, layout: None, align: FIRST_ALIGNMENT, memory };
        let ty = self.builder.module.types.add_reference(reference);
        self.types.references.push(id);
        self.ids.entry(id)?.slot = Slot::Pointer(Some(ty), at);
        if self.types.is_complete {
            self.define_references()?;
        }
        Ok(ty)
    }

    /// Gives references their pointees, which may lead to more. A chain of any length takes no stack.
    pub(super) fn define_references(&mut self) -> Outcome {
        self.types.is_complete = false;
        while let Some(&pointer) = self.types.references.get(self.types.defined) {
            let id = ReferenceId::from_index(self.types.defined);
            self.types.defined += 1;
            let pointee = self.pointee(pointer)?;
            let (declaration, mut layout) =
                (self.type_declaration(pointee)?, self.layout(pointee, &Decorations::default())?);
            let mut block = if declaration.op == Spv::TypeStruct {
                self.block(declaration, BlockUse::Buffer)?
            } else {
                layout = self.layout_of_members(vec![MemberLayout { offset: 0, layout }])?;
                let (name, span) = (self.builder.module.names.intern("value"), self.builder.span);
                Struct {
                    name: None,
                    span,
                    is_block: true,
                    members: vec![Member::new(Some(name), span, self.ty(pointee)?)],
                }
            };
            let (name, memory, types) = (block.name, take_common_memory(&mut block), &mut self.builder.module.types);
            let pointee = types.add_struct(block);
            types.references[id] = Reference { name, pointee, layout: Some(layout), memory, ..types.references[id] };
        }
        self.types.is_complete = true;
        Ok(())
    }

    /// The place that the value of `id` points to.
    pub(super) fn dereference(&mut self, id: Word, address: Value) -> Outcome<Value> {
        let Some(reference) = self.module().types.as_reference(self.type_of(address)) else {
            fail!("%{id} is not a pointer")
        };
        let pointee = self.module().types.references[reference].pointee;
        let block = self.op(Op::Deref, pointee.pointer(Space::Physical), &[address])?;
        if self.type_declaration(self.pointee(self.types.references[reference.index()])?)?.op == Spv::TypeStruct {
            return Ok(block);
        }
        let first = self.builder.i32(0);
        self.access(block, &[first])
    }

    /// The reference that the root of a place comes from, if it does.
    pub(super) fn reference_under(&self, root: Value) -> Option<ReferenceId> {
        let address = self.module().operands_of(self.made_by(root, Op::Deref)?)[0];
        self.module().types.as_reference(self.type_of(address))
    }

    /// The place that `id` stands for, as a reference.
    pub(super) fn address_of(&mut self, id: Word, place: Value) -> Outcome<Value> {
        let (ty, path) = (self.ty(self.ids.get(id).ty)?, self.split_place(place));
        let Some((distance, root)) = self.distance(&path).zip(self.made_by(path[0], Op::Deref)) else {
            fail!("taking the address of a part of a row-major matrix is not supported");
        };
        self.displace(self.module().operands_of(root)[0], &distance, ty)
    }

    fn distance(&self, path: &[Value]) -> Option<Distance> {
        let module = self.module();
        let reference = &module.types.references[self.reference_under(path[0])?];
        let (mut ty, mut layout, mut distance) = (reference.pointee, reference.layout, Distance::default());
        for &index in &path[1..] {
            let known = module.as_u32(index);
            let (stride, inner) = match layout.map(|layout| &module.layouts[layout].shape) {
                Some(LayoutShape::Struct(members)) => {
                    let member = members.get(known? as usize)?;
                    distance.bytes = distance.bytes.wrapping_add(member.offset.into());
                    (0, Some(member.layout))
                }
                Some(&LayoutShape::Array { stride, element }) => (stride, Some(element)),
                Some(&LayoutShape::Matrix { stride, major }) => {
                    (Some(stride).filter(|_| major == Major::Column)?, None)
                }
                _ => (ty.component()?.bits() / 8, None),
            };
            match known {
                Some(known) => distance.bytes = distance.bytes.wrapping_add(u64::from(known) * u64::from(stride)),
                None => distance.terms.push((index, stride)),
            }
            (ty, layout) = (module.types.part(ty, known.unwrap_or(0))?, inner);
        }
        Some(distance)
    }

    /// A reference of the type `ty`, some way past another.
    fn displace(&mut self, address: Value, distance: &Distance, ty: Type) -> Outcome<Value> {
        if distance.bytes == 0 && distance.terms.is_empty() && self.type_of(address) == ty {
            return Ok(address);
        }
        let mut sum = self.op(Op::Bitcast, Type::U64, &[address])?;
        for &(index, stride) in &distance.terms {
            let index = self.with_sign(index, true)?;
            let factors = [self.cast(index, Scalar::U64)?, self.u64(stride.into())];
            let bytes = self.op(Op::Mul, Type::U64, &factors)?;
            sum = self.op(Op::Add, Type::U64, &[sum, bytes])?;
        }
        if distance.bytes != 0 {
            let bytes = self.u64(distance.bytes);
            sum = self.op(Op::Add, Type::U64, &[sum, bytes])?;
        }
        self.op(Op::Bitcast, ty, &[sum])
    }

    fn u64(&mut self, bits: u64) -> Value {
        self.builder.module.constants.number(shadewright_ir::Number { scalar: Scalar::U64, bits }).into()
    }

    /// The place that lies `element` elements past the one that `base` points to.
    pub(super) fn neighbor(&mut self, base: Word, element: Word) -> Outcome<Value> {
        let element = self.value(element)?;
        if self.module().as_u32(element) == Some(0) {
            return self.pointer(base);
        }
        let address = self.value(base)?;
        let ty = self.type_of(address);
        if let Some(reference) = self.module().types.as_reference(ty) {
            let pointer = self.types.references[reference.index()];
            let Some(stride) = self.decorations(pointer).array_stride else {
                fail!("the type %{pointer} has no `ArrayStride`")
            };
            let moved =
                self.displace(address, &Distance { bytes: 0, terms: [(element, stride)].into_iter().collect() }, ty)?;
            return self.dereference(base, moved);
        }
        let mut path = self.split_place(address);
        let Some(last) = path.pop().filter(|_| !path.is_empty()) else { fail!("%{base} does not point into an array") };
        let (array, element) = (self.access(path[0], &path[1..])?, self.conform(element, self.type_of(last))?);
        let index = self.op(Op::Add, self.type_of(last), &[last, element])?;
        self.access(array, &[index])
    }

    /// Lowers a reference's alignment if it would promise more of this place than the module does.
    pub(super) fn note_alignment(&mut self, place: Value, align: u32) {
        let path = self.split_place(place);
        let Some(id) = self.reference_under(path[0]).filter(|_| align.is_power_of_two()) else { return };
        let bits =
            |distance: Distance| distance.terms.iter().fold(distance.bytes, |bits, term| bits | u64::from(term.1));
        if self.distance(&path).map_or(0, bits).trailing_zeros() > align.trailing_zeros() {
            let reference = &mut self.builder.module.types.references[id];
            reference.align = reference.align.min(align);
        }
    }
}
