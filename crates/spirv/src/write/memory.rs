//! Loads and stores: their memory operands, and the conversion between a value and its form in memory.

use shadewright_base::limits;
use shadewright_ir::{Memory, Scalar, Space, Swizzle, Type, Value, scope};
use smallvec::SmallVec;
use spirv::{Capability, MemoryAccess, Op as Spv, Word};

use super::Writer;
use super::contents::Contents;
use super::places::Place;
use super::types::Form;

pub(super) const ANY_COHERENT: Memory = Memory::COHERENT
    .union(Memory::DEVICE_COHERENT)
    .union(Memory::QUEUE_FAMILY_COHERENT)
    .union(Memory::WORKGROUP_COHERENT)
    .union(Memory::SUBGROUP_COHERENT)
    .union(Memory::SHADER_CALL_COHERENT);

/// In Vulkan's memory model, the scope to which an access with these qualifiers is made available or visible.
pub(super) fn coherence_scope(memory: Memory) -> Option<u32> {
    let widest_first = [
        (Memory::DEVICE_COHERENT, scope::DEVICE),
        (Memory::COHERENT | Memory::QUEUE_FAMILY_COHERENT | Memory::VOLATILE, scope::QUEUE_FAMILY),
        (Memory::SHADER_CALL_COHERENT, scope::SHADER_CALL),
        (Memory::WORKGROUP_COHERENT, scope::WORKGROUP),
        (Memory::SUBGROUP_COHERENT, scope::SUBGROUP),
    ];
    widest_first.into_iter().find(|&(qualifiers, _)| memory.intersects(qualifiers)).map(|(_, scope)| scope)
}

impl Writer<'_> {
    pub(super) fn load(&mut self, pointer: Value) -> Word {
        let (place, pointer) = (self.place(pointer), self.pointer(pointer));
        let access = self.memory_operands(&place, MemoryAccess::MAKE_POINTER_VISIBLE);
        let (ty, id) = (self.ty_in(place.ty, place.form), self.fresh());
        self.body.push_parts(Spv::Load, &[ty, id, pointer], &access);
        self.change_form(id, place.ty, place.form, Form::Plain)
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value, swizzle: Swizzle) {
        let (place, value) = (self.place(pointer), self.value(value));
        if swizzle.is_empty() || swizzle.is_identity(place.ty.rows()) {
            let pointer = self.pointer(pointer);
            return self.store_at(&place, pointer, value);
        }
        // Loading the vector and storing it back would race with writes to its other components.
        for (position, component) in (0..).zip(swizzle.components()) {
            let (mut lane, index) = (place, self.u32(component));
            self.step(&mut lane, index, Some(component));
            let pointer = self.write_chain(&lane);
            let scalar = match swizzle.len() {
                1 => value,
                _ => self.emit(Spv::CompositeExtract, lane.ty, &[value, position]),
            };
            self.store_at(&lane, pointer, scalar);
        }
    }

    fn store_at(&mut self, place: &Place, pointer: Word, value: Word) {
        let value = self.change_form(value, place.ty, Form::Plain, place.form);
        let access = self.memory_operands(place, MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.body.push_parts(Spv::Store, &[pointer, value], &access);
    }

    /// `coherence` is the bit that makes a load visible, or a store available.
    #[inline]
    fn memory_operands(&mut self, place: &Place, coherence: MemoryAccess) -> SmallVec<[Word; 4]> {
        let is_vulkan_model = self.module.vulkan_memory_model;
        let mut words = SmallVec::new();
        if place.space != Space::Physical && (!is_vulkan_model || place.space == Space::Handle) {
            return words;
        }
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, place.memory.contains(Memory::VOLATILE));
        if place.space == Space::Physical {
            mask |= MemoryAccess::ALIGNED;
            // Vulkan demands at least this of every address, whatever the reference promises.
            words.push(place.align.max(self.contents(place.ty).widest()));
        }
        if is_vulkan_model
            && matches!(place.space, Space::Uniform | Space::Storage | Space::Physical | Space::Workgroup)
        {
            mask.set(MemoryAccess::NON_PRIVATE_POINTER, place.memory.contains(Memory::NON_PRIVATE));
            if let Some(scope) = coherence_scope(place.memory) {
                mask |= coherence | MemoryAccess::NON_PRIVATE_POINTER;
                words.push(self.memory_scope(scope));
            }
        }
        if !mask.is_empty() {
            words.insert(0, mask.bits());
        }
        words
    }

    pub(super) fn memory_scope(&mut self, scope: u32) -> Word {
        if scope == scope::DEVICE && self.module.vulkan_memory_model {
            self.require(Capability::VulkanMemoryModelDeviceScope);
        }
        self.u32(scope)
    }

    /// Converts a value between two forms of its type, one of which is plain.
    #[inline]
    fn change_form(&mut self, value: Word, ty: Type, from: Form, to: Form) -> Word {
        if from == to || ty.component().is_some_and(|scalar| scalar != Scalar::Bool) {
            return value;
        }
        self.rebuild(value, ty, from, to)
    }

    fn rebuild(&mut self, value: Word, ty: Type, from: Form, to: Form) -> Word {
        let module = self.module;
        let target = self.ty_in(ty, to);
        if target == self.ty_in(ty, from) {
            return value;
        }
        let stored = if to == Form::Plain { from } else { to };
        if ty.is_numeric() {
            let (from, to) = if to == Form::Plain { (Scalar::U32, Scalar::Bool) } else { (Scalar::Bool, Scalar::U32) };
            return self.convert(ty.with_component(to), from, value);
        }
        if module.types.as_reference(ty).is_some() {
            let op = if to == Form::Plain { Spv::ConvertUToPtr } else { Spv::ConvertPtrToU };
            return self.emit_typed(op, target, &[value]);
        }
        let is_laid = stored.layout(module, ty).is_some();
        if is_laid && !self.contents(ty).contains(Contents::BOOL) {
            if self.is_at_least(4) {
                return self.emit_typed(Spv::CopyLogical, target, &[value]);
            }
            if module.types.part_count(ty).is_none() {
                self.require_version(4, "copying a whole array of specialized length to or from a buffer");
                return value;
            }
        }
        if let (Form::Global(_), Some(id)) = (stored, module.types.as_struct(ty)) {
            let builtins = module.types.structs[id].members.iter().filter_map(|member| member.io.builtin);
            builtins.for_each(|builtin| self.use_builtin(builtin));
        }
        let Some(count) = self.parts_to_visit(ty) else { return value };
        self.construct_with(target, count, |this, index| {
            let part_type = module.types.part(ty, index).unwrap_or(Type::ERROR);
            let (from, to) = (from.part(module, ty, index), to.part(module, ty, index));
            let source = this.ty_in(part_type, from);
            let part = this.emit_typed(Spv::CompositeExtract, source, &[value, index]);
            this.change_form(part, part_type, from, to)
        })
    }

    /// The number of parts of a value that is to be built part by part, unless that is refused.
    pub(super) fn parts_to_visit(&mut self, ty: Type) -> Option<u32> {
        let types = &self.module.types;
        if types.scalar_count(ty) > limits::VALUE_SCALARS {
            self.refuse(format!("a value of more than {} scalars cannot be copied as a whole", limits::VALUE_SCALARS));
            return None;
        }
        if types.part_count(ty).is_none() {
            self.refuse("this array cannot be copied as a whole, as its length is not fixed");
        }
        types.part_count(ty)
    }
}
