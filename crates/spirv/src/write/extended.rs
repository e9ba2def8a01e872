//! Instructions that need capabilities of their own: dot products of integers, and those that a shader spells out.

use shadewright_ir::{Inst, Op, Scalar, Type, Value, Verbatim};
use spirv::{Capability, Op as Spv, PackedVectorFormat, Word};

use super::Writer;

impl Writer<'_> {
    pub(super) fn integer_dot(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let is_signed = |value: Value| self.module.type_of(value).component().is_some_and(Scalar::is_signed);
        let (signs, ty) = ((is_signed(operands[0]), is_signed(operands[1])), self.module.type_of(operands[0]));
        let opcodes = match signs {
            (true, true) => [Spv::SDot, Spv::SDotAccSat],
            (false, false) => [Spv::UDot, Spv::UDotAccSat],
            _ => [Spv::SUDot, Spv::SUDotAccSat],
        };
        self.require(Capability::DotProduct);
        self.require(match (ty.rows(), ty.component()) {
            (1, _) => Capability::DotProductInput4x8BitPacked,
            (4, Some(Scalar::I8 | Scalar::U8)) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        let (result, mark) = (self.ty(inst.ty), self.gather(operands));
        if signs == (false, true) {
            self.operands.swap(mark, mark + 1);
        }
        if ty.is_scalar() {
            self.operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as Word);
        }
        self.emit_gathered(opcodes[usize::from(inst.op == Op::IntegerDotAdd)], result, mark)
    }

    pub(super) fn verbatim(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let module = self.module;
        let verbatim = Verbatim::parse(&module.names[inst.text()]).expect("the verifier reads it");
        verbatim.capabilities.iter().for_each(|&number| self.features.add_capability(number));
        verbatim.extensions.iter().for_each(|name| self.features.add_extension(name));
        let (mut words, mut id) = (Vec::new(), 0);
        if inst.ty != Type::VOID || verbatim.set.is_some() {
            words.push(self.ty(inst.ty));
            id = self.fresh();
            words.push(id);
        }
        if let Some(set) = verbatim.set {
            words.extend([self.import(set), verbatim.number.into()]);
        }
        for (position, &operand) in operands.iter().enumerate() {
            let literal = module.as_number(operand).filter(|_| verbatim.literals.contains(&position));
            words.push(literal.map_or_else(|| self.value(operand), |number| number.bits as Word));
        }
        self.body.push_numbered(verbatim.set.map_or(verbatim.number, |_| Spv::ExtInst as u16), &words);
        id
    }
}
