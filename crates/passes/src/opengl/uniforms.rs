//! Gathers loose uniforms into a block.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics, limits};
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::{Global, GlobalId, Major, Member, Module, Space, Struct};

use crate::globals::{Namer, Successors, globals_where, redirect, spell};
use crate::rewrite::TooLarge;

const BLOCK_NAME: &str = "DefaultUniforms";

/// Makes the uniforms that hold no handles the members of one std140 block, which stands where the first of them did.
pub fn gather_loose_uniforms(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let loose = globals_where(module, |global| global.space == Space::Handle && !module.types.is_opaque(global.ty));
    let Some(&first) = loose.first() else { return Ok(()) };
    if let Some(&excess) = loose.get(limits::MEMBERS) {
        diagnostics.error(module.globals[excess].span, format!("a block holds at most {} uniforms", limits::MEMBERS));
        return Ok(());
    }
    let mut members = Vec::with_capacity(loose.len());
    for global in loose.iter().map(|&id| &module.globals[id]) {
        if global.initializer.is_some() {
            let message =
                format!("in Vulkan, the uniform `{}` cannot keep its initializer", spell(module, global.name));
            diagnostics.push(Diagnostic::warning(global.span, message).help("have the host write it into the block"));
        }
        members.push(Member { flags: global.flags, ..Member::new(global.name, global.span, global.ty) });
    }
    let (name, span) = (Namer::new(module).name(module, BLOCK_NAME), module.globals[first].span);
    let ty = module.types.add_struct(Struct { name, span, is_block: true, members });
    let Some(layout) = lay_out(module, ty, Rules::Std140, Major::Column, diagnostics) else { return Ok(()) };
    let block = module.globals.push(Global { layout: Some(layout), ..Global::new(None, span, ty, Space::Uniform) });

    let positions: FxHashMap<GlobalId, i32> = loose.iter().copied().zip(0..).collect();
    let successors: Successors = loose.iter().map(|&id| (id, vec![block])).collect();
    redirect(module, &successors, &mut |builder, used| {
        let mut path = used.path.clone();
        path.insert(0, builder.i32(positions[&used.global]));
        used.point_to(builder, block, &path)
    })
}
