//! Specialization constants become overrides, except where WGSL needs a constant.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{InstId, Length, Module, Op, Space, Type, Value};

use super::code;
use super::operations::constant_operands;

/// Gives its default value for good to each specialization constant on which the length of an array depends, other than
/// that of a whole workgroup variable, or an operand that must be constant.
pub(super) fn fix_what_must_be_constant(module: &mut Module, diagnostics: &mut Diagnostics) {
    if !module.may_use(Op::SpecConstant) {
        return;
    }
    join_namesakes(module, diagnostics);
    forward_components(module);
    let (mut pending, mut needed) = (needed_values(module), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if let Some(id) = value.as_inst().filter(|&id| module.is_specializable(value) && needed.insert(id)) {
            pending.extend(module.operands_of(id));
        }
    }
    for id in module.prelude().to_vec() {
        let is_root = module[id].op == Op::SpecConstant;
        let is_known = || module.operands_of(id).iter().all(|&operand| module.as_const(operand).is_some());
        let is_fixed = if is_root { needed.contains(&id) } else { is_known() };
        let Some(default) = module.default_value(id.into()).filter(|_| is_fixed) else { continue };
        if is_root {
            let message = "WGSL needs a constant where this is used, so it keeps its default value";
            diagnostics.push(Diagnostic::warning(module.origins[id].span, message));
        }
        become_operation(module, id, Op::Let, default.into());
    }
    module.entry_points.iter().for_each(|entry| shadewright_interface::check_invocations(module, entry, diagnostics));
    // A name is given only to a bare constant.
    for id in module.insts.ids().filter(|&id| module[id].op == Op::Let).collect::<Vec<_>>() {
        if let Some(constant) = module.as_const(module.operands_of(id)[0]) {
            module.insts[id].operands = module.operands.add(&[constant.into()]);
        }
    }
}

/// Specialization constants may share an id, and overrides may not. So the later ones follow from the first.
fn join_namesakes(module: &mut Module, diagnostics: &mut Diagnostics) {
    let mut firsts = FxHashMap::default();
    for id in module.prelude().iter().copied().filter(|&id| module[id].op == Op::SpecConstant).collect::<Vec<_>>() {
        let first = *firsts.entry(module[id].immediate).or_insert(id);
        let [own, other] = [id, first].map(|id| module.as_number(module.operands_of(id)[0]));
        let Some((own, other)) = own.zip(other).filter(|_| first != id) else { continue };
        if own == other || own.bits == other.bits && own.scalar.is_integer() && other.scalar.is_integer() {
            let op = if own.scalar == other.scalar { Op::Let } else { Op::Convert };
            become_operation(module, id, op, first.into());
        } else {
            let message = "in WGSL, constants that share an id need the same default and the same kind of type";
            diagnostics.push(
                Diagnostic::error(module.origins[id].span, message)
                    .label(module.origins[first].span, "this has it too"),
            );
        }
    }
}

fn become_operation(module: &mut Module, id: InstId, op: Op, operand: Value) {
    let (operands, inst) = (module.operands.add(&[operand]), &mut module.insts[id]);
    (inst.op, inst.immediate, inst.operands) = (op, 0, operands);
}

/// Only scalars are overrides, so a component of a vector that is made of them is that scalar.
fn forward_components(module: &mut Module) {
    for id in module.prelude().iter().copied().filter(|&id| module[id].op == Op::Extract).collect::<Vec<_>>() {
        let mut whole = module.operands_of(id)[0].as_inst();
        while let Some(name) = whole.filter(|&whole| module[whole].op == Op::Let) {
            whole = module.operands_of(name)[0].as_inst();
        }
        let is_listed = |&whole: &InstId| {
            module[whole].op == Op::Construct
                && module.types.part_count(module[whole].ty) == Some(module[whole].operands.len() as u32)
        };
        if let Some(part) =
            whole.filter(is_listed).map(|whole| module.operands_of(whole)[module[id].immediate as usize])
        {
            become_operation(module, id, Op::Let, part);
        }
    }
}

fn needed_values(module: &Module) -> Vec<Value> {
    let mut types = FxHashSet::<Type>::default();
    let mut add_type = |ty: Type, space: Option<Space>| match module.types.as_array(ty) {
        Some((element, _)) if space == Some(Space::Workgroup) => types.insert(element),
        _ => types.insert(ty),
    };
    let mut values = Vec::new();
    module.globals.iter().for_each(|global| _ = add_type(global.ty, Some(global.space)));
    let params = module.functions.iter().flat_map(|function| &function.params).map(|param| param.inst);
    for id in code(module).chain(params) {
        add_type(module[id].ty.pointee(), module[id].ty.space());
        module
            .operands_of(id)
            .iter()
            .filter(|it| it.as_global().is_none())
            .for_each(|&it| _ = add_type(module.type_of(it).pointee(), module.type_of(it).space()));
        // A broadcast from any other invocation is a shuffle.
        let positions = constant_operands(module, id).into_iter().filter(|_| module[id].op != Op::SubgroupBroadcast);
        values.extend(positions.map(|position| module.operands_of(id)[position]));
    }
    values.extend(unspeakable(module));
    let mut pending: Vec<Type> = types.iter().copied().collect();
    while let Some(ty) = pending.pop() {
        let array = module.types.as_array(ty);
        if let Some((_, Length::Specialized(length))) = array {
            values.push(length.into());
        }
        let members = module.types.as_struct(ty).into_iter().flat_map(|id| &module.types.structs[id].members);
        let parts = members.map(|member| member.ty).chain(array.map(|(element, _)| element));
        pending.extend(parts.filter(|&part| types.insert(part)));
    }
    values
}

/// Only a scalar can be an override. All else is written out wherever it is used, which takes an expression of bounded
/// size.
fn unspeakable(module: &Module) -> impl Iterator<Item = Value> {
    const MOST_OPERATIONS: u32 = 64;
    let mut sizes = FxHashMap::<Value, u32>::default();
    module.prelude().iter().filter_map(move |&id| {
        let parts = module.operands_of(id).iter().filter_map(|operand| sizes.get(operand));
        let size = parts.fold(1, |sum: u32, &size| sum.saturating_add(size));
        sizes.insert(id.into(), if module[id].ty.is_scalar() { 1 } else { size });
        (size > MOST_OPERATIONS && !module[id].ty.is_scalar() || module[id].op == Op::Insert).then_some(id.into())
    })
}
