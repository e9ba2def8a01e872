//! Semantics, and the built-ins that system values become in each stage and direction.

use shadewright_ir::{Builtin, Modes, Scalar, Stage, Type};

/// What a semantic means where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It takes a location.
    Plain,
    Target,
    Builtin(Builtin),
    /// A depth, with what it promises.
    Depth(Modes),
    Misplaced,
    Unknown,
}

/// Splits `TEXCOORD3` into its name and its index.
pub(super) fn split(semantic: &str) -> (&str, Option<u32>) {
    let name = semantic.trim_end_matches(|c: char| c.is_ascii_digit());
    (name, if name.len() == semantic.len() { Some(0) } else { semantic[name.len()..].parse().ok() })
}

pub(super) fn meaning(name: &str, stage: Stage, is_input: bool, is_patch: bool) -> Meaning {
    use Builtin::*;
    use Stage::*;
    let name = name.to_ascii_lowercase();
    let Some(name) = name.strip_prefix("sv_") else {
        let is_passed =
            !stage.has_workgroups() && (stage, is_input) != (Fragment, false) || (stage, is_input) == (Mesh, false);
        return match &*name {
            // As in Direct3D 9.
            "color" if (stage, is_input) == (Fragment, false) => Meaning::Target,
            "depth" if (stage, is_input) == (Fragment, false) => Meaning::Depth(Modes::empty()),
            _ if is_passed || stage == Fragment => Meaning::Plain,
            _ => Meaning::Misplaced,
        };
    };
    let input_of = |stages: &[Stage]| is_input && stages.contains(&stage);
    let output_of = |stages: &[Stage]| !is_input && stages.contains(&stage);
    let is_geometric = matches!(stage, Vertex | TessControl | TessEvaluation | Geometry) || output_of(&[Mesh]);
    let is_varying = is_geometric || input_of(&[Fragment]);
    let is_data = input_of(&[Vertex]) || is_patch;
    let is_last = output_of(&[Vertex, TessEvaluation, Geometry, Mesh]) || input_of(&[Fragment]);
    let is_factor = is_patch && (output_of(&[TessControl]) || input_of(&[TessEvaluation]));
    let (builtin, suits) = match name {
        "position" | "clipdistance" | "culldistance" if is_data => return Meaning::Plain,
        "position" if stage == Fragment => (FragCoord, is_input),
        "position" => (Position, is_geometric),
        "clipdistance" => (ClipDistance, is_varying),
        "culldistance" => (CullDistance, is_varying),
        "vertexid" => (VertexIndex, input_of(&[Vertex])),
        "instanceid" if is_varying && !input_of(&[Vertex]) => return Meaning::Plain,
        "instanceid" => (InstanceIndex, input_of(&[Vertex])),
        "startvertexlocation" => (BaseVertex, input_of(&[Vertex])),
        "startinstancelocation" => (BaseInstance, input_of(&[Vertex])),
        "viewid" => (ViewIndex, is_input && !matches!(stage, Compute | Task)),
        "primitiveid" => {
            (PrimitiveId, input_of(&[TessControl, TessEvaluation, Geometry, Fragment]) || output_of(&[Geometry, Mesh]))
        }
        "rendertargetarrayindex" | "viewportarrayindex" | "shadingrate" if is_geometric && !is_last => {
            return Meaning::Plain;
        }
        "rendertargetarrayindex" => (Layer, is_last),
        "viewportarrayindex" => (ViewportIndex, is_last),
        "shadingrate" => (if is_input { ShadingRate } else { PrimitiveShadingRate }, is_last),
        "outputcontrolpointid" => (InvocationId, input_of(&[TessControl])),
        "gsinstanceid" => (InvocationId, input_of(&[Geometry])),
        "domainlocation" => (TessCoord, input_of(&[TessEvaluation])),
        "tessfactor" => (TessLevelOuter, is_factor),
        "insidetessfactor" => (TessLevelInner, is_factor),
        "isfrontface" if output_of(&[Geometry]) => return Meaning::Plain,
        "isfrontface" => (FrontFacing, input_of(&[Fragment])),
        "sampleindex" => (SampleId, input_of(&[Fragment])),
        "coverage" => (SampleMask, stage == Fragment),
        "innercoverage" => (FullyCovered, input_of(&[Fragment])),
        "barycentrics" => (BaryCoord, input_of(&[Fragment])),
        "stencilref" => (FragStencilRef, output_of(&[Fragment])),
        "target" | "depth" | "depthgreaterequal" | "depthlessequal" if !output_of(&[Fragment]) => {
            return Meaning::Misplaced;
        }
        "target" => return Meaning::Target,
        "depth" => return Meaning::Depth(Modes::empty()),
        "depthgreaterequal" => return Meaning::Depth(Modes::DEPTH_GREATER),
        "depthlessequal" => return Meaning::Depth(Modes::DEPTH_LESS),
        "dispatchthreadid" => (GlobalInvocationId, is_input && stage.has_workgroups()),
        "groupid" => (WorkgroupId, is_input && stage.has_workgroups()),
        "groupthreadid" => (LocalInvocationId, is_input && stage.has_workgroups()),
        "groupindex" => (LocalInvocationIndex, is_input && stage.has_workgroups()),
        "cullprimitive" => (CullPrimitive, output_of(&[Mesh])),
        _ => return Meaning::Unknown,
    };
    if suits { Meaning::Builtin(builtin) } else { Meaning::Misplaced }
}

