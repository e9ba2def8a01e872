//! Makes values: a constant or a simpler form if there is one, else an equal instruction that is in sight.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use shadewright_base::IdVec;
use shadewright_ir::{Const, Flags, Inst, InstId, Op, Origin, Scalar, Space, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::optimize::MARKS;
use crate::optimize::fold::{fold, rearranges};
use crate::values::strays::stray_indices;

pub(super) type Operands = SmallVec<[Value; 4]>;

/// The instructions that can be used again.
#[derive(Default)]
pub(super) struct Table {
    /// The last one with each hash, which may have gone out of sight.
    by_hash: FxHashMap<u64, InstId>,
    in_sight: Vec<InstId>,
    is_in_sight: IdVec<InstId, bool>,
}

impl Table {
    pub(super) fn count(&self) -> usize {
        self.in_sight.len()
    }

    pub(super) fn forget_from(&mut self, count: usize) {
        self.in_sight.drain(count..).for_each(|id| self.is_in_sight[id] = false);
    }

    fn add(&mut self, key: &Key<'_>, id: InstId) {
        self.by_hash.insert(FxBuildHasher.hash_one(key), id);
        self.in_sight.push(id);
        *self.is_in_sight.entry(id) = true;
    }
}

#[derive(Clone, Copy, PartialEq, Hash)]
struct Key<'a> {
    op: Op,
    ty: Type,
    flags: Flags,
    immediate: u32,
    operands: &'a [Value],
}

impl<'a> Key<'a> {
    fn new(&Inst { op, ty, flags, immediate, .. }: &Inst, operands: &'a [Value]) -> Self {
        Self { op, ty, flags, immediate, operands }
    }
}

