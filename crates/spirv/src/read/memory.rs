//! Pointers, loads and stores. A pointer's type follows from its variable, whatever the module calls it.

use shadewright_ir::{Flags, Memory, Op, Space, Type, Value, ValueKind, scope};
use smallvec::{SmallVec, smallvec};
use spirv::{MemoryAccess, Op as Spv, Word};

use super::Reader;
use super::ids::Slot;
use crate::binary::{Operands, Outcome};

/// The qualifier that makes accesses available or visible to a scope.
pub(super) fn coherence(scope: u32) -> Memory {
    match scope {
        scope::QUEUE_FAMILY => Memory::COHERENT,
        scope::WORKGROUP => Memory::WORKGROUP_COHERENT,
        scope::SUBGROUP => Memory::SUBGROUP_COHERENT,
        scope::SHADER_CALL => Memory::SHADER_CALL_COHERENT,
        scope::INVOCATION => Memory::NON_PRIVATE,
        _ => Memory::DEVICE_COHERENT,
    }
}

impl Reader<'_> {
    /// An operand that is taken as a place.
    #[inline]
    pub(super) fn pointer(&mut self, id: Word) -> Outcome<Value> {
        let value = self.operand(id)?;
        if self.type_of(value).space().is_some() { Ok(value) } else { self.dereference(id, value) }
    }

    /// An instruction whose result may be a place.
    pub(super) fn pointer_instruction(&mut self, op: Spv, operands: Operands<'_>) -> Outcome {
        let ([ty, id, base], rest) = (operands.first()?, operands.skip(3));
        let mut is_non_uniform = self.ids.get(id).flags.contains(Flags::NON_UNIFORM);
        let mut value = match op {
            Spv::CopyObject => self.operand(base)?,
            Spv::ImageTexelPointer => self.texel_pointer(base, rest)?,
            _ => {
                let (base, indices) = match op {
                    Spv::PtrAccessChain => (self.neighbor(base, rest.word(0)?)?, rest.skip(1).0),
                    _ => (self.pointer(base)?, rest.0),
                };
                is_non_uniform |=
                    indices.first().is_some_and(|&it| self.ids.get(it).flags.contains(Flags::NON_UNIFORM));
                let indices = self.value_list(indices)?;
                self.access(base, &indices)?
            }
        };
        if is_non_uniform {
            value = self.non_uniform(value)?;
        }
        self.ids.entry(id)?.ty = ty;
        self.define(id, Slot::Value(value))
    }

    /// A place as its root and its indices. The base of an access is never another.
    #[inline]
    pub(super) fn split_place(&self, pointer: Value) -> SmallVec<[Value; 8]> {
        self.made_by(pointer, Op::Access).map_or_else(|| smallvec![pointer], |id| self.operands_of(id))
    }

    pub(super) fn access(&mut self, base: Value, indices: &[Value]) -> Outcome<Value> {
        let (module, pointer) = (self.module(), self.type_of(base));
        let Some(space) = pointer.space().filter(|_| !indices.is_empty()) else { return Ok(base) };
        let step = |ty, &index: &Value| {
            let member = if module.types.as_struct(ty).is_some() { module.as_u32(index)? } else { 0 };
            module.types.part(ty, member)
        };
        let Some(ty) = indices.iter().try_fold(pointer.pointee(), step) else { fail!("an index leads to no part") };
        let mut operands = self.split_place(base);
        operands.extend_from_slice(indices);
        self.op(Op::Access, ty.pointer(space), &operands)
    }

    fn part_of(&mut self, pointer: Value, index: u32) -> Outcome<Value> {
        let index = self.builder.i32(index as i32);
        self.access(pointer, &[index])
    }

    /// The same pointer or handle, with the index that picks its resource marked as one that may differ between
    /// invocations. Other values need no mark.
    pub(super) fn non_uniform(&mut self, value: Value) -> Outcome<Value> {
        let Some(id) = value.as_inst() else { return Ok(value) };
        let (inst, mut operands) = (self.module()[id], self.operands_of(id));
        match inst.op {
            Op::Access => {
                let (root, index) = (self.type_of(operands[0]), operands[1]);
                let picks = root.space().is_some_and(Space::is_resource)
                    && self.module().types.as_array(root.pointee()).is_some();
                let is_marked = self.module().flags_of(index).contains(Flags::NON_UNIFORM);
                if !picks || is_marked || self.module().is_specializable(index) {
                    return Ok(value);
                }
                operands[1] = self.op(Op::Let, self.type_of(index), &[index])?;
                self.add_flags(operands[1], Flags::NON_UNIFORM);
            }
            Op::Combine => {
                operands = smallvec![self.non_uniform_part(operands[0])?, self.non_uniform_part(operands[1])?]
            }
            Op::Load | Op::TexelPointer if self.type_of(operands[0]).space() == Some(Space::Handle) => {
                operands[0] = self.non_uniform(operands[0])?;
            }
            _ => return Ok(value),
        }
        if operands[..] == *self.module().operands_of(id) {
            // The caller has picked it.
            let is_param = |&it: &Value| self.made_by(it, Op::Param).is_some();
            self.add_flags(value, if operands.iter().any(is_param) { Flags::NON_UNIFORM } else { Flags::empty() });
            return Ok(value);
        }
        self.op(inst.op, inst.ty, &operands)
    }

    fn non_uniform_part(&mut self, handle: Value) -> Outcome<Value> {
        if self.made_by(handle, Op::Load).is_some() { self.non_uniform(handle) } else { Ok(handle) }
    }

    pub(super) fn load_instruction(
        &mut self,
        ty: Type,
        operands: Operands<'_>,
        is_non_uniform: bool,
    ) -> Outcome<Value> {
        let mut pointer = self.pointer(operands.word(0)?)?;
        self.memory_operands(pointer, operands.skip(1))?;
        if is_non_uniform {
            pointer = self.non_uniform(pointer)?;
        }
        let value = self.load(pointer, ty)?;
        if is_non_uniform { self.non_uniform(value) } else { Ok(value) }
    }

    /// No value has the type of a block, so one is loaded member by member.
    fn load(&mut self, pointer: Value, ty: Type) -> Outcome<Value> {
        if self.is_empty_struct(ty) {
            return Ok(self.builder.module.constants.zero(ty).into());
        }
        if !self.holds_block(pointer) {
            return self.load_whole(pointer);
        }
        self.build(ty, |this, index, part| {
            let place = this.part_of(pointer, index)?;
            this.load(place, part)
        })
    }

    #[inline]
    pub(super) fn load_whole(&mut self, pointer: Value) -> Outcome<Value> {
        self.op(Op::Load, self.type_of(pointer).pointee(), &[pointer])
    }

    /// There is nothing to copy in one, and some drivers fail if they are asked to.
    #[inline]
    fn is_empty_struct(&self, ty: Type) -> bool {
        self.module().types.as_struct(ty).is_some_and(|id| self.module().types.structs[id].members.is_empty())
    }

    #[inline]
    fn holds_block(&self, pointer: Value) -> bool {
        let types = &self.module().types;
        types.as_struct(types.innermost(self.type_of(pointer).pointee())).is_some_and(|id| types.structs[id].is_block)
    }

    pub(super) fn store_instruction(&mut self, operands: Operands<'_>) -> Outcome {
        let [pointer, value] = operands.first()?;
        let (pointer, value) = (self.pointer(pointer)?, self.value(value)?);
        self.memory_operands(pointer, operands.skip(2))?;
        self.store(pointer, value)
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Outcome {
        if !self.holds_block(pointer) && !self.is_empty_struct(self.type_of(pointer).pointee()) {
            return self.op(Op::Store, Type::VOID, &[pointer, value]).map(drop);
        }
        (0..self.parts_to_visit(self.type_of(pointer).pointee())?).try_for_each(|index| {
            let (place, part) = (self.part_of(pointer, index)?, self.extract(value, index)?);
            self.store(place, part)
        })
    }

    pub(super) fn copy_memory(&mut self, operands: Operands<'_>) -> Outcome {
        let [target, source] = operands.first()?;
        let (target, source) = (self.pointer(target)?, self.pointer(source)?);
        // One set of operands serves both.
        let rest = self.memory_operands(target, operands.skip(2))?;
        self.memory_operands(source, if rest.0.is_empty() { operands.skip(2) } else { rest })?;
        self.copy(target, source)
    }

    fn copy(&mut self, target: Value, source: Value) -> Outcome {
        if !self.holds_block(source) {
            let value = self.load_whole(source)?;
            return self.store(target, value);
        }
        (0..self.parts_to_visit(self.type_of(source).pointee())?).try_for_each(|index| {
            let (target, source) = (self.part_of(target, index)?, self.part_of(source, index)?);
            self.copy(target, source)
        })
    }

    /// Reads one set of memory operands, and returns what follows it.
    #[inline]
    fn memory_operands<'o>(&mut self, pointer: Value, operands: Operands<'o>) -> Outcome<Operands<'o>> {
        let Some(mask) = operands.get(0).map(MemoryAccess::from_bits_retain) else { return Ok(operands) };
        let (mut rest, mut memory) = (operands.skip(1), Memory::empty());
        if mask.contains(MemoryAccess::ALIGNED) {
            self.note_alignment(pointer, rest.word(0)?);
            rest = rest.skip(1);
        }
        for _ in mask & (MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE) {
            memory |= coherence(self.constant_u32(rest.word(0)?)?);
            rest = rest.skip(1);
        }
        if memory.is_empty() && mask.contains(MemoryAccess::NON_PRIVATE_POINTER) {
            memory = Memory::NON_PRIVATE;
        }
        memory.set(Memory::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
        if matches!(self.type_of(pointer).space(), Some(Space::Storage | Space::Physical)) {
            self.qualify(pointer, memory);
        }
        Ok(rest)
    }

    /// The qualifiers of the variable, parameter or reference that a pointer leads into.
    pub(super) fn memory_of(&self, pointer: Value) -> Memory {
        let (module, root) = (self.module(), self.module().root_of(pointer));
        match (root.kind(), self.flow.function) {
            (ValueKind::Global(id), _) => module.globals[id].memory,
            _ if let Some(id) = self.reference_under(root) => module.types.references[id].memory,
            (ValueKind::Inst(id), Some(function)) if module[id].op == Op::Param => module.functions[function]
                .params
                .iter()
                .find(|it| it.inst == id)
                .map_or(Memory::empty(), |it| it.memory),
            _ => Memory::empty(),
        }
    }

    /// Vulkan's memory model qualifies each access, and the IR all of a variable's. More coherence does no harm.
    pub(super) fn qualify(&mut self, pointer: Value, memory: Memory) {
        let root = self.module().root_of(pointer);
        let (reference, module) = (self.reference_under(root), &mut *self.builder.module);
        match (root.kind(), reference, self.flow.function) {
            (ValueKind::Global(id), ..) => module.globals[id].memory |= memory,
            (_, Some(id), _) => module.types.references[id].memory |= memory,
            (ValueKind::Inst(id), _, Some(function)) => {
                module.functions[function]
                    .params
                    .iter_mut()
                    .filter(|it| it.inst == id)
                    .for_each(|it| it.memory |= memory);
            }
            _ => {}
        }
    }
}
