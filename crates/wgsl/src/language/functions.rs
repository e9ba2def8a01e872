//! The built-in functions: one row each, with its signature and what it becomes. The writer reads the same rows.

use shadewright_ir::{Class, Op, Scalar, Scan, Type, semantics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    /// One operation, which constant expressions can use.
    Math(Op, Signature),
    /// Several.
    Compound(Compound, Signature),
    Derivative(Op),
    /// With the operation's immediate.
    Subgroup(Op, u8, Signature),
    Lookup(Lookup),
    Query(Query),
    TextureLoad,
    TextureStore,
    Atomic(Op),
    AtomicSub,
    /// With the memory that it orders.
    Barrier(u32),
    WorkgroupUniformLoad,
    Bitcast,
    ArrayLength,
    BufferView,
    BufferArrayView,
    BufferLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compound {
    Saturate,
    LeadingZeros,
    TrailingZeros,
    Quantize,
    /// The bytes of the two words are signed, or not.
    PackedDot(Scalar),
    Pack,
    PackClamped,
    Unpack,
}

/// The functions that read a texture through a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    Sample,
    Bias,
    Compare,
    CompareLevel,
    Grad,
    Level,
    ClampToEdge,
    Gather,
    GatherCompare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    Dimensions,
    Layers,
    Levels,
    Samples,
}

/// All overloads of a function. They follow from one type `T` of the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) class: Class,
    /// Whether `T` can be abstract.
    pub(crate) takes_abstract: bool,
    params: [Param; 4],
    count: u8,
    pub(crate) result: Param,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    T,
    /// The scalar of `T`.
    Lane,
    TOrLane,
    /// A `bool`, or as many as `T` has components.
    Condition,
    /// `i32` or abstract integers, in the shape of `T`.
    Exponents,
    /// An `i32` or a `u32`.
    Integer,
    /// A scalar or vector.
    Is(Scalar, u8),
    /// As a result: one that depends on the operation.
    Other,
}

impl Signature {
    pub(crate) fn params(&self) -> &[Param] {
        &self.params[..self.count.into()]
    }

    pub(crate) const DERIVATIVE: Self = concrete(FLOATS, &[T], T);
}

impl Param {
    pub(crate) fn fixed(self) -> Option<Type> {
        if let Is(scalar, size) = self { Some(Type::vector(scalar, size as u32)) } else { None }
    }
}

use Param::*;

const LANES: Class = Class::SCALAR.union(Class::VECTOR);
const BOOLS: Class = Class::BOOL.union(LANES);
const FLOATS: Class = Class::FLOAT.union(LANES);
const INTEGERS: Class = Class::SIGNED.union(Class::UNSIGNED).union(LANES);
const NUMBERS: Class = FLOATS.union(INTEGERS);
const FLOAT_VECTORS: Class = Class::FLOAT.union(Class::VECTOR);
const MATRICES: Class = Class::FLOAT.union(Class::MATRIX);

const BOOL: Param = Is(Scalar::Bool, 1);
const U32: Param = Is(Scalar::U32, 1);
const VEC2F: Param = Is(Scalar::F32, 2);
const VEC4F: Param = Is(Scalar::F32, 4);
const VEC4I: Param = Is(Scalar::I32, 4);
const VEC4U: Param = Is(Scalar::U32, 4);

const fn concrete(class: Class, given: &[Param], result: Param) -> Signature {
    let mut params = [T; 4];
    params.split_at_mut(given.len()).0.copy_from_slice(given);
    Signature { class, takes_abstract: false, params, count: given.len() as u8, result }
}

const fn generic(class: Class, params: &[Param], result: Param) -> Signature {
    Signature { takes_abstract: true, ..concrete(class, params, result) }
}

const fn fixed(params: &[Param], result: Param) -> Signature {
    concrete(Class::empty(), params, result)
}

const ONE: Signature = generic(FLOATS, &[T], T);
const TWO: Signature = generic(FLOATS, &[T, T], T);
const THREE: Signature = generic(FLOATS, &[T, T, T], T);
const BITS: Signature = concrete(INTEGERS, &[T], T);
const NUMBER: Signature = concrete(NUMBERS, &[T], T);
const BY_ID: Signature = concrete(NUMBERS, &[T, Integer], T);
const BY_OFFSET: Signature = concrete(NUMBERS, &[T, U32], T);

