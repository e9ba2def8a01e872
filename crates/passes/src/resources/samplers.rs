//! Splits combined samplers into a texture and a sampler.

use rustc_hash::FxHashMap;
use shadewright_base::Symbol;
use shadewright_ir::{
    Builder, Flags, Global, Image, Inst, InstId, Module, Op, Origin, Param, Type, TypeKind, Types, Value,
};

use super::handles::with_handle;
use crate::flags::with_flags;
use crate::globals::{Namer, Successors, globals_where, replace_globals, spell};
use crate::marks::non_uniform::spread_non_uniform;
use crate::places::set_operand;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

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
pub(super) struct Declarer {
    namer: Namer,
    /// For each binding that is taken in a set, a later one from which to look on.
    taken: FxHashMap<(Option<u32>, u32), u32>,
}

impl Declarer {
    pub(super) fn new(module: &Module) -> Self {
        let places = |it: &Global| [(it.set, it.binding), (it.sampler.set.or(it.set), it.sampler.binding)];
        let taken = module.globals.iter().flat_map(places).filter_map(|(set, binding)| Some((set, binding?)));
        Self { namer: Namer::new(module), taken: taken.map(|place| (place, place.1.wrapping_add(1))).collect() }
    }

    pub(super) fn name(&mut self, module: &mut Module, stem: Option<Symbol>, suffix: &str) -> Option<Symbol> {
        self.namer.name(module, &format!("{}_{suffix}", spell(module, stem)))
    }

    pub(super) fn binding(&mut self, set: Option<u32>, start: u32) -> Option<u32> {
        let mut passed = vec![start];
        while let Some(&next) = self.taken.get(&(set, *passed.last()?)) {
            passed.push(next);
        }
        let free = *passed.last()?;
        self.taken.extend(passed.into_iter().map(|binding| ((set, binding), free.wrapping_add(1))));
        Some(free)
    }
}
