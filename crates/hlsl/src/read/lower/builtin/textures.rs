//! The methods of textures, and their texels as places.

use shadewright_base::Span;
use shadewright_front::syntax::{ExprId, Name};
use shadewright_ir::{Dim, Image, ImageOperands as With, Length, Op, Scalar, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use super::Call;
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, Operand, Root, Texel};
use crate::read::lower::types::{Base, Object, Texture, Ty};
use crate::read::words::Access;

/// An operation on texels, as its arguments are read.
struct Lookup<'c> {
    texture: Texture,
    with: With,
    /// The image and the coordinate, and then the optional ones in the order of their flags.
    operands: SmallVec<[Value; 8]>,
    rest: &'c [Arg],
}

impl Lookup<'_> {
    fn add(&mut self, flag: With, value: Value) {
        self.with |= flag;
        self.operands.push(value);
    }
}

/// Direct3D's standard positions of 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel from its centre.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0], [0, 0], [4, 4], [-4, -4], [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Lowering<'_> {
    pub(super) fn texture_method(
        &mut self,
        object: Operand,
        texture: Texture,
        name: &str,
        call: Call<'_>,
    ) -> Option<Operand> {
        let (image, pointer) = (texture.image(), self.resource(object));
        let mut lookup =
            Lookup { texture, with: With::empty(), operands: smallvec![self.b.load(pointer)], rest: call.arguments };
        let (is_filtered, is_flat) = (image.has_levels(), matches!(image.dim, Dim::D2 | Dim::Cube));
        match name {
            "SubpassLoad" if image.dim == Dim::Subpass => {
                lookup.operands.push(self.b.filled(Type::I32.with_size(2), 0));
                self.optional(&mut lookup, image.multisampled, With::SAMPLE, Ty::INT)?;
                self.look_up(Op::ImageRead, lookup, texture.texel)
            }
            _ if image.dim == Dim::Subpass => Some(self.no_member(object.ty, call.segment.name)),
            "Load" if image.dim != Dim::Cube => self.load_texel(lookup),
            "GetDimensions" => self.dimensions(lookup),
            "GetSamplePosition" if image.multisampled => self.sample_position(lookup),
            "CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped" if is_filtered => {
                self.combine(&mut lookup, None, image.axes())?;
                let levels = self.b.emit(Op::ImageLod, Type::F32.with_size(2), &lookup.operands);
                lookup
                    .rest
                    .is_empty()
                    .then(|| Operand::value(Ty::FLOAT, self.b.extract(levels, name.ends_with("Unclamped").into())))
            }
            _ if is_filtered
                && let Some(kind) = name.strip_prefix("Sample")
                && is_sample_kind(kind, image) =>
            {
                self.sample(lookup, kind)
            }
            "GatherCmpGreen" | "GatherCmpBlue" | "GatherCmpAlpha" => {
                self.refuse(call.segment.name.span, "Vulkan gathers comparisons only of the first component")
            }
            "GatherCmp" | "GatherCmpRed" if is_filtered && is_flat => self.gather(lookup, None),
            "Gather" | "GatherRed" if is_filtered && is_flat => self.gather(lookup, Some(0)),
            "GatherGreen" if is_filtered && is_flat => self.gather(lookup, Some(1)),
            "GatherBlue" if is_filtered && is_flat => self.gather(lookup, Some(2)),
            "GatherAlpha" if is_filtered && is_flat => self.gather(lookup, Some(3)),
            _ => Some(self.no_member(object.ty, call.segment.name)),
        }
    }

    fn next(&mut self, lookup: &mut Lookup<'_>, ty: Ty) -> Option<Value> {
        self.argument(*lookup.rest.split_off_first()?, ty)
    }

    fn optional(&mut self, lookup: &mut Lookup<'_>, is_there: bool, flag: With, ty: Ty) -> Option<()> {
        if is_there {
            let value = self.next(lookup, ty)?;
            lookup.add(flag, value);
        }
        Some(())
    }

    /// An offset, if there is an argument for one. One of zero is left out.
    fn offset(&mut self, lookup: &mut Lookup<'_>) -> Option<()> {
        let image = lookup.texture.image();
        if image.dim != Dim::Cube && !lookup.rest.is_empty() {
            let offset = self.next(lookup, Ty::vector(Base::I32, image.axes()))?;
            if !self.b.module.as_const(offset).is_some_and(|constant| self.b.module.constants.is_zero(constant)) {
                lookup.add(With::OFFSET, offset);
            }
        }
        Some(())
    }

    /// Takes the sampler, unless the texture has its own, and the coordinate.
    fn combine(&mut self, lookup: &mut Lookup<'_>, compares: Option<bool>, coordinates: u32) -> Option<()> {
        if !lookup.texture.kind.is_combined {
            let &Arg { mut operand, span } = lookup.rest.split_off_first()?;
            if let Some(Object::Heap { .. }) = self.types.object(operand.ty) {
                let ty = self.types.add_object(Object::Sampler { comparison: compares == Some(true) });
                operand = self.cast_operand(operand, ty, span);
            }
            let Object::Sampler { comparison } = self.types.object(operand.ty)? else { return None };
            compares.is_none_or(|compares| compares == comparison).then_some(())?;
            let (pointer, image) = (self.resource(operand), Image { depth: comparison, ..lookup.texture.image() });
            let (sampler, ty) = (self.b.load(pointer), self.b.module.types.intern(TypeKind::SampledImage(image)));
            lookup.operands[0] = self.b.push(Op::Combine, ty, &[lookup.operands[0], sampler], 0).into();
        }
        let coordinate = self.next(lookup, Ty::vector(Base::F32, coordinates))?;
        lookup.operands.push(coordinate);
        Some(())
    }

    /// `kind` is what follows `Sample` in the method's name.
    fn sample(&mut self, mut lookup: Lookup<'_>, kind: &str) -> Option<Operand> {
        let (image, compares, level) =
            (lookup.texture.image(), kind.starts_with("Cmp"), kind.trim_start_matches("Cmp"));
        self.combine(&mut lookup, Some(compares), image.coordinates())?;
        self.optional(&mut lookup, compares, With::COMPARE, Ty::FLOAT)?;
        self.optional(&mut lookup, level == "Bias", With::BIAS, Ty::FLOAT)?;
        self.optional(&mut lookup, level == "Level", With::LOD, Ty::FLOAT)?;
        if level == "LevelZero" {
            lookup.add(With::LOD, self.b.filled(Type::F32, 0));
        }
        for _ in 0..2 {
            self.optional(&mut lookup, level == "Grad", With::GRADIENT, Ty::vector(Base::F32, image.axes()))?;
        }
        self.offset(&mut lookup)?;
        let is_clamped = !lookup.with.contains(With::LOD) && !lookup.rest.is_empty();
        self.optional(&mut lookup, is_clamped, With::MIN_LOD, Ty::FLOAT)?;
        let result = if compares { Ty::FLOAT } else { lookup.texture.texel };
        self.look_up(Op::Sample, lookup, result)
    }

    /// A gather of comparisons has no component.
    fn gather(&mut self, mut lookup: Lookup<'_>, component: Option<i32>) -> Option<Operand> {
        let (image, result) = (lookup.texture.image(), Ty::vector(lookup.texture.lanes.base, 4));
        self.combine(&mut lookup, Some(component.is_none()), image.coordinates())?;
        match component {
            Some(component) => lookup.add(With::COMPONENT, self.b.i32(component)),
            None => self.optional(&mut lookup, true, With::COMPARE, Ty::FLOAT)?,
        }
        if lookup.rest.len() < 4 || image.dim == Dim::Cube {
            self.offset(&mut lookup)?;
            return self.look_up(Op::Gather, lookup, result);
        }
        let offsets = self.typed(lookup.rest.split_off(..4)?, [Ty::vector(Base::I32, 2); 4])?;
        if offsets.iter().all(|&offset| self.b.module.as_const(offset).is_some()) {
            let ty = self.b.module.types.array(Type::I32.with_size(2), Length::Fixed(4));
            lookup.add(With::OFFSETS, self.b.emit(Op::Construct, ty, &offsets));
            return self.look_up(Op::Gather, lookup, result);
        }
        let mut texels = [self.error; 4];
        for (lane, offset) in offsets.into_iter().enumerate() {
            let mut single = Lookup { operands: lookup.operands.clone(), ..lookup };
            single.add(With::OFFSET, offset);
            let all = self.look_up(Op::Gather, single, result).map(|all| self.read(all))?;
            texels[lane] = self.b.extract(all, lane as u32);
        }
        Some(Operand::value(result, self.of_scalars(result.num()?.ir(), &texels)))
    }

    fn load_texel(&mut self, mut lookup: Lookup<'_>) -> Option<Operand> {
        let image = lookup.texture.image();
        let (count, has_level) = (image.coordinates(), image.has_levels());
        let position = self.next(&mut lookup, Ty::vector(Base::I32, count + u32::from(has_level)))?;
        lookup.operands.push(self.b.swizzle(position, (0..count).collect()));
        if has_level {
            lookup.add(With::LOD, self.b.extract(position, count));
        }
        let sample = if image.multisampled { Some(self.next(&mut lookup, Ty::INT)?) } else { None };
        if !image.storage && image.dim != Dim::Buffer {
            self.offset(&mut lookup)?;
        }
        // An offset that is not constant can simply be added.
        if let Some(&offset) = lookup
            .operands
            .last()
            .filter(|&&it| lookup.with.contains(With::OFFSET) && self.b.module.as_const(it).is_none())
        {
            let zero = self.b.i32(0);
            let offset = if image.arrayed {
                self.b.emit(Op::Construct, Type::I32.with_size(count), &[offset, zero])
            } else {
                offset
            };
            lookup.operands[1] = self.apply(Op::Add, &[lookup.operands[1], offset]);
            lookup.operands.pop();
            lookup.with -= With::OFFSET;
        }
        if let Some(sample) = sample {
            lookup.add(With::SAMPLE, sample);
        }
        let texel = lookup.texture.texel;
        self.look_up(if image.storage { Op::ImageRead } else { Op::Fetch }, lookup, texel)
    }

    /// Makes the operation. An argument that is left takes its status.
    fn look_up(&mut self, op: Op, lookup: Lookup<'_>, result: Ty) -> Option<Operand> {
        let is_single = op == Op::Sample && lookup.with.contains(With::COMPARE);
        let ty = Type::vector(lookup.texture.image().texel, if is_single { 1 } else { 4 });
        let texel = match *lookup.rest {
            [] => self.b.emit_with(op, ty, &lookup.operands, lookup.with.bits()),
            [status] if lookup.texture.kind.dim != Dim::Subpass => {
                let pair = self.b.module.types.intern(TypeKind::Pair(Type::I32, ty));
                let pair = self.b.emit_with(op, pair, &lookup.operands, (lookup.with | With::SPARSE).bits());
                let code = Operand::value(Ty::INT, self.b.extract(pair, 0));
                self.write_back(status, code);
                self.b.extract(pair, 1)
            }
            _ => return None,
        };
        let (count, base) = (self.types.facts(result).components as u32, Base::of(lookup.texture.image().texel));
        let lanes = Operand::value(Ty::vector(base, count), self.b.swizzle(texel, (0..count).collect()));
        Some(self.cast_operand(lanes, result, self.b.span))
    }

    fn dimensions(&mut self, mut lookup: Lookup<'_>) -> Option<Operand> {
        let (image, handle) = (lookup.texture.image(), lookup.operands[0]);
        let has_level = image.has_levels() && lookup.rest.len() == image.extents() as usize + 2;
        if image.has_levels() {
            let level = if has_level { self.next(&mut lookup, Ty::UINT)? } else { self.b.u32(0) };
            lookup.operands.push(level);
        }
        let size = self.b.emit(Op::ImageSize, Type::U32.with_size(image.extents()), &lookup.operands);
        let mut answers: SmallVec<[Value; 4]> = (0..image.extents()).map(|lane| self.lane(size, lane)).collect();
        if has_level || image.multisampled {
            answers.push(self.b.emit(if has_level { Op::ImageLevels } else { Op::ImageSamples }, Type::U32, &[handle]));
        }
        self.answer(lookup.rest, &answers)
    }

    /// Gives each `out` argument its `uint`.
    pub(super) fn answer(&mut self, targets: &[Arg], answers: &[Value]) -> Option<Operand> {
        let is_scalar = |target: &Arg| target.operand.ty.num().is_some_and(|num| num.lanes() == 1);
        (targets.len() == answers.len() && targets.iter().all(is_scalar)).then_some(())?;
        targets
            .iter()
            .zip(answers)
            .for_each(|(&target, &answer)| self.write_back(target, Operand::value(Ty::UINT, answer)));
        Some(self.void())
    }

    fn sample_position(&mut self, lookup: Lookup<'_>) -> Option<Operand> {
        let ([index], ty) = (self.typed(lookup.rest, [Ty::UINT])?, Type::F32.with_size(2));
        let positions = SAMPLE_POSITIONS.map(|position| {
            let lanes = position.map(|sixteenths| self.float(Type::F32, f64::from(sixteenths) / 16.0));
            self.b.emit(Op::Construct, ty, &lanes)
        });
        let table = self.b.module.types.array(ty, Length::Fixed(32));
        let (table, count) =
            (self.b.emit(Op::Construct, table, &positions), self.b.emit(Op::ImageSamples, Type::U32, &lookup.operands));
        let (slot, zero, end) = (self.apply(Op::Add, &[count, index]), self.b.u32(0), self.b.u32(17));
        let tests = [self.compare(Op::Less, index, count), self.compare(Op::Less, count, end)];
        let is_known = self.apply(Op::And, &tests);
        let slot = self.b.emit(Op::Select, Type::U32, &[is_known, slot, zero]);
        Some(Operand::value(Ty::vector(Base::F32, 2), self.b.emit(Op::Index, ty, &[table, slot])))
    }

    /// `texture[position]`, after any `.mips[level]` or `.sample[index]`.
    pub(crate) fn texel_at(
        &mut self,
        object: Operand,
        position: ExprId,
        layer: Option<(Name, ExprId)>,
        span: Span,
    ) -> Operand {
        let Some(Object::Texture(texture)) = self.types.object(object.ty) else { return self.invalid() };
        let (image, pointer) = (texture.image(), self.resource(object));
        let layer = match layer {
            _ if matches!(image.dim, Dim::Cube | Dim::Subpass) => {
                return self.fail(span, format!("`{}` cannot be indexed", self.type_name(object.ty)));
            }
            Some((name, id)) if self.text(name.symbol) == "mips" && image.has_levels() => self.value_as(id, Ty::INT),
            Some((name, id)) if self.text(name.symbol) == "sample" && image.multisampled => self.value_as(id, Ty::INT),
            Some((name, _)) => return self.no_member(object.ty, name),
            None => self.b.i32(0),
        };
        let (operand, ty) = (self.operand(position), Ty::vector(Base::I32, image.coordinates()));
        if operand.ty.num().is_some_and(|num| num.lanes() > image.coordinates()) {
            let message = format!(
                "`{}` is indexed by `{}`, not `{}`",
                self.type_name(object.ty),
                self.type_name(ty),
                self.type_name(operand.ty)
            );
            return self.fail(self.span_of(position), message);
        }
        let texel =
            Texel { texture: object.ty, pointer, coordinate: self.coerce(operand, ty, self.span_of(position)), layer };
        self.b.span = span;
        match texture.kind.access {
            _ if texel.coordinate == self.error || layer == self.error => self.invalid(),
            Access::Read => Operand::value(texture.texel, self.read_texel(texel)),
            _ => self.rooted(texture.texel, Root::Texel(texel)),
        }
    }

    pub(crate) fn read_texel(&mut self, texel: Texel) -> Value {
        let Some(Object::Texture(texture)) = self.types.object(texel.texture) else { return self.error };
        let (image, operands) = (texture.image(), smallvec![self.b.load(texel.pointer), texel.coordinate]);
        let mut lookup = Lookup { texture, with: With::empty(), operands, rest: &[] };
        if image.multisampled || image.has_levels() {
            lookup.add(if image.multisampled { With::SAMPLE } else { With::LOD }, texel.layer);
        }
        let read = self.look_up(if image.storage { Op::ImageRead } else { Op::Fetch }, lookup, texture.texel);
        read.map_or(self.error, |operand| self.read(operand))
    }

    pub(crate) fn write_texel(&mut self, texel: Texel, value: Value) {
        let Some(Object::Texture(texture)) = self.types.object(texel.texture) else { return };
        let (image, count) = (texture.image(), texture.lanes.lanes());
        let lanes =
            self.cast(Operand::value(texture.texel, value), Ty::vector(Base::of(image.texel), count), self.b.span);
        let zeros = (count < 4).then(|| self.b.filled(Type::vector(image.texel, 4 - count), 0));
        let four =
            zeros.map_or(lanes, |zeros| self.b.emit(Op::Construct, Type::vector(image.texel, 4), &[lanes, zeros]));
        let operands = [self.b.load(texel.pointer), texel.coordinate, four, texel.layer];
        let with = if image.multisampled { With::SAMPLE } else { With::empty() };
        self.b.push(Op::ImageWrite, Type::VOID, &operands[..3 + with.count()], with.bits());
    }
}

fn is_sample_kind(kind: &str, image: Image) -> bool {
    match kind.strip_prefix("Cmp") {
        Some(level) => {
            matches!(level, "" | "Bias" | "Level" | "LevelZero" | "Grad")
                && image.dim != Dim::D3
                && image.texel == Scalar::F32
        }
        None => matches!(kind, "" | "Bias" | "Level" | "Grad"),
    }
}
