//! Which kind of buffer keeps each block's bytes where they are.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Global, GlobalId, LayoutId, LayoutShape, Length, Major, Module, Space, StructId, Type};

/// Direct3D 11 allows no larger element in a structured buffer.
const LARGEST_ELEMENT: u32 = 2048;
const ROW: u64 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// It is no buffer, or no constant buffer can have its layout.
    #[default]
    None,
    /// `ConstantBuffer<T>`.
    Constants,
    /// A `cbuffer`, whose members are globals. They state their offsets if packing would give others.
    Members {
        has_offsets: bool,
    },
    Structured,
    Bytes,
}

pub(crate) struct Buffers {
    shapes: IdVec<GlobalId, Shape>,
    /// Of the members that are matrices, or arrays of them, in some buffer.
    majors: FxHashMap<(StructId, usize), Major>,
}

impl Buffers {
    pub(crate) fn of(module: &Module) -> Self {
        let mut shapes = IdVec::filled(Shape::None, module.globals.len());
        let mut packer = Packer { module, majors: FxHashMap::default(), known: FxHashMap::default(), has_rows: true };
        // Where two buffers disagree on a struct's matrices, storage gives way, since it can be bytes.
        for (id, global) in
            module.globals.entries().filter(|it| matches!(it.1.space, Space::Uniform | Space::PushConstant))
        {
            shapes[id] = packer.constants(global).unwrap_or(Shape::None);
        }
        packer.has_rows = false;
        for (id, global) in module.globals.entries().filter(|(_, global)| global.space == Space::Storage) {
            shapes[id] = packer.structured(global).unwrap_or(Shape::Bytes);
        }
        Self { shapes, majors: packer.majors }
    }

    pub(crate) fn shape(&self, id: GlobalId) -> Shape {
        self.shapes.get(id).copied().unwrap_or_default()
    }

    pub(crate) fn major(&self, owner: StructId, member: usize) -> Option<Major> {
        self.majors.get(&(owner, member)).copied()
    }
}

/// What HLSL makes of a type.
#[derive(Clone, Copy)]
struct Packed {
    size: u64,
    align: u64,
}

struct Packer<'a> {
    module: &'a Module,
    majors: FxHashMap<(StructId, usize), Major>,
    known: FxHashMap<(StructId, LayoutId, bool), Option<Packed>>,
    /// Whether it packs a constant buffer, which has rows of 16 bytes, and not a structured one.
    has_rows: bool,
}

impl Packer<'_> {
    fn constants(&mut self, global: &Global) -> Option<Shape> {
        let block = self.module.types.innermost(global.ty);
        let (id, layout) = (self.module.types.as_struct(block)?, global.layout?);
        let is_natural = self.structure(id, layout, false).is_some();
        if global.ty != block {
            return is_natural.then_some(Shape::Constants);
        }
        (is_natural || self.structure(id, layout, true).is_some())
            .then_some(Shape::Members { has_offsets: !is_natural })
    }

    fn structured(&mut self, global: &Global) -> Option<Shape> {
        let (module, types) = (self.module, &self.module.types);
        let [member] = &types.structs[types.as_struct(types.innermost(global.ty))?].members[..] else { return None };
        let (Some((element, Length::Runtime)), LayoutShape::Struct(places)) =
            (types.as_array(member.ty), &module.layouts[global.layout?].shape)
        else {
            return None;
        };
        let LayoutShape::Array { stride, .. } = module.layouts[places[0].layout].shape else { return None };
        // Only a member can say how its matrices lie.
        let can_be_element = !element.is_matrix() && types.as_array(element).is_none() && stride <= LARGEST_ELEMENT;
        (can_be_element && places[0].offset == 0).then_some(())?;
        self.pack(member.ty, places[0].layout).map(|_| Shape::Structured)
    }

    /// `None` if HLSL would put some part elsewhere than the layout does.
    fn pack(&mut self, ty: Type, layout: LayoutId) -> Option<Packed> {
        let module = self.module;
        let lanes = |count: u32| {
            let align = u64::from(ty.component()?.bits() / 8);
            Some(Packed { size: align * u64::from(count), align })
        };
        let (part, count, stride) = match module.layouts[layout].shape {
            LayoutShape::Plain => return lanes(ty.rows()),
            LayoutShape::Matrix { stride, major: Major::Column } => (lanes(ty.rows())?, ty.columns(), stride),
            LayoutShape::Matrix { stride, major: Major::Row } => (lanes(ty.columns())?, ty.rows(), stride),
            LayoutShape::Array { stride, element } => {
                let (part, length) = module.types.as_array(ty)?;
                (self.pack(part, element)?, module.default_length(length).unwrap_or(1), stride)
            }
            LayoutShape::Struct(_) => {
                let key = (module.types.as_struct(ty)?, layout, self.has_rows);
                let packed = self.known.get(&key).copied().unwrap_or_else(|| self.structure(key.0, layout, false));
                self.known.insert(key, packed);
                return packed;
            }
        };
        let (align, stride) = (if self.has_rows { ROW } else { part.align }, u64::from(stride));
        let size = stride * u64::from(count.max(1) - 1) + part.size;
        (stride == part.size.next_multiple_of(align)).then_some(Packed { size, align })
    }

    fn structure(&mut self, id: StructId, layout: LayoutId, has_offsets: bool) -> Option<Packed> {
        let module = self.module;
        let LayoutShape::Struct(places) = &module.layouts[layout].shape else { return None };
        let mut whole = Packed { size: 0, align: if self.has_rows { ROW } else { 1 } };
        for (index, (member, place)) in module.types.structs[id].members.iter().zip(places).enumerate() {
            let (part, offset) = (self.pack(member.ty, place.layout)?, u64::from(place.offset));
            let mut start = if has_offsets { offset } else { whole.size }.next_multiple_of(part.align);
            if self.has_rows && start % ROW + part.size > ROW {
                start = start.next_multiple_of(ROW);
            }
            let agrees = |major| *self.majors.entry((id, index)).or_insert(major) == major;
            let is_sayable = !has_offsets || offset % 4 == 0;
            (start == offset && is_sayable && major_of(module, place.layout).is_none_or(agrees)).then_some(())?;
            whole = Packed { size: start + part.size, align: whole.align.max(part.align) };
        }
        Some(if self.has_rows { whole } else { Packed { size: whole.size.next_multiple_of(whole.align), ..whole } })
    }
}

fn major_of(module: &Module, layout: LayoutId) -> Option<Major> {
    match module.layouts[layout].shape {
        LayoutShape::Matrix { major, .. } => Some(major),
        LayoutShape::Array { element, .. } => major_of(module, element),
        _ => None,
    }
}
