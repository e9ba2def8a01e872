//! Constants, each of exactly its type and value.

use shadewright_base::limits;
use shadewright_ir::{Const, ConstKind, Length, Number, Scalar, Type, Value, ValueKind};

use super::Writer;
use super::expressions::Precedence;
use crate::language::Feature;

/// An array with more scalars than this takes several lines.
const SCALARS_IN_A_LINE: u64 = 8;

impl Writer<'_> {
    pub(super) fn constant(&mut self, constant: Const) -> Precedence {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        match constants.kind(constant) {
            ConstKind::Scalar(number) => return self.number(number),
            ConstKind::Composite(parts) => match self.filling(constant).or_else(|| self.diagonal(constant)) {
                Some(number) if ty.is_vector() || self.diagonal(constant).is_some() => {
                    self.construct(ty, [number], |this, number| _ = this.number(number))
                }
                _ => self.construct(ty, parts, |this, &part| _ = this.constant(part)),
            },
            ConstKind::Zero | ConstKind::Undefined if self.module.types.scalar_count(ty) > limits::VALUE_SCALARS => {
                self.error(format!("a constant is limited to {} scalars", limits::VALUE_SCALARS))
            }
            ConstKind::Zero | ConstKind::Undefined => self.zero(ty),
        }
        Precedence::Postfix
    }

    /// The number that is in every lane of a numeric constant.
    pub(super) fn filling(&self, constant: Const) -> Option<Number> {
        match self.module.constants.kind(constant) {
            ConstKind::Scalar(number) => Some(number),
            ConstKind::Composite(parts) if self.module.constants.ty(constant).is_numeric() => {
                self.filling(parts[0]).filter(|_| parts.iter().all(|&part| part == parts[0]))
            }
            _ => None,
        }
    }

    /// The number on the diagonal of a matrix that is otherwise zero.
    fn diagonal(&self, matrix: Const) -> Option<Number> {
        let constants = &self.module.constants;
        let parts =
            |constant| if let ConstKind::Composite(parts) = constants.kind(constant) { Some(parts) } else { None };
        let columns = parts(matrix).filter(|_| constants.ty(matrix).is_matrix())?;
        let corner = parts(columns[0])?[0];
        for (column, &vector) in columns.iter().enumerate() {
            let fits =
                |(row, &lane): (usize, &Const)| if row == column { lane == corner } else { constants.is_zero(lane) };
            parts(vector)?.iter().enumerate().all(fits).then_some(())?;
        }
        constants.as_number(corner)
    }

    fn zero(&mut self, ty: Type) {
        let types = &self.module.types;
        match (ty.component(), types.part_count(ty)) {
            (Some(scalar), _) if ty.is_scalar() => _ = self.number(Number::whole(scalar, 0)),
            (Some(_), _) => self.construct(ty, [ty.with_size(1)], Self::zero),
            (_, Some(count)) => self.construct(ty, (0..count).filter_map(|index| types.part(ty, index)), Self::zero),
            _ if types.as_reference(ty).is_some() => self.construct(ty, [Type::U64], Self::zero),
            _ => self.error("GLSL cannot say a zero of this type"),
        }
    }

    /// Writes a constructor.
    pub(super) fn construct<T>(
        &mut self,
        ty: Type,
        parts: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        let types = &self.module.types;
        self.type_name(ty);
        self.put("(");
        match types.as_array(ty).filter(|_| types.scalar_count(ty) > SCALARS_IN_A_LINE) {
            Some((element, _)) => {
                let in_a_line = if element.is_scalar() { SCALARS_IN_A_LINE as usize } else { 1 };
                self.indent += 1;
                for (position, part) in parts.into_iter().enumerate() {
                    self.put(if position == 0 { "" } else { "," });
                    if position % in_a_line == 0 {
                        self.put("\n");
                        self.start_line();
                    } else {
                        self.put(" ");
                    }
                    print(self, part);
                }
                self.indent -= 1;
            }
            None => self.list(parts, print),
        }
        self.put(")");
    }

    /// The first value of a variable, which can be `{}` where no constructor would do.
    pub(super) fn initializer(&mut self, value: Value) {
        let (types, ty) = (&self.module.types, self.module.type_of(value));
        let is_zero = matches!(value.kind(), ValueKind::Const(id) if self.module.constants.kind(id) == ConstKind::Zero);
        let is_unwieldy =
            || types.scalar_count(ty) > 256 || matches!(types.as_array(ty), Some((_, Length::Specialized(_))));
        if is_zero && self.dialect.is_vulkan() && is_unwieldy() {
            self.require(Feature::NullInitializers);
            self.put("{}");
        } else {
            self.value(value, Precedence::Conditional);
        }
    }

    pub(super) fn number(&mut self, number: Number) -> Precedence {
        self.require_arithmetic(Type::scalar(number.scalar));
        let (value, suffix) = (number.integer(), suffix(number.scalar));
        match number.scalar {
            Scalar::Bool => put!(self, "{}", value != 0),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => return self.float(number),
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => {
                self.construct(Type::scalar(number.scalar), [value], |this, value| put!(this, "{value}"))
            }
            // The literal of the least number would be one too large.
            scalar if value == -1 << (scalar.bits() - 1) => {
                put!(self, "{}{suffix} - 1{suffix}", value + 1);
                return Precedence::Sum;
            }
            _ if value < 0 => {
                put!(self, "{value}{suffix}");
                return Precedence::Prefix;
            }
            _ if value > i32::MAX.into() => put!(self, "{value:#X}{suffix}"),
            _ => put!(self, "{value}{suffix}"),
        }
        Precedence::Postfix
    }

    /// A number that stands for its bits.
    pub(super) fn mask(&mut self, number: Number) -> Precedence {
        if number.scalar.bits() < 32 || number.integer() < 16 {
            return self.number(number);
        }
        let digits = (number.bits.ilog2() as usize / 8 + 1) * 2;
        put!(self, "0x{:0digits$X}{}", number.bits, suffix(number.scalar));
        Precedence::Postfix
    }

    fn float(&mut self, number: Number) -> Precedence {
        let (value, suffix) = (number.float(), suffix(number.scalar));
        if !value.is_finite() {
            let dividend = if value.is_nan() { 0.0 } else { value.signum() };
            put!(self, "{dividend:?}{suffix} / 0.0{suffix}");
            return Precedence::Product;
        }
        let start = self.out.len();
        put!(self, "{:?}", value as f32);
        // Some compilers round twice, by way of a double.
        let reread = self.out[start..].parse().map(|double| Number::from_float(number.scalar, double));
        if reread != Ok(number) {
            self.out.truncate(start);
            put!(self, "{value:?}");
        }
        self.put(suffix);
        if value.is_sign_negative() { Precedence::Prefix } else { Precedence::Postfix }
    }
}

fn suffix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::U32 => "u",
        Scalar::I64 => "l",
        Scalar::U64 => "ul",
        Scalar::F16 => "hf",
        Scalar::F64 => "lf",
        _ => "",
    }
}
