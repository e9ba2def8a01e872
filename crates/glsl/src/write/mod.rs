//! Writing the IR as GLSL of any version. docs/glsl-output.md says what each thing becomes.
//!
//! Functions are printed first, since they decide which types, built-ins and extensions the text needs. Whatever is
//! printed asks the tables of [`language`](crate::language) whether the version has it, as the reader does.

mod buffers;
mod builtins;
mod calls;
mod constants;
mod expressions;
mod functions;
mod globals;
mod idioms;
mod images;
mod memory;
mod modes;
mod naming;
mod places;
mod qualifiers;
mod statements;
mod types;
mod versions;

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostics, Span};
use shadewright_interface::Choices;
use shadewright_ir::{EntryPoint, InstId, Module};
use shadewright_print::{Page, Plan, Printer};

use crate::language::Dialect;
use crate::{Api, Version};

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    pub version: Version,
    pub api: Api,
    /// For desktop GLSL from 150 on: use the compatibility profile if the module needs it.
    pub is_compatibility: bool,
    /// Declare the resources that the entry point does not use, too.
    pub keep_unused: bool,
}

struct Writer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    plan: &'a Plan<'a>,
    options: &'a WriteOptions,
    diagnostics: &'a mut Diagnostics,
    /// With the extensions that have been asked for so far.
    dialect: Dialect,
    needs: versions::Needs,
    names: naming::Naming<'a>,
    types: types::Declared,
    precisions: qualifiers::Precisions,
    builtins: builtins::Extents,
    /// What layouts are tried out in.
    scratch: Option<Module>,
    page: Page,
    /// Whether the expression so far may differ between invocations, and the named values that may.
    is_non_uniform: bool,
    non_uniform: FxHashSet<InstId>,
}

/// Writes the module's one entry point. The result is `None` after an error.
pub fn write(
    module: &Module,
    options: &WriteOptions,
    choices: Option<&mut Choices>,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let [entry] = &module.entry_points[..] else {
        let count = module.entry_points.len();
        diagnostics.error(Span::NONE, format!("GLSL has one entry point, and this module has {count}"));
        return None;
    };
    let errors = diagnostics.error_count();
    let dialect = Dialect::new(options.version, false, options.api, entry.stage);
    let roots: Vec<_> = module.setup.into_iter().chain([entry.function]).collect();
    let plan = Plan::new(module, &roots, &idioms::Idioms { module, dialect });
    let mut writer = Writer {
        module,
        entry,
        plan: &plan,
        options,
        diagnostics,
        dialect,
        needs: Default::default(),
        names: naming::Naming::new(module),
        types: Default::default(),
        precisions: qualifiers::Precisions::of(module),
        builtins: Default::default(),
        scratch: None,
        page: Page::new(module, naming::is_reserved),
        is_non_uniform: false,
        non_uniform: FxHashSet::default(),
    };
    let text = writer.shader();
    choices.into_iter().for_each(|choices| writer.record_choices(choices));
    (diagnostics.error_count() == errors).then(|| shadewright_print::wrap_lines(text))
}

impl Printer for Writer<'_> {
    fn page(&self) -> &Page {
        &self.page
    }

    fn page_mut(&mut self) -> &mut Page {
        &mut self.page
    }
}

impl Writer<'_> {
    fn shader(&mut self) -> String {
        self.at(self.entry.span);
        self.require_stage();
        self.name_globals();
        let modes = self.capture(Self::modes);
        self.prelude();
        let functions = self.capture(Self::functions);
        let builtins = self.capture(Self::redeclare_builtins);
        let globals = self.capture(Self::globals);
        self.define_references();
        self.check_host_names();
        let (header, precisions) = (self.capture(Self::header), self.capture(Self::default_precisions));
        let sections = [&header, &precisions, &modes, &self.types.text, &builtins, &globals, &functions];
        let sections: Vec<&str> =
            sections.iter().map(|section| section.trim_matches('\n')).filter(|section| !section.is_empty()).collect();
        sections.join("\n\n") + "\n"
    }

    #[cold]
    fn error(&mut self, message: impl Into<String>) {
        self.diagnostics.error(self.page.span, message);
    }
}
