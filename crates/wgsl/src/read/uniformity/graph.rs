//! The graph of one function. An edge says that one thing is uniform only if another is.

use shadewright_base::{Id, IdVec, Span, define_id};
use shadewright_ir::{FunctionId, InstId};

define_id!(pub(super) Node);
define_id!(Edge);

/// What a node stands for, where that helps to explain a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Plain,
    /// What the caller passes in, by its number. See [`Summary`](super::summary::Summary).
    Input(u32),
    /// It may differ between invocations, for a reason of its own.
    Source(Source),
    /// The control flow under a condition.
    Branch(InstId),
    /// The value of a variable after an instruction.
    Assigned(InstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    /// What reads or makes it.
    pub(super) inst: InstId,
    /// The call through which it comes, if it is in another function.
    pub(super) call: Option<(FunctionId, Span)>,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: IdVec<Node, (Meaning, Option<Edge>)>,
    edges: IdVec<Edge, (Node, Option<Edge>)>,
}

/// The nodes that searches have reached, each with the one that it was reached from.
pub(super) type Visited = IdVec<Node, Option<Node>>;

impl Graph {
    pub(super) fn add(&mut self, meaning: Meaning, depends_on: impl IntoIterator<Item = Node>) -> Node {
        let node = self.nodes.push((meaning, None));
        depends_on.into_iter().for_each(|other| self.connect(node, other));
        node
    }

    pub(super) fn connect(&mut self, node: Node, depends_on: Node) {
        self.nodes[node].1 = Some(self.edges.push((depends_on, self.nodes[node].1)));
    }

    /// What depends on both.
    #[inline]
    pub(super) fn both(&mut self, a: Node, b: Node) -> Node {
        if a == b { a } else { self.add(Meaning::Plain, [a, b]) }
    }

    pub(super) fn meaning(&self, node: Node) -> Meaning {
        self.nodes[node].0
    }

    pub(super) fn unvisited(&self) -> Visited {
        IdVec::filled(None, self.nodes.len())
    }

    /// The nodes that `start` depends on and that were not yet visited, nearest first.
    pub(super) fn search(&self, start: Node, visited: &mut Visited) -> Vec<Node> {
        if visited[start].is_some() {
            return Vec::new();
        }
        visited[start] = Some(start);
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&node) = found.get(next) {
            for edge in std::iter::successors(self.nodes[node].1, |&edge| self.edges[edge].1) {
                let other = self.edges[edge].0;
                if visited[other].is_none() {
                    visited[other] = Some(node);
                    found.push(other);
                }
            }
            next += 1;
        }
        found
    }

    /// The node of an input. A graph starts with those, in order.
    pub(super) fn input(number: usize) -> Node {
        Node::from_index(number)
    }
}
