//! The user's functions: their signatures, prototypes and overloads.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Diagnostic, IdVec, Span, Symbol, define_id, limits};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::{Attribute, Name};
use shadewright_ir::{Function, FunctionId, Image, Op, Param, Passing, Space, Type, TypeKind};
use smallvec::SmallVec;

use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{BuiltinType, ENTRY_ATTRIBUTES, Feature, Keyword, Sites};
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::syntax::{self, Base, Parameter};

define_id!(pub(crate) SignatureId);
define_id! {
    /// The functions of one name.
    pub(crate) OverloadSetId
}

#[derive(Debug)]
pub(super) struct Signature {
    pub(super) name: Name,
    pub(super) function: FunctionId,
    pub(super) definition: Option<DefinitionId>,
    /// The name, where it has a body.
    pub(super) defined_at: Option<Span>,
    has_prototype: bool,
    /// Its calls, with their places.
    pub(super) calls: Vec<(SignatureId, Span)>,
    /// A bit for each of the first parameters that is `const`.
    constness: u64,
    /// The instruction of SPIR-V that a call is, if it is declared as one.
    verbatim: Option<Symbol>,
}

#[derive(Debug, Default)]
struct OverloadSet {
    members: SmallVec<[SignatureId; 2]>,
    has_outputs: bool,
    /// A declaration is in error, so that a call which fits none may not be.
    is_in_error: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Functions {
    pub(super) signatures: IdVec<SignatureId, Signature>,
    sets: IdVec<OverloadSetId, OverloadSet>,
    /// What the initializers of globals call.
    pub(super) setup_calls: Vec<SignatureId>,
    /// So that a prototype inside a function names the same function as one outside.
    by_name: IdVec<Symbol, Option<OverloadSetId>>,
}

impl Functions {
    pub(crate) fn id_of(&self, id: SignatureId) -> FunctionId {
        self.signatures[id].function
    }

    pub(crate) fn verbatim(&self, id: SignatureId) -> Option<Symbol> {
        self.signatures[id].verbatim
    }

    pub(crate) fn span_of(&self, id: SignatureId) -> Span {
        self.signatures[id].name.span
    }

    pub(crate) fn members(&self, set: OverloadSetId) -> &[SignatureId] {
        &self.sets[set].members
    }

    pub(crate) fn has_outputs(&self, set: OverloadSetId) -> bool {
        self.sets[set].has_outputs
    }

    pub(crate) fn is_in_error(&self, set: OverloadSetId) -> bool {
        self.sets[set].is_in_error
    }
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, qualifiers: &Qualifiers, syntax: &syntax::Function, span: Span) {
        let (unit, name) = (self.unit, syntax.name);
        if !self.scopes.is_outermost() && syntax.is_whole {
            self.require(Feature::LocalPrototypes, name.span);
        }
        let result = self.type_of_spec(&syntax.result);
        let result = self.fully_sized(result, syntax.result.span);
        self.allow(qualifiers, Kinds::VALUE | Kinds::INSTRUCTION | self.reference_kinds(result), "a function");
        if self.b.module.types.is_opaque(result) {
            self.fail(syntax.result.span, "a function cannot return an opaque type");
        }
        self.check_array_value(result, syntax.result.span);
        let mut function = Function::new(Some(name.symbol), name.span, result);
        function.flags = self.declared_flags(qualifiers.flags, result, syntax.result.span);
        let parameters = match &unit.parameters[syntax.parameters] {
            [Parameter { ty, name: None, qualifiers, .. }] if qualifiers.is_empty() && self.is_void(ty) => &[],
            all => all,
        };
        if parameters.len() > limits::PARAMETERS {
            self.excused.insert(name.symbol);
            return self
                .diagnostics
                .error(name.span, format!("a function is limited to {} parameters", limits::PARAMETERS));
        }
        let (mut constness, is_verbatim) = (0, qualifiers.kinds.contains(Kinds::INSTRUCTION));
        for (position, parameter) in parameters.iter().enumerate() {
            let (param, is_const) = self.parameter(parameter, is_verbatim);
            constness |= u64::from(is_const) << position.min(63);
            function.params.push(param);
        }
        if self.index.is_some() && syntax.body.is_none() {
            self.define_unused(parameters, &function.params);
        }
        let verbatim = is_verbatim.then(|| self.verbatim(qualifiers, syntax, parameters, &function));
        // An instruction takes the place of a body.
        let as_defined = syntax::Function { body: syntax.body.or(verbatim.map(|_| Default::default())), ..*syntax };
        let id = self.add_signature(name, function, constness, &as_defined);
        if is_verbatim {
            self.functions.signatures[id].verbatim = verbatim;
        }
        unit.tree.attributes[syntax.attributes].iter().for_each(|attribute| self.function_attribute(attribute));
        if syntax.body.is_some() && syntax.is_whole {
            self.function_body(id, syntax, parameters, span);
        }
    }

