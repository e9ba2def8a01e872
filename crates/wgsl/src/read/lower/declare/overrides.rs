//! `override` declarations: specialization constants, unless the caller fixes them or they follow from others.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Span, closest};
use shadewright_ir::{Flags, InstId, Number, Op, Scalar, Space, Type};

use super::attributes::find;
use crate::read::lower::Lowerer;
use crate::read::lower::expr::{Operand, Phase};
use crate::read::lower::names::Meaning;
use crate::read::syntax::literal;
use crate::read::syntax::tree::{Attribute, AttributeKind, DeclarationKind, Name, Variable};
use crate::read::types::Ty;

pub(in crate::read::lower) struct Overrides<'a> {
    /// What the caller has fixed, by name or by id.
    fixed: &'a [(String, String)],
    is_used: Vec<bool>,
    ids: FxHashMap<u32, Span>,
    /// The instructions of those that have no `@id`, and where they are declared.
    unnumbered: Vec<(Span, InstId)>,
}

impl<'a> Overrides<'a> {
    pub(in crate::read::lower) fn new(fixed: &'a [(String, String)]) -> Self {
        Self { fixed, is_used: vec![false; fixed.len()], ids: FxHashMap::default(), unnumbered: Vec::new() }
    }

    /// The last value that is given for an override.
    fn take(&mut self, name: &str, id: Option<u32>) -> Option<&'a str> {
        let mut found = None;
        for ((key, value), is_used) in self.fixed.iter().zip(&mut self.is_used) {
            if key == name || (id.is_some() && key.parse().ok() == id) {
                (found, *is_used) = (Some(value.as_str()), true);
            }
        }
        found
    }
}

/// A literal with perhaps a sign. As in WebGPU, a `bool` may be given as a number.
fn parse(text: &str, scalar: Scalar) -> Option<Number> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let number = match text {
        "true" | "false" => {
            return (scalar == Scalar::Bool).then(|| Number::from_bits(scalar, (text == "true").into()));
        }
        _ => literal(digits)?,
    };
    let size = if number.scalar.is_float() { number.float() } else { number.integer() as f64 };
    let value = if digits.len() < text.len() { -size } else { size };
    match scalar {
        Scalar::Bool => Some(Number::from_bits(scalar, (value != 0.0).into())),
        _ if scalar.is_float() => Some(Number::from_float(scalar, value)).filter(|it| it.float().is_finite()),
        _ => Some(Number::from_bits(scalar, value as i64 as u64)).filter(|it| it.integer() as f64 == value),
    }
}

impl Lowerer<'_> {
    pub(super) fn override_value(
        &mut self,
        name: Name,
        attributes: &[Attribute],
        variable: Variable,
    ) -> Option<Meaning> {
        self.allow(attributes, &[AttributeKind::Id], "an override");
        let id = self.number_in(attributes, AttributeKind::Id)?;
        if let Some((id, attribute)) = id.zip(find(attributes, AttributeKind::Id))
            && let Some(first) = self.overrides.ids.insert(id, attribute.span)
        {
            self.diagnostics.push(
                Diagnostic::error(attribute.span, format!("two overrides have the id {id}"))
                    .label(first, "this is the other"),
            );
        }
        let fixed = self.overrides.take(&self.builder.module.names[name.symbol], id);
        let (ty, value) = self.type_and_value(variable)?;
        let Some(scalar) = ty.plain().component().filter(|_| ty.plain().is_scalar()) else {
            return self.error(name.span, format!("an override is a scalar, not {}", self.type_name(ty)));
        };
        self.builder.span = name.span;
        let value = match (fixed, value) {
            (Some(text), _) => {
                let message = || format!("`{text}` is no value for this override, which is `{}`", scalar.name());
                let number = parse(text, scalar).or_else(|| self.error(name.span, message()))?;
                self.builder.module.constants.number(number).into()
            }
            (_, Some(operand)) if operand.phase != Phase::Const && self.known(operand).is_none() => {
                return Some(self.derived(name, operand, id.is_some()));
            }
            (_, default) => return self.specialization_constant(name, ty.plain(), default, id),
        };
        let value = self.builder.name_value(name.symbol, value, Flags::empty(), true);
        Some(Meaning::Value(Operand { ty, value, phase: Phase::Override }))
    }

    fn specialization_constant(
        &mut self,
        name: Name,
        ty: Type,
        stated: Option<Operand>,
        id: Option<u32>,
    ) -> Option<Meaning> {
        // The IR needs some default. One is a value that suits a size and a divisor alike.
        let default = stated.unwrap_or_else(|| self.filled(ty, Ty::from(ty).is_integer().into()));
        let inst = self.builder.create(Op::SpecConstant, ty, &[self.known(default)?.into()], id.unwrap_or(0));
        self.builder.module.insts[inst].flags.set(Flags::REQUIRED, stated.is_none());
        self.builder.module.origins[inst].name = Some(name.symbol);
        self.builder.module.insts[inst].flags.set(Flags::UNNUMBERED, id.is_none());
        self.builder.module.add_to_prelude(inst);
        self.overrides.unnumbered.extend(id.is_none().then_some((name.span, inst)));
        Some(Meaning::Value(Operand { ty: ty.into(), value: inst.into(), phase: Phase::Override }))
    }

    /// No target has a constant that the host may set and that otherwise follows other such constants.
    fn derived(&mut self, name: Name, operand: Operand, has_id: bool) -> Meaning {
        if has_id {
            let warning = Diagnostic::warning(name.span, "this override follows from others, so its id cannot set it");
            self.diagnostics.push(warning.help("fix it, or those that it follows from, with `--override`"));
        }
        if self.builder.module.is_specializable(operand.value) {
            let value = self.builder.name_value(name.symbol, operand.value, Flags::empty(), true);
            return Meaning::Value(Operand { value, ..operand });
        }
        let global = self.add_global(Some(name.symbol), name.span, operand.ty.plain(), Space::Private);
        self.initialize(global, operand);
        self.defaults.extend(self.default_of(operand.value).map(|default| (global.into(), default)));
        Meaning::Computed(global, operand.ty)
    }

    /// Gives the lowest free ids in order of declaration, and reports the fixed values that nothing took.
    pub(super) fn finish_overrides(&mut self) {
        let Overrides { fixed, is_used, ids, unnumbered } = &mut self.overrides;
        unnumbered.compact_sort_by_key(|(span, _)| span.start);
        for (&(_, inst), id) in unnumbered.iter().zip((0..).filter(|id| !ids.contains_key(id))) {
            self.builder.module.insts[inst].immediate = id;
        }
        if self.diagnostics.has_errors() {
            return;
        }
        for ((key, _), _) in fixed.iter().zip(is_used).filter(|(_, is_used)| !**is_used) {
            let declared = self.tree.declarations.iter().filter(|it| matches!(it.kind, DeclarationKind::Override(_)));
            let near = closest(key, declared.filter_map(|it| Some(&self.builder.module.names[it.name?.symbol])));
            let error = Diagnostic::error(Span::NONE, format!("the module has no override `{key}`"));
            self.diagnostics.push(Diagnostic { help: near.map(|near| format!("did you mean `{near}`?")), ..error });
        }
    }
}
