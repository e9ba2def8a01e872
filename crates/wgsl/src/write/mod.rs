//! Writing the IR as WGSL. docs/wgsl-output.md says what each thing becomes.
//!
//! Functions are printed first, since they decide which types, constants and extensions the text needs. What is read
//! from this text is written as the same text again, so a change here needs its inverse in the reader kept in mind.

mod calls;
mod constants;
mod expressions;
mod flow;
mod functions;
mod globals;
mod idioms;
mod images;
mod layout;
mod naming;
mod stages;
mod statements;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_interface::Choices;
use shadewright_ir::{GlobalId, InstId, Language, Module, Op, Stage, Value};
use shadewright_print::{Form, Page, Plan, Printer, put};

use crate::language::{Extensions, LanguageExtension};
use crate::raise::atomics::Atomics;
use crate::raise::code;
use crate::raise::operations::needs_neighbors;
use crate::raise::uniformity::is_ever_conditional;

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    /// How far above its texture's binding a sampler that is split off is bound.
    pub sampler_offset: u32,
    /// The group and binding of the uniform buffer that push constants become.
    pub push_constants: (u32, u32),
    /// Declare the resources and inputs that no entry point uses, too.
    pub keep_unused: bool,
}

struct Writer<'a> {
    module: &'a Module,
    plan: &'a Plan<'a>,
    options: &'a WriteOptions,
    diagnostics: &'a mut Diagnostics,
    page: Page,
    names: naming::Naming,
    atomics: Atomics,
    /// The stage variables that are module variables, because other functions than an entry point's use them.
    shared: FxHashSet<GlobalId>,
    /// The named constants that the text mentions.
    constants: FxHashSet<InstId>,
    /// What the setup stores, if declarations can say all that it does.
    initializers: Option<FxHashMap<GlobalId, Value>>,
    sizes: layout::Sizes,
    function: functions::Current<'a>,
    extensions: Extensions,
    is_required: [bool; LanguageExtension::ALL.len()],
    /// Each lack is reported for its first use.
    reported: FxHashSet<String>,
}

/// Writes a module that has been [raised](crate::raise). The result is `None` after an error.
pub fn write(
    module: &Module,
    options: &WriteOptions,
    choices: Option<&mut Choices>,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let errors = diagnostics.error_count();
    let roots: Vec<_> = module.entry_points.iter().map(|entry| entry.function).chain(module.setup).collect();
    let plan = Plan::new(module, &roots, &idioms::Idioms { module });
    let mut writer = Writer {
        module,
        plan: &plan,
        options,
        diagnostics,
        page: Page::new(module, naming::is_reserved),
        names: naming::Naming::new(module),
        atomics: Atomics::of(module),
        shared: shadewright_passes::shared_stage_variables(module),
        constants: FxHashSet::default(),
        initializers: globals::initializers(module, &plan),
        sizes: FxHashMap::default(),
        function: Default::default(),
        extensions: Extensions::empty(),
        is_required: Default::default(),
        reported: FxHashSet::default(),
    };
    let text = writer.shader();
    choices.into_iter().for_each(|choices| writer.tell(choices));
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
        self.name_globals();
        let functions = self.capture(Self::functions);
        let variables = self.capture(Self::variables);
        let constants = self.capture(Self::prelude);
        self.lay_out_buffers();
        let structs = self.capture(Self::structs);
        let directives = self.capture(Self::directives);
        let sections = [&directives, &structs, &constants, &variables, &functions].map(|it| it.trim_matches('\n'));
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn directives(&mut self) {
        let (module, plan) = (self.module, self.plan);
        self.extensions.iter().for_each(|extension| put!(self, "enable {};\n", extension.word()));
        for extension in self.required() {
            put!(self, "requires {extension};\n");
        }
        let is_written = |id: InstId| plan.form(id) != Form::Absent;
        // Other languages allow these anywhere, and leave the result undefined if the invocations have parted.
        if self.has_fragments() && is_ever_conditional(module, &|id| is_written(id) && needs_neighbors(module, id)) {
            self.put("diagnostic(off, derivative_uniformity);\n");
        }
        let is_collective = |id: InstId| is_written(id) && (Op::SubgroupElect..=Op::QuadAny).contains(&module[id].op);
        // These also want an operand that is the same for all.
        let is_shift =
            |id: InstId| is_written(id) && (Op::SubgroupShuffleXor..=Op::SubgroupShuffleDown).contains(&module[id].op);
        if self.extensions.contains(Extensions::SUBGROUPS)
            && (code(module).any(is_shift) || is_ever_conditional(module, &is_collective))
        {
            self.put("diagnostic(off, subgroup_uniformity);\n");
        }
    }

    fn require(&mut self, extension: LanguageExtension) {
        self.is_required[extension as usize] = true;
    }

    /// The names of the language extensions that the text needs.
    fn required(&self) -> impl Iterator<Item = &'static str> + use<> {
        let is_required = self.is_required;
        LanguageExtension::ALL.iter().filter(move |&&it| is_required[it as usize]).map(|it| it.name())
    }

    fn has_fragments(&self) -> bool {
        self.module.entry_points.iter().any(|entry| entry.stage == Stage::Fragment)
    }

    fn is_from_wgsl(&self) -> bool {
        self.module.language == Language::Wgsl
    }

    /// Reports, as in "WGSL has no 64-bit numbers".
    #[cold]
    fn lacks(&mut self, what: &str) {
        self.report(Diagnostic::error(self.page.span, format!("WGSL has no {what}")));
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        if self.reported.insert(diagnostic.message.clone()) {
            self.diagnostics.push(diagnostic);
        }
    }
}
