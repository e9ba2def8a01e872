//! Copies a function for each list of pointer types that it is called with.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{FunctionId, InstId, Module, Op, Passing, Type, Walker};
use smallvec::SmallVec;

use crate::functions::{copy_function, copy_param};
use crate::rewrite::TooLarge;

type Signature = SmallVec<[Type; 8]>;

/// Makes each pointer argument agree in type with its parameter, by calling a copy of the function where it does not.
/// An image may have a format that the parameter lacks, and a ray query may lie in another address space.
pub fn specialize_pointer_parameters(module: &mut Module) -> Result<(), TooLarge> {
    if !module.functions.iter().flat_map(|function| &function.params).any(|param| param.passing == Passing::Pointer) {
        return Ok(());
    }
    let mut copies = FxHashMap::<(FunctionId, Signature), FunctionId>::default();
    let mut originals: IdVec<FunctionId, FunctionId> = IdVec::default();
    module.functions.ids().for_each(|function| _ = originals.push(function));
    let mut walker = Walker::default();
    let mut next = 0;
    // Copies join the end of the list, so that their own calls are seen too.
    while let Some(function) = module.functions.get(FunctionId::from_index(next)) {
        next += 1;
        walker.restart(function.body);
        while let Some(call) = walker.next_inst(module) {
            if module[call].op != Op::Call {
                continue;
            }
            let original = originals[module[call].callee()];
            let callee = match wanted_signature(module, original, call).map(|signature| (original, signature)) {
                None => original,
                Some(key) if let Some(&known) = copies.get(&key) => known,
                Some(key) => {
                    let copy = copy_function(module, original, &mut |builder, position, param, params| {
                        copy_param(builder.module, param, key.1[position], params)
                    })?;
                    originals.push(original);
                    copies.insert(key, copy);
                    copy
                }
            };
            module.insts[call].immediate = callee.index() as u32;
        }
    }
    Ok(())
}

/// The types that the parameters should have for a call, unless they have them.
fn wanted_signature(module: &Module, callee: FunctionId, call: InstId) -> Option<Signature> {
    let params = &module.functions[callee].params;
    let wanted = params.iter().zip(module.operands_of(call)).map(|(param, &argument)| match param.passing {
        Passing::Pointer => module.type_of(argument),
        _ => module[param.inst].ty,
    });
    wanted.clone().ne(params.iter().map(|param| module[param.inst].ty)).then(|| wanted.collect())
}
