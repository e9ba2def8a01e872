//! The operations that make or take pointers.

use super::Site;
use crate::verify::Check;
use crate::verify::terms::{ends_in_runtime_array, is_block, is_data, is_handle, is_queries};
use crate::{Image, Length, Op, Passing, RayProperty, Scalar, Space, Type, TypeKind};

impl Site<'_> {
    /// What an operand points to, and where. A texel's pointer is for atomics alone.
    fn place(&self, index: usize) -> Check<(Type, Space)> {
        let ty = self.operand_type(index);
        let space = ty.space().filter(|&space| space != Space::Texel);
        Ok((ty.pointee(), space.ok_or_else(|| self.wrong_operand(index, "a pointer to a variable"))?))
    }

    /// What an operand points to, if all of that can be copied.
    fn copied(&self, index: usize, is_written: bool) -> Check<Type> {
        let (pointee, space) = self.place(index)?;
        require!(!is_written || !space.is_read_only(), "`{}` space cannot be written", space.name());
        self.operand_must(index, is_data(self.types, pointee), "a pointer to plain data")?;
        if space.is_buffer() {
            self.check_manageable(pointee)?;
        }
        Ok(pointee)
    }

    pub(super) fn variable(&self) -> Check {
        let held = self.inst.ty.pointee();
        let is_sound = is_data(self.types, held) || is_queries(self.types, held);
        let is_local = self.inst.ty.space() == Some(Space::Function);
        self.result_must(is_local && is_sound, "a pointer in `function` space to data or ray queries")?;
        if self.operands.is_empty() { Ok(()) } else { self.gives(held) }
    }

    pub(super) fn access(&self) -> Check {
        self.at_least(2)?;
        let (mut ty, space) = self.place(0)?;
        for (index, &operand) in self.operands.iter().enumerate().skip(1) {
            self.operand_is_integer(index)?;
            let member = if self.types.as_struct(ty).is_some() { self.module.as_u32(operand) } else { Some(0) };
            let member = member.ok_or("the index of a member is a constant, from zero up")?;
            ty = self
                .types
                .part(ty, member)
                .ok_or_else(|| format!("{} has no part for operand {}", self.quoted(ty), index + 1))?;
        }
        self.result_is(ty.pointer(space))
    }

    pub(super) fn load(&self) -> Check {
        self.count(1)?;
        let (pointee, _) = self.place(0)?;
        require!(pointee != Type::ATOMIC_COUNTER, "only `counter` can read an atomic counter");
        self.result_is(if is_handle(self.types, pointee) { pointee } else { self.copied(0, false)? })
    }

    pub(super) fn store(&self) -> Check {
        self.count(2)?;
        let (pointee, swizzle) = (self.copied(0, true)?, self.inst.swizzle());
        require!(!swizzle.has_repeats(), "a store names each component at most once");
        self.operand_is(1, if swizzle.is_empty() { pointee } else { self.swizzled(pointee)? })?;
        self.result_is(Type::VOID)
    }

    pub(super) fn dereference(&self) -> Check {
        self.count(1)?;
        if let Some(pointer) = self.types.as_alias(self.operand_type(0)) {
            return self.result_is(pointer);
        }
        let id = self.types.as_reference(self.operand_type(0)).ok_or_else(|| self.wrong_operand(0, "a reference"))?;
        let (ty, block) = (self.inst.ty, self.types.references[id].pointee);
        let is_sound = ty.space() == Some(Space::Physical) && ty.pointee() == block;
        self.result_must(is_sound, "a pointer in `physical` space to the reference's block")
    }

    pub(super) fn alias(&self) -> Check {
        self.count(1)?;
        let (pointee, space) = self.place(0)?;
        let is_sound = self.types.as_alias(self.inst.ty).is_some_and(|declared| {
            let is_alike = (declared.space() == Some(Space::Handle)) == (space == Space::Handle);
            space.is_resource() && is_alike && self.is_same_resource(pointee, declared.pointee())
        });
        self.result_must(is_sound, "an alias of its operand")
    }

    /// Whether the types differ only in what an alias need not know.
    fn is_same_resource(&self, real: Type, declared: Type) -> bool {
        let bare = |image: Image| Image { format: None, depth: false, ..image };
        match (self.types.kind(real), self.types.kind(declared)) {
            (TypeKind::Array { element, length }, TypeKind::Array { element: other, length: other_length }) => {
                (length == other_length || other_length == Length::Runtime) && self.is_same_resource(element, other)
            }
            (TypeKind::Image(image), TypeKind::Image(other))
            | (TypeKind::SampledImage(image), TypeKind::SampledImage(other)) => bare(image) == bare(other),
            (TypeKind::Sampler { .. }, TypeKind::Sampler { .. }) => true,
            _ => real == declared,
        }
    }

    pub(super) fn buffer_counter(&self) -> Check {
        self.count(1)?;
        let (block, space) = self.place(0)?;
        self.operand_must(0, space == Space::Storage && is_block(self.types, block), "a pointer to a storage block")?;
        self.result_is(Type::I32.pointer(Space::Storage))
    }

    pub(super) fn array_length(&self) -> Check {
        self.count(1)?;
        let (block, _) = self.place(0)?;
        let is_sound = is_block(self.types, block) && ends_in_runtime_array(self.types, block);
        self.operand_must(0, is_sound, "a pointer to a block that ends in a runtime array")?;
        self.result_is(Type::U32)
    }

    pub(super) fn call(&self) -> Check {
        let callee = &self.module.functions[self.inst.callee()];
        self.count(callee.params.len())?;
        for (index, param) in callee.params.iter().enumerate() {
            let wanted = self.module[param.inst].ty;
            match param.passing {
                Passing::Out | Passing::InOut if self.copied(index, true)? == wanted.pointee() => {}
                Passing::Out | Passing::InOut => {
                    return Err(self.wrong_operand(index, &format!("a pointer to {}", self.quoted(wanted.pointee()))));
                }
                Passing::Pointer => self.pointer_argument(index, wanted)?,
                Passing::Value => self.operand_is(index, wanted)?,
            }
        }
        self.result_is(callee.result)
    }

    fn pointer_argument(&self, index: usize, wanted: Type) -> Check {
        let (ty, pointee) = (self.operand_type(index), wanted.pointee());
        let is_same_query = is_queries(self.types, pointee) && ty.space().is_some() && ty.pointee() == pointee;
        if is_same_query || self.adds_format(ty, wanted) {
            return Ok(());
        }
        self.operand_is(index, wanted)?;
        let is_whole = self.operands[index].as_inst().is_none_or(|id| self.module[id].op != Op::Access);
        require!(is_whole || self.types.is_opaque(pointee), "only a whole variable can be passed by its pointer");
        Ok(())
    }

    /// Whether the types differ only in that the argument's images have a format.
    fn adds_format(&self, argument: Type, parameter: Type) -> bool {
        match (self.types.kind(argument), self.types.kind(parameter)) {
            (TypeKind::Pointer { pointee, space }, TypeKind::Pointer { pointee: wanted, space: wanted_space }) => {
                space == wanted_space && self.adds_format(pointee, wanted)
            }
            (TypeKind::Array { element, length }, TypeKind::Array { element: wanted, length: wanted_length }) => {
                length == wanted_length && self.adds_format(element, wanted)
            }
            (TypeKind::Image(image), TypeKind::Image(wanted)) => Image { format: None, ..image } == wanted,
            _ => false,
        }
    }

    pub(super) fn counter(&self) -> Check {
        self.count(1 + self.inst.counter_op().data_count())?;
        self.operand_is(0, Type::ATOMIC_COUNTER.pointer(Space::Handle))?;
        (1..self.operands.len()).try_for_each(|index| self.operand_is(index, Type::U32))?;
        self.result_is(Type::U32)
    }

    pub(super) fn emit_mesh_tasks(&self) -> Check {
        self.count(self.operands.len().clamp(3, 4))?;
        (0..3).try_for_each(|index| self.operand_is(index, Type::U32))?;
        if let Some(payload) = self.operands.get(3) {
            let is_payload = payload.as_global().is_some_and(|id| self.module.globals[id].space == Space::TaskPayload);
            self.operand_must(3, is_payload, "a global in `task_payload` space")?;
        }
        self.result_is(Type::VOID)
    }

    pub(super) fn operand_is_query(&self, index: usize) -> Check {
        let ty = self.operand_type(index);
        self.operand_must(index, ty.space().is_some() && ty.pointee() == Type::RAY_QUERY, "a pointer to a ray query")
    }

    pub(super) fn ray_query_get(&self) -> Check {
        use RayProperty::*;
        let (property, vec3) = (RayProperty::ALL[self.inst.immediate as usize], Type::vector(Scalar::F32, 3));
        self.count(1 + usize::from(property.is_of_intersection()))?;
        self.operand_is_query(0)?;
        if property.is_of_intersection() {
            self.operand_is(1, Type::BOOL)?;
            self.operand_must(1, self.module.as_number(self.operands[1]).is_some(), "a constant")?;
        }
        self.result_is(match property {
            TMin | T => Type::F32,
            CandidateIsOpaque | FrontFace => Type::BOOL,
            Barycentrics => vec3.with_size(2),
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection => vec3,
            ObjectToWorld | WorldToObject => Type::matrix(Scalar::F32, 4, 3),
            Flags | Kind | InstanceCustomIndex | InstanceId | RecordOffset | GeometryIndex | PrimitiveIndex => {
                return self.result_must(matches!(self.inst.ty, Type::I32 | Type::U32), "`i32` or `u32`");
            }
            TriangleVertexPositions => {
                let is_sound = self.types.as_array(self.inst.ty) == Some((vec3, Length::Fixed(3)));
                return self.result_must(is_sound, "`array<vec3<f32>, 3>`");
            }
        })
    }
}
