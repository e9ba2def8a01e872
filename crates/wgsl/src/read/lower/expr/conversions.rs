//! Conversions: those of abstract constants, which need no asking, and those that constructors ask for.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Const, ConstKind, Number, Op, Scalar, Type};
use smallvec::SmallVec;

use super::{Operand, Phase};
use crate::read::lower::Lowerer;
use crate::read::types::{Kind, Traits, Ty, concrete, greatest_float, is_abstract, plain_name, scalar_name};

/// A number as another scalar, unless it is out of that scalar's range. Floats become integers by saturating.
fn convert_number(number: Number, to: Scalar) -> Option<Number> {
    if to == Scalar::Bool {
        let is_set = if number.scalar.is_float() { number.float() != 0.0 } else { number.bits != 0 };
        return Some(Number::from_bits(to, is_set.into()));
    }
    if number.scalar.is_float() {
        let value = number.float();
        if to.is_float() {
            return (value.abs() <= greatest_float(to)).then(|| Number::from_float(to, value));
        }
        // The greatest result is one that the float can hold too.
        let (least, greatest) = match (to, number.scalar) {
            (Scalar::I32, Scalar::F32) => (i32::MIN.into(), 2147483520.0),
            (Scalar::I32, _) => (i32::MIN.into(), i32::MAX.into()),
            (_, Scalar::F32) => (0.0, 4294967040.0),
            _ => (0.0, u32::MAX.into()),
        };
        return Some(Number::from_bits(to, value.clamp(least, greatest) as i64 as u64));
    }
    let value = number.integer() as i64;
    match to {
        Scalar::F32 => Some(Number::from_float(to, (value as f32).into())),
        _ if to.is_float() => {
            ((value as f64).abs() <= greatest_float(to)).then(|| Number::from_float(to, value as f64))
        }
        _ => Some(Number::from_bits(to, value as u64))
            .filter(|it| !is_abstract(number.scalar) || it.integer() == value.into()),
    }
}

impl Lowerer<'_> {
    /// An operand where a type is wanted. `what` says where, for the error: "the argument", say.
    #[inline]
    pub(in crate::read::lower) fn coerce(
        &mut self,
        operand: Operand,
        to: Ty,
        span: Span,
        what: &str,
    ) -> Option<Operand> {
        match operand.ty == to {
            true => Some(operand),
            false if self.types.converts(operand.ty, to) => self.converted(operand, to, span),
            false => self.mismatch(operand.ty, to, span, what),
        }
    }

    #[cold]
    fn mismatch(&mut self, from: Ty, to: Ty, span: Span, what: &str) -> Option<Operand> {
        let error =
            Diagnostic::error(span, format!("{what} must be {}, not {}", self.type_name(to), self.type_name(from)));
        let (text, wanted) = (self.builder.module.sources.text(span).unwrap_or_default(), to.plain());
        let is_alike = |scalar| from.plain().is_numeric() && from.plain().with_component(scalar) == wanted;
        self.report(match self.types.as_pointer(to) {
            Some(pointer) if pointer.store == from => error.fix("take its address", span.before(), "&"),
            None if wanted.component().is_some_and(is_alike) => {
                error.fix("convert it", span, format!("{}({text})", plain_name(wanted)))
            }
            _ => error,
        })
    }

    /// A constant as a type of the same shape.
    pub(in crate::read::lower) fn converted(&mut self, operand: Operand, to: Ty, span: Span) -> Option<Operand> {
        let constant = self.builder.module.as_const(operand.value)?;
        Some(Operand { ty: to, value: self.convert_constant(constant, to, span)?.into(), ..operand })
    }

    /// A numeric operand made of a scalar that its own converts to.
    #[inline]
    pub(in crate::read::lower) fn with_scalar(
        &mut self,
        operand: Operand,
        scalar: Scalar,
        span: Span,
    ) -> Option<Operand> {
        let to = operand.ty.plain().with_component(scalar).into();
        if operand.ty == to { Some(operand) } else { self.converted(operand, to, span) }
    }

    fn convert_constant(&mut self, constant: Const, to: Ty, span: Span) -> Option<Const> {
        let in_ir = self.types.in_ir(to);
        let mut parts: SmallVec<[Const; 4]> = match self.builder.module.constants.kind(constant) {
            ConstKind::Scalar(number) => {
                let scalar = in_ir.component()?;
                let converted = convert_number(number, scalar).or_else(|| self.out_of_range(number, scalar, span))?;
                return Some(self.builder.module.constants.number(converted));
            }
            _ if !in_ir.is_numeric()
                && let Some(&known) = self.conversions.get(&(constant, to)) =>
            {
                return Some(known);
            }
            ConstKind::Composite(parts) => parts.into(),
            _ => return Some(self.builder.module.constants.zero(in_ir)),
        };
        for (position, part) in parts.iter_mut().enumerate() {
            let ty = match self.types.kind(to) {
                Some(Kind::Array { element, .. }) => element,
                Some(Kind::Struct(id)) => self.types.structs[id].members[position].ty,
                _ => self.builder.module.types.part(in_ir, 0)?.into(),
            };
            *part = self.convert_constant(*part, ty, span)?;
        }
        let converted = self.builder.module.constants.composite(in_ir, &parts);
        if !in_ir.is_numeric() && self.is_evaluated {
            self.conversions.insert((constant, to), converted);
        }
        Some(converted)
    }

    #[cold]
    fn out_of_range(&mut self, number: Number, to: Scalar, span: Span) -> Option<Number> {
        if !self.is_evaluated {
            return Some(Number::whole(to, 0));
        }
        let value =
            if number.scalar.is_float() { format!("{:?}", number.float()) } else { number.integer().to_string() };
        self.error(span, format!("{value} cannot be represented as `{}`", scalar_name(to)))
    }

    #[inline]
    pub(in crate::read::lower) fn concretize(&mut self, operand: Operand, span: Span) -> Option<Operand> {
        if !self.types.has(operand.ty, Traits::ABSTRACT) {
            return Some(operand);
        }
        let to = self.concrete_type(operand.ty);
        self.converted(operand, to, span)
    }

    fn concrete_type(&mut self, ty: Ty) -> Ty {
        let numeric = |ty: Type| ty.component().map_or(ty, |scalar| ty.with_component(concrete(scalar)));
        match self.types.kind(ty) {
            Some(Kind::Array { element, length }) => {
                let element = self.concrete_type(element);
                self.intern(Kind::Array { element, length })
            }
            Some(Kind::Struct(id)) if let Some((op, of)) = self.types.structs[id].result_of => {
                self.result_struct(op, numeric(of))
            }
            _ => numeric(ty.plain()).into(),
        }
    }

    /// A numeric operand made of any other scalar, at the builder's span.
    pub(in crate::read::lower) fn cast(&mut self, operand: Operand, scalar: Scalar) -> Option<Operand> {
        let (from, to) = (operand.ty.plain(), operand.ty.plain().with_component(scalar));
        if from == to {
            Some(operand)
        } else if operand.phase != Phase::Runtime && self.known(operand).is_some() {
            self.converted(operand, to.into(), self.builder.span)
        } else if from.component().is_some_and(Scalar::is_float) && scalar.is_integer() {
            self.total(Op::Convert, to, &[operand])
        } else {
            self.op(Op::Convert, to, &[operand])
        }
    }
}
