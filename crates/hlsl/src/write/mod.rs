//! Writing the IR as HLSL. docs/hlsl-output.md says what each thing becomes.
//!
//! Functions are printed first, since they decide which types and constants the text declares and which shader model
//! it needs. The text means the same to FXC and to DXC, before HLSL 2021 and since.

mod atomics;
mod bytes;
mod constants;
mod expressions;
mod functions;
mod geometry;
mod idioms;
mod intrinsics;
mod measures;
mod naming;
mod places;
mod rays;
mod resources;
mod semantics;
mod signatures;
mod statements;
mod textures;
mod types;
mod waves;
mod words;

use std::fmt;

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Diagnostics, Span};
use shadewright_interface::Choices;
use shadewright_ir::{Language, Module};
use shadewright_print::{Page, Plan, Printer};

pub(crate) use semantics::system_value;

use crate::raise::{Buffers, Shape};

/// Major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShaderModel(pub u8, pub u8);

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    /// With none, the lowest that the shader needs, from 5.1.
    pub model: Option<ShaderModel>,
    /// Declare the storage buffers and images that are only read as shader resource views.
    pub read_only_views: bool,
    /// Declare the resources that no entry point uses, too.
    pub keep_unused: bool,
}

impl WriteOptions {
    /// The model whose features are used wherever they suit.
    pub(crate) fn assumed_model(&self) -> ShaderModel {
        self.model.unwrap_or(ShaderModel(5, 1))
    }

    /// A source in HLSL has chosen its kinds of view already.
    pub(crate) fn has_read_only_views(&self, module: &Module) -> bool {
        self.read_only_views || matches!(module.language, Language::Hlsl(_))
    }
}

struct Writer<'a> {
    module: &'a Module,
    plan: &'a Plan<'a>,
    idioms: &'a idioms::Idioms<'a>,
    buffers: &'a Buffers,
    options: &'a WriteOptions,
    diagnostics: &'a mut Diagnostics,
    page: Page,
    names: naming::Naming,
    /// Structs, typedefs and constants, each before its first use.
    declarations: String,
    /// The functions that the text needs for itself.
    helpers: String,
    /// The lowest that suits the text so far.
    model: ShaderModel,
    has_16_bits: bool,
    /// The errors so far, so that each is reported once.
    refusals: FxHashSet<String>,
}

/// Writes every entry point of a raised module. The result is `None` after an error.
pub fn write(
    module: &Module,
    buffers: &Buffers,
    options: &WriteOptions,
    choices: Option<&mut Choices>,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    if module.entry_points.is_empty() {
        diagnostics.error(Span::NONE, "HLSL output needs an entry point, and this module has none");
        return None;
    }
    let errors = diagnostics.error_count();
    let roots: Vec<_> = module.entry_points.iter().map(|entry| entry.function).collect();
    let idioms = idioms::Idioms::new(module, buffers);
    let plan = Plan::new(module, &roots, &idioms);
    let mut writer = Writer {
        module,
        plan: &plan,
        idioms: &idioms,
        buffers,
        options,
        diagnostics,
        page: Page::new(module, words::is_reserved),
        names: naming::Naming::new(module),
        declarations: String::new(),
        helpers: String::new(),
        model: options.assumed_model(),
        has_16_bits: false,
        refusals: FxHashSet::default(),
    };
    let text = writer.shader();
    if let Some(choices) = choices {
        writer.tell(choices);
    }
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
        let globals = self.capture(Self::globals);
        let functions = self.capture(Self::functions);
        let profiles = self.capture(Self::profiles);
        let sections =
            [&profiles, &self.declarations, &globals, &self.helpers, &functions].map(|text| text.trim_matches('\n'));
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    /// Adds to the declarations at the top, whatever is being written.
    fn declare(&mut self, print: impl FnOnce(&mut Self)) {
        let (indent, span) = (std::mem::take(&mut self.page.indent), self.page.span);
        let text = self.capture(print);
        (self.page.indent, self.page.span) = (indent, span);
        let is_set_apart = |text: &str| text.ends_with("\n};\n");
        if !self.declarations.is_empty() && (is_set_apart(&text) || is_set_apart(&self.declarations)) {
            self.declarations.push('\n');
        }
        self.declarations.push_str(&text);
    }

    /// Notes that the text has something that came with a shader model.
    #[inline]
    fn require(&mut self, major: u8, minor: u8, what: &str) {
        let needed = ShaderModel(major, minor);
        if needed > self.model {
            match self.options.model {
                Some(asked) => self.error(format!("{what} needs shader model {needed}, and the output is for {asked}")),
                None => self.model = needed,
            }
        }
    }

    #[cold]
    fn error(&mut self, message: impl Into<String>) {
        self.report(Diagnostic::error(self.page.span, message));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.refusals.insert(diagnostic.message.clone()) {
            self.diagnostics.push(diagnostic);
        }
    }
}
