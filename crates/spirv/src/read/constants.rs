//! Constants, and specialization constants with what is computed from them.

use shadewright_base::limits;
use shadewright_ir::{Const, Flags, Number, Op, Scalar, Type, Value};
use smallvec::SmallVec;
use spirv::{BuiltIn, Op as Spv, Word};

use super::Reader;
use super::ids::Slot;
use crate::binary::{Instruction, Operands, Outcome};

/// A number of this scalar type, and the operands after it.
pub(super) fn literal(scalar: Scalar, operands: Operands<'_>) -> Outcome<(Number, Operands<'_>)> {
    let low = u64::from(operands.word(0)?);
    Ok(match scalar.bits() {
        64 => (Number { scalar, bits: u64::from(operands.word(1)?) << 32 | low }, operands.skip(2)),
        _ => (Number::from_bits(scalar, low), operands.skip(1)),
    })
}

impl Reader<'_> {
    /// The value of an id that is a constant, or computed from specialization constants.
    pub(super) fn constant(&self, id: Word) -> Outcome<Value> {
        match self.ids.slot(id) {
            Slot::Value(value) if self.module().is_specializable(value) => Ok(value),
            _ => fail!("%{id} is not a constant that has been declared"),
        }
    }

    /// The value of an id that must be known before specialization.
    pub(super) fn constant_u32(&self, id: Word) -> Outcome<u32> {
        let Some(number) = self.module().as_u32(self.constant(id)?) else { fail!("%{id} is not a constant integer") };
        Ok(number)
    }

    pub(super) fn declare_constant(&mut self, Instruction { op, operands, .. }: Instruction<'_>) -> Outcome {
        ensure!(op == Spv::Undef || op.is_constant(), "this instruction is not supported outside functions");
        let ([ty, id], operands) = (operands.first()?, operands.skip(2));
        if op == Spv::Undef {
            let slot = self.undefined(ty)?;
            return self.declare(id, slot);
        }
        let (ty, first_new) = (self.ty(ty)?, self.module().insts.next_id());
        let value = match op {
            Spv::ConstantNull => self.builder.module.constants.zero(ty).into(),
            Spv::Constant | Spv::ConstantTrue | Spv::ConstantFalse => self.scalar(op, ty, operands)?.into(),
            Spv::SpecConstant | Spv::SpecConstantTrue | Spv::SpecConstantFalse => {
                let default = self.scalar(op, ty, operands)?.into();
                self.spec_constant(id, ty, default)
            }
            Spv::ConstantComposite | Spv::SpecConstantComposite => self.composite_constant(ty, operands.0)?,
            Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT => {
                self.composite_constant(ty, &self.replicated(ty, operands)?)?
            }
            Spv::SpecConstantOp => {
                let Some(op) = Spv::from_u32(operands.word(0)?) else { fail!("no such operation is known") };
                let value = self.pure(op, ty, operands.skip(1))?;
                self.conform(value, ty)?
            }
            _ => fail!("this instruction is not supported"),
        };
        if self.ids.get(id).notes != 0 && self.decorations(id).builtin == Some(BuiltIn::WorkgroupSize as Word) {
            self.entries.workgroup_size = Some(value);
        } else if let Some(inst) = value.as_inst().filter(|&inst| inst >= first_new) {
            self.builder.module.origins[inst].name = self.name_of(id);
            self.builder.module.insts[inst].flags |= self.ids.get(id).flags & Flags::MEDIUMP;
        }
        self.declare(id, Slot::Value(value))
    }

    /// Optimizers leave undefined pointers and handles behind, which nothing that runs can use.
    pub(super) fn undefined(&mut self, ty: Word) -> Outcome<Slot> {
        if matches!(self.ids.slot(ty), Slot::Pointer(..)) && !self.is_physical(ty) {
            return Ok(Slot::Other);
        }
        let (ty, module) = (self.ty(ty)?, &mut *self.builder.module);
        let is_data = ty != Type::VOID && !module.types.is_opaque(ty);
        Ok(if is_data { Slot::Value(module.constants.undefined(ty).into()) } else { Slot::Other })
    }

    /// The first operand, once for each part of a type.
    pub(super) fn replicated(&self, ty: Type, operands: Operands<'_>) -> Outcome<Vec<Word>> {
        let count = self.module().types.part_count(ty).filter(|&count| count as usize <= limits::ELEMENTS);
        let Some(count) = count else {
            fail!("a value is repeated a fixed number of times, up to {}", limits::ELEMENTS)
        };
        self.spend(count as usize)?;
        Ok(vec![operands.word(0)?; count as usize])
    }

    fn scalar(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Const> {
        let is_number = matches!(op, Spv::Constant | Spv::SpecConstant);
        let number = match ty.component().filter(|_| ty.is_scalar()) {
            Some(Scalar::Bool) if !is_number => {
                Number::whole(Scalar::Bool, matches!(op, Spv::ConstantTrue | Spv::SpecConstantTrue).into())
            }
            Some(scalar) if is_number && scalar != Scalar::Bool => literal(scalar, operands)?.0,
            _ => fail!("the constant does not suit its type"),
        };
        Ok(self.builder.module.constants.number(number))
    }

    /// With no id, the host cannot change it.
    fn spec_constant(&mut self, id: Word, ty: Type, default: Value) -> Value {
        let Some(number) = self.decorations(id).spec_id else { return default };
        let inst = self.builder.create(Op::SpecConstant, ty, &[default], number);
        self.builder.module.add_to_prelude(inst);
        inst.into()
    }

    fn composite_constant(&mut self, ty: Type, ids: &[Word]) -> Outcome<Value> {
        let parts = ids.iter().map(|&id| self.constant(id)).collect::<Outcome<SmallVec<[Value; 8]>>>()?;
        let module = &mut *self.builder.module;
        let suits = |(&part, index)| module.types.part(ty, index) == Some(module.type_of(part));
        let is_whole = module.types.part_count(ty) == Some(parts.len() as u32) && parts.iter().zip(0..).all(suits);
        ensure!(is_whole, "the parts of the constant do not suit its type, or its length is not fixed");
        match parts.iter().map(|&part| module.as_const(part)).collect::<Option<SmallVec<[Const; 8]>>>() {
            Some(known) => Ok(module.constants.composite(ty, &known).into()),
            None => self.op(Op::Construct, ty, &parts),
        }
    }
}
