//! Leads the loads, stores and atomics of buffers to where their values are now stored.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shadewright_ir::{
    Builder, Case, Flags, InstId, Length, Module, Number, Op, Passing, Scalar, Space, Swizzle, Type, Value,
};
use smallvec::SmallVec;

use super::source::transposed;
use super::{Declared, Owner, Stored, Way, redeclare, words};
use crate::build::CountingLoop;
use crate::flags::with_flags;
use crate::places::{Path, member_index, part_of, part_type, set_operand};
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// An array with more scalars is copied by a loop.
const UNROLLED_SCALARS: u64 = 32;

/// The old type of each buffer that has changed, and the way to the new one.
pub(super) type Routes = FxHashMap<Owner, (Type, Rc<Way>)>;

pub(super) fn reroute(module: &mut Module, changes: Vec<(Declared, Stored)>) -> Result<(), TooLarge> {
    let mut routes = Routes::default();
    for (declared, stored) in changes {
        let is_changed = stored.ty != declared.block;
        let way = redeclare(module, &declared, stored);
        routes.extend(is_changed.then_some((declared.owner, (declared.buffer.ty, way))));
    }
    follow(module, &routes)
}

pub(super) fn follow(module: &mut Module, routes: &Routes) -> Result<(), TooLarge> {
    if routes.is_empty() {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        if inst.op == Op::Call {
            return call(builder, routes, id);
        }
        let pointer = if inst.op == Op::Deref { Some(id.into()) } else { operands.first().copied() };
        let Some((mut carrier, spot, path)) = pointer.and_then(|it| Carrier::find(builder, routes, it)) else {
            return Outcome::Keep;
        };
        let value = match inst.op {
            Op::Access | Op::Let => return Outcome::Handled,
            Op::Deref => return retype_address(builder.module, id),
            Op::Load => carrier.load(spot, &path, inst.flags.precision()),
            Op::Store => {
                carrier.store(spot, path, operands[1], inst.swizzle());
                return Outcome::Handled;
            }
            _ => match carrier.act(spot, &path, id) {
                Some(value) => value,
                None => return Outcome::Handled,
            },
        };
        if let Some(new) = value.as_inst() {
            builder.module.origins[new].name = builder.module.origins[id].name;
        }
        Outcome::Replace(value)
    })
}

fn retype_address(module: &mut Module, id: InstId) -> Outcome {
    if let Some(reference) = module.types.as_reference(module.type_of(module.operands_of(id)[0])) {
        module.insts[id].ty = module.types.references[reference].pointee.pointer(Space::Physical);
    }
    Outcome::Keep
}

/// An `out` or `inout` argument goes through a local variable.
fn call(builder: &mut Builder<'_>, routes: &Routes, id: InstId) -> Outcome {
    let mut copies = Vec::new();
    for (position, argument) in operands_of(builder, id).into_iter().enumerate() {
        let param = builder.module.functions[builder.module[id].callee()].params[position];
        let ty = builder.module[param.inst].ty.pointee();
        if let Some((mut carrier, spot, path)) = Carrier::find(builder, routes, argument) {
            let first = (param.passing != Passing::Out).then(|| carrier.load(spot, &path, Flags::empty()));
            let copy = builder.variable(ty, first).into();
            set_operand(builder, id, position, copy);
            copies.push((argument, copy));
        }
    }
    builder.append(id);
    for (argument, copy) in copies {
        let value = builder.load(copy);
        if let Some((mut carrier, spot, path)) = Carrier::find(builder, routes, argument) {
            carrier.write(spot, &path, value);
        }
    }
    Outcome::Handled
}

/// Where a value of an old type is stored.
#[derive(Clone)]
struct Spot<'w> {
    /// The root of a pointer, and then its indices.
    chain: Path,
    way: &'w Way,
    ty: Type,
}

impl<'w> Spot<'w> {
    fn at(mut self, index: Option<Value>, way: &'w Way, ty: Type) -> Self {
        self.chain.extend(index);
        Self { way, ty, ..self }
    }
}

struct Carrier<'a, 'm> {
    b: &'a mut Builder<'m>,
    /// Those of the old accesses.
    flags: Flags,
}

