//! Decides the members of an entry point's blocks, and where each part of each variable travels in them.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Diagnostics, Symbol};
use shadewright_ir::{Builtin, Global, GlobalId, Io, Length, Member, Module, Space, Stage, Struct, Type};
use smallvec::SmallVec;

use super::blocks::{parts, per_vertex, width};
use super::{Carry, Touches};

/// A part of a variable that travels whole: usually a scalar or vector.
pub(super) struct Leaf {
    /// From the variable, or from its element for one vertex.
    pub path: SmallVec<[u32; 4]>,
    pub ty: Type,
    /// Its index in [`Gathered::homes`].
    pub home: usize,
    /// The first of the home's components that it takes.
    pub lane: u32,
}

pub(super) struct Variable {
    pub id: GlobalId,
    pub is_per_vertex: bool,
    pub leaves: Vec<Leaf>,
}

/// A member of a block, or a built-in that stands alone.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub global: GlobalId,
    pub member: Option<u32>,
    pub ty: Type,
}

pub(super) struct Gathered {
    pub variables: Vec<Variable>,
    pub homes: Vec<Home>,
}

/// A home that is still being planned.
struct Slot {
    name: String,
    member: Member,
    space: Space,
    vertices: Option<Length>,
    /// How many locations of its variable come before it.
    row: u32,
}

struct Planner<'a> {
    module: &'a Module,
    slots: Vec<Slot>,
    /// By space, location and blending index.
    located: FxHashMap<(Space, u32, Option<u32>), usize>,
    leaves: Vec<Leaf>,
    /// Of the variable at hand.
    vertices: Option<Length>,
    first_location: u32,
}

/// Declares the new variables, and gives them to the entry point in the place of the old.
pub(super) fn gather(
    module: &mut Module,
    entry: usize,
    touches: &Touches,
    carry: &dyn Fn(Stage, Space, Builtin, Type) -> Carry,
    diagnostics: &mut Diagnostics,
) -> Gathered {
    let stage = module.entry_points[entry].stage;
    let (slots, located, leaves, vertices) = Default::default();
    let mut planner = Planner { module, slots, located, leaves, vertices, first_location: 0 };
    let (mut variables, mut left) = (Vec::new(), Vec::new());
    for &id in &module.entry_points[entry].variables {
        let (global, (ty, vertices)) = (&module.globals[id], per_vertex(module, stage, id));
        let is_needed = touches.contains_key(&id) || is_expected(global);
        planner.vertices = vertices;
        planner.first_location = global.io.location.unwrap_or(0);
        match (global.io.builtin, global.io.location) {
            _ if vertices.is_some() && stage != Stage::Geometry => {
                diagnostics.error(global.span, "a variable for each vertex is not supported yet in this target")
            }
            (Some(_), _) if !is_needed => {}
            (Some(builtin), _) => match carry(stage, global.space, builtin, ty) {
                Carry::Left => {
                    left.push(id);
                    continue;
                }
                carry => planner.builtin(global, ty, builtin, carry),
            },
            (None, Some(mut location)) => {
                let name = global.name.map_or_else(|| format!("location{location}"), |it| module.names[it].into());
                planner.take_apart(global, ty, global.io, &name, &mut SmallVec::new(), &mut location)
            }
            (None, None) => diagnostics.error(global.span, "this stage variable needs a location"),
        }
        variables.push(Variable { id, is_per_vertex: vertices.is_some(), leaves: std::mem::take(&mut planner.leaves) });
    }
    let slots = planner.slots;
    Gathered { variables, homes: declare(module, entry, slots, left) }
}

/// Whether the rest of the pipeline counts on a built-in, even if this stage does not use it.
fn is_expected(global: &Global) -> bool {
    global.io.semantic.is_some() || (global.space, global.io.builtin) == (Space::Output, Some(Builtin::Position))
}

