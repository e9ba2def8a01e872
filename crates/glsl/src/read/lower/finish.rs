//! What can be settled only at the end of the file: array sizes, the call graph and the entry point.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Function, IoFlags, Op, Region, Space, Stage, Type};

use super::Lowering;
use super::declare::SignatureId;

impl Lowering<'_> {
    pub(super) fn finish(mut self, setup: Region) {
        self.report_faults();
        if !self.may_go_on() || self.unit.is_cut_short {
            return;
        }
        let module = &mut *self.b.module;
        if module.regions[setup].iter().any(|&id| module[id].op != Op::Let) {
            let name = Some(module.names.intern("initialize_globals"));
            module.setup =
                Some(module.functions.push(Function { body: setup, ..Function::new(name, Span::NONE, Type::VOID) }));
        }
        let main = self.entry_function();
        self.check_calls(main);
        self.settle_modes();
        self.check_agreement();
        self.settle_arrays();
        self.settle_references();
        let module = &mut *self.b.module;
        let mut entry = self.interface.entry;
        entry.function = match main {
            Some(main) => self.functions.id_of(main),
            None => module.functions.push(Function::new(None, Span::NONE, Type::VOID)),
        };
        entry.span = module.functions[entry.function].span;
        for id in module.globals.ids() {
            let global = &mut module.globals[id];
            if global.space.is_stage_io() {
                entry.variables.push(id);
            }
            if self.settings.all_invariant && global.space == Space::Output && entry.stage != Stage::Fragment {
                global.io.flags |= IoFlags::INVARIANT;
            }
        }
        module.entry_points.push(entry);
    }

    fn entry_function(&mut self) -> Option<SignatureId> {
        let named = |name| self.b.module.names.get(name).and_then(|symbol| self.defined_entry(symbol));
        let found = self.settings.entry.and_then(named).or_else(|| named("main"));
        // After another error, the function may well be there.
        if found.is_none() && !self.diagnostics.has_errors() && !self.settings.is_unlinked {
            let name = self.settings.entry.unwrap_or("main");
            let message = format!("the shader has no entry point `void {name}()`");
            self.report(Diagnostic::error(self.settings.start, message).named("no-entry-point"));
        }
        found
    }
}
