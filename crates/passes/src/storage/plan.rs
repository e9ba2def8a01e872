//! Finds types that a target's rules lay out as wanted.
//!
//! A value is stored whole if some type puts its scalars in the right places, and is neither too strictly aligned nor
//! too large for where it lies. If none does, its parts are spread over several members of the enclosing struct.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Span, limits};
use shadewright_interface::Rules;
use shadewright_ir::{
    Layout, LayoutId, LayoutShape, Length, Major, Member, MemberLayout, Module, Scalar, Struct, StructId, Type,
};

use super::source::{Shape, Source, bytes, members_of, transposed};
use super::{BufferRules, Declared, Majors, Offsets, Stored, Way};
use crate::globals::{full_precision, spell};

const ROW: u32 = 16;
/// No alignment is stricter.
const ANY_ALIGN: u32 = 64;
/// An array with more scalars is not spread.
const SPREAD_SCALARS: u64 = 64;

/// The strictest alignment, up to `align`, that an offset has.
fn align_at(offset: u32, align: u32) -> u32 {
    1 << (offset | align).trailing_zeros()
}

/// What a value's surroundings allow it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setting {
    align: u32,
    /// That which every matrix must have.
    major: Option<Major>,
}

/// What makes two uses of a struct one type in the target: its size and the offset and majorness of each member.
type Placement = (u32, Vec<(u32, Option<Major>)>);

/// What holds for all buffers of a module.
#[derive(Default)]
pub(super) struct Planner {
    /// Of the structs that keep their types, with the members as they are to be declared.
    placements: FxHashMap<StructId, (Placement, Vec<Member>)>,
    /// The new structs, by the type that they store, their layout and the types of their members.
    made: FxHashMap<(Type, LayoutId, Vec<Type>), Type>,
    planned: FxHashMap<(Search, Source, Setting, Option<u32>), Option<Stored>>,
    majors: FxHashMap<LayoutId, Option<Major>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Search {
    target: BufferRules,
    rules: Rules,
    /// Whether new types may be made.
    may_change: bool,
}

impl Planner {
    /// Brings up to date what the members of unchanged structs state of their layout.
    pub(super) fn restate_members(self, module: &mut Module) {
        self.placements.into_iter().for_each(|(id, (_, members))| module.types.structs[id].members = members);
    }

    /// The block as it is, if one of the target's rules gives its layout.
    pub(super) fn native(&mut self, module: &mut Module, declared: &Declared, target: BufferRules) -> Option<Stored> {
        self.search(module, declared, target, false)
    }

    pub(super) fn block(&mut self, module: &mut Module, declared: &Declared, target: BufferRules) -> Option<Stored> {
        self.native(module, declared, target).or_else(|| self.search(module, declared, target, true))
    }

    fn search(
        &mut self,
        module: &mut Module,
        block: &Declared,
        target: BufferRules,
        may_change: bool,
    ) -> Option<Stored> {
        let source = Source::new(module, block.block, block.layout);
        let major = (target.majors == Majors::Nowhere).then_some(Major::Column);
        target.choices.iter().find_map(|&rules| {
            let search = Search { target, rules, may_change };
            Fitter { module, planner: self, search }.structure(source, Setting { align: ANY_ALIGN, major }, None)
        })
    }
}

struct Fitter<'a> {
    module: &'a mut Module,
    planner: &'a mut Planner,
    search: Search,
}

/// A struct that is being filled, in order of offset.
struct Draft {
    is_block: bool,
    members: Vec<Member>,
    places: Vec<MemberLayout>,
    /// Where the last member's bytes end, and where the next may start.
    size: u32,
    end: u32,
    align: u32,
    /// What the names of padding start with.
    prefix: String,
}

