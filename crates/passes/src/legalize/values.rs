//! Copies the instructions that compute values, and folds what is known.

use std::rc::Rc;

use shadewright_ir::{Effect, Flags, Image, Inst, InstId, Op, Type, TypeKind, Value, ValueKind};
use smallvec::SmallVec;

use super::facts::Fact;
use super::specializer::Specializer;
use crate::functions::result_type;
use crate::rewrite::operands_of;

pub(super) type Values = SmallVec<[Value; 8]>;
pub(super) type Facts = SmallVec<[Fact; 4]>;

impl Specializer<'_> {
    pub(super) fn lower(&mut self, ty: Type) -> Option<Type> {
        self.shapes.lower(&mut self.b.module.types, ty)
    }

    /// What stands in the copy for an original value, if anything is left of it.
    pub(super) fn value(&mut self, original: Value) -> Option<Value> {
        match original.kind() {
            ValueKind::Const(constant) => self.shapes.lower_constant(self.b.module, constant).map(Value::from),
            ValueKind::Inst(id) if !self.b.module[id].flags.contains(Flags::PRELUDE) => self.known[id].value,
            _ => self.lower(self.b.type_of(original)).map(|_| original),
        }
    }

    pub(super) fn values(&mut self, originals: &[Value]) -> Values {
        originals.iter().filter_map(|&original| self.value(original)).collect()
    }

    pub(super) fn fact(&mut self, original: Value) -> Fact {
        match (self.b.module.as_const(original), original.as_inst()) {
            (Some(constant), _) => self.fact_of_constant(constant),
            _ if self.b.module.is_specializable(original) => Fact::Fixed(original),
            (_, Some(id)) => self.known[id].fact.clone(),
            _ => Fact::Unknown(None),
        }
    }

    pub(super) fn facts(&mut self, originals: &[Value]) -> Facts {
        originals.iter().map(|&original| self.fact(original)).collect()
    }

    pub(super) fn define(&mut self, id: InstId, value: Option<Value>, fact: Fact) {
        (self.known[id].value, self.known[id].fact) = (value, fact);
    }

    /// Appends an instruction with the original's operation, flags and origin.
    pub(super) fn emit(&mut self, original: InstId, ty: Type, operands: &[Value], immediate: u32) -> InstId {
        let module = &mut *self.b.module;
        let inst = Inst { ty, immediate, operands: module.operands.add(operands), ..module[original] };
        let copy = module.add_inst(inst, module.origins[original]);
        self.b.append(copy);
        copy
    }

    /// Appends a copy with these operands. The first may be a resource whose real type differs from its alias's.
    pub(super) fn emit_like(&mut self, original: InstId, operands: &[Value]) -> Value {
        let (inst, module) = (self.b.module[original], &mut *self.b.module);
        let ty = match (inst.op, module.types.as_image(inst.ty)) {
            (Op::Combine, Some(Image { depth, .. })) => match module.types.as_image(module.type_of(operands[0])) {
                Some(image) => module.types.intern(TypeKind::SampledImage(Image { depth, ..image })),
                None => inst.ty,
            },
            _ => result_type(module, &inst, operands),
        };
        self.emit(original, ty, operands, inst.immediate).into()
    }

    /// Gives an instruction its fact, and the value that `build` makes of its new type unless the fact says it all.
    pub(super) fn settle(&mut self, id: InstId, fact: Fact, build: impl FnOnce(&mut Self, Type) -> Value) {
        let value = self.lower(self.b.module[id].ty).map(|ty| self.value_in(&fact).unwrap_or_else(|| build(self, ty)));
        self.define(id, value, fact);
    }

    pub(super) fn name(&mut self, id: InstId) {
        let (original, ty) = (self.b.module.operands_of(id)[0], self.b.module[id].ty);
        let fact = self.fact(original);
        let value = self.value(original).map(|value| {
            let bare = self.b.module.as_const(value).map_or(value, Value::from);
            if self.b.module.types.holds_alias(ty.pointee()) { bare } else { self.emit_like(id, &[bare]) }
        });
        self.define(id, value, fact);
    }

    /// A pure operation.
    pub(super) fn compute(&mut self, id: InstId) {
        let (inst, originals) = (self.b.module[id], operands_of(&self.b, id));
        let facts = self.facts(&originals);
        if let (Op::Select, Some(condition)) = (inst.op, self.number_in(&facts[0])) {
            let chosen = if condition != 0 { 1 } else { 2 };
            let value = self.value(originals[chosen]);
            return self.define(id, value, facts[chosen].clone());
        }
        let whole = self.b.type_of(originals[0]);
        let fact = self.fold(inst, &facts).or_else(|| self.rearrange(inst, &originals, &facts));
        let fact = fact.unwrap_or_else(|| Fact::Unknown(self.why_any(&facts)));
        self.settle(id, fact, |this, ty| {
            let operands = this.values(&originals);
            let immediate = match inst.op {
                Op::Insert if operands.len() == 1 => return operands[0],
                Op::Extract | Op::Insert => this.shapes.renumber(whole, inst.immediate),
                _ => inst.immediate,
            };
            this.emit(id, ty, &operands, immediate).into()
        });
    }

    fn fold(&mut self, inst: Inst, facts: &[Fact]) -> Option<Fact> {
        if let Op::And | Op::Or = inst.op {
            let decisive = u32::from(inst.op == Op::Or);
            if let Some(fact) = facts.iter().find(|fact| self.number_in(fact) == Some(decisive)) {
                return Some(fact.clone());
            }
        }
        let fixed = facts.iter().map(|fact| if let &Fact::Fixed(value) = fact { Some(value) } else { None });
        let fixed = fixed.collect::<Option<Values>>()?;
        let scratch = self.b.open();
        let value = self.b.emit_with(inst.op, inst.ty, &fixed, inst.immediate);
        self.b.close(scratch);
        let is_sound = std::mem::take(&mut self.b.faults).is_empty() && self.b.module.is_specializable(value);
        is_sound.then(|| self.fact(value))
    }

    /// The operations that only move parts about.
    fn rearrange(&mut self, inst: Inst, originals: &[Value], facts: &[Fact]) -> Option<Fact> {
        if facts.iter().all(|fact| matches!(fact, Fact::Unknown(_))) {
            return None;
        }
        let whole = self.b.type_of(originals[0]);
        let parts = match inst.op {
            Op::Extract => return Some(self.part(&facts[0], inst.immediate)),
            Op::Index => return Some(self.read(&facts[0], whole, &facts[1..])),
            Op::Select => {
                let why = self.why(&facts[0]);
                // A vector of conditions picks among the same lanes that the join covers.
                return Some(self.join(&facts[1], &facts[2], inst.ty, why));
            }
            Op::Insert => {
                let index = Fact::Fixed(self.b.u32(inst.immediate));
                return Some(self.written(&facts[0], whole, &[index], &facts[1]));
            }
            Op::Swizzle => inst.swizzle().components().map(|lane| self.part(&facts[0], lane)).collect(),
            Op::Splat if inst.ty.is_vector() => vec![facts[0].clone(); inst.ty.rows() as usize],
            Op::Construct if inst.ty.is_vector() => {
                let mut lanes = Vec::new();
                for (&original, fact) in originals.iter().zip(facts) {
                    lanes.extend(self.parts(fact, self.b.type_of(original)).unwrap_or_else(|| vec![fact.clone()]));
                }
                lanes
            }
            Op::Construct => return Some(Fact::Parts(Rc::new(facts.to_vec()))),
            _ => return None,
        };
        Some(self.assemble(inst.ty, parts))
    }

    pub(super) fn varies(&self, original: Value) -> bool {
        let is_marked = self.b.module.flags_of(original).contains(Flags::NON_UNIFORM);
        is_marked || original.as_inst().is_some_and(|id| self.known[id].varies)
    }

    pub(super) fn spread_variation(&mut self, id: InstId) {
        let (op, operands) = (self.b.module[id].op, self.b.module.operands_of(id));
        let passes_on =
            matches!(op, Op::Load | Op::Store | Op::Var) || matches!(op.effect(), Effect::Pure | Effect::Refers);
        if passes_on && operands.iter().any(|&operand| self.varies(operand)) {
            let heir = if op == Op::Store { self.b.module.root_of(operands[0]).as_inst() } else { Some(id) };
            heir.into_iter().for_each(|heir| self.known[heir].varies = true);
        }
    }
}
