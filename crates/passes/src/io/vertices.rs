//! The numbers of vertices and instances, which each API counts in its own way.

use shadewright_ir::{Builtin, GlobalId, Module, Op, Scalar, Stage, Type};

use crate::globals::{Successors, builtin_input, globals_where, redirect};
use crate::rewrite::{Outcome, TooLarge};

/// Reads one built-in input of vertex shaders from another, to which `base` may apply the base instance.
pub(crate) fn read_instead(
    module: &mut Module,
    old: Builtin,
    (new, name): (Builtin, &str),
    base: Option<Op>,
) -> Result<(), TooLarge> {
    let mut successors = Successors::default();
    for id in globals_where(module, |global| global.io.builtin == Some(old)) {
        let inputs = [(new, name)].into_iter().chain(base.map(|_| (Builtin::BaseInstance, "gl_BaseInstance")));
        // GLSL's are signed, whatever they stand in for.
        let ty = Type::I32;
        successors.insert(
            id,
            inputs.map(|(builtin, name)| builtin_input(module, Stage::Vertex, builtin, name, ty)).collect(),
        );
    }
    redirect(module, &successors, &mut |builder, used| {
        let scalar = builder.module.globals[used.global].ty.component().unwrap_or(Scalar::I32);
        let load = |&input: &GlobalId| {
            let value = builder.load(input.into());
            builder.convert(value, scalar)
        };
        let values: Vec<_> = successors[&used.global].iter().map(load).collect();
        Outcome::Replace(base.map_or(values[0], |op| builder.emit(op, builder.type_of(values[0]), &values)))
    })
}
