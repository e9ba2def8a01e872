//! Module variables.

use shadewright_ir::{Builtin, Flags, Global, GlobalId, IoFlags, Memory, Space, Struct, Type};
use shadewright_passes::tools::with_innermost;
use spirv::{Op as Spv, StorageClass, Word};

use super::Reader;
use super::decorations::Decorations;
use super::ids::Slot;
use super::types::BlockUse;
use crate::binary::{Instruction, Outcome};
use crate::spelling;

impl Reader<'_> {
    /// Of several entry points only some may be wanted, so there a variable waits until one needs it.
    pub(super) fn declare_variable(&mut self, instruction: Instruction<'_>) -> Outcome {
        let id = instruction.operands.word(1)?;
        self.declare(id, Slot::Variable(instruction.at))?;
        if self.entries.points.len() <= 1 {
            self.add_global(instruction.at)?;
        }
        Ok(())
    }

    /// Adds the variable that is declared at `at`.
    pub(super) fn add_global(&mut self, at: u32) -> Outcome<GlobalId> {
        let (user, declaration) = ((self.at, self.builder.span), self.binary.at(at));
        self.enter(declaration);
        let (id, global) = (declaration.operands.word(1)?, self.global(declaration)?);
        let added = self.builder.module.globals.push(global);
        self.ids.entry(id)?.slot = Slot::Value(added.into());
        (self.at, self.builder.span) = user;
        Ok(added)
    }

    fn global(&mut self, Instruction { operands, .. }: Instruction<'_>) -> Outcome<Global> {
        let [pointer, id, class] = operands.first()?;
        let (pointee, decorations) = (self.pointee(pointer)?, self.decorations(id));
        let inner = self.innermost(pointee)?;
        let on_type = self.decorations(inner.operands.word(0)?);
        let mut global = Global::new(self.name_of(id), self.builder.span, self.ty(pointee)?, space(class, &on_type)?);
        global.flags = decorations.flags - Flags::NON_UNIFORM;
        global.initializer = operands.get(3).map(|value| self.constant(value)).transpose()?;
        if global.space.is_resource() {
            (global.set, global.binding) = (decorations.set, decorations.binding);
        }
        match global.space {
            Space::Input | Space::Output => self.stage_variable(&mut global, inner, &decorations)?,
            Space::Handle => self.handle_variable(&mut global, class, &decorations),
            space if space.is_buffer() || (space == Space::Workgroup && on_type.is_block) => {
                self.buffer(&mut global, inner, decorations.memory)?;
            }
            _ => {}
        }
        Ok(global)
    }

    fn buffer(&mut self, global: &mut Global, declaration: Instruction<'_>, memory: Memory) -> Outcome {
        let mut block = self.block(declaration, BlockUse::Buffer)?;
        let common = take_common_memory(&mut block);
        if global.space == Space::Storage {
            global.memory = memory | common;
        }
        global.layout = Some(self.layout(declaration.operands.word(0)?, &Decorations::default())?);
        self.give_block(global, block);
        Ok(())
    }

    fn give_block(&mut self, global: &mut Global, block: Struct) {
        let block = self.builder.module.types.add_struct(block);
        global.ty = with_innermost(&mut self.builder.module.types, global.ty, block);
        // Shared memory can start only as zero. Outputs get their first values from their entry point.
        let module = &mut *self.builder.module;
        let is_zero = |value| module.as_const(value).is_some_and(|constant| module.constants.is_zero(constant));
        if global.initializer.is_some_and(is_zero) {
            global.initializer = Some(module.constants.zero(global.ty).into());
        }
    }

    fn handle_variable(&mut self, global: &mut Global, class: Word, decorations: &Decorations) {
        (global.memory, global.attachment) = (decorations.memory, decorations.attachment);
        if class == StorageClass::AtomicCounter as Word {
            (global.ty, global.offset) =
                (with_innermost(&mut self.builder.module.types, global.ty, Type::ATOMIC_COUNTER), decorations.offset);
        }
        if class == StorageClass::AtomicCounter as Word || global.is_loose_uniform(&self.module().types) {
            self.builder.module.api_is_opengl = true;
        }
        global.io.location = decorations.location();
    }

    fn stage_variable(&mut self, global: &mut Global, inner: Instruction<'_>, decorations: &Decorations) -> Outcome {
        global.io = decorations.io(self.entries.has_feedback)?;
        if inner.op != Spv::TypeStruct {
            return Ok(());
        }
        let mut block = self.block(inner, BlockUse::Stage)?;
        let is_decorated = block.members.iter().any(|member| member.io != Default::default());
        if !is_decorated && !self.decorations(inner.operands.word(0)?).is_block {
            return Ok(());
        }
        // These say whether the variable is an array over vertices or primitives.
        let all = block.members.iter().map(|member| member.io.flags).reduce(|all, flags| all & flags);
        global.io.flags |= all.unwrap_or_default() & (IoFlags::PATCH | IoFlags::PER_PRIMITIVE | IoFlags::PER_VERTEX);
        block.members.iter_mut().for_each(|member| member.io.flags -= global.io.flags);
        self.give_block(global, block);
        Ok(())
    }

    /// Settles what depends on the stage that a variable is for.
    pub(super) fn adapt_to_vertex_stage(&mut self, id: GlobalId) {
        let module = &mut *self.builder.module;
        let builtin = &mut module.globals[id].io.builtin;
        if *builtin == Some(Builtin::InstanceId) {
            *builtin = Some(Builtin::InstanceNumber);
        }
        module.api_is_opengl |= matches!(builtin, Some(Builtin::InstanceNumber | Builtin::VertexId));
    }
}

/// Takes from the members the qualifiers that they all have.
pub(super) fn take_common_memory(block: &mut Struct) -> Memory {
    let common = block.members.iter().map(|member| member.memory).reduce(|all, own| all & own).unwrap_or_default();
    block.members.iter_mut().for_each(|member| member.memory -= common);
    common
}

fn space(class: Word, on_type: &Decorations) -> Outcome<Space> {
    let Some(class) = StorageClass::from_u32(class) else { fail!("the storage class {class} is not known") };
    Ok(match class {
        StorageClass::Uniform if on_type.is_buffer_block => Space::Storage,
        StorageClass::AtomicCounter => Space::Handle,
        _ if let Some(&space) = Space::ALL.iter().find(|&&space| spelling::storage_class(space) == class) => space,
        _ => fail!("the storage class `{class:?}` is not supported"),
    })
}
