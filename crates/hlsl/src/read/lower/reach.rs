//! Whether the code that an entry point reaches suits its stage. This is known only after legalization.

use rustc_hash::FxHashSet;
use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{EntryPoint, FunctionId, GlobalId, ImageOperands, InstId, Modes, Op, Space, Stage, Stages};

use super::Lowering;
use super::entry::is_in_stage;
use crate::read::words::stage_name;

impl Lowering<'_> {
    /// Checks the code that an entry point reaches against its stage, and gives it the built-ins and modes that this needs.
    pub(super) fn check_reach(&mut self, point: &mut EntryPoint) {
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
        used.compact_sort();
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