impl Fitter<'_> {
    fn stored(&mut self, ty: Type, layout: Layout, way: impl Into<Rc<Way>>) -> Option<Stored> {
        let way = way.into();
        let is_allowed = self.search.may_change || matches!(*way, Way::Same);
        is_allowed.then(|| Stored { ty, layout: self.module.layouts.intern(layout), way })
    }

    /// One type for the value, if there is any. An element of an array comes with the stride that it should have.
    fn whole(&mut self, source: Source, setting: Setting, stride: Option<u32>) -> Option<Stored> {
        let stored = match source.shape {
            Shape::Plain => self.plain(source.ty),
            Shape::Matrix(stride, major) => self.matrix(source, stride, major, setting),
            Shape::Array(stride, _) => self.array(source, stride, self.module.types.as_array(source.ty)?.1, setting),
            Shape::Struct(_) => self.structure(source, setting, stride),
        };
        stored.filter(|stored| self.least_align(stored) <= setting.align)
    }

    fn plain(&mut self, ty: Type) -> Option<Stored> {
        let (scalar, lanes) = ty.component().map_or((Scalar::U64, 1), |scalar| (scalar, ty.rows()));
        let (size, align) = (bytes(ty), self.search.rules.vector_align(scalar, lanes));
        let layout = Layout { size, padded_size: size, align, shape: LayoutShape::Plain };
        if scalar == Scalar::Bool && !self.search.target.has_bool {
            return self.stored(ty.with_component(Scalar::U32), layout, Way::Bool);
        }
        self.stored(ty, layout, Way::Same)
    }

    /// The layout of `count` parts, if they come at this stride by themselves.
    fn repeated(&self, part: LayoutId, count: u32, stride: u32, shape: LayoutShape) -> Option<Layout> {
        let (rules, part) = (self.search.rules, &self.module.layouts[part]);
        let align = rules.aggregate_align(part.align);
        let padded_size = stride.checked_mul(count).filter(|_| part.padded_size.next_multiple_of(align) == stride)?;
        let tail = if rules.fills_tails() && count > 0 { stride - part.size } else { 0 };
        Some(Layout { size: padded_size - tail, padded_size, align, shape })
    }

    fn matrix(&mut self, source: Source, stride: u32, major: Major, setting: Setting) -> Option<Stored> {
        let columns = if major == Major::Row { source.transposed(stride) } else { source };
        let said = setting.major.unwrap_or(major);
        let column = self.plain(columns.ty.column())?;
        let native =
            self.repeated(column.layout, columns.ty.columns(), stride, LayoutShape::Matrix { stride, major: said });
        match native.filter(|layout| layout.align <= setting.align && matches!(*column.way, Way::Same)) {
            Some(layout) if said == major => self.stored(source.ty, layout, Way::Same),
            Some(layout) => self.stored(transposed(source.ty), layout, Way::Transposed(column.way)),
            None if self.search.may_change => {
                let stored = self.array(columns, stride, Length::Fixed(columns.ty.columns()), setting)?;
                Some(if major == Major::Row {
                    Stored { way: Way::Transposed(stored.way).into(), ..stored }
                } else {
                    stored
                })
            }
            None => None,
        }
    }

    /// Of an array, or of the columns of a matrix.
    fn array(&mut self, source: Source, stride: u32, length: Length, setting: Setting) -> Option<Stored> {
        if self.search.target.demands_rows && !stride.is_multiple_of(ROW) {
            return None;
        }
        let (part, count) = (source.part(self.module, 0).0, self.module.default_length(length).unwrap_or(0));
        let setting = Setting { align: align_at(stride, setting.align), ..setting };
        let repeat = |this: &Self, element: Stored| {
            let shape = LayoutShape::Array { stride, element: element.layout };
            Some((this.repeated(element.layout, count, stride, shape)?, element))
        };
        let bare = self.whole(part, setting, Some(stride)).and_then(|element| repeat(self, element));
        let (layout, element) =
            bare.or_else(|| self.structure(part, setting, Some(stride)).and_then(|it| repeat(self, it)))?;
        let ty = self.module.types.array(element.ty, length);
        let way =
            if ty == source.ty && matches!(*element.way, Way::Same) { Way::Same } else { Way::Elements(element.way) };
        self.stored(ty, layout, way)
    }

    fn is_row_bound(&self, stored: &Stored) -> bool {
        self.search.target.demands_rows && self.module.types.depth(stored.ty) > 0
    }

    fn least_align(&self, stored: &Stored) -> u32 {
        self.module.layouts[stored.layout].align.max(if self.is_row_bound(stored) { ROW } else { 1 })
    }

    /// The bytes in which nothing else may lie.
    fn extent(&self, stored: &Stored) -> u64 {
        let extent = self.search.rules.extent(&self.module.layouts[stored.layout]);
        if self.is_row_bound(stored) { extent.next_multiple_of(ROW.into()) } else { extent }
    }

    /// Where a member lands if the one before it ends at `end`.
    fn landing(&self, stored: &Stored, end: u32) -> u64 {
        let Layout { size, align, .. } = self.module.layouts[stored.layout];
        let offset = u64::from(end).next_multiple_of(align.into());
        let straddles = self.search.rules.packs_rows() && stored.ty.is_vector() && offset % 16 + u64::from(size) > 16;
        if straddles { offset.next_multiple_of(ROW.into()) } else { offset }
    }

    /// A struct that holds the members of a struct, or else the value.
    fn structure(&mut self, source: Source, setting: Setting, stride: Option<u32>) -> Option<Stored> {
        let key = (self.search, source, setting, stride);
        if let Some(known) = self.planner.planned.get(&key) {
            return known.clone();
        }
        let stored = self.new_structure(source, setting, stride);
        self.planner.planned.insert(key, stored.clone());
        stored
    }

    fn new_structure(&mut self, source: Source, setting: Setting, stride: Option<u32>) -> Option<Stored> {
        let (id, align) = (self.module.types.as_struct(source.ty), self.search.rules.aggregate_align(1));
        if align > setting.align || (id.is_none() && !self.search.may_change) {
            return None;
        }
        let old = id.map(|id| &self.module.types.structs[id]);
        let (name, is_block) = old.map_or((None, false), |old| (old.name, old.is_block));
        let span = old.map_or(Span::NONE, |old| old.span);
        let prefix = if is_block && name.is_some() { format!("{}_", spell(self.module, name)) } else { String::new() };
        let mut draft = Draft { is_block, members: Vec::new(), places: Vec::new(), size: 0, end: 0, align, prefix };
        let room = stride.unwrap_or(u32::MAX);
        let way = if id.is_some() {
            self.spread(&mut draft, source, None, 0..room, setting)?
        } else {
            let value = Member::new(Some(self.module.names.intern("value")), span, source.ty);
            self.place(&mut draft, source, &Member { flags: full_precision(self.module), ..value }, 0..room, setting)?
        };
        // In some targets, an empty struct takes up room.
        if draft.members.is_empty() && !is_block {
            return None;
        }
        let layout = self.close(&mut draft, source, stride)?;
        if id.is_some_and(|id| self.stays(id, &way, &draft, layout.padded_size)) {
            return self.stored(source.ty, layout, Way::Same);
        }
        if !self.search.may_change || draft.members.len() > limits::MEMBERS {
            return None;
        }
        let name = if is_block { name } else { Some(self.module.names.intern(&self.struct_name(source))) };
        self.make_names_differ(&mut draft.members);
        let key =
            (source.ty, self.module.layouts.intern(layout.clone()), draft.members.iter().map(|it| it.ty).collect());
        let definition = Struct { name, span, is_block, members: draft.members };
        let ty = *self.planner.made.entry(key).or_insert_with(|| self.module.types.add_struct(definition));
        self.stored(ty, layout, way)
    }

    /// Gives a struct the size that it needs.
    fn close(&mut self, draft: &mut Draft, source: Source, stride: Option<u32>) -> Option<Layout> {
        let states_size = self.search.target.offsets == Offsets::Everywhere;
        let own = match source.shape {
            Shape::Struct(layout) if states_size && !draft.is_block => self.module.layouts[layout].padded_size,
            _ => 0,
        };
        let mut padded_size = draft.size.max(stride.unwrap_or(own)).checked_next_multiple_of(draft.align)?;
        if !states_size && draft.size.next_multiple_of(draft.align) < padded_size {
            self.pad(draft, padded_size)?;
            padded_size = draft.size.checked_next_multiple_of(draft.align)?;
        }
        let shape = LayoutShape::Struct(draft.places.clone());
        Some(Layout { size: draft.size, padded_size, align: draft.align, shape })
    }

    /// Whether a struct can keep its type.
    fn stays(&mut self, id: StructId, way: &Way, draft: &Draft, size: u32) -> bool {
        let Way::Spread(ways) = way else { return false };
        let is_in_place = |(at, way): (u32, &Rc<Way>)| matches!(&**way, Way::Member(to, way) if *to == at && matches!(**way, Way::Same));
        if ways.len() != draft.members.len() || !(0..).zip(ways).all(is_in_place) {
            return false;
        }
        let states_sizes = u32::from(self.search.target.offsets == Offsets::Everywhere);
        let members = draft.places.iter().zip(&draft.members).map(|(at, it)| (at.offset * states_sizes, it.major));
        let placement: Placement = (size * states_sizes, members.collect());
        self.planner.placements.entry(id).or_insert_with(|| (placement.clone(), draft.members.clone())).0 == placement
    }

    /// Adds the members for a value that starts at the start of `room` and must end within it.
    fn place(
        &mut self,
        draft: &mut Draft,
        source: Source,
        like: &Member,
        room: Room,
        setting: Setting,
    ) -> Option<Rc<Way>> {
        let here = Setting { align: align_at(room.start, setting.align), ..setting };
        let fits = |this: &Self, stored: &Stored| {
            let is_inside = u64::from(room.start) + this.extent(stored) <= room.end.into();
            is_inside && this.landing(stored, room.start) == room.start.into()
        };
        match self.whole(source, here, None).filter(|stored| fits(self, stored)) {
            Some(stored) => {
                let is_stated = match self.search.target.offsets {
                    Offsets::Nowhere => false,
                    Offsets::InBlock => draft.is_block,
                    Offsets::Everywhere => !draft.members.is_empty(),
                };
                if !is_stated && self.landing(&stored, draft.end) != room.start.into() {
                    self.pad(draft, room.start)?;
                }
                self.add(draft, like, &stored, room.start)?;
                Some(Way::Member(draft.members.len() as u32 - 1, stored.way).into())
            }
            None if self.search.may_change => self.spread(draft, source, Some(like), room, setting),
            None => None,
        }
    }

    fn add(&mut self, draft: &mut Draft, like: &Member, stored: &Stored, offset: u32) -> Option<()> {
        let is_own =
            self.search.target.majors == Majors::Everywhere && self.module.types.innermost(stored.ty).is_matrix();
        let major = if is_own { self.first_major(stored.layout) } else { None };
        draft.members.push(Member { ty: stored.ty, offset: None, align: None, size: None, major, ..like.clone() });
        draft.places.push(MemberLayout { offset, layout: stored.layout });
        let layout = &self.module.layouts[stored.layout];
        let is_free = offset >= draft.end;
        draft.size = u32::try_from(u64::from(offset) + self.search.rules.extent(layout)).ok()?;
        draft.end = u32::try_from(u64::from(offset) + self.extent(stored)).ok()?;
        draft.align = draft.align.max(layout.align);
        is_free.then_some(())
    }

    /// Adds the members for each part of a value. `outer` is the member that it would have been.
    fn spread(
        &mut self,
        draft: &mut Draft,
        source: Source,
        outer: Option<&Member>,
        room: Room,
        setting: Setting,
    ) -> Option<Rc<Way>> {
        if let Shape::Matrix(stride, Major::Row) = source.shape {
            return Some(Way::Transposed(self.spread(draft, source.transposed(stride), outer, room, setting)?).into());
        }
        let types = &self.module.types;
        let is_short = types.as_array(source.ty).is_none() || types.scalar_count(source.ty) <= SPREAD_SCALARS;
        let count = types.part_count(source.ty).filter(|_| is_short && draft.members.len() <= limits::MEMBERS)?;
        let mut parts: Vec<_> = (0..count).map(|index| (index, source.part(self.module, index))).collect();
        parts.compact_sort_by_key(|&(_, (_, offset))| offset);
        let mut ways = Vec::new();
        for (at, &(index, (part, offset))) in parts.iter().enumerate() {
            let next = parts.get(at + 1).map_or(room.end, |&(_, (_, offset))| room.start.saturating_add(offset));
            let mut setting = setting;
            if outer.is_none() && draft.is_block && self.search.target.majors == Majors::InBlock {
                let Shape::Struct(layout) = source.shape else { return None };
                setting.major = self.first_major(members_of(self.module, layout)[index as usize].layout);
            }
            let like = self.part_member(source.ty, index, outer);
            ways.push((index, self.place(draft, part, &like, room.start.checked_add(offset)?..next, setting)?));
        }
        ways.compact_sort_by_key(|&(index, _)| index);
        Some(Way::Spread(ways.into_iter().map(|(_, way)| way).collect()).into())
    }

    /// Fills the gap up to `offset`.
    fn pad(&mut self, draft: &mut Draft, offset: u32) -> Option<()> {
        let has_rows = self.search.rules.aggregate_align(1) == ROW || self.search.target.demands_rows;
        let units = [Type::vector(Scalar::U32, 4), Type::U32, Type::scalar(Scalar::F16), Type::scalar(Scalar::U8)];
        while draft.end < offset && self.search.may_change {
            let (unit, start) = units[usize::from(!has_rows)..].iter().find_map(|&unit| {
                let start = draft.end.checked_next_multiple_of(bytes(unit))?;
                (offset.checked_sub(start)? >= bytes(unit)).then_some((unit, start))
            })?;
            let (mut stored, stride) = (self.plain(unit)?, bytes(unit));
            let count = (offset - start) / stride;
            let is_array = if has_rows { unit.is_vector() && count > 1 } else { count > 3 };
            if is_array {
                let shape = LayoutShape::Array { stride, element: stored.layout };
                let layout = self.repeated(stored.layout, count, stride, shape)?;
                let ty = self.module.types.array(unit, Length::Fixed(count));
                stored = self.stored(ty, layout, Way::Same)?;
            }
            let name = self.module.names.intern(&format!("{}pad{start}", draft.prefix));
            let like = Member { flags: full_precision(self.module), ..Member::new(Some(name), Span::NONE, stored.ty) };
            self.add(draft, &like, &stored, start)?;
        }
        (draft.end == offset).then_some(())
    }

    fn first_major(&mut self, layout: LayoutId) -> Option<Major> {
        match self.module.layouts[layout].shape {
            LayoutShape::Plain => None,
            LayoutShape::Matrix { major, .. } => Some(major),
            LayoutShape::Array { element, .. } => self.first_major(element),
            LayoutShape::Struct(_) if let Some(&known) = self.planner.majors.get(&layout) => known,
            LayoutShape::Struct(ref members) => {
                let found = members.clone().into_iter().find_map(|member| self.first_major(member.layout));
                self.planner.majors.insert(layout, found);
                found
            }
        }
    }

    /// The member that stands for a part of a value: `position_x`, `weights_2`, `light_color`.
    fn part_member(&mut self, ty: Type, index: u32, outer: Option<&Member>) -> Member {
        let module = &mut *self.module;
        let own = module.types.as_struct(ty).map(|id| module.types.structs[id].members[index as usize].clone());
        let Some(outer) = outer else { return own.unwrap_or_else(|| Member::new(None, Span::NONE, ty)) };
        let suffix = match own.as_ref().and_then(|own| own.name) {
            Some(name) => module.names[name].to_owned(),
            None if ty.is_vector() => "xyzw"[index as usize..][..1].to_owned(),
            None => index.to_string(),
        };
        let name = Some(module.names.intern(&format!("{}_{suffix}", spell(module, outer.name))));
        let flags = own.map_or(outer.flags, |own| own.flags | (outer.flags - outer.flags.precision()));
        Member { name, flags, ..outer.clone() }
    }

    fn struct_name(&self, source: Source) -> String {
        match (self.module.types.as_struct(source.ty), source.ty.component()) {
            (Some(id), _) => format!("{}_stored", spell(self.module, self.module.types.structs[id].name)),
            (_, Some(scalar)) if source.ty.is_scalar() => format!("Stored_{}", scalar.name()),
            (_, Some(scalar)) if source.ty.is_vector() => format!("Stored_{}x{}", scalar.name(), source.ty.rows()),
            _ => "Stored".into(),
        }
    }

    fn make_names_differ(&mut self, members: &mut [Member]) {
        let mut seen = FxHashSet::default();
        for (at, name) in members.iter_mut().enumerate().filter_map(|(at, it)| Some((at, it.name.as_mut()?))) {
            while !seen.insert(*name) {
                *name = self.module.names.intern(&format!("{}_{at}", &self.module.names[*name]));
            }
        }
    }
}

type Room = std::ops::Range<u32>;
