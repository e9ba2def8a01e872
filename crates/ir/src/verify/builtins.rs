//! Checks the types and directions of built-in variables.

use super::Check;
use crate::text::type_name;
use crate::{Builtin, Global, Length, Module, Scalar, Space, Stage, Type};

/// Checks a stage variable that is a built-in, or a block of them.
pub(super) fn check_builtins(module: &Module, stage: Stage, global: &Global) -> Check {
    let types = &module.types;
    let has_vertices = match stage {
        Stage::TessControl => true,
        Stage::TessEvaluation | Stage::Geometry => global.space == Space::Input,
        _ => (stage, global.space) == (Stage::Mesh, Space::Output),
    };
    if let Some(builtin) = global.io.builtin {
        let is_repeated = has_vertices && builtin.is_repeated_in(stage);
        return check(module, builtin, global.space, global.ty, is_repeated);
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
        check(module, builtin, global.space, ty, false)?;
    }
    Ok(())
}

fn check(module: &Module, builtin: Builtin, space: Space, ty: Type, is_repeated: bool) -> Check {
    let Some((element, is_array)) = shape(builtin) else { return Ok(()) };
    let (name, types) = (builtin.name(), &module.types);
    require!(direction(builtin).is_none_or(|own| own == space), "the built-in `{name}` is not an {}", space.name());
    let mut inner = Some(ty);
    for _ in 0..u32::from(is_repeated) + u32::from(is_array) {
        inner = inner.and_then(|ty| types.as_array(ty)).filter(|it| it.1 != Length::Runtime).map(|it| it.0);
    }
    let unsigned = |ty: Type| if ty.component() == Some(Scalar::I32) { ty.with_component(Scalar::U32) } else { ty };
    let suits = inner.map(unsigned) == Some(element);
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
