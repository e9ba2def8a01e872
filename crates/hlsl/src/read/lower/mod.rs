//! Checks the tree and builds the IR, in one walk from left to right.
//!
//! The bodies of methods and of templates' instances wait until the declaration that asked for them has ended, so no
//! function is ever lowered inside another. What is in error gets [`Ty::Error`], and whatever meets that stays silent.

mod builtin;
mod call_graph;
mod completion;
mod declare;
mod entry;
mod expr;
mod finish;
mod indexing;
mod loop_variables;
mod names;
mod non_uniform;
mod reach;
mod statements;
mod types;

use shadewright_base::{Diagnostic, Diagnostics, IdVec, Index, Span, Symbol, limits};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::ExprId;
use shadewright_ir::{Builder, InstId, Language, Module, Type, Value};

use self::expr::Operand;
use self::types::Ty;
use super::syntax::Unit;
use super::words::{Word, Words};
use super::{Options, Settings};

struct Lowering<'a> {
    b: Builder<'a>,
    unit: &'a Unit,
    options: &'a Options<'a>,
    settings: &'a Settings,
    words: Words,
    diagnostics: &'a mut Diagnostics,
    index: Option<&'a mut Index>,
    /// The value of whatever is in error.
    error: Value,
    /// While a template is being tried, mistakes are not reported: this says whether there was one.
    probe: Option<bool>,

    names: names::Names,
    types: types::Table,
    templates: types::Templates,
    functions: declare::Functions,
    resources: declare::Resources,
    entries: entry::Entries,
    /// What gives statics the first values that are not constant.
    setup: Vec<InstId>,

    body: statements::Body,
    steps: Vec<expr::Step>,
    literals: IdVec<Symbol, Option<(Ty, Value)>>,
    /// How deep the walk is. Templates and default arguments take it deeper than the parser went.
    depth: usize,
    is_too_large: bool,
}

pub(super) fn lower(
    unit: &Unit,
    options: &Options<'_>,
    words: Words,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    index: Option<&mut Index>,
) {
    let (symbols, size) = (module.names.count(), unit.tree.exprs.len());
    module.language = Language::Hlsl(if options.settings.is_2018 { 2018 } else { 2021 });
    module.reserve(size);
    let mut lowering = Lowering {
        error: module.constants.undefined(Type::ERROR).into(),
        b: Builder::new(module),
        unit,
        options,
        settings: options.settings,
        words,
        diagnostics,
        index,
        probe: None,
        names: names::Names::new(symbols, &unit.tree.skipped_names),
        types: Default::default(),
        templates: Default::default(),
        functions: Default::default(),
        resources: Default::default(),
        entries: Default::default(),
        setup: Vec::new(),
        body: Default::default(),
        steps: Vec::with_capacity(64),
        literals: IdVec::filled(None, symbols),
        depth: 0,
        is_too_large: false,
    };
    lowering.outer_declarations(&unit.items);
    if lowering.index.is_some() {
        lowering.index_leftovers();
    }
    lowering.finish();
}

impl Lowering<'_> {
    fn text(&self, symbol: Symbol) -> &str {
        &self.b.module.names[symbol]
    }

    fn intern(&mut self, text: &str) -> Symbol {
        self.b.module.names.intern(text)
    }

    #[inline]
    fn word(&mut self, symbol: Symbol) -> Word {
        self.words.word(symbol, &self.b.module.names)
    }

    #[inline]
    fn span_of(&self, id: ExprId) -> Span {
        self.unit.tree.exprs[id].span
    }

    /// Reports a mistake, and gives the operand that silences what follows from it.
    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Operand {
        match &mut self.probe {
            Some(has_failed) => *has_failed = true,
            None => self.diagnostics.push(diagnostic),
        }
        self.invalid()
    }

    #[cold]
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Operand {
        self.report(Diagnostic::error(span, message))
    }

    /// As [`fail`](Self::fail), where the result is optional.
    #[cold]
    fn refuse<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.fail(span, message);
        None
    }

    #[cold]
    fn warn(&mut self, span: Span, message: impl Into<String>) {
        if self.probe.is_none() {
            self.diagnostics.push(Diagnostic::warning(span, message));
        }
    }

    fn require_2021(&mut self, what: &str, span: Span) {
        if self.settings.is_2018 {
            self.report(Diagnostic::error(span, format!("{what} need HLSL 2021")).help("pass `--hlsl-version 2021`"));
        }
    }

    /// False once the module has passed a limit or no more errors would be shown.
    #[inline]
    fn may_go_on(&mut self) -> bool {
        if self.b.module.insts.len() > limits::INSTRUCTIONS {
            self.give_up(format!("the shader has more than the limit of {} instructions", limits::INSTRUCTIONS));
        }
        !self.is_too_large && !self.diagnostics.is_full()
    }

    /// Runs `lower` so many levels deeper, unless that is too deep.
    #[inline]
    fn deeper<T>(&mut self, levels: usize, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth > limits::INSTANTIATION_DEPTH {
            self.give_up(format!(
                "templates and expressions nest deeper than the limit of {}",
                limits::INSTANTIATION_DEPTH
            ));
        }
        if self.is_too_large {
            return None;
        }
        self.depth += levels;
        let result = lower(self);
        self.depth -= levels;
        Some(result)
    }

    /// Runs `attempt` without reporting mistakes, and gives nothing if there was one.
    fn quietly<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.probe.replace(false);
        let result = attempt(self);
        let has_failed = std::mem::replace(&mut self.probe, outer) == Some(true);
        result.filter(|_| !has_failed)
    }

    /// Runs `lower` for its answer alone: the code that it makes is dropped.
    fn unevaluated<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let open = self.b.open();
        let result = lower(self);
        self.b.close(open);
        result
    }
}
