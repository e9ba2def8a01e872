//! Choosing among the overloads of a function, the user's and the built-in ones alike.

use shadewright_base::{CompactSort, Diagnostic};
use shadewright_front::syntax::Name;
use shadewright_ir::{Passing, Scalar, Type};
use smallvec::SmallVec;

use super::Argument;
use crate::language::{BuiltinType, Feature, Overload, Role};
use crate::read::lower::Lowering;
use crate::read::lower::declare::{OverloadSetId, SignatureId};
use crate::read::vocabulary::{builtin_signature, is_callable};

#[derive(Clone, Copy, Debug)]
pub(super) enum Callee {
    Own(SignatureId),
    Builtin(&'static Overload),
}

/// What passing an argument takes: nothing, or a conversion from one scalar to another.
type Conversion = Option<(Scalar, Scalar)>;

/// Whether the first conversion is better than the second, for the same argument. Most are not ordered.
fn is_better(first: Conversion, second: Conversion) -> bool {
    let is_promotion =
        |(from, to): (Scalar, Scalar)| if from.is_float() { to == Scalar::F64 } else { to == Scalar::I32 };
    match (first, second) {
        (_, None) => false,
        (None, _) => true,
        (Some(first), Some(second)) if is_promotion(first) != is_promotion(second) => is_promotion(first),
        (Some((from, to)), Some((_, other))) => {
            from.is_integer() && to.is_float() && other.is_float() && to.bits() < other.bits()
        }
    }
}

/// Whether one overload is better for some argument than another, and worse for none.
fn beats(first: &[Conversion], second: &[Conversion]) -> bool {
    let any_better =
        |first: &[Conversion], second: &[Conversion]| first.iter().zip(second).any(|(&a, &b)| is_better(a, b));
    any_better(first, second) && !any_better(second, first)
}

const CANDIDATES_SHOWN: usize = 8;

impl Lowering<'_> {
    /// `None` once the mistake is reported.
    pub(super) fn resolve_overload(
        &mut self,
        name: Name,
        own: Option<OverloadSetId>,
        builtin: &'static [Overload],
        arguments: &[Argument],
    ) -> Option<Callee> {
        if let Some(id) = own.and_then(|set| self.find_signature(set, arguments.iter().map(|argument| argument.ty))) {
            return Some(Callee::Own(id));
        }
        let types = &self.b.module.types;
        let given: SmallVec<[BuiltinType; 4]> =
            arguments.iter().map(|argument| BuiltinType::of(argument.ty, types)).collect();
        let is_exact = |row: &&Overload| {
            let params = row.params();
            params.len() == given.len()
                && params.iter().zip(&given).all(|(param, &ty)| param.ty.get() == ty)
                && self.is_callable(row)
        };
        if let Some(row) = builtin.iter().find(is_exact) {
            return Some(Callee::Builtin(row));
        }
        self.resolve_inexact(name, own, builtin, arguments)
    }

    fn is_callable(&self, row: &Overload) -> bool {
        is_callable(&self.dialect, row)
    }

    fn candidates(&self, own: Option<OverloadSetId>, builtin: &'static [Overload]) -> impl Iterator<Item = Callee> {
        let own = own.map_or(&[][..], |set| self.functions.members(set)).iter().map(|&id| Callee::Own(id));
        own.chain(builtin.iter().filter(|row| self.is_callable(row)).map(Callee::Builtin))
    }

    #[inline(never)]
    fn resolve_inexact(
        &mut self,
        name: Name,
        own: Option<OverloadSetId>,
        builtin: &'static [Overload],
        arguments: &[Argument],
    ) -> Option<Callee> {
        let viable =
            self.candidates(own, builtin).filter_map(|callee| Some((callee, self.conversions(callee, arguments)?)));
        let viable: SmallVec<[_; 4]> = viable.collect();
        let leader = viable.iter().reduce(|leader, next| if beats(&next.1, &leader.1) { next } else { leader });
        // Equal conversions mean one signature: an overload that two gates open, or the user's in a built-in one's place.
        let may_rank = self.dialect.has(Feature::RankedOverloads);
        let best = leader
            .filter(|leader| viable.iter().all(|other| other.1 == leader.1 || may_rank && beats(&leader.1, &other.1)));
        if best.is_none() && !own.is_some_and(|set| self.functions.is_in_error(set)) {
            let error = match viable.is_empty() {
                true => self.no_overload(name, own, builtin, arguments),
                false => {
                    let error = Diagnostic::error(
                        name.span,
                        format!("the call {} is ambiguous", self.call_text(name, arguments)),
                    );
                    self.with_candidates(error, name, &viable.iter().map(|candidate| candidate.0).collect::<Vec<_>>())
                }
            };
            self.report(error);
        }
        best.map(|best| best.0)
    }

