//! Qualifiers: layout, precision, memory and interpolation.

use shadewright_ir::{Dim, Flags, Io, IoFlags, Language, Memory, Module, Op, Scalar, Space, Stage, Type, TypeKind};
use shadewright_print::put;

use super::Writer;
use super::versions::Cost;
use crate::language::{Feature, GateId, Meaning, Sites, meanings_of};

const MEMORY: [(Memory, &str); 11] = [
    (Memory::COHERENT, "coherent"),
    (Memory::DEVICE_COHERENT, "devicecoherent"),
    (Memory::QUEUE_FAMILY_COHERENT, "queuefamilycoherent"),
    (Memory::WORKGROUP_COHERENT, "workgroupcoherent"),
    (Memory::SUBGROUP_COHERENT, "subgroupcoherent"),
    (Memory::SHADER_CALL_COHERENT, "shadercallcoherent"),
    (Memory::NON_PRIVATE, "nonprivate"),
    (Memory::VOLATILE, "volatile"),
    (Memory::RESTRICT, "restrict"),
    (Memory::READ_ONLY, "readonly"),
    (Memory::WRITE_ONLY, "writeonly"),
];

/// In the order that old versions demand.
const INTERPOLATION: [(IoFlags, &str); 8] = [
    (IoFlags::INVARIANT, "invariant"),
    (IoFlags::FLAT, "flat"),
    (IoFlags::NO_PERSPECTIVE, "noperspective"),
    (IoFlags::PER_PRIMITIVE, "perprimitiveEXT"),
    (IoFlags::PER_VERTEX, "pervertexEXT"),
    (IoFlags::CENTROID, "centroid"),
    (IoFlags::SAMPLE, "sample"),
    (IoFlags::PATCH, "patch"),
];

/// The items of one `layout(...)`.
pub(super) struct LayoutList {
    site: Sites,
    items: Vec<String>,
}

/// ESSL's default precisions: those that most declarations have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Precisions {
    float: Flags,
    int: Flags,
}

impl Precisions {
    pub(super) fn of(module: &Module) -> Self {
        let locals = module.insts.iter().filter(|inst| matches!(inst.op, Op::Var | Op::Param));
        let globals = module.globals.iter().filter(|global| global.io.builtin.is_none());
        let members = module.types.structs.iter().flat_map(|definition| &definition.members);
        let declarations = (locals.map(|inst| (inst.ty.pointee(), inst.flags)))
            .chain(globals.map(|global| (global.ty, global.flags)))
            .chain(members.filter(|member| member.io.builtin.is_none()).map(|member| (member.ty, member.flags)));
        let mut votes = [0i64; 2];
        for (ty, flags) in declarations {
            if let Some(scalar) = module.types.innermost(ty).component().filter(|&scalar| has_precision(scalar)) {
                votes[usize::from(scalar.is_integer())] += if flags.is_relaxed() { 1 } else { -1 };
            }
        }
        // An old fragment shader that asks for no `highp` should not need it.
        let is_old = module.language == Language::Essl(100) && module.entry_points[0].stage == Stage::Fragment;
        let [float, int] =
            votes.map(|vote| if vote > 0 || vote == 0 && is_old { Flags::MEDIUMP } else { Flags::HIGHP });
        Self { float, int }
    }
}

fn has_precision(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32)
}

fn precision_word(precision: Flags) -> &'static str {
    match precision {
        Flags::LOWP => "lowp",
        Flags::MEDIUMP => "mediump",
        _ => "highp",
    }
}

