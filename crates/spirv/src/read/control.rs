//! Turns branches into constructs. Each open construct gives some blocks a role, which says what a branch to them means.

use std::ops::Range;

use shadewright_base::{Id, limits};
use shadewright_ir::{ConstructId, FunctionId, InstId, Op, Type, Value};
use spirv::Word;

use super::Reader;
use super::code::Step;
use super::ids::Slot;
use super::loops::Loop;
use super::phis::Phi;
use super::switches::Switch;
use crate::binary::{Operands, Outcome};
use crate::spelling::SELECTION_HINTS;

/// An index into [`Flow::blocks`].
pub(super) type BlockId = usize;
/// The block to read next or, if the innermost region has ended, none.
pub(super) type Next = Outcome<Option<BlockId>>;

#[derive(Clone)]
pub(super) struct Block {
    pub(super) label: Word,
    /// The positions of its first instruction, its merge instruction and its terminator.
    pub(super) start: u32,
    pub(super) merge: Option<u32>,
    pub(super) terminator: u32,
    pub(super) phis: Range<usize>,
    pub(super) role: Role,
    pub(super) is_read: bool,
}

impl Block {
    pub(super) fn new(label: Word, start: u32, phis: usize) -> Self {
        Self { label, start, merge: None, terminator: start, phis: phis..phis, role: Role::None, is_read: false }
    }
}

/// The first number is the depth of the construct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    None,
    Merge(usize),
    Continue(usize),
    Header(usize),
    Case(usize, usize),
}

#[derive(Default)]
pub(super) struct Flow {
    pub(super) function: Option<FunctionId>,
    pub(super) blocks: Vec<Block>,
    pub(super) phis: Vec<Phi>,
    /// The block whose branch is being followed.
    pub(super) current: BlockId,
    pub(super) frames: Vec<Frame>,
    /// The roles that open constructs have replaced.
    replaced: Vec<(BlockId, Role)>,
}

/// An open construct.
pub(super) struct Frame {
    pub(super) owner: InstId,
    pub(super) kind: Kind,
    pub(super) header: BlockId,
    /// An `if` has none when one of its regions is only a way to the end of the region around it.
    merge: Option<BlockId>,
    pub(super) is_merge_reached: bool,
    /// The depth of the construct whose region ends when this one's does.
    home: usize,
    /// The positions of its opening step and of the step that started its latest region.
    opening: usize,
    latest: usize,
    /// The first instruction of its latest region.
    start: InstId,
    replaced: usize,
}

pub(super) enum Kind {
    /// With the target of its second region until that starts, and the block around it if a `break` needs one.
    If {
        otherwise: Option<BlockId>,
        wrapper: Option<ConstructId>,
    },
    Block {
        is_broken: bool,
    },
    Switch(Box<Switch>),
    Loop(Loop),
}

impl Flow {
    pub(super) fn restart(&mut self, function: FunctionId) {
        self.function = Some(function);
        self.blocks.clear();
        self.phis.clear();
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.frames.is_empty()
    }

    pub(super) fn is_in_continuing(&self) -> bool {
        self.frames.iter().any(|frame| matches!(&frame.kind, Kind::Loop(it) if it.is_in_continuing()))
    }

    /// Whether the end of the innermost region is also the end of this construct's.
    fn ends_with(&self, depth: usize) -> bool {
        self.frames.last().is_some_and(|frame| frame.home == depth)
    }

    /// Gives a block a role until the innermost construct ends.
    pub(super) fn give_role(&mut self, block: BlockId, role: Role) {
        self.replaced.push((block, std::mem::replace(&mut self.blocks[block].role, role)));
    }
}

