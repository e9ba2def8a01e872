//! Checks each declaration and lowers it to the IR, in one walk. No WGSL expression takes its type from its context:
//! an abstract one is a constant, which is converted where it is used.
//!
//! A function gives `None` once an error has been reported, and whatever meets a `None` is silent.

mod aliasing;
mod builtin;
mod control;
mod declare;
mod expr;
mod index;
mod names;
mod sizes;
mod specifiers;
mod statements;

use expr::{Operand, Term};
use names::Meaning;
use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics, IdVec, Index, Span, Symbol, limits};
use shadewright_interface::KnownLayouts;
use shadewright_ir::{Builder, Const, FunctionId, GlobalId, Module, Op, Type, Value};

use super::order::Order;
use super::syntax::tree::{ExprId, LocalId, Tree};
use super::types::{Ty, Types};
use super::uniformity::Collectives;
use crate::language::Extensions;

/// Lowers a module, and tells which of its instructions bear on uniformity.
pub(super) fn lower(
    tree: &Tree,
    order: &Order,
    overrides: &[(String, String)],
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    index: Option<&mut Index>,
) -> Collectives {
    module.reserve(tree.exprs.len());
    let mut lowerer = Lowerer {
        tree,
        meanings: names::declared(order),
        locals: IdVec::filled(None, tree.locals.len()),
        has_pointers: module.names.get("ptr").is_some(),
        block_names: declare::block_names(tree, order, &module.names),
        builder: Builder::new(module),
        diagnostics,
        types: Types::default(),
        layouts: KnownLayouts::default(),
        overrides: declare::Overrides::new(overrides),
        variables: IdVec::default(),
        functions: IdVec::default(),
        body: None,
        needs_setup: false,
        ordered_memory: 0,
        is_evaluated: true,
        results: FxHashMap::default(),
        conversions: FxHashMap::default(),
        defaults: FxHashMap::default(),
        sizes: FxHashMap::default(),
        viewed_bytes: FxHashMap::default(),
        effects: FxHashMap::default(),
        collectives: Collectives::default(),
        recorder: index.map(index::Recorder::new),
    };
    lowerer.declarations(order);
    if let Some(recorder) = lowerer.recorder.take() {
        lowerer.fill_index(recorder);
    }
    lowerer.collectives
}

struct Lowerer<'a> {
    tree: &'a Tree,
    builder: Builder<'a>,
    diagnostics: &'a mut Diagnostics,
    types: Types,
    layouts: KnownLayouts,
    /// What each name that is not local stands for. Predeclared names are filled in as they are met.
    meanings: IdVec<Symbol, Option<Meaning>>,
    locals: IdVec<LocalId, Option<Term>>,
    /// The names that serve only as the types of buffers.
    block_names: Vec<Symbol>,
    overrides: declare::Overrides<'a>,
    variables: IdVec<GlobalId, Option<declare::Variable>>,
    functions: IdVec<FunctionId, declare::Function>,
    /// The function whose statements are being lowered.
    body: Option<declare::Body>,
    /// Whether a variable gets its first value from code, which stands in the outermost region.
    needs_setup: bool,
    /// The semantics of all barriers together.
    ordered_memory: u32,
    /// False after a constant that settles `&&` or `||`, where no value is in error.
    is_evaluated: bool,
    /// Whether any parameter can be a pointer. If not, nothing can alias.
    has_pointers: bool,
    /// The structs that built-in functions return.
    results: FxHashMap<(Op, Type), Ty>,
    /// Abstract arrays and structs that have been converted.
    conversions: FxHashMap<(Const, Ty), Const>,
    /// What the override expressions outside the prelude come to if nothing is specialized.
    defaults: FxHashMap<Value, Const>,
    /// What stands in the prelude for each override that is a size.
    sizes: FxHashMap<Value, Value>,
    /// For each variable that is passed by its pointer, what each function does to it.
    effects: FxHashMap<GlobalId, IdVec<FunctionId, aliasing::Effects>>,
    /// For each pointer to a buffer of any size, the bytes that its views are known to need.
    viewed_bytes: FxHashMap<Value, i128>,
    collectives: Collectives,
    recorder: Option<index::Recorder<'a>>,
}

impl Lowerer<'_> {
    #[cold]
    fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(Diagnostic::error(span, message))
    }

    #[cold]
    fn report<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }

    #[inline]
    fn span(&self, expr: ExprId) -> Span {
        self.tree.exprs[expr].span
    }

    #[inline]
    fn text(&self, symbol: Symbol) -> &str {
        &self.builder.module.names[symbol]
    }

    /// The source at a place, for a message.
    #[cold]
    fn quote(&self, span: Span) -> String {
        format!("`{}`", self.builder.module.sources.text(span).unwrap_or_default())
    }

    #[cold]
    fn type_name(&self, ty: impl Into<Ty>) -> String {
        format!("`{}`", self.types.name(self.builder.module, ty.into()))
    }

    #[cold]
    fn type_list(&self, operands: &[Operand]) -> String {
        const SHOWN: usize = 16;
        let names = operands.iter().take(SHOWN).map(|operand| self.types.name(self.builder.module, operand.ty));
        format!("`({}{})`", names.collect::<Vec<_>>().join(", "), if operands.len() > SHOWN { ", …" } else { "" })
    }

    #[inline]
    fn require(&mut self, extension: Extensions, span: Span) -> Option<()> {
        if self.tree.extensions.contains(extension) { Some(()) } else { self.not_enabled(extension, span) }
    }

    #[cold]
    fn not_enabled(&mut self, extension: Extensions, span: Span) -> Option<()> {
        let error = Diagnostic::error(span, format!("{} needs the extension `{}`", self.quote(span), extension.word()));
        self.report(error.help(format!("add `enable {};` at the top of the file", extension.word())))
    }

    /// Whether to go on: errors can still be seen, and the module is within its limit.
    fn has_room(&mut self) -> bool {
        let is_too_large = self.builder.module.insts.len() > limits::INSTRUCTIONS;
        if is_too_large && !self.diagnostics.has_errors() {
            self.diagnostics.push(shadewright_passes::TooLarge(self.builder.span).into());
        }
        !is_too_large && !self.diagnostics.is_full()
    }
}
