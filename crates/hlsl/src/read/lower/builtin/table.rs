//! The names of the intrinsics.

use shadewright_ir::{Builtin, Op, Scan, semantics};

use super::Domain::{self, *};
use super::addresses::Vulkan;
use super::bits::Bits;
use super::linear::Linear;
use super::math::Math;
use super::memory::Atomic;
use super::rays::Ray;
use super::stages::OfStage;
use super::waves::Wave;
use crate::read::lower::types::Base;
use crate::read::words::Unsupported;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Intrinsic {
    /// One operation on each scalar of so many arguments.
    Lanes(Op, Domain, u8),
    Math(Math),
    Linear(Linear),
    Bits(Bits),
    Atomic(Atomic),
    /// The kinds of memory, and whether the workgroup waits.
    Barrier(u32, bool),
    Wave(Wave),
    Stage(OfStage),
    Ray(Ray),
    Vulkan(Vulkan),
    Unsupported(Option<Unsupported>),
}

impl Intrinsic {
    /// Whether its first argument is a place, whose value is of no use.
    pub(crate) fn takes_place(self) -> bool {
        matches!(self, Self::Atomic(_))
    }
}

/// Whether an intrinsic or a built-in method may write one of so many arguments.
pub(crate) fn has_outputs(name: &str, is_method: bool, count: usize) -> bool {
    name.starts_with("Interlocked")
        || match name {
            "GetDimensions" | "sincos" | "modf" | "frexp" | "TraceRay" | "CallShader" => true,
            "asuint" => count == 3,
            // The last may be a status.
            _ if is_method && name.starts_with("Load") => count >= 2,
            _ => is_method && count >= 3 && (name.starts_with("Gather") || count >= 4 && name.starts_with("Sample")),
        }
}

/// The names are matched by code and listed in one string, since a table of pointers would cost at start-up.
macro_rules! intrinsics {
    ($($($name:literal)|+ => $value:expr,)*) => {
        pub(crate) fn find(name: &str) -> Option<Intrinsic> {
            use Intrinsic as I;
            use Intrinsic::Lanes;
            Some(match name {
                $($($name)|+ => $value,)*
                _ => return None,
            })
        }

        pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
            concat!($($($name, " ",)+)*).split(' ')
        }
    };
}

const DEVICE: u32 = semantics::BUFFER | semantics::IMAGE;

