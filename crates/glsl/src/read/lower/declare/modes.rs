//! Layout qualifiers of the shader as a whole: the entry point's modes, and defaults for the declarations that follow.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Id, Interner, Span, Symbol};
use shadewright_ir::{EntryPoint, FunctionId, GlobalId, Major, Modes, Op, Scalar, Space, Stage, Type, Value};

use super::buffers::Arrangement;
use super::layouts::LayoutItem;
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, Keyword, LayoutKey, Packing, Sites};
use crate::read::directives::Settings;
use crate::read::lower::Lowering;

/// What the declarations so far have said of the shader's interface.
#[derive(Debug)]
pub(crate) struct Interface {
    pub(crate) entry: EntryPoint,
    /// The modes that have been stated, each kind once, with whether it is of inputs.
    pub(super) stated: Vec<(LayoutItem, bool)>,
    /// Where `gl_WorkGroupSize` was first used, which fixes it.
    size_use: Option<Span>,
    pub(crate) first_derivative: Option<Span>,

    pub(super) uniform_defaults: Arrangement,
    pub(super) storage_defaults: Arrangement,
    pub(super) feedback_buffer: Option<u32>,
    pub(super) stream: Option<u32>,

    pub(crate) task_payload: Option<GlobalId>,
    /// Payloads and callable data, by their locations.
    pub(crate) ray_data: FxHashMap<(Space, u32), GlobalId>,
    /// The spaces that can have only one variable, and have it.
    pub(super) singles: Vec<(Space, Span)>,
    /// By binding, where the next atomic counter goes.
    pub(super) counter_offsets: FxHashMap<u32, u32>,
    /// By binding and offset, where each atomic counter ends.
    pub(super) counters: BTreeMap<(u32, u32), (u32, Span)>,
    pub(super) constant_ids: FxHashMap<u32, Span>,
    pub(super) block_names: FxHashMap<(Symbol, Space), Span>,
    pub(crate) block_spans: FxHashMap<Symbol, Span>,
    /// The built-in variables that have been redeclared, with their layouts.
    pub(super) redeclared: FxHashMap<Symbol, Vec<LayoutKey>>,
    /// The blocks that cannot be laid out until their arrays have sizes.
    pub(super) unplaced: Vec<(GlobalId, Arrangement)>,
}

impl Interface {
    pub(crate) fn new(settings: &Settings<'_>, names: &mut Interner) -> Self {
        let name = names.intern(settings.entry.unwrap_or("main"));
        let mut entry = EntryPoint::new(name, Span::NONE, settings.dialect.stage, FunctionId::from_index(0));
        let is_vulkan = settings.dialect.is_vulkan();
        entry.modes.set(Modes::ORIGIN_LOWER_LEFT, !is_vulkan && entry.stage == Stage::Fragment);
        let defaults =
            |packing| Arrangement { packing: if is_vulkan { packing } else { Packing::Shared }, major: Major::Column };
        Self {
            entry,
            stated: Vec::new(),
            size_use: None,
            first_derivative: None,
            uniform_defaults: defaults(Packing::Std140),
            storage_defaults: defaults(Packing::Std430),
            feedback_buffer: None,
            stream: None,
            task_payload: None,
            ray_data: Default::default(),
            singles: Vec::new(),
            counter_offsets: Default::default(),
            counters: BTreeMap::new(),
            constant_ids: Default::default(),
            block_names: Default::default(),
            block_spans: Default::default(),
            redeclared: Default::default(),
            unplaced: Vec::new(),
        }
    }

    fn stated_value(&self, key: LayoutKey) -> Option<u32> {
        self.stated.iter().find(|stated| stated.0.key == key).map(|stated| stated.0.value)
    }
}

/// Whether two items say something about the same thing, so that they must agree.
fn are_rivals(first: LayoutKey, second: LayoutKey) -> bool {
    match (first, second) {
        (LayoutKey::Primitive(_), LayoutKey::Primitive(_)) => true,
        (LayoutKey::Mode(first), LayoutKey::Mode(second)) if first != second => {
            Modes::CHOICES.iter().any(|group| group.intersects(first) && group.intersects(second))
        }
        _ => first == second,
    }
}

