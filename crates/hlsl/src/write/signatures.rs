//! Entry functions: their attributes, parameters and results, and the semantics of stage variables.

use shadewright_base::Diagnostic;
use shadewright_ir::{Builtin, EntryPoint, Flags, Global, GlobalId, Io, IoFlags, Member, Modes, Op, Primitive, Scalar};
use shadewright_ir::{Language, Space, Stage, StructId};
use shadewright_print::{Name, Printer, put};

use super::naming::Spelling;
use super::{ShaderModel, Writer};

/// A built-in variable's semantic, and the shader model that brought it.
pub(crate) fn system_value(stage: Stage, space: Space, builtin: Builtin) -> Option<(&'static str, ShaderModel)> {
    use Builtin::*;
    let (semantic, major, minor) = match builtin {
        Position | FragCoord => ("SV_Position", 4, 0),
        PointSize => ("PSIZE", 4, 0),
        ClipDistance => ("SV_ClipDistance", 4, 0),
        CullDistance => ("SV_CullDistance", 4, 0),
        VertexIndex => ("SV_VertexID", 4, 0),
        InstanceIndex => ("SV_InstanceID", 4, 0),
        BaseVertex => ("SV_StartVertexLocation", 6, 8),
        BaseInstance => ("SV_StartInstanceLocation", 6, 8),
        ViewIndex if stage != Stage::Compute => ("SV_ViewID", 6, 1),
        PrimitiveId => ("SV_PrimitiveID", 4, 0),
        InvocationId => ("SV_GSInstanceID", 5, 0),
        Layer => ("SV_RenderTargetArrayIndex", 4, 0),
        ViewportIndex => ("SV_ViewportArrayIndex", 4, 0),
        FrontFacing => ("SV_IsFrontFace", 4, 0),
        SampleId => ("SV_SampleIndex", 4, 1),
        SampleMask if space == Space::Input => ("SV_Coverage", 5, 0),
        SampleMask => ("SV_Coverage", 4, 1),
        FullyCovered => ("SV_InnerCoverage", 5, 0),
        FragDepth => ("SV_Depth", 4, 0),
        FragStencilRef => ("SV_StencilRef", 5, 0),
        ShadingRate | PrimitiveShadingRate => ("SV_ShadingRate", 6, 4),
        BaryCoord => ("SV_Barycentrics", 6, 1),
        BaryCoordNoPerspective => ("SV_Barycentrics1", 6, 1),
        WorkgroupId => ("SV_GroupID", 4, 0),
        LocalInvocationId => ("SV_GroupThreadID", 4, 0),
        GlobalInvocationId => ("SV_DispatchThreadID", 4, 0),
        LocalInvocationIndex => ("SV_GroupIndex", 4, 0),
        _ => return None,
    };
    Some((semantic, ShaderModel(major, minor)))
}

impl<'a> Writer<'a> {
    /// Writes a comment that says how each entry point is to be compiled.
    pub(super) fn profiles(&mut self) {
        for entry in &self.module.entry_points {
            let stage = match entry.stage {
                Stage::Vertex => "vs",
                Stage::Geometry => "gs",
                Stage::Fragment => "ps",
                _ => "cs",
            };
            let (ShaderModel(major, minor), name) = (self.model, self.names.functions[&entry.function]);
            put!(self, "// -T {stage}_{major}_{minor} -E {}", self.page.names.text(name));
            self.put(if self.has_16_bits { " -enable-16bit-types\n" } else { "\n" });
        }
    }

    /// Whether it is a built-in variable that has no semantic.
    pub(super) fn is_call(&self, global: &Global) -> bool {
        let has_none = |entry: &EntryPoint, builtin| system_value(entry.stage, global.space, builtin).is_none();
        global.io.builtin.is_some_and(|builtin| self.module.entry_points.iter().all(|entry| has_none(entry, builtin)))
    }

