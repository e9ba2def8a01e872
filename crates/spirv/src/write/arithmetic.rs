//! Pure operations: composites, conversions, arithmetic, and the functions of `GLSL.std.450`.

use shadewright_ir::{Inst, Language, Op, Scalar, Type, Value};
use spirv::{Capability, GlslStd450Op as Std, Op as Spv, PackedVectorFormat, Word};

use super::Writer;
use super::constants::scalar_of;

impl Writer<'_> {
    pub(super) fn pure(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let module = self.module;
        let ty = inst.ty;
        let first = operands.first().map_or(Type::VOID, |&operand| module.type_of(operand));
        let opcode = match inst.op {
            Op::Construct if operands.len() == 1 && first == ty => Spv::CopyObject,
            Op::Construct => Spv::CompositeConstruct,
            Op::Extract | Op::Insert | Op::Swizzle => return self.rearrange(inst, operands),
            Op::Index if first.is_vector() => Spv::VectorExtractDynamic,
            Op::Splat | Op::Convert | Op::Bitcast if !ty.is_matrix() => {
                let value = self.value(operands[0]);
                return match inst.op {
                    _ if first == ty => self.emit(Spv::CopyObject, ty, &[value]),
                    Op::Splat => self.splat(ty, value),
                    Op::Convert => self.convert(ty, scalar_of(first), value),
                    _ => self.bitcast(ty, first, value),
                };
            }
            Op::Select => {
                let ids = [operands[0], operands[1], operands[2]].map(|operand| self.value(operand));
                return self.select(ty, first, ids);
            }
            Op::Scale if ty.is_matrix() => Spv::MatrixTimesScalar,
            Op::Scale => Spv::VectorTimesScalar,
            Op::MatrixProduct if first.is_vector() => Spv::VectorTimesMatrix,
            Op::MatrixProduct if ty.is_vector() => Spv::MatrixTimesVector,
            Op::MatrixProduct => Spv::MatrixTimesMatrix,
            Op::OuterProduct => Spv::OuterProduct,
            Op::Transpose => Spv::Transpose,
            Op::IntegerDot | Op::IntegerDotAdd => return self.integer_dot(inst, operands),
            op if let Some(opcode) = lane_opcode(op, scalar_of(first)).filter(|_| !ty.is_matrix()) => opcode,
            op if (Op::Radians..=Op::Log2).contains(&op) && scalar_of(ty) == Scalar::F64 => {
                return self.refuse(format!("SPIR-V has no `{}` for 64-bit floats", op.name()));
            }
            op if let Some(function) = standard_function(op, scalar_of(first)) => {
                // In HLSL, the least or greatest of a NaN and a number is the number.
                let function = match (function, self.module.language) {
                    (Std::FMin, Language::Hlsl(_)) => Std::NMin,
                    (Std::FMax, Language::Hlsl(_)) => Std::NMax,
                    (Std::FClamp, Language::Hlsl(_)) => Std::NClamp,
                    _ => function,
                };
                return self.standard(function, ty, operands);
            }
            op => return self.refuse(format!("this `{}` has not been raised to what SPIR-V can say", op.name())),
        };
        self.emit_direct(opcode, ty, operands)
    }

    /// A function of `GLSL.std.450`.
    pub(super) fn standard(&mut self, function: Std, ty: Type, operands: &[Value]) -> Word {
        let (set, ty, mark) = (self.import("GLSL.std.450"), self.ty(ty), self.operands.len());
        self.operands.extend([set, function as Word]);
        self.gather(operands);
        self.emit_gathered(Spv::ExtInst, ty, mark)
    }

    fn integer_dot(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let is_signed = |value: Value| self.module.type_of(value).component().is_some_and(Scalar::is_signed);
        let (signs, ty) = ((is_signed(operands[0]), is_signed(operands[1])), self.module.type_of(operands[0]));
        let opcodes = match signs {
            (true, true) => [Spv::SDot, Spv::SDotAccSat],
            (false, false) => [Spv::UDot, Spv::UDotAccSat],
            _ => [Spv::SUDot, Spv::SUDotAccSat],
        };
        self.require(Capability::DotProduct);
        self.require(match (ty.rows(), ty.component()) {
            (1, _) => Capability::DotProductInput4x8BitPacked,
            (4, Some(Scalar::I8 | Scalar::U8)) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        let (result, mark) = (self.ty(inst.ty), self.gather(operands));
        if signs == (false, true) {
            self.operands.swap(mark, mark + 1);
        }
        if ty.is_scalar() {
            self.operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as Word);
        }
        self.emit_gathered(opcodes[usize::from(inst.op == Op::IntegerDotAdd)], result, mark)
    }

    fn rearrange(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let composite = self.value(operands[0]);
        match inst.op {
            Op::Extract => self.emit(Spv::CompositeExtract, inst.ty, &[composite, inst.immediate]),
            Op::Insert => {
                let part = self.value(operands[1]);
                self.emit(Spv::CompositeInsert, inst.ty, &[part, composite, inst.immediate])
            }
            _ => {
                let swizzle = inst.swizzle();
                let all = [composite, composite, swizzle.get(0), swizzle.get(1), swizzle.get(2), swizzle.get(3)];
                self.emit(Spv::VectorShuffle, inst.ty, &all[..2 + swizzle.len() as usize])
            }
        }
    }

    pub(super) fn select(&mut self, ty: Type, condition: Type, mut operands: [Word; 3]) -> Word {
        if ty.is_vector() && condition.is_scalar() && !self.is_at_least(4) {
            operands[0] = self.splat(ty.with_component(Scalar::Bool), operands[0]);
        }
        self.emit(Spv::Select, ty, &operands)
    }

    /// Converts a scalar or vector that is made of another scalar than `ty` is.
    pub(super) fn convert(&mut self, ty: Type, from: Scalar, value: Word) -> Word {
        let to = scalar_of(ty);
        if from == Scalar::Bool {
            let operands = [value, self.filled(ty, 1), self.filled(ty, 0)];
            return self.emit(Spv::Select, ty, &operands);
        }
        if to == Scalar::Bool {
            let zero = self.filled(ty.with_component(from), 0);
            return self.emit(if from.is_float() { Spv::FUnordNotEqual } else { Spv::INotEqual }, ty, &[value, zero]);
        }
        let opcode = if to.is_float() {
            by_kind(from, Spv::FConvert, Spv::ConvertSToF, Spv::ConvertUToF)
        } else if from.is_float() {
            if to.is_signed() { Spv::ConvertFToS } else { Spv::ConvertFToU }
        } else if from.bits() == to.bits() {
            Spv::Bitcast
        } else if from.is_unsigned() && to.is_unsigned() {
            Spv::UConvert
        } else if from.is_signed() || to.bits() < from.bits() {
            Spv::SConvert
        } else {
            // Only an unsigned result can be extended with zeros.
            let widened = self.emit(Spv::UConvert, ty.with_component(to.to_integer(false)), &[value]);
            return self.emit(Spv::Bitcast, ty, &[widened]);
        };
        self.emit(opcode, ty, &[value])
    }

    fn bitcast(&mut self, to: Type, from: Type, mut value: Word) -> Word {
        // If only one of the two is a number, the other is a reference.
        if to.is_numeric() != from.is_numeric() {
            let number = if to.is_numeric() { to } else { from };
            let words = Type::vector(Scalar::U32, 2);
            if number == Type::U64 {
                return self.emit(if number == to { Spv::ConvertPtrToU } else { Spv::ConvertUToPtr }, to, &[value]);
            } else if number != words {
                value = self.emit(Spv::Bitcast, words, &[value]);
            }
        }
        self.emit(Spv::Bitcast, to, &[value])
    }
}

