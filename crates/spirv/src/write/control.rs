//! Turns constructs into blocks and branches, as the walk enters and leaves their regions.

use shadewright_ir::{Construct, ConstructId, Hint, Inst, InstId, Op, Type, Value};
use smallvec::SmallVec;
use spirv::{Capability, Op as Spv, SelectionControl, Word};

use super::Writer;
use super::constants::literal;
use crate::spelling::{LOOP_HINTS, SELECTION_HINTS};

/// SPIR-V's universal limit.
const NESTING: usize = 1023;

#[derive(Default)]
pub(super) struct Flow {
    frames: Vec<Frame>,
    /// The label of the current block.
    pub(super) block: Word,
    /// Whether that block has yet to be terminated.
    is_open: bool,
    is_reachable: bool,
    /// How many the function has.
    pub(super) variables: usize,
}

impl Flow {
    pub(super) fn restart(&mut self, first_block: Word) {
        self.frames.clear();
        (self.block, self.is_open, self.is_reachable, self.variables) = (first_block, true, true, 0);
    }
}

/// An open construct.
struct Frame {
    construct: ConstructId,
    op: Op,
    /// The label of region `n` is `labels + n`. A loop's init needs none, and lends its own to the header.
    labels: Word,
    merge: Word,
    region: usize,
    is_reachable: bool,
    is_merge_reachable: bool,
    /// The values that an `if` yields, each with its block.
    incoming: SmallVec<[Word; 4]>,
    /// The frames, counting this one, of the innermost loop and of the innermost construct that `break` can leave.
    innermost_loop: Option<usize>,
    innermost_breakable: Option<usize>,
}

impl Frame {
    fn label(&self, region: usize) -> Word {
        self.labels + region as Word
    }
}

