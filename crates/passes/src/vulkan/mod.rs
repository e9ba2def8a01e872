//! Passes that remove what only Vulkan has, and blocks for those who do without. docs/opengl.md states their results.

mod blocks;
mod builtins;
mod constants;
mod flatten;
mod samplers;

pub use blocks::make_plain_uniforms;
pub(crate) use builtins::use_opengl_builtins;
pub use constants::{freeze_specialization, report_undefined_lengths};
pub use flatten::flatten_blocks;
pub use samplers::combine_samplers;
