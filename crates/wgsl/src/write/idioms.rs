//! What the planner asks of WGSL.

use shadewright_ir::{InstId, Language, Module, Op, TypeKind, Value};
use shadewright_print::{Operands, Target};
use smallvec::smallvec;

use super::images::Coordinate;
use crate::raise::control::is_short_circuit;

pub(super) struct Idioms<'a> {
    pub(super) module: &'a Module,
}

/// The operation whose results a `construct` gathers in one of WGSL's own structs, which its function returns as it is.
pub(super) fn whole_result(module: &Module, id: InstId) -> Option<Value> {
    let definition = &module.types.structs[module.types.as_struct(module[id].ty)?];
    let first = module
        .operands_of(id)
        .first()?
        .as_inst()
        .filter(|_| module.language == Language::Wgsl && definition.span.is_none())?;
    match module[first].op {
        Op::AtomicCompareExchange => Some(first.into()),
        Op::Extract => Some(module.operands_of(first)[0])
            .filter(|&it| matches!(module.types.kind(module.type_of(it)), TypeKind::Pair(..))),
        _ => None,
    }
}

impl Target for Idioms<'_> {
    fn mentions(&self, id: InstId) -> Option<Operands> {
        let (module, operands) = (self.module, self.module.operands_of(id));
        match module[id].op {
            // These are evaluated in a loop.
            Op::AtomicCompareExchange if self.needs_statement(id) => Some([operands, operands].concat().into()),
            Op::Construct => whole_result(module, id).map(|call| smallvec![call]),
            Op::Sample | Op::Gather | Op::Fetch | Op::ImageRead | Op::ImageWrite => {
                let pieces = Coordinate::of_layered(module, id)?.values();
                Some(pieces.chain([operands[0]]).chain(operands[2..].iter().copied()).collect())
            }
            _ => None,
        }
    }

    fn needs_statement(&self, id: InstId) -> bool {
        let module = self.module;
        match module[id].op {
            Op::Insert => true,
            Op::AtomicCompareExchange => module.language != Language::Wgsl,
            Op::If => {
                let regions = &module.constructs[module[id].construct()].regions;
                let yielded = |number: usize| -> Option<Value> {
                    let &last = module.regions[regions[number]].last().filter(|&&last| module[last].op == Op::Yield)?;
                    module.operands_of(last).first().copied()
                };
                !yielded(0).zip(yielded(1)).is_some_and(|(then, otherwise)| is_short_circuit(module, then, otherwise))
            }
            _ => false,
        }
    }

    fn can_assign(&self, id: InstId) -> bool {
        use Op::*;
        match self.module[id].op {
            Add | Sub | Mul | Div | Rem | Scale | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => true,
            MatrixProduct => self.module[id].ty == self.module.type_of(self.module.operands_of(id)[0]),
            _ => false,
        }
    }

    fn has_switch(&self) -> bool {
        true
    }

    fn has_precision(&self) -> bool {
        false
    }

    fn has_continuing(&self) -> bool {
        true
    }
}
