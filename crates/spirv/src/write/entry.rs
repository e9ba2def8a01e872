//! Writes an entry point: the functions that it reaches, its interface and its execution modes.
//!
//! A function is written anew for each entry point, since what some operations become depends on the stage.

use shadewright_base::IdVec;
use shadewright_ir::{
    EntryPoint, FunctionId, Global, Language, Modes, Module, Op, Primitive, Scalar, Space, Stage, Stages, Type,
};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, Op as Spv, Word};

use super::Writer;
use super::features::NEVER;
use crate::spelling::{execution_mode, execution_model};

/// What is known of the entry point being written.
pub(super) struct EntryState {
    /// Its index, until its function has been begun.
    pub(super) point: Option<usize>,
    pub(super) stage: Stage,
    pub(super) has_derivatives: bool,
    pub(super) replaces_depth: bool,
    pub(super) replaces_stencil: bool,
    pub(super) has_interlock: bool,
    function_ids: IdVec<FunctionId, Word>,
    /// The functions that have been called, in order of first call.
    reached: Vec<FunctionId>,
}

impl EntryState {
    pub(super) fn new() -> Self {
        Self {
            point: None,
            stage: Stage::Vertex,
            has_derivatives: false,
            replaces_depth: false,
            replaces_stencil: false,
            has_interlock: false,
            function_ids: IdVec::default(),
            reached: Vec::new(),
        }
    }
}

