//! Brings barriers and atomics into the forms that GLSL has plain functions for. Each then orders at least as much.

use shadewright_ir::{Builder, InstId, Memory, Module, Op, Scalar, Stage, Type, Value, scope, semantics};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, locate, operands_of, rewrite, set_operand};

const KINDS: [u32; 3] = [semantics::WORKGROUP, semantics::BUFFER, semantics::IMAGE];
const ORDERS: u32 = semantics::ACQUIRE | semantics::RELEASE | semantics::ACQUIRE_RELEASE | semantics::VOLATILE;

fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicCompareExchange).contains(&op)
}

pub(super) fn use_plain_functions(module: &mut Module, stage: Stage) -> Result<(), TooLarge> {
    let is_wanted = |op| is_atomic(op) || matches!(op, Op::ControlBarrier | Op::MemoryBarrier);
    if module.vulkan_memory_model || !Op::ALL.iter().any(|&op| is_wanted(op) && module.may_use(op)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let op = builder.module[id].op;
        if is_atomic(op) {
            return atomic(builder, id);
        }
        let numbers = || builder.module.operands_of(id).iter().map(|&value| builder.module.as_u32(value)).collect();
        match is_wanted(op).then(numbers).flatten().as_ref().map(Vec::as_slice) {
            Some(&[scope::WORKGROUP, memory, bits]) => {
                fence(builder, stage, memory, bits & !semantics::WORKGROUP);
                let ordered = semantics::WORKGROUP | semantics::ACQUIRE_RELEASE;
                let (memory, bits) =
                    if stage == Stage::TessControl { (scope::INVOCATION, 0) } else { (scope::WORKGROUP, ordered) };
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
        let all = KINDS.iter().sum::<u32>() | semantics::COUNTER;
        push(builder, Op::MemoryBarrier, &[memory, all | semantics::ACQUIRE_RELEASE]);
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
