//! What works on the scalars of values in a row, whatever their types: initializer lists, constructors, and casts of
//! structs and arrays.

use shadewright_base::{List, Span};
use shadewright_front::syntax::{ExprId, ExprKind};
use shadewright_ir::{Op, Value};
use smallvec::SmallVec;

use super::{Arg, Operand};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Num, Object, Shape, Ty};

/// The values that have not been used yet, last first. Each is split only if it has to be.
type Supply = SmallVec<[Arg; 8]>;

impl Lowering<'_> {
    /// The first value of a variable, and its type, whose length the initializer may give.
    pub(crate) fn initializer(&mut self, id: ExprId, mut ty: Ty) -> Operand {
        let open = self.types.array(ty).filter(|array| array.length.is_none());
        let ExprKind::List(items) = self.unit.tree.exprs[id].kind else {
            let operand = self.operand_for(id, ty);
            if open.is_some_and(|open| self.types.array(operand.ty).is_some_and(|given| given.element == open.element))
            {
                return operand;
            }
            if operand.ty == ty && self.types.is_resource(ty) {
                return operand;
            }
            let value = self.coerce(operand, ty, self.span_of(id));
            return if value == self.error { self.invalid() } else { Operand::value(ty, value) };
        };
        let (mut supply, span) = (Supply::new(), self.span_of(id));
        self.collect_items(items, &mut supply);
        if let Some(array) = open {
            let length = self.supplied(&supply).div_ceil(self.types.facts(array.element).components.max(1));
            ty = self.array_of(array.element, Some(length.clamp(1, u32::MAX.into()) as u32), span);
        }
        self.fill(ty, supply, span)
    }

    fn collect_items(&mut self, items: List<ExprId>, supply: &mut Supply) {
        let tree = &self.unit.tree;
        for &id in &tree.expr_lists[items] {
            if let ExprKind::List(inner) = tree.exprs[id].kind {
                self.collect_items(inner, supply);
            } else {
                let operand = self.operand(id);
                supply.push(Arg { operand: self.loaded(operand), span: self.span_of(id) });
            }
        }
    }

    fn supplied(&self, supply: &[Arg]) -> u64 {
        supply.iter().fold(0, |sum, item| sum.saturating_add(self.types.facts(item.operand.ty).components))
    }

    /// `float4(a, b)`.
    pub(super) fn construct(&mut self, ty: Ty, arguments: List<ExprId>, span: Span) -> Operand {
        let mut supply = Supply::new();
        self.collect_items(arguments, &mut supply);
        for item in &mut supply {
            item.operand = match self.types.object(item.operand.ty) {
                Some(Object::Pointer(..)) => self.cast_operand(item.operand, ty, item.span),
                _ if let Some(num) = self.types.arithmetic(item.operand.ty) => {
                    Operand { ty: num.into(), ..item.operand }
                }
                _ => self.contents(item.operand),
            };
        }
        self.fill(ty, supply, span)
    }

    /// A value from exactly as many components as it has.
    fn fill(&mut self, ty: Ty, mut supply: Supply, span: Span) -> Operand {
        if ty == Ty::Error || supply.iter().any(|item| item.operand.ty == Ty::Error) || !self.check_size(ty, span) {
            return self.invalid();
        }
        let (have, want) = (self.supplied(&supply), self.types.facts(ty).components);
        if have != want {
            let components = if want == 1 { "component" } else { "components" };
            return self.fail(span, format!("`{}` needs {want} {components}, not {have}", self.type_name(ty)));
        }
        supply.reverse();
        self.b.span = span;
        let value = self.take(ty, &mut supply);
        if value == self.error { self.invalid() } else { Operand::value(ty, value) }
    }

    pub(super) fn can_flatten(&self, from: Ty, to: Ty) -> bool {
        let is_plain = |ty: Ty| {
            let is_sized = !self.types.is_unsized(ty);
            is_sized && matches!(ty, Ty::Num(_) | Ty::Enum(_) | Ty::Array(_) | Ty::Struct(_))
        };
        let (have, want) = (self.types.facts(from), self.types.facts(to));
        let is_splat = self.types.is_one_number(from);
        let is_numeric = from.num().is_some() && to.num().is_some();
        is_plain(from)
            && is_plain(to)
            && !is_numeric
            && if is_splat { !want.has_resources } else { have.components >= want.components }
    }

    pub(crate) fn flat_cast(&mut self, operand: Operand, ty: Ty, span: Span) -> Operand {
        if self.complete(ty, span) == Ty::Error {
            return self.invalid();
        }
        let (operand, ir) = (self.loaded(operand), self.ir(ty));
        let is_splat = self.types.is_one_number(operand.ty);
        let value = self.read(operand);
        if is_splat && self.b.module.as_const(value).is_some_and(|constant| self.b.module.constants.is_zero(constant)) {
            return Operand::value(ty, self.b.module.constants.zero(ir).into());
        }
        if !self.check_size(ty, span) || !self.check_size(operand.ty, span) {
            return self.invalid();
        }
        let copies = if is_splat { self.types.facts(ty).components as usize } else { 1 };
        let value = self.take(ty, &mut Supply::from_elem(Arg { operand, span }, copies));
        if value == self.error { self.invalid() } else { Operand::value(ty, value) }
    }

    fn take(&mut self, ty: Ty, supply: &mut Supply) -> Value {
        let (ir, wanted) = (self.ir(ty), self.types.facts(ty).components);
        if wanted == 0 {
            return self.b.module.constants.zero(ir).into();
        }
        // Down to what is no larger than what is wanted, and no struct or array unless it is just that.
        while let Some(&Arg { operand, span }) = supply.last() {
            let have = self.types.facts(operand.ty).components;
            let is_compound = matches!(operand.ty, Ty::Array(_) | Ty::Struct(_));
            if operand.ty == ty
                || !is_compound
                    && have == wanted
                    && !matches!(ty, Ty::Array(_) | Ty::Struct(_))
                    && (have == 1 || !is_two_way(operand.ty, ty))
            {
                supply.pop();
                let is_number = self.types.arithmetic(operand.ty).is_some() && self.types.arithmetic(ty).is_some();
                let is_address = matches!(self.types.object(ty), Some(Object::Pointer(..)));
                return if is_number || is_address {
                    self.cast(operand, ty, span)
                } else {
                    self.coerce(operand, ty, span)
                };
            }
            if have <= wanted
                && have > 0
                && (!is_compound && !operand.ty.num().is_some_and(|num| num.shape.is_matrix() && have > 1)
                    || matches!(ty, Ty::Array(_) | Ty::Struct(_)))
            {
                break;
            }
            self.split(supply);
        }
        let parts = self.take_parts(ty, supply);
        match parts[..] {
            _ if parts.contains(&self.error) || parts.is_empty() => self.error,
            [only] if self.b.type_of(only) == ir => only,
            _ => self.b.emit(Op::Construct, ir, &parts),
        }
    }

    fn take_parts(&mut self, ty: Ty, supply: &mut Supply) -> SmallVec<[Value; 8]> {
        let mut parts = SmallVec::new();
        match (ty, self.types.array(ty)) {
            (_, Some(array)) => parts.extend((0..array.length.unwrap_or(0)).map(|_| self.take(array.element, supply))),
            (Ty::Struct(id), _) => {
                for index in 0..self.types.records[id].fields.len() {
                    let field = self.types.records[id].fields[index];
                    let mut value = self.take(field.ty, supply);
                    if let Some((offset, width)) = field.bits.filter(|_| value != self.error) {
                        let zero = self.b.filled(self.b.type_of(value), 0);
                        let word = if offset == 0 { zero } else { parts.pop().unwrap_or(zero) };
                        value = self.write_bits(word, value, offset, width);
                    }
                    parts.push(value);
                }
            }
            (Ty::Num(Num { base, shape: Shape::Matrix(rows @ 2.., columns @ 2..) }), _) => {
                parts.extend((0..rows).map(|_| self.take(Ty::vector(base, columns.into()), supply)));
            }
            (Ty::Num(num), _) => {
                let mut left = num.lanes();
                while left > 0 {
                    let next =
                        supply.last().and_then(|item| item.operand.ty.num()).filter(|next| !next.shape.is_matrix());
                    let size = next.map_or(1, Num::lanes).min(left);
                    parts.push(self.take(Ty::vector(num.base, size), supply));
                    left -= size;
                }
            }
            _ => {}
        }
        parts
    }

    /// Replaces the next value with its parts.
    fn split(&mut self, supply: &mut Supply) {
        let Some(Arg { operand, span }) = supply.pop() else { return };
        let (operand, start) = (Operand::value(operand.ty, self.read(operand)), supply.len());
        let (element, count) = match (operand.ty, self.types.array(operand.ty)) {
            _ if self.types.facts(operand.ty).components == 0 => return,
            (_, Some(array)) => (array.element, array.length.unwrap_or(0)),
            (Ty::Struct(id), _) => (Ty::Void, self.types.records[id].fields.len() as u32),
            (Ty::Num(Num { base, shape: Shape::Matrix(rows @ 2.., columns @ 2..) }), _) => {
                (Ty::vector(base, columns.into()), rows.into())
            }
            (Ty::Num(num), _) => (Ty::scalar(num.base), num.lanes()),
            _ => return,
        };
        for index in 0..count {
            let position = self.b.u32(index);
            let operand = if let Ty::Struct(id) = operand.ty {
                self.field_of(operand, id, index)
            } else {
                self.part(operand, element, position)
            };
            supply.push(Arg { operand, span });
        }
        supply[start..].reverse();
    }
}

/// Whether both are matrices, whose conversion goes by rows and columns and not by the order of their scalars.
fn is_two_way(from: Ty, to: Ty) -> bool {
    matches!((from, to), (Ty::Num(from), Ty::Num(to)) if from.shape.is_matrix() && to.shape.is_matrix() && from.shape != to.shape)
}