#[inline]
pub(super) fn by_kind<T>(scalar: Scalar, float: T, signed: T, unsigned: T) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

/// The core instruction that takes an operation's own operands, where the first is made of `scalar`.
#[inline]
pub(super) fn lane_opcode(op: Op, scalar: Scalar) -> Option<Spv> {
    let pick = |float, signed, unsigned| by_kind(scalar, float, signed, unsigned);
    let either = |float, integer| pick(float, integer, integer);
    let by_sign = |signed, unsigned| pick(signed, signed, unsigned);
    Some(match op {
        Op::Negate => either(Spv::FNegate, Spv::SNegate),
        Op::Add => either(Spv::FAdd, Spv::IAdd),
        Op::Sub => either(Spv::FSub, Spv::ISub),
        Op::Mul => either(Spv::FMul, Spv::IMul),
        Op::Div => pick(Spv::FDiv, Spv::SDiv, Spv::UDiv),
        Op::Rem => pick(Spv::FRem, Spv::SRem, Spv::UMod),
        Op::Mod => pick(Spv::FMod, Spv::SMod, Spv::UMod),
        Op::Dot => Spv::Dot,
        Op::AddCarry => Spv::IAddCarry,
        Op::SubBorrow => Spv::ISubBorrow,
        Op::MulExtended => by_sign(Spv::SMulExtended, Spv::UMulExtended),
        Op::BitNot => Spv::Not,
        Op::BitAnd => Spv::BitwiseAnd,
        Op::BitOr => Spv::BitwiseOr,
        Op::BitXor => Spv::BitwiseXor,
        Op::ShiftLeft => Spv::ShiftLeftLogical,
        Op::ShiftRight => by_sign(Spv::ShiftRightArithmetic, Spv::ShiftRightLogical),
        Op::ExtractBits => by_sign(Spv::BitFieldSExtract, Spv::BitFieldUExtract),
        Op::InsertBits => Spv::BitFieldInsert,
        Op::ReverseBits => Spv::BitReverse,
        Op::CountBits => Spv::BitCount,
        Op::Not => Spv::LogicalNot,
        Op::And => Spv::LogicalAnd,
        Op::Or => Spv::LogicalOr,
        Op::Any => Spv::Any,
        Op::All => Spv::All,
        Op::Equal if scalar == Scalar::Bool => Spv::LogicalEqual,
        Op::NotEqual if scalar == Scalar::Bool => Spv::LogicalNotEqual,
        Op::Equal => either(Spv::FOrdEqual, Spv::IEqual),
        Op::NotEqual => either(Spv::FUnordNotEqual, Spv::INotEqual),
        Op::Less => pick(Spv::FOrdLessThan, Spv::SLessThan, Spv::ULessThan),
        Op::LessEqual => pick(Spv::FOrdLessThanEqual, Spv::SLessThanEqual, Spv::ULessThanEqual),
        Op::Greater => pick(Spv::FOrdGreaterThan, Spv::SGreaterThan, Spv::UGreaterThan),
        Op::GreaterEqual => pick(Spv::FOrdGreaterThanEqual, Spv::SGreaterThanEqual, Spv::UGreaterThanEqual),
        Op::IsNan => Spv::IsNan,
        Op::IsInf => Spv::IsInf,
        _ => return None,
    })
}

