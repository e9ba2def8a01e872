//! Which assignments reach each use of a local variable. Every change is logged, so that a branch or a jump costs
//! only as much as has changed.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::InstId;

use super::graph::{Graph, Meaning, Node};

#[derive(Debug, Default)]
pub(super) struct Variables {
    values: FxHashMap<InstId, Node>,
    /// Each change, with the value before it.
    log: Vec<(InstId, Node)>,
}

/// A point that control can reach in several ways.
#[derive(Debug)]
pub(super) struct Join {
    /// How much of the log the arrivals so far have accounted for.
    seen: usize,
    has_arrivals: bool,
    /// The value here of each variable that changes on some way here.
    merged: FxHashMap<InstId, Node>,
}

impl Variables {
    pub(super) fn get(&self, variable: InstId) -> Option<Node> {
        self.values.get(&variable).copied()
    }

    pub(super) fn set(&mut self, variable: InstId, value: Node) {
        if let Some(old) = self.values.insert(variable, value).filter(|&old| old != value) {
            self.log.push((variable, old));
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.log.len()
    }

    /// Goes back to the values at a mark, for the next branch.
    pub(super) fn restore(&mut self, mark: usize) {
        let mut done = FxHashSet::default();
        for position in mark..self.log.len() {
            let (variable, old) = self.log[position];
            if done.insert(variable) {
                self.set(variable, old);
            }
        }
    }

    pub(super) fn join(&self) -> Join {
        Join { seen: self.log.len(), has_arrivals: false, merged: FxHashMap::default() }
    }

    /// Control goes from here to a join.
    pub(super) fn arrive(&self, join: &mut Join, graph: &mut Graph) {
        for &(variable, old) in &self.log[join.seen..] {
            // Until this change, every arrival brought the old value.
            let earlier = join.has_arrivals.then_some(old);
            let merged = *join.merged.entry(variable).or_insert_with(|| graph.add(Meaning::Plain, earlier));
            graph.connect(merged, self.values[&variable]);
        }
        (join.seen, join.has_arrivals) = (self.log.len(), true);
    }

    /// Goes on from a join.
    pub(super) fn resume(&mut self, join: &Join) {
        self.restore(join.seen);
        join.merged.iter().for_each(|(&variable, &value)| self.set(variable, value));
    }
}
