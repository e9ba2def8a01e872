//! The second pass, from a function's end to its start: each instruction's form, given those of all that use it.
//!
//! A value that is inlined runs with the statement that uses it, and so later than the IR says. It may do that only if
//! it has no conflict with what it passes, nor with the rest of that statement, whose order the text leaves open.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Construct, Effect, Event, Flags, InstId, Module, Op, Passing, Scalar, Type, TypeKind};
use shadewright_ir::{Value, ValueKind};

use crate::effects::{Effects, OUTSIDE, variable};
use crate::survey::{Home, Survey};
use crate::updates::{self, Found};
use crate::{Form, Plan, Target, yielded};

/// How deep an expression grows before a part of it is named.
const DEPTH: u16 = 48;
/// How many reads and writes a value may pass on its way to its use.
const REACH: usize = 256;
/// How many operations an expression of the prelude has before it is named.
const PRELUDE_SIZE: u32 = 16;

/// How the text uses a value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    count: u8,
    /// The position of the last statement that does.
    statement: u32,
    user: Option<InstId>,
    /// How far below its statement it would stand.
    depth: u16,
    /// Of a construct: how deep the expressions in it are.
    height: u16,
    is_from_other_region: bool,
    is_from_continuing: bool,
    /// Whether it stands where `&&`, `||` or `?:` may skip it.
    is_skippable: bool,
    /// Of a constant: whether an operation owes its precision to it.
    gives_precision: bool,
    /// Of a loop: whether the pass is now in its continuing region.
    is_in_continuing: bool,
}

/// The instructions that are statements, by region.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    statements: Vec<InstId>,
    regions: FxHashMap<Home, Range<usize>>,
    /// By loop, last first.
    pub(crate) hoisted: FxHashMap<InstId, Vec<InstId>>,
}

impl Outline {
    pub(crate) fn region(&self, home: Home) -> &[InstId] {
        self.regions.get(&home).map_or(&[], |range| &self.statements[range.clone()])
    }
}

/// A read or write that comes later in the region.
#[derive(Clone, Copy, Debug)]
struct Hazard {
    position: u32,
    /// The position of the statement that it runs in.
    statement: u32,
    /// The instruction, if its effects come only after all its operands'.
    inst: Option<InstId>,
    effects: Effects,
}

/// Where a region's entries start on the shared stacks.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    statements: usize,
    reads: usize,
    writes: usize,
}

struct Pass<'a, 'm, T> {
    module: &'m Module,
    plan: &'a mut Plan<'m>,
    survey: &'a Survey<'m>,
    uses: &'a mut IdVec<InstId, Uses>,
    target: &'a T,
    outline: Outline,
    statements: Vec<InstId>,
    reads: Vec<Hazard>,
    writes: Vec<Hazard>,
    marks: Marks,
}

pub(crate) fn decide<'m>(
    plan: &mut Plan<'m>,
    survey: &Survey<'m>,
    uses: &mut IdVec<InstId, Uses>,
    target: &impl Target,
) -> Outline {
    let (outline, statements, reads, writes, marks) = Default::default();
    let mut pass = Pass { module: plan.module, plan, survey, uses, target, outline, statements, reads, writes, marks };
    let mut outer = Vec::new();
    for &event in survey.events.iter().rev() {
        match event {
            Event::Leave(owner, number) => {
                let (statements, reads, writes) = (pass.statements.len(), pass.reads.len(), pass.writes.len());
                outer.push(std::mem::replace(&mut pass.marks, Marks { statements, reads, writes }));
                pass.uses[owner].is_in_continuing =
                    pass.module[owner].op == Op::Loop && number == Construct::CONTINUING;
            }
            Event::Enter(owner, number) => {
                pass.close(Some((owner, number as u32)));
                pass.marks = outer.pop().unwrap_or_default();
            }
            Event::Inst(id) => pass.visit(id),
            Event::End(_) => {}
        }
    }
    pass.close(None);
    pass.outline
}

