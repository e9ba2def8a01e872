//! The instructions that a shader spells out by their numbers, with `spirv_instruction`.

use shadewright_ir::{Inst, Type, Value, Verbatim};
use spirv::{Op as Spv, Word};

use super::Writer;

impl Writer<'_> {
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
