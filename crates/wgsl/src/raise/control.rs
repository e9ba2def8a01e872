//! `?:`, which WGSL lacks.

use shadewright_ir::{Effect, InstId, Module, Op, Region, Type, Value};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, append_first, rewrite};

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
        append_first(builder, then, then.len() - 1);
        append_first(builder, otherwise, otherwise.len() - 1);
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
