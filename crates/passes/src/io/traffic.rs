//! Points the code at the members of the new blocks or, where it cannot be, at copies that are filled and emptied.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostics};
use shadewright_ir::{Builder, Global, GlobalId, InstId, Io, Module, Op, Space, Stage, Swizzle, Type, Value};

use super::blocks::parts;
use super::members::{Gathered, Home, Leaf, Variable};
use super::{Touch, Touches};
use crate::build::prepend;
use crate::globals::{Successors, Use, redirect};
use crate::places::{Path, access, part_of, set_operand};
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// The way from an old variable to the new ones.
#[derive(Clone, Copy)]
struct Route<'a> {
    variable: &'a Variable,
    homes: &'a [Home],
    /// A pointer to what stands in for the variable, if its members cannot.
    copy: Option<Value>,
}

pub(super) fn reroute(
    module: &mut Module,
    gathered: &[Gathered],
    touches: &Touches,
    diagnostics: &mut Diagnostics,
) -> Result<(), TooLarge> {
    let mut routes = FxHashMap::<GlobalId, Route<'_>>::default();
    for (entry, gathered) in gathered.iter().enumerate() {
        let own = start(module, entry, gathered, touches);
        finish(module, entry, &own)?;
        routes.extend(own.into_iter().map(|route| (route.variable.id, route)));
    }
    let successors: Successors = routes.keys().map(|&id| (id, Vec::new())).collect();
    redirect(module, &successors, &mut |builder, used| {
        routes[&used.global].take(builder, &used).unwrap_or_else(|| {
            let message = "in this target, only an input that is chosen by constants can be interpolated again";
            diagnostics.error(builder.span, message);
            Outcome::Keep
        })
    })
}

/// Makes the copies, and fills those of inputs at the top of the entry function.
fn start<'a>(module: &mut Module, entry: usize, gathered: &'a Gathered, touches: &Touches) -> Vec<Route<'a>> {
    let (function, stage) = (module.entry_points[entry].function, module.entry_points[entry].stage);
    let mut routes = Vec::new();
    prepend(module, function, &mut |builder| {
        for variable in &gathered.variables {
            let mut route = Route { variable, homes: &gathered.homes, copy: None };
            let touches = touches.get(&variable.id).map_or(&[][..], Vec::as_slice);
            if route.needs_copy(builder.module, touches) {
                let is_local = stage != Stage::Geometry && touches.iter().all(|touch| touch.function == function);
                route.copy = Some(route.make_copy(builder, is_local));
            }
            routes.push(route);
        }
    });
    routes
}

/// Empties the copies of outputs wherever the outputs are taken.
fn finish(module: &mut Module, entry: usize, routes: &[Route<'_>]) -> Result<(), TooLarge> {
    let is_output = |route: &&Route<'_>| module.globals[route.variable.id].space == Space::Output;
    let copied: Vec<_> = routes.iter().filter(is_output).filter_map(|route| Some((route, route.copy?))).collect();
    if copied.is_empty() {
        return Ok(());
    }
    let entry = &module.entry_points[entry];
    let is_geometry = entry.stage == Stage::Geometry;
    let own = module.walk(module.functions[entry.function].body);
    let mut returns: Vec<InstId> = own.filter(|&id| module[id].op == Op::Return).collect();
    returns.compact_sort();
    rewrite(module, |builder, id| {
        if if is_geometry { builder.module[id].op == Op::EmitVertex } else { returns.binary_search(&id).is_ok() } {
            for &(route, copy) in &copied {
                for leaf in &route.variable.leaves {
                    let path: Path = leaf.path.iter().map(|&index| builder.i32(index as i32)).collect();
                    let place = part_of(builder, copy, &path);
                    let value = builder.load(place);
                    route.write(builder, leaf, value);
                }
            }
        }
        Outcome::Keep
    })
}

fn has_fixed_size(module: &Module, ty: Type) -> bool {
    let is_counted = module.types.as_array(ty).is_none() || module.types.part_count(ty).is_some();
    ty.is_numeric() || is_counted && parts(module, ty).all(|(_, part)| has_fixed_size(module, part))
}

fn interpolates(op: Op) -> bool {
    matches!(op, Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset)
}

/// A path, split at the leaf that it leads into.
struct Reached<'a> {
    vertex: &'a [Value],
    leaf: &'a Leaf,
    rest: &'a [Value],
}

