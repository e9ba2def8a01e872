//! Declares image types, with the capabilities that their shapes and formats need.

use shadewright_ir::{Dim, Format, Image, Type};
use spirv::{Capability, ImageFormat, Op as Spv, Word};

use super::Writer;
use crate::spelling;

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
        let operands = [
            self.ty(Type::scalar(image.texel)),
            spelling::dim(image.dim) as Word,
            image.depth.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            if image.storage { 2 } else { 1 },
            image.format.map_or(ImageFormat::Unknown, spelling::format) as Word,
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
