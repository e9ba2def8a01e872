//! Follows a texture or sampler between its variable and its use.

use shadewright_ir::{InstId, Module, Op, Type, Types, Value};

use crate::places::with_innermost;

/// The pointer through which a handle was loaded.
pub(crate) fn source(module: &Module, mut handle: Value) -> Value {
    while let Some(id) = handle.as_inst().filter(|&id| matches!(module[id].op, Op::Let | Op::Load)) {
        handle = module.operands_of(id)[0];
    }
    handle
}

/// The same arrays, and any pointer, around another handle.
pub(super) fn with_handle(types: &mut Types, ty: Type, handle: Type) -> Type {
    let pointee = with_innermost(types, ty.pointee(), handle);
    ty.space().map_or(pointee, |space| pointee.pointer(space))
}

/// Gives what leads from a texture or sampler to its use the type that follows from the variable's.
pub fn retype_handles(module: &mut Module) {
    let insts = module.functions.iter().flat_map(|function| module.walk(function.body));
    let is_step = |&id: &InstId| {
        matches!(module[id].op, Op::Access | Op::Load | Op::Let) && module.types.is_opaque(module[id].ty.pointee())
    };
    for id in insts.filter(is_step).collect::<Vec<_>>() {
        let (ty, handle) = (module[id].ty, module.types.innermost(module.type_of(module.operands_of(id)[0]).pointee()));
        // The handles inside a struct keep their types.
        if module.types.as_struct(handle).is_none() {
            module.insts[id].ty = with_handle(&mut module.types, ty, handle);
        }
    }
}