impl Planner<'_> {
    fn add_slot(&mut self, global: &Global, name: String, ty: Type, io: Io) -> usize {
        let member = Member { io, flags: global.flags, ..Member::new(None, global.span, ty) };
        let row = io.location.map_or(0, |location| location - self.first_location);
        self.slots.push(Slot { name, member, space: global.space, vertices: self.vertices, row });
        self.slots.len() - 1
    }

    fn builtin(&mut self, global: &Global, ty: Type, builtin: Builtin, carry: Carry) {
        let module = self.module;
        let own_name = global.name.map(|name| &module.names[name]).filter(|name| !name.starts_with("gl_"));
        let name = own_name.filter(|name| !name.is_empty()).unwrap_or(builtin.name());
        let elements: Vec<_> = parts(module, ty).filter(|_| !ty.is_numeric()).collect();
        let (room, taken) = match carry {
            Carry::As(carried) if carried == ty || elements.is_empty() => {
                let home = self.add_slot(global, name.into(), carried, global.io);
                return self.leaves.push(Leaf { path: SmallVec::new(), ty, home, lane: 0 });
            }
            Carry::As(carried) => (carried.rows() as usize, 1),
            Carry::Vectors => (4, usize::MAX),
            Carry::Dropped | Carry::Left => return,
        };
        for (number, chunk) in (0..).zip(elements.chunks(room).take(taken)) {
            let name = if number == 0 { name.into() } else { format!("{name}_{number}") };
            let (carried, index) = match carry {
                Carry::As(carried) => (carried, None),
                _ => (chunk[0].1.with_size(chunk.len() as u32), Some(number)),
            };
            let home = self.add_slot(global, name, carried, Io { index, ..global.io });
            let leaf = |(lane, &(index, ty))| Leaf { path: [index].into_iter().collect(), ty, home, lane };
            self.leaves.extend((0..).zip(chunk).map(leaf));
        }
    }

    fn take_apart(
        &mut self,
        global: &Global,
        ty: Type,
        io: Io,
        name: &str,
        path: &mut SmallVec<[u32; 4]>,
        location: &mut u32,
    ) {
        let module = self.module;
        if ty.is_scalar() || ty.is_vector() || module.types.as_reference(ty).is_some() {
            let (home, lane) = self.place(global, ty, Io { location: Some(*location), ..io }, name);
            *location = location.saturating_add(width(ty));
            return self.leaves.push(Leaf { path: path.clone(), ty, home, lane });
        }
        let members = module.types.as_struct(ty).map(|id| &module.types.structs[id].members);
        for (index, part) in parts(module, ty) {
            let member = members.map(|members| &members[index as usize]);
            let name = match member.and_then(|member| member.name) {
                Some(member) => format!("{name}_{}", &module.names[member]),
                None => format!("{name}_{index}"),
            };
            let flags = member.map_or(io.flags, |member| member.io.flags | io.flags);
            path.push(index);
            self.take_apart(global, part, Io { flags, ..io }, &name, path, location);
            path.pop();
        }
    }

    /// The slot and lane of a scalar or vector. Those that share a location share a slot.
    fn place(&mut self, global: &Global, ty: Type, io: Io, name: &str) -> (usize, u32) {
        let lane = io.component.unwrap_or(0) / ty.component().map_or(1, |scalar| scalar.bits().div_ceil(32));
        let reach = if ty.is_numeric() { ty.with_size((lane + ty.rows()).min(4)) } else { ty };
        let key = (global.space, io.location.unwrap_or(0), io.index.filter(|&index| index > 0));
        let Some(&shared) = self.located.get(&key) else {
            let home = self.add_slot(global, name.into(), reach, Io { component: None, ..io });
            self.located.insert(key, home);
            return (home, lane);
        };
        let slot = &mut self.slots[shared];
        slot.name = format!("{}_{name}", slot.name);
        slot.member.ty = slot.member.ty.with_size(slot.member.ty.rows().max(reach.rows()));
        (shared, lane)
    }
}

/// By location, and then the built-ins, from the position on.
fn rank(io: &Io) -> impl Ord + use<> {
    let builtin = io.builtin.map(|builtin| if builtin == Builtin::FragCoord { Builtin::Position } else { builtin });
    (builtin, io.location, io.index)
}

fn later_semantic(module: &mut Module, first: Symbol, rows: u32) -> Symbol {
    let text = &module.names[first];
    let stem = text.trim_end_matches(|last: char| last.is_ascii_digit());
    let later = format!("{stem}{}", text[stem.len()..].parse().unwrap_or(0u32).saturating_add(rows));
    module.names.intern(&later)
}

