//! The operations that HLSL has a function for.

use shadewright_ir::{InstId, Number, Op, Scalar, Type, Value};
use shadewright_print::c::{Expressions, Filling, Precedence};
use shadewright_print::{Printer, put};

use super::Writer;
use super::waves::is_wave_operation;

/// The function that takes an operation's operands as they are.
#[rustfmt::skip]
fn plain(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        Abs | Min | Max | Clamp | Floor | Ceil | Trunc | Round | Step | Radians | Degrees | Sin | Cos | Tan | Asin | Acos
        | Atan | Atan2 | Sinh | Cosh | Tanh | Pow | Exp | Exp2 | Log | Log2 | Sqrt | Dot | Cross | Length | Distance
        | Normalize | Reflect | Refract | Transpose | Determinant | Any | All | Ddx | Ddy | Fwidth | DdxFine | DdyFine
        | DdxCoarse | DdyCoarse => op.name(),
        RoundEven => "round",
        Fract => "frac",
        Mix => "lerp",
        SmoothStep => "smoothstep",
        Fma => "mad",
        InverseSqrt => "rsqrt",
        IsNan => "isnan",
        IsInf => "isinf",
        InterpolateAtCentroid => "EvaluateAttributeCentroid",
        InterpolateAtSample => "EvaluateAttributeAtSample",
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[Value]) {
        self.call(name, |this| this.list(arguments.iter().copied(), Self::argument));
    }

    pub(super) fn call(&mut self, name: &str, arguments: impl FnOnce(&mut Self)) {
        self.put_intrinsic(name);
        self.put("(");
        arguments(self);
        self.put(")");
    }

    /// Writes an operation that is no operator.
    pub(super) fn builtin(&mut self, id: InstId) -> Precedence {
        use Op::*;
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let first = operands.first().map_or(Type::VOID, |&first| self.module.type_of(first));
        if matches!(inst.op, DdxFine | DdyFine | DdxCoarse | DdyCoarse | InterpolateAtCentroid | InterpolateAtSample) {
            self.require(5, 0, &format!("`{}`", plain(inst.op).unwrap_or_default()));
        }
        match (inst.op, operands) {
            (Fma, _) if first.component() == Some(Scalar::F64) => self.intrinsic("fma", operands),
            // The others would compute in single precision, and say nothing.
            (op, _)
                if first.component() == Some(Scalar::F64)
                    && !matches!(op, Abs | Min | Max | Clamp | Transpose)
                    && let Some(name) = plain(op) =>
            {
                self.error(format!("HLSL has no `{name}` of doubles"))
            }
            (Clamp, &[value, low, high]) if self.is_float(low, 0) && self.is_float(high, 1) => {
                self.intrinsic("saturate", &[value])
            }
            (Min | Max | Clamp | Mix | Pow, [first, rest @ ..]) => {
                self.call(plain(inst.op).unwrap_or_default(), |this| {
                    this.argument(*first);
                    for &value in rest {
                        this.put(", ");
                        this.operand(inst.op, value, true);
                    }
                })
            }
            (op, _) if let Some(name) = plain(op) => self.intrinsic(name, operands),
            (Sign, _) => {
                self.converted(first.with_component(Scalar::I32), inst.ty, |this| this.intrinsic("sign", operands))
            }
            (ReverseBits | CountBits | FindLsb | FindMsb, &[value]) => self.bits(inst.op, inst.ty, value),
            (PackHalf2x16, &[value]) => return self.pack_halves(value),
            (UnpackHalf2x16, &[value]) => self.call("f16tof32", |this| {
                let word = this.capture(|this| this.value(value, Precedence::Prefix));
                put!(this, "uint2({word} & 0xFFFFu, {word} >> 16u)");
            }),
            (InterpolateAtOffset, &[place, offset]) => {
                self.require(5, 0, "`EvaluateAttributeSnapped`");
                self.call("EvaluateAttributeSnapped", |this| {
                    this.argument(place);
                    this.put(", int2(");
                    this.call("floor", |this| {
                        this.value(offset, Precedence::Product);
                        this.put(" * 16.0f");
                    });
                    this.put(")");
                })
            }
            (IsHelperInvocation, _) => {
                self.require(6, 6, "`IsHelperLane`");
                self.intrinsic("IsHelperLane", &[]);
            }
            (EmitVertex | EndPrimitive, _) => self.emit(inst.op, inst.immediate),
            (op, _) if (Sample..=TexelsResident).contains(&op) => self.texture_operation(id),
            (op, _) if is_wave_operation(op) => self.wave_operation(id),
            (op, _) if (RayQueryProceed..=RayQueryGet).contains(&op) => self.ray_operation(id),
            (Deref, &[reference]) => self.base_type(self.module.type_of(reference)),
            (DebugPrintf, _) => self.error("Direct3D has no way to print from a shader"),
            (Verbatim, _) => self.error("a call of a `spirv_instruction` can be written only as SPIR-V"),
            (ReadClock, _) => self.error("HLSL has no clock"),
            (SceneAt, _) => self.error("HLSL cannot reach an acceleration structure by its address"),
            (op, _) => self.error(format!("HLSL has nothing like `{}`", op.name())),
        }
        Precedence::Postfix
    }

    /// Whether every lane is written as this float.
    fn is_float(&self, value: Value, whole: i32) -> bool {
        let number = match self.filling_of(value) {
            Some(Filling::Number(number)) => Some(number),
            _ => self.module.as_number(value).filter(|_| value.as_inst().is_none()),
        };
        number.is_some_and(|number| number.scalar.is_float() && number == Number::whole(number.scalar, whole))
    }

    /// These all give unsigned results.
    fn bits(&mut self, op: Op, ty: Type, value: Value) {
        let name = match op {
            Op::ReverseBits => "reversebits",
            Op::CountBits => "countbits",
            Op::FindLsb => "firstbitlow",
            _ => "firstbithigh",
        };
        self.converted(ty.with_component(Scalar::U32), ty, |this| {
            this.call(
                name,
                |this| if op == Op::FindMsb { this.argument(value) } else { this.argument_as(Scalar::U32, value) },
            )
        });
    }

    fn pack_halves(&mut self, value: Value) -> Precedence {
        for (lane, after) in [(".x", " | ("), (".y", " << 16u)")] {
            self.call("f32tof16", |this| {
                this.value(value, Precedence::Postfix);
                this.put(lane);
            });
            self.put(after);
        }
        Precedence::Bits
    }
}
