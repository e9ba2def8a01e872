//! Compares the types and layouts of two modules.

use rustc_hash::FxHashMap;
use shadewright_base::CompactSort;
use shadewright_ir::{LayoutId, LayoutShape, Member, Module, Type, TypeKind};

/// A type of one of the modules, with its layout if it is in a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Side {
    pub(super) ty: Type,
    pub(super) layout: Option<LayoutId>,
}

impl Side {
    pub(super) fn plain(ty: Type) -> Self {
        Self { ty, layout: None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) member: &'a Member,
    pub(super) offset: u32,
    /// Past its last byte.
    end: u64,
    side: Side,
}

/// The first members, one of each module, that give the same bytes two meanings or one name two places.
pub(super) type Clash<'a> = Option<(Field<'a>, Field<'a>)>;

pub(super) struct Comparer<'a> {
    modules: [&'a Module; 2],
    /// Each pair of structs is compared once, however often it is nested.
    sameness: FxHashMap<(Side, Side, bool), bool>,
    clashes: FxHashMap<(Side, Side), Clash<'a>>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(first: &'a Module, second: &'a Module) -> Self {
        Self { modules: [first, second], sameness: FxHashMap::default(), clashes: FxHashMap::default() }
    }

    /// Whether both have the same parts in the same places, whatever they are called.
    pub(super) fn is_same_type(&mut self, a: Side, b: Side) -> bool {
        self.is_same(a, b, false)
    }

    /// Whether their structs and members have the same names too, as OpenGL needs of a uniform in two stages.
    pub(super) fn is_identical(&mut self, a: Side, b: Side) -> bool {
        self.is_same(a, b, true)
    }

    fn is_same(&mut self, a: Side, b: Side, with_names: bool) -> bool {
        if let Some(&known) = self.sameness.get(&(a, b, with_names)) {
            return known;
        }
        let [first, second] = self.modules;
        let suits =
            |a: Option<_>, b: Option<_>| !with_names || a.map(|it| &first.names[it]) == b.map(|it| &second.names[it]);
        let is_same = match (first.types.kind(a.ty), second.types.kind(b.ty)) {
            (TypeKind::Struct(x), TypeKind::Struct(y)) => {
                let (xs, ys) = (fields(first, a), fields(second, b));
                let is_alike = |(x, y): (&Field<'_>, &Field<'_>)| {
                    x.offset == y.offset
                        && suits(x.member.name, y.member.name)
                        && self.is_same(x.side, y.side, with_names)
                };
                suits(first.types.structs[x].name, second.types.structs[y].name)
                    && xs.len() == ys.len()
                    && xs.iter().zip(&ys).all(is_alike)
            }
            (TypeKind::Array { length: x, .. }, TypeKind::Array { length: y, .. }) => {
                let ((a, step), (b, other_step)) = (element(first, a), element(second, b));
                first.default_length(x) == second.default_length(y)
                    && step == other_step
                    && self.is_same(a, b, with_names)
            }
            _ => self.is_same_leaf(a, b),
        };
        *self.sameness.entry((a, b, with_names)).or_insert(is_same)
    }

    fn is_same_leaf(&self, a: Side, b: Side) -> bool {
        let [first, second] = self.modules;
        match (first.types.kind(a.ty), second.types.kind(b.ty)) {
            (TypeKind::Reference(_), TypeKind::Reference(_)) => true,
            (TypeKind::Struct(_) | TypeKind::Array { .. }, _) => false,
            (x, y) => {
                x == y && a.layout.map(|it| &first.layouts[it].shape) == b.layout.map(|it| &second.layouts[it].shape)
            }
        }
    }

    /// Compares two views of one buffer. Either may leave members out, or have shorter arrays.
    pub(super) fn clash(&mut self, a: Side, b: Side) -> Clash<'a> {
        if let Some(&known) = self.clashes.get(&(a, b)) {
            return known;
        }
        let [first, second] = self.modules;
        let (xs, ys) = (unwrapped_fields(first, a), unwrapped_fields(second, b));
        let named: FxHashMap<&str, Field<'a>> =
            xs.iter().filter_map(|x| Some((&first.names[x.member.name?], *x))).collect();
        let mut clash = None;
        for &y in &ys {
            let overlapping = xs[xs.partition_point(|x| x.end <= y.offset.into())..]
                .iter()
                .take_while(|x| u64::from(x.offset) < y.end);
            let namesake = y.member.name.and_then(|name| named.get(&second.names[name]));
            clash = namesake.into_iter().chain(overlapping).find_map(|&x| self.member_clash(x, y));
            if clash.is_some() {
                break;
            }
        }
        *self.clashes.entry((a, b)).or_insert(clash)
    }

    fn member_clash(&mut self, x: Field<'a>, y: Field<'a>) -> Clash<'a> {
        let ([first, second], mut a, mut b) = (self.modules, x.side, y.side);
        let mut is_in_step = x.offset == y.offset;
        while first.types.as_array(a.ty).is_some() && second.types.as_array(b.ty).is_some() {
            let ((inner, step), (other_inner, other_step)) = (element(first, a), element(second, b));
            (a, b, is_in_step) = (inner, other_inner, is_in_step && step == other_step);
        }
        match first.types.as_struct(a.ty).and(second.types.as_struct(b.ty)) {
            Some(_) if is_in_step => self.clash(a, b),
            None if is_in_step && self.is_same_leaf(a, b) => None,
            _ => Some((x, y)),
        }
    }
}

/// An array's element, and its stride.
fn element(module: &Module, array: Side) -> (Side, Option<u32>) {
    let ty = module.types.part(array.ty, 0).unwrap_or(array.ty);
    match array.layout.map(|layout| &module.layouts[layout].shape) {
        Some(&LayoutShape::Array { stride, element }) => (Side { ty, layout: Some(element) }, Some(stride)),
        // A resource's layout is that of its block, below any arrays.
        _ => (Side { ty, ..array }, None),
    }
}

fn fields(module: &Module, of: Side) -> Vec<Field<'_>> {
    let members = module.types.as_struct(of.ty).map_or(&[][..], |id| &module.types.structs[id].members);
    let places = match of.layout.map(|layout| &module.layouts[layout].shape) {
        Some(LayoutShape::Struct(places)) => &places[..],
        _ => &[],
    };
    let field = |(index, member): (usize, _)| {
        let (member, place): (&Member, _) = (member, places.get(index));
        let (offset, layout) = (place.map_or(0, |place| place.offset), place.map(|place| place.layout));
        let is_endless =
            module.types.as_array(member.ty).is_some_and(|(_, length)| module.default_length(length).is_none());
        let size = layout.map_or(0, |layout| module.layouts[layout].size);
        let end = if is_endless { u64::MAX } else { u64::from(offset) + u64::from(size) };
        Field { member, offset, end, side: Side { ty: member.ty, layout } }
    };
    members.iter().enumerate().map(field).collect()
}

/// In order of their offsets. A block that only holds a struct, as HLSL's often do, has that struct's.
fn unwrapped_fields(module: &Module, of: Side) -> Vec<Field<'_>> {
    let mut fields = fields(module, of);
    while let [Field { offset: 0, side, .. }] = fields[..]
        && module.types.as_struct(side.ty).is_some()
    {
        fields = self::fields(module, side);
    }
    fields.compact_sort_by_key(|field| field.offset);
    fields
}
