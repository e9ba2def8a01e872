//! What a successful compilation yields.

use shadewright_driver::Code;

use crate::Diagnostic;

/// The code that was written, with its warnings and the files that it depends on.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) code: Code,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) dependencies: Vec<String>,
}

impl Output {
    /// The module, if the target is SPIR-V.
    pub fn words(&self) -> Option<&[u32]> {
        match &self.code {
            Code::Words(words) => Some(words),
            Code::Text(_) => None,
        }
    }

    /// The text, if the target is not SPIR-V.
    pub fn text(&self) -> Option<&str> {
        match &self.code {
            Code::Words(_) => None,
            Code::Text(text) => Some(text),
        }
    }

    /// The contents of its file: little-endian words, or UTF-8.
    pub fn to_bytes(&self) -> Vec<u8> {
        match &self.code {
            Code::Words(words) => shadewright_base::little_endian(words),
            Code::Text(text) => text.clone().into_bytes(),
        }
    }

    /// The warnings, in source order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The source's path, and then the paths of the files that it included, sorted.
    pub fn dependencies(&self) -> &[String] {
        &self.dependencies
    }
}
