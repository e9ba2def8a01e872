//! WGSL's barriers all make the workgroup wait, and must stand where it can prove that every invocation comes.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics, Id};
use shadewright_ir::{
    Builder, Builtin, Effect, Event, Function, FunctionId, Global, InstId, Language, Memory, Module, Op, Space, Stage,
    Type, Value, Walker, scope, semantics,
};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, load_builtin, push_if, rewrite, set_operand};

use super::uniformity::{Doubt, Uniformity};
use super::{add_helper, code};

const MEMORIES: u32 = semantics::WORKGROUP | semantics::BUFFER | semantics::IMAGE;

/// The kinds of memory that a barrier orders.
pub(crate) fn memories(module: &Module, barrier: InstId) -> u32 {
    let bits = module.operands_of(barrier).last().and_then(|&bits| module.as_u32(bits)).unwrap_or(MEMORIES);
    bits & MEMORIES | if bits & semantics::COUNTER == 0 { 0 } else { semantics::BUFFER }
}

/// Leaves only barriers at which the workgroup waits, and has it agree on each doubtful branch that leads to one.
pub(super) fn settle(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    if module.language == Language::Wgsl || !module.may_use(Op::ControlBarrier) && !module.may_use(Op::MemoryBarrier) {
        return Ok(());
    }
    let (uniformity, runs) = (Uniformity::of(module), find_runs(module));
    let can_wait = module.entry_points.iter().all(|entry| entry.stage == Stage::Compute);
    let has_atomics = code(module).any(|id| module[id].op.is_atomic());
    if has_atomics {
        reach_past_workgroup(module).into_iter().for_each(|warning| diagnostics.push(warning));
    }
    let is_kept = |id, run: &Run| run.waits || can_wait && uniformity.is_reached_by_all(id);
    // Without atomics, invocations can share memory only across a barrier, so a fence can wait for the next.
    let put_off = runs.iter().filter(|(id, run)| !is_kept(**id, run)).fold(0, |bits, (_, run)| bits | run.memories);
    let (declared, mut agreements) = (declared_memories(module), FxHashMap::default());
    rewrite(module, |builder, id| {
        let (op, first) = (builder.module[id].op, builder.module.operands_of(id).first().copied());
        if op == Op::ControlBarrier && first.and_then(|it| builder.module.as_u32(it)) != Some(scope::WORKGROUP) {
            diagnostics.error(builder.span, "WGSL has barriers only for the whole workgroup");
        }
        match (runs.get(&id), uniformity.deciders.get(&id).zip(first)) {
            (Some(run), _) if is_kept(id, run) => barrier(builder, (run.memories | put_off) & declared),
            (Some(_), _) if has_atomics => diagnostics.push(
                Diagnostic::error(builder.span, "WGSL has no memory barrier that only some invocations reach")
                    .note("its barriers also make a workgroup wait"),
            ),
            _ if matches!(op, Op::ControlBarrier | Op::MemoryBarrier) => {}
            (_, Some((&returns, condition))) if uniformity.of_value(condition) != Doubt::None => {
                if uniformity.of_value(condition) == Doubt::Varying {
                    diagnostics.push(divergence(builder, returns));
                }
                let ty = builder.type_of(condition);
                let function = *agreements.entry(ty).or_insert_with(|| agreement(builder, ty));
                let agreed = builder.emit_with(Op::Call, ty, &[condition], function.index() as u32);
                set_operand(builder, id, 0, agreed);
                return Outcome::Keep;
            }
            _ => return Outcome::Keep,
        }
        Outcome::Handled
    })
}

