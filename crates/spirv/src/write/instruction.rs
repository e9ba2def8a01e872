//! Sends each instruction to the code that writes its kind, and decorates the result.

use shadewright_ir::{Effect, Flags, Inst, InstId, Op, Scalar, Type, Value};
use spirv::{Capability, Decoration, Op as Spv, Word};

use super::Writer;

impl Writer<'_> {
    pub(super) fn instruction(&mut self, id: InstId) {
        let module = self.module;
        let inst = &module[id];
        let operands = &module.operands[inst.operands];
        if !module.origins[id].span.is_none() {
            self.span = module.origins[id].span;
        }
        if self.promote(id, operands) {
            return;
        }
        self.mark_instruction(id);
        self.values[id] = match inst.op {
            Op::Let => self.alias(id, operands[0]),
            Op::Var => self.variable(id, operands.first().copied()),
            Op::Access => self.access(id, operands),
            Op::Deref => self.dereference(id, operands[0]),
            Op::TexelPointer => self.texel_pointer(id, operands),
            // It must be in the block of its user.
            Op::Combine => 0,
            _ => {
                let first_new = self.next_id;
                let result = self.operation(inst, operands);
                if result >= first_new && !inst.flags.is_empty() {
                    self.decorate_result(result, inst);
                }
                result
            }
        };
        if !inst.op.owns_construct() {
            self.describe_local(id, None);
        }
        if !self.types.narrow.is_empty() {
            self.require_arithmetic_for(inst);
        }
    }

    /// Writes an instruction that was left for when it is used.
    pub(super) fn deferred(&mut self, id: InstId) -> Word {
        let inst = &self.module[id];
        let operands = self.module.operands_of(id);
        if inst.flags.contains(Flags::PRELUDE) {
            self.prelude_value(id.into())
        } else if inst.ty.space().is_some() {
            self.pointer(id.into())
        } else if inst.op == Op::Combine {
            if self.module.types.as_image(inst.ty).is_some_and(|image| self.lacks_sampler(image)) {
                return self.value(operands[0]);
            }
            let combined = self.emit_direct(Spv::SampledImage, inst.ty, operands);
            self.decorate_result(combined, inst);
            combined
        } else if inst.op == Op::Let {
            self.value(self.unaliased(operands[0]))
        } else {
            self.refuse("a value is used where it is not defined")
        }
    }

    pub(super) fn decorate_result(&mut self, id: Word, inst: &Inst) {
        use Op::*;
        self.decorate_precision(id, inst.ty, inst.flags);
        if inst.flags.contains(Flags::NON_UNIFORM) {
            self.decorate_non_uniform(id);
        }
        let is_contractible = matches!(
            inst.op,
            Negate | Add | Sub | Mul | Div | Rem | Mod | Scale | MatrixProduct | OuterProduct | Dot | Fma
        );
        if is_contractible && inst.flags.contains(Flags::PRECISE) && inst.ty.component().is_some_and(Scalar::is_float) {
            self.decorate(id, Decoration::NoContraction, &[]);
        }
    }

    pub(super) fn decorate_non_uniform(&mut self, id: Word) {
        self.require(Capability::ShaderNonUniform);
        self.decorate(id, Decoration::NonUniform, &[]);
    }

    /// What a value is another name for.
    pub(super) fn unaliased(&self, mut value: Value) -> Value {
        while let Some(id) = value.as_inst().filter(|&id| self.module[id].op == Op::Let) {
            value = self.module.operands_of(id)[0];
        }
        value
    }

    fn alias(&mut self, id: InstId, operand: Value) -> Word {
        let module = self.module;
        let inst = &module[id];
        if inst.ty.space().is_some() {
            let place = self.place(operand);
            self.places.set(id, place);
            return 0;
        }
        // A named constant is declared only if it is used. Handles have been marked non-uniform where they are made.
        if module.as_const(operand).is_some() || module.types.is_opaque(inst.ty) {
            return 0;
        }
        let value = self.value(operand);
        if !inst.flags.contains(Flags::NON_UNIFORM) {
            return value;
        }
        let copy = self.emit(Spv::CopyObject, inst.ty, &[value]);
        self.decorate_result(copy, inst);
        copy
    }

    /// The id of the result, or zero if there is none.
    #[inline]
    fn operation(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        use Op::*;
        match inst.op {
            Load => return self.load(operands[0]),
            op if op.effect() == Effect::Pure => return self.pure(inst, operands),
            Call => return self.call(inst.callee(), inst.ty, operands),
            ArrayLength => return self.array_length(operands[0]),
            Store => self.store(operands[0], operands[1], inst.swizzle()),
            If | Loop | Switch | Block => self.begin_construct(inst, operands),
            Yield | Break | Continue | BreakIf | Fallthrough => self.jump(inst, operands),
            Return if operands.is_empty() => self.terminate(Spv::Return, &[]),
            Return => self.terminate_direct(Spv::ReturnValue, operands),
            Unreachable => self.terminate(Spv::Unreachable, &[]),
            Discard => self.discard(),
            Sample | Gather | Fetch | ImageRead | ImageWrite => return self.texel_operation(inst, operands),
            ImageSize | ImageLevels | ImageSamples | ImageLod => return self.image_query(inst, operands),
            AtomicLoad
            | AtomicStore
            | AtomicAdd
            | AtomicMin
            | AtomicMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicExchange
            | AtomicCompareExchange => return self.atomic(inst, operands),
            Counter => return self.counter(inst.counter_op(), operands),
            ControlBarrier | MemoryBarrier => self.barrier(operands),
            op if (SubgroupElect..=QuadAny).contains(&op) => return self.subgroup_operation(inst, operands),
            _ => return self.stage_operation(inst, operands),
        }
        0
    }

    /// Builds a composite from parts that `part` writes.
    pub(super) fn construct_with(
        &mut self,
        ty: Word,
        count: u32,
        mut part: impl FnMut(&mut Self, u32) -> Word,
    ) -> Word {
        let mark = self.operands.len();
        for index in 0..count {
            let id = part(self, index);
            self.operands.push(id);
        }
        self.emit_gathered(Spv::CompositeConstruct, ty, mark)
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Word) -> Word {
        self.emit(Spv::CompositeConstruct, ty, &[scalar; 4][..ty.rows() as usize])
    }
}
