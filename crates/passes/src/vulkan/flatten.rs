//! Turns blocks into arrays of four-component vectors, which a host fills with one call.

use rustc_hash::FxHashSet;
use shadewright_base::Diagnostics;
use shadewright_ir::{Global, GlobalId, Length, Module, Scalar, Space, Type, TypeKind};

use crate::globals::{Successors, full_precision, globals_where, redirect, spell};
use crate::rewrite::{Outcome, TooLarge};
use crate::storage::words::{self, VECTOR, blocks_size};

/// Replaces each uniform block and push constant block by a uniform array with the block's name and the same bytes. It
/// is of `vec4` if the block holds only floats, of `ivec4` if only signed integers and `bool`, and else of `uvec4`.
pub fn flatten_blocks(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let mut successors = Successors::default();
    for id in globals_where(module, |global| matches!(global.space, Space::Uniform | Space::PushConstant)) {
        match declare(module, id) {
            Ok(array) => _ = successors.insert(id, vec![array]),
            Err(reason) => {
                diagnostics.error(module.globals[id].span, format!("this block cannot be flattened: {reason}"))
            }
        }
    }
    redirect(module, &successors, &mut |builder, used| {
        let Global { ty, layout: Some(layout), .. } = builder.module.globals[used.global] else {
            return Outcome::Handled;
        };
        Outcome::Replace(words::read(builder, successors[&used.global][0].into(), ty, layout, &used.path))
    })
}

fn declare(module: &mut Module, id: GlobalId) -> Result<GlobalId, String> {
    let Global { ty, span, layout, ancestry, .. } = module.globals[id];
    let block = module.types.innermost(ty);
    let scalars = scalars_in(module, block)?;
    let scalar = match (scalars.contains(&Scalar::F32), scalars.contains(&Scalar::I32)) {
        (true, _) if scalars.len() == 1 => Scalar::F32,
        (false, true) if !scalars.contains(&Scalar::U32) => Scalar::I32,
        _ => Scalar::U32,
    };
    let bytes = layout.and_then(|layout| blocks_size(module, ty, layout)).filter(|&bytes| bytes > 0);
    let count = bytes.ok_or("its size is not fixed, or is too large")? / VECTOR;
    let name = module.types.as_struct(block).and_then(|id| module.types.structs[id].name);
    let ty = module.types.array(Type::vector(scalar, 4), Length::Fixed(count));
    Ok(module.globals.push(Global {
        flags: full_precision(module),
        ancestry,
        ..Global::new(name, span, ty, Space::Handle)
    }))
}

fn scalars_in(module: &Module, block: Type) -> Result<FxHashSet<Scalar>, String> {
    let (mut scalars, mut seen, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![(None, block)]);
    while let Some((name, ty)) = pending.pop() {
        match (module.types.kind(ty), ty.component()) {
            (TypeKind::Array { element, length }, _) if length != Length::Runtime => pending.push((name, element)),
            (TypeKind::Struct(id), _) if seen.insert(id) => {
                pending.extend(module.types.structs[id].members.iter().map(|member| (member.name, member.ty)));
            }
            (TypeKind::Struct(_), _) => {}
            (_, Some(scalar)) if scalar.bits() == 32 => _ = scalars.insert(scalar),
            _ => return Err(format!("`{}` is not a fixed number of 32-bit scalars", spell(module, name))),
        }
    }
    Ok(scalars)
}
