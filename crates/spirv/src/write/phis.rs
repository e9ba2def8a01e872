//! Keeps local variables in values, with phis where control flow joins. This is the one place where a writer does more
//! than print.
//!
//! Each branch notes what the variables that its construct assigns then hold, and each block that several branches lead
//! to gets a phi for those that differ. Phis wait outside the code until the function ends, and only those that a load
//! depends on are then put in.

use rustc_hash::FxHashMap;
use shadewright_base::CompactSort;
use shadewright_ir::{ConstructId, Event, Flags, InstId, Module, Op, Region, Value, Walker};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Writer;
use super::section::{INSTRUCTION_WORDS, Section};

/// What a variable holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Nothing,
    Id(Word),
    Phi(usize),
}

struct Phi {
    variable: usize,
    /// Zero until something depends on it.
    id: Word,
    /// Where its block starts in the function's words.
    offset: usize,
    incoming: SmallVec<[(Held, Word); 2]>,
}

/// An open construct.
struct Joins {
    /// The label of its first block. Those of the others follow.
    labels: Word,
    variables: Vec<usize>,
    /// For each block, the branches to it: their own block, and where what they carry starts in `carried`.
    branches: Vec<SmallVec<[(Word, usize); 2]>>,
    carried: Vec<Held>,
    /// Of a loop that has begun: the first of its header's phis.
    header: Option<usize>,
}

#[derive(Default)]
pub(super) struct Promotion {
    /// The index of each variable that is kept in values.
    indices: FxHashMap<Value, usize>,
    variables: Vec<(InstId, Held)>,
    assigned: FxHashMap<ConstructId, Vec<usize>>,
    open: Vec<Joins>,
    phis: Vec<Phi>,
    /// The phis that have an id, but whose operands may not.
    needed: Vec<usize>,
}

impl Promotion {
    /// Chooses the variables of a function. It takes none if their phis would outgrow its code.
    pub(super) fn new(module: &Module, body: Region) -> Self {
        let mut promotion = Self::default();
        let size = promotion.choose(module, body);
        if promotion.indices.is_empty() || promotion.find_assigned(module, body, 4096 + 64 * size) {
            return promotion;
        }
        Self::default()
    }

    /// Takes the numbers that are only loaded and stored whole, and gives the size of the code.
    fn choose(&mut self, module: &Module, body: Region) -> usize {
        let (mut size, mut may_vary) = (0, Vec::new());
        for id in module.walk(body) {
            let (inst, operands) = (&module[id], module.operands_of(id));
            let is_plain = !inst.flags.contains(Flags::NON_UNIFORM);
            size += 1;
            if inst.op == Op::Var && inst.ty.pointee().is_numeric() && is_plain {
                self.indices.insert(id.into(), self.variables.len());
                self.variables.push((id, Held::Nothing));
                may_vary.push(operands.first().is_none_or(|&first| module.as_const(first).is_none()));
            }
            for operand in operands.iter().filter(|&&it| module.type_of(it).space().is_some()) {
                match (inst.op, self.indices.get(operand)) {
                    (Op::Load, _) if is_plain => {}
                    (Op::Store, Some(&index)) if inst.swizzle().is_empty() => may_vary[index] = true,
                    _ => _ = self.indices.remove(operand),
                }
            }
        }
        // The optimizer leaves such a variable only where the constant itself would not be valid.
        self.indices.retain(|_, index| may_vary[*index]);
        size
    }

    /// Lists the variables that each construct assigns, unless branches would carry more than `most` values.
    fn find_assigned(&mut self, module: &Module, body: Region, mut most: usize) -> bool {
        let (mut walker, mut starts, mut assigned) = (Walker::new(body), Vec::new(), Vec::new());
        let (mut depths, mut exits) = (vec![0; self.variables.len()], FxHashMap::<ConstructId, usize>::default());
        while let Some(event) = walker.next(module) {
            match event {
                Event::Inst(id) => match module[id].op {
                    Op::Var => self.indices.get(&id.into()).into_iter().for_each(|&index| depths[index] = starts.len()),
                    Op::Store => assigned.extend(self.indices.get(&module.operands_of(id)[0])),
                    Op::Break | Op::Continue => *exits.entry(module[id].construct()).or_default() += 1,
                    op if op.owns_construct() => starts.push(assigned.len()),
                    _ => {}
                },
                Event::End(owner) => {
                    let (construct, mut own) =
                        (module[owner].construct(), assigned.split_off(starts.pop().unwrap_or(0)));
                    own.compact_sort();
                    own.dedup();
                    assigned.extend(own.iter().filter(|&&index| depths[index] <= starts.len()));
                    if module[owner].op != Op::Loop {
                        own.retain(|&index| depths[index] <= starts.len());
                    }
                    let branches = 2 * module.constructs[construct].regions.len() + exits.get(&construct).unwrap_or(&0);
                    match most.checked_sub(branches * own.len()) {
                        Some(left) if 2 * branches < INSTRUCTION_WORDS - 8 => most = left,
                        _ => return false,
                    }
                    self.assigned.insert(construct, own);
                }
                Event::Enter(..) | Event::Leave(..) => {}
            }
        }
        true
    }

