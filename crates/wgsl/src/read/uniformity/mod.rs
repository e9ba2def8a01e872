//! Uniformity analysis: proves that all invocations reach each barrier, derivative and subgroup function together.
//!
//! It follows the specification's rules, but on the IR, which at this point still has the shape of the source. Each
//! function gets a graph of what depends on what (`walk`), which is boiled down to what its callers need (`summary`).

mod graph;
mod summary;
mod variables;
mod walk;

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, IdVec, Symbol};
use shadewright_ir::{FunctionId, InstId, Module, Op};

use super::syntax::tree::Level;

pub(super) type Collectives = FxHashMap<InstId, Collective>;

/// A call of a built-in function, or a load, that bears on uniformity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Collective {
    pub(super) role: Role,
    pub(super) name: Symbol,
    pub(super) level: Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Derivative,
    Barrier,
    /// The load of `workgroupUniformLoad`.
    UniformLoad,
    Subgroup,
    /// It asks for nothing, but its result may differ between invocations.
    Varying,
    /// A load of an override that lies in a private variable, and is uniform all the same.
    Override,
}

/// The invocations among which something is uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    /// Those of a workgroup, or of a draw.
    Group,
    Subgroup,
}

impl Collective {
    /// One that may stand in any control flow.
    pub(super) fn free(role: Role, name: Symbol) -> Self {
        Self { role, name, level: Level::Off }
    }

    /// Where it must be in uniform control flow, if anywhere.
    fn scope(self) -> Option<Scope> {
        match self.role {
            _ if self.level == Level::Off => None,
            Role::Subgroup => Some(Scope::Subgroup),
            _ => Some(Scope::Group),
        }
    }
}

/// Functions must come after those that they call.
pub(super) fn check(module: &Module, collectives: &Collectives, diagnostics: &mut Diagnostics) {
    for scope in [Scope::Group, Scope::Subgroup] {
        if collectives.values().all(|collective| collective.scope() != Some(scope)) {
            continue;
        }
        let mut analysis = walk::Analysis::new(module, collectives, scope);
        for (function, _) in relevant(module, collectives, scope).entries().filter(|&(_, &is_relevant)| is_relevant) {
            analysis.function(function, diagnostics);
        }
    }
}

/// The functions that lead to a requirement, and all that those call.
fn relevant(module: &Module, collectives: &Collectives, scope: Scope) -> IdVec<FunctionId, bool> {
    let (mut is_relevant, mut calls) = (IdVec::filled(false, module.functions.len()), Vec::new());
    let mut is_required = IdVec::filled(false, module.insts.len());
    collectives.iter().for_each(|(&id, collective)| is_required[id] = collective.scope() == Some(scope));
    for (function, definition) in module.functions.entries() {
        for id in module.walk(definition.body) {
            let callee = (module[id].op == Op::Call).then(|| module[id].callee());
            if is_required[id] || callee.is_some_and(|callee| is_relevant[callee]) {
                is_relevant[function] = true;
            }
            calls.extend(callee.map(|callee| (function, callee)));
        }
    }
    for &(caller, callee) in calls.iter().rev() {
        is_relevant[callee] |= is_relevant[caller];
    }
    is_relevant
}
