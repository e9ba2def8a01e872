//! Finding `x += y` and `x++` in a load, an operation and a store.

use shadewright_ir::{Event, InstId, Module, Number, Op, Value};

use crate::Target;
use crate::effects::variable;
use crate::survey::Survey;

/// How far before its store the load may stand.
const REACH: usize = 256;

/// A change to a place, in terms of what it holds.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The instruction that gives the new value. Its first operand is the old one.
    pub operation: InstId,
    /// Its second operand.
    pub amount: Value,
    /// Whether that adds or subtracts one.
    pub is_step: bool,
}

pub(crate) enum Found {
    /// The store is the update.
    Assignment(Update),
    /// This load is the update, since the old value is used too.
    Postfix(InstId, Update),
}

pub(crate) fn find(module: &Module, survey: &Survey<'_>, store: InstId, target: &impl Target) -> Option<Found> {
    let &[place, value] = module.operands_of(store) else { return None };
    let facts = &survey.facts;
    let nearby = |value: Value| value.as_inst().filter(|&id| facts[id].home == facts[store].home);
    let only_use = |value: Value| nearby(value).filter(|&id| facts[id].uses == 1 && module.origins[id].name.is_none());
    let operation = only_use(value).filter(|&id| target.can_assign(id))?;
    let &[mut old, amount] = module.operands_of(operation) else { return None };
    let swizzle = module[store].swizzle();
    if !swizzle.is_empty() {
        let part = only_use(old).filter(|&id| module[id].op == Op::Swizzle && module[id].swizzle() == swizzle)?;
        old = module.operands_of(part)[0];
    }
    let load = nearby(old).filter(|&id| module[id].op == Op::Load)?;
    let between = survey.events.get(facts[load].position as usize + 1..facts[store].position as usize)?;
    if between.len() > REACH || !is_same_place(module, module.operands_of(load)[0], place) {
        return None;
    }
    let mut between = between.iter().filter_map(|event| if let Event::Inst(id) = *event { Some(id) } else { None });
    let is_one = |number: Number| number == Number::whole(number.scalar, 1);
    let is_literal_one = amount.as_inst().is_none() && module.as_number(amount).is_some_and(is_one);
    let is_step = matches!(module[operation].op, Op::Add | Op::Sub) && is_literal_one;
    let update = Update { operation, amount, is_step };
    if only_use(old).is_some() {
        let changed = variable(module, place);
        between.all(|id| facts[id].effects.writes & changed == 0).then_some(Found::Assignment(update))
    } else {
        let is_postfix =
            is_step && !target.has_continuing() && between.all(|id| id == operation || module[id].op == Op::Access);
        is_postfix.then_some(Found::Postfix(load, update))
    }
}

fn is_same_place(module: &Module, first: Value, second: Value) -> bool {
    let path =
        |value: Value| value.as_inst().filter(|&id| module[id].op == Op::Access).map(|id| module.operands_of(id));
    let (Some(first), Some(second)) = (path(first), path(second)) else { return first == second };
    // Two loads of one index are two values, but two names of one constant are the same.
    let is_same = |(&first, &second): (&Value, &Value)| {
        first == second || module.as_const(first).is_some_and(|constant| module.as_const(second) == Some(constant))
    };
    first.len() == second.len() && first.iter().zip(second).all(is_same)
}
