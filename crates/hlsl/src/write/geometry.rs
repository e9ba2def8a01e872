//! A geometry shader's primitives and stream.

use shadewright_base::Diagnostic;
use shadewright_ir::{EntryPoint, Global, Op, Primitive};
use shadewright_ir::{Space, Stage};
use shadewright_print::{Printer, put};

use super::Writer;

pub(super) fn primitive(entry: &EntryPoint) -> &'static str {
    match entry.input_primitive {
        Some(Primitive::Points) => "point ",
        Some(Primitive::Lines) => "line ",
        Some(Primitive::LinesAdjacency) => "lineadj ",
        Some(Primitive::Triangles) => "triangle ",
        Some(Primitive::TrianglesAdjacency) => "triangleadj ",
        _ => "",
    }
}

impl<'a> Writer<'a> {
    /// Whether it is the output of a geometry shader that emits from a function other than its entry point's.
    pub(super) fn is_emitted_elsewhere(&self, global: &Global) -> bool {
        let is_entry = |id| self.module.entry_points.iter().any(|entry| entry.function == id);
        global.space == Space::Output && self.idioms.conduct.entries().any(|(id, it)| it.emits && !is_entry(id))
    }

    /// Writes what a geometry shader takes or gives if its source has nothing there, since HLSL wants a struct.
    fn bare_vertex(&mut self) {
        self.own_struct("Vertex", "float4 position : SV_Position".into());
    }

    pub(super) fn bare_vertices(&mut self, entry: &EntryPoint, has_more: bool) {
        let (name, count) = (self.page.names.local("input"), entry.input_primitive.map_or(1, Primitive::vertices));
        self.put(primitive(entry));
        self.bare_vertex();
        put!(self, " {}[{count}]{}", self.page.names.text(name), if has_more { ", " } else { "" });
    }

    fn geometry_entry(&mut self) -> Option<&'a EntryPoint> {
        let mut entries = self.module.entry_points.iter().filter(|entry| entry.stage == Stage::Geometry);
        let first = entries.next();
        if entries.next().is_some() {
            let error = Diagnostic::error(self.page.span, "HLSL output is limited to one geometry shader");
            self.report(error.help("choose one with `--entry`"));
        }
        first
    }

    pub(super) fn stream_parameter(&mut self) {
        let Some(entry) = self.geometry_entry() else { return };
        self.put(match entry.output_primitive {
            Some(Primitive::LineStrip) => "inout LineStream<",
            Some(Primitive::TriangleStrip) => "inout TriangleStream<",
            _ => "inout PointStream<",
        });
        match self.block(entry, Space::Output) {
            Some(id) => self.base_type(self.module.globals[id].ty),
            None => self.bare_vertex(),
        }
        let name = self.page.names.local("stream");
        self.names.stream = Some(name);
        put!(self, "> {}", self.page.names.text(name));
    }

    /// Writes `emit_vertex` or `end_primitive`.
    pub(super) fn emit(&mut self, op: Op, stream: u32) {
        if stream > 0 {
            self.error("writing a geometry shader with several streams as HLSL is not supported yet");
        }
        let (Some(name), Some(entry)) = (self.names.stream, self.geometry_entry()) else { return };
        self.put_name(name);
        if op == Op::EndPrimitive {
            return self.put(".RestartStrip()");
        }
        self.put(".Append(");
        if let Some(output) = self.block(entry, Space::Output) {
            self.place(output.into());
        } else {
            self.put("(");
            self.bare_vertex();
            self.put(")0");
        }
        self.put(")");
    }
}
