//! Reads the members of a block from an array of four-component vectors that has its bytes.

use rustc_hash::FxHashSet;
use shadewright_ir::{
    Builder, Layout, LayoutId, LayoutShape, Length, Major, Member, MemberLayout, Module, Op, Scalar, Struct, Type,
    TypeKind, Value,
};
use smallvec::SmallVec;

use super::{Declared, Stored, Way};
use crate::globals::{full_precision, spell};
use crate::places::{member_index, part_of, part_type};

const WORD: u32 = 4;
pub(crate) const VECTOR: u32 = 4 * WORD;

/// The bytes of a block or of an array of them, where each starts a new vector.
pub(crate) fn blocks_size(module: &Module, ty: Type, layout: LayoutId) -> Option<u32> {
    match module.types.as_array(ty) {
        Some((element, length)) => blocks_size(module, element, layout)?.checked_mul(module.default_length(length)?),
        None => module.layouts[layout].size.checked_next_multiple_of(VECTOR),
    }
}

/// A block whose one member has all the bytes of another, unless that has scalars of less than a word.
pub(super) fn block_of_words(module: &mut Module, declared: &Declared) -> Option<Stored> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![declared.block]);
    while let Some(ty) = pending.pop() {
        match module.types.kind(ty) {
            TypeKind::Array { element, length } if length != Length::Runtime => pending.push(element),
            TypeKind::Struct(id) if seen.insert(id) => {
                pending.extend(module.types.structs[id].members.iter().map(|it| it.ty))
            }
            TypeKind::Struct(_) | TypeKind::Reference(_) => {}
            _ => _ = ty.component().filter(|scalar| scalar.bits() >= 32)?,
        }
    }
    let size = blocks_size(module, declared.block, declared.layout)?;
    let Struct { name, span, .. } = module.types.structs[module.types.as_struct(declared.block)?];
    let words = module.names.intern(&format!("{}_words", spell(module, name)));
    let array = module.types.array(Type::vector(Scalar::U32, 4), Length::Fixed(size / VECTOR));
    let members = vec![Member { flags: full_precision(module), ..Member::new(Some(words), span, array) }];
    let ty = module.types.add_struct(Struct { name, span, is_block: true, members });
    let mut intern = |size, shape| module.layouts.intern(Layout { size, padded_size: size, align: VECTOR, shape });
    let element = intern(VECTOR, LayoutShape::Plain);
    let layout = intern(size, LayoutShape::Array { stride: VECTOR, element });
    let layout = intern(size, LayoutShape::Struct(vec![MemberLayout { offset: 0, layout }]));
    Some(Stored { ty, layout, way: Way::Words(declared.layout).into() })
}

/// The part at the end of a path into a block, or into an array of blocks, from a pointer to the array of vectors.
pub(crate) fn read(builder: &mut Builder<'_>, array: Value, ty: Type, layout: LayoutId, path: &[Value]) -> Value {
    let place = Place { ty, layout, is_blocks: true, offset: 0, vectors: None, words: None, lane_stride: WORD };
    Reader { builder, array }.read_at(place, path)
}

/// Where a part of a block lies.
#[derive(Clone, Copy)]
struct Place {
    ty: Type,
    layout: LayoutId,
    /// Whether it is a whole block or an array of them, so that `layout` is that of one block.
    is_blocks: bool,
    /// In bytes.
    offset: u32,
    /// How many vectors and how many words further it lies, by variable indices.
    vectors: Option<Value>,
    words: Option<Value>,
    /// The bytes from one component of a vector to the next.
    lane_stride: u32,
}

impl Place {
    /// The first part or, of a struct, the given member; and the bytes from each part to the next.
    fn first_part(self, module: &Module, member: usize) -> (Place, u32) {
        let part = Place { ty: module.types.part(self.ty, member as u32).unwrap_or(self.ty), ..self };
        let lane = self.ty.component().map_or(WORD, |scalar| scalar.bits() / 8);
        match module.layouts[self.layout].shape {
            _ if self.is_blocks && module.types.as_array(self.ty).is_some() => {
                (part, blocks_size(module, part.ty, self.layout).unwrap_or(0))
            }
            _ if self.ty.is_vector() => (part, self.lane_stride.max(lane)),
            LayoutShape::Struct(ref members) => {
                let offset = self.offset.wrapping_add(members[member].offset);
                (Place { layout: members[member].layout, offset, is_blocks: false, ..part }, 0)
            }
            LayoutShape::Array { stride, element } => (Place { layout: element, ..part }, stride),
            LayoutShape::Matrix { stride, major: Major::Column } => (part, stride),
            LayoutShape::Matrix { stride, major: Major::Row } => (Place { lane_stride: stride, ..part }, lane),
            LayoutShape::Plain => (part, WORD),
        }
    }

