//! What a writer chose as it wrote, and the host must know.

use shadewright_ir::{GlobalId, InstId, StructId};

/// A writer fills this in only for reflection. The ids are those of the module that it wrote.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// What the text calls each thing that a host may look up, whether or not that is the module's name for it.
    pub names: Vec<(Named, String)>,
    /// Direct3D's view of each storage buffer: whether it is of raw bytes, not of elements.
    pub is_raw: Vec<(GlobalId, bool)>,
    /// The version of the language, as its users write it.
    pub version: Option<String>,
    pub extensions: Vec<String>,
    /// In SPIR-V, those that each entry point would need by itself.
    pub capabilities: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    EntryPoint(usize),
    Variable(GlobalId),
    /// The name before the braces of a variable's block.
    Block(GlobalId),
    Struct(StructId),
    Member(StructId, usize),
    Constant(InstId),
}
