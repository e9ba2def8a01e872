//! Building composites, taking them apart and comparing them. No scalar's bits change here.

use rustc_hash::FxHashSet;
use shadewright_base::limits;
use smallvec::SmallVec;

use super::{Evaluator, Fault, numeric_parts};
use crate::{Const, ConstKind, Constants, Number, Swizzle, Type};

type Parts = SmallVec<[Const; 4]>;

impl Evaluator<'_> {
    pub(super) fn construct(&mut self, ty: Type, operands: &[Const]) -> Option<Const> {
        if !ty.is_vector() || operands.len() == ty.rows() as usize {
            return (!ty.is_scalar()).then(|| self.constants.composite(ty, operands));
        }
        let mut components = Parts::new();
        for &operand in operands {
            match self.constants.kind(operand) {
                ConstKind::Composite(parts) => components.extend_from_slice(parts),
                _ => components.push(operand),
            }
        }
        Some(self.constants.composite(ty, &components))
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Const) -> Option<Const> {
        if ty.is_scalar() {
            return Some(scalar);
        }
        let (part_type, count) = numeric_parts(ty)?;
        let part = self.splat(part_type, scalar)?;
        Some(self.constants.composite(ty, &[part; 4][..count]))
    }

    /// An index that is out of range gives the nearest part.
    pub(super) fn index(&mut self, whole: Const, index: i128) -> Option<Const> {
        let count = match self.constants.kind(whole) {
            ConstKind::Composite(parts) => parts.len() as u32,
            _ => self.types.part_count(self.constants.ty(whole)).unwrap_or(u32::MAX),
        };
        let nearest = index.clamp(0, count.checked_sub(1)?.into());
        self.report((nearest != index).then_some(Fault::IndexOutOfRange));
        self.constants.part(self.types, whole, nearest as u32)
    }

    /// An index that is out of range changes nothing.
    pub(super) fn insert(&mut self, whole: Const, index: u32, part: Const) -> Option<Const> {
        let ty = self.constants.ty(whole);
        let count = self.types.part_count(ty)?;
        if index >= count {
            self.report(Some(Fault::IndexOutOfRange));
            return Some(whole);
        }
        let mut parts = match self.constants.kind(whole) {
            ConstKind::Composite(parts) => Parts::from_slice(parts),
            _ if self.constants.is_zero(part) => return Some(whole),
            _ if count as usize > limits::ELEMENTS => return None,
            _ => (0..count).map(|index| self.constants.part(self.types, whole, index)).collect::<Option<_>>()?,
        };
        *parts.get_mut(index as usize)? = part;
        Some(self.constants.composite(ty, &parts))
    }

    pub(super) fn swizzle(&mut self, ty: Type, vector: Const, swizzle: Swizzle) -> Option<Const> {
        let parts: Option<Parts> = swizzle.components().map(|index| self.index(vector, index.into())).collect();
        Some(self.constants.composite(ty, &parts?))
    }

    pub(super) fn select(&mut self, condition: Const, if_true: Const, if_false: Const) -> Option<Const> {
        if let Some(condition) = self.constants.as_number(condition) {
            return Some(if condition.bits != 0 { if_true } else { if_false });
        }
        self.each_lane(self.constants.ty(if_true), &[condition, if_true, if_false], &|lanes| {
            Some((lanes[if lanes[0].bits != 0 { 1 } else { 2 }], None))
        })
    }
}

/// Whether two values are equal in every scalar. Their ids do not tell: a NaN differs from itself, and -0 equals 0.
pub(super) fn same(constants: &Constants, a: Const, b: Const) -> Option<bool> {
    Comparison { constants, equal: FxHashSet::default() }.same(a, Some(b))
}

struct Comparison<'a> {
    constants: &'a Constants,
    /// Arrays and structs that have been met. The first difference ends the comparison, so all of these are equal.
    equal: FxHashSet<(Const, Option<Const>)>,
}

impl Comparison<'_> {
    /// With no `b`, it compares with zero.
    fn same(&mut self, a: Const, b: Option<Const>) -> Option<bool> {
        let constants = self.constants;
        let (parts, others) = match (constants.kind(a), b.map_or(ConstKind::Zero, |b| constants.kind(b))) {
            (ConstKind::Zero, ConstKind::Zero) => return Some(true),
            (ConstKind::Zero, _) => return self.same(b?, None),
            (ConstKind::Scalar(a), ConstKind::Scalar(b)) => return Some(equal(a, b)),
            (ConstKind::Scalar(a), ConstKind::Zero) => return Some(equal(a, Number { bits: 0, ..a })),
            (ConstKind::Composite(parts), ConstKind::Composite(others)) => (parts, others),
            (ConstKind::Composite(parts), ConstKind::Zero) => (parts, &[][..]),
            _ => return None,
        };
        if constants.ty(a).is_numeric() || self.equal.insert((a, b)) {
            for (index, &part) in parts.iter().enumerate() {
                if !self.same(part, others.get(index).copied())? {
                    return Some(false);
                }
            }
        }
        Some(true)
    }
}

fn equal(a: Number, b: Number) -> bool {
    if a.scalar.is_float() { a.float() == b.float() } else { a == b }
}