impl Simplifier<'_> {
    /// Makes an instruction, but does not append it.
    pub(super) fn create(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> InstId {
        let flags = if ty == Type::VOID { Flags::empty() } else { self.precision };
        let inst = Inst { op, flags, ty, immediate, operands: self.module.operands.add(operands) };
        self.module.add_inst(inst, Origin { span: self.span, name: None })
    }

    /// The instruction that makes a value, unless a mark forbids looking through it.
    pub(super) fn maker(&self, value: Value) -> Option<(&Inst, &[Value])> {
        let inst = &self.module[value.as_inst()?];
        (!inst.flags.intersects(MARKS | Flags::PRELUDE)).then(|| (inst, &self.module.operands[inst.operands]))
    }

    /// The operands of the instruction that makes a value, if it has this operation.
    pub(super) fn made_by(&self, value: Value, op: Op) -> Option<&[Value]> {
        self.maker(value).filter(|(inst, _)| inst.op == op).map(|(_, operands)| operands)
    }

    fn find(&self, key: &Key<'_>) -> Option<Value> {
        use Op::*;
        let find = |key: &Key<'_>| {
            let &id = self.table.by_hash.get(&FxBuildHasher.hash_one(key))?;
            (self.table.is_in_sight[id] && Key::new(&self.module[id], self.module.operands_of(id)) == *key)
                .then(|| id.into())
        };
        find(key).or_else(|| match (key.op, key.operands) {
            (Add | Mul | BitAnd | BitOr | BitXor | And | Or | Equal | NotEqual, &[a, b]) => {
                find(&Key { operands: &[b, a], ..*key })
            }
            _ => None,
        })
    }

    /// Keeps an instruction whose result follows from its operands, unless an equal one is in sight. In text, that
    /// would cost a made-up name.
    pub(super) fn share(&mut self, id: InstId) -> Option<Value> {
        if !self.is_for_people {
            let key = Key::new(&self.module[id], self.module.operands_of(id));
            if let Some(known) = self.find(&key) {
                return Some(known);
            }
            self.table.add(&key, id);
        }
        self.keep(id)
    }

    /// The result of a pure operation, just as it is given.
    pub(super) fn intern(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Value {
        self.find(&Key { op, ty, flags: self.precision, immediate, operands }).unwrap_or_else(|| {
            let id = self.create(op, ty, operands, immediate);
            self.share(id).unwrap_or(id.into())
        })
    }

    /// The result of a pure operation, in its simplest form.
    pub(super) fn make(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Value {
        self.reduce(op, ty, operands, immediate).unwrap_or_else(|| self.intern(op, ty, operands, immediate))
    }

    pub(super) fn extract(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.module.types.part(self.module.type_of(whole), index).unwrap_or(Type::ERROR);
        self.make(Op::Extract, ty, &[whole], index)
    }

    fn constants(&self, operands: &[Value]) -> Option<SmallVec<[Const; 4]>> {
        operands.iter().map(|&operand| self.module.as_const(operand)).collect()
    }

    fn reduce(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Option<Value> {
        let folded = self.constants(operands).and_then(|constants| fold(self.module, op, ty, &constants, immediate));
        match folded.map(Value::from).or_else(|| self.identity(op, ty, operands)) {
            None if self.is_for_people => None,
            None => self.rearranged(op, ty, operands, immediate).or_else(|| self.combined(op, ty, operands)),
            found => found,
        }
    }

    pub(super) fn compute(&mut self, id: InstId) -> Option<Value> {
        let Inst { op, ty, flags, immediate, operands: list } = self.module[id];
        if op == Op::Index {
            self.hide_stray_indices(id);
        }
        let operands = Operands::from_slice(self.module.operands_of(id));
        let is_constant = self.constants(&operands).is_some();
        if (is_constant || !flags.intersects(MARKS))
            && let Some(value) = self.reduce(op, ty, &operands, immediate)
        {
            return Some(self.stand_in(value, id));
        }
        // The compiler that reads the text would fold this in its own way, or refuse it.
        if self.is_for_people && is_constant && !rearranges(op) {
            self.module.operands[list][0] = self.hide(operands[0]);
        }
        self.share(id)
    }

    /// An index that is out of bounds may be in code that never runs. As a constant, it would be an error.
    pub(super) fn hide_stray_indices(&mut self, id: InstId) {
        let operands = self.module[id].operands;
        for position in stray_indices(self.module, id) {
            self.module.operands[operands][position] = self.hide(self.module.operands[operands][position]);
        }
    }

    /// A constant as a value that is not one. Writers leave a variable alone that only ever holds one constant.
    fn hide(&mut self, constant: Value) -> Value {
        let ty = self.module.type_of(constant);
        let variable = self.create(Op::Var, ty.pointer(Space::Function), &[constant], 0);
        let load = self.create(Op::Load, ty, &[variable.into()], 0);
        for id in [variable, load] {
            self.module.insts[id].flags = self.module.flags_of(constant).precision();
            self.keep(id);
        }
        load.into()
    }

    pub(super) fn alias(&mut self, id: InstId) -> Option<Value> {
        let Inst { ty, flags, .. } = self.module[id];
        if flags.intersects(MARKS) || (self.is_for_people && ty.space().is_none()) {
            return self.keep(id);
        }
        let value = self.module.operands_of(id)[0];
        if ty.space().is_some() {
            // The variable was not followed, since this pointer hid its uses.
            self.findings.has_more |= ty.space() == Some(Space::Function);
            return Some(value);
        }
        Some(self.stand_in(value, id))
    }

    /// A value that takes the place of an instruction or a variable, with its marks. It takes the name too and, in
    /// text, the precision, which the operations there get from their operands.
    pub(super) fn stand_in(&mut self, value: Value, replaced: InstId) -> Value {
        let (flags, origin) = (self.module[replaced].flags, self.module.origins[replaced]);
        let own = value.as_inst().filter(|_| !self.module.is_specializable(value));
        let has_name = own.is_some_and(|id| self.module.origins[id].name.is_some());
        if flags.intersects(MARKS) || (self.is_for_people && origin.name.is_some() && !has_name) {
            return self.name(value, flags, origin);
        } else if self.is_for_people {
            return self.with_precision(value, flags);
        }
        if let Some(id) = own.filter(|&id| !has_name && !self.module[id].op.owns_construct()) {
            self.module.origins[id].name = origin.name;
        }
        value
    }

    pub(super) fn with_precision(&mut self, value: Value, flags: Flags) -> Value {
        let is_bool = self.module.type_of(value).component() == Some(Scalar::Bool);
        if is_bool || flags.precision() == self.module.flags_of(value).precision() {
            return value;
        }
        let name = self.module.as_const(value).is_none().then(|| self.module.names.intern("value"));
        self.name(value, flags, Origin { span: self.span, name })
    }

    fn name(&mut self, value: Value, flags: Flags, origin: Origin) -> Value {
        let bare = self.module.as_const(value).map_or(value, Value::from);
        let id = self.create(Op::Let, self.module.type_of(value), &[bare], 0);
        (self.module.insts[id].flags, self.module.origins[id]) = (flags.precision() | (flags & MARKS), origin);
        self.keep(id);
        id.into()
    }
}
