//! Structs and constants for the host's own language.
//!
//! A plan says what to declare in terms that C and Rust share, under names that the language allows. The two writers
//! only print it. Nothing of a shader's but those names reaches the text.

mod c;
mod constants;
mod names;
mod plan;
mod rust;

use super::Reflection;

/// How structs for the host are written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct HostOptions {
    prefix: String,
    derives_bytemuck: bool,
}

impl HostOptions {
    /// The shader's own names, and no dependency on any crate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts this before the name of each struct and constant, so that the files of several shaders can stand together.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Whether Rust's structs derive `bytemuck::Pod`, which needs that crate's features `derive` and
    /// `min_const_generics`. They are fit for it either way.
    pub fn bytemuck(mut self, on: bool) -> Self {
        self.derives_bytemuck = on;
        self
    }
}

impl Reflection {
    /// A header for C11 and C++11, with a struct for each buffer and constants for the bindings.
    pub fn to_c(&self, options: &HostOptions) -> String {
        c::write(&plan::Plan::new(self, &options.prefix, &c::RULES))
    }

    /// The same in Rust, for `include!` or as a module's file.
    ///
    /// ```
    /// # use shadewright::{Module, Source, Target, reflect::HostOptions};
    /// let text = "#version 450\nuniform Light { vec3 at; float power; } light;\nvoid main() {}";
    /// let reflection = Module::read(&Source::new("a.comp", text))?.reflect(&Target::spirv())?;
    /// assert!(reflection.to_rust(&HostOptions::new()).contains("pub struct Light {"));
    /// # Ok::<(), shadewright::Error>(())
    /// ```
    pub fn to_rust(&self, options: &HostOptions) -> String {
        rust::write(&plan::Plan::new(self, &options.prefix, &rust::RULES), options.derives_bytemuck)
    }
}
