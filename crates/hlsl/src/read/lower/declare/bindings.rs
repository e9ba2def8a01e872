//! From registers and `[[vk::binding]]` to sets and bindings.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, List};
use shadewright_front::syntax::Attribute;
use shadewright_ir::{GlobalId, Stage, Type, TypeKind};
use smallvec::SmallVec;

use crate::read::lower::Lowering;
use crate::read::syntax::{Annotation, Register};

/// What the source says of where a resource is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stated {
    pub(super) set: Option<u32>,
    pub(super) binding: Option<u32>,
}

/// A place for each class of register that is named. A class of zero is any.
pub(super) type Classes = SmallVec<[(u8, Stated); 2]>;

/// Takes the place of the next resource of a class, which fills `count` registers.
pub(super) fn take(classes: &mut Classes, class: u8, count: u32) -> Stated {
    let position = classes.iter().position(|entry| entry.0 == class).unwrap_or(0);
    let Some((_, next)) = classes.get_mut(position) else { return Stated::default() };
    std::mem::replace(next, Stated { binding: next.binding.map(|binding| binding.saturating_add(count)), ..*next })
}

fn profile(stage: Stage) -> &'static [u8; 2] {
    match stage {
        Stage::Vertex => b"vs",
        Stage::TessControl => b"hs",
        Stage::TessEvaluation => b"ds",
        Stage::Geometry => b"gs",
        Stage::Fragment => b"ps",
        Stage::Task => b"as",
        Stage::Mesh => b"ms",
        _ => b"cs",
    }
}

impl Lowering<'_> {
    pub(super) fn stated_binding(
        &mut self,
        attributes: List<Attribute>,
        annotations: List<Annotation>,
        class: u8,
    ) -> Stated {
        take(&mut self.stated_bindings(attributes, annotations), class, 1)
    }

    pub(super) fn stated_bindings(&mut self, attributes: List<Attribute>, annotations: List<Annotation>) -> Classes {
        if let Some(attribute) = self.attribute(attributes, "vk::binding") {
            let numbers = self.attribute_numbers(attribute, 1);
            return numbers
                .into_iter()
                .map(|[binding, set]| (0, Stated { set: Some(set), binding: Some(binding) }))
                .collect();
        }
        let (unit, own) = (self.unit, self.options.stage.or(self.options.default_stage).map(profile));
        let registers = unit.annotations[annotations]
            .iter()
            .filter_map(|it| if let Annotation::Register(it) = it { Some(*it) } else { None });
        let (mut classes, mut seen) = (Classes::new(), FxHashMap::default());
        for register @ Register { profile, slot, space, span } in
            registers.filter(|it| !matches!(it.slot, Some((b'c' | b'i', _))))
        {
            let (class, stated) = (slot.map_or(0, |slot| slot.0), self.shifted(register));
            if *seen.entry((profile, class)).or_insert((slot, space)) != (slot, space) {
                self.fail(span, "this register contradicts the one before it");
            }
            match profile {
                None => classes.push((class, stated)),
                Some(profile) if own == Some(&profile) => classes.insert(0, (class, stated)),
                Some(_) => {}
            }
        }
        classes
    }

    fn shifted(&mut self, register: Register) -> Stated {
        let Some((class, number)) = register.slot else { return Stated { set: register.space, binding: None } };
        let of_space = |space| self.settings.shifts.iter().rfind(|shift| shift.class == class && shift.space == space);
        let set = register.space.unwrap_or(0);
        let binding = number.checked_add(of_space(Some(set)).or(of_space(None)).map_or(0, |shift| shift.amount));
        Stated {
            set: Some(set),
            binding: binding.or_else(|| self.refuse(register.span, "this register is too large once it is shifted")),
        }
    }

    /// Registers of different classes become the same binding. Only a texture and a sampler can share one to any purpose.
    pub(crate) fn warn_of_overlaps(&mut self, used: impl Iterator<Item = GlobalId>) {
        let (module, mut taken) = (&*self.b.module, FxHashMap::default());
        let kind = |id: GlobalId| module.types.kind(module.types.innermost(module.globals[id].ty));
        for id in used {
            let global = &module.globals[id];
            let Some(binding) = global.binding else { continue };
            let first = *taken.entry((global.set, binding)).or_insert(id);
            let is_pair = |image, sampler| matches!((kind(image), kind(sampler)), (TypeKind::Image(image), TypeKind::Sampler { .. }) if !image.storage);
            if first != id && !is_pair(first, id) && !is_pair(id, first) && global.ty != Type::ERROR {
                let warning = Diagnostic::warning(
                    global.span,
                    format!("binding {binding} of set {} is taken twice", global.set.unwrap_or(0)),
                );
                let help = "`--shift` or `[[vk::binding]]` keeps the classes of registers apart";
                self.diagnostics.push(warning.label(module.globals[first].span, "first taken here").help(help));
            }
        }
    }
}