fn declare(module: &mut Module, entry: usize, slots: Vec<Slot>, left: Vec<GlobalId>) -> Vec<Home> {
    let stage = module.entry_points[entry].stage;
    let stands_alone = |slot: &Slot| {
        let is_outside_vertices = stage == Stage::Geometry && slot.vertices.is_none();
        slot.space == Space::Input && (stage.has_workgroups() || is_outside_vertices)
    };
    let mut slots: Vec<(usize, Slot)> = slots.into_iter().enumerate().collect();
    // A source that has semantics has chosen its own order.
    if module.entry_points[entry].is_linked || slots.iter().all(|(_, slot)| slot.member.io.semantic.is_none()) {
        slots.compact_sort_by_key(|(_, slot)| rank(&slot.member.io));
    }
    for (_, Slot { member, row, .. }) in slots.iter_mut().filter(|(_, slot)| slot.row > 0) {
        member.io.semantic = member.io.semantic.map(|first| later_semantic(module, first, *row));
    }
    let (alone, gathered): (Vec<_>, Vec<_>) = slots.into_iter().partition(|(_, slot)| stands_alone(slot));
    let (inputs, outputs): (Vec<_>, Vec<_>) = gathered.into_iter().partition(|(_, slot)| slot.space == Space::Input);
    let mut homes = Vec::new();
    let mut variables = Vec::from_iter(declare_block(module, entry, inputs, &mut homes));
    for (index, Slot { name, member, space, .. }) in alone {
        let name = Some(module.names.intern(&name));
        let global = Global { io: member.io, flags: member.flags, ..Global::new(name, member.span, member.ty, space) };
        let global = module.globals.push(global);
        homes.push((index, Home { global, member: None, ty: member.ty }));
        variables.push(global);
    }
    variables.extend(left);
    variables.extend(declare_block(module, entry, outputs, &mut homes));
    module.entry_points[entry].variables = variables;
    homes.compact_sort_by_key(|&(index, _)| index);
    homes.into_iter().map(|(_, home)| home).collect()
}

/// The source's own names stay as they are.
fn spare_name(module: &mut Module, first: &str, second: &str) -> Option<Symbol> {
    let is_taken = module.names.get(first).is_some_and(|name| {
        let mut values = module.origins.iter().map(|origin| origin.name);
        let mut structs = module.types.structs.iter().filter(|it| !it.is_block).map(|it| it.name);
        values.any(|it| it == Some(name)) || structs.any(|it| it == Some(name))
    });
    Some(module.names.intern(if is_taken { second } else { first }))
}

fn declare_block(
    module: &mut Module,
    entry: usize,
    slots: Vec<(usize, Slot)>,
    homes: &mut Vec<(usize, Home)>,
) -> Option<GlobalId> {
    let &Slot { space, vertices, .. } = &slots.first()?.1;
    let (span, stage) = (module.entry_points[entry].span, module.entry_points[entry].stage);
    let mut names = FxHashSet::default();
    let name_member = |(_, slot): &(usize, Slot)| {
        let mut name = module.names.intern(&slot.name);
        while !names.insert(name) {
            name = module.names.intern(&format!("{}_{}", &module.names[name], names.len()));
        }
        Member { name: Some(name), ..slot.member.clone() }
    };
    let members = slots.iter().map(name_member).collect();
    let stage = match stage {
        Stage::Vertex => "Vertex",
        Stage::Geometry => "Geometry",
        Stage::Fragment => "Fragment",
        _ => "Stage",
    };
    let (variable, role) = if space == Space::Input { ("input", "Input") } else { ("output", "Output") };
    let name = spare_name(module, &format!("{stage}{role}"), &format!("{stage}Stage{role}"));
    let variable = spare_name(module, variable, &format!("stage_{variable}"));
    let block = module.types.add_struct(Struct { name, span, is_block: true, members });
    let ty = vertices.map_or(block, |length| module.types.array(block, length));
    let global = module.globals.push(Global::new(variable, span, ty, space));
    for (member, (index, slot)) in (0..).zip(slots) {
        homes.push((index, Home { global, member: Some(member), ty: slot.member.ty }));
    }
    Some(global)
}
