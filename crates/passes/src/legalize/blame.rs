//! Why a value is not known, as a graph that leads to what the next round should follow.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{FunctionId, InstId, Value};

use super::demands::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    /// The plain data in this variable, parameter or global is not followed.
    Variable(Value),
    /// This parameter is not bound to its caller's place, or this ray query is still a local.
    Place(Value),
    /// This loop is not unrolled.
    Loop(InstId),
    /// Stands for the conditions under which the function's code runs.
    Reach(FunctionId),
    /// Stands for two other causes.
    Both(u32),
}

/// `None` for what no further round could find out.
pub(super) type Why = Option<Cause>;

/// The causes that earlier rounds have found, and that are therefore removed.
pub(super) type Wanted = FxHashSet<Cause>;

#[derive(Default)]
pub(super) struct Blame {
    edges: Vec<(Cause, Cause)>,
}

impl Blame {
    /// Notes that removing `cause` helps only if `why` is removed too.
    pub(super) fn link(&mut self, cause: Cause, why: Why) {
        self.edges.extend(why.filter(|&other| other != cause).map(|other| (cause, other)));
    }

    pub(super) fn both(&mut self, first: Why, second: Why) -> Why {
        if first.is_none() || second.is_none() || first == second {
            return first.or(second);
        }
        let both = Cause::Both(self.edges.len() as u32);
        self.link(both, first);
        self.link(both, second);
        Some(both)
    }

    /// Adds the cheapest kind of remedy that has not been tried, and says whether there was one. What feeds a failure
    /// comes before what might prove its code dead, and following variables before unrolling loops.
    pub(super) fn widen(&self, wanted: &mut Wanted, failures: &[Failure]) -> bool {
        let mut links = FxHashMap::<Cause, Vec<Cause>>::default();
        self.edges.iter().for_each(|&(from, to)| links.entry(from).or_default().push(to));
        let (mut seen, known) = (FxHashSet::default(), wanted.len());
        for start in [|failure: &Failure| failure.why, |failure: &Failure| failure.reach] {
            let mut pending: Vec<Cause> = failures.iter().filter_map(start).collect();
            while let Some(cause) = pending.pop() {
                if seen.insert(cause) {
                    pending.extend(links.get(&cause).into_iter().flatten());
                }
            }
            wanted.extend(seen.iter().filter(|cause| matches!(cause, Cause::Variable(_) | Cause::Place(_))));
            if wanted.len() == known {
                wanted.extend(seen.iter().filter(|cause| matches!(cause, Cause::Loop(_))));
            }
            if wanted.len() > known {
                return true;
            }
        }
        false
    }
}