impl<T: Target> Pass<'_, '_, T> {
    fn close(&mut self, home: Home) {
        let start = self.outline.statements.len();
        self.outline.statements.extend(self.statements.drain(self.marks.statements..).rev());
        if self.outline.statements.len() > start {
            self.outline.regions.insert(home, start..self.outline.statements.len());
        }
        self.reads.truncate(self.marks.reads);
        self.writes.truncate(self.marks.writes);
    }

    fn visit(&mut self, id: InstId) {
        let (module, facts) = (self.module, self.survey.facts[id]);
        let (op, mut effects) = (module[id].op, facts.effects);
        let mut update = None;
        match op {
            Op::Store => match updates::find(module, self.survey, id, self.target) {
                Some(Found::Postfix(load, update)) => {
                    self.plan.updates.insert(load, update);
                    return;
                }
                Some(Found::Assignment(found)) => update = Some(*self.plan.updates.entry(id).or_insert(found)),
                None => {}
            },
            Op::Load if self.plan.updates.contains_key(&id) => effects.writes = effects.reads,
            Op::If => self.plan.decisions[id].is_expression = self.is_expression(id),
            _ => {}
        }
        let form = self.form(id, effects);
        self.plan.decisions[id].form = form;
        match form {
            Form::Absent | Form::Parameter(_) => return,
            Form::Inline => {}
            Form::Statement | Form::Hoisted => {
                let Uses { height, .. } = self.uses[id];
                self.uses[id] = Uses { count: 1, statement: facts.position, height, ..Uses::default() };
                self.statements.push(id);
            }
        }
        if let Some((owner, _)) = facts.home {
            let height = self.uses[id].depth + self.uses[id].height + 1;
            self.uses[owner].height = self.uses[owner].height.max(height);
            if form == Form::Hoisted {
                self.outline.hoisted.entry(owner).or_default().push(id);
            }
        }
        self.add_hazards(id, effects, update.is_some());
        match (update, self.target.mentions(id)) {
            (Some(update), _) => {
                self.mention(id, &[module.operands_of(id)[0], update.amount]);
                self.note_precision(update.operation, module.operands_of(update.operation));
            }
            (_, Some(values)) => self.mention(id, &values),
            _ => self.mention(id, module.operands_of(id)),
        }
    }

    fn is_expression(&self, id: InstId) -> bool {
        let regions = &self.module.constructs[self.module[id].construct()].regions;
        let only_yields = |number: u32| {
            self.outline.region(Some((id, number))).len() == 1
                && yielded(self.module, regions[number as usize]).is_some()
        };
        only_yields(0) && only_yields(1) && self.uses[id].height <= DEPTH && !self.target.needs_statement(id)
    }

    fn form(&self, id: InstId, effects: Effects) -> Form {
        let (module, uses) = (self.module, self.uses[id]);
        let (inst, has_name) = (&module[id], module.origins[id].name.is_some());
        let named = if uses.is_from_continuing { Form::Hoisted } else { Form::Statement };
        match inst.op {
            Op::Var => self.copied_parameter(id).map_or(named, Form::Parameter),
            Op::Unreachable => Form::Absent,
            Op::Break if self.survey.ends_its_case(id) => Form::Absent,
            _ if inst.ty == Type::VOID && inst.op != Op::Let => Form::Statement,
            op if uses.count == 0 => {
                let is_needed = effects.writes != 0 || matches!(op.effect(), Effect::Writes | Effect::Controls);
                if is_needed { Form::Statement } else { Form::Absent }
            }
            _ if self.cannot_be_named(id) => Form::Inline,
            Op::Let if module.as_const(id.into()).is_some() => {
                let is_named = (has_name || uses.gives_precision) && !uses.is_from_continuing;
                if is_named { Form::Statement } else { Form::Inline }
            }
            Op::If if !self.plan.decisions[id].is_expression => named,
            _ if has_name || inst.flags.contains(Flags::PRECISE) || self.target.needs_statement(id) => named,
            _ if self.can_inline(id, effects) => Form::Inline,
            _ => named,
        }
    }