impl Writer<'_> {
    pub(super) fn begin_construct(&mut self, inst: &Inst, operands: &[Value]) {
        let construct = &self.module.constructs[inst.construct()];
        let (depth, outer) = (self.flow.frames.len(), self.flow.frames.last());
        let mut frame = Frame {
            construct: inst.construct(),
            op: inst.op,
            labels: self.next_id,
            merge: self.next_id + construct.regions.len() as Word,
            region: 0,
            is_reachable: self.flow.is_reachable,
            is_merge_reachable: false,
            incoming: SmallVec::new(),
            innermost_loop: if inst.op == Op::Loop { Some(depth) } else { outer.and_then(|it| it.innermost_loop) },
            innermost_breakable: match inst.op {
                Op::If => outer.and_then(|outer| outer.innermost_breakable),
                _ => Some(depth),
            },
        };
        self.next_id = frame.merge + 1;
        self.promotion.open(frame.construct, frame.labels, construct.regions.len() + 1);
        if depth >= NESTING {
            self.exceed(NESTING, "levels of control flow");
        }
        match inst.op {
            Op::If => {
                let condition = self.value(operands[0]);
                let is_direct = has_no_else(inst, construct);
                frame.is_merge_reachable = is_direct && frame.is_reachable;
                let otherwise = if is_direct { frame.merge } else { frame.label(Construct::ELSE) };
                self.body.push(Spv::SelectionMerge, &[frame.merge, selection_control(construct).bits()]);
                self.terminate(Spv::BranchConditional, &[condition, frame.label(Construct::THEN), otherwise]);
            }
            Op::Switch => self.switch(&mut frame, construct, operands[0]),
            Op::Block => {
                let selector = self.u32(0);
                self.body.push(Spv::SelectionMerge, &[frame.merge, SelectionControl::NONE.bits()]);
                self.promotion.branch(self.flow.block, frame.label(0));
                self.terminate(Spv::Switch, &[selector, frame.label(0)]);
            }
            _ => {}
        }
        self.flow.frames.push(frame);
    }

    fn switch(&mut self, frame: &mut Frame, construct: &Construct, selector: Value) {
        let default = construct.cases.iter().find(|case| case.value.is_none());
        frame.is_merge_reachable = default.is_none() && frame.is_reachable;
        let mark = self.gather(&[selector]);
        self.operands.push(default.map_or(frame.merge, |case| frame.label(case.region as usize)));
        if default.is_none() {
            self.promotion.branch(self.flow.block, frame.merge);
        }
        for case in &construct.cases {
            self.promotion.branch(self.flow.block, frame.label(case.region as usize));
            if let Some(number) = case.value.and_then(|value| self.module.constants.as_number(value)) {
                self.operands.extend(literal(number));
                self.operands.push(frame.label(case.region as usize));
            }
        }
        self.body.push(Spv::SelectionMerge, &[frame.merge, selection_control(construct).bits()]);
        self.perform_gathered(Spv::Switch, mark);
        self.flow.is_open = false;
    }

    pub(super) fn enter_region(&mut self, owner: InstId, region: usize) {
        let inst = &self.module[owner];
        let construct = &self.module.constructs[inst.construct()];
        let Some(frame) = self.flow.frames.last_mut() else { return };
        frame.region = region;
        let (label, is_reachable) = (frame.label(region), frame.is_reachable);
        let is_left_out = match (inst.op, region) {
            (Op::If, Construct::ELSE) => has_no_else(inst, construct),
            (Op::Loop, Construct::INIT) => true,
            (Op::Loop, Construct::TEST) => construct.regions[region].is_empty(),
            _ => false,
        };
        if !is_left_out {
            self.start_block(label, is_reachable, false);
        }
    }

    pub(super) fn leave_region(&mut self, owner: InstId, region: usize) {
        let inst = &self.module[owner];
        let Some(frame) = self.flow.frames.last().filter(|_| self.flow.is_open) else { return };
        let labels = frame.labels;
        match (inst.op, region) {
            (Op::Loop, Construct::INIT) => self.loop_header(inst, labels, frame.merge),
            (Op::Loop, Construct::CONTINUING) => self.terminate(Spv::Branch, &[labels]),
            (Op::Loop, _) => self.terminate(Spv::Branch, &[labels + region as Word + 1]),
            _ => {
                // Only an invocation that was discarded gets here without a value to yield.
                let value = (inst.ty != Type::VOID).then(|| self.undefined(inst.ty));
                self.branch_to_merge(self.flow.frames.len() - 1, value);
            }
        }
    }

    fn loop_header(&mut self, inst: &Inst, header: Word, merge: Word) {
        let construct = &self.module.constructs[inst.construct()];
        self.terminate(Spv::Branch, &[header]);
        self.start_block(header, self.flow.is_reachable, true);
        let control = self.loop_control(construct);
        self.body.push_parts(Spv::LoopMerge, &[merge, header + Construct::CONTINUING as Word], &control);
        let first = if construct.regions[Construct::TEST].is_empty() { Construct::BODY } else { Construct::TEST };
        self.terminate(Spv::Branch, &[header + first as Word]);
    }

    pub(super) fn end_construct(&mut self, owner: InstId) {
        let Some(frame) = self.flow.frames.pop() else { return };
        self.start_block(frame.merge, frame.is_merge_reachable, false);
        let inst = &self.module[owner];
        if inst.ty != Type::VOID && frame.incoming.is_empty() {
            self.values[owner] = self.undefined(inst.ty);
        } else if inst.ty != Type::VOID {
            self.values[owner] = self.emit(Spv::Phi, inst.ty, &frame.incoming);
            self.decorate_result(self.values[owner], inst);
            self.describe_local(owner, None);
        }
    }

    pub(super) fn end_function(&mut self, result: Type) {
        match result {
            _ if !self.flow.is_open => {}
            _ if !self.flow.is_reachable => self.terminate(Spv::Unreachable, &[]),
            Type::VOID => self.terminate(Spv::Return, &[]),
            _ => {
                let value = self.undefined(result);
                self.terminate(Spv::ReturnValue, &[value]);
            }
        }
    }

    /// Writes a terminator that goes to a block of an open construct.
    pub(super) fn jump(&mut self, inst: &Inst, operands: &[Value]) {
        let value = operands.first().map(|&operand| self.value(operand));
        let Some(frame) = self.flow.frames.last() else { return };
        let top = self.flow.frames.len() - 1;
        let is_named = |&index: &usize| self.flow.frames[index].construct == inst.construct();
        match (inst.op, value) {
            (Op::Yield, Some(goes_on)) if frame.op == Op::Loop => {
                self.leave_loop_on([goes_on, frame.label(Construct::BODY), frame.merge]);
            }
            (Op::BreakIf, Some(is_done)) => self.leave_loop_on([is_done, frame.merge, frame.labels]),
            (Op::Yield, _) => self.branch_to_merge(top, value),
            (Op::Fallthrough, _) => self.terminate(Spv::Branch, &[frame.label(frame.region + 1)]),
            (op, _) => {
                // `relay_far_exits` has left only the exits that SPIR-V can say.
                let mut candidates = frame.innermost_breakable.into_iter().chain(frame.innermost_loop);
                let index = candidates.find(is_named).expect("an exit is within reach");
                if op == Op::Break {
                    return self.branch_to_merge(index, None);
                }
                self.terminate(Spv::Branch, &[self.flow.frames[index].label(Construct::CONTINUING)]);
            }
        }
    }

    /// From 1.6, where `OpKill` is deprecated, the invocation goes on as a helper, so that derivatives stay defined.
    pub(super) fn discard(&mut self) {
        if !self.is_at_least(6) {
            return self.terminate(Spv::Kill, &[]);
        }
        self.require(Capability::DemoteToHelperInvocation);
        self.body.push(Spv::DemoteToHelperInvocation, &[]);
        // It runs off the end of its region, but not on around a loop that may have had no other way out.
        if let Some(index) = self.flow.frames.last().and_then(|frame| frame.innermost_loop)
            && self.flow.frames[index].region == Construct::BODY
        {
            self.branch_to_merge(index, None);
        }
    }

    pub(super) fn terminate(&mut self, op: Spv, operands: &[Word]) {
        let targets = match op {
            Spv::Branch => operands,
            Spv::BranchConditional => &operands[1..],
            _ => &[],
        };
        targets.iter().for_each(|&target| self.promotion.branch(self.flow.block, target));
        self.body.push(op, operands);
        self.flow.is_open = false;
    }

    /// A terminator that takes just the IR's operands.
    pub(super) fn terminate_direct(&mut self, op: Spv, operands: &[Value]) {
        self.emit_direct(op, Type::VOID, operands);
        self.flow.is_open = false;
    }

    fn start_block(&mut self, label: Word, is_reachable: bool, is_header: bool) {
        self.body.push(Spv::Label, &[label]);
        self.promotion.arrive(label, self.body.words.len(), is_header);
        (self.flow.block, self.flow.is_open, self.flow.is_reachable) = (label, true, is_reachable);
    }

    fn branch_to_merge(&mut self, frame: usize, value: Option<Word>) {
        let frame = &mut self.flow.frames[frame];
        frame.is_merge_reachable |= self.flow.is_reachable;
        if let Some(value) = value {
            frame.incoming.extend([value, self.flow.block]);
        }
        let merge = frame.merge;
        self.terminate(Spv::Branch, &[merge]);
    }

    fn leave_loop_on(&mut self, branch: [Word; 3]) {
        if let Some(frame) = self.flow.frames.last_mut() {
            frame.is_merge_reachable |= self.flow.is_reachable;
        }
        self.terminate(Spv::BranchConditional, &branch);
    }

    /// The mask and its counts. A hint that the version lacks, or that contradicts an earlier one, is left out.
    fn loop_control(&self, construct: &Construct) -> SmallVec<[Word; 4]> {
        let mut words = SmallVec::from_slice(&[0]);
        for (hint, bit, since, excluded_by) in LOOP_HINTS {
            let Some(&(_, count)) = construct.hints.iter().find(|(given, _)| *given == hint) else { continue };
            let is_void = hint == Hint::IterationMultiple && count == 0;
            if self.is_at_least(since) && words[0] & excluded_by.bits() == 0 && !is_void {
                words[0] |= bit.bits();
                words.extend(hint.has_count().then_some(count));
            }
        }
        words
    }
}

/// Whether an `if` goes straight to its merge block when the condition is false.
fn has_no_else(inst: &Inst, construct: &Construct) -> bool {
    inst.ty == Type::VOID && construct.regions[Construct::ELSE].is_empty()
}

fn selection_control(construct: &Construct) -> SelectionControl {
    let given = construct.hints.iter().find_map(|&(hint, _)| SELECTION_HINTS.into_iter().find(|row| row.0 == hint));
    given.map_or(SelectionControl::NONE, |(_, control)| control)
}
