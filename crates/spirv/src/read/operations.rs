//! The instructions that are one operation of the IR each, and the one function that reads them all.
//!
//! SPIR-V puts signedness in the opcode and lets the types say anything; the IR takes it from the types.

use shadewright_ir::{Op, Pattern, Rule, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;
use spirv::{GlslStd450Op as Std, Op as Spv, Word};

use super::Reader;
use crate::binary::Outcome;

/// How an instruction reads its integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Any,
    Signed,
    Unsigned,
}

pub(super) type Row = (Op, Sign);

/// Defines a function from SPIR-V's names to rows: first those that the IR shares, then the others by their sign.
macro_rules! table {
    ($(#[$meta:meta])* $function:ident($theirs:ident): $($same:ident)*;
     $($sign:ident { $($($name:ident)|+ => $op:ident,)* })*) => {
        $(#[$meta])*
        #[inline]
        pub(super) fn $function(op: $theirs) -> Option<Row> {
            Some(match op {
                $($theirs::$same => (Op::$same, Sign::Any),)*
                $($($($theirs::$name)|+ => (Op::$op, Sign::$sign),)*)*
                _ => return None,
            })
        }
    };
}

table! {
    /// Those with a result whose operands are the IR's.
    core(Spv): Dot Any All IsNan IsInf Fwidth FwidthFine FwidthCoarse;
    Any {
        FNegate | SNegate => Negate, FAdd | IAdd => Add, FSub | ISub => Sub, FMul | IMul => Mul, FDiv => Div,
        FRem => Rem, FMod => Mod, VectorTimesScalar | MatrixTimesScalar => Scale,
        Not => BitNot, BitwiseAnd => BitAnd, BitwiseOr => BitOr, BitwiseXor => BitXor, ShiftLeftLogical => ShiftLeft,
        BitFieldInsert => InsertBits, BitReverse => ReverseBits, BitCount => CountBits,
        LogicalNot => Not, LogicalAnd => And, LogicalOr => Or,
        LogicalEqual | IEqual | FOrdEqual => Equal, LogicalNotEqual | INotEqual | FUnordNotEqual => NotEqual,
        FOrdLessThan => Less, FOrdLessThanEqual => LessEqual, FOrdGreaterThan => Greater,
        FOrdGreaterThanEqual => GreaterEqual,
        DPdx => Ddx, DPdy => Ddy, DPdxFine => DdxFine, DPdyFine => DdyFine, DPdxCoarse => DdxCoarse,
        DPdyCoarse => DdyCoarse, IsHelperInvocationEXT => IsHelperInvocation, ImageSparseTexelsResident => TexelsResident,
        SubgroupAllKHR => SubgroupAll, SubgroupAnyKHR => SubgroupAny, SubgroupAllEqualKHR => SubgroupAllEqual,
        SubgroupBallotKHR => SubgroupBallot, SubgroupReadInvocationKHR => SubgroupBroadcast,
        SubgroupFirstInvocationKHR => SubgroupBroadcastFirst, GroupNonUniformQuadAllKHR => QuadAll,
        GroupNonUniformQuadAnyKHR => QuadAny,
        ReportIntersectionKHR => ReportIntersection, RayQueryProceedKHR => RayQueryProceed, ReadClockKHR => ReadClock,
        ExpectKHR => Expect,
    }
    Signed {
        SDiv => Div, SRem => Rem, SMod => Mod, SMulExtended => MulExtended, ShiftRightArithmetic => ShiftRight,
        BitFieldSExtract => ExtractBits, SLessThan => Less, SLessThanEqual => LessEqual, SGreaterThan => Greater,
        SGreaterThanEqual => GreaterEqual,
    }
    Unsigned {
        UDiv => Div, UMod => Rem, UMulExtended => MulExtended, IAddCarry => AddCarry, ISubBorrow => SubBorrow,
        ShiftRightLogical => ShiftRight, BitFieldUExtract => ExtractBits, ULessThan => Less, ULessThanEqual => LessEqual,
        UGreaterThan => Greater, UGreaterThanEqual => GreaterEqual, ConvertUToAccelerationStructureKHR => SceneAt,
    }
}

table! {
    without_result(Spv): EmitVertex EndPrimitive;
    Any {
        DemoteToHelperInvocation => Demote, BeginInvocationInterlockEXT => BeginInterlock,
        EndInvocationInterlockEXT => EndInterlock, SetMeshOutputsEXT => SetMeshOutputs, TraceRayKHR => TraceRay,
        ExecuteCallableKHR => ExecuteCallable, RayQueryInitializeKHR => RayQueryInitialize,
        RayQueryTerminateKHR => RayQueryTerminate, RayQueryGenerateIntersectionKHR => RayQueryGenerate,
        RayQueryConfirmIntersectionKHR => RayQueryConfirm, AssumeTrueKHR => Assume,
    }
}

/// Those with no result whose operands are the IR's.
pub(super) fn statement(op: Spv) -> Option<Op> {
    without_result(op).map(|(op, _)| op)
}

table! {
    /// Those whose first operand is a scope.
    subgroup(Spv): ;
    Any {
        GroupNonUniformElect => SubgroupElect, GroupNonUniformAll => SubgroupAll, GroupNonUniformAny => SubgroupAny,
        GroupNonUniformAllEqual => SubgroupAllEqual, GroupNonUniformBroadcast => SubgroupBroadcast,
        GroupNonUniformBroadcastFirst => SubgroupBroadcastFirst, GroupNonUniformBallot => SubgroupBallot,
        GroupNonUniformInverseBallot => SubgroupInverseBallot, GroupNonUniformBallotBitExtract => SubgroupBallotBit,
        GroupNonUniformBallotBitCount => SubgroupBallotCount, GroupNonUniformBallotFindLSB => SubgroupBallotLsb,
        GroupNonUniformBallotFindMSB => SubgroupBallotMsb, GroupNonUniformShuffle => SubgroupShuffle,
        GroupNonUniformShuffleXor => SubgroupShuffleXor, GroupNonUniformShuffleUp => SubgroupShuffleUp,
        GroupNonUniformShuffleDown => SubgroupShuffleDown, GroupNonUniformRotateKHR => SubgroupRotate,
        GroupNonUniformIAdd | GroupNonUniformFAdd => SubgroupAdd, GroupNonUniformIMul | GroupNonUniformFMul => SubgroupMul,
        GroupNonUniformFMin => SubgroupMin, GroupNonUniformFMax => SubgroupMax,
        GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => SubgroupAnd,
        GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => SubgroupOr,
        GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => SubgroupXor,
        GroupNonUniformQuadBroadcast => QuadBroadcast, GroupNonUniformQuadSwap => QuadSwap,
    }
    Signed { GroupNonUniformSMin => SubgroupMin, GroupNonUniformSMax => SubgroupMax, }
    Unsigned { GroupNonUniformUMin => SubgroupMin, GroupNonUniformUMax => SubgroupMax, }
}

table! {
    atomic(Spv): AtomicLoad AtomicStore AtomicAnd AtomicOr AtomicXor AtomicExchange AtomicCompareExchange;
    Any {
        AtomicIAdd | AtomicFAddEXT | AtomicISub | AtomicIIncrement | AtomicIDecrement => AtomicAdd,
        AtomicFMinEXT => AtomicMin, AtomicFMaxEXT => AtomicMax,
    }
    Signed { AtomicSMin => AtomicMin, AtomicSMax => AtomicMax, }
    Unsigned { AtomicUMin => AtomicMin, AtomicUMax => AtomicMax, }
}

table! {
    /// The functions of `GLSL.std.450`.
    standard(Std):
    Floor Ceil Trunc Round RoundEven Fract Ldexp Step SmoothStep Fma Radians Degrees Sin Cos Tan Asin Acos Atan Atan2
    Sinh Cosh Tanh Asinh Acosh Atanh Pow Exp Exp2 Log Log2 Sqrt InverseSqrt Cross Length Distance Normalize FaceForward
    Reflect Refract PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8
    UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16 InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset;
    Any {
        FAbs => Abs, FSign => Sign, FMin => Min, FMax => Max, FClamp => Clamp, FMix => Mix, FindILsb => FindLsb,
        ModfStruct => Modf, FrexpStruct => Frexp,
    }
    Signed { SAbs => Abs, SSign => Sign, SMin => Min, SMax => Max, SClamp => Clamp, FindSMsb => FindMsb, }
    Unsigned { UMin => Min, UMax => Max, UClamp => Clamp, FindUMsb => FindMsb, }
}

impl Reader<'_> {
    /// Reads an operation by the patterns in its row. `ty` is the type that the module gives its result.
    pub(super) fn typed(&mut self, (op, sign): Row, ty: Type, ids: &[Word], immediate: u32) -> Outcome<Value> {
        let Rule::Typed { operands: patterns, result, .. } = op.row().rule else {
            unreachable!("its row has patterns")
        };
        let (mut operands, mut t) = (SmallVec::<[Value; 8]>::new(), None);
        for (position, &id) in ids.iter().enumerate() {
            let pattern = patterns.get(position).copied().unwrap_or(Pattern::Fixed);
            let is_place = matches!(pattern, Pattern::Pointer | Pattern::PointerToT);
            let value = if is_place { self.pointer(id)? } else { self.value(id)? };
            let own = self.type_of(value);
            operands.push(match pattern {
                Pattern::T => self.conform(value, *t.get_or_insert_with(|| common_type(own, sign, ty)))?,
                Pattern::PointerToT => {
                    t = Some(own.pointee());
                    value
                }
                Pattern::Lane => self.conform(value, t.unwrap_or(ty).with_size(1))?,
                Pattern::Fixed => self.conform(value, Type::U32)?,
                Pattern::Is(exact) => self.conform(value, exact)?,
                _ => value,
            });
        }
        let t = t.unwrap_or_else(|| common_type(ty, Sign::Unsigned, ty));
        let second = match result {
            Pattern::Twice => t,
            Pattern::WithExponent => t.with_component(Scalar::I32),
            _ => return self.op_with(op, result_type(result, t), &operands, immediate),
        };
        let pair = self.builder.module.types.intern(TypeKind::Pair(t, second));
        let pair = self.op(op, pair, &operands)?;
        self.reshape(pair, ty)
    }
}

/// The type in which an instruction works, from those of its first operand and its result.
#[inline]
fn common_type(operand: Type, sign: Sign, result: Type) -> Type {
    let Some(scalar) = operand.component().filter(|scalar| scalar.is_integer()) else { return operand };
    let is_signed = match (sign, result.component()) {
        (Sign::Any, Some(own)) if own.is_integer() => own.is_signed(),
        (Sign::Any, _) => scalar.is_signed(),
        _ => sign == Sign::Signed,
    };
    operand.with_component(scalar.to_integer(is_signed))
}

#[inline]
fn result_type(pattern: Pattern, t: Type) -> Type {
    match pattern {
        Pattern::Lane if t.is_numeric() => t.with_size(1),
        Pattern::Bools => t.with_component(Scalar::Bool),
        Pattern::I32s => t.with_component(Scalar::I32),
        Pattern::Is(exact) => exact,
        _ => t,
    }
}
