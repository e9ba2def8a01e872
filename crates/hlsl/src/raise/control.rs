//! Control flow that HLSL, or FXC alone, does not take as it stands.

use rustc_hash::FxHashMap;
use shadewright_ir::{Builder, Case, Construct, Event, InstId, Module, Op, Space, Type, Value, Walker};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, Path, operands_of, part_of, part_type, rewrite};

/// After `discard` an invocation goes on as a helper. In a loop it might do so for ever, and in a switch it would fall
/// into the next case, so there it returns.
pub(super) fn return_after_discard(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Discard) && !module.may_use(Op::Terminate) {
        return Ok(());
    }
    let mut found = FxHashMap::<InstId, Type>::default();
    for function in module.functions.iter() {
        let (mut walker, mut breakables, mut headers) = (Walker::new(function.body), 0, 0);
        while let Some(event) = walker.next(module) {
            match event {
                Event::Enter(owner, number) | Event::Leave(owner, number) => {
                    let (op, step) = (module[owner].op, if let Event::Enter(..) = event { 1 } else { -1 });
                    breakables += if matches!(op, Op::Loop | Op::Switch) { step } else { 0 };
                    headers += if op == Op::Loop && number != Construct::BODY { step } else { 0 };
                }
                Event::Inst(id) if matches!(module[id].op, Op::Discard | Op::Terminate) => {
                    found.extend((breakables > 0 && headers == 0).then_some((id, function.result)))
                }
                _ => {}
            }
        }
    }
    if found.is_empty() {
        return Ok(());
    }

    rewrite(module, |builder, id| {
        let Some(&ty) = found.get(&id) else { return Outcome::Keep };
        let result = Some(ty).filter(|&ty| ty != Type::VOID).map(|ty| builder.module.constants.zero(ty).into());
        builder.push(Op::Demote, Type::VOID, &[], 0);
        builder.push(Op::Return, Type::VOID, result.as_slice(), 0);
        Outcome::Handled
    })
}

/// FXC drops the body of a switch that has nothing but a default, so that becomes a block.
pub(super) fn unwrap_lone_defaults(module: &mut Module) {
    for inst in module.insts.iter_mut().filter(|inst| inst.op == Op::Switch) {
        let construct = &mut module.constructs[inst.construct()];
        if construct.regions.len() == 1 && construct.cases.iter().any(|case| case.value.is_none()) {
            (inst.op, inst.operands) = (Op::Block, Default::default());
            (construct.cases, construct.hints) = Default::default();
        }
    }
}

/// FXC stores to a part of a vector or matrix only if it knows which, so a switch picks it.
pub(super) fn fix_stored_lanes(module: &mut Module) -> Result<(), TooLarge> {
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        let is_in_registers = |space| matches!(space, Space::Function | Space::Private | Space::Output);
        if inst.op != Op::Store || !builder.type_of(operands[0]).space().is_some_and(is_in_registers) {
            return Outcome::Keep;
        }
        let (mut root, mut path) = (operands[0], Path::new());
        while let Some(access) = root.as_inst().filter(|&id| builder.module[id].op == Op::Access) {
            path.insert_from_slice(0, &builder.module.operands_of(access)[1..]);
            root = builder.module.operands_of(access)[0];
        }
        if open_lane(builder.module, root, &path).is_none() {
            return Outcome::Keep;
        }
        store(builder, root, &mut path, operands[1], inst.immediate);
        Outcome::Handled
    })
}

/// The first index into a vector or matrix that is not constant, and how many values it can have.
fn open_lane(module: &Module, root: Value, path: &[Value]) -> Option<(usize, u32)> {
    let mut ty = module.type_of(root).pointee();
    for (position, &index) in path.iter().enumerate() {
        if ty.is_numeric() && module.as_const(index).is_none() {
            return Some((position, module.types.part_count(ty)?));
        }
        ty = part_type(module, ty, index);
    }
    None
}

fn store(builder: &mut Builder<'_>, root: Value, path: &mut Path, value: Value, swizzle: u32) {
    let Some((position, count)) = open_lane(builder.module, root, path) else {
        let place = part_of(builder, root, path);
        builder.push(Op::Store, Type::VOID, &[place, value], swizzle);
        return;
    };
    let (index, construct) = (path[position], builder.new_construct());
    let mut regions = Vec::new();
    for lane in 0..count {
        let label = builder.module.constants.filled(builder.type_of(index), lane as i32);
        builder.module.constructs[construct].cases.push(Case { value: Some(label), region: lane });
        path[position] = label.into();
        let open = builder.open();
        store(builder, root, path, value, swizzle);
        regions.push(builder.close(open));
    }
    path[position] = index;
    builder.push_construct(Op::Switch, Type::VOID, &[index], construct, &regions);
}
