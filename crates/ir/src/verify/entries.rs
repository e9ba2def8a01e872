//! Checks entry points: their modes, their variables, and that the code they reach suits their stage.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Id, Span, limits};

use super::{Check, Verifier};
use crate::Primitive::{LineStrip, Lines, LinesAdjacency, Points, TriangleStrip, Triangles, TrianglesAdjacency};
use crate::Stage::{
    AnyHit, Callable, ClosestHit, Compute, Fragment, Geometry, Intersection, Mesh, Miss, RayGeneration, Task,
    TessControl, TessEvaluation, Vertex,
};
use crate::{
    Dim, EntryPoint, FunctionId, GlobalId, ImageOperands, InstId, IoFlags, Modes, Module, Op, Primitive, Space, Stage,
    Type, scope,
};

/// A bit for each stage and, above them, for what a mode makes possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(u32);

impl Stages {
    pub const ALL: Stages = Stages(u32::MAX);
    pub const WITH_DERIVATIVES: Stages = Stages(1 << 30);

    fn of(stages: &[Stage]) -> Stages {
        Stages(stages.iter().fold(0, |bits, &stage| bits | 1 << stage as u32))
    }

    pub fn admit(self, entry: &EntryPoint) -> bool {
        match self {
            Self::WITH_DERIVATIVES => entry.stage == Fragment || entry.modes.intersects(Modes::DERIVATIVE_GROUPS),
            _ => self.0 & 1 << entry.stage as u32 != 0,
        }
    }

    /// Where a sound instruction may run.
    pub fn of_inst(module: &Module, id: InstId) -> Stages {
        use Op::*;
        let (inst, first) = (module[id], || module.operands_of(id)[0]);
        let is_subpass = || module.types.as_image(module.type_of(first())).is_some_and(|it| it.dim == Dim::Subpass);
        Self::of(match inst.op {
            op if op.is_derivative() || op == ImageLod => return Self::WITH_DERIVATIVES,
            Sample if inst.image_operands().contains(ImageOperands::BIAS) => return Self::WITH_DERIVATIVES,
            BeginInterlock | EndInterlock => &[Fragment],
            Discard | Terminate | Demote | IsHelperInvocation => &[Fragment],
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => &[Fragment],
            ImageRead if is_subpass() => &[Fragment],
            ControlBarrier if module.as_u32(first()) == Some(scope::WORKGROUP) => &[TessControl, Compute, Task, Mesh],
            Store if module.type_of(first()).space() == Some(Space::HitAttribute) => &[Intersection],
            Store if module.type_of(first()).space() == Some(Space::TaskPayload) => &[Task],
            EmitVertex | EndPrimitive => &[Geometry],
            SetMeshOutputs => &[Mesh],
            EmitMeshTasks => &[Task],
            TraceRay => &[RayGeneration, ClosestHit, Miss],
            ExecuteCallable => &[RayGeneration, ClosestHit, Miss, Callable],
            ReportIntersection => &[Intersection],
            IgnoreIntersection | TerminateRay => &[AnyHit],
            _ => return Self::ALL,
        })
    }

    pub fn of_space(space: Space) -> Stages {
        Self::of(match space {
            Space::Output => &[Vertex, TessControl, TessEvaluation, Geometry, Fragment, Mesh],
            Space::Workgroup => &[Compute, Task, Mesh],
            Space::TaskPayload => &[Task, Mesh],
            Space::RayPayload => &[RayGeneration, ClosestHit, Miss],
            Space::IncomingRayPayload => &[AnyHit, ClosestHit, Miss],
            Space::HitAttribute => &[Intersection, AnyHit, ClosestHit],
            Space::CallableData => &[RayGeneration, ClosestHit, Miss, Callable],
            Space::IncomingCallableData => &[Callable],
            Space::ShaderRecord => &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable],
            _ => return Self::ALL,
        })
    }
}

