//! Places: what can be read and written, whether it is memory, a texel or a mesh shader's output.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Op, Space, Swizzle, Type, Value};
use smallvec::SmallVec;

use super::{At, Operand};
use crate::read::lower::Lowering;
use crate::read::lower::declare::BlockId;
use crate::read::lower::entry::NodeId;
use crate::read::lower::types::Ty;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) root: Root,
    /// One more than the position of the last of its [`Step`]s, or zero. Only a pointer has any.
    path: u32,
    /// The type of what the path leads to, which in a constant buffer may not be the operand's.
    pub(crate) stored: Type,
    pub(super) view: View,
    pub(crate) is_const: bool,
    /// What it held when it was last written or evaluated.
    known: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Root {
    Pointer(Value),
    Texel(Texel),
    /// With the vertex or primitive, once that is chosen.
    Mesh(NodeId, Option<Value>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Texel {
    pub(crate) texture: Ty,
    pub(crate) pointer: Value,
    pub(crate) coordinate: Value,
    /// The level, or in a multisampled texture the sample.
    pub(crate) layer: Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    before: u32,
    index: Value,
}

/// The part of what is stored that the operand is.
#[derive(Clone, Copy, Debug)]
pub(super) enum View {
    Whole,
    /// So many scalars, numbered row by row.
    Lanes([u8; 4], u8),
    /// An offset and a width.
    Bits(u8, u8),
}

impl Lowering<'_> {
    #[inline]
    pub(crate) fn variable(&mut self, ty: Ty, pointer: Value, is_const: bool) -> Operand {
        let stored = self.b.type_of(pointer).pointee();
        Operand {
            ty,
            at: At::Place(Place {
                root: Root::Pointer(pointer),
                path: 0,
                stored,
                view: View::Whole,
                is_const,
                known: None,
            }),
        }
    }

    pub(crate) fn rooted(&mut self, ty: Ty, root: Root) -> Operand {
        Operand {
            ty,
            at: At::Place(Place {
                root,
                path: 0,
                stored: self.ir(ty),
                view: View::Whole,
                is_const: false,
                known: None,
            }),
        }
    }

    /// A member of a block that may still grow.
    pub(crate) fn uniform(&mut self, ty: Ty, block: BlockId, member: u32, stored: Type) -> Operand {
        let (root, index) = (Root::Pointer(self.block_global(block).into()), self.b.u32(member));
        self.steps.push(Step { before: 0, index });
        let path = self.steps.len() as u32;
        Operand { ty, at: At::Place(Place { root, path, stored, view: View::Whole, is_const: true, known: None }) }
    }

    /// A part of an operand that is a whole value or in memory.
    pub(crate) fn part(&mut self, operand: Operand, ty: Ty, index: Value) -> Operand {
        let position = self.b.module.as_u32(index);
        if let At::Place(place @ Place { root: Root::Pointer(_), view: View::Whole, .. }) = operand.at {
            self.steps.push(Step { before: place.path, index });
            let stored = self.b.module.types.part(place.stored, position.unwrap_or(0)).unwrap_or(Type::ERROR);
            return Operand {
                ty,
                at: At::Place(Place { path: self.steps.len() as u32, stored, known: None, ..place }),
            };
        }
        let (whole, part) = (self.read(operand), self.ir(ty));
        let value = match position {
            Some(position) => self.b.emit_with(Op::Extract, part, &[whole], position),
            None => self.b.emit(Op::Index, part, &[whole, index]),
        };
        Operand::value(ty, value)
    }

    /// The pointer to what is stored.
    fn stored_pointer(&mut self, root: Value, place: Place) -> Value {
        if place.path == 0 {
            return root;
        }
        let steps = std::iter::successors(Some(self.steps[place.path as usize - 1]), |step| {
            Some(self.steps[step.before.checked_sub(1)? as usize])
        });
        let mut operands: SmallVec<[Value; 6]> = steps.map(|step| step.index).chain([root]).collect();
        operands.reverse();
        let space = self.b.type_of(root).space().unwrap_or(Space::Function);
        self.b.push(Op::Access, place.stored.pointer(space), &operands, 0).into()
    }

    /// The pointer to an operand, if it lies in memory just as a variable of its type would.
    pub(crate) fn pointer_to(&mut self, operand: Operand) -> Option<Value> {
        let At::Place(place @ Place { root: Root::Pointer(root), view: View::Whole, .. }) = operand.at else {
            return None;
        };
        (place.stored == self.ir(operand.ty)).then(|| self.stored_pointer(root, place))
    }

    /// The pointer to the resource or ray query that an operand stands for.
    pub(crate) fn resource(&mut self, operand: Operand) -> Value {
        if let At::Resource(pointer) = operand.at {
            return pointer;
        }
        let alias = self.read(operand);
        let pointer = self.b.module.types.as_alias(self.b.type_of(alias)).unwrap_or(Type::ERROR);
        self.b.push(Op::Deref, pointer, &[alias], 0).into()
    }

    #[inline]
    pub(crate) fn read(&mut self, operand: Operand) -> Value {
        match operand.at {
            At::Value(value) | At::Place(Place { known: Some(value), .. }) => value,
            At::Resource(pointer) => self.alias(operand.ty, pointer),
            At::Place(place) => self.read_place(operand.ty, place),
        }
    }

    /// The operand as a value, unless it is a resource.
    #[inline]
    pub(crate) fn loaded(&mut self, operand: Operand) -> Operand {
        if let At::Place(_) = operand.at { Operand::value(operand.ty, self.read(operand)) } else { operand }
    }

    /// The same place, which will read as it does now whatever is written in between.
    pub(super) fn remembered(&mut self, operand: Operand) -> Operand {
        let At::Place(place) = operand.at else { return operand };
        Operand { at: At::Place(Place { known: Some(self.read(operand)), ..place }), ..operand }
    }

    fn alias(&mut self, ty: Ty, pointer: Value) -> Value {
        let alias = self.ir(ty);
        let Some((element, length)) = self.types.array(ty).and_then(|array| Some((array.element, array.length?)))
        else {
            return self.b.push(Op::Alias, alias, &[pointer], 0).into();
        };
        if !self.check_size(ty, self.b.span) {
            return self.error;
        }
        let alias_at = |index| {
            let index = self.b.u32(index);
            let pointer = self.element_pointer(pointer, index);
            self.alias(element, pointer)
        };
        let elements: Vec<Value> = (0..length).map(alias_at).collect();
        self.b.emit(Op::Construct, alias, &elements)
    }

    /// The pointer to a part of what a pointer points to.
    pub(crate) fn element_pointer(&mut self, pointer: Value, index: Value) -> Value {
        let (ty, position) = (self.b.type_of(pointer), self.b.module.as_u32(index).unwrap_or(0));
        let part = self.b.module.types.part(ty.pointee(), position).unwrap_or(Type::ERROR);
        self.b.push(Op::Access, part.pointer(ty.space().unwrap_or(Space::Function)), &[pointer, index], 0).into()
    }

    fn read_stored(&mut self, place: Place) -> Value {
        match place.root {
            Root::Pointer(root) => {
                let pointer = self.stored_pointer(root, place);
                self.b.load(pointer)
            }
            Root::Texel(texel) => self.read_texel(texel),
            Root::Mesh(node, Some(vertex)) => self.read_io(node, Some(vertex)),
            Root::Mesh(..) => {
                self.refuse(self.b.span, "a mesh shader's outputs can only be used one by one").unwrap_or(self.error)
            }
        }
    }

    fn read_place(&mut self, ty: Ty, place: Place) -> Value {
        if matches!(ty, Ty::Array(_) | Ty::Struct(_)) && !self.check_copy(ty) {
            return self.error;
        }
        let (stored, wanted) = (self.read_stored(place), self.ir(ty));
        match place.view {
            View::Whole => self.reshape(stored, wanted),
            View::Lanes(lanes, count) => self.pick(stored, &lanes[..count.into()], wanted),
            View::Bits(offset, width) => self.read_bits(stored, offset, width),
        }
    }

    fn check_copy(&mut self, ty: Ty) -> bool {
        let most = shadewright_base::limits::VALUE_SCALARS;
        let fits = self.types.facts(ty).components <= most;
        if !fits {
            self.fail(
                self.b.span,
                format!("`{}` is too large to copy: the limit is {most} scalars", self.type_name(ty)),
            );
        }
        fits
    }

    /// A value from a buffer in the type that it has elsewhere, which has the same parts.
    pub(crate) fn reshape(&mut self, value: Value, ty: Type) -> Value {
        let from = self.b.type_of(value);
        let Some(count) = self.b.module.types.part_count(from).filter(|_| from != ty) else { return value };
        let reshape_part = |index| {
            let (part, wanted) =
                (self.b.extract(value, index), self.b.module.types.part(ty, index).unwrap_or(Type::ERROR));
            self.reshape(part, wanted)
        };
        let parts: SmallVec<[Value; 8]> = (0..count).map(reshape_part).collect();
        self.b.emit(Op::Construct, ty, &parts)
    }

    pub(super) fn read_bits(&mut self, word: Value, offset: u8, width: u8) -> Value {
        let ty = self.b.type_of(word);
        let bits = ty.component().map_or(32, |scalar| scalar.bits()) as i32;
        let [up, down] =
            [bits - i32::from(offset + width), bits - i32::from(width)].map(|count| self.b.filled(ty, count));
        let raised = self.b.emit(Op::ShiftLeft, ty, &[word, up]);
        self.b.emit(Op::ShiftRight, ty, &[raised, down])
    }

    pub(super) fn write_bits(&mut self, word: Value, field: Value, offset: u8, width: u8) -> Value {
        let ty = self.b.type_of(word);
        let Some(scalar) = ty.component() else { return word };
        let mask = (u64::MAX >> (64 - width)) << offset;
        let [mask, rest] = [mask, !mask]
            .map(|bits| self.b.module.constants.number(shadewright_ir::Number::from_bits(scalar, bits)).into());
        let offset = self.b.filled(ty, offset.into());
        let moved = self.b.emit(Op::ShiftLeft, ty, &[field, offset]);
        let parts = [self.b.emit(Op::BitAnd, ty, &[word, rest]), self.b.emit(Op::BitAnd, ty, &[moved, mask])];
        self.b.emit(Op::BitOr, ty, &parts)
    }

    /// The place that an operand is, if it may be written. If not, that is reported.
    pub(crate) fn writable(&mut self, operand: Operand, span: Span) -> Option<Place> {
        let why = match operand.at {
            _ if operand.ty == Ty::Error => return None,
            At::Place(Place { root: Root::Pointer(root), is_const: true, .. })
                if root.as_global().is_some_and(|id| self.b.module.globals[id].space == Space::Uniform) =>
            {
                let error = Diagnostic::error(span, "this is a uniform, so it cannot be written");
                self.report(error.help("a global variable that the shader changes must be `static`"));
                return None;
            }
            At::Place(Place { is_const: true, .. }) => "this is read-only",
            At::Place(Place { view: View::Lanes(lanes, count), .. })
                if (1..count.into()).any(|at| lanes[..at].contains(&lanes[at])) =>
            {
                "this names a component twice"
            }
            At::Place(Place { root: Root::Mesh(_, None), .. }) => "this is all of a mesh shader's outputs",
            At::Place(place) => return Some(place),
            At::Resource(_) => "this is a resource",
            At::Value(_) => "this is a constant or a computed value",
        };
        self.refuse(span, format!("{why}, so it cannot be written"))
    }

    /// Writes a value of the operand's type, and gives the place with that in it.
    pub(crate) fn write(&mut self, ty: Ty, place: Place, value: Value) -> Operand {
        if value == self.error {
            return self.invalid();
        }
        let mut known = Some(value);
        match (place.root, place.view) {
            (Root::Pointer(root), View::Lanes(lanes, count)) if !place.stored.is_scalar() => {
                let pointer = self.stored_pointer(root, place);
                self.store_lanes(pointer, &lanes[..count.into()], value);
            }
            (_, View::Lanes(lanes, count)) if !place.stored.is_scalar() => {
                let mut whole = self.read_stored(place);
                for (position, &lane) in lanes[..count.into()].iter().enumerate() {
                    let scalar = self.lane(value, position as u32);
                    whole = self.with_lane(whole, lane.into(), scalar);
                }
                self.write_stored(place, whole);
            }
            (_, View::Bits(offset, width)) => {
                let word = self.read_stored(place);
                let word = self.write_bits(word, value, offset, width);
                self.write_stored(place, word);
                known = None;
            }
            _ => self.write_stored(place, value),
        }
        Operand { ty, at: At::Place(Place { known, ..place }) }
    }

    fn write_stored(&mut self, place: Place, value: Value) {
        match place.root {
            Root::Pointer(root) => {
                let pointer = self.stored_pointer(root, place);
                self.b.store(pointer, value);
            }
            Root::Texel(texel) => self.write_texel(texel, value),
            Root::Mesh(node, vertex) => self.write_io(node, vertex, value),
        }
    }

    fn store_lanes(&mut self, pointer: Value, lanes: &[u8], value: Value) {
        let ty = self.b.type_of(pointer).pointee();
        if ty.is_vector() && lanes.len() > 1 {
            let swizzle: Swizzle = lanes.iter().map(|&lane| u32::from(lane)).collect();
            self.b.push(
                Op::Store,
                Type::VOID,
                &[pointer, value],
                if swizzle.is_identity(ty.rows()) { 0 } else { swizzle.0 },
            );
            return;
        }
        for (position, &lane) in lanes.iter().enumerate() {
            let indices = [u32::from(lane) / ty.rows(), u32::from(lane) % ty.rows()];
            let target = indices[usize::from(ty.is_vector())..].iter().fold(pointer, |pointer, &index| {
                let index = self.b.u32(index);
                self.element_pointer(pointer, index)
            });
            let scalar = self.lane(value, position as u32);
            self.b.store(target, scalar);
        }
    }

    fn with_lane(&mut self, whole: Value, lane: u32, scalar: Value) -> Value {
        let ty = self.b.type_of(whole);
        if !ty.is_matrix() {
            return self.b.emit_with(Op::Insert, ty, &[whole, scalar], lane);
        }
        let column = self.b.extract(whole, lane / ty.rows());
        let column = self.with_lane(column, lane % ty.rows(), scalar);
        self.b.emit_with(Op::Insert, ty, &[whole, column], lane / ty.rows())
    }

    /// A place seen otherwise.
    pub(super) fn viewed(ty: Ty, place: Place, view: View) -> Operand {
        Operand { ty, at: At::Place(Place { view, known: None, ..place }) }
    }
}