/// Makes both lookups of one table. Each row, but for the `others`, is one operation of the IR.
macro_rules! functions {
    (
        math { $($math_name:literal => $math:ident, $math_signature:expr;)* }
        derivatives { $($derivative_name:literal => $derivative:ident;)* }
        atomics { $($atomic_name:literal => $atomic:ident;)* }
        subgroups { $($subgroup_name:literal => $subgroup:ident($immediate:expr), $subgroup_signature:expr;)* }
        others { $($other_name:literal => $other:expr;)* }
    ) => {
        pub(crate) fn function(name: &str) -> Option<Function> {
            Some(match name {
                $($math_name => const { Function::Math(Op::$math, $math_signature) },)*
                $($derivative_name => Function::Derivative(Op::$derivative),)*
                $($atomic_name => Function::Atomic(Op::$atomic),)*
                $($subgroup_name => const { Function::Subgroup(Op::$subgroup, $immediate as u8, $subgroup_signature) },)*
                $($other_name => const { $other },)*
                _ => return None,
            })
        }

        /// The function that is just this operation.
        pub(crate) fn function_name(op: Op, immediate: u32) -> Option<&'static str> {
            Some(match op {
                $(Op::$math => $math_name,)*
                $(Op::$derivative => $derivative_name,)*
                $(Op::$atomic => $atomic_name,)*
                $(Op::$subgroup if immediate == $immediate as u32 => $subgroup_name,)*
                _ => return None,
            })
        }
    };
}

