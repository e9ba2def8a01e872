//! Declaring names and finding them again, with the index of definitions and uses kept in step.
//!
//! Blocks come and go in a stack of scopes. Namespaces, structs, enums and the arguments of templates' instances stay.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{CompactSort, Diagnostic, Id, IdVec, Span, Symbol, closest, define_id};
use shadewright_front::Scopes;
use shadewright_front::syntax::Name;
use shadewright_ir::{Type, Value};

use super::declare::{BlockId, OverloadSetId};
use super::entry::NodeId;
use super::types::{Qualified, RecordId, TemplateId, Ty};
use super::{Lowering, Operand, builtin};
use crate::read::syntax::{Path, Segment};
use crate::read::words::Word;

define_id!(pub(crate) ScopeId);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub(super) entity: Entity,
    pub(super) span: Span,
    pub(super) definition: Option<DefinitionId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Entity {
    /// Its declaration is in error.
    Error,
    Variable {
        ty: Ty,
        pointer: Value,
        is_const: bool,
    },
    /// A constant, or a parameter that is never written.
    Value(Ty, Value),
    /// The variable of a resource, of an array of them, or of a ray query.
    Resource(Ty, Value),
    /// A member of a `cbuffer` or of `$Globals`, with the type that it is stored as.
    Uniform {
        ty: Ty,
        block: BlockId,
        member: u32,
        stored: Type,
    },
    MeshOutput(Ty, NodeId),
    Field(RecordId, u32),
    Type(Qualified),
    Functions(OverloadSetId),
    Namespace(ScopeId),
    Template(TemplateId),
}

impl Entity {
    fn noun(self) -> &'static str {
        match self {
            Self::Type(_) => "type",
            Self::Functions(_) => "function",
            Self::Namespace(_) => "namespace",
            Self::Template(_) => "template",
            _ => "variable",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub(super) parent: Option<ScopeId>,
    /// The bases of a struct, or the namespaces that are in use, with theirs.
    pub(super) others: Vec<ScopeId>,
    pub(super) record: Option<RecordId>,
    /// Whether it lies in a template's instance, whose functions are lowered only if they are called.
    pub(super) is_instance: bool,
    pub(super) definition: Option<DefinitionId>,
}

/// Where names are declared and looked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context {
    pub(super) scope: ScopeId,
    pub(super) is_in_block: bool,
}

pub(crate) struct Names {
    pub(super) context: Context,
    pub(super) locals: Scopes<Binding>,
    pub(super) scopes: IdVec<ScopeId, Scope>,
    pub(super) table: FxHashMap<(ScopeId, Symbol), Binding>,
    /// Unknown names that are not to be reported: they have been, or a syntax error may hide their declaration.
    excused: FxHashSet<Symbol>,
    /// The namespace `vk`, which is there without being declared.
    pub(super) vulkan: ScopeId,
}

impl Names {
    pub(super) fn new(symbols: usize, excused: &[Symbol]) -> Self {
        let mut scopes = IdVec::default();
        let scope = scopes.push(Scope::default());
        let vulkan = scopes.push(Scope { parent: Some(scope), ..Scope::default() });
        let (context, excused) = (Context { scope, is_in_block: false }, excused.iter().copied().collect());
        let table = FxHashMap::with_capacity_and_hasher(64, Default::default());
        Self { context, locals: Scopes::new(symbols), scopes, table, excused, vulkan }
    }

    pub(super) fn root() -> ScopeId {
        ScopeId::from_index(0)
    }

    pub(super) fn add_scope(&mut self, parent: ScopeId) -> ScopeId {
        let is_instance = self.scopes[parent].is_instance;
        self.scopes.push(Scope { parent: Some(parent), is_instance, ..Scope::default() })
    }

    /// Lets a scope see the names of another.
    pub(super) fn include(&mut self, scope: ScopeId, other: ScopeId) {
        for added in std::iter::once(other).chain(self.scopes[other].others.clone()) {
            if added != scope && !self.scopes[scope].others.contains(&added) {
                self.scopes[scope].others.push(added);
            }
        }
    }

