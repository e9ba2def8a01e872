//! Calls of built-in functions. This file picks the overload; the others lower one family each.

mod collective;
mod math;
mod memory;
mod textures;
mod views;

use shadewright_base::Diagnostic;
use shadewright_ir::{Class, Op, Scalar, Type, Value};

use super::Lowerer;
use super::expr::{Call, Operand, Phase};
use crate::language::{Function, Param, Signature};
use crate::read::types::{ABSTRACT_FLOAT, ABSTRACT_INT, Ty, common, concrete, converts, plain_name};

/// The type `T` of a signature, from the arguments that depend on it.
fn infer(signature: &Signature, operands: &[Operand]) -> Option<Type> {
    if signature.class.is_empty() {
        return Some(Type::VOID);
    }
    let mut scalar = ABSTRACT_INT;
    for (position, (param, operand)) in signature.params().iter().zip(operands).enumerate() {
        if matches!(param, Param::T | Param::Lane | Param::TOrLane) {
            let own = operand.ty.plain().component()?;
            scalar = if position == 0 { own } else { common(scalar, own)? };
        }
    }
    if scalar == ABSTRACT_INT && !signature.class.contains(Class::SIGNED) {
        scalar = ABSTRACT_FLOAT;
    }
    if !signature.takes_abstract || operands.iter().any(|operand| operand.phase != Phase::Const) {
        scalar = concrete(scalar);
    }
    Some(operands[0].ty.plain().with_component(scalar)).filter(|&ty| signature.class.admits(ty))
}

/// The type that a parameter has, once `T` is known. Where it has a choice, it follows the argument.
fn param_type(param: Param, t: Type, given: Type) -> Type {
    match param {
        Param::Lane => t.with_size(1),
        Param::TOrLane if given.is_scalar() => t.with_size(1),
        Param::Condition if given.is_scalar() => Type::BOOL,
        Param::Condition => t.with_component(Scalar::Bool),
        Param::Exponents if t.component() == Some(ABSTRACT_FLOAT) && given.component() == Some(ABSTRACT_INT) => {
            t.with_component(ABSTRACT_INT)
        }
        Param::Exponents => t.with_component(Scalar::I32),
        Param::Integer if given == Type::U32 => Type::U32,
        Param::Integer => Type::I32,
        _ => param.fixed().unwrap_or(t),
    }
}

/// A signature, as the specification would write it.
fn describe(name: &str, signature: &Signature) -> String {
    let params = signature.params().iter().map(|param| match param {
        Param::Lane => "T's scalar".into(),
        Param::TOrLane => "T or its scalar".into(),
        Param::Condition => "bool or vecN<bool>".into(),
        Param::Exponents => "i32 or vecN<i32>".into(),
        Param::Integer => "i32 or u32".into(),
        _ => param.fixed().map_or("T".into(), plain_name),
    });
    let words = |table: &[(Class, &str)]| {
        let words = table.iter().filter(|(class, _)| signature.class.contains(*class)).map(|&(_, word)| word);
        words.collect::<Vec<_>>().join(" or ")
    };
    let shapes = words(&[(Class::SCALAR, "scalar"), (Class::VECTOR, "vector"), (Class::MATRIX, "matrix")]);
    let scalars =
        words(&[(Class::FLOAT, "floats"), (Class::SIGNED, "i32"), (Class::UNSIGNED, "u32"), (Class::BOOL, "bool")]);
    let generic = if shapes.is_empty() { String::new() } else { format!(", where T is a {shapes} of {scalars}") };
    format!("there is {name}({}){generic}", params.collect::<Vec<_>>().join(", "))
}

