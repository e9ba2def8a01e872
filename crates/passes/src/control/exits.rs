//! Turns each `break` or `continue` that a target cannot say into a flag and a chain of exits that it can.

use rustc_hash::FxHashMap;
use shadewright_base::Id;
use shadewright_ir::{Builder, ConstructId, Event, Inst, InstId, Module, Op, Space, Type, Value, Walker};

use crate::build::push_if;
use crate::rewrite::{Outcome, TooLarge, check_size, rewrite};

/// What a target's exits can pass through on their way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// As in C: only `continue` passes through anything, and only through switches. A block is a loop of one round.
    C,
    /// As for FXC: nothing passes through anything.
    Nearest,
    /// As in SPIR-V: both exits of a loop pass through switches and blocks.
    Spirv,
}

/// A `break` or `continue`, and the construct that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Exit(Op, ConstructId);

/// A loop, switch or block that the walk is in.
#[derive(Clone, Copy)]
struct Open {
    op: Op,
    construct: ConstructId,
    /// The depth of the innermost construct, up to this one, that stops a loop's exits.
    barrier: usize,
}

/// What a construct needs around it for the exits that pass through it.
#[derive(Default)]
struct Relay {
    /// The flags that are declared before it.
    declared: Vec<InstId>,
    /// The flags that are tested after it, each with the exit that is then taken.
    tested: Vec<(InstId, Exit)>,
}

#[derive(Default)]
struct Plan {
    /// For each exit that goes too far, the flag that it raises and the construct that it leaves instead.
    raised: FxHashMap<InstId, (InstId, ConstructId)>,
    relays: FxHashMap<ConstructId, Relay>,
    /// The flag of each exit, by the outermost construct that it passes through, and its kind.
    flags: FxHashMap<(ConstructId, Op), InstId>,
}

/// Leaves only the exits that are within a target's reach.
pub fn relay_far_exits(module: &mut Module, reach: Reach) -> Result<(), TooLarge> {
    if !module.may_use(Op::Break) && !module.may_use(Op::Continue) {
        return Ok(());
    }
    let plan = plan(&mut Builder::new(module), reach)?;
    if plan.raised.is_empty() {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let inst = builder.module[id];
        if let Some(&(flag, innermost)) = plan.raised.get(&id) {
            let raised = builder.bool(true);
            builder.store(flag.into(), raised);
            leave(builder, Exit(Op::Break, innermost));
            return Outcome::Handled;
        }
        let Some(relay) = plan.relays.get(&inst.construct()).filter(|_| inst.op.owns_construct()) else {
            return Outcome::Keep;
        };
        relay.declared.iter().for_each(|&flag| builder.append(flag));
        builder.append(id);
        relay.tested.iter().for_each(|&(flag, exit)| leave_if(builder, flag.into(), exit));
        Outcome::Handled
    })
}

fn plan(builder: &mut Builder<'_>, reach: Reach) -> Result<Plan, TooLarge> {
    let (mut plan, mut walker, mut open) = (Plan::default(), Walker::default(), Vec::<Open>::new());
    for function in builder.module.functions.ids() {
        walker.restart(builder.module.functions[function].body);
        while let Some(event) = walker.next(builder.module) {
            let (Event::Inst(id) | Event::End(id)) = event else { continue };
            let inst @ Inst { op, .. } = builder.module[id];
            match (event, op) {
                (Event::End(_), Op::Loop | Op::Switch | Op::Block) => _ = open.pop(),
                (_, Op::Loop | Op::Switch | Op::Block) => {
                    let stops = op == Op::Loop || reach == Reach::Nearest || (op == Op::Block && reach == Reach::C);
                    let barrier = if stops { open.len() } else { open.last().map_or(0, |outer| outer.barrier) };
                    open.push(Open { op, construct: inst.construct(), barrier });
                }
                (_, Op::Break | Op::Continue) => {
                    builder.span = builder.module.origins[id].span;
                    let target = open.iter().rposition(|it| it.construct == inst.construct()).unwrap_or(0);
                    plan.route(builder, id, &open, target, reach);
                    check_size(builder)?;
                }
                _ => {}
            }
        }
    }
    Ok(plan)
}

impl Plan {
    /// Finds a way for the exit `id` from the innermost of the `open` constructs to the one at the depth `target`.
    fn route(&mut self, builder: &mut Builder<'_>, id: InstId, open: &[Open], target: usize, reach: Reach) {
        let exit = Exit(builder.module[id].op, open[target].construct);
        let passes_through = open[target].op == Op::Loop && (exit.0 == Op::Continue || reach == Reach::Spirv);
        let reaches = |depth: usize| depth == target || (passes_through && open[depth].barrier == target);
        let mut depth = open.len() - 1;
        if reaches(depth) {
            return;
        }
        let outermost = open[target + 1].construct;
        let flag = *self.flags.entry((outermost, exit.0)).or_insert_with(|| {
            let flag = new_flag(builder, if exit.0 == Op::Break { "leaving" } else { "skipping" });
            self.relays.entry(outermost).or_default().declared.push(flag);
            flag
        });
        self.raised.insert(id, (flag, open[depth].construct));
        while !reaches(depth) {
            let tested = &mut self.relays.entry(open[depth].construct).or_default().tested;
            if tested.iter().any(|&(other, _)| other == flag) {
                break;
            }
            depth -= 1;
            tested.push((flag, if reaches(depth) { exit } else { Exit(Op::Break, open[depth].construct) }));
        }
    }
}

/// A variable that starts out false, in no region yet.
fn new_flag(builder: &mut Builder<'_>, name: &str) -> InstId {
    let lowered = builder.bool(false);
    let flag = builder.create(Op::Var, Type::BOOL.pointer(Space::Function), &[lowered], 0);
    builder.module.origins[flag].name = Some(builder.module.names.intern(name));
    flag
}

fn leave(builder: &mut Builder<'_>, Exit(op, construct): Exit) {
    builder.push(op, Type::VOID, &[], construct.index() as u32);
}

fn leave_if(builder: &mut Builder<'_>, flag: Value, exit: Exit) {
    let condition = builder.load(flag);
    push_if(builder, condition, &mut |builder| leave(builder, exit));
}
