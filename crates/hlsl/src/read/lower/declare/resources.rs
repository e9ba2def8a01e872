//! The variables of resources, with their formats and counters, and the descriptor heaps.

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, List};
use shadewright_front::syntax::{Attribute, Name};
use shadewright_ir::{
    Dim, Flags, Format, Global, GlobalId, Image, LayoutId, Member, Memory, Module, Op, Space, Type, TypeKind, Value,
};

use super::bindings::{Classes, Stated, take};
use super::blocks::{Block, BlockId};
use super::variables::Declared;
use crate::read::lower::Lowering;
use crate::read::lower::expr::{At, Operand};
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Object, Texture, Ty};
use crate::read::words::{Access, BufferKind, Modifiers};

#[derive(Default)]
pub(crate) struct Resources {
    pub(super) blocks: IdVec<BlockId, Block>,
    /// `$Globals`.
    pub(super) loose: Option<BlockId>,
    pub(super) has_push_constants: bool,
    /// The rasterizer-ordered views.
    pub(crate) ordered: Vec<GlobalId>,
    /// Whether the variable that is being initialized is `globallycoherent`, and so any descriptor taken for it.
    pub(super) is_coherent: bool,
    counters: Counters,
    /// For each type that is taken from a heap, the array of it and whether it is of samplers.
    heaps: Vec<(Ty, GlobalId, bool)>,
}

#[derive(Default)]
struct Counters {
    block: Option<(Type, Option<LayoutId>)>,
    /// What `[[vk::counter_binding]]` says for a buffer.
    bindings: FxHashMap<GlobalId, u32>,
    made: FxHashMap<GlobalId, GlobalId>,
}

impl Counters {
    fn of(&mut self, module: &mut Module, buffer: GlobalId) -> GlobalId {
        *self.made.entry(buffer).or_insert_with(|| {
            let (Global { name, span, ty, set, .. }, (block, layout)) =
                (module.globals[buffer].clone(), self.block.unwrap_or((Type::ERROR, None)));
            let name =
                name.map(|name| format!("counter.var.{}", &module.names[name])).map(|name| module.names.intern(&name));
            let ty = with_element(module, ty, block);
            module.globals.push(Global {
                layout,
                set,
                binding: self.bindings.get(&buffer).copied(),
                ..Global::new(name, span, ty, Space::Storage)
            })
        })
    }
}

/// The same arrays, of another type.
fn with_element(module: &mut Module, ty: Type, element: Type) -> Type {
    let Some((inner, length)) = module.types.as_array(ty) else { return element };
    let inner = with_element(module, inner, element);
    module.types.array(inner, length)
}

fn register_class(object: Object) -> u8 {
    match object {
        Object::Sampler { .. } => b's',
        Object::Buffer(BufferKind::Constant, _) => b'b',
        Object::Texture(texture) if texture.kind.access != Access::Read => b'u',
        Object::Buffer(
            BufferKind::Structured(Access::Read) | BufferKind::Bytes(Access::Read) | BufferKind::Texture,
            _,
        ) => b't',
        Object::Buffer(..) => b'u',
        _ => b't',
    }
}

/// A resource, or something with resources in it, under the name that its variable will have.
#[derive(Clone, Copy)]
struct Part {
    name: Name,
    ty: Ty,
    attributes: List<Attribute>,
    modifiers: Modifiers,
}

