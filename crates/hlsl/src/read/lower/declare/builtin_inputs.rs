//! `[[vk::ext_builtin_input]]`, which names by its number a built-in variable that HLSL has no semantic for.

use shadewright_base::List;
use shadewright_front::syntax::Attribute;
use shadewright_ir::{Builtin, Global, Io, Space};

use super::variables::Declared;
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Base, Ty};
use crate::read::words::Modifiers;

/// The built-in with a number in SPIR-V, its type, and its length if it is an array of that.
fn builtin(number: u32) -> Option<(Builtin, Ty, Option<u32>)> {
    Some(match number {
        16 => (Builtin::PointCoord, Ty::vector(Base::F32, 2), None),
        19 => (Builtin::SamplePosition, Ty::vector(Base::F32, 2), None),
        24 => (Builtin::NumWorkgroups, Ty::vector(Base::U32, 3), None),
        38 => (Builtin::NumSubgroups, Ty::UINT, None),
        40 => (Builtin::SubgroupId, Ty::UINT, None),
        5335 => (Builtin::HitTriangleVertexPositions, Ty::vector(Base::F32, 3), Some(3)),
        6021 => (Builtin::CullMask, Ty::UINT, None),
        _ => return None,
    })
}

impl Lowering<'_> {
    /// Whether a declaration is of such a variable. The writer knows what each needs, so the extensions and capabilities
    /// that stand beside it add nothing.
    pub(super) fn is_builtin_input(&self, attributes: List<Attribute>) -> bool {
        self.attribute(attributes, "vk::ext_builtin_input").is_some()
    }

    pub(super) fn builtin_input_variable(&mut self, declared: &Declared) -> Entity {
        let &Declared { name, qualified, modifiers, attributes, initializer, .. } = declared;
        let Some(number) = self.attribute_number(attributes, "vk::ext_builtin_input") else { return Entity::Error };
        let Some((builtin, element, length)) = builtin(number) else {
            self.fail(name.span, format!("the built-in {number} is not supported in `vk::ext_builtin_input`"));
            return Entity::Error;
        };
        let ty = if length.is_some() { self.array_of(element, length, name.span) } else { element };
        if qualified.ty != ty || !qualified.is_const || !modifiers.contains(Modifiers::STATIC) || initializer.is_some()
        {
            self.fail(name.span, format!("this must be a `static const {}` with no initializer", self.type_name(ty)));
            return Entity::Error;
        }
        let io = Io { builtin: Some(builtin), ..Io::default() };
        let global = Global { io, ..Global::new(Some(name.symbol), name.span, self.ir(ty), Space::Input) };
        Entity::Variable { ty, pointer: self.shared_input(builtin, |_| global).into(), is_const: true }
    }
}
