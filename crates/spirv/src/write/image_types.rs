//! Declares image types, with the capabilities that their shapes and formats need.

use shadewright_ir::{Dim, Format, Image, Type};
use spirv::{Capability, ImageFormat, Op as Spv, Word};

use super::Writer;

impl Writer<'_> {
    /// From SPIR-V 1.6, a texel buffer cannot be combined with a sampler, which it never uses.
    pub(super) fn lacks_sampler(&self, image: Image) -> bool {
        image.dim == Dim::Buffer && self.is_at_least(6)
    }

    pub(super) fn image_type(&mut self, image: Image) -> Word {
        if let Some(&known) = self.types.images.get(&image) {
            return known;
        }
        self.require_image(image);
        let dim = match image.dim {
            Dim::D1 => spirv::Dim::Dim1D,
            Dim::D2 => spirv::Dim::Dim2D,
            Dim::D3 => spirv::Dim::Dim3D,
            Dim::Cube => spirv::Dim::DimCube,
            Dim::Rect => spirv::Dim::DimRect,
            Dim::Buffer => spirv::Dim::DimBuffer,
            Dim::Subpass => spirv::Dim::DimSubpassData,
        };
        let operands = [
            self.ty(Type::scalar(image.texel)),
            dim as Word,
            image.depth.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            if image.storage { 2 } else { 1 },
            image.format.map_or(ImageFormat::Unknown, format) as Word,
        ];
        let id = self.declare_type(Spv::TypeImage, &operands);
        self.types.images.insert(image, id);
        id
    }

    fn require_image(&mut self, image: Image) {
        use Capability::*;
        let by_use = |sampled, storage| if image.storage { storage } else { sampled };
        match image.dim {
            Dim::D1 => self.require(by_use(Sampled1D, Image1D)),
            Dim::Buffer => self.require(by_use(SampledBuffer, ImageBuffer)),
            Dim::Cube if image.arrayed => self.require(by_use(SampledCubeArray, ImageCubeArray)),
            Dim::Subpass => self.require(InputAttachment),
            Dim::Rect if self.options.is_for_opengl => self.require(by_use(SampledRect, ImageRect)),
            Dim::Rect => _ = self.refuse("Vulkan has no rectangle textures"),
            _ if image.storage && image.multisampled => {
                self.require(StorageImageMultisample);
                if image.arrayed {
                    self.require(ImageMSArray);
                }
            }
            _ => {}
        }
        match image.texel.bits() {
            32 => {}
            64 if image.texel.is_integer() => self.require(Int64ImageEXT),
            _ => _ = self.refuse(format!("Vulkan has no images with texels of `{}`", image.texel.name())),
        }
        if image.format.is_some_and(is_extended) {
            self.require(StorageImageExtendedFormats);
        }
    }
}

fn is_extended(format: Format) -> bool {
    use Format::*;
    let is_float_basic = matches!(format, Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm);
    let is_integer_basic = matches!(format, Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui | Rgba8ui | R32ui);
    !is_float_basic && !is_integer_basic && !matches!(format, R64i | R64ui)
}

fn format(format: Format) -> ImageFormat {
    macro_rules! namesakes {
        ($($name:ident)*) => {
            match format {
                $(Format::$name => ImageFormat::$name,)*
                Format::Rgb10A2ui => ImageFormat::Rgb10a2ui,
            }
        };
    }
    namesakes! {
        Rgba32f Rgba16f Rg32f Rg16f R11fG11fB10f R32f R16f Rgba16 Rgb10A2 Rgba8 Rg16 Rg8 R16 R8 Rgba16Snorm Rgba8Snorm
        Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i Rg32i Rg16i Rg8i R32i R16i R8i R64i Rgba32ui Rgba16ui
        Rgba8ui Rg32ui Rg16ui Rg8ui R32ui R16ui R8ui R64ui
    }
}