impl Writer<'_> {
    pub(super) fn entry_point(&mut self, index: usize) {
        let (module, entry) = (self.module, &self.module.entry_points[index]);
        self.entry = EntryState {
            point: Some(index),
            stage: entry.stage,
            has_derivatives: entry.stage == Stage::Fragment || entry.modes.intersects(Modes::DERIVATIVE_GROUPS),
            function_ids: IdVec::filled(0, module.functions.len()),
            ..EntryState::new()
        };
        self.globals.is_used.fill(false);
        self.span = entry.span;
        let (model, capability) = execution_model(entry.stage);
        self.require(capability);
        if module.vulkan_memory_model {
            self.require(Capability::VulkanMemoryModel);
        }
        if self.options.keep_unused {
            for &id in module.prelude().iter().filter(|&&id| module[id].op == Op::SpecConstant) {
                self.prelude_value(id.into());
            }
        }

        let main = self.function_id(entry.function);
        let mut written = 0;
        while let Some(&function) = self.entry.reached.get(written).filter(|_| !self.is_too_large) {
            self.function(function, module.setup.filter(|_| written == 0));
            written += 1;
        }
        self.span = entry.span;
        let interface = self.interface(entry);
        self.entry_points.push_text(Spv::EntryPoint, &[model as Word, main], &module.names[entry.name], &interface);
        self.geometry_modes(entry, main);
        self.flag_modes(entry, main);
        if entry.stage.has_workgroups() {
            self.workgroup_size(entry, main);
        }
        self.check_size();
    }

    /// The id of a function, which is then sure to be written.
    pub(super) fn function_id(&mut self, function: FunctionId) -> Word {
        if self.entry.function_ids[function] == 0 {
            self.entry.function_ids[function] = self.fresh();
            self.entry.reached.push(function);
        }
        self.entry.function_ids[function]
    }

    fn interface(&mut self, entry: &EntryPoint) -> Vec<Word> {
        let keeps_unused = self.options.keep_unused;
        for &id in &entry.variables {
            // The next stage may declare an input for an output that is never written, and then needs it.
            self.globals.is_used[id] |= keeps_unused || is_own_output(self.module, &self.module.globals[id]);
        }
        let mut interface = Vec::with_capacity(self.module.globals.len());
        for (id, global) in self.module.globals.entries() {
            let is_made_up = global.space == Space::Private && global.name.is_none();
            // With several entry points, a variable that not every stage has may be another's.
            let stages = Stages::of_space(global.space);
            let is_own = stages == Stages::ALL || self.module.entry_points.len() == 1 && stages.admit(entry);
            // In OpenGL, another stage may rely on a uniform's first value.
            let is_kept = keeps_unused || global.space == Space::Handle && global.initializer.is_some();
            if self.globals.is_used[id] || (is_kept && !global.space.is_stage_io() && !is_made_up && is_own) {
                let variable = self.global(id);
                if global.space.is_stage_io() || self.is_at_least(4) {
                    interface.push(variable);
                }
            }
        }
        interface
    }

    fn mode(&mut self, main: Word, mode: Mode, operands: &[Word]) {
        self.modes.push_parts(Spv::ExecutionMode, &[main, mode as Word], operands);
    }

    fn geometry_modes(&mut self, entry: &EntryPoint, main: Word) {
        if let Some(primitive) = entry.input_primitive {
            let mode = match primitive {
                Primitive::Points => Mode::InputPoints,
                Primitive::Lines | Primitive::LineStrip => Mode::InputLines,
                Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
                Primitive::Triangles | Primitive::TriangleStrip => Mode::Triangles,
                Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
                Primitive::Quads => Mode::Quads,
                Primitive::Isolines => Mode::Isolines,
            };
            self.mode(main, mode, &[]);
        }
        if let Some(primitive) = entry.output_primitive {
            let mode = match (primitive.vertices(), entry.stage) {
                (1, _) => Mode::OutputPoints,
                (2, Stage::Mesh) => Mode::OutputLinesEXT,
                (2, _) => Mode::OutputLineStrip,
                (_, Stage::Mesh) => Mode::OutputTrianglesEXT,
                _ => Mode::OutputTriangleStrip,
            };
            self.mode(main, mode, &[]);
        }
        let counts = [
            (Mode::Invocations, (entry.stage == Stage::Geometry).then_some(entry.invocations.unwrap_or(1))),
            (Mode::OutputVertices, entry.output_vertices),
            (Mode::OutputPrimitivesEXT, entry.output_primitives),
        ];
        for (mode, count) in counts {
            if let Some(count) = count {
                self.mode(main, mode, &[count]);
            }
        }
    }

    fn flag_modes(&mut self, entry: &EntryPoint, main: Word) {
        let mut modes = entry.modes;
        let mut default = |group: Modes, member| modes |= if modes.intersects(group) { Modes::empty() } else { member };
        if self.entry.has_interlock {
            default(Modes::INTERLOCKS, Modes::PIXEL_INTERLOCK_ORDERED);
        }
        // In GLSL the evaluation shader alone settles these.
        if entry.stage == Stage::TessEvaluation && matches!(self.module.language, Language::Glsl(_) | Language::Essl(_))
        {
            default(Modes::SPACINGS, Modes::EQUAL_SPACING);
            default(Modes::WINDINGS, Modes::COUNTERCLOCKWISE);
        }
        let implied = [
            (entry.stage == Stage::Fragment && !modes.contains(Modes::ORIGIN_LOWER_LEFT), Mode::OriginUpperLeft),
            (self.entry.replaces_depth, Mode::DepthReplacing),
            (self.entry.replaces_stencil, Mode::StencilRefReplacingEXT),
        ];
        for (_, mode) in implied.into_iter().filter(|&(applies, _)| applies) {
            self.mode(main, mode, &[]);
        }
        for flag in modes {
            match flag {
                Modes::PIXEL_CENTER_INTEGER if !self.options.is_for_opengl => {
                    _ = self.refuse("in Vulkan, the centers of pixels are not integers")
                }
                Modes::MAXIMAL_RECONVERGENCE => self.require_extension("SPV_KHR_maximal_reconvergence", NEVER),
                Modes::SUBGROUP_UNIFORM_CONTROL_FLOW => {
                    self.require_extension("SPV_KHR_subgroup_uniform_control_flow", NEVER);
                }
                Modes::RAY_PRIMITIVE_CULLING => {
                    self.require_rays();
                    self.require(Capability::RayTraversalPrimitiveCullingKHR);
                }
                _ => {}
            }
            if let Some((mode, capability)) = execution_mode(flag) {
                self.require(capability);
                self.mode(main, mode, &[]);
            }
        }
    }

    fn workgroup_size(&mut self, entry: &EntryPoint, main: Word) {
        let module = self.module;
        let Some(size) = entry.workgroup_size else { return self.mode(main, Mode::LocalSize, &[1; 3]) };
        if size.iter().any(|&extent| module.as_const(extent).is_none()) {
            let ids = size.map(|extent| self.prelude_value(extent));
            if self.is_at_least(6) {
                return self.modes.push_parts(Spv::ExecutionModeId, &[main, Mode::LocalSizeId as Word], &ids);
            }
            // The built-in constant overrides the size of every entry point.
            if module.entry_points.iter().filter(|entry| entry.stage.has_workgroups()).count() > 1 {
                self.require_version(6, "a specialized workgroup size beside other entry points");
            }
            let vector = self.declare_constant(Spv::SpecConstantComposite, Type::vector(Scalar::U32, 3), &ids);
            self.decorate(vector, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as Word]);
            self.name_text(vector.into(), "gl_WorkGroupSize");
        }
        let default = |extent| module.default_value(extent).and_then(|it| module.as_u32(it.into())).unwrap_or(1);
        self.mode(main, Mode::LocalSize, &size.map(default));
    }
}

/// Whether it is an output, and no built-in or block of them.
fn is_own_output(module: &Module, global: &Global) -> bool {
    let block = module.types.as_struct(module.types.innermost(global.ty));
    let first_member = block.and_then(|id| module.types.structs[id].members.first());
    global.space == Space::Output && first_member.map_or(global.io, |member| member.io).builtin.is_none()
}
