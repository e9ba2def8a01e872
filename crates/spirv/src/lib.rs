//! SPIR-V: [`read()`] takes a module in, [`settle`] and [`raise()`] rewrite what SPIR-V cannot say, and [`write()`]
//! prints the rest.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

#[macro_use]
mod binary;
mod debug;
mod raise;
mod read;
mod spelling;
mod write;

pub use debug::{locate, sources};
pub use raise::{raise, settle};
pub use read::{EntryFilter, read};
pub use write::write;

/// SPIR-V's universal limit on ids.
const ID_BOUND: u32 = 0x3f_ffff;

/// A version of SPIR-V, from 1.0 to 1.6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The first version of Vulkan that takes this one without an extension.
    fn first_vulkan(self) -> &'static str {
        match self.1 {
            0 => "1.0",
            1..=3 => "1.1",
            4 | 5 => "1.2",
            _ => "1.3",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub version: Version,
    /// Whether to write the names of functions, variables and types.
    pub names: bool,
    /// Whether to write the sources, and where in them everything stood.
    pub debug_info: bool,
    /// Whether that is only what the core instructions can say, as it always is for OpenGL.
    pub lines_only: bool,
    /// Whether to write the globals and specialization constants that nothing uses.
    pub keep_unused: bool,
    /// Whether to keep local variables in values, with phis where they merge.
    pub makes_phis: bool,
    /// Whether it is for OpenGL's `ARB_gl_spirv`, not for Vulkan.
    pub is_for_opengl: bool,
}