functions! {
    math {
        "abs" => Abs, generic(NUMBERS, &[T], T);
        "acos" => Acos, ONE;
        "acosh" => Acosh, ONE;
        "all" => All, generic(BOOLS, &[T], BOOL);
        "any" => Any, generic(BOOLS, &[T], BOOL);
        "asin" => Asin, ONE;
        "asinh" => Asinh, ONE;
        "atan" => Atan, ONE;
        "atan2" => Atan2, TWO;
        "atanh" => Atanh, ONE;
        "ceil" => Ceil, ONE;
        "clamp" => Clamp, generic(NUMBERS, &[T, T, T], T);
        "cos" => Cos, ONE;
        "cosh" => Cosh, ONE;
        "countOneBits" => CountBits, BITS;
        "cross" => Cross, generic(FLOAT_VECTORS, &[T, T], T);
        "degrees" => Degrees, ONE;
        "determinant" => Determinant, generic(MATRICES, &[T], Lane);
        "distance" => Distance, generic(FLOATS, &[T, T], Lane);
        "dot" => Dot, generic(NUMBERS.difference(Class::SCALAR), &[T, T], Lane);
        "exp" => Exp, ONE;
        "exp2" => Exp2, ONE;
        "extractBits" => ExtractBits, concrete(INTEGERS, &[T, U32, U32], T);
        "faceForward" => FaceForward, generic(FLOAT_VECTORS, &[T, T, T], T);
        "firstLeadingBit" => FindMsb, BITS;
        "firstTrailingBit" => FindLsb, BITS;
        "floor" => Floor, ONE;
        "fma" => Fma, THREE;
        "fract" => Fract, ONE;
        "frexp" => Frexp, generic(FLOATS, &[T], Other);
        "insertBits" => InsertBits, concrete(INTEGERS, &[T, T, U32, U32], T);
        "inverseSqrt" => InverseSqrt, ONE;
        "ldexp" => Ldexp, generic(FLOATS, &[T, Exponents], T);
        "length" => Length, generic(FLOATS, &[T], Lane);
        "log" => Log, ONE;
        "log2" => Log2, ONE;
        "max" => Max, generic(NUMBERS, &[T, T], T);
        "min" => Min, generic(NUMBERS, &[T, T], T);
        "mix" => Mix, generic(FLOATS, &[T, T, TOrLane], T);
        "modf" => Modf, generic(FLOATS, &[T], Other);
        "normalize" => Normalize, generic(FLOAT_VECTORS, &[T], T);
        "pack2x16float" => PackHalf2x16, fixed(&[VEC2F], U32);
        "pack2x16snorm" => PackSnorm2x16, fixed(&[VEC2F], U32);
        "pack2x16unorm" => PackUnorm2x16, fixed(&[VEC2F], U32);
        "pack4x8snorm" => PackSnorm4x8, fixed(&[VEC4F], U32);
        "pack4x8unorm" => PackUnorm4x8, fixed(&[VEC4F], U32);
        "pow" => Pow, TWO;
        "radians" => Radians, ONE;
        "reflect" => Reflect, generic(FLOAT_VECTORS, &[T, T], T);
        "refract" => Refract, generic(FLOAT_VECTORS, &[T, T, Lane], T);
        "reverseBits" => ReverseBits, BITS;
        "round" => RoundEven, ONE;
        "select" => Select, generic(NUMBERS.union(BOOLS), &[T, T, Condition], T);
        "sign" => Sign, generic(FLOATS.union(Class::SIGNED), &[T], T);
        "sin" => Sin, ONE;
        "sinh" => Sinh, ONE;
        "smoothstep" => SmoothStep, THREE;
        "sqrt" => Sqrt, ONE;
        "step" => Step, TWO;
        "tan" => Tan, ONE;
        "tanh" => Tanh, ONE;
        "transpose" => Transpose, generic(MATRICES, &[T], Other);
        "trunc" => Trunc, ONE;
        "unpack2x16float" => UnpackHalf2x16, fixed(&[U32], VEC2F);
        "unpack2x16snorm" => UnpackSnorm2x16, fixed(&[U32], VEC2F);
        "unpack2x16unorm" => UnpackUnorm2x16, fixed(&[U32], VEC2F);
        "unpack4x8snorm" => UnpackSnorm4x8, fixed(&[U32], VEC4F);
        "unpack4x8unorm" => UnpackUnorm4x8, fixed(&[U32], VEC4F);
    }
    derivatives {
        "dpdx" => Ddx;
        "dpdxCoarse" => DdxCoarse;
        "dpdxFine" => DdxFine;
        "dpdy" => Ddy;
        "dpdyCoarse" => DdyCoarse;
        "dpdyFine" => DdyFine;
        "fwidth" => Fwidth;
        "fwidthCoarse" => FwidthCoarse;
        "fwidthFine" => FwidthFine;
    }
    atomics {
        "atomicAdd" => AtomicAdd;
        "atomicAnd" => AtomicAnd;
        "atomicCompareExchangeWeak" => AtomicCompareExchange;
        "atomicExchange" => AtomicExchange;
        "atomicLoad" => AtomicLoad;
        "atomicMax" => AtomicMax;
        "atomicMin" => AtomicMin;
        "atomicOr" => AtomicOr;
        "atomicStore" => AtomicStore;
        "atomicXor" => AtomicXor;
    }
    subgroups {
        "quadBroadcast" => QuadBroadcast(0), BY_ID;
        "quadSwapDiagonal" => QuadSwap(2), NUMBER;
        "quadSwapX" => QuadSwap(0), NUMBER;
        "quadSwapY" => QuadSwap(1), NUMBER;
        "subgroupAdd" => SubgroupAdd(Scan::Reduce), NUMBER;
        "subgroupAll" => SubgroupAll(0), fixed(&[BOOL], BOOL);
        "subgroupAnd" => SubgroupAnd(Scan::Reduce), BITS;
        "subgroupAny" => SubgroupAny(0), fixed(&[BOOL], BOOL);
        "subgroupBallot" => SubgroupBallot(0), fixed(&[BOOL], VEC4U);
        "subgroupBroadcast" => SubgroupBroadcast(0), BY_ID;
        "subgroupBroadcastFirst" => SubgroupBroadcastFirst(0), NUMBER;
        "subgroupElect" => SubgroupElect(0), fixed(&[], BOOL);
        "subgroupExclusiveAdd" => SubgroupAdd(Scan::Exclusive), NUMBER;
        "subgroupExclusiveMul" => SubgroupMul(Scan::Exclusive), NUMBER;
        "subgroupInclusiveAdd" => SubgroupAdd(Scan::Inclusive), NUMBER;
        "subgroupInclusiveMul" => SubgroupMul(Scan::Inclusive), NUMBER;
        "subgroupMax" => SubgroupMax(Scan::Reduce), NUMBER;
        "subgroupMin" => SubgroupMin(Scan::Reduce), NUMBER;
        "subgroupMul" => SubgroupMul(Scan::Reduce), NUMBER;
        "subgroupOr" => SubgroupOr(Scan::Reduce), BITS;
        "subgroupShuffle" => SubgroupShuffle(0), BY_ID;
        "subgroupShuffleDown" => SubgroupShuffleDown(0), BY_OFFSET;
        "subgroupShuffleUp" => SubgroupShuffleUp(0), BY_OFFSET;
        "subgroupShuffleXor" => SubgroupShuffleXor(0), BY_OFFSET;
        "subgroupXor" => SubgroupXor(Scan::Reduce), BITS;
    }
    others {
        "arrayLength" => Function::ArrayLength;
        "atomicSub" => Function::AtomicSub;
        "bitcast" => Function::Bitcast;
        "bufferArrayView" => Function::BufferArrayView;
        "bufferLength" => Function::BufferLength;
        "bufferView" => Function::BufferView;
        "countLeadingZeros" => Function::Compound(Compound::LeadingZeros, BITS);
        "countTrailingZeros" => Function::Compound(Compound::TrailingZeros, BITS);
        "dot4I8Packed" => Function::Compound(Compound::PackedDot(Scalar::I32), fixed(&[U32, U32], Is(Scalar::I32, 1)));
        "dot4U8Packed" => Function::Compound(Compound::PackedDot(Scalar::U32), fixed(&[U32, U32], U32));
        "pack4xI8" => Function::Compound(Compound::Pack, fixed(&[VEC4I], U32));
        "pack4xI8Clamp" => Function::Compound(Compound::PackClamped, fixed(&[VEC4I], U32));
        "pack4xU8" => Function::Compound(Compound::Pack, fixed(&[VEC4U], U32));
        "pack4xU8Clamp" => Function::Compound(Compound::PackClamped, fixed(&[VEC4U], U32));
        "quantizeToF16" => Function::Compound(Compound::Quantize, concrete(FLOATS, &[T], T));
        "saturate" => Function::Compound(Compound::Saturate, ONE);
        "storageBarrier" => Function::Barrier(semantics::BUFFER);
        "textureBarrier" => Function::Barrier(semantics::IMAGE);
        "textureDimensions" => Function::Query(Query::Dimensions);
        "textureGather" => Function::Lookup(Lookup::Gather);
        "textureGatherCompare" => Function::Lookup(Lookup::GatherCompare);
        "textureLoad" => Function::TextureLoad;
        "textureNumLayers" => Function::Query(Query::Layers);
        "textureNumLevels" => Function::Query(Query::Levels);
        "textureNumSamples" => Function::Query(Query::Samples);
        "textureSample" => Function::Lookup(Lookup::Sample);
        "textureSampleBaseClampToEdge" => Function::Lookup(Lookup::ClampToEdge);
        "textureSampleBias" => Function::Lookup(Lookup::Bias);
        "textureSampleCompare" => Function::Lookup(Lookup::Compare);
        "textureSampleCompareLevel" => Function::Lookup(Lookup::CompareLevel);
        "textureSampleGrad" => Function::Lookup(Lookup::Grad);
        "textureSampleLevel" => Function::Lookup(Lookup::Level);
        "textureStore" => Function::TextureStore;
        "unpack4xI8" => Function::Compound(Compound::Unpack, fixed(&[U32], VEC4I));
        "unpack4xU8" => Function::Compound(Compound::Unpack, fixed(&[U32], VEC4U));
        "workgroupBarrier" => Function::Barrier(semantics::WORKGROUP);
        "workgroupUniformLoad" => Function::WorkgroupUniformLoad;
    }
}

impl Function {
    /// Whether it is called for its effect, so that its result may be ignored.
    pub(crate) fn is_atomic_update(self) -> bool {
        matches!(self, Self::Atomic(_) | Self::AtomicSub)
    }
}
