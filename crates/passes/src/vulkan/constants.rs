//! Specialization constants, for targets in which nothing is specialized.

use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{Flags, Module, Op, Value};

/// Only SPIR-V can leave a length without a default.
pub fn report_undefined_lengths(module: &Module, diagnostics: &mut Diagnostics) {
    for id in module.types.specialized_lengths().filter(|&id| module.default_value(id.into()).is_none()) {
        diagnostics
            .error(module.origins[id].span, "the target has no length that is undefined unless it is specialized");
    }
}

/// Reports the constants that only a host could have given a value, before they are frozen.
fn report_unset_constants(module: &Module, diagnostics: &mut Diagnostics) {
    for &id in module.prelude().iter().filter(|&&id| module[id].flags.contains(Flags::REQUIRED)) {
        let value = if module[id].ty.component().is_some_and(|scalar| scalar.is_integer()) { "one" } else { "zero" };
        let message = format!("this override has no default and the target cannot set it, so it is {value}");
        diagnostics.push(Diagnostic::warning(module.origins[id].span, message).help("fix it with `--override`"));
    }
    report_undefined_lengths(module, diagnostics);
    let is_zero = |size: &Value| module.default_value(*size).is_some_and(|size| module.constants.is_zero(size));
    for entry in module.entry_points.iter().filter(|entry| entry.workgroup_size.iter().flatten().any(is_zero)) {
        diagnostics
            .error(entry.span, "a size of the workgroup is 0 unless it is specialized, which the target cannot do");
    }
}

/// Makes each specialization constant, and all that is computed from them, a named constant with its default value.
pub fn freeze_specialization(module: &mut Module, diagnostics: &mut Diagnostics) {
    report_unset_constants(module, diagnostics);
    if !module.may_use(Op::SpecConstant) {
        return;
    }
    for id in module.prelude().to_vec() {
        if let Some(default) = module.default_value(id.into()) {
            let operands = module.operands.add(&[default.into()]);
            let inst = &mut module.insts[id];
            (inst.op, inst.immediate, inst.operands) = (Op::Let, 0, operands);
        }
    }
    // Only a name that is the user's own is worth reading, and a name is given only to a bare constant.
    for id in module.insts.ids() {
        let inst = module[id];
        for position in 0..inst.operands.len() {
            let operand = module.operands[inst.operands][position];
            if inst.op == Op::Let || operand.as_inst().is_some_and(|used| module.origins[used].name.is_none()) {
                module.operands[inst.operands][position] = bare(module, operand);
            }
        }
    }
    for index in 0..module.entry_points.len() {
        let size = module.entry_points[index].workgroup_size;
        module.entry_points[index].workgroup_size = size.map(|size| size.map(|extent| bare(module, extent)));
        shadewright_interface::check_invocations(module, &module.entry_points[index], diagnostics);
    }
}

fn bare(module: &Module, value: Value) -> Value {
    module.as_const(value).map_or(value, Value::from)
}
