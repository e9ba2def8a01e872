//! Parts a block's type from the struct that its values have, for targets in which a block is no type.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shadewright_base::CompactSort;
use shadewright_ir::{Io, Module, Op, Space, Type};

use super::traffic::{self, Routes};
use super::{Owner, Way, through_arrays};
use crate::places::with_innermost;
use crate::rewrite::TooLarge;

/// Makes a plain struct of each block that is handled as a value. Its globals get a block with the same members, which
/// is loaded and stored member by member.
pub fn separate_block_types(module: &mut Module) -> Result<(), TooLarge> {
    let is_value = |ty: &Type| matches!(ty.space(), None | Some(Space::Function | Space::Private));
    let stored = module.insts.iter().filter(|inst| inst.op == Op::Store).map(|inst| inst.operands);
    let values = module.insts.iter().map(|inst| inst.ty).chain(stored.map(|it| module.type_of(module.operands[it][1])));
    let blocks = values.filter(is_value).map(|ty| module.types.innermost(ty.pointee()));
    let mut blocks: Vec<Type> =
        blocks.filter(|&ty| module.types.as_struct(ty).is_some_and(|id| module.types.structs[id].is_block)).collect();
    blocks.compact_sort();
    blocks.dedup();
    let mut twins = FxHashMap::<Type, (Type, Rc<Way>)>::default();
    for ty in blocks {
        let Some(id) = module.types.as_struct(ty) else { continue };
        let block = module.types.structs[id].clone();
        let ways = (0..block.members.len() as u32).map(|member| Way::Member(member, Way::Same.into()).into()).collect();
        twins.insert(ty, (module.types.add_struct(block), Way::Spread(ways).into()));
        module.types.structs[id].is_block = false;
        module.types.structs[id].members.iter_mut().for_each(|member| member.io = Io::default());
    }
    let mut routes = Routes::default();
    for id in module.globals.ids() {
        let (old, space) = (module.globals[id].ty, module.globals[id].space);
        if let Some((twin, way)) = twins.get(&module.types.innermost(old)).filter(|_| space != Space::Private) {
            routes.insert(Owner::Global(id), (old, through_arrays(module, old, way.clone())));
            module.globals[id].ty = with_innermost(&mut module.types, old, *twin);
        }
    }
    for id in module.types.references.ids() {
        let old = module.types.references[id].pointee;
        if let Some((twin, way)) = twins.get(&old) {
            routes.insert(Owner::Reference(id), (old, way.clone()));
            module.types.references[id].pointee = *twin;
        }
    }
    traffic::follow(module, &routes)
}
