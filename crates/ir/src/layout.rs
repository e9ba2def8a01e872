//! Where the parts of a type lie in a buffer. The `interface` crate works layouts out; this only stores them.

use std::ops::Index;

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, define_id};

use crate::Major;

define_id! {
    /// Equal layouts have equal ids.
    pub LayoutId
}

/// A tree of the same shape as the type that it lays out. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// For a struct, up to the end of its last member. A runtime array has none; one whose length is a specialization
    /// constant has that of the default.
    pub size: u32,
    /// The size with any tail padding.
    pub padded_size: u32,
    pub align: u32,
    pub shape: LayoutShape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LayoutShape {
    /// A scalar, vector or reference.
    Plain,
    Matrix {
        stride: u32,
        major: Major,
    },
    Array {
        stride: u32,
        element: LayoutId,
    },
    Struct(Vec<MemberLayout>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberLayout {
    pub offset: u32,
    pub layout: LayoutId,
}

#[derive(Clone, Debug, Default)]
pub struct Layouts {
    layouts: IdVec<LayoutId, Layout>,
    interned: FxHashMap<Layout, LayoutId>,
}

impl Layouts {
    pub fn intern(&mut self, layout: Layout) -> LayoutId {
        *self.interned.entry(layout).or_insert_with_key(|layout| self.layouts.push(layout.clone()))
    }

    pub(crate) fn greatest_stride(&self) -> u32 {
        let stride = |layout: &Layout| match layout.shape {
            LayoutShape::Array { stride, .. } | LayoutShape::Matrix { stride, .. } => stride,
            _ => 0,
        };
        self.layouts.iter().map(stride).max().unwrap_or(0)
    }
}

impl Index<LayoutId> for Layouts {
    type Output = Layout;

    fn index(&self, id: LayoutId) -> &Layout {
        &self.layouts[id]
    }
}
