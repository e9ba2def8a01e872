//! Types, as a debugger shows them. Sizes and offsets are those of plain values, in bits and with no padding.

use shadewright_ir::{Scalar, StructId, Type, TypeKind};
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Word};

use super::super::Writer;

const BOOLEAN: u32 = 2;
const FLOAT: u32 = 3;
const SIGNED: u32 = 4;
const UNSIGNED: u32 = 6;
const CLASS: u32 = 0;
const STRUCTURE: u32 = 1;
const IS_PUBLIC: u32 = 0x03;

impl Writer<'_> {
    /// With its size.
    pub(super) fn debug_type(&mut self, ty: Type) -> (Word, u32) {
        if let Some(&known) = self.debug.types.get(&ty) {
            return known;
        }
        let described = match self.module.types.kind(ty) {
            TypeKind::Scalar(scalar) => self.debug_scalar(scalar),
            TypeKind::Reference(_) => self.debug_type(Type::U64),
            TypeKind::Vector { size, .. } => self.debug_repeated(Debug::DebugTypeVector, ty.with_size(1), size),
            TypeKind::Matrix { columns, .. } => self.debug_repeated(Debug::DebugTypeMatrix, ty.column(), columns),
            TypeKind::Array { element, length } => {
                self.debug_repeated(Debug::DebugTypeArray, element, self.module.default_length(length).unwrap_or(0))
            }
            TypeKind::Struct(id) => self.debug_struct(id),
            TypeKind::Image(_) => self.debug_opaque("image"),
            TypeKind::SampledImage(_) => self.debug_opaque("sampled_image"),
            TypeKind::Sampler { .. } => self.debug_opaque("sampler"),
            TypeKind::AccelerationStructure => self.debug_opaque("acceleration_structure"),
            TypeKind::RayQuery => self.debug_opaque("ray_query"),
            _ => self.debug_opaque("opaque"),
        };
        self.debug.types.insert(ty, described);
        described
    }

    fn debug_scalar(&mut self, scalar: Scalar) -> (Word, u32) {
        let (name, encoding) = match scalar {
            Scalar::Bool => ("bool".into(), BOOLEAN),
            Scalar::I32 => ("int".into(), SIGNED),
            Scalar::U32 => ("uint".into(), UNSIGNED),
            Scalar::F32 => ("float".into(), FLOAT),
            Scalar::F64 => ("double".into(), FLOAT),
            Scalar::F16 => ("float16_t".into(), FLOAT),
            _ if scalar.is_signed() => (format!("int{}_t", scalar.bits()), SIGNED),
            _ => (format!("uint{}_t", scalar.bits()), UNSIGNED),
        };
        let operands = [self.debug_string(&name), self.u32(scalar.bits()), self.u32(encoding), self.u32(0)];
        (self.debug_declaration(Debug::DebugTypeBasic, &operands), scalar.bits())
    }

    fn debug_repeated(&mut self, op: Debug, part: Type, count: u32) -> (Word, u32) {
        let (part, bits) = self.debug_type(part);
        let mut operands = vec![part, self.u32(count)];
        if op == Debug::DebugTypeMatrix {
            // Its parts are columns.
            operands.push(self.filled(Type::BOOL, 1));
        }
        (self.debug_declaration(op, &operands), bits.saturating_mul(count))
    }

    fn debug_struct(&mut self, id: StructId) -> (Word, u32) {
        let definition = &self.module.types.structs[id];
        let (mut members, mut bits) = (Vec::with_capacity(definition.members.len()), 0u32);
        for member in &definition.members {
            let (name, (ty, size)) = (self.debug_name(member.name), self.debug_type(member.ty));
            let [source, line, column] = self.declared_at(member.span);
            let operands = [name, ty, source, line, column, self.u32(bits), self.u32(size), self.u32(IS_PUBLIC)];
            members.push(self.debug_declaration(Debug::DebugTypeMember, &operands));
            bits = bits.saturating_add(size);
        }
        let (name, [source, line, column]) = (self.debug_name(definition.name), self.declared_at(definition.span));
        let head = [
            name,
            self.u32(STRUCTURE),
            source,
            line,
            column,
            self.debug.unit,
            name,
            self.u32(bits),
            self.u32(IS_PUBLIC),
        ];
        (self.debug_declaration(Debug::DebugTypeComposite, &[&head[..], &members].concat()), bits)
    }

    /// The set marks these by an `@` before their names.
    fn debug_opaque(&mut self, name: &str) -> (Word, u32) {
        let (name, size) = (self.debug_string(&format!("@{name}")), self.debug_declaration(Debug::DebugInfoNone, &[]));
        let [source, line, column] = self.declared_at(Default::default());
        let operands = [name, self.u32(CLASS), source, line, column, self.debug.unit, name, size, self.u32(IS_PUBLIC)];
        (self.debug_declaration(Debug::DebugTypeComposite, &operands), 0)
    }
}
