//! Textures: their types, and their methods.

use shadewright_ir::{Dim, Format, Image, ImageOperands as With, InstId, Modes, Op, Scalar, Stage, Type, Value};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};

use super::Writer;

/// An operation on texels.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    id: InstId,
    image: Image,
    with: With,
    /// The image, the coordinate, and then any others.
    operands: &'a [Value],
    /// Where the optional operands start.
    fixed: usize,
}

impl Lookup<'_> {
    fn operand(self, flag: With) -> Option<Value> {
        Some(self.operands[self.fixed + self.with.position(flag)?])
    }

    fn gradients(&self) -> &[Value] {
        self.with.position(With::GRADIENT).map_or(&[], |at| &self.operands[self.fixed + at..][..2])
    }
}

/// The components that a texel is declared with. Direct3D 11 loads from a view only if it has the format's own.
fn channels(image: Image) -> u32 {
    match image.format.filter(|_| image.storage) {
        Some(Format::R11fG11fB10f) => 3,
        Some(format) if !format.name().starts_with("rg") => 1,
        Some(format) if !format.name().starts_with("rgb") => 2,
        _ => 4,
    }
}

impl<'a> Writer<'a> {
    pub(super) fn texture_type(&mut self, image: Image) {
        match (image.dim, image.storage) {
            (Dim::Rect, _) => self.error("HLSL has no rectangle textures"),
            (Dim::Cube, true) => self.error("HLSL has no storage images that are cubes"),
            (Dim::Cube, _) if image.arrayed => self.require(4, 1, "an array of cubes"),
            (_, true) if image.multisampled => self.require(6, 7, "a multisampled storage image"),
            _ if image.multisampled => self.require(4, 1, "a multisampled texture"),
            _ => {}
        }
        if image.storage {
            self.require(5, 0, "a storage image");
            self.writable_prefix();
        }
        self.put(match image.dim {
            Dim::D1 => "Texture1D",
            Dim::D2 | Dim::Rect | Dim::Subpass => "Texture2D",
            Dim::D3 => "Texture3D",
            Dim::Cube => "TextureCube",
            Dim::Buffer => "Buffer",
        });
        self.put(if image.multisampled { "MS" } else { "" });
        self.put(if image.arrayed { "Array<" } else { "<" });
        self.put(
            match image.format.filter(|format| image.storage && format.texel() == Scalar::F32).map(Format::name) {
                Some(name) if name.ends_with("snorm") => "snorm ",
                Some(name) if !name.ends_with('f') => "unorm ",
                _ => "",
            },
        );
        self.base_type(Type::vector(image.texel, channels(image)));
        self.put(">");
    }

    /// A sampled image's texture, and its sampler.
    pub(super) fn halves(&self, handle: Value) -> (Value, Option<Value>) {
        let module = self.module;
        match handle.as_inst().filter(|&id| module[id].op == Op::Combine).map(|id| module.operands_of(id)) {
            Some(&[texture, sampler]) => (texture, Some(sampler)),
            _ => (handle, None),
        }
    }

    /// Writes the call of a texture's method as far as its coordinate.
    fn start_lookup(&mut self, handle: Value, method: &str) {
        let (texture, sampler) = self.halves(handle);
        self.value(texture, Precedence::Postfix);
        put!(self, ".{method}(");
        if let Some(sampler) = sampler.filter(|_| method != "Load") {
            self.argument(sampler);
            self.put(", ");
        }
    }

