//! Stage inputs and outputs: their conventions, and their form in languages whose entry points take one struct and
//! return another.
//!
//! After [`gather_stage_io`], an entry point has at most one input block and one output block, whose members are
//! scalars and vectors. A writer prints the inputs as parameters and the output, which starts as zeros, as the result.

mod blocks;
pub(crate) mod clip_space;
mod members;
mod traffic;
pub(crate) mod vertices;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Diagnostic, Diagnostics, Id};
use shadewright_ir::{Builder, Builtin, FunctionId, GlobalId, InstId, Module, Op, Space, Stage, Type, Value};

pub use self::blocks::split_stage_blocks;
use crate::Stop;
use crate::build::append_body;
use crate::functions::remove_uncalled;
use crate::places::{Path, locate};

/// How a built-in variable travels in a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carry {
    /// As a member of this type: its own, or a scalar or vector that takes its first scalars, converted.
    As(Type),
    /// An array of scalars, as vectors of up to four. A member's `io.index` counts them.
    Vectors,
    /// Not at all: what is written to it goes nowhere.
    Dropped,
    /// It stays a variable of its own, for the target to deal with.
    Left,
}

/// An operand that points into a stage variable.
struct Touch {
    function: FunctionId,
    inst: InstId,
    path: Path,
}

type Touches = FxHashMap<GlobalId, Vec<Touch>>;

/// Gathers each entry point's variables, which have their locations, into blocks. Built-ins that nothing uses are
/// dropped. The module's setup becomes part of each entry function, whose body then ends in a terminator.
pub fn gather_stage_io(
    module: &mut Module,
    carry: &dyn Fn(Stage, Space, Builtin, Type) -> Carry,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    refuse_shared_variables(module, diagnostics);
    Stop::if_refused(diagnostics)?;
    fold_setup(module);
    remove_uncalled(module);
    split_stage_blocks(module, &|_| true, diagnostics)?;
    let touches = touches(module);
    let entries = 0..module.entry_points.len();
    let gather = |entry| members::gather(module, entry, &touches, carry, diagnostics);
    let gathered: Vec<_> = entries.map(gather).collect();
    Stop::if_refused(diagnostics)?;
    traffic::reroute(module, &gathered, &touches, diagnostics)?;
    Stop::if_refused(diagnostics)
}

/// The stage variables that a function other than an entry point's touches.
pub fn shared_stage_variables(module: &Module) -> FxHashSet<GlobalId> {
    let is_entry = |function| module.entry_points.iter().any(|entry| entry.function == function);
    let others = module.functions.entries().filter(|&(id, _)| !is_entry(id));
    let insts = others.flat_map(|(_, function)| module.walk(function.body));
    let globals = insts.flat_map(|id| module.operands_of(id)).filter_map(|operand| operand.as_global());
    globals.filter(|&id| module.globals[id].space.is_stage_io()).collect()
}

/// The first instruction that does anything with the size of points other than set it to 1.
pub fn sizes_points(module: &Module) -> Option<InstId> {
    let may_be_size = |pointer: Value| {
        let Some((id, path)) = locate(module, pointer) else { return false };
        let global = &module.globals[id];
        let members = module.types.as_struct(global.ty).map_or(&[][..], |id| &module.types.structs[id].members);
        let chosen = path.first().and_then(|&index| members.get(module.as_u32(index)? as usize));
        let mut builtins =
            chosen.map_or(members, std::slice::from_ref).iter().map(|member| member.io).chain([global.io]);
        builtins.any(|io| io.builtin == Some(Builtin::PointSize))
    };
    let code = module.functions.iter().flat_map(|function| module.walk(function.body));
    code.filter(|&id| module[id].op != Op::Access).find(|&id| {
        let operands = module.operands_of(id);
        let is_one = || module.as_number(operands[1]).is_some_and(|number| number.float() == 1.0);
        let mut outputs = operands.iter().filter(|&&operand| module.type_of(operand).space() == Some(Space::Output));
        outputs.any(|&output| may_be_size(output)) && !(module[id].op == Op::Store && is_one())
    })
}

fn refuse_shared_variables(module: &Module, diagnostics: &mut Diagnostics) {
    let mut seen = FxHashSet::default();
    if let Some(&id) = module.entry_points.iter().flat_map(|entry| &entry.variables).find(|&&id| !seen.insert(id)) {
        let message = "two entry points share this stage variable, which the target cannot say";
        diagnostics.push(Diagnostic::error(module.globals[id].span, message).help("choose one with `--entry`"));
    }
}

/// Inputs are copied before the setup reads them, so it must run inside the entry function.
fn fold_setup(module: &mut Module) {
    let setup = module.setup.take();
    let mut functions: Vec<FunctionId> = module.entry_points.iter().map(|entry| entry.function).collect();
    functions.compact_sort();
    functions.dedup();
    let returns = |id: FunctionId| module.walk(module.functions[id].body).any(|id| module[id].op == Op::Return);
    let is_spliced = functions.len() == 1 && setup.is_some_and(|setup| !returns(setup));
    let mut builder = Builder::new(module);
    for function in functions {
        builder.span = builder.module.functions[function].span;
        let body = builder.open();
        match setup {
            Some(setup) if is_spliced => append_body(&mut builder, setup),
            Some(setup) => _ = builder.push(Op::Call, Type::VOID, &[], setup.index() as u32),
            None => {}
        }
        append_body(&mut builder, function);
        builder.push(Op::Return, Type::VOID, &[], 0);
        builder.module.functions[function].body = builder.close(body);
    }
}

fn touches(module: &Module) -> Touches {
    let mut touches = Touches::default();
    for (function, definition) in module.functions.entries() {
        for inst in module.walk(definition.body).filter(|&id| module[id].op != Op::Access) {
            let is_staged = |&&operand: &&_| module.type_of(operand).space().is_some_and(Space::is_stage_io);
            let pointers = module.operands_of(inst).iter().filter(is_staged);
            for (global, path) in pointers.filter_map(|&pointer| locate(module, pointer)) {
                touches.entry(global).or_default().push(Touch { function, inst, path });
            }
        }
    }
    touches
}
