//! HLSL tells neither a wave's number nor how many its workgroup has, so the waves count themselves.

use shadewright_ir::{
    Builder, Builtin, EntryPoint, Global, GlobalId, Language, Module, Op, Region, Scalar, Space, Stage, Type, Value,
    scope, semantics,
};
use shadewright_passes::tools::builtin_input;

/// Makes private variables of those built-ins, and sets them at the start of each entry point.
pub(super) fn count(module: &mut Module) {
    let is_counted = |global: &Global| matches!(global.io.builtin, Some(Builtin::SubgroupId | Builtin::NumSubgroups));
    let mut counted: Vec<GlobalId> = module.globals.ids().filter(|&id| is_counted(&module.globals[id])).collect();
    counted.retain(|&id| module.insts.ids().any(|inst| module.operands_of(inst).contains(&id.into())));
    let Some(&first) = counted.first() else { return };
    let name = Some(module.names.intern("wave_counter"));
    let counter = module.globals.push(Global::new(name, module.globals[first].span, Type::U32, Space::Workgroup));
    let index = builtin_input(module, Stage::Compute, Builtin::LocalInvocationIndex, "group_index", Type::U32);
    let counted: Vec<_> = counted.into_iter().map(|id| (id, make_private(module, id))).collect();
    for entry in 0..module.entry_points.len() {
        let EntryPoint { stage, function, variables, .. } = &mut module.entry_points[entry];
        let own: Vec<_> = counted.iter().copied().filter(|(id, _)| variables.contains(id)).collect();
        variables.retain(|id| own.iter().all(|it| it.0 != *id));
        // A global's initializer may read them too.
        let function = module.setup.filter(|_| module.language != Language::Wgsl).unwrap_or(*function);
        if *stage == Stage::Compute && !own.is_empty() {
            let mut builder = Builder::new(module);
            builder.span = builder.module.globals[first].span;
            let (open, rest) = (builder.open(), builder.module.functions[function].body);
            draw_numbers(&mut builder, counter.into(), index.into(), &own);
            (0..rest.len()).for_each(|position| builder.append(builder.module.regions[rest][position]));
            builder.module.functions[function].body = builder.close(open);
        }
    }
}

/// Says whether it was the wave's own number.
fn make_private(module: &mut Module, id: GlobalId) -> bool {
    let global = &mut module.globals[id];
    let is_number = std::mem::take(&mut global.io).builtin == Some(Builtin::SubgroupId);
    global.space = Space::Private;
    global.name = Some(module.names.intern(if is_number { "wave_index" } else { "wave_count" }));
    is_number
}

fn draw_numbers(builder: &mut Builder<'_>, counter: Value, index: Value, variables: &[(GlobalId, bool)]) {
    let [zero, one, workgroup] = [0, 1, scope::WORKGROUP].map(|number| builder.u32(number));
    let barrier = [workgroup, workgroup, builder.u32(semantics::ACQUIRE_RELEASE | semantics::WORKGROUP)];
    let index = builder.load(index);
    let index = builder.convert(index, Scalar::U32);
    let is_first = builder.emit(Op::Equal, Type::BOOL, &[index, zero]);
    branch(builder, is_first, |builder| _ = builder.store(counter, zero));
    builder.push(Op::ControlBarrier, Type::VOID, &barrier, 0);

    let drawn = builder.variable(Type::U32, Some(zero));
    builder.module.origins[drawn].name = Some(builder.module.names.intern("drawn"));
    let is_elected = builder.push(Op::SubgroupElect, Type::BOOL, &[], 0);
    branch(builder, is_elected.into(), |builder| {
        let old = builder.push(Op::AtomicAdd, Type::U32, &[counter, one, workgroup, zero], 0);
        builder.store(drawn.into(), old.into());
    });
    builder.push(Op::ControlBarrier, Type::VOID, &barrier, 0);

    for &(variable, is_number) in variables {
        let mut value = builder.load(if is_number { drawn.into() } else { counter });
        if is_number {
            value = builder.push(Op::SubgroupBroadcastFirst, Type::U32, &[value], 0).into();
        }
        let value = builder.convert(value, builder.module.globals[variable].ty.component().unwrap_or(Scalar::U32));
        builder.store(variable.into(), value);
    }
}

fn branch(builder: &mut Builder<'_>, condition: Value, then: impl FnOnce(&mut Builder<'_>)) {
    let open = builder.open();
    then(builder);
    let (regions, construct) = ([builder.close(open), Region::EMPTY], builder.new_construct());
    builder.push_construct(Op::If, Type::VOID, &[condition], construct, &regions);
}
