//! The built-in functions that constant expressions can call.

use shadewright_base::Span;
use shadewright_ir::{self as ir, Number, Op, Scalar, Type, TypeKind};
use smallvec::SmallVec;

use crate::language::Compound;
use crate::read::lower::Lowerer;
use crate::read::lower::expr::{Call, Operand};
use crate::read::types::{ABSTRACT_FLOAT, ABSTRACT_INT, Member, StageIo, Struct, Ty, Usage, is_abstract};

fn real(number: Number) -> f64 {
    if number.scalar.is_float() { number.float() } else { number.integer() as f64 }
}

fn exceeds(a: Number, b: Number) -> bool {
    if a.scalar.is_float() { a.float() > b.float() } else { a.integer() > b.integer() }
}

impl Lowerer<'_> {
    pub(super) fn math(&mut self, op: Op, ty: Type, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let (first, t) = (operands[0], operands[0].ty.plain());
        let scalar = t.component()?;
        match op {
            Op::Abs if scalar.is_unsigned() => return Some(first),
            Op::Any | Op::All if t.is_scalar() => return Some(first),
            Op::Cross if t.rows() != 3 => return self.no_overload(call, operands),
            Op::Determinant if t.rows() != t.columns() => return self.no_overload(call, operands),
            Op::Determinant => return self.op(op, Type::scalar(scalar), operands),
            Op::Transpose => return self.op(op, Type::matrix(scalar, t.rows(), t.columns()), operands),
            Op::Dot if scalar.is_integer() => return self.integer_dot(first, operands[1]),
            Op::Modf | Op::Frexp => return self.split(op, first),
            Op::CountBits | Op::FindLsb | Op::FindMsb => {
                let bits = self.op(op, t.with_component(Scalar::I32), operands)?;
                return self.cast(bits, scalar);
            }
            Op::Select => operands.reverse(),
            Op::Mix => operands[2] = self.splat(ty, operands[2])?,
            Op::Clamp => match self.both_known(operands[1], operands[2], exceeds) {
                Some(true) => return self.error(call.span, "the lower bound of this `clamp` is above the upper one"),
                Some(false) => {}
                None => return self.total(op, ty, operands),
            },
            Op::SmoothStep if self.both_known(first, operands[1], |a, b| a.float() == b.float()) == Some(true) => {
                return self.error(call.span, "the two edges of this `smoothstep` are equal");
            }
            Op::ExtractBits | Op::InsertBits => {
                let &[.., offset, count] = &*operands else { return None };
                match self.both_known(offset, count, |offset, count| offset.bits + count.bits > 32) {
                    Some(true) => return self.error(call.span, "the offset and the count come to more than 32 bits"),
                    Some(false) => {}
                    None => return self.total(op, ty, operands),
                }
            }
            Op::Ldexp => {
                let most = match scalar {
                    Scalar::F16 => 16.0,
                    Scalar::F32 => 128.0,
                    _ => 1024.0,
                };
                if self.known_lanes(operands[1]).is_some_and(|lanes| lanes.iter().any(|&lane| real(lane) > most)) {
                    return self.error(self.span(call.arguments[1]), format!("this exponent is at most {most}"));
                }
            }
            _ => {}
        }
        self.op(op, ty, operands)
    }

    /// If two operands are known, whether something holds of any pair of their lanes.
    fn both_known(&self, a: Operand, b: Operand, holds: fn(Number, Number) -> bool) -> Option<bool> {
        Some(self.known_lanes(a)?.into_iter().zip(self.known_lanes(b)?).any(|(a, b)| holds(a, b)))
    }

    /// Joins the components of a vector by an operation.
    fn reduce(&mut self, op: Op, vector: Operand) -> Option<Operand> {
        let mut result = self.lane(vector, 0)?;
        for lane in 1..vector.ty.plain().rows() {
            let next = self.lane(vector, lane)?;
            result = self.op(op, result.ty, &[result, next])?;
        }
        Some(result)
    }

    fn integer_dot(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        let products = self.op(Op::Mul, a.ty, &[a, b])?;
        self.reduce(Op::Add, products)
    }

    /// `modf` or `frexp`.
    fn split(&mut self, op: Op, operand: Operand) -> Option<Operand> {
        let t = operand.ty.plain();
        let second = if op == Op::Frexp { t.with_component(Scalar::I32) } else { t };
        let pair = self.builder.module.types.intern(TypeKind::Pair(t, second));
        let pair = self.op(op, pair, &[operand])?;
        let mut parts =
            [self.op_with(Op::Extract, t.into(), &[pair], 0)?, self.op_with(Op::Extract, second.into(), &[pair], 1)?];
        if op == Op::Frexp && t.component() == Some(ABSTRACT_FLOAT) {
            parts[1] = self.cast(parts[1], ABSTRACT_INT)?;
        }
        let ty = self.result_struct(op, t);
        self.op(Op::Construct, ty, &parts)
    }

    /// The struct that `modf`, `frexp` or `atomicCompareExchangeWeak` returns for a type.
    pub(in crate::read::lower) fn result_struct(&mut self, op: Op, t: Type) -> Ty {
        if let Some(&known) = self.results.get(&(op, t)) {
            return known;
        }
        let scalar = t.component().unwrap_or(Scalar::F32);
        let exponent = t.with_component(if is_abstract(scalar) { ABSTRACT_INT } else { Scalar::I32 });
        let members = match op {
            Op::Modf => [("fract", t), ("whole", t)],
            Op::Frexp => [("fract", t), ("exp", exponent)],
            _ => [("old_value", t), ("exchanged", Type::BOOL)],
        };
        let shape = if t.is_vector() { format!("vec{}_", t.rows()) } else { String::new() };
        let name =
            format!("{}_result_{shape}{}", op.name(), if is_abstract(scalar) { "abstract" } else { scalar.name() });
        let (module, span) = (&mut *self.builder.module, Span::NONE);
        let (name, members) = (module.names.intern(&name), members.map(|(name, ty)| (module.names.intern(name), ty)));
        let in_ir = members.map(|(name, ty)| ir::Member::new(Some(name), span, ty)).into();
        let in_ir = module.types.add_struct(ir::Struct { name: Some(name), members: in_ir, ..ir::Struct::default() });
        let members =
            members.map(|(name, ty)| Member { name, span, ty: ty.into(), align: None, io: StageIo::default() });
        let definition = Struct { name, members: members.into(), result_of: Some((op, t)), usage: Usage::default() };
        let ty = self.types.add_struct(definition, in_ir);
        self.results.insert((op, t), ty);
        ty
    }

    pub(super) fn compound(
        &mut self,
        compound: Compound,
        ty: Type,
        call: &Call<'_>,
        operands: &[Operand],
    ) -> Option<Operand> {
        let (first, t) = (operands[0], operands[0].ty.plain());
        let (scalar, signed) = (ty.component()?, t.with_component(Scalar::I32));
        match compound {
            Compound::Saturate => {
                let bounds = [0, 1].map(|bound| self.filled(ty, bound));
                self.op(Op::Clamp, ty, &[first, bounds[0], bounds[1]])
            }
            Compound::LeadingZeros => {
                let (bits, top) = (self.cast(first, Scalar::U32)?, self.filled(signed, 31));
                let highest = self.op(Op::FindMsb, signed, &[bits])?;
                let count = self.op(Op::Sub, signed, &[top, highest])?;
                self.cast(count, scalar)
            }
            Compound::TrailingZeros => {
                let lowest = self.op(Op::FindLsb, signed, &[first])?;
                let lowest = self.cast(lowest, Scalar::U32)?;
                let width = self.filled(lowest.ty.plain(), 32);
                let count = self.op(Op::Min, lowest.ty, &[lowest, width])?;
                self.cast(count, scalar)
            }
            Compound::Quantize if scalar != Scalar::F32 => self.no_overload(call, operands),
            Compound::Quantize => self.quantize(first),
            Compound::PackedDot(scalar) => {
                let (a, b) = (self.unpack_bytes(first, scalar)?, self.unpack_bytes(operands[1], scalar)?);
                self.integer_dot(a, b)
            }
            Compound::Pack => self.pack_bytes(first),
            Compound::PackClamped => {
                let bounds = if t == signed { [-128, 127] } else { [0, 255] }.map(|bound| self.filled(t, bound));
                let clamped = self.op(Op::Clamp, t, &[first, bounds[0], bounds[1]])?;
                self.pack_bytes(clamped)
            }
            Compound::Unpack => self.unpack_bytes(first, scalar),
        }
    }

    /// By way of packing, which needs no 16-bit types.
    fn quantize(&mut self, operand: Operand) -> Option<Operand> {
        let (ty, two) = (operand.ty.plain(), Type::vector(Scalar::F32, 2));
        let mut parts = SmallVec::<[Operand; 2]>::new();
        for lane in (0..ty.rows()).step_by(2) {
            let is_alone = lane + 1 == ty.rows();
            let lanes = [
                self.lane(operand, lane)?,
                if is_alone { self.filled(Type::F32, 0) } else { self.lane(operand, lane + 1)? },
            ];
            let pair = self.op(Op::Construct, two, &lanes)?;
            let packed = self.op(Op::PackHalf2x16, Type::U32, &[pair])?;
            let rounded = self.op(Op::UnpackHalf2x16, two, &[packed])?;
            parts.push(if is_alone { self.lane(rounded, 0)? } else { rounded });
        }
        if let [whole] = parts[..] { Some(whole) } else { self.op(Op::Construct, ty, &parts) }
    }

    fn pack_bytes(&mut self, vector: Operand) -> Option<Operand> {
        let bytes = self.cast(vector, Scalar::U32)?;
        let mut word = self.lane(bytes, 0)?;
        for lane in 1..4 {
            let operands =
                [word, self.lane(bytes, lane)?, self.filled(Type::U32, 8 * lane as i32), self.filled(Type::U32, 8)];
            word = self.op(Op::InsertBits, Type::U32, &operands)?;
        }
        Some(word)
    }

    fn unpack_bytes(&mut self, word: Operand, scalar: Scalar) -> Option<Operand> {
        let (word, width) = (self.cast(word, scalar)?, self.filled(Type::U32, 8));
        let mut bytes = [word; 4];
        for (byte, offset) in bytes.iter_mut().zip([0, 8, 16, 24]) {
            let offset = self.filled(Type::U32, offset);
            *byte = self.op(Op::ExtractBits, word.ty, &[word, offset, width])?;
        }
        self.op(Op::Construct, Type::vector(scalar, 4), &bytes)
    }

    pub(super) fn bitcast(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<Operand> {
        let to = self.ty(call.template[0])?;
        self.count_arguments(call, 1)?;
        self.builder.span = call.span;
        let (given, span) = (operands[0], self.span(call.arguments[0]));
        let is_large = |lanes: SmallVec<[Number; 4]>| lanes.iter().any(|lane| lane.integer() > i32::MAX.into());
        let is_unsigned = given.ty.plain().component() == Some(ABSTRACT_INT)
            && to.plain().component() == Some(Scalar::U32)
            && self.known_lanes(given).is_some_and(is_large);
        let from =
            if is_unsigned { self.with_scalar(given, Scalar::U32, span)? } else { self.concretize(given, span)? };
        let bits = |ty: Type| {
            ty.component().filter(|&it| it != Scalar::Bool && !ty.is_matrix()).map(|it| it.bits() * ty.rows())
        };
        match bits(from.ty.plain()) {
            Some(_) if from.ty == to => Some(from),
            Some(width) if bits(to.plain()) == Some(width) => self.op(Op::Bitcast, to, &[from]),
            _ => {
                self.error(call.span, format!("{} cannot be cast to {}", self.type_name(given.ty), self.type_name(to)))
            }
        }
    }
}
