//! A type as 32 bits, and the questions that those alone answer.

use super::Scalar;
use crate::Space;

/// A type of one module. Equal types have equal bits.
///
/// The top five bits are a pointer's address space plus one. Below `TABLE`, bits 0 to 2 are the rows, bits 3 to
/// 5 a matrix's columns and the rest the scalar; with no rows, it is one of the few types that have no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(pub(super) u32);

impl Type {
    pub(super) const TABLE: u32 = 1 << 11;
    pub(super) const SPACE_SHIFT: u32 = 27;

    pub const VOID: Type = Type(0);
    /// What a reader gives an expression that is in error, to silence what follows. No finished module has it.
    pub const ERROR: Type = Type(1 << 6);
    pub const SAMPLER: Type = Type(2 << 6);
    pub const COMPARISON_SAMPLER: Type = Type(3 << 6);
    pub const ACCELERATION_STRUCTURE: Type = Type(4 << 6);
    pub const RAY_QUERY: Type = Type(5 << 6);
    pub const ATOMIC_COUNTER: Type = Type(6 << 6);
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const I32: Type = Type::scalar(Scalar::I32);
    pub const U32: Type = Type::scalar(Scalar::U32);
    pub const U64: Type = Type::scalar(Scalar::U64);
    pub const F32: Type = Type::scalar(Scalar::F32);

    #[inline]
    pub const fn scalar(scalar: Scalar) -> Type {
        Type::vector(scalar, 1)
    }

    /// A vector of 2 to 4 components or, with 1, the scalar itself.
    #[inline]
    pub const fn vector(scalar: Scalar, size: u32) -> Type {
        Type((scalar as u32) << 6 | size)
    }

    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Type {
        Type((scalar as u32) << 6 | columns << 3 | rows)
    }

    #[inline]
    pub const fn pointer(self, space: Space) -> Type {
        Type(self.0 | (space as u32 + 1) << Self::SPACE_SHIFT)
    }

    /// What a pointer points to. Any other type is returned as it is.
    #[inline]
    pub const fn pointee(self) -> Type {
        Type(self.0 & ((1 << Self::SPACE_SHIFT) - 1))
    }

    /// The address space, if this is a pointer.
    #[inline]
    pub fn space(self) -> Option<Space> {
        Some(Space::ALL[(self.0 >> Self::SPACE_SHIFT).checked_sub(1)? as usize])
    }

    /// Whether it is a scalar, vector or matrix, of `bool` too.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.0 < Self::TABLE && self.0 & 7 != 0
    }

    /// The scalar that a numeric type is made of.
    #[inline]
    pub const fn component(self) -> Option<Scalar> {
        if self.is_numeric() { Some(Scalar::ALL[(self.0 >> 6) as usize]) } else { None }
    }

    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.0 < Self::TABLE && self.0 & 63 == 1
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 < Self::TABLE && matches!(self.0 & 63, 2..=4)
    }

    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.0 < Self::TABLE && self.0 & 56 != 0
    }

    #[inline]
    pub fn is_integer_scalar(self) -> bool {
        self.is_scalar() && self.component().is_some_and(Scalar::is_integer)
    }

    /// Of a numeric type: 1 for a scalar, a vector's size, or the size of a matrix's columns.
    #[inline]
    pub const fn rows(self) -> u32 {
        self.0 & 7
    }

    /// Of a numeric type: 1 unless it is a matrix.
    #[inline]
    pub const fn columns(self) -> u32 {
        if self.is_matrix() { self.0 >> 3 & 7 } else { 1 }
    }

    /// The number of scalars in a numeric type.
    #[inline]
    pub const fn lanes(self) -> u32 {
        self.rows() * self.columns()
    }

    /// A numeric type of the same shape, made of another scalar.
    #[inline]
    pub const fn with_component(self, scalar: Scalar) -> Type {
        Type((scalar as u32) << 6 | self.0 & 63)
    }

    /// A scalar or vector of a numeric type's scalar.
    #[inline]
    pub const fn with_size(self, size: u32) -> Type {
        Type(self.0 & !63 | size)
    }

    /// The type of a matrix's columns.
    #[inline]
    pub const fn column(self) -> Type {
        self.with_size(self.rows())
    }
}
