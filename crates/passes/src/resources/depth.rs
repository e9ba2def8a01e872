//! Tells from their use which textures and samplers compare depths.

use rustc_hash::FxHashMap;
use shadewright_ir::{Global, GlobalId, Image, ImageOperands, InstId, Module, Op, Type, TypeKind, Types, Value};

use super::handles::{retype_handles, source, with_handle};
use super::samplers::Declarer;
use crate::calls::bind::bind_handle_parameters;
use crate::calls::specialize::specialize_pointer_parameters;
use crate::functions::remove_uncalled;
use crate::globals::{Successors, globals_where, replace_globals};
use crate::places::{access, locate, set_operand};
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// How a texture or sampler is used: whether with a comparison, and whether without.
type Uses = FxHashMap<Value, [bool; 2]>;

/// Makes the samplers that compare depths comparison samplers, and the others plain; and the textures that are compared
/// depth textures. A sampler that does both gains a twin, `NAME_comparison`, at the next free binding. It follows
/// [`split_samplers`](crate::split_samplers).
pub fn infer_comparisons(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Combine) {
        return Ok(());
    }
    let mut uses = find_uses(module);
    if uses.iter().any(|(&root, &both)| both == [true; 2] && is_sampler(&module.types, module.type_of(root))) {
        bind_handle_parameters(module, is_sampler)?;
        separate_twins(module, &find_uses(module))?;
        uses = find_uses(module);
    }
    let mut has_changed = false;
    for (root, [compares, _]) in uses {
        let (old, types) = (module.type_of(root), &mut module.types);
        let handle = match types.kind(types.innermost(old.pointee())) {
            TypeKind::Image(image) => TypeKind::Image(Image { depth: image.depth || compares, ..image }),
            _ => TypeKind::Sampler { comparison: compares },
        };
        let handle = types.intern(handle);
        let new = with_handle(types, old, handle);
        has_changed |= new != old;
        match (root.as_global(), root.as_inst()) {
            (Some(id), _) => module.globals[id].ty = new.pointee(),
            (_, Some(param)) => module.insts[param].ty = new,
            _ => {}
        }
    }
    if has_changed {
        retype_handles(module);
        specialize_pointer_parameters(module)?;
        remove_uncalled(module);
    }
    Ok(())
}

fn is_sampler(types: &Types, ty: Type) -> bool {
    matches!(types.innermost(ty.pointee()), Type::SAMPLER | Type::COMPARISON_SAMPLER)
}

/// The `combine` that an instruction samples with, and whether it compares.
fn sampling(module: &Module, id: InstId) -> Option<(InstId, bool)> {
    matches!(module[id].op, Op::Sample | Op::Gather | Op::ImageLod).then_some(())?;
    let combine = module.operands_of(id)[0].as_inst().filter(|&it| module[it].op == Op::Combine)?;
    Some((combine, module[id].image_operands().contains(ImageOperands::COMPARE)))
}

/// By global or parameter. An argument is used as its parameter is.
fn find_uses(module: &Module) -> Uses {
    let (mut pending, mut arguments) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        if let Some((combine, compares)) = sampling(module, id) {
            let roots = module.operands_of(combine).iter().map(|&handle| module.root_of(source(module, handle)));
            pending.extend(roots.map(|root| (root, usize::from(!compares))));
        } else if module[id].op == Op::Call {
            let pairs = module.functions[module[id].callee()].params.iter().zip(module.operands_of(id));
            for (param, &argument) in pairs.filter(|(param, _)| module.types.is_opaque(module[param.inst].ty.pointee()))
            {
                arguments.entry(param.inst.into()).or_default().push(module.root_of(argument));
            }
        }
    }
    let mut uses = Uses::default();
    while let Some((root, way)) = pending.pop() {
        if !std::mem::replace(&mut uses.entry(root).or_default()[way], true) {
            pending.extend(arguments.get(&root).into_iter().flatten().map(|&argument| (argument, way)));
        }
    }
    uses
}

/// Has comparisons go through a second sampler, where the first is used without them too. No parameter is a sampler.
fn separate_twins(module: &mut Module, uses: &Uses) -> Result<(), TooLarge> {
    let is_mixed = |&id: &GlobalId| uses.get(&id.into()) == Some(&[true; 2]);
    let mixed = globals_where(module, |global| is_sampler(&module.types, global.ty)).into_iter().filter(is_mixed);
    let (mut declarer, mut successors) = (Declarer::new(module), Successors::default());
    for id in mixed {
        let old = module.globals[id].clone();
        let name = declarer.name(module, old.name, "comparison");
        let binding = old.binding.and_then(|binding| declarer.binding(old.set, binding));
        let twin = Global { name, binding, ancestry: old.ancestry.with_part(1), ..old };
        successors.insert(id, vec![id, module.globals.push(twin)]);
    }
    rewrite(module, |builder, id| {
        if let Some((combine, true)) = sampling(builder.module, id)
            && let (ty, &[texture, sampler]) = (builder.module[combine].ty, builder.module.operands_of(combine))
            && let Some((global, path)) = locate(builder.module, source(builder.module, sampler))
            && let Some(heirs) = successors.get(&global)
        {
            let pointer = access(builder, heirs[1], &path);
            let twin = builder.load(pointer);
            let combined = builder.emit(Op::Combine, ty, &[texture, twin]);
            set_operand(builder, id, 0, combined);
        }
        Outcome::Keep
    })?;
    replace_globals(module, &successors);
    Ok(())
}