    fn arity(&self, callee: Callee) -> usize {
        match callee {
            Callee::Own(id) => self.b.module.functions[self.functions.id_of(id)].params.len(),
            Callee::Builtin(row) => row.params().len(),
        }
    }

    /// What the argument at a position needs to fit the callee, if it can.
    fn conversion(&self, callee: Callee, position: usize, given: Type) -> Option<Conversion> {
        let module = &*self.b.module;
        let (ty, passing) = match callee {
            Callee::Own(id) => {
                let param = module.functions[self.functions.id_of(id)].params.get(position)?;
                (module[param.inst].ty.pointee(), param.passing)
            }
            Callee::Builtin(row) => {
                let param = row.params().get(position)?;
                let BuiltinType::Plain(ty) = param.ty.get() else {
                    return (BuiltinType::of(given, &module.types) == param.ty.get()).then_some(None);
                };
                let is_place = param.role == Role::Place;
                (
                    ty,
                    if param.role.is_out() {
                        Passing::Out
                    } else if is_place {
                        Passing::Pointer
                    } else {
                        Passing::Value
                    },
                )
            }
        };
        let (from, to) = match passing {
            _ if self.is_same_parameter(ty, given) => return Some(None),
            Passing::Value => (given, ty),
            Passing::Out => (ty, given),
            Passing::InOut | Passing::Pointer => return None,
        };
        self.type_converts(from, to).then(|| from.component().zip(to.component()))
    }

    fn conversions(&self, callee: Callee, arguments: &[Argument]) -> Option<SmallVec<[Conversion; 4]>> {
        let each =
            arguments.iter().enumerate().map(|(position, argument)| self.conversion(callee, position, argument.ty));
        if self.arity(callee) == arguments.len() { each.collect() } else { None }
    }

    fn call_text(&self, name: Name, arguments: &[Argument]) -> String {
        let given: Vec<String> = arguments.iter().take(16).map(|argument| self.type_name(argument.ty)).collect();
        format!("`{}({})`", self.text(name.symbol), given.join(", "))
    }

    #[cold]
    fn no_overload(
        &self,
        name: Name,
        own: Option<OverloadSetId>,
        builtin: &'static [Overload],
        arguments: &[Argument],
    ) -> Diagnostic {
        let call = self.call_text(name, arguments);
        let is_exact =
            |row| self.conversions(Callee::Builtin(row), arguments).is_some_and(|all| all.iter().all(Option::is_none));
        if let Some(row) = builtin.iter().find(|&row| is_exact(row) && !self.dialect.opens(row.gate)) {
            return self.dialect.refusal(row.gate, &call, name.span);
        }
        let likeness = |callee: Callee| {
            // The first argument, which is the image of a texture function, tells the most.
            let fits = |&position: &usize| self.conversion(callee, position, arguments[position].ty) == Some(None);
            let score: usize =
                (0..arguments.len().min(16)).filter(fits).map(|position| 2 + usize::from(position == 0)).sum();
            (score, self.arity(callee) == arguments.len())
        };
        let mut ranked: Vec<_> = self.candidates(own, builtin).map(|callee| (likeness(callee), callee)).collect();
        ranked.compact_sort_by_key(|&(likeness, _)| std::cmp::Reverse(likeness));
        let candidates: Vec<Callee> = ranked.into_iter().map(|(_, callee)| callee).collect();
        self.with_candidates(
            Diagnostic::error(name.span, format!("no function fits the call {call}")),
            name,
            &candidates,
        )
    }

    fn with_candidates(&self, mut error: Diagnostic, name: Name, candidates: &[Callee]) -> Diagnostic {
        for &callee in candidates.iter().take(CANDIDATES_SHOWN) {
            error = match callee {
                Callee::Own(id) => {
                    error.label(self.functions.span_of(id), format!("candidate: `{}`", self.signature_text(id)))
                }
                Callee::Builtin(row) => {
                    error.note(format!("candidate: `{}`", builtin_signature(self.text(name.symbol), row)))
                }
            };
        }
        match candidates.len().saturating_sub(CANDIDATES_SHOWN) {
            0 => error,
            more => error.note(format!("and {more} more")),
        }
    }
}