impl<'a> Route<'a> {
    fn reach(&self, module: &Module, path: &'a [Value]) -> Option<Reached<'a>> {
        let (vertex, path) = path.split_at_checked(usize::from(self.variable.is_per_vertex))?;
        let fixed: Vec<u32> = path.iter().map_while(|&index| module.as_u32(index)).collect();
        // The leaves are in order of their paths.
        let leaves = &self.variable.leaves;
        let leaf = leaves[..leaves.partition_point(|leaf| *leaf.path <= *fixed)].last()?;
        fixed.starts_with(&leaf.path).then(|| Reached { vertex, leaf, rest: &path[leaf.path.len()..] })
    }

    /// Whether a pointer can lead to the leaf in its home.
    fn is_addressable(&self, leaf: &Leaf) -> bool {
        let home = self.homes[leaf.home].ty;
        leaf.ty == home || leaf.ty.is_scalar() && leaf.ty.component() == home.component()
    }

    fn needs_copy(&self, module: &Module, touches: &[Touch]) -> bool {
        let is_zero = |value| module.as_const(value).is_some_and(|constant| module.constants.is_zero(constant));
        let is_direct = |touch: &Touch| {
            let inst = &module[touch.inst];
            let is_whole = inst.op == Op::Load || inst.op == Op::Store && inst.swizzle().is_empty();
            match self.reach(module, &touch.path) {
                _ if interpolates(inst.op) => true,
                Some(reached) => self.is_addressable(reached.leaf) || is_whole && reached.rest.is_empty(),
                None => self.variable.leaves.is_empty() && inst.op == Op::Store,
            }
        };
        !touches.iter().all(is_direct) || !module.globals[self.variable.id].initializer.is_none_or(is_zero)
    }

    fn make_copy(&self, builder: &mut Builder<'_>, is_local: bool) -> Value {
        let mut old = builder.module.globals[self.variable.id].clone();
        builder.span = old.span;
        if let Some(builtin) = old.io.builtin {
            old.name = Some(builder.module.names.intern(builtin.name()));
        }
        let (is_input, ty) = (old.space == Space::Input, old.ty);
        let received = (is_input && has_fixed_size(builder.module, ty)).then(|| self.receive(builder, ty));
        let copy = if is_local {
            let first = received.or(old.initializer).unwrap_or_else(|| builder.module.constants.zero(ty).into());
            let copy = builder.variable(ty, Some(first));
            (builder.module.origins[copy].name, builder.module.insts[copy].flags) = (old.name, old.flags);
            copy.into()
        } else {
            let copy = builder.module.globals.push(Global { space: Space::Private, io: Io::default(), ..old }).into();
            received.into_iter().for_each(|value| _ = builder.store(copy, value));
            copy
        };
        if is_input && received.is_none() {
            self.fill(builder, copy);
        }
        copy
    }

    /// Copies an input leaf by leaf, since an array of a specialized length cannot be constructed.
    fn fill(&self, builder: &mut Builder<'_>, copy: Value) {
        let depth = usize::from(self.variable.is_per_vertex);
        let vertices = if depth == 0 { 1 } else { parts(builder.module, builder.type_of(copy).pointee()).count() };
        for vertex in 0..vertices as u32 {
            for leaf in &self.variable.leaves {
                let indices = std::iter::repeat_n(&vertex, depth).chain(&leaf.path);
                let path: Path = indices.map(|&index| builder.i32(index as i32)).collect();
                let (value, place) = (self.read(builder, &path[..depth], leaf), part_of(builder, copy, &path));
                builder.store(place, value);
            }
        }
    }

    /// The whole of an input.
    fn receive(&self, builder: &mut Builder<'_>, ty: Type) -> Value {
        if !self.variable.is_per_vertex {
            return self.assemble(builder, ty, &mut Path::new());
        }
        let vertices: Vec<_> = parts(builder.module, ty).collect();
        let one = |(index, part): (u32, Type)| {
            let mut path = Path::from_slice(&[builder.i32(index as i32)]);
            self.assemble(builder, part, &mut path)
        };
        let vertices: Path = vertices.into_iter().map(one).collect();
        builder.emit(Op::Construct, ty, &vertices)
    }

    fn assemble(&self, builder: &mut Builder<'_>, ty: Type, path: &mut Path) -> Value {
        if let Some(reached) = Route::reach(self, builder.module, path) {
            return self.read(builder, reached.vertex, reached.leaf);
        }
        let mut values = Path::new();
        for (index, part) in parts(builder.module, ty).collect::<Vec<_>>() {
            path.push(builder.i32(index as i32));
            values.push(self.assemble(builder, part, path));
            path.pop();
        }
        if values.is_empty() {
            builder.module.constants.zero(ty).into()
        } else {
            builder.emit(Op::Construct, ty, &values)
        }
    }

    /// A pointer to a leaf's home or, if the leaf is a scalar in a vector, to its lane.
    fn place(&self, builder: &mut Builder<'_>, vertex: &[Value], leaf: &Leaf, rest: &[Value]) -> Value {
        let home = self.homes[leaf.home];
        let lane = (leaf.ty.is_scalar() && home.ty.is_vector()).then_some(leaf.lane);
        let fixed = home.member.into_iter().chain(lane).map(|index| builder.i32(index as i32));
        let path: Path = vertex.iter().copied().chain(fixed).chain(rest.iter().copied()).collect();
        access(builder, home.global, &path)
    }

    /// The components of its home that a vector takes, unless it takes all.
    fn lanes(&self, leaf: &Leaf) -> Swizzle {
        let is_partial = leaf.ty.is_vector() && leaf.ty.rows() < self.homes[leaf.home].ty.rows();
        (leaf.lane..leaf.lane + leaf.ty.rows()).filter(|_| is_partial).collect()
    }

    fn read(&self, builder: &mut Builder<'_>, vertex: &[Value], leaf: &Leaf) -> Value {
        let (place, lanes) = (self.place(builder, vertex, leaf, &[]), self.lanes(leaf));
        let whole = builder.load(place);
        let value = if lanes.is_empty() { whole } else { builder.swizzle(whole, lanes) };
        leaf.ty.component().map_or(value, |scalar| builder.convert(value, scalar))
    }

    fn write(&self, builder: &mut Builder<'_>, leaf: &Leaf, value: Value) {
        let place = self.place(builder, &[], leaf, &[]);
        let value = self.homes[leaf.home].ty.component().map_or(value, |scalar| builder.convert(value, scalar));
        builder.push(Op::Store, Type::VOID, &[place, value], self.lanes(leaf).0);
    }

    /// Reroutes one use. Only an interpolation can fail to be.
    fn take(&self, builder: &mut Builder<'_>, used: &Use) -> Option<Outcome> {
        let op = builder.module[used.inst].op;
        let pointer = match (self.copy, Route::reach(self, builder.module, &used.path)) {
            (Some(copy), _) if !interpolates(op) => part_of(builder, copy, &used.path),
            (_, Some(it)) if self.is_addressable(it.leaf) => self.place(builder, it.vertex, it.leaf, it.rest),
            _ if interpolates(op) => return None,
            (_, Some(it)) if op == Op::Load => return Some(Outcome::Replace(self.read(builder, it.vertex, it.leaf))),
            (_, reached) => {
                let value = builder.module.operands_of(used.inst)[1];
                reached.into_iter().for_each(|it| self.write(builder, it.leaf, value));
                return Some(Outcome::Handled);
            }
        };
        set_operand(builder, used.inst, used.position, pointer);
        Some(Outcome::Keep)
    }
}
