//! Fills the index of definitions and uses, once everything has its type.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadewright_base::index::{CURSOR, DefinitionId, DefinitionKind, Glossary, WordKind};
use shadewright_base::{Id, IdVec, Index, Span, Symbol};
use shadewright_ir::text::show_value;

use super::Lowerer;
use super::expr::{Operand, Phase, Term};
use super::names::Meaning;
use crate::read::syntax::tree::{Declaration, DeclarationKind, ExprId, ExprKind, Field, Function, Name};
use crate::read::types::{StructId, Ty};

const GLOSSARY: Glossary = Glossary { text: include_str!("../../../data/glossary.txt"), stage: None };

/// What lowering gathers for the index on its way.
pub(super) struct Recorder<'a> {
    index: &'a mut Index,
    /// Each with the span of the member's declaration.
    pub(super) member_uses: Vec<(Span, Span)>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(index: &'a mut Index) -> Self {
        index.vocabulary = Some(Arc::new(GLOSSARY));
        Self { index, member_uses: Vec::new() }
    }
}

impl Lowerer<'_> {
    pub(super) fn fill_index(&self, Recorder { index, member_uses }: Recorder<'_>) {
        let mut globals: IdVec<Symbol, Option<DefinitionId>> = IdVec::filled(None, self.meanings.len());
        let (mut members, mut functions) = (FxHashMap::<Span, DefinitionId>::default(), Vec::new());
        let file = self.builder.module.sources.files.first();
        let everywhere = file.map_or(Span::NONE, |file| Span::new(file.start, file.start + file.text.len() as u32));
        for (declaration, name) in self.tree.declarations.iter().filter_map(|it| Some((it, it.name?))) {
            let (kind, detail) = self.describe(declaration, name);
            let id = index.define(name.symbol, kind, name.span, detail);
            index.definitions[id].scope = everywhere;
            globals[name.symbol].get_or_insert(id);
            match (declaration.kind, self.meanings[name.symbol]) {
                (DeclarationKind::Function(function), _) => functions.push((function, id)),
                (DeclarationKind::Struct(fields), _) => {
                    for field in &self.tree.fields[fields] {
                        let Name { symbol, span } = field.name;
                        let member = index.define(symbol, DefinitionKind::Member, span, self.as_written(field.ty));
                        index.confine(member, Some(id));
                        members.insert(span, member);
                    }
                }
                (_, Some(Meaning::Value(operand))) => {
                    index.definitions[id].value = show_value(self.builder.module, operand.value)
                }
                _ => {}
            }
        }
        let first_local = index.definitions.len();
        self.define_locals(index, &functions);
        for expr in self.tree.exprs.iter() {
            match expr.kind {
                ExprKind::Local(local) => index.refer(expr.span, DefinitionId::from_index(first_local + local.index())),
                ExprKind::Name(symbol) if let Some(definition) = globals[symbol] => index.refer(expr.span, definition),
                _ => {}
            }
        }
        for (span, member) in member_uses {
            members.get(&member).into_iter().for_each(|&member| index.refer(span, member));
        }
    }

    fn define_locals(&self, index: &mut Index, functions: &[(Function, DefinitionId)]) {
        for (id, local) in self.tree.locals.entries() {
            let owner = functions[..functions.partition_point(|(function, _)| function.first_local <= id)].last();
            let is_param = owner.is_some_and(|(it, _)| id.index() - it.first_local.index() < it.params.len());
            let (ty, constant) = match self.locals[id] {
                Some(Term::Value(operand)) => {
                    (Some(operand.ty), (operand.phase == Phase::Const).then_some(operand.value))
                }
                Some(Term::Place(place)) => (Some(place.store), None),
                None => (None, None),
            };
            let kind = match constant {
                _ if is_param => DefinitionKind::Parameter,
                Some(_) => DefinitionKind::Constant,
                None => DefinitionKind::Local,
            };
            let defined =
                index.define(local.name.symbol, kind, local.name.span, ty.map(|ty| self.spell(ty)).unwrap_or_default());
            let definition = &mut index.definitions[defined];
            (definition.scope, definition.parent) = (local.scope, owner.map(|it| it.1));
            definition.value = constant.and_then(|value| show_value(self.builder.module, value));
        }
    }

    fn spell(&self, ty: Ty) -> String {
        self.types.name(self.builder.module, ty)
    }

    fn as_written(&self, ty: ExprId) -> String {
        self.builder.module.sources.text(self.span(ty)).unwrap_or_default().into()
    }

    fn describe(&self, declaration: &Declaration, name: Name) -> (DefinitionKind, String) {
        let (text, meaning) = (self.text(name.symbol), self.meanings[name.symbol]);
        let kind = match declaration.kind {
            DeclarationKind::Function(function) => {
                let param = |field: &Field| format!("{}: {}", self.text(field.name.symbol), self.as_written(field.ty));
                let params: Vec<String> = self.tree.fields[function.params].iter().map(param).collect();
                let result = function.result.map(|ty| format!(" -> {}", self.as_written(ty))).unwrap_or_default();
                return (DefinitionKind::Function, format!("fn {text}({}){result}", params.join(", ")));
            }
            DeclarationKind::Alias(ty) => {
                return (DefinitionKind::Type, format!("alias {text} = {}", self.as_written(ty)));
            }
            DeclarationKind::Struct(_) => {
                let id = if let Some(Meaning::Type(ty)) = meaning { self.types.as_struct(ty) } else { None };
                return (DefinitionKind::Type, id.map_or(format!("struct {text}"), |id| self.describe_struct(id)));
            }
            DeclarationKind::Const(_) | DeclarationKind::Override(_) => DefinitionKind::Constant,
            _ => DefinitionKind::Global,
        };
        let detail = match meaning {
            Some(Meaning::Value(Operand { ty, .. }) | Meaning::Computed(_, ty)) => self.spell(ty),
            Some(Meaning::Variable(global)) if let Some(variable) = &self.variables[global] => self.spell(variable.ty),
            _ => String::new(),
        };
        (kind, detail)
    }

    /// With where it is used, if the host or another stage sees it.
    fn describe_struct(&self, id: StructId) -> String {
        let definition = &self.types.structs[id];
        let spaces = definition.usage.spaces.iter().map(|space| space.name().to_owned());
        let stages =
            definition.usage.stages.iter().map(|(stage, way)| format!("{} {}", stage.description(), way.name()));
        let shared = definition.usage.is_host_shared().then(|| "shared with the host".to_owned());
        let uses = spaces.chain(stages).chain(shared).collect::<Vec<_>>().join(", ");
        format!("struct {}{}{uses}", self.text(definition.name), if uses.is_empty() { "" } else { " // " })
    }

    #[inline]
    pub(super) fn note_builtin_call(&mut self, name: ExprId, arguments: &[Operand], result: Operand) {
        let span = self.span(name);
        if let Some(recorder) = self.recorder.take_if(|recorder| recorder.index.focus == span) {
            let types: Vec<String> = arguments.iter().map(|argument| self.spell(argument.ty)).collect();
            let result = if result.ty == Ty::VOID { String::new() } else { format!(" -> {}", self.spell(result.ty)) };
            recorder.index.answer = Some(format!("fn {}({}){result}", self.as_written(name), types.join(", ")));
            self.recorder = Some(recorder);
        }
    }

    /// If `name` is the cursor, offers what a value of this type has after a `.`.
    #[cold]
    pub(super) fn offer_members(&mut self, ty: Ty, name: Name) {
        let is_cursor = self.text(name.symbol) == CURSOR;
        let Some(recorder) = self.recorder.take_if(|recorder| is_cursor && recorder.index.offers.is_empty()) else {
            return;
        };
        for member in self.types.as_struct(ty).iter().flat_map(|&id| &self.types.structs[id].members) {
            recorder.index.offer(self.text(member.name), WordKind::Member, self.spell(member.ty));
        }
        if ty.plain().is_vector() {
            let runs: Vec<String> =
                (1..=ty.plain().rows()).map(|size| self.spell(ty.plain().with_size(size).into())).collect();
            recorder.index.offer_swizzles(&["xyzw", "rgba"], &runs);
        }
        self.recorder = Some(recorder);
    }

    /// The first mistake ends a statement's lowering. A forgiving reading still follows each of a body's paths.
    #[cold]
    pub(super) fn follow_paths(&mut self, function: &Function) {
        for id in (function.exprs.0..function.exprs.1).map(|at| ExprId::from_index(at as usize)) {
            if matches!(self.tree.exprs[id].kind, ExprKind::Path { .. }) && self.has_room() {
                self.term(id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use shadewright_base::index::{Vocabulary, Word, WordKind};

    use super::GLOSSARY;
    use crate::language::{BuiltinValue, Extensions, Keyword, function, predeclared_type};
    use crate::read::syntax::tree::AttributeKind;

    #[test]
    fn the_glossary_has_only_names_that_the_reader_has() {
        for Word { name, kind, .. } in GLOSSARY.words() {
            let is_known = match kind {
                WordKind::Keyword => Keyword::from_name(name).is_some(),
                WordKind::Type => predeclared_type(name).is_some(),
                WordKind::Function => function(name).is_some(),
                WordKind::Attribute => AttributeKind::from_name(name).is_some(),
                WordKind::BuiltinValue => BuiltinValue::from_name(name).is_some(),
                WordKind::Extension => Extensions::named(name).is_some(),
                _ => true,
            };
            assert!(is_known, "{name}");
        }
    }
}
