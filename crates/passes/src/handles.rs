//! Removes parameters that point to uniforms, so that every use of such a uniform names it.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{
    Const, FunctionId, GlobalId, InstId, Module, Op, Param, Passing, Space, Type, Types, Value, Walker,
};

use crate::functions::{copy_function, copy_param, keep_functions};
use crate::places::{Path, access, locate};
use crate::rewrite::TooLarge;

/// An index on the way to an argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Known(Const),
    /// It becomes a parameter of this type.
    Passed(Type),
}

/// For each parameter, the uniform that it is bound to, if any.
type Bindings = Vec<Option<(GlobalId, Vec<Step>)>>;

/// Replaces each function that takes pointers to handles of the wanted types by a copy for each list of uniforms that
/// it is called with. What holds a wanted type must be wanted too.
pub fn bind_handle_parameters(module: &mut Module, is_wanted: fn(&Types, Type) -> bool) -> Result<(), TooLarge> {
    let is_bound = |module: &Module, param: &Param| {
        let ty = module[param.inst].ty;
        ty.space() == Some(Space::Handle) && is_wanted(&module.types, ty.pointee())
    };
    let goes =
        |module: &Module, id: FunctionId| module.functions[id].params.iter().any(|param| is_bound(module, param));
    if !module.functions.ids().any(|id| goes(module, id)) {
        return Ok(());
    }
    let mut heirs: IdVec<FunctionId, Vec<FunctionId>> = IdVec::default();
    module.functions.ids().for_each(|id| _ = heirs.push(if goes(module, id) { Vec::new() } else { vec![id] }));
    let mut pending: Vec<FunctionId> = heirs.iter().flatten().copied().collect();
    let mut copies = FxHashMap::<(FunctionId, Bindings), FunctionId>::default();
    let mut walker = Walker::default();
    while let Some(function) = pending.pop() {
        walker.restart(module.functions[function].body);
        while let Some(call) = walker.next_inst(module) {
            if module[call].op != Op::Call || !goes(module, module[call].callee()) {
                continue;
            }
            let callee = module[call].callee();
            let (bindings, arguments) = split_arguments(module, call, |param| is_bound(module, param));
            let key = (callee, bindings);
            let copy = match copies.get(&key) {
                Some(&known) => known,
                None => {
                    let copy = bound_copy(module, callee, &key.1)?;
                    copies.insert(key, copy);
                    heirs[callee].push(copy);
                    pending.push(copy);
                    copy
                }
            };
            module.insts[call].immediate = copy.index() as u32;
            module.insts[call].operands = module.operands.add(&arguments);
        }
    }
    keep_functions(module, heirs.iter().flatten().copied());
    Ok(())
}

/// What a call says of the uniforms that it passes, and the arguments that are left.
fn split_arguments(module: &Module, call: InstId, is_bound: impl Fn(&Param) -> bool) -> (Bindings, Vec<Value>) {
    let (mut bindings, mut arguments) = (Bindings::new(), Vec::new());
    for (param, &argument) in module.functions[module[call].callee()].params.iter().zip(module.operands_of(call)) {
        let Some((global, path)) = locate(module, argument).filter(|_| is_bound(param)) else {
            bindings.push(None);
            arguments.push(argument);
            continue;
        };
        let step = |&index: &Value| module.as_const(index).map_or(Step::Passed(module.type_of(index)), Step::Known);
        bindings.push(Some((global, path.iter().map(step).collect())));
        arguments.extend(path.into_iter().filter(|&index| module.as_const(index).is_none()));
    }
    (bindings, arguments)
}

fn bound_copy(module: &mut Module, original: FunctionId, bindings: &Bindings) -> Result<FunctionId, TooLarge> {
    copy_function(module, original, |builder, position, param, params| {
        let module = &mut *builder.module;
        let Some((global, steps)) = &bindings[position] else {
            return copy_param(module, param, module[param.inst].ty, params);
        };
        let index = |&step: &Step| match step {
            Step::Known(constant) => constant.into(),
            Step::Passed(ty) => {
                let index = Param { passing: Passing::Value, memory: Default::default(), ..param };
                copy_param(module, index, ty, params)
            }
        };
        let path: Path = steps.iter().map(index).collect();
        access(builder, *global, &path)
    })
}
