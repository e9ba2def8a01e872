//! Control flow that WGSL lacks: `?:`, and cases that fall through.

use shadewright_ir::{Builder, Case, Effect, InstId, Module, Op, Region, Type, Value};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, rewrite};

/// The most instructions that are run for nothing to save a branch.
const MOST_WASTED: usize = 24;

/// Makes a `select` of each choice between two cheap values. In WGSL, no load or arithmetic can fail.
pub(super) fn make_selects(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Yield) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let (module, inst) = (&*builder.module, builder.module[id]);
        let is_choice = inst.op == Op::If && (inst.ty.is_scalar() || inst.ty.is_vector());
        let regions = if is_choice { &module.constructs[inst.construct()].regions[..] } else { &[] };
        let &[then, otherwise] = regions else { return Outcome::Keep };
        let (Some(first), Some(second)) = (cheap_value(module, then), cheap_value(module, otherwise)) else {
            return Outcome::Keep;
        };
        if is_short_circuit(module, first, second) {
            return Outcome::Keep;
        }
        let (condition, origin) = (module.operands_of(id)[0], module.origins[id]);
        append(builder, then, then.len() - 1);
        append(builder, otherwise, otherwise.len() - 1);
        let select = builder.push(Op::Select, inst.ty, &[condition, first, second], 0);
        builder.module.origins[select] = origin;
        Outcome::Replace(select.into())
    })
}

/// Whether an `if` that yields these is `&&` or `||`.
pub(crate) fn is_short_circuit(module: &Module, then: Value, otherwise: Value) -> bool {
    let is = |value: Value, truth: u64| module.as_number(value).is_some_and(|number| number.bits == truth);
    module.type_of(then) == Type::BOOL && (is(otherwise, 0) || is(then, 1))
}

fn cheap_value(module: &Module, region: Region) -> Option<Value> {
    let is_harmless = |id: InstId| {
        matches!(module[id].op, Op::Load | Op::Access | Op::Let | Op::Yield | Op::If)
            || module[id].op.effect() == Effect::Pure
    };
    let &last = module.regions[region].last().filter(|&&last| module[last].op == Op::Yield)?;
    let is_cheap = module.walk(region).enumerate().all(|(count, id)| count < MOST_WASTED && is_harmless(id));
    is_cheap.then(|| module.operands_of(last)[0])
}

fn append(builder: &mut Builder<'_>, region: Region, count: usize) {
    for position in 0..count {
        builder.append(builder.module.regions[region][position]);
    }
}

/// Joins each run of cases that fall into one another. Each part runs if the selector led to it or to one before it.
pub(super) fn remove_fallthrough(module: &mut Module) -> Result<(), TooLarge> {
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
    for (&(_, region), condition) in earlier.iter().zip(conditions).filter(|(part, _)| part.1.len() > 1) {
        let then = builder.open();
        append(builder, region, region.len() - 1);
        let (then, construct) = (builder.close(then), builder.new_construct());
        builder.push_construct(Op::If, Type::VOID, condition.as_slice(), construct, &[then, Region::EMPTY]);
    }
    append(builder, *last, last.len());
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
