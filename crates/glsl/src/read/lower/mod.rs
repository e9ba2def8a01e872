//! Checks the tree and builds the IR, in one walk from left to right.
//!
//! No GLSL expression takes its type from its context, so one pass is enough. What is in error gets the type
//! [`Type::ERROR`], and whatever meets that type stays silent.

mod builtin;
mod declare;
mod expr;
mod finish;
mod indexing;
mod names;
mod precision;
mod statements;
mod switch;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::index::DefinitionId;
use shadewright_base::{Diagnostic, Diagnostics, IdVec, Index, Span, Symbol};
use shadewright_front::Scopes;
use shadewright_ir::{Builder, Language, Module, StructId, Type, Value};

use super::directives::Settings;
use super::syntax::Unit;
use super::words::Words;
use crate::language::{Dialect, Feature, Meaning, Word, type_name};

struct Lowering<'a> {
    b: Builder<'a>,
    unit: &'a Unit,
    settings: &'a Settings<'a>,
    dialect: Dialect,
    words: Words,
    diagnostics: &'a mut Diagnostics,
    index: Option<&'a mut Index>,
    /// The value of whatever is in error.
    error: Value,

    scopes: Scopes<names::Binding>,
    /// Unknown names that are not to be reported: they have been, or a syntax error may hide their declaration.
    excused: FxHashSet<Symbol>,
    precisions: precision::Precisions,
    builtins: builtin::Variables,
    functions: declare::Functions,
    interface: declare::Interface,
    arrays: declare::UnsizedArrays,
    known_layouts: shadewright_interface::KnownLayouts,
    /// The members of structs that are too wide to search.
    wide_members: FxHashMap<(StructId, Symbol), u32>,
    member_definitions: FxHashMap<(StructId, u32), DefinitionId>,

    body: statements::Body,
    /// The indices of the places in the statement at hand.
    steps: Vec<expr::Step>,
    literals: IdVec<Symbol, Option<Value>>,
    /// Counts what no constant expression may hold, even where the result folds: loads, calls and commas.
    runtime_marks: u32,
}

pub(super) fn lower(
    unit: &Unit,
    settings: &Settings<'_>,
    mut words: Words,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    index: Option<&mut Index>,
) {
    let (dialect, symbols, size) = (settings.dialect, module.names.count(), unit.tree.exprs.len());
    module.language = (if dialect.is_es() { Language::Essl } else { Language::Glsl })(dialect.version.number);
    module.vulkan_memory_model = settings.vulkan_memory_model;
    module.api_is_opengl = !dialect.is_vulkan();
    module.reserve(size);
    if !settings.extensions.is_empty() {
        words.forget();
    }
    let mut lowering = Lowering {
        error: module.constants.undefined(Type::ERROR).into(),
        interface: declare::Interface::new(settings, &mut module.names),
        b: Builder::new(module),
        unit,
        settings,
        dialect,
        words,
        diagnostics,
        index,
        scopes: Scopes::new(symbols),
        excused: unit.tree.skipped_names.iter().copied().collect(),
        precisions: precision::Precisions::new(&dialect),
        builtins: Default::default(),
        functions: Default::default(),
        arrays: Default::default(),
        known_layouts: Default::default(),
        wide_members: Default::default(),
        member_definitions: Default::default(),
        body: Default::default(),
        steps: Vec::with_capacity(32),
        literals: IdVec::filled(None, symbols),
        runtime_marks: 0,
    };
    // The initializers of globals gather in this region, between the functions.
    let setup = lowering.b.open();
    for &(id, extensions) in &unit.items {
        if lowering.dialect.extensions != extensions {
            lowering.dialect.extensions = extensions;
            lowering.words.forget();
        }
        if lowering.may_go_on() {
            lowering.declaration(id);
        }
    }
    let setup = lowering.b.close(setup);
    lowering.finish(setup);
}

impl Lowering<'_> {
    fn text(&self, symbol: Symbol) -> &str {
        &self.b.module.names[symbol]
    }

    fn type_name(&self, ty: Type) -> String {
        type_name(self.b.module, ty)
    }

    #[inline]
    fn word(&mut self, symbol: Symbol) -> Word {
        self.words.word(symbol, &self.b.module.names, &self.dialect)
    }

    #[inline]
    fn meanings(&mut self, symbol: Symbol) -> &'static [Meaning] {
        self.words.meanings(symbol, &self.b.module.names, &self.dialect)
    }

    /// Reports a mistake, and gives the value that silences what follows from it.
    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Value {
        self.diagnostics.push(diagnostic);
        self.error
    }

    #[cold]
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Value {
        self.report(Diagnostic::error(span, message))
    }

    /// Whether the dialect has the feature. If not, that is reported.
    #[inline]
    fn require(&mut self, feature: Feature, span: Span) -> bool {
        self.dialect.has(feature) || {
            self.report(self.dialect.refusal(feature.gate(), feature.description(), span));
            false
        }
    }
}