/// With atomics, coherent memory and a fence, one workgroup can hand data to another in Vulkan.
fn reach_past_workgroup(module: &Module) -> Option<Diagnostic> {
    let coherent = Memory::COHERENT | Memory::DEVICE_COHERENT | Memory::QUEUE_FAMILY_COHERENT;
    let members = module.types.structs.iter().flat_map(|it| &it.members).map(|member| member.memory);
    module.globals.iter().map(|global| global.memory).chain(members).find(|memory| memory.intersects(coherent))?;
    let fence = code(module).find(|&id| {
        matches!(module[id].op, Op::ControlBarrier | Op::MemoryBarrier)
            && memories(module, id) & !semantics::WORKGROUP != 0
            && matches!(
                module.as_u32(module.operands_of(id)[module[id].operands.len() - 2]),
                Some(scope::DEVICE | scope::QUEUE_FAMILY)
            )
    })?;
    let warning =
        Diagnostic::warning(module.origins[fence].span, "in WGSL, this orders memory only within the workgroup");
    Some(warning.note("other workgroups are sure to see only what is written atomically"))
}

fn divergence(builder: &Builder<'_>, returns: bool) -> Diagnostic {
    if returns {
        Diagnostic::error(builder.span, "in WGSL, no invocation may return before a barrier that others reach")
            .help("skip the work under an `if`, and let every invocation come to the barrier")
    } else {
        Diagnostic::warning(builder.span, "a barrier depends on this branch, which may differ between invocations")
            .note("in WGSL, the whole workgroup goes the way of its first invocation")
    }
}

/// Barriers with no access to memory between them, which are as good as one.
#[derive(Default)]
struct Run {
    memories: u32,
    waits: bool,
}

/// By the first barrier of each.
fn find_runs(module: &Module) -> FxHashMap<InstId, Run> {
    let mut runs = FxHashMap::<InstId, Run>::default();
    for function in module.functions.iter() {
        let (mut walker, mut first) = (Walker::new(function.body), None);
        while let Some(event) = walker.next(module) {
            match event {
                Event::Inst(id) if matches!(module[id].op, Op::ControlBarrier | Op::MemoryBarrier) => {
                    let run = runs.entry(*first.get_or_insert(id)).or_default();
                    run.memories |= memories(module, id);
                    run.waits |= module[id].op == Op::ControlBarrier;
                }
                Event::Inst(id) if matches!(module[id].op.effect(), Effect::Pure | Effect::Refers) => {}
                _ => first = None,
            }
        }
    }
    runs
}

/// The kinds of memory that the module can write, and so has any need to order.
fn declared_memories(module: &Module) -> u32 {
    let buffers =
        if module.globals.iter().any(|global| global.space == Space::Storage) { semantics::BUFFER } else { 0 };
    semantics::WORKGROUP | buffers | if module.may_use(Op::ImageWrite) { semantics::IMAGE } else { 0 }
}

fn barrier(builder: &mut Builder<'_>, memories: u32) {
    let operands =
        [scope::WORKGROUP, scope::WORKGROUP, memories | semantics::ACQUIRE_RELEASE].map(|it| builder.u32(it));
    builder.push(Op::ControlBarrier, Type::VOID, &operands, 0);
}

/// A function that gives every invocation the first one's argument. The writer makes `workgroupUniformLoad` of its end.
fn agreement(builder: &mut Builder<'_>, ty: Type) -> FunctionId {
    let module = &mut *builder.module;
    let [name, variable] = ["agree_on", "agreed"].map(|name| Some(module.names.intern(name)));
    let shared: Value = module.globals.push(Global::new(variable, builder.span, ty, Space::Workgroup)).into();
    let function = Function::new(name, builder.span, ty);
    add_helper(builder, function, ("value", ty), &mut |builder, value| {
        let index =
            load_builtin(builder, Stage::Compute, Builtin::LocalInvocationIndex, "gl_LocalInvocationIndex", Type::U32);
        let operands = [index, builder.u32(0)];
        let is_first = builder.emit(Op::Equal, Type::BOOL, &operands);
        push_if(builder, is_first, &mut |builder| _ = builder.store(shared, value));
        barrier(builder, semantics::WORKGROUP);
        let agreed = builder.load(shared);
        barrier(builder, semantics::WORKGROUP);
        agreed
    })
}
