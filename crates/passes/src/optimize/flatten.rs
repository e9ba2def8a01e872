//! Turns an `if` that only picks between cheap values into `select`.

use shadewright_ir::{Builder, Construct, Hint, Inst, InstId, Module, Op, Scalar, Type, Value};

use super::MARKS;
use crate::flags::with_flags;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// The most instructions in a region that is run whether or not it is needed.
const SPECULATED: usize = 6;

/// Says whether it changed anything.
pub(super) fn flatten_branches(module: &mut Module) -> Result<bool, TooLarge> {
    let mut code = module.functions.iter().flat_map(|function| module.walk(function.body));
    if !code.any(|id| can_flatten(module, id)) {
        return Ok(false);
    }
    drop(code);
    rewrite(module, |builder, id| {
        if !can_flatten(builder.module, id) {
            return Outcome::Keep;
        }
        let inst = builder.module[id];
        match [Construct::THEN, Construct::ELSE].map(|number| hoist(builder, id, number)) {
            [Some(then), Some(otherwise)] => {
                let operands = [builder.module.operands_of(id)[0], then, otherwise];
                Outcome::Replace(
                    with_flags(builder, inst.flags, |it| it.push(Op::Select, inst.ty, &operands, 0)).into(),
                )
            }
            _ => Outcome::Handled,
        }
    })?;
    Ok(true)
}

fn can_flatten(module: &Module, id: InstId) -> bool {
    if module[id].op != Op::If || !(module[id].ty == Type::VOID || can_select(module[id].ty)) {
        return false;
    }
    let construct = &module.constructs[module[id].construct()];
    let is_cheap = |code: &[InstId]| code.len() <= SPECULATED && code.iter().all(|&id| can_speculate(module, id));
    construct.hints.iter().all(|&(hint, _)| hint != Hint::DontFlatten)
        && construct.regions.iter().all(|&region| is_cheap(&module.regions[region]))
}

fn can_select(ty: Type) -> bool {
    ty.is_scalar() || ty.is_vector()
}

/// Whether an instruction is cheap, and does no harm with any operands.
fn can_speculate(module: &Module, id: InstId) -> bool {
    use Op::*;
    let (inst, operands) = (&module[id], module.operands_of(id));
    let is_local = |pointer: Value| {
        let is_plain = |it: &Inst| it.op == Var && !it.flags.intersects(MARKS) && can_select(it.ty.pointee());
        pointer.as_inst().is_some_and(|id| is_plain(&module[id]))
    };
    match inst.op {
        Yield => true,
        Load | Store => is_local(operands[0]) && inst.swizzle().is_empty(),
        _ if !can_select(inst.ty) => false,
        Convert => {
            inst.ty.component().is_some_and(Scalar::is_float)
                || !module.type_of(operands[0]).component().is_some_and(Scalar::is_float)
        }
        Construct | Splat | Extract | Insert | Swizzle | Bitcast | Select | Negate | Add | Sub | Mul | Scale => true,
        // The branch may be what keeps the count in range.
        ShiftLeft | ShiftRight => module.as_const(operands[1]).is_some(),
        op => [BitNot..=BitXor, Not..=GreaterEqual, Abs..=Max].iter().any(|ops| ops.contains(&op)),
    }
}

/// Appends a region of an `if`, with each store made conditional, and gives what it yields.
fn hoist(builder: &mut Builder<'_>, owner: InstId, number: usize) -> Option<Value> {
    let region = builder.module.constructs[builder.module[owner].construct()].regions[number];
    for position in 0..region.len() {
        let id = builder.module.regions[region][position];
        match (builder.module[id].op, &operands_of(builder, id)[..]) {
            (Op::Yield, &[value]) => return Some(value),
            (Op::Store, &[variable, new]) => {
                let (condition, old) = (builder.module.operands_of(owner)[0], builder.load(variable));
                let operands = if number == Construct::THEN { [condition, new, old] } else { [condition, old, new] };
                let (ty, precision) = (builder.type_of(new), builder.module.flags_of(variable).precision());
                let picked = with_flags(builder, precision, |it| it.push(Op::Select, ty, &operands, 0));
                builder.store(variable, picked.into());
            }
            _ => builder.append(id),
        }
    }
    None
}
