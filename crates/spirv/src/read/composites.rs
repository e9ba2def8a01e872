//! Making composites, taking them apart, and choosing between values.

use shadewright_base::Id;
use shadewright_ir::{Number, Op, Scalar, Swizzle, Type, Value};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Reader;
use super::code::Step;
use crate::binary::{Operands, Outcome};

/// In a shuffle, a component whose value does not matter.
const ANY_COMPONENT: Word = Word::MAX;

impl Reader<'_> {
    pub(super) fn composite_operation(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        match op {
            Spv::CompositeExtract => {
                let whole = self.value(operands.word(0)?)?;
                operands.skip(1).0.iter().try_fold(whole, |whole, &index| self.extract(whole, index))
            }
            Spv::CompositeConstruct => self.construct(ty, operands.0),
            Spv::CompositeConstructReplicateEXT => self.construct(ty, &self.replicated(ty, operands)?),
            Spv::CompositeInsert => {
                let [part, whole] = self.values(operands.first()?)?;
                self.insert(whole, operands.skip(2).0, part)
            }
            Spv::VectorShuffle => self.shuffle(ty, operands),
            Spv::VectorExtractDynamic => {
                let operands = self.values(operands.first::<2>()?)?;
                self.op(Op::Index, ty, &operands)
            }
            Spv::VectorInsertDynamic => self.insert_dynamic(ty, operands),
            Spv::Select => self.select(ty, operands),
            Spv::CopyLogical => {
                let value = self.value(operands.word(0)?)?;
                self.reshape(value, ty)
            }
            _ => fail!("this instruction is not supported"),
        }
    }

    fn construct(&mut self, ty: Type, ids: &[Word]) -> Outcome<Value> {
        let parts = self.value_list(ids)?;
        let is_splat = ty.is_vector() && ids.len() == ty.rows() as usize && ids.iter().all(|&id| id == ids[0]);
        if is_splat { self.op(Op::Splat, ty, &parts[..1]) } else { self.op(Op::Construct, ty, &parts) }
    }

    pub(super) fn part_type(&self, ty: Type, index: u32) -> Outcome<Type> {
        let types = &self.module().types;
        let part = types.part(ty, index).filter(|_| types.part_count(ty).is_none_or(|count| index < count));
        let Some(part) = part else { fail!("the composite has no part {index}") };
        Ok(part)
    }

    pub(super) fn extract(&mut self, whole: Value, index: u32) -> Outcome<Value> {
        let ty = self.type_of(whole);
        let (part, module) = (self.part_type(ty, index)?, &mut *self.builder.module);
        if let Some(known) = module.as_const(whole).and_then(|it| module.constants.part(&module.types, it, index)) {
            return Ok(known.into());
        }
        // The reader itself builds structs that are only taken apart again.
        let built = self.made_by(whole, Op::Construct).filter(|_| !ty.is_numeric());
        match built.and_then(|id| self.module().operands_of(id).get(index as usize).copied()) {
            Some(given) => self.visible(given),
            None => self.op_with(Op::Extract, part, &[whole], index),
        }
    }

    fn insert(&mut self, whole: Value, path: &[Word], part: Value) -> Outcome<Value> {
        let [index, ref rest @ ..] = *path else { return Ok(part) };
        let inner = if rest.is_empty() { whole } else { self.extract(whole, index)? };
        let part = self.insert(inner, rest, part)?;
        self.op_with(Op::Insert, self.type_of(whole), &[whole, part], index)
    }

    /// Components of a vector or scalar, by the simplest operation that gives them.
    pub(super) fn swizzle(&mut self, vector: Value, swizzle: Swizzle) -> Outcome<Value> {
        let ty = self.type_of(vector);
        let is_there = ty.is_numeric() && !ty.is_matrix() && swizzle.components().all(|lane| lane < ty.rows());
        ensure!(is_there, "an operand has too few components");
        match swizzle.len() {
            _ if swizzle.is_identity(ty.rows()) => Ok(vector),
            size if ty.is_scalar() => self.op(Op::Splat, ty.with_size(size), &[vector]),
            1 => self.extract(vector, swizzle.get(0)),
            size => self.op_with(Op::Swizzle, ty.with_size(size), &[vector], swizzle.0),
        }
    }

    pub(super) fn first_lanes(&mut self, vector: Value, count: u32) -> Outcome<Value> {
        ensure!(count <= 4, "an operand has too few components");
        self.swizzle(vector, (0..count).collect())
    }

    /// Each run of components from one vector is a swizzle.
    fn shuffle(&mut self, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let (ids, components) = (operands.first::<2>()?, operands.skip(2).0);
        ensure!(ty.is_vector() && components.len() == ty.rows() as usize, "the components do not fill the result");
        let vectors = self.values(ids)?;
        let size = self.type_of(vectors[0]).rows();
        let mut runs = SmallVec::<[(usize, Swizzle); 4]>::new();
        for &component in components {
            let (source, lane) = match component.checked_sub(size) {
                _ if component == ANY_COMPONENT => (runs.last().map_or(0, |run| run.0), 0),
                Some(lane) => (usize::from(ids[0] != ids[1]), lane),
                None => (0, component),
            };
            ensure!(lane < 4, "there is no component {component}");
            match runs.last_mut().filter(|run| run.0 == source) {
                Some(run) => run.1 = run.1.with(lane),
                None => runs.push((source, Swizzle::EMPTY.with(lane))),
            }
        }
        let parts = runs.into_iter().map(|(source, swizzle)| self.swizzle(vectors[source], swizzle));
        let parts = parts.collect::<Outcome<SmallVec<[Value; 4]>>>()?;
        if let [only] = parts[..] { Ok(only) } else { self.op(Op::Construct, ty, &parts) }
    }

    fn insert_dynamic(&mut self, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        ensure!(ty.is_vector(), "the result is not a vector");
        let [vector, component, index] = self.values(operands.first()?)?;
        let (index, indices) = (self.cast(index, Scalar::U32)?, ty.with_component(Scalar::U32));
        let lanes = [0, 1, 2, 3].map(|lane| Number::whole(Scalar::U32, lane));
        let lanes = self.builder.module.constants.from_lanes(indices, &lanes[..ty.rows() as usize]).into();
        let (index, component) = (self.op(Op::Splat, indices, &[index])?, self.op(Op::Splat, ty, &[component])?);
        let is_chosen = self.op(Op::Equal, ty.with_component(Scalar::Bool), &[index, lanes])?;
        self.op(Op::Select, ty, &[is_chosen, component, vector])
    }

    fn select(&mut self, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let [mut condition, if_true, if_false] = self.values(operands.first()?)?;
        if let Some(splat) = self.made_by(condition, Op::Splat) {
            condition = self.visible(self.module().operands_of(splat)[0])?;
        }
        if ty.is_numeric() || self.module().types.as_reference(ty).is_some() || !self.code.is_in_function {
            return self.op(Op::Select, ty, &[condition, if_true, if_false]);
        }
        let construct = self.builder.new_construct();
        let owner = self.builder.create(Op::If, ty, &[condition], construct.index() as u32);
        let [first, second] =
            [if_true, if_false].map(|it| Step::Inst(self.builder.create(Op::Yield, Type::VOID, &[it], 0)));
        self.code.steps.extend([Step::Open(owner), first, Step::Next, second, Step::Close(owner)]);
        Ok(owner.into())
    }

    /// A value as another type with the same parts.
    pub(super) fn reshape(&mut self, value: Value, ty: Type) -> Outcome<Value> {
        if self.type_of(value) == ty || ty.is_numeric() {
            return self.conform(value, ty);
        }
        self.build(ty, |this, index, part| {
            let given = this.extract(value, index)?;
            this.reshape(given, part)
        })
    }

    /// A composite, from a function of the index and the type of each part.
    pub(super) fn build(
        &mut self,
        ty: Type,
        mut part: impl FnMut(&mut Self, u32, Type) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let parts = (0..self.parts_to_visit(ty)?).map(|index| part(self, index, self.part_type(ty, index)?));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        self.op(Op::Construct, ty, &parts)
    }

    /// The number of parts of a composite that is copied part by part.
    pub(super) fn parts_to_visit(&self, ty: Type) -> Outcome<u32> {
        let Some(count) = self.module().types.part_count(ty) else {
            fail!("the types differ, or the copy is of an array whose length is not fixed");
        };
        self.spend(count as usize).map(|()| count)
    }
}
