//! Puts the code of functions in the place of their calls.

use rustc_hash::FxHashSet;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{
    Builder, Effect, Event, FunctionId, InstId, Memory, Module, Op, Passing, Space, Type, Value, Walker, callees_first,
};
use smallvec::SmallVec;

use super::{MARKS, Room};
use crate::functions::{Copier, keep_functions, remove_uncalled};
use crate::rewrite::{Outcome, TooLarge, append_first, operands_of, rewrite};

/// A function of up to this many instructions is inlined however often it is called.
const SMALL: usize = 40;
/// How deep inlining may nest control flow. Each inlined call is a level, so this also bounds how often code is copied.
const DEPTH: usize = 64;

/// Has each entry point call the setup itself, so that it can be inlined.
pub(super) fn call_setup(module: &mut Module) {
    let Some(setup) = module.setup else { return };
    let calls = count_calls(module);
    if module.entry_points.iter().any(|entry| calls[entry.function] > 1) {
        return;
    }
    module.setup = None;
    let mut builder = Builder::new(module);
    for index in 0..builder.module.entry_points.len() {
        let function = builder.module.entry_points[index].function;
        let (body, open) = (builder.module.functions[function].body, builder.open());
        builder.span = builder.module.functions[function].span;
        builder.push(Op::Call, Type::VOID, &[], setup.index() as u32);
        append_first(&mut builder, body, body.len());
        builder.module.functions[function].body = builder.close(open);
    }
}

/// How many calls each function has. Being an entry point or the setup counts as one.
pub(super) fn count_calls(module: &Module) -> IdVec<FunctionId, usize> {
    let mut calls = IdVec::filled(0, module.functions.len());
    let code = module.functions.iter().flat_map(|function| module.walk(function.body));
    let callees = code.filter(|&id| module[id].op == Op::Call).map(|id| module[id].callee());
    callees.chain(roots(module)).for_each(|function| calls[function] += 1);
    calls
}

fn roots(module: &Module) -> impl Iterator<Item = FunctionId> {
    module.entry_points.iter().map(|entry| entry.function).chain(module.setup)
}

/// Inlines the functions that are small or called once. Every function is reached from an entry point.
pub(super) fn inline_calls(module: &mut Module, remembers_calls: bool, room: &mut Room) -> Result<(), TooLarge> {
    if module.functions.len() == 1 {
        return Ok(());
    }
    let order = callees_first(module, &roots(module).collect::<Vec<_>>());
    keep_functions(module, order);
    let chosen = choose(module, room);
    if chosen.is_empty() {
        return Ok(());
    }
    let mut copier = Copier::default();
    rewrite(module, |builder, id| match builder.module[id].op {
        Op::Call if chosen.contains(&id) => expand(builder, &mut copier, id, remembers_calls),
        _ => Outcome::Keep,
    })?;
    remove_uncalled(module);
    Ok(())
}

/// A function, as it is once its own calls are inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    depth: usize,
    /// Whether it can end the invocation, which only the body of a loop may do, and `discard` then does by leaving it.
    aborts: bool,
}

/// The calls to inline. Functions stand after those that they call.
fn choose(module: &Module, room: &mut Room) -> FxHashSet<InstId> {
    let (calls, mut chosen, mut walker) = (count_calls(module), FxHashSet::default(), Walker::default());
    let mut summaries = IdVec::<FunctionId, Summary>::default();
    for function in module.functions.iter() {
        let (mut own, mut loops) = (Summary::default(), 0);
        walker.restart(function.body);
        while let Some(event) = walker.next(module) {
            let id = match event {
                Event::End(owner) if module[owner].op == Op::Loop => {
                    loops -= 1;
                    continue;
                }
                Event::Inst(id) => id,
                _ => continue,
            };
            own.size += 1;
            own.depth = own.depth.max(walker.depth());
            match module[id].op {
                Op::Loop => loops += 1,
                Op::Call => {
                    let callee = module[id].callee();
                    let Summary { size, depth, aborts } = summaries[callee];
                    let depth = walker.depth() + 1 + depth;
                    let fits = depth <= DEPTH && !(aborts && loops > 0) && !adds_coherence(module, callee);
                    let cost = size + 4 * module[id].operands.len();
                    if fits && (calls[callee] == 1 || size <= SMALL) && room.take(cost) {
                        chosen.insert(id);
                        own =
                            Summary { size: own.size + size, depth: own.depth.max(depth), aborts: own.aborts | aborts };
                    }
                }
                Op::Yield | Op::Break | Op::Continue | Op::BreakIf | Op::Fallthrough | Op::Return => {}
                op => own.aborts |= op.effect() == Effect::Terminates,
            }
        }
        summaries.push(own);
    }
    chosen
}

