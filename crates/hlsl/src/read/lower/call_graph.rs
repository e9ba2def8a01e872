//! Which functions call which: none may recurse, and those that are reached must have bodies.

use shadewright_base::{Diagnostic, IdVec, Span};
use shadewright_ir::{Function, Type};

use super::Lowering;
use super::declare::SignatureId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// On the path of calls that is being followed.
    Open,
    Done,
}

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
}
