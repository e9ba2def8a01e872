//! A value as its buffer has it: the parts that it falls into, and where each lies.

use shadewright_ir::{LayoutId, LayoutShape, Major, MemberLayout, Module, Scalar, Type};

/// A type, and how the source lays it out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub ty: Type,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Plain,
    Matrix(u32, Major),
    Array(u32, LayoutId),
    Struct(LayoutId),
}

impl Source {
    pub(super) fn new(module: &Module, ty: Type, layout: LayoutId) -> Self {
        let shape = match module.layouts[layout].shape {
            LayoutShape::Plain => Shape::Plain,
            LayoutShape::Matrix { stride, major } => Shape::Matrix(stride, major),
            LayoutShape::Array { stride, element } => Shape::Array(stride, element),
            LayoutShape::Struct(_) => Shape::Struct(layout),
        };
        Self { ty, shape }
    }

    /// The same bytes as the transposed matrix.
    pub(super) fn transposed(self, stride: u32) -> Self {
        Self { ty: transposed(self.ty), shape: Shape::Matrix(stride, Major::Column) }
    }

    /// A part and its offset. A matrix must be column-major.
    pub(super) fn part(self, module: &Module, index: u32) -> (Source, u32) {
        let ty = module.types.part(self.ty, index).unwrap_or(self.ty);
        match self.shape {
            Shape::Plain => (Source { ty, ..self }, index * bytes(ty)),
            Shape::Matrix(stride, _) => (Source { ty, shape: Shape::Plain }, index.saturating_mul(stride)),
            Shape::Array(stride, element) => (Source::new(module, ty, element), index.saturating_mul(stride)),
            Shape::Struct(layout) => {
                let place = members_of(module, layout)[index as usize];
                (Source::new(module, ty, place.layout), place.offset)
            }
        }
    }
}

pub(super) fn transposed(matrix: Type) -> Type {
    Type::matrix(matrix.component().unwrap_or(Scalar::F32), matrix.rows(), matrix.columns())
}

pub(super) fn members_of(module: &Module, layout: LayoutId) -> &[MemberLayout] {
    if let LayoutShape::Struct(members) = &module.layouts[layout].shape { members } else { &[] }
}

/// Of a scalar, vector or reference.
pub(super) fn bytes(ty: Type) -> u32 {
    ty.component().map_or(8, |scalar| scalar.bits() / 8 * ty.rows())
}
