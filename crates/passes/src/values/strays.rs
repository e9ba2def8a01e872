//! Constant indices that are out of bounds. They may stand in code that never runs, but compilers and validators refuse them.

use rustc_hash::FxHashMap;
use shadewright_ir::{Const, ConstKind, Effect, InstId, Length, Module, Op, Value, eval};
use smallvec::SmallVec;

use crate::places::{part_type, set_operand};
use crate::rewrite::{Outcome, TooLarge, rewrite};

type Computed = FxHashMap<Value, Const>;

/// The positions of such indices among an instruction's operands.
pub(crate) fn stray_indices(module: &Module, id: InstId) -> SmallVec<[usize; 2]> {
    strays_among(module, id, &Computed::default())
}

fn strays_among(module: &Module, id: InstId, computed: &Computed) -> SmallVec<[usize; 2]> {
    let mut found = SmallVec::new();
    let (Op::Access | Op::Index, [base, indices @ ..]) = (module[id].op, module.operands_of(id)) else { return found };
    let mut ty = module.type_of(*base).pointee();
    for (position, &index) in (1..).zip(indices) {
        let count = match module.types.as_array(ty) {
            Some((_, Length::Specialized(count))) => module.as_u32(count.into()),
            _ => module.types.part_count(ty),
        };
        let bounds = 0..count.unwrap_or(i32::MAX as u32).into();
        let known = computed.get(&index).map_or(index, |&constant| constant.into());
        if module.as_number(known).is_some_and(|number| !bounds.contains(&number.integer())) {
            found.push(position);
        }
        ty = part_type(module, ty, index);
    }
    found
}

/// What follows from constants and is not folded yet: the reader did not fold, or they were specialized then. The next
/// compiler will work it out.
fn computed_from_constants(module: &mut Module) -> Computed {
    let mut computed = Computed::default();
    if !module.may_use(Op::SpecConstant) && !module.is_unchecked() {
        return computed;
    }
    let code = module.functions.iter().flat_map(|function| module.walk(function.body));
    let is_wanted = |&id: &InstId| module[id].op.effect() == Effect::Pure && module[id].ty.is_numeric();
    for id in code.filter(is_wanted).collect::<Vec<_>>() {
        let known = |operand: &Value| module.as_const(*operand).or_else(|| computed.get(operand).copied());
        let Some(mut operands) = module.operands_of(id).iter().map(known).collect::<Option<Vec<_>>>() else { continue };
        // Text has zero for what is undefined.
        for operand in &mut operands {
            if module.constants.kind(*operand) == ConstKind::Undefined {
                *operand = module.constants.zero(module.constants.ty(*operand));
            }
        }
        let inst = module[id];
        let folded = eval::fold(&module.types, &mut module.constants, inst.op, inst.ty, &operands, inst.immediate);
        computed.extend(folded.map(|folded| (id.into(), folded.value)));
    }
    computed
}

/// Takes each from a variable, so that the access does whatever the driver makes of it.
pub fn hide_stray_indices(module: &mut Module) -> Result<(), TooLarge> {
    let computed = computed_from_constants(module);
    let has_strays = |id| !strays_among(module, id, &computed).is_empty();
    if !module.functions.iter().any(|function| module.walk(function.body).any(has_strays)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        for position in strays_among(builder.module, id, &computed) {
            let index = builder.module.operands_of(id)[position];
            let variable = builder.variable(builder.type_of(index), Some(index));
            let hidden = builder.load(variable.into());
            set_operand(builder, id, position, hidden);
        }
        Outcome::Keep
    })
}
