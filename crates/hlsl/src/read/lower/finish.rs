//! The steps that can be taken only at the end of the file, in their order.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::eval::Fault;
use shadewright_ir::{Function, Op, Space, Type};

use super::Lowering;
use super::non_uniform::follow_non_uniform_indices;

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

    /// A `groupshared` variable may have been used before `DispatchMesh` showed it to be the payload.
    fn retype_task_payloads(&mut self) {
        let module = &mut *self.b.module;
        if !module.may_use(Op::EmitMeshTasks) {
            return;
        }
        for id in module.insts.ids() {
            if module[id].op == Op::Access
                && module.type_of(module.operands_of(id)[0]).space() == Some(Space::TaskPayload)
            {
                module.insts[id].ty = module[id].ty.pointee().pointer(Space::TaskPayload);
            }
        }
    }
}
