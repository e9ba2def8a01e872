//! Passes that remove what only OpenGL has. docs/opengl.md states their results for users.

mod builtins;
mod counters;
mod legacy;
mod shadows;
mod structs;
mod uniforms;

pub use builtins::{declare_fragment_outputs, use_vulkan_builtins};
pub use counters::{bind_counter_parameters, buffer_atomic_counters};
pub use legacy::remove_fixed_function;
pub use shadows::narrow_shadow_lookups;
pub use structs::split_out_handles;
pub use uniforms::gather_loose_uniforms;
