//! Turns blocks into arrays of four-component vectors, which a host fills with one call.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{
    Builder, Global, GlobalId, LayoutId, LayoutShape, Length, Major, Module, Op, Scalar, Space, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use crate::places::{Successors, access, full_precision, globals_where, member_index, part_type, redirect, spell};
use crate::rewrite::{Outcome, TooLarge};

const WORD: u32 = 4;
const VECTOR: u32 = 4 * WORD;

/// Replaces each uniform block and push constant block by a uniform array with the block's name and the same bytes. It
/// is of `vec4` if the block holds only floats, of `ivec4` if only signed integers and `bool`, and else of `uvec4`.
pub fn flatten_blocks(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let mut successors = Successors::default();
    for id in globals_where(module, |global| matches!(global.space, Space::Uniform | Space::PushConstant)) {
        match declare(module, id) {
            Ok(array) => _ = successors.insert(id, vec![array]),
            Err(reason) => {
                diagnostics.error(module.globals[id].span, format!("this block cannot be flattened: {reason}"))
            }
        }
    }
    redirect(module, &successors, |builder, used| {
        let Global { ty, layout: Some(layout), .. } = builder.module.globals[used.global] else {
            return Outcome::Handled;
        };
        let place = Place { ty, layout, is_blocks: true, offset: 0, vectors: None, lane_stride: WORD };
        let mut reader = Reader { builder, array: successors[&used.global][0] };
        reader.read_at(place, &used.path).map_or_else(
            || {
                let message =
                    "a flattened array can have a variable index only if its stride is a multiple of 16 bytes";
                diagnostics.push(Diagnostic::error(builder.span, message).help("lay the block out as `std140`"));
                Outcome::Handled
            },
            Outcome::Replace,
        )
    })
}

fn declare(module: &mut Module, id: GlobalId) -> Result<GlobalId, String> {
    let Global { ty, span, layout, .. } = module.globals[id];
    let block = module.types.innermost(ty);
    let scalars = scalars_in(module, block)?;
    let scalar = match (scalars.contains(&Scalar::F32), scalars.contains(&Scalar::I32)) {
        (true, _) if scalars.len() == 1 => Scalar::F32,
        (false, true) if !scalars.contains(&Scalar::U32) => Scalar::I32,
        _ => Scalar::U32,
    };
    let bytes = layout.and_then(|layout| blocks_size(module, ty, layout)).filter(|&bytes| bytes > 0);
    let count = bytes.ok_or("its size is not fixed, or is too large")? / VECTOR;
    let name = module.types.as_struct(block).and_then(|id| module.types.structs[id].name);
    let ty = module.types.array(Type::vector(scalar, 4), Length::Fixed(count));
    Ok(module.globals.push(Global { flags: full_precision(module), ..Global::new(name, span, ty, Space::Handle) }))
}

/// The bytes of a block or of an array of them, where each starts a new vector.
fn blocks_size(module: &Module, ty: Type, layout: LayoutId) -> Option<u32> {
    match module.types.as_array(ty) {
        Some((element, length)) => blocks_size(module, element, layout)?.checked_mul(module.default_length(length)?),
        None => module.layouts[layout].size.checked_next_multiple_of(VECTOR),
    }
}

fn scalars_in(module: &Module, block: Type) -> Result<FxHashSet<Scalar>, String> {
    let (mut scalars, mut seen, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![(None, block)]);
    while let Some((name, ty)) = pending.pop() {
        match (module.types.kind(ty), ty.component()) {
            (TypeKind::Array { element, length }, _) if length != Length::Runtime => pending.push((name, element)),
            (TypeKind::Struct(id), _) if seen.insert(id) => {
                pending.extend(module.types.structs[id].members.iter().map(|member| (member.name, member.ty)));
            }
            (TypeKind::Struct(_), _) => {}
            (_, Some(scalar)) if scalar.bits() == 32 => _ = scalars.insert(scalar),
            _ => return Err(format!("`{}` is not a fixed number of 32-bit scalars", spell(module, name))),
        }
    }
    Ok(scalars)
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
    /// How many vectors further it lies, by variable indices.
    vectors: Option<Value>,
    /// The bytes from one component of a vector to the next.
    lane_stride: u32,
}

impl Place {
    /// The first part or, of a struct, the given member; and the bytes from each part to the next.
    fn first_part(self, module: &Module, member: usize) -> (Place, u32) {
        let part = Place { ty: module.types.part(self.ty, member as u32).unwrap_or(self.ty), ..self };
        match module.layouts[self.layout].shape {
            _ if self.is_blocks && module.types.as_array(self.ty).is_some() => {
                (part, blocks_size(module, part.ty, self.layout).unwrap_or(0))
            }
            _ if self.ty.is_vector() => (part, self.lane_stride),
            LayoutShape::Struct(ref members) => {
                let offset = self.offset.wrapping_add(members[member].offset);
                (Place { layout: members[member].layout, offset, is_blocks: false, ..part }, 0)
            }
            LayoutShape::Array { stride, element } => (Place { layout: element, ..part }, stride),
            LayoutShape::Matrix { stride, major: Major::Column } => (part, stride),
            LayoutShape::Matrix { stride, major: Major::Row } => (Place { lane_stride: stride, ..part }, WORD),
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
    array: GlobalId,
}

impl Reader<'_, '_> {
    /// `None` if a variable index would have to step through an array by less than whole vectors.
    fn read_at(&mut self, mut place: Place, path: &[Value]) -> Option<Value> {
        for (depth, &index) in path.iter().enumerate() {
            let module = &*self.builder.module;
            if module.as_const(index).is_some() {
                place = place.part(module, member_index(module, index) as u32);
                continue;
            }
            let (first, stride) = place.first_part(module, 0);
            if stride.is_multiple_of(VECTOR) {
                place = Place { vectors: Some(self.step(place.vectors, index, stride / VECTOR)), ..first };
            } else {
                let whole = place.ty.is_numeric().then(|| self.read(place))?;
                return Some(path[depth..].iter().fold(whole, |value, &index| self.index(value, index)));
            }
        }
        Some(self.read(place))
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
        let is_packed = place.ty.is_vector() && place.lane_stride == WORD && first_lane + place.ty.rows() <= 4;
        if place.ty.is_scalar() || is_packed {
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
        let fixed = builder.i32((place.offset / VECTOR) as i32);
        let index = match place.vectors {
            Some(vectors) if place.offset < VECTOR => vectors,
            Some(vectors) => builder.emit(Op::Add, Type::I32, &[vectors, fixed]),
            None => fixed,
        };
        let pointer = access(builder, self.array, &[index]);
        let vector = builder.load(pointer);
        let lanes = builder.swizzle(vector, (first_lane..first_lane + place.ty.rows()).collect());
        match place.ty.component() {
            _ if builder.type_of(lanes) == place.ty => lanes,
            Some(Scalar::Bool) => builder.convert(lanes, Scalar::Bool),
            _ => builder.emit(Op::Bitcast, place.ty, &[lanes]),
        }
    }
}
