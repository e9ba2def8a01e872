//! Statements. Every loop counts its laps in a variable that nothing else may write.

use super::machine::{Code, Exit, Expression, Machine, Statement};
use super::types::{BOOL, INT, Scalar, Type};
use super::{Generator, LAPS, TRACE, places};

/// How deep expressions nest.
const DEPTH: usize = 2;

/// What is around a statement.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    depth: usize,
    can_break: bool,
    can_continue: bool,
}

pub(super) fn sequence(statements: Vec<Statement>) -> Statement {
    Code::new(statements.iter().map(|it| &it.text[..]).collect(), move |machine| run_all(&statements, machine))
}

fn run_all(statements: &[Statement], machine: &mut Machine) -> Exit {
    statements.iter().map(|it| it.run(machine)).find(|exit| !matches!(exit, Exit::Next)).unwrap_or(Exit::Next)
}

fn discard(value: Expression) -> Statement {
    Code::new(format!("{value};\n"), move |machine| {
        value.run(machine);
        Exit::Next
    })
}

impl Generator {
    /// A few statements, in the current scope.
    pub(super) fn statements(&mut self, context: Context) -> Statement {
        let count = self.rng.usize(1..4);
        sequence((0..count).map(|_| self.statement(context)).collect())
    }

    /// Statements in braces, which may end in a jump.
    fn scope(&mut self, context: Context, jumps: u32) -> Statement {
        let outer = self.variables.len();
        let mut statements = vec![self.statements(Context { depth: context.depth + 1, ..context })];
        statements.extend(self.chance(jumps).then(|| self.jump(context)));
        self.variables.truncate(outer);
        let body = sequence(statements);
        let lines: String = body.text.lines().map(|line| format!("  {line}\n")).collect();
        Code::new(format!("{{\n{lines}}}"), move |machine| body.run(machine))
    }

    fn statement(&mut self, context: Context) -> Statement {
        self.statements = self.statements.saturating_sub(1);
        let nests = self.statements > 0 && context.depth < 4;
        let made = match self.rng.u32(0..100) {
            0..18 if nests => Some(self.branch(context)),
            18..32 if nests => Some(self.repetition(context)),
            32..39 if nests => Some(self.switch(context)),
            39..52 => Some(self.declaration()),
            52..62 => self.call(None, 1).map(discard),
            62..76 => None,
            _ => {
                let ty = self.type_in_scope();
                self.assignment(&ty, DEPTH).map(discard)
            }
        };
        made.unwrap_or_else(|| self.put())
    }

    /// The type of a variable, or of a part of one.
    fn type_in_scope(&mut self) -> Type {
        let types: Vec<Type> = self.variables.iter().flatten().map(|variable| variable.ty.clone()).collect();
        let mut ty = self.pick(&types[types.len().saturating_sub(6)..]);
        while !ty.parts().is_empty() && self.rng.bool() {
            ty = self.pick(&ty.parts());
        }
        ty
    }

    pub(super) fn initialize(text: String, variable: usize, value: Expression) -> Statement {
        Code::new(text, move |machine| {
            machine.variables[variable] = value.run(machine);
            Exit::Next
        })
    }

    pub(super) fn declaration(&mut self) -> Statement {
        let ty = self.any_type(12);
        let depth = self.rng.usize(0..=DEPTH);
        let value = if self.chance(25) { self.literal(&ty) } else { self.expression(&ty, depth) };
        let number = self.declare(ty.clone(), true);
        let start = if self.chance(20) { format!("{ty} v{number}; v{number}") } else { format!("{ty} v{number}") };
        let qualifier = if self.chance(8) { "precise " } else { "" };
        Self::initialize(format!("{qualifier}{start} = {value};\n"), number, value)
    }

    /// Shows a scalar in the trace.
    pub(super) fn put(&mut self) -> Statement {
        let scalars = self.type_in_scope().scalars();
        let (ty, depth, at) =
            (Type::Vector(self.pick(&scalars), 1), self.rng.usize(0..=DEPTH), self.rng.usize(..TRACE));
        let value = self.expression(&ty, depth);
        self.used.written |= places::TRACE;
        Code::new(format!("put({at}, uint({value}));\n"), move |machine| {
            let value = value.run(machine)[0];
            machine.trace[at] = machine.trace[at].wrapping_mul(31).wrapping_add(value);
            Exit::Next
        })
    }

    fn jump(&mut self, context: Context) -> Statement {
        match self.rng.u32(0..5) {
            0 | 1 if context.can_break => Code::new("break;\n".into(), |_| Exit::Break),
            2 | 3 if context.can_continue => Code::new("continue;\n".into(), |_| Exit::Continue),
            _ if self.result.is_some() || self.chance(30) => self.return_statement(),
            _ => self.put(),
        }
    }

