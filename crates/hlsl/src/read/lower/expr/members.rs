//! Looking into an operand: members, swizzles and indices.

use shadewright_base::{Diagnostic, Span, closest};
use shadewright_front::syntax::{ExprId, ExprKind, Name};
use shadewright_ir::Op;
use shadewright_ir::{Swizzle, Type, Value};
use smallvec::SmallVec;

use super::places::View;
use super::{Arg, At, Operand, Place, Root};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, ScopeId};
use crate::read::lower::types::{Base, Num, Object, RecordId, Shape, Ty};
use crate::read::syntax::Segment;
use crate::read::words::{Access, BufferKind, Modifiers};

type Lanes = SmallVec<[u8; 4]>;

fn vector_lanes(text: &str, size: u32) -> Result<Lanes, &'static str> {
    let set = if text.starts_with(['r', 'g', 'b', 'a']) { "rgba" } else { "xyzw" };
    let lane = |letter| match set.find(letter) {
        Some(lane) if (lane as u32) < size => Ok(lane as u8),
        Some(_) => Err("it names a component that is not there"),
        None if "xyzwrgba".contains(letter) => Err("it mixes `xyzw` with `rgba`"),
        None => Err("components are named `xyzw` or `rgba`"),
    };
    text.chars().map(lane).collect()
}

fn matrix_lanes(text: &str, rows: u8, columns: u8) -> Result<Lanes, &'static str> {
    let (names, is_zero_based) =
        (text.strip_prefix('_').ok_or("elements are named like `_m00` or `_11`")?, text.starts_with("_m"));
    let lane = |name: &str| {
        let (row, column) = match *name.as_bytes() {
            [b'm', row @ b'0'..=b'9', column @ b'0'..=b'9'] if is_zero_based => (row - b'0', column - b'0'),
            [row @ b'1'..=b'9', column @ b'1'..=b'9'] if !is_zero_based => (row - b'1', column - b'1'),
            _ => return Err("its elements are named either from `_m00` or from `_11`"),
        };
        if row < rows && column < columns {
            Ok(row * columns + column)
        } else {
            Err("it names an element that is not there")
        }
    };
    names.split('_').map(lane).collect()
}

