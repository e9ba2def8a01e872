//! Plans what becomes of the outputs of one stage and the inputs of the next.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{Ancestry, GlobalId, IoFlags, Module, Space};

use super::Findings;
use super::compare::Comparer;
use super::judge::Judge;
use super::pairing::find_sources;
use crate::ports::{Port, ports};
use crate::{Host, Usage};

/// What must become of two neighbouring stages. Variables are known by their ancestry, which outlasts the passes.
#[derive(Debug, Default)]
pub struct Joint {
    /// Each output, with the input that it feeds.
    pub(super) pairs: Vec<(Ancestry, Ancestry)>,
    /// The blocks that are not paired as a whole, so that each member must become a variable.
    pub split_outputs: FxHashSet<Ancestry>,
    pub split_inputs: FxHashSet<Ancestry>,
    /// What goes away, once those blocks are split.
    pub unread_outputs: FxHashSet<Ancestry>,
    pub unread_inputs: FxHashSet<Ancestry>,
    /// The inputs that take only the first components of their outputs, with the outputs' sizes.
    pub narrow_inputs: FxHashMap<Ancestry, u32>,
}

impl Joint {
    /// That between the module at `index` and the next. With `keeps_unused`, only what nothing can feed goes away.
    pub fn between(modules: &[Module], index: usize, host: Host, keeps_unused: bool, findings: &mut Findings) -> Self {
        let (before, after) = (&modules[index], &modules[index + 1]);
        let (outputs, inputs) =
            (ports(before, &before.entry_points[0], Space::Output), ports(after, &after.entry_points[0], Space::Input));
        let usage = &Usage::of_entry_points(after)[0];
        let is_read = |port: &Port<'_>| {
            port.member.map_or(usage.of(port.variable).is_some(), |it| usage.has_member(port.variable, it))
        };
        let mut judge =
            Judge { before, after, index, outputs: &outputs, comparer: Comparer::new(before, after), findings };
        let mut sources = find_sources(&outputs, &inputs);
        for (input, source) in inputs.iter().zip(&mut sources) {
            match *source {
                Some(output) if is_read(input) => judge.pair(&outputs[output], input),
                None if is_read(input) => judge.report_missing(input),
                Some(output) if keeps_unused && judge.clash(&outputs[output], input).is_none() => {}
                _ => *source = None,
            }
        }
        let is_kept = |port: &Port<'_>| keeps_unused || port.io.feedback_offset.is_some();
        Self::plan([before, after], [&outputs, &inputs], &sources, is_kept, matches!(host, Host::Direct3D { .. }))
    }

    fn plan(
        [before, after]: [&Module; 2],
        [outputs, inputs]: [&[Port<'_>]; 2],
        sources: &[Option<usize>],
        is_kept: impl Fn(&Port<'_>) -> bool,
        splits_all: bool,
    ) -> Self {
        let mut joint = Self::default();
        let whole = if splits_all { FxHashSet::default() } else { whole_blocks(outputs, inputs, sources) };
        let identify = |module: &Module, port: &Port<'_>, is_whole: bool, split: &mut FxHashSet<Ancestry>| {
            let own = module.globals[port.variable].ancestry;
            let Some(member) = port.member.filter(|_| !is_whole) else { return own };
            split.insert(own);
            own.with_part(member as usize)
        };
        let mut readers = vec![None; outputs.len()];
        for (input, source) in inputs.iter().zip(sources) {
            let is_whole = source.is_some_and(|output| whole.contains(&outputs[output].variable));
            let own = identify(after, input, is_whole, &mut joint.split_inputs);
            let Some(output) = *source else {
                joint.unread_inputs.insert(own);
                continue;
            };
            readers[output] = Some(own);
            if input.ty.is_numeric() && input.ty != outputs[output].ty {
                joint.narrow_inputs.insert(own, outputs[output].ty.rows());
            }
        }
        let touched = outputs.iter().zip(&readers).filter(|(port, reader)| reader.is_some() || !is_kept(port));
        let touched: FxHashSet<GlobalId> = touched.map(|(port, _)| port.variable).collect();
        for (output, reader) in outputs.iter().zip(readers) {
            let is_whole = whole.contains(&output.variable) || !splits_all && !touched.contains(&output.variable);
            let own = identify(before, output, is_whole, &mut joint.split_outputs);
            match reader {
                Some(input) => joint.pairs.push((own, input)),
                None if !is_kept(output) => _ = joint.unread_outputs.insert(own),
                None => {}
            }
        }
        joint.pairs.dedup();
        joint
    }
}

/// The output blocks that feed an input block which is declared just as they are.
fn whole_blocks(outputs: &[Port<'_>], inputs: &[Port<'_>], sources: &[Option<usize>]) -> FxHashSet<GlobalId> {
    let (mut whole, mut start) = (FxHashSet::default(), 0);
    for block in inputs.chunk_by(|a, b| a.variable == b.variable) {
        let own = &sources[start..start + block.len()];
        start += block.len();
        let Some(first) = own[0].filter(|_| block[0].member.is_some()) else { continue };
        let is_alike = |(offset, input): (usize, &Port<'_>)| {
            let form = |port: &Port<'_>| {
                (port.member, port.io.location, port.io.component, port.io.flags - IoFlags::INVARIANT)
            };
            let output = own[offset].filter(|&it| it == first + offset).map(|it| &outputs[it]);
            output.is_some_and(|it| {
                it.variable == outputs[first].variable && form(it) == form(input) && it.name == input.name
            })
        };
        let has_more = outputs.get(first + block.len()).is_some_and(|next| next.variable == outputs[first].variable);
        if !has_more && block.iter().enumerate().all(is_alike) {
            whole.insert(outputs[first].variable);
        }
    }
    whole
}
