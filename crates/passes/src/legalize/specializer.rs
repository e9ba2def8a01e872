//! One round: the machine that copies functions, with its own stacks for calls and constructs.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Span, limits};
use shadewright_ir::{
    Builder, Effect, Flags, FunctionId, GlobalId, InstId, Module, Op, OpenRegion, Param, Region, Space, Type, Value,
};

use super::blame::{Blame, Cause, Wanted, Why};
use super::calls::{Key, Summary};
use super::control::Frame;
use super::demands::Failure;
use super::facts::Fact;
use super::shapes::Shapes;
use crate::flags::is_flag_used;

/// The types and contents of the variables that are followed: globals, parameters, and then locals as they come into
/// scope. Branches that assign none of them share one list.
pub(super) type State = Rc<Vec<(Type, Fact)>>;

/// Where several ways through the code meet.
#[derive(Default)]
pub(super) struct Meeting {
    pub state: Option<State>,
    /// What hides which way is taken.
    pub why: Why,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub region: Region,
    pub next: usize,
}

/// A function that is being copied.
#[derive(Default)]
pub(super) struct Activation {
    pub key: Option<Key>,
    pub params: Vec<Param>,
    pub body: Option<OpenRegion>,
    pub cursor: Cursor,
    pub frames: Vec<Frame>,
    /// `None` where the code cannot be reached.
    pub state: Option<State>,
    /// How many globals and parameters the state starts with.
    pub base: usize,
    /// Those, and then the result.
    pub returned: Meeting,
    pub failures: Vec<Failure>,
    /// The loops that could not be unrolled after all.
    pub rolled: FxHashSet<InstId>,
    /// Whether it owns a ray query that became a global, so that no two calls can share it.
    pub is_unique: bool,
}

/// What is known of an original instruction, as it last ran. Nothing is recursive, so one table serves all functions.
#[derive(Clone)]
pub(super) struct Known {
    /// In the copy. `None` if nothing is left of its type.
    pub value: Option<Value>,
    pub fact: Fact,
    /// Of a variable or parameter that is followed: where it is in the state.
    pub slot: Option<u32>,
    /// Whether it comes from what the source marks as non-uniform.
    pub varies: bool,
}

pub(super) struct Specializer<'m> {
    pub b: Builder<'m>,
    pub shapes: &'m mut Shapes,
    pub wanted: &'m Wanted,
    pub blame: Blame,
    pub known: IdVec<InstId, Known>,
    /// The globals that are followed, in their order in a state.
    pub globals: Vec<GlobalId>,
    /// For each original function, the slots of those that it or its callees name.
    pub touched: IdVec<FunctionId, Rc<[u32]>>,
    pub at: Activation,
    pub callers: Vec<Activation>,
    pub summaries: FxHashMap<Key, Rc<Summary>>,
    /// For each copy, its original and its failures.
    pub copies: FxHashMap<FunctionId, (FunctionId, Vec<Failure>)>,
    /// The new variables whose loads may all have been forwarded.
    pub followed: FxHashSet<InstId>,
    pub has_widened: bool,
    pub follows_inputs: bool,
    pub follows_uniformity: bool,
    steps: usize,
}

pub(super) struct Round {
    pub entries: Vec<FunctionId>,
    pub setup: Option<FunctionId>,
    /// The originals and copies that the entry points reach.
    pub copies: Vec<(FunctionId, FunctionId)>,
    pub failures: Vec<Failure>,
    pub followed: FxHashSet<InstId>,
    pub blame: Blame,
}

impl<'m> Specializer<'m> {
    /// Copies all that the entry points reach of the first `originals` functions, or says where it ran out of steps.
    pub(super) fn run(
        module: &'m mut Module,
        originals: usize,
        shapes: &'m mut Shapes,
        wanted: &'m Wanted,
    ) -> Result<Round, Span> {
        let mut specializer = Self::new(module, shapes, wanted);
        specializer.find_touched_globals(originals);
        let mut state = specializer.first_state();
        let setup = specializer.b.module.setup.map(|setup| specializer.copy_root(setup, &mut state)).transpose()?;
        let entries: Vec<FunctionId> = specializer.b.module.entry_points.iter().map(|entry| entry.function).collect();
        let entries = entries.into_iter().map(|entry| specializer.copy_root(entry, &mut state.clone()));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        Ok(specializer.into_round(entries, setup))
    }