impl Reader<'_> {
    pub(super) fn read_blocks(&mut self) -> Outcome {
        let mut next = Some(0);
        loop {
            next = match next {
                Some(block) => self.read_block(block)?,
                None if self.flow.is_at_top() => return Ok(()),
                None => self.end_region()?,
            };
        }
    }

    pub(super) fn block_at(&self, label: Word) -> Outcome<BlockId> {
        let Slot::Block(index) = self.ids.slot(label) else { fail!("%{label} is not a block of this function") };
        Ok(index as usize)
    }

    /// Follows a branch that ends the current block.
    pub(super) fn branch(&mut self, target: BlockId) -> Next {
        self.follow(target, true)
    }

    /// `is_last` unless more of the innermost region comes after the branch.
    fn follow(&mut self, target: BlockId, is_last: bool) -> Next {
        if let Role::Header(depth) = self.flow.blocks[target].role {
            return self.repeat(depth, is_last).map(|()| None);
        }
        self.store_phis(target)?;
        self.arrive(target, is_last)
    }

    fn arrive(&mut self, target: BlockId, is_last: bool) -> Next {
        match self.flow.blocks[target].role {
            Role::None => return Ok(Some(target)),
            Role::Merge(depth) => self.leave(depth, is_last && self.flow.ends_with(depth))?,
            Role::Continue(depth) => self.go_on(depth, is_last)?,
            Role::Case(depth, case) if is_last && self.flow.ends_with(depth) => self.fall_through(depth, case)?,
            _ => fail!(
                "the control flow is not structured: no branch to %{} can stand here",
                self.flow.blocks[target].label
            ),
        }
        Ok(None)
    }

    /// Goes to the merge block of a construct.
    fn leave(&mut self, depth: usize, is_at_end: bool) -> Outcome {
        let frame = &mut self.flow.frames[depth];
        frame.is_merge_reached = true;
        let own = self.builder.module[frame.owner].construct();
        let construct = match &mut frame.kind {
            Kind::If { .. } | Kind::Block { .. } if is_at_end => return Ok(()),
            Kind::If { wrapper, .. } => *wrapper.get_or_insert_with(|| self.builder.new_construct()),
            Kind::Block { is_broken } => {
                *is_broken = true;
                own
            }
            Kind::Switch(_) | Kind::Loop(_) => own,
        };
        self.op_with(Op::Break, Type::VOID, &[], construct.index() as u32).map(drop)
    }

    pub(super) fn conditional(&mut self, operands: Operands<'_>, merge: Option<Operands<'_>>) -> Next {
        let [condition, if_true, if_false] = operands.first()?;
        let targets = [self.block_at(if_true)?, self.block_at(if_false)?];
        if targets[0] == targets[1] {
            if let Some(merge) = merge {
                self.open(Op::Block, &[], Kind::Block { is_broken: false }, Some(self.block_at(merge.word(0)?)?))?;
            }
            return self.branch(targets[0]);
        }
        let condition = self.value(condition)?;
        if let Some(merge) = merge {
            return self.open_if(condition, targets, Some((self.block_at(merge.word(0)?)?, merge.word(1)?)));
        }
        if self.ends_continuing(condition, targets)? {
            return Ok(None);
        }
        // One of the two takes a `break` or `continue`, and the other goes on in the same region.
        let need = targets.map(|target| match self.flow.blocks[target].role {
            Role::None | Role::Case(..) => 0,
            Role::Merge(depth) if matches!(self.flow.frames[depth].kind, Kind::If { .. }) => {
                u8::from(!self.flow.ends_with(depth))
            }
            Role::Continue(_) | Role::Header(_) => 1,
            Role::Merge(_) => 2,
        });
        if need == [0, 0] {
            return self.open_if(condition, targets, None);
        }
        let exit = usize::from(need[1] > need[0]);
        self.guarded(condition, exit, |this| this.follow(targets[exit], false).map(drop))?;
        self.branch(targets[1 - exit])
    }

    /// An `if` with code in the region of this number only.
    pub(super) fn guarded(
        &mut self,
        condition: Value,
        region: usize,
        code: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let owner = self.new_owner(Op::If, &[condition]);
        self.code.steps.push(Step::Open(owner));
        self.code.steps.extend((region == 1).then_some(Step::Next));
        code(self)?;
        self.code.steps.extend((region == 0).then_some(Step::Next));
        self.code.steps.push(Step::Close(owner));
        Ok(())
    }

    fn open_if(&mut self, mut condition: Value, mut targets: [BlockId; 2], merge: Option<(BlockId, Word)>) -> Next {
        // This is how glslang says `||`.
        if let Some(not) = self.made_by(condition, Op::Not).filter(|_| merge.is_some_and(|it| self.has_phis(it.0))) {
            condition = self.visible(self.module().operands_of(not)[0])?;
            targets.reverse();
        }
        let kind = Kind::If { otherwise: Some(targets[1]), wrapper: None };
        self.code.steps.push(Step::Nothing);
        let owner = self.open(Op::If, &[condition], kind, merge.map(|it| it.0))?;
        self.add_selection_hints(owner, merge.map_or(0, |it| it.1));
        self.branch(targets[0])
    }

    pub(super) fn has_phis(&self, block: BlockId) -> bool {
        !self.flow.blocks[block].phis.is_empty()
    }

    pub(super) fn add_selection_hints(&mut self, owner: InstId, control: Word) {
        let hint = SELECTION_HINTS.into_iter().find(|(_, bit)| control & bit.bits() != 0);
        let module = &mut *self.builder.module;
        let construct = module[owner].construct();
        module.constructs[construct].hints.extend(hint.map(|(hint, _)| (hint, 0)));
    }

    fn new_owner(&mut self, op: Op, operands: &[Value]) -> InstId {
        let construct = self.builder.new_construct();
        self.builder.create(op, Type::VOID, operands, construct.index() as u32)
    }

    /// Starts a construct whose header is the current block.
    pub(super) fn open(&mut self, op: Op, operands: &[Value], kind: Kind, merge: Option<BlockId>) -> Outcome<InstId> {
        let (depth, most) = (self.flow.frames.len(), limits::CONTROL_FLOW_DEPTH);
        ensure!(depth < most, "control flow is nested more than {most} deep");
        let (owner, opening) = (self.new_owner(op, operands), self.code.steps.len());
        self.code.steps.push(Step::Open(owner));
        let flow = &mut self.flow;
        flow.frames.push(Frame {
            owner,
            kind,
            header: flow.current,
            merge,
            is_merge_reached: false,
            home: flow.frames.last().filter(|_| merge.is_none()).map_or(depth, |outer| outer.home),
            opening,
            latest: opening,
            start: self.builder.module.insts.next_id(),
            replaced: flow.replaced.len(),
        });
        if let Some(merge) = merge {
            flow.give_role(merge, Role::Merge(depth));
        }
        Ok(owner)
    }

    /// Starts another region of the innermost construct, with a branch from its header.
    pub(super) fn next_region(&mut self) {
        let Some(frame) = self.flow.frames.last_mut() else { return };
        let start = std::mem::replace(&mut frame.start, self.builder.module.insts.next_id());
        (frame.latest, self.flow.current) = (self.code.steps.len(), frame.header);
        self.code.steps.push(Step::Next);
        self.hide_from(start);
        self.enter(self.binary.at(self.flow.blocks[self.flow.current].terminator));
    }

    fn end_region(&mut self) -> Next {
        let depth = self.flow.frames.len() - 1;
        match &mut self.flow.frames[depth].kind {
            Kind::If { otherwise, .. } => {
                let Some(target) = otherwise.take() else { return self.close() };
                self.next_region();
                self.branch(target)
            }
            Kind::Block { .. } => self.close(),
            Kind::Switch(_) => self.end_case(depth),
            Kind::Loop(_) => self.end_loop_region(depth),
        }
    }

    /// Ends the innermost construct, and goes on to its merge block.
    pub(super) fn close(&mut self) -> Next {
        let Some(frame) = self.flow.frames.pop() else { return Ok(None) };
        for (block, role) in self.flow.replaced.drain(frame.replaced..).rev() {
            self.flow.blocks[block].role = role;
        }
        if let Kind::Block { is_broken: false } = frame.kind {
            self.code.steps[frame.opening] = Step::Nothing;
        } else {
            self.code.steps.push(Step::Close(frame.owner));
            self.hide_from(frame.start);
        }
        let merge = frame.merge.filter(|_| frame.is_merge_reached);
        match (frame.kind, merge) {
            (Kind::If { wrapper: Some(construct), .. }, _) => {
                let block = self.builder.create(Op::Block, Type::VOID, &[], construct.index() as u32);
                self.code.steps[frame.opening - 1] = Step::Open(block);
                self.code.steps.push(Step::Close(block));
            }
            (Kind::If { .. }, Some(merge)) => {
                self.yield_phi(frame.owner, merge, [frame.latest - 1, self.code.steps.len() - 2])?;
            }
            _ => {}
        }
        merge.map_or(Ok(None), |merge| self.arrive(merge, true))
    }
}