    fn more(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.put(", ");
            self.argument(value);
        }
    }

    pub(super) fn texture_operation(&mut self, id: InstId) {
        let (module, inst, operands) = (self.module, &self.module[id], self.module.operands_of(id));
        let Some(image) = module.types.as_image(module.type_of(operands[0])) else {
            return self.call("CheckAccessFullyMapped", |this| this.argument_as(Scalar::U32, operands[0]));
        };
        let fixed = if inst.op == Op::ImageWrite { 3 } else { 2 };
        let lookup = Lookup { id, image, with: inst.image_operands(), operands, fixed };
        match inst.op {
            Op::Sample => self.sample(lookup),
            Op::Gather => self.gather(lookup),
            Op::Fetch => self.fetch(lookup),
            Op::ImageRead => self.read_texel(lookup),
            Op::ImageWrite => {
                self.texel(operands[0], operands[1], lookup.operand(With::SAMPLE));
                self.put(" = ");
                let is_whole = channels(image) == 4;
                self.value(operands[2], if is_whole { Precedence::Conditional } else { Precedence::Postfix });
                self.swizzle((0..channels(image)).filter(|_| !is_whole).collect());
            }
            Op::ImageLod => {
                self.require(4, 1, "`CalculateLevelOfDetail`");
                self.construct(
                    inst.ty,
                    ["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"],
                    |this, method| {
                        this.start_lookup(operands[0], method);
                        this.argument(operands[1]);
                        this.put(")");
                    },
                );
            }
            _ => self.measure_texture(id, image),
        }
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.module.as_const(value).is_some_and(|constant| self.module.constants.is_zero(constant))
    }

    fn has_derivatives(&self) -> bool {
        let groups = Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR;
        self.module.entry_points.iter().any(|entry| entry.stage == Stage::Fragment || entry.modes.intersects(groups))
    }

    fn sample(&mut self, lookup: Lookup<'_>) {
        let (compare, bias, level) =
            (lookup.operand(With::COMPARE), lookup.operand(With::BIAS), lookup.operand(With::LOD));
        let gradients = lookup.gradients();
        let is_implicit = level.is_none() && gradients.is_empty();
        let is_at_top = match is_implicit {
            true => !self.has_derivatives(),
            false => level.iter().chain(gradients).all(|&it| self.is_zero(it)) && !lookup.with.contains(With::MIN_LOD),
        };
        let (method, minor) = match compare {
            Some(_) if is_at_top => ("SampleCmpLevelZero", None),
            Some(_) if level.is_some() => ("SampleCmpLevel", Some(7)),
            Some(_) if !is_implicit => ("SampleCmpGrad", Some(8)),
            Some(_) if bias.is_some() => ("SampleCmpBias", Some(8)),
            Some(_) => ("SampleCmp", None),
            None if level.is_some() || is_implicit && is_at_top => ("SampleLevel", None),
            None if !is_implicit => ("SampleGrad", None),
            None if bias.is_some() => ("SampleBias", None),
            None => ("Sample", None),
        };
        if let Some(minor) = minor {
            self.require(6, minor, &format!("`{method}`"));
        }
        if lookup.image.texel.is_integer() {
            self.require(6, 7, "sampling a texture of integers");
        }
        self.start_lookup(lookup.operands[0], method);
        self.argument(lookup.operands[1]);
        self.more(compare);
        match method {
            "SampleCmpLevelZero" => {}
            "SampleLevel" if level.is_none() => self.put(", 0.0f"),
            _ => self.more(bias.into_iter().chain(level).chain(gradients.iter().copied())),
        }
        self.end_lookup(lookup, !method.contains("Level"));
    }

    /// Writes the offset, the least level and the status, as far as one of them is needed.
    fn end_lookup(&mut self, lookup: Lookup<'_>, takes_least_level: bool) {
        let least = lookup.operand(With::MIN_LOD).filter(|_| takes_least_level);
        let is_sparse = lookup.with.contains(With::SPARSE);
        let takes_offset = !matches!(lookup.image.dim, Dim::Cube | Dim::Buffer) && !lookup.image.storage;
        if least.is_some() || is_sparse {
            self.require(5, 0, "a sparse texture");
        }
        match (lookup.operand(With::OFFSET), lookup.image.axes()) {
            (Some(offset), _) => self.more([offset]),
            _ if !takes_offset || least.is_none() && !is_sparse => {}
            (None, axes) => self.put([", 0", ", int2(0, 0)", ", int3(0, 0, 0)"][axes as usize - 1]),
        }
        match least {
            None if is_sparse && takes_least_level => self.put(", 0.0f"),
            _ => self.more(least),
        }
        self.more(is_sparse.then_some(lookup.id.into()));
        self.put(")");
    }

    fn gather(&mut self, lookup: Lookup<'_>) {
        let module = self.module;
        let component = lookup.operand(With::COMPONENT).and_then(|it| module.as_u32(module.default_value(it)?.into()));
        let is_plain = lookup.operand(With::OFFSET).is_none_or(|offset| module.as_const(offset).is_some());
        let method = match component.unwrap_or(0) {
            _ if lookup.with.contains(With::COMPARE) => {
                if is_plain {
                    "GatherCmp"
                } else {
                    "GatherCmpRed"
                }
            }
            0 if is_plain => "Gather",
            component => ["GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"][component as usize % 4],
        };
        let (major, minor) = if method == "Gather" { (4, 1) } else { (5, 0) };
        self.require(major, minor, &format!("`{method}`"));
        if lookup.with.contains(With::OFFSETS) {
            self.error("writing a sparse gather with four offsets as HLSL is not supported yet");
        }
        self.start_lookup(lookup.operands[0], method);
        self.argument(lookup.operands[1]);
        self.more(lookup.operand(With::COMPARE));
        self.end_lookup(lookup, false);
    }

    fn fetch(&mut self, lookup: Lookup<'_>) {
        self.start_lookup(lookup.operands[0], "Load");
        if lookup.image.has_levels() {
            put!(self, "int{}(", lookup.image.coordinates() + 1);
            self.argument(lookup.operands[1]);
            self.put(", ");
            match lookup.operand(With::LOD) {
                Some(level) => self.argument(level),
                None => self.put("0"),
            }
            self.put(")");
        } else {
            self.argument(lookup.operands[1]);
            self.more(lookup.operand(With::SAMPLE));
        }
        self.end_lookup(lookup, false);
    }

    fn texel(&mut self, image: Value, coordinate: Value, sample: Option<Value>) {
        self.value(image, Precedence::Postfix);
        self.put(if sample.is_some() { ".sample" } else { "" });
        for index in sample.into_iter().chain([coordinate]) {
            self.put("[");
            self.argument(index);
            self.put("]");
        }
    }

    /// Writes a `texel_pointer`.
    pub(super) fn texel_place(&mut self, id: InstId) {
        let operands = self.module.operands_of(id);
        let Some(image) = self.module.types.as_image(self.module.type_of(operands[0]).pointee()) else { return };
        if channels(image) != 1 {
            self.error("in HLSL, an image needs a format of one component for atomic operations");
        }
        self.texel(operands[0], operands[1], image.multisampled.then_some(operands[2]));
    }

    /// The components that a format lacks are read as 0, 0, 0, 1.
    fn read_texel(&mut self, lookup: Lookup<'_>) {
        let count = channels(lookup.image);
        if count < 4 {
            self.base_type(Type::vector(lookup.image.texel, 4));
            self.put("(");
        }
        if lookup.with.contains(With::SPARSE) {
            self.fetch(lookup);
        } else {
            self.texel(lookup.operands[0], lookup.operands[1], lookup.operand(With::SAMPLE));
        }
        self.put([", 0, 0, 1)", ", 0, 1)", ", 1)", ""][count as usize - 1]);
    }
}
