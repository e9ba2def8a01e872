//! Says with others the operations for which a version has no function.

use shadewright_ir::{Builder, InstId, Module, Op, Scalar, Type, Value};
use shadewright_passes::tools::{Outcome, operands_of, rewrite, set_operand};
use shadewright_passes::{self as passes, Operation, TooLarge};

use super::Aim;
use crate::language::{Action, BuiltinType, Feature, Overload};

impl Aim {
    /// Whether there is such a function for this first argument. An extension will do for a source in GLSL, whose author
    /// may have chosen it, and for what only extensions have.
    fn has_function(&self, action: Action, first: Type) -> bool {
        let dialect = self.dialect.by_version_alone();
        let takes_extension = !self.is_foreign || first.component().is_none_or(|scalar| scalar.bits() != 32);
        action.overloads().any(|(_, row)| {
            let is_open =
                dialect.opens(row.gate) || takes_extension && dialect.extensions_for(row.gate).next().is_some();
            is_open && row.params().first().is_some_and(|param| param.ty.get() == BuiltinType::Plain(first))
        })
    }

    fn lacks(&self, &Operation { op, ty, operand, .. }: &Operation) -> bool {
        use Op::*;
        let scalar = operand.component().unwrap_or(Scalar::Bool);
        let lacks = |op| !self.has_function(Action::Op(op, 0), operand);
        match op {
            // GLSL's `%` says nothing of negative numbers, and a source in GLSL has asked for no more.
            Mod if scalar.is_signed() => self.is_foreign,
            Rem if scalar.is_float() => lacks(Trunc),
            Select => operand.is_vector() && !self.has_function(Action::Pick, ty),
            Expect => self.is_foreign,
            IntegerDot | IntegerDotAdd => !self.dialect.is_vulkan() || lacks(op),
            // Their recipes need operators that the oldest versions lack, and the function's name says more.
            AddCarry | SubBorrow | MulExtended | Frexp | Ldexp => {
                self.dialect.has(Feature::IntegerOperators) && lacks(op)
            }
            _ if (ExtractBits..=FindMsb).contains(&op) || op.is_packing() => {
                self.dialect.has(Feature::IntegerOperators) && lacks(op)
            }
            Bitcast => !self.has_function(Action::Op(Bitcast, 0), Type::F32),
            OuterProduct | Transpose | Determinant | Inverse | IsNan | IsInf | Abs | Sign | Min | Max | Clamp => {
                lacks(op)
            }
            Trunc | Round | RoundEven | Modf | Fma | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => lacks(op),
            _ => false,
        }
    }
}

pub(super) fn expand(module: &mut Module, aim: &Aim) -> Result<(), TooLarge> {
    passes::expand(module, |operation| aim.lacks(operation))?;
    if !aim.is_foreign {
        return Ok(());
    }
    let has_fine = !aim.dialect.is_es();
    let has_coarse = aim.has_function(Action::Op(Op::DdxCoarse, 0), Type::F32);
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        let plain = match inst.op {
            Op::DdxFine | Op::DdyFine | Op::FwidthFine if has_fine => return Outcome::Keep,
            Op::DdxCoarse | Op::DdyCoarse | Op::FwidthCoarse if has_coarse => return Outcome::Keep,
            Op::DdxFine | Op::DdxCoarse => Op::Ddx,
            Op::DdyFine | Op::DdyCoarse => Op::Ddy,
            Op::FwidthFine | Op::FwidthCoarse => Op::Fwidth,
            Op::Switch if builder.type_of(operands[0]).component().is_some_and(|scalar| scalar.bits() != 32) => {
                number_cases(builder, id, operands[0]);
                return Outcome::Keep;
            }
            Op::Bitcast => return regroup_bits(builder, operands[0], inst.ty).map_or(Outcome::Keep, Outcome::Replace),
            _ => return Outcome::Keep,
        };
        Outcome::Replace(builder.emit(plain, inst.ty, &operands))
    })
}

/// GLSL switches only on 32 bits, so another selector is first turned into the position of its label.
fn number_cases(builder: &mut Builder<'_>, id: InstId, selector: Value) {
    let (construct, mut position) = (builder.module[id].construct(), builder.i32(-1));
    for at in 0..builder.module.constructs[construct].cases.len() {
        let number = builder.module.constants.i32(at as i32);
        let Some(label) = builder.module.constructs[construct].cases[at].value.as_mut() else { continue };
        let label = std::mem::replace(label, number);
        let is_chosen = builder.emit(Op::Equal, Type::BOOL, &[selector, label.into()]);
        position = builder.emit(Op::Select, Type::I32, &[is_chosen, number.into(), position]);
    }
    set_operand(builder, id, 0, position);
}

/// A bitcast between widths, by way of unsigned integers and one wide scalar at a time, as GLSL's functions take them.
fn regroup_bits(builder: &mut Builder<'_>, value: Value, to: Type) -> Option<Value> {
    let from = builder.type_of(value);
    let is_listed = |(_, row): (_, &Overload)| {
        row.result.get() == BuiltinType::Plain(to) && row.params()[0].ty.get() == BuiltinType::Plain(from)
    };
    let (old, new) = (from.component()?, to.component()?);
    if from.rows() == to.rows() || Action::Op(Op::Bitcast, 0).overloads().any(is_listed) {
        return None;
    }
    // These pairs need no integer of the float's width, which would take another extension.
    let carrier = |own: Scalar, other: Scalar| match (own, other.bits()) {
        (Scalar::F16, 32) | (Scalar::F64, 32) => own,
        _ => own.to_integer(false),
    };
    let (value, pieces) = (recast(builder, value, carrier(old, new)), from.rows().min(to.rows()));
    let (taken, piece) = (from.rows() / pieces, Type::vector(carrier(new, old), to.rows() / pieces));
    let parts: Vec<Value> = (0..pieces)
        .map(|at| {
            let part = builder.swizzle(value, (at * taken..(at + 1) * taken).collect());
            builder.emit(Op::Bitcast, piece, &[part])
        })
        .collect();
    let whole = if pieces == 1 { parts[0] } else { builder.emit(Op::Construct, piece.with_size(to.rows()), &parts) };
    Some(recast(builder, whole, new))
}

fn recast(builder: &mut Builder<'_>, value: Value, scalar: Scalar) -> Value {
    let ty = builder.type_of(value);
    if ty.component() == Some(scalar) { value } else { builder.emit(Op::Bitcast, ty.with_component(scalar), &[value]) }
}