    pub(super) fn return_statement(&mut self) -> Statement {
        let Some(ty) = self.result.clone() else { return Code::new("return;\n".into(), |_| Exit::Return(Vec::new())) };
        let value = self.expression(&ty, DEPTH);
        Code::new(format!("return {value};\n"), move |machine| Exit::Return(value.run(machine)))
    }

    fn branch(&mut self, context: Context) -> Statement {
        let (condition, then) = (self.expression(&BOOL, DEPTH), self.scope(context, 50));
        let otherwise = self.chance(40).then(|| self.scope(context, 25));
        let tail = otherwise.as_ref().map_or(String::new(), |it| format!(" else {it}"));
        Code::new(format!("if ({condition}) {then}{tail}\n"), move |machine| match &otherwise {
            _ if condition.holds(machine) => then.run(machine),
            Some(otherwise) => otherwise.run(machine),
            None => Exit::Next,
        })
    }

    fn switch(&mut self, context: Context) -> Statement {
        let selector = self.expression(&INT, 1);
        let mut labels = vec![Some(0), Some(1), Some(2), Some(3), None];
        self.rng.shuffle(&mut labels);
        labels.truncate(self.rng.usize(1..5));
        let (mut text, mut cases) = (format!("switch ({selector} & 3) {{\n"), Vec::new());
        for (position, label) in labels.iter().enumerate() {
            let mut statements = Vec::new();
            if position + 1 == labels.len() || self.chance(80) {
                statements.push(self.scope(Context { can_break: true, ..context }, 20));
                statements.extend(self.chance(60).then(|| Code::new(" break;".into(), |_| Exit::Break)));
            }
            let case = sequence(statements);
            text += &format!("{}: {case}\n", label.map_or("default".into(), |it| format!("case {it}")));
            cases.push(case);
        }
        Code::new(text + "}\n", move |machine| {
            let find = |label| labels.iter().position(|&it| it == label);
            let first = find(Some(selector.run(machine)[0] & 3)).or_else(|| find(None));
            match run_all(&cases[first.unwrap_or(cases.len())..], machine) {
                Exit::Break => Exit::Next,
                exit => exit,
            }
        })
    }

    /// A `for`, `while` or `do`, which may have a second condition and, as a `for`, a second step.
    fn repetition(&mut self, context: Context) -> Statement {
        let (outer, kind, limit) = (self.variables.len(), self.rng.u32(0..4), self.rng.u32(0..5));
        let counter = self.declare(INT, false);
        let also = self.chance(35).then(|| self.expression(&BOOL, DEPTH));
        let stepped = self.pick(&[INT, Type::Vector(Scalar::Uint, 1)]);
        let step = (kind >= 2 && self.chance(35)).then(|| self.assignment(&stepped, DEPTH)).flatten();
        let body = self.scope(Context { can_break: true, can_continue: true, ..context }, 8);
        self.variables.truncate(outer);

        let hint = if self.chance(45) { "[[unroll]] " } else { "" };
        let more = also.as_ref().map_or(String::new(), |it| format!(" && {it}"));
        let (first, steps) =
            (format!("int v{counter} = 0;"), step.as_ref().map_or(String::new(), |it| format!(", {it}")));
        let text = match kind {
            0 => format!("{{ {first} {hint}do {body} while (v{counter}++ < {limit}{more}); }}\n"),
            1 => format!("{{ {first} {hint}while (v{counter}++ < {limit}{more}) {body} }}\n"),
            _ => format!("{hint}for ({first} v{counter} < {limit}{more}; v{counter}++{steps}) {body}\n"),
        };
        Code::new(text, move |machine| {
            machine.variables[counter] = vec![0];
            let goes_on = |machine: &mut Machine| {
                let count = machine.variables[counter][0];
                machine.variables[counter][0] += u32::from(kind < 2);
                count < limit && also.as_ref().is_none_or(|also| also.holds(machine))
            };
            let mut skips_test = kind == 0;
            while machine.laps <= LAPS && (std::mem::take(&mut skips_test) || goes_on(machine)) {
                machine.laps += 1;
                match body.run(machine) {
                    Exit::Break => break,
                    exit @ Exit::Return(_) => return exit,
                    Exit::Next | Exit::Continue => machine.variables[counter][0] += u32::from(kind >= 2),
                }
                step.iter().for_each(|step| _ = step.run(machine));
            }
            Exit::Next
        })
    }
}
