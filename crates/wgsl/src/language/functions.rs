//! The built-in functions: one row each, with its signature and what it becomes.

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

pub(crate) fn function(name: &str) -> Option<Function> {
    math(name).or_else(|| bits(name)).or_else(|| resources(name)).or_else(|| collective(name))
}

fn math(name: &str) -> Option<Function> {
    const ONE: Signature = generic(FLOATS, &[T], T);
    const TWO: Signature = generic(FLOATS, &[T, T], T);
    const THREE: Signature = generic(FLOATS, &[T, T, T], T);
    let (op, signature) = match name {
        "abs" => (Op::Abs, generic(NUMBERS, &[T], T)),
        "acos" => (Op::Acos, ONE),
        "acosh" => (Op::Acosh, ONE),
        "all" => (Op::All, generic(BOOLS, &[T], BOOL)),
        "any" => (Op::Any, generic(BOOLS, &[T], BOOL)),
        "asin" => (Op::Asin, ONE),
        "asinh" => (Op::Asinh, ONE),
        "atan" => (Op::Atan, ONE),
        "atan2" => (Op::Atan2, TWO),
        "atanh" => (Op::Atanh, ONE),
        "ceil" => (Op::Ceil, ONE),
        "clamp" => (Op::Clamp, generic(NUMBERS, &[T, T, T], T)),
        "cos" => (Op::Cos, ONE),
        "cosh" => (Op::Cosh, ONE),
        "cross" => (Op::Cross, generic(FLOAT_VECTORS, &[T, T], T)),
        "degrees" => (Op::Degrees, ONE),
        "determinant" => (Op::Determinant, generic(MATRICES, &[T], Lane)),
        "distance" => (Op::Distance, generic(FLOATS, &[T, T], Lane)),
        "dot" => (Op::Dot, generic(NUMBERS.difference(Class::SCALAR), &[T, T], Lane)),
        "exp" => (Op::Exp, ONE),
        "exp2" => (Op::Exp2, ONE),
        "faceForward" => (Op::FaceForward, generic(FLOAT_VECTORS, &[T, T, T], T)),
        "floor" => (Op::Floor, ONE),
        "fma" => (Op::Fma, THREE),
        "fract" => (Op::Fract, ONE),
        "frexp" => (Op::Frexp, generic(FLOATS, &[T], Other)),
        "inverseSqrt" => (Op::InverseSqrt, ONE),
        "ldexp" => (Op::Ldexp, generic(FLOATS, &[T, Exponents], T)),
        "length" => (Op::Length, generic(FLOATS, &[T], Lane)),
        "log" => (Op::Log, ONE),
        "log2" => (Op::Log2, ONE),
        "max" => (Op::Max, generic(NUMBERS, &[T, T], T)),
        "min" => (Op::Min, generic(NUMBERS, &[T, T], T)),
        "mix" => (Op::Mix, generic(FLOATS, &[T, T, TOrLane], T)),
        "modf" => (Op::Modf, generic(FLOATS, &[T], Other)),
        "normalize" => (Op::Normalize, generic(FLOAT_VECTORS, &[T], T)),
        "pow" => (Op::Pow, TWO),
        "quantizeToF16" => return Some(Function::Compound(Compound::Quantize, concrete(FLOATS, &[T], T))),
        "radians" => (Op::Radians, ONE),
        "reflect" => (Op::Reflect, generic(FLOAT_VECTORS, &[T, T], T)),
        "refract" => (Op::Refract, generic(FLOAT_VECTORS, &[T, T, Lane], T)),
        "round" => (Op::RoundEven, ONE),
        "saturate" => return Some(Function::Compound(Compound::Saturate, ONE)),
        "select" => (Op::Select, generic(NUMBERS.union(BOOLS), &[T, T, Condition], T)),
        "sign" => (Op::Sign, generic(FLOATS.union(Class::SIGNED), &[T], T)),
        "sin" => (Op::Sin, ONE),
        "sinh" => (Op::Sinh, ONE),
        "smoothstep" => (Op::SmoothStep, THREE),
        "sqrt" => (Op::Sqrt, ONE),
        "step" => (Op::Step, TWO),
        "tan" => (Op::Tan, ONE),
        "tanh" => (Op::Tanh, ONE),
        "transpose" => (Op::Transpose, generic(MATRICES, &[T], Other)),
        "trunc" => (Op::Trunc, ONE),
        _ => return None,
    };
    Some(Function::Math(op, signature))
}

