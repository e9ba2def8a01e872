//! The passes that bring a module into the form that the writer prints, in their order.

pub(crate) mod atomics;
pub(crate) mod barriers;
mod constants;
pub(crate) mod control;
mod lengths;
pub(crate) mod operations;
mod overrides;
mod resources;
mod signatures;
pub(crate) mod stages;
pub(crate) mod uniformity;

use rustc_hash::FxHashSet;
use shadewright_base::Diagnostics;
use shadewright_ir::{
    Builder, Function, FunctionId, GlobalId, InstId, Language, Module, Op, Param, Passing, Space, Type, Value,
};
use shadewright_passes::{self as passes, BufferRules, Stop, tools};

use crate::WriteOptions;

/// Gives the module the resources and numbers that its host will see.
pub fn settle(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    // What was WGSL is written back on trust, which text that anyone may have edited has not earned.
    if module.is_from_text && module.language == Language::Wgsl {
        module.language = Language::Unknown;
    }
    stages::refuse_what_is_lacking(module, diagnostics);
    Stop::if_refused(diagnostics)?;
    tools::remove_uncalled(module);
    // As in Direct3D, a resource that only dead code reads then needs no binding.
    if matches!(module.language, Language::Hlsl(_)) && !options.keep_unused {
        passes::remove_dead_code(module)?;
    }
    stages::count_instances_from_base(module, diagnostics);
    passes::prepare_for_vulkan(module, diagnostics)?;

    passes::ignore_residency(module)?;
    passes::narrow_shadow_lookups(module)?;
    passes::split_samplers(module, options.sampler_offset)?;
    passes::infer_comparisons(module)?;
    resources::settle_access(module, diagnostics)?;
    resources::bind(module, options, diagnostics);
    if module.is_unchecked() {
        passes::report_undefined_lengths(module, diagnostics);
    }
    overrides::fix_what_must_be_constant(module, diagnostics);
    Stop::if_refused(diagnostics)
}

/// Rewrites all else that WGSL cannot say in a settled module.
pub fn raise(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    passes::lower_integer_matrices(module)?;
    passes::fit_buffers(module, &buffer_rules, diagnostics)?;
    passes::expand_comparisons(module)?;
    passes::expand(module, operations::is_lacking)?;
    control::make_selects(module)?;
    passes::remove_fallthrough(module)?;
    passes::relay_far_exits(module, passes::Reach::C)?;
    barriers::settle(module, diagnostics)?;
    stages::make_signatures(module, options, diagnostics)?;
    passes::copy_arguments(module)?;
    operations::adapt_operations(module)?;
    atomics::separate(module, diagnostics)?;
    lengths::refuse_long_arrays(module, diagnostics);
    // This comes last, to reach the instructions that the others make.
    constants::defer_faults(module, diagnostics)?;
    Ok(())
}

/// What was WGSL is laid out as WGSL already, if perhaps by an extension.
fn buffer_rules(module: &Module, buffer: passes::Buffer) -> Option<BufferRules> {
    match buffer.space {
        _ if module.language == Language::Wgsl => None,
        Space::Uniform => Some(BufferRules::WGSL_UNIFORM),
        Space::Storage => Some(BufferRules::WGSL_STORAGE),
        _ => None,
    }
}

/// The instructions of all functions.
pub(crate) fn code(module: &Module) -> impl Iterator<Item = InstId> {
    module.functions.iter().flat_map(|function| module.walk(function.body))
}

/// The instructions of an entry function, the setup and all that they call.
fn reached_code(module: &Module, entry: FunctionId) -> impl Iterator<Item = InstId> {
    tools::reached_code(module, &[module.setup.as_slice(), &[entry]].concat()).into_iter()
}

fn reached_globals(module: &Module, entry: FunctionId) -> FxHashSet<GlobalId> {
    reached_code(module, entry).flat_map(|id| module.operands_of(id)).filter_map(|it| it.as_global()).collect()
}

/// Adds a function of one value. `body` appends its code, and gives what it returns.
fn add_helper(
    builder: &mut Builder<'_>,
    mut function: Function,
    (name, ty): (&str, Type),
    body: &mut dyn FnMut(&mut Builder<'_>, Value) -> Value,
) -> FunctionId {
    let (open, inst) = (builder.open(), builder.create(Op::Param, ty, &[], 0));
    builder.module.origins[inst].name = Some(builder.module.names.intern(name));
    function.params.push(Param { inst, passing: Passing::Value, memory: Default::default() });
    let result = body(builder, inst.into());
    builder.push(Op::Return, Type::VOID, &[result], 0);
    function.body = builder.close(open);
    builder.module.functions.push(function)
}
