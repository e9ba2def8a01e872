//! Makes atomic counters the members of storage buffers.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostics};
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::{
    Builder, CounterOp, Global, GlobalId, Inst, Major, Member, Module, Op, Space, Struct, Type, Types, Value, scope,
    semantics,
};

use crate::calls::bind::bind_handle_parameters;
use crate::globals::{Namer, Successors, globals_where, redirect};
use crate::places::{Path, access, with_innermost};
use crate::rewrite::{Outcome, TooLarge, operands_of};

/// Replaces the counters of each binding N by a storage buffer `AtomicCountersN`, in which they keep their offsets.
pub fn buffer_atomic_counters(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    if module.api_is_opengl {
        order_buffers_for_counters(module);
    }
    let mut counters = globals_where(module, |global| is_counters(&module.types, global.ty));
    if counters.is_empty() {
        return Ok(());
    }
    bind_counter_parameters(module)?;
    counters.compact_sort_by_key(|&id| (module.globals[id].binding, module.globals[id].offset));
    let buffers: Vec<&[GlobalId]> =
        counters.chunk_by(|&a, &b| module.globals[a].binding == module.globals[b].binding).collect();
    let (mut namer, mut successors, mut positions) = (Namer::new(module), Successors::default(), FxHashMap::default());
    for counters in buffers {
        let Some(buffer) = declare_buffer(module, counters, &mut namer, diagnostics) else { return Ok(()) };
        successors.extend(counters.iter().map(|&id| (id, vec![buffer])));
        positions.extend(counters.iter().copied().zip(0..));
    }
    redirect(module, &successors, &mut |builder, used| {
        let path: Path = [builder.i32(positions[&used.global])].into_iter().chain(used.path).collect();
        let place = access(builder, successors[&used.global][0], &path);
        let data = operands_of(builder, used.inst);
        Outcome::Replace(atomic(builder, builder.module[used.inst], place, &data[1..]))
    })
}

/// Replaces each function that takes counters by a copy for each list of counters that it is called with.
pub fn bind_counter_parameters(module: &mut Module) -> Result<(), TooLarge> {
    bind_handle_parameters(module, is_counters)
}

fn is_counters(types: &Types, ty: Type) -> bool {
    types.innermost(ty) == Type::ATOMIC_COUNTER
}

/// Has the barriers for counters order buffers instead.
fn order_buffers_for_counters(module: &mut Module) {
    if !module.may_use(Op::MemoryBarrier) && !module.may_use(Op::ControlBarrier) {
        return;
    }
    for id in module.insts.ids() {
        let Inst { op: Op::MemoryBarrier | Op::ControlBarrier, operands, .. } = module[id] else { continue };
        let last = operands.len() - 1;
        if let Some(bits) = module.as_u32(module.operands[operands][last]).filter(|bits| bits & semantics::COUNTER != 0)
        {
            module.operands[operands][last] =
                module.constants.u32(bits & !semantics::COUNTER | semantics::BUFFER).into();
        }
    }
}

fn declare_buffer(
    module: &mut Module,
    counters: &[GlobalId],
    namer: &mut Namer,
    diagnostics: &mut Diagnostics,
) -> Option<GlobalId> {
    let member = |&id: &GlobalId| {
        let Global { name, span, ty, offset, flags, .. } = module.globals[id];
        Member { offset, flags, ..Member::new(name, span, with_innermost(&mut module.types, ty, Type::U32)) }
    };
    let members = counters.iter().map(member).collect();
    let Global { span, binding, .. } = module.globals[counters[0]];
    let name = namer.name(module, &format!("AtomicCounters{}", binding.unwrap_or(0)));
    let ty = module.types.add_struct(Struct { name, span, is_block: true, members });
    let layout = Some(lay_out(module, ty, Rules::Std430, Major::Column, diagnostics)?);
    Some(module.globals.push(Global { layout, ..Global::new(None, span, ty, Space::Storage) }))
}

fn atomic(builder: &mut Builder<'_>, inst: Inst, place: Value, data: &[Value]) -> Value {
    let (one, relaxed) = (builder.u32(1), builder.u32(0));
    let mut operands: Path = [place].into_iter().chain(data.iter().copied()).collect();
    match inst.counter_op() {
        CounterOp::Increment => operands.push(one),
        CounterOp::Decrement => operands.push(builder.u32(u32::MAX)),
        CounterOp::Subtract => operands[1] = builder.emit(Op::Negate, Type::U32, data),
        _ => {}
    }
    let op = match inst.counter_op() {
        CounterOp::Load => Op::AtomicLoad,
        CounterOp::Increment | CounterOp::Decrement | CounterOp::Add | CounterOp::Subtract => Op::AtomicAdd,
        CounterOp::Min => Op::AtomicMin,
        CounterOp::Max => Op::AtomicMax,
        CounterOp::And => Op::AtomicAnd,
        CounterOp::Or => Op::AtomicOr,
        CounterOp::Xor => Op::AtomicXor,
        CounterOp::Exchange => Op::AtomicExchange,
        CounterOp::CompareExchange => Op::AtomicCompareExchange,
    };
    operands.extend([builder.u32(scope::DEVICE), relaxed]);
    operands.extend((op == Op::AtomicCompareExchange).then_some(relaxed));
    let old = builder.emit(op, Type::U32, &operands);
    if inst.counter_op() == CounterOp::Decrement { builder.emit(Op::Sub, Type::U32, &[old, one]) } else { old }
}
