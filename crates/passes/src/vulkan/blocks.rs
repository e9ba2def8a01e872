//! Turns blocks into plain uniforms.

use shadewright_base::Diagnostics;
use shadewright_ir::{Global, GlobalId, Member, Module, Space, Struct};

use crate::globals::{Successors, globals_where, redirect};
use crate::places::{dimensions, member_index, with_innermost};
use crate::rewrite::{Outcome, TooLarge};

/// Replaces each block in these spaces by a uniform struct with the name of its instance or, if it has none, by a
/// uniform for each member.
pub fn make_plain_uniforms(
    module: &mut Module,
    spaces: &[Space],
    diagnostics: &mut Diagnostics,
) -> Result<(), TooLarge> {
    let blocks = globals_where(module, |global| spaces.contains(&global.space));
    let successors: Successors = blocks.into_iter().filter_map(|id| Some((id, declare(module, id)?))).collect();
    redirect(module, &successors, &mut |builder, used| {
        let (block, heirs) = (&builder.module.globals[used.global], &successors[&used.global]);
        if used.path.len() <= dimensions(builder.module, block.ty) {
            diagnostics.error(builder.span, "a block that is read as a whole cannot become plain uniforms");
            Outcome::Handled
        } else if is_spread(builder.module, block) {
            used.point_to(builder, heirs[member_index(builder.module, used.path[0])], &used.path[1..])
        } else {
            used.point_to(builder, heirs[0], &used.path)
        }
    })
}

fn is_spread(module: &Module, block: &Global) -> bool {
    block.name.is_none() && module.types.as_struct(block.ty).is_some()
}

fn declare(module: &mut Module, id: GlobalId) -> Option<Vec<GlobalId>> {
    let old = module.globals[id].clone();
    let block = module.types.structs[module.types.as_struct(module.types.innermost(old.ty))?].clone();
    if is_spread(module, &old) {
        let uniform = |(index, it): (usize, &Member)| Global {
            flags: it.flags,
            ancestry: old.ancestry.with_part(index),
            ..Global::new(it.name, it.span, it.ty, Space::Handle)
        };
        return Some(block.members.iter().enumerate().map(|member| module.globals.push(uniform(member))).collect());
    }
    let members = block.members.iter().map(|it| Member { flags: it.flags, ..Member::new(it.name, it.span, it.ty) });
    let plain = module.types.add_struct(Struct { is_block: false, members: members.collect(), ..block });
    let ty = with_innermost(&mut module.types, old.ty, plain);
    Some(vec![
        module.globals.push(Global { ancestry: old.ancestry, ..Global::new(old.name, old.span, ty, Space::Handle) }),
    ])
}
