//! Entry points, with their interfaces and execution modes.

use shadewright_base::{CompactSort, limits};
use shadewright_ir::{Builtin, EntryPoint, FeedbackStride, GlobalId, Modes, Op, Primitive, Scalar, Space, Stage};
use shadewright_ir::{ConstKind, Type, Value};
use spirv::{ExecutionMode as Mode, ExecutionModel, Word};

use super::ids::Slot;
use super::{EntryFilter, Reader};
use crate::binary::{Instruction, Operands, Outcome};
use crate::spelling;

#[derive(Default)]
pub(super) struct EntryTable<'a> {
    pub(super) points: Vec<Instruction<'a>>,
    pub(super) modes: Vec<Instruction<'a>>,
    /// The built-in constant, which overrides the modes of every entry point.
    pub(super) workgroup_size: Option<Value>,
    /// Whether rays may be traced with the flags that skip triangles or boxes.
    pub(super) culls_primitives: bool,
    /// Whether any has transform feedback.
    pub(super) has_feedback: bool,
}

impl Reader<'_> {
    pub(super) fn entry_points(&mut self, wanted: EntryFilter<'_>) -> Outcome {
        let mut chosen = Vec::new();
        for instruction in std::mem::take(&mut self.entries.points) {
            self.enter(instruction);
            let stage = stage(instruction.operands.word(0)?)?;
            let is_wanted = wanted(&instruction.operands.skip(2).text(&mut self.text), stage);
            chosen.push((instruction, stage, is_wanted));
        }
        self.at = 0;
        ensure!(!chosen.is_empty(), "the module has no entry point");
        if chosen.iter().any(|&(.., is_wanted)| is_wanted) {
            chosen.retain(|&(.., is_wanted)| is_wanted);
        }
        ensure!(chosen.len() <= limits::ENTRY_POINTS, "a module has at most {} entry points", limits::ENTRY_POINTS);
        chosen.into_iter().try_for_each(|(instruction, stage, _)| self.entry_point(instruction, stage))?;
        // Outputs now get their first values in the entry points that can give them.
        let module = &mut *self.builder.module;
        for entry in module.entry_points.iter().filter(|entry| !shares_outputs(entry.stage)) {
            for &id in &entry.variables {
                self.calls.first_values.extend(module.globals[id].initializer.map(|value| (entry.function, id, value)));
            }
        }
        self.calls.first_values.iter().for_each(|&(_, id, _)| module.globals[id].initializer = None);
        Ok(())
    }

    fn entry_point(&mut self, instruction: Instruction<'_>, stage: Stage) -> Outcome {
        self.enter(instruction);
        let id = instruction.operands.word(1)?;
        self.text.clear();
        let interface = instruction.operands.skip(2).append_text(&mut self.text);
        let name = self.builder.module.names.intern(&String::from_utf8_lossy(&self.text));
        let function = self.add_instance(id, Default::default())?;
        let span = if self.spans.is_some() { self.module().functions[function].span } else { self.builder.span };
        let mut entry = EntryPoint::new(name, span, stage, function);
        self.interface(&mut entry, interface)?;
        self.spend(self.entries.modes.len())?;
        for index in 0..self.entries.modes.len() {
            let mode = self.entries.modes[index];
            self.enter(mode);
            if mode.operands.word(0)? == id {
                self.mode(&mut entry, mode.operands.word(1)?, mode.operands.skip(2))?;
            }
        }
        self.enter(instruction);
        if let Some(size) = self.entries.workgroup_size.filter(|_| stage.has_workgroups()) {
            entry.workgroup_size = Some([self.extent(size, 0)?, self.extent(size, 1)?, self.extent(size, 2)?]);
        }
        entry.modes.set(Modes::RAY_PRIMITIVE_CULLING, self.entries.culls_primitives);
        self.builder.module.api_is_opengl |= entry.modes.contains(Modes::ORIGIN_LOWER_LEFT);
        self.builder.module.entry_points.push(entry);
        Ok(())
    }

    fn interface(&mut self, entry: &mut EntryPoint, ids: Operands<'_>) -> Outcome {
        for &id in ids.0 {
            let global = match self.ids.slot(id) {
                Slot::Variable(at) => self.add_global(at)?,
                Slot::Value(value) if let Some(global) = value.as_global() => global,
                _ => fail!("%{id} is not a variable of the module"),
            };
            entry.variables.extend(self.module().globals[global].space.is_stage_io().then_some(global));
        }
        entry.variables.compact_sort();
        entry.variables.dedup();
        for &id in &entry.variables {
            if entry.stage == Stage::Vertex {
                self.adapt_to_vertex_stage(id);
            }
            self.name_builtin_block(id, entry.stage);
            let global = &mut self.builder.module.globals[id];
            if let Some(stride) = global.io.feedback_stride.take() {
                let buffer = global.io.feedback_buffer.unwrap_or(0);
                let stride = FeedbackStride { buffer, stride, span: global.span };
                let is_new = entry.feedback_strides.iter().all(|known| known.buffer != buffer);
                entry.feedback_strides.extend(is_new.then_some(stride));
            }
        }
        Ok(())
    }

    /// The IR knows a block of built-ins by the name that GLSL gives it.
    fn name_builtin_block(&mut self, id: GlobalId, stage: Stage) {
        let module = &mut *self.builder.module;
        let global = &mut module.globals[id];
        let Some(block) = module.types.as_struct(module.types.innermost(global.ty)) else { return };
        let Some(builtin) = module.types.structs[block].members.iter().find_map(|member| member.io.builtin) else {
            return;
        };
        let is_of_vertex =
            matches!(builtin, Builtin::Position | Builtin::PointSize | Builtin::ClipDistance | Builtin::CullDistance);
        let name = match (module.types.as_array(global.ty), global.space, stage) {
            (None, ..) => None,
            (_, Space::Input, _) => Some("gl_in"),
            (_, _, Stage::Mesh) => Some(if is_of_vertex { "gl_MeshVerticesEXT" } else { "gl_MeshPrimitivesEXT" }),
            _ => Some("gl_out"),
        };
        global.name = name.map(|name| module.names.intern(name));
    }

    fn mode(&mut self, entry: &mut EntryPoint, number: Word, operands: Operands<'_>) -> Outcome {
        let Some(mode) = Mode::from_u32(number) else { fail!("the execution mode {number} is not known") };
        match mode {
            Mode::LocalSize => entry.workgroup_size = Some(operands.first()?.map(|size| self.builder.u32(size))),
            Mode::LocalSizeId => {
                let [x, y, z] = operands.first()?.map(|id| self.cast(self.constant(id)?, Scalar::U32));
                entry.workgroup_size = Some([x?, y?, z?]);
            }
            Mode::Invocations => entry.invocations = Some(operands.word(0)?),
            Mode::OutputVertices => entry.output_vertices = Some(operands.word(0)?),
            Mode::OutputPrimitivesEXT => entry.output_primitives = Some(operands.word(0)?),
            Mode::InputPoints => entry.input_primitive = Some(Primitive::Points),
            Mode::InputLines => entry.input_primitive = Some(Primitive::Lines),
            Mode::InputLinesAdjacency => entry.input_primitive = Some(Primitive::LinesAdjacency),
            Mode::Triangles => entry.input_primitive = Some(Primitive::Triangles),
            Mode::InputTrianglesAdjacency => entry.input_primitive = Some(Primitive::TrianglesAdjacency),
            Mode::Quads => entry.input_primitive = Some(Primitive::Quads),
            Mode::Isolines => entry.input_primitive = Some(Primitive::Isolines),
            Mode::OutputPoints => entry.output_primitive = Some(Primitive::Points),
            Mode::OutputLinesEXT => entry.output_primitive = Some(Primitive::Lines),
            Mode::OutputLineStrip => entry.output_primitive = Some(Primitive::LineStrip),
            Mode::OutputTrianglesEXT => entry.output_primitive = Some(Primitive::Triangles),
            Mode::OutputTriangleStrip => entry.output_primitive = Some(Primitive::TriangleStrip),
            // These are the default, or follow from the code.
            Mode::OriginUpperLeft | Mode::DepthReplacing | Mode::StencilRefReplacingEXT => {}
            _ => {
                let is_it = |&flag: &Modes| spelling::execution_mode(flag).is_some_and(|(theirs, _)| theirs == mode);
                let Some(flag) = Modes::all().iter().find(is_it) else {
                    fail!("the execution mode `{mode:?}` is not supported");
                };
                entry.modes |= flag;
            }
        }
        Ok(())
    }

    /// One side of a workgroup.
    fn extent(&mut self, size: Value, axis: u32) -> Outcome<Value> {
        let module = self.module();
        let ty = module.type_of(size);
        ensure!(ty.is_vector() && ty.rows() == 3, "the size of a workgroup has three components");
        let extent = match (size.as_inst(), module.as_const(size).map(|it| module.constants.kind(it))) {
            (_, Some(ConstKind::Composite(parts))) => parts[axis as usize].into(),
            (Some(id), _) if module[id].op == Op::Construct => module.operands_of(id)[axis as usize],
            _ => self.op_with(Op::Extract, ty.with_size(1), &[size], axis)?,
        };
        self.conform(extent, Type::U32)
    }
}

/// Whether invocations write to the same outputs, so that none of them can store first values there.
fn shares_outputs(stage: Stage) -> bool {
    matches!(stage, Stage::TessControl | Stage::Mesh)
}

fn stage(number: Word) -> Outcome<Stage> {
    let Some(model) = ExecutionModel::from_u32(number) else { fail!("the execution model {number} is not known") };
    let Some(&stage) = Stage::ALL.iter().find(|&&stage| spelling::execution_model(stage).0 == model) else {
        fail!("the execution model `{model:?}` is not supported");
    };
    Ok(stage)
}
