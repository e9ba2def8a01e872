//! The IR's types for HLSL's: as values, as resources, and as the contents of buffers.

use rustc_hash::FxHashMap;
use shadewright_base::Span;
use shadewright_interface::{KnownLayouts, Rules};
use shadewright_ir::{Flags, LayoutId, Length, Major, Member, Memory, Reference, Space, Struct, Type, TypeKind};

use super::{Num, Object, Shape, Ty};
use crate::read::Packing;
use crate::read::lower::Lowering;
use crate::read::words::BufferKind;

#[derive(Default)]
pub(super) struct Storage {
    layouts: KnownLayouts,
    /// The structs as a constant buffer holds them.
    uniforms: FxHashMap<Ty, Type>,
    /// The block of each kind of buffer, and the reference of each pointer.
    objects: FxHashMap<Ty, Type>,
    /// The pointers whose pointees have not been laid out.
    undefined: Vec<Ty>,
}

impl Lowering<'_> {
    /// The type of a value. Resources are aliases in it.
    #[inline]
    pub(crate) fn ir(&mut self, ty: Ty) -> Type {
        if let Ty::Num(num) = ty { num.ir() } else { self.composite_ir(ty) }
    }

    fn composite_ir(&mut self, ty: Ty) -> Type {
        let pointer = match (ty, self.types.array(ty), self.types.object(ty)) {
            (Ty::Void, ..) => return Type::VOID,
            (Ty::Enum(id), ..) => return Type::scalar(self.types.enums[id].base.scalar()),
            (Ty::Struct(id), ..) => return self.types.records[id].ir.unwrap_or(Type::ERROR),
            (_, Some(array), _) if array.length.is_some() || !self.types.is_resource(ty) => {
                return self.ir_array(array.length, |this| this.ir(array.element));
            }
            (_, _, Some(Object::Patch { element, count, .. })) => {
                return self.ir_array(Some(count), |this| this.ir(element));
            }
            // A stream is known by its number, a descriptor by its index, and a string by its symbol.
            (Ty::String, ..) | (_, _, Some(Object::Stream(..) | Object::Heap { .. })) => return Type::U32,
            (_, _, Some(Object::Pointer(..))) => return self.reference(ty),
            (_, _, Some(Object::Query(_))) => Type::RAY_QUERY.pointer(Space::Function),
            (Ty::Array(_) | Ty::Object(_), ..) => {
                let (pointee, space) = self.resource_ir(ty);
                pointee.pointer(space)
            }
            _ => return Type::ERROR,
        };
        self.b.module.types.intern(TypeKind::Alias(pointer))
    }

    pub(crate) fn ir_array(&mut self, length: Option<u32>, element: impl FnOnce(&mut Self) -> Type) -> Type {
        let element = element(self);
        self.b.module.types.array(element, length.map_or(Length::Runtime, Length::Fixed))
    }

    /// The type and space of the variable of a resource, or of an array of them. An image has no format in it.
    pub(crate) fn resource_ir(&mut self, ty: Ty) -> (Type, Space) {
        if let Some(array) = self.types.array(ty) {
            let (element, space) = self.resource_ir(array.element);
            return (self.ir_array(array.length, |_| element), space);
        }
        let kind = match self.types.object(ty) {
            Some(Object::Texture(texture)) if texture.kind.is_combined => TypeKind::SampledImage(texture.image()),
            Some(Object::Texture(texture)) => TypeKind::Image(texture.image()),
            Some(Object::Sampler { comparison }) => TypeKind::Sampler { comparison },
            Some(Object::Scene) => TypeKind::AccelerationStructure,
            Some(Object::Buffer(kind, element)) => {
                let block = self
                    .types
                    .storage
                    .objects
                    .get(&ty)
                    .copied()
                    .unwrap_or_else(|| self.buffer_block(ty, kind, element));
                self.types.storage.objects.insert(ty, block);
                return (block, if kind == BufferKind::Constant { Space::Uniform } else { Space::Storage });
            }
            _ => TypeKind::Error,
        };
        (self.b.module.types.intern(kind), Space::Handle)
    }

    fn buffer_block(&mut self, ty: Ty, kind: BufferKind, element: Ty) -> Type {
        if matches!(kind, BufferKind::Constant | BufferKind::Texture) {
            return self.struct_block(element, true);
        }
        let array = self.ir_array(None, |this| this.ir(element));
        let mut member = Member::new(Some(self.intern("data")), self.b.span, array);
        member.flags = self.precision(element);
        let name = self.type_name(ty).replace(['<', ',', '['], "_").replace(['>', ' ', ']'], "");
        self.add_block(&name, vec![member])
    }

    /// A block with the members of a struct.
    pub(crate) fn struct_block(&mut self, ty: Ty, is_uniform: bool) -> Type {
        let stored = if is_uniform { self.uniform_ir(ty, None) } else { self.ir(ty) };
        let types = &mut self.b.module.types;
        let Some(id) = types.as_struct(stored) else { return Type::ERROR };
        types.add_struct(Struct { is_block: true, ..types.structs[id].clone() })
    }

    pub(crate) fn add_block(&mut self, name: &str, members: Vec<Member>) -> Type {
        let name = Some(self.intern(name));
        self.b.module.types.add_struct(Struct { name, span: self.b.span, is_block: true, members })
    }

    /// The type as a constant buffer holds it: without its resources and, under Direct3D's packing, with a matrix whose
    /// scalars each take a row as an array.
    pub(crate) fn uniform_ir(&mut self, ty: Ty, major: Option<Major>) -> Type {
        let is_direct_x = self.settings.packing == Packing::DirectX;
        match (ty, major.unwrap_or(self.default_major())) {
            _ if !is_direct_x && !self.types.facts(ty).has_resources => self.ir(ty),
            (Ty::Num(num @ Num { shape: Shape::Matrix(1, count @ 2..), .. }), Major::Row)
            | (Ty::Num(num @ Num { shape: Shape::Matrix(count @ 2.., 1), .. }), Major::Column) => {
                self.ir_array(Some(count.into()), |_| Type::scalar(num.base.scalar()))
            }
            _ if let Some(array) = self.types.array(ty) => {
                self.ir_array(array.length, |this| this.uniform_ir(array.element, major))
            }
            _ if let Some(&known) = self.types.storage.uniforms.get(&ty) => known,
            (Ty::Struct(id), _) => {
                let plain = self.ir(ty);
                let Some(plain_id) = self.b.module.types.as_struct(plain) else { return plain };
                let mut stored = self.b.module.types.structs[plain_id].clone();
                let mut is_changed = false;
                for field in
                    self.types.records[id].fields.clone().into_iter().rev().filter(|field| field.bits.is_none())
                {
                    let before = stored.members[field.slot as usize].ty;
                    if self.types.facts(field.ty).has_data {
                        stored.members[field.slot as usize].ty = self.uniform_ir(field.ty, field.major);
                        is_changed |= stored.members[field.slot as usize].ty != before;
                    } else if self.types.facts(field.ty).has_resources {
                        stored.members.remove(field.slot as usize);
                        is_changed = true;
                    }
                }
                let stored = if is_changed { self.b.module.types.add_struct(stored) } else { plain };
                self.types.storage.uniforms.insert(ty, stored);
                stored
            }
            _ => self.ir(ty),
        }
    }

    fn default_major(&self) -> Major {
        if self.settings.is_row_major { Major::Column } else { Major::Row }
    }

    /// The rules of a buffer in this space. Direct3D packs a `tbuffer` as it does a `cbuffer`.
    pub(crate) fn rules(&self, space: Space, is_texture_buffer: bool) -> Rules {
        match (self.settings.packing, space == Space::Uniform) {
            (Packing::Vulkan, true) => Rules::RelaxedStd140,
            (Packing::Vulkan, false) => Rules::RelaxedStd430,
            (Packing::OpenGl, true) => Rules::Std140,
            (Packing::OpenGl, false) => Rules::Std430,
            (Packing::DirectX, is_uniform) if is_uniform || is_texture_buffer => Rules::ConstantBuffer,
            (Packing::DirectX | Packing::Scalar, _) => Rules::Natural,
        }
    }

    pub(crate) fn lay_out(&mut self, block: Type, rules: Rules) -> Option<LayoutId> {
        let major = self.default_major();
        self.types.storage.layouts.lay_out(self.b.module, block, rules, major, self.diagnostics)
    }

    /// How C would lay the type out, which is what `sizeof` and byte-address buffers go by.
    pub(crate) fn natural_layout(&mut self, ty: Ty, span: Span) -> Option<LayoutId> {
        let member = Member::new(None, span, self.ir(ty));
        let holder = self.b.module.types.add_struct(Struct { members: vec![member], ..Struct::default() });
        let layout = self.lay_out(holder, Rules::Natural)?;
        let shadewright_ir::LayoutShape::Struct(members) = &self.b.module.layouts[layout].shape else { return None };
        Some(members[0].layout)
    }

    pub(crate) fn precision(&self, ty: Ty) -> Flags {
        let is_minimal = self.types.innermost(ty).num().is_some_and(|num| num.base.is_minimal());
        if is_minimal { Flags::MEDIUMP } else { Flags::empty() }
    }

    /// A pointer's reference. Its pointee may not be defined yet, so it is laid out when it is first needed.
    fn reference(&mut self, ty: Ty) -> Type {
        *self.types.storage.objects.entry(ty).or_insert_with(|| {
            self.types.storage.undefined.push(ty);
            let (span, memory) = (self.b.span, Memory::empty());
            self.b.module.types.add_reference(Reference {
                name: None,
                span,
                pointee: Type::VOID,
                layout: None,
                align: 1,
                memory,
            })
        })
    }

    /// The block that a buffer pointer leads to, whose one member is the pointee.
    pub(crate) fn pointee_block(&mut self, ty: Ty) -> Option<Type> {
        let (Some(Object::Pointer(pointee, align)), reference) = (self.types.object(ty), self.ir(ty)) else {
            return None;
        };
        let id = self.b.module.types.as_reference(reference)?;
        if self.b.module.types.references[id].pointee == Type::VOID {
            let (span, symbol) = (self.b.module.types.references[id].span, self.intern("vk::BufferPointer"));
            let pointee = self.data_type(pointee, shadewright_front::syntax::Name { symbol, span })?;
            let member = Member::new(Some(self.intern("value")), span, self.ir(pointee));
            let block = self.add_block("BufferPointer", vec![member]);
            let layout = self.lay_out(block, self.rules(Space::Physical, false))?;
            let natural = self.natural_layout(pointee, span)?;
            let align = if align == 0 { self.b.module.layouts[natural].align } else { align };
            let name = Some(self.intern("BufferPointer"));
            let reference = &mut self.b.module.types.references[id];
            (reference.name, reference.pointee, reference.layout, reference.align) = (name, block, Some(layout), align);
        }
        Some(self.b.module.types.references[id].pointee)
    }

    pub(crate) fn define_references(&mut self) {
        while let Some(ty) = self.types.storage.undefined.pop() {
            self.pointee_block(ty);
        }
    }
}
