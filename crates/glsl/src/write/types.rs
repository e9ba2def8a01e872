//! The names of types, and the declarations that types need: each once, before its first use.

use rustc_hash::FxHashSet;
use shadewright_ir::{Flags, Length, ReferenceId, Scalar, StructId, Type, TypeKind};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Name, Printer, put};

use super::Writer;
use crate::language::{BuiltinType, Feature, builtin_type_name};

#[derive(Debug, Default)]
pub(super) struct Declared {
    /// Constants, structs and buffer references, which may each need the others.
    pub(super) text: String,
    structs: FxHashSet<StructId>,
    /// In order of their first use.
    references: Vec<ReferenceId>,
    known_references: FxHashSet<ReferenceId>,
}

impl Writer<'_> {
    /// Writes a type without its array sizes.
    pub(super) fn base_type(&mut self, ty: Type) {
        let types = &self.module.types;
        let ty = self.written_type(types.innermost(ty));
        match types.kind(ty) {
            TypeKind::Struct(id) => {
                let Some(name) = self.names.structs[id] else {
                    return self.error("GLSL cannot use a block as a value");
                };
                if !self.page.names.text(name).starts_with("gl_") && self.types.structs.insert(id) {
                    self.declare(|this| this.define_struct(id));
                }
                self.put_global_name(name);
            }
            TypeKind::Reference(id) => {
                let name = self.names.references[&id];
                if self.types.known_references.insert(id) {
                    self.require_extension("GL_EXT_buffer_reference");
                    self.types.references.push(id);
                    self.types.text += &format!("layout(buffer_reference) buffer {};\n", self.page.names.text(name));
                }
                self.put_global_name(name);
            }
            _ => {
                let name = builtin_type_name(BuiltinType::of(ty, types));
                if ty.is_matrix() || !matches!(ty.component(), Some(Scalar::Bool | Scalar::I32 | Scalar::F32)) {
                    self.require_word(&name);
                }
                self.put(&name);
            }
        }
    }

    /// Adds to the declarations at the top, whatever is being written.
    pub(super) fn declare(&mut self, print: impl FnOnce(&mut Self)) {
        let (indent, span) = (std::mem::take(&mut self.page.indent), self.page.span);
        let text = self.capture(print);
        (self.page.indent, self.page.span) = (indent, span);
        let all = &mut self.types.text;
        let is_set_apart = |text: &str| text.ends_with("};\n");
        if !all.is_empty() && !all.ends_with("\n\n") && (is_set_apart(&text) || is_set_apart(all)) {
            all.push('\n');
        }
        all.push_str(&text);
    }

    fn define_struct(&mut self, id: StructId) {
        self.put("struct ");
        self.names.structs[id].into_iter().for_each(|name| self.put_name(name));
        self.put(" {\n");
        for (index, member) in self.module.types.structs[id].members.iter().enumerate() {
            self.at(member.span);
            self.put("    ");
            let name = self.names.members[id][index].clone();
            self.declarator(member.ty, member.flags.precision(), &name);
            self.put(";\n");
        }
        self.put_member_if_empty(id);
        self.put("};\n");
    }

    /// GLSL has no empty structs or blocks.
    pub(super) fn put_member_if_empty(&mut self, id: StructId) {
        if self.module.types.structs[id].members.is_empty() {
            let name = self.own_name("unused");
            put!(self, "    int {};\n", self.page.names.text(name));
        }
    }

    /// Defines the references that have been declared, and any that those lead to.
    pub(super) fn define_references(&mut self) {
        let mut next = 0;
        while let Some(&id) = self.types.references.get(next) {
            self.declare(|this| this.define_reference(id));
            next += 1;
        }
    }

    pub(super) fn array_sizes(&mut self, mut ty: Type) {
        while let Some((element, length)) = self.module.types.as_array(ty) {
            self.put("[");
            match length {
                Length::Fixed(count) => put!(self, "{count}"),
                Length::Specialized(id) if self.module[id].ty.component().is_some_and(|it| it.bits() != 32) => {
                    self.put("int(");
                    self.argument(id.into());
                    self.put(")");
                }
                Length::Specialized(id) => self.value(id.into(), Precedence::Conditional),
                Length::Runtime => {}
            }
            self.put("]");
            if self.module.types.as_array(element).is_some() {
                self.require(Feature::ArraysOfArrays);
            }
            ty = element;
        }
    }

    /// Writes a whole type, as for a constructor or a result.
    pub(super) fn type_name(&mut self, ty: Type) {
        self.require_array_values(ty);
        self.base_type(ty);
        self.array_sizes(ty);
    }

    pub(super) fn require_array_values(&mut self, ty: Type) {
        if self.module.types.as_array(ty).is_some() {
            self.require(Feature::ArrayValues);
        }
    }

    /// Writes `highp vec4 name[2]`.
    pub(super) fn declarator(&mut self, ty: Type, flags: Flags, name: &str) {
        self.precision(ty, flags);
        self.base_type(ty);
        put!(self, " {name}");
        self.array_sizes(ty);
    }

    pub(super) fn named_declarator(&mut self, ty: Type, flags: Flags, name: Name) {
        self.precision(ty, flags);
        self.base_type(ty);
        self.put(" ");
        self.put_name(name);
        self.array_sizes(ty);
    }
}