fn bits(name: &str) -> Option<Function> {
    use Compound::*;
    const ONE: Signature = concrete(INTEGERS, &[T], T);
    let (math, compound) = (Function::Math, Function::Compound);
    Some(match name {
        "bitcast" => Function::Bitcast,
        "countLeadingZeros" => compound(LeadingZeros, ONE),
        "countOneBits" => math(Op::CountBits, ONE),
        "countTrailingZeros" => compound(TrailingZeros, ONE),
        "dot4I8Packed" => compound(PackedDot(Scalar::I32), fixed(&[U32, U32], Is(Scalar::I32, 1))),
        "dot4U8Packed" => compound(PackedDot(Scalar::U32), fixed(&[U32, U32], U32)),
        "extractBits" => math(Op::ExtractBits, concrete(INTEGERS, &[T, U32, U32], T)),
        "firstLeadingBit" => math(Op::FindMsb, ONE),
        "firstTrailingBit" => math(Op::FindLsb, ONE),
        "insertBits" => math(Op::InsertBits, concrete(INTEGERS, &[T, T, U32, U32], T)),
        "pack2x16float" => math(Op::PackHalf2x16, fixed(&[VEC2F], U32)),
        "pack2x16snorm" => math(Op::PackSnorm2x16, fixed(&[VEC2F], U32)),
        "pack2x16unorm" => math(Op::PackUnorm2x16, fixed(&[VEC2F], U32)),
        "pack4x8snorm" => math(Op::PackSnorm4x8, fixed(&[VEC4F], U32)),
        "pack4x8unorm" => math(Op::PackUnorm4x8, fixed(&[VEC4F], U32)),
        "pack4xI8" => compound(Pack, fixed(&[VEC4I], U32)),
        "pack4xI8Clamp" => compound(PackClamped, fixed(&[VEC4I], U32)),
        "pack4xU8" => compound(Pack, fixed(&[VEC4U], U32)),
        "pack4xU8Clamp" => compound(PackClamped, fixed(&[VEC4U], U32)),
        "reverseBits" => math(Op::ReverseBits, ONE),
        "unpack2x16float" => math(Op::UnpackHalf2x16, fixed(&[U32], VEC2F)),
        "unpack2x16snorm" => math(Op::UnpackSnorm2x16, fixed(&[U32], VEC2F)),
        "unpack2x16unorm" => math(Op::UnpackUnorm2x16, fixed(&[U32], VEC2F)),
        "unpack4x8snorm" => math(Op::UnpackSnorm4x8, fixed(&[U32], VEC4F)),
        "unpack4x8unorm" => math(Op::UnpackUnorm4x8, fixed(&[U32], VEC4F)),
        "unpack4xI8" => compound(Unpack, fixed(&[U32], VEC4I)),
        "unpack4xU8" => compound(Unpack, fixed(&[U32], VEC4U)),
        _ => return None,
    })
}

fn resources(name: &str) -> Option<Function> {
    Some(match name {
        "arrayLength" => Function::ArrayLength,
        "atomicAdd" => Function::Atomic(Op::AtomicAdd),
        "atomicAnd" => Function::Atomic(Op::AtomicAnd),
        "atomicCompareExchangeWeak" => Function::Atomic(Op::AtomicCompareExchange),
        "atomicExchange" => Function::Atomic(Op::AtomicExchange),
        "atomicLoad" => Function::Atomic(Op::AtomicLoad),
        "atomicMax" => Function::Atomic(Op::AtomicMax),
        "atomicMin" => Function::Atomic(Op::AtomicMin),
        "atomicOr" => Function::Atomic(Op::AtomicOr),
        "atomicStore" => Function::Atomic(Op::AtomicStore),
        "atomicSub" => Function::AtomicSub,
        "atomicXor" => Function::Atomic(Op::AtomicXor),
        "bufferArrayView" => Function::BufferArrayView,
        "bufferLength" => Function::BufferLength,
        "bufferView" => Function::BufferView,
        "textureDimensions" => Function::Query(Query::Dimensions),
        "textureGather" => Function::Lookup(Lookup::Gather),
        "textureGatherCompare" => Function::Lookup(Lookup::GatherCompare),
        "textureLoad" => Function::TextureLoad,
        "textureNumLayers" => Function::Query(Query::Layers),
        "textureNumLevels" => Function::Query(Query::Levels),
        "textureNumSamples" => Function::Query(Query::Samples),
        "textureSample" => Function::Lookup(Lookup::Sample),
        "textureSampleBaseClampToEdge" => Function::Lookup(Lookup::ClampToEdge),
        "textureSampleBias" => Function::Lookup(Lookup::Bias),
        "textureSampleCompare" => Function::Lookup(Lookup::Compare),
        "textureSampleCompareLevel" => Function::Lookup(Lookup::CompareLevel),
        "textureSampleGrad" => Function::Lookup(Lookup::Grad),
        "textureSampleLevel" => Function::Lookup(Lookup::Level),
        "textureStore" => Function::TextureStore,
        _ => return None,
    })
}

