//! The third pass: a function's statements as one flat list, with `for`, `do` and `else if` where they fit. Every exit
//! is one that C can say: `relay_far_exits` has seen to the others.

use shadewright_ir::{Construct, Effect, InstId, Module, Op, Type, Value};

use crate::forms::Outline;
use crate::survey::{Home, Survey};
use crate::{Form, Plan, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Break,
    Continue,
}

/// A `bool` that the text needs to steer by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flag {
    /// Whether this loop is past its first round.
    Repeating(InstId),
}

/// The parentheses of a `for` or `while`.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// Variables of one type, or expressions.
    pub init: Vec<InstId>,
    pub test: Option<Value>,
    /// Expressions.
    pub step: Vec<InstId>,
}

/// Those that open a block say so. Each block ends with `End`, `EndDo`, or the next branch of an `if`.
#[derive(Clone, Debug)]
pub enum Statement {
    /// An instruction that has no regions, or an `if` that is an expression. It declares any result that is used.
    Inst(InstId),
    /// Declares the name of a result that later statements assign.
    Reserve(InstId),
    /// Gives an `if` its result.
    Assign(InstId, Value),
    /// Opens a block.
    If(InstId),
    ElseIf(InstId),
    Else,
    /// Opens a block, for a region of a switch in a language that has none.
    IfCase {
        switch: InstId,
        region: u32,
        is_first: bool,
    },
    /// Opens a block.
    Switch(InstId),
    /// The labels of a region of a switch. It lasts until `EndCase`.
    Case {
        switch: InstId,
        region: u32,
        declares: bool,
    },
    EndCase {
        declares: bool,
    },
    /// Opens a block.
    Loop(InstId, Box<Header>),
    /// Opens a block, which is the last thing in its loop.
    Continuing,
    /// Opens a block.
    Do(InstId),
    /// Ends a `do`, which stops when the value is true, or else after one round.
    EndDo(Option<Value>),
    End,
    Exit(Exit),
    BreakIf(Value),
    BreakUnless(Value),
    /// Declares a flag that is false.
    Flag(Flag),
    Raise(Flag),
    /// Opens a block.
    IfFlag(Flag),
}

enum Task {
    Say(Statement),
    Expand(InstId),
}

struct Arranger<'a> {
    module: &'a Module,
    plan: &'a Plan<'a>,
    survey: &'a Survey<'a>,
    outline: &'a Outline,
    has_switch: bool,
    has_continuing: bool,
    /// What the instruction at hand comes to, in order.
    parts: Vec<Task>,
}

pub(crate) fn arrange(plan: &Plan<'_>, survey: &Survey<'_>, outline: &Outline, target: &impl Target) -> Vec<Statement> {
    let module = plan.module;
    let (has_switch, has_continuing) = (target.has_switch(), target.has_continuing());
    let mut arranger = Arranger { module, plan, survey, outline, has_switch, has_continuing, parts: Vec::new() };
    let body = match outline.region(None) {
        [rest @ .., last] if module[*last].op == Op::Return && module.operands_of(*last).is_empty() => rest,
        body => body,
    };
    let mut tasks: Vec<Task> = body.iter().rev().copied().map(Task::Expand).collect();
    let mut statements = Vec::with_capacity(tasks.len());
    while let Some(task) = tasks.pop() {
        match task {
            Task::Say(statement) => statements.push(statement),
            Task::Expand(id) => {
                arranger.expand(id);
                tasks.extend(arranger.parts.drain(..).rev());
            }
        }
    }
    statements
}

impl<'a> Arranger<'a> {
    fn say(&mut self, statement: Statement) {
        self.parts.push(Task::Say(statement));
    }

    fn all(&mut self, insts: &[InstId]) {
        self.parts.extend(insts.iter().copied().map(Task::Expand));
    }

