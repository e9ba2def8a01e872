//! Extended instruction sets.

use shadewright_base::Id;
use shadewright_ir::{Op, Scalar, Type, TypeKind, Value};
use spirv::{GlslStd450Op as Std, Word};

use super::Reader;
use super::ids::Slot;
use super::operations::{self, Sign};
use crate::binary::{Operands, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Set {
    Standard,
    Printf,
    /// AMD's `min3`, `max3` and `mid3`.
    Trinary,
    /// Debug information and the like, which change no result.
    Ignored,
    /// With the position of its import. It is an error only to use it.
    Unknown(u32),
}

impl Reader<'_> {
    pub(super) fn import(&mut self, operands: Operands<'_>) -> Outcome {
        let set = match &*operands.skip(1).text(&mut self.text) {
            "GLSL.std.450" => Set::Standard,
            "NonSemantic.DebugPrintf" => Set::Printf,
            "SPV_AMD_shader_trinary_minmax" => Set::Trinary,
            "DebugInfo" | "OpenCL.DebugInfo.100" => Set::Ignored,
            name if name.starts_with("NonSemantic.") => Set::Ignored,
            _ => Set::Unknown(self.at),
        };
        self.declare(operands.word(0)?, Slot::Set(set))
    }

    #[inline]
    pub(super) fn is_ignored(&self, set: Word) -> bool {
        matches!(self.ids.slot(set), Slot::Set(Set::Ignored))
    }

    pub(super) fn extended(&mut self, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let ([set, number], operands) = (operands.first()?, operands.skip(2));
        match self.ids.slot(set) {
            Slot::Set(Set::Standard) if let Some(function) = Std::from_u32(number) => {
                self.standard(function, ty, operands)
            }
            Slot::Set(Set::Trinary) if (1..=9).contains(&number) => self.trinary(number - 1, ty, operands),
            Slot::Set(Set::Printf) => {
                let Slot::Text(at) = self.ids.slot(operands.word(0)?) else { fail!("the format is not a string") };
                let format = self.symbol(at, 1).unwrap_or_else(|| self.builder.module.names.intern(""));
                let values = self.value_list(operands.skip(1).0)?;
                self.op_with(Op::DebugPrintf, Type::VOID, &values, format.index() as u32)
            }
            Slot::Set(Set::Unknown(at)) => {
                fail!(
                    "the instruction set `{}` is not supported",
                    self.binary.at(at).operands.skip(1).text(&mut self.text)
                )
            }
            _ => fail!("%{set} is not an instruction set that has an instruction {number}"),
        }
    }

    fn standard(&mut self, function: Std, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        if let Some(row) = operations::standard(function) {
            return self.typed(row, ty, operands.0, 0);
        }
        let first = self.value(operands.word(0)?)?;
        match function {
            Std::Determinant => self.op(Op::Determinant, ty, &[first]),
            Std::MatrixInverse => self.op(Op::Inverse, ty, &[first]),
            Std::PackDouble2x32 | Std::UnpackDouble2x32 => self.op(Op::Bitcast, ty, &[first]),
            Std::Modf | Std::Frexp => {
                ensure!(ty.is_numeric(), "the result is not a number");
                let (op, second) =
                    if function == Std::Modf { (Op::Modf, ty) } else { (Op::Frexp, ty.with_component(Scalar::I32)) };
                let (place, pair) =
                    (self.pointer(operands.word(1)?)?, self.builder.module.types.intern(TypeKind::Pair(ty, second)));
                let pair = self.op(op, pair, &[first])?;
                let second = self.extract(pair, 1)?;
                let second = self.conform(second, self.type_of(place).pointee())?;
                self.store(place, second)?;
                self.extract(pair, 0)
            }
            Std::NMin | Std::NMax | Std::NClamp => {
                let second = self.value(operands.word(1)?)?;
                let result =
                    self.ignoring_nan(if function == Std::NMin { Op::Min } else { Op::Max }, ty, [first, second])?;
                if function != Std::NClamp {
                    return Ok(result);
                }
                let most = self.value(operands.word(2)?)?;
                // Above a bound that is a number, what is left is one too.
                let is_number = self.module().as_const(second).is_some() && self.module().as_const(most).is_some();
                if is_number {
                    self.op(Op::Min, ty, &[result, most])
                } else {
                    self.ignoring_nan(Op::Min, ty, [result, most])
                }
            }
            _ => fail!("`{function:?}` is not supported"),
        }
    }

    /// The set lists `min3`, `max3` and `mid3`, each for floats, unsigned and signed integers.
    fn trinary(&mut self, index: u32, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let sign = [Sign::Any, Sign::Unsigned, Sign::Signed][index as usize % 3];
        let [a, b, c] = operands.first()?;
        let (least, most) =
            (self.typed((Op::Min, sign), ty, &[a, b], 0)?, self.typed((Op::Max, sign), ty, &[a, b], 0)?);
        let (ty, c) = (self.type_of(least), self.value(c)?);
        let c = self.conform(c, ty)?;
        match index / 3 {
            0 => self.op(Op::Min, ty, &[least, c]),
            1 => self.op(Op::Max, ty, &[most, c]),
            _ => self.op(Op::Clamp, ty, &[c, least, most]),
        }
    }
}
