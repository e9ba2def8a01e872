//! Sampling, reading, writing and querying images.

use shadewright_ir::{Image, ImageOperands as With, Memory, Op, Scalar, Space, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};
use spirv::{ImageOperands as Mask, Op as Spv, Word};

use super::Reader;
use super::memory::coherence;
use crate::binary::{Operands, Outcome};

/// An operation on texels, as its operands are gathered.
struct Texels {
    op: Op,
    image: Image,
    with: With,
    operands: SmallVec<[Value; 8]>,
}

/// The operation, and what the opcode says of its optional operands.
fn texel_operation(op: Spv) -> Option<(Op, With)> {
    use Spv::*;
    let (none, compare, project, sparse) = (With::empty(), With::COMPARE, With::PROJECT, With::SPARSE);
    Some(match op {
        ImageSampleImplicitLod | ImageSampleExplicitLod => (Op::Sample, none),
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod => (Op::Sample, compare),
        ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => (Op::Sample, project),
        ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => (Op::Sample, project | compare),
        ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod => (Op::Sample, sparse),
        ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod => (Op::Sample, sparse | compare),
        ImageGather => (Op::Gather, With::COMPONENT),
        ImageDrefGather => (Op::Gather, compare),
        ImageSparseGather => (Op::Gather, sparse | With::COMPONENT),
        ImageSparseDrefGather => (Op::Gather, sparse | compare),
        ImageFetch => (Op::Fetch, none),
        ImageSparseFetch => (Op::Fetch, sparse),
        ImageRead => (Op::ImageRead, none),
        ImageSparseRead => (Op::ImageRead, sparse),
        _ => return None,
    })
}

