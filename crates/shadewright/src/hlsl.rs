//! The options of reading HLSL.

use shadewright_driver::hlsl as inner;

use crate::ShaderModel;

/// A version of HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HlslVersion {
    /// `&&`, `||` and `?:` evaluate all their operands and work on each component.
    V2018,
    /// With templates, overloaded operators and bit-fields.
    V2021,
}

/// How the members of HLSL's buffers are packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// As DXC does for SPIR-V: std140 and std430, with vectors as close as Vulkan lets them lie.
    Vulkan,
    /// As Direct3D does.
    DirectX,
    /// Strict std140 and std430.
    OpenGl,
    /// Each member is aligned as its scalars are.
    Scalar,
}

/// A class of HLSL's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterClass {
    /// Constant buffers.
    B,
    /// What is only read.
    T,
    /// Samplers.
    S,
    /// What may be written.
    U,
}

/// How HLSL is read. The defaults are those of DXC with `-spirv`.
///
/// ```
/// # use shadewright::{HlslOptions, Module, RegisterClass, Source};
/// let text = "RWBuffer<uint> counts : register(u1); [numthreads(1, 1, 1)] void main() { counts[0] = 1; }";
/// let options = HlslOptions::new().shift(RegisterClass::U, 16, None);
/// assert!(Module::read(&Source::new("count.hlsl", text).hlsl(options)).is_ok());
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HlslOptions(pub(crate) inner::Settings);

impl HlslOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The version of the language. By default, 2021.
    pub fn version(mut self, version: HlslVersion) -> Self {
        self.0.is_2018 = version == HlslVersion::V2018;
        self
    }

    /// Whether `half` and the minimum-precision types have 16 bits, and `int16_t` and its kin exist. Off by default.
    pub fn enable_16bit_types(mut self, on: bool) -> Self {
        self.0.has_16_bit_types = on;
        self
    }

    /// How buffers are packed. By default, [`Packing::Vulkan`].
    pub fn packing(mut self, packing: Packing) -> Self {
        self.0.packing = match packing {
            Packing::Vulkan => inner::Packing::Vulkan,
            Packing::DirectX => inner::Packing::DirectX,
            Packing::OpenGl => inner::Packing::OpenGl,
            Packing::Scalar => inner::Packing::Scalar,
        };
        self
    }

    /// Adds `amount` to the registers of a class to make their bindings: in one space, or in all that have no shift of
    /// their own.
    pub fn shift(mut self, class: RegisterClass, amount: u32, space: Option<u32>) -> Self {
        self.0.shifts.push(inner::Shift { class: b"btsu"[class as usize], amount, space });
        self
    }

    /// Whether a matrix that says nothing is `row_major`. Off by default.
    pub fn row_major(mut self, on: bool) -> Self {
        self.0.is_row_major = on;
        self
    }

    /// Whether a pixel shader's `SV_Position.w` is Direct3D's, the reciprocal of Vulkan's. Off by default.
    pub fn dx_position_w(mut self, on: bool) -> Self {
        self.0.has_dx_position_w = on;
        self
    }

    /// Whether `SV_InstanceID` is Direct3D's, which starts at zero whatever the draw's first instance is. Off by default.
    pub fn dx_instance_id(mut self, on: bool) -> Self {
        self.0.has_dx_instance_id = on;
        self
    }

    /// Whether `discard` leaves a pixel running as a helper, as in Direct3D, even before SPIR-V 1.6. Off by default.
    pub fn discard_demotes(mut self, on: bool) -> Self {
        self.0.discard_demotes = on;
        self
    }

    /// The shader model that the predefined macros tell of. It limits nothing. By default, 6.8.
    pub fn shader_model(mut self, model: ShaderModel) -> Self {
        self.0.model = Some((model as u8 / 10, model as u8 % 10));
        self
    }

    /// Whether each element of an array of resources is a resource with a binding of its own. Off by default.
    pub fn flatten_resource_arrays(mut self, on: bool) -> Self {
        self.0.flattens_resource_arrays = on;
        self
    }

    /// Whether registers that become the same binding go without a warning. That suits a shader which is to be
    /// [linked](crate::link), since linking moves them apart. Off by default.
    pub fn allow_overlaps(mut self, on: bool) -> Self {
        self.0.allows_overlaps = on;
        self
    }
}
