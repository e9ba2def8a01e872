//! Copies constructs and terminators, dropping the branches that are known not to run.

use shadewright_base::Id;
use shadewright_ir::{Construct, ConstructId, InstId, Op, OpenRegion, Region, Type, Value};
use smallvec::SmallVec;

use super::blame::{Cause, Why};
use super::facts::Fact;
use super::loops::Laps;
use super::specializer::{Cursor, Meeting, Specializer, State};
use crate::rewrite::operands_of;

/// A construct that is being copied.
pub(super) struct Frame {
    pub owner: InstId,
    pub copy: ConstructId,
    /// The number of the region that is being copied.
    pub number: usize,
    /// The rest of the region in which the owner stands.
    outer: Cursor,
    /// `None` for an `if` whose condition is known, so that one region takes its place.
    pub open: Option<OpenRegion>,
    pub regions: SmallVec<[Region; 4]>,
    /// The state before the construct, or at the top of a loop.
    pub before: State,
    /// The region at which a switch is known to start, or one past the last.
    start: Option<usize>,
    /// What hides which region runs; and that together with the same for all enclosing constructs.
    pub why: Why,
    pub reach: Why,
    /// After the construct. The state ends with the value of an `if` that has one.
    pub left: Meeting,
    /// At a loop's continuing region, or at the next region of a switch.
    pub onward: Meeting,
    pub laps: Laps,
}

