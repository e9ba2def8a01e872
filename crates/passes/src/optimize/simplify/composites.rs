//! Looks through the operations that put composites together and take them apart.

use shadewright_ir::{Const, ConstKind, Op, Swizzle, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use super::values::Operands;

/// How many instructions a part is traced back through.
const STEPS: usize = 8;

/// Where a scalar comes from: a component of a vector, or a scalar and zero.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lane(Value, u32);

type Lanes = SmallVec<[Lane; 4]>;

impl Simplifier<'_> {
    pub(super) fn rearranged(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Option<Value> {
        let is_of_vector = operands.first().is_some_and(|&first| self.module.type_of(first).is_vector());
        let lanes: Lanes = match (op, operands) {
            (Op::Index, &[whole, index]) => {
                let count = self.module.types.part_count(self.module.type_of(whole));
                let index = self.module.as_u32(index).filter(|&index| Some(index) < count)?;
                return Some(self.extract(whole, index));
            }
            (Op::Extract, &[vector]) if is_of_vector => {
                let lane = self.lane(vector, immediate);
                return (lane.0 != vector).then(|| self.gather(&[lane]));
            }
            (Op::Extract, &[whole]) => return self.part(ty, whole, immediate),
            (Op::Swizzle, &[vector]) => Swizzle(immediate).components().map(|it| self.lane(vector, it)).collect(),
            (Op::Insert, &[vector, value]) if is_of_vector => {
                return Some(self.with_components(vector, Swizzle::EMPTY.with(immediate), value));
            }
            (Op::Insert, &[whole, value]) => {
                let mut parts = self.parts(whole)?;
                parts[immediate as usize] = value;
                return Some(self.make(Op::Construct, ty, &parts, 0));
            }
            (Op::Construct | Op::Splat, _) if ty.is_vector() => {
                let lanes: Lanes = operands.iter().flat_map(|&operand| self.lanes(operand)).collect();
                lanes.iter().copied().cycle().take(ty.rows() as usize).collect()
            }
            (Op::Construct, _) => return self.source_of_all(ty, operands),
            _ => return None,
        };
        Some(self.assemble(ty, &lanes))
    }

    /// A part of a matrix, array or struct, if it is at hand.
    fn part(&mut self, ty: Type, outer: Value, index: u32) -> Option<Value> {
        let mut whole = outer;
        for _ in 0..STEPS {
            if let Some(constant) = self.module.as_const(whole) {
                return self.module.constants.part(&self.module.types, constant, index).map(Value::from);
            }
            match self.maker(whole) {
                Some((inst, parts)) if inst.op == Op::Construct => return Some(parts[index as usize]),
                Some((inst, &[_, part])) if inst.op == Op::Insert && inst.immediate == index => return Some(part),
                Some((inst, &[earlier, _])) if inst.op == Op::Insert => whole = earlier,
                _ => break,
            }
        }
        (whole != outer).then(|| self.intern(Op::Extract, ty, &[whole], index))
    }

    /// The columns of a matrix, if they are all at hand.
    fn parts(&mut self, whole: Value) -> Option<Operands> {
        let ty = Some(self.module.type_of(whole)).filter(|ty| ty.is_matrix())?;
        (self.module.as_const(whole).is_some() || self.made_by(whole, Op::Construct).is_some()).then_some(())?;
        (0..ty.columns()).map(|index| self.part(ty.column(), whole, index)).collect()
    }

    /// The composite whose parts these are, in order.
    fn source_of_all(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        if parts.iter().all(|&part| self.is_undefined(part)) {
            return Some(self.module.constants.undefined(ty).into());
        }
        let whole = self.made_by(parts[0], Op::Extract).map(|it| it[0]).filter(|&it| self.module.type_of(it) == ty)?;
        let is_part = |(index, &part): (u32, &Value)| {
            self.maker(part)
                .is_some_and(|(inst, from)| inst.op == Op::Extract && inst.immediate == index && from == [whole])
        };
        (0..).zip(parts).all(is_part).then_some(whole)
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.module.as_const(value).is_some_and(|it| self.module.constants.kind(it) == ConstKind::Undefined)
    }

    fn lanes(&mut self, value: Value) -> Lanes {
        (0..self.module.type_of(value).rows()).map(|component| self.lane(value, component)).collect()
    }

    fn lane(&mut self, value: Value, component: u32) -> Lane {
        let mut lane = Lane(value, component);
        for _ in 0..STEPS {
            let Some(earlier) = self.step_back(lane) else { break };
            lane = earlier;
        }
        lane
    }

    fn step_back(&mut self, Lane(value, mut component): Lane) -> Option<Lane> {
        if let Some(constant) = self.module.as_const(value) {
            return Some(Lane(self.module.constants.part(&self.module.types, constant, component)?.into(), 0));
        }
        let (inst, operands) = self.maker(value)?;
        match inst.op {
            Op::Extract if self.module.type_of(operands[0]).is_vector() => Some(Lane(operands[0], inst.immediate)),
            Op::Swizzle => Some(Lane(operands[0], inst.swizzle().get(component))),
            Op::Splat => Some(Lane(operands[0], 0)),
            Op::Insert if inst.immediate == component => Some(Lane(operands[1], 0)),
            Op::Insert => Some(Lane(operands[0], component)),
            Op::Construct => operands.iter().find_map(|&part| {
                let before = component;
                component = component.wrapping_sub(self.module.type_of(part).rows());
                (before < self.module.type_of(part).rows()).then_some(Lane(part, before))
            }),
            _ => None,
        }
    }

    /// A vector with some components changed.
    pub(super) fn with_components(&mut self, vector: Value, components: Swizzle, value: Value) -> Value {
        let mut lanes = self.lanes(vector);
        for (component, lane) in components.components().zip(self.lanes(value)) {
            lanes[component as usize] = lane;
        }
        self.assemble(self.module.type_of(vector), &lanes)
    }

    /// A vector from its lanes, by the fewest instructions.
    fn assemble(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        let Some(&Lane(first, _)) = lanes.iter().find(|lane| !self.is_undefined(lane.0)) else {
            return self.module.constants.undefined(ty).into();
        };
        if lanes.iter().all(|lane| self.module.as_number(lane.0).is_some() || self.is_undefined(lane.0)) {
            let defined = |lane: &Lane| self.module.as_const(if self.is_undefined(lane.0) { first } else { lane.0 });
            let parts: SmallVec<[Const; 4]> = lanes.iter().filter_map(defined).collect();
            return self.module.constants.composite(ty, &parts).into();
        }
        if lanes.iter().all(|lane| lane.0 == first) {
            return self.gather(lanes);
        }
        for &Lane(base, _) in lanes {
            if ty.rows() == 2 || self.module.type_of(base) != ty {
                continue;
            }
            let mut changed = (0..).zip(lanes).filter(|&(component, &lane)| lane != Lane(base, component));
            if let (Some((component, &lane)), None) = (changed.next(), changed.next()) {
                let value = self.gather(&[lane]);
                return self.intern(Op::Insert, ty, &[base, value], component);
            }
        }
        let runs: SmallVec<[&[Lane]; 4]> =
            lanes.chunk_by(|a, b| a.0 == b.0 && self.module.type_of(a.0).is_vector()).collect();
        let parts: Operands = runs.into_iter().map(|run| self.gather(run)).collect();
        self.intern(Op::Construct, ty, &parts, 0)
    }

    /// Lanes that all come from one value.
    fn gather(&mut self, lanes: &[Lane]) -> Value {
        let (source, swizzle) = (lanes[0].0, lanes.iter().map(|lane| lane.1).collect::<Swizzle>());
        let from = self.module.type_of(source);
        let ty = from.with_size(swizzle.len());
        match lanes {
            _ if swizzle.is_identity(from.rows()) => source,
            _ if from.is_scalar() => self.intern(Op::Splat, ty, &[source], 0),
            &[Lane(_, component)] => self.intern(Op::Extract, ty, &[source], component),
            _ => self.intern(Op::Swizzle, ty, &[source], swizzle.0),
        }
    }
}
