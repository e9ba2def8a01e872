//! Atomics and barriers: the plain functions where scopes and semantics are what those imply, and otherwise the ones
//! that state them.

use shadewright_ir::{InstId, Op, Scalar, Type, Value, scope, semantics};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};

use super::Writer;
use super::calls::{Argument, Arguments};
use crate::language::{ALL_MEMORY, Action, Role, barrier_memory};

const SCOPES: [&str; 6] = ["Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily", "ShaderCallEXT"];
const STORAGE: [(u32, &str); 4] = [
    (semantics::BUFFER, "Buffer"),
    (semantics::WORKGROUP, "Shared"),
    (semantics::IMAGE, "Image"),
    (semantics::OUTPUT, "Output"),
];
const ORDERS: [(u32, &str); 6] = [
    (semantics::ACQUIRE, "Acquire"),
    (semantics::RELEASE, "Release"),
    (semantics::ACQUIRE_RELEASE, "AcquireRelease"),
    (semantics::MAKE_AVAILABLE, "MakeAvailable"),
    (semantics::MAKE_VISIBLE, "MakeVisible"),
    (semantics::VOLATILE, "Volatile"),
];

impl Writer<'_> {
    /// A scope as the plain functions know it. Under Vulkan's memory model, their widest is the queue family.
    fn implied_scope(&self, value: Value) -> Option<u32> {
        match (self.module.as_u32(value)?, self.module.vulkan_memory_model) {
            (scope::QUEUE_FAMILY, true) => Some(scope::DEVICE),
            (scope::DEVICE, true) => None,
            (scope, _) => Some(scope),
        }
    }

    fn scope_argument(&self, value: Value) -> Argument {
        let name = self.module.as_u32(value).and_then(|scope| SCOPES.get(scope.checked_sub(1)? as usize));
        name.map_or_else(|| self.value_argument(value), |name| Argument::text(Type::I32, format!("gl_Scope{name}")))
    }

    /// The storage classes, and the rest of the semantics.
    fn semantics_arguments(&mut self, value: Value) -> [Argument; 2] {
        let halves = [(&STORAGE[..], "gl_StorageSemantics", "None"), (&ORDERS[..], "gl_Semantics", "Relaxed")];
        halves.map(|(rows, prefix, none)| {
            let text = match self.module.as_u32(value) {
                Some(bits) => {
                    let words: Vec<_> = rows.iter().filter(|row| bits & row.0 != 0).map(|row| row.1).collect();
                    format!(
                        "{prefix}{}",
                        if words.is_empty() { none.into() } else { words.join(&format!(" | {prefix}")) }
                    )
                }
                None => self.capture(|this| {
                    this.wrap(Type::I32, |this| this.value(value, Precedence::Conditional));
                    put!(this, " & {:#X}", rows.iter().map(|row| row.0).sum::<u32>());
                }),
            };
            Argument::text(Type::I32, text)
        })
    }

    pub(super) fn atomic(&mut self, id: InstId) {
        let (module, op, operands) = (self.module, self.module[id].op, self.module.operands_of(id));
        let (data, stated) =
            operands[1..].split_at(operands.len() - if op == Op::AtomicCompareExchange { 4 } else { 3 });
        let mut arguments = Arguments::new();
        match operands[0].as_inst().filter(|&id| module[id].op == Op::TexelPointer).map(|id| module.operands_of(id)) {
            Some(&[image, coordinate, sample]) => {
                arguments.extend([self.value_argument(image), self.value_argument(coordinate)]);
                if module.types.as_image(module.type_of(image).pointee()).is_some_and(|image| image.multisampled) {
                    arguments.push(self.value_argument(sample).with_role(Role::Sample));
                }
            }
            _ => arguments.push(self.value_argument(operands[0])),
        }
        arguments.extend(data.iter().map(|&value| self.value_argument(value)));
        let is_relaxed = stated[1..].iter().all(|&bits| module.as_u32(bits) == Some(0));
        let is_implied = is_relaxed && self.implied_scope(stated[0]) == Some(scope::DEVICE);
        // OpenGL has no scopes, and a wider one than was asked for does no harm.
        let is_plain = is_implied || is_relaxed && !self.dialect.is_vulkan();
        if !is_plain || matches!(op, Op::AtomicLoad | Op::AtomicStore) {
            self.require_extension("GL_KHR_memory_scope_semantics");
            arguments.push(self.scope_argument(stated[0]));
            stated[1..].iter().for_each(|&bits| arguments.extend(self.semantics_arguments(bits)));
        }
        match module.type_of(operands[0]).pointee().component() {
            Some(Scalar::I64 | Scalar::U64) => self.require_extension("GL_EXT_shader_atomic_int64"),
            Some(Scalar::F16) => self.require_extension("GL_EXT_shader_atomic_float2"),
            _ => {}
        }
        self.call(Action::Atomic(op), &arguments, module[id].ty);
    }

    pub(super) fn barrier(&mut self, id: InstId) {
        let (op, operands) = (self.module[id].op, self.module.operands_of(id));
        if let Some(action) = self.plain_barrier(operands).filter(|&action| self.can_call(action, &[], Type::VOID)) {
            return self.call(action, &[], Type::VOID);
        }
        let Some((&bits, scopes)) = operands.split_last() else { return };
        let mut arguments: Arguments = scopes.iter().map(|&scope| self.scope_argument(scope)).collect();
        arguments.extend(self.semantics_arguments(bits));
        self.call(Action::ScopedBarrier(op), &arguments, Type::VOID);
    }

    fn plain_barrier(&self, operands: &[Value]) -> Option<Action> {
        let [waiting @ .., memory, bits] = operands else { return None };
        let (memory, bits) = (self.implied_scope(*memory)?, self.module.as_u32(*bits)?);
        let of_barrier = barrier_memory(self.entry.stage, self.module.vulkan_memory_model);
        let of_subgroup = (scope::SUBGROUP, ALL_MEMORY | semantics::ACQUIRE_RELEASE);
        match waiting.first().map(|&scope| self.module.as_u32(scope)) {
            None => Some(Action::Fence(memory, bits ^ semantics::ACQUIRE_RELEASE)),
            Some(Some(scope::WORKGROUP)) if (memory, bits) == of_barrier => Some(Action::Barrier),
            Some(Some(scope::SUBGROUP)) if (memory, bits) == of_subgroup => Some(Action::SubgroupBarrier),
            _ => None,
        }
    }
}
