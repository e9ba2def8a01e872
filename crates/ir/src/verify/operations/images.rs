//! The operations on images, each against the image that it is given.

use super::Site;
use crate::verify::Check;
use crate::{Dim, Image, ImageOperands as With, Length, Op, Scalar, Space, Type, TypeKind};

impl Site<'_> {
    /// The image that is the first operand, and whether it has a sampler.
    fn image(&self) -> Check<(Image, bool)> {
        self.at_least(1)?;
        match self.types.kind(self.operand_type(0)) {
            TypeKind::Image(image) => Ok((image, false)),
            TypeKind::SampledImage(image) => Ok((image, true)),
            _ => Err(self.wrong_operand(0, "an image")),
        }
    }

    pub(super) fn combine(&self) -> Check {
        self.count(2)?;
        let (image, has_sampler) = self.image()?;
        self.operand_must(0, !has_sampler && !image.storage, "an image that can take a sampler")?;
        self.operand_must(1, matches!(self.operand_type(1), Type::SAMPLER | Type::COMPARISON_SAMPLER), "a sampler")?;
        let is_sound = matches!(
            self.types.kind(self.inst.ty),
            TypeKind::SampledImage(result) if Image { depth: image.depth, ..result } == image
        );
        self.result_must(is_sound, "its image with a sampler")
    }

    /// An operation that reads or writes texels.
    pub(super) fn texels(&self) -> Check {
        let (op, with, (image, has_sampler)) = (self.inst.op, self.inst.image_operands(), self.image()?);
        let is_filtered = has_sampler && !image.multisampled;
        let (suits, wanted) = match op {
            Op::Sample => (is_filtered && image.dim != Dim::Buffer, "an image that can be sampled"),
            Op::Gather => (
                is_filtered && matches!(image.dim, Dim::D2 | Dim::Cube | Dim::Rect),
                "a sampled image of two dimensions, or a cube",
            ),
            Op::Fetch => (!image.storage && image.dim != Dim::Cube, "an image that is neither storage nor a cube"),
            _ => (image.storage && (op == Op::ImageRead || image.dim != Dim::Subpass), "a storage image"),
        };
        self.operand_must(0, suits, wanted)?;
        check_choice(op, image, with)?;
        let fixed = if op == Op::ImageWrite { 3 } else { 2 };
        self.count(fixed + with.count())?;
        let scalar = if matches!(op, Op::Sample | Op::Gather) { Scalar::F32 } else { Scalar::I32 };
        self.operand_is(1, Type::vector(scalar, image.coordinates() + u32::from(with.contains(With::PROJECT))))?;
        if image.dim == Dim::Subpass {
            let is_zero = self.module.as_const(self.operands[1]).is_some_and(|it| self.module.constants.is_zero(it));
            require!(is_zero, "a subpass input is read at the coordinate zero");
        }
        for flag in (with - With::PROJECT - With::SPARSE).iter() {
            self.optional_operand(flag, fixed + with.position(flag).unwrap_or(0), image)?;
        }
        let is_single = op == Op::Sample && with.contains(With::COMPARE) && !self.inst.ty.is_vector();
        let texel = Type::vector(image.texel, if is_single { 1 } else { 4 });
        if op == Op::ImageWrite {
            self.operand_is(2, texel).and_then(|()| self.result_is(Type::VOID))
        } else if with.contains(With::SPARSE) && self.types.kind(self.inst.ty) != TypeKind::Pair(Type::I32, texel) {
            self.result_must(false, &format!("a pair of `i32` and {}", self.quoted(texel)))
        } else if with.contains(With::SPARSE) {
            Ok(())
        } else {
            self.result_is(texel)
        }
    }

    fn optional_operand(&self, flag: With, index: usize, image: Image) -> Check {
        let offset = Type::vector(Scalar::I32, image.axes());
        match flag {
            With::SAMPLE => self.operand_is_integer(index),
            With::LOD if self.inst.op == Op::Fetch => self.operand_is_integer(index),
            With::COMPONENT => {
                self.operand_is_integer(index).and_then(|()| self.operand_is_fixed(index))?;
                let component = self.module.as_number(self.operands[index]);
                require!(component.is_none_or(|number| number.bits < 4), "the component to gather is 0 to 3");
                Ok(())
            }
            With::GRADIENT => {
                (index..index + 2).try_for_each(|at| self.operand_is(at, offset.with_component(Scalar::F32)))
            }
            With::OFFSET if self.inst.op == Op::Gather => self.operand_is(index, offset),
            With::OFFSET => self.operand_is(index, offset).and_then(|()| self.operand_is_fixed(index)),
            With::OFFSETS => {
                let is_sound = self.types.as_array(self.operand_type(index)) == Some((offset, Length::Fixed(4)));
                self.operand_must(index, is_sound, "`array<vec2<i32>, 4>`").and_then(|()| self.operand_is_fixed(index))
            }
            With::SCOPED => (index..index + 2)
                .try_for_each(|at| self.operand_is(at, Type::U32).and_then(|()| self.operand_is_fixed(at))),
            _ => self.operand_is(index, Type::F32),
        }
    }

    pub(super) fn texel_pointer(&self) -> Check {
        self.count(3)?;
        let pointer = self.operand_type(0);
        let image = self.types.as_image(pointer.pointee()).filter(|image| image.storage && image.dim != Dim::Subpass);
        let image = image.filter(|_| pointer.space() == Some(Space::Handle));
        let image = image.ok_or_else(|| self.wrong_operand(0, "a pointer to a storage image"))?;
        self.operand_is(1, Type::vector(Scalar::I32, image.coordinates()))?;
        self.operand_is_integer(2)?;
        let is_first = self.module.as_u32(self.operands[2]) == Some(0);
        require!(image.multisampled || is_first, "the sample of an image that has only one is the constant zero");
        self.result_is(Type::scalar(image.texel).pointer(Space::Texel))
    }

    pub(super) fn image_query(&self) -> Check {
        let (op, (image, has_sampler)) = (self.inst.op, self.image()?);
        let (suits, wanted) = match op {
            Op::ImageSize => (image.dim != Dim::Subpass, "an image other than a subpass input"),
            Op::ImageLevels => (image.has_levels(), "an image with levels"),
            Op::ImageSamples => (image.multisampled && image.dim != Dim::Subpass, "a multisampled image"),
            _ => (has_sampler && image.has_levels(), "a sampled image with levels"),
        };
        self.operand_must(0, suits, wanted)?;
        if op == Op::ImageLod {
            self.count(2)?;
            self.operand_is(1, Type::vector(Scalar::F32, image.axes()))?;
            return self.result_is(Type::vector(Scalar::F32, 2));
        }
        let has_level = op == Op::ImageSize && image.has_levels();
        self.count(1 + usize::from(has_level))?;
        if has_level {
            self.operand_is_integer(1)?;
        }
        let scalar = self.inst.ty.component().filter(|&scalar| scalar == Scalar::U32).unwrap_or(Scalar::I32);
        self.result_is(Type::vector(scalar, if op == Op::ImageSize { image.extents() } else { 1 }))
    }
}

