//! Makes a compute shader in GLSL from a seed. It is well typed, and nothing that it does is undefined or inexact.

mod expressions;
mod functions;
mod machine;
mod operators;
mod places;
mod statements;
mod types;

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use self::functions::Function;
use self::machine::{GLOBALS, Machine, Statement, VARIABLES, Value};
use self::places::{Uses, Variable};
use self::types::{Layout, Rules, Scalar, Type};

/// How many words `put` spreads its values over.
const TRACE: usize = 16;
/// A program whose loops run longer is replaced, since drivers cut long loops short.
const LAPS: usize = 2000;
/// What fills the gaps of a buffer, where nothing may be written.
const PADDING: u32 = 0x4242_4242;

/// Its buffers are the trace, a storage block and a uniform block, at bindings 0 to 2.
pub struct Program {
    pub seed: u64,
    pub text: String,
    pub before: [Vec<u32>; 3],
    pub after: [Vec<u32>; 3],
}

struct Generator {
    rng: Rng,
    text: String,
    structs: Vec<Type>,
    functions: Vec<Rc<Function>>,
    /// Those in scope, by their numbers.
    variables: Vec<Option<Variable>>,
    /// What the expression being made has used so far, and what it must not.
    used: Uses,
    banned: Uses,
    /// Of the function being made.
    result: Option<Type>,
    /// How many more statements it may have.
    statements: usize,
    machine: Machine,
}

/// The members of a buffer are variables with consecutive numbers.
struct Block {
    members: std::ops::Range<usize>,
    scalars: Vec<Scalar>,
    layout: Layout,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        loop {
            if let Some(program) = Generator::new(rng.fork()).program(seed) {
                return program;
            }
        }
    }
}

impl Generator {
    fn new(rng: Rng) -> Self {
        let machine = Machine { variables: vec![Vec::new(); VARIABLES], trace: vec![0; TRACE], laps: 0 };
        let (text, structs, functions, variables, used, banned) = Default::default();
        Self { rng, text, structs, functions, variables, used, banned, result: None, statements: 0, machine }
    }

    fn program(mut self, seed: u64) -> Option<Program> {
        self.text = String::from(
            "#version 450\n#extension GL_EXT_control_flow_attributes : require\n\
             #extension GL_EXT_scalar_block_layout : require\nlayout(local_size_x = 1) in;\n\
             layout(binding = 0) buffer Trace { uint trace[]; };\n\
             void put(int at, uint value) { trace[at] = trace[at] * 31u + value; }\n",
        );
        for number in 0..self.rng.usize(0..3) {
            let members: Rc<[Type]> = (0..self.rng.usize(1..4)).map(|_| self.any_type(12)).collect();
            let lines: String = members.iter().enumerate().map(|(at, ty)| format!(" {ty} m{at};")).collect();
            _ = writeln!(self.text, "struct S{number} {{{lines} }};");
            self.structs.push(Type::Struct(number, members));
        }
        let blocks = [self.block(1, "buffer Storage"), self.block(2, "uniform Uniform")];
        let start = (0..self.rng.usize(0..5)).filter_map(|_| self.global()).collect();
        self.variables.resize(GLOBALS, None);
        (0..self.rng.usize(0..4)).for_each(|_| self.add_function());
        let main = self.main(start);

        let buffers = |machine: &Machine| [machine.trace.clone(), blocks[0].words(machine), blocks[1].words(machine)];
        let before = buffers(&self.machine);
        main.run(&mut self.machine);
        (self.machine.laps <= LAPS).then(|| Program { seed, text: self.text, before, after: buffers(&self.machine) })
    }

