//! Declares constants: the module's own, and those that the writer makes up.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Const, ConstKind, Module, Number, Scalar, Type};
use smallvec::{SmallVec, smallvec};
use spirv::{Op as Spv, Word};

use super::Writer;
use super::contents::Contents;

pub(super) struct ConstantTable {
    ids: IdVec<Const, Word>,
    /// Scalars, and vectors with one number in every lane.
    uniform: FxHashMap<(Type, u64), Word>,
    undefined: FxHashMap<Type, Word>,
}

impl ConstantTable {
    pub(super) fn new(module: &Module) -> Self {
        let count = module.constants.count();
        let uniform = FxHashMap::with_capacity_and_hasher(count + 8, Default::default());
        Self { ids: IdVec::filled(0, count), uniform, undefined: FxHashMap::default() }
    }
}

/// A number as the operand of a constant or switch. Narrow signed integers are extended by their sign.
pub(super) fn literal(number: Number) -> SmallVec<[Word; 2]> {
    match number.scalar.bits() {
        64 => smallvec![number.bits as Word, (number.bits >> 32) as Word],
        _ if number.scalar.is_signed() => smallvec![number.integer() as Word],
        _ => smallvec![number.bits as Word],
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn constant_in_function(&mut self, constant: Const) -> Word {
        if self.constants.ids[constant] != 0 {
            return self.constants.ids[constant];
        }
        let ty = self.module.constants.ty(constant);
        if !self.contents(ty).contains(Contents::REFERENCE) {
            return self.constant(constant);
        }
        // No constant can hold an address, so the value is built where it is used.
        match self.module.constants.kind(constant) {
            ConstKind::Composite(parts) => {
                self.compose(ty, parts.len() as u32, |this, index| this.constant_in_function(parts[index as usize]))
            }
            ConstKind::Zero => self.build_zero(ty),
            _ => self.constant(constant),
        }
    }

    pub(super) fn constant(&mut self, constant: Const) -> Word {
        if self.constants.ids[constant] != 0 {
            return self.constants.ids[constant];
        }
        let ty = self.module.constants.ty(constant);
        let id = match self.module.constants.kind(constant) {
            ConstKind::Scalar(number) => self.number(number),
            ConstKind::Undefined => self.undefined(ty),
            _ if self.contents(ty).contains(Contents::REFERENCE) => {
                return self.refuse("a constant in SPIR-V cannot hold a buffer reference");
            }
            ConstKind::Zero => self.declare_constant(Spv::ConstantNull, ty, &[]),
            ConstKind::Composite(parts) => {
                let parts: SmallVec<[Word; 16]> = parts.iter().map(|&part| self.constant(part)).collect();
                self.declare_constant(Spv::ConstantComposite, ty, &parts)
            }
        };
        self.constants.ids[constant] = id;
        id
    }

    pub(super) fn number(&mut self, number: Number) -> Word {
        self.uniform(Type::scalar(number.scalar), number.bits)
    }

    pub(super) fn u32(&mut self, value: u32) -> Word {
        self.uniform(Type::U32, value.into())
    }

    pub(super) fn i32(&mut self, value: i32) -> Word {
        self.uniform(Type::I32, (value as u32).into())
    }

    /// A scalar or vector with a small whole number in every lane.
    pub(super) fn filled(&mut self, ty: Type, value: i32) -> Word {
        self.uniform(ty, Number::whole(scalar_of(ty), value).bits)
    }

    /// A scalar or vector with these bits in every lane.
    pub(super) fn uniform(&mut self, ty: Type, bits: u64) -> Word {
        if let Some(&known) = self.constants.uniform.get(&(ty, bits)) {
            return known;
        }
        let id = if ty.is_vector() {
            let lanes = [self.uniform(ty.with_size(1), bits); 4];
            self.declare_constant(Spv::ConstantComposite, ty, &lanes[..ty.rows() as usize])
        } else if ty == Type::BOOL {
            self.declare_constant(if bits == 0 { Spv::ConstantFalse } else { Spv::ConstantTrue }, ty, &[])
        } else {
            self.declare_constant(Spv::Constant, ty, &literal(Number { scalar: scalar_of(ty), bits }))
        };
        self.constants.uniform.insert((ty, bits), id);
        id
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Word {
        if let Some(&known) = self.constants.undefined.get(&ty) {
            return known;
        }
        let id = self.declare_constant(Spv::Undef, ty, &[]);
        self.constants.undefined.insert(ty, id);
        id
    }

    pub(super) fn declare_constant(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        let type_id = self.ty(ty);
        self.require_arithmetic(ty);
        let id = self.fresh();
        self.declarations.push_parts(op, &[type_id, id], operands);
        id
    }

    fn build_zero(&mut self, ty: Type) -> Word {
        let types = &self.module.types;
        if types.as_reference(ty).is_some() {
            let address = self.filled(Type::vector(Scalar::U32, 2), 0);
            return self.emit(Spv::Bitcast, ty, &[address]);
        }
        if !self.contents(ty).contains(Contents::REFERENCE) {
            return self.declare_constant(Spv::ConstantNull, ty, &[]);
        }
        let Some(count) = self.parts_to_visit(ty) else { return self.fresh() };
        self.compose(ty, count, |this, index| this.build_zero(types.part(ty, index).unwrap_or(Type::ERROR)))
    }

    fn compose(&mut self, ty: Type, count: u32, part: impl FnMut(&mut Self, u32) -> Word) -> Word {
        let ty = self.ty(ty);
        self.construct_with(ty, count, part)
    }
}

/// The scalar of a type that the IR's rules make numeric.
pub(super) fn scalar_of(ty: Type) -> Scalar {
    ty.component().unwrap_or(Scalar::U32)
}
