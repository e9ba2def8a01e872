//! What can be settled only at the end of the file: the entry points, the call graph, legalization, and whether the code
//! that each entry point reaches suits its stage.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, IdVec, Span};
use shadewright_ir::eval::Fault;
use shadewright_ir::{
    EntryPoint, Function, FunctionId, GlobalId, ImageOperands, InstId, Modes, Op, Space, Stage, Stages, Type,
};

use super::Lowering;
use super::declare::SignatureId;
use super::entry::is_in_stage;
use super::non_uniform::follow_non_uniform_indices;
use crate::read::words::stage_name;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// On the path of calls that is being followed.
    Open,
    Done,
}

impl Lowering<'_> {
    pub(super) fn finish(mut self) {
        for (span, _) in self.b.faults.drain(..).filter(|fault| fault.1 == Fault::DivisionByZero) {
            self.diagnostics.push(Diagnostic::warning(span, "division by zero"));
        }
        if !self.may_go_on() || self.unit.is_cut_short {
            return;
        }
        self.refuse_calls_of_mesh_shaders();
        let roots = self.make_entry_points();
        self.lower_waiting_bodies();
        self.close_loose_uniforms();
        self.define_references();
        self.check_calls(&roots);
        if self.diagnostics.has_errors() {
            return;
        }
        if !self.setup.is_empty() {
            let (name, body) = (Some(self.intern("initialize_statics")), self.b.module.regions.add(&self.setup));
            self.b.module.setup =
                Some(self.b.module.functions.push(Function { body, ..Function::new(name, Span::NONE, Type::VOID) }));
        }
        self.retype_task_payloads();
        follow_non_uniform_indices(self.b.module);
        shadewright_passes::legalize(self.b.module, self.diagnostics);
        if self.diagnostics.has_errors() {
            return;
        }
        self.read_inputs_at_vertices();
        self.bind_counters();
        for index in 0..self.b.module.entry_points.len() {
            let mut point = self.b.module.entry_points[index].clone();
            self.check_reach(&mut point);
            self.b.module.entry_points[index] = point;
        }
        // Last, since the arrays of a heap share a binding by design.
        self.bind_heaps();
    }

    fn refuse_calls_of_mesh_shaders(&mut self) {
        let calls =
            self.functions.signatures.iter().flat_map(|signature| &signature.calls).chain(&self.functions.setup_calls);
        if let Some(&(_, span)) = calls.into_iter().find(|call| self.is_mesh_shader(call.0)) {
            self.fail(span, "a mesh shader cannot be called");
        }
    }

    /// No function may reach itself, and all that an entry point reaches must have a body. The others are emptied.
    fn check_calls(&mut self, roots: &[SignatureId]) {
        let mut states = IdVec::filled(State::Unseen, self.functions.signatures.len());
        for root in
            std::mem::take(&mut self.functions.setup_calls).into_iter().map(|call| call.0).chain(roots.iter().copied())
        {
            self.follow_calls(root, !self.unit.has_mistakes, &mut states);
        }
        for (id, signature) in self.functions.signatures.entries() {
            if let Some(function) = signature.function.filter(|_| states[id] == State::Unseen) {
                self.b.module.functions[function] = Function::new(None, Span::NONE, Type::VOID);
            }
        }
        if roots.is_empty() {
            self.functions.signatures.ids().for_each(|root| self.follow_calls(root, false, &mut states));
        }
    }

    fn follow_calls(&mut self, root: SignatureId, needs_bodies: bool, states: &mut IdVec<SignatureId, State>) {
        let mut path: Vec<(SignatureId, usize)> =
            (states[root] == State::Unseen).then_some((root, 0)).into_iter().collect();
        while let Some((caller, next)) = path.pop() {
            let signature = &self.functions.signatures[caller];
            let Some(&(callee, span)) = signature.calls.get(next) else {
                if needs_bodies && !signature.is_defined {
                    let called = path
                        .last()
                        .map_or(Span::NONE, |&(outer, next)| self.functions.signatures[outer].calls[next - 1].1);
                    let error = Diagnostic::error(
                        signature.name.span,
                        format!("`{}` is called, but has no body", self.text(signature.name.symbol)),
                    );
                    self.report(error.label(called, "called here"));
                }
                states[caller] = State::Done;
                continue;
            };
            states[caller] = State::Open;
            path.push((caller, next + 1));
            match states[callee] {
                State::Unseen => path.push((callee, 0)),
                State::Open => {
                    let name = self.functions.signatures[callee].name;
                    let error = Diagnostic::error(
                        span,
                        format!("`{}` calls itself, and shaders cannot recurse", self.text(name.symbol)),
                    );
                    self.report(error.label(name.span, "declared here"));
                }
                State::Done => {}
            }
        }
    }

    /// A `groupshared` variable may have been used before `DispatchMesh` showed it to be the payload.
    fn retype_task_payloads(&mut self) {
        let module = &mut *self.b.module;
        for id in module.insts.ids().take(if module.may_use(Op::EmitMeshTasks) { usize::MAX } else { 0 }) {
            if module[id].op == Op::Access
                && module.type_of(module.operands_of(id)[0]).space() == Some(Space::TaskPayload)
            {
                module.insts[id].ty = module[id].ty.pointee().pointer(Space::TaskPayload);
            }
        }
    }

    /// Checks the code that an entry point reaches against its stage, and gives it the built-ins and modes that this needs.
    fn check_reach(&mut self, point: &mut EntryPoint) {
        let (module, stage) = (&*self.b.module, point.stage);
        let mut waiting: Vec<FunctionId> = module.setup.into_iter().chain([point.function]).collect();
        let (mut functions, mut globals): (FxHashSet<FunctionId>, FxHashSet<GlobalId>) = Default::default();
        let (mut misplaced, mut derivative, mut quad): (Vec<InstId>, _, _) = Default::default();
        while let Some(function) = waiting.pop() {
            for id in module.walk(module.functions[function].body) {
                let (inst, stages) = (module[id], Stages::of_inst(module, id));
                let is_implicit = inst.op == Op::Sample
                    && !inst.image_operands().intersects(ImageOperands::LOD | ImageOperands::GRADIENT);
                match inst.op {
                    Op::Call if functions.insert(inst.callee()) => waiting.push(inst.callee()),
                    Op::Load
                        if stage == Stage::Mesh
                            && module.type_of(module.operands_of(id)[0]).space() == Some(Space::Output) =>
                    {
                        self.diagnostics.error(module.origins[id].span, "a mesh shader cannot read its outputs");
                    }
                    Op::QuadBroadcast | Op::QuadSwap => quad = Some(id),
                    _ if is_implicit || stages == Stages::WITH_DERIVATIVES => {
                        derivative = Option::or(derivative, Some(id))
                    }
                    _ if stages != Stages::ALL && !stages.admit(point) => misplaced.push(id),
                    _ => {}
                }
                for global in module
                    .operands_of(id)
                    .iter()
                    .filter_map(|value| value.as_global())
                    .filter(|&global| globals.insert(global))
                {
                    let shared = module.globals[global]
                        .io
                        .builtin
                        .filter(|builtin| self.entries.shared.get(builtin) == Some(&global));
                    point.variables.extend(shared.map(|_| global));
                    if !Stages::of_space(module.globals[global].space).admit(point)
                        || shared.is_some_and(|it| !is_in_stage(it, stage))
                    {
                        misplaced.push(id);
                    }
                }
            }
        }
        if stage.has_workgroups() && (derivative.is_some() || quad.is_some()) {
            point.modes |= self.derivative_group(point);
        }
        let lacks_derivatives = derivative.filter(|_| !Stages::WITH_DERIVATIVES.admit(point));
        for (id, needs_derivatives) in
            misplaced.into_iter().map(|id| (id, false)).chain(lacks_derivatives.map(|id| (id, true)))
        {
            let message = match (needs_derivatives, stage.has_workgroups()) {
                (true, true) => {
                    "this needs derivatives, so the threads must be a multiple of 4 in one dimension, or of 2 by 2"
                        .into()
                }
                (true, false) => format!("this needs derivatives, which {} shaders do not have", stage_name(stage)),
                _ => format!("this cannot be done in {} shaders", stage_name(stage)),
            };
            self.report(
                Diagnostic::error(self.b.module.origins[id].span, message)
                    .label(point.span, "reached from this entry point"),
            );
        }
        let mut used: Vec<GlobalId> = globals.into_iter().collect();
        used.sort_unstable();
        if !self.settings.allows_overlaps {
            self.warn_of_overlaps(used.into_iter());
        }
    }

    /// How the threads of a workgroup make quads, if they do.
    fn derivative_group(&self, point: &EntryPoint) -> Modes {
        match point.workgroup_size.map(|size| size.map(|count| self.b.module.as_u32(count).unwrap_or(1))) {
            Some([x, 1, 1]) if x % 4 == 0 => Modes::DERIVATIVE_GROUP_LINEAR,
            Some([x, y, _]) if x % 2 == 0 && y % 2 == 0 => Modes::DERIVATIVE_GROUP_QUADS,
            _ => Modes::empty(),
        }
    }
}
