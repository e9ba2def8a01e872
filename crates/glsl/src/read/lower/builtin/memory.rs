//! Atomics and barriers, whose scopes and semantics GLSL leaves unsaid unless its memory model is in use.

use shadewright_base::Span;
use shadewright_ir::semantics::ORDERS;
use shadewright_ir::{Memory, Op, Scalar, Space, Stage, Type, Value, scope, semantics};
use smallvec::SmallVec;

use super::functions::Call;
use crate::language::{ALL_MEMORY, Action, Feature, Role, barrier_memory};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;

/// What is wrong with the scope of the memory or, if `is_waiting`, of the invocations that wait, if anything.
fn scope_mistake(scope: u32, is_waiting: bool, stage: Stage) -> Option<&'static str> {
    Some(match scope {
        0 | 7.. => "the scope must be one of the `gl_Scope` constants",
        scope::WORKGROUP if !stage.has_workgroups() && stage != Stage::TessControl => "this stage has no workgroups",
        _ => return scope::mistake(scope, is_waiting),
    })
}

/// What is wrong with the storage classes and semantics of an operation, if anything.
fn semantics_mistake(op: Op, storage: u32, bits: u32) -> Option<&'static str> {
    if storage & !(ALL_MEMORY | semantics::OUTPUT) != 0 {
        return Some("the storage classes must be made of `gl_StorageSemantics` constants");
    }
    if bits & !(ORDERS | semantics::MANNERS) != 0 {
        return Some("the semantics must be made of `gl_Semantics` constants");
    }
    semantics::mistake(op, if bits & ORDERS == 0 { bits } else { bits | storage })
}

impl Lowering<'_> {
    /// Under Vulkan's memory model, the widest scope that every device has is the queue family.
    fn implied_scope(&mut self, scope: u32) -> Value {
        let is_narrowed = scope == scope::DEVICE && self.b.module.vulkan_memory_model;
        self.b.u32(if is_narrowed { scope::QUEUE_FAMILY } else { scope })
    }

    /// Appends the scopes, and then one operand for each pair of storage classes and semantics.
    fn stated_semantics(&mut self, op: Op, stated: &[Value], span: Span, operands: &mut SmallVec<[Value; 8]>) {
        let (scopes, pairs) = stated.split_at(if op == Op::ControlBarrier { 2 } else { 1 });
        for (position, &scope) in scopes.iter().enumerate() {
            let (known, is_waiting) = (self.b.module.as_number(scope), position + 1 < scopes.len());
            if let Some(mistake) =
                known.and_then(|known| scope_mistake(known.bits as u32, is_waiting, self.dialect.stage))
            {
                self.fail(span, mistake);
            }
            operands.push(self.b.convert(scope, Scalar::U32));
        }
        for (position, pair) in pairs.chunks(2).enumerate() {
            let mut both = self.b.emit(Op::BitOr, Type::I32, pair);
            if let (Some(storage), Some(bits)) = (self.b.module.as_number(pair[0]), self.b.module.as_number(pair[1])) {
                let op = if position == 1 { Op::AtomicLoad } else { op };
                let scope = scopes.last().and_then(|&scope| self.b.module.as_u32(scope));
                let in_scope = scope.and_then(|scope| semantics::mistake_in(scope, bits.bits as u32));
                if let Some(mistake) = semantics_mistake(op, storage.bits as u32, bits.bits as u32).or(in_scope) {
                    self.fail(span, mistake);
                }
                // Storage classes say nothing without an order, and Vulkan does not take them then.
                if bits.bits as u32 & ORDERS == 0 {
                    both = pair[1];
                }
            }
            operands.push(self.b.convert(both, Scalar::U32));
        }
    }

    pub(super) fn atomic(&mut self, op: Op, call: &Call<'_>) -> Value {
        let argument = &call.arguments[0];
        let Operand::Place(place) = argument.operand else { return self.error };
        let (mut pointer, mut data) = (call.values[0], call.values_of(Role::In));
        if let Some(image) = self.b.module.types.as_image(place.ty) {
            self.check_image_access(call, image, op != Op::AtomicStore, op != Op::AtomicLoad);
            let sample = call.values_of(Role::Sample).next().unwrap_or_else(|| self.b.i32(0));
            let operands = [pointer, data.next().unwrap_or(self.error), sample];
            pointer = self.b.emit(Op::TexelPointer, Type::scalar(image.texel).pointer(Space::Texel), &operands);
        } else if !matches!(place.space, Space::Storage | Space::Workgroup | Space::Physical | Space::TaskPayload) {
            return self.fail(self.span_of(argument.expr), "an atomic operation needs a `buffer` or `shared` variable");
        } else if op != Op::AtomicLoad && self.writable(argument.operand, argument.expr).is_none() {
            return self.error;
        }
        let mut operands: SmallVec<[Value; 8]> = [pointer].into_iter().chain(data).collect();
        let stated: SmallVec<[Value; 5]> = call.values_of(Role::Constant).collect();
        if stated.is_empty() {
            let is_volatile = self.b.module.vulkan_memory_model && place.memory.contains(Memory::VOLATILE);
            let relaxed = self.b.u32(if is_volatile { semantics::VOLATILE } else { 0 });
            operands.extend([self.implied_scope(scope::DEVICE), relaxed]);
            operands.extend((op == Op::AtomicCompareExchange).then_some(relaxed));
        } else {
            self.stated_semantics(op, &stated, call.span, &mut operands);
        }
        self.b.span = call.span;
        self.b.emit(op, call.result, &operands)
    }

    pub(super) fn barrier(&mut self, action: Action, call: &Call<'_>) -> Value {
        let ordered = |storage| storage | semantics::ACQUIRE_RELEASE;
        let (waiting, memory, bits) = match action {
            Action::ScopedBarrier(op) => {
                let mut operands = SmallVec::new();
                self.stated_semantics(op, call.values, call.span, &mut operands);
                return self.b.emit(op, Type::VOID, &operands);
            }
            Action::Fence(scope, storage) => (None, scope, ordered(storage)),
            Action::SubgroupBarrier => (Some(scope::SUBGROUP), scope::SUBGROUP, ordered(ALL_MEMORY)),
            _ => {
                let (memory, bits) = barrier_memory(self.dialect.stage, self.b.module.vulkan_memory_model);
                (Some(scope::WORKGROUP), memory, bits)
            }
        };
        if action == Action::Barrier && self.may_be_skipped() {
            self.require(Feature::BarriersInControlFlow, call.span);
        }
        let mut operands: SmallVec<[Value; 3]> = waiting.map(|scope| self.b.u32(scope)).into_iter().collect();
        operands.extend([self.implied_scope(memory), self.b.u32(bits)]);
        self.b.emit(if waiting.is_some() { Op::ControlBarrier } else { Op::MemoryBarrier }, Type::VOID, &operands)
    }
}