    /// Opens a construct that has `count` blocks, labelled from `labels` on.
    pub(super) fn open(&mut self, construct: ConstructId, labels: Word, count: usize) {
        if let Some(variables) = self.assigned.remove(&construct).filter(|variables| !variables.is_empty()) {
            let branches = vec![SmallVec::new(); count];
            self.open.push(Joins { labels, variables, branches, carried: Vec::new(), header: None });
        }
    }

    /// The open construct that a label belongs to, and the label's number there.
    fn joins_of(open: &mut [Joins], label: Word) -> Option<(&mut Joins, usize)> {
        let joins = open.iter_mut().rev().find(|joins| joins.labels <= label)?;
        let number = (label - joins.labels) as usize;
        (number < joins.branches.len()).then_some((joins, number))
    }

    /// Notes a branch from one block to another.
    pub(super) fn branch(&mut self, from: Word, to: Word) {
        let Some((joins, number)) = Self::joins_of(&mut self.open, to) else { return };
        let held = joins.variables.iter().map(|&index| self.variables[index].1);
        match joins.header {
            Some(first) if number == 0 => {
                self.phis[first..].iter_mut().zip(held).for_each(|(phi, it)| phi.incoming.push((it, from)))
            }
            _ if joins.branches[number].last().is_some_and(|&(last, _)| last == from) => {}
            _ => {
                joins.branches[number].push((from, joins.carried.len()));
                joins.carried.extend(held);
            }
        }
    }

    /// Starts a block, whose instructions will be at `offset`. Only to a loop's header is a branch yet to come.
    pub(super) fn arrive(&mut self, label: Word, offset: usize, is_header: bool) {
        let Some((joins, number)) = Self::joins_of(&mut self.open, label) else { return };
        if is_header {
            joins.header = Some(self.phis.len());
        }
        for (position, &variable) in joins.variables.iter().enumerate() {
            let incoming =
                joins.branches[number].iter().map(|&(block, start)| (joins.carried[start + position], block));
            let first = incoming.clone().next().map_or(Held::Nothing, |(held, _)| held);
            self.variables[variable].1 = if is_header || incoming.clone().any(|(held, _)| held != first) {
                self.phis.push(Phi { variable, id: 0, offset, incoming: incoming.collect() });
                Held::Phi(self.phis.len() - 1)
            } else {
                first
            };
        }
        if number + 1 == joins.branches.len() {
            self.open.pop();
        }
    }
}

impl Writer<'_> {
    /// Carries out an instruction if it is on a variable that is kept in values, and says whether it is.
    #[inline]
    pub(super) fn promote(&mut self, id: InstId, operands: &[Value]) -> bool {
        if self.promotion.indices.is_empty() {
            return false;
        }
        let (pointer, stored) = match (self.module[id].op, operands) {
            (Op::Var, _) => (id.into(), operands.first()),
            (Op::Load | Op::Store, [pointer, rest @ ..]) => (*pointer, rest.first()),
            _ => return false,
        };
        let Some(&index) = self.promotion.indices.get(&pointer) else { return false };
        if self.module[id].op == Op::Load {
            self.values[id] = self.held_id(index, self.promotion.variables[index].1);
        } else {
            self.promotion.variables[index].1 = stored.map_or(Held::Nothing, |&value| Held::Id(self.value(value)));
        }
        true
    }

    fn held_id(&mut self, variable: usize, held: Held) -> Word {
        match held {
            Held::Nothing => self.undefined(self.module[self.promotion.variables[variable].0].ty.pointee()),
            Held::Id(id) => id,
            Held::Phi(index) => {
                if self.promotion.phis[index].id == 0 {
                    self.promotion.phis[index].id = self.fresh();
                    self.promotion.needed.push(index);
                }
                self.promotion.phis[index].id
            }
        }
    }

    /// Puts the phis that are needed into the finished body of a function.
    pub(super) fn insert_phis(&mut self) {
        let mut written = Vec::new();
        while let Some(index) = self.promotion.needed.pop() {
            let Phi { variable, id, offset, .. } = self.promotion.phis[index];
            let declared = self.promotion.variables[variable].0;
            let (ty, flags) = (self.module[declared].ty.pointee(), self.module[declared].flags);
            let mut words = vec![self.ty(ty), id];
            for (held, block) in std::mem::take(&mut self.promotion.phis[index].incoming) {
                words.extend([self.held_id(variable, held), block]);
            }
            self.require_arithmetic(ty);
            self.decorate_precision(id, ty, flags);
            self.name(id, self.module.origins[declared].name);
            written.push((offset, index, words));
        }
        if written.is_empty() {
            return;
        }
        written.compact_sort();
        let (code, mut copied) = (std::mem::take(&mut self.body), 0);
        self.body = Section { words: Vec::with_capacity(2 * code.words.len()), ..code };
        for (offset, _, words) in written {
            self.body.words.extend_from_slice(&code.words[std::mem::replace(&mut copied, offset)..offset]);
            self.body.push(Spv::Phi, &words);
        }
        self.body.words.extend_from_slice(&code.words[copied..]);
    }
}
