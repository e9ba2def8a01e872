//! Removes parameters that point to globals, so that every use of such a global names it.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{
    Const, Flags, FunctionId, GlobalId, Inst, InstId, Module, Op, Param, Passing, Space, Type, Types, Value, Walker,
};

use crate::functions::{copy_function, copy_param, keep_functions};
use crate::places::Path;
use crate::rewrite::TooLarge;

/// An index on the way to an argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Known(Const),
    /// It becomes a parameter of this type, with any mark of non-uniformity.
    Passed(Type, Flags),
}

/// An `access` or a `view` on the way to an argument.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Hop {
    op: Op,
    ty: Type,
    flags: Flags,
    immediate: u32,
    steps: Vec<Step>,
}

/// For each parameter, the global that it is bound to, if any.
type Bindings = Vec<Option<(GlobalId, Vec<Hop>)>>;

/// Replaces each function that takes pointers to handles of the wanted types by a copy for each list of uniforms that
/// it is called with. What holds a wanted type must be wanted too.
pub fn bind_handle_parameters(module: &mut Module, is_wanted: fn(&Types, Type) -> bool) -> Result<(), TooLarge> {
    bind_parameters(module, &|module, param| {
        let ty = module[param.inst].ty;
        ty.space() == Some(Space::Handle) && is_wanted(&module.types, ty.pointee())
    })
}

/// Does the same for pointers into buffers and into private and workgroup variables, which WGSL can pass and the IR cannot.
pub fn bind_pointer_parameters(module: &mut Module) -> Result<(), TooLarge> {
    bind_parameters(module, &|module, param| {
        module[param.inst].ty.space().is_some_and(|space| !matches!(space, Space::Function | Space::Handle))
    })
}

fn bind_parameters(module: &mut Module, is_bound: &dyn Fn(&Module, &Param) -> bool) -> Result<(), TooLarge> {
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
        let Some((global, way)) = trace(module, argument).filter(|_| is_bound(param)) else {
            bindings.push(None);
            arguments.push(argument);
            continue;
        };
        let passed = |index| Step::Passed(module.type_of(index), module.flags_of(index) & Flags::NON_UNIFORM);
        let step = |&index: &Value| module.as_const(index).map_or(passed(index), Step::Known);
        let mut hops = Vec::<Hop>::new();
        for id in way {
            let (Inst { op, ty, flags, immediate, .. }, indices) = (module[id], &module.operands_of(id)[1..]);
            let earlier = hops.pop_if(|last| last.op == Op::Access && op == Op::Access);
            let (checked, mut steps) = earlier.map(|hop| (hop.flags, hop.steps)).unwrap_or_default();
            steps.extend(indices.iter().map(step));
            hops.push(Hop { op, ty, flags: checked | (flags & Flags::CHECKED), immediate, steps });
            arguments.extend(indices.iter().filter(|&&index| module.as_const(index).is_none()));
        }
        bindings.push(Some((global, hops)));
    }
    (bindings, arguments)
}

/// The global that a pointer leads into, if it is one, and the instructions that lead there.
fn trace(module: &Module, mut pointer: Value) -> Option<(GlobalId, Vec<InstId>)> {
    let mut way = Vec::new();
    while let Some(id) = pointer.as_inst().filter(|&id| matches!(module[id].op, Op::Access | Op::View)) {
        way.push(id);
        pointer = module.operands_of(id)[0];
    }
    way.reverse();
    Some((pointer.as_global()?, way))
}

fn bound_copy(module: &mut Module, original: FunctionId, bindings: &Bindings) -> Result<FunctionId, TooLarge> {
    copy_function(module, original, &mut |builder, position, param, params| {
        let Some((global, hops)) = &bindings[position] else {
            return copy_param(builder.module, param, builder.module[param.inst].ty, params);
        };
        hops.iter().fold(Value::from(*global), |base, hop| {
            let index = |&step: &Step| match step {
                Step::Known(constant) => constant.into(),
                Step::Passed(ty, mark) => {
                    let index = Param { passing: Passing::Value, memory: Default::default(), ..param };
                    let index = copy_param(builder.module, index, ty, params);
                    index.as_inst().into_iter().for_each(|id| builder.module.insts[id].flags |= mark);
                    index
                }
            };
            let operands: Path = [base].into_iter().chain(hop.steps.iter().map(index)).collect();
            let id = builder.push(hop.op, hop.ty, &operands, hop.immediate);
            builder.module.insts[id].flags = hop.flags;
            id.into()
        })
    })
}
