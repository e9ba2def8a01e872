//! What SPIR-V calls the IR's keywords. The writer looks them up, and the reader searches the same tables.

use shadewright_ir::{Builtin, CounterOp, Dim, Format, Hint, Modes, RayProperty, Scan, Space, Stage};
use spirv::{
    BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, GroupOperation, ImageFormat, LoopControl, Op as Spv,
    SelectionControl, StorageClass,
};

pub(crate) fn builtin(builtin: Builtin) -> Option<BuiltIn> {
    macro_rules! table {
        ($($same:ident)*; $($ours:ident = $theirs:ident,)*) => {
            match builtin {
                $(Builtin::$same => Some(BuiltIn::$same),)*
                $(Builtin::$ours => Some(BuiltIn::$theirs),)*
                Builtin::FragColor | Builtin::FragData | Builtin::Legacy => None,
            }
        };
    }
    table! {
        Position PointSize ClipDistance CullDistance VertexIndex InstanceIndex BaseVertex BaseInstance DrawIndex
        DeviceIndex ViewIndex PrimitiveId InvocationId Layer ViewportIndex TessLevelOuter TessLevelInner TessCoord
        PatchVertices FragCoord PointCoord FrontFacing SampleId SamplePosition SampleMask FragDepth HelperInvocation
        NumWorkgroups WorkgroupId LocalInvocationId GlobalInvocationId LocalInvocationIndex SubgroupSize NumSubgroups
        SubgroupId SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask InstanceId VertexId;
        InstanceNumber = InstanceId,
        FragStencilRef = FragStencilRefEXT, ShadingRate = ShadingRateKHR, PrimitiveShadingRate = PrimitiveShadingRateKHR,
        FullyCovered = FullyCoveredEXT,
        FragSize = FragSizeEXT, FragInvocationCount = FragInvocationCountEXT, BaryCoord = BaryCoordKHR,
        BaryCoordNoPerspective = BaryCoordNoPerspKHR, SubgroupInvocationId = SubgroupLocalInvocationId,
        PrimitivePointIndices = PrimitivePointIndicesEXT, PrimitiveLineIndices = PrimitiveLineIndicesEXT,
        PrimitiveTriangleIndices = PrimitiveTriangleIndicesEXT, CullPrimitive = CullPrimitiveEXT,
        LaunchId = LaunchIdKHR, LaunchSize = LaunchSizeKHR, InstanceCustomIndex = InstanceCustomIndexKHR,
        GeometryIndex = RayGeometryIndexKHR, WorldRayOrigin = WorldRayOriginKHR,
        WorldRayDirection = WorldRayDirectionKHR, ObjectRayOrigin = ObjectRayOriginKHR,
        ObjectRayDirection = ObjectRayDirectionKHR, RayTMin = RayTminKHR, RayTMax = RayTmaxKHR,
        IncomingRayFlags = IncomingRayFlagsKHR, HitKind = HitKindKHR, ObjectToWorld = ObjectToWorldKHR,
        WorldToObject = WorldToObjectKHR, CullMask = CullMaskKHR,
        HitTriangleVertexPositions = HitTriangleVertexPositionsKHR,
    }
}

pub(crate) fn execution_model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
    }
}

