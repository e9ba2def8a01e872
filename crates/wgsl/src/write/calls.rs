//! Calls of built-in functions, other than those on textures.

use shadewright_ir::{InstId, Number, Op, Scalar, Space, Value, semantics};
use shadewright_print::c::{Expressions, Filling};
use shadewright_print::{Printer, put};

use super::Writer;
use crate::language::{Extensions, function_name};
use crate::raise::barriers::memories;

/// What an operation that WGSL lacks is part of.
fn lack(op: Op) -> String {
    use Op::*;
    match op {
        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
            "functions that interpolate an input again"
        }
        IsHelperInvocation => "test for helper invocations",
        BeginInterlock | EndInterlock => "fragment interlocks",
        ImageLod => "query for the level of detail",
        TexelsResident => "sparse textures",
        Deref => "buffer references",
        DebugPrintf => "way to print",
        ReadClock => "clock",
        Verbatim => "`spirv_instruction`",
        _ if (TraceRay..=RayQueryGet).contains(&op) => "ray tracing",
        _ => return format!("operation like `{}`", op.name()),
    }
    .into()
}

impl Writer<'_> {
    /// The scalar that WGSL's function gives, where that need not be the instruction's.
    pub(super) fn own_scalar(&self, id: InstId) -> Option<Scalar> {
        match self.module[id].op {
            Op::CountBits | Op::FindLsb | Op::FindMsb => {
                self.module.type_of(self.module.operands_of(id)[0]).component()
            }
            Op::ImageSize | Op::ImageLevels | Op::ImageSamples => Some(Scalar::U32),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, function: &str, arguments: impl FnOnce(&mut Self)) {
        self.word(function);
        self.put("(");
        arguments(self);
        self.put(")");
    }

    fn plain_call(&mut self, function: &str, arguments: &[Value]) {
        self.call(function, |this| this.arguments(arguments));
    }

    fn arguments(&mut self, arguments: &[Value]) {
        self.list(arguments.iter().enumerate(), |this, (position, &it)| {
            this.listed(it, position + 1 < arguments.len())
        });
    }

    pub(super) fn builtin_call(&mut self, id: InstId) {
        use Op::*;
        let (module, op, operands) = (self.module, self.module[id].op, self.module.operands_of(id));
        // Where a tie goes is left open by `round`, so WGSL's way will do.
        let name = function_name(if op == Round { RoundEven } else { op }, 0).unwrap_or_default();
        match (op, operands) {
            (Select, &[condition, then, otherwise]) => self.plain_call(name, &[otherwise, then, condition]),
            (Clamp, &[value, low, high]) if self.is_filled_with(low, 0.0) && self.is_filled_with(high, 1.0) => {
                self.plain_call("saturate", &[value])
            }
            (Mix, &[from, to, weight]) => self.call(name, |this| {
                this.arguments(&[from, to]);
                this.put(", ");
                this.operand(op, weight, true);
            }),
            (ExtractBits | InsertBits | Ldexp, _) => self.call(name, |this| {
                let (count, scalar) = if op == Ldexp { (1, Scalar::I32) } else { (2, Scalar::U32) };
                let (values, integers) = operands.split_at(operands.len() - count);
                this.arguments(values);
                for &integer in integers {
                    this.put(", ");
                    this.integer(integer, Some(scalar));
                }
            }),
            (ArrayLength, &[block]) => self.call("arrayLength", |this| {
                let ty = module.type_of(block).pointee();
                this.address(block);
                this.fixed_step(ty, module.types.part_count(ty).unwrap_or(1) - 1);
            }),
            (Sample | Gather | Fetch | ImageRead | ImageWrite, _) => self.lookup(id),
            (ImageSize | ImageLevels | ImageSamples, _) => self.query(id),
            _ if op.is_atomic() => self.atomic(id),
            _ if (SubgroupElect..=QuadAny).contains(&op) => self.subgroup_call(id),
            _ if !name.is_empty() => self.plain_call(name, operands),
            _ => self.lacks(&lack(op)),
        }
    }

    fn is_filled_with(&self, value: Value, float: f64) -> bool {
        let number = match (self.filling_of(value), value.as_inst()) {
            (Some(Filling::Number(number)), _) => Some(number),
            (None, None) => self.module.as_number(value),
            _ => None,
        };
        number.is_some_and(|number| number.scalar.is_float() && number == Number::from_float(number.scalar, float))
    }

    pub(super) fn atomic(&mut self, id: InstId) {
        let (module, op, operands) = (self.module, self.module[id].op, self.module.operands_of(id));
        match module.type_of(operands[0]).space() {
            Some(Space::Storage | Space::Workgroup) => {}
            Some(Space::Physical) => return self.lacks("buffer references"),
            Some(Space::Texel) => return self.lacks("atomic operations on images"),
            _ => self.lacks("atomics outside storage buffers and workgroup memory"),
        }
        let data = &operands[1..operands.len() - if op == Op::AtomicCompareExchange { 3 } else { 2 }];
        let amount = data.first().copied().filter(|_| op == Op::AtomicAdd);
        let negated = amount.and_then(|amount| self.negated(amount));
        self.call(if negated.is_some() { "atomicSub" } else { function_name(op, 0).unwrap_or_default() }, |this| {
            // A vector of atomics is an array.
            let is_lane = |it: InstId| module[it].op == Op::Access && this.ends_in_vector(it);
            this.function.is_in_atomic_place = operands[0].as_inst().is_some_and(is_lane);
            this.address(operands[0]);
            this.function.is_in_atomic_place = false;
            this.put(if data.is_empty() { "" } else { ", " });
            match negated {
                Some(Filling::Number(number)) => _ = this.number(number),
                Some(Filling::Value(value)) => this.argument(value),
                None => this.arguments(data),
            }
        });
    }

    /// What an integer is the negation of, if it is written as one.
    fn negated(&self, value: Value) -> Option<Filling> {
        let module = self.module;
        let inline = |op| self.plan.inline(value, op).map(|id| module.operands_of(id));
        match (inline(Op::Negate).or(inline(Op::Sub)), module.as_number(value).filter(|_| value.as_inst().is_none())) {
            (Some(&[value]), _) => Some(Filling::Value(value)),
            (Some(&[zero, value]), _) if module.as_u32(zero) == Some(0) => Some(Filling::Value(value)),
            (_, Some(number)) if number.scalar.is_integer() && (-i32::MAX..0).contains(&(number.bits as i32)) => {
                Some(Filling::Number(Number::from_bits(number.scalar, number.bits.wrapping_neg())))
            }
            _ => None,
        }
    }

    fn ends_in_vector(&self, access: InstId) -> bool {
        let &[whole, ref path @ .., _] = self.module.operands_of(access) else { return false };
        let step = |ty, &index: &Value| shadewright_passes::tools::part_type(self.module, ty, index);
        path.iter().fold(self.module.type_of(whole).pointee(), step).is_vector()
    }

    fn subgroup_call(&mut self, id: InstId) {
        let (module, inst, operands) = (self.module, &self.module[id], self.module.operands_of(id));
        self.extensions |= Extensions::SUBGROUPS;
        let is_fixed = |end: u32| module.as_u32(operands[1]).is_some_and(|invocation| invocation < end);
        let op = if inst.op == Op::SubgroupBroadcast && !is_fixed(128) { Op::SubgroupShuffle } else { inst.op };
        match function_name(op, inst.immediate) {
            Some(name) if op == Op::SubgroupBroadcast || op == Op::QuadBroadcast && is_fixed(4) => {
                self.call(name, |this| {
                    this.listed(operands[0], true);
                    put!(this, ", {}u", module.as_u32(operands[1]).unwrap_or(0));
                })
            }
            Some(_) if op == Op::QuadBroadcast => {
                self.lacks("broadcast in a quad but from a constant invocation, 0 to 3")
            }
            Some(name) => self.plain_call(name, operands),
            None => self.lacks("subgroup operations over clusters, and scans only of sums and products"),
        }
    }

    /// Each of WGSL's barriers orders one kind of memory.
    pub(super) fn barrier(&mut self, id: InstId) {
        let memories = Some(memories(self.module, id)).filter(|&bits| bits != 0).unwrap_or(semantics::WORKGROUP);
        let kinds = [
            (semantics::BUFFER, "storageBarrier"),
            (semantics::IMAGE, "textureBarrier"),
            (semantics::WORKGROUP, "workgroupBarrier"),
        ];
        for (_, function) in kinds.into_iter().filter(|(bit, _)| memories & bit != 0) {
            self.line(|this| this.call(function, |_| {}));
        }
    }
}