impl Reader<'_> {
    /// Reads an instruction if it works on an image.
    pub(super) fn image_operation(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Option<Value>> {
        let value = match op {
            Spv::SampledImage => {
                let ((image, shape), sampler) =
                    (self.image_operand(operands.word(0)?)?, self.value(operands.word(1)?)?);
                let is_bare = matches!(self.module().types.kind(self.type_of(image)), TypeKind::Image(_));
                ensure!(is_bare, "giving a combined image another sampler is not supported");
                ensure!(
                    matches!(self.type_of(sampler), Type::SAMPLER | Type::COMPARISON_SAMPLER),
                    "the sampler is not one"
                );
                let ty = self.builder.module.types.intern(TypeKind::SampledImage(shape));
                self.op(Op::Combine, ty, &[image, sampler])?
            }
            // What needs no sampler ignores one.
            Spv::Image => {
                let (handle, _) = self.image_operand(operands.word(0)?)?;
                self.made_by(handle, Op::Combine).map_or(handle, |id| self.module().operands_of(id)[0])
            }
            Spv::ImageQuerySize | Spv::ImageQuerySizeLod => self.query(Op::ImageSize, ty, operands)?,
            Spv::ImageQueryLevels => self.query(Op::ImageLevels, ty, operands)?,
            Spv::ImageQuerySamples => self.query(Op::ImageSamples, ty, operands)?,
            Spv::ImageQueryLod => {
                let (handle, image) = self.image_operand(operands.word(0)?)?;
                let coordinate = self.lanes(operands.word(1)?, Scalar::F32, image.axes())?;
                self.op(Op::ImageLod, Type::vector(Scalar::F32, 2), &[handle, coordinate])?
            }
            _ if let Some((op, with)) = texel_operation(op) => self.read_texels(op, with, ty, operands)?,
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    fn image_operand(&mut self, id: Word) -> Outcome<(Value, Image)> {
        let handle = self.value(id)?;
        let Some(image) = self.module().types.as_image(self.type_of(handle)) else { fail!("%{id} is not an image") };
        Ok((handle, image))
    }

    /// The first components of an operand, which may have more.
    fn lanes(&mut self, id: Word, scalar: Scalar, count: u32) -> Outcome<Value> {
        let value = self.value(id)?;
        let value = self.first_lanes(value, count)?;
        self.cast(value, scalar)
    }

    fn query(&mut self, op: Op, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        ensure!(ty.component().is_some_and(Scalar::is_integer), "the result is not of integers");
        let (operands, scalar) = (self.value_list(operands.0)?, ty.component().filter(|&it| it == Scalar::U32));
        self.op(op, ty.with_component(scalar.unwrap_or(Scalar::I32)), &operands)
    }

    /// Takes in the image and the coordinate.
    fn texels(&mut self, op: Op, with: With, operands: Operands<'_>) -> Outcome<Texels> {
        let [handle, coordinate] = operands.first()?;
        let ((handle, image), is_sampled) = (self.image_operand(handle)?, matches!(op, Op::Sample | Op::Gather));
        let count = image.coordinates() + u32::from(with.contains(With::PROJECT));
        let coordinate = self.lanes(coordinate, if is_sampled { Scalar::F32 } else { Scalar::I32 }, count)?;
        Ok(Texels { op, image, with, operands: smallvec![handle, coordinate] })
    }

    fn read_texels(&mut self, op: Op, with: With, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let (mut texels, mut rest) = (self.texels(op, with, operands)?, operands.skip(2));
        if with.intersects(With::COMPARE | With::COMPONENT) {
            let scalar = if with.contains(With::COMPARE) { Scalar::F32 } else { Scalar::I32 };
            texels.operands.push(self.lanes(rest.word(0)?, scalar, 1)?);
            rest = rest.skip(1);
        }
        self.optional_operands(&mut texels, rest)?;
        let is_single = op == Op::Sample && with.contains(With::COMPARE);
        let texel = Type::vector(texels.image.texel, if is_single { 1 } else { 4 });
        if !with.contains(With::SPARSE) {
            let value = self.op_with(op, texel, &texels.operands, texels.with.bits())?;
            return self.first_lanes(value, ty.rows());
        }
        let pair = self.builder.module.types.intern(TypeKind::Pair(Type::I32, texel));
        let pair = self.op_with(op, pair, &texels.operands, texels.with.bits())?;
        self.build(ty, |this, index, part| {
            let half = this.extract(pair, index)?;
            let half = this.first_lanes(half, part.rows())?;
            this.conform(half, part)
        })
    }

    pub(super) fn image_write(&mut self, operands: Operands<'_>) -> Outcome {
        let mut texels = self.texels(Op::ImageWrite, With::empty(), operands)?;
        let texel = self.value(operands.word(2)?)?;
        let texel = self.cast(texel, texels.image.texel)?;
        // The format has no use for the components that are added.
        let last = self.type_of(texel).rows() - 1;
        texels.operands.push(self.swizzle(texel, (0..4).map(|lane| lane.min(last)).collect())?);
        self.optional_operands(&mut texels, operands.skip(3))?;
        self.op_with(Op::ImageWrite, Type::VOID, &texels.operands, texels.with.bits()).map(drop)
    }

    /// SPIR-V and the IR list these in the same order.
    fn optional_operands(&mut self, texels: &mut Texels, operands: Operands<'_>) -> Outcome {
        let (mask, mut ids) = (Mask::from_bits_retain(operands.get(0).unwrap_or(0)), operands.skip(1));
        let mut next = || {
            let id = ids.word(0);
            ids = ids.skip(1);
            id
        };
        let (image, mut memory) = (texels.image, Memory::empty());
        if texels.op == Op::Fetch && image.has_levels() && !mask.contains(Mask::LOD) {
            texels.with |= With::LOD;
            texels.operands.push(self.builder.i32(0));
        }
        for bit in (0..Word::BITS).map(|shift| Mask::from_bits_retain(1 << shift)).filter(|&bit| mask.contains(bit)) {
            let (flag, value) = match bit {
                Mask::BIAS => (With::BIAS, self.lanes(next()?, Scalar::F32, 1)?),
                Mask::LOD if texels.op != Op::Fetch => (With::LOD, self.lanes(next()?, Scalar::F32, 1)?),
                Mask::LOD if image.has_levels() => (With::LOD, self.lanes(next()?, Scalar::I32, 1)?),
                Mask::GRAD => {
                    texels.operands.push(self.lanes(next()?, Scalar::F32, image.axes())?);
                    (With::GRADIENT, self.lanes(next()?, Scalar::F32, image.axes())?)
                }
                Mask::CONST_OFFSET | Mask::OFFSET => (With::OFFSET, self.lanes(next()?, Scalar::I32, image.axes())?),
                Mask::CONST_OFFSETS => (With::OFFSETS, self.value(next()?)?),
                Mask::SAMPLE => (With::SAMPLE, self.lanes(next()?, Scalar::I32, 1)?),
                Mask::MIN_LOD => (With::MIN_LOD, self.lanes(next()?, Scalar::F32, 1)?),
                _ => {
                    memory |= match bit {
                        Mask::LOD => next().map(|_| Memory::empty())?,
                        Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => coherence(self.constant_u32(next()?)?),
                        Mask::NON_PRIVATE_TEXEL if memory.is_empty() => Memory::NON_PRIVATE,
                        Mask::VOLATILE_TEXEL => Memory::VOLATILE,
                        Mask::NON_PRIVATE_TEXEL | Mask::NONTEMPORAL => Memory::empty(),
                        Mask::SIGN_EXTEND if image.texel.is_signed() => Memory::empty(),
                        Mask::ZERO_EXTEND if image.texel.is_unsigned() => Memory::empty(),
                        _ => fail!("the image operand {:#x} is not supported here", bit.bits()),
                    };
                    continue;
                }
            };
            texels.with |= flag;
            texels.operands.push(value);
        }
        if let Some(load) = self.made_by(texels.operands[0], Op::Load).filter(|_| image.storage) {
            self.qualify(self.module().operands_of(load)[0], memory);
        }
        Ok(())
    }

    pub(super) fn texel_pointer(&mut self, id: Word, operands: Operands<'_>) -> Outcome<Value> {
        let (pointer, [coordinate, sample]) = (self.pointer(id)?, operands.first()?);
        let Some(image) = self.module().types.as_image(self.type_of(pointer).pointee()) else {
            fail!("%{id} does not point to an image");
        };
        let coordinate = self.lanes(coordinate, Scalar::I32, image.coordinates())?;
        let sample = if image.multisampled { self.lanes(sample, Scalar::I32, 1)? } else { self.builder.i32(0) };
        self.op(Op::TexelPointer, Type::scalar(image.texel).pointer(Space::Texel), &[pointer, coordinate, sample])
    }
}
