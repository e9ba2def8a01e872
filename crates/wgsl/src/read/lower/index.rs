//! Fills the index of definitions and uses, once everything has its type.

use rustc_hash::FxHashMap;
use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Id, IdVec, Index, Symbol};

use super::Lowerer;
use super::expr::{Phase, Term};
use super::names::Meaning;
use crate::read::syntax::tree::{Declaration, DeclarationKind, ExprKind, Name};
use crate::read::types::{StructId, Ty};

impl Lowerer<'_> {
    pub(super) fn fill_index(&self, index: &mut Index) {
        let mut globals: IdVec<Symbol, Option<DefinitionId>> = IdVec::filled(None, self.meanings.len());
        let (mut first_members, mut functions) = (FxHashMap::<StructId, usize>::default(), Vec::new());
        for (declaration, name) in self.tree.declarations.iter().filter_map(|it| Some((it, it.name?))) {
            let (kind, detail) = self.describe(declaration, name);
            let id = index.define(name.symbol, kind, name.span, detail);
            globals[name.symbol].get_or_insert(id);
            match (declaration.kind, self.meanings[name.symbol]) {
                (DeclarationKind::Function(function), _) => functions.push((function, id)),
                (DeclarationKind::Struct(_), Some(Meaning::Type(ty))) if let Some(own) = self.types.as_struct(ty) => {
                    first_members.entry(own).or_insert(index.definitions.len());
                    for member in &self.types.structs[own].members {
                        let defined =
                            index.define(member.name, DefinitionKind::Member, member.span, self.spell(member.ty));
                        index.definitions[defined].parent = Some(id);
                    }
                }
                _ => {}
            }
        }
        let first_local = index.definitions.len();
        for (id, local) in self.tree.locals.entries() {
            let owner = functions[..functions.partition_point(|(function, _)| function.first_local <= id)].last();
            let is_param = owner.is_some_and(|(it, _)| id.index() - it.first_local.index() < it.params.len());
            let (kind, ty) = match self.locals[id] {
                Some(Term::Value(operand)) if operand.phase == Phase::Const => {
                    (DefinitionKind::Constant, Some(operand.ty))
                }
                Some(Term::Value(operand)) => (DefinitionKind::Local, Some(operand.ty)),
                Some(Term::Place(place)) => (DefinitionKind::Local, Some(place.store)),
                None => (DefinitionKind::Local, None),
            };
            let (kind, detail) = (if is_param { DefinitionKind::Parameter } else { kind }, ty.map(|ty| self.spell(ty)));
            let defined = index.define(local.name.symbol, kind, local.name.span, detail.unwrap_or_default());
            (index.definitions[defined].scope, index.definitions[defined].parent) = (local.scope, owner.map(|it| it.1));
        }
        for expr in self.tree.exprs.iter() {
            match expr.kind {
                ExprKind::Local(local) => index.refer(expr.span, DefinitionId::from_index(first_local + local.index())),
                ExprKind::Name(symbol) if let Some(definition) = globals[symbol] => index.refer(expr.span, definition),
                _ => {}
            }
        }
        for &(span, id, position) in self.member_uses.iter().flatten() {
            if let Some(first) = first_members.get(&id) {
                index.refer(span, DefinitionId::from_index(first + position as usize));
            }
        }
    }

    fn spell(&self, ty: Ty) -> String {
        self.types.name(self.builder.module, ty)
    }

    fn describe(&self, declaration: &Declaration, name: Name) -> (DefinitionKind, String) {
        let kind = match declaration.kind {
            DeclarationKind::Const(_) | DeclarationKind::Override(_) => DefinitionKind::Constant,
            DeclarationKind::Alias(_) | DeclarationKind::Struct(_) => DefinitionKind::Type,
            DeclarationKind::Function(_) => DefinitionKind::Function,
            _ => DefinitionKind::Global,
        };
        let detail = match self.meanings[name.symbol] {
            Some(Meaning::Value(operand)) => self.spell(operand.ty),
            Some(Meaning::Type(ty)) if let Some(id) = self.types.as_struct(ty) => self.describe_struct(id),
            Some(Meaning::Computed(_, ty) | Meaning::Type(ty)) => self.spell(ty),
            Some(Meaning::Variable(global)) if let Some(variable) = &self.variables[global] => self.spell(variable.ty),
            Some(Meaning::Function(id)) => {
                let function = &self.functions[id];
                let params: Vec<_> = function.params.iter().map(|&(ty, _)| self.spell(ty)).collect();
                let result = if function.result == Ty::VOID {
                    String::new()
                } else {
                    format!(" -> {}", self.spell(function.result))
                };
                format!("fn {}({}){result}", self.text(name.symbol), params.join(", "))
            }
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
}
