//! Checks what needs no function around it: types, constants and the prelude. Each is checked once.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Id, limits};

use super::Check;
use super::layouts::Footprint;
use super::operations::Site;
use crate::text::type_name;
use crate::{
    Const, ConstKind, Dim, Image, InstId, LayoutId, Length, Module, Op, ReferenceId, Scalar, Space, Struct, Type,
    TypeKind, Types, Value, ValueKind,
};

#[derive(Default)]
pub(crate) struct Terms {
    /// With whether each is made of numbers alone, and of a fixed count of them.
    types: FxHashMap<Type, bool>,
    constants: FxHashSet<Const>,
    pub(super) layouts: FxHashMap<(Type, LayoutId), Footprint>,
    prelude: FxHashSet<InstId>,
    /// Evaluating an `insert` copies the whole composite, so a short prelude could otherwise fill the memory.
    copied_parts: usize,
    /// References may form long chains, so they wait their turn.
    pub(super) unchecked_references: Vec<ReferenceId>,
}

/// Whether values of a sound type can be made, copied and kept in variables.
pub(super) fn is_data(types: &Types, ty: Type) -> bool {
    let is_other = matches!(types.kind(ty), TypeKind::Void | TypeKind::Pointer { .. } | TypeKind::Pair(..));
    !is_other && !types.is_opaque(ty) && !is_runtime_array(types, ty) && !ends_in_runtime_array(types, ty)
}

/// Whether it is one image, sampler, acceleration structure or atomic counter.
pub(super) fn is_handle(types: &Types, ty: Type) -> bool {
    types.is_opaque(ty) && types.depth(ty) == 0 && ty != Type::RAY_QUERY
}

/// Whether it is a handle, or arrays and structs with one inside.
pub(super) fn holds_handles(types: &Types, ty: Type) -> bool {
    types.is_opaque(ty) && types.innermost(ty) != Type::RAY_QUERY
}

/// Whether it is a ray query, or an array of a known number of them.
pub(super) fn is_queries(types: &Types, ty: Type) -> bool {
    types.innermost(ty) == Type::RAY_QUERY && !is_runtime_array(types, ty)
}

pub(super) fn is_block(types: &Types, ty: Type) -> bool {
    types.as_struct(ty).is_some_and(|id| types.structs[id].is_block)
}

/// Whether it points to a handle or a bound buffer, or to an array of them.
fn is_resource_pointer(types: &Types, ty: Type) -> bool {
    let inner = types.innermost(ty.pointee());
    match ty.space() {
        Some(Space::Handle) => is_handle(types, inner),
        Some(Space::Uniform | Space::Storage) => is_block(types, inner),
        _ => false,
    }
}

pub(super) fn is_runtime_array(types: &Types, ty: Type) -> bool {
    matches!(types.as_array(ty), Some((_, Length::Runtime)))
}

/// Whether the struct under all array dimensions does.
pub(super) fn ends_in_runtime_array(types: &Types, ty: Type) -> bool {
    let last = types.as_struct(types.innermost(ty)).and_then(|id| types.structs[id].members.last());
    last.is_some_and(|member| is_runtime_array(types, member.ty))
}

impl Terms {
    /// Checks the next instruction of the prelude. One that passes is safe to evaluate.
    pub(crate) fn add_to_prelude(&mut self, module: &Module, id: InstId) -> Check {
        let outcome = self.prelude_inst(module, id);
        require!(self.prelude.insert(id), "this instruction is in the prelude twice");
        outcome
    }

    fn prelude_inst(&mut self, module: &Module, id: InstId) -> Check {
        let (inst, operands) = (module[id], module.operands_of(id));
        self.ty(module, inst.ty)?;
        operands.iter().try_for_each(|&operand| self.fixed_value(module, operand))?;
        let first = operands.first().map_or(Type::VOID, |&operand| module.type_of(operand));
        require!(inst.op.is_specializable(inst.ty, first), "this `{}` cannot stand in the prelude", inst.op.name());
        if inst.op == Op::Insert {
            let (parts, most) = (module.types.part_count(inst.ty).unwrap_or(0) as usize, limits::INSTRUCTIONS);
            self.copied_parts += parts.min(limits::ELEMENTS);
            require!(self.copied_parts <= most, "the `insert`s of the prelude copy more than {most} parts");
        }
        let site = Site::new(module, id);
        if inst.op == Op::SpecConstant { site.spec_constant() } else { site.check() }
    }

    /// A value outside functions.
    pub(super) fn fixed_value(&mut self, module: &Module, value: Value) -> Check {
        match value.kind() {
            ValueKind::Const(constant) => self.constant(module, constant),
            ValueKind::Inst(id) if self.prelude.contains(&id) => self.ty(module, module[id].ty),
            _ => Err("only a constant, or an earlier instruction of the prelude, can be used here".into()),
        }
    }

    pub(super) fn constant(&mut self, module: &Module, constant: Const) -> Check {
        require!(constant.index() < module.constants.count(), "this uses a constant of another module");
        let (types, ty, kind) = (&module.types, module.constants.ty(constant), module.constants.kind(constant));
        if matches!(kind, ConstKind::Scalar(_)) || self.constants.contains(&constant) {
            return Ok(());
        }
        self.ty(module, ty)?;
        let is_pair = matches!(types.kind(ty), TypeKind::Pair(..));
        require!(is_pair || is_data(types, ty), "there are no constants of type `{}`", type_name(module, ty));
        if let ConstKind::Composite(parts) = kind {
            let fits = |(&part, index)| types.part(ty, index) == Some(module.constants.ty(part));
            require!(
                types.part_count(ty) == Some(parts.len() as u32) && parts.iter().zip(0..).all(fits),
                "the parts of a constant do not suit its type, `{}`",
                type_name(module, ty)
            );
            parts.iter().try_for_each(|&part| self.constant(module, part))?;
        }
        self.constants.insert(constant);
        Ok(())
    }

