//! GLSL's built-in variables and functions: how their rows in the tables become IR.

mod functions;
mod images;
mod memory;
mod printf;
mod variables;

pub(super) use variables::Variables;