/// What `[[vk::builtin]]` can name.
pub(super) const NAMED_BUILTINS: [(&str, Builtin); 6] = [
    ("PointSize", Builtin::PointSize),
    ("HelperInvocation", Builtin::HelperInvocation),
    ("BaseVertex", Builtin::BaseVertex),
    ("BaseInstance", Builtin::BaseInstance),
    ("DrawIndex", Builtin::DrawIndex),
    ("DeviceIndex", Builtin::DeviceIndex),
];

pub(super) fn named_meaning(builtin: Builtin, stage: Stage, is_input: bool) -> Meaning {
    let suits = match builtin {
        // A struct that a vertex shader returns is often the next stage's input too.
        Builtin::PointSize => {
            (!stage.has_workgroups() || stage == Stage::Mesh)
                && !matches!((stage, is_input), (Stage::Vertex, true) | (Stage::Fragment, false))
        }
        Builtin::HelperInvocation => is_input && stage == Stage::Fragment,
        Builtin::DrawIndex => is_input && matches!(stage, Stage::Vertex | Stage::Task | Stage::Mesh),
        Builtin::DeviceIndex => is_input,
        _ => is_input && stage == Stage::Vertex,
    };
    if suits { Meaning::Builtin(builtin) } else { Meaning::Misplaced }
}

/// A built-in's type, as GLSL has it, and its length if it is an array of that.
pub(super) fn builtin_type(builtin: Builtin) -> (Type, Option<u32>) {
    use Builtin::*;
    let ty = match builtin {
        TessLevelOuter => return (Type::F32, Some(4)),
        TessLevelInner => return (Type::F32, Some(2)),
        SampleMask => return (Type::I32, Some(1)),
        Position | FragCoord => Type::F32.with_size(4),
        TessCoord
        | BaryCoord
        | BaryCoordNoPerspective
        | WorldRayOrigin
        | WorldRayDirection
        | ObjectRayOrigin
        | ObjectRayDirection => Type::F32.with_size(3),
        PointSize | FragDepth | RayTMin | RayTMax => Type::F32,
        FrontFacing | HelperInvocation | FullyCovered | CullPrimitive => Type::BOOL,
        GlobalInvocationId | WorkgroupId | LocalInvocationId | LaunchId | LaunchSize | PrimitiveTriangleIndices => {
            Type::U32.with_size(3)
        }
        PrimitiveLineIndices => Type::U32.with_size(2),
        LocalInvocationIndex
        | SubgroupSize
        | SubgroupInvocationId
        | IncomingRayFlags
        | HitKind
        | PrimitivePointIndices => Type::U32,
        ObjectToWorld | WorldToObject => Type::matrix(Scalar::F32, 4, 3),
        _ => Type::I32,
    };
    (ty, None)
}

/// Whether a built-in that is read without a semantic exists in a stage.
pub(crate) fn is_in_stage(builtin: Builtin, stage: Stage) -> bool {
    use Builtin::*;
    let has_hit = matches!(stage, Stage::Intersection | Stage::AnyHit | Stage::ClosestHit);
    match builtin {
        SubgroupSize | SubgroupInvocationId => true,
        PointCoord | SamplePosition => stage == Stage::Fragment,
        NumWorkgroups | NumSubgroups | SubgroupId => stage.has_workgroups(),
        LaunchId | LaunchSize => stage.is_ray_tracing(),
        WorldRayOrigin | WorldRayDirection | RayTMin | RayTMax | IncomingRayFlags | CullMask => {
            has_hit || stage == Stage::Miss
        }
        HitKind | HitTriangleVertexPositions => has_hit && stage != Stage::Intersection,
        _ => has_hit,
    }
}