fn standard_function(op: Op, scalar: Scalar) -> Option<Std> {
    let pick = |float, signed, unsigned| by_kind(scalar, float, signed, unsigned);
    macro_rules! namesakes {
        ($($name:ident)*) => {
            match op {
                $(Op::$name => Std::$name,)*
                _ => return None,
            }
        };
    }
    Some(match op {
        Op::Abs => pick(Std::FAbs, Std::SAbs, Std::SAbs),
        Op::Sign => pick(Std::FSign, Std::SSign, Std::SSign),
        Op::Min => pick(Std::FMin, Std::SMin, Std::UMin),
        Op::Max => pick(Std::FMax, Std::SMax, Std::UMax),
        Op::Clamp => pick(Std::FClamp, Std::SClamp, Std::UClamp),
        Op::FindMsb => pick(Std::FindSMsb, Std::FindSMsb, Std::FindUMsb),
        Op::FindLsb => Std::FindILsb,
        Op::Mix => Std::FMix,
        Op::Modf => Std::ModfStruct,
        Op::Frexp => Std::FrexpStruct,
        Op::Inverse => Std::MatrixInverse,
        _ => namesakes! {
            Determinant Floor Ceil Trunc Round RoundEven Fract Ldexp Step SmoothStep Fma Radians Degrees Sin Cos Tan
            Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Pow Exp Exp2 Log Log2 Sqrt InverseSqrt Cross Length
            Distance Normalize FaceForward Reflect Refract PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16
            PackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16
        },
    })
}
