//! Lookups in textures, and queries of them.

use shadewright_ir::{
    ConstKind, Dim, Flags, Image, ImageOperands as With, InstId, Module, Number, Op, Scalar, Swizzle, Type, Value,
};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};
use smallvec::{SmallVec, smallvec};

use super::Writer;

/// A value or, if the swizzle is not empty, some of its components.
type Piece = (Value, Swizzle);

/// WGSL takes the layer apart from the rest of a coordinate.
pub(super) struct Coordinate {
    pieces: SmallVec<[Piece; 3]>,
    layer: Piece,
}

impl Coordinate {
    /// That of an operation on an array texture.
    pub(super) fn of_layered(module: &Module, id: InstId) -> Option<Self> {
        let (image, whole) = (image_of(module, id)?, module.operands_of(id)[1]);
        (image.arrayed && image.coordinates() > image.axes()).then_some(())?;
        let maker = whole.as_inst().filter(|&id| module.origins[id].name.is_none() && !module.is_specializable(whole));
        let (vector, lanes): Piece = match maker.map(|id| (module[id], module.operands_of(id))) {
            Some((inst, &[ref rest @ .., last])) if inst.op == Op::Construct && module.type_of(last).is_scalar() => {
                let pieces = rest.iter().map(|&piece| (piece, Swizzle::EMPTY)).collect();
                return Some(Self { pieces, layer: (last, Swizzle::EMPTY) });
            }
            Some((inst, &[vector])) if inst.op == Op::Swizzle => (vector, inst.swizzle()),
            _ => (whole, (0..image.coordinates()).collect()),
        };
        let layer = (vector, Swizzle::EMPTY.with(lanes.get(image.axes())));
        Some(Self { pieces: smallvec![(vector, lanes.components().take(image.axes() as usize).collect())], layer })
    }

    pub(super) fn values(self) -> impl Iterator<Item = Value> {
        self.pieces.into_iter().chain([self.layer]).map(|piece| piece.0)
    }
}

/// The texture and any sampler of an operation.
fn handles(module: &Module, id: InstId) -> &[Value] {
    let mut handles = &module.operands_of(id)[..1];
    while let Some(maker) =
        handles[0].as_inst().filter(|&it| matches!(module[it].op, Op::Let | Op::Combine) && handles.len() == 1)
    {
        handles = module.operands_of(maker);
    }
    handles
}

fn image_of(module: &Module, id: InstId) -> Option<Image> {
    module.types.as_image(module.type_of(handles(module, id)[0]))
}

/// An operation on texels, with its operands sorted out.
struct Lookup<'a> {
    op: Op,
    image: Image,
    with: With,
    is_external: bool,
    optional: &'a [Value],
}

impl Lookup<'_> {
    fn get(&self, flag: With) -> Option<Value> {
        Some(self.optional[self.with.position(flag)?])
    }

    fn gradients(&self) -> &[Value] {
        self.with.position(With::GRADIENT).map_or(&[], |at| &self.optional[at..at + 2])
    }

    /// Whether WGSL gives one number, where the IR has a texel.
    fn gives_depth(&self) -> bool {
        self.image.depth && !self.image.storage && self.op != Op::Gather && !self.with.contains(With::COMPARE)
    }
}

