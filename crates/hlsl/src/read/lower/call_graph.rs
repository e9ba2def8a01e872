//! Which functions call which: none may recurse, and those that are reached must have bodies.

use shadewright_base::Span;
use shadewright_front::calls::{CallWalk, Callee};
use shadewright_ir::{Function, Type};

use super::Lowering;
use super::declare::SignatureId;

impl Lowering<'_> {
    pub(super) fn refuse_calls_of_mesh_shaders(&mut self) {
        let calls =
            self.functions.signatures.iter().flat_map(|signature| &signature.calls).chain(&self.functions.setup_calls);
        if let Some(&(_, span)) = calls.into_iter().find(|call| self.is_mesh_shader(call.0)) {
            self.fail(span, "a mesh shader cannot be called");
        }
    }

    /// No function may reach itself, and all that an entry point reaches must have a body. The others are emptied.
    pub(super) fn check_calls(&mut self, roots: &[SignatureId]) {
        let mut walk = CallWalk::new(self.functions.signatures.len());
        for root in
            std::mem::take(&mut self.functions.setup_calls).into_iter().map(|call| call.0).chain(roots.iter().copied())
        {
            self.follow_calls(root, !self.unit.has_mistakes, &mut walk);
        }
        for (id, signature) in self.functions.signatures.entries() {
            if let Some(function) = signature.function.filter(|_| !walk.has_met(id)) {
                self.b.module.functions[function] = Function::new(None, Span::NONE, Type::VOID);
            }
        }
        if roots.is_empty() {
            self.functions.signatures.ids().for_each(|root| self.follow_calls(root, false, &mut walk));
        }
    }

    fn follow_calls(&mut self, root: SignatureId, needs_bodies: bool, walk: &mut CallWalk<SignatureId>) {
        let (signatures, names) = (&self.functions.signatures, &self.b.module.names);
        let describe = |id: SignatureId| {
            let signature = &signatures[id];
            let (name, span) = (&names[signature.name.symbol], signature.name.span);
            Callee { name, span, lacks_body: needs_bodies && !signature.is_defined, calls: &signature.calls }
        };
        walk.follow(root, &describe, self.diagnostics);
    }
}
