//! Splits combined samplers into a texture and a sampler, and tells from their use which of them compare depths.

use rustc_hash::FxHashMap;
use shadewright_base::Symbol;
use shadewright_ir::{
    Builder, Flags, Global, GlobalId, Image, ImageOperands, Inst, InstId, Module, Op, Origin, Param, Type, TypeKind,
    Types, Value,
};

use crate::flags::with_flags;
use crate::functions::remove_uncalled;
use crate::handles::bind_handle_parameters;
use crate::non_uniform::spread_non_uniform;
use crate::places::{
    Namer, Successors, access, globals_where, locate, replace_globals, set_operand, spell, with_innermost,
};
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};
use crate::specialize::specialize_pointer_parameters;

/// Makes each combined sampler a texture with its name and binding, and a sampler named `NAME_sampler` in its set.
/// With an `offset` of zero the two share the binding; otherwise the sampler has the first free one from that far above
/// it. What [`Global::sampler`] says comes before all that. Bindings are assigned, and no struct holds a handle.
///
/// Afterwards, the first operand of what needs a sampler is a `combine` itself, and that of all else an image.
pub fn split_samplers(module: &mut Module, offset: u32) -> Result<(), TooLarge> {
    let is_loaded = |inst: &Inst| combined(&module.types, inst.ty).is_some();
    let globals = globals_where(module, |global| combined(&module.types, global.ty).is_some());
    if globals.is_empty() && !module.insts.iter().any(is_loaded) {
        return Ok(());
    }
    // A mark on a combined sampler must outlast it.
    spread_non_uniform(module);
    let (mut declarer, mut successors) = (Declarer::new(module), Successors::default());
    // The pointer to the sampler, for each pointer to the texture that was combined with it.
    let mut samplers = FxHashMap::<Value, Value>::default();
    for id in globals {
        let Global { name, ty, set, binding, sampler: chosen, .. } = module.globals[id];
        let Some((texture, ty)) = split_type(&mut module.types, ty) else { continue };
        let name = chosen.name.or_else(|| declarer.name(module, name, "sampler"));
        let (set, start) = (chosen.set.or(set), binding.map(|binding| binding.saturating_add(offset)));
        let binding = chosen.binding.or_else(|| if offset == 0 { start } else { declarer.binding(set, start?) });
        let old = &mut module.globals[id];
        (old.ty, old.sampler) = (texture, Default::default());
        let sampler = Global { set, binding, ancestry: old.ancestry, ..Global::new(name, old.span, ty, old.space) };
        let sampler = module.globals.push(sampler);
        samplers.insert(id.into(), sampler.into());
        successors.insert(id, vec![id, sampler]);
    }
    split_parameters(module, &mut samplers);
    rewrite(module, |builder, id| split_use(builder, id, &mut samplers))?;
    replace_globals(module, &successors);
    Ok(())
}

/// The image of a combined sampler, of arrays of them, or of a pointer to either.
fn combined(types: &Types, ty: Type) -> Option<Image> {
    if let TypeKind::SampledImage(image) = types.kind(types.innermost(ty.pointee())) { Some(image) } else { None }
}

/// The same arrays, and any pointer, around another handle.
fn with_handle(types: &mut Types, ty: Type, handle: Type) -> Type {
    let pointee = with_innermost(types, ty.pointee(), handle);
    ty.space().map_or(pointee, |space| pointee.pointer(space))
}

fn split_type(types: &mut Types, ty: Type) -> Option<(Type, Type)> {
    let image = combined(types, ty)?;
    let texture = types.intern(TypeKind::Image(image));
    let sampler = types.intern(TypeKind::Sampler { comparison: image.depth });
    Some((with_handle(types, ty, texture), with_handle(types, ty, sampler)))
}

fn split_parameters(module: &mut Module, samplers: &mut FxHashMap<Value, Value>) {
    for function in module.functions.ids() {
        for param in std::mem::take(&mut module.functions[function].params) {
            module.functions[function].params.push(param);
            let (inst, origin) = (module[param.inst], module.origins[param.inst]);
            if let Some((texture, ty)) = split_type(&mut module.types, inst.ty) {
                let name = Some(module.names.intern(&format!("{}_sampler", spell(module, origin.name))));
                let sampler =
                    module.add_inst(Inst { ty, flags: Default::default(), ..inst }, Origin { name, ..origin });
                module.insts[param.inst].ty = texture;
                module.functions[function].params.push(Param { inst: sampler, ..param });
                samplers.insert(param.inst.into(), sampler.into());
            }
        }
    }
}

