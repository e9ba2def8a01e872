//! Copies a loop again until the facts at its top hold for every lap, or else unrolls it.

use shadewright_base::{Id, limits};
use shadewright_ir::{Construct, ConstructId, InstId, Op, OpenRegion, Region, Type};

use super::blame::Cause;
use super::control::Frame;
use super::facts::Fact;
use super::specializer::{Meeting, Specializer};

/// What a frame has only if it is a loop's.
#[derive(Default)]
pub(super) struct Laps {
    /// How many variables were in scope before the loop's init.
    pub outer_slots: Option<usize>,
    /// The operand of the `yield` or `break_if` that has just ended a region.
    pub verdict: Option<Fact>,
    /// How many failures the function had before the first lap.
    failures: usize,
    pub is_unrolled: bool,
    /// The rest is for an unrolled loop. This says whether a jump leaves it, so that its laps need a block.
    pub is_left: bool,
    count: usize,
    body: Option<OpenRegion>,
    /// The block that a `continue` leaves in this lap, and the first construct of the body that is in it.
    skipped: Option<(ConstructId, ConstructId)>,
}

impl Specializer<'_> {
    pub(super) fn leave_loop_region(&mut self, mut frame: Frame) {
        if !self.obey(&mut frame) {
            return self.stay_rolled(frame);
        }
        match frame.number {
            Construct::INIT => {
                self.close_region(&mut frame);
                frame.laps.outer_slots = Some(frame.before.len());
                frame.before = self.at.state.clone().unwrap_or_default();
                frame.laps.failures = self.at.failures.len();
                let is_wanted = self.wanted.contains(&Cause::Loop(frame.owner));
                frame.laps.is_unrolled = is_wanted && !self.at.rolled.contains(&frame.owner);
                self.start_over(frame);
            }
            Construct::TEST => {
                if frame.laps.is_unrolled {
                    frame.laps.body = Some(self.b.open());
                }
                self.next_region(frame, Construct::BODY);
            }
            Construct::BODY => {
                let mut onward = std::mem::take(&mut frame.onward);
                if let Some(state) = self.at.state.take() {
                    self.meet(&mut onward, state, None);
                }
                self.at.state = onward.state;
                self.splice_body(&mut frame.laps);
                self.next_region(frame, Construct::CONTINUING);
            }
            _ if frame.laps.is_unrolled => self.end_unrolled_lap(frame),
            _ => self.end_rolled_lap(frame),
        }
    }

    fn next_region(&mut self, mut frame: Frame, number: usize) {
        if !frame.laps.is_unrolled {
            self.close_region(&mut frame);
            frame.open = Some(self.b.open());
        }
        self.resume(frame, number);
    }

    /// Drops all that was copied after the init, and goes to the top.
    fn start_over(&mut self, mut frame: Frame) {
        self.close_region(&mut frame);
        frame.regions.truncate(1);
        self.at.failures.truncate(frame.laps.failures);
        (frame.left, frame.onward) = (Meeting::default(), Meeting::default());
        (self.at.state, frame.open) = (Some(frame.before.clone()), Some(self.b.open()));
        self.resume(frame, Construct::TEST);
    }

    fn stay_rolled(&mut self, mut frame: Frame) {
        self.at.rolled.insert(frame.owner);
        frame.laps.is_unrolled = false;
        self.start_over(frame);
    }

    /// Takes the exit at the end of a region, if it may be taken. This fails if an unrolled loop cannot tell.
    fn obey(&mut self, frame: &mut Frame) -> bool {
        let Some(verdict) = frame.laps.verdict.take() else { return true };
        let ends = frame.number == Construct::CONTINUING;
        let (does_end, why) = (self.number_in(&verdict).map(|number| (number != 0) == ends), self.why(&verdict));
        self.blame.link(Cause::Loop(frame.owner), why);
        frame.reach = self.blame.both(frame.reach, why);
        let going_on = self.at.state.clone();
        if does_end != Some(false)
            && let Some(state) = self.take_state(frame.before.len())
        {
            self.meet(&mut frame.left, state, why);
        }
        self.at.state = going_on.filter(|_| does_end != Some(true));
        does_end.is_some() || !frame.laps.is_unrolled
    }

    fn end_rolled_lap(&mut self, mut frame: Frame) {
        if let Some(state) = self.take_state(frame.before.len()) {
            self.has_widened = false;
            frame.before = self.join_states(&frame.before, &state, Some(Cause::Loop(frame.owner)));
            if self.has_widened {
                return self.start_over(frame);
            }
            // What follows a loop that never ends is kept, since its region may have to end in a `yield`.
            frame.left.state.get_or_insert(state);
        }
        self.close_region(&mut frame);
        self.forget_init(&mut frame);
        self.finish(frame);
    }

    fn forget_init(&mut self, frame: &mut Frame) {
        self.at.state = frame.left.state.take();
        frame.left.state = self.take_state(frame.laps.outer_slots.unwrap_or(0));
    }

    fn end_unrolled_lap(&mut self, mut frame: Frame) {
        self.at.state = self.take_state(frame.before.len());
        frame.laps.count += 1;
        if self.at.state.is_some() && frame.laps.count > limits::UNROLLED_LAPS {
            return self.stay_rolled(frame);
        } else if self.at.state.is_some() {
            return self.resume(frame, Construct::TEST);
        }
        self.close_region(&mut frame);
        self.append_all(frame.regions[0], 0..usize::MAX);
        if frame.laps.is_left {
            self.b.span = self.b.module.origins[frame.owner].span;
            self.b.push_construct(Op::Block, Type::VOID, &[], frame.copy, &frame.regions[1..]);
        } else {
            self.append_all(frame.regions[1], 0..usize::MAX);
        }
        self.forget_init(&mut frame);
        self.go_past(frame);
    }

    /// A `break` or `continue` of an unrolled loop, from inside the construct `within` or from the top of the body.
    pub(super) fn leave_lap(&mut self, frame: &mut Frame, op: Op, within: Option<ConstructId>) {
        let laps = &mut frame.laps;
        let block = match (op, within, laps.skipped) {
            // Nothing more is copied on this way, so it gets there by itself.
            (Op::Continue, None, _) | (_, None, None) => return,
            (Op::Continue, _, Some((block, _))) => block,
            (Op::Continue, Some(first), None) => laps.skipped.insert((self.b.new_construct(), first)).0,
            _ => {
                laps.is_left = true;
                frame.copy
            }
        };
        self.b.push(Op::Break, Type::VOID, &[], block.index() as u32);
    }

    /// What comes before the first `continue` stays outside the block, since the continuing region may use it.
    fn splice_body(&mut self, laps: &mut Laps) {
        let Some(body) = laps.body.take().map(|open| self.b.close(open)) else { return };
        let Some((block, first)) = laps.skipped.take() else { return self.append_all(body, 0..usize::MAX) };
        let module = &*self.b.module;
        let is_first = |&id: &InstId| module[id].op.owns_construct() && module[id].construct() == first;
        let split = module.regions[body].iter().position(is_first).unwrap_or(body.len());
        self.append_all(body, 0..split);
        let open = self.b.open();
        self.append_all(body, split..usize::MAX);
        let rest = self.b.close(open);
        self.b.push_construct(Op::Block, Type::VOID, &[], block, &[rest]);
    }

    fn append_all(&mut self, region: Region, range: std::ops::Range<usize>) {
        for at in range.start..range.end.min(region.len()) {
            self.b.append(self.b.module.regions[region][at]);
        }
    }
}
