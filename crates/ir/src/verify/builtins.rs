//! Checks the types, directions and stages of built-in variables.

use super::Check;
use crate::text::type_name;
use crate::{Builtin, Global, Length, Module, Scalar, Space, Stage, Type};

/// Whether a stage's variables in this space come once for each vertex.
pub(super) fn has_vertices(stage: Stage, space: Space) -> bool {
    match stage {
        Stage::TessControl => true,
        Stage::TessEvaluation | Stage::Geometry => space == Space::Input,
        _ => (stage, space) == (Stage::Mesh, Space::Output),
    }
}

/// Checks a stage variable that is a built-in, or a block of them.
pub(super) fn check_builtins(module: &Module, stage: Stage, global: &Global) -> Check {
    let types = &module.types;
    let has_vertices = has_vertices(stage, global.space);
    if let Some(builtin) = global.io.builtin {
        let is_repeated = has_vertices && builtin.is_repeated_in(stage);
        return check(module, builtin, (stage, global.space), global.ty, is_repeated);
    }
    let members = types.as_struct(types.innermost(global.ty)).map_or(&[][..], |block| &types.structs[block].members);
    let is_fed = !matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh) && !stage.is_ray_tracing();
    require!(
        is_fed || global.space != Space::Input || members.iter().any(|member| member.io.builtin.is_some()),
        "{} shaders have only built-in inputs",
        stage.description()
    );
    for (builtin, ty) in members.iter().filter_map(|member| Some((member.io.builtin?, member.ty))) {
        require!(has_vertices || types.as_array(global.ty).is_none(), "this block of built-ins cannot be an array");
        check(module, builtin, (stage, global.space), ty, false)?;
    }
    Ok(())
}

fn check(module: &Module, builtin: Builtin, (stage, space): (Stage, Space), ty: Type, is_repeated: bool) -> Check {
    let Some((element, is_array)) = shape(builtin) else { return Ok(()) };
    let (name, types) = (builtin.name(), &module.types);
    require!(direction(builtin).is_none_or(|own| own == space), "the built-in `{name}` is not an {}", space.name());
    require!(is_at_home(builtin, stage, space), "{} shaders have no {} `{name}`", stage.description(), space.name());
    let mut inner = Some(ty);
    for _ in 0..u32::from(is_repeated) + u32::from(is_array) {
        inner = inner.and_then(|ty| types.as_array(ty)).filter(|it| it.1 != Length::Runtime).map(|it| it.0);
    }
    let count = match builtin {
        Builtin::TessLevelOuter => Some(4),
        Builtin::TessLevelInner => Some(2),
        Builtin::HitTriangleVertexPositions => Some(3),
        _ => None,
    };
    let unsigned = |ty: Type| if ty.component() == Some(Scalar::I32) { ty.with_component(Scalar::U32) } else { ty };
    let suits = inner.map(unsigned) == Some(element)
        && count.is_none_or(|count| types.as_array(ty).is_some_and(|it| it.1 == Length::Fixed(count)));
    require!(suits, "the built-in `{name}` cannot have the type `{}`", type_name(module, ty));
    Ok(())
}

/// The space of one that only ever comes in, or only goes out.
fn direction(builtin: Builtin) -> Option<Space> {
    use Builtin::*;
    match builtin {
        Position | PointSize | ClipDistance | CullDistance | PrimitiveId | Layer | ViewportIndex | TessLevelOuter
        | TessLevelInner | SampleMask => None,
        FragDepth | FragStencilRef | FragColor | FragData | PrimitiveShadingRate | CullPrimitive => Some(Space::Output),
        PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices => Some(Space::Output),
        _ => Some(Space::Input),
    }
}