    fn copied_parameter(&self, id: InstId) -> Option<InstId> {
        let (module, facts) = (self.module, &self.survey.facts);
        let param = module.operands_of(id).first()?.as_inst().filter(|&param| module[param].op == Op::Param)?;
        let is_same = module.origins[id].name == module.origins[param].name && module[id].flags == module[param].flags;
        (is_same && facts[param].uses == 1 && facts[id].home.is_none()).then_some(param)
    }

    /// Pointers and handles have no variables, and the halves of a pair are names already.
    fn cannot_be_named(&self, id: InstId) -> bool {
        let (module, inst) = (self.module, &self.module[id]);
        let is_half = || matches!(module.types.kind(module.type_of(module.operands_of(id)[0])), TypeKind::Pair(..));
        inst.ty.space().is_some() || module.types.is_opaque(inst.ty) || inst.op == Op::Extract && is_half()
    }

    fn can_inline(&self, id: InstId, effects: Effects) -> bool {
        let uses = self.uses[id];
        if uses.is_from_other_region || uses.depth + uses.height > DEPTH && !self.is_plain_load(id) {
            return false;
        }
        if uses.count > 1 && (effects.is_pinned() || effects.reads & OUTSIDE != 0 || !self.is_plain_load(id)) {
            return false;
        }
        if effects.is_pinned() && (uses.is_skippable || Some(uses.statement) != self.next_statement()) {
            return false;
        }
        (effects.reads | effects.writes == 0 || self.passes(id, effects, &self.writes[self.marks.writes..]))
            && (effects.writes == 0 || self.passes(id, effects, &self.reads[self.marks.reads..]))
    }

    fn next_statement(&self) -> Option<u32> {
        self.statements[self.marks.statements..].last().map(|&id| self.survey.facts[id].position)
    }

    /// Whether it loads a variable or a fixed part of one, which is as short to say again as a name.
    fn is_plain_load(&self, id: InstId) -> bool {
        let module = self.module;
        let is_fixed = |access: InstId| {
            let (&root, indices) = (&module.operands_of(access)[0], &module.operands_of(access)[1..]);
            module.root_of(root) == root && indices.iter().all(|&index| module.as_const(index).is_some())
        };
        let access = |place: Value| place.as_inst().filter(|&place| module[place].op == Op::Access);
        module[id].op == Op::Load && access(module.operands_of(id)[0]).is_none_or(is_fixed)
    }

    fn passes(&self, id: InstId, effects: Effects, hazards: &[Hazard]) -> bool {
        let statement = self.uses[id].statement;
        let passed = hazards.iter().rev().take_while(|hazard| hazard.position <= statement);
        passed.enumerate().all(|(count, hazard)| {
            let comes_after = || match hazard.inst {
                _ if hazard.statement != statement => hazard.statement > statement,
                Some(later) => hazard.position == statement || self.users(id).any(|user| user == later),
                None => false,
            };
            count < REACH && (!effects.conflicts_with(hazard.effects) || comes_after())
        })
    }

    /// The instructions around one that is used once, from the nearest.
    fn users(&self, id: InstId) -> impl Iterator<Item = InstId> {
        let user = |id: InstId| self.uses[id].user.filter(|_| self.uses[id].count == 1);
        std::iter::successors(user(id), move |&id| user(id))
    }

    fn add_hazards(&mut self, id: InstId, effects: Effects, is_update: bool) {
        let (module, uses, position) = (self.module, self.uses[id], self.survey.facts[id].position);
        let statement = if uses.count > 1 { self.next_statement().unwrap_or(position) } else { uses.statement };
        let hazard = Hazard { position, statement, inst: Some(id), effects };
        if effects.writes != 0 {
            self.writes.push(hazard);
        } else if effects.reads != 0 {
            self.reads.push(hazard);
        }
        // The text may read a place that it is to write before it evaluates the other operands.
        let early = match module[id].op {
            Op::Store if is_update => effects.writes,
            Op::Store => effects.writes & !OUTSIDE,
            Op::Call => {
                let arguments = module.functions[module[id].callee()].params.iter().zip(module.operands_of(id));
                let places = arguments.filter(|(param, _)| param.passing != Passing::Value);
                places.fold(0, |bits, (_, &place)| bits | variable(module, place))
            }
            _ => 0,
        };
        if early != 0 {
            self.reads.push(Hazard { inst: None, effects: Effects::reading(early), ..hazard });
        }
    }

