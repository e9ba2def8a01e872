//! Brings barriers and atomics into the forms that GLSL has plain functions for. Each then orders at least as much.

use shadewright_base::Id;
use shadewright_ir::{Builder, Function, InstId, Memory, Module, Op, Scalar, Stage, Type, Value, scope, semantics};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, locate, operands_of, reached_code, rewrite, set_operand};

use crate::language::{ALL_MEMORY, barrier_memory};

const KINDS: [u32; 3] = [semantics::WORKGROUP, semantics::BUFFER, semantics::IMAGE];
const ORDERS: u32 = semantics::ACQUIRE | semantics::RELEASE | semantics::ACQUIRE_RELEASE | semantics::VOLATILE;

pub(super) fn use_plain_functions(module: &mut Module, stage: Stage) -> Result<(), TooLarge> {
    let is_wanted = |op: Op| op.is_atomic() || matches!(op, Op::ControlBarrier | Op::MemoryBarrier);
    if module.vulkan_memory_model || !Op::ALL.iter().any(|&op| is_wanted(op) && module.may_use(op)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let op = builder.module[id].op;
        if op.is_atomic() {
            return atomic(builder, id);
        }
        let numbers = || -> Option<Vec<u32>> {
            builder.module.operands_of(id).iter().map(|&value| builder.module.as_u32(value)).collect()
        };
        match is_wanted(op).then(numbers).flatten().as_deref() {
            Some(&[scope::WORKGROUP, memory, bits]) => {
                fence(builder, stage, memory, bits & !semantics::WORKGROUP);
                let (memory, bits) = barrier_memory(stage, false);
                push(builder, Op::ControlBarrier, &[scope::WORKGROUP, memory, bits]);
            }
            Some(&[memory, bits]) if memory != scope::SUBGROUP => fence(builder, stage, memory, bits),
            _ => return Outcome::Keep,
        }
        Outcome::Handled
    })
}

fn push(builder: &mut Builder<'_>, op: Op, numbers: &[u32]) {
    let operands: Vec<Value> = numbers.iter().map(|&number| builder.u32(number)).collect();
    builder.push(op, Type::VOID, &operands, 0);
}

fn fence(builder: &mut Builder<'_>, stage: Stage, memory: u32, bits: u32) {
    let kinds = &KINDS[usize::from(!stage.has_workgroups())..];
    let kinds: Vec<u32> = kinds.iter().copied().filter(|kind| bits & kind != 0).collect();
    if kinds.len() > 1 {
        let memory = if memory == scope::WORKGROUP && stage.has_workgroups() { memory } else { scope::DEVICE };
        push(builder, Op::MemoryBarrier, &[memory, ALL_MEMORY | semantics::ACQUIRE_RELEASE]);
    } else if let Some(kind) = kinds.first() {
        push(builder, Op::MemoryBarrier, &[scope::DEVICE, kind | semantics::ACQUIRE_RELEASE]);
    }
}

fn atomic(builder: &mut Builder<'_>, id: InstId) -> Outcome {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    let at_scope = operands.len() - if inst.op == Op::AtomicCompareExchange { 3 } else { 2 };
    let module = &*builder.module;
    if !operands[at_scope + 1..].iter().all(|&bits| module.as_u32(bits).is_some_and(|bits| bits & ORDERS == 0)) {
        return Outcome::Keep;
    }
    let ty = module.type_of(operands[0]).pointee();
    let is_read_only = |(global, _)| module.globals[global].memory.contains(Memory::READ_ONLY);
    let can_write =
        ty.component().is_some_and(Scalar::is_integer) && !locate(module, operands[0]).is_some_and(is_read_only);
    let (device, relaxed) = (builder.u32(scope::DEVICE), builder.u32(0));
    match inst.op {
        Op::AtomicLoad if can_write => {
            let zero = builder.filled(ty, 0);
            let value = builder.push(Op::AtomicOr, ty, &[operands[0], zero, device, relaxed], 0);
            builder.module.origins[value] = builder.module.origins[id];
            Outcome::Replace(value.into())
        }
        Op::AtomicStore if can_write => {
            builder.push(Op::AtomicExchange, ty, &[operands[0], operands[1], device, relaxed], 0);
            Outcome::Handled
        }
        _ => {
            (at_scope..operands.len())
                .for_each(|at| set_operand(builder, id, at, if at == at_scope { device } else { relaxed }));
            Outcome::Keep
        }
    }
}

/// GLSL begins and ends an interlock only at the top of `main`. One that is anywhere else is widened to the whole shader.
pub(super) fn widen_interlock(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::BeginInterlock) && !module.may_use(Op::EndInterlock) {
        return Ok(());
    }
    let main = module.entry_points[0].function;
    let Function { name, span, body, .. } = module.functions[main];
    let is_interlock = |module: &Module, id: InstId| matches!(module[id].op, Op::BeginInterlock | Op::EndInterlock);
    let mut all = reached_code(module, &[module.setup.as_slice(), &[main]].concat());
    all.retain(|&id| is_interlock(module, id));
    let mut before_end = module.walk(body).take_while(|id| Some(id) != all.last());
    if all.is_empty()
        || all.len() == 2
            && all.iter().all(|id| module.regions[body].contains(id))
            && before_end.all(|id| module[id].op != Op::Return)
    {
        return Ok(());
    }
    drop(before_end);
    rewrite(module, |builder, id| if is_interlock(builder.module, id) { Outcome::Handled } else { Outcome::Keep })?;
    let mut builder = Builder::new(module);
    let open = builder.open();
    for (op, immediate) in [(Op::BeginInterlock, 0), (Op::Call, main.index() as u32), (Op::EndInterlock, 0)] {
        builder.push(op, Type::VOID, &[], immediate);
    }
    let body = builder.close(open);
    module.entry_points[0].function = module.functions.push(Function { body, ..Function::new(name, span, Type::VOID) });
    Ok(())
}
