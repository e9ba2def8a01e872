//! What a caller can choose about the meaning of HLSL. It is here even without the reader, for the library's options.

/// How the members of buffers are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// std140 and std430, with vectors as close as Vulkan lets them lie.
    #[default]
    Vulkan,
    DirectX,
    OpenGl,
    Scalar,
}

/// What is added to the registers of a class to make bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// `b'b'`, `b't'`, `b's'` or `b'u'`.
    pub class: u8,
    pub amount: u32,
    /// `None` is every space that has no shift of its own.
    pub space: Option<u32>,
}

/// The choices that change what a source means.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether the language is HLSL 2018, not 2021.
    pub is_2018: bool,
    pub has_16_bit_types: bool,
    pub packing: Packing,
    pub shifts: Vec<Shift>,
    /// Whether a matrix that says nothing is `row_major`.
    pub is_row_major: bool,
    /// Whether a pixel shader's `SV_Position.w` is Direct3D's, the reciprocal of Vulkan's.
    pub has_dx_position_w: bool,
    /// Whether each element of an array of resources is a resource of its own.
    pub flattens_resource_arrays: bool,
    /// Whether resources that share a binding go without a warning.
    pub allows_overlaps: bool,
    /// The shader model that the predefined macros tell of, if not the newest.
    pub model: Option<(u8, u8)>,
    /// Whether `discard` makes a pixel a helper in every version of SPIR-V.
    pub discard_demotes: bool,
    /// Whether `SV_InstanceID` is Direct3D's, which does not count from the draw's first instance.
    pub has_dx_instance_id: bool,
}