    fn region(&self, owner: InstId, number: usize) -> &'a [InstId] {
        self.outline.region(Some((owner, number as u32)))
    }

    fn operand(&self, id: InstId) -> Value {
        self.module.operands_of(id)[0]
    }

    fn expand(&mut self, id: InstId) {
        let home: Home = self.survey.facts[id].home;
        match (self.module[id].op, home) {
            (Op::If, _) if self.plan.choice(id).is_none() => self.branch(id),
            (Op::Loop | Op::Switch | Op::Block, _) => self.breakable(id),
            (Op::Yield, Some((owner, _))) if self.module[owner].op == Op::Loop => {
                self.say(Statement::BreakUnless(self.operand(id)))
            }
            (Op::Yield, Some((owner, _))) => self.say(Statement::Assign(owner, self.operand(id))),
            (Op::BreakIf, _) => self.say(Statement::BreakIf(self.operand(id))),
            (Op::Fallthrough, _) => {}
            (Op::Break, _) => self.say(Statement::Exit(Exit::Break)),
            (Op::Continue, _) => self.say(Statement::Exit(Exit::Continue)),
            _ => self.say(Statement::Inst(id)),
        }
    }

    fn branch(&mut self, mut id: InstId) {
        if self.module[id].ty != Type::VOID && (self.has_continuing || self.plan.form(id) != Form::Hoisted) {
            self.say(Statement::Reserve(id));
        }
        self.say(Statement::If(id));
        loop {
            self.all(self.region(id, Construct::THEN));
            match *self.region(id, Construct::ELSE) {
                [] => break,
                [only] if self.module[only].op == Op::If && self.module[only].ty == Type::VOID => id = only,
                ref otherwise => {
                    self.say(Statement::Else);
                    break self.all(otherwise);
                }
            }
            self.say(Statement::ElseIf(id));
        }
        self.say(Statement::End);
    }

    fn breakable(&mut self, id: InstId) {
        match self.module[id].op {
            Op::Loop if self.has_continuing => self.repetition_with_continuing(id),
            Op::Loop => self.repetition(id),
            Op::Switch => self.switch(id),
            _ if !self.survey.exits[self.module[id].construct()].is_broken => self.all(self.region(id, 0)),
            _ => {
                self.say(Statement::Do(id));
                self.all(self.region(id, 0));
                self.say(Statement::EndDo(None));
            }
        }
    }

    fn switch(&mut self, switch: InstId) {
        let (module, id) = (self.module, self.module[switch].construct());
        let construct = &module.constructs[id];
        let count = construct.regions.len() as u32;
        let last_op = |this: &Self, region: u32| this.region(switch, region as usize).last().map(|&id| module[id].op);
        let is_chain =
            !self.survey.exits[id].is_broken && (0..count).all(|region| last_op(self, region) != Some(Op::Fallthrough));
        let default = construct.cases.iter().find(|case| case.value.is_none()).map(|case| case.region);
        if !self.has_switch && is_chain && count > u32::from(default.is_some()) {
            for (position, region) in (0..count).filter(|&region| Some(region) != default).enumerate() {
                self.say(Statement::IfCase { switch, region, is_first: position == 0 });
                self.all(self.region(switch, region as usize));
            }
            if let Some(region) = default {
                self.say(Statement::Else);
                self.all(self.region(switch, region as usize));
            }
            return self.say(Statement::End);
        }
        self.say(Statement::Switch(switch));
        for region in 0..count {
            let body = self.region(switch, region as usize);
            let may_declare = |&id: &InstId| {
                matches!(module[id].op, Op::Var | Op::Loop | Op::Switch | Op::Block) || module[id].ty != Type::VOID
            };
            let declares = body.iter().any(may_declare);
            self.say(Statement::Case { switch, region, declares });
            self.all(body);
            if last_op(self, region).is_none_or(|op| op.effect() != Effect::Terminates) {
                self.say(Statement::Exit(Exit::Break));
            }
            self.say(Statement::EndCase { declares });
        }
        self.say(Statement::End);
    }

    /// Whether the statement is an expression that declares nothing.
    fn is_expression(&self, id: InstId) -> bool {
        matches!(self.module[id].op, Op::Store | Op::Call) && !self.plan.is_used(id)
    }

    fn fits_header(&self, init: &[InstId]) -> bool {
        let module = self.module;
        let is_like_first = |&id: &InstId| {
            let (inst, first) = (&module[id], &module[init[0]]);
            inst.op == Op::Var && inst.ty.pointee().is_numeric() && (inst.ty, inst.flags) == (first.ty, first.flags)
        };
        init.iter().all(is_like_first) || init.iter().all(|&id| self.is_expression(id))
    }

    fn repetition_with_continuing(&mut self, id: InstId) {
        let [mut init, mut test, body, mut continuing] = [0, 1, 2, 3].map(|number| self.region(id, number));
        let mut header = Header::default();
        let is_step =
            matches!(*continuing, [step] if self.is_expression(step)) && !self.outline.hoisted.contains_key(&id);
        if is_step || continuing.is_empty() {
            header.step = std::mem::take(&mut continuing).to_vec();
            if let [rest @ .., last] = init
                && self.fits_header(&[*last])
            {
                (init, header.init) = (rest, vec![*last]);
            }
            if let &[only] = test {
                (header.test, test) = (Some(self.operand(only)), &[]);
            }
        }
        self.all(init);
        self.say(Statement::Loop(id, Box::new(header)));
        [test, body].into_iter().for_each(|region| self.all(region));
        if !continuing.is_empty() {
            self.say(Statement::Continuing);
            self.all(continuing);
            self.say(Statement::End);
        }
        self.say(Statement::End);
    }

    fn repetition(&mut self, id: InstId) {
        let [init, mut test, body, mut continuing] = [0, 1, 2, 3].map(|number| self.region(id, number));
        for &hoisted in self.outline.hoisted.get(&id).into_iter().flatten().rev() {
            self.say(Statement::Reserve(hoisted));
        }
        if let ([], &[stop]) = (test, continuing)
            && self.module[stop].op == Op::BreakIf
        {
            self.all(init);
            self.say(Statement::Do(id));
            self.all(body);
            return self.say(Statement::EndDo(Some(self.operand(stop))));
        }
        let mut header = Header::default();
        if self.fits_header(init) {
            header.init = init.to_vec();
        } else {
            self.all(init);
        }
        if continuing.iter().all(|&id| self.is_expression(id)) {
            header.step = std::mem::take(&mut continuing).to_vec();
        }
        // `continue` would skip statements at the loop's end, so they stand at its start, and wait for the second round.
        let is_deferred = !continuing.is_empty() && self.survey.exits[self.module[id].construct()].is_continued;
        if let (&[only], false) = (test, is_deferred) {
            (header.test, test) = (Some(self.operand(only)), &[]);
        }
        let has_begun = Flag::Repeating(id);
        if is_deferred {
            self.say(Statement::Flag(has_begun));
        }
        self.say(Statement::Loop(id, Box::new(header)));
        if is_deferred {
            self.say(Statement::IfFlag(has_begun));
            self.all(std::mem::take(&mut continuing));
            self.say(Statement::End);
            self.say(Statement::Raise(has_begun));
        }
        [test, body, continuing].into_iter().for_each(|region| self.all(region));
        self.say(Statement::End);
    }
}
