//! Some scopes and semantics exist only in Vulkan's memory model, so using one opts the module in.

use shadewright_ir::{ImageOperands, Inst, Module, Op, scope, semantics};

const SYNCHRONIZING: [Op; 14] = [
    Op::AtomicLoad,
    Op::AtomicStore,
    Op::AtomicAdd,
    Op::AtomicMin,
    Op::AtomicMax,
    Op::AtomicAnd,
    Op::AtomicOr,
    Op::AtomicXor,
    Op::AtomicExchange,
    Op::AtomicCompareExchange,
    Op::ControlBarrier,
    Op::MemoryBarrier,
    Op::ImageRead,
    Op::ImageWrite,
];

pub(super) fn adopt_if_needed(module: &mut Module) {
    if module.vulkan_memory_model || !SYNCHRONIZING.iter().any(|&op| module.may_use(op)) {
        return;
    }
    let mut live = module.functions.iter().flat_map(|function| module.walk(function.body));
    let is_needed = live.any(|id| SYNCHRONIZING.contains(&module[id].op) && needs_model(module, &module[id]));
    drop(live);
    module.vulkan_memory_model = is_needed;
}

fn needs_model(module: &Module, inst: &Inst) -> bool {
    const ONLY_THERE: u32 =
        semantics::OUTPUT | semantics::MAKE_AVAILABLE | semantics::MAKE_VISIBLE | semantics::VOLATILE;
    let semantics_count = match inst.op {
        Op::ImageRead | Op::ImageWrite => return inst.image_operands().contains(ImageOperands::SCOPED),
        Op::AtomicCompareExchange => 2,
        _ => 1,
    };
    let mut from_last = module.operands[inst.operands].iter().rev().map(|&value| module.as_u32(value).unwrap_or(0));
    from_last.by_ref().take(semantics_count).any(|bits| bits & ONLY_THERE != 0)
        || from_last.next() == Some(scope::QUEUE_FAMILY)
}