impl Specializer<'_> {
    /// What hides whether the current code runs.
    pub(super) fn reach(&self) -> Why {
        self.at.frames.last().map_or(self.at.key.as_ref().map(|key| Cause::Reach(key.function)), |frame| frame.reach)
    }

    pub(super) fn construct_of(&self, owner: InstId) -> &Construct {
        &self.b.module.constructs[self.b.module[owner].construct()]
    }

    pub(super) fn enter_construct(&mut self, owner: InstId) {
        let op = self.b.module[owner].op;
        let selector = self.b.module.operands_of(owner).first().copied();
        let fact = selector.map_or(Fact::Unknown(None), |selector| self.fact(selector));
        let why = self.why(&fact);
        let mut frame = Frame {
            owner,
            copy: self.b.new_construct(),
            number: 0,
            outer: self.at.cursor,
            open: None,
            regions: SmallVec::new(),
            before: self.at.state.clone().unwrap_or_default(),
            start: None,
            why,
            reach: self.blame.both(self.reach(), why),
            left: Meeting::default(),
            onward: Meeting::default(),
            laps: Laps::default(),
        };
        if let (Op::If, Some(condition)) = (op, self.number_in(&fact)) {
            return self.resume(frame, if condition != 0 { Construct::THEN } else { Construct::ELSE });
        }
        if op != Op::Switch {
            frame.open = Some(self.b.open());
            return self.resume(frame, 0);
        }
        let (Construct { cases, regions, .. }, known) = (self.construct_of(owner), self.constant_in(&fact));
        let region_of = |value| cases.iter().find(|case| case.value == value).map(|case| case.region as usize);
        frame.start = known.map(|_| region_of(known).or(region_of(None)).unwrap_or(regions.len()));
        if frame.start.map_or(region_of(None).is_none(), |start| start == regions.len()) {
            self.meet(&mut frame.left, frame.before.clone(), why);
        }
        self.enter_case(frame, 0);
    }

    /// Goes on at the start of a region.
    pub(super) fn resume(&mut self, mut frame: Frame, number: usize) {
        frame.number = number;
        self.at.cursor = Cursor { region: self.construct_of(frame.owner).regions[number], next: 0 };
        self.at.frames.push(frame);
    }

    fn enter_case(&mut self, mut frame: Frame, number: usize) {
        if number == self.construct_of(frame.owner).regions.len() {
            return self.finish(frame);
        }
        let mut start = std::mem::take(&mut frame.onward);
        if frame.start.is_none_or(|start| start == number) {
            self.meet(&mut start, frame.before.clone(), frame.why);
        }
        self.at.state = start.state;
        frame.open = Some(self.b.open());
        self.resume(frame, number);
    }

    pub(super) fn close_region(&mut self, frame: &mut Frame) {
        frame.regions.extend(frame.open.take().map(|open| self.b.close(open)));
    }

    pub(super) fn leave_region(&mut self, mut frame: Frame) {
        let inst = self.b.module[frame.owner];
        if inst.op == Op::Loop {
            return self.leave_loop_region(frame);
        }
        if let Some(state) = self.take_state(frame.before.len()) {
            self.meet(&mut frame.left, state, frame.why);
        }
        if frame.open.is_none() {
            return self.go_past(frame);
        }
        if inst.ty != Type::VOID && !self.b.is_terminated() && self.lower(inst.ty).is_some() {
            self.b.push(Op::Unreachable, Type::VOID, &[], 0);
        }
        self.close_region(&mut frame);
        match (inst.op, frame.number) {
            (Op::Switch, number) => self.enter_case(frame, number + 1),
            (Op::If, Construct::THEN) => {
                (self.at.state, frame.open) = (Some(frame.before.clone()), Some(self.b.open()));
                self.resume(frame, Construct::ELSE);
            }
            _ => self.finish(frame),
        }
    }

    /// Appends the copy of a construct whose regions are done.
    pub(super) fn finish(&mut self, mut frame: Frame) {
        let regions = std::mem::take(&mut frame.regions);
        let Construct { cases, hints, .. } = self.construct_of(frame.owner);
        self.b.module.constructs[frame.copy] = Construct { regions, cases: cases.clone(), hints: hints.clone() };
        let (ty, operands) = (self.lower(self.b.module[frame.owner].ty), operands_of(&self.b, frame.owner));
        let operands = self.values(&operands);
        let copy = self.emit(frame.owner, ty.unwrap_or(Type::VOID), &operands, frame.copy.index() as u32);
        self.known[frame.owner].value = ty.map(|_| copy.into());
        self.go_past(frame);
    }

    pub(super) fn go_past(&mut self, frame: Frame) {
        (self.at.cursor, self.at.state) = (frame.outer, frame.left.state);
        if self.b.module[frame.owner].ty != Type::VOID && self.at.state.is_some() {
            self.known[frame.owner].fact = self.slots().pop().map_or(Fact::Unset, |(_, fact)| fact);
        }
    }

    /// Ends the current way through the code, and gives its first `count` variables and then the value.
    fn take_state_with(&mut self, count: usize, value: Option<Value>) -> State {
        self.at.state = self.take_state(count);
        if let Some(value) = value {
            let slot = (self.b.type_of(value), self.fact(value));
            self.slots().push(slot);
        }
        self.at.state.take().unwrap_or_default()
    }

    pub(super) fn terminate(&mut self, id: InstId) {
        let (op, originals) = (self.b.module[id].op, operands_of(&self.b, id));
        let first = originals.first().copied();
        match op {
            Op::Break | Op::Continue => return self.jump(id),
            Op::Yield | Op::BreakIf | Op::Fallthrough => return self.end_region(id, first),
            Op::Return => {
                let (state, mut returned) =
                    (self.take_state_with(self.at.base, first), std::mem::take(&mut self.at.returned));
                let why = self.why_below(0);
                self.meet(&mut returned, state, why);
                self.at.returned = returned;
                if let Some(key) = &self.at.key {
                    self.blame.link(Cause::Reach(key.function), why);
                }
                let operands = self.values(&originals);
                self.emit(id, Type::VOID, &operands, 0);
            }
            _ => self.act(id),
        }
        self.at.state = None;
    }

    /// The terminators that speak to the innermost construct.
    fn end_region(&mut self, id: InstId, value: Option<Value>) {
        let Some(mut frame) = self.at.frames.pop() else { return };
        let operands = self.values(value.as_slice());
        let is_copied = match (self.b.module[frame.owner].op, value) {
            (Op::Loop, Some(condition)) => {
                frame.laps.verdict = Some(self.fact(condition));
                !frame.laps.is_unrolled
            }
            (Op::If, _) => {
                let state = self.take_state_with(frame.before.len(), value);
                self.meet(&mut frame.left, state, frame.why);
                self.known[frame.owner].value = operands.first().copied();
                frame.open.is_some() && !operands.is_empty()
            }
            _ => {
                frame.onward.state = self.take_state(frame.before.len());
                true
            }
        };
        if is_copied {
            self.emit(id, Type::VOID, &operands, 0);
        }
        self.at.frames.push(frame);
    }

    /// What hides whether the code gets here from the start of the frame at `depth`.
    fn why_below(&mut self, depth: usize) -> Why {
        self.at.frames[depth..].iter().fold(None, |why, frame| self.blame.both(why, frame.why))
    }

    fn jump(&mut self, id: InstId) {
        let (inst, module) = (self.b.module[id], &*self.b.module);
        let is_target = |frame: &Frame| module[frame.owner].construct() == inst.construct();
        let Some(depth) = self.at.frames.iter().rposition(is_target) else { return };
        let why = self.why_below(depth);
        let mut inner = self.at.frames.split_off(depth + 1);
        let Some(mut target) = self.at.frames.pop() else { return };
        // The variables at the top of a loop's body stay in scope in its continuing region.
        let (count, meeting) = match inst.op {
            Op::Break => (target.before.len(), &mut target.left),
            _ => (
                inner.first().map_or(usize::MAX, |frame| frame.laps.outer_slots.unwrap_or(frame.before.len())),
                &mut target.onward,
            ),
        };
        if let Some(state) = self.take_state(count) {
            self.meet(meeting, state, why);
        }
        if inst.op == Op::Break && self.b.module[target.owner].op == Op::Loop {
            self.blame.link(Cause::Loop(target.owner), why);
        }
        inner.iter_mut().for_each(|frame| frame.laps.is_left = true);
        if target.laps.is_unrolled {
            let outermost = inner.iter().find(|frame| frame.open.is_some()).map(|frame| frame.copy);
            self.leave_lap(&mut target, inst.op, outermost);
        } else {
            self.emit(id, Type::VOID, &[], target.copy.index() as u32);
        }
        self.at.frames.push(target);
        self.at.frames.append(&mut inner);
    }
}
