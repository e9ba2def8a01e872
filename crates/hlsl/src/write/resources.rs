//! The declarations of globals: resources with their registers, and static and shared variables.

use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{Flags, Global, GlobalId, LayoutShape, Member, Memory, Op, Space, StructId, Type, TypeKind};
use shadewright_print::{Name, Printer, put};

use super::naming::Spelling;
use super::{Shape, Writer};

/// The registers that a resource takes.
struct Range {
    class: char,
    space: u32,
    first: u32,
    count: u32,
    id: GlobalId,
}

const SHARED_WITH_OTHERS: Memory =
    Memory::COHERENT.union(Memory::VOLATILE).union(Memory::DEVICE_COHERENT).union(Memory::QUEUE_FAMILY_COHERENT);

impl Writer<'_> {
    pub(super) fn globals(&mut self) {
        let mut wanted: Vec<_> = self.module.globals.entries().collect();
        wanted.retain(|&(id, _)| !matches!(self.names.globals[id], Spelling::Absent));
        let group = |global: &Global| match global.space {
            Space::Workgroup => 1,
            Space::Private | Space::Input | Space::Output => 2,
            _ => 0,
        };
        wanted.compact_sort_by_key(|(_, global)| group(global));
        let (mut ranges, mut last_group) = (Vec::new(), None);
        for &(id, global) in &wanted {
            self.at(global.span);
            let spelling = self.names.globals[id].clone();
            let own_group = matches!(spelling, Spelling::Named(_)).then(|| group(global));
            if own_group.is_none() || own_group != last_group {
                self.blank_line();
            }
            last_group = own_group;
            match spelling {
                Spelling::Exposed(name, members) => ranges.push(self.cbuffer(id, name, &members)),
                Spelling::Held(name, variable) => ranges.push(self.cbuffer_of_struct(id, name, variable)),
                Spelling::Named(name) if group(global) == 0 => ranges.push(self.resource(id, name)),
                Spelling::Named(name) => self.plain_variable(global, name),
                _ => {}
            }
        }
        if let Some((_, second)) =
            wanted.iter().filter(|it| it.1.space == Space::Workgroup && it.1.layout.is_some()).nth(1)
        {
            self.at(second.span);
            self.error("in HLSL, blocks of shared memory cannot overlay one another");
        }
        self.warn_of_overlaps(ranges);
    }

    fn plain_variable(&mut self, global: &Global, name: Name) {
        self.put(if global.space == Space::Workgroup { "groupshared " } else { "static " });
        self.declarator(global.ty, global.flags, name);
        if let Some(value) = global.initializer {
            self.put(" = ");
            self.initializer(value);
        }
        self.put(";\n");
    }

    fn block_of(&self, global: &Global) -> Option<StructId> {
        self.module.types.as_struct(self.module.types.innermost(global.ty))
    }

    fn start_cbuffer(&mut self, id: GlobalId, name: Name) -> Range {
        put!(self, "cbuffer {}", self.page.names.text(name));
        let range = self.register(id, 'b');
        self.put(" {\n");
        range
    }

    /// `ConstantBuffer<T>` would say the same, but only from 5.1 on, and glslang loses its `row_major`.
    fn cbuffer_of_struct(&mut self, id: GlobalId, name: Name, variable: Name) -> Range {
        let range = self.start_cbuffer(id, name);
        self.put("    ");
        self.declarator(self.module.globals[id].ty, Flags::empty(), variable);
        self.put(";\n};\n");
        range
    }

    fn cbuffer(&mut self, id: GlobalId, name: Name, members: &[Name]) -> Range {
        let (module, global) = (self.module, &self.module.globals[id]);
        let range = self.start_cbuffer(id, name);
        let shape = global.layout.map(|layout| &module.layouts[layout].shape);
        let (Some(block), Some(LayoutShape::Struct(places))) = (self.block_of(global), shape) else { return range };
        for (index, (&name, place)) in members.iter().zip(places).enumerate() {
            let member = &module.types.structs[block].members[index];
            self.at(member.span);
            self.put("    ");
            let name = self.page.names.text(name).to_string();
            self.member(member.ty, member.major, &name);
            if self.buffers.shape(global) == Some(Shape::Placed) {
                let lane = ["", ".y", ".z", ".w"][place.offset as usize % 16 / 4];
                put!(self, " : packoffset(c{}{lane})", place.offset / 16);
            }
            self.put(";\n");
        }
        self.put("};\n");
        range
    }

    fn resource(&mut self, id: GlobalId, name: Name) -> Range {
        let (types, global) = (&self.module.types, &self.module.globals[id]);
        let inner = types.innermost(global.ty);
        let class = match (global.space, self.buffers.shape(global)) {
            (Space::Storage, Some(shape)) => self.storage_type(global, shape),
            (Space::Handle, _) => {
                self.coherence(global.memory, inner);
                self.base_type(inner);
                match types.kind(inner) {
                    TypeKind::Sampler { .. } => 's',
                    TypeKind::Image(image) if image.storage => 'u',
                    _ => 't',
                }
            }
            _ => {
                self.require(5, 1, "an array of uniform blocks");
                self.put("ConstantBuffer<");
                self.base_type(inner);
                self.put(">");
                'b'
            }
        };
        self.put(" ");
        self.put_name(name);
        self.array_sizes(global.ty);
        let range = self.register(id, class);
        self.put(";\n");
        range
    }

    /// Gives the class of its register.
    pub(super) fn storage_type(&mut self, global: &Global, shape: Shape) -> char {
        let types = &self.module.types;
        let members = self.block_of(global).map_or(&[][..], |block| &types.structs[block].members);
        let is_read_only = shadewright_interface::memory(self.module, global).contains(Memory::READ_ONLY);
        let is_written = !(is_read_only && self.options.has_read_only_views(self.module));
        if is_written {
            let memory = members.iter().fold(global.memory, |all, member| all | member.memory);
            self.put(if memory.intersects(SHARED_WITH_OTHERS) { "globallycoherent " } else { "" });
            self.writable_prefix();
        }
        if shape == Shape::Structured {
            self.put("StructuredBuffer<");
            self.element_type(&members[0]);
            self.put(">");
        } else {
            self.put("ByteAddressBuffer");
        }
        if is_written { 'u' } else { 't' }
    }

    /// Whether the elements of a structured buffer stand in a struct, as its member `value`. Only a member can be an
    /// array, or say how its matrices lie.
    pub(super) fn is_wrapped(&self, element: Type) -> bool {
        element.is_matrix() || self.module.types.as_array(element).is_some()
    }

    fn element_type(&mut self, list: &Member) {
        let element = self.module.types.part(list.ty, 0).unwrap_or(list.ty);
        if !self.is_wrapped(element) {
            return self.base_type(element);
        }
        let member = self.capture(|this| this.member(element, list.major, "value"));
        self.own_struct(if element.is_matrix() { "MatrixElement" } else { "ArrayElement" }, member);
    }

    /// Writes what starts the type of an unordered access view.
    pub(super) fn writable_prefix(&mut self) {
        if self.module.entry_points.iter().any(|entry| entry.workgroup_size.is_none()) {
            self.require(5, 0, "a storage buffer or image");
        }
        if self.module.may_use(Op::BeginInterlock) {
            self.require(5, 1, "an interlock");
            self.put("RasterizerOrdered");
        } else {
            self.put("RW");
        }
    }

    /// Writes the qualifier of a storage image whose writes other workgroups see.
    pub(super) fn coherence(&mut self, memory: Memory, ty: Type) {
        let is_storage = self.module.types.as_image(self.module.types.innermost(ty)).is_some_and(|image| image.storage);
        self.put(if is_storage && memory.intersects(SHARED_WITH_OTHERS) { "globallycoherent " } else { "" });
    }

    fn register(&mut self, id: GlobalId, class: char) -> Range {
        let (module, global) = (self.module, &self.module.globals[id]);
        let (space, first) = (global.set.unwrap_or(0), global.binding.unwrap_or(0));
        put!(self, " : register({class}{first}");
        if space > 0 {
            self.require(5, 1, "a resource outside set 0");
            put!(self, ", space{space}");
        }
        self.put(")");
        let (mut ty, mut count) = (global.ty, 1u32);
        while let Some((element, length)) = module.types.as_array(ty) {
            (ty, count) = (element, count.saturating_mul(module.default_length(length).unwrap_or(u32::MAX)));
        }
        Range { class, space, first, count, id }
    }

    /// An array has one binding in Vulkan, but a register for each element in Direct3D.
    fn warn_of_overlaps(&mut self, mut ranges: Vec<Range>) {
        // The entry points of one file may each have their own resource in a register.
        if self.module.entry_points.len() > 1 {
            return;
        }
        ranges.compact_sort_by_key(|range| (range.class, range.space, range.first));
        for (earlier, later) in ranges.iter().zip(ranges.iter().skip(1)) {
            if (earlier.class, earlier.space) == (later.class, later.space)
                && later.first - earlier.first < earlier.count
            {
                let [first, second] = [earlier, later].map(|range| self.module.globals[range.id].span);
                let message =
                    format!("two resources take the register {}{}, which Direct3D refuses", later.class, later.first);
                let warning = Diagnostic::warning(second, message).label(first, "this one takes it too");
                self.report(warning.help("give each its own binding, and leave one free for each element of an array"));
            }
        }
    }
}
