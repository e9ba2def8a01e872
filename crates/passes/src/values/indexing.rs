//! Indexes arrays and matrices in memory, for targets that can take only constant parts of such values.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Builder, Global, InstId, Module, Op, Space, Value};

use crate::flags::with_flags;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// Replaces `index` on an array or matrix by a load from a variable that holds it.
///
/// A value is copied once, where it is defined, and a constant gets one private global. Parts of the result that are
/// taken in turn come from the same variable.
pub fn index_through_variables(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Index) {
        return Ok(());
    }
    let Some(roles) = assign_roles(module) else { return Ok(()) };
    // The pointer to each value that lies in a variable.
    let mut homes = FxHashMap::<Value, Value>::default();
    rewrite(module, |builder, id| {
        let (role, inst) = (roles[id], builder.module[id]);
        let precision = inst.flags.precision();
        if role.is_step {
            let pointer = step(builder, id, &mut homes);
            if !role.is_read {
                homes.insert(id.into(), pointer);
                return Outcome::Handled;
            }
            let value = with_flags(builder, inst.flags, |builder| builder.load(pointer));
            homes.insert(value, pointer);
            return Outcome::Replace(value);
        }
        if !role.is_indexed || builder.module.is_specializable(id.into()) {
            return Outcome::Keep;
        }
        if inst.op != Op::Param {
            builder.append(id);
        }
        let variable = with_flags(builder, precision, |builder| builder.variable(inst.ty, Some(id.into())));
        homes.insert(id.into(), variable.into());
        Outcome::Handled
    })
}

#[derive(Clone, Copy, Default)]
struct Role {
    /// It takes a part of something that lies in a variable, and so becomes an access.
    is_step: bool,
    /// A step takes a part of it.
    is_indexed: bool,
    /// Something other than a step uses it.
    is_read: bool,
}

/// `None` if there are no steps.
fn assign_roles(module: &Module) -> Option<IdVec<InstId, Role>> {
    let mut roles: IdVec<InstId, Role> = IdVec::filled(Role::default(), module.insts.len());
    let mut has_steps = false;
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        let operands = module.operands_of(id);
        let is_step = match module[id].op {
            Op::Index | Op::Extract if module.type_of(operands[0]).is_vector() => false,
            Op::Index => true,
            Op::Extract => operands[0].as_inst().is_some_and(|base| roles[base].is_step),
            _ => false,
        };
        roles[id].is_step = is_step;
        has_steps |= is_step;
        for (position, operand) in operands.iter().enumerate() {
            match operand.as_inst() {
                Some(base) if is_step && position == 0 => roles[base].is_indexed = true,
                Some(used) => roles[used].is_read = true,
                None => {}
            }
        }
    }
    has_steps.then_some(roles)
}

fn step(builder: &mut Builder<'_>, id: InstId, homes: &mut FxHashMap<Value, Value>) -> Value {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    let base = builder.module.as_const(operands[0]).map_or(operands[0], Value::from);
    // All that has no home by now is a constant, or in the prelude.
    let home = *homes.entry(base).or_insert_with(|| table(builder, base));
    let index = operands.get(1).copied().unwrap_or_else(|| builder.i32(inst.immediate as i32));
    let ty = inst.ty.pointer(builder.type_of(home).space().unwrap_or(Space::Function));
    builder.push(Op::Access, ty, &[home, index], 0).into()
}

fn table(builder: &mut Builder<'_>, contents: Value) -> Value {
    let global = Global::new(None, builder.span, builder.type_of(contents), Space::Private);
    builder.module.globals.push(Global { initializer: Some(contents), ..global }).into()
}
