//! Checks that a layout has the shape of its type, and keeps the scalars aligned and apart, as every API's rules do.

use shadewright_base::CompactSort;

use super::Check;
use super::terms::{Terms, ends_in_runtime_array};
use crate::text::type_name;
use crate::{LayoutId, LayoutShape, Length, Major, Module, Type, TypeKind};

/// What a value takes up at the least.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    /// Up to the end of its last scalar.
    bytes: u64,
    /// The size of its widest scalar.
    align: u32,
}

impl Footprint {
    fn repeated(self, count: u32, stride: u32) -> Option<Self> {
        let bytes = (u64::from(stride) * u64::from(count.saturating_sub(1))).saturating_add(self.bytes);
        (u64::from(stride) >= self.bytes && stride.is_multiple_of(self.align)).then_some(Self { bytes, ..self })
    }
}

impl Terms {
    pub(super) fn layout(&mut self, module: &Module, ty: Type, id: LayoutId) -> Check<Footprint> {
        if let Some(&known) = self.layouts.get(&(ty, id)) {
            return Ok(known);
        }
        let (types, layout, name) = (&module.types, &module.layouts[id], || type_name(module, ty));
        require!(layout.align.is_power_of_two(), "the alignment of `{}` is no power of two", name());
        let run = |count: u32| {
            let align = ty.component().map_or(8, |scalar| if scalar.bits() < 8 { 4 } else { scalar.bits() / 8 });
            Footprint { bytes: u64::from(align * count), align }
        };
        let bad_stride = || format!("the stride of `{}` leaves its parts overlapping or misaligned", name());
        let too_large = || format!("`{}` is too large: offsets and sizes must fit in 32 bits", name());
        let footprint = match (types.kind(ty), &layout.shape) {
            (TypeKind::Scalar(_) | TypeKind::Reference(_), LayoutShape::Plain) => run(1),
            (TypeKind::Vector { size, .. }, LayoutShape::Plain) => run(size),
            (TypeKind::Matrix { columns, rows, .. }, &LayoutShape::Matrix { stride, major }) => {
                require!(stride > 0, "the stride of `{}` is zero", name());
                let (count, length) = if major == Major::Row { (rows, columns) } else { (columns, rows) };
                run(length).repeated(count, stride).ok_or_else(bad_stride)?
            }
            (TypeKind::Array { element, length }, &LayoutShape::Array { stride, element: inner }) => {
                let each = self.layout(module, element, inner)?;
                require!(stride >= module.layouts[inner].size, "the elements of `{}` overlap", name());
                // The host answers for any other length.
                let count = if let Length::Fixed(count) = length { count } else { 1 };
                require!(count.checked_mul(stride).is_some(), "{}", too_large());
                each.repeated(count, stride).ok_or_else(bad_stride)?
            }
            (TypeKind::Struct(id), LayoutShape::Struct(placed)) if placed.len() == types.structs[id].members.len() => {
                if let Some((last, others)) = placed.split_last().filter(|_| ends_in_runtime_array(types, ty)) {
                    let is_last = others.iter().all(|other| other.offset < last.offset);
                    require!(is_last, "the runtime array of `{}` lies over another member", name());
                }
                let (mut spans, mut align) = (Vec::with_capacity(placed.len()), 1);
                for (member, placed) in types.structs[id].members.iter().zip(placed) {
                    let own = self.layout(module, member.ty, placed.layout)?;
                    require!(placed.offset.is_multiple_of(own.align), "a member of `{}` is misaligned", name());
                    require!(placed.offset <= layout.size, "a member of `{}` starts past its size", name());
                    let start = u64::from(placed.offset);
                    spans.push((start, start.saturating_add(own.bytes)));
                    align = align.max(own.align);
                }
                spans.compact_sort();
                require!(spans.is_sorted_by(|one, next| one.1 <= next.0), "the members of `{}` overlap", name());
                Footprint { bytes: spans.last().map_or(0, |last| last.1), align }
            }
            _ => return Err(format!("the layout does not have the shape of `{}`", name())),
        };
        require!(footprint.bytes >> 32 == 0, "{}", too_large());
        self.layouts.insert((ty, id), footprint);
        Ok(footprint)
    }
}
