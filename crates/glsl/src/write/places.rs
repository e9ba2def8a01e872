//! Variables and their parts, the parts of values, and assignment.

use shadewright_ir::{Flags, GlobalId, InstId, Op, Space, Stage, Swizzle, Type, TypeKind, Value};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};
use smallvec::SmallVec;

use super::Writer;
use super::naming::Spelling;
use crate::language::Feature;

impl Writer<'_> {
    pub(super) fn place(&mut self, pointer: Value) -> Precedence {
        let module = self.module;
        let (mut root, mut indices) = (pointer, SmallVec::<[Value; 8]>::new());
        while let Some(id) = root.as_inst().filter(|&id| module[id].op == Op::Access) {
            indices.insert_from_slice(0, &module.operands_of(id)[1..]);
            root = module.operands_of(id)[0];
        }
        let (mut ty, mut rest) = (module.type_of(root).pointee(), &indices[..]);
        match (root.as_global(), root.as_inst().filter(|&id| module[id].op == Op::Deref)) {
            (Some(id), _) => (ty, rest) = self.global(id, rest),
            (_, Some(id)) => self.value(module.operands_of(id)[0], Precedence::Postfix),
            _ => self.value(root, Precedence::Postfix),
        }
        for &index in rest {
            ty = self.step(ty, index);
        }
        Precedence::Postfix
    }

    /// Writes the name that starts a place, and gives its type and the indices that are left.
    fn global<'i>(&mut self, id: GlobalId, indices: &'i [Value]) -> (Type, &'i [Value]) {
        let (module, global) = (self.module, &self.module.globals[id]);
        self.check_index(id, indices);
        self.is_non_uniform |= global.flags.contains(Flags::NON_UNIFORM);
        let member = indices.first().and_then(|&index| module.as_u32(index));
        match (&self.names.globals[id], member) {
            (&Spelling::Named(name), _) => self.put_global_name(name),
            (Spelling::Exposed(names), Some(member)) => {
                self.put_global_name(names[member as usize]);
                return (module.types.part(global.ty, member).unwrap_or(Type::ERROR), &indices[1..]);
            }
            (Spelling::Builtin, _) => return self.builtin_place(id, indices),
            (Spelling::OldOutput, _) => self.old_output(id, indices),
            _ => self.error("GLSL cannot use a block as a value"),
        }
        (global.ty, indices)
    }

    /// Early versions index some arrays only by constants.
    fn check_index(&mut self, id: GlobalId, indices: &[Value]) {
        let (module, global) = (self.module, &self.module.globals[id]);
        if module.types.as_array(global.ty).is_none()
            || indices.first().is_none_or(|&index| module.is_specializable(index))
        {
            return;
        }
        match global.space {
            Space::Uniform => self.require(Feature::DynamicBlockIndices),
            Space::Storage => self.require(Feature::DynamicImageIndices),
            Space::Output if self.entry.stage == Stage::Fragment && global.io.builtin.is_none() => {
                self.require(Feature::DynamicOutputIndices)
            }
            _ => {}
        }
    }

    fn check_handle_index(&mut self, array: Type, index: Value) {
        let types = &self.module.types;
        if types.is_opaque(array) && !self.module.is_specializable(index) {
            match types.kind(types.innermost(array)) {
                TypeKind::Image(image) if image.storage => self.require(Feature::DynamicImageIndices),
                TypeKind::SampledImage(_) | TypeKind::Struct(_) => self.require(Feature::DynamicSamplerIndices),
                _ => {}
            }
        }
    }

    /// Writes the selection of a part of a `ty`, and gives that part's type.
    pub(super) fn step(&mut self, ty: Type, index: Value) -> Type {
        let fixed = self.module.as_u32(index);
        let is_literal = index.as_inst().is_none_or(|id| self.page.values[id].is_none());
        match fixed.filter(|_| is_literal || self.module.types.as_struct(ty).is_some()) {
            Some(fixed) => self.fixed_step(ty, fixed),
            None => {
                self.check_handle_index(ty, index);
                self.put("[");
                match self.module.type_of(index) {
                    Type::I32 | Type::U32 => self.argument(index),
                    _ => self.construct_from(Type::I32, &[index]),
                }
                self.put("]");
            }
        }
        self.module.types.part(ty, fixed.unwrap_or(0)).unwrap_or(Type::ERROR)
    }

    pub(super) fn fixed_step(&mut self, ty: Type, index: u32) {
        match self.module.types.as_struct(ty) {
            Some(id) => put!(self, ".{}", self.names.members[id][index as usize]),
            None if ty.is_vector() && index < ty.rows() => self.swizzle(Swizzle::EMPTY.with(index)),
            None => put!(self, "[{index}]"),
        }
    }

    /// Writes an `extract`, `index` or `swizzle`.
    pub(super) fn part(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let ty = self.module.type_of(operands[0]);
        if let Some(&second) = operands[0].as_inst().and_then(|pair| self.page.seconds.get(&pair)) {
            return if inst.immediate == 0 { self.argument(operands[0]) } else { self.put_name(second) };
        }
        self.value(operands[0], Precedence::Postfix);
        match inst.op {
            Op::Extract => self.fixed_step(ty, inst.immediate),
            Op::Index => _ = self.step(ty, operands[1]),
            _ => self.swizzle(inst.swizzle()),
        }
    }

    /// Writes the length, as an `int`, of the array that ends a block.
    pub(super) fn array_length(&mut self, id: InstId) {
        let (module, block) = (self.module, self.module.operands_of(id)[0]);
        let ty = module.type_of(block).pointee();
        let last = module.types.part_count(ty).unwrap_or(1) - 1;
        match block.as_global().map(|id| &self.names.globals[id]) {
            Some(Spelling::Exposed(names)) => self.put_global_name(names[last as usize]),
            _ => {
                self.place(block);
                self.fixed_step(ty, last);
            }
        }
        self.put(".length()");
    }
}