    pub(super) fn builtin_call(&mut self, global: &Global) {
        let (function, minor) = match global.io.builtin {
            Some(Builtin::SubgroupSize) => ("WaveGetLaneCount", 0),
            Some(Builtin::SubgroupInvocationId) => ("WaveGetLaneIndex", 0),
            Some(Builtin::HelperInvocation) => ("IsHelperLane", 6),
            builtin => {
                let name = self.text_or(global.name, builtin.map_or("this variable", Builtin::name));
                let error = Diagnostic::error(self.page.span, format!("HLSL has nothing like `{name}`"));
                return self.report(match builtin {
                    Some(Builtin::NumWorkgroups | Builtin::DrawIndex) => error.help("pass it in a uniform buffer"),
                    Some(Builtin::PointCoord) => error.note("in Direct3D, a point is one pixel"),
                    _ => error,
                });
            }
        };
        self.require(6, minor, &format!("`{function}`"));
        self.intrinsic(function, &[]);
    }

    /// Whether it is the output of a geometry shader that emits from a function other than its entry point's.
    pub(super) fn is_emitted_elsewhere(&self, global: &Global) -> bool {
        let is_entry = |id| self.module.entry_points.iter().any(|entry| entry.function == id);
        global.space == Space::Output && self.idioms.conduct.entries().any(|(id, it)| it.emits && !is_entry(id))
    }

    /// The entry point whose inputs or outputs a struct is.
    pub(super) fn signature_of(&self, id: StructId) -> Option<(&'a EntryPoint, Space)> {
        let (module, types) = (self.module, &self.module.types);
        module.entry_points.iter().filter(|_| types.structs[id].is_block).find_map(|entry| {
            let mut variables = entry.variables.iter().map(|&variable| &module.globals[variable]);
            Some((entry, variables.find(|it| types.as_struct(types.innermost(it.ty)) == Some(id))?.space))
        })
    }

    fn block(&self, entry: &EntryPoint, space: Space) -> Option<GlobalId> {
        let is_block = |global: &Global| global.space == space && global.io.builtin.is_none();
        entry.variables.iter().copied().find(|&id| is_block(&self.module.globals[id]))
    }

    /// Direct3D pairs two stages by the order of their members. So a pixel shader always takes the position, which comes
    /// first, and what the next stage may leave out comes last. A source in HLSL has chosen its own order.
    pub(super) fn stage_members(&mut self, entry: &EntryPoint, space: Space, members: &[Member], names: &[String]) {
        let mut members: Vec<_> = members.iter().zip(names).collect();
        let rank = |member: &Member| match member.io.builtin {
            Some(Builtin::Position | Builtin::FragCoord) => 0,
            None => 1,
            Some(Builtin::ClipDistance | Builtin::CullDistance | Builtin::Layer | Builtin::ViewportIndex) => 2,
            Some(_) => 3,
        };
        if entry.is_linked || !matches!(self.module.language, Language::Hlsl(_)) {
            members.sort_by_key(|&(member, _)| rank(member));
            if (entry.stage, space) == (Stage::Fragment, Space::Input) && rank(members[0].0) != 0 {
                let mut name = String::from("frag_coord");
                while names.contains(&name) {
                    name += "_1";
                }
                let is_promised = entry.modes.intersects(Modes::DEPTH_GREATER | Modes::DEPTH_LESS);
                let modifiers = if is_promised { "noperspective centroid " } else { "" };
                self.line(|this| put!(this, "{modifiers}float4 {name} : SV_Position"));
            }
        }
        for (member, name) in members {
            self.at(member.span);
            self.line(|this| this.stage_member(entry, space, member, name));
        }
    }

