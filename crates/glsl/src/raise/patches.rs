//! The arrays of a patch's vertices. In GLSL the inputs have a size of the driver's choosing, and an output is written
//! only at the very words `[gl_InvocationID]`.

use shadewright_base::Diagnostics;
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{Builder, Builtin, Global, InstId, Module, Op, Space, Stage, Type, Value};
use shadewright_passes::Stop;
use shadewright_passes::tools::{Outcome, load_builtin, locate, part_of, rewrite, set_operand};

/// Far more than any driver has.
const MOST_VERTICES: u32 = 256;

pub(super) fn index_vertices(module: &mut Module, stage: Stage, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    if !matches!(stage, Stage::TessControl | Stage::TessEvaluation) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let (module, op) = (&*builder.module, builder.module[id].op);
        let place = matches!(op, Op::Load | Op::Store).then(|| locate(module, module.operands_of(id)[0])).flatten();
        let Some((global, mut path)) = place else { return Outcome::Keep };
        let Global { space, ty, io, .. } = module.globals[global];
        // The built-ins of vertices are in blocks by now.
        if !is_per_vertex_array(stage, space, io.flags) || io.builtin.is_some() || module.types.as_array(ty).is_none() {
            return Outcome::Keep;
        }
        match (op, space, path.first()) {
            (Op::Load, Space::Input, None) if module.types.part_count(ty).is_none_or(|count| count > MOST_VERTICES) => {
                diagnostics.error(module.origins[id].span, format!("a patch has at most {MOST_VERTICES} vertices"));
            }
            (Op::Load, Space::Input, None) => return Outcome::Replace(load_each(builder, global.into(), ty)),
            (Op::Store, _, Some(&index)) if is_own_number(module, index) => {
                path[0] = load_builtin(builder, stage, Builtin::InvocationId, "gl_InvocationID", Type::I32);
                let pointer = part_of(builder, global.into(), &path);
                set_operand(builder, id, 0, pointer);
            }
            (Op::Store, ..) => {
                let message = "in GLSL, an invocation can write only the vertex `gl_InvocationID`";
                diagnostics.error(module.origins[id].span, message);
            }
            _ => {}
        }
        Outcome::Keep
    })?;
    Stop::if_refused(diagnostics)
}

fn load_each(builder: &mut Builder<'_>, array: Value, ty: Type) -> Value {
    let length = builder.module.types.part_count(ty);
    let element = |index: u32| {
        let index = builder.i32(index as i32);
        let pointer = part_of(builder, array, &[index]);
        builder.load(pointer)
    };
    let elements: Vec<Value> = (0..length.unwrap_or(0)).map(element).collect();
    builder.emit(Op::Construct, ty, &elements)
}

fn is_own_number(module: &Module, index: Value) -> bool {
    let is_copy = |id: &InstId| matches!(module[*id].op, Op::Let | Op::Convert | Op::Bitcast);
    let sources = std::iter::successors(index.as_inst(), |id| {
        Some(*id).filter(is_copy).and_then(|id| module.operands_of(id)[0].as_inst())
    });
    let load = sources.last().filter(|&id| module[id].op == Op::Load);
    let global = load.and_then(|id| module.operands_of(id)[0].as_global());
    global.is_some_and(|global| module.globals[global].io.builtin == Some(Builtin::InvocationId))
}
