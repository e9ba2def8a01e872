//! Follows `NonUniformResourceIndex` through variables, parameters and results. Writers follow it only within an
//! expression, and an index that has lost its mark may reach the wrong resource.

use shadewright_base::IdVec;
use shadewright_ir::{Flags, FunctionId, InstId, Module, Op, Space, Value, ValueKind};

/// Each round takes a mark through one more call or backward step. Wrappers are not this deep.
const ROUNDS: usize = 32;

pub(super) fn follow_non_uniform_indices(module: &mut Module) {
    if !module.insts.iter().any(|inst| inst.flags.contains(Flags::NON_UNIFORM)) {
        return;
    }
    let code: Vec<(FunctionId, InstId)> = module
        .functions
        .entries()
        .flat_map(|(id, function)| module.walk(function.body).map(move |inst| (id, inst)))
        .collect();
    let (mut varies, mut results) =
        (IdVec::filled(false, module.insts.len()), IdVec::filled(false, module.functions.len()));
    for _ in 0..ROUNDS {
        let mut has_grown = false;
        for &(function, id) in &code {
            let (inst, operands) = (module[id], module.operands_of(id));
            let is_varying = |&value: &Value| {
                module.flags_of(value).contains(Flags::NON_UNIFORM) || value.as_inst().is_some_and(|id| varies[id])
            };
            let mut reached: Vec<Value> = Vec::new();
            match inst.op {
                Op::Store if is_varying(&operands[1]) => reached.push(module.root_of(operands[0])),
                Op::Var if operands.iter().any(is_varying) => reached.push(id.into()),
                Op::Return if operands.iter().any(is_varying) => {
                    has_grown |= !std::mem::replace(&mut results[function], true)
                }
                Op::Call => {
                    for (param, argument) in module.functions[inst.callee()].params.iter().zip(operands) {
                        reached.extend(is_varying(argument).then_some(Value::from(param.inst)));
                        let is_written = module.type_of(*argument).space().is_some() && is_varying(&param.inst.into());
                        reached.extend(is_written.then(|| module.root_of(*argument)));
                    }
                    reached.extend(results[inst.callee()].then_some(Value::from(id)));
                }
                // What is read from a resource is data again.
                Op::Load if !is_own(module, operands[0]) => {}
                Op::Alias => {}
                _ => varies[id] = operands.iter().any(is_varying),
            }
            has_grown |= reached.into_iter().fold(false, |has_grown, value| mark(module, value) | has_grown);
        }
        if !has_grown {
            return;
        }
    }
}

fn is_own(module: &Module, value: Value) -> bool {
    module.type_of(value).space().is_none_or(|space| matches!(space, Space::Function | Space::Private))
}

/// Tells whether the mark is new.
fn mark(module: &mut Module, value: Value) -> bool {
    let is_new = is_own(module, value) && !module.flags_of(value).contains(Flags::NON_UNIFORM);
    match value.kind() {
        ValueKind::Inst(id) if is_new => module.insts[id].flags |= Flags::NON_UNIFORM,
        ValueKind::Global(id) if is_new => module.globals[id].flags |= Flags::NON_UNIFORM,
        _ => return false,
    }
    true
}
