//! Uniforms outside blocks: samplers, images and the like, and under OpenGL's rules atomic counters and plain values.

use shadewright_base::Diagnostic;
use shadewright_ir::{Dim, Global, Image, Memory, Space, Type, TypeKind};

use super::layouts::LayoutItems;
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, LayoutKey, Sites};
use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(super) fn uniform(&mut self, qualifiers: &Qualifiers, global: &mut Global) {
        let types = &self.b.module.types;
        let element = types.innermost(global.ty);
        let image = types.as_image(element);
        let is_handle = types.is_opaque(element) && types.as_struct(element).is_none();
        let is_storage = image.is_some_and(|image| image.storage) || element == Type::ERROR;
        let memory = if is_storage { Kinds::MEMORY } else { self.uniform_memory_kinds() };
        self.allow(qualifiers, Kinds::STORAGE | Kinds::LAYOUT | Kinds::PRECISION | memory, "this uniform");
        let site = match element {
            Type::ATOMIC_COUNTER => Sites::OPAQUE | Sites::COUNTER,
            _ if is_handle => Sites::OPAQUE,
            _ if element == Type::ERROR || self.dialect.is_vulkan() => Sites::OPAQUE | Sites::LOOSE,
            _ => Sites::LOOSE,
        };
        let layouts = self.layouts(qualifiers, site, "this uniform");
        (global.space, global.ty) = (Space::Handle, self.with_format(global.ty, &layouts));
        (global.set, global.binding) = (layouts.value(LayoutKey::Set), layouts.value(LayoutKey::Binding));
        global.attachment = layouts.value(LayoutKey::Attachment);
        global.io.location = layouts.value(LayoutKey::Location).filter(|_| !self.dialect.is_vulkan());
        let is_subpass = image.is_some_and(|image| image.dim == Dim::Subpass);
        if element == Type::RAY_QUERY {
            self.fail(global.span, "a ray query cannot be a uniform");
        } else if element == Type::ATOMIC_COUNTER {
            self.place_counter(global, &layouts);
        } else if !is_handle && element != Type::ERROR && !self.dialect.has(Feature::LooseUniforms) {
            let error =
                self.dialect.refusal(Feature::LooseUniforms.gate(), Feature::LooseUniforms.description(), global.span);
            self.report(error.help("put it in a block: `layout(binding = 0) uniform Name { ... };`"));
        } else if !is_handle && self.holds(element, |kind| kind == TypeKind::AtomicCounter) {
            self.fail(global.span, "an atomic counter cannot be a member of a struct");
        } else if is_subpass != global.attachment.is_some() && element != Type::ERROR {
            self.fail(global.span, "a subpass input needs an `input_attachment_index`, and nothing else can have one");
        } else if image.is_some_and(|image| image.storage) && !is_subpass {
            self.check_image(global);
        }
    }

    /// A counter with no offset follows the last one of its binding.
    fn place_counter(&mut self, global: &mut Global, layouts: &LayoutItems) {
        let Some(binding) = global.binding else {
            return self.diagnostics.error(global.span, "an atomic counter needs a `binding`");
        };
        let next = self.interface.counter_offsets.entry(binding).or_default();
        let offset = layouts.value(LayoutKey::Offset).unwrap_or(*next);
        let end = self.b.module.types.scalar_count(global.ty).saturating_mul(4).saturating_add(offset.into());
        (global.offset, *next) = (Some(offset), end.try_into().unwrap_or(u32::MAX));
        let below = self.interface.counters.range((binding, 0)..(binding, *next)).next_back();
        if !offset.is_multiple_of(4) || end > i32::MAX as u64 {
            self.fail(global.span, "an atomic counter's offset must be a multiple of 4, and below 2 GiB");
        } else if let Some((_, &(_, other))) = below.filter(|(_, (other_end, _))| *other_end > offset) {
            self.report(Diagnostic::error(global.span, "two atomic counters overlap").label(other, "the first"));
        } else {
            self.interface.counters.insert((binding, offset), (end as u32, global.span));
        }
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;` says where the next counter goes.
    pub(super) fn counter_defaults(&mut self, qualifiers: &Qualifiers) {
        let layouts = self.layouts(qualifiers, Sites::OPAQUE | Sites::COUNTER, "an atomic counter");
        self.interface.counter_offsets.extend(layouts.value(LayoutKey::Binding).zip(layouts.value(LayoutKey::Offset)));
    }

    pub(super) fn uniform_memory_kinds(&self) -> Kinds {
        if self.dialect.has(Feature::MemoryOnUniforms) { Kinds::MEMORY } else { Kinds::empty() }
    }

    fn check_image(&mut self, global: &Global) {
        use shadewright_ir::Format::{R32f, R32i, R32ui};
        let types = &self.b.module.types;
        let feature = match types.as_image(types.innermost(global.ty)).and_then(|image| image.format) {
            None if global.memory.contains(Memory::WRITE_ONLY) => Feature::FormatlessImages,
            None => Feature::FormatlessReads,
            Some(R32f | R32i | R32ui) => return,
            Some(_) if global.memory.intersects(Memory::READ_ONLY | Memory::WRITE_ONLY) => return,
            Some(_) => Feature::ReadWriteImages,
        };
        self.require(feature, global.span);
    }

    /// The type of an image, or of an array of them, with the format that the layout names.
    pub(super) fn with_format(&mut self, ty: Type, layouts: &LayoutItems) -> Type {
        let Some(item) = layouts.0.iter().rfind(|item| matches!(item.key, LayoutKey::Format(_))) else { return ty };
        match (self.b.module.types.kind(ty), item.key) {
            (TypeKind::Array { element, length }, _) => {
                let element = self.with_format(element, layouts);
                return self.b.module.types.array(element, length);
            }
            (TypeKind::Image(image), LayoutKey::Format(format)) if image.storage && image.dim != Dim::Subpass => {
                if format.texel() != image.texel {
                    self.fail(item.span, format!("this format does not suit `{}`", self.type_name(ty)));
                }
                return self.b.module.types.intern(TypeKind::Image(Image { format: Some(format), ..image }));
            }
            (TypeKind::Error, _) => {}
            _ => _ = self.fail(item.span, "only an image has a format"),
        }
        ty
    }
}