fn split_use(builder: &mut Builder<'_>, id: InstId, samplers: &mut FxHashMap<Value, Value>) -> Outcome {
    let (inst, mut operands) = (builder.module[id], operands_of(builder, id));
    let Some(&first) = operands.first() else { return Outcome::Keep };
    match (inst.op, samplers.get(&first).copied()) {
        (Op::Call, _) => {
            let arguments = operands.iter().flat_map(|argument| [Some(argument), samplers.get(argument)]);
            let arguments: Vec<Value> = arguments.flatten().copied().collect();
            builder.module.insts[id].operands = builder.module.operands.add(&arguments);
        }
        (Op::Access | Op::Load, Some(sampler)) => {
            let Some((texture, ty)) = split_type(&mut builder.module.types, inst.ty) else { return Outcome::Keep };
            builder.module.insts[id].ty = texture;
            builder.append(id);
            operands[0] = sampler;
            let marks = inst.flags & Flags::NON_UNIFORM;
            let sampler = with_flags(builder, marks, |builder| builder.push(inst.op, ty, &operands, 0)).into();
            if inst.op == Op::Load {
                return Outcome::Replace(builder.emit(Op::Combine, inst.ty, &[id.into(), sampler]));
            }
            samplers.insert(id.into(), sampler);
            return Outcome::Handled;
        }
        (Op::Let, _) if combined(&builder.module.types, inst.ty).is_some() => return Outcome::Replace(first),
        (Op::Fetch | Op::ImageSize | Op::ImageLevels | Op::ImageSamples, _) => {
            if let Some(combine) = first.as_inst().filter(|&it| builder.module[it].op == Op::Combine) {
                set_operand(builder, id, 0, builder.module.operands_of(combine)[0]);
            }
        }
        _ => {}
    }
    Outcome::Keep
}

/// Finds names and bindings for new samplers.
struct Declarer {
    namer: Namer,
    /// For each binding that is taken in a set, a later one from which to look on.
    taken: FxHashMap<(Option<u32>, u32), u32>,
}

impl Declarer {
    fn new(module: &Module) -> Self {
        let places = |it: &Global| [(it.set, it.binding), (it.sampler.set.or(it.set), it.sampler.binding)];
        let taken = module.globals.iter().flat_map(places).filter_map(|(set, binding)| Some((set, binding?)));
        Self { namer: Namer::new(module), taken: taken.map(|place| (place, place.1.wrapping_add(1))).collect() }
    }

    fn name(&mut self, module: &mut Module, stem: Option<Symbol>, suffix: &str) -> Option<Symbol> {
        self.namer.name(module, &format!("{}_{suffix}", spell(module, stem)))
    }

    fn binding(&mut self, set: Option<u32>, start: u32) -> Option<u32> {
        let mut passed = vec![start];
        while let Some(&next) = self.taken.get(&(set, *passed.last()?)) {
            passed.push(next);
        }
        let free = *passed.last()?;
        self.taken.extend(passed.into_iter().map(|binding| ((set, binding), free.wrapping_add(1))));
        Some(free)
    }
}

/// How a texture or sampler is used: whether with a comparison, and whether without.
type Uses = FxHashMap<Value, [bool; 2]>;

/// Makes the samplers that compare depths comparison samplers, and the others plain; and the textures that are compared
/// depth textures. A sampler that does both gains a twin, `NAME_comparison`, at the next free binding. It follows
/// [`split_samplers`].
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

/// The pointer through which a handle was loaded.
fn source(module: &Module, mut handle: Value) -> Value {
    while let Some(id) = handle.as_inst().filter(|&id| matches!(module[id].op, Op::Let | Op::Load)) {
        handle = module.operands_of(id)[0];
    }
    handle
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

/// Gives what leads from a texture or sampler to its use the type that follows from the variable's.
pub fn retype_handles(module: &mut Module) {
    let insts = module.functions.iter().flat_map(|function| module.walk(function.body));
    let is_step = |&id: &InstId| {
        matches!(module[id].op, Op::Access | Op::Load | Op::Let) && module.types.is_opaque(module[id].ty.pointee())
    };
    for id in insts.filter(is_step).collect::<Vec<_>>() {
        let (ty, handle) = (module[id].ty, module.types.innermost(module.type_of(module.operands_of(id)[0]).pointee()));
        module.insts[id].ty = with_handle(&mut module.types, ty, handle);
    }
}
