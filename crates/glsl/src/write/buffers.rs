//! Blocks whose bytes the host sees. The IR has only offsets and strides, so the rules that give them are found by trial.

use rustc_hash::FxHashSet;
use shadewright_base::Diagnostics;
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::{Global, GlobalId, LayoutId, LayoutShape, Layouts, Major, Memory, Module, Op, ReferenceId};
use shadewright_ir::{MemberLayout, Packing, Space, StructId, TypeKind};
use shadewright_print::Printer;

use super::Writer;
use super::naming::Spelling;
use super::qualifiers::LayoutList;
use crate::language::{Feature, REFERENCE_ALIGN, Sites};

/// What a block must state to get its layout.
#[derive(Debug, Default)]
struct Arrangement {
    rules: Option<Rules>,
    /// Of each member, where it does not follow from the one before.
    offsets: Vec<Option<u32>>,
    majors: Vec<Option<Major>>,
}

/// That of the first matrix in a layout which the source does not settle otherwise.
fn major_of(layouts: &Layouts, id: LayoutId, seen: &mut FxHashSet<LayoutId>) -> Option<Major> {
    match &layouts[id].shape {
        LayoutShape::Matrix { major, .. } => Some(*major),
        LayoutShape::Array { element, .. } => major_of(layouts, *element, seen),
        LayoutShape::Struct(members) if seen.insert(id) => {
            members.iter().find_map(|member| major_of(layouts, member.layout, seen))
        }
        _ => None,
    }
}

/// Whether two layouts of one type put every scalar in the same place.
fn agree(layouts: &Layouts, first: LayoutId, second: LayoutId, seen: &mut FxHashSet<(LayoutId, LayoutId)>) -> bool {
    if first == second || !seen.insert((first, second)) {
        return true;
    }
    match (&layouts[first].shape, &layouts[second].shape) {
        (LayoutShape::Array { stride, element }, LayoutShape::Array { stride: other_stride, element: other }) => {
            stride == other_stride && agree(layouts, *element, *other, seen)
        }
        (LayoutShape::Struct(members), LayoutShape::Struct(others)) => members
            .iter()
            .zip(others)
            .all(|(own, other)| own.offset == other.offset && agree(layouts, own.layout, other.layout, seen)),
        (shape, other) => shape == other,
    }
}

/// What `lay_out` needs of a module.
fn scratch_copy(module: &Module) -> Module {
    if module.may_use(Op::SpecConstant) {
        return module.clone();
    }
    let mut copy = Module::default();
    (copy.names, copy.types, copy.layouts) = (module.names.clone(), module.types.clone(), module.layouts.clone());
    copy
}

