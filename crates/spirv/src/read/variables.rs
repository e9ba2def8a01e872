//! Tidies a function's steps: drops what nothing uses, and declares each variable where a person would.

use shadewright_base::{CompactSort, Id};
use shadewright_ir::{Effect, InstId, Memory, Op, Space, Type, Value};

use super::Reader;
use super::code::Step;

/// A local variable, and where the steps use it.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    inst: InstId,
    /// Whether each load is known to follow a store in the same round of every loop around all its uses.
    is_short_lived: bool,
    /// The step of its first use, and the scope of that.
    first: Option<(usize, usize)>,
    last: usize,
    /// Its uses other than loads of all of it.
    others: usize,
}

/// A region, as a range of steps.
#[derive(Clone, Copy)]
struct Scope {
    parent: usize,
    /// The step that opens its construct.
    opening: usize,
    end: usize,
    /// The step that opens the outermost loop around it.
    outermost_loop: Option<usize>,
}

/// What is known of one of the function's instructions.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    is_used: bool,
    /// Its index among the variables, if it is one.
    variable: Option<u32>,
    /// Of a variable: the step of its last use.
    pub(super) last_use: usize,
    /// The one value that a variable ever has, or what stands for a load of that variable.
    pub(super) replacement: Option<Value>,
}

impl Facts {
    pub(super) fn is_variable(&self) -> bool {
        self.variable.is_some()
    }
}

/// The facts of a function, and the variables to declare before each step, last first.
pub(super) struct Survey {
    first: usize,
    facts: Vec<Facts>,
    pub(super) declarations: Vec<(usize, InstId)>,
}

impl Survey {
    #[inline]
    pub(super) fn of(&mut self, value: Value) -> Option<&mut Facts> {
        self.facts.get_mut(value.as_inst()?.index().wrapping_sub(self.first))
    }
}

impl Reader<'_> {
    pub(super) fn add_variable(&mut self, ty: Type, initializer: Option<Value>, is_short_lived: bool) -> InstId {
        let inst = self.builder.create(Op::Var, ty.pointer(Space::Function), initializer.as_slice(), 0);
        self.code.variables.push(Variable { inst, is_short_lived, first: None, last: 0, others: 0 });
        inst
    }

    pub(super) fn tidy(&mut self) -> Survey {
        let (first, end) = (self.code.first, self.module().insts.len());
        let mut survey = Survey { first, facts: vec![Facts::default(); end - first], declarations: Vec::new() };
        for (index, variable) in (0..).zip(&self.code.variables) {
            survey.facts[variable.inst.index() - first].variable = Some(index);
        }
        self.drop_unused(&mut survey);
        if !self.code.variables.is_empty() {
            let scopes = self.find_uses(&mut survey);
            for variable in std::mem::take(&mut self.code.variables) {
                self.place(variable, &scopes, &mut survey);
            }
            survey.declarations.compact_sort_by(|a, b| b.cmp(a));
        }
        survey
    }

    /// Also adds the stores of the values that are needed outside their regions.
    fn drop_unused(&mut self, survey: &mut Survey) {
        let mut steps = std::mem::take(&mut self.code.steps);
        let mut stores = Vec::new();
        for (position, step) in steps.iter_mut().enumerate().rev() {
            let (Step::Inst(id) | Step::Close(id)) = *step else { continue };
            let mut is_used = |id: InstId| survey.of(id.into()).is_some_and(|facts| facts.is_used);
            let spill = self.code.spills.get(&id).copied().filter(|&variable| is_used(variable));
            if let Some(variable) = spill {
                self.builder.span = self.module().origins[id].span;
                stores.push((position, self.builder.create(Op::Store, Type::VOID, &[variable.into(), id.into()], 0)));
            } else if !is_used(id) && self.can_drop(id) {
                *step = Step::Nothing;
                continue;
            }
            for &operand in self.module().operands_of(id) {
                survey.of(operand).into_iter().for_each(|facts| facts.is_used = true);
            }
        }
        if stores.is_empty() {
            return self.code.steps = steps;
        }
        for (position, step) in steps.into_iter().enumerate() {
            self.code.steps.push(step);
            self.code.steps.extend(stores.pop_if(|store| store.0 == position).map(|store| Step::Inst(store.1)));
        }
    }

    #[inline]
    fn can_drop(&self, id: InstId) -> bool {
        match self.module()[id].op {
            Op::Load => !self.memory_of(self.module().operands_of(id)[0]).contains(Memory::VOLATILE),
            op => matches!(op.effect(), Effect::Pure | Effect::Refers),
        }
    }

    fn find_uses(&mut self, survey: &mut Survey) -> Vec<Scope> {
        let module = &*self.builder.module;
        let mut scopes = vec![Scope { parent: 0, opening: 0, end: usize::MAX, outermost_loop: None }];
        let mut current = 0;
        for (position, &step) in self.code.steps.iter().enumerate() {
            match step {
                Step::Inst(id) => {
                    for &operand in module.operands_of(id) {
                        let Some(index) = survey.of(operand).and_then(|facts| facts.variable) else { continue };
                        let variable = &mut self.code.variables[index as usize];
                        (variable.first, variable.last) = (variable.first.or(Some((position, current))), position);
                        if module[id].op != Op::Load {
                            variable.others += 1;
                        }
                    }
                }
                Step::Open(owner) => {
                    let own = (module[owner].op == Op::Loop).then_some(position);
                    let outermost_loop = scopes[current].outermost_loop.or(own);
                    scopes.push(Scope { parent: current, opening: position, end: position, outermost_loop });
                    current = scopes.len() - 1;
                }
                Step::Next => {
                    scopes[current].end = position;
                    scopes.push(scopes[current]);
                    current = scopes.len() - 1;
                }
                Step::Close(_) => (scopes[current].end, current) = (position, scopes[current].parent),
                Step::Nothing => {}
            }
        }
        scopes
    }

    /// Declares a variable in the innermost region that holds all its uses, unless a loop may carry its value.
    fn place(&mut self, variable: Variable, scopes: &[Scope], survey: &mut Survey) {
        let (inst, Some((mut position, mut scope))) = (variable.inst, variable.first) else { return };
        while scopes[scope].end < variable.last {
            (position, scope) = (scopes[scope].opening, scopes[scope].parent);
        }
        let module = &mut *self.builder.module;
        let facts = &mut survey.facts[inst.index() - survey.first];
        facts.last_use = variable.last;
        let name = module.origins[inst].name.map(|name| &module.names[name]);
        if let Step::Inst(store) = self.code.steps[position]
            && let (Op::Store, &[place, value]) = (module[store].op, module.operands_of(store))
            && place == inst.into()
        {
            // glslang copies every argument into a variable of this name.
            if variable.others == 1
                && name.is_none_or(|name| name == "param")
                && module.type_of(value) == module[inst].ty.pointee()
            {
                (facts.replacement, self.code.steps[position]) = (Some(value), Step::Nothing);
                return;
            }
            module.insts[inst].operands = module.operands.add(&[value]);
            module.origins[inst].span = module.origins[store].span;
            return self.code.steps[position] = Step::Inst(inst);
        }
        let parameter = module.operands_of(inst).first().copied().filter(|&value| !module.is_specializable(value));
        match parameter {
            Some(_) if variable.others == 0 => facts.replacement = parameter,
            Some(_) => survey.declarations.push((0, inst)),
            None if variable.is_short_lived => survey.declarations.push((position, inst)),
            None => survey.declarations.push((scopes[scope].outermost_loop.unwrap_or(position), inst)),
        }
    }
}
