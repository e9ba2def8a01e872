//! Combines textures with their samplers, and makes textures of subpass inputs.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{
    Ancestry, Builder, CombinedSampler, Dim, Global, GlobalId, Image, InstId, Module, Op, Type, TypeKind, Types, Value,
};

use crate::calls::bind::bind_handle_parameters;
use crate::flags::with_flags;
use crate::globals::{Namer, Successors, globals_where, replace_globals, spell};
use crate::places::{Path, access, locate, set_operand, with_innermost};
use crate::resources::handles::source;
use crate::resources::textures::fetch_pixel;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// Gives each pair of a texture and a sampler that are used together a combined sampler, named `texture_sampler`. A
/// use without a sampler takes one of those or, if none suits, one under the texture's own name. So does a subpass input,
/// which is then fetched at the fragment's pixel. The first that is made of a texture takes its binding, and the others have none.
pub fn combine_samplers(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    bind_handle_parameters(module, is_separate)?;
    let separate = globals_where(module, |global| is_separate(&module.types, global.ty));
    if separate.is_empty() {
        return Ok(());
    }
    let successors = separate.iter().map(|&id| (id, Vec::new())).collect();
    let mut pairs = Pairs { namer: Namer::new(module), known: FxHashMap::default(), successors };
    let code = module.functions.iter().flat_map(|function| module.walk(function.body));
    for id in code.filter(|&id| module[id].op == Op::Combine).collect::<Vec<_>>() {
        if let Some(pair) = pair_of(module, id) {
            pairs.global(module, pair);
        }
    }
    let mut position = None;
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        if is_separate(&builder.module.types, inst.ty.pointee()) {
            return Outcome::Handled;
        }
        let is_of_texture = operands.first().is_some_and(|&it| is_separate(&builder.module.types, builder.type_of(it)));
        match is_of_texture.then(|| pairs.load(builder, id)) {
            None => Outcome::Keep,
            Some(Some(combined)) if inst.op == Op::Combine => Outcome::Replace(combined),
            Some(Some(combined)) if inst.op == Op::ImageRead => {
                Outcome::Replace(fetch_pixel(builder, id, combined, &mut position))
            }
            Some(Some(combined)) => {
                set_operand(builder, id, 0, combined);
                Outcome::Keep
            }
            Some(None) => {
                let message = "OpenGL combines each texture with a sampler, so the sampler needs a constant index";
                diagnostics.push(Diagnostic::error(builder.span, message));
                Outcome::Keep
            }
        }
    })?;
    for texture in separate {
        if let Some(ty) = alone(module, texture).filter(|_| pairs.successors[&texture].is_empty()) {
            pairs.global(module, Pair { texture, sampler: None, ty });
        }
    }
    replace_globals(module, &pairs.successors);
    Ok(())
}

/// Whether it is a texture without a sampler, a sampler, a subpass input, or an array of those.
fn is_separate(types: &Types, ty: Type) -> bool {
    match types.kind(types.innermost(ty)) {
        TypeKind::Image(image) => !image.storage || image.dim == Dim::Subpass,
        kind => matches!(kind, TypeKind::Sampler { .. }),
    }
}

/// The type of a texture that is combined with no sampler in particular.
fn alone(module: &mut Module, texture: GlobalId) -> Option<Type> {
    let image = module.types.as_image(module.types.innermost(module.globals[texture].ty))?;
    let dim = if image.dim == Dim::Subpass { Dim::D2 } else { image.dim };
    Some(module.types.intern(TypeKind::SampledImage(Image { dim, storage: false, depth: false, ..image })))
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Pair {
    texture: GlobalId,
    /// With its indices.
    sampler: Option<(GlobalId, Vec<u32>)>,
    ty: Type,
}

/// That of a `combine`, unless its sampler is chosen at run time.
fn pair_of(module: &Module, id: InstId) -> Option<Pair> {
    let operands = module.operands_of(id);
    let ((texture, _), (sampler, indices)) = (origin(module, operands[0])?, origin(module, operands[1])?);
    let indices = indices.iter().map(|&index| module.as_u32(index)).collect::<Option<_>>()?;
    Some(Pair { texture, sampler: Some((sampler, indices)), ty: module[id].ty })
}

struct Pairs {
    namer: Namer,
    known: FxHashMap<Pair, GlobalId>,
    successors: Successors,
}

impl Pairs {
    /// The combined sampler for an instruction that takes a texture, unless its sampler is chosen at run time.
    fn load(&mut self, builder: &mut Builder<'_>, id: InstId) -> Option<Value> {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        let module = &mut *builder.module;
        let (texture, path) = origin(module, operands[0])?;
        let combined = if inst.op == Op::Combine {
            self.global(module, pair_of(module, id)?)
        } else {
            let ty = alone(module, texture)?;
            let suits =
                |&heir: &GlobalId| inst.op != Op::Fetch || module.types.innermost(module.globals[heir].ty) == ty;
            let shared = self.successors.get(&texture).and_then(|heirs| heirs.iter().copied().find(suits));
            shared.unwrap_or_else(|| self.global(module, Pair { texture, sampler: None, ty }))
        };
        let flags = module.flags_of(operands[0]).precision();
        let pointer = access(builder, combined, &path);
        Some(with_flags(builder, flags, |builder| builder.load(pointer)))
    }

    fn global(&mut self, module: &mut Module, pair: Pair) -> GlobalId {
        if let Some(&known) = self.known.get(&pair) {
            return known;
        }
        let old = module.globals[pair.texture].clone();
        let is_this = |it: &&CombinedSampler| {
            it.texture == pair.texture && pair.sampler.as_ref().is_some_and(|own| own.0 == it.sampler)
        };
        let chosen = module.combined_samplers.iter().find(is_this).copied();
        let name = pair.sampler.as_ref().map_or(old.name, |(sampler, indices)| {
            let stem = match chosen.and_then(|chosen| chosen.name) {
                Some(name) => module.names[name].to_owned(),
                None => format!("{}_{}", spell(module, old.name), spell(module, module.globals[*sampler].name)),
            };
            let name = indices.iter().fold(stem, |name, index| format!("{name}_{index}"));
            // The texture and the sampler are going away, so the host may choose the name of either.
            let is_vacated =
                [old.name, module.globals[*sampler].name].iter().flatten().any(|&own| module.names[own] == *name);
            if is_vacated { Some(module.names.intern(&name)) } else { self.namer.name(module, &name) }
        });
        let ty = with_innermost(&mut module.types, old.ty, pair.ty);
        let heirs = self.successors.entry(pair.texture).or_default();
        let (set, binding) =
            chosen.and_then(|it| it.binding).map_or((old.set, old.binding), |binding| (None, Some(binding)));
        let is_free =
            heirs.iter().all(|&heir| (module.globals[heir].set, module.globals[heir].binding) != (set, binding));
        let binding = binding.filter(|_| is_free);
        let ancestry = pair.sampler.as_ref().map_or(old.ancestry, |(sampler, indices)| Ancestry {
            sampler: module.globals[*sampler].ancestry.global,
            part: indices.last().copied(),
            ..old.ancestry
        });
        let combined = module.globals.push(Global { name, ty, set, binding, attachment: None, ancestry, ..old });
        heirs.push(combined);
        self.known.insert(pair, combined);
        combined
    }
}

/// Where a handle was loaded from.
fn origin(module: &Module, handle: Value) -> Option<(GlobalId, Path)> {
    locate(module, source(module, handle))
}