intrinsics! {
    "acos" => Lanes(Op::Acos, Float, 1), "asin" => Lanes(Op::Asin, Float, 1), "atan" => Lanes(Op::Atan, Float, 1),
    "atan2" => Lanes(Op::Atan2, Float, 2), "cos" => Lanes(Op::Cos, Float, 1), "cosh" => Lanes(Op::Cosh, Float, 1),
    "sin" => Lanes(Op::Sin, Float, 1), "sinh" => Lanes(Op::Sinh, Float, 1), "tan" => Lanes(Op::Tan, Float, 1),
    "tanh" => Lanes(Op::Tanh, Float, 1), "degrees" => Lanes(Op::Degrees, Float, 1),
    "radians" => Lanes(Op::Radians, Float, 1), "exp" => Lanes(Op::Exp, Float, 1), "exp2" => Lanes(Op::Exp2, Float, 1),
    "log" => Lanes(Op::Log, Float, 1), "log2" => Lanes(Op::Log2, Float, 1), "pow" => Lanes(Op::Pow, Float, 2),
    "sqrt" => Lanes(Op::Sqrt, Float, 1), "rsqrt" => Lanes(Op::InverseSqrt, Float, 1),
    "ceil" => Lanes(Op::Ceil, Float, 1), "floor" => Lanes(Op::Floor, Float, 1), "frac" => Lanes(Op::Fract, Float, 1),
    "round" => Lanes(Op::RoundEven, Float, 1), "trunc" => Lanes(Op::Trunc, Float, 1),
    "fmod" => Lanes(Op::Rem, Float, 2), "step" => Lanes(Op::Step, Float, 2), "lerp" => Lanes(Op::Mix, Float, 3),
    "smoothstep" => Lanes(Op::SmoothStep, Float, 3), "fma" => Lanes(Op::Fma, AnyFloat, 3),
    "min" => Lanes(Op::Min, Number, 2), "max" => Lanes(Op::Max, Number, 2), "clamp" => Lanes(Op::Clamp, Number, 3),
    "and" => Lanes(Op::And, Bool, 2), "or" => Lanes(Op::Or, Bool, 2),
    "reversebits" => Lanes(Op::ReverseBits, Integer, 1),

    "abs" => I::Math(Math::Abs), "sign" => I::Math(Math::Sign), "saturate" => I::Math(Math::Saturate),
    "rcp" => I::Math(Math::Reciprocal), "mad" => I::Math(Math::MultiplyAdd), "log10" => I::Math(Math::Log10),
    "ldexp" => I::Math(Math::Ldexp), "frexp" => I::Math(Math::Frexp), "modf" => I::Math(Math::Modf),
    "sincos" => I::Math(Math::SinCos), "isnan" => I::Math(Math::Test(Op::IsNan)),
    "isinf" => I::Math(Math::Test(Op::IsInf)), "isfinite" => I::Math(Math::IsFinite),
    "isnormal" => I::Math(Math::IsNormal), "all" => I::Math(Math::Reduce(Op::All)),
    "any" => I::Math(Math::Reduce(Op::Any)), "select" => I::Math(Math::Select), "lit" => I::Math(Math::Lit),
    "dst" => I::Math(Math::Dst),
    "ddx" => I::Math(Math::Derivative(Op::Ddx)), "ddy" => I::Math(Math::Derivative(Op::Ddy)),
    "ddx_coarse" => I::Math(Math::Derivative(Op::DdxCoarse)), "ddy_coarse" => I::Math(Math::Derivative(Op::DdyCoarse)),
    "ddx_fine" => I::Math(Math::Derivative(Op::DdxFine)), "ddy_fine" => I::Math(Math::Derivative(Op::DdyFine)),
    "fwidth" => I::Math(Math::Derivative(Op::Fwidth)),

    "mul" => I::Linear(Linear::Mul), "dot" => I::Linear(Linear::Dot), "cross" => I::Linear(Linear::Cross),
    "length" => I::Linear(Linear::Measure(Op::Length, 1)), "distance" => I::Linear(Linear::Measure(Op::Distance, 2)),
    "normalize" => I::Linear(Linear::Direction(Op::Normalize, 1)),
    "reflect" => I::Linear(Linear::Direction(Op::Reflect, 2)),
    "faceforward" => I::Linear(Linear::Direction(Op::FaceForward, 3)), "refract" => I::Linear(Linear::Refract),
    "determinant" => I::Linear(Linear::Determinant), "transpose" => I::Linear(Linear::Transpose),

    "asfloat" => I::Bits(Bits::As(Base::F32)), "asint" => I::Bits(Bits::As(Base::I32)),
    "asuint" => I::Bits(Bits::As(Base::U32)), "asfloat16" => I::Bits(Bits::As(Base::F16)),
    "asint16" => I::Bits(Bits::As(Base::I16)), "asuint16" => I::Bits(Bits::As(Base::U16)),
    "asdouble" => I::Bits(Bits::AsDouble), "f16tof32" => I::Bits(Bits::FromHalf), "f32tof16" => I::Bits(Bits::ToHalf),
    "countbits" => I::Bits(Bits::Count(Op::CountBits)), "firstbithigh" => I::Bits(Bits::Count(Op::FindMsb)),
    "firstbitlow" => I::Bits(Bits::Count(Op::FindLsb)), "D3DCOLORtoUBYTE4" => I::Bits(Bits::ColorToBytes),
    "msad4" => I::Bits(Bits::MaskedDifferences), "dot2add" => I::Bits(Bits::DotOfHalves),
    "dot4add_i8packed" => I::Bits(Bits::DotOfBytes(Base::I32)), "dot4add_u8packed" => I::Bits(Bits::DotOfBytes(Base::U32)),
    "pack_s8" | "pack_u8" => I::Bits(Bits::Pack(None)), "pack_clamp_s8" => I::Bits(Bits::Pack(Some([-128, 127]))),
    "pack_clamp_u8" => I::Bits(Bits::Pack(Some([0, 255]))), "unpack_s8s16" => I::Bits(Bits::Unpack(Base::I16)),
    "unpack_u8u16" => I::Bits(Bits::Unpack(Base::U16)), "unpack_s8s32" => I::Bits(Bits::Unpack(Base::I32)),
    "unpack_u8u32" => I::Bits(Bits::Unpack(Base::U32)), "AddUint64" => I::Bits(Bits::AddWide),

    "InterlockedAdd" => I::Atomic(Atomic::Update(Op::AtomicAdd)),
    "InterlockedMin" => I::Atomic(Atomic::Update(Op::AtomicMin)),
    "InterlockedMax" => I::Atomic(Atomic::Update(Op::AtomicMax)),
    "InterlockedAnd" => I::Atomic(Atomic::Update(Op::AtomicAnd)),
    "InterlockedOr" => I::Atomic(Atomic::Update(Op::AtomicOr)),
    "InterlockedXor" => I::Atomic(Atomic::Update(Op::AtomicXor)),
    "InterlockedExchange" => I::Atomic(Atomic::Update(Op::AtomicExchange)),
    "InterlockedCompareExchange" | "InterlockedCompareExchangeFloatBitwise" => I::Atomic(Atomic::CompareExchange),
    "InterlockedCompareStore" | "InterlockedCompareStoreFloatBitwise" => I::Atomic(Atomic::CompareStore),
    "GroupMemoryBarrier" => I::Barrier(semantics::WORKGROUP, false),
    "GroupMemoryBarrierWithGroupSync" => I::Barrier(semantics::WORKGROUP, true),
    "DeviceMemoryBarrier" => I::Barrier(DEVICE, false), "DeviceMemoryBarrierWithGroupSync" => I::Barrier(DEVICE, true),
    "AllMemoryBarrier" => I::Barrier(DEVICE | semantics::WORKGROUP, false),
    "AllMemoryBarrierWithGroupSync" => I::Barrier(DEVICE | semantics::WORKGROUP, true),

    "WaveGetLaneCount" => I::Wave(Wave::Input(Builtin::SubgroupSize)),
    "WaveGetLaneIndex" => I::Wave(Wave::Input(Builtin::SubgroupInvocationId)), "WaveIsFirstLane" => I::Wave(Wave::IsFirst),
    "WaveActiveAnyTrue" => I::Wave(Wave::Vote(Op::SubgroupAny)), "WaveActiveAllTrue" => I::Wave(Wave::Vote(Op::SubgroupAll)),
    "QuadAny" => I::Wave(Wave::QuadVote(Op::Or)), "QuadAll" => I::Wave(Wave::QuadVote(Op::And)),
    "WaveActiveAllEqual" => I::Wave(Wave::AllEqual), "WaveActiveBallot" => I::Wave(Wave::Ballot),
    "WaveActiveCountBits" => I::Wave(Wave::Count(Scan::Reduce)), "WavePrefixCountBits" => I::Wave(Wave::Count(Scan::Exclusive)),
    "WaveActiveSum" => I::Wave(Wave::Each(Op::SubgroupAdd, Number, Scan::Reduce as u32)),
    "WaveActiveProduct" => I::Wave(Wave::Each(Op::SubgroupMul, Number, Scan::Reduce as u32)),
    "WaveActiveMin" => I::Wave(Wave::Each(Op::SubgroupMin, Number, Scan::Reduce as u32)),
    "WaveActiveMax" => I::Wave(Wave::Each(Op::SubgroupMax, Number, Scan::Reduce as u32)),
    "WaveActiveBitAnd" => I::Wave(Wave::Each(Op::SubgroupAnd, Integer, Scan::Reduce as u32)),
    "WaveActiveBitOr" => I::Wave(Wave::Each(Op::SubgroupOr, Integer, Scan::Reduce as u32)),
    "WaveActiveBitXor" => I::Wave(Wave::Each(Op::SubgroupXor, Integer, Scan::Reduce as u32)),
    "WavePrefixSum" => I::Wave(Wave::Each(Op::SubgroupAdd, Number, Scan::Exclusive as u32)),
    "WavePrefixProduct" => I::Wave(Wave::Each(Op::SubgroupMul, Number, Scan::Exclusive as u32)),
    "WaveReadLaneFirst" => I::Wave(Wave::Each(Op::SubgroupBroadcastFirst, Any, 0)),
    "QuadReadAcrossX" => I::Wave(Wave::Each(Op::QuadSwap, Any, 0)), "QuadReadAcrossY" => I::Wave(Wave::Each(Op::QuadSwap, Any, 1)),
    "QuadReadAcrossDiagonal" => I::Wave(Wave::Each(Op::QuadSwap, Any, 2)),
    "WaveReadLaneAt" => I::Wave(Wave::From(Op::SubgroupShuffle)), "QuadReadLaneAt" => I::Wave(Wave::From(Op::QuadBroadcast)),
    "WaveMatch" => I::Wave(Wave::Match), "WaveMultiPrefixCountBits" => I::Wave(Wave::Partitioned(Op::SubgroupAdd, Bool)),
    "WaveMultiPrefixSum" => I::Wave(Wave::Partitioned(Op::SubgroupAdd, Number)),
    "WaveMultiPrefixProduct" => I::Wave(Wave::Partitioned(Op::SubgroupMul, Number)),
    "WaveMultiPrefixBitAnd" => I::Wave(Wave::Partitioned(Op::SubgroupAnd, Integer)),
    "WaveMultiPrefixBitOr" => I::Wave(Wave::Partitioned(Op::SubgroupOr, Integer)),
    "WaveMultiPrefixBitXor" => I::Wave(Wave::Partitioned(Op::SubgroupXor, Integer)),

    "clip" => I::Stage(OfStage::Clip), "IsHelperLane" => I::Stage(OfStage::IsHelper), "printf" => I::Stage(OfStage::Print),
    "EvaluateAttributeCentroid" | "EvaluateAttributeAtCentroid" => I::Stage(OfStage::Evaluate(Op::InterpolateAtCentroid)),
    "EvaluateAttributeAtSample" => I::Stage(OfStage::Evaluate(Op::InterpolateAtSample)),
    "EvaluateAttributeSnapped" => I::Stage(OfStage::Evaluate(Op::InterpolateAtOffset)),
    "GetAttributeAtVertex" => I::Stage(OfStage::Evaluate(Op::InputAtVertex)),
    "NonUniformResourceIndex" => I::Stage(OfStage::NonUniform), "CheckAccessFullyMapped" => I::Stage(OfStage::IsResident),
    "SetMeshOutputCounts" => I::Stage(OfStage::SetMeshOutputs), "DispatchMesh" => I::Stage(OfStage::DispatchMesh),

    "TraceRay" => I::Ray(Ray::Trace), "CallShader" => I::Ray(Ray::Call), "ReportHit" => I::Ray(Ray::Report),
    "IgnoreHit" => I::Ray(Ray::End(Op::IgnoreIntersection)), "AcceptHitAndEndSearch" => I::Ray(Ray::End(Op::TerminateRay)),
    "DispatchRaysIndex" => I::Ray(Ray::Input(Builtin::LaunchId)), "DispatchRaysDimensions" => I::Ray(Ray::Input(Builtin::LaunchSize)),
    "WorldRayOrigin" => I::Ray(Ray::Input(Builtin::WorldRayOrigin)), "WorldRayDirection" => I::Ray(Ray::Input(Builtin::WorldRayDirection)),
    "ObjectRayOrigin" => I::Ray(Ray::Input(Builtin::ObjectRayOrigin)), "ObjectRayDirection" => I::Ray(Ray::Input(Builtin::ObjectRayDirection)),
    "RayTMin" => I::Ray(Ray::Input(Builtin::RayTMin)), "RayTCurrent" => I::Ray(Ray::Input(Builtin::RayTMax)),
    "RayFlags" => I::Ray(Ray::Input(Builtin::IncomingRayFlags)), "HitKind" => I::Ray(Ray::Input(Builtin::HitKind)),
    "InstanceIndex" => I::Ray(Ray::Input(Builtin::InstanceId)), "InstanceID" => I::Ray(Ray::Input(Builtin::InstanceCustomIndex)),
    "PrimitiveIndex" => I::Ray(Ray::Input(Builtin::PrimitiveId)), "GeometryIndex" => I::Ray(Ray::Input(Builtin::GeometryIndex)),
    "ObjectToWorld4x3" => I::Ray(Ray::Input(Builtin::ObjectToWorld)), "WorldToObject4x3" => I::Ray(Ray::Input(Builtin::WorldToObject)),
    "ObjectToWorld" | "ObjectToWorld3x4" => I::Ray(Ray::Transposed(Builtin::ObjectToWorld)),
    "WorldToObject" | "WorldToObject3x4" => I::Ray(Ray::Transposed(Builtin::WorldToObject)),

    "ReadClock" => I::Vulkan(Vulkan::ReadClock), "RawBufferLoad" => I::Vulkan(Vulkan::Load),
    "RawBufferStore" => I::Vulkan(Vulkan::Store), "static_pointer_cast" => I::Vulkan(Vulkan::Cast { is_static: true }),
    "reinterpret_pointer_cast" => I::Vulkan(Vulkan::Cast { is_static: false }),
    "ext_execution_mode" | "ext_execution_mode_id" => I::Vulkan(Vulkan::Inline),

    "tex1D" | "tex1Dbias" | "tex1Dgrad" | "tex1Dlod" | "tex1Dproj" | "tex2D" | "tex2Dbias" | "tex2Dgrad" | "tex2Dlod"
        | "tex2Dproj" | "tex3D" | "tex3Dbias" | "tex3Dgrad" | "tex3Dlod" | "tex3Dproj" | "texCUBE" | "texCUBEbias"
        | "texCUBEgrad" | "texCUBElod" | "texCUBEproj" => I::Unsupported(Some(Unsupported::Effects)),
    "Barrier" | "GetRemainingRecursionLevels" => I::Unsupported(Some(Unsupported::WorkGraphs)),
    "abort" | "noise" | "GetRenderTargetSampleCount" | "GetRenderTargetSamplePosition" | "Process2DQuadTessFactorsAvg"
        | "Process2DQuadTessFactorsMax" | "Process2DQuadTessFactorsMin" | "ProcessIsolineTessFactors"
        | "ProcessQuadTessFactorsAvg" | "ProcessQuadTessFactorsMax" | "ProcessQuadTessFactorsMin"
        | "ProcessTriTessFactorsAvg" | "ProcessTriTessFactorsMax" | "ProcessTriTessFactorsMin" => I::Unsupported(None),
}
