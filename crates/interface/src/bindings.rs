//! Automatic sets and bindings. Resources may share a binding, so explicit ones need no check.

use shadewright_ir::{Global, Module, Type};
use smallvec::SmallVec;

use crate::free::{FreeNumbers, only};

/// Gives each resource that has none the lowest free binding of its set, in order of declaration.
pub fn assign(module: &mut Module) {
    let types = &module.types;
    let is_bound = |global: &Global| {
        global.space.is_resource()
            && !global.is_loose_uniform(types)
            && types.innermost(global.ty) != Type::ATOMIC_COUNTER
    };
    let mut is_complete = true;
    for global in module.globals.iter_mut().filter(|global| is_bound(global)) {
        global.set.get_or_insert(0);
        is_complete &= global.binding.is_some();
    }
    if is_complete {
        return;
    }
    let resources = module.globals.entries().filter(|(_, global)| is_bound(global));
    let mut resources: SmallVec<[_; 16]> = resources.map(|(id, global)| (global.set, global.binding, id)).collect();
    // In each set, those with no binding come first, in order of declaration.
    resources.sort_unstable();
    for set in resources.chunk_by(|a, b| a.0 == b.0) {
        let mut free = FreeNumbers::around(set.iter().filter_map(|&(_, binding, _)| binding.map(only)));
        for &(_, _, id) in set.iter().take_while(|(_, binding, _)| binding.is_none()) {
            module.globals[id].binding = free.take(1);
        }
    }
}
