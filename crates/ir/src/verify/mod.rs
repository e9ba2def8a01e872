//! Checks that a module keeps the rules at the top of this crate and in the comments on its types, so that passes and
//! writers can rely on them. It takes time in proportion to the module.
//!
//! A type or constant is checked where it is used. Locations and bindings are the `interface` crate's to check.

/// Leaves a check with a message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod builtins;
mod calls;
mod control;
mod entries;
mod globals;
mod input;
mod layouts;
mod operations;
mod terms;

pub use entries::Stages;
pub(crate) use terms::Terms;

use shadewright_base::{Diagnostics, IdVec, Span, limits};

use crate::{ConstructId, FunctionId, InstId, Module, Op, Type};

/// The error is a diagnostic's message.
type Check<T = ()> = Result<T, String>;

/// Reports what breaks the rules of the IR, at the span of the instruction or declaration.
pub fn verify(module: &Module, diagnostics: &mut Diagnostics) {
    visit_all(module, Terms::default(), diagnostics);
}

fn visit_all(module: &Module, terms: Terms, diagnostics: &mut Diagnostics) -> IdVec<InstId, control::Visibility> {
    let errors_before = diagnostics.error_count();
    let mut verifier = Verifier {
        module,
        diagnostics,
        terms,
        visibility: IdVec::filled(control::Visibility::NotYet, module.insts.len()),
        is_owned: IdVec::filled(false, module.constructs.len()),
        uses: IdVec::default(),
    };
    verifier.declarations();
    // Code is checked against the declarations, and entry points against the code, so each must be sound by then.
    for phase in [Verifier::bodies, Verifier::recursion, Verifier::entry_points] {
        if verifier.diagnostics.error_count() == errors_before {
            phase(&mut verifier);
        }
    }
    verifier.visibility
}

/// [`verify`], and what the reader of a language sees to by its own rules, but a target's passes may go on to change.
///
/// An instruction that stands nowhere goes unchecked, so it is blanked for the passes that scan the arena.
pub fn verify_input(module: &mut Module, diagnostics: &mut Diagnostics) {
    // Passes go through all references, used or not.
    let (references, mut terms) = (&module.types.references, Terms::default());
    terms.unchecked_references.extend(references.ids().filter(|&id| references[id].pointee != Type::VOID));
    let visibility = visit_all(module, terms, diagnostics);
    if !diagnostics.has_errors()
        && let Err((span, message)) = input::check(module)
    {
        diagnostics.error(span, message);
    }
    if !diagnostics.has_errors() {
        for id in visibility.ids().filter(|&id| visibility[id] == control::Visibility::NotYet) {
            let inst = &mut module.insts[id];
            (inst.op, inst.ty, inst.operands) = (Op::Unreachable, Type::VOID, Default::default());
        }
    }
}

/// Checks the types of one instruction alone, whose operands are sound. A pure one that passes is safe to evaluate.
pub fn check_operation(module: &Module, id: InstId) -> Result<(), String> {
    operations::Site::new(module, id).check()
}

struct Verifier<'v> {
    module: &'v Module,
    diagnostics: &'v mut Diagnostics,
    terms: Terms,
    visibility: IdVec<InstId, control::Visibility>,
    is_owned: IdVec<ConstructId, bool>,
    uses: IdVec<FunctionId, calls::Uses>,
}

impl Verifier<'_> {
    /// Runs a check, unless nobody would see its error, and says whether it passed.
    fn run(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Check) -> bool {
        !self.diagnostics.is_full() && check(self).map_err(|message| self.diagnostics.error(span, message)).is_ok()
    }

    fn declarations(&mut self) {
        let module = self.module;
        self.run(Span::NONE, |_| {
            let most = limits::INSTRUCTIONS;
            require!(module.insts.len() <= most, "a module has at most {most} instructions");
            Ok(())
        });
        for &id in module.prelude() {
            self.run(module.origins[id].span, |verifier| verifier.terms.add_to_prelude(module, id));
            self.visibility[id] = control::Visibility::Visible;
        }
        for global in module.globals.iter() {
            self.run(global.span, |verifier| verifier.global(global));
        }
        self.signatures();
        self.references();
    }

    fn bodies(&mut self) {
        self.module.functions.ids().for_each(|id| self.body(id));
        self.references();
    }

    /// Checks the references that have been met, and those that they lead to.
    fn references(&mut self) {
        while let Some(id) = self.terms.unchecked_references.pop() {
            let reference = &self.module.types.references[id];
            self.run(reference.span, |verifier| verifier.reference(reference));
        }
    }
}
