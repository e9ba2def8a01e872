//! Choosing among functions of one name: the one whose conversions cost least in sum.

use shadewright_base::{Diagnostic, List};
use smallvec::SmallVec;

use super::Arg;
use crate::read::lower::Lowering;
use crate::read::lower::declare::{OverloadSetId, SignatureId};
use crate::read::lower::names::{Entity, ScopeId};
use crate::read::lower::types::Ty;
use crate::read::syntax::{Argument, Segment};
use crate::read::words::Modifiers;

pub(super) type Sets = SmallVec<[OverloadSetId; 2]>;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) signature: SignatureId,
    pub(super) cost: u64,
    /// Another that is just as good.
    pub(super) rival: Option<SignatureId>,
}

impl Lowering<'_> {
    /// The functions of a name in the nearest scope that has it, and in the namespaces of the arguments' structs.
    pub(super) fn overloads(&self, qualifier: Option<ScopeId>, segment: Segment, arguments: &[Arg]) -> Sets {
        let (names, symbol, mut sets) = (&self.names, segment.name.symbol, Sets::new());
        let nearest = qualifier
            .or_else(|| names.outward(names.context.scope).find(|&scope| names.all_in(scope, symbol).next().is_some()));
        let is_member = nearest.is_some_and(|scope| names.scopes[scope].record.is_some());
        let home = |argument: &Arg| match argument.operand.ty {
            Ty::Struct(id) => names.namespace_of(self.types.records[id].scope),
            _ => None,
        };
        let homes = arguments.iter().filter(|_| qualifier.is_none() && !is_member).filter_map(home);
        // A method hides those of the bases.
        let bindings = nearest
            .into_iter()
            .chain(homes)
            .flat_map(|scope| names.all_in(scope, symbol))
            .take(if is_member { 1 } else { usize::MAX });
        for binding in bindings {
            if let Entity::Functions(set) = binding.entity
                && !sets.contains(&set)
            {
                sets.push(set);
            }
        }
        sets
    }

    fn call_cost(&self, id: SignatureId, arguments: &[Arg]) -> Option<u64> {
        let parameters = &self.functions.signatures[id].parameters;
        if parameters.get(arguments.len()..)?.iter().any(|parameter| parameter.default.is_none()) {
            return None;
        }
        parameters.iter().zip(arguments).try_fold(0u64, |sum, (parameter, argument)| {
            let (is_in, is_out) =
                (parameter.modifiers.contains(Modifiers::IN), parameter.modifiers.contains(Modifiers::OUT));
            let inward = if is_in { self.conversion_cost(argument.operand.ty, parameter.ty)? } else { 0 };
            let is_base = matches!(parameter.ty, Ty::Struct(_));
            let (from, to) =
                if is_base { (argument.operand.ty, parameter.ty) } else { (parameter.ty, argument.operand.ty) };
            let outward = if is_out { self.conversion_cost(from, to)? } else { 0 };
            Some(sum.saturating_add(inward.max(outward)))
        })
    }

    /// Of two that cost the same, a plain function beats a template, and a template beats one that spells out less.
    fn generality(&self, id: SignatureId, is_template: bool) -> usize {
        let (unit, signature) = (self.unit, &self.functions.signatures[id]);
        let parameters = unit.parameters[unit.functions[signature.syntax].parameters].iter();
        let detail = parameters.map(|it| it.sizes.len() + self.detail(Argument::Type(it.ty), signature.scope));
        if is_template { usize::MAX - detail.sum::<usize>() } else { 0 }
    }

    pub(super) fn best_overload(
        &mut self,
        sets: &[OverloadSetId],
        segment: Segment,
        arguments: &[Arg],
    ) -> Option<Choice> {
        let mut candidates = SmallVec::<[(u64, bool, SignatureId); 4]>::new();
        for &set in sets {
            let plain = self.functions.sets[set].signatures.iter().filter(|_| segment.arguments.is_none());
            candidates.extend(plain.filter_map(|&id| Some((self.call_cost(id, arguments)?, false, id))));
            if self.functions.sets[set].templates.is_empty() {
                continue;
            }
            let explicit = self.template_arguments(segment.arguments.unwrap_or(List::EMPTY))?;
            let types: SmallVec<[Ty; 8]> = arguments.iter().map(|argument| argument.operand.ty).collect();
            for template in self.functions.sets[set].templates.clone() {
                let instance = self.function_instance(template, &explicit, &types, None, segment.name.span);
                candidates.extend(instance.and_then(|id| Some((self.call_cost(id, arguments)?, true, id))));
            }
        }
        let rank = |&(cost, is_template, id): &(u64, bool, SignatureId)| (cost, self.generality(id, is_template));
        if let [(cost, _, signature)] = candidates[..] {
            return Some(Choice { signature, cost, rival: None });
        }
        let best = candidates.iter().min_by_key(|it| rank(it))?;
        let rival = candidates.iter().filter(|it| it.0 == best.0 && rank(it) == rank(best)).nth(1);
        Some(Choice { signature: best.2, cost: best.0, rival: rival.map(|rival| rival.2) })
    }

    pub(crate) fn argument_types(&self, arguments: &[Arg]) -> String {
        arguments.iter().map(|argument| self.type_name(argument.operand.ty)).collect::<Vec<_>>().join(", ")
    }

    #[cold]
    pub(super) fn no_overload(
        &mut self,
        sets: &[OverloadSetId],
        segment: Segment,
        arguments: &[Arg],
        choice: Option<Choice>,
    ) {
        let (name, types) = (self.text(segment.name.symbol), self.argument_types(arguments));
        let all = sets.iter().flat_map(|&set| self.functions.sets[set].signatures.iter().copied());
        let (message, shown): (_, Vec<_>) = match choice {
            Some(choice) => (
                format!("the call of `{name}` with `({types})` is ambiguous"),
                choice.rival.into_iter().chain([choice.signature]).collect(),
            ),
            None => (format!("no function `{name}` takes `({types})`"), all.collect()),
        };
        if shown
            .iter()
            .any(|&id| self.functions.signatures[id].parameters.iter().any(|parameter| parameter.ty == Ty::Error))
        {
            return;
        }
        let error = shown.iter().take(4).fold(Diagnostic::error(segment.name.span, message), |error, &id| {
            error.note(format!("there is `{}`", self.signature_text(id)))
        });
        self.report(error);
    }
}
