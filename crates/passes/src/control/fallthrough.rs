//! Switches for targets in which no case falls into the next.

use shadewright_ir::{Builder, Case, Module, Op, Region, Type, Value};

use crate::build::push_if;
use crate::rewrite::{Outcome, TooLarge, append_first, rewrite};

/// Joins each run of cases that fall into one another. Each part runs if the selector led to it or to one before it.
pub fn remove_fallthrough(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Fallthrough) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        if builder.module[id].op != Op::Switch {
            return Outcome::Keep;
        }
        let (construct, selector) = (builder.module[id].construct(), builder.module.operands_of(id)[0]);
        let old = builder.module.constructs[construct].clone();
        let parts: Vec<Part<'_>> =
            old.cases.chunk_by(|a, b| a.region == b.region).zip(old.regions.iter().copied()).collect();
        let falls = |module: &Module, region: Region| {
            module.regions[region].last().is_some_and(|&last| module[last].op == Op::Fallthrough)
        };
        let runs: Vec<_> = parts.split_inclusive(|&(_, region)| !falls(builder.module, region)).collect();
        let regions = runs.iter().map(|run| join(builder, selector, run)).collect();
        let cases = (0..)
            .zip(&runs)
            .flat_map(|(region, run)| run.iter().flat_map(|part| part.0).map(move |&case| Case { region, ..case }));
        let new = &mut builder.module.constructs[construct];
        (new.regions, new.cases) = (regions, cases.collect());
        Outcome::Keep
    })
}

/// A region of a switch, with its labels.
type Part<'a> = (&'a [Case], Region);

fn join(builder: &mut Builder<'_>, selector: Value, run: &[Part<'_>]) -> Region {
    let [earlier @ .., (_, last)] = run else { return Region::EMPTY };
    if earlier.is_empty() {
        return *last;
    }
    let joined = builder.open();
    let default = run.iter().position(|part| part.0.iter().any(|case| case.value.is_none())).unwrap_or(run.len());
    let mut conditions = vec![None; run.len()];
    // Before the default, a part is reached by the labels up to its own; from there on, by all but the later ones.
    for index in 0..default.min(earlier.len()) {
        let before = index.checked_sub(1).and_then(|before| conditions[before]);
        conditions[index] = compare(builder, [Op::Equal, Op::Or], selector, run[index].0, before);
    }
    for index in (default..earlier.len()).rev() {
        conditions[index] =
            compare(builder, [Op::NotEqual, Op::And], selector, run[index + 1].0, conditions[index + 1]);
    }
    for (&(_, region), condition) in earlier.iter().zip(conditions.into_iter().flatten()) {
        // All but the `fallthrough` at its end.
        let count = region.len() - 1;
        if count > 0 {
            push_if(builder, condition, &mut |builder| append_first(builder, region, count));
        }
    }
    append_first(builder, *last, last.len());
    builder.close(joined)
}

fn compare(
    builder: &mut Builder<'_>,
    [test, join]: [Op; 2],
    selector: Value,
    labels: &[Case],
    start: Option<Value>,
) -> Option<Value> {
    labels.iter().filter_map(|case| case.value).fold(start, |so_far, label| {
        let holds = builder.emit(test, Type::BOOL, &[selector, label.into()]);
        Some(so_far.map_or(holds, |so_far| builder.emit(join, Type::BOOL, &[so_far, holds])))
    })
}
