//! Who calls whom: no function may reach itself, and all that the entry point reaches must have a body.

use shadewright_front::calls::{CallWalk, Callee};
use shadewright_front::syntax::Name;
use shadewright_ir::FunctionId;

use super::SignatureId;
use crate::read::lower::Lowering;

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
        let mut walk = CallWalk::new(self.functions.signatures.len());
        for root in std::mem::take(&mut self.functions.setup_calls).into_iter().chain(entry) {
            self.follow_calls(root, !self.settings.is_unlinked && !self.unit.has_mistakes, &mut walk);
        }
        for root in self.functions.signatures.ids() {
            self.follow_calls(root, false, &mut walk);
        }
    }

    fn follow_calls(&mut self, root: SignatureId, needs_bodies: bool, walk: &mut CallWalk<SignatureId>) {
        let (signatures, names) = (&self.functions.signatures, &self.b.module.names);
        let describe = |id: SignatureId| {
            let signature = &signatures[id];
            let (name, span) = (&names[signature.name.symbol], signature.name.span);
            Callee { name, span, lacks_body: needs_bodies && signature.defined_at.is_none(), calls: &signature.calls }
        };
        walk.follow(root, &describe, self.diagnostics);
    }
}
