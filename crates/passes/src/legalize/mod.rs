//! Settles at compile time what HLSL lets a shader leave open: which resource an alias stands for, the value of an
//! operand that must be constant, and the real place behind a parameter.
//!
//! Nothing is inlined. From each entry point down, functions are copied while [`facts`] are kept about their values and
//! variables, and a function is copied once for each list of facts that it is called with. All that is left of an alias
//! is its index into an array of resources, if it has one ([`shapes`]).
//!
//! The first round keeps facts about aliases alone. If something stays open, [`blame`] says which variables, parameters
//! and loops hid it, and another round follows those too. So only what must be is folded, specialized or unrolled.

mod blame;
mod calls;
mod control;
mod counters;
mod demands;
mod facts;
mod loops;
mod memory;
mod shapes;
mod specializer;
mod values;

use shadewright_base::{CompactSort, Diagnostic, Diagnostics, Span, limits};
use shadewright_ir::{FunctionId, Module, Type};

use self::blame::Wanted;
pub use self::counters::bind_counters;
use self::demands::Failure;
use self::shapes::Shapes;
use self::specializer::{Round, Specializer};
use crate::dead_code::{remove_dead_code, sweep};
use crate::functions::{keep_functions, remove_uncalled};

/// Each round but the first follows from a new finding. Real shaders need at most four.
const ROUNDS: usize = 16;

/// Removes every alias, makes constant the texel offsets that must be, and binds parameters to their callers' places
/// where a copy will not do. Globals keep their ids. After an error, the module is of no further use.
pub fn legalize(module: &mut Module, diagnostics: &mut Diagnostics) {
    if !module.types.has_aliases() && !module.insts.ids().any(|id| demands::is_open(module, id)) {
        return;
    }
    remove_uncalled(module);
    let (originals, mut shapes) = (module.functions.len(), Shapes::new(module));
    let (mut wanted, mut errors, mut is_swept) = (Wanted::default(), Vec::new(), false);
    for _ in 0..ROUNDS {
        match Specializer::run(module, originals, &mut shapes, &wanted) {
            Ok(round) if round.failures.is_empty() => return adopt(module, round, &mut shapes, diagnostics),
            Ok(round) => {
                errors = demands::explain(module, &round.failures);
                if round.blame.widen(&mut wanted, &round.failures) {
                    continue;
                }
                // It does not matter which resource is read, if nothing uses what is read.
                let may_be_idle = round.failures.iter().all(Failure::is_of_resource);
                if !may_be_idle || std::mem::replace(&mut is_swept, true) || remove_dead_code(module).is_err() {
                    break;
                }
            }
            Err(span) => {
                errors.push(too_much_work(span));
                break;
            }
        }
    }
    errors.into_iter().for_each(|error| diagnostics.push(error));
}

fn too_much_work(span: Span) -> Diagnostic {
    let most = limits::LEGALIZATION_STEPS;
    Diagnostic::error(span, format!("settling this shader's resources and constants takes more than {most} steps"))
}

/// Puts the copies in the place of the originals.
fn adopt(module: &mut Module, round: Round, shapes: &mut Shapes, diagnostics: &mut Diagnostics) {
    module.entry_points.iter_mut().zip(round.entries).for_each(|(entry, copy)| entry.function = copy);
    module.setup = round.setup;
    let mut copies: Vec<(FunctionId, FunctionId)> = round.copies;
    copies.compact_sort();
    keep_functions(module, copies.into_iter().map(|(_, copy)| copy));
    for id in module.globals.ids() {
        let (ty, first) = (module.globals[id].ty, module.globals[id].initializer);
        if module.types.holds_alias(ty) {
            // One of which nothing is left stays, unused, so that the reader's ids hold.
            module.globals[id].ty = shapes.lower(&mut module.types, ty).unwrap_or(Type::U32);
            let first = first.and_then(|value| module.as_const(value));
            module.globals[id].initializer = first.and_then(|it| shapes.lower_constant(module, it)).map(Into::into);
        }
    }
    if let Err(too_large) = sweep(module, &|variable| round.followed.contains(&variable)) {
        diagnostics.push(too_large.into());
    }
}
