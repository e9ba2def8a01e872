//! Built-in variables: their numbers, and the capabilities that they need in each stage and version.

use shadewright_ir::{Builtin, Stage};
use spirv::{BuiltIn, Capability, Decoration, Word};

use super::{Target, Writer};

impl Writer<'_> {
    pub(super) fn decorate_builtin(&mut self, target: Target, builtin: Builtin) {
        let Some(number) = number(builtin) else {
            self.refuse("SPIR-V has no such built-in variable");
            return;
        };
        self.decorate(target, Decoration::BuiltIn, &[number as Word]);
        if let Some(capability) = self.capability_to_declare(builtin) {
            if capability == Capability::GroupNonUniformBallot {
                self.require(Capability::GroupNonUniform);
            }
            self.require(capability);
        }
    }

    /// The members of `gl_PerVertex` may be declared freely, and need a capability only when the code names them.
    pub(super) fn use_builtin(&mut self, builtin: Builtin) {
        match (builtin, self.entry.stage) {
            (Builtin::ClipDistance, _) => self.require(Capability::ClipDistance),
            (Builtin::CullDistance, _) => self.require(Capability::CullDistance),
            (Builtin::PointSize, Stage::Geometry) => self.require(Capability::GeometryPointSize),
            (Builtin::PointSize, Stage::TessControl | Stage::TessEvaluation) => {
                self.require(Capability::TessellationPointSize);
            }
            (Builtin::FragDepth, _) => self.entry.replaces_depth = true,
            (Builtin::FragStencilRef, _) => self.entry.replaces_stencil = true,
            _ => {}
        }
    }

    /// Whether its value can change while an invocation runs.
    pub(super) fn is_volatile(&self, builtin: Builtin) -> bool {
        use Builtin::*;
        let stage = self.entry.stage;
        match builtin {
            HelperInvocation => self.is_at_least(6),
            RayTMax => stage == Stage::Intersection,
            SubgroupSize | SubgroupInvocationId | SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask
            | SubgroupLtMask => stage.is_ray_tracing() && stage != Stage::AnyHit,
            _ => false,
        }
    }

    fn capability_to_declare(&self, builtin: Builtin) -> Option<Capability> {
        use Builtin::*;
        let stage = self.entry.stage;
        let is_before_geometry = stage < Stage::Geometry;
        let subgroup = |core| if self.is_at_least(3) { core } else { Capability::SubgroupBallotKHR };
        Some(match builtin {
            BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
            DeviceIndex => Capability::DeviceGroup,
            ViewIndex => Capability::MultiView,
            PrimitiveId | Layer if stage == Stage::Fragment => Capability::Geometry,
            Layer | ViewportIndex if is_before_geometry && !self.is_at_least(5) => {
                Capability::ShaderViewportIndexLayerEXT
            }
            Layer if is_before_geometry => Capability::ShaderLayer,
            ViewportIndex if is_before_geometry => Capability::ShaderViewportIndex,
            ViewportIndex if stage != Stage::Mesh => Capability::MultiViewport,
            SampleId | SamplePosition => Capability::SampleRateShading,
            FragStencilRef => Capability::StencilExportEXT,
            ShadingRate | PrimitiveShadingRate => Capability::FragmentShadingRateKHR,
            FragSize | FragInvocationCount => Capability::FragmentDensityEXT,
            FullyCovered => Capability::FragmentFullyCoveredEXT,
            BaryCoord | BaryCoordNoPerspective => Capability::FragmentBarycentricKHR,
            NumSubgroups | SubgroupId => Capability::GroupNonUniform,
            SubgroupSize | SubgroupInvocationId => subgroup(Capability::GroupNonUniform),
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                subgroup(Capability::GroupNonUniformBallot)
            }
            CullMask => Capability::RayCullMaskKHR,
            HitTriangleVertexPositions => Capability::RayTracingPositionFetchKHR,
            _ => return None,
        })
    }
}

fn number(builtin: Builtin) -> Option<BuiltIn> {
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
