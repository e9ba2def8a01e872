//! Makes the copies that `out` and `inout` arguments stand for.

use shadewright_base::IdVec;
use shadewright_ir::{Builder, InstId, Module, Op, Passing, Space, Value};
use smallvec::SmallVec;

use crate::flags::with_flags;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// Passes every `out` and `inout` argument as a pointer to a whole local variable: the argument itself where that cannot
/// be told from a copy, or else a new one.
pub fn copy_arguments(module: &mut Module) -> Result<(), TooLarge> {
    copy_arguments_from(module, |_| true)
}

/// Does that for the arguments in some spaces only.
pub fn copy_arguments_from(module: &mut Module, is_wanted: fn(Space) -> bool) -> Result<(), TooLarge> {
    let mut is_copy: IdVec<InstId, bool> = IdVec::default();
    for param in module.functions.iter().flat_map(|function| &function.params) {
        if is_copied(param.passing) {
            *is_copy.entry(param.inst) = true;
        }
    }
    if is_copy.is_empty() {
        return Ok(());
    }
    rewrite(module, |builder, id| match builder.module[id].op {
        Op::Call => copy_around(builder, id, &is_copy, is_wanted),
        _ => Outcome::Keep,
    })
}

fn is_copied(passing: Passing) -> bool {
    matches!(passing, Passing::Out | Passing::InOut)
}

fn copy_around(
    builder: &mut Builder<'_>,
    call: InstId,
    is_copy: &IdVec<InstId, bool>,
    is_wanted: fn(Space) -> bool,
) -> Outcome {
    let inst = builder.module[call];
    let arguments = operands_of(builder, call);
    let roots: SmallVec<[Value; 8]> = arguments.iter().map(|&argument| builder.module.root_of(argument)).collect();
    let mut copies = SmallVec::<[(Value, Value); 4]>::new();
    for (position, &place) in arguments.iter().enumerate() {
        let module = &*builder.module;
        let param = module.functions[inst.callee()].params[position];
        if !is_copied(param.passing) || !module.type_of(place).space().is_some_and(is_wanted) {
            continue;
        }
        let (ty, precision) = (module[param.inst].ty.pointee(), module[param.inst].flags.precision());
        // The callee can reach a local variable only through its arguments.
        let is_local = place.as_inst().is_some_and(|id| module[id].op == Op::Var || is_copy.get(id) == Some(&true));
        if is_local
            && module.flags_of(place).is_relaxed() == precision.is_relaxed()
            && roots.iter().filter(|&&root| root == place).count() == 1
        {
            continue;
        }
        let initial = (param.passing == Passing::InOut).then(|| builder.load(place));
        let copy = with_flags(builder, precision, |builder| builder.variable(ty, initial)).into();
        builder.module.operands[inst.operands][position] = copy;
        copies.push((place, copy));
    }
    builder.append(call);
    for (place, copy) in copies {
        let value = with_flags(builder, builder.module.flags_of(copy), |builder| builder.load(copy));
        builder.store(place, value);
    }
    Outcome::Handled
}
