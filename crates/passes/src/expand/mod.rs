//! Says the operations that a target lacks with others, to the same effect.

mod algebra;
mod floats;
mod images;
mod integers;
mod packing;
mod subgroups;
mod terms;

use rustc_hash::FxHashMap;
use shadewright_base::Id;
use shadewright_ir::{
    Builder, Effect, Flags, Function, FunctionId, ImageOperands, InstId, Module, Op, Param, Passing, Scalar, Type,
    Value, eval,
};
use smallvec::SmallVec;

use crate::flags::with_flags;
use crate::globals::full_precision;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// What a target is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub op: Op,
    pub ty: Type,
    /// The type of the first operand, or `void`.
    pub operand: Type,
    pub immediate: u32,
}

impl Operation {
    pub fn image_operands(&self) -> ImageOperands {
        ImageOperands::from_bits_retain(self.immediate)
    }

    fn new(module: &Module, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Self {
        Self { op, ty, operand: operands.first().map_or(Type::VOID, |&first| module.type_of(first)), immediate }
    }

    fn of(module: &Module, id: InstId) -> Self {
        Self::new(module, module[id].op, module[id].ty, module.operands_of(id), module[id].immediate)
    }
}

/// Replaces each operation that the target `lacks`, if there is a recipe for it. What a recipe uses is replaced in turn.
/// A long recipe becomes a function, which is named for the operation and its type. The prelude stays as it is.
pub fn expand(module: &mut Module, lacks: impl Fn(&Operation) -> bool) -> Result<(), TooLarge> {
    let is_needed = module.insts.ids().any(|id| is_expanded(module, id, &lacks));
    if is_needed { expand_all(module, &lacks) } else { Ok(()) }
}

fn is_expanded(module: &Module, id: InstId, lacks: impl Fn(&Operation) -> bool) -> bool {
    let operation = Operation::of(module, id);
    lacks(&operation) && recipe(&operation).is_some()
}

fn expand_all(module: &mut Module, lacks: &dyn Fn(&Operation) -> bool) -> Result<(), TooLarge> {
    let (mut helpers, mut pairs) = (Helpers::default(), FxHashMap::<Value, [Value; 2]>::default());
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        if let Some(halves) = operands.first().filter(|_| inst.op == Op::Extract).and_then(|pair| pairs.get(pair)) {
            return Outcome::Replace(halves[inst.immediate as usize]);
        }
        if !is_expanded(builder.module, id, lacks) {
            return Outcome::Keep;
        }
        let (operation, name) = (Operation::of(builder.module, id), builder.module.origins[id].name);
        let first_new = builder.module.insts.next_id();
        let mut expander = Expander { builder, lacks, helpers: &mut helpers, flags: inst.flags & KEPT_FLAGS };
        if let Some(Recipe::Pair(build)) = recipe(&operation) {
            pairs.insert(id.into(), build(&mut expander, &operands));
            return Outcome::Handled;
        }
        let value = expander.emit_with(inst.op, inst.ty, &operands, inst.immediate);
        if let Some(result) = value.as_inst().filter(|&result| result >= first_new) {
            builder.module.origins[result].name = name;
        }
        Outcome::Replace(value)
    })
}

/// The flags of an instruction that all its replacements have.
const KEPT_FLAGS: Flags = Flags::LOWP.union(Flags::MEDIUMP).union(Flags::HIGHP).union(Flags::PRECISE);

type Build = fn(&mut Expander<'_, '_>, Operation, &[Value]) -> Value;

/// No recipe leads back to its own operation, with the same types.
#[derive(Clone, Copy)]
enum Recipe {
    Inline(Build),
    /// With the names of the parameters.
    Function(&'static [&'static str], Build),
    /// It gives the two halves of a pair.
    Pair(fn(&mut Expander<'_, '_>, &[Value]) -> [Value; 2]),
}

