//! Unrolls the loops that ask for it, if their laps can be counted.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, limits};
use shadewright_ir::{Builder, Const, Construct, Effect, Inst, InstId, Module, Op, Region, Type, Value};
use smallvec::SmallVec;

use super::Room;
use super::fold::fold;
use crate::functions::Copier;
use crate::rewrite::{Outcome, TooLarge, append_first, rewrite};

/// The most instructions that one loop may become.
const UNROLLED_SIZE: usize = 32_768;

/// For each loop to unroll, the variables that it changes and that are constant when it starts. They are only ever
/// loaded and stored whole.
pub(super) type Counters = FxHashMap<InstId, Vec<(InstId, Const)>>;

/// The code of a lap, in order.
struct Lap {
    test: Region,
    /// The body up to where a `continue` can first be reached. The step may use its values.
    head: Region,
    tail: Region,
    step: Region,
    /// The operands of the test's `yield` and the step's `break_if`.
    goes_on: Option<Value>,
    is_done: Option<Value>,
}

/// Says whether it changed anything.
pub(super) fn unroll_loops(module: &mut Module, counters: &Counters, room: &mut Room) -> Result<bool, TooLarge> {
    let (mut has_unrolled, mut copier) = (false, Copier::default());
    if counters.is_empty() {
        return Ok(false);
    }
    rewrite(module, |builder, id| {
        let Some(counters) = counters.get(&id) else { return Outcome::Keep };
        let lap = Lap::of(builder.module, id);
        let Some((laps, ends_in_test)) = lap.count(builder.module, counters, room) else { return Outcome::Keep };
        lap.repeat(builder, &mut copier, id, laps, ends_in_test);
        has_unrolled = true;
        Outcome::Handled
    })?;
    Ok(has_unrolled)
}

impl Lap {
    fn of(module: &mut Module, owner: InstId) -> Self {
        let construct = module[owner].construct();
        let mut without_end = |number: usize| {
            let mut code = module.regions[module.constructs[construct].regions[number]].to_vec();
            let end = code.pop_if(|&mut last| module[last].op.effect() == Effect::Terminates);
            (module.regions.add(&code), end.map(|end| module.operands_of(end)[0]))
        };
        let ((test, goes_on), (step, is_done)) = (without_end(Construct::TEST), without_end(Construct::CONTINUING));
        let body = module.regions[module.constructs[construct].regions[Construct::BODY]].to_vec();
        let is_continue = |id: InstId| module[id].op == Op::Continue && module[id].construct() == construct;
        let first = body.iter().position(|&id| is_continue(id) || nested(module, id).any(is_continue));
        let (head, tail) = body.split_at(first.unwrap_or(body.len()));
        Self { test, head: module.regions.add(head), tail: module.regions.add(tail), step, goes_on, is_done }
    }

    /// How many whole laps run unless something jumps out, and whether the test then runs once more.
    fn count(&self, module: &mut Module, counters: &[(InstId, Const)], room: &mut Room) -> Option<(usize, bool)> {
        let size = 1 + [self.test, self.head, self.tail, self.step].into_iter().flat_map(|it| module.walk(it)).count();
        // The contents of variables, and the values of other instructions.
        let mut known: FxHashMap<Value, Option<Const>> =
            counters.iter().map(|&(id, it)| (id.into(), Some(it))).collect();
        let sure = [self.test, self.head, self.step].into_iter().flat_map(|region| &module.regions[region]);
        let unsure = sure.flat_map(|&id| nested(module, id)).chain(module.walk(self.tail));
        for store in unsure.filter(|&id| module[id].op == Op::Store) {
            known.remove(&module.operands_of(store)[0]);
        }
        for lap in 0..limits::UNROLLED_LAPS.min(UNROLLED_SIZE / size) {
            room.take(size).then_some(())?;
            run(module, self.test, &mut known);
            if !self.goes_on.map_or(Some(true), |it| truth(module, &known, it))? {
                return Some((lap, true));
            }
            run(module, self.head, &mut known);
            run(module, self.step, &mut known);
            if self.is_done.map_or(Some(false), |it| truth(module, &known, it))? {
                return Some((lap + 1, false));
            }
        }
        None
    }

    /// The loop becomes a block, which its `break`s then name.
    fn repeat(&self, builder: &mut Builder<'_>, copier: &mut Copier, owner: InstId, laps: usize, ends_in_test: bool) {
        let construct = builder.module[owner].construct();
        let init = builder.module.constructs[construct].regions[Construct::INIT];
        append_first(builder, init, init.len());
        let append = |builder: &mut Builder<'_>, copy| builder.append(copy);
        let all = builder.open();
        for _ in 0..laps {
            copier.copy(builder, self.test, append);
            copier.copy(builder, self.head, append);
            if !self.tail.is_empty() {
                let (rest, open) = (builder.new_construct(), builder.open());
                copier.copy(builder, self.tail, |builder, copy| {
                    let inst = builder.module[copy];
                    if inst.op == Op::Continue && inst.construct() == construct {
                        builder.push(Op::Break, Type::VOID, &[], rest.index() as u32);
                    } else {
                        builder.append(copy);
                    }
                });
                let region = builder.close(open);
                builder.push_construct(Op::Block, Type::VOID, &[], rest, &[region]);
            }
            copier.copy(builder, self.step, append);
        }
        if ends_in_test {
            copier.copy(builder, self.test, append);
        }
        let region = builder.close(all);
        builder.module.constructs[construct].hints.clear();
        builder.push_construct(Op::Block, Type::VOID, &[], construct, &[region]);
    }
}

/// The instructions in the regions of one.
fn nested(module: &Module, id: InstId) -> impl Iterator<Item = InstId> {
    let construct = module[id].op.owns_construct().then(|| &module.constructs[module[id].construct()]);
    construct.into_iter().flat_map(|it| &it.regions).flat_map(|&region| module.walk(region))
}

fn value(module: &Module, known: &FxHashMap<Value, Option<Const>>, value: Value) -> Option<Const> {
    module.as_const(value).or_else(|| *known.get(&value)?)
}

fn truth(module: &Module, known: &FxHashMap<Value, Option<Const>>, condition: Value) -> Option<bool> {
    Some(module.constants.as_number(value(module, known, condition)?)?.bits != 0)
}

/// Works out what it can of a region, passing over the constructs in it.
fn run(module: &mut Module, region: Region, known: &mut FxHashMap<Value, Option<Const>>) {
    for position in 0..region.len() {
        let id = module.regions[region][position];
        let Inst { op, ty, immediate, .. } = module[id];
        let result = match (op, module.operands_of(id)) {
            (Op::Store, &[variable, stored]) => {
                let stored = value(module, known, stored);
                known.entry(variable).and_modify(|contents| *contents = stored);
                continue;
            }
            (Op::Load, &[variable]) => value(module, known, variable),
            (_, operands) if op.effect() == Effect::Pure => {
                let operands: Option<SmallVec<[Const; 4]>> =
                    operands.iter().map(|&it| value(module, known, it)).collect();
                operands.and_then(|operands| fold(module, op, ty, &operands, immediate))
            }
            _ => continue,
        };
        known.insert(id.into(), result);
    }
}