/// Whether a parameter asks more of the accesses to an image than its argument may.
fn adds_coherence(module: &Module, function: FunctionId) -> bool {
    let harmless = Memory::READ_ONLY | Memory::WRITE_ONLY | Memory::RESTRICT;
    module.functions[function].params.iter().any(|param| !harmless.contains(param.memory))
}

/// The callee's code becomes a block, and its result a variable. The simplifier removes both where it can.
fn expand(builder: &mut Builder<'_>, copier: &mut Copier, call: InstId, remembers_calls: bool) -> Outcome {
    let (site, callee) = (builder.span, builder.module.functions[builder.module[call].callee()].clone());
    let name = callee.name.filter(|_| remembers_calls);
    let place = |module: &mut Module, id: InstId| {
        if let Some(name) = name {
            module.origins[id].span = module.sources.inline(module.origins[id].span, name, site);
        }
    };
    let mut copies = SmallVec::<[(Value, Value); 4]>::new();
    for (param, argument) in callee.params.iter().zip(operands_of(builder, call)) {
        let ty = builder.module[param.inst].ty;
        let stand_in = match param.passing {
            Passing::Pointer if !builder.module[param.inst].flags.intersects(MARKS) => {
                copier.values.insert(param.inst, argument);
                continue;
            }
            Passing::Pointer | Passing::Value => builder.push(Op::Let, builder.type_of(argument), &[argument], 0),
            Passing::Out | Passing::InOut => {
                // A local variable keeps what an `out` parameter leaves alone, as it does when it is passed itself.
                let is_read =
                    param.passing == Passing::InOut || builder.type_of(argument).space() == Some(Space::Function);
                let first = is_read.then(|| builder.load(argument));
                let copy = builder.variable(ty.pointee(), first);
                copies.push((argument, copy.into()));
                copy
            }
        };
        builder.module.insts[stand_in].flags = builder.module[param.inst].flags;
        builder.module.origins[stand_in] = builder.module.origins[param.inst];
        place(builder.module, stand_in);
        copier.values.insert(param.inst, stand_in.into());
    }
    let result = (callee.result != Type::VOID).then(|| builder.variable(callee.result, None));
    let (block, open) = (builder.new_construct(), builder.open());
    copier.copy(builder, callee.body, |builder, copy| {
        place(builder.module, copy);
        if builder.module[copy].op != Op::Return {
            return builder.append(copy);
        }
        builder.span = builder.module.origins[copy].span;
        if let Some((result, &value)) = result.zip(builder.module.operands_of(copy).first()) {
            builder.store(result.into(), value);
        }
        builder.push(Op::Break, Type::VOID, &[], block.index() as u32);
    });
    let body = builder.close(open);
    builder.span = site;
    builder.push_construct(Op::Block, Type::VOID, &[], block, &[body]);
    for (argument, copy) in copies {
        let value = builder.load(copy);
        builder.store(argument, value);
    }
    let Some(result) = result else { return Outcome::Handled };
    builder.module.origins[result].name = builder.module.origins[call].name;
    builder.module.insts[result].flags = callee.flags | (builder.module[call].flags & MARKS);
    Outcome::Replace(builder.load(result.into()))
}
