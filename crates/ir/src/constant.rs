//! Interned constants. Each value has one form, so that equal bits mean equal ids.

use std::hash::BuildHasher;

use half::f16;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use shadewright_base::{IdVec, List, Pool, define_id};
use smallvec::SmallVec;

use crate::{Scalar, Type, Types};

define_id!(pub Const);

/// A scalar's value: the bits of its own width, with zeros above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Number {
    /// Keeps as many of the low bits as the scalar has.
    #[inline]
    pub fn from_bits(scalar: Scalar, bits: u64) -> Number {
        let kept = if scalar == Scalar::Bool { 1 } else { u64::MAX >> (64 - scalar.bits()) };
        Number { scalar, bits: bits & kept }
    }

    /// The nearest value of a float type.
    #[inline]
    pub fn from_float(scalar: Scalar, value: f64) -> Number {
        let bits = match scalar {
            Scalar::F16 => {
                // `half` ignores the low 32 bits, so it would take what is just past a tie for the tie itself.
                let sticky = u64::from(value.to_bits() as u32 != 0) << 32;
                f16::from_f64_const(f64::from_bits(value.to_bits() | sticky)).to_bits().into()
            }
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Number { scalar, bits }
    }

    /// A small whole number, such as 0 or 1, in any scalar type.
    pub fn whole(scalar: Scalar, value: i32) -> Number {
        if scalar.is_float() { Self::from_float(scalar, value.into()) } else { Self::from_bits(scalar, value as u64) }
    }

    /// The value of a float.
    #[inline]
    pub fn float(self) -> f64 {
        match self.scalar {
            Scalar::F16 => f16::from_bits(self.bits as u16).to_f64_const(),
            Scalar::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    /// The value of an integer, or of a `bool` as 0 or 1.
    #[inline]
    pub fn integer(self) -> i128 {
        let unused = 64 - self.scalar.bits();
        if self.scalar.is_signed() { ((self.bits << unused) as i64 >> unused).into() } else { self.bits.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind<'a> {
    Scalar(Number),
    /// The components of a vector, the columns of a matrix, or the elements or members.
    Composite(&'a [Const]),
    /// All zeros, for a type that is not numeric, however large.
    Zero,
    Undefined,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Scalar(Number),
    Composite(List<Const>),
    Zero,
    Undefined,
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    entries: IdVec<Const, (Type, Stored)>,
    parts: Pool<Const>,
    /// With the low half of each hash, so that growing never hashes a composite again.
    table: HashTable<(Const, u32)>,
}

/// The table looks at both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Constants {
    pub(crate) fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.table.reserve(count, |&(_, hash)| spread(hash));
    }

    #[inline]
    pub fn ty(&self, constant: Const) -> Type {
        self.entries[constant].0
    }

    #[inline]
    pub fn kind(&self, constant: Const) -> ConstKind<'_> {
        match self.entries[constant].1 {
            Stored::Scalar(number) => ConstKind::Scalar(number),
            Stored::Composite(parts) => ConstKind::Composite(&self.parts[parts]),
            Stored::Zero => ConstKind::Zero,
            Stored::Undefined => ConstKind::Undefined,
        }
    }

    #[inline]
    pub fn as_number(&self, constant: Const) -> Option<Number> {
        if let Stored::Scalar(number) = self.entries[constant].1 { Some(number) } else { None }
    }

    /// How many constants there are.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn number(&mut self, number: Number) -> Const {
        self.intern(Type::scalar(number.scalar), ConstKind::Scalar(number))
    }

    pub fn bool(&mut self, value: bool) -> Const {
        self.number(Number { scalar: Scalar::Bool, bits: value.into() })
    }

    pub fn i32(&mut self, value: i32) -> Const {
        self.number(Number { scalar: Scalar::I32, bits: (value as u32).into() })
    }

    pub fn u32(&mut self, value: u32) -> Const {
        self.number(Number { scalar: Scalar::U32, bits: value.into() })
    }

    pub fn composite(&mut self, ty: Type, parts: &[Const]) -> Const {
        if !ty.is_numeric() && parts.iter().all(|&part| self.is_zero(part)) {
            return self.intern(ty, ConstKind::Zero);
        }
        self.intern(ty, ConstKind::Composite(parts))
    }

    /// A value of a numeric type from its scalars, column after column.
    pub fn from_lanes(&mut self, ty: Type, lanes: &[Number]) -> Const {
        if ty.is_scalar() {
            return self.number(lanes[0]);
        }
        let part = if ty.is_matrix() { ty.column() } else { ty.with_size(1) };
        let parts = lanes.chunks(part.lanes() as usize).map(|chunk| self.from_lanes(part, chunk));
        let parts: SmallVec<[Const; 4]> = parts.collect();
        self.composite(ty, &parts)
    }

    /// A value of a numeric type with a small whole number in every lane.
    pub fn filled(&mut self, ty: Type, value: i32) -> Const {
        let number = Number::whole(ty.component().unwrap_or(Scalar::I32), value);
        self.from_lanes(ty, &[number; 16][..ty.lanes() as usize])
    }

    pub fn zero(&mut self, ty: Type) -> Const {
        if ty.is_numeric() { self.filled(ty, 0) } else { self.intern(ty, ConstKind::Zero) }
    }

    pub fn undefined(&mut self, ty: Type) -> Const {
        self.intern(ty, ConstKind::Undefined)
    }

    /// Whether every bit is zero.
    pub fn is_zero(&self, constant: Const) -> bool {
        match self.kind(constant) {
            ConstKind::Scalar(number) => number.bits == 0,
            ConstKind::Composite(parts) => {
                self.ty(constant).is_numeric() && parts.iter().all(|&part| self.is_zero(part))
            }
            ConstKind::Zero => true,
            ConstKind::Undefined => false,
        }
    }

    /// One part of a composite, if it has such a part.
    pub fn part(&mut self, types: &Types, constant: Const, index: u32) -> Option<Const> {
        let ty = self.ty(constant);
        let part_type = || types.part(ty, index).filter(|_| types.part_count(ty).is_none_or(|count| index < count));
        match self.kind(constant) {
            ConstKind::Scalar(_) => None,
            ConstKind::Composite(parts) => parts.get(index as usize).copied(),
            ConstKind::Zero => Some(self.zero(part_type()?)),
            ConstKind::Undefined => Some(self.undefined(part_type()?)),
        }
    }

    fn intern(&mut self, ty: Type, kind: ConstKind<'_>) -> Const {
        let hash = FxBuildHasher.hash_one((ty, kind)) as u32;
        if let Some(&(known, _)) = self.table.find(spread(hash), |&(id, _)| self.ty(id) == ty && self.kind(id) == kind)
        {
            return known;
        }
        let stored = match kind {
            ConstKind::Scalar(number) => Stored::Scalar(number),
            ConstKind::Composite(parts) => Stored::Composite(self.parts.add(parts)),
            ConstKind::Zero => Stored::Zero,
            ConstKind::Undefined => Stored::Undefined,
        };
        let id = self.entries.push((ty, stored));
        self.table.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }
}
