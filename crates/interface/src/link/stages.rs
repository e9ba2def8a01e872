//! Which stages can make a pipeline together.

use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{Module, Space, Stage};

use super::Findings;
use super::compare::{Comparer, Side};

/// Sorts the modules into the order in which their stages run, and reports those that cannot follow one another.
/// Returns the position that each had before.
pub fn check_stages(modules: &mut Vec<Module>, findings: &mut Findings) -> Vec<usize> {
    let mut numbered: Vec<(usize, Module)> = std::mem::take(modules).into_iter().enumerate().collect();
    numbered.compact_sort_by_key(|(_, module)| (stage_of(module) == Stage::Fragment, stage_of(module)));
    let order;
    (order, *modules) = numbered.into_iter().unzip();
    for (index, pair) in modules.windows(2).enumerate() {
        let (before, after) = (&pair[0].entry_points[0], &pair[1].entry_points[0]);
        let (first, second) = (before.stage.description(), after.stage.description());
        let message = match (before.stage, after.stage) {
            (a, b) if a.is_ray_tracing() && b.is_ray_tracing() || follows(a, b) => continue,
            (a, b) if a == b => format!("a pipeline has only one {second} shader"),
            _ => format!("in a pipeline, a {second} shader cannot follow a {first} shader"),
        };
        findings.push(
            index + 1,
            Diagnostic::error(after.span, message),
            Some((index, before.span, format!("the {first} shader"))),
        );
    }
    if let [task, mesh, ..] = &modules[..]
        && stage_of(task) == Stage::Task
    {
        check_payload(task, mesh, findings);
    }
    order
}

fn stage_of(module: &Module) -> Stage {
    module.entry_points[0].stage
}

fn follows(before: Stage, after: Stage) -> bool {
    use Stage::*;
    matches!(
        (before, after),
        (Vertex, TessControl | TessEvaluation | Geometry | Fragment)
            | (TessControl, TessEvaluation)
            | (TessEvaluation, Geometry | Fragment)
            | (Geometry | Mesh, Fragment)
            | (Task, Mesh)
    )
}

fn check_payload(task: &Module, mesh: &Module, findings: &mut Findings) {
    let [given, taken] = [task, mesh].map(|module| module.globals.iter().find(|it| it.space == Space::TaskPayload));
    if let Some((given, taken)) = given.zip(taken)
        && !Comparer::new(task, mesh).is_same_type(Side::plain(given.ty), Side::plain(taken.ty))
    {
        let error = Diagnostic::error(taken.span, "the payload has another type than the task shader gives it");
        findings.push(1, error, Some((0, given.span, "the task shader's payload".into())));
    }
}