    pub(super) fn ty(&mut self, module: &Module, ty: Type) -> Check {
        require!(module.types.is_well_encoded(ty), "a type here is malformed");
        require!(ty.space().is_none() || ty.pointee() != Type::VOID, "a pointer cannot point to `void`");
        self.check_type(module, ty.pointee()).map(drop)
    }

    /// A type that cannot be a pointer.
    pub(super) fn plain_type(&mut self, module: &Module, ty: Type) -> Check {
        self.check_type(module, ty).map(drop)
    }

    /// Checks a type that cannot be a pointer, and says whether `same` can compare its values.
    pub(super) fn check_type(&mut self, module: &Module, ty: Type) -> Check<bool> {
        let types = &module.types;
        require!(types.is_well_encoded(ty), "a type here is malformed");
        if ty.is_numeric() {
            return Ok(true);
        }
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        require!(types.depth(ty) <= limits::TYPE_DEPTH, "types are nested more than {} deep", limits::TYPE_DEPTH);
        let mut is_comparable = false;
        match types.kind(ty) {
            TypeKind::Error => return Err("a type here is in error".into()),
            TypeKind::Pointer { .. } => return Err("a pointer is never stored or returned".into()),
            TypeKind::Array { element, length } => is_comparable = self.array(module, element, length)?,
            TypeKind::Struct(id) => {
                let members = self.members(module, &types.structs[id]);
                is_comparable = members.map_err(|message| format!("in `{}`, {message}", type_name(module, ty)))?;
            }
            TypeKind::Pair(first, second) => {
                [first, second].into_iter().try_for_each(|part| self.plain_type(module, part))?;
                require!(first.is_numeric() && second.is_numeric(), "a pair is made of numeric types");
            }
            TypeKind::Reference(id) => {
                self.unchecked_references.push(id);
                is_comparable = true;
            }
            TypeKind::Alias(pointer) => {
                self.ty(module, pointer)?;
                require!(is_resource_pointer(types, pointer), "an alias stands for a pointer to a handle or a buffer");
            }
            TypeKind::Image(image) => check_image(image)?,
            TypeKind::SampledImage(image) => {
                require!(!image.storage, "a storage image cannot have a sampler");
                check_image(image)?;
            }
            _ => {}
        }
        self.types.insert(ty, is_comparable);
        Ok(is_comparable)
    }

    fn array(&mut self, module: &Module, element: Type, length: Length) -> Check<bool> {
        let (types, is_comparable) = (&module.types, self.check_type(module, element)?);
        let is_element = !matches!(types.kind(element), TypeKind::Void | TypeKind::Pair(..));
        require!(
            is_element && !is_runtime_array(types, element),
            "an array cannot hold `{}`",
            type_name(module, element)
        );
        if let Length::Specialized(id) = length {
            require!(
                self.prelude.contains(&id) && types.is_well_encoded(module[id].ty) && module[id].ty.is_integer_scalar(),
                "an array's length must be an integer from earlier in the prelude"
            );
        }
        let is_known = !matches!(length, Length::Specialized(id) if module.default_value(id.into()).is_none());
        require!(
            length == Length::Runtime || !is_known || module.default_length(length).is_some_and(|count| count > 0),
            "an array has at least one element"
        );
        Ok(is_comparable && matches!(length, Length::Fixed(_)))
    }

    fn members(&mut self, module: &Module, definition: &Struct) -> Check<bool> {
        let (types, count) = (&module.types, definition.members.len());
        require!(count <= limits::MEMBERS, "there are more than {} members", limits::MEMBERS);
        let mut is_comparable = true;
        for (index, member) in definition.members.iter().enumerate() {
            is_comparable &= self.check_type(module, member.ty)?;
            let held = match types.as_array(member.ty) {
                Some((element, Length::Runtime)) => {
                    require!(definition.is_block && index + 1 == count, "a runtime array can only end a block");
                    element
                }
                _ => member.ty,
            };
            require!(!is_block(types, types.innermost(held)), "a block cannot be a member");
            require!(!definition.is_block || !types.holds_alias(held), "a block cannot hold an alias");
            let is_sound = is_data(types, held) || (!definition.is_block && holds_handles(types, held));
            require!(is_sound, "a member cannot have the type `{}`", type_name(module, member.ty));
        }
        Ok(is_comparable)
    }
}

fn check_image(image: Image) -> Check {
    use Scalar::{F16, F32, I32, I64, U32, U64};
    let Image { dim, texel, arrayed, multisampled, depth: _, storage, format } = image;
    require!(matches!(texel, F16 | F32 | I32 | U32 | I64 | U64), "an image cannot have texels of `{}`", texel.name());
    require!(!arrayed || matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube), "a `{}` image has no layers", dim.name());
    require!(!multisampled || matches!(dim, Dim::D2 | Dim::Subpass), "a `{}` image has one sample", dim.name());
    require!(storage || dim != Dim::Subpass, "a subpass input is a storage image");
    if let Some(format) = format {
        require!(storage && dim != Dim::Subpass, "only a storage image has a format");
        let widened = if texel == F16 { F32 } else { texel };
        require!(format.texel() == widened, "the format `{}` has no texels of `{}`", format.name(), texel.name());
    }
    Ok(())
}
