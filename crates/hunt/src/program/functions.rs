//! Functions, and calls of those that have been made.

use std::fmt::Write;
use std::rc::Rc;

use super::Generator;
use super::machine::{Code, Exit, Expression, GLOBALS, Machine, Place, Statement, VARIABLES, Value, list};
use super::places::Uses;
use super::statements::{Context, sequence};
use super::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    In,
    Out,
    InOut,
}

pub(super) struct Function {
    number: usize,
    params: Vec<(Passing, Type)>,
    result: Option<Type>,
    /// Of the globals.
    uses: Uses,
    body: Statement,
}

enum Argument {
    Value(Expression),
    Place(Code<Place>),
}

impl Generator {
    pub(super) fn add_function(&mut self) {
        use Passing::*;
        let params: Vec<_> =
            (0..self.rng.usize(0..4)).map(|_| (self.pick(&[In, In, In, Out, InOut]), self.any_type(12))).collect();
        self.result = self.chance(80).then(|| if self.rng.bool() { self.any_type(12) } else { self.any_type(1) });
        (self.used, self.statements) = (Uses::default(), self.rng.usize(1..7));
        let (mut statements, mut declarations) = (Vec::new(), Vec::new());
        for (passing, ty) in &params {
            // An `out` parameter is given a value before anything can read it.
            let first = (*passing == Out).then(|| self.expression(ty, 1));
            let number = self.declare(ty.clone(), true);
            declarations.push(format!("{}{ty} v{number}", ["", "out ", "inout "][*passing as usize]));
            statements.extend(first.map(|first| Self::initialize(format!("v{number} = {first};\n"), number, first)));
        }
        statements.push(self.statements(Context::default()));
        statements.extend(self.result.is_some().then(|| self.return_statement()));
        self.variables.truncate(GLOBALS);

        let (number, body, globals) = (self.functions.len(), sequence(statements), (1 << GLOBALS) - 1);
        let result = self.result.as_ref().map_or("void".into(), Type::to_string);
        _ = writeln!(self.text, "{result} f{number}({}) {{\n{body}}}", list(declarations));
        let uses = Uses { read: self.used.read & globals, written: self.used.written & globals };
        self.functions.push(Rc::new(Function { number, params, result: self.result.take(), uses, body }));
    }

    pub(super) fn main(&mut self, mut statements: Vec<Statement>) -> Statement {
        self.statements = self.rng.usize(4..16);
        statements.extend((0..self.rng.usize(1..4)).map(|_| self.declaration()));
        while self.statements > 0 {
            statements.push(self.statements(Context::default()));
        }
        statements.extend((0..4).map(|_| self.put()));
        let body = sequence(statements);
        _ = writeln!(self.text, "void main() {{\n{body}}}");
        body
    }

    /// A call of a function whose result holds this type, or of any.
    pub(super) fn call(&mut self, wanted: Option<&Type>, depth: usize) -> Option<Expression> {
        let suits = |it: &&Rc<Function>| {
            wanted.is_none_or(|ty| it.result.as_ref().is_some_and(|result| result.holds(ty)))
                && !it.uses.meets(self.banned)
        };
        let candidates: Vec<Rc<Function>> = self.functions.iter().filter(suits).cloned().collect();
        let function = (!candidates.is_empty()).then(|| self.pick(&candidates))?;
        // Arguments run in order. But when a place is copied in is open, and so is the order of copying out.
        let arguments: Option<Vec<Argument>> = self.unordered(|this| {
            let argument = |(passing, ty): &(Passing, Type)| match passing {
                Passing::In => Some(Argument::Value(this.expression(ty, depth))),
                _ => this.operand(|this| this.place(ty, true, depth)).map(Argument::Place),
            };
            function.params.iter().map(argument).collect()
        });
        let arguments = arguments?;
        self.used = self.used.and(function.uses);
        let steps = wanted.zip(function.result.as_ref()).map(|(wanted, result)| self.steps(result, wanted, 0));
        let texts = arguments.iter().map(|argument| match argument {
            Argument::Value(value) => &value.text,
            Argument::Place(place) => &place.text,
        });
        let text = format!("f{}({}){}", function.number, list(texts), steps.as_ref().map_or("", |it| &it.text));
        Some(Code::new(text, move |machine| {
            let result = function.run(machine, &arguments);
            steps.iter().flat_map(|steps| steps.run(machine)).map(|at| result[at]).collect()
        }))
    }
}

impl Function {
    fn run(&self, machine: &mut Machine, arguments: &[Argument]) -> Value {
        let (mut locals, mut places) = (vec![Vec::new(); VARIABLES - GLOBALS], Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            locals[position] = match argument {
                Argument::Value(value) => value.run(machine),
                Argument::Place(place) => {
                    places.push((position, place.run(machine)));
                    machine.read(&places[places.len() - 1].1)
                }
            };
        }
        machine.variables[GLOBALS..].swap_with_slice(&mut locals);
        let exit = self.body.run(machine);
        machine.variables[GLOBALS..].swap_with_slice(&mut locals);
        places.iter().for_each(|(position, place)| machine.write(place, &locals[*position]));
        if let Exit::Return(value) = exit { value } else { Vec::new() }
    }
}