impl Verifier<'_> {
    pub(super) fn entry_points(&mut self) {
        let (module, most) = (self.module, limits::ENTRY_POINTS);
        if let Some(entry) = module.entry_points.get(most) {
            return self.diagnostics.error(entry.span, format!("a module has at most {most} entry points"));
        }
        let setup_span = module.setup.and_then(|id| module.functions.get(id)).map_or(Span::NONE, |setup| setup.span);
        if !self.run(setup_span, |_| module.setup.map_or(Ok(()), |id| check_procedure(module, id, "a setup function")))
        {
            return;
        }
        let roots: FxHashSet<FunctionId> = module.entry_points.iter().map(|entry| entry.function).collect();
        let mut names = FxHashSet::default();
        for entry in &module.entry_points {
            let mut variables = FxHashSet::default();
            let is_sound = self.run(entry.span, |verifier| {
                require!(names.insert((entry.name, entry.stage)), "another entry point has this name and stage");
                require!(!module.names[entry.name].contains('\0'), "the name of an entry point cannot hold a NUL");
                require!(module.setup != Some(entry.function), "the setup function cannot be an entry point");
                check_procedure(module, entry.function, "an entry point")?;
                check_modes(entry)?;
                check_primitives(entry)?;
                verifier.workgroup_size(entry)?;
                entry.variables.iter().try_for_each(|&id| {
                    require!(variables.insert(id), "a variable of this entry point is listed twice");
                    check_variable(module, entry, id)
                })
            });
            if is_sound {
                self.reached_code(entry, &variables, &roots);
            }
        }
    }

    fn workgroup_size(&mut self, entry: &EntryPoint) -> Check {
        let module = self.module;
        check_stated(entry, "workgroup_size", entry.workgroup_size.is_some(), &[Compute, Task, Mesh], &[])?;
        for &value in entry.workgroup_size.iter().flatten() {
            self.terms.fixed_value(module, value)?;
            let is_positive = module.as_const(value).is_none() || module.as_u32(value) > Some(0);
            let is_sound = module.type_of(value) == Type::U32 && is_positive;
            require!(is_sound, "each size of a workgroup is a `u32` above zero");
        }
        Ok(())
    }

    fn reached_code(&mut self, entry: &EntryPoint, variables: &FxHashSet<GlobalId>, roots: &FxHashSet<FunctionId>) {
        let (module, stage) = (self.module, entry.stage.description());
        let mut report = |id: InstId, message: String| {
            let error = Diagnostic::error(module.origins[id].span, message);
            self.diagnostics.push(error.label(entry.span, "reached from this entry point"));
        };
        let mut waiting: Vec<FunctionId> = module.setup.into_iter().chain([entry.function]).collect();
        let mut met: FxHashSet<FunctionId> = waiting.iter().copied().collect();
        while let Some(function) = waiting.pop() {
            let uses = &self.uses[function];
            for &(id, stages) in uses.restricted.iter().filter(|(_, stages)| !stages.admit(entry)) {
                let lack = match stages {
                    Stages::WITH_DERIVATIVES => "needs derivatives, which are not in",
                    _ => "cannot run in",
                };
                report(id, format!("this `{}` {lack} the {stage} shader", module[id].op.name()));
            }
            for &(id, global) in &uses.globals {
                let space = module.globals[global].space;
                if !Stages::of_space(space).admit(entry) {
                    report(id, format!("{stage} shaders have no `{}` space", space.name()));
                } else if space.is_stage_io() && !variables.contains(&global) {
                    report(id, format!("this {} is not among the variables of the entry point", space.name()));
                }
            }
            for &id in &uses.calls {
                let callee = module[id].callee();
                if roots.contains(&callee) {
                    report(id, "an entry point cannot be called".into());
                }
                waiting.extend(met.insert(callee).then_some(callee));
            }
        }
    }
}

fn check_procedure(module: &Module, id: FunctionId, what: &str) -> Check {
    let is_sound = module.functions.get(id).is_some_and(|it| it.params.is_empty() && it.result == Type::VOID);
    require!(is_sound, "{what} has no parameters and no result");
    Ok(())
}