    fn is_void(&self, spec: &syntax::TypeSpec) -> bool {
        matches!(spec.base, Base::Builtin(id) if id.get() == BuiltinType::Plain(Type::VOID)) && spec.sizes.is_empty()
    }

    /// The parameter, and whether it is `const`.
    fn parameter(&mut self, parameter: &Parameter, is_verbatim: bool) -> (Param, bool) {
        let qualifiers = self.qualifiers(parameter.qualifiers);
        let span = parameter.name.map_or(parameter.ty.span, |name| name.span);
        if let Base::Struct(..) = parameter.ty.base {
            self.require(Feature::NestedStructDefinitions, parameter.ty.span);
        }
        let ty = self.type_of_spec(&parameter.ty);
        let ty = self.sized(ty, parameter.sizes);
        let ty = self.not_void(ty, span);
        let mut ty = self.fully_sized(ty, span);
        let types = &self.b.module.types;
        let (element, is_opaque, is_const) =
            (types.innermost(ty), types.is_opaque(ty), qualifiers.kinds.contains(Kinds::CONST));
        let is_image = types.as_image(element).is_some_and(|image| image.storage);
        let extra = if is_image { Kinds::MEMORY | Kinds::LAYOUT } else { self.reference_kinds(ty) };
        let extra = if is_verbatim { extra | Kinds::LITERAL } else { extra };
        self.allow(&qualifiers, Kinds::VALUE | Kinds::CONST | Kinds::STORAGE | extra, "this parameter");
        if is_image {
            let layouts = self.layouts(&qualifiers, Sites::PARAMETER, "a parameter");
            ty = self.with_format(ty, &layouts);
        }
        let (passing, space) = match qualifiers.storage {
            _ if element == Type::RAY_QUERY => (Passing::Pointer, Some(Space::Function)),
            None | Some(Keyword::In) if is_opaque => (Passing::Pointer, Some(Space::Handle)),
            None | Some(Keyword::In) => (Passing::Value, None),
            Some(Keyword::Out) if !is_opaque && !is_const => (Passing::Out, Some(Space::Function)),
            Some(Keyword::Inout) if !is_opaque && !is_const => (Passing::InOut, Some(Space::Function)),
            Some(_) => {
                self.refuse(&qualifiers, Kinds::STORAGE, "this parameter");
                (Passing::Value, None)
            }
        };
        self.b.span = span;
        let inst = self.b.create(Op::Param, space.map_or(ty, |space| ty.pointer(space)), &[], 0);
        self.b.module.origins[inst].name = parameter.name.map(|name| name.symbol);
        self.b.module.insts[inst].flags = self.declared_flags(qualifiers.flags, ty, parameter.ty.span);
        let memory = if is_image { qualifiers.memory } else { Default::default() };
        (Param { inst, passing, memory }, is_const)
    }

    /// Whether a parameter takes an argument as it is. The format of an image is no part of its type in GLSL.
    pub(crate) fn is_same_parameter(&self, wanted: Type, given: Type) -> bool {
        let types = &self.b.module.types;
        wanted == given
            || !wanted.is_numeric()
                && match (types.kind(wanted), types.kind(given)) {
                    (TypeKind::Image(wanted), TypeKind::Image(given)) => {
                        Image { format: given.format, ..wanted } == given
                    }
                    (TypeKind::Array { element, length }, TypeKind::Array { element: other, length: count }) => {
                        length == count && self.is_same_parameter(element, other)
                    }
                    _ => false,
                }
    }

