//! What is known of a value, and how such knowledge is taken apart, merged and given up.

use std::rc::Rc;

use shadewright_base::limits;
use shadewright_ir::{Const, ConstKind, GlobalId, Type, Value};

use super::blame::{Cause, Why};
use super::specializer::Specializer;

/// Of a longer array of plain data, the elements are not followed one by one.
const ELEMENTS: u32 = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    /// Of an alias, this follows only from a failure.
    Unknown(Why),
    /// Never assigned, so that it may be taken for anything.
    Unset,
    /// A bare constant, or an instruction of the prelude. Its type holds no alias.
    Fixed(Value),
    /// What was loaded from this part of a stage input.
    Input(GlobalId, Rc<[u32]>),
    Resource(Resource),
    /// An alias of one of several globals, such as these two.
    Mixed([GlobalId; 2], Why),
    Parts(Rc<Vec<Fact>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Resource {
    pub global: GlobalId,
    /// How many of its dimensions are indexed. One number counts through them all.
    pub depth: u8,
    /// If it is `None`, the alias's value is the index.
    pub index: Option<u32>,
    pub is_non_uniform: bool,
}

impl Fact {
    fn is_same(&self, other: &Fact) -> bool {
        match (self, other) {
            (Fact::Parts(one), Fact::Parts(other)) => Rc::ptr_eq(one, other),
            _ => self == other,
        }
    }
}

impl Specializer<'_> {
    pub(super) fn fact_of_constant(&mut self, constant: Const) -> Fact {
        let module = &mut *self.b.module;
        let ty = module.constants.ty(constant);
        if module.constants.kind(constant) == ConstKind::Undefined || module.types.as_alias(ty).is_some() {
            return Fact::Unset;
        }
        let whole = Fact::Fixed(constant.into());
        if !module.types.holds_alias(ty) {
            return whole;
        }
        self.parts(&whole, ty).map_or(Fact::Unknown(None), |parts| Fact::Parts(parts.into()))
    }

    pub(super) fn constant_in(&self, fact: &Fact) -> Option<Const> {
        if let &Fact::Fixed(value) = fact { self.b.module.as_const(value) } else { None }
    }

    /// A known integer, or `bool`, that fits.
    pub(super) fn number_in(&self, fact: &Fact) -> Option<u32> {
        self.b.module.constants.as_number(self.constant_in(fact)?)?.integer().try_into().ok()
    }

    /// The value that is left of what is wholly known.
    pub(super) fn value_in(&mut self, fact: &Fact) -> Option<Value> {
        match *fact {
            Fact::Fixed(value) => Some(value),
            Fact::Resource(resource) => Some(self.b.u32(resource.index?)),
            _ => None,
        }
    }

    pub(super) fn why(&mut self, fact: &Fact) -> Why {
        match fact {
            Fact::Unknown(why) | Fact::Mixed(_, why) => *why,
            Fact::Parts(parts) if self.spend(parts.len()) => self.why_any(parts),
            _ => None,
        }
    }

    pub(super) fn why_any(&mut self, facts: &[Fact]) -> Why {
        facts.iter().fold(None, |others, fact| {
            let why = self.why(fact);
            self.blame.both(others, why)
        })
    }

    pub(super) fn part_type(&self, ty: Type, index: u32) -> Type {
        self.b.module.types.part(ty, index).unwrap_or(ty)
    }

    pub(super) fn part(&mut self, whole: &Fact, index: u32) -> Fact {
        let module = &mut *self.b.module;
        match whole {
            Fact::Parts(parts) => parts.get(index as usize).cloned().unwrap_or(Fact::Unset),
            Fact::Input(global, path) => Fact::Input(*global, path.iter().copied().chain([index]).collect()),
            &Fact::Fixed(value) => {
                let part = module.as_const(value).and_then(|it| module.constants.part(&module.types, it, index));
                part.map_or(Fact::Unknown(None), |part| self.fact_of_constant(part))
            }
            _ => whole.clone(),
        }
    }

    /// All the parts of a composite, unless they are too many.
    pub(super) fn parts(&mut self, whole: &Fact, ty: Type) -> Option<Vec<Fact>> {
        let types = &self.b.module.types;
        let count = types.part_count(ty).filter(|&count| count <= ELEMENTS || types.holds_alias(ty))?;
        let is_manageable = types.scalar_count(ty) <= limits::VALUE_SCALARS && self.spend(count as usize);
        is_manageable.then(|| (0..count).map(|index| self.part(whole, index)).collect())
    }

    /// The fact about a composite with these parts.
    pub(super) fn assemble(&mut self, ty: Type, parts: Vec<Fact>) -> Fact {
        if let Some(constants) = parts.iter().map(|part| self.constant_in(part)).collect::<Option<Vec<Const>>>() {
            return Fact::Fixed(self.b.module.constants.composite(ty, &constants).into());
        }
        Fact::Parts(parts.into())
    }

    /// What holds whichever of the two does, where `why` hides which. Sets `has_widened` if that is less than `old`.
    pub(super) fn join(&mut self, old: &Fact, new: &Fact, ty: Type, why: Why) -> Fact {
        if old.is_same(new) || *new == Fact::Unset {
            return old.clone();
        }
        let joined = match (old, new) {
            (Fact::Unset, _) => new.clone(),
            (Fact::Unknown(_), _) => return Fact::Unknown(self.why_either(old, new, why)),
            (_, Fact::Unknown(_)) => Fact::Unknown(self.why_either(old, new, why)),
            (&Fact::Mixed(globals, _), _) => return Fact::Mixed(globals, self.why_either(old, new, why)),
            (_, &Fact::Mixed(globals, _)) => Fact::Mixed(globals, self.why_either(old, new, why)),
            (&Fact::Resource(one), &Fact::Resource(other)) if one.global == other.global => {
                let index = one.index.filter(|_| one.index == other.index);
                let joined = Resource { index, is_non_uniform: one.is_non_uniform || other.is_non_uniform, ..one };
                self.has_widened |= joined != one;
                return Fact::Resource(joined);
            }
            (Fact::Resource(one), Fact::Resource(other)) => Fact::Mixed([one.global, other.global], why),
            _ => match self.parts(old, ty).zip(self.parts(new, ty)) {
                Some((olds, news)) => {
                    let pairs = (0..).zip(olds.iter().zip(&news));
                    let parts = pairs.map(|(at, (old, new))| self.join(old, new, self.part_type(ty, at), why));
                    let parts = parts.collect();
                    return self.assemble(ty, parts);
                }
                None => Fact::Unknown(why),
            },
        };
        self.has_widened = true;
        joined
    }

    fn why_either(&mut self, one: &Fact, other: &Fact, choice: Why) -> Why {
        let (one, other) = (self.why(one), self.why(other));
        let either = self.blame.both(one, other);
        self.blame.both(either, choice)
    }

    /// What a variable or parameter keeps of a fact: its aliases and, if it is wanted, its plain data. It takes the
    /// blame for the rest, so that calls which differ only there share one copy.
    pub(super) fn keep(&mut self, fact: &Fact, ty: Type, holder: Value) -> Fact {
        let cause = Cause::Variable(holder);
        let is_kept = self.b.module.types.holds_alias(ty) || self.wanted.contains(&cause);
        let kept = match fact {
            Fact::Parts(parts) if is_kept && self.spend(parts.len()) => {
                let kept = (0..).zip(parts.iter()).map(|(at, part)| self.keep(part, self.part_type(ty, at), holder));
                return Fact::Parts(Rc::new(kept.collect()));
            }
            &Fact::Mixed(globals, _) => Fact::Mixed(globals, Some(cause)),
            Fact::Unset | Fact::Fixed(_) | Fact::Input(..) | Fact::Resource(_) if is_kept => return fact.clone(),
            _ => Fact::Unknown(Some(cause)),
        };
        let why = self.why(fact);
        self.blame.link(cause, why);
        kept
    }
}