fn check_variable(module: &Module, entry: &EntryPoint, id: GlobalId) -> Check {
    require!(id.index() < module.globals.len(), "this lists a global of another module");
    let (global, stage) = (&module.globals[id], entry.stage.description());
    require!(global.space.is_stage_io(), "the variables of an entry point are inputs and outputs");
    require!(Stages::of_space(global.space).admit(entry), "{stage} shaders have no outputs");
    // The validator lets the members of a block go without `flat`, and so do real modules.
    let scalar = module.types.innermost(global.ty).component();
    let is_exact = scalar.is_some_and(|scalar| scalar.is_integer() || scalar.bits() == 64);
    let is_interpolated = (entry.stage, global.space, global.io.builtin) == (Fragment, Space::Input, None)
        && !global.io.flags.intersects(IoFlags::FLAT | IoFlags::PER_VERTEX);
    require!(!(is_exact && is_interpolated), "a fragment input of integers or of `f64` must be `flat`");
    Ok(())
}

fn check_modes(entry: &EntryPoint) -> Check {
    let of_fragments = Modes::EARLY_FRAGMENT_TESTS | Modes::POST_DEPTH_COVERAGE | Modes::FULL_QUADS;
    let of_pixels = Modes::ORIGIN_LOWER_LEFT | Modes::PIXEL_CENTER_INTEGER;
    let word = |modes: Modes| modes.iter_names().next().map_or(String::new(), |(name, _)| name.to_ascii_lowercase());
    let homes: [(Modes, &[Stage]); 4] = [
        (of_fragments | of_pixels | Modes::DEPTHS | Modes::INTERLOCKS, &[Fragment]),
        (Modes::TESSELLATION, &[TessControl, TessEvaluation]),
        (Modes::DERIVATIVE_GROUPS, &[Compute, Task, Mesh]),
        (Modes::TRANSFORM_FEEDBACK, &[Vertex, TessControl, TessEvaluation, Geometry]),
    ];
    for (modes, stages) in homes {
        let stated = entry.modes & modes;
        if !stated.is_empty() {
            check_stated(entry, &word(stated), true, &[], stages)?;
        }
    }
    for choice in Modes::CHOICES {
        if let [one, other, ..] = (entry.modes & choice).iter().collect::<Vec<_>>()[..] {
            return Err(format!("`{}` contradicts `{}`", word(other), word(one)));
        }
    }
    Ok(())
}

fn check_primitives(entry: &EntryPoint) -> Check {
    let EntryPoint { input_primitive: input, output_primitive: output, output_vertices: vertices, .. } = *entry;
    check_stated(entry, "input_primitive", input.is_some(), &[Geometry, TessEvaluation], &[TessControl])?;
    check_stated(entry, "output_primitive", output.is_some(), &[Geometry, Mesh], &[])?;
    check_stated(entry, "output_vertices", vertices.is_some(), &[Geometry, Mesh, TessControl], &[TessEvaluation])?;
    check_stated(entry, "output_primitives", entry.output_primitives.is_some(), &[Mesh], &[])?;
    check_stated(entry, "invocations", entry.invocations.is_some(), &[], &[Geometry])?;
    require!(entry.invocations != Some(0), "a geometry shader has at least one invocation");
    let (inputs, outputs): (&[Primitive], &[Primitive]) = match entry.stage {
        Geometry => {
            (&[Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency], &[Points, LineStrip, TriangleStrip])
        }
        _ => (&[Triangles, Primitive::Quads, Primitive::Isolines], &[Points, Lines, Triangles]),
    };
    for (primitive, allowed, verb) in [(input, inputs, "take"), (output, outputs, "emit")] {
        if let Some(primitive) = primitive.filter(|primitive| !allowed.contains(primitive)) {
            return Err(format!("{} shaders cannot {verb} `{}`", entry.stage.description(), primitive.name()));
        }
    }
    Ok(())
}

/// That something is stated in the stages that need it, and otherwise only in those that allow it.
fn check_stated(entry: &EntryPoint, what: &str, is_stated: bool, needed: &[Stage], allowed: &[Stage]) -> Check {
    let (stage, is_needed) = (entry.stage.description(), needed.contains(&entry.stage));
    require!(is_stated || !is_needed, "{stage} shaders need `{what}`");
    require!(!is_stated || is_needed || allowed.contains(&entry.stage), "{stage} shaders have no `{what}`");
    Ok(())
}
