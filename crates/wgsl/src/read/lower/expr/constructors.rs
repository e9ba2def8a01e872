//! Value constructors, and the types that they infer.

use shadewright_base::limits;
use shadewright_ir::{Length, Op, Scalar, Type};
use smallvec::SmallVec;

use super::{Call, Operand};
use crate::read::lower::Lowerer;
use crate::read::types::{ABSTRACT_FLOAT, ABSTRACT_INT, Kind, Ty, common, converts};

impl Lowerer<'_> {
    /// The type that `vecN(…)` or `matCxR(…)` makes.
    pub(super) fn infer_shape(&mut self, shape: Type, call: &Call<'_>, operands: &[Operand]) -> Option<Ty> {
        let first = operands.first().map_or(Some(ABSTRACT_INT), |operand| operand.ty.plain().component());
        let join = |scalar: Option<Scalar>, operand: &Operand| common(scalar?, operand.ty.plain().component()?);
        let scalar = match operands.iter().fold(first, join) {
            scalar if shape.is_vector() => scalar,
            scalar => scalar.and_then(|it| common(it, ABSTRACT_FLOAT)).filter(|_| !operands.is_empty()),
        };
        scalar.map(|scalar| shape.with_component(scalar).into()).or_else(|| self.no_overload(call, operands))
    }

    /// The type that `array(…)` makes.
    pub(super) fn infer_array(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<Ty> {
        let Some(mut element) = operands.first().map(|operand| operand.ty) else {
            return self.error(call.span, "an array has at least one element");
        };
        for (operand, &argument) in operands.iter().zip(call.arguments) {
            if self.types.converts(element, operand.ty) {
                element = operand.ty;
            } else if !self.types.converts(operand.ty, element) {
                let [this, others] = [operand.ty, element].map(|ty| self.type_name(ty));
                return self
                    .error(self.span(argument), format!("this element is {this}, and those before it {others}"));
            }
        }
        self.array(element, Length::Fixed(operands.len() as u32), call.span)
    }

    pub(super) fn construct(&mut self, ty: Ty, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        if !self.types.is_constructible(ty) {
            return self.error(call.span, format!("no value of type {} can be constructed", self.type_name(ty)));
        }
        self.check_counts(ty, call.span)?;
        if operands.is_empty() {
            return Some(Operand::constant(ty, self.builder.module.constants.zero(self.types.in_ir(ty))));
        }
        let (count, what) = match self.types.kind(ty) {
            Some(Kind::Array { length: Length::Fixed(count), .. }) => (count as usize, "this element"),
            Some(Kind::Struct(id)) => (self.types.structs[id].members.len(), "this member"),
            _ => return self.construct_numeric(ty.plain(), call, operands),
        };
        self.count_arguments(call, count)?;
        self.check_scalars(ty, call.span)?;
        if count > limits::ELEMENTS {
            return self.error(call.span, format!("a constructor lists at most {} elements", limits::ELEMENTS));
        }
        for (position, operand) in operands.iter_mut().enumerate() {
            let part = match self.types.as_struct(ty) {
                Some(id) => self.types.structs[id].members[position].ty,
                None => self.types.as_array(ty)?.0,
            };
            *operand = self.coerce(*operand, part, self.span(call.arguments[position]), what)?;
        }
        self.op(Op::Construct, ty, operands)
    }

    fn construct_numeric(&mut self, ty: Type, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let (scalar, first) = (ty.component()?, operands[0].ty.plain());
        if operands.len() == 1 && first.is_numeric() && first.with_component(scalar) == ty {
            return self.cast(operands[0], scalar);
        }
        let mut lanes = 0;
        for operand in operands.iter() {
            let part = operand.ty.plain();
            let suits = match ty.is_matrix() {
                true if first.is_scalar() => part.is_scalar(),
                true => part.is_vector() && part.rows() == ty.rows(),
                false => !part.is_matrix(),
            };
            if !suits || !part.component().is_some_and(|from| converts(from, scalar)) {
                return self.no_overload(call, operands);
            }
            lanes += part.lanes();
        }
        let is_splat = lanes == 1 && ty.is_vector();
        if lanes != ty.lanes() && !is_splat {
            let (name, wanted) = (self.callee(call), ty.lanes());
            let plural = if wanted == 1 { "" } else { "s" };
            return self.error(call.span, format!("{name} has {wanted} component{plural}, and this gives it {lanes}"));
        }
        for (operand, &argument) in operands.iter_mut().zip(call.arguments) {
            *operand = self.with_scalar(*operand, scalar, self.span(argument))?;
        }
        if !ty.is_matrix() || !first.is_scalar() {
            return self.op(if is_splat { Op::Splat } else { Op::Construct }, ty, operands);
        }
        let columns = operands.chunks(ty.rows() as usize).map(|column| self.op(Op::Construct, ty.column(), column));
        let columns: SmallVec<[Operand; 4]> = columns.collect::<Option<_>>()?;
        self.op(Op::Construct, ty, &columns)
    }
}
