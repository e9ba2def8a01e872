//! Sampling, reading, writing and querying images.

use shadewright_ir::{ConstKind, Dim, Flags, Image, ImageOperands, Inst, Memory, Op, Type, TypeKind, Value, semantics};
use smallvec::SmallVec;
use spirv::{Capability, GlslStd450Op as Std, ImageOperands as Mask, Op as Spv, Word};

use super::Writer;
use super::memory::coherence_scope;

/// The optional operands of an instruction of the IR.
#[derive(Clone, Copy)]
struct Given<'a> {
    flags: ImageOperands,
    values: &'a [Value],
}

impl Given<'_> {
    fn get(self, flag: ImageOperands) -> Option<Value> {
        self.flags.position(flag).map(|position| self.values[position])
    }

    fn pair(self, flag: ImageOperands) -> Option<[Value; 2]> {
        self.flags.position(flag).map(|position| [self.values[position], self.values[position + 1]])
    }
}

/// The optional operands of an instruction of SPIR-V. They are added in the order of their bits.
struct Optional {
    mask: Mask,
    ids: SmallVec<[Word; 8]>,
}

impl Optional {
    fn add(&mut self, bit: Mask, ids: &[Word]) {
        self.mask |= bit;
        self.ids.extend_from_slice(ids);
    }
}