pub(crate) fn execution_mode(flag: Modes) -> Option<(Mode, Capability)> {
    use Capability::*;
    Some(match flag {
        Modes::EARLY_FRAGMENT_TESTS => (Mode::EarlyFragmentTests, Shader),
        Modes::POST_DEPTH_COVERAGE => (Mode::PostDepthCoverage, SampleMaskPostDepthCoverage),
        Modes::DEPTH_GREATER => (Mode::DepthGreater, Shader),
        Modes::DEPTH_LESS => (Mode::DepthLess, Shader),
        Modes::DEPTH_UNCHANGED => (Mode::DepthUnchanged, Shader),
        Modes::ORIGIN_LOWER_LEFT => (Mode::OriginLowerLeft, Shader),
        Modes::PIXEL_CENTER_INTEGER => (Mode::PixelCenterInteger, Shader),
        Modes::POINT_MODE => (Mode::PointMode, Tessellation),
        Modes::CLOCKWISE => (Mode::VertexOrderCw, Tessellation),
        Modes::COUNTERCLOCKWISE => (Mode::VertexOrderCcw, Tessellation),
        Modes::EQUAL_SPACING => (Mode::SpacingEqual, Tessellation),
        Modes::FRACTIONAL_EVEN_SPACING => (Mode::SpacingFractionalEven, Tessellation),
        Modes::FRACTIONAL_ODD_SPACING => (Mode::SpacingFractionalOdd, Tessellation),
        Modes::PIXEL_INTERLOCK_ORDERED => (Mode::PixelInterlockOrderedEXT, FragmentShaderPixelInterlockEXT),
        Modes::PIXEL_INTERLOCK_UNORDERED => (Mode::PixelInterlockUnorderedEXT, FragmentShaderPixelInterlockEXT),
        Modes::SAMPLE_INTERLOCK_ORDERED => (Mode::SampleInterlockOrderedEXT, FragmentShaderSampleInterlockEXT),
        Modes::SAMPLE_INTERLOCK_UNORDERED => (Mode::SampleInterlockUnorderedEXT, FragmentShaderSampleInterlockEXT),
        Modes::SHADING_RATE_INTERLOCK_ORDERED => {
            (Mode::ShadingRateInterlockOrderedEXT, FragmentShaderShadingRateInterlockEXT)
        }
        Modes::SHADING_RATE_INTERLOCK_UNORDERED => {
            (Mode::ShadingRateInterlockUnorderedEXT, FragmentShaderShadingRateInterlockEXT)
        }
        Modes::DERIVATIVE_GROUP_QUADS => (Mode::DerivativeGroupQuadsKHR, ComputeDerivativeGroupQuadsKHR),
        Modes::DERIVATIVE_GROUP_LINEAR => (Mode::DerivativeGroupLinearKHR, ComputeDerivativeGroupLinearKHR),
        Modes::QUAD_DERIVATIVES => (Mode::QuadDerivativesKHR, QuadControlKHR),
        Modes::FULL_QUADS => (Mode::RequireFullQuadsKHR, QuadControlKHR),
        Modes::MAXIMAL_RECONVERGENCE => (Mode::MaximallyReconvergesKHR, Shader),
        Modes::SUBGROUP_UNIFORM_CONTROL_FLOW => (Mode::SubgroupUniformControlFlowKHR, Shader),
        Modes::TRANSFORM_FEEDBACK => (Mode::Xfb, TransformFeedback),
        _ => return None,
    })
}

pub(crate) fn format(format: Format) -> ImageFormat {
    macro_rules! namesakes {
        ($($name:ident)*) => {
            match format {
                $(Format::$name => ImageFormat::$name,)*
                Format::Rgb10A2ui => ImageFormat::Rgb10a2ui,
            }
        };
    }
    namesakes! {
        Rgba32f Rgba16f Rg32f Rg16f R11fG11fB10f R32f R16f Rgba16 Rgb10A2 Rgba8 Rg16 Rg8 R16 R8 Rgba16Snorm Rgba8Snorm
        Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i Rg32i Rg16i Rg8i R32i R16i R8i R64i Rgba32ui Rgba16ui
        Rgba8ui Rg32ui Rg16ui Rg8ui R32ui R16ui R8ui R64ui
    }
}

pub(crate) fn ray_property_opcode(property: RayProperty) -> Spv {
    match property {
        RayProperty::TMin => Spv::RayQueryGetRayTMinKHR,
        RayProperty::Flags => Spv::RayQueryGetRayFlagsKHR,
        RayProperty::WorldOrigin => Spv::RayQueryGetWorldRayOriginKHR,
        RayProperty::WorldDirection => Spv::RayQueryGetWorldRayDirectionKHR,
        RayProperty::CandidateIsOpaque => Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        RayProperty::Kind => Spv::RayQueryGetIntersectionTypeKHR,
        RayProperty::T => Spv::RayQueryGetIntersectionTKHR,
        RayProperty::InstanceCustomIndex => Spv::RayQueryGetIntersectionInstanceCustomIndexKHR,
        RayProperty::InstanceId => Spv::RayQueryGetIntersectionInstanceIdKHR,
        RayProperty::RecordOffset => Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        RayProperty::GeometryIndex => Spv::RayQueryGetIntersectionGeometryIndexKHR,
        RayProperty::PrimitiveIndex => Spv::RayQueryGetIntersectionPrimitiveIndexKHR,
        RayProperty::Barycentrics => Spv::RayQueryGetIntersectionBarycentricsKHR,
        RayProperty::FrontFace => Spv::RayQueryGetIntersectionFrontFaceKHR,
        RayProperty::ObjectOrigin => Spv::RayQueryGetIntersectionObjectRayOriginKHR,
        RayProperty::ObjectDirection => Spv::RayQueryGetIntersectionObjectRayDirectionKHR,
        RayProperty::ObjectToWorld => Spv::RayQueryGetIntersectionObjectToWorldKHR,
        RayProperty::WorldToObject => Spv::RayQueryGetIntersectionWorldToObjectKHR,
        RayProperty::TriangleVertexPositions => Spv::RayQueryGetIntersectionTriangleVertexPositionsKHR,
    }
}

