//! Entry functions: their attributes, parameters and results.

use shadewright_base::Diagnostic;
use shadewright_ir::{Builtin, EntryPoint, Flags, Global, GlobalId, Modes};
use shadewright_ir::{Space, Stage, StructId};
use shadewright_print::{Name, Printer, put};

use super::geometry::primitive;
use super::naming::Spelling;
use super::semantics::system_value;
use super::{ShaderModel, Writer};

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

    /// The entry point whose inputs or outputs a struct is.
    pub(super) fn signature_of(&self, id: StructId) -> Option<(&'a EntryPoint, Space)> {
        let (module, types) = (self.module, &self.module.types);
        module.entry_points.iter().filter(|_| types.structs[id].is_block).find_map(|entry| {
            let mut variables = entry.variables.iter().map(|&variable| &module.globals[variable]);
            Some((entry, variables.find(|it| types.as_struct(types.innermost(it.ty)) == Some(id))?.space))
        })
    }

    pub(super) fn block(&self, entry: &EntryPoint, space: Space) -> Option<GlobalId> {
        let is_block = |global: &Global| global.space == space && global.io.builtin.is_none();
        entry.variables.iter().copied().find(|&id| is_block(&self.module.globals[id]))
    }

    fn attributes(&mut self, entry: &EntryPoint) {
        if let Some(size) = entry.workgroup_size {
            let module = self.module;
            let [x, y, z] =
                size.map(|it| module.default_value(it).and_then(|it| module.as_u32(it.into())).unwrap_or(1));
            put!(self, "[numthreads({x}, {y}, {z})]\n");
        }
        // HLSL wants room for one, even if none is emitted.
        if let Some(count) = entry.output_vertices.map(|count| count.max(1)) {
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
}