impl Writer<'_> {
    fn arrangement(&mut self, block: StructId, wanted: Option<LayoutId>, space: Space) -> Arrangement {
        let module = self.module;
        let Some((wanted, LayoutShape::Struct(places))) = wanted.map(|id| (id, &module.layouts[id].shape)) else {
            return Arrangement::default();
        };
        let majors: Vec<_> =
            places.iter().map(|place| major_of(&module.layouts, place.layout, &mut FxHashSet::default())).collect();
        let scratch = self.scratch.get_or_insert_with(|| scratch_copy(module));
        let ty = scratch.types.intern(TypeKind::Struct(block));
        // What needs no extension comes first, and of that what needs no offsets.
        let (plain, extended): (&[Rules], &[Rules]) = match space {
            Space::Uniform => (&[Rules::Std140], &[Rules::Std430, Rules::Scalar]),
            _ => (&[Rules::Std430, Rules::Std140], &[Rules::Scalar]),
        };
        for (choices, has_offsets) in [(plain, false), (plain, true), (extended, false), (extended, true)] {
            for (member, (place, &major)) in
                scratch.types.structs[block].members.iter_mut().zip(places.iter().zip(&majors))
            {
                (member.offset, member.align, member.major) = (has_offsets.then_some(place.offset), None, major);
            }
            for &rules in choices {
                let tried = lay_out(scratch, ty, rules, Major::Column, &mut Diagnostics::default());
                if let Some(tried) =
                    tried.filter(|&tried| agree(&scratch.layouts, tried, wanted, &mut FxHashSet::default()))
                {
                    return Arrangement {
                        rules: Some(rules),
                        offsets: stated_offsets(&scratch.layouts, tried, rules),
                        majors,
                    };
                }
            }
        }
        self.error("GLSL has no layout that puts this block's members where they are");
        Arrangement::default()
    }

    pub(super) fn add_bindings(&mut self, layout: &mut LayoutList, global: &Global) {
        self.add_number(layout, "set", global.set.filter(|&set| set > 0 || self.dialect.is_vulkan()));
        self.add_slot(layout, "binding", global.binding);
    }

    pub(super) fn buffer_block(&mut self, id: GlobalId, block: StructId) {
        let global = &self.module.globals[id];
        let mut layout = self.layout_at(match global.space {
            Space::Uniform | Space::PushConstant => Sites::UNIFORM_BLOCK,
            Space::Workgroup => Sites::SHARED_BLOCK,
            Space::Storage | Space::ShaderRecord => Sites::STORAGE_BLOCK,
            _ => Sites::RAY_DATA,
        });
        self.require(if global.space == Space::Workgroup { Feature::SharedBlocks } else { Feature::UniformBlocks });
        match global.space {
            Space::PushConstant => self.add_word(&mut layout, "push_constant"),
            Space::ShaderRecord => self.add_word(&mut layout, "shaderRecordEXT"),
            _ => self.add_bindings(&mut layout, global),
        }
        self.add_number(&mut layout, "location", global.io.location);
        let mut arrangement = self.arrangement(block, global.layout, global.space);
        if let Some(packing) = global.packing.filter(|_| !self.dialect.is_vulkan()) {
            // `shared` is the default.
            if packing == Packing::Packed {
                self.add_word(&mut layout, packing.name());
            }
            arrangement.rules = None;
        }
        self.block_head(layout, &arrangement, global.space, global.memory);
        self.put_name(self.names.blocks[&id]);
        self.block_body(Some(id), block, &arrangement, global.memory);
        if let Spelling::Named(name) = self.names.globals[id] {
            self.require(Feature::BlockInstanceNames);
            self.require_for_descriptors(global);
            self.put(" ");
            self.put_name(name);
            self.array_sizes(global.ty);
        }
        self.put(";\n");
    }

    pub(super) fn define_reference(&mut self, id: ReferenceId) {
        let reference = &self.module.types.references[id];
        let Some(block) = self.module.types.as_struct(reference.pointee) else { return };
        self.at(reference.span);
        let mut layout = self.layout_at(Sites::STORAGE_BLOCK);
        self.add_word(&mut layout, "buffer_reference");
        self.add_number(
            &mut layout,
            "buffer_reference_align",
            Some(reference.align).filter(|&align| align != REFERENCE_ALIGN),
        );
        let arrangement = self.arrangement(block, reference.layout, Space::Physical);
        self.block_head(layout, &arrangement, Space::Physical, reference.memory);
        self.put_name(self.names.references[&id]);
        self.block_body(None, block, &arrangement, reference.memory);
        self.put(";\n");
    }

    fn block_head(&mut self, mut layout: LayoutList, arrangement: &Arrangement, space: Space, memory: Memory) {
        let default = if space == Space::Uniform { Rules::Std140 } else { Rules::Std430 };
        match arrangement.rules {
            None => {}
            Some(rules) if rules == default && self.dialect.is_vulkan() => {}
            Some(Rules::Std140) => self.add_word(&mut layout, "std140"),
            Some(Rules::Std430) => {
                if space == Space::Uniform {
                    self.require(Feature::Std430Uniforms);
                }
                self.add_word(&mut layout, "std430");
            }
            Some(_) => self.add_word(&mut layout, "scalar"),
        }
        self.put_layout(layout);
        self.memory_qualifiers(memory);
        self.storage(space);
    }

    fn block_body(&mut self, global: Option<GlobalId>, block: StructId, arrangement: &Arrangement, memory: Memory) {
        self.put(" {\n");
        let mut last_offset = 0;
        for (index, member) in self.module.types.structs[block].members.iter().enumerate() {
            self.at(member.span);
            self.put("    ");
            let (mut layout, offset) =
                (self.layout_at(Sites::BUFFER_MEMBER), arrangement.offsets.get(index).copied().flatten());
            if offset.is_some_and(|offset| offset < std::mem::replace(&mut last_offset, offset))
                && !self.dialect.is_vulkan()
            {
                self.error("OpenGL needs a block's members in the order of their offsets");
            }
            self.add_number(&mut layout, "offset", offset);
            if arrangement.majors.get(index) == Some(&Some(Major::Row)) {
                self.add_word(&mut layout, "row_major");
            }
            self.put_layout(layout);
            self.value_qualifiers(member.flags);
            self.memory_qualifiers(member.memory - memory);
            self.member_declarator(global, block, index);
        }
        self.put_member_if_empty(block);
        self.put("}");
    }
}

fn stated_offsets(layouts: &Layouts, block: LayoutId, rules: Rules) -> Vec<Option<u32>> {
    let LayoutShape::Struct(places) = &layouts[block].shape else { return Vec::new() };
    let mut end = 0u64;
    let offset = |place: &MemberLayout| {
        let layout = &layouts[place.layout];
        let follows = end.next_multiple_of(layout.align.into()) == place.offset.into();
        end =
            u64::from(place.offset) + u64::from(if rules == Rules::Scalar { layout.size } else { layout.padded_size });
        (!follows).then_some(place.offset)
    };
    places.iter().map(offset).collect()
}
