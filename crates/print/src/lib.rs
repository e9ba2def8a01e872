//! What the text writers share: which values stand inside expressions and which get names, the statements that a
//! person would write for the IR's control flow, and names that do not collide.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! A writer makes one [`Plan`] of the module, and prints each function's [`Statement`]s in a loop. An expression is a
//! value of the IR: the writer prints an instruction's operation or its name, as its [`Form`] says. Expressions are
//! shallow enough to print by recursion, and mean the same in whatever order their operands are evaluated.
//!
//! The text grows on a [`Page`]. Writers of languages that follow C take their operators and statements from [`c`].

pub mod c;
mod effects;
mod forms;
mod names;
mod page;
pub mod patterns;
mod statements;
mod survey;
mod updates;
mod wrap;

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{FunctionId, GlobalId, InstId, Module, Op, Region, Value};
use smallvec::SmallVec;

pub use names::{Name, Names, legal_name};
pub use page::{Page, Printer};
pub use shadewright_ir::callees_first;
pub use statements::{Exit, Flag, Header, Statement};
pub use updates::Update;
pub use wrap::wrap_lines;

pub type Operands = SmallVec<[Value; 4]>;

/// What the planner must know of a language.
pub trait Target {
    /// The values that the instruction's text mentions, where they are not its operands. One that is mentioned more
    /// than once is listed twice.
    fn mentions(&self, id: InstId) -> Option<Operands>;
    /// Whether no single expression can say the instruction.
    fn needs_statement(&self, id: InstId) -> bool;
    /// Whether the instruction is a binary operator that can also assign, as `+=` does.
    fn can_assign(&self, id: InstId) -> bool;
    fn has_switch(&self) -> bool;
    /// Whether an operation takes its precision from its operands.
    fn has_precision(&self) -> bool;
    /// Whether statements are WGSL's, not C's: a loop can end in a block that `continue` leads to, a `for` starts and
    /// steps with one statement each, and no assignment is an expression.
    fn has_continuing(&self) -> bool {
        false
    }
}

/// How an instruction appears in the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Not at all: nothing needs it, or another instruction's text covers it.
    #[default]
    Absent,
    /// As an expression, wherever it is used.
    Inline,
    /// As a statement. If it has a result, its uses are a name.
    Statement,
    /// As a statement that assigns to a name, which is declared before the enclosing loop. In a language that
    /// [has `continuing`](Target::has_continuing), it is declared in place, as any other.
    Hoisted,
    /// A variable that starts as a copy of this parameter, and so can be the parameter itself.
    Parameter(InstId),
}

#[derive(Clone, Copy, Debug, Default)]
struct Decision {
    form: Form,
    is_used: bool,
    /// Of an `if`: whether it can be `&&`, `||` or `?:`.
    is_expression: bool,
}

/// What an `if` that is an expression comes to.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    And(Value, Value),
    Or(Value, Value),
    /// The condition, the value if true, the value if false.
    Conditional(Value, Value, Value),
}

#[derive(Debug)]
pub struct Plan<'m> {
    module: &'m Module,
    decisions: IdVec<InstId, Decision>,
    updates: FxHashMap<InstId, Update>,
    used_globals: IdVec<GlobalId, bool>,
    /// The functions to write, each after those that it calls, with its statements.
    pub functions: Vec<(FunctionId, Vec<Statement>)>,
}

impl<'m> Plan<'m> {
    /// Plans `roots`, and all that they call.
    pub fn new(module: &'m Module, roots: &[FunctionId], target: &impl Target) -> Self {
        let mut plan = Plan {
            module,
            decisions: IdVec::filled(Decision::default(), module.insts.len()),
            updates: FxHashMap::default(),
            used_globals: IdVec::filled(false, module.globals.len()),
            functions: Vec::new(),
        };
        let mut survey = survey::Survey::new(module);
        let mut uses = IdVec::filled(forms::Uses::default(), module.insts.len());
        for function in callees_first(module, roots) {
            survey.take(function);
            let outline = forms::decide(&mut plan, &survey, &mut uses, target);
            let statements = statements::arrange(&plan, &survey, &outline, target);
            plan.functions.push((function, statements));
        }
        forms::decide_prelude(&mut plan);
        plan
    }

    #[inline]
    pub fn form(&self, id: InstId) -> Form {
        self.decisions[id].form
    }

    /// Whether any text mentions the instruction's result.
    pub fn is_used(&self, id: InstId) -> bool {
        self.decisions[id].is_used
    }

    pub fn uses_global(&self, id: GlobalId) -> bool {
        self.used_globals[id]
    }

    /// The instruction of a value, if it is written where it is used and has this operation.
    #[inline]
    pub fn inline(&self, value: Value, op: Op) -> Option<InstId> {
        value.as_inst().filter(|&id| self.module[id].op == op && self.form(id) == Form::Inline)
    }

    /// What a store does to its place, if it is like `+=`; or what a load does afterwards, if it is like `x++`.
    pub fn update(&self, id: InstId) -> Option<Update> {
        self.updates.get(&id).copied()
    }

    pub fn choice(&self, id: InstId) -> Option<Choice> {
        self.decisions[id].is_expression.then_some(())?;
        let module = self.module;
        let regions = &module.constructs[module[id].construct()].regions;
        let (condition, then, otherwise) =
            (module.operands_of(id)[0], yielded(module, regions[0])?, yielded(module, regions[1])?);
        let truth = |value| module.as_number(value).filter(|_| module[id].ty == shadewright_ir::Type::BOOL);
        Some(match [then, otherwise].map(|value| truth(value).map(|number| number.bits != 0)) {
            [_, Some(false)] => Choice::And(condition, then),
            [Some(true), _] => Choice::Or(condition, otherwise),
            _ => Choice::Conditional(condition, then, otherwise),
        })
    }
}

fn yielded(module: &Module, region: Region) -> Option<Value> {
    let &last = module.regions[region].last().filter(|&&last| module[last].op == Op::Yield)?;
    module.operands_of(last).first().copied()
}
