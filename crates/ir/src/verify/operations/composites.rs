//! The operations that make, take apart, convert and multiply composites.

use shadewright_base::limits;

use super::Site;
use crate::verify::Check;
use crate::verify::terms::is_data;
use crate::{Op, Scalar, Type, TypeKind};

impl Site<'_> {
    /// That a value is small enough for a pass or writer to spell out scalar by scalar.
    pub(super) fn check_manageable(&self, ty: Type) -> Check {
        let most = limits::VALUE_SCALARS;
        require!(self.types.scalar_count(ty) <= most, "a value that is handled whole has at most {most} scalars");
        Ok(())
    }

    pub(super) fn construct(&self) -> Check {
        let ty = self.inst.ty;
        let count = self.types.part_count(ty).filter(|_| is_data(self.types, ty));
        self.result_must(count.is_some(), "a composite of a fixed size")?;
        if ty.is_vector() {
            let mut lanes = 0;
            for index in 0..self.operands.len() {
                let part = self.operand_type(index);
                if part.component() != ty.component() || part.is_matrix() {
                    return self.operand_is(index, ty.with_size(1));
                }
                lanes += part.rows() as usize;
            }
            require!(lanes == ty.rows() as usize, "{} has {} components, not {lanes}", self.quoted(ty), ty.rows());
            return Ok(());
        }
        self.count(count.unwrap_or(0) as usize)?;
        require!(self.operands.len() <= limits::ELEMENTS, "`construct` lists at most {} parts", limits::ELEMENTS);
        self.check_manageable(ty)?;
        let part = |index: usize| self.types.part(ty, index as u32).unwrap_or(Type::VOID);
        (0..self.operands.len()).try_for_each(|index| self.operand_is(index, part(index)))
    }

    pub(super) fn splat(&self) -> Check {
        self.count(1)?;
        self.result_must(self.inst.ty.is_vector() || self.inst.ty.is_matrix(), "a vector or a matrix")?;
        self.operand_is(0, self.inst.ty.with_size(1))
    }

    /// `extract`, `insert` and `index`.
    pub(super) fn part(&self) -> Check {
        let (op, index) = (self.inst.op, self.inst.immediate);
        self.count(if op == Op::Extract { 1 } else { 2 })?;
        let whole = self.operand_type(0);
        let (suits, wanted) = match self.types.kind(whole) {
            TypeKind::Pair(..) => (op == Op::Extract, "a composite other than a pair"),
            TypeKind::Struct(_) if op == Op::Index => (false, "a vector, matrix or array"),
            TypeKind::Struct(_) => (true, ""),
            _ => (self.types.part(whole, 0).is_some(), "a composite"),
        };
        self.operand_must(0, suits, wanted)?;
        let part =
            self.types.part(whole, index).filter(|_| self.types.part_count(whole).is_none_or(|count| index < count));
        let part = part.ok_or_else(|| format!("{} has no part {index}", self.quoted(whole)))?;
        match op {
            Op::Insert => self.operand_is(1, part).and_then(|()| self.result_is(whole)),
            Op::Index => self.operand_is_integer(1).and_then(|()| self.result_is(part)),
            _ => self.result_is(part),
        }
    }

    /// The type of what the immediate picks from a vector.
    pub(super) fn swizzled(&self, vector: Type) -> Check<Type> {
        let swizzle = self.inst.swizzle();
        let is_sound = vector.is_vector() && swizzle.components().all(|component| component < vector.rows());
        require!(is_sound, "{} does not have the components of this swizzle", self.quoted(vector));
        Ok(vector.with_size(swizzle.len()))
    }

    pub(super) fn swizzle(&self) -> Check {
        self.count(1)?;
        require!(self.inst.swizzle().len() >= 2, "`swizzle` picks two to four components");
        self.result_is(self.swizzled(self.operand_type(0))?)
    }

    pub(super) fn convert(&self) -> Check {
        self.count(1)?;
        let from = self.operand_type(0);
        self.operand_must(0, from.is_numeric(), "numeric")?;
        let scalar = self.inst.ty.component().filter(|&scalar| Some(scalar) != from.component());
        self.result_must(
            scalar.is_some_and(|it| from.with_component(it) == self.inst.ty),
            "the same shape of another scalar",
        )
    }

    pub(super) fn bitcast(&self) -> Check {
        let width = |ty: Type| match ty.component() {
            Some(scalar) => (scalar != Scalar::Bool && !ty.is_matrix()).then(|| scalar.bits() * ty.rows()),
            None => self.types.as_reference(ty).map(|_| 64),
        };
        self.count(1)?;
        let from = width(self.operand_type(0));
        self.operand_must(0, from.is_some(), "a number, a vector of them or a reference")?;
        self.result_must(width(self.inst.ty) == from, "numbers or a reference of its operand's width")
    }

    pub(super) fn select(&self) -> Check {
        self.count(3)?;
        let ty = self.inst.ty;
        let is_address = matches!(self.types.kind(ty), TypeKind::Reference(_) | TypeKind::Alias(_));
        self.result_must(ty.is_numeric() || is_address, "numeric or a reference")?;
        let is_by_lane = ty.is_vector() && self.operand_type(0).is_vector();
        self.operand_is(0, if is_by_lane { ty.with_component(Scalar::Bool) } else { Type::BOOL })?;
        self.operand_is(1, ty)?;
        self.operand_is(2, ty)
    }

    pub(super) fn same(&self) -> Check {
        self.count(2)?;
        let ty = self.operand_type(0);
        self.operand_must(0, self.types.part_count(ty).is_some(), "a composite of a fixed size")?;
        self.check_manageable(ty)?;
        self.operand_is(1, ty)?;
        self.result_is(Type::BOOL)
    }

    pub(super) fn product(&self) -> Check {
        self.count(2)?;
        let (left, right) = (self.operand_type(0), self.operand_type(1));
        let scalar = left.component().filter(|&scalar| scalar.is_float() && right.component() == Some(scalar));
        let result = scalar.filter(|_| !left.is_scalar() && !right.is_scalar()).and_then(|scalar| {
            match (self.inst.op == Op::OuterProduct, left.is_matrix(), right.is_matrix()) {
                (true, false, false) => Some(Type::matrix(scalar, right.rows(), left.rows())),
                (false, false, true) => (left.rows() == right.rows()).then(|| left.with_size(right.columns())),
                (false, true, _) if left.columns() != right.rows() => None,
                (false, true, false) => Some(left.column()),
                (false, true, true) => Some(Type::matrix(scalar, right.columns(), left.rows())),
                _ => None,
            }
        });
        let name = self.inst.op.name();
        self.result_is(
            result
                .ok_or_else(|| format!("there is no `{name}` of {} and {}", self.quoted(left), self.quoted(right)))?,
        )
    }

    pub(super) fn of_matrix(&self) -> Check {
        self.count(1)?;
        let ty = self.operand_type(0);
        let TypeKind::Matrix { scalar, columns, rows } = self.types.kind(ty) else {
            return self.operand_must(0, false, "a matrix");
        };
        self.operand_must(0, self.inst.op == Op::Transpose || columns == rows, "a square matrix")?;
        self.operand_must(0, self.inst.op == Op::Transpose || scalar.is_float(), "a matrix of floats")?;
        self.result_is(if self.inst.op == Op::Determinant {
            ty.with_size(1)
        } else {
            Type::matrix(scalar, rows, columns)
        })
    }
}