impl Lowering<'_> {
    /// A global with resources in it. `data` is the uniform that has its other members.
    pub(super) fn resource_variable(
        &mut self,
        declared: &Declared,
        data: Option<Entity>,
        classes: &mut Classes,
    ) -> Entity {
        let Declared { name, qualified, attributes, modifiers, .. } = *declared;
        let (ty, part) = (qualified.ty, Part { name, ty: qualified.ty, attributes, modifiers });
        if self.is_one_variable(ty) {
            return Entity::Resource(ty, self.add_resource(part, classes).into());
        }
        if !self.check_size(ty, name.span) {
            return Entity::Error;
        }
        // Each resource is a variable of its own, and a static puts them together again.
        let (code, value) = self.apart(false, |this| {
            let data = match data {
                Some(Entity::Uniform { block, member, stored, .. }) => {
                    Some(this.uniform_pointer(block, member, stored))
                }
                _ => None,
            };
            this.assemble(part, data, classes)
        });
        let ir = self.ir(ty);
        let pointer = self.private(name, ir, Flags::empty());
        self.start(pointer, code, value, false);
        Entity::Variable { ty, pointer, is_const: true }
    }

    fn uniform_pointer(&mut self, block: BlockId, member: u32, stored: Type) -> Value {
        let (global, index) = (self.block_global(block), self.b.u32(member));
        self.b.push(Op::Access, stored.pointer(self.b.module.globals[global].space), &[global.into(), index], 0).into()
    }

    fn is_one_variable(&self, ty: Ty) -> bool {
        let is_flattened =
            self.settings.flattens_resource_arrays && self.types.array(ty).is_some_and(|array| array.length.is_some());
        self.types.is_resource(ty) && !is_flattened
    }

    fn assemble(&mut self, part: Part, data: Option<Value>, classes: &mut Classes) -> Value {
        let (ir, mut parts, mut stored) = (self.ir(part.ty), Vec::new(), 0);
        if self.is_one_variable(part.ty) {
            let pointer = self.add_resource(part, classes).into();
            return self.read(Operand { ty: part.ty, at: At::Resource(pointer) });
        }
        if let Some(pointer) = data.filter(|_| !self.types.facts(part.ty).has_resources) {
            let value = self.b.load(pointer);
            return self.reshape(value, ir);
        }
        let prefix = self.text(part.name.symbol).to_owned();
        let inner: Vec<(String, Part)> = match (part.ty, self.types.array(part.ty)) {
            (_, Some(array)) => (0..array.length.unwrap_or(0))
                .map(|index| (format!("{prefix}[{index}]"), Part { ty: array.element, ..part }))
                .collect(),
            (Ty::Struct(id), _) => {
                let fields = self.types.records[id].fields.iter().filter(|field| field.starts_member());
                let modifiers = |own: Modifiers| own | part.modifiers;
                fields
                    .map(|it| {
                        (
                            format!("{prefix}.{}", self.text(it.name.symbol)),
                            Part { ty: it.ty, attributes: it.attributes, modifiers: modifiers(it.modifiers), ..part },
                        )
                    })
                    .collect()
            }
            _ => return self.b.module.constants.zero(ir).into(),
        };
        for (name, mut inner) in inner {
            inner.name.symbol = self.intern(&name);
            let pointer = data.filter(|_| self.types.facts(inner.ty).has_data).map(|pointer| {
                let index = self.b.u32(stored);
                stored += 1;
                self.element_pointer(pointer, index)
            });
            parts.push(self.assemble(inner, pointer, classes));
        }
        self.b.emit(Op::Construct, ir, &parts)
    }

    fn add_resource(&mut self, part: Part, classes: &mut Classes) -> GlobalId {
        let (Part { name, ty, attributes, .. }, object) =
            (part, self.types.object(self.types.innermost(part.ty)).unwrap_or(Object::Scene));
        let count = self.types.facts(ty).components.min(u32::MAX.into()) as u32;
        let Stated { set, binding } = take(classes, register_class(object), count);
        let (ir, space) = self.resource_ir(ty);
        let mut global = Global { set, binding, ..Global::new(Some(name.symbol), name.span, ir, space) };
        global.memory.set(Memory::COHERENT, part.modifiers.contains(Modifiers::GLOBALLYCOHERENT));
        global.attachment = self.attribute_number(attributes, "vk::input_attachment_index");
        if global.attachment.is_some()
            && !matches!(object, Object::Texture(texture) if texture.kind.dim == Dim::Subpass)
        {
            self.fail(name.span, "only a subpass input has an attachment index");
        }
        match object {
            Object::Texture(texture) if texture.kind.access != Access::Read => {
                let image = TypeKind::Image(Image { format: self.format(texture, part), ..texture.image() });
                let image = self.b.module.types.intern(image);
                global.ty = with_element(self.b.module, ir, image);
            }
            Object::Buffer(kind, _) => {
                global.layout =
                    self.lay_out(self.b.module.types.innermost(ir), self.rules(space, kind == BufferKind::Texture));
                global.memory.set(Memory::READ_ONLY, register_class(object) == b't');
            }
            _ => {}
        }
        let id = self.b.module.globals.push(global);
        let stated = self.attribute_number(attributes, "vk::counter_binding");
        self.resources.counters.bindings.extend(stated.map(|binding| (id, binding)));
        match object {
            Object::Buffer(BufferKind::Append | BufferKind::Consume, _) => {
                self.prepare_counters();
                self.resources.counters.of(self.b.module, id);
            }
            Object::Buffer(BufferKind::Structured(Access::Ordered) | BufferKind::Bytes(Access::Ordered), _) => {
                self.resources.ordered.push(id)
            }
            Object::Texture(texture) if texture.kind.access == Access::Ordered => self.resources.ordered.push(id),
            _ => {}
        }
        id
    }

    fn format(&mut self, texture: Texture, part: Part) -> Option<Format> {
        let Some((text, span)) = self.attribute_string(part.attributes, "vk::image_format") else {
            return texture.inferred_format();
        };
        let text = Some(self.text(text).to_ascii_lowercase()).filter(|text| text != "unknown")?;
        let is_it = |format: &&Format| format.name().replace("f_", "").replace('_', "") == text;
        match Format::ALL.iter().find(is_it) {
            Some(&format) if format.texel() == texture.image().texel => Some(format),
            Some(_) => {
                self.refuse(span, format!("the format `{text}` has no texels of `{}`", self.type_name(texture.texel)))
            }
            None => self.refuse(span, format!("`{text}` is not an image format")),
        }
    }

    pub(crate) fn prepare_counters(&mut self) {
        if self.resources.counters.block.is_none() {
            let member = Member::new(Some(self.intern("counter")), self.b.span, Type::I32);
            let block = self.add_block("BufferCounter", vec![member]);
            self.resources.counters.block = Some((block, self.lay_out(block, self.rules(Space::Storage, false))));
        }
    }

    /// A read-write buffer gets a counter only if one is used, which legalization has found out.
    pub(crate) fn bind_counters(&mut self) {
        let counters = &mut self.resources.counters;
        if let Err(too_large) =
            shadewright_passes::bind_counters(self.b.module, |module, buffer| counters.of(module, buffer))
        {
            shadewright_passes::Stop::from(too_large).report(self.diagnostics);
        }
    }

    /// A descriptor of a heap. Each type that is taken from one is an array of its own, at the heap's binding.
    pub(crate) fn heap_descriptor(&mut self, ty: Ty, of_samplers: bool, index: Value) -> Operand {
        let is_coherent = self.resources.is_coherent;
        let suits = |id: GlobalId| self.b.module.globals[id].memory.contains(Memory::COHERENT) == is_coherent;
        let known = self.resources.heaps.iter().find(|heap| heap.0 == ty && suits(heap.1)).map(|heap| heap.1);
        let array = known.unwrap_or_else(|| {
            let name = Name {
                symbol: self.intern(if of_samplers { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" }),
                span: self.b.span,
            };
            let array = self.array_of(ty, None, name.span);
            let modifiers = if is_coherent { Modifiers::GLOBALLYCOHERENT } else { Modifiers::empty() };
            let part = Part { name, ty: array, attributes: List::EMPTY, modifiers };
            let id = self.add_resource(part, &mut Classes::new());
            self.resources.heaps.push((ty, id, of_samplers));
            id
        });
        Operand { ty, at: At::Resource(self.element_pointer(array.into(), index)) }
    }

    /// The heaps take the first bindings that are left in set 0: resources, then samplers, then counters.
    pub(crate) fn bind_heaps(&mut self) {
        let Resources { heaps, counters, .. } = &self.resources;
        let of_kind = |kind| heaps.iter().filter(|heap| heap.2 == kind).map(|heap| heap.1).collect::<Vec<_>>();
        let groups = [
            of_kind(false),
            of_kind(true),
            heaps.iter().filter_map(|heap| counters.made.get(&heap.1).copied()).collect(),
        ];
        if heaps.is_empty() {
            return;
        }
        groups.iter().flatten().for_each(|&id| self.b.module.globals[id].binding = Some(u32::MAX));
        shadewright_interface::assign_bindings(self.b.module);
        let globals = &mut self.b.module.globals;
        let taken: rustc_hash::FxHashSet<u32> =
            globals.iter().filter(|global| global.set == Some(0)).filter_map(|global| global.binding).collect();
        for (group, binding) in
            groups.iter().filter(|group| !group.is_empty()).zip((0..).filter(|binding| !taken.contains(binding)))
        {
            group.iter().for_each(|&id| globals[id].binding = Some(binding));
        }
    }
}