    fn stage_member(&mut self, entry: &EntryPoint, space: Space, member: &Member, name: &str) {
        let (io, scalar) = (member.io, member.ty.component());
        if scalar.is_some_and(|scalar| scalar.bits() == 64) {
            self.error("HLSL passes nothing of 64 bits between stages");
        }
        if io.stream.is_some_and(|stream| stream > 0) {
            self.error("writing a geometry shader with several streams as HLSL is not supported yet");
        }
        let is_exact = io.flags.contains(IoFlags::INVARIANT) || member.flags.contains(Flags::PRECISE);
        self.put(if is_exact && space == Space::Output && scalar.is_some_and(Scalar::is_float) {
            "precise "
        } else {
            ""
        });
        if !matches!((entry.stage, space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output)) {
            self.interpolation(io);
        }
        self.base_type(member.ty);
        put!(self, " {name}");
        self.semantic(entry, space, io);
    }

    fn interpolation(&mut self, io: Io) {
        let mut flags = io.flags;
        match io.builtin {
            Some(Builtin::BaryCoordNoPerspective) => flags |= IoFlags::NO_PERSPECTIVE,
            Some(Builtin::BaryCoord | Builtin::FragCoord) | None => {}
            Some(_) => return,
        }
        if flags.contains(IoFlags::FLAT) {
            return self.put("nointerpolation ");
        }
        if flags.contains(IoFlags::SAMPLE) {
            self.require(4, 1, "interpolation at each sample");
        }
        let words = [
            (IoFlags::NO_PERSPECTIVE, "noperspective "),
            (IoFlags::CENTROID, "centroid "),
            (IoFlags::SAMPLE, "sample "),
        ];
        words.into_iter().filter(|&(flag, _)| flags.contains(flag)).for_each(|(_, word)| self.put(word));
    }

    fn semantic(&mut self, entry: &EntryPoint, space: Space, io: Io) {
        self.put(" : ");
        let location = io.location.unwrap_or(0);
        let Some((semantic, model)) = io.builtin.and_then(|builtin| system_value(entry.stage, space, builtin)) else {
            return match io.semantic {
                _ if (entry.stage, space) == (Stage::Fragment, Space::Output) => {
                    put!(self, "SV_Target{}", location + io.index.unwrap_or(0))
                }
                Some(own) => self.put(&self.module.names[own]),
                None => put!(self, "TEXCOORD{location}"),
            };
        };
        self.require(model.0, model.1, &format!("`{semantic}`"));
        self.put(semantic);
        match io.builtin {
            Some(Builtin::ClipDistance | Builtin::CullDistance) => put!(self, "{}", io.index.unwrap_or(0)),
            Some(Builtin::FragDepth) => self.depth_promise(entry),
            Some(Builtin::PointSize) if io.semantic.is_none() => self.error("HLSL cannot read the size of points"),
            _ => {}
        }
    }

    /// The promise is only advice, and with it HLSL would have the position interpolated elsewhere in the pixel.
    fn depth_promise(&mut self, entry: &EntryPoint) {
        let types = &self.module.types;
        let inputs = self.block(entry, Space::Input).and_then(|id| types.as_struct(self.module.globals[id].ty));
        let is_at_center = |io: Io| {
            io.builtin == Some(Builtin::FragCoord) && !io.flags.intersects(IoFlags::CENTROID | IoFlags::SAMPLE)
        };
        let reads_center = inputs.is_some_and(|id| types.structs[id].members.iter().any(|it| is_at_center(it.io)));
        if !reads_center && self.model >= ShaderModel(5, 0) {
            self.put(if entry.modes.contains(Modes::DEPTH_GREATER) { "GreaterEqual" } else { "" });
            self.put(if entry.modes.contains(Modes::DEPTH_LESS) { "LessEqual" } else { "" });
        }
    }

