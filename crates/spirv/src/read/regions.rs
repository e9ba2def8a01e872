//! Builds a function's regions from its steps, and gives loops the shapes of `for` and `while`.

use shadewright_ir::{Construct, Effect, InstId, Op, Region, Type, Value};
use smallvec::SmallVec;

use super::Reader;
use super::code::Step;
use super::variables::Survey;

/// The instructions of the open regions, innermost last.
#[derive(Default)]
struct Stack {
    insts: Vec<InstId>,
    /// Where each region of each open construct starts.
    starts: Vec<usize>,
    /// For each open construct, the index of its first start.
    constructs: Vec<usize>,
}

impl Reader<'_> {
    pub(super) fn build_regions(&mut self) -> Region {
        let mut survey = self.tidy();
        let steps = std::mem::take(&mut self.code.steps);
        let mut stack = Stack { insts: Vec::with_capacity(steps.len()), ..Stack::default() };
        let first_new = self.module().insts.next_id();
        for (position, &step) in steps.iter().enumerate() {
            while let Some((_, variable)) = survey.declarations.pop_if(|declaration| declaration.0 == position) {
                stack.insts.push(variable);
            }
            match step {
                Step::Inst(id) => stack.insts.extend(self.forward(id, &mut survey)),
                Step::Open(owner) => {
                    self.forward(owner, &mut survey);
                    stack.constructs.push(stack.starts.len());
                    stack.starts.push(stack.insts.len());
                }
                Step::Next => stack.starts.push(stack.insts.len()),
                Step::Close(owner) => {
                    self.close_regions(owner, &mut stack);
                    self.builder.span = self.module().origins[owner].span;
                    match self.module()[owner].op {
                        Op::If => self.put_code_first(owner, &mut stack.insts),
                        Op::Loop => {
                            self.take_test(owner, first_new);
                            self.take_counter(owner, &mut stack, |id| {
                                survey.of(id.into()).is_some_and(|it| it.last_use < position)
                            });
                        }
                        _ => {}
                    }
                    stack.insts.push(owner);
                }
                Step::Nothing => {}
            }
        }
        self.code.steps = steps;
        self.builder.module.regions.add(&stack.insts)
    }

    /// Replaces the loads of variables that have only one value. Gives back the instruction unless it is such a load.
    #[inline]
    fn forward(&mut self, id: InstId, survey: &mut Survey) -> Option<InstId> {
        let inst = self.module()[id];
        for operand in &mut self.builder.module.operands[inst.operands] {
            let Some(value) = survey.of(*operand).and_then(|facts| facts.replacement) else { continue };
            if inst.op == Op::Load && survey.of(*operand).is_some_and(|facts| facts.is_variable()) {
                let value = survey.of(value).and_then(|facts| facts.replacement).unwrap_or(value);
                survey.of(id.into())?.replacement = Some(value);
                return None;
            }
            *operand = value;
        }
        Some(id)
    }

    fn close_regions(&mut self, owner: InstId, stack: &mut Stack) {
        let module = &mut *self.builder.module;
        let starts = stack.starts.drain(stack.constructs.pop().unwrap_or(0)..).rev();
        let mut regions: SmallVec<[Region; 4]> =
            starts.map(|start| module.regions.add_tail(&mut stack.insts, start)).collect();
        regions.reverse();
        let construct = module[owner].construct();
        if let Some(order) = self.code.orders.remove(&construct) {
            regions = order.into_iter().map(|number| regions[number]).collect();
        }
        module.constructs[construct].regions = regions;
    }

    fn regions_of(&mut self, owner: InstId) -> &mut [Region] {
        let construct = self.module()[owner].construct();
        &mut self.builder.module.constructs[construct].regions
    }

    /// The opposite of a condition. An instruction that this needs is added to `insts`.
    fn opposite(&mut self, condition: Value, insts: &mut Vec<InstId>) -> Value {
        let not = self.builder.create(Op::Not, Type::BOOL, &[condition], 0);
        insts.push(not);
        not.into()
    }

    /// Turns an `if` with only an `else` around.
    fn put_code_first(&mut self, owner: InstId, before: &mut Vec<InstId>) {
        let regions = self.regions_of(owner);
        if regions[Construct::THEN].is_empty() && !regions[Construct::ELSE].is_empty() {
            regions.reverse();
            let (condition, operands) = (self.module().operands_of(owner)[0], self.module()[owner].operands);
            self.builder.module.operands[operands][0] = self.opposite(condition, before);
        }
    }

    /// If a loop's body starts by leaving on a condition, makes that its test.
    fn take_test(&mut self, owner: InstId, first_new: InstId) {
        let body = self.regions_of(owner)[Construct::BODY];
        let body = &self.module().regions[body];
        let Some(position) = body.iter().position(|&id| !self.only_computes(id)) else { return };
        let Some(condition) = self.exit_condition(body[position], owner) else { return };
        let (mut test, rest, exit) = (body[..position].to_vec(), body[position + 1..].to_vec(), body[position]);
        self.builder.span = self.module().origins[exit].span;
        let goes_on = match test.pop_if(|&mut not| not >= first_new && condition == not.into()) {
            Some(not) => self.module().operands_of(not)[0],
            None => self.opposite(condition, &mut test),
        };
        test.push(self.builder.create(Op::Yield, Type::VOID, &[goes_on], 0));
        let regions = [test, rest].map(|insts| self.builder.module.regions.add(&insts));
        self.regions_of(owner)[Construct::TEST..=Construct::BODY].copy_from_slice(&regions);
    }

    /// Whether an instruction could be part of an expression with no effects. It looks only a little way into an `if`.
    fn only_computes(&self, id: InstId) -> bool {
        const REACH: usize = 64;
        let module = self.module();
        let is_quiet = |id: InstId| match module[id].op {
            Op::If => module[id].ty != Type::VOID,
            op => {
                op == Op::Yield
                    || matches!(op.effect(), Effect::Pure | Effect::Refers | Effect::Reads | Effect::Converges)
            }
        };
        let inside =
            || module.constructs[module[id].construct()].regions.iter().flat_map(|&region| module.walk(region));
        is_quiet(id)
            && (module[id].op != Op::If || inside().enumerate().all(|(count, id)| count < REACH && is_quiet(id)))
    }

    /// The condition of an `if` that does nothing but leave this loop.
    fn exit_condition(&self, id: InstId, owner: InstId) -> Option<Value> {
        let module = self.module();
        let regions = &module.constructs.get(module[id].construct()).filter(|_| module[id].op == Op::If)?.regions;
        let &[exit] = &module.regions[regions[Construct::THEN]] else { return None };
        let leaves = module[exit].op == Op::Break && module[exit].immediate == module[owner].immediate;
        (leaves && regions[Construct::ELSE].is_empty()).then(|| module.operands_of(id)[0])
    }

    /// Moves the variable that a loop steps into its init, if it is declared just before and `ends_with_loop`.
    fn take_counter(&mut self, owner: InstId, stack: &mut Stack, mut ends_with_loop: impl FnMut(InstId) -> bool) {
        const REACH: usize = 64;
        let continuing = self.regions_of(owner)[Construct::CONTINUING];
        let module = self.module();
        let is_stepped = |variable: InstId| {
            let stores = |&id: &InstId| module[id].op == Op::Store && module.operands_of(id)[0] == variable.into();
            module.regions[continuing].iter().rev().take(REACH).any(stores)
        };
        let before = (stack.starts.last().copied().unwrap_or(0)..stack.insts.len()).rev().take(REACH);
        let mut declared = before.take_while(|&position| module[stack.insts[position]].op == Op::Var);
        if let Some(position) = declared.find(|&it| is_stepped(stack.insts[it]) && ends_with_loop(stack.insts[it])) {
            let init = self.builder.module.regions.add(&[stack.insts.remove(position)]);
            self.regions_of(owner)[Construct::INIT] = init;
        }
    }
}