fn collective(name: &str) -> Option<Function> {
    const NUMBER: Signature = concrete(NUMBERS, &[T], T);
    const BITS: Signature = concrete(INTEGERS, &[T], T);
    const BY_ID: Signature = concrete(NUMBERS, &[T, Integer], T);
    const BY_OFFSET: Signature = concrete(NUMBERS, &[T, U32], T);
    let subgroup = |op, signature| Function::Subgroup(op, 0, signature);
    let scan = |op, scan: Scan, signature| Function::Subgroup(op, scan as u8, signature);
    Some(match name {
        "dpdx" => Function::Derivative(Op::Ddx),
        "dpdxCoarse" => Function::Derivative(Op::DdxCoarse),
        "dpdxFine" => Function::Derivative(Op::DdxFine),
        "dpdy" => Function::Derivative(Op::Ddy),
        "dpdyCoarse" => Function::Derivative(Op::DdyCoarse),
        "dpdyFine" => Function::Derivative(Op::DdyFine),
        "fwidth" => Function::Derivative(Op::Fwidth),
        "fwidthCoarse" => Function::Derivative(Op::FwidthCoarse),
        "fwidthFine" => Function::Derivative(Op::FwidthFine),
        "quadBroadcast" => subgroup(Op::QuadBroadcast, BY_ID),
        "quadSwapDiagonal" => Function::Subgroup(Op::QuadSwap, 2, NUMBER),
        "quadSwapX" => Function::Subgroup(Op::QuadSwap, 0, NUMBER),
        "quadSwapY" => Function::Subgroup(Op::QuadSwap, 1, NUMBER),
        "storageBarrier" => Function::Barrier(semantics::BUFFER),
        "subgroupAdd" => scan(Op::SubgroupAdd, Scan::Reduce, NUMBER),
        "subgroupAll" => subgroup(Op::SubgroupAll, fixed(&[BOOL], BOOL)),
        "subgroupAnd" => scan(Op::SubgroupAnd, Scan::Reduce, BITS),
        "subgroupAny" => subgroup(Op::SubgroupAny, fixed(&[BOOL], BOOL)),
        "subgroupBallot" => subgroup(Op::SubgroupBallot, fixed(&[BOOL], VEC4U)),
        "subgroupBroadcast" => subgroup(Op::SubgroupBroadcast, BY_ID),
        "subgroupBroadcastFirst" => subgroup(Op::SubgroupBroadcastFirst, NUMBER),
        "subgroupElect" => subgroup(Op::SubgroupElect, fixed(&[], BOOL)),
        "subgroupExclusiveAdd" => scan(Op::SubgroupAdd, Scan::Exclusive, NUMBER),
        "subgroupExclusiveMul" => scan(Op::SubgroupMul, Scan::Exclusive, NUMBER),
        "subgroupInclusiveAdd" => scan(Op::SubgroupAdd, Scan::Inclusive, NUMBER),
        "subgroupInclusiveMul" => scan(Op::SubgroupMul, Scan::Inclusive, NUMBER),
        "subgroupMax" => scan(Op::SubgroupMax, Scan::Reduce, NUMBER),
        "subgroupMin" => scan(Op::SubgroupMin, Scan::Reduce, NUMBER),
        "subgroupMul" => scan(Op::SubgroupMul, Scan::Reduce, NUMBER),
        "subgroupOr" => scan(Op::SubgroupOr, Scan::Reduce, BITS),
        "subgroupShuffle" => subgroup(Op::SubgroupShuffle, BY_ID),
        "subgroupShuffleDown" => subgroup(Op::SubgroupShuffleDown, BY_OFFSET),
        "subgroupShuffleUp" => subgroup(Op::SubgroupShuffleUp, BY_OFFSET),
        "subgroupShuffleXor" => subgroup(Op::SubgroupShuffleXor, BY_OFFSET),
        "subgroupXor" => scan(Op::SubgroupXor, Scan::Reduce, BITS),
        "textureBarrier" => Function::Barrier(semantics::IMAGE),
        "workgroupBarrier" => Function::Barrier(semantics::WORKGROUP),
        "workgroupUniformLoad" => Function::WorkgroupUniformLoad,
        _ => return None,
    })
}

impl Function {
    /// Whether it is called for its effect, so that its result may be ignored.
    pub(crate) fn is_atomic_update(self) -> bool {
        matches!(self, Self::Atomic(_) | Self::AtomicSub)
    }
}
