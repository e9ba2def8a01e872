//! Who calls whom: no function may reach itself, and all that the entry point reaches must have a body.

use shadewright_base::{Diagnostic, IdVec};
use shadewright_front::syntax::Name;
use shadewright_ir::FunctionId;

use super::SignatureId;
use crate::read::lower::Lowering;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// On the path of calls that is being followed.
    Open,
    Done,
}

impl Lowering<'_> {
    pub(crate) fn note_call(&mut self, callee: SignatureId, name: Name) -> FunctionId {
        self.refer(name.span, self.functions.signatures[callee].definition);
        match self.body.function {
            Some(caller) => self.functions.signatures[caller].calls.push((callee, name.span)),
            None => self.functions.setup_calls.push(callee),
        }
        self.functions.id_of(callee)
    }

    pub(crate) fn check_calls(&mut self, entry: Option<SignatureId>) {
        let mut states = IdVec::filled(State::Unseen, self.functions.signatures.len());
        for root in std::mem::take(&mut self.functions.setup_calls).into_iter().chain(entry) {
            self.follow_calls(root, !self.settings.is_unlinked && !self.unit.has_mistakes, &mut states);
        }
        for root in self.functions.signatures.ids() {
            self.follow_calls(root, false, &mut states);
        }
    }

    fn follow_calls(&mut self, root: SignatureId, is_reached: bool, states: &mut IdVec<SignatureId, State>) {
        let mut path = smallvec::SmallVec::<[(SignatureId, usize); 8]>::new();
        path.extend((states[root] == State::Unseen).then_some((root, 0)));
        while let Some((caller, next)) = path.pop() {
            let signature = &self.functions.signatures[caller];
            if next == 0 && is_reached && signature.defined_at.is_none() {
                let message = format!("`{}` is called, but has no body", self.text(signature.name.symbol));
                self.diagnostics.error(signature.name.span, message);
            }
            let Some(&(callee, span)) = signature.calls.get(next) else {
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
