//! Constructs: drops the regions that cannot run, unwraps those that always do, and scopes what is known.

use shadewright_base::{Id, IdVec};
use shadewright_ir::{Construct, ConstructId, Hint, Inst, InstId, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Simplifier;

#[derive(Default)]
pub(super) struct Flow {
    frames: Vec<Frame>,
    exits: IdVec<ConstructId, Exits>,
    /// How many `break`s and `continue`s have been kept so far.
    pub jumps: usize,
}

#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: usize,
    continues: usize,
}

/// How far the walk had come, for going back to what was known there.
#[derive(Clone, Copy)]
struct Mark {
    code: usize,
    values: usize,
    changes: usize,
    stores: usize,
}

/// What becomes of a construct.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Course {
    /// An `if` or `switch` that stays.
    Branches,
    /// An `if` that gives way to one region.
    Chosen(usize),
    /// A block, or a `switch` that becomes one. It has the region to run next, if any.
    Block(Option<usize>),
    Loop,
    /// A loop whose test fails at once.
    Never,
    /// A loop that has no second lap, and so becomes a block.
    Once,
}

struct Frame {
    owner: InstId,
    course: Course,
    number: usize,
    outer_start: usize,
    /// The start of the construct, and that of the open region or, in a loop, of the body.
    entry: Mark,
    region: Mark,
    /// Where each region starts in the code.
    starts: SmallVec<[usize; 4]>,
    /// The stores of the regions that can be followed by what comes after the construct.
    merged: SmallVec<[(usize, usize); 2]>,
}