    fn part(self, module: &Module, index: u32) -> Place {
        let (first, stride) = self.first_part(module, index as usize);
        Place { offset: first.offset.wrapping_add(index.wrapping_mul(stride)), ..first }
    }
}

struct Reader<'a, 'm> {
    builder: &'a mut Builder<'m>,
    array: Value,
}

impl Reader<'_, '_> {
    fn read_at(&mut self, mut place: Place, path: &[Value]) -> Value {
        for (depth, &index) in path.iter().enumerate() {
            let module = &*self.builder.module;
            if module.as_const(index).is_some() {
                place = place.part(module, member_index(module, index) as u32);
                continue;
            }
            let (first, stride) = place.first_part(module, 0);
            if stride.is_multiple_of(VECTOR) {
                place = Place { vectors: Some(self.step(place.vectors, index, stride / VECTOR)), ..first };
            } else if place.ty.is_numeric() {
                let whole = self.read(place);
                return path[depth..].iter().fold(whole, |value, &index| self.index(value, index));
            } else {
                place = Place { words: Some(self.step(place.words, index, stride / WORD)), ..first };
            }
        }
        self.read(place)
    }

    fn step(&mut self, vectors: Option<Value>, index: Value, stride: u32) -> Value {
        let mut step = self.builder.convert(index, Scalar::I32);
        if stride != 1 {
            let stride = self.builder.i32(stride as i32);
            step = self.builder.emit(Op::Mul, Type::I32, &[step, stride]);
        }
        vectors.map_or(step, |vectors| self.builder.emit(Op::Add, Type::I32, &[vectors, step]))
    }

    fn index(&mut self, value: Value, index: Value) -> Value {
        let ty = part_type(self.builder.module, self.builder.type_of(value), index);
        self.builder.emit(Op::Index, ty, &[value, index])
    }

    fn read(&mut self, place: Place) -> Value {
        let (module, first_lane) = (&*self.builder.module, place.offset % VECTOR / WORD);
        let is_wide = place.ty.component().is_none_or(|scalar| scalar.bits() == 64);
        if is_wide && (place.ty.is_scalar() || module.types.as_reference(place.ty).is_some()) {
            let halves = self.read(Place { ty: Type::vector(Scalar::U32, 2), lane_stride: WORD, ..place });
            return self.builder.emit(Op::Bitcast, place.ty, &[halves]);
        }
        let is_packed = place.ty.is_vector() && place.lane_stride == WORD && first_lane + place.ty.rows() <= 4;
        if place.ty.is_scalar() || (is_packed && !is_wide && place.words.is_none()) {
            return self.read_lanes(place, first_lane);
        }
        let length = module.types.as_array(place.ty).and_then(|(_, length)| module.default_length(length));
        let count = length.or(module.types.part_count(place.ty)).unwrap_or(0);
        let parts: SmallVec<[Value; 4]> =
            (0..count).map(|index| self.read(place.part(self.builder.module, index))).collect();
        self.builder.emit(Op::Construct, place.ty, &parts)
    }

    /// A scalar, or a vector that lies within one of the array's.
    fn read_lanes(&mut self, place: Place, first_lane: u32) -> Value {
        let builder = &mut *self.builder;
        let binary = |builder: &mut Builder<'_>, op, left, right: u32| {
            let right = builder.i32(right as i32);
            builder.emit(op, Type::I32, &[left, right])
        };
        let add = |builder: &mut Builder<'_>, left, right| {
            if right == 0 { left } else { binary(builder, Op::Add, left, right) }
        };
        let word = place.words.map(|words| add(builder, words, place.offset / WORD));
        let index = match (place.vectors, word.map(|word| binary(builder, Op::ShiftRight, word, 2))) {
            (Some(vectors), Some(more)) => builder.emit(Op::Add, Type::I32, &[vectors, more]),
            (Some(vectors), None) => add(builder, vectors, place.offset / VECTOR),
            (None, whole) => whole.unwrap_or_else(|| builder.i32((place.offset / VECTOR) as i32)),
        };
        let pointer = part_of(builder, self.array, &[index]);
        let vector = builder.load(pointer);
        let lanes = match word.map(|word| binary(builder, Op::BitAnd, word, 3)) {
            Some(lane) => builder.emit(Op::Index, builder.type_of(vector).with_size(1), &[vector, lane]),
            None => builder.swizzle(vector, (first_lane..first_lane + place.ty.rows()).collect()),
        };
        match place.ty.component() {
            _ if builder.type_of(lanes) == place.ty => lanes,
            Some(Scalar::Bool) => builder.convert(lanes, Scalar::Bool),
            _ => builder.emit(Op::Bitcast, place.ty, &[lanes]),
        }
    }
}
