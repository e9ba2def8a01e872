//! Built-in variables: their numbers, and the capabilities that they need in each stage and version.

use shadewright_ir::{Builtin, Stage};
use spirv::{Capability, Decoration, Word};

use super::{Target, Writer};
use crate::spelling;

impl Writer<'_> {
    pub(super) fn decorate_builtin(&mut self, target: Target, builtin: Builtin) {
        let Some(number) = spelling::builtin(builtin) else {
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