impl Simplifier<'_> {
    fn mark(&self) -> Mark {
        let (changes, stores) = self.variables.progress();
        Mark { code: self.code.len(), values: self.table.count(), changes, stores }
    }

    fn rewind(&mut self, mark: Mark) {
        self.table.forget_from(mark.values);
        self.variables.undo(mark.changes);
    }

    /// Goes back to what was known at a mark, less what has been stored since.
    fn merge(&mut self, mark: Mark) {
        self.rewind(mark);
        self.variables.forget_stored(mark.stores..self.mark().stores);
    }

    fn truth(&self, condition: Value) -> Option<bool> {
        self.module.as_number(condition).map(|number| number.bits != 0)
    }

    fn frame(&mut self) -> &mut Frame {
        self.flow.frames.last_mut().expect("the walk is in a construct")
    }

    fn exits(&mut self, owner: InstId) -> &mut Exits {
        self.flow.exits.entry(self.module[owner].construct())
    }

    /// The last instruction of the open region.
    fn last(&self) -> Option<&Inst> {
        Some(&self.module[(*self.code[self.region_start..].last()?)?])
    }

    pub(super) fn begin_construct(&mut self, owner: InstId) {
        let inst = self.module[owner];
        let known = self.module.operands_of(owner).first().and_then(|&it| self.module.as_number(it));
        let course = match (inst.op, known) {
            (Op::Loop, _) => Course::Loop,
            (Op::Block, _) => Course::Block(Some(0)),
            (_, None) => Course::Branches,
            (Op::If, Some(it)) => Course::Chosen(if it.bits != 0 { Construct::THEN } else { Construct::ELSE }),
            (_, Some(selector)) => {
                let (label, cases) =
                    (self.module.constants.number(selector), &self.module.constructs[inst.construct()].cases);
                let find = |value| cases.iter().find(|case| case.value == value);
                Course::Block(find(Some(label)).or_else(|| find(None)).map(|case| case.region as usize))
            }
        };
        self.findings.has_more |= known.is_some();
        let (entry, outer_start, (starts, merged)) = (self.mark(), self.region_start, Default::default());
        self.flow.frames.push(Frame { owner, course, number: 0, outer_start, entry, region: entry, starts, merged });
    }

    pub(super) fn enter_region(&mut self, number: usize) {
        let Frame { owner, course, entry, .. } = *self.frame();
        self.frame().number = number;
        match course {
            Course::Chosen(chosen) if chosen == number => {}
            Course::Block(next) if next == Some(number) => {
                (self.frame().course, self.region_start) = (Course::Block(None), entry.code);
            }
            Course::Branches => {
                self.frame().region = self.mark();
                self.start_region();
            }
            Course::Loop => self.enter_loop_region(owner, number),
            _ => self.walker.skip_rest(),
        }
    }

    fn start_region(&mut self) {
        let start = self.code.len();
        self.frame().starts.push(start);
        (self.region_start, self.is_terminated) = (start, false);
    }

    fn enter_loop_region(&mut self, owner: InstId, number: usize) {
        match number {
            Construct::TEST => {
                let construct = &self.module.constructs[self.module[owner].construct()];
                let counters = self.variables.forget_changed_in(self.module, &construct.regions[Construct::TEST..]);
                if !self.is_for_people && construct.hints.iter().any(|&(hint, _)| hint == Hint::Unroll) {
                    self.findings.counters.insert(owner, counters);
                }
            }
            Construct::BODY => self.frame().region = self.mark(),
            Construct::CONTINUING => {
                if self.drop_last_exit(Op::Continue, owner) {
                    self.exits(owner).continues -= 1;
                }
                if self.exits(owner).continues > 0 {
                    let body = self.frame().region;
                    self.merge(body);
                } else if self.is_terminated {
                    // Nothing leads there, and it may use values that have been dropped.
                    self.walker.skip_rest();
                    if self.has_no_test() {
                        return self.frame().course = Course::Once;
                    }
                }
            }
            _ => {}
        }
        self.start_region();
    }

    fn has_no_test(&mut self) -> bool {
        let starts = &self.frame().starts;
        starts[Construct::TEST] == starts[Construct::BODY]
    }

    /// Drops an exit from the end of the open region, if it goes where the region's end does.
    fn drop_last_exit(&mut self, op: Op, owner: InstId) -> bool {
        let is_there = self.last().is_some_and(|it| it.op == op && it.construct() == self.module[owner].construct());
        if is_there {
            self.code.pop();
            self.is_terminated = false;
        }
        is_there
    }

    pub(super) fn leave_region(&mut self) {
        let Frame { owner, course, region, .. } = *self.frame();
        if course != Course::Branches {
            return;
        }
        let (end, stores) = (self.last().map(|last| last.op), self.mark().stores);
        if end == Some(Op::Fallthrough) {
            self.merge(region);
        } else {
            self.rewind(region);
        }
        if !self.is_terminated || end == Some(Op::Yield) || self.module[owner].op == Op::Switch {
            self.frame().merged.push((region.stores, stores));
        }
    }

    pub(super) fn terminate(&mut self, id: InstId) {
        let inst = self.module[id];
        let operand = self.module.operands_of(id).first().copied();
        let parent = self.flow.frames.last().map(|frame| (frame.owner, frame.course, frame.number));
        match (inst.op, parent, operand) {
            (Op::Yield, Some((owner, Course::Chosen(_), _)), Some(value)) => {
                return self.replacements[owner] = Some(self.stand_in(value, owner));
            }
            (Op::Fallthrough, Some((_, Course::Block(_), number)), _) => {
                return self.frame().course = Course::Block(Some(number + 1));
            }
            (Op::Yield, Some((_, Course::Loop, _)), Some(goes_on)) => match self.truth(goes_on) {
                Some(false) => return self.frame().course = Course::Never,
                Some(true) if self.code.len() == self.region_start => return,
                _ => {}
            },
            (Op::BreakIf, Some((owner, ..)), Some(is_done)) => match self.truth(is_done) {
                Some(false) => return,
                Some(true) if self.exits(owner).continues == 0 && self.has_no_test() => {
                    return self.frame().course = Course::Once;
                }
                _ => {}
            },
            (Op::Break | Op::Continue, ..) => {
                let exits = self.flow.exits.entry(inst.construct());
                *if inst.op == Op::Break { &mut exits.breaks } else { &mut exits.continues } += 1;
                self.flow.jumps += 1;
            }
            _ => {}
        }
        self.keep(id);
        self.is_terminated = true;
    }

    pub(super) fn end_construct(&mut self) {
        let frame = self.flow.frames.pop().expect("the walk is in a construct");
        self.span = self.module.origins[frame.owner].span;
        match frame.course {
            Course::Chosen(_) => {}
            Course::Never => self.findings.has_more = true,
            Course::Block(_) => self.end_block(frame.owner, frame.entry),
            Course::Once => {
                self.findings.has_more = true;
                self.end_block(frame.owner, frame.region);
            }
            Course::Loop => {
                self.merge(frame.entry);
                self.rebuild(&frame);
            }
            Course::Branches => {
                frame.merged.iter().for_each(|&(start, end)| self.variables.forget_stored(start..end));
                self.rebuild(&frame);
                self.drop_negation(frame.owner);
            }
        }
        self.region_start = frame.outer_start;
    }

    fn rebuild(&mut self, frame: &Frame) {
        let construct = self.module[frame.owner].construct();
        for (number, &start) in frame.starts.iter().enumerate().rev() {
            self.module.constructs[construct].regions[number] = self.cut(start);
        }
        self.keep(frame.owner);
        self.is_terminated = false;
    }

    /// An `if` with two regions can swap them instead.
    fn drop_negation(&mut self, owner: InstId) {
        let inst = self.module[owner];
        let has_else = |construct: &Construct| !construct.regions[Construct::ELSE].is_empty();
        if !self.is_for_people
            && inst.op == Op::If
            && has_else(&self.module.constructs[inst.construct()])
            && let Some(&[condition]) = self.made_by(self.module.operands_of(owner)[0], Op::Not)
        {
            self.module.operands[inst.operands][0] = condition;
            self.module.constructs[inst.construct()].regions.swap(Construct::THEN, Construct::ELSE);
        }
    }

    /// The code from `start` on needs a block around it only if something leaves it early.
    fn end_block(&mut self, owner: InstId, start: Mark) {
        self.region_start = start.code;
        if self.drop_last_exit(Op::Break, owner) {
            self.exits(owner).breaks -= 1;
            self.flow.jumps -= 1;
        }
        if self.exits(owner).breaks == 0 {
            return;
        }
        self.merge(start);
        let construct = self.module[owner].construct();
        self.module.constructs[construct] =
            Construct { regions: smallvec![self.cut(start.code)], ..Construct::default() };
        let block = self.create(Op::Block, Type::VOID, &[], construct.index() as u32);
        self.keep(block);
        self.is_terminated = false;
    }
}
