//! Chooses for each block the kind of buffer that keeps its bytes where they are.

use rustc_hash::FxHashMap;
use shadewright_base::Diagnostics;
use shadewright_ir::{Global, GlobalId, LayoutId, LayoutShape, Length, Module, Space, Type};
use shadewright_passes::{self as passes, Buffer, BufferRules, Offsets, Stop};

/// Direct3D allows no larger element in a structured buffer.
const LARGEST_ELEMENT: u32 = 2048;
const PLAIN_CONSTANTS: BufferRules = BufferRules { offsets: Offsets::Nowhere, ..BufferRules::HLSL_CONSTANT };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A constant buffer whose members packing puts in their places.
    Packed,
    /// A `cbuffer` whose members state their offsets.
    Placed,
    Structured,
    Bytes,
}

/// The kinds of a raised module's buffers.
#[derive(Debug, Default)]
pub struct Buffers(FxHashMap<(Space, Type, LayoutId), Shape>);

impl Buffers {
    pub(crate) fn shape(&self, global: &Global) -> Option<Shape> {
        self.0.get(&(global.space, global.ty, global.layout?)).copied()
    }
}

pub(super) fn choose(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<Buffers, Stop> {
    passes::separate_block_types(module)?;
    let rules = |module: &Module, Buffer { space, ty }| match space {
        Space::Uniform if module.types.as_array(ty).is_some() => Some(PLAIN_CONSTANTS),
        // `packoffset` counts whole words.
        Space::Uniform | Space::PushConstant if module.types.holds(ty, &is_narrow) => Some(PLAIN_CONSTANTS),
        Space::Uniform | Space::PushConstant => Some(BufferRules::HLSL_CONSTANT),
        Space::Storage => is_one_list(module, ty).then_some(BufferRules::HLSL_STRUCTURED),
        _ => None,
    };
    passes::fit_buffers(module, &rules, diagnostics)?;
    let mut buffers = Buffers::default();
    for id in module.globals.ids() {
        let Global { space, ty, layout: Some(layout), .. } = module.globals[id] else { continue };
        let shape = match space {
            Space::Uniform | Space::PushConstant if passes::fits(module, id, PLAIN_CONSTANTS) => Shape::Packed,
            Space::Uniform | Space::PushConstant => Shape::Placed,
            Space::Storage if is_structured(module, id, layout) => Shape::Structured,
            Space::Storage => Shape::Bytes,
            _ => continue,
        };
        buffers.0.insert((space, ty, layout), shape);
    }
    Ok(buffers)
}

fn is_narrow(ty: Type) -> bool {
    ty.component().is_some_and(|scalar| matches!(scalar.bits(), 8 | 16))
}

/// Whether a block is nothing but a runtime array.
fn is_one_list(module: &Module, ty: Type) -> bool {
    let types = &module.types;
    let members = types.as_struct(types.innermost(ty)).map_or(&[][..], |id| &types.structs[id].members);
    matches!(members, [only] if matches!(types.as_array(only.ty), Some((_, Length::Runtime))))
}

fn is_structured(module: &mut Module, id: GlobalId, layout: LayoutId) -> bool {
    let LayoutShape::Struct(members) = &module.layouts[layout].shape else { return false };
    let is_small = |list| matches!(module.layouts[list].shape, LayoutShape::Array { stride: ..=LARGEST_ELEMENT, .. });
    members.iter().all(|member| is_small(member.layout))
        && is_one_list(module, module.globals[id].ty)
        && passes::fits(module, id, BufferRules::HLSL_STRUCTURED)
}
