//! What the planner asks of GLSL, and the patterns of instructions that GLSL says in one word.

use shadewright_ir::{ImageOperands, InstId, Module, Op, RayProperty, Scalar, Swizzle, Type, TypeKind, Value};
use shadewright_print::patterns::{components, matrix_source};
use shadewright_print::{Operands, Target};
use smallvec::smallvec;

use crate::language::{Dialect, Feature};

#[derive(Clone, Copy)]
pub(super) struct Idioms<'a> {
    pub(super) module: &'a Module,
    pub(super) dialect: Dialect,
}

impl Target for Idioms<'_> {
    fn mentions(&self, id: InstId) -> Option<Operands> {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let twice = || operands.iter().chain(operands).copied().collect();
        match inst.op {
            Op::Construct => self.matrix_source(id).map(|source| smallvec![source]),
            Op::Splat if inst.ty.is_matrix() => Some(twice()),
            Op::Switch if !self.has_switch() => Some(twice()),
            Op::Rem if self.spells_out_rem(inst.ty) => Some(twice()),
            Op::Mod if self.lacks_remainder(inst.ty) => Some(twice()),
            Op::Sample if inst.image_operands().contains(ImageOperands::COMPARE) => {
                let others = [operands[0]].into_iter().chain(operands[3..].iter().copied());
                match self.shadow_coordinate(id) {
                    Some(whole) => Some(others.chain([whole]).collect()),
                    None if inst.image_operands().contains(ImageOperands::PROJECT) => {
                        Some(operands.iter().copied().chain([operands[1]]).collect())
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }

    fn needs_statement(&self, id: InstId) -> bool {
        let inst = &self.module[id];
        match inst.op {
            Op::Insert => true,
            // WebGL has no `?:` for arrays or structs.
            Op::If => !inst.ty.is_numeric() && self.dialect.is_es(),
            Op::RayQueryGet => inst.immediate == RayProperty::TriangleVertexPositions as u32,
            _ => !inst.ty.is_numeric() && matches!(self.module.types.kind(inst.ty), TypeKind::Pair(..)),
        }
    }

    fn can_assign(&self, id: InstId) -> bool {
        let inst = &self.module[id];
        match inst.op {
            Op::Add | Op::Sub | Op::Div | Op::Scale | Op::ShiftLeft | Op::ShiftRight => true,
            Op::BitAnd | Op::BitOr | Op::BitXor => true,
            Op::Mul => !inst.ty.is_matrix(),
            Op::MatrixProduct => inst.ty == self.module.type_of(self.module.operands_of(id)[0]),
            Op::Mod => inst.ty.component().is_some_and(Scalar::is_integer) && !self.lacks_remainder(inst.ty),
            _ => false,
        }
    }

    fn has_switch(&self) -> bool {
        self.dialect.has(Feature::Switch)
    }

    fn has_precision(&self) -> bool {
        self.dialect.is_es() || self.dialect.is_vulkan()
    }
}

impl Idioms<'_> {
    /// Whether it is an integer type, in a version that has no `%`.
    pub(super) fn lacks_remainder(&self, ty: Type) -> bool {
        ty.component().is_some_and(Scalar::is_integer) && !self.dialect.has(Feature::IntegerOperators)
    }

    /// Whether `%` cannot say the remainder that has the sign of the dividend.
    pub(super) fn spells_out_rem(&self, ty: Type) -> bool {
        !ty.component().is_some_and(Scalar::is_unsigned) || self.lacks_remainder(ty)
    }

    /// The one argument from which a constructor makes this matrix.
    pub(super) fn matrix_source(&self, id: InstId) -> Option<Value> {
        let is_sayable =
            |&source: &Value| self.module.type_of(source).is_scalar() || self.dialect.has(Feature::MatrixFromMatrix);
        matrix_source(self.module, id).filter(is_sayable)
    }

    /// The vector that holds both the coordinate and the depth of a comparison, where GLSL wants them.
    pub(super) fn shadow_coordinate(&self, id: InstId) -> Option<Value> {
        let (module, operands) = (self.module, self.module.operands_of(id));
        let count = module.types.as_image(module.type_of(operands[0]))?.coordinates();
        let ((whole, depth), coordinate) = (components(module, operands[2]), components(module, operands[1]));
        let mut wanted: Swizzle = (0..count).collect();
        let mut size = count.max(2) + 1;
        if module[id].image_operands().contains(ImageOperands::PROJECT) {
            (wanted, size) = (wanted.with(3), 4);
        }
        let fits = module.type_of(whole).rows() == size && depth.get(0) == count.max(2);
        (fits && coordinate == (whole, wanted)).then_some(whole)
    }
}
