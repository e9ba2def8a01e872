//! The entry point's modes, as `layout(...) in;` and `layout(...) out;`.

use shadewright_ir::{InstId, Modes, Op, Primitive, Stage, Type, Value};
use shadewright_print::c::Precedence;
use shadewright_print::{Printer, put};

use super::Writer;
use super::qualifiers::LayoutList;
use crate::language::{Entry, LayoutKey, Meaning, Sites};

const AXES: [&str; 3] = ["x", "y", "z"];

impl Writer<'_> {
    pub(super) fn modes(&mut self) {
        let entry = self.entry;
        let mut inputs = self.layout_at(Sites::IN_DEFAULT);
        self.add_primitive(&mut inputs, entry.input_primitive);
        self.add_number(&mut inputs, "invocations", entry.invocations.filter(|&count| count > 1));
        self.add_workgroup_size(&mut inputs);
        self.add_modes(&mut inputs, Sites::IN_DEFAULT);
        self.default_layout(inputs, "in;\n");

        let mut outputs = self.layout_at(Sites::OUT_DEFAULT);
        self.add_primitive(&mut outputs, entry.output_primitive);
        let vertices = if entry.stage == Stage::TessControl { "vertices" } else { "max_vertices" };
        self.add_number(&mut outputs, vertices, entry.output_vertices);
        self.add_number(&mut outputs, "max_primitives", entry.output_primitives);
        self.default_layout(outputs, "out;\n");

        for stride in &entry.feedback_strides {
            let mut layout = self.layout_at(Sites::OUT_DEFAULT);
            self.add_number(&mut layout, "xfb_buffer", Some(stride.buffer));
            self.add_number(&mut layout, "xfb_stride", Some(stride.stride));
            self.default_layout(layout, "out;\n");
        }
        let mut bare = self.layout_at(Sites::BARE);
        self.add_modes(&mut bare, Sites::BARE);
        if self.put_layout(bare) {
            self.page.out.pop();
            self.put(";\n");
        }
    }

    fn default_layout(&mut self, layout: LayoutList, end: &str) {
        if self.put_layout(layout) {
            self.put(end);
        }
    }

    fn add_primitive(&mut self, layout: &mut LayoutList, primitive: Option<Primitive>) {
        primitive.into_iter().for_each(|primitive| self.add_word(layout, primitive.name()));
    }

    fn add_modes(&mut self, layout: &mut LayoutList, site: Sites) {
        let mut left = self.entry.modes - Modes::ORIGIN_LOWER_LEFT;
        if left.contains(Modes::POST_DEPTH_COVERAGE) {
            left |= Modes::EARLY_FRAGMENT_TESTS;
        }
        for name in if left.is_empty() { &[] } else { Entry::all() } {
            for meaning in name.meanings() {
                if let Meaning::Layout(_, row) = meaning
                    && let LayoutKey::Mode(modes) = row.get().key
                    && row.get().sites.contains(site)
                    && left.intersects(modes)
                    && (self.entry.modes | Modes::EARLY_FRAGMENT_TESTS).contains(modes)
                {
                    left -= modes;
                    self.add_word(layout, name.name());
                }
            }
        }
        if left.intersects(Modes::SHADING_RATE_INTERLOCK_ORDERED | Modes::SHADING_RATE_INTERLOCK_UNORDERED)
            && site == Sites::BARE
        {
            self.error("an interlock by shading rate is not supported in GLSL");
        }
    }

    fn add_workgroup_size(&mut self, layout: &mut LayoutList) {
        let module = self.module;
        for (axis, &size) in AXES.iter().zip(self.entry.workgroup_size.iter().flatten()) {
            let default = module.default_value(size).and_then(|size| module.as_u32(size.into()));
            self.add_number(
                layout,
                &format!("local_size_{axis}"),
                default.filter(|&size| size > 1 || (size, *axis) == (1, "x")),
            );
            let mut source = size.as_inst().filter(|_| module.as_const(size).is_none());
            while let Some(id) = source.filter(|&id| matches!(module[id].op, Op::Let | Op::Convert)) {
                source = module.operands_of(id)[0].as_inst();
            }
            match source {
                Some(id) if module[id].op == Op::SpecConstant && matches!(module[id].ty, Type::I32 | Type::U32) => {
                    self.add_number(layout, &format!("local_size_{axis}_id"), Some(module[id].immediate))
                }
                Some(_) => self.error("GLSL cannot compute a workgroup's size from specialization constants"),
                None => {}
            }
        }
    }

    /// The axis of the workgroup whose size is this specialization constant, if it has no name of its own.
    pub(super) fn workgroup_axis(&self, id: InstId) -> Option<&'static str> {
        let axis = self.entry.workgroup_size?.iter().position(|&size| size == id.into())?;
        (self.module[id].op == Op::SpecConstant && self.module.origins[id].name.is_none()).then_some(AXES[axis])
    }

    pub(super) fn is_workgroup_size(&self, parts: &[Value]) -> bool {
        self.entry.workgroup_size.is_some_and(|size| size == parts)
            && parts.iter().any(|part| part.as_inst().and_then(|id| self.workgroup_axis(id)).is_some())
    }

    pub(super) fn workgroup_size(&mut self, id: InstId) -> Precedence {
        let axis = self.workgroup_axis(id).unwrap_or(AXES[0]);
        put!(self, "gl_WorkGroupSize.{axis}");
        Precedence::Postfix
    }
}
