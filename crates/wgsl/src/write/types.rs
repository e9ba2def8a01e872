//! The names of types, and the declarations of structs.

use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{Dim, Flags, Format, Image, Length, Memory, Scalar, Space, StructId, Type, TypeKind};
use shadewright_print::c::Expressions;
use shadewright_print::{Printer, put};

use super::Writer;
use crate::language::{Access, AddressSpace, Extensions, TexelFormat, Texture};
use crate::raise::atomics::Flavor;

pub(super) fn access(memory: Memory) -> Access {
    match (memory.contains(Memory::READ_ONLY), memory.contains(Memory::WRITE_ONLY)) {
        (true, _) => Access::Read,
        (false, true) => Access::Write,
        (false, false) => Access::ReadWrite,
    }
}

impl Writer<'_> {
    pub(super) fn type_name(&mut self, ty: Type) {
        self.stored_type(ty, Flavor::Plain, Memory::empty());
    }

    pub(super) fn require_scalar(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::F16 => self.extensions |= Extensions::F16,
            Scalar::F64 => self.lacks("64-bit floats"),
            _ if scalar.bits() != 32 => self.lacks(&format!("{}-bit integers", scalar.bits())),
            _ => {}
        }
    }

    /// The type of a variable or parameter.
    pub(super) fn declared_type(&mut self, ty: Type, flavor: Flavor, (flags, memory): (Flags, Memory)) {
        if flags.contains(Flags::EXTERNAL) {
            self.word("texture_external")
        } else {
            self.stored_type(ty, flavor, memory)
        }
    }

    /// `memory` counts for images.
    fn stored_type(&mut self, ty: Type, flavor: Flavor, memory: Memory) {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Scalar(scalar) if flavor == Flavor::Atomic => {
                if !matches!(scalar, Scalar::I32 | Scalar::U32) {
                    self.lacks("atomics other than those of 32-bit integers");
                }
                self.template("atomic", |this| this.word(scalar.name()));
            }
            TypeKind::Vector { size, .. } if flavor == Flavor::Atomic => {
                self.array(ty.with_size(1), Length::Fixed(size), flavor)
            }
            TypeKind::Scalar(scalar) | TypeKind::Vector { scalar, .. } | TypeKind::Matrix { scalar, .. } => {
                self.numeric_type(ty, scalar)
            }
            TypeKind::Array { .. } if types.is_opaque(ty) => self.lacks("arrays of textures or samplers"),
            TypeKind::Array { element, length } => self.array(element, length, flavor),
            TypeKind::Struct(id) => {
                let name = self.struct_name(id, flavor);
                self.put_global_name(name);
            }
            TypeKind::Pointer { pointee, space: Space::Handle } => self.stored_type(pointee, flavor, memory),
            TypeKind::Pointer { pointee, space } => self.template("ptr", |this| {
                this.address_space(space);
                this.put(", ");
                this.type_name(pointee);
            }),
            TypeKind::Image(image) | TypeKind::SampledImage(image) => self.texture_type(image, memory),
            TypeKind::Sampler { comparison } => self.word(if comparison { "sampler_comparison" } else { "sampler" }),
            TypeKind::Reference(_) => self.lacks("buffer references"),
            TypeKind::AccelerationStructure | TypeKind::RayQuery => self.lacks("ray tracing"),
            _ => self.lacks("type like this one"),
        }
    }

    pub(super) fn template(&mut self, generator: &str, arguments: impl FnOnce(&mut Self)) {
        self.word(generator);
        self.put("<");
        arguments(self);
        self.put(">");
    }

    pub(super) fn address_space(&mut self, space: Space) {
        match AddressSpace::ALL.iter().find(|word| word.in_ir() == space) {
            Some(word) => self.word(word.name()),
            None => self.lacks(&format!("`{}` variables", space.name())),
        }
    }

    fn numeric_type(&mut self, ty: Type, scalar: Scalar) {
        self.require_scalar(scalar);
        if ty.is_scalar() {
            return self.word(scalar.name());
        }
        let (start, suffix) = (self.page.out.len(), if scalar == Scalar::F16 { "h" } else { &scalar.name()[..1] });
        match (ty.columns(), ty.rows()) {
            (_, rows) if ty.is_vector() => put!(self, "vec{rows}"),
            (columns @ 2.., rows @ 2..) if scalar.is_float() => put!(self, "mat{columns}x{rows}"),
            _ => self.lacks("matrices but those of floats, with 2 to 4 rows and columns"),
        }
        self.put(if scalar == Scalar::Bool { "" } else { suffix });
        self.page.names.mention_builtin(&self.page.out[start..]);
        if scalar == Scalar::Bool {
            self.put("<");
            self.word("bool");
            self.put(">");
        }
    }

    fn array(&mut self, element: Type, length: Length, flavor: Flavor) {
        self.template("array", |this| {
            this.stored_type(element, flavor, Memory::empty());
            match (length, this.module.default_length(length)) {
                (Length::Specialized(id), _) if this.module.as_const(id.into()).is_none() => {
                    this.put(", ");
                    this.value(id.into(), shadewright_print::c::Precedence::Sum);
                }
                (_, Some(count)) => put!(this, ", {count}"),
                _ => {}
            }
        });
    }

    fn texture_type(&mut self, image: Image, memory: Memory) {
        let is_known = |format: Format| {
            TexelFormat::from_name(TexelFormat(Some(format)).name()) == Some(TexelFormat(Some(format)))
        };
        match image {
            Image { dim: Dim::Buffer, .. } => self.lacks("texel buffers"),
            Image { dim: Dim::Rect, .. } => self.lacks("rectangle textures"),
            Image { dim: Dim::D1, arrayed: true, .. } => self.lacks("one-dimensional array textures"),
            Image { dim: Dim::D1 | Dim::D3, depth: true, .. } => {
                self.lacks("depth textures of one or three dimensions")
            }
            Image { dim: Dim::Cube, storage: true, .. } => self.lacks("storage cube images"),
            Image { multisampled: true, arrayed: true, .. } => self.lacks("multisampled array textures"),
            Image { multisampled: true, storage: true, .. } => self.lacks("multisampled storage images"),
            Image { storage: true, format: Some(format), .. } if !is_known(format) => {
                self.lacks(&format!("format `{}`", format.name()))
            }
            Image { storage: true, format: None, .. } if !self.is_from_wgsl() => self.report(
                Diagnostic::error(self.page.span, "in WGSL, an image that is written must have a format")
                    .help("state one, as with `layout(rgba8)` or `[[vk::image_format(\"rgba8\")]]`"),
            ),
            Image { texel, .. } if texel.bits() != 32 => self.lacks(&format!("textures that yield `{}`", texel.name())),
            _ => {}
        }
        let image = Image { depth: image.depth && !image.storage, ..image };
        let name = Texture { image, access: access(memory), is_external: false }.name();
        match image {
            Image { depth: true, .. } => self.word(&name),
            Image { storage: false, .. } => self.template(&name, |this| this.word(image.texel.name())),
            _ => self.template(&name, |this| {
                this.list([TexelFormat(image.format).name(), access(memory).name()], Self::word)
            }),
        }
    }

    /// Declares the structs that the text mentions, each after those that it holds.
    pub(super) fn structs(&mut self) {
        let mut declarations = Vec::new();
        while let Some((id, flavor)) = self.names.undeclared_structs.pop() {
            declarations.push(((id, flavor == Flavor::Plain), self.capture(|this| this.declare_struct(id, flavor))));
        }
        declarations.compact_sort();
        declarations.iter().for_each(|(_, text)| put!(self, "{text}\n"));
    }

    fn declare_struct(&mut self, id: StructId, flavor: Flavor) {
        let (members, names) = (&self.module.types.structs[id].members, self.member_names(id));
        let is_varying = self.is_varying(id);
        self.put("struct ");
        self.put_name(self.names.structs[&(id, flavor)]);
        self.put(if members.is_empty() { " {\n    unused: u32,\n" } else { " {\n" });
        for (index, member) in members.iter().enumerate() {
            self.at(member.span);
            self.put("    ");
            if let Some(is_varying) = is_varying {
                self.stage_attributes(&member.io, member.ty, is_varying, members);
            }
            if let Some(size) = self.sizes.get(&(id, flavor)).and_then(|sizes| sizes[index]) {
                self.numbered("size", size);
            }
            put!(self, "{}: ", names[index]);
            self.stored_type(member.ty, self.atomics.of_member(self.module, id, flavor, index as u32), Memory::empty());
            self.put(",\n");
        }
        self.put("}\n");
    }
}
