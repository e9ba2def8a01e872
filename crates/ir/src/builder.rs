//! Adds instructions to regions, folding what is constant and lifting what is specializable into the prelude.

use shadewright_base::{Id, Span, Symbol};
use smallvec::SmallVec;

use crate::eval::{self, Fault};
use crate::{
    Const, Construct, ConstructId, Effect, Flags, Inst, InstId, Module, Op, Origin, Region, Scalar, Space, Swizzle,
    Type, Value,
};

/// Regions nest like brackets, so a reader may start another function in the middle of one.
#[derive(Debug)]
pub struct Builder<'m> {
    pub module: &'m mut Module,
    /// The place of the instructions that are made from now on.
    pub span: Span,
    /// What went wrong in folding, for the language to judge.
    pub faults: Vec<(Span, Fault)>,
    /// The instructions of all open regions, innermost last.
    pending: Vec<InstId>,
    is_terminated: bool,
}

/// What [`Builder::close`] needs to go back to the enclosing region.
#[derive(Debug)]
#[must_use]
pub struct OpenRegion {
    start: usize,
    was_terminated: bool,
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m mut Module) -> Self {
        Self { module, span: Span::NONE, faults: Vec::new(), pending: Vec::with_capacity(128), is_terminated: false }
    }

    pub fn open(&mut self) -> OpenRegion {
        OpenRegion { start: self.pending.len(), was_terminated: std::mem::take(&mut self.is_terminated) }
    }

    pub fn close(&mut self, open: OpenRegion) -> Region {
        self.is_terminated = open.was_terminated;
        self.module.regions.add_tail(&mut self.pending, open.start)
    }

    /// Whether the open region has ended in a terminator, so that what is appended is dropped.
    pub fn is_terminated(&self) -> bool {
        self.is_terminated
    }

    /// Makes an instruction, but puts it in no region.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> InstId {
        let operands = self.module.operands.add(operands);
        let inst = Inst { op, flags: Flags::empty(), ty, immediate, operands };
        self.module.add_inst(inst, Origin { span: self.span, name: None })
    }

    #[inline]
    pub fn append(&mut self, id: InstId) {
        if !self.is_terminated {
            self.pending.push(id);
            self.is_terminated = self.module[id].op.effect() == Effect::Terminates;
        }
    }

    /// Appends an instruction just as it is given.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> InstId {
        let id = self.create(op, ty, operands, immediate);
        self.append(id);
        id
    }

    /// The result of an operation: a constant, an instruction of the prelude, or one appended here.
    #[inline]
    pub fn emit_with(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Value {
        if op.effect() == Effect::Pure
            && operands.iter().all(|&value| self.module.is_specializable(value))
            && let Some(value) = self.fold_or_lift(op, ty, operands, immediate)
        {
            return value;
        }
        self.push(op, ty, operands, immediate).into()
    }

    /// [`emit_with`](Self::emit_with), for an operation with no immediate.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit_with(op, ty, operands, 0)
    }

    fn fold_or_lift(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Option<Value> {
        let module = &mut *self.module;
        let constants: Option<SmallVec<[Const; 4]>> = operands.iter().map(|&value| module.as_const(value)).collect();
        if let Some(constants) = constants {
            let folded = eval::fold(&module.types, &mut module.constants, op, ty, &constants, immediate)?;
            self.faults.extend(folded.fault.map(|fault| (self.span, fault)));
            return Some(folded.value.into());
        }
        if !op.is_specializable(ty, module.type_of(operands[0])) {
            return None;
        }
        // A constant may be named inside a function, where the prelude cannot see its name.
        let bare = operands.iter().map(|&value| module.as_const(value).map_or(value, Value::from));
        let bare: SmallVec<[Value; 4]> = bare.collect();
        let id = self.create(op, ty, &bare, immediate);
        self.module.add_to_prelude(id);
        Some(id.into())
    }

    /// Gives a value a name. The name goes into the prelude if `is_global`, or if the value is there.
    pub fn name_value(&mut self, name: Symbol, value: Value, flags: Flags, is_global: bool) -> Value {
        let constant = self.module.as_const(value);
        let id = self.create(Op::Let, self.type_of(value), &[constant.map_or(value, Value::from)], 0);
        self.module.origins[id].name = Some(name);
        self.module.insts[id].flags = flags;
        if is_global || (constant.is_none() && self.module.is_specializable(value)) {
            self.module.add_to_prelude(id);
        } else {
            self.append(id);
        }
        id.into()
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(value)
    }

    pub fn i32(&mut self, value: i32) -> Value {
        self.module.constants.i32(value).into()
    }

    pub fn u32(&mut self, value: u32) -> Value {
        self.module.constants.u32(value).into()
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.module.constants.bool(value).into()
    }

    /// A numeric constant with a small whole number in every lane.
    pub fn filled(&mut self, ty: Type, value: i32) -> Value {
        self.module.constants.filled(ty, value).into()
    }

    /// A local variable, as a pointer to it.
    pub fn variable(&mut self, ty: Type, initializer: Option<Value>) -> InstId {
        self.push(Op::Var, ty.pointer(Space::Function), initializer.as_slice(), 0)
    }

    #[inline]
    pub fn load(&mut self, pointer: Value) -> Value {
        self.push(Op::Load, self.type_of(pointer).pointee(), &[pointer], 0).into()
    }

    #[inline]
    pub fn store(&mut self, pointer: Value, value: Value) -> InstId {
        self.push(Op::Store, Type::VOID, &[pointer, value], 0)
    }

    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let ty = self.module.types.part(self.type_of(composite), index).unwrap_or(Type::ERROR);
        self.emit_with(Op::Extract, ty, &[composite], index)
    }

    /// Components of a vector or scalar, by the simplest operation that gives them.
    pub fn swizzle(&mut self, vector: Value, swizzle: Swizzle) -> Value {
        let ty = self.type_of(vector);
        if ty.is_scalar() {
            self.splat(ty.with_size(swizzle.len()), vector)
        } else if swizzle.len() == 1 {
            self.extract(vector, swizzle.get(0))
        } else if swizzle.is_identity(ty.rows()) {
            vector
        } else {
            self.emit_with(Op::Swizzle, ty.with_size(swizzle.len()), &[vector], swizzle.0)
        }
    }

    /// The value itself if it has the type `ty`; otherwise it is a scalar, and fills every lane.
    #[inline]
    pub fn splat(&mut self, ty: Type, value: Value) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Splat, ty, &[value]) }
    }

    /// Converts each lane of a numeric value, unless it is made of `scalar` already.
    #[inline]
    pub fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.component() == Some(scalar) { value } else { self.emit(Op::Convert, ty.with_component(scalar), &[value]) }
    }

    /// A construct with no regions yet, so that a `break` inside it can name it.
    pub fn new_construct(&mut self) -> ConstructId {
        self.module.constructs.push(Construct::default())
    }

    /// Appends the instruction that owns a construct, once its regions are closed.
    pub fn push_construct(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        id: ConstructId,
        regions: &[Region],
    ) -> InstId {
        self.module.constructs[id].regions = SmallVec::from_slice(regions);
        self.push(op, ty, operands, id.index() as u32)
    }
}