    fn new(module: &'m mut Module, shapes: &'m mut Shapes, wanted: &'m Wanted) -> Self {
        let is_followed = |&id: &GlobalId| {
            let global = &module.globals[id];
            let is_wanted = module.types.holds_alias(global.ty) || wanted.contains(&Cause::Variable(id.into()));
            global.space == Space::Private && is_wanted
        };
        let interpolations =
            [Op::InterpolateAtCentroid, Op::InterpolateAtSample, Op::InterpolateAtOffset, Op::InputAtVertex];
        let nothing = Known { value: None, fact: Fact::Unknown(None), slot: None, varies: false };
        let (blame, touched, at, callers, summaries, copies, followed) = Default::default();
        Self {
            known: IdVec::filled(nothing, module.insts.len()),
            globals: module.globals.ids().filter(is_followed).collect(),
            follows_inputs: interpolations.into_iter().any(|op| module.may_use(op)),
            follows_uniformity: is_flag_used(module, Flags::NON_UNIFORM),
            b: Builder::new(module),
            shapes,
            wanted,
            blame,
            touched,
            at,
            callers,
            summaries,
            copies,
            followed,
            has_widened: false,
            steps: 0,
        }
    }

    /// Counts work, and says whether it may be done.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= limits::LEGALIZATION_STEPS
    }

    fn copy_root(&mut self, function: FunctionId, state: &mut State) -> Result<FunctionId, Span> {
        self.at.state = Some(state.clone());
        let key = self.key(function, Vec::new());
        loop {
            if let Some(summary) = self.summary(&key) {
                self.take_globals(function, &summary);
                *state = self.at.state.take().unwrap_or_default();
                return Ok(summary.copy);
            }
            self.enter_function(key.clone());
            while !self.callers.is_empty() {
                if !self.spend(1) || self.b.module.insts.len() > limits::INSTRUCTIONS {
                    return Err(self.b.span);
                }
                self.step();
            }
        }
    }

    fn step(&mut self) {
        let Cursor { region, next } = self.at.cursor;
        let Some(&id) = self.b.module.regions[region].get(next).filter(|_| self.at.state.is_some()) else {
            return match self.at.frames.pop() {
                Some(frame) => self.leave_region(frame),
                None => self.leave_function(),
            };
        };
        self.at.cursor.next += 1;
        self.b.span = self.b.module.origins[id].span;
        if self.follows_uniformity {
            self.spread_variation(id);
        }
        let op = self.b.module[id].op;
        match op {
            Op::Call => self.call(id),
            Op::Var => self.variable(id),
            Op::Access => self.access(id),
            Op::Load => self.load(id),
            Op::Store => self.store(id),
            Op::Alias => self.alias(id),
            Op::Deref => self.dereference(id),
            Op::Let => self.name(id),
            _ => match op.effect() {
                Effect::Controls => self.enter_construct(id),
                Effect::Terminates => self.terminate(id),
                Effect::Pure => self.compute(id),
                _ => self.act(id),
            },
        }
    }

    /// Brings one more way to a meeting.
    pub(super) fn meet(&mut self, meeting: &mut Meeting, state: State, why: Why) {
        meeting.why = self.blame.both(meeting.why, why);
        meeting.state = Some(match meeting.state.take() {
            Some(old) => self.join_states(&old, &state, meeting.why),
            None => state,
        });
    }

    pub(super) fn join_states(&mut self, old: &State, new: &State, why: Why) -> State {
        if Rc::ptr_eq(old, new) {
            return old.clone();
        }
        self.spend(old.len() / SLOTS_PER_STEP);
        Rc::new(old.iter().zip(new.iter()).map(|((ty, old), (_, new))| (*ty, self.join(old, new, *ty, why))).collect())
    }

    /// The current state, to be changed.
    pub(super) fn slots(&mut self) -> &mut Vec<(Type, Fact)> {
        let state = self.at.state.get_or_insert_default();
        if Rc::strong_count(state) > 1 {
            self.steps += state.len() / SLOTS_PER_STEP;
        }
        Rc::make_mut(state)
    }

    /// Ends the current way through the code, and gives its first `count` variables.
    pub(super) fn take_state(&mut self, count: usize) -> Option<State> {
        if self.at.state.as_ref()?.len() > count {
            self.slots().truncate(count);
        }
        self.at.state.take()
    }

    /// Attempts that were given up leave copies behind, and their failures do not count.
    fn into_round(mut self, entries: Vec<FunctionId>, setup: Option<FunctionId>) -> Round {
        let (module, mut copies, mut failures) = (&*self.b.module, Vec::new(), Vec::new());
        let mut pending: Vec<FunctionId> = entries.iter().copied().chain(setup).collect();
        while let Some(copy) = pending.pop() {
            let Some((original, own)) = self.copies.remove(&copy) else { continue };
            copies.push((original, copy));
            failures.extend(own);
            let calls = module.walk(module.functions[copy].body).filter(|&id| module[id].op == Op::Call);
            pending.extend(calls.map(|call| module[call].callee()));
        }
        Round { entries, setup, copies, failures, followed: self.followed, blame: self.blame }
    }
}

/// Copying this many facts costs about as much as copying an instruction.
pub(super) const SLOTS_PER_STEP: usize = 32;
