//! The order of the steps that link a pipeline.

use std::collections::HashSet;

use shadewright_base::Diagnostics;
use shadewright_interface::Host;
use shadewright_interface::link::{Finding, Findings, Joint, Resources, check_stages};
use shadewright_ir::{Ancestry, Global, Module, Stage};
use shadewright_passes::{self as passes, ClipSpace, Stop};

use crate::trace::{Trace, stamp};
use crate::{Target, backend, write};

/// What came of linking. All is in the order in which the stages run.
#[derive(Debug, Default)]
pub struct Linked {
    /// The position that each stage had among those that were given.
    pub order: Vec<usize>,
    pub findings: Vec<Finding>,
    /// What each stage's own passes and writer found.
    pub diagnostics: Vec<Diagnostics>,
    /// `None` after an error.
    pub traces: Option<Vec<Trace>>,
}

/// Links and writes modules that have one entry point each.
pub fn link(mut modules: Vec<Module>, target: &Target) -> Linked {
    let mut findings = Findings::default();
    let order = check_stages(&mut modules, &mut findings);
    let mut diagnostics = vec![Diagnostics::default(); modules.len()];
    let traces = if findings.has_errors() { None } else { run(modules, target, &mut findings, &mut diagnostics) };
    Linked { order, findings: findings.list, diagnostics, traces }
}

fn run(
    mut modules: Vec<Module>,
    target: &Target,
    findings: &mut Findings,
    diagnostics: &mut [Diagnostics],
) -> Option<Vec<Trace>> {
    let targets = stage_targets(&modules, target);
    let backends = (0..modules.len()).map(|it| backend::choose(&modules[it], &targets[it], &mut diagnostics[it]));
    let backends: Vec<_> = backends.collect::<Option<_>>()?;
    let host = backends.first()?.host();
    modules.iter_mut().for_each(stamp);
    let declared = modules.clone();
    modules.iter_mut().for_each(forget_other_entry_points);

    let joints = join_stages(&mut modules, host, target.keep_unused, findings, diagnostics)?;
    let resources = Resources::share(&mut modules, host, findings);
    (!findings.has_errors()).then_some(())?;
    // Every stage is tried, so that one run reports the mistakes of all.
    let settled = (0..modules.len())
        .map(|it| write::settle(&mut modules[it], &*backends[it], &targets[it], &mut diagnostics[it]));
    settled.collect::<Vec<_>>().into_iter().collect::<Option<()>>()?;
    let identities = resources.reconcile(&mut modules, host);
    for (index, joint) in joints.iter().enumerate() {
        let [before, after] = neighbours(&mut modules, index);
        joint.reconcile(before, after, host);
    }

    let finish = |(stage, (declared, settled)): (usize, (Module, Module))| {
        let identities = settled.globals.ids().filter_map(|id| Some((id, *identities.get(&(stage, id))?))).collect();
        let trace = Trace::finish(declared, settled, &*backends[stage], &targets[stage], &mut diagnostics[stage])?;
        Some(Trace { identities, ..trace })
    };
    declared.into_iter().zip(modules).enumerate().map(finish).collect::<Vec<_>>().into_iter().collect()
}

/// A module that had several entry points still has the variables of all.
fn forget_other_entry_points(module: &mut Module) {
    let own: HashSet<Ancestry> =
        module.entry_points[0].variables.iter().map(|&id| module.globals[id].ancestry).collect();
    passes::remove_variables(module, &|global| global.space.is_stage_io() && !own.contains(&global.ancestry));
}

/// All stages share one dialect, and only the last that gives a position changes its clip space.
fn stage_targets(modules: &[Module], target: &Target) -> Vec<Target> {
    let target = backend::for_pipeline(modules, target);
    let last = modules.iter().rposition(|module| module.entry_points[0].stage != Stage::Fragment);
    let own = |index| Target {
        clip_space: if Some(index) == last { target.clip_space } else { ClipSpace::default() },
        ..target.clone()
    };
    (0..modules.len()).map(own).collect()
}

fn neighbours(modules: &mut [Module], index: usize) -> &mut [Module; 2] {
    modules[index..].first_chunk_mut().expect("a joint has a stage on each side")
}

/// Goes from the last stage to the first, since what a stage reads depends on which of its outputs stay.
fn join_stages(
    modules: &mut [Module],
    host: Host,
    keeps_unused: bool,
    findings: &mut Findings,
    diagnostics: &mut [Diagnostics],
) -> Option<Vec<Joint>> {
    let last = modules.len() - 1;
    if last == 0 || modules[last].entry_points[0].stage.is_ray_tracing() {
        return Some(Vec::new());
    }
    modules.iter_mut().for_each(|module| module.entry_points[0].is_linked = true);
    if !keeps_unused {
        passes::remove_outputs(&mut modules[last], &|_| false)
            .map_err(|stop| diagnostics[last].push(stop.into()))
            .ok()?;
    }
    let mut joints = Vec::new();
    for index in (0..last).rev() {
        let joint = Joint::between(modules, index, host, keeps_unused, findings);
        // After a mistake the stages stay as they are, and are only searched for more.
        if !findings.has_errors() {
            let [before, after] = neighbours(modules, index);
            let [own, next] = diagnostics[index..].first_chunk_mut()?;
            fit_outputs(before, &joint, keeps_unused, own).map_err(|stop| stop.report(own)).ok()?;
            fit_inputs(after, &joint, next).map_err(|stop| stop.report(next)).ok()?;
            joint.number(before, after, host);
        } else if !keeps_unused {
            passes::remove_outputs(&mut modules[index], &|_| false).ok()?;
        }
        joints.insert(0, joint);
    }
    Some(joints)
}

fn fit_outputs(
    module: &mut Module,
    joint: &Joint,
    keeps_unused: bool,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    if !joint.split_outputs.is_empty() {
        // The members of a captured block need their offsets before they part.
        shadewright_interface::assign_feedback(module, diagnostics);
        passes::split_stage_blocks(module, &|global| joint.split_outputs.contains(&global.ancestry), diagnostics)?;
    }
    if !keeps_unused {
        passes::remove_outputs(module, &|global| joint.unread_outputs.contains(&global.ancestry))?;
    }
    Ok(())
}

fn fit_inputs(module: &mut Module, joint: &Joint, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    passes::split_stage_blocks(module, &|global| joint.split_inputs.contains(&global.ancestry), diagnostics)?;
    passes::remove_variables(module, &|global| joint.unread_inputs.contains(&global.ancestry));
    Ok(passes::widen_inputs(module, &|global: &Global| joint.narrow_inputs.get(&global.ancestry).copied())?)
}
