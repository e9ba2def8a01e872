//! Stores matrices of integers and `bool` as arrays of their columns or rows, whichever lie together.

use rustc_hash::FxHashMap;
use shadewright_ir::{Layout, LayoutId, LayoutShape, Length, Major, Module, Type};

use super::source::transposed;
use super::{Stored, Way, declared_buffers, traffic};
use crate::rewrite::TooLarge;

pub(crate) fn store_matrices_as_vectors(module: &mut Module, is_lacked: fn(Type) -> bool) -> Result<(), TooLarge> {
    let (buffers, mut changer) = (declared_buffers(module), Changer { module, is_lacked, known: FxHashMap::default() });
    let changes = buffers.into_iter().map(|it| (it, changer.change(it.block, it.layout))).collect();
    traffic::reroute(module, changes)
}

struct Changer<'a> {
    module: &'a mut Module,
    is_lacked: fn(Type) -> bool,
    known: FxHashMap<(Type, LayoutId), Stored>,
}

impl Changer<'_> {
    fn change(&mut self, ty: Type, layout: LayoutId) -> Stored {
        if let Some(known) = self.known.get(&(ty, layout)) {
            return known.clone();
        }
        let old = self.module.layouts[layout].clone();
        let stored = match self.changed_parts(ty, &old) {
            Some((ty, shape, way)) => {
                Stored { ty, layout: self.module.layouts.intern(Layout { shape, ..old }), way: way.into() }
            }
            None => Stored { ty, layout, way: Way::Same.into() },
        };
        self.known.insert((ty, layout), stored.clone());
        stored
    }

    fn changed_parts(&mut self, ty: Type, old: &Layout) -> Option<(Type, LayoutShape, Way)> {
        match old.shape {
            LayoutShape::Matrix { stride, major } if (self.is_lacked)(ty) => {
                let columns = if major == Major::Row { transposed(ty) } else { ty };
                let lane = ty.component()?.bits() / 8;
                let size = lane * columns.rows();
                let vector = Layout { size, padded_size: size, align: lane, shape: LayoutShape::Plain };
                let shape = LayoutShape::Array { stride, element: self.module.layouts.intern(vector) };
                let way = Way::Elements(Way::Same.into());
                let way = if major == Major::Row { Way::Transposed(way.into()) } else { way };
                Some((self.module.types.array(columns.column(), Length::Fixed(columns.columns())), shape, way))
            }
            LayoutShape::Array { stride, element } => {
                let (part, length) = self.module.types.as_array(ty)?;
                let Stored { ty, layout: element, way } =
                    Some(self.change(part, element)).filter(|it| it.ty != part)?;
                Some((self.module.types.array(ty, length), LayoutShape::Array { stride, element }, Way::Elements(way)))
            }
            LayoutShape::Struct(ref places) => {
                let mut definition = self.module.types.structs[self.module.types.as_struct(ty)?].clone();
                let (mut places, mut ways, mut is_changed) = (places.clone(), Vec::new(), false);
                for (member, place) in definition.members.iter_mut().zip(&mut places) {
                    let stored = self.change(member.ty, place.layout);
                    is_changed |= stored.ty != member.ty;
                    (member.ty, place.layout) = (stored.ty, stored.layout);
                    ways.push(Way::Member(ways.len() as u32, stored.way).into());
                }
                is_changed
                    .then(|| (self.module.types.add_struct(definition), LayoutShape::Struct(places), Way::Spread(ways)))
            }
            _ => None,
        }
    }
}
