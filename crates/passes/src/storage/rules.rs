//! What a target can say about the layout of a buffer.

use shadewright_interface::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferRules {
    /// Those that a block may choose from, the best first.
    pub choices: &'static [Rules],
    pub offsets: Offsets,
    pub majors: Majors,
    pub has_bool: bool,
    /// WGSL's demands on uniforms: arrays, their elements and structs start a row of 16 bytes, and keep its rest free.
    pub demands_rows: bool,
    /// Whether a buffer that cannot be fitted is left as it is, with no error.
    pub is_optional: bool,
}

/// Where a member can state its offset. Elsewhere, gaps are filled with padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offsets {
    Nowhere,
    InBlock,
    /// Each member of any struct can state its size. That is then part of the struct's type.
    Everywhere,
}

/// Where a matrix can state its majorness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Majors {
    /// All are column-major.
    Nowhere,
    /// A block's member states it for all that is inside.
    InBlock,
    /// It is part of the type of the struct that holds the matrix.
    Everywhere,
}

impl BufferRules {
    pub const WGSL_STORAGE: Self = Self {
        choices: &[Rules::Std430],
        offsets: Offsets::Everywhere,
        majors: Majors::Nowhere,
        has_bool: false,
        demands_rows: false,
        is_optional: false,
    };
    pub const WGSL_UNIFORM: Self = Self { demands_rows: true, ..Self::WGSL_STORAGE };
    pub const HLSL_CONSTANT: Self = Self {
        choices: &[Rules::ConstantBuffer],
        offsets: Offsets::InBlock,
        majors: Majors::Everywhere,
        has_bool: true,
        ..Self::WGSL_STORAGE
    };
    pub const HLSL_STRUCTURED: Self =
        Self { choices: &[Rules::Natural], offsets: Offsets::Nowhere, is_optional: true, ..Self::HLSL_CONSTANT };

    pub const fn glsl(choices: &'static [Rules], has_offsets: bool) -> Self {
        let offsets = if has_offsets { Offsets::InBlock } else { Offsets::Nowhere };
        Self { choices, offsets, majors: Majors::InBlock, ..Self::HLSL_CONSTANT }
    }
}
