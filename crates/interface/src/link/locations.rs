//! Gives both ends of each pair of stage variables the same location, interpolation and semantic.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::CompactSort;
use shadewright_ir::{Ancestry, GlobalId, IoFlags, Module, Space, Stage};

use super::{Joint, names};
use crate::Host;
use crate::declaration::block_members;
use crate::free::FreeNumbers;
use crate::ports::{INTERPOLATION, ports};

/// The locations that a stage variable states, and how many it takes.
#[derive(Default)]
struct Extent {
    stated: Vec<Range<u64>>,
    count: u64,
}

fn extents(module: &Module, space: Space) -> FxHashMap<GlobalId, Extent> {
    let mut extents = FxHashMap::<GlobalId, Extent>::default();
    for port in ports(module, &module.entry_points[0], space) {
        let extent = extents.entry(port.variable).or_default();
        extent.stated.extend(port.io.location.map(|start| start.into()..u64::from(start) + port.locations));
        extent.count += port.locations;
    }
    extents
}

impl Joint {
    /// The pairs, by the ids that their variables have now.
    fn resolve(&self, before: &Module, after: &Module) -> Vec<(GlobalId, GlobalId)> {
        let [outputs, inputs] = [before, after].map(|module| {
            let variables = module.entry_points[0].variables.iter();
            variables.map(|&id| (module.globals[id].ancestry, id)).collect::<FxHashMap<Ancestry, GlobalId>>()
        });
        self.pairs.iter().filter_map(|(output, input)| Some((*outputs.get(output)?, *inputs.get(input)?))).collect()
    }

    /// Comes once the modules have been reshaped as the joint says.
    pub fn number(&self, before: &mut Module, after: &mut Module, host: Host) {
        let pairs = self.resolve(before, after);
        share_interpolation(before, after, &pairs);
        if matches!(host, Host::Direct3D { .. }) {
            order_for_direct3d(before, after, &pairs);
        }
        // OpenGL's GLSL states no number that the source did not.
        if host != Host::OpenGl {
            share_locations(before, after, &pairs);
        }
    }

    /// Comes once the modules are settled. OpenGL then pairs by name all that has no location at both ends.
    pub fn reconcile(&self, before: &mut Module, after: &mut Module, host: Host) {
        if host != Host::OpenGl {
            return;
        }
        let pairs = self.resolve(before, after);
        share_interpolation(before, after, &pairs);
        for &(output, input) in &pairs {
            let (given, taken) = (&mut before.globals[output].io, &mut after.globals[input].io);
            if given.location != taken.location {
                (given.location, given.component, taken.location, taken.component) = (None, None, None, None);
            }
        }
        names::name_varyings(before, after, &pairs);
    }
}

/// A fragment shader says how its inputs are interpolated. Other stages only repeat what they are given.
fn share_interpolation(before: &mut Module, after: &mut Module, pairs: &[(GlobalId, GlobalId)]) {
    let is_last = after.entry_points[0].stage == Stage::Fragment;
    for &(output, input) in pairs {
        if block_members(before, output).is_some() {
            continue;
        }
        let (given, taken) = (&mut before.globals[output].io.flags, &mut after.globals[input].io.flags);
        let shared = INTERPOLATION & if is_last { *taken } else { *given };
        *taken = (*taken - INTERPOLATION) | shared | (*given & IoFlags::PER_PRIMITIVE);
        *given = (*given - INTERPOLATION) | shared;
    }
}

/// Direct3D pairs members by their order, which follows their locations, and wants their semantics to agree. So the
/// outputs that are not read must come last.
fn order_for_direct3d(before: &mut Module, after: &mut Module, pairs: &[(GlobalId, GlobalId)]) {
    let [outputs, inputs] = [(&*before, Space::Output), (&*after, Space::Input)].map(|(module, space)| {
        ports(module, &module.entry_points[0], space)
            .into_iter()
            .map(|port| (port.variable, port.semantic))
            .collect::<FxHashMap<_, _>>()
    });
    let have_semantics = pairs.iter().all(|&(output, input)| {
        before.globals[output].io.semantic.and(after.globals[input].io.semantic).is_some()
            && outputs[&output] == inputs[&input]
    });
    let has_unread = outputs.len() > pairs.len();
    for (module, variables) in [(before, outputs), (after, inputs)] {
        for id in variables.into_keys() {
            let io = &mut module.globals[id].io;
            io.semantic = io.semantic.filter(|_| have_semantics);
            if has_unread {
                (io.location, io.component) = (None, None);
            }
        }
    }
}

/// A pair takes the location that its output states, else its input's if that is free, else the first that is.
fn share_locations(before: &mut Module, after: &mut Module, pairs: &[(GlobalId, GlobalId)]) {
    let (outputs, inputs) = (extents(before, Space::Output), extents(after, Space::Input));
    let mut taken: Vec<Range<u64>> = outputs.values().flat_map(|extent| extent.stated.clone()).collect();
    taken.compact_sort_by_key(|range| range.start);
    let mut furthest: Vec<u64> = taken.iter().map(|range| range.end).collect();
    (1..furthest.len()).for_each(|index| furthest[index] = furthest[index].max(furthest[index - 1]));
    let is_free = |range: &Range<u64>| {
        furthest[..taken.partition_point(|it| it.start < range.end)].last().is_none_or(|&end| end <= range.start)
    };
    let is_adopted = |&&(output, input): &&(GlobalId, GlobalId)| {
        outputs[&output].stated.is_empty() && inputs[&input].stated.first().is_some_and(is_free)
    };
    let adopted: FxHashSet<GlobalId> = pairs.iter().filter(is_adopted).map(|&(_, input)| input).collect();
    taken.extend(adopted.iter().flat_map(|input| inputs[input].stated.clone()));
    let mut free = FreeNumbers::around_unordered(taken);
    for &(output, input) in pairs {
        let (given, taken) = (&mut before.globals[output].io, &mut after.globals[input].io);
        let place = match &outputs[&output] {
            _ if adopted.contains(&input) => (taken.location, taken.component),
            Extent { stated, count } if stated.is_empty() => (free.take(*count), None),
            _ => (given.location, given.component),
        };
        ((given.location, given.component), (taken.location, taken.component)) = (place, place);
    }
}
