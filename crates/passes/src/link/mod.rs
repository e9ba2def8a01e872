//! Reshapes a stage so that it fits its neighbours in a pipeline.

mod leaves;
pub(crate) mod liveness;
mod widen;

use shadewright_interface::Usage;
use shadewright_ir::{Global, Io, Module, Space, Stage};

pub use self::widen::widen_inputs;
use crate::functions::remove_uncalled;
use crate::globals::{Successors, globals_where, replace_globals};
use crate::rewrite::TooLarge;

/// Removes outputs that no later stage reads, and all code that then serves no purpose. One that the stage itself reads
/// becomes a private variable, unless invocations share it. The module has one entry point.
pub fn remove_outputs(module: &mut Module, is_unread: &dyn Fn(&Global) -> bool) -> Result<(), TooLarge> {
    remove_uncalled(module);
    liveness::remove_unneeded(module, is_unread)?;
    remove_uncalled(module);
    let usage = Usage::of_entry_points(module).swap_remove(0);
    let is_shared = matches!(module.entry_points[0].stage, Stage::TessControl | Stage::Mesh);
    let mut successors = Successors::default();
    for id in globals_where(module, is_unread) {
        let (types, global) = (&module.types, &mut module.globals[id]);
        let is_block = types.as_struct(types.innermost(global.ty)).is_some_and(|id| types.structs[id].is_block);
        if usage.of(id).is_none() {
            successors.insert(id, Vec::new());
        } else if !is_shared && !is_block {
            (global.space, global.io) = (Space::Private, Io::default());
        }
    }
    for id in module.insts.ids() {
        let is_private = |root| module.globals[root].space == Space::Private;
        if module[id].ty.space() == Some(Space::Output) && module.root_of(id.into()).as_global().is_some_and(is_private)
        {
            module.insts[id].ty = module[id].ty.pointee().pointer(Space::Private);
        }
    }
    let globals = &module.globals;
    module.entry_points[0].variables.retain(|&id| globals[id].space != Space::Private);
    replace_globals(module, &successors);
    Ok(())
}

/// Removes variables that the entry point does not reach.
pub fn remove_variables(module: &mut Module, is_unused: &dyn Fn(&Global) -> bool) {
    remove_uncalled(module);
    let usage = Usage::of_entry_points(module).swap_remove(0);
    let unused = globals_where(module, is_unused).into_iter().filter(|&id| usage.of(id).is_none());
    replace_globals(module, &unused.map(|id| (id, Vec::new())).collect());
}