pub(crate) fn dim(dim: Dim) -> spirv::Dim {
    match dim {
        Dim::D1 => spirv::Dim::Dim1D,
        Dim::D2 => spirv::Dim::Dim2D,
        Dim::D3 => spirv::Dim::Dim3D,
        Dim::Cube => spirv::Dim::DimCube,
        Dim::Rect => spirv::Dim::DimRect,
        Dim::Buffer => spirv::Dim::DimBuffer,
        Dim::Subpass => spirv::Dim::DimSubpassData,
    }
}

pub(crate) fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Function => StorageClass::Function,
        Space::Private => StorageClass::Private,
        Space::Workgroup => StorageClass::Workgroup,
        Space::Input => StorageClass::Input,
        Space::Output => StorageClass::Output,
        Space::Storage => StorageClass::StorageBuffer,
        Space::Uniform => StorageClass::Uniform,
        Space::PushConstant => StorageClass::PushConstant,
        Space::Handle => StorageClass::UniformConstant,
        Space::Physical => StorageClass::PhysicalStorageBuffer,
        Space::Texel => StorageClass::Image,
        Space::RayPayload => StorageClass::RayPayloadKHR,
        Space::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
        Space::HitAttribute => StorageClass::HitAttributeKHR,
        Space::CallableData => StorageClass::CallableDataKHR,
        Space::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
        Space::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
        Space::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
    }
}

pub(crate) fn counter_opcode(op: CounterOp) -> Spv {
    match op {
        CounterOp::Load => Spv::AtomicLoad,
        CounterOp::Increment => Spv::AtomicIIncrement,
        CounterOp::Decrement => Spv::AtomicIDecrement,
        CounterOp::Add => Spv::AtomicIAdd,
        CounterOp::Subtract => Spv::AtomicISub,
        CounterOp::Min => Spv::AtomicUMin,
        CounterOp::Max => Spv::AtomicUMax,
        CounterOp::And => Spv::AtomicAnd,
        CounterOp::Or => Spv::AtomicOr,
        CounterOp::Xor => Spv::AtomicXor,
        CounterOp::Exchange => Spv::AtomicExchange,
        CounterOp::CompareExchange => Spv::AtomicCompareExchange,
    }
}

pub(crate) fn group_operation(scan: Scan) -> GroupOperation {
    match scan {
        Scan::Reduce => GroupOperation::Reduce,
        Scan::Inclusive => GroupOperation::InclusiveScan,
        Scan::Exclusive => GroupOperation::ExclusiveScan,
        Scan::Clustered => GroupOperation::ClusteredReduce,
    }
}

pub(crate) const SELECTION_HINTS: [(Hint, SelectionControl); 2] =
    [(Hint::Flatten, SelectionControl::FLATTEN), (Hint::DontFlatten, SelectionControl::DONT_FLATTEN)];

/// In the order of their bits, which is that of their counts. Each has the first minor version that can say it, and the
/// earlier bit that rules it out.
pub(crate) const LOOP_HINTS: [(Hint, LoopControl, u8, LoopControl); 9] = [
    (Hint::Unroll, LoopControl::UNROLL, 0, LoopControl::NONE),
    (Hint::DontUnroll, LoopControl::DONT_UNROLL, 0, LoopControl::UNROLL),
    (Hint::DependencyInfinite, LoopControl::DEPENDENCY_INFINITE, 1, LoopControl::NONE),
    (Hint::DependencyLength, LoopControl::DEPENDENCY_LENGTH, 1, LoopControl::DEPENDENCY_INFINITE),
    (Hint::MinIterations, LoopControl::MIN_ITERATIONS, 4, LoopControl::NONE),
    (Hint::MaxIterations, LoopControl::MAX_ITERATIONS, 4, LoopControl::NONE),
    (Hint::IterationMultiple, LoopControl::ITERATION_MULTIPLE, 4, LoopControl::NONE),
    (Hint::PeelCount, LoopControl::PEEL_COUNT, 4, LoopControl::DONT_UNROLL),
    (Hint::PartialCount, LoopControl::PARTIAL_COUNT, 4, LoopControl::DONT_UNROLL),
];
