//! Stage variables and the members of their blocks, as both locations and transform feedback see them.

use shadewright_base::{Diagnostic, Span, Symbol};
use shadewright_ir::{GlobalId, Io, IoFlags, Length, Member, Module, Scalar, Space, Stage, Type};

/// Whether the outermost array of a stage variable has an element for each vertex or primitive, and so takes no
/// locations.
pub fn is_per_vertex_array(stage: Stage, space: Space, flags: IoFlags) -> bool {
    match (stage, space) {
        (Stage::TessControl, Space::Input | Space::Output) | (Stage::TessEvaluation, Space::Input) => {
            !flags.contains(IoFlags::PATCH)
        }
        (Stage::Geometry, Space::Input) | (Stage::Mesh, Space::Output) => true,
        (Stage::Fragment, Space::Input) => flags.contains(IoFlags::PER_VERTEX),
        _ => false,
    }
}

/// A variable, or a member of the block that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Declaration {
    variable: GlobalId,
    member: Option<u32>,
}

impl Declaration {
    pub(crate) fn variable(variable: GlobalId) -> Self {
        Self { variable, member: None }
    }

    pub(crate) fn member(variable: GlobalId, index: usize) -> Self {
        Self { variable, member: Some(index as u32) }
    }

    pub(crate) fn global(self) -> GlobalId {
        self.variable
    }

    pub(crate) fn io_mut(self, module: &mut Module) -> &mut Io {
        let global = &mut module.globals[self.variable];
        match self.member.zip(module.types.as_struct(module.types.innermost(global.ty))) {
            Some((index, block)) => &mut module.types.structs[block].members[index as usize].io,
            None => &mut global.io,
        }
    }

    pub(crate) fn span(self, module: &Module) -> Span {
        self.as_member(module).map_or(module.globals[self.variable].span, |member| member.span)
    }

    /// In quotes. A block with no instance name goes by its own.
    pub(crate) fn name(self, module: &Module) -> String {
        let global = &module.globals[self.variable];
        let block_name = || module.types.structs[module.types.as_struct(module.types.innermost(global.ty))?].name;
        quoted(module, self.as_member(module).map_or_else(|| global.name.or_else(block_name), |member| member.name))
    }

    /// An error here, whose message is the name and then `rest`.
    #[cold]
    pub(crate) fn error(self, module: &Module, rest: &str) -> Diagnostic {
        Diagnostic::error(self.span(module), format!("{} {rest}", self.name(module)))
    }

    fn as_member(self, module: &Module) -> Option<&Member> {
        block_members(module, self.variable)?.get(self.member? as usize)
    }
}

pub(crate) fn quoted(module: &Module, name: Option<Symbol>) -> String {
    name.map_or_else(|| "an unnamed declaration".into(), |name| format!("`{}`", &module.names[name]))
}

/// The members of a variable that is a block, or an array of blocks.
pub(crate) fn block_members(module: &Module, variable: GlobalId) -> Option<&[Member]> {
    let types = &module.types;
    let definition = &types.structs[types.as_struct(types.innermost(module.globals[variable].ty))?];
    definition.is_block.then_some(&definition.members)
}

/// A stage variable's type for one vertex.
pub(crate) fn type_per_vertex(module: &Module, stage: Stage, variable: GlobalId) -> Type {
    let global = &module.globals[variable];
    let Some((element, _)) = module.types.as_array(global.ty) else { return global.ty };
    let members = block_members(module, variable).unwrap_or_default();
    let common = members.iter().map(|member| member.io.flags).reduce(IoFlags::intersection).unwrap_or_default();
    if is_per_vertex_array(stage, global.space, global.io.flags | common) { element } else { global.ty }
}

/// The type under all array dimensions, and how many of it there are, saturating. An unknown length counts as one.
pub(crate) fn flatten(module: &Module, mut ty: Type) -> (Type, u64) {
    let elements = |length: Length| u64::from(module.default_length(length).unwrap_or(1).max(1));
    let mut count = 1u64;
    while let Some((element, length)) = module.types.as_array(ty) {
        (ty, count) = (element, count.saturating_mul(elements(length)));
    }
    (ty, count)
}

/// A numeric type as it is, and a reference as the integer that it travels as.
pub(crate) fn as_numeric(module: &Module, ty: Type) -> Option<(Type, Scalar)> {
    let ty = if module.types.as_reference(ty).is_some() { Type::U64 } else { ty };
    Some((ty, ty.component()?))
}

/// "byte 4" or "bytes 4 to 7", for a range that is not empty.
pub(crate) fn range_text(unit: &str, start: u64, end: u64) -> String {
    if end - start == 1 { format!("{unit} {start}") } else { format!("{unit}s {start} to {}", end - 1) }
}
