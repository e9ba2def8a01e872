//! Helper invocations, for targets whose only way to discard a fragment may end the invocation.

use rustc_hash::FxHashSet;
use shadewright_base::Span;
use shadewright_ir::{Builder, Global, InstId, Module, Op, Region, Space, Stage, Type, Value};

use crate::build::{append_body, push_if};
use crate::calls::arguments::copy_arguments;
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Replaces `demote` by setting a flag, which stops the writes that others can see and discards the fragment at the end.
/// Derivatives after it thus stay defined. A module that asks which invocations are helpers is left as it is.
pub fn defer_demotes(module: &mut Module) -> Result<(), TooLarge> {
    let demotes = |body: Region| module.walk(body).any(|id| module[id].op == Op::Demote);
    let fragments = module.entry_points.iter().filter(|entry| entry.stage == Stage::Fragment);
    let entries: Vec<_> = fragments.map(|entry| entry.function).collect();
    if !module.may_use(Op::Demote)
        || module.may_use(Op::IsHelperInvocation)
        || entries.is_empty()
        || !module.functions.iter().any(|function| demotes(function.body))
    {
        return Ok(());
    }
    // What a call copies out to a buffer is such a write too, and must be a store of its own to be stopped.
    if module.insts.ids().any(|id| copies_out_to_buffer(module, id)) {
        copy_arguments(module)?;
    }
    let code = entries.iter().flat_map(|&function| module.walk(module.functions[function].body));
    let ends: FxHashSet<InstId> = code.filter(|&id| module[id].op == Op::Return).collect();
    let flag = Global::new(Some(module.names.intern("is_discarded")), Span::NONE, Type::BOOL, Space::Private);
    let flag =
        Value::from(module.globals.push(Global { initializer: Some(module.constants.bool(false).into()), ..flag }));
    rewrite(module, |builder, id| match builder.module[id].op {
        Op::Demote => {
            let set = builder.bool(true);
            builder.store(flag, set);
            Outcome::Handled
        }
        Op::Return if ends.contains(&id) => {
            discard_if(builder, flag);
            Outcome::Keep
        }
        _ if is_seen_by_others(builder.module, id) => unless(builder, flag, id),
        _ => Outcome::Keep,
    })?;
    let mut builder = Builder::new(module);
    for function in entries {
        let open = builder.open();
        append_body(&mut builder, function);
        discard_if(&mut builder, flag);
        builder.module.functions[function].body = builder.close(open);
    }
    Ok(())
}

fn copies_out_to_buffer(module: &Module, id: InstId) -> bool {
    let is_in_buffer = |&argument: &Value| module.type_of(argument).space().is_some_and(Space::is_buffer);
    module[id].op == Op::Call && module.operands_of(id).iter().any(is_in_buffer)
}

fn is_seen_by_others(module: &Module, id: InstId) -> bool {
    match module[id].op {
        Op::Store => module.type_of(module.operands_of(id)[0]).space().is_some_and(Space::is_buffer),
        op => matches!(op, Op::ImageWrite | Op::Counter) || (Op::AtomicStore..=Op::AtomicCompareExchange).contains(&op),
    }
}

fn discard_if(builder: &mut Builder<'_>, flag: Value) {
    let condition = builder.load(flag);
    push_if(builder, condition, &mut |builder| _ = builder.push(Op::Discard, Type::VOID, &[], 0));
}

/// Runs an instruction only if the flag is clear. Otherwise its result is zero.
fn unless(builder: &mut Builder<'_>, flag: Value, id: InstId) -> Outcome {
    let (ty, is_set) = (builder.module[id].ty, builder.load(flag));
    let condition = builder.emit(Op::Not, Type::BOOL, &[is_set]);
    let regions = [true, false].map(|runs| {
        let open = builder.open();
        if runs {
            builder.append(id);
        }
        if ty != Type::VOID {
            let result = if runs { id.into() } else { builder.filled(ty, 0) };
            builder.push(Op::Yield, Type::VOID, &[result], 0);
        }
        builder.close(open)
    });
    let construct = builder.new_construct();
    Outcome::Replace(builder.push_construct(Op::If, ty, &[condition], construct, &regions).into())
}
