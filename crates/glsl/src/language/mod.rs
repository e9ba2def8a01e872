//! What GLSL is, apart from reading or writing it: versions, and what each of them has. The facts are in `data/`.

mod gate;
mod hash;
mod implied;
mod rows;
mod spelling;
mod tables;
mod version;

pub(crate) use gate::{Dialect, Extensions};
pub(crate) use implied::{
    ALL_MEMORY, DISTANCES, ENTRY_ATTRIBUTES, FEEDBACK_BUFFERS, IMAGE_ROLES, REFERENCE_ALIGN, barrier_memory,
};
pub(crate) use rows::{
    Action, BuiltinType, LayoutKey, Meaning, Overload, Packing, Param, Role, Sites, Source, Variable, Word,
};
pub(crate) use spelling::{builtin_type_name, type_name};
pub(crate) use tables::{Entry, ExtensionId, Feature, GateId, Keyword, Overloads, TypeId, VariableId, meanings_of};
pub use version::{Api, Version};