    /// The scope and those around it.
    pub(super) fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The scope in which a member of `home` is read when it is defined here. For a template's, this one has the
    /// parameters.
    pub(super) fn scope_of_definition(&self, home: ScopeId) -> ScopeId {
        if self.outward(self.context.scope).any(|outer| outer == home) { self.context.scope } else { home }
    }

    /// The nearest namespace that is the scope or lies around it.
    pub(super) fn namespace_of(&self, scope: ScopeId) -> Option<ScopeId> {
        self.outward(scope).find(|&it| self.scopes[it].record.is_none() && !self.scopes[it].is_instance)
    }

    /// All that a name means in a scope itself, and in those that it sees.
    pub(super) fn all_in(&self, scope: ScopeId, symbol: Symbol) -> impl Iterator<Item = &Binding> {
        let scopes = std::iter::once(scope).chain(self.scopes[scope].others.iter().copied());
        scopes.filter_map(move |scope| self.table.get(&(scope, symbol)))
    }

    /// What a name means after `qualifier::`, or without one here.
    #[inline]
    pub(super) fn find(&self, qualifier: Option<ScopeId>, symbol: Symbol) -> Option<&Binding> {
        if let Some(scope) = qualifier {
            return self.all_in(scope, symbol).next();
        }
        let local = self.locals.find(symbol).filter(|_| self.context.is_in_block);
        local.or_else(|| self.outward(self.context.scope).find_map(|scope| self.all_in(scope, symbol).next()))
    }

    /// The name's meaning, if the innermost scope itself declares it.
    pub(super) fn find_here(&self, symbol: Symbol) -> Option<&Binding> {
        if self.context.is_in_block {
            self.locals.find_here(symbol)
        } else {
            self.table.get(&(self.context.scope, symbol))
        }
    }

    /// Gives a name a meaning in the innermost scope, whatever it had there.
    pub(super) fn set(&mut self, symbol: Symbol, binding: Binding) {
        if self.context.is_in_block {
            self.locals.declare(symbol, binding);
        } else {
            self.table.insert((self.context.scope, symbol), binding);
        }
    }
}

/// Looking for a near name takes time in proportion to all names, so only the first few mistakes get it.
const SUGGESTIONS: usize = 20;

