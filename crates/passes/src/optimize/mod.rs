//! `-O`: rounds of general passes over a settled module. docs/optimizing.md says what they do and what they keep.
//!
//! No pass reorders floating-point arithmetic, moves what depends on other invocations, or touches a global's
//! declaration. What is [marked](MARKS) stays as it is, so that a target can spread the marks afterwards.

mod flatten;
mod fold;
mod inline;
mod privates;
mod simplify;
mod split;
mod unroll;

use shadewright_base::limits;
use shadewright_ir::{Flags, Module, Op};

use crate::functions::remove_uncalled;
use crate::link::liveness::remove_unneeded;
use crate::rewrite::TooLarge;

/// Who reads the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A driver. Every pass runs.
    Driver,
    /// A driver and a debugger: inlined code also remembers its calls.
    Debugger,
    /// People, and then another compiler. Functions, loops, structs and names stay.
    People,
}

const MARKS: Flags = Flags::PRECISE.union(Flags::NON_UNIFORM);

/// A round follows another only if that one left something new to work on.
const ROUNDS: usize = 8;

/// Optimizes all that the entry points reach, and removes the other functions.
pub fn optimize(module: &mut Module, audience: Audience) -> Result<(), TooLarge> {
    if module.entry_points.is_empty() {
        return Ok(());
    }
    let (reshapes, mut room) = (audience != Audience::People, Room::new(module));
    remove_uncalled(module);
    if reshapes {
        inline::call_setup(module);
    }
    for round in 1..=ROUNDS {
        if reshapes {
            inline::inline_calls(module, audience == Audience::Debugger, &mut room)?;
            privates::make_local(module);
            split::split_variables(module, &mut room)?;
        }
        let findings = simplify::simplify(module, audience);
        remove_unneeded(module, &|_| false)?;
        remove_uncalled(module);
        let mut has_more = findings.has_more;
        if reshapes && round < ROUNDS {
            has_more |= unroll::unroll_loops(module, &findings.counters, &mut room)?;
            has_more |= flatten::flatten_branches(module)?;
            has_more |= round == 1 && module.may_use(Op::Call);
        }
        // Each round leaves the instructions that it has replaced in the arena.
        if !has_more || module.insts.len() > limits::INSTRUCTIONS / 2 {
            break;
        }
    }
    Ok(())
}

/// How many more instructions the passes that copy code may make. Without room, they leave code as it is.
struct Room(usize);

impl Room {
    fn new(module: &Module) -> Self {
        let size = module.insts.len();
        Self((200_000 + 16 * size).min(limits::INSTRUCTIONS.saturating_sub(size) / 8))
    }

    fn take(&mut self, count: usize) -> bool {
        self.0.checked_sub(count).map(|left| self.0 = left).is_some()
    }
}
