//! What the host and the other stages see of a shader, worked out once for all languages: memory layout, locations,
//! bindings, transform feedback, what each entry point uses, and how stages are linked. docs/interface.md
//! states the rules for users.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! A reader calls [`lay_out`] for each buffer. [`check`] then judges the numbers that the source states, and [`assign`]
//! adds the rest just before writing. No cost here depends on the length of an array.

mod bindings;
mod choices;
mod declaration;
mod feedback;
mod free;
mod host;
mod layout;
pub mod link;
mod locations;
pub mod opengl;
mod ports;
mod rays;
mod spelling;
mod usage;

use shadewright_base::Diagnostics;
use shadewright_ir::{EntryPoint, Module};

pub use bindings::assign as assign_bindings;
pub use choices::{Choices, Named};
pub use declaration::is_per_vertex_array;
pub use host::{Descriptor, Host, memory};
pub use layout::{KnownLayouts, Rules, lay_out};
pub use ports::{Port, ports};
pub use spelling::type_name;
pub use usage::{Usage, Uses};

use feedback::Feedback;
use locations::Locations;

/// Reports every mistake in what is explicit. The module may already have errors.
pub fn check(module: &Module, diagnostics: &mut Diagnostics) {
    for entry in &module.entry_points {
        Locations::of(module, entry, diagnostics);
        Feedback::of(module, entry, diagnostics);
        check_invocations(module, entry, diagnostics);
    }
    rays::check(module, diagnostics);
}

/// A size that is specialized is the host's to get right, so a target that makes it constant checks again.
pub fn check_invocations(module: &Module, entry: &EntryPoint, diagnostics: &mut Diagnostics) {
    let extents = entry.workgroup_size.iter().flatten().filter_map(|&extent| module.as_u32(extent));
    if extents.map(u128::from).product::<u128>() > u32::MAX.into() {
        diagnostics.error(entry.span, "the number of a workgroup's invocations must fit in 32 bits");
    }
}

/// Fills in all that is automatic. It checks again, since a caller may have changed or cleared numbers.
pub fn assign(module: &mut Module, diagnostics: &mut Diagnostics) {
    for index in 0..module.entry_points.len() {
        Locations::of(module, &module.entry_points[index], diagnostics).assign(module, diagnostics);
    }
    assign_feedback(module, diagnostics);
    rays::check(module, diagnostics);
    rays::assign(module);
    bindings::assign(module);
}

/// Gives each output that transform feedback captures its buffer, offset and stride.
pub fn assign_feedback(module: &mut Module, diagnostics: &mut Diagnostics) {
    for index in 0..module.entry_points.len() {
        Feedback::of(module, &module.entry_points[index], diagnostics).assign(module, index);
    }
}
