//! The sizes of textures and buffers. `GetDimensions` gives them through parameters, so a helper function wraps it.

use shadewright_ir::{Image, InstId, LayoutShape, Op, Scalar, Swizzle, Type, Value};
use shadewright_print::c::Expressions;
use shadewright_print::{Printer, put};

use super::{Shape, Writer};

impl Writer<'_> {
    /// Writes the name of a helper function, which is defined once for each `rest`: its parameters and body.
    fn helper(&mut self, wanted: &str, result: Type, rest: impl FnOnce(&mut Self)) {
        let rest = self.capture(rest);
        let name = self.names.helpers.get(&rest).copied().unwrap_or_else(|| {
            let (name, result) = (self.own_name(wanted), self.capture(|this| this.base_type(result)));
            self.helpers += &format!("{result} {}{rest}\n", self.page.names.text(name));
            self.names.helpers.insert(rest, name);
            name
        });
        self.put_global_name(name);
    }

    /// Writes an `image_size`, `image_levels` or `image_samples`.
    pub(super) fn measure_texture(&mut self, id: InstId, image: Image) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let level = operands.get(1).copied().filter(|&level| !self.is_zero(level));
        // Given a level, the method also tells how many there are.
        let asks_level = level.is_some() || inst.op == Op::ImageLevels;
        let count = image.extents() + u32::from(asks_level || image.multisampled);
        let (wanted, lanes): (_, Swizzle) = match inst.op {
            Op::ImageSize => ("texture_size", (0..image.extents()).collect()),
            Op::ImageLevels => ("texture_levels", (count - 1..count).collect()),
            _ => ("texture_samples", (count - 1..count).collect()),
        };
        let (texture, _) = self.halves(operands[0]);
        self.helper(wanted, inst.ty, |this| {
            this.put("(");
            this.base_type(this.module.type_of(texture));
            this.put(if level.is_some() { " image, uint level) {\n    " } else { " image) {\n    " });
            this.base_type(Type::vector(Scalar::U32, count));
            this.put(" size;\n    image.GetDimensions(");
            this.put(level.map_or(if asks_level { "0u, " } else { "" }, |_| "level, "));
            this.list(0..count, |this, lane| {
                this.put("size");
                this.swizzle([lane].into_iter().filter(|_| count > 1).collect());
            });
            this.put(");\n    return ");
            this.converted(inst.ty.with_component(Scalar::U32), inst.ty, |this| {
                this.put("size");
                this.swizzle(if lanes.is_identity(count) { Swizzle::EMPTY } else { lanes });
            });
            this.put(";\n}\n");
        });
        self.put("(");
        self.list([texture].into_iter().chain(level), Self::argument);
        self.put(")");
    }

    pub(super) fn array_length(&mut self, block: Value) {
        let module = self.module;
        let Some(global) = module.root_of(block).as_global().map(|id| &module.globals[id]) else { return };
        let (Some(shape), Some(layout)) = (self.buffers.shape(global), global.layout) else { return };
        let LayoutShape::Struct(members) = &module.layouts[layout].shape else { return };
        let Some((offset, &LayoutShape::Array { stride, .. })) =
            members.last().map(|last| (last.offset, &module.layouts[last.layout].shape))
        else {
            return;
        };
        self.helper("array_length", Type::U32, |this| {
            this.put("(");
            this.storage_type(global, shape);
            this.put(" buffer) {\n");
            if shape == Shape::Structured {
                return this
                    .put("    uint count, stride;\n    buffer.GetDimensions(count, stride);\n    return count;\n}\n");
            }
            this.put("    uint size;\n    buffer.GetDimensions(size);\n    return ");
            match offset {
                0 => put!(this, "size / {stride};\n}}\n"),
                _ => put!(this, "(size - {offset}) / {stride};\n}}\n"),
            }
        });
        self.put("(");
        self.place(block);
        self.put(")");
    }
}