impl<'a> Lowerer<'a> {
    pub(super) fn builtin(&mut self, function: Function, call: &Call<'a>, operands: &mut [Operand]) -> Option<Operand> {
        let count =
            usize::from(matches!(function, Function::Bitcast | Function::BufferView | Function::BufferArrayView));
        self.count_template(call.name, call.template, count, count)?;
        match function {
            Function::Math(op, signature) => {
                let result = self.overload(&signature, call, operands)?;
                self.math(op, result, call, operands)
            }
            Function::Compound(compound, signature) => {
                let result = self.overload(&signature, call, operands)?;
                self.compound(compound, result, call, operands)
            }
            Function::Bitcast => self.bitcast(call, operands),
            _ if self.body.is_none() => {
                self.error(call.span, format!("{} can be called only in a function", self.callee(call)))
            }
            Function::Derivative(op) => self.derivative(op, call, operands),
            Function::Subgroup(op, immediate, signature) => {
                self.subgroup(op, immediate.into(), &signature, call, operands)
            }
            Function::Barrier(memory) => self.barrier(memory, call),
            Function::WorkgroupUniformLoad => self.uniform_load(call, operands),
            Function::Lookup(lookup) => self.lookup(lookup, call, operands),
            Function::Query(query) => self.query(query, call, operands),
            Function::TextureLoad => self.texture_load(call, operands),
            Function::TextureStore => self.texture_store(call, operands),
            Function::Atomic(op) => self.atomic(op, false, call, operands),
            Function::AtomicSub => self.atomic(Op::AtomicAdd, true, call, operands),
            Function::ArrayLength => self.array_length(call, operands),
            Function::BufferView => self.buffer_view(false, call, operands),
            Function::BufferArrayView => self.buffer_view(true, call, operands),
            Function::BufferLength => self.buffer_length(call, operands),
        }
    }

    /// Converts the arguments to the overload that suits them, and gives the type of its result.
    fn overload(&mut self, signature: &Signature, call: &Call<'_>, operands: &mut [Operand]) -> Option<Type> {
        self.count_arguments(call, signature.params().len())?;
        let suits = |&t: &Type| {
            signature.params().iter().zip(&*operands).all(|(&param, operand)| {
                let (given, wanted) = (operand.ty.plain(), param_type(param, t, operand.ty.plain()));
                let scalars = given.component().zip(wanted.component());
                given == wanted
                    || scalars.is_some_and(|(from, to)| converts(from, to) && given.with_component(to) == wanted)
            })
        };
        let Some(t) = infer(signature, operands).filter(suits) else {
            let note = describe(self.text(self.callee_symbol(call)), signature);
            return self.report(self.overload_error(call, operands).note(note));
        };
        for ((&param, operand), &argument) in signature.params().iter().zip(operands).zip(call.arguments) {
            *operand =
                self.coerce(*operand, param_type(param, t, operand.ty.plain()).into(), self.span(argument), "this")?;
        }
        Some(param_type(signature.result, t, t))
    }

    #[cold]
    fn overload_error(&self, call: &Call<'_>, operands: &[Operand]) -> Diagnostic {
        Diagnostic::error(call.span, format!("{} cannot take {}", self.callee(call), self.type_list(operands)))
    }

    #[cold]
    pub(super) fn no_overload<T>(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<T> {
        self.report(self.overload_error(call, operands))
    }

    /// An operation that runs with the shader, whatever its operands are.
    fn run(&mut self, op: Op, ty: impl Into<Ty>, operands: &[Value], immediate: u32) -> Operand {
        let ty = ty.into();
        Operand::runtime(ty, self.builder.push(op, self.types.in_ir(ty), operands, immediate))
    }

    /// That an integer argument, if it is known, lies in a range.
    fn check_range(
        &mut self,
        call: &Call<'_>,
        position: usize,
        operand: Operand,
        range: std::ops::RangeInclusive<i32>,
    ) -> Option<()> {
        let lanes = self.known_lanes(operand).unwrap_or_default();
        let (least, greatest) = range.into_inner();
        match lanes.iter().map(|lane| lane.integer()).find(|value| !(least.into()..=greatest.into()).contains(value)) {
            Some(value) => self
                .error(self.span(call.arguments[position]), format!("this is from {least} to {greatest}, not {value}")),
            None => Some(()),
        }
    }
}