fn recipe(operation: &Operation) -> Option<Recipe> {
    let families =
        [algebra::recipe, integers::recipe, floats::recipe, packing::recipe, images::recipe, subgroups::recipe];
    families.into_iter().find_map(|family| family(operation))
}

/// The functions made so far, by what they do, the types of their parameters and their flags.
type Helpers = FxHashMap<(Operation, SmallVec<[Type; 4]>, Flags), FunctionId>;

struct Expander<'a, 'm> {
    builder: &'a mut Builder<'m>,
    lacks: &'a dyn Fn(&Operation) -> bool,
    helpers: &'a mut Helpers,
    /// Those of the instructions that are made.
    flags: Flags,
}

impl Expander<'_, '_> {
    /// The result of an operation, or of its recipe.
    fn emit_with(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Value {
        let module = &mut *self.builder.module;
        let operation = Operation::new(module, op, ty, operands, immediate);
        let mut folds = || {
            let constants: SmallVec<[_; 4]> = operands.iter().map(|&it| module.as_const(it)).collect::<Option<_>>()?;
            (op.effect() == Effect::Pure).then_some(())?;
            eval::fold(&module.types, &mut module.constants, op, ty, &constants, immediate)
        };
        match ((self.lacks)(&operation) && folds().is_none()).then(|| recipe(&operation)).flatten() {
            Some(Recipe::Inline(build)) => build(self, operation, operands),
            Some(Recipe::Function(names, build)) => self.call(operation, operands, names, build),
            _ => self.plain(op, ty, operands, immediate),
        }
    }

    fn call(&mut self, operation: Operation, arguments: &[Value], names: &[&str], build: Build) -> Value {
        let callee = self.helper(operation, arguments, names, build);
        self.plain(Op::Call, operation.ty, arguments, callee.index() as u32)
    }

    fn plain(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Value {
        let flags = if ty.component() == Some(Scalar::Bool) { Flags::empty() } else { self.flags };
        with_flags(self.builder, flags, |builder| builder.emit_with(op, ty, operands, immediate))
    }

    fn helper(&mut self, operation: Operation, arguments: &[Value], names: &[&str], build: Build) -> FunctionId {
        let types = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let key = (operation, types, full_precision(self.builder.module) | self.flags & Flags::PRECISE);
        if let Some(&known) = self.helpers.get(&key) {
            return known;
        }
        let outer = std::mem::replace(&mut self.flags, key.2);
        let name = self.builder.module.names.intern(&helper_name(&operation));
        let mut function = Function::new(Some(name), self.builder.span, operation.ty);
        function.flags = self.flags.precision();
        let body = self.builder.open();
        let mut parameters = SmallVec::<[Value; 4]>::new();
        for (&ty, name) in key.1.iter().zip(names) {
            let inst = self.builder.create(Op::Param, ty, &[], 0);
            self.builder.module.insts[inst].flags = function.flags;
            function.params.push(Param { inst, passing: Passing::Value, memory: Default::default() });
            parameters.push(self.named(name, inst.into()));
        }
        let result = build(self, operation, &parameters);
        self.builder.push(Op::Return, Type::VOID, &[result], 0);
        function.body = self.builder.close(body);
        self.flags = outer;
        *self.helpers.entry(key).or_insert(self.builder.module.functions.push(function))
    }
}

/// Such as `mod_f32x3` and `inverse_f32x4x4`.
fn helper_name(&Operation { op, operand, .. }: &Operation) -> String {
    let name = if op == Op::MulExtended { "mul_high" } else { op.name() };
    let scalar = operand.component().map_or("", |scalar| scalar.name());
    match (operand.columns(), operand.rows()) {
        _ if op.is_packing() => name.into(),
        (1, 1) => format!("{name}_{scalar}"),
        (1, rows) => format!("{name}_{scalar}x{rows}"),
        (columns, rows) => format!("{name}_{scalar}x{columns}x{rows}"),
    }
}
