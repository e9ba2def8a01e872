//! The locations of outgoing ray payloads and callable data. Each kind counts by itself, one location to a variable.

use shadewright_base::{CompactSort, Diagnostics};
use shadewright_ir::{GlobalId, Module, Space};
use smallvec::SmallVec;

use crate::declaration::Declaration;
use crate::free::{FreeNumbers, only};

const SPACES: [Space; 2] = [Space::RayPayload, Space::CallableData];

/// In order of location, with those that have none first.
fn variables(module: &Module, space: Space) -> SmallVec<[(Option<u32>, GlobalId); 4]> {
    let globals = module.globals.entries().filter(|(_, global)| global.space == space);
    let mut variables: SmallVec<_> = globals.map(|(id, global)| (global.io.location, id)).collect();
    variables.compact_sort();
    variables
}

pub(crate) fn check(module: &Module, diagnostics: &mut Diagnostics) {
    for space in SPACES {
        for sharing in variables(module, space).chunk_by(|a, b| a.0 == b.0) {
            let &[(Some(location), first), ref others @ ..] = sharing else { continue };
            let first = Declaration::variable(first);
            for &(_, other) in others {
                let rest = format!("overlaps {} at location {location}", first.name(module));
                let error = Declaration::variable(other).error(module, &rest);
                let error = error.label(first.span(module), format!("{} is declared here", first.name(module)));
                diagnostics.push(error.help("calls choose their data by location, so give each variable its own"));
            }
        }
    }
}

pub(crate) fn assign(module: &mut Module) {
    for space in SPACES {
        let variables = variables(module, space);
        let (missing, stated) = variables.split_at(variables.partition_point(|(location, _)| location.is_none()));
        if !missing.is_empty() {
            let mut free = FreeNumbers::around(stated.iter().filter_map(|&(location, _)| location.map(only)));
            missing.iter().for_each(|&(_, id)| module.globals[id].io.location = free.take(1));
        }
    }
}