impl Lowering<'_> {
    /// A declaration that is only qualifiers, such as `layout(triangles) in;`.
    pub(super) fn defaults(&mut self, qualifiers: &Qualifiers, span: Span) {
        self.allow(qualifiers, Kinds::STORAGE | Kinds::LAYOUT, "a declaration without a name");
        let (site, what) = match qualifiers.storage {
            Some(Keyword::In) => (Sites::IN_DEFAULT, "all inputs"),
            Some(Keyword::Out) => (Sites::OUT_DEFAULT, "all outputs"),
            Some(Keyword::Uniform) => (Sites::UNIFORM_DEFAULT, "all uniform blocks"),
            Some(Keyword::Buffer) => (Sites::STORAGE_DEFAULT, "all buffer blocks"),
            None => (Sites::BARE, "the shader as a whole"),
            Some(_) => return self.diagnostics.error(span, "expected a declaration after the qualifiers"),
        };
        let layouts = self.layouts(qualifiers, site, what);
        let interface = &mut self.interface;
        match site {
            Sites::UNIFORM_DEFAULT => interface.uniform_defaults = interface.uniform_defaults.with(&layouts),
            Sites::STORAGE_DEFAULT => interface.storage_defaults = interface.storage_defaults.with(&layouts),
            _ => {
                interface.feedback_buffer = layouts.value(LayoutKey::FeedbackBuffer).or(interface.feedback_buffer);
                interface.stream = layouts.value(LayoutKey::Stream).or(interface.stream);
                self.note_feedback(&layouts, self.interface.feedback_buffer);
                // Within one declaration, the last of two rivals counts.
                for (position, item) in layouts.0.iter().enumerate() {
                    if !layouts.0[position + 1..].iter().take(16).any(|later| are_rivals(item.key, later.key)) {
                        self.set_mode(item, site == Sites::IN_DEFAULT);
                    }
                }
            }
        }
    }

    pub(super) fn set_mode(&mut self, item: &LayoutItem, is_input: bool) {
        use LayoutKey::*;
        if matches!(item.key, FeedbackBuffer | FeedbackOffset | FeedbackStride | Stream) {
            return;
        }
        let rival =
            self.interface.stated.iter().find(|stated| stated.1 == is_input && are_rivals(stated.0.key, item.key));
        if let Some(&(earlier, _)) = rival {
            if (earlier.key, earlier.value) != (item.key, item.value) {
                self.report(
                    Diagnostic::error(item.span, "this contradicts an earlier layout")
                        .label(earlier.span, "stated here"),
                );
            }
            return;
        }
        self.interface.stated.push((*item, is_input));
        let (entry, used) = (&mut self.interface.entry, self.interface.size_use);
        match item.key {
            Mode(modes) => entry.modes |= modes,
            OriginUpperLeft => entry.modes -= Modes::ORIGIN_LOWER_LEFT,
            Primitive(primitive) if is_input => entry.input_primitive = Some(primitive),
            Primitive(primitive) => entry.output_primitive = Some(primitive),
            LocalSize(_) | Invocations if item.value == 0 => _ = self.fail(item.span, "this must be at least 1"),
            OutputVertices | OutputPrimitives if item.value == 0 && entry.stage != Stage::Geometry => {
                _ = self.fail(item.span, "this must be at least 1")
            }
            OutputVertices => entry.output_vertices = Some(item.value),
            OutputPrimitives => entry.output_primitives = Some(item.value),
            Invocations => entry.invocations = Some(item.value),
            LocalSize(_) | LocalSizeId(_) if used.is_some() => {
                let error = Diagnostic::error(
                    item.span,
                    "the workgroup's size must be stated before `gl_WorkGroupSize` is used",
                );
                self.report(error.label(used.unwrap_or_default(), "used here"));
            }
            Location | Component | Index => _ = self.fail(item.span, "a built-in variable has no location"),
            _ => {}
        }
        self.size_waiting_arrays();
    }

    /// `gl_WorkGroupSize`.
    pub(crate) fn workgroup_size(&mut self, span: Span) -> Value {
        if !self.interface.stated.iter().any(|stated| matches!(stated.0.key, LayoutKey::LocalSize(_))) {
            self.require(Feature::ImpliedWorkgroupSize, span);
        }
        self.interface.size_use.get_or_insert(span);
        let size = self.fix_workgroup_size();
        self.b.emit(Op::Construct, Type::vector(Scalar::U32, 3), &size)
    }

    fn fix_workgroup_size(&mut self) -> [Value; 3] {
        let size = self.interface.entry.workgroup_size.unwrap_or_else(|| {
            [0, 1, 2].map(|axis| {
                let default = self.b.u32(self.interface.stated_value(LayoutKey::LocalSize(axis)).unwrap_or(1));
                let Some(id) = self.interface.stated_value(LayoutKey::LocalSizeId(axis)) else { return default };
                let constant = self.b.create(Op::SpecConstant, Type::U32, &[default], id);
                self.b.module.add_to_prelude(constant);
                constant.into()
            })
        });
        *self.interface.entry.workgroup_size.insert(size)
    }

    /// Reports what the stage must state and has not.
    pub(crate) fn settle_modes(&mut self) {
        let stage = self.dialect.stage;
        if stage.has_workgroups() {
            self.b.span = self.settings.start;
            self.fix_workgroup_size();
        }
        let entry = &self.interface.entry;
        let (has_input, has_output) = (entry.input_primitive.is_some(), entry.output_primitive.is_some());
        let missing = match stage {
            Stage::TessControl if entry.output_vertices.is_none() => "layout(vertices = 3) out;",
            Stage::TessEvaluation | Stage::Geometry if !has_input => "layout(triangles) in;",
            Stage::Geometry if !has_output => "layout(triangle_strip) out;",
            Stage::Mesh if !has_output => "layout(triangles) out;",
            Stage::Geometry | Stage::Mesh if entry.output_vertices.is_none() => "layout(max_vertices = 3) out;",
            Stage::Mesh if entry.output_primitives.is_none() => "layout(max_primitives = 1) out;",
            _ if self.interface.first_derivative.is_none() => return,
            _ if entry.modes.intersects(Modes::DERIVATIVE_GROUPS) => return,
            _ => "layout(derivative_group_quadsKHR) in;",
        };
        // After another error, the declaration may well be there.
        if !self.diagnostics.has_errors() && !self.settings.is_unlinked {
            let span = self.interface.first_derivative.unwrap_or(self.settings.start);
            self.fail(span, format!("this {} shader needs a declaration such as `{missing}`", stage.description()));
        }
    }
}
