//! The names of types, and the declarations that types need.
//!
//! A column of the IR's matrices is a row of HLSL's, so that indexing and construction read the same.

use shadewright_ir::{Flags, Length, Major, Member, Scalar, Space, StructId, Type, TypeKind};
use shadewright_print::c::Expressions;
use shadewright_print::{Name, Printer, put};

use super::Writer;

impl Writer<'_> {
    fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        match (scalar, scalar.bits()) {
            (Scalar::F64, _) => self.require(5, 0, "`double`"),
            (_, 8) => self.error("HLSL has no 8-bit integers"),
            (_, 16) => self.require(6, 2, "a 16-bit type"),
            (_, 64) => self.require(6, 0, "a 64-bit integer"),
            _ => {}
        }
        self.has_16_bits |= scalar.bits() == 16;
        match scalar {
            Scalar::Bool => "bool",
            Scalar::I8 | Scalar::I32 => "int",
            Scalar::U8 | Scalar::U32 => "uint",
            Scalar::I16 => "int16_t",
            Scalar::U16 => "uint16_t",
            Scalar::I64 => "int64_t",
            Scalar::U64 => "uint64_t",
            Scalar::F16 => "float16_t",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
        }
    }

    /// Notes that the text computes with a type, whether or not it names it.
    #[inline]
    pub(super) fn require_type(&mut self, ty: Type) {
        if let Some(scalar) = ty.component().filter(|scalar| scalar.bits() != 32) {
            self.scalar_name(scalar);
        }
    }

    /// Writes a type without its array sizes.
    pub(super) fn base_type(&mut self, ty: Type) {
        let ty = self.module.types.innermost(ty);
        if let Some(scalar) = ty.component() {
            let name = self.scalar_name(scalar);
            self.put(name);
            if ty.is_matrix() {
                put!(self, "{}x", ty.columns());
            }
            return self.page.out.extend(char::from_digit(ty.rows(), 10).filter(|_| !ty.is_scalar()));
        }
        match self.module.types.kind(ty) {
            TypeKind::Struct(id) => {
                let name = self.struct_name(id);
                self.put_global_name(name);
            }
            TypeKind::Image(image) => self.texture_type(image),
            TypeKind::Sampler { comparison: false } => self.put("SamplerState"),
            TypeKind::Sampler { comparison: true } => self.put("SamplerComparisonState"),
            TypeKind::AccelerationStructure => {
                self.require(6, 5, "an acceleration structure");
                self.put("RaytracingAccelerationStructure");
            }
            TypeKind::RayQuery => {
                self.require(6, 5, "a ray query");
                self.put("RayQuery<RAY_FLAG_NONE>");
            }
            TypeKind::Reference(_) => self.error("HLSL has no buffer references: it reaches buffers only by bindings"),
            TypeKind::Void => self.put("void"),
            _ => self.error("HLSL has no such type"),
        }
    }

    fn struct_name(&mut self, id: StructId) -> Name {
        if let Some(&name) = self.names.structs.get(&id) {
            return name;
        }
        let (types, definition) = (&self.module.types, &self.module.types.structs[id]);
        let wanted = self.text_or(definition.name, "Struct");
        // A block's own name goes to its `cbuffer`.
        let is_taken = definition.is_block && self.page.names.is_global(wanted);
        let name = if is_taken { self.own_name(&format!("{wanted}_t")) } else { self.own_name(wanted) };
        self.names.structs.insert(id, name);
        for held in definition.members.iter().filter_map(|member| types.as_struct(types.innermost(member.ty))) {
            self.struct_name(held);
        }
        self.declare(|this| this.define_struct(id, name));
        name
    }

    /// Writes the name of a struct that the module lacks, which is declared once for each text of its one member.
    pub(super) fn own_struct(&mut self, wanted: &str, member: String) {
        let name = self.names.helpers.get(&member).copied().unwrap_or_else(|| {
            let name = self.own_name(wanted);
            self.declare(|this| put!(this, "struct {} {{\n    {member};\n}};\n", this.page.names.text(name)));
            self.names.helpers.insert(member, name);
            name
        });
        self.put_global_name(name);
    }

    fn define_struct(&mut self, id: StructId, name: Name) {
        let (names, members) = (self.name_members(id), &self.module.types.structs[id].members);
        put!(self, "struct {} {{\n", self.page.names.text(name));
        self.page.indent = 1;
        match self.signature_of(id) {
            Some((entry, space)) => self.stage_members(entry, space, members, &names),
            None => members.iter().zip(&names).for_each(|(member, name)| {
                self.at(member.span);
                self.line(|this| this.struct_member(id, member, name));
            }),
        }
        self.page.indent = 0;
        self.put("};\n");
        self.names.members.insert(id, names);
    }

    /// In a `ConstantBuffer`, neither glslang nor Slang heeds `row_major` on an array, but Slang does in a typedef.
    fn struct_member(&mut self, owner: StructId, member: &Member, name: &str) {
        let (module, types) = (self.module, &self.module.types);
        let matrix = types.innermost(member.ty);
        let is_arrayed = |ty| types.as_array(ty).is_some() && types.as_struct(types.innermost(ty)) == Some(owner);
        let is_in_array = || module.globals.iter().any(|it| it.space == Space::Uniform && is_arrayed(it.ty));
        if !(matrix.is_matrix() && matrix != member.ty && member.major == Some(Major::Column) && is_in_array()) {
            return self.member(member.ty, member.major, name);
        }
        let plain = self.capture(|this| this.base_type(matrix));
        let alias = self.own_name(&format!("row_major_{plain}"));
        self.declare(|this| put!(this, "typedef row_major {plain} {};\n", this.page.names.text(alias)));
        put!(self, "{} {name}", self.page.names.text(alias));
        self.array_sizes(member.ty);
    }

    pub(super) fn member(&mut self, ty: Type, major: Option<Major>, name: &str) {
        self.put(match major.filter(|_| self.module.types.innermost(ty).is_matrix()) {
            Some(Major::Column) => "row_major ",
            Some(Major::Row) => "column_major ",
            None => "",
        });
        self.base_type(ty);
        put!(self, " {name}");
        self.array_sizes(ty);
    }

    /// Writes the selection of a member.
    pub(super) fn member_step(&mut self, id: StructId, index: u32) {
        if !self.names.members.contains_key(&id) {
            self.struct_name(id);
        }
        put!(self, ".{}", self.names.members[&id][index as usize]);
    }

    pub(super) fn array_sizes(&mut self, mut ty: Type) {
        while let Some((element, length)) = self.module.types.as_array(ty) {
            self.put("[");
            match length {
                Length::Fixed(count) => put!(self, "{count}"),
                Length::Specialized(id) => self.argument(id.into()),
                Length::Runtime => self.require(5, 1, "an array of resources with no length"),
            }
            self.put("]");
            ty = element;
        }
    }

    /// Writes a whole type in one word, as a function's result needs it.
    pub(super) fn type_name(&mut self, ty: Type) {
        if self.module.types.as_array(ty).is_none() {
            return self.base_type(ty);
        }
        let name = self.names.arrays.get(&ty).copied().unwrap_or_else(|| {
            let (element, sizes) = (self.capture(|this| this.base_type(ty)), self.capture(|this| this.array_sizes(ty)));
            let name = self.own_name(&format!("{element}_array{}", sizes.replace('[', "_").replace(']', "")));
            self.declare(|this| put!(this, "typedef {element} {}{sizes};\n", this.page.names.text(name)));
            self.names.arrays.insert(ty, name);
            name
        });
        self.put_global_name(name);
    }

    pub(super) fn declarator(&mut self, ty: Type, flags: Flags, name: Name) {
        self.put(if flags.contains(Flags::PRECISE) { "precise " } else { "" });
        self.base_type(ty);
        self.put(" ");
        self.put_name(name);
        self.array_sizes(ty);
    }
}
