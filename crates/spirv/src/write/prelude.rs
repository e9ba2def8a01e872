//! Declares specialization constants and what is computed from them, with the few operations that drivers evaluate.

use shadewright_ir::{ConstKind, Inst, InstId, Op, Scalar, Type, Value, ValueKind};
use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, Op as Spv, Word};

use super::Writer;
use super::arithmetic::lane_opcode;
use super::constants::{literal, scalar_of};

impl Writer<'_> {
    /// The id of a constant, or of an instruction of the prelude.
    pub(super) fn prelude_value(&mut self, value: Value) -> Word {
        match value.kind() {
            ValueKind::Inst(id) if self.values[id] != 0 => self.values[id],
            ValueKind::Inst(id) => self.declare_with_operands(id),
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Global(_) => self.refuse("the address of a variable is not a constant"),
        }
    }

    /// Keeps its own stack, as one expression may be a chain of any length.
    fn declare_with_operands(&mut self, root: InstId) -> Word {
        let module = self.module;
        let mut pending: SmallVec<[(InstId, usize); 8]> = smallvec![(root, 0)];
        while let Some((id, next)) = pending.pop() {
            if let Some(operand) = module.operands_of(id).get(next) {
                pending.push((id, next + 1));
                pending.extend(operand.as_inst().filter(|&operand| self.values[operand] == 0).map(|id| (id, 0)));
                continue;
            }
            self.values[id] = self.declare_specialized(&module[id]);
            // A `Let` shares its operand's id, and gives it a name only if it is the result of a nameless operation.
            let is_nameless = |inst: InstId| module[inst].op != Op::Let && module.origins[inst].name.is_none();
            if module[id].op != Op::Let || module.operands_of(id)[0].as_inst().is_some_and(is_nameless) {
                self.name(self.values[id], module.origins[id].name);
            }
        }
        self.values[root]
    }

    fn declare_specialized(&mut self, inst: &Inst) -> Word {
        let module = self.module;
        let (ty, values) = (inst.ty, &module.operands[inst.operands]);
        match inst.op {
            Op::SpecConstant => return self.declare_spec_constant(inst, values[0]),
            Op::Construct if ty.is_vector() => return self.specialized_vector(ty, values),
            _ => {}
        }
        let mut ids: SmallVec<[Word; 8]> = values.iter().map(|&value| self.prelude_value(value)).collect();
        let first = values.first().map_or(Type::VOID, |&value| module.type_of(value));
        match inst.op {
            Op::Let => ids[0],
            Op::Construct => self.declare_constant(Spv::SpecConstantComposite, ty, &ids),
            Op::Splat => self.specialized_splat(ty, ids[0]),
            Op::Extract => self.specialized(Spv::CompositeExtract, ty, &[ids[0], inst.immediate]),
            Op::Insert => self.specialized(Spv::CompositeInsert, ty, &[ids[1], ids[0], inst.immediate]),
            Op::Swizzle => {
                ids.push(ids[0]);
                ids.extend(inst.swizzle().components());
                self.specialized(Spv::VectorShuffle, ty, &ids)
            }
            Op::Select => {
                if ty.is_vector() && first.is_scalar() {
                    ids[0] = self.specialized_splat(ty.with_component(Scalar::Bool), ids[0]);
                }
                self.specialized(Spv::Select, ty, &ids)
            }
            Op::Convert => self.specialized_conversion(ty, scalar_of(first), ids[0]),
            op => match lane_opcode(op, scalar_of(first)) {
                Some(opcode) => self.specialized(opcode, ty, &ids),
                None => self.refuse(format!("SPIR-V cannot apply `{}` to specialization constants", op.name())),
            },
        }
    }

    fn declare_spec_constant(&mut self, inst: &Inst, default: Value) -> Word {
        let id = match self.module.as_number(default) {
            None => return self.refuse("a specialization constant needs a scalar as its default"),
            Some(number) if number.scalar == Scalar::Bool => {
                let op = if number.bits == 0 { Spv::SpecConstantFalse } else { Spv::SpecConstantTrue };
                self.declare_constant(op, inst.ty, &[])
            }
            Some(number) => self.declare_constant(Spv::SpecConstant, inst.ty, &literal(number)),
        };
        self.decorate(id, Decoration::SpecId, &[inst.immediate]);
        id
    }

    fn specialized(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        let mut all: SmallVec<[Word; 8]> = smallvec![op as Word];
        all.extend_from_slice(operands);
        self.declare_constant(Spv::SpecConstantOp, ty, &all)
    }

    /// A constant vector is made of scalars only.
    fn specialized_vector(&mut self, ty: Type, parts: &[Value]) -> Word {
        let module = self.module;
        let mut lanes = SmallVec::<[Word; 4]>::new();
        for &part in parts {
            let part_type = module.type_of(part);
            if let Some(ConstKind::Composite(known)) = module.as_const(part).map(|part| module.constants.kind(part)) {
                lanes.extend(known.iter().map(|&lane| self.constant(lane)));
            } else if part_type.is_vector() {
                let vector = self.prelude_value(part);
                let extract = |lane| self.specialized(Spv::CompositeExtract, ty.with_size(1), &[vector, lane]);
                lanes.extend((0..part_type.rows()).map(extract));
            } else {
                lanes.push(self.prelude_value(part));
            }
        }
        self.declare_constant(Spv::SpecConstantComposite, ty, &lanes)
    }

    fn specialized_splat(&mut self, ty: Type, scalar: Word) -> Word {
        let (part, count) = match ty.is_matrix() {
            true => (self.specialized_splat(ty.column(), scalar), ty.columns()),
            false => (scalar, ty.rows()),
        };
        self.declare_constant(Spv::SpecConstantComposite, ty, &[part; 4][..count as usize])
    }

    fn specialized_conversion(&mut self, ty: Type, from: Scalar, value: Word) -> Word {
        let to = scalar_of(ty);
        if from == to {
            value
        } else if from == Scalar::Bool {
            let operands = [value, self.filled(ty, 1), self.filled(ty, 0)];
            self.specialized(Spv::Select, ty, &operands)
        } else if to == Scalar::Bool {
            let zero = self.filled(ty.with_component(from), 0);
            self.specialized(Spv::INotEqual, ty, &[value, zero])
        } else if to.is_float() {
            self.specialized(Spv::FConvert, ty, &[value])
        } else if from.bits() == to.bits() {
            // There is no bitcast here, but a sum may differ from its terms in signedness.
            let zero = self.filled(ty, 0);
            self.specialized(Spv::IAdd, ty, &[value, zero])
        } else if from.is_signed() || to.bits() < from.bits() {
            self.specialized(Spv::SConvert, ty, &[value])
        } else if self.is_at_least(4) {
            let unsigned = to.to_integer(false);
            let widened = self.specialized(Spv::UConvert, ty.with_component(unsigned), &[value]);
            self.specialized_conversion(ty, unsigned, widened)
        } else {
            let extended = self.specialized(Spv::SConvert, ty, &[value]);
            let mask = self.uniform(ty, (1 << from.bits()) - 1);
            self.specialized(Spv::BitwiseAnd, ty, &[extended, mask])
        }
    }
}
