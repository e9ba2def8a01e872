//! Fixed-function state, which only OpenGL's GLSL can name.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Diagnostics, Span, Symbol};
use shadewright_ir::{Builtin, Global, GlobalId, Io, Member, Module, Struct};

use crate::functions::remove_uncalled;
use crate::globals::{Successors, globals_where, redirect, spell};
use crate::places::{dimensions, member_index, with_innermost};
use crate::rewrite::{Outcome, TooLarge};

/// Removes fixed-function variables and members, and reports those that an entry point uses.
pub fn remove_fixed_function(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let holds_legacy =
        |global: &Global| global.space.is_stage_io() && members(module, global).iter().any(|it| is_legacy(it.io));
    let affected = globals_where(module, |global| is_legacy(global.io) || holds_legacy(global));
    if affected.is_empty() {
        return Ok(());
    }
    remove_uncalled(module);
    let successors: Successors = affected.into_iter().map(|id| (id, Vec::from_iter(trimmed(module, id)))).collect();
    let mut reported = FxHashSet::default();
    redirect(module, &successors, &mut |builder, used| {
        let (module, global) = (&*builder.module, &builder.module.globals[used.global]);
        let (members, depth) = (members(module, global), dimensions(module, global.ty));
        let index = used.path.get(depth).filter(|_| !is_legacy(global.io)).map(|&index| member_index(module, index));
        if let Some(index) = index.filter(|&index| !is_legacy(members[index].io)) {
            let (position, mut path) =
                (members[..index].iter().filter(|it| !is_legacy(it.io)).count(), used.path.clone());
            path[depth] = builder.i32(position as i32);
            return used.point_to(builder, successors[&used.global][0], &path);
        }
        let name = index.map_or(global.name, |index| members[index].name);
        if reported.insert(name) {
            diagnostics.push(refusal(module, name, builder.span));
        }
        Outcome::Handled
    })
}

fn refusal(module: &Module, name: Option<Symbol>, span: Span) -> Diagnostic {
    let message = format!("`{}` is state that OpenGL keeps, and only its GLSL can name it", spell(module, name));
    Diagnostic::error(span, message).help("declare a uniform, input or output of your own in its place")
}

fn is_legacy(io: Io) -> bool {
    io.builtin == Some(Builtin::Legacy)
}

fn members<'m>(module: &'m Module, global: &Global) -> &'m [Member] {
    module.types.as_struct(module.types.innermost(global.ty)).map_or(&[], |id| &module.types.structs[id].members)
}

/// A block without its fixed-function members, if it has others.
fn trimmed(module: &mut Module, id: GlobalId) -> Option<GlobalId> {
    let old = Some(module.globals[id].clone()).filter(|global| !is_legacy(global.io))?;
    let mut block: Struct = module.types.structs[module.types.as_struct(module.types.innermost(old.ty))?].clone();
    block.members.retain(|member| !is_legacy(member.io));
    let block = (!block.members.is_empty()).then(|| module.types.add_struct(block))?;
    let ty = with_innermost(&mut module.types, old.ty, block);
    Some(module.globals.push(Global { ty, ..old }))
}