    pub(crate) fn find_signature(
        &self,
        set: OverloadSetId,
        types: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> Option<SignatureId> {
        let module = &*self.b.module;
        self.functions.members(set).iter().copied().find(|&id| {
            let params = &module.functions[self.functions.id_of(id)].params;
            params.len() == types.len()
                && params
                    .iter()
                    .zip(types.clone())
                    .all(|(param, ty)| self.is_same_parameter(module[param.inst].ty.pointee(), ty))
        })
    }

    /// The signature of a prototype or definition, which an earlier one may have made.
    fn add_signature(
        &mut self,
        name: Name,
        function: Function,
        constness: u64,
        syntax: &syntax::Function,
    ) -> SignatureId {
        let known = self.functions.by_name.entry(name.symbol);
        let set = *known.get_or_insert_with(|| self.functions.sets.push(OverloadSet::default()));
        if !matches!(self.scopes.find_here(name.symbol).map(|binding| binding.entity), Some(Entity::Functions(_))) {
            self.bind(name, Entity::Functions(set), None);
        }
        let types: SmallVec<[Type; 8]> =
            function.params.iter().map(|param| self.b.module[param.inst].ty.pointee()).collect();
        let is_sound = syntax.is_whole && !types.contains(&Type::ERROR);
        self.functions.sets[set].is_in_error |= !is_sound;
        self.functions.sets[set].has_outputs |=
            function.params.iter().any(|param| matches!(param.passing, Passing::Out | Passing::InOut));
        if self.text(name.symbol) == "main"
            && is_sound
            && (!types.is_empty() || !matches!(function.result, Type::VOID | Type::ERROR))
        {
            self.fail(name.span, "`main` must be `void main()`");
        }
        let defined_at = (syntax.body.is_some() || !syntax.is_whole).then_some(name.span);
        if let Some(id) = self.find_signature(set, types.iter().copied()).filter(|_| is_sound) {
            self.declare_again(id, function, constness, defined_at);
            return id;
        }
        if self.functions.sets[set].members.len() == limits::OVERLOADS {
            self.give_up(format!("there are more than the limit of {} functions of one name", limits::OVERLOADS));
        }
        self.check_against_builtins(name, &types);
        let function = self.b.module.functions.push(function);
        let id = self.functions.signatures.push(Signature {
            name,
            function,
            definition: None,
            defined_at,
            has_prototype: defined_at.is_none(),
            calls: Vec::new(),
            constness,
            verbatim: None,
        });
        if is_sound {
            self.functions.sets[set].members.push(id);
        }
        if self.index.is_some() {
            self.functions.signatures[id].definition =
                self.define(name, DefinitionKind::Function, self.signature_text(id));
        }
        id
    }

    fn declare_again(&mut self, id: SignatureId, function: Function, constness: u64, defined_at: Option<Span>) {
        let (signature, span) = (&self.functions.signatures[id], function.span);
        let module = &*self.b.module;
        let earlier = &module.functions[signature.function];
        let is_es = self.dialect.is_es();
        let facts = |param: &Param| (param.passing, is_es.then(|| module[param.inst].flags.precision()));
        let mistake = if let Some(first) = signature.defined_at.filter(|_| defined_at.is_some()) {
            Some(("this function is defined twice", first))
        } else if earlier.result != function.result && ![earlier.result, function.result].contains(&Type::ERROR) {
            Some(("overloads must differ in their parameters, not only in their results", signature.name.span))
        } else if signature.constness != constness
            || !earlier.params.iter().map(facts).eq(function.params.iter().map(facts))
        {
            Some(("the parameters' qualifiers differ from those declared before", signature.name.span))
        } else {
            None
        };
        self.refer(span, self.functions.signatures[id].definition);
        if let Some((message, first)) = mistake {
            self.report(Diagnostic::error(span, message).label(first, "first declared here"));
        }
        if defined_at.is_none() && std::mem::replace(&mut self.functions.signatures[id].has_prototype, true) {
            self.require(Feature::RepeatedPrototypes, span);
        }
        if defined_at.is_some() {
            self.functions.signatures[id].defined_at = defined_at;
            if let (Some(index), Some(definition)) = (&mut self.index, self.functions.signatures[id].definition) {
                index.definitions[definition].body = span;
            }
            self.b.module.functions[self.functions.id_of(id)] = function;
        }
    }

    fn check_against_builtins(&mut self, name: Name, types: &[Type]) {
        let (dialect, rows) = (self.dialect, self.builtin_overloads(name.symbol));
        let mut open = rows.iter().filter(|row| dialect.opens(row.gate)).peekable();
        if open.peek().is_some() && self.require(Feature::OverloadedBuiltins, name.span) {
            let given = types.iter().map(|&ty| BuiltinType::of(ty, &self.b.module.types));
            if open.any(|row| row.params().iter().map(|param| param.ty.get()).eq(given.clone())) {
                self.require(Feature::RedefinedBuiltins, name.span);
            }
        }
    }

    fn function_attribute(&mut self, attribute: &Attribute) {
        let Name { symbol, span } = attribute.name;
        let word = self.text(symbol);
        let Some(&(_, feature, mode)) = ENTRY_ATTRIBUTES.iter().find(|row| row.0 == word) else {
            let message = format!("`{word}` is no attribute of a function, and is ignored");
            return self.diagnostics.push(Diagnostic::warning(span, message));
        };
        if self.require(feature, span) {
            self.interface.entry.modes |= mode;
        }
    }

    /// The function `void name()`, if it has a body.
    pub(crate) fn defined_entry(&self, name: Symbol) -> Option<SignatureId> {
        let id = self.find_signature((*self.functions.by_name.get(name)?)?, std::iter::empty())?;
        let signature = &self.functions.signatures[id];
        (signature.defined_at.is_some()
            && signature.verbatim.is_none()
            && self.b.module.functions[signature.function].result == Type::VOID)
            .then_some(id)
    }

    pub(crate) fn signature_text(&self, id: SignatureId) -> String {
        let (module, signature) = (&*self.b.module, &self.functions.signatures[id]);
        let function = &module.functions[signature.function];
        let params = function.params.iter().map(|param| {
            let passing =
                if matches!(param.passing, Passing::Out | Passing::InOut) { param.passing.name() } else { "" };
            let name = module.origins[param.inst].name.map_or("", |name| self.text(name));
            format!("{passing} {} {name}", self.type_name(module[param.inst].ty.pointee())).trim().to_string()
        });
        format!(
            "{} {}({})",
            self.type_name(function.result),
            self.text(signature.name.symbol),
            params.collect::<Vec<_>>().join(", ")
        )
    }
}