    /// Declares a private or shared variable or a specialization constant. Shared memory needs a statement to fill it.
    fn global(&mut self) -> Option<Statement> {
        let kind = self.rng.u32(0..4);
        let ty = self.any_type(if kind == 0 { 0 } else { 12 });
        let (first, number) = (self.literal(&ty), self.declare(ty.clone(), kind != 0));
        self.machine.variables[number] = first.run(&mut self.machine);
        _ = match kind {
            0 => writeln!(self.text, "layout(constant_id = {number}) const {ty} v{number} = {first};"),
            1 => writeln!(self.text, "shared {ty} v{number};"),
            _ => writeln!(self.text, "{ty} v{number} = {first};"),
        };
        (kind == 1).then(|| Self::initialize(format!("v{number} = {first};\n"), number, first))
    }

    fn block(&mut self, binding: usize, kind: &str) -> Block {
        let (rules, name) =
            self.pick(&[(Rules::Std140, "std140"), (Rules::Std430, "std430"), (Rules::Scalar, "scalar")]);
        _ = writeln!(self.text, "layout(binding = {binding}, {name}) {kind} {{");
        let (first, mut scalars, mut layout) = (self.variables.len(), Vec::new(), Layout::default());
        for position in 0..self.rng.usize(2..6) {
            // Integers that the compiler cannot know are what most expressions need.
            let ty = if position == 0 { Type::Vector(Scalar::Int, self.rng.usize(1..=4)) } else { self.any_type(32) };
            let (is_row_major, gap) = (self.chance(40), if self.chance(20) { self.rng.usize(1..3) } else { 0 });
            let offset = 4 * layout.add(&Layout::of(&ty, rules, is_row_major), gap);
            let qualifiers =
                [is_row_major.then(|| "row_major".into()), (gap > 0).then(|| format!("offset = {offset}"))];
            let qualifiers: String = qualifiers.iter().flatten().map(|it| format!("layout({it}) ")).collect();
            let number = self.declare(ty.clone(), binding == 1);
            self.machine.variables[number] = self.value(&ty);
            scalars.extend(ty.scalars());
            _ = writeln!(self.text, "  {qualifiers}{ty} v{number};");
        }
        self.text.push_str("};\n");
        Block { members: first..self.variables.len(), scalars, layout }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// A type of at most this many scalars, or a scalar.
    fn any_type(&mut self, most: usize) -> Type {
        use Scalar::*;
        let scalar = self.pick(&[Int, Int, Int, Uint, Uint, Float, Float, Bool]);
        let ty = match self.rng.u32(0..12) {
            0..4 => Type::Vector(scalar, 1),
            4..7 => Type::Vector(scalar, self.rng.usize(2..=4)),
            7 => Type::Matrix(self.rng.usize(2..=4), self.rng.usize(2..=4)),
            8 | 9 if !self.structs.is_empty() => self.pick(&self.structs.clone()),
            _ => Type::Array(self.any_type(most / 2).into(), self.rng.usize(1..=3)),
        };
        if ty.scalars().len() <= most { ty } else { Type::Vector(scalar, 1) }
    }

    /// Small numbers and those at the edges come often, since they take other branches and meet the laws of algebra.
    fn value(&mut self, ty: &Type) -> Value {
        let scalar = |scalar| match (scalar, self.rng.u32(0..10)) {
            (Scalar::Bool, kind) => kind % 2,
            (_, 0..3) => self.rng.u32(0..2),
            (_, 3..7) => self.rng.u32(0..8),
            (Scalar::Float, _) => self.rng.u32(0..256),
            (_, 7) => self.pick(&[u32::MAX, u32::MAX - 1, 1 << 31, (1 << 31) - 1]),
            _ => self.rng.u32(..),
        };
        ty.scalars().into_iter().map(scalar).collect()
    }
}

impl Block {
    fn words(&self, machine: &Machine) -> Vec<u32> {
        let mut words = vec![PADDING; self.layout.size.next_multiple_of(4) + 4];
        let values = machine.variables[self.members.clone()].iter().flatten();
        for ((&offset, &scalar), &value) in self.layout.offsets.iter().zip(&self.scalars).zip(values) {
            words[offset] = if scalar == Scalar::Float { (value as f32).to_bits() } else { value };
        }
        words
    }
}
