//! The `@size` attributes that put each member of a buffer at its offset.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::Diagnostic;
use shadewright_ir::{LayoutId, LayoutShape, Major, MemberLayout, Scalar, Space, StructId, Type};
use shadewright_print::Printer;

use super::Writer;
use crate::language::LanguageExtension;
use crate::raise::atomics::Flavor;

/// For each member, the size that it must be given.
pub(super) type Sizes = FxHashMap<(StructId, Flavor), Vec<Option<u32>>>;

/// A type, somewhere in a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placed {
    ty: Type,
    flavor: Flavor,
    layout: LayoutId,
    is_uniform: bool,
}

#[derive(Clone, Copy)]
struct Measure {
    align: u32,
    size: u32,
}

#[derive(Default)]
struct Measures {
    /// The size that a struct must have, as an element of an array.
    demanded: FxHashMap<(StructId, Flavor), u32>,
    known: FxHashMap<Placed, Measure>,
}

impl<'a> Writer<'a> {
    pub(super) fn lay_out_buffers(&mut self) {
        let (module, mut measures) = (self.module, Measures::default());
        let declared = module
            .globals
            .entries()
            .filter(|&(id, global)| self.names.globals[id].is_some() && global.space.is_buffer());
        let buffers = declared.filter_map(|(id, global)| {
            let (ty, flavor) = (module.types.innermost(global.ty), self.atomics.of_global(module, id));
            Some(Placed { ty, flavor, layout: global.layout?, is_uniform: global.space == Space::Uniform })
        });
        let buffers: Vec<Placed> = buffers.collect();
        let (mut pending, mut seen) = (buffers.clone(), FxHashSet::default());
        while let Some(placed) = pending.pop() {
            let layout = &module.layouts[placed.layout];
            let (ty, size) = match layout.shape {
                LayoutShape::Array { stride, .. } => (module.types.part(placed.ty, 0), stride),
                // A WGSL struct keeps its size, which the least size of a binding follows from.
                _ => (self.is_from_wgsl().then_some(placed.ty), layout.padded_size),
            };
            measures
                .demanded
                .extend(ty.and_then(|ty| module.types.as_struct(ty)).map(|id| ((id, placed.flavor), size)));
            pending.extend(self.parts(placed).into_iter().filter(|&part| seen.insert(part)));
        }
        buffers.into_iter().for_each(|buffer| _ = self.measure(buffer, &mut measures));
    }

    fn parts(&self, whole: Placed) -> Vec<Placed> {
        let part = |index: u32, layout| {
            let ty = self.module.types.part(whole.ty, index)?;
            Some(Placed {
                ty,
                layout,
                flavor: self.atomics.of_part(self.module, whole.ty, whole.flavor, index),
                ..whole
            })
        };
        match &self.module.layouts[whole.layout].shape {
            LayoutShape::Array { element, .. } => part(0, *element).into_iter().collect(),
            LayoutShape::Struct(members) => {
                (0..).zip(members).filter_map(|(index, it)| part(index, it.layout)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What WGSL's rules make of a type, with the sizes that its structs are given.
    fn measure(&mut self, placed: Placed, measures: &mut Measures) -> Measure {
        if let Some(&known) = measures.known.get(&placed) {
            return known;
        }
        let (module, ty) = (self.module, placed.ty);
        // What WGSL has no type for is reported where it is declared.
        let ty = if module.types.as_reference(ty).is_some() { Type::U32 } else { ty };
        let lane = ty.component().map_or(4, |scalar| scalar.bits() / 8);
        let vector_align = || if placed.flavor == Flavor::Atomic { lane } else { lane * ty.rows().next_power_of_two() };
        let measure =
            match (&module.layouts[placed.layout].shape, module.types.as_struct(ty), module.types.as_array(ty)) {
                (LayoutShape::Struct(members), Some(id), _) => self.measure_struct(id, placed, members, measures),
                (&LayoutShape::Array { stride, .. }, _, Some((_, length))) => {
                    let element = self.measure(self.parts(placed)[0], measures);
                    self.require_layout(element.size.next_multiple_of(element.align) == stride);
                    self.require_rows(placed, stride);
                    Measure { size: stride.saturating_mul(module.default_length(length).unwrap_or(1)), ..element }
                }
                (&LayoutShape::Matrix { stride, major }, ..) => {
                    self.require_layout(major == Major::Column && stride == vector_align());
                    Measure { align: vector_align(), size: stride * ty.columns() }
                }
                _ => {
                    self.require_layout(ty.component() != Some(Scalar::Bool));
                    Measure { align: vector_align(), size: lane * ty.rows() }
                }
            };
        *measures.known.entry(placed).or_insert(measure)
    }

    fn measure_struct(
        &mut self,
        id: StructId,
        placed: Placed,
        places: &[MemberLayout],
        measures: &mut Measures,
    ) -> Measure {
        let (members, parts) = (&self.module.types.structs[id].members, self.parts(placed));
        let mut sizes = vec![None; members.len()];
        let (mut align, mut end) = (1, 0u32);
        for (index, (part, place)) in parts.iter().zip(places).enumerate() {
            self.at(members[index].span);
            let own = self.measure(*part, measures);
            self.at(members[index].span);
            let natural = end.next_multiple_of(own.align);
            self.require_layout(
                place.offset % own.align == 0 && place.offset >= end && (index > 0 || place.offset == 0),
            );
            if let Some(before) = index.checked_sub(1).filter(|_| natural < place.offset) {
                sizes[before] = Some(place.offset - places[before].offset);
            }
            if !part.ty.is_numeric() {
                self.require_rows(placed, place.offset);
                let next = places
                    .get(index + 1)
                    .filter(|next| next.offset.saturating_sub(place.offset) < own.size.next_multiple_of(16));
                self.require_rows(placed, next.map_or(0, |next| next.offset));
            }
            (align, end) = (align.max(own.align), place.offset.saturating_add(own.size));
        }
        let mut size = end.next_multiple_of(align);
        let is_sized = members.last().is_some_and(|last| {
            self.module.types.as_array(last.ty).is_none_or(|it| self.module.default_length(it.1).is_some())
        });
        if let Some(&demanded) = measures.demanded.get(&(id, placed.flavor)).filter(|&&it| it > size && is_sized) {
            sizes[members.len() - 1] = Some(demanded - places[members.len() - 1].offset);
            size = demanded.next_multiple_of(align);
        }
        let agrees = *self.sizes.entry((id, placed.flavor)).or_insert_with(|| sizes.clone()) == sizes;
        self.require_layout(agrees);
        Measure { align, size }
    }

    /// Without an extension, what a uniform buffer nests is in whole rows of 16 bytes.
    fn require_rows(&mut self, placed: Placed, bytes: u32) {
        if placed.is_uniform && !bytes.is_multiple_of(16) {
            self.require(LanguageExtension::UniformBufferStandardLayout);
        }
    }

    fn require_layout(&mut self, holds: bool) {
        if !holds {
            self.report(Diagnostic::error(self.page.span, "WGSL cannot lay out this member as its buffer has it"));
        }
    }
}