impl Lowering<'_> {
    /// Runs `lower` in a scope that stays, out of sight of any function's locals.
    pub(super) fn within<T>(&mut self, scope: ScopeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.names.context, Context { scope, is_in_block: false });
        let result = lower(self);
        self.names.context = outer;
        result
    }

    /// Declares a name in the innermost scope, and enters it in the index.
    pub(super) fn declare(&mut self, name: Name, entity: Entity, kind: DefinitionKind, ty: Ty) -> Option<DefinitionId> {
        let definition = if self.index.is_some() { self.define_entity(name, entity, kind, ty) } else { None };
        self.bind(name, entity, definition);
        definition
    }

    pub(super) fn bind(&mut self, name: Name, entity: Entity, definition: Option<DefinitionId>) {
        match self.names.find_here(name.symbol) {
            // As in C, a variable may have the name of a struct.
            Some(Binding { entity: Entity::Type(earlier), .. })
                if entity.noun() == "variable" && self.is_named(earlier.ty, name.symbol) => {}
            Some(earlier) => self.redeclared(name, earlier.span),
            None => {}
        }
        self.names.set(name.symbol, Binding { entity, span: name.span, definition });
    }

    #[cold]
    pub(super) fn redeclared(&mut self, name: Name, earlier: Span) {
        let error = Diagnostic::error(name.span, format!("`{}` is declared twice", self.text(name.symbol)));
        self.report(error.label(earlier, "first declared here"));
    }

    /// What the user declared under this name, with a template's arguments applied unless it is a function's.
    #[inline]
    pub(super) fn resolve(&mut self, qualifier: Option<ScopeId>, segment: Segment) -> Option<Entity> {
        let Some(&binding) = self.names.find(qualifier, segment.name.symbol) else {
            self.offer_names(qualifier, segment.name);
            return None;
        };
        self.refer(segment.name.span, binding.definition);
        Some(match (binding.entity, segment.arguments) {
            (Entity::Template(id), _) => self.instantiate(id, segment),
            (entity @ (Entity::Functions(_) | Entity::Error), _) | (entity, None) => entity,
            // Inside an instance, its name means itself, but also takes other arguments.
            (Entity::Type(Qualified { ty: Ty::Struct(id), .. }), _) if let Some(template) = self.template_of(id) => {
                self.instantiate(template, segment)
            }
            _ => {
                self.fail(segment.name.span, format!("`{}` is not a template", self.text(segment.name.symbol)));
                Entity::Error
            }
        })
    }

    /// The scope that all but the last part of a path name, if there are any. `None` after an error.
    pub(super) fn qualifier(&mut self, path: Path) -> Option<Option<ScopeId>> {
        let (unit, mut scope) = (self.unit, path.is_rooted.then(Names::root));
        for &segment in unit.segments[path.segments].split_last()?.1 {
            scope = Some(self.scope_named(scope, segment)?);
        }
        Some(scope)
    }

    pub(super) fn scope_named(&mut self, qualifier: Option<ScopeId>, segment: Segment) -> Option<ScopeId> {
        match self.resolve(qualifier, segment) {
            Some(Entity::Namespace(scope)) => return Some(scope),
            Some(Entity::Type(Qualified { ty: Ty::Struct(id), .. })) => return Some(self.types.records[id].scope),
            Some(Entity::Type(Qualified { ty: Ty::Enum(id), .. })) => return Some(self.types.enums[id].scope),
            None if self.text(segment.name.symbol) == "vk" => return Some(self.names.vulkan),
            None => self.unknown(segment.name, "namespace"),
            Some(entity) => self.misused(segment.name, entity, "namespace or struct"),
        };
        None
    }

    /// Whether a built-in name, of `vk` or not, can be meant after this qualifier.
    pub(super) fn sees_builtin(&self, qualifier: Option<ScopeId>, is_vulkan: bool) -> bool {
        let names = &self.names;
        let has_vulkan = |scope| scope == names.vulkan || names.scopes[scope].others.contains(&names.vulkan);
        match qualifier {
            Some(scope) if is_vulkan => has_vulkan(scope),
            Some(scope) => scope == Names::root(),
            None => !is_vulkan || names.outward(names.context.scope).any(has_vulkan),
        }
    }

    /// Reports a name that is declared, but is not what is wanted.
    #[cold]
    pub(super) fn misused(&mut self, name: Name, entity: Entity, wanted: &str) -> Operand {
        if matches!(entity, Entity::Error | Entity::Type(Qualified { ty: Ty::Error, .. })) {
            return self.invalid();
        }
        self.fail(name.span, format!("`{}` is a {}, not a {wanted}", self.text(name.symbol), entity.noun()))
    }

    /// Reports a name that means nothing here, with the name that was meant.
    #[cold]
    pub(super) fn unknown(&mut self, name: Name, wanted: &str) -> Operand {
        if self.probe.is_none() && !self.names.excused.insert(name.symbol) {
            return self.invalid();
        }
        let (word, text) = (self.word(name.symbol), self.text(name.symbol));
        let error = match word {
            Word::Type(ty) if wanted != "type" && !ty.is_vulkan() => {
                Diagnostic::error(name.span, format!("`{text}` is a type, not a {wanted}"))
            }
            _ => Diagnostic::error(name.span, format!("unknown {wanted} `{text}`"))
                .did_you_mean(self.near_name(text, wanted)),
        };
        self.report(error)
    }

    fn near_name(&self, text: &str, wanted: &str) -> Option<&str> {
        if self.diagnostics.error_count() > SUGGESTIONS || self.probe.is_some() {
            return None;
        }
        let lasting = self.names.table.iter().map(|(&(_, symbol), binding)| (symbol, binding));
        let fitting = self.names.locals.visible().chain(lasting).filter(|(_, binding)| binding.entity.noun() == wanted);
        let mut symbols: Vec<Symbol> = fitting.map(|(symbol, _)| symbol).collect();
        symbols.compact_sort();
        let builtins = builtin::names().filter(|_| wanted == "function");
        closest(text, symbols.into_iter().map(|symbol| self.text(symbol)).chain(builtins).filter(|&near| near != text))
    }
}
