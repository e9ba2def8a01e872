//! Applies operations, at the earliest phase that their operands allow, and judges what constants come to.

use shadewright_ir::eval::{self, Fault};
use shadewright_ir::{Const, ConstKind, Constants, Flags, Number, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::{Operand, Phase};
use crate::read::lower::Lowerer;
use crate::read::types::{ABSTRACT_INT, Ty, greatest_float, scalar_name};

/// The scalars of a numeric constant.
pub(in crate::read::lower) type Lanes = SmallVec<[Number; 4]>;

fn gather(constants: &Constants, constant: Const, lanes: &mut Lanes) {
    match constants.kind(constant) {
        ConstKind::Scalar(number) => lanes.push(number),
        ConstKind::Composite(parts) => parts.iter().for_each(|&part| gather(constants, part, lanes)),
        ConstKind::Zero | ConstKind::Undefined => {}
    }
}

impl Lowerer<'_> {
    /// A pure operation with no immediate, at the builder's span.
    #[inline]
    pub(in crate::read::lower) fn op(&mut self, op: Op, ty: impl Into<Ty>, operands: &[Operand]) -> Option<Operand> {
        self.op_with(op, ty.into(), operands, 0)
    }

    pub(in crate::read::lower) fn op_with(
        &mut self,
        op: Op,
        ty: Ty,
        operands: &[Operand],
        immediate: u32,
    ) -> Option<Operand> {
        let (mut values, mut phase) = (SmallVec::<[Value; 8]>::new(), Phase::Const);
        for operand in operands {
            values.push(operand.value);
            phase = phase.max(operand.phase);
        }
        let in_ir = self.types.in_ir(ty);
        let value = match phase {
            // The builder would fold what a `let` holds, and by other rules than those for running code.
            Phase::Runtime => self.builder.push(op, in_ir, &values, immediate).into(),
            _ => self.early(op, in_ir, &values, immediate)?,
        };
        Some(Operand { ty, value, phase })
    }

    /// As [`op`](Self::op), with WGSL's result for every operand.
    pub(in crate::read::lower) fn total(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Option<Operand> {
        let result = self.op(op, ty, operands)?;
        self.flag(result.value, Flags::TOTAL);
        Some(result)
    }

    /// Marks an instruction that runs with the shader. In the prelude, a fault is the pipeline's error.
    pub(in crate::read::lower) fn flag(&mut self, value: Value, flags: Flags) {
        if let Some(id) = value.as_inst().filter(|_| !self.builder.module.is_specializable(value)) {
            self.builder.module.insts[id].flags |= flags;
        }
    }

    fn early(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Option<Value> {
        let module = &mut *self.builder.module;
        let constants: SmallVec<[Const; 4]> = operands.iter().map_while(|&value| module.as_const(value)).collect();
        if constants.len() == operands.len() {
            let Some(folded) = eval::fold(&module.types, &mut module.constants, op, ty, &constants, immediate) else {
                return self.error(self.builder.span, "this constant is too large to work out");
            };
            if folded.fault.is_some() || matches!(op, Op::Bitcast | Op::UnpackHalf2x16) {
                self.judge(op, ty, folded.value, folded.fault)?;
            }
            if self.is_evaluated && self.overflows_inside(op, &constants) {
                return self.error(self.builder.span, "a step on the way to this result overflows");
            }
            return Some(folded.value.into());
        }
        let value = self.builder.emit_with(op, ty, operands, immediate);
        let defaults: Option<SmallVec<[Const; 4]>> = operands.iter().map(|&value| self.default_of(value)).collect();
        let module = &mut *self.builder.module;
        let default = defaults.and_then(|it| eval::fold(&module.types, &mut module.constants, op, ty, &it, immediate));
        self.defaults.extend(default.map(|folded| (value, folded.value)));
        Some(value)
    }

    /// What an override expression comes to if nothing is specialized.
    pub(in crate::read::lower) fn default_of(&self, value: Value) -> Option<Const> {
        self.builder.module.default_value(value).or_else(|| self.defaults.get(&value).copied())
    }

    #[cold]
    fn judge(&mut self, op: Op, ty: Type, result: Const, fault: Option<Fault>) -> Option<()> {
        let scalar = ty.component().filter(|_| self.is_evaluated);
        let Some(scalar) = scalar else { return Some(()) };
        let is_sound = match op {
            Op::Pow if fault == Some(Fault::Undefined) => false,
            _ if scalar.is_float() => self.lanes(result).iter().all(|lane| lane.float().is_finite()),
            Op::Add | Op::Sub | Op::Mul => scalar != ABSTRACT_INT,
            Op::Negate | Op::Abs | Op::Convert => true,
            _ => fault.is_none(),
        };
        let message = match fault {
            _ if is_sound => return Some(()),
            Some(Fault::DivisionByZero) => "this divides by zero".into(),
            Some(Fault::Undefined) => "an argument is outside the domain of this function".into(),
            _ if op == Op::PackHalf2x16 => "a component cannot be represented as `f16`".into(),
            _ => format!("the result cannot be represented as `{}`", scalar_name(scalar)),
        };
        self.error(self.builder.span, message)
    }

    /// The evaluator works in `f64`. WGSL defines these functions by steps in the type itself, and each must fit.
    fn overflows_inside(&self, op: Op, operands: &[Const]) -> bool {
        use Op::*;
        if !matches!(op, Dot | Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract | Fma)
            && !matches!(op, SmoothStep | MatrixProduct | PackHalf2x16)
        {
            return false;
        }
        let first = self.builder.module.constants.ty(operands[0]);
        let greatest = greatest_float(first.component().filter(|_| op != PackHalf2x16).unwrap_or(Scalar::F16));
        let floats = |at: usize| self.lanes(operands[at]).into_iter().map(Number::float);
        let products = |a, b| floats(a).zip(floats(b)).map(|(a, b)| a * b);
        let differences = |a, b| floats(a).zip(floats(b)).map(|(a, b)| a - b);
        let sums = |terms: Vec<f64>| terms.iter().copied().chain([terms.iter().sum()]).collect();
        let steps: Vec<f64> = match op {
            Length | Distance if first.is_scalar() => Vec::new(),
            Length | Normalize => sums(products(0, 0).collect()),
            Distance => sums(differences(0, 1).map(|it| it * it).collect()),
            Dot | Reflect | Refract => sums(products(0, 1).collect()),
            FaceForward => sums(products(1, 2).collect()),
            Fma => products(0, 1).collect(),
            SmoothStep => differences(1, 0).chain(differences(2, 0)).collect(),
            PackHalf2x16 => floats(0).collect(),
            _ => {
                let (a, b): (Vec<f64>, Vec<f64>) = (floats(0).collect(), floats(1).collect());
                // A vector on the left of a product is a row.
                let rows = if first.is_matrix() { first.rows() as usize } else { 1 };
                let meet = |i: usize, j: usize| if op == Cross { i != j } else { i / rows == j % (a.len() / rows) };
                let pairs = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
                pairs.filter(|&(i, j)| meet(i, j)).map(|(i, j)| a[i] * b[j]).collect()
            }
        };
        steps.iter().any(|step| step.abs() > greatest)
    }

    pub(in crate::read::lower) fn lanes(&self, constant: Const) -> Lanes {
        let mut lanes = Lanes::new();
        gather(&self.builder.module.constants, constant, &mut lanes);
        lanes
    }

    /// The scalars of an operand whose value is known and is to be judged.
    pub(in crate::read::lower) fn known_lanes(&self, operand: Operand) -> Option<Lanes> {
        self.known(operand).filter(|_| self.is_evaluated).map(|constant| self.lanes(constant))
    }

    /// A numeric constant with a small whole number in every lane.
    pub(in crate::read::lower) fn filled(&mut self, ty: Type, value: i32) -> Operand {
        Operand::constant(ty, self.builder.module.constants.filled(ty, value))
    }

    pub(in crate::read::lower) fn filled_with_float(&mut self, ty: Type, value: f64) -> Operand {
        let lanes = [Number::from_float(ty.component().unwrap_or(Scalar::F32), value); 4];
        Operand::constant(ty, self.builder.module.constants.from_lanes(ty, &lanes[..ty.rows() as usize]))
    }

    /// The operand itself if it has the type; otherwise it is a scalar, and fills every lane.
    #[inline]
    pub(in crate::read::lower) fn splat(&mut self, ty: Type, operand: Operand) -> Option<Operand> {
        if operand.ty == ty.into() { Some(operand) } else { self.op(Op::Splat, ty, &[operand]) }
    }

    /// A component of a vector, or a scalar itself.
    pub(in crate::read::lower) fn lane(&mut self, operand: Operand, lane: u32) -> Option<Operand> {
        let ty = operand.ty.plain();
        if ty.is_scalar() { Some(operand) } else { self.op_with(Op::Extract, ty.with_size(1).into(), &[operand], lane) }
    }
}
