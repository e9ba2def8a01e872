//! One walk over each function, in order of evaluation, that replaces what is known by then.
//!
//! It follows local variables ([`memory`]), folds and shares values ([`values`], [`algebra`], [`composites`]), and drops
//! the code that cannot run ([`control`]). What is left unused is for the removal of dead code.

mod algebra;
mod composites;
mod control;
mod memory;
mod values;

use shadewright_base::{IdVec, Span};
use shadewright_ir::{
    Const, Effect, Event, Flags, FunctionId, GlobalId, Inst, InstId, Module, Op, Region, Space, Value, Walker,
};

use smallvec::SmallVec;

use super::unroll::Counters;
use super::{Audience, privates};

#[derive(Default)]
pub(super) struct Findings {
    /// Whether another round may find more.
    pub has_more: bool,
    pub counters: Counters,
}

struct Simplifier<'m> {
    module: &'m mut Module,
    is_for_people: bool,
    findings: Findings,
    walker: Walker,
    /// The place and the precision of the instruction that is being replaced, for those that replace it.
    span: Span,
    precision: Flags,
    replacements: IdVec<InstId, Option<Value>>,
    /// The code of all open constructs, innermost last. A store that turns out to be dead leaves a gap.
    code: Vec<Option<InstId>>,
    /// Where the innermost region starts in it.
    region_start: usize,
    is_terminated: bool,
    flow: control::Flow,
    table: values::Table,
    variables: memory::Variables,
    constant_globals: IdVec<GlobalId, Option<Const>>,
}

pub(super) fn simplify(module: &mut Module, audience: Audience) -> Findings {
    let is_for_people = audience == Audience::People;
    let (findings, walker, span, precision, code, flow, table, variables) = Default::default();
    let mut simplifier = Simplifier {
        replacements: IdVec::filled(None, module.insts.len()),
        constant_globals: if is_for_people { IdVec::default() } else { privates::constant_contents(module) },
        module,
        is_for_people,
        findings,
        walker,
        span,
        precision,
        code,
        region_start: 0,
        is_terminated: false,
        flow,
        table,
        variables,
    };
    simplifier.module.functions.ids().for_each(|function| simplifier.function(function));
    simplifier.findings
}

impl Simplifier<'_> {
    fn function(&mut self, function: FunctionId) {
        let body = self.module.functions[function].body;
        self.variables.survey(self.module, body);
        self.walker.restart(body);
        self.is_terminated = false;
        while let Some(event) = self.walker.next(self.module) {
            match event {
                Event::Inst(id) => self.instruction(id),
                Event::Enter(_, number) => self.enter_region(number),
                Event::Leave(..) => self.leave_region(),
                Event::End(_) => self.end_construct(),
            }
            if self.is_terminated {
                self.walker.skip_rest();
            }
        }
        self.table.forget_from(0);
        self.module.functions[function].body = self.cut(0);
    }

    fn instruction(&mut self, id: InstId) {
        let Inst { op, ty, operands, flags, .. } = self.module[id];
        (self.span, self.precision) = (self.module.origins[id].span, flags.precision());
        for position in 0..operands.len() {
            let old = self.module.operands[operands][position];
            let Some(used) = old.as_inst() else { continue };
            let new = self.replacements[used].unwrap_or(old);
            let is_bare = op == Op::Let || !self.is_for_people;
            let new = self.module.as_const(new).filter(|_| is_bare).map_or(new, Value::from);
            self.module.operands[operands][position] = new;
            // A variable that is no longer indexed at run time can be split or followed.
            self.findings.has_more |= ty.space() == Some(Space::Function)
                && self.module.as_const(old).is_none()
                && self.module.as_const(new).is_some()
                && op == Op::Access;
        }
        self.replacements[id] = match op {
            Op::Var => self.declare(id),
            Op::Load => self.load(id),
            Op::Store => self.store(id),
            Op::Access => self.access(id),
            Op::Let => self.alias(id),
            Op::ArrayLength | Op::ImageSize | Op::ImageLevels | Op::ImageSamples => self.share(id),
            _ => match op.effect() {
                Effect::Pure => self.compute(id),
                Effect::Controls => return self.begin_construct(id),
                Effect::Terminates => return self.terminate(id),
                _ => self.keep(id),
            },
        };
    }

    /// Appends an instruction, which thus has no replacement.
    fn keep(&mut self, id: InstId) -> Option<Value> {
        self.code.push(Some(id));
        None
    }

    /// Makes a region of the code from `start` on.
    fn cut(&mut self, start: usize) -> Region {
        let code: SmallVec<[InstId; 64]> = self.code.drain(start..).flatten().collect();
        self.module.regions.add(&code)
    }
}