    fn attributes(&mut self, entry: &EntryPoint) {
        if let Some(size) = entry.workgroup_size {
            let module = self.module;
            let [x, y, z] =
                size.map(|it| module.default_value(it).and_then(|it| module.as_u32(it.into())).unwrap_or(1));
            put!(self, "[numthreads({x}, {y}, {z})]\n");
        }
        if let Some(count) = entry.output_vertices {
            put!(self, "[maxvertexcount({count})]\n");
        }
        if let Some(count) = entry.invocations.filter(|&count| count > 1) {
            self.require(5, 0, "a geometry shader with several invocations");
            put!(self, "[instance({count})]\n");
        }
        if entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS) {
            self.require(5, 0, "`[earlydepthstencil]`");
            self.put("[earlydepthstencil]\n");
        }
        if entry.modes.intersects(Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR) {
            self.require(6, 6, "a derivative in a compute shader");
        }
    }

    /// Writes an entry function as far as the code that the source gave it.
    pub(super) fn start_entry(&mut self, entry: &'a EntryPoint) {
        let module = self.module;
        let (is_geometry, output) = (entry.stage == Stage::Geometry, self.block(entry, Space::Output));
        let is_parameter =
            |&id: &GlobalId| module.globals[id].space == Space::Input && !self.is_call(&module.globals[id]);
        let inputs: Vec<GlobalId> = entry.variables.iter().copied().filter(is_parameter).collect();
        let mut copies = Vec::new();
        let parameters = self.capture(|this| {
            if is_geometry && this.block(entry, Space::Input).is_none() {
                this.bare_vertices(entry, !inputs.is_empty());
            }
            this.list(inputs, |this, id| copies.extend(this.stage_parameter(entry, id)));
            if is_geometry {
                this.put(", ");
                this.stream_parameter();
            }
        });
        self.at(entry.span);
        self.attributes(entry);
        self.names.result = output.filter(|_| !is_geometry);
        self.base_type(self.names.result.map_or(shadewright_ir::Type::VOID, |id| module.globals[id].ty));
        put!(self, " {}({parameters}) {{\n", self.page.names.text(self.names.functions[&entry.function]));
        self.page.indent = 1;
        for (variable, parameter) in copies {
            self.line(|this| {
                this.put_global_name(variable);
                put!(this, " = {}", this.page.names.text(parameter));
            });
        }
        if let Some(id) = output.filter(|&id| !matches!(self.names.globals[id], Spelling::Named(_))) {
            let (name, ty) =
                (self.page.names.local(self.text_or(module.globals[id].name, "output")), module.globals[id].ty);
            self.names.globals[id] = Spelling::Local(name);
            self.line(|this| {
                this.declarator(ty, Flags::empty(), name);
                this.put(" = ");
                this.zero(ty);
            });
        }
    }

    /// Gives the static variable, if there is one, that is to be a copy of the parameter, and the parameter.
    fn stage_parameter(&mut self, entry: &EntryPoint, id: GlobalId) -> Option<(Name, Name)> {
        let global = &self.module.globals[id];
        let wanted = self.text_or(global.name, "input");
        let shared = if let Spelling::Named(name) = self.names.globals[id] { Some(name) } else { None };
        let name = self.page.names.local(&if shared.is_some() { format!("{wanted}_parameter") } else { wanted.into() });
        if shared.is_none() {
            self.names.globals[id] = Spelling::Local(name);
        }
        self.at(global.span);
        if global.io.builtin.is_none() {
            self.put(primitive(entry));
        }
        self.declarator(global.ty, Flags::empty(), name);
        if global.io.builtin.is_some() {
            self.semantic(entry, Space::Input, global.io);
        }
        Some((shared?, name))
    }

    /// Writes what a geometry shader takes or gives if its source has nothing there, since HLSL wants a struct.
    fn bare_vertex(&mut self) {
        self.own_struct("Vertex", "float4 position : SV_Position".into());
    }

    fn bare_vertices(&mut self, entry: &EntryPoint, has_more: bool) {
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

fn primitive(entry: &EntryPoint) -> &'static str {
    match entry.input_primitive {
        Some(Primitive::Points) => "point ",
        Some(Primitive::Lines) => "line ",
        Some(Primitive::LinesAdjacency) => "lineadj ",
        Some(Primitive::Triangles) => "triangle ",
        Some(Primitive::TrianglesAdjacency) => "triangleadj ",
        _ => "",
    }
}