fn is_at_home(builtin: Builtin, stage: Stage, space: Space) -> bool {
    use {Builtin::*, Stage::*};
    let is_input = space == Space::Input;
    let makes_vertices = matches!(stage, Vertex | TessControl | TessEvaluation | Geometry | Mesh);
    let takes_vertices = matches!(stage, TessControl | TessEvaluation | Geometry);
    let is_of_hit = matches!(stage, Intersection | AnyHit | ClosestHit);
    match builtin {
        Position | PointSize if is_input => takes_vertices,
        ClipDistance | CullDistance if is_input => takes_vertices || stage == Fragment,
        PrimitiveId if is_input => takes_vertices || is_of_hit || stage == Fragment,
        Layer | ViewportIndex if is_input => stage == Fragment,
        Position | PointSize | ClipDistance | CullDistance => makes_vertices,
        Layer | ViewportIndex => makes_vertices && stage != TessControl,
        PrimitiveShadingRate => matches!(stage, Vertex | Geometry | Mesh),
        PrimitiveId => matches!(stage, Geometry | Mesh),
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance | VertexId | InstanceNumber => stage == Vertex,
        DrawIndex => matches!(stage, Vertex | Task | Mesh),
        ViewIndex => stage != Compute,
        InvocationId => matches!(stage, TessControl | Geometry),
        TessLevelOuter | TessLevelInner => stage == if is_input { TessEvaluation } else { TessControl },
        TessCoord => stage == TessEvaluation,
        PatchVertices => matches!(stage, TessControl | TessEvaluation),
        FragCoord
        | PointCoord
        | FrontFacing
        | SampleId
        | SamplePosition
        | SampleMask
        | FragDepth
        | HelperInvocation
        | FragStencilRef
        | ShadingRate
        | FragSize
        | FragInvocationCount
        | BaryCoord
        | BaryCoordNoPerspective
        | FullyCovered
        | FragColor
        | FragData => stage == Fragment,
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId | LocalInvocationIndex | NumSubgroups
        | SubgroupId => stage.has_workgroups(),
        PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices | CullPrimitive => stage == Mesh,
        LaunchId | LaunchSize => stage.is_ray_tracing(),
        InstanceId | InstanceCustomIndex | GeometryIndex | ObjectRayOrigin | ObjectRayDirection | ObjectToWorld
        | WorldToObject => is_of_hit,
        WorldRayOrigin | WorldRayDirection | RayTMin | RayTMax | IncomingRayFlags | CullMask => {
            is_of_hit || stage == Miss
        }
        HitKind | HitTriangleVertexPositions => matches!(stage, AnyHit | ClosestHit),
        DeviceIndex | SubgroupSize | SubgroupInvocationId | SubgroupEqMask | SubgroupGeMask | SubgroupGtMask
        | SubgroupLeMask | SubgroupLtMask | Legacy => true,
    }
}

/// Its type, with `u32` for integers of either sign, and whether it is an array of that.
fn shape(builtin: Builtin) -> Option<(Type, bool)> {
    use Builtin::*;
    let (floats, integers) = (|count| Type::vector(Scalar::F32, count), |count| Type::vector(Scalar::U32, count));
    let element = match builtin {
        Legacy => return None,
        FrontFacing | HelperInvocation | FullyCovered | CullPrimitive => Type::BOOL,
        PointSize | ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | FragDepth => Type::F32,
        RayTMin | RayTMax => Type::F32,
        PointCoord | SamplePosition => floats(2),
        TessCoord | BaryCoord | BaryCoordNoPerspective | HitTriangleVertexPositions => floats(3),
        WorldRayOrigin | WorldRayDirection | ObjectRayOrigin | ObjectRayDirection => floats(3),
        Position | FragCoord | FragColor | FragData => floats(4),
        ObjectToWorld | WorldToObject => Type::matrix(Scalar::F32, 4, 3),
        FragSize | PrimitiveLineIndices => integers(2),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => integers(3),
        PrimitiveTriangleIndices | LaunchId | LaunchSize => integers(3),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => integers(4),
        _ => Type::U32,
    };
    let is_array = matches!(builtin, ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask)
        || matches!(builtin, PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices)
        || matches!(builtin, HitTriangleVertexPositions | FragData);
    Some((element, is_array))
}
