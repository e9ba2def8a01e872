//! Loops: their bodies, their continue constructs and the branches back to their headers.

use shadewright_base::Id;
use shadewright_ir::{Hint, Op, Type, Value};
use spirv::Word;

use super::Reader;
use super::code::Step;
use super::control::{BlockId, Kind, Next, Role};
use crate::binary::{Operands, Outcome};
use crate::spelling::LOOP_HINTS;

#[derive(Clone, Copy)]
pub(super) struct Loop {
    target: BlockId,
    phase: Phase,
    is_target_reached: bool,
    /// Whether an [`Op::Continue`] names it.
    is_continued: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Body,
    /// The continue construct, which only the end of the body reaches, is being read as more of the body.
    Tail,
    Continuing,
}

impl Loop {
    pub(super) fn is_in_continuing(&self) -> bool {
        self.phase == Phase::Continuing
    }
}

impl Reader<'_> {
    /// All of the header goes into the body. Whether that starts with a test shows when the regions are built.
    pub(super) fn open_loop(&mut self, operands: Operands<'_>) -> Outcome {
        let [merge, target, control] = operands.first()?;
        let (merge, target, depth) = (self.block_at(merge)?, self.block_at(target)?, self.flow.frames.len());
        let kind = Kind::Loop(Loop { target, phase: Phase::Body, is_target_reached: false, is_continued: false });
        let owner = self.open(Op::Loop, &[], kind, Some(merge))?;
        self.code.steps.extend([Step::Next, Step::Next]);
        self.flow.give_role(target, Role::Continue(depth));
        self.flow.give_role(self.flow.current, Role::Header(depth));
        let construct = self.module()[owner].construct();
        self.builder.module.constructs[construct].hints = hints(control, operands.skip(3));
        Ok(())
    }

    fn loop_at(&mut self, depth: usize) -> &mut Loop {
        match &mut self.flow.frames[depth].kind {
            Kind::Loop(it) => it,
            _ => unreachable!("only a loop gives these roles"),
        }
    }

    fn is_end_of_body(&self, depth: usize, is_last: bool) -> bool {
        is_last && depth + 1 == self.flow.frames.len()
    }

    /// A branch to the continue target.
    pub(super) fn go_on(&mut self, depth: usize, is_last: bool) -> Outcome {
        self.loop_at(depth).is_target_reached = true;
        if self.is_end_of_body(depth, is_last) { Ok(()) } else { self.skip_rest_of_body(depth) }
    }

    fn skip_rest_of_body(&mut self, depth: usize) -> Outcome {
        self.loop_at(depth).is_continued = true;
        let construct = self.module()[self.flow.frames[depth].owner].construct();
        self.op_with(Op::Continue, Type::VOID, &[], construct.index() as u32).map(drop)
    }

    /// A branch back to the header.
    pub(super) fn repeat(&mut self, depth: usize, is_last: bool) -> Outcome {
        let (state, frame) = (*self.loop_at(depth), &self.flow.frames[depth]);
        let (header, owner, is_at_end) = (frame.header, frame.owner, self.is_end_of_body(depth, is_last));
        let is_allowed = match state.phase {
            Phase::Body => state.target == header,
            Phase::Tail => true,
            Phase::Continuing => is_at_end,
        };
        ensure!(is_allowed, "the control flow is not structured: only the end of a loop can branch to its header");
        if is_at_end && !state.is_continued && state.phase != Phase::Continuing {
            if self.store_phis_and_count(header, owner)? {
                self.loop_at(depth).phase = Phase::Continuing;
            }
            return Ok(());
        }
        self.store_phis(header)?;
        if is_at_end { Ok(()) } else { self.skip_rest_of_body(depth) }
    }

    /// Reads a conditional branch if it ends a continuing region, and tells whether it does.
    pub(super) fn ends_continuing(&mut self, condition: Value, targets: [BlockId; 2]) -> Outcome<bool> {
        let Some(depth) = self.flow.frames.len().checked_sub(1) else { return Ok(false) };
        let back = match targets.map(|target| self.flow.blocks[target].role) {
            roles if roles == [Role::Header(depth), Role::Merge(depth)] => 0,
            roles if roles == [Role::Merge(depth), Role::Header(depth)] => 1,
            _ => return Ok(false),
        };
        if !self.loop_at(depth).is_in_continuing() {
            return Ok(false);
        }
        // Nothing reads the merge block's phis unless the loop ends. The header's must keep their values if it does.
        self.store_phis(targets[1 - back])?;
        if self.has_phis(targets[back]) {
            self.guarded(condition, back, |this| this.store_phis(targets[back]))?;
        }
        self.flow.frames[depth].is_merge_reached = true;
        let is_done = if back == 0 { self.op(Op::Not, Type::BOOL, &[condition])? } else { condition };
        self.op(Op::BreakIf, Type::VOID, &[is_done]).map(|_| true)
    }

    pub(super) fn end_loop_region(&mut self, depth: usize) -> Next {
        let (state, header) = (*self.loop_at(depth), self.flow.frames[depth].header);
        if state.phase != Phase::Body || !state.is_target_reached {
            self.code.steps.extend((state.phase != Phase::Continuing).then_some(Step::Next));
            return self.close();
        }
        // An optimizer leaves more in a continue construct than a `for` would have there.
        let is_optimized = self.has_phis(header) || self.flow.current == header;
        let phase = if is_optimized && !state.is_continued { Phase::Tail } else { Phase::Continuing };
        self.code.steps.extend((phase == Phase::Continuing).then_some(Step::Next));
        self.loop_at(depth).phase = phase;
        self.flow.give_role(state.target, Role::None);
        Ok(Some(state.target))
    }
}

fn hints(control: Word, counts: Operands<'_>) -> Vec<(Hint, u32)> {
    let mut counts = counts.0.iter().copied();
    let given = LOOP_HINTS.into_iter().filter(|(_, bit, ..)| control & bit.bits() != 0);
    given.filter_map(|(hint, ..)| Some((hint, if hint.has_count() { counts.next()? } else { 0 }))).collect()
}
