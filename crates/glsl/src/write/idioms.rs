//! What the planner asks of GLSL, and the patterns of instructions that GLSL says in one word.

use shadewright_ir::{
    ConstKind, ImageOperands, InstId, Module, Number, Op, RayProperty, Scalar, Swizzle, Type, TypeKind, Value,
};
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
            Op::Rem if !inst.ty.component()?.is_unsigned() => Some(twice()),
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

    fn made_by(&self, value: Value, op: Op) -> Option<(u32, &[Value])> {
        let id = value.as_inst().filter(|&id| self.module[id].op == op)?;
        Some((self.module[id].immediate, self.module.operands_of(id)))
    }

    /// A value as some components of a vector, which may be all of itself.
    fn components(&self, value: Value) -> (Value, Swizzle) {
        match (self.made_by(value, Op::Swizzle), self.made_by(value, Op::Extract)) {
            (Some((swizzle, &[vector])), _) => (vector, Swizzle(swizzle)),
            (_, Some((index, &[vector]))) if self.module.type_of(vector).is_vector() => {
                (vector, Swizzle::EMPTY.with(index))
            }
            _ => (value, (0..self.module.type_of(value).rows()).collect()),
        }
    }

    /// The one argument from which a constructor makes this matrix: a scalar for its diagonal, or another matrix.
    pub(super) fn matrix_source(&self, id: InstId) -> Option<Value> {
        let (module, ty, columns) = (self.module, self.module[id].ty, self.module.operands_of(id));
        let scalar = ty.component().filter(|_| ty.is_matrix())?;
        let pieces = |column: &Value| -> Operands {
            match (self.made_by(*column, Op::Construct), module.as_const(*column).map(|id| module.constants.kind(id))) {
                (Some((_, pieces)), _) => pieces.into(),
                (_, Some(ConstKind::Composite(lanes))) => lanes.iter().map(|&id| id.into()).collect(),
                _ => smallvec![*column],
            }
        };
        let is = |value: Value, whole: bool| module.as_number(value) == Some(Number::whole(scalar, whole.into()));
        let corner = *pieces(columns.first()?).first()?;
        let is_diagonal = columns.iter().enumerate().all(|(column, value)| {
            let lanes = pieces(value);
            let fits = |(row, &lane): (usize, &Value)| if row == column { lane == corner } else { is(lane, false) };
            lanes.len() as u32 == ty.rows() && lanes.iter().enumerate().all(fits)
        });
        if is_diagonal {
            return Some(corner);
        }
        let matrix = *self.made_by(self.components(corner).0, Op::Extract)?.1.first()?;
        let from = module.type_of(matrix);
        let is_resized = (0..).zip(columns).all(|(column, value)| {
            let (pieces, kept) = (pieces(value), if column < from.columns() { from.rows().min(ty.rows()) } else { 0 });
            let (taken, rest) = pieces.split_at(usize::from(kept > 0));
            let is_taken = taken.iter().map(|&piece| self.components(piece)).all(|(vector, swizzle)| {
                swizzle.is_identity(kept) && self.made_by(vector, Op::Extract) == Some((column, &[matrix]))
            });
            is_taken && (kept..).zip(rest).all(|(row, &lane)| is(lane, row == column))
        });
        (from.is_matrix() && is_resized && self.dialect.has(Feature::MatrixFromMatrix)).then_some(matrix)
    }

    /// The vector that holds both the coordinate and the depth of a comparison, where GLSL wants them.
    pub(super) fn shadow_coordinate(&self, id: InstId) -> Option<Value> {
        let (module, operands) = (self.module, self.module.operands_of(id));
        let count = module.types.as_image(module.type_of(operands[0]))?.coordinates();
        let ((whole, depth), coordinate) = (self.components(operands[2]), self.components(operands[1]));
        let mut wanted: Swizzle = (0..count).collect();
        let mut size = count.max(2) + 1;
        if module[id].image_operands().contains(ImageOperands::PROJECT) {
            (wanted, size) = (wanted.with(3), 4);
        }
        let fits = module.type_of(whole).rows() == size && depth.get(0) == count.max(2);
        (fits && coordinate == (whole, wanted)).then_some(whole)
    }
}