impl Lowering<'_> {
    pub(super) fn member(&mut self, base: Operand, qualifier: Option<ScopeId>, segment: Segment) -> Operand {
        let (base, name) = (self.contents(base), segment.name);
        self.b.span = name.span;
        self.offer_members(base.ty, name);
        match base.ty {
            Ty::Error => base,
            Ty::Num(_) => self.swizzle(base, name),
            Ty::Struct(id) => match self.resolve(qualifier.or(Some(self.types.records[id].scope)), segment) {
                Some(Entity::Field(record, index)) if self.types.derives(id, record) => {
                    self.inherited_field(base, record, index)
                }
                Some(entity) => self.entity_operand(entity, name),
                None => self.no_member(base.ty, name),
            },
            _ => self.no_member(base.ty, name),
        }
    }

    #[cold]
    pub(crate) fn no_member(&mut self, ty: Ty, name: Name) -> Operand {
        if self.unit.tree.skipped_names.contains(&name.symbol) {
            return self.invalid();
        }
        let fields = if let Ty::Struct(id) = ty { &self.types.records[id].fields[..] } else { &[] };
        let near = closest(self.text(name.symbol), fields.iter().map(|field| self.text(field.name.symbol)));
        let error = Diagnostic::error(
            name.span,
            format!("`{}` has no member `{}`", self.type_name(ty), self.text(name.symbol)),
        );
        self.report(error.did_you_mean(near))
    }

    /// The struct in a `ConstantBuffer` or `TextureBuffer`. Any other operand stays as it is.
    #[inline]
    pub(crate) fn contents(&mut self, operand: Operand) -> Operand {
        let Some(Object::Buffer(BufferKind::Constant | BufferKind::Texture, element)) = self.types.object(operand.ty)
        else {
            return operand;
        };
        let block = self.resource(operand);
        self.variable(element, block, true)
    }

    /// The part of a struct that is one of its bases.
    pub(super) fn upcast(&mut self, mut operand: Operand, base: RecordId) -> Operand {
        while let Ty::Struct(id) = operand.ty
            && id != base
            && self.types.records[id].base.is_some()
        {
            operand = self.field_of(operand, id, 0);
        }
        operand
    }

    pub(super) fn inherited_field(&mut self, operand: Operand, record: RecordId, index: u32) -> Operand {
        let operand = self.upcast(operand, record);
        self.field_of(operand, record, index)
    }

    pub(crate) fn field_of(&mut self, operand: Operand, record: RecordId, index: u32) -> Operand {
        let field = self.types.records[record].fields[index as usize];
        if let At::Place(Place { root: Root::Mesh(node, Some(vertex)), .. }) = operand.at {
            let child = self.io_child(node, index);
            return self.mesh_output(field.ty, child, vertex);
        }
        let slot = self.b.u32(field.slot);
        let mut part = self.part(operand, field.ty, slot);
        if let At::Place(place) = &mut part.at {
            place.is_const |= field.modifiers.contains(Modifiers::CONST);
        }
        match (field.bits, part.at) {
            (Some((offset, width)), At::Place(place)) => Self::viewed(field.ty, place, View::Bits(offset, width)),
            (Some((offset, width)), At::Value(word)) => Operand::value(field.ty, self.read_bits(word, offset, width)),
            _ => part,
        }
    }

    pub(super) fn swizzle(&mut self, operand: Operand, name: Name) -> Operand {
        let Ty::Num(num) = operand.ty else { return operand };
        let lanes = match num.shape {
            Shape::Matrix(rows, columns) => matrix_lanes(self.text(name.symbol), rows, columns),
            shape => vector_lanes(self.text(name.symbol), shape.lanes()),
        };
        match lanes.and_then(|lanes| if lanes.len() > 4 { Err("it names more than four") } else { Ok(lanes) }) {
            Ok(lanes) => self.lanes_of(operand, Ty::vector(num.base, lanes.len() as u32), &lanes),
            Err(why) => self.fail(
                name.span,
                format!("`{}` has no `{}`: {why}", self.type_name(operand.ty), self.text(name.symbol)),
            ),
        }
    }

    /// Up to four scalars of a numeric operand, as a place if it is one.
    fn lanes_of(&mut self, operand: Operand, ty: Ty, lanes: &[u8]) -> Operand {
        let place = match operand.at {
            At::Place(place) if !matches!(place.view, View::Bits(..)) => place,
            _ => {
                let (value, picked) = (self.read(operand), self.ir(ty));
                return Operand::value(ty, self.pick(value, lanes, picked));
            }
        };
        let mut stored = [0; 4];
        for (slot, &lane) in stored.iter_mut().zip(lanes) {
            *slot = if let View::Lanes(outer, _) = place.view { outer[usize::from(lane)] } else { lane };
        }
        // One scalar in memory is a place of its own, which an atomic can work on.
        let (mut whole, lane) = (Self::viewed(ty, place, View::Whole), u32::from(stored[0]));
        match (lanes.len(), place.root) {
            (1, _) if place.stored.is_scalar() => whole,
            (1, Root::Pointer(_)) => {
                let width = if place.stored.is_matrix() { place.stored.rows() } else { u32::MAX };
                for index in [lane / width, lane % width].into_iter().skip(usize::from(!place.stored.is_matrix())) {
                    let index = self.b.u32(index);
                    whole = self.part(whole, ty, index);
                }
                whole
            }
            (count, _) => Self::viewed(ty, place, View::Lanes(stored, count as u8)),
        }
    }

    /// A scalar of a numeric value, numbered row by row.
    pub(crate) fn lane(&mut self, value: Value, lane: u32) -> Value {
        match self.b.type_of(value) {
            ty if ty.is_scalar() => value,
            ty if ty.is_matrix() => {
                let row = self.b.extract(value, lane / ty.rows());
                self.b.extract(row, lane % ty.rows())
            }
            _ => self.b.extract(value, lane),
        }
    }

    /// A value of the type `ty` from these scalars of another.
    pub(crate) fn pick(&mut self, value: Value, lanes: &[u8], ty: Type) -> Value {
        let from = self.b.type_of(value);
        let swizzle = |width: u32| lanes.iter().map(|&lane| u32::from(lane) % width).collect::<Swizzle>();
        let row_of = |lane: &u8| u32::from(*lane) / from.rows();
        let parts: SmallVec<[Value; 4]> = if ty.is_matrix() {
            lanes.chunks(ty.rows() as usize).map(|row| self.pick(value, row, ty.column())).collect()
        } else if let Some(id) = value.as_inst().filter(|&id| self.b.module[id].op == Op::Swizzle) {
            let (whole, outer) = (self.b.module.operands_of(id)[0], self.b.module[id].swizzle());
            return self.b.swizzle(whole, swizzle(4).components().map(|lane| outer.get(lane)).collect());
        } else if from.is_scalar() || from.is_vector() {
            return self.b.swizzle(value, swizzle(4));
        } else if from.is_matrix() && lanes.iter().all(|lane| row_of(lane) == row_of(&lanes[0])) {
            let row = self.b.extract(value, row_of(&lanes[0]));
            return self.b.swizzle(row, swizzle(from.rows()));
        } else {
            lanes.iter().map(|&lane| self.lane(value, lane.into())).collect()
        };
        if let [only] = parts[..] { only } else { self.b.emit(Op::Construct, ty, &parts) }
    }

    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Operand {
        let exprs = &self.unit.tree.exprs;
        let base = match exprs[base].kind {
            // `texture.mips[level][position]` and `texture.sample[sample][position]`.
            ExprKind::Index(inner, Some(layer))
                if let ExprKind::Member(owner, name) = exprs[inner].kind
                    && matches!(self.text(name.symbol), "mips" | "sample") =>
            {
                let owner = self.operand(owner);
                if let Some(Object::Texture(_)) = self.types.object(owner.ty) {
                    return self.texel_at(owner, index, Some((name, layer)), span);
                }
                let member = self.member(owner, None, Segment { name, arguments: None });
                self.element(member, layer, span)
            }
            _ => self.operand(base),
        };
        self.element(base, index, span)
    }

    fn element(&mut self, base: Operand, index: ExprId, span: Span) -> Operand {
        let (element, length) = match (base.ty, self.types.array(base.ty), self.types.object(base.ty)) {
            (_, Some(array), _) => (array.element, array.length),
            (Ty::Num(Num { base, shape: Shape::Vector(size) }), ..) => (Ty::scalar(base), Some(size.into())),
            (Ty::Num(Num { base, shape: Shape::Matrix(rows, columns) }), ..) => {
                (Num { base, shape: Shape::Vector(columns) }.into(), Some(rows.into()))
            }
            (_, _, Some(Object::Patch { element, count, .. })) => (element, Some(count)),
            (_, _, Some(Object::Buffer(BufferKind::Structured(_), element))) => (element, None),
            (_, _, Some(Object::Heap { of_samplers, is_indexed: false })) => {
                let ty = self.types.add_object(Object::Heap { of_samplers, is_indexed: true });
                return Operand::value(ty, self.value_as(index, Ty::UINT));
            }
            (_, _, Some(Object::Texture(_))) => return self.texel_at(base, index, None, span),
            (Ty::Struct(_), ..) => {
                let argument = Arg { operand: self.operand(index), span: self.span_of(index) };
                return self.call_operator(base, "[]", &[argument], span);
            }
            (Ty::Error, ..) => return self.unevaluated(|this| (this.operand(index), base).1),
            _ => return self.fail(span, format!("`{}` cannot be indexed", self.type_name(base.ty))),
        };
        let Some(index) = self.index_value(index, length) else { return self.invalid() };
        self.b.span = span;
        match (base.ty, base.at) {
            (Ty::Num(num), _) => self.numeric_element(base, num, element, index),
            (Ty::Object(_), _) if length.is_none() => self.buffer_element(base, index),
            (_, At::Place(Place { root: Root::Mesh(node, None), .. })) => self.mesh_output(element, node, index),
            (_, At::Place(_) | At::Value(_)) if length.is_some() || !self.types.is_resource(element) => {
                self.part(base, element, index)
            }
            _ => {
                let array = self.resource(base);
                Operand { ty: element, at: At::Resource(self.element_pointer(array, index)) }
            }
        }
    }

    /// An element of a structured buffer.
    pub(crate) fn buffer_element(&mut self, buffer: Operand, index: Value) -> Operand {
        let Some(Object::Buffer(kind, element)) = self.types.object(buffer.ty) else { return self.invalid() };
        let (block, zero) = (self.resource(buffer), self.b.u32(0));
        let block = self.variable(
            buffer.ty,
            block,
            matches!(kind, BufferKind::Structured(Access::Read) | BufferKind::Bytes(Access::Read)),
        );
        let array = self.part(block, buffer.ty, zero);
        self.part(array, element, index)
    }

    fn index_value(&mut self, id: ExprId, length: Option<u32>) -> Option<Value> {
        let (operand, span) = (self.operand(id), self.span_of(id));
        let base = match self.types.arithmetic(operand.ty) {
            Some(num)
                if num.lanes() == 1 && matches!(num.base, Base::LiteralInt | Base::I32 | Base::MinInt | Base::I16) =>
            {
                Base::I32
            }
            Some(num) if num.lanes() == 1 => Base::U32,
            _ if operand.ty == Ty::Error => return None,
            _ => return self.refuse(span, format!("an index must be a scalar, not `{}`", self.type_name(operand.ty))),
        };
        let value = self.cast(operand, Ty::scalar(base), span);
        match (self.b.module.as_number(value).map(|number| number.integer()), length) {
            (Some(index), Some(length)) if !(0..length.into()).contains(&index) && !self.is_in_instance() => {
                self.refuse(span, format!("index {index} is out of bounds: there are {length} elements"))
            }
            // A template may guard the access with a condition on its arguments.
            (Some(index), Some(length)) if !(0..length.into()).contains(&index) => Some(self.b.u32(0)),
            _ => Some(value),
        }
    }

    fn is_in_instance(&self) -> bool {
        self.names.scopes[self.names.context.scope].is_instance
    }

    fn numeric_element(&mut self, mut base: Operand, num: Num, mut element: Ty, index: Value) -> Operand {
        let (position, width) = (self.b.module.as_u32(index), element.num().map_or(1, Num::lanes));
        if width == num.lanes() {
            return Operand { ty: element, ..base };
        }
        let is_direct =
            matches!(base.at, At::Value(_) | At::Place(Place { root: Root::Pointer(_), view: View::Whole, .. }));
        match (position, base.at) {
            (Some(position), _) if !is_direct => {
                let lanes: Lanes = (position * width..(position + 1) * width).map(|lane| lane as u8).collect();
                return self.lanes_of(base, element, &lanes);
            }
            (None, At::Place(place @ Place { root: Root::Pointer(_), view: View::Lanes(lanes, count), .. }))
                if place.stored.is_vector() =>
            {
                let lanes: SmallVec<[Value; 4]> =
                    lanes[..count.into()].iter().map(|&lane| self.b.u32(lane.into())).collect();
                let table = self.b.emit(Op::Construct, Type::U32.with_size(count.into()), &lanes);
                let lane = self.b.emit(Op::Index, Type::U32, &[table, index]);
                return self.part(Self::viewed(base.ty, place, View::Whole), element, lane);
            }
            (None, _) if num.base.is_literal() => {
                (base, element) = (self.cast_operand(base, base.ty.concrete(), self.b.span), element.concrete());
            }
            _ => {}
        }
        self.part(base, element, index)
    }
}
