//! Image types, and the optional operands of operations on them.

use crate::Scalar;
use crate::keywords::keywords;

keywords! {
    pub enum Dim {
        D1 = "d1", D2 = "d2", D3 = "d3", Cube = "cube", Rect = "rect", Buffer = "buffer", Subpass = "subpass",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: Dim,
    /// What reading a texel yields.
    pub texel: Scalar,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether the source declared it for depth comparison.
    pub depth: bool,
    /// Read and written without a sampler, as subpass inputs are too.
    pub storage: bool,
    pub format: Option<Format>,
}

impl Image {
    /// Whether its format is one component of 32 or 64 bits.
    pub fn suits_atomics(self) -> bool {
        use Format::{R32f, R32i, R32ui, R64i, R64ui};
        matches!(self.format, Some(R32f | R32i | R32ui | R64i | R64ui))
    }

    /// The components of a direction in the image: of a gradient or an offset.
    pub const fn axes(self) -> u32 {
        match self.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 | Dim::Rect | Dim::Subpass => 2,
            Dim::D3 | Dim::Cube => 3,
        }
    }

    /// The components of a coordinate, with the layer. A storage cube has its face and layer in one.
    pub const fn coordinates(self) -> u32 {
        self.axes() + (self.arrayed && !(self.storage && matches!(self.dim, Dim::Cube))) as u32
    }

    /// The components of the image's size, with the number of layers.
    pub const fn extents(self) -> u32 {
        self.axes() - matches!(self.dim, Dim::Cube) as u32 + self.arrayed as u32
    }

    /// Whether it can have several levels of detail.
    pub const fn has_levels(self) -> bool {
        !self.storage && !self.multisampled && !matches!(self.dim, Dim::Rect | Dim::Buffer)
    }
}

keywords! {
    /// The format of a storage image, named as in GLSL.
    pub enum Format {
        Rgba32f = "rgba32f", Rgba16f = "rgba16f", Rg32f = "rg32f", Rg16f = "rg16f", R11fG11fB10f = "r11f_g11f_b10f",
        R32f = "r32f", R16f = "r16f", Rgba16 = "rgba16", Rgb10A2 = "rgb10_a2", Rgba8 = "rgba8", Rg16 = "rg16",
        Rg8 = "rg8", R16 = "r16", R8 = "r8", Rgba16Snorm = "rgba16_snorm", Rgba8Snorm = "rgba8_snorm",
        Rg16Snorm = "rg16_snorm", Rg8Snorm = "rg8_snorm", R16Snorm = "r16_snorm", R8Snorm = "r8_snorm",
        Rgba32i = "rgba32i", Rgba16i = "rgba16i", Rgba8i = "rgba8i", Rg32i = "rg32i", Rg16i = "rg16i", Rg8i = "rg8i",
        R32i = "r32i", R16i = "r16i", R8i = "r8i", R64i = "r64i",
        Rgba32ui = "rgba32ui", Rgba16ui = "rgba16ui", Rgb10A2ui = "rgb10_a2ui", Rgba8ui = "rgba8ui", Rg32ui = "rg32ui",
        Rg16ui = "rg16ui", Rg8ui = "rg8ui", R32ui = "r32ui", R16ui = "r16ui", R8ui = "r8ui", R64ui = "r64ui",
    }
}

impl Format {
    /// What reading a texel of this format yields.
    pub fn texel(self) -> Scalar {
        match self {
            Self::R64i => Scalar::I64,
            Self::R64ui => Scalar::U64,
            _ if self < Self::Rgba32i => Scalar::F32,
            _ if self < Self::Rgba32ui => Scalar::I32,
            _ => Scalar::U32,
        }
    }
}

bitflags::bitflags! {
    /// The immediate of an image operation. Each flag but the last two adds operands, in this order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ImageOperands: u32 {
        /// The depth to compare with.
        const COMPARE = 1 << 0;
        /// Which component to gather: a constant.
        const COMPONENT = 1 << 1;
        const BIAS = 1 << 2;
        const LOD = 1 << 3;
        /// Two operands: the derivatives in x and in y.
        const GRADIENT = 1 << 4;
        /// In texels. Only a gather takes one that is not constant.
        const OFFSET = 1 << 5;
        /// A constant array of four offsets, for a gather.
        const OFFSETS = 1 << 6;
        const SAMPLE = 1 << 7;
        const MIN_LOD = 1 << 8;
        /// Two constants: a memory scope and semantics, as for an atomic.
        const SCOPED = 1 << 9;
        /// The coordinate has one more component, which divides the others and the depth to compare with.
        const PROJECT = 1 << 10;
        /// The result is a pair: a residency code (`i32`), and the texel.
        const SPARSE = 1 << 11;
    }
}

impl ImageOperands {
    /// How many operands the flags add.
    pub fn count(self) -> usize {
        let doubles = self & (Self::GRADIENT | Self::SCOPED);
        ((self - Self::PROJECT - Self::SPARSE).bits().count_ones() + doubles.bits().count_ones()) as usize
    }

    /// Where the operand of `flag` stands among the optional ones, if it is there.
    pub fn position(self, flag: Self) -> Option<usize> {
        self.contains(flag).then(|| Self::from_bits_retain(self.bits() & (flag.bits() - 1)).count())
    }
}