impl Writer<'_> {
    pub(super) fn texel_operation(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let (required, values) = operands.split_at(if inst.op == Op::ImageWrite { 3 } else { 2 });
        let given = Given { flags: inst.image_operands(), values };
        let Some(image) = self.module.types.as_image(self.module.type_of(operands[0])) else {
            return self.refuse("this operation needs an image");
        };
        let mut optional = Optional { mask: Mask::NONE, ids: SmallVec::new() };
        self.level_operands(inst.op, given, &mut optional);
        self.position_operands(given, &mut optional);
        if matches!(inst.op, Op::ImageRead | Op::ImageWrite) {
            self.storage_operands(inst.op, image, operands[0], given, &mut optional);
        }
        let opcode = self.texel_opcode(inst.op, given.flags, optional.mask.intersects(Mask::LOD | Mask::GRAD));

        let is_sampled = matches!(inst.op, Op::Sample | Op::Gather);
        let handle = if is_sampled { self.value(operands[0]) } else { self.bare_image(operands[0]) };
        let mark = self.operands.len();
        self.operands.push(handle);
        self.gather(&required[1..]);
        if let Some(value) = given.get(ImageOperands::COMPARE).or(given.get(ImageOperands::COMPONENT)) {
            self.gather(&[value]);
        } else if inst.op == Op::Gather {
            let red = self.i32(0);
            self.operands.push(red);
        }
        if !optional.mask.is_empty() {
            self.operands.push(optional.mask.bits());
            self.operands.extend(optional.ids);
        }
        if inst.op == Op::ImageWrite {
            self.perform_gathered(opcode, mark);
            return 0;
        }
        let ty = self.ty(inst.ty);
        self.emit_gathered(opcode, ty, mark)
    }

    pub(super) fn image_query(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        self.require(Capability::ImageQuery);
        if inst.op == Op::ImageLod {
            return self.emit_direct(Spv::ImageQueryLod, inst.ty, operands);
        }
        let image = self.bare_image(operands[0]);
        match (inst.op, operands.get(1)) {
            (Op::ImageLevels, _) => self.emit(Spv::ImageQueryLevels, inst.ty, &[image]),
            (Op::ImageSamples, _) => self.emit(Spv::ImageQuerySamples, inst.ty, &[image]),
            (_, None) => self.emit(Spv::ImageQuerySize, inst.ty, &[image]),
            (_, Some(&level)) => {
                let level = self.value(level);
                self.emit(Spv::ImageQuerySizeLod, inst.ty, &[image, level])
            }
        }
    }

    /// An image without the sampler that it may be combined with.
    fn bare_image(&mut self, handle: Value) -> Word {
        let module = self.module;
        let (handle, id) = (self.unaliased(handle), self.value(handle));
        let TypeKind::SampledImage(image) = module.types.kind(module.type_of(handle)) else { return id };
        if self.lacks_sampler(image) {
            return id;
        }
        let ty = self.image_type(image);
        let bare = self.emit_typed(Spv::Image, ty, &[id]);
        if module.flags_of(handle).contains(Flags::NON_UNIFORM) {
            self.decorate_non_uniform(bare);
        }
        bare
    }

    fn level_operands(&mut self, op: Op, given: Given<'_>, optional: &mut Optional) {
        let (bias, level) = (given.get(ImageOperands::BIAS), given.get(ImageOperands::LOD));
        if let Some(gradient) = given.pair(ImageOperands::GRADIENT) {
            return optional.add(Mask::GRAD, &gradient.map(|value| self.value(value)));
        }
        if op == Op::Sample && (level.is_some() || !self.entry.has_derivatives) {
            // Without derivatives the level is zero, plus any bias. An explicit level takes no `MinLod`.
            let least = given.get(ImageOperands::MIN_LOD);
            let level = match (level.or(bias), least) {
                (Some(level), Some(least)) => self.standard(Std::FMax, Type::F32, &[level, least]),
                (Some(level), None) | (None, Some(level)) => self.value(level),
                (None, None) => self.filled(Type::F32, 0),
            };
            return optional.add(Mask::LOD, &[level]);
        }
        let Some(value) = level.or(bias) else { return };
        match op {
            Op::Gather => self.require(Capability::ImageGatherBiasLodAMD),
            Op::ImageRead | Op::ImageWrite => self.require(Capability::ImageReadWriteLodAMD),
            _ => {}
        }
        optional.add(if level.is_some() { Mask::LOD } else { Mask::BIAS }, &[self.value(value)]);
    }

    fn position_operands(&mut self, given: Given<'_>, optional: &mut Optional) {
        // `OpUndef` is no constant to SPIR-V, and no offset is as good as any.
        let module = self.module;
        let is_defined =
            |&value: &Value| module.as_const(value).is_none_or(|it| module.constants.kind(it) != ConstKind::Undefined);
        if let Some(offset) = given.get(ImageOperands::OFFSET).filter(is_defined) {
            let is_constant = self.module.is_specializable(offset);
            optional.add(if is_constant { Mask::CONST_OFFSET } else { Mask::OFFSET }, &[self.value(offset)]);
        }
        if let Some(offsets) = given.get(ImageOperands::OFFSETS).filter(is_defined) {
            optional.add(Mask::CONST_OFFSETS, &[self.value(offsets)]);
        }
        if optional.mask.intersects(Mask::OFFSET | Mask::CONST_OFFSETS) {
            self.require(Capability::ImageGatherExtended);
        }
        if let Some(sample) = given.get(ImageOperands::SAMPLE) {
            optional.add(Mask::SAMPLE, &[self.value(sample)]);
        }
        if let Some(least) = given.get(ImageOperands::MIN_LOD).filter(|_| !optional.mask.contains(Mask::LOD)) {
            self.require(Capability::MinLod);
            optional.add(Mask::MIN_LOD, &[self.value(least)]);
        }
    }

    fn storage_operands(&mut self, op: Op, image: Image, handle: Value, given: Given<'_>, optional: &mut Optional) {
        let module = self.module;
        let (without_format, coherence) = match op {
            Op::ImageRead => (Capability::StorageImageReadWithoutFormat, Mask::MAKE_TEXEL_VISIBLE),
            _ => (Capability::StorageImageWriteWithoutFormat, Mask::MAKE_TEXEL_AVAILABLE),
        };
        if image.format.is_none() && image.dim != Dim::Subpass {
            self.require(without_format);
        }
        if !module.vulkan_memory_model {
            return;
        }
        let load = self.unaliased(handle).as_inst().filter(|&id| module[id].op == Op::Load);
        let mut memory = load.map_or(Memory::empty(), |id| self.place(module.operands_of(id)[0]).memory);
        let mut scope = coherence_scope(memory);
        if let Some(ordering) = given.pair(ImageOperands::SCOPED) {
            scope = Some(self.known_ordering(ordering[0]));
            if self.known_ordering(ordering[1]) & semantics::VOLATILE != 0 {
                memory |= Memory::VOLATILE;
            }
        }
        if let Some(scope) = scope {
            optional.add(coherence, &[self.memory_scope(scope)]);
        }
        optional.mask.set(Mask::NON_PRIVATE_TEXEL, scope.is_some() || memory.contains(Memory::NON_PRIVATE));
        optional.mask.set(Mask::VOLATILE_TEXEL, memory.contains(Memory::VOLATILE));
    }

    fn texel_opcode(&mut self, op: Op, flags: ImageOperands, has_level: bool) -> Spv {
        use Spv::*;
        let (compares, projects) = (flags.contains(ImageOperands::COMPARE), flags.contains(ImageOperands::PROJECT));
        let (dense, sparse) = match (op, compares, has_level) {
            (Op::Sample, false, false) if projects => (ImageSampleProjImplicitLod, None),
            (Op::Sample, false, true) if projects => (ImageSampleProjExplicitLod, None),
            (Op::Sample, true, false) if projects => (ImageSampleProjDrefImplicitLod, None),
            (Op::Sample, true, true) if projects => (ImageSampleProjDrefExplicitLod, None),
            (Op::Sample, false, false) => (ImageSampleImplicitLod, Some(ImageSparseSampleImplicitLod)),
            (Op::Sample, false, true) => (ImageSampleExplicitLod, Some(ImageSparseSampleExplicitLod)),
            (Op::Sample, true, false) => (ImageSampleDrefImplicitLod, Some(ImageSparseSampleDrefImplicitLod)),
            (Op::Sample, true, true) => (ImageSampleDrefExplicitLod, Some(ImageSparseSampleDrefExplicitLod)),
            (Op::Gather, false, _) => (ImageGather, Some(ImageSparseGather)),
            (Op::Gather, true, _) => (ImageDrefGather, Some(ImageSparseDrefGather)),
            (Op::Fetch, ..) => (ImageFetch, Some(ImageSparseFetch)),
            (Op::ImageRead, ..) => (ImageRead, Some(ImageSparseRead)),
            _ => (ImageWrite, None),
        };
        if !flags.contains(ImageOperands::SPARSE) {
            return dense;
        }
        self.require(spirv::Capability::SparseResidency);
        sparse.unwrap_or_else(|| {
            self.refuse("SPIR-V has no sparse form of this operation");
            dense
        })
    }
}
