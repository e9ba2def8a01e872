//! Helpers for the passes that read or hand on flags.

use shadewright_base::Id;
use shadewright_ir::{Builder, Flags, Module, Value};

/// Gives `flags` to the instructions that `build` makes.
pub(crate) fn with_flags<T>(builder: &mut Builder<'_>, flags: Flags, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
    let first = builder.module.insts.next_id().index();
    let result = build(builder);
    builder.module.insts.iter_mut().skip(first).for_each(|inst| inst.flags |= flags);
    result
}

/// The flags of all the members that an `access` with these operands goes through.
pub(crate) fn member_flags(module: &Module, access: &[Value]) -> Flags {
    let (mut ty, mut flags) = (module.type_of(access[0]).pointee(), Flags::empty());
    for &index in &access[1..] {
        let index = module.as_u32(index).unwrap_or(0);
        if let Some(id) = module.types.as_struct(ty) {
            flags |= module.types.structs[id].members[index as usize].flags;
        }
        ty = module.types.part(ty, index).unwrap_or(ty);
    }
    flags
}

/// Whether any instruction, global, member or function result has the flag.
pub(crate) fn is_flag_used(module: &Module, flag: Flags) -> bool {
    module.insts.iter().any(|inst| inst.flags.contains(flag))
        || module.globals.iter().any(|global| global.flags.contains(flag))
        || module.functions.iter().any(|function| function.flags.contains(flag))
        || module.types.structs.iter().flat_map(|it| &it.members).any(|member| member.flags.contains(flag))
}
