//! Keeps the bytes of every buffer where they are, in targets whose own rules would put them elsewhere.
//!
//! [`plan`] finds a type that has the same scalars at the same offsets under the target's rules, and the [`Way`] from the
//! old type to it. [`traffic`] then leads every load and store that way. If there is no such type, a uniform block is
//! read as raw [`words`].

mod blocks;
mod plan;
mod rules;
mod source;
mod traffic;
mod vectors;
pub(crate) mod words;

use std::rc::Rc;

use shadewright_base::{Diagnostic, Diagnostics, Span};
use shadewright_ir::{Global, GlobalId, LayoutId, Module, ReferenceId, Space, Type};

pub use self::blocks::separate_block_types;
use self::plan::Planner;
pub use self::rules::{BufferRules, Majors, Offsets};
pub(crate) use self::vectors::store_matrices_as_vectors;
use crate::apis::Stop;
use crate::places::{dimensions, with_innermost};

/// What a target is asked about.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub space: Space,
    /// A block, in any arrays of descriptors.
    pub ty: Type,
}

/// How a value is reached from a pointer to what stores it.
#[derive(Debug)]
enum Way {
    Same,
    /// As `u32`.
    Bool,
    /// The way to the transposed matrix.
    Transposed(Rc<Way>),
    /// The elements or columns are those of an array.
    Elements(Rc<Way>),
    /// It lies in this member of a struct.
    Member(u32, Rc<Way>),
    /// Each part has its own way from the same pointer.
    Spread(Vec<Rc<Way>>),
    /// A whole block, with this layout, in an array of `vec4<u32>`.
    Words(LayoutId),
}

/// A block's new type.
#[derive(Clone)]
struct Stored {
    ty: Type,
    layout: LayoutId,
    way: Rc<Way>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Global(GlobalId),
    Reference(ReferenceId),
}

/// A global or a buffer reference, as it is declared.
#[derive(Clone, Copy)]
struct Declared {
    owner: Owner,
    buffer: Buffer,
    block: Type,
    layout: LayoutId,
    span: Span,
}

fn declared_buffers(module: &Module) -> Vec<Declared> {
    let globals = module.globals.entries().filter(|(_, global)| global.packing.is_none());
    let globals = globals.map(|(id, it)| (Owner::Global(id), it.space, it.ty, it.layout, it.span));
    let references = module.types.references.entries();
    let references = references.map(|(id, it)| (Owner::Reference(id), Space::Physical, it.pointee, it.layout, it.span));
    let declared = |(owner, space, ty, layout, span): (_, _, _, Option<_>, _)| {
        Some(Declared { owner, buffer: Buffer { space, ty }, block: module.types.innermost(ty), layout: layout?, span })
    };
    globals.chain(references).filter_map(declared).collect()
}

/// Gives each buffer for which there are rules a type that they lay out as the buffer is. Globals keep their ids, and
/// their layouts become those of the rules.
pub fn fit_buffers(
    module: &mut Module,
    rules_of: &dyn Fn(&Module, Buffer) -> Option<BufferRules>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    let (mut planner, mut changes) = (Planner::default(), Vec::new());
    for declared in declared_buffers(module) {
        let Some(rules) = rules_of(module, declared.buffer) else { continue };
        let is_read_only = matches!(declared.buffer.space, Space::Uniform | Space::PushConstant);
        let stored = planner.block(module, &declared, rules);
        match stored.or_else(|| is_read_only.then(|| words::block_of_words(module, &declared))?) {
            Some(stored) => changes.push((declared, stored)),
            None if rules.is_optional => {}
            None => diagnostics.push(
                Diagnostic::error(declared.span, "the target cannot put this buffer's members where they are")
                    .help("keep each member out of the padding at the end of the one before it"),
            ),
        }
    }
    Stop::if_refused(diagnostics)?;
    planner.restate_members(module);
    Ok(traffic::reroute(module, changes)?)
}

/// Whether the rules lay a global's block out as it is.
pub fn fits(module: &mut Module, global: GlobalId, rules: BufferRules) -> bool {
    let &Global { space, ty, span, layout: Some(layout), packing: None, .. } = &module.globals[global] else {
        return false;
    };
    let (owner, buffer, block) = (Owner::Global(global), Buffer { space, ty }, module.types.innermost(ty));
    Planner::default().native(module, &Declared { owner, buffer, block, layout, span }, rules).is_some()
}

/// Makes the change in the declaration, and gives the way through any arrays of descriptors.
fn redeclare(module: &mut Module, declared: &Declared, stored: Stored) -> Rc<Way> {
    match declared.owner {
        Owner::Global(id) => {
            module.globals[id].ty = with_innermost(&mut module.types, declared.buffer.ty, stored.ty);
            module.globals[id].layout = Some(stored.layout);
        }
        Owner::Reference(id) => {
            let reference = &mut module.types.references[id];
            (reference.pointee, reference.layout) = (stored.ty, Some(stored.layout));
        }
    }
    through_arrays(module, declared.buffer.ty, stored.way)
}

fn through_arrays(module: &Module, ty: Type, way: Rc<Way>) -> Rc<Way> {
    (0..dimensions(module, ty)).fold(way, |way, _| Way::Elements(way).into())
}
