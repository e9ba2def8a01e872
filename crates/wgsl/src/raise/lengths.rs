//! Browsers allow long arrays only in storage buffers.

use rustc_hash::FxHashMap;
use shadewright_base::Diagnostics;
use shadewright_interface::{KnownLayouts, Rules};
use shadewright_ir::{Global, Length, Major, Module, Space, Type};

use super::code;
use crate::language::LONGEST_ARRAY;

pub(super) fn refuse_long_arrays(module: &mut Module, diagnostics: &mut Diagnostics) {
    if module.types.greatest_length() <= LONGEST_ARRAY && module.types.specialized_lengths().next().is_none() {
        return;
    }
    // An override may give a shared array any length, but its default must have a size.
    let mut layouts = KnownLayouts::default();
    for id in module.globals.ids() {
        let Global { ty, space, span, .. } = module.globals[id];
        if space == Space::Workgroup {
            layouts.lay_out_any(module, ty, (Rules::Std430, Major::Column), span, diagnostics);
        }
    }
    let (module, mut known) = (&*module, FxHashMap::default());
    let mut is_refused = |ty: Type| ty.space() != Some(Space::Storage) && is_long(module, ty.pointee(), &mut known);
    let refused = code(module).find(|&id| {
        is_refused(module[id].ty) || module.operands_of(id).iter().any(|&operand| is_refused(module.type_of(operand)))
    });
    if let Some(id) = refused {
        let message = format!("in WGSL, an array outside a storage buffer has at most {LONGEST_ARRAY} elements");
        diagnostics.error(module.origins[id].span, message);
    }
}

fn is_long(module: &Module, ty: Type, known: &mut FxHashMap<Type, bool>) -> bool {
    let types = &module.types;
    // The length of an array that stays specialized is the host's to get right.
    let count = |length| match length {
        Length::Specialized(id) if module.as_const(id.into()).is_none() => None,
        _ => module.default_length(length),
    };
    match (types.as_array(ty), types.as_struct(ty)) {
        (Some((_, length)), _) if count(length) > Some(LONGEST_ARRAY) => true,
        (Some((element, _)), _) => is_long(module, element, known),
        (_, Some(_)) if let Some(&answer) = known.get(&ty) => answer,
        (_, Some(id)) => {
            let answer = types.structs[id].members.iter().any(|member| is_long(module, member.ty, known));
            *known.entry(ty).or_insert(answer)
        }
        _ => false,
    }
}
