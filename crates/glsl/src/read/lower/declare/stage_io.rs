//! What may pass between stages, and the layout qualifiers of inputs and outputs.

use shadewright_base::{Diagnostic, Span};
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{FeedbackStride, Global, Io, IoFlags, Modes, Scalar, Space, Stage, Type, TypeKind};

use super::layouts::{LayoutItem, LayoutItems};
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{FEEDBACK_BUFFERS, Feature, Keyword, LayoutKey, Sites};
use crate::read::lower::Lowering;

fn scalar_of(kind: TypeKind) -> Option<Scalar> {
    match kind {
        TypeKind::Scalar(scalar) | TypeKind::Vector { scalar, .. } | TypeKind::Matrix { scalar, .. } => Some(scalar),
        _ => None,
    }
}

impl Lowering<'_> {
    /// An input or output that is not a block.
    pub(super) fn stage_variable(&mut self, qualifiers: &Qualifiers, global: &mut Global) {
        let (site, what) =
            if global.space == Space::Input { (Sites::IN, "an input") } else { (Sites::OUT, "an output") };
        self.check_io_qualifiers(qualifiers, global.space);
        let layouts = self.layouts(qualifiers, site, what);
        global.io = self.stage_io(qualifiers, &layouts, global.space, None);
        let ty = self.per_vertex_element(global);
        if matches!(qualifiers.storage, Some(Keyword::Attribute | Keyword::Varying))
            && !self.dialect.has(Feature::InAndOut)
        {
            let element = self.b.module.types.innermost(ty);
            if element != Type::ERROR && element.component() != Some(Scalar::F32) {
                self.fail(global.span, "an `attribute` or `varying` must be made of floats");
                return;
            }
        }
        self.check_io_type(ty, global.io.flags, global.space, global.span);
    }

    /// The type that each vertex has, which is the variable's own unless the stage sees several vertices at once.
    pub(super) fn per_vertex_element(&mut self, global: &Global) -> Type {
        if !is_per_vertex_array(self.dialect.stage, global.space, global.io.flags) || global.ty == Type::ERROR {
            return global.ty;
        }
        self.b.module.types.as_array(global.ty).map(|array| array.0).unwrap_or_else(|| {
            let error = Diagnostic::error(global.span, "this must be an array, with an element for each vertex");
            self.report(if global.name.is_some() {
                error.fix("make it one", global.span.after(), "[]")
            } else {
                error
            });
            Type::ERROR
        })
    }

    pub(super) fn check_io_qualifiers(&mut self, qualifiers: &Qualifiers, space: Space) {
        let (stage, is_input) = (self.dialect.stage, space == Space::Input);
        let mut allowed = Kinds::STORAGE | Kinds::LAYOUT | Kinds::VALUE;
        // Vertex inputs and fragment outputs are not passed between stages.
        let is_varying = stage != if is_input { Stage::Vertex } else { Stage::Fragment };
        allowed.set(Kinds::INTERPOLATION | Kinds::SAMPLING, is_varying);
        allowed.set(Kinds::INVARIANT, !is_input || is_varying && self.dialect.has(Feature::InvariantInputs));
        allowed.set(Kinds::PATCH, stage == if is_input { Stage::TessEvaluation } else { Stage::TessControl });
        allowed.set(Kinds::PER_PRIMITIVE, stage == if is_input { Stage::Fragment } else { Stage::Mesh });
        if qualifiers.io.contains(IoFlags::PER_VERTEX) && !(is_input && stage == Stage::Fragment) {
            allowed -= Kinds::INTERPOLATION;
        }
        if !allowed.contains(qualifiers.kinds) {
            let what =
                format!("{} of {} shaders", if is_input { "an input" } else { "an output" }, stage.description());
            self.allow(qualifiers, allowed, &what);
        }
    }

    /// `block` is that of the block, for a member of one.
    pub(super) fn stage_io(
        &mut self,
        qualifiers: &Qualifiers,
        layouts: &LayoutItems,
        space: Space,
        block: Option<&Io>,
    ) -> Io {
        let mut io = Io {
            flags: qualifiers.io,
            location: layouts.value(LayoutKey::Location),
            component: layouts.value(LayoutKey::Component),
            index: layouts.value(LayoutKey::Index),
            feedback_offset: layouts.value(LayoutKey::FeedbackOffset),
            ..Io::default()
        };
        if space != Space::Output {
            return io;
        }
        if let Some(item) = layouts.item(LayoutKey::Index).filter(|_| io.location.is_none()) {
            self.fail(item.span, "`index` needs a `location` beside it");
        }
        let inherited =
            block.map_or((self.interface.feedback_buffer, self.interface.stream), |io| (io.feedback_buffer, io.stream));
        let stated = [LayoutKey::FeedbackBuffer, LayoutKey::Stream].map(|key| layouts.item(key));
        for (item, inherited) in stated.into_iter().zip([inherited.0, inherited.1]).filter(|_| block.is_some()) {
            if let Some(item) = item.filter(|item| item.value != inherited.unwrap_or(0)) {
                self.fail(item.span, "a member cannot differ from its block in this");
            }
        }
        let buffer = stated[0].map(|item| item.value).or(inherited.0);
        self.note_feedback(layouts, buffer);
        if block.is_none() {
            (io.feedback_buffer, io.stream) = (buffer, stated[1].map(|item| item.value).or(inherited.1));
        }
        io
    }

    /// Any `xfb_` qualifier makes the shader one that captures.
    pub(super) fn note_feedback(&mut self, layouts: &LayoutItems, buffer: Option<u32>) {
        let is_past = |item: &&LayoutItem| item.value >= FEEDBACK_BUFFERS && !self.dialect.is_vulkan();
        if let Some(item) = layouts.item(LayoutKey::FeedbackBuffer).filter(is_past) {
            self.fail(item.span, format!("there are only {FEEDBACK_BUFFERS} transform feedback buffers"));
        }
        let entry = &mut self.interface.entry;
        for item in &layouts.0 {
            if matches!(item.key, LayoutKey::FeedbackBuffer | LayoutKey::FeedbackOffset | LayoutKey::FeedbackStride) {
                entry.modes |= Modes::TRANSFORM_FEEDBACK;
            }
            if item.key == LayoutKey::FeedbackStride {
                entry.feedback_strides.push(FeedbackStride {
                    buffer: buffer.unwrap_or(0),
                    stride: item.value,
                    span: item.span,
                });
            }
        }
    }

    pub(super) fn check_io_type(&mut self, ty: Type, flags: IoFlags, space: Space, span: Span) {
        let types = &self.b.module.types;
        let (stage, element) = (self.dialect.stage, types.innermost(ty));
        let (is_array, is_struct) = (ty != element, types.as_struct(element).is_some());
        let is_nested = types.depth(ty) > 1;
        let has = |wanted: fn(Scalar) -> bool| self.holds(ty, |kind| scalar_of(kind).is_some_and(wanted));
        let needs_flat = !flags.intersects(IoFlags::FLAT | IoFlags::PER_VERTEX)
            && has(|scalar| scalar.is_integer() || scalar == Scalar::F64);
        let mistake = match (stage, space) {
            _ if has(|scalar| scalar == Scalar::Bool) => Err("an input or output cannot hold a `bool`"),
            _ if types.is_opaque(ty) => Err("an input or output cannot hold an opaque type"),
            (Stage::Vertex, Space::Input) if is_struct => Err("a vertex input cannot be a struct"),
            (Stage::Vertex, Space::Input) if is_array => Ok(Feature::VertexInputArrays),
            (Stage::Vertex, Space::Input) if element.component() == Some(Scalar::F64) => {
                Ok(Feature::DoubleVertexInputs)
            }
            (Stage::Fragment, Space::Output) if is_struct || element.is_matrix() => {
                Err("a fragment output cannot be a struct or matrix")
            }
            (Stage::Fragment, Space::Output) if has(|scalar| scalar.bits() == 64) => {
                Err("a fragment output cannot be 64 bits wide")
            }
            (Stage::Fragment, Space::Input) if needs_flat => {
                Err("a fragment input that holds integers or doubles must be `flat`")
            }
            (Stage::Vertex, Space::Output) if needs_flat && !self.dialect.has(Feature::SmoothIntegerOutputs) => {
                Ok(Feature::SmoothIntegerOutputs)
            }
            (Stage::Vertex, Space::Output) | (Stage::Fragment, _) if is_nested => Ok(Feature::NestedStageAggregates),
            _ if is_struct => Ok(Feature::StageStructs),
            _ => return,
        };
        match mistake {
            Ok(feature) => _ = self.require(feature, span),
            Err(message) => _ = self.fail(span, message),
        }
    }
}