impl Writer<'_> {
    pub(super) fn default_precisions(&mut self) {
        if self.dialect.is_es() {
            put!(self, "precision {} float;\n", precision_word(self.precisions.float));
            put!(self, "precision {} int;\n", precision_word(self.precisions.int));
        }
    }

    /// Writes the precision of a declaration, unless the default says it.
    pub(super) fn precision(&mut self, ty: Type, flags: Flags) {
        let is_es = self.dialect.is_es();
        let has_meaning = is_es || self.dialect.is_vulkan() && flags.is_relaxed();
        if !has_meaning {
            return;
        }
        let ty = self.module.types.innermost(ty);
        let default = match (ty.component(), self.module.types.kind(ty)) {
            (Some(scalar), _) if !has_precision(scalar) => return,
            (Some(scalar), _) if scalar.is_float() => self.precisions.float,
            (Some(_), _) => self.precisions.int,
            (_, TypeKind::SampledImage(image)) => {
                let is_basic = matches!(image.dim, Dim::D2 | Dim::Cube) && image.texel == Scalar::F32;
                if is_basic && !(image.arrayed || image.multisampled || image.depth) {
                    Flags::LOWP
                } else {
                    Flags::empty()
                }
            }
            (_, TypeKind::Image(_) | TypeKind::Sampler { .. } | TypeKind::AtomicCounter) => Flags::empty(),
            _ => return,
        };
        let precision = if flags.is_relaxed() { flags.precision() } else { Flags::HIGHP };
        if precision != default || !is_es {
            put!(self, "{} ", precision_word(precision));
        }
    }

    /// Writes `precise` and `nonuniformEXT`.
    pub(super) fn value_qualifiers(&mut self, flags: Flags) {
        if flags.contains(Flags::PRECISE) {
            self.keyword("precise");
        }
        if flags.contains(Flags::NON_UNIFORM) && self.dialect.is_vulkan() {
            self.keyword("nonuniformEXT");
        }
    }

    pub(super) fn memory_qualifiers(&mut self, memory: Memory) {
        MEMORY.iter().filter(|row| memory.contains(row.0)).for_each(|row| self.keyword(row.1));
    }

    pub(super) fn interpolation(&mut self, mut flags: IoFlags, space: Space) {
        if space == Space::Input && !self.dialect.has(Feature::InvariantInputs) {
            flags -= IoFlags::INVARIANT;
        }
        INTERPOLATION.iter().filter(|row| flags.contains(row.0)).for_each(|row| self.keyword(row.1));
    }

    pub(super) fn layout_at(&self, site: Sites) -> LayoutList {
        LayoutList { site, items: Vec::new() }
    }

    fn layout_gate(&self, layout: &LayoutList, name: &str) -> Option<GateId> {
        let gates = meanings_of(name).iter().filter_map(|meaning| match *meaning {
            Meaning::Layout(gate, row) if row.get().sites.intersects(layout.site) => Some(gate),
            _ => None,
        });
        gates.min_by_key(|&gate| (self.cost(gate), self.dialect.opens_for_vulkan(gate)))
    }

    fn require_layout(&mut self, layout: &LayoutList, name: &str) {
        match self.layout_gate(layout, name) {
            Some(gate) => self.open_strictly(gate, || format!("the layout qualifier `{name}`")),
            None => self.error(format!("GLSL has no `{name}` for this")),
        }
    }

    pub(super) fn add_word(&mut self, layout: &mut LayoutList, name: &str) {
        self.require_layout(layout, name);
        layout.items.push(name.into());
    }

    pub(super) fn add_number(&mut self, layout: &mut LayoutList, name: &str, value: Option<u32>) {
        if let Some(value) = value {
            self.require_layout(layout, name);
            if i32::try_from(value).is_err() {
                self.error(format!("GLSL has no `{name}` as high as {value}"));
            }
            layout.items.push(format!("{name} = {value}"));
        }
    }

    /// Adds a location or binding, except in the versions whose hosts give those out by name.
    pub(super) fn add_slot(&mut self, layout: &mut LayoutList, name: &str, value: Option<u32>) {
        let cost = value.and_then(|_| self.layout_gate(layout, name)).map(|gate| self.cost(gate));
        if self.dialect.has(Feature::SlotsByExtension) || cost == Some(Cost::Nothing) {
            self.add_number(layout, name, value);
        }
    }

    pub(super) fn add_io(&mut self, layout: &mut LayoutList, io: Io) {
        self.add_slot(layout, "location", io.location.filter(|_| io.builtin.is_none()));
        self.add_number(layout, "component", io.component.filter(|&component| component > 0));
        if io.index.is_some() && io.location.is_none() && io.builtin.is_none() {
            self.error("in GLSL, an output that has an index must state its location");
        }
        self.add_number(layout, "index", io.index.filter(|&index| index > 0 || !self.dialect.is_es()));
        self.add_number(layout, "stream", io.stream.filter(|&stream| stream > 0));
        self.add_number(layout, "xfb_buffer", io.feedback_buffer);
        self.add_number(layout, "xfb_offset", io.feedback_offset);
    }

    /// Tells whether there was anything to write.
    pub(super) fn put_layout(&mut self, layout: LayoutList) -> bool {
        if !layout.items.is_empty() {
            self.require_word("layout");
            put!(self, "layout({}) ", layout.items.join(", "));
        }
        !layout.items.is_empty()
    }
}