    fn mention(&mut self, user: InstId, values: &[Value]) {
        let (module, facts, outer) = (self.module, &self.survey.facts, self.uses[user]);
        let may_skip = matches!(module[user].op, Op::And | Op::Or | Op::Select);
        for (position, &value) in values.iter().enumerate() {
            let id = match value.kind() {
                ValueKind::Inst(id) => id,
                ValueKind::Global(id) => {
                    self.plan.used_globals[id] = true;
                    continue;
                }
                ValueKind::Const(_) => continue,
            };
            self.plan.decisions[id].is_used = true;
            let home = facts[id].home;
            let is_in_continuing = home.is_some_and(|(owner, number)| {
                let is_left_behind = matches!(number as usize, Construct::TEST | Construct::BODY);
                is_left_behind
                    && (self.uses[owner].is_in_continuing || outer.is_from_continuing && home == facts[user].home)
            });
            let uses = &mut self.uses[id];
            uses.count = (uses.count + outer.count).min(2);
            uses.user = Some(user);
            uses.statement = uses.statement.max(outer.statement);
            uses.depth = uses.depth.max(outer.depth.saturating_add(1).min(2 * DEPTH));
            uses.is_from_other_region |= outer.is_from_other_region || home != facts[user].home;
            uses.is_from_continuing |= is_in_continuing;
            uses.is_skippable |= outer.is_skippable || may_skip && position > 0;
        }
        self.note_precision(user, values);
    }

    /// A literal has no precision, so a constant that has more than the other operands must keep a name.
    fn note_precision(&mut self, user: InstId, values: &[Value]) {
        let module = self.module;
        if !self.target.has_precision() || module[user].op.effect() != Effect::Pure {
            return;
        }
        let rank = |value: Value| {
            let precision = module.flags_of(value).precision();
            if precision.is_empty() { Flags::HIGHP.bits() } else { precision.bits() }
        };
        let counts = |value: &Value| module.type_of(*value).component().is_some_and(|scalar| scalar != Scalar::Bool);
        let is_literal = |value: &Value| {
            module.as_const(*value).is_some() && value.as_inst().is_none_or(|id| module.origins[id].name.is_none())
        };
        let others = values.iter().copied().filter(counts).filter(|value| !is_literal(value)).map(rank).max();
        for id in values.iter().copied().filter(is_literal).filter_map(Value::as_inst) {
            let precision = module[id].flags.precision().bits();
            self.uses[id].gives_precision |=
                others.map_or(precision == Flags::HIGHP.bits(), |others| precision > others);
        }
    }
}

/// The prelude has no order of evaluation to keep. A named constant that nothing mentions is left out.
pub(crate) fn decide_prelude(plan: &mut Plan<'_>) {
    let module = plan.module;
    let initializers = module.globals.iter().filter_map(|global| global.initializer);
    let operands = module.prelude().iter().flat_map(|&id| module.operands_of(id)).copied();
    for id in initializers.chain(operands).filter_map(Value::as_inst) {
        plan.decisions[id].is_used = true;
    }
    let mut sizes = FxHashMap::<InstId, u32>::default();
    for &id in module.prelude() {
        let parts = module.operands_of(id).iter().filter_map(|operand| sizes.get(&operand.as_inst()?));
        let size = parts.sum::<u32>() + 1;
        let is_named = module.origins[id].name.is_some() || module[id].op == Op::SpecConstant || size > PRELUDE_SIZE;
        let is_needless = !plan.is_used(id) && module.as_const(id.into()).is_some();
        plan.decisions[id].form = if is_named && !is_needless { Form::Statement } else { Form::Inline };
        if !is_named {
            sizes.insert(id, size);
        }
    }
}
