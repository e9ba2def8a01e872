//! Variables and their parts, and the parts of values.

use shadewright_ir::{Flags, GlobalId, InstId, Op, Swizzle, Type, Value};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};
use smallvec::SmallVec;

use super::naming::Spelling;
use super::{Shape, Writer};

/// A pointer, taken apart.
pub(super) struct Chain {
    pub(super) root: Value,
    pub(super) indices: SmallVec<[Value; 8]>,
    /// Whether it picks a resource that may differ between invocations.
    is_non_uniform: bool,
}

impl Writer<'_> {
    pub(super) fn chain(&self, pointer: Value) -> Chain {
        let module = self.module;
        let mut chain = Chain { root: pointer, indices: SmallVec::new(), is_non_uniform: false };
        while let Some(id) = chain.root.as_inst().filter(|&id| module[id].op == Op::Access) {
            chain.indices.insert_from_slice(0, &module.operands_of(id)[1..]);
            chain.is_non_uniform |= module[id].flags.contains(Flags::NON_UNIFORM);
            chain.root = module.operands_of(id)[0];
        }
        chain
    }

    pub(super) fn place(&mut self, pointer: Value) -> Precedence {
        let chain = self.chain(pointer);
        let (mut ty, mut rest) = self.root(&chain);
        let shape = chain.root.as_global().and_then(|id| self.buffers.shape(&self.module.globals[id]));
        if shape == Some(Shape::Structured) && !rest.is_empty() {
            (ty, rest) = (self.module.types.part(ty, 0).unwrap_or(Type::ERROR), &rest[1..]);
            if let [index, others @ ..] = rest {
                (ty, rest) = (self.step(ty, *index), others);
                self.put(if self.is_wrapped(ty) { ".value" } else { "" });
            }
        }
        for &index in rest {
            ty = self.step(ty, index);
        }
        Precedence::Postfix
    }

    /// Writes the variable that starts a place and, in an array of resources, picks one. Gives its type and the indices
    /// that are left.
    pub(super) fn root<'c>(&mut self, chain: &'c Chain) -> (Type, &'c [Value]) {
        let module = self.module;
        let (mut ty, mut rest) = (module.type_of(chain.root).pointee(), &chain.indices[..]);
        match (chain.root.as_global(), chain.root.as_inst().filter(|&id| self.page.values[id].is_none())) {
            (Some(id), _) => (ty, rest) = self.global(id, rest),
            (_, Some(id)) if module[id].op == Op::TexelPointer => self.texel_place(id),
            _ => self.value(chain.root, Precedence::Postfix),
        }
        let is_resource = module.type_of(chain.root).space().is_some_and(|space| space.is_resource());
        if is_resource && rest.len() == chain.indices.len() {
            while let (Some((element, _)), [index, others @ ..]) = (module.types.as_array(ty), rest) {
                self.pick_resource(ty, *index, chain.is_non_uniform);
                (ty, rest) = (element, others);
            }
        }
        (ty, rest)
    }

    fn pick_resource(&mut self, array: Type, index: Value, is_non_uniform: bool) {
        if !is_non_uniform || self.module.as_const(index).is_some() {
            _ = self.step(array, index);
            return;
        }
        self.require(5, 1, "a resource that differs between invocations");
        self.put("[");
        self.intrinsic("NonUniformResourceIndex", &[index]);
        self.put("]");
    }

    fn global<'i>(&mut self, id: GlobalId, indices: &'i [Value]) -> (Type, &'i [Value]) {
        let (module, global) = (self.module, &self.module.globals[id]);
        match (&self.names.globals[id], indices.first().and_then(|&index| module.as_u32(index))) {
            (&Spelling::Named(name) | &Spelling::Held(_, name), _) => self.put_global_name(name),
            (&Spelling::Local(name), _) => self.put_name(name),
            (Spelling::Exposed(_, names), Some(member)) => {
                self.put_global_name(names[member as usize]);
                return (module.types.part(global.ty, member).unwrap_or(Type::ERROR), &indices[1..]);
            }
            _ => self.builtin_call(global),
        }
        (global.ty, indices)
    }

    /// Writes the selection of a part of a `ty`, and gives that part's type.
    fn step(&mut self, ty: Type, index: Value) -> Type {
        let fixed = self.module.as_u32(index);
        let is_literal = index.as_inst().is_none_or(|id| self.module.origins[id].name.is_none());
        match fixed.filter(|_| is_literal || self.module.types.as_struct(ty).is_some()) {
            Some(fixed) => self.fixed_step(ty, fixed),
            None => {
                self.put("[");
                self.index(index);
                self.put("]");
            }
        }
        self.module.types.part(ty, fixed.unwrap_or(0)).unwrap_or(Type::ERROR)
    }

    /// Writes an integer as one of 32 bits.
    pub(super) fn index(&mut self, index: Value) -> Precedence {
        if matches!(self.module.type_of(index), Type::I32 | Type::U32) {
            return self.bare_value(index);
        }
        self.construct(Type::U32, [index], Self::argument);
        Precedence::Postfix
    }

    pub(super) fn fixed_step(&mut self, ty: Type, index: u32) {
        match self.module.types.as_struct(ty) {
            Some(id) => self.member_step(id, index),
            None if ty.is_vector() && index < ty.rows() => self.swizzle(Swizzle::EMPTY.with(index)),
            None => put!(self, "[{index}]"),
        }
    }

    /// Writes an `extract`, `index` or `swizzle`.
    pub(super) fn part(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let ty = self.module.type_of(operands[0]);
        if let Some(&second) = operands[0].as_inst().and_then(|pair| self.page.seconds.get(&pair)) {
            return match inst.immediate {
                0 => self.construct(inst.ty, [operands[0]], Self::argument),
                _ => self.put_name(second),
            };
        }
        self.value(operands[0], Precedence::Postfix);
        match inst.op {
            Op::Extract => self.fixed_step(ty, inst.immediate),
            Op::Index => _ = self.step(ty, operands[1]),
            _ => self.swizzle(inst.swizzle()),
        }
    }
}