impl<'a, 'm> Carrier<'a, 'm> {
    /// The buffer that a pointer leads into, if it has changed, and the old indices from there.
    fn find<'w>(b: &'a mut Builder<'m>, routes: &'w Routes, mut pointer: Value) -> Option<(Self, Spot<'w>, Path)> {
        let (module, mut path, mut flags) = (&*b.module, Path::new(), Flags::empty());
        module.type_of(pointer).space()?;
        while let Some(id) = pointer.as_inst().filter(|&id| matches!(module[id].op, Op::Access | Op::Let)) {
            path.extend(module.operands_of(id)[1..].iter().rev().copied());
            flags |= module[id].flags & (Flags::NON_UNIFORM | Flags::CHECKED);
            pointer = module.operands_of(id)[0];
        }
        path.reverse();
        let owner = match pointer.as_inst().filter(|&id| module[id].op == Op::Deref) {
            Some(id) => Owner::Reference(module.types.as_reference(module.type_of(module.operands_of(id)[0]))?),
            None => Owner::Global(pointer.as_global()?),
        };
        let (ty, way) = routes.get(&owner)?;
        Some((Self { b, flags }, Spot { chain: Path::from_slice(&[pointer]), way, ty: *ty }, path))
    }

    fn pointer(&mut self, chain: &[Value]) -> Value {
        with_flags(self.b, self.flags, |b| part_of(b, chain[0], &chain[1..]))
    }

    /// Follows a path as far as one pointer can, and gives the rest of it.
    fn descend<'w>(&mut self, mut spot: Spot<'w>, path: &[Value]) -> (Spot<'w>, Path) {
        let mut rest: Path = path.iter().rev().copied().collect();
        loop {
            let (way, ty, next) = (spot.way, spot.ty, rest.last().copied());
            let part = next.map_or(ty, |index| part_type(self.b.module, ty, index));
            spot = match (way, next) {
                (Way::Member(member, inner), _) => spot.at(Some(self.b.i32(*member as i32)), inner, ty),
                (Way::Same | Way::Bool, Some(_)) => spot.at(rest.pop(), way, part),
                (Way::Elements(inner), Some(_)) => spot.at(rest.pop(), inner, part),
                (Way::Spread(parts), Some(index)) if self.b.module.as_const(index).is_some() => {
                    rest.pop();
                    spot.at(None, &parts[member_index(self.b.module, index).min(parts.len() - 1)], part)
                }
                (Way::Transposed(inner), _) if rest.len() == 2 => {
                    rest.swap(0, 1);
                    spot.at(None, inner, transposed(ty))
                }
                _ => return (spot, rest.into_iter().rev().collect()),
            };
        }
    }

    fn load(&mut self, spot: Spot<'_>, path: &[Value], precision: Flags) -> Value {
        let value = self.read(spot, path);
        value.as_inst().into_iter().for_each(|id| self.b.module.insts[id].flags |= precision);
        value
    }

    fn read(&mut self, spot: Spot<'_>, path: &[Value]) -> Value {
        let (spot, rest) = self.descend(spot, path);
        let whole = match spot.way {
            &Way::Words(layout) => {
                let member = self.b.i32(0);
                let array = self.pointer(&spot.clone().at(Some(member), spot.way, spot.ty).chain);
                return words::read(self.b, array, spot.ty, layout, &rest);
            }
            Way::Same | Way::Bool => {
                let pointer = self.pointer(&spot.chain);
                let value = self.b.load(pointer);
                return if matches!(spot.way, Way::Bool) { self.b.convert(value, Scalar::Bool) } else { value };
            }
            Way::Transposed(inner) => {
                let rows = spot.clone().at(None, inner, transposed(spot.ty));
                if let [column] = rest[..] {
                    return self.gather(spot.ty.column(), |this, row| this.read(rows.clone(), &[row, column]));
                }
                let rows = self.read(rows, &[]);
                self.b.emit(Op::Transpose, spot.ty, &[rows])
            }
            _ => self.gather(spot.ty, |this, index| this.read(spot.clone(), &[index])),
        };
        rest.iter().fold(whole, |value, &index| self.part(value, index))
    }

    fn part(&mut self, whole: Value, index: Value) -> Value {
        let ty = self.b.type_of(whole);
        let count = self.b.module.types.part_count(ty).unwrap_or(0);
        match self.b.module.as_u32(index).filter(|&index| index < count) {
            Some(index) => self.b.extract(whole, index),
            None => {
                let part = part_type(self.b.module, ty, index);
                with_flags(self.b, self.flags & Flags::CHECKED, |b| b.emit(Op::Index, part, &[whole, index]))
            }
        }
    }

    /// The length of an array that is to be copied by a loop.
    fn loop_bound(&mut self, ty: Type) -> Option<Value> {
        let types = &self.b.module.types;
        match types.as_array(ty)?.1 {
            Length::Fixed(count) if count > 1 && types.scalar_count(ty) > UNROLLED_SCALARS => {
                Some(self.b.i32(count as i32))
            }
            Length::Specialized(count) => Some(self.b.convert(count.into(), Scalar::I32)),
            _ => None,
        }
    }

    /// A composite, from the value at each index.
    fn gather(&mut self, ty: Type, mut part: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let mut parts = SmallVec::<[Value; 4]>::new();
        let variable = self.loop_bound(ty).map(|_| Value::from(self.b.variable(ty, None)));
        self.for_each_index(ty, &mut |this, index| {
            let value = part(this, index);
            match variable {
                Some(variable) => {
                    let element = part_of(this.b, variable, &[index]);
                    this.b.store(element, value);
                }
                None => parts.push(value),
            }
        });
        variable.map(|variable| self.b.load(variable)).unwrap_or_else(|| self.b.emit(Op::Construct, ty, &parts))
    }

    fn for_each_index(&mut self, ty: Type, body: &mut dyn FnMut(&mut Self, Value)) {
        let Some(bound) = self.loop_bound(ty) else {
            for index in 0..self.b.module.types.part_count(ty).unwrap_or(0) {
                let index = self.b.i32(index as i32);
                body(self, index);
            }
            return;
        };
        let (zero, one) = (self.b.i32(0), self.b.i32(1));
        let laps = CountingLoop::open(self.b, zero, bound);
        body(self, laps.index);
        laps.close(self.b, one);
    }

    /// Does something for the value that the first index of a path has, with that index made constant.
    fn for_the_index(&mut self, ty: Type, path: &[Value], body: &mut dyn FnMut(&mut Self, &[Value])) {
        let scalar = self.b.type_of(path[0]).component().unwrap_or(Scalar::I32);
        let (construct, mut regions) = (self.b.new_construct(), Vec::new());
        for region in 0..self.b.module.types.part_count(ty).unwrap_or(0) {
            let label = self.b.module.constants.number(Number::whole(scalar, region as i32));
            self.b.module.constructs[construct].cases.push(Case { value: Some(label), region });
            let known: Path = [label.into()].into_iter().chain(path[1..].iter().copied()).collect();
            let open = self.b.open();
            body(self, &known);
            regions.push(self.b.close(open));
        }
        self.b.push_construct(Op::Switch, Type::VOID, &path[..1], construct, &regions);
    }

    fn store(&mut self, spot: Spot<'_>, mut path: Path, value: Value, swizzle: Swizzle) {
        if swizzle.is_empty() {
            return self.write(spot, &path, value);
        }
        if let (found @ Spot { way: Way::Same, .. }, _) = self.descend(spot.clone(), &path) {
            let pointer = self.pointer(&found.chain);
            self.b.push(Op::Store, Type::VOID, &[pointer, value], swizzle.0);
            return;
        }
        for (lane, component) in (0..).zip(swizzle.components()) {
            let part = if swizzle.len() == 1 { value } else { self.b.extract(value, lane) };
            path.push(self.b.i32(component as i32));
            self.write(spot.clone(), &path, part);
            path.pop();
        }
    }

    /// It touches no bytes but the value's.
    fn write(&mut self, spot: Spot<'_>, path: &[Value], value: Value) {
        let (spot, rest) = self.descend(spot, path);
        match spot.way {
            Way::Same | Way::Bool => {
                let value = if matches!(spot.way, Way::Bool) { self.b.convert(value, Scalar::U32) } else { value };
                let pointer = self.pointer(&spot.chain);
                self.b.store(pointer, value);
            }
            Way::Transposed(inner) if rest.is_empty() => {
                let rows = self.b.emit(Op::Transpose, transposed(spot.ty), &[value]);
                self.write(spot.clone().at(None, inner, transposed(spot.ty)), &[], rows);
            }
            Way::Spread(_) if !rest.is_empty() => {
                self.for_the_index(spot.ty, &rest, &mut |this, path| this.write(spot.clone(), path, value))
            }
            _ => self.for_each_index(self.b.type_of(value), &mut |this, index| {
                let (part, path) = (this.part(value, index), rest.iter().copied().chain([index]).collect::<Path>());
                this.write(spot.clone(), &path, part);
            }),
        }
    }

    /// An atomic operation, or the length of the array that ends a block.
    fn act(&mut self, spot: Spot<'_>, path: &[Value], id: InstId) -> Option<Value> {
        let ((spot, rest), inst) = (self.descend(spot, path), self.b.module[id]);
        if rest.is_empty() {
            let mut operands = operands_of(self.b, id);
            operands[0] = self.pointer(&spot.chain);
            let copy = with_flags(self.b, inst.flags, |b| b.push(inst.op, inst.ty, &operands, inst.immediate));
            return (inst.ty != Type::VOID).then_some(copy.into());
        }
        let result = (inst.ty != Type::VOID).then(|| Value::from(self.b.variable(inst.ty, None)));
        self.for_the_index(spot.ty, &rest, &mut |this, path| {
            if let Some((result, value)) = result.zip(this.act(spot.clone(), path, id)) {
                this.b.store(result, value);
            }
        });
        result.map(|result| self.b.load(result))
    }
}