impl<'a> Writer<'a> {
    fn describe(&self, id: InstId) -> Option<Lookup<'a>> {
        let (module, inst) = (self.module, &self.module[id]);
        let optional = &module.operands_of(id)[if inst.op == Op::ImageWrite { 3 } else { 2 }..];
        let is_external = inst.flags.contains(Flags::EXTERNAL);
        Some(Lookup { op: inst.op, image: image_of(module, id)?, with: inst.image_operands(), is_external, optional })
    }

    pub(super) fn lookup(&mut self, id: InstId) {
        let Some(lookup) = self.describe(id) else { return };
        if !lookup.gives_depth() {
            return self.lookup_call(id, &lookup);
        }
        self.construct(self.module[id].ty, [()], |this, ()| {
            this.lookup_call(id, &lookup);
            this.put(", 0.0, 0.0, 1.0");
        });
    }

    /// Writes a part of an operation's result, if WGSL has a function for just that part.
    pub(super) fn part_of_lookup(&mut self, part: InstId, whole: Value) -> bool {
        let (module, inst) = (self.module, &self.module[part]);
        let inline = [Op::Sample, Op::Fetch, Op::ImageSize].into_iter().find_map(|op| self.plan.inline(whole, op));
        let Some((id, image)) = inline.and_then(|id| Some((id, image_of(module, id)?))) else { return false };
        let lanes = if inst.op == Op::Extract { Swizzle::EMPTY.with(inst.immediate) } else { inst.swizzle() };
        let sides = image.extents() - u32::from(image.arrayed);
        if module[id].op != Op::ImageSize {
            let lookup = self.describe(id).filter(|lookup| lookup.gives_depth() && lanes.is_identity(1));
            return lookup.map(|lookup| self.lookup_call(id, &lookup)).is_some();
        }
        if image.arrayed && lanes.components().all(|lane| lane < sides) {
            self.converted(Some(Scalar::U32), inst.ty, |this| {
                this.dimensions(id);
                this.swizzle(if lanes.is_identity(sides) { Swizzle::EMPTY } else { lanes });
            });
        } else if image.arrayed && lanes.len() == 1 {
            self.converted(Some(Scalar::U32), inst.ty, |this| this.ask("textureNumLayers", id));
        } else {
            return false;
        }
        true
    }

    fn is_zero(&self, value: Value) -> bool {
        self.module.as_const(value).is_some_and(|constant| self.module.constants.is_zero(constant))
    }

    /// The function for a lookup, or what WGSL lacks for it.
    fn lookup_function(&self, lookup: &Lookup<'_>) -> Result<&'static str, &'static str> {
        let (with, image) = (lookup.with, lookup.image);
        let is_flat = !with.contains(With::BIAS)
            && lookup.get(With::LOD).iter().chain(lookup.gradients()).all(|&it| self.is_zero(it));
        let is_implicit = self.has_fragments() && !with.intersects(With::LOD | With::GRADIENT);
        Ok(match lookup.op {
            _ if with.contains(With::SPARSE) => return Err("sparse textures"),
            _ if with.contains(With::MIN_LOD) => return Err("lookups with a least level of detail"),
            _ if lookup.get(With::OFFSET).is_some_and(|offset| !self.is_small_offset(offset)) => {
                return Err("texel offsets but constant ones from -8 to 7");
            }
            Op::ImageWrite => "textureStore",
            Op::Fetch | Op::ImageRead => "textureLoad",
            Op::Sample if lookup.is_external => "textureSampleBaseClampToEdge",
            Op::Gather if with.contains(With::COMPARE) => "textureGatherCompare",
            Op::Gather if image.depth && lookup.get(With::COMPONENT).is_some_and(|it| !self.is_zero(it)) => {
                return Err("components in a depth texture but the first");
            }
            Op::Gather => "textureGather",
            _ if image.texel != Scalar::F32 => return Err("sampling of integer textures; they can be fetched from"),
            _ if image.dim == Dim::D1 && with.intersects(With::BIAS | With::GRADIENT | With::OFFSET) => {
                return Err("bias, gradients or offset for one-dimensional textures");
            }
            _ if with.contains(With::COMPARE) && !is_flat => {
                return Err("depth comparison at a chosen level but the first");
            }
            _ if with.contains(With::COMPARE) && is_implicit => "textureSampleCompare",
            _ if with.contains(With::COMPARE) => "textureSampleCompareLevel",
            _ if image.depth && with.intersects(With::BIAS | With::GRADIENT) => {
                return Err("bias or gradients for depth textures");
            }
            _ if with.contains(With::GRADIENT) => "textureSampleGrad",
            _ if with.contains(With::BIAS) => "textureSampleBias",
            _ if is_implicit => "textureSample",
            _ => "textureSampleLevel",
        })
    }

    fn is_small_offset(&self, offset: Value) -> bool {
        let lanes = self.constant_lanes((offset, Swizzle::EMPTY));
        lanes.is_some_and(|lanes| lanes.iter().all(|lane| (-8..8).contains(&lane.integer())))
    }

    fn lookup_call(&mut self, id: InstId, lookup: &Lookup<'_>) {
        let (module, image) = (self.module, lookup.image);
        self.at(module.origins[id].span);
        let function = match self.lookup_function(lookup) {
            Ok(function) => function,
            Err(lack) => return self.lacks(lack),
        };
        self.call(function, |this| {
            if function == "textureGather" && !image.depth {
                put!(this, "{}, ", lookup.get(With::COMPONENT).and_then(|it| module.as_u32(it)).unwrap_or(0));
            }
            this.list(handles(module, id).iter().copied(), Self::argument);
            this.put(", ");
            this.coordinate(id, image);
            let floats = match function {
                "textureStore" => &module.operands_of(id)[2..3],
                "textureSampleGrad" => lookup.gradients(),
                _ => &[],
            };
            for value in floats.iter().copied().chain(lookup.get(With::COMPARE)).chain(lookup.get(With::BIAS)) {
                this.put(", ");
                this.argument(value);
            }
            if function == "textureSampleLevel" || lookup.op == Op::Fetch && !lookup.is_external {
                this.put(", ");
                match lookup.get(With::LOD).or(lookup.get(With::SAMPLE)) {
                    Some(level) if image.depth || lookup.op == Op::Fetch => this.whole_number((level, Swizzle::EMPTY)),
                    Some(level) => this.argument(level),
                    None => this.put(if image.depth || lookup.op == Op::Fetch { "0" } else { "0.0" }),
                }
            }
            if let Some(offset) = lookup.get(With::OFFSET).and_then(|offset| module.as_const(offset)) {
                this.put(", ");
                this.constant(offset);
            }
        });
    }

    fn coordinate(&mut self, id: InstId, image: Image) {
        let whole = self.module.operands_of(id)[1];
        let Some(Coordinate { pieces, layer }) = Coordinate::of_layered(self.module, id) else {
            return self.piece((whole, Swizzle::EMPTY));
        };
        match pieces[..] {
            [only] => self.piece(only),
            _ => self.construct(self.module.type_of(whole).with_size(image.axes()), pieces, |this, piece| {
                this.argument(piece.0)
            }),
        }
        self.put(", ");
        self.whole_number(layer);
    }

    fn constant_lanes(&self, (value, swizzle): Piece) -> Option<SmallVec<[Number; 4]>> {
        let constants = &self.module.constants;
        let all: SmallVec<[Number; 4]> =
            match constants.kind(self.module.as_const(value).filter(|_| value.as_inst().is_none())?) {
                ConstKind::Scalar(number) => smallvec![number],
                ConstKind::Composite(parts) => {
                    parts.iter().map(|&part| constants.as_number(part)).collect::<Option<_>>()?
                }
                _ => return None,
            };
        Some(if swizzle.is_empty() { all } else { swizzle.components().map(|lane| all[lane as usize]).collect() })
    }

    /// Integers may have either signedness here.
    fn piece(&mut self, (value, swizzle): Piece) {
        let ty = self.module.type_of(value);
        if let Some(lanes) = self.constant_lanes((value, swizzle)).filter(|_| swizzle.len() > 1) {
            let count = if lanes.iter().all(|&lane| lane == lanes[0]) { 1 } else { lanes.len() };
            return self.construct(ty.with_size(swizzle.len()), lanes.into_iter().take(count), Self::abstract_number);
        }
        self.bound(if swizzle.is_empty() { Precedence::Conditional } else { Precedence::Postfix }, |this| {
            if ty.component().is_some_and(Scalar::is_integer) {
                this.integer(value, None)
            } else {
                this.bare_value(value)
            }
        });
        self.swizzle(swizzle);
    }

    /// A layer or level as the integer that WGSL takes. A float is rounded, as the device would.
    fn whole_number(&mut self, piece: Piece) {
        let module = self.module;
        let is_integer = |value: Value| module.type_of(value).component().is_some_and(Scalar::is_integer);
        let converted = self.plan.inline(piece.0, Op::Convert).map(|id| module.operands_of(id)[0]);
        match (self.constant_lanes(piece).map(|lanes| lanes[0]), converted.filter(|&it| is_integer(it))) {
            (Some(number), _) if number.scalar.is_float() => put!(self, "{}", number.float().round_ties_even() as i32),
            (Some(number), _) => put!(self, "{}", number.bits as i32),
            (_, Some(integer)) => self.piece((integer, piece.1)),
            _ if is_integer(piece.0) => self.piece(piece),
            _ => self.construct(Type::I32, [piece], |this, piece| this.call("round", |this| this.piece(piece))),
        }
    }

    pub(super) fn query(&mut self, id: InstId) {
        let ty = self.module[id].ty.with_component(Scalar::U32);
        match self.module[id].op {
            Op::ImageLevels => self.ask("textureNumLevels", id),
            Op::ImageSamples => self.ask("textureNumSamples", id),
            _ if image_of(self.module, id).is_some_and(|image| image.arrayed) => {
                self.construct(ty, [()], |this, ()| {
                    this.dimensions(id);
                    this.put(", ");
                    this.ask("textureNumLayers", id);
                })
            }
            _ => self.dimensions(id),
        }
    }

    fn ask(&mut self, function: &str, id: InstId) {
        self.call(function, |this| this.argument(handles(this.module, id)[0]));
    }

    fn dimensions(&mut self, id: InstId) {
        self.call("textureDimensions", |this| {
            this.argument(handles(this.module, id)[0]);
            if let Some(&level) =
                this.module.operands_of(id).get(1).filter(|&&it| it.as_inst().is_some() || !this.is_zero(it))
            {
                this.put(", ");
                this.integer(level, None);
            }
        });
    }
}