/// That the optional operands suit the operation, the image and one another.
fn check_choice(op: Op, image: Image, with: With) -> Check {
    let levels = With::BIAS | With::LOD | With::GRADIENT;
    let mut allowed = match op {
        Op::Sample => levels | With::COMPARE | With::OFFSET | With::MIN_LOD | With::PROJECT | With::SPARSE,
        Op::Gather => With::COMPARE | With::COMPONENT | With::OFFSET | With::OFFSETS | With::SPARSE,
        Op::Fetch => With::LOD | With::OFFSET | With::SAMPLE | With::SPARSE,
        Op::ImageRead => With::SAMPLE | With::SCOPED | With::SPARSE,
        _ => With::SAMPLE | With::SCOPED,
    };
    let word = |flags: With| flags.iter_names().next().map_or(String::new(), |(name, _)| name.to_ascii_lowercase());
    require!(allowed.contains(with), "`{}` takes no `{}`", op.name(), word(with - allowed));
    let barred = [
        (image.dim == Dim::Cube, With::OFFSET | With::OFFSETS | With::PROJECT),
        (image.dim == Dim::D3, With::COMPARE),
        (image.dim == Dim::Subpass, With::SPARSE),
        (image.arrayed, With::PROJECT),
        (!image.multisampled, With::SAMPLE),
        (!image.has_levels(), With::BIAS | With::MIN_LOD),
        (!image.has_levels() && op == Op::Fetch, With::LOD),
    ];
    barred.into_iter().filter(|&(holds, _)| holds).for_each(|(_, flags)| allowed -= flags);
    require!(allowed.contains(with), "this image takes no `{}`", word(with - allowed));
    require!(!image.multisampled || with.contains(With::SAMPLE), "a multisampled image needs a `sample`");
    let choices = [
        levels,
        With::LOD | With::MIN_LOD,
        With::OFFSET | With::OFFSETS,
        With::COMPARE | With::COMPONENT,
        With::PROJECT | With::SPARSE,
    ];
    for choice in choices {
        let mut given = (with & choice).iter();
        if let (Some(one), Some(other)) = (given.next(), given.next()) {
            return Err(format!("`{}` cannot go with `{}`", word(other), word(one)));
        }
    }
    Ok(())
}
