//! What kinds of scalar a type holds, and the capabilities that those of 8 and 16 bits need.

use shadewright_ir::{Inst, Op, Scalar, Space, Type, TypeKind};
use spirv::Capability;

use super::Writer;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Contents: u8 {
        const BOOL = 1 << 0;
        const INT8 = 1 << 1;
        const INT16 = 1 << 2;
        const FLOAT16 = 1 << 3;
        const BITS32 = 1 << 4;
        const BITS64 = 1 << 5;
        const REFERENCE = 1 << 6;
    }
}

impl Contents {
    const BITS16: Self = Self::INT16.union(Self::FLOAT16);
    pub(super) const NARROW: Self = Self::BITS16.union(Self::INT8);

    pub(super) fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::BOOL,
            Scalar::I8 | Scalar::U8 => Self::INT8,
            Scalar::I16 | Scalar::U16 => Self::INT16,
            Scalar::F16 => Self::FLOAT16,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => Self::BITS32,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => Self::BITS64,
        }
    }

    /// The bytes that the widest scalar takes in a buffer.
    pub(super) fn widest(self) -> u32 {
        match self {
            _ if self.intersects(Self::BITS64 | Self::REFERENCE) => 8,
            _ if self.intersects(Self::BITS32 | Self::BOOL) => 4,
            _ if self.intersects(Self::BITS16) => 2,
            _ => 1,
        }
    }
}

impl Writer<'_> {
    pub(super) fn contents(&mut self, ty: Type) -> Contents {
        if let Some(scalar) = ty.component() {
            return Contents::of(scalar);
        }
        if let Some(&known) = self.types.contents.get(&ty) {
            return known;
        }
        let types = &self.module.types;
        let contents = match types.kind(ty) {
            TypeKind::Reference(_) => return Contents::REFERENCE,
            TypeKind::Array { element, .. } => self.contents(element),
            TypeKind::Pair(first, second) => self.contents(first) | self.contents(second),
            TypeKind::Struct(id) => types.structs[id].members.iter().map(|member| self.contents(member.ty)).collect(),
            _ => return Contents::empty(),
        };
        self.types.contents.insert(ty, contents);
        contents
    }

    /// Allows any use of a type's narrow scalars.
    pub(super) fn require_arithmetic(&mut self, ty: Type) {
        if self.types.narrow.is_empty() {
            return;
        }
        let contents = self.contents(ty);
        self.require_arithmetic_on(contents);
    }

    /// A narrow scalar that is only converted to and from still needs some capability to be declared.
    pub(super) fn require_unstored(&mut self) {
        self.require_arithmetic_on(self.types.narrow - self.types.stored);
    }

    fn require_arithmetic_on(&mut self, contents: Contents) {
        let needs = [
            (Contents::INT8, Capability::Int8),
            (Contents::INT16, Capability::Int16),
            (Contents::FLOAT16, Capability::Float16),
        ];
        for (kind, capability) in needs {
            if contents.contains(kind) {
                self.require(capability);
            }
        }
    }

    /// Storage capabilities alone allow loading and storing numbers, and changing their width. All else is arithmetic.
    pub(super) fn require_arithmetic_for(&mut self, inst: &Inst) {
        let module = self.module;
        let operands = &module.operands[inst.operands];
        let is_only_moved = match inst.op {
            Op::Let => true,
            Op::Load => inst.ty.is_numeric(),
            Op::Store => inst.swizzle().is_empty() && module.type_of(operands[1]).is_numeric(),
            Op::Convert => {
                inst.ty.component().zip(module.type_of(operands[0]).component()).is_some_and(|(to, from)| {
                    to.bits() != from.bits() && to.is_float() == from.is_float() && to.is_integer() == from.is_integer()
                })
            }
            _ => false,
        };
        if !is_only_moved {
            self.require_arithmetic(inst.ty);
            operands.iter().for_each(|&operand| self.require_arithmetic(module.type_of(operand)));
        }
    }

    /// Allows a type's narrow scalars to lie in an address space. The type must have been declared.
    pub(super) fn require_storage(&mut self, ty: Type, space: Space, has_layout: bool) {
        use Capability::*;
        if self.types.narrow.is_empty() {
            return;
        }
        let (for_8, for_16) = match space {
            Space::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            // Storage buffers are in the class `Uniform` there, which the 8-bit extension does not tell apart.
            Space::Storage if !self.is_at_least(3) => (UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess),
            Space::Storage | Space::Physical => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            Space::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            Space::Input | Space::Output => (Int8, StorageInputOutput16),
            Space::Workgroup if has_layout => {
                (WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => return self.require_arithmetic(ty),
        };
        let contents = self.contents(ty);
        self.types.stored |= contents;
        if contents.contains(Contents::INT8) {
            self.require(for_8);
        }
        if contents.intersects(Contents::BITS16) {
            self.require(for_16);
        }
    }
}
