//! What the host and the other stages see of each declaration: offsets, sizes, bindings and locations.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright::Language;
use shadewright_base::{CompactSort, Diagnostics, Span};
use shadewright_interface::{KnownLayouts, Rules};
use shadewright_ir::{Global, Io, Layout, LayoutId, LayoutShape, Major, Module, Space, StructId, Type};
use shadewright_options::Reading;

use super::{Recipe, Unit};
use crate::workspace::Buffers;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// Of a struct or member. `within` names the buffer, or is a rule that is only supposed.
    Bytes {
        offset: Option<u32>,
        size: u32,
        align: u32,
        stride: Option<u32>,
        padding: u32,
        within: String,
        is_supposed: bool,
    },
    /// Such as "set 0, binding 1". `owner` names the variable, which may be a part of what was declared.
    Number { text: String, owner: Option<String>, space: Space, is_automatic: bool },
}

/// By the span of the declared name. Those of a struct stand at its last member's, with no offset.
#[derive(Default)]
pub(crate) struct Facts(FxHashMap<Span, Vec<Fact>>);

impl Unit {
    pub(crate) fn facts(&self, buffers: &Buffers) -> &Facts {
        self.facts.get_or_init(|| {
            let mut facts = Facts::default();
            for &entry in &self.index.evident_entries {
                let options = Reading { entry: Some(self.name(entry).into()), ..self.recipe.options.clone() };
                facts.add_numbers(&Unit::read(Recipe { options, ..self.recipe.clone() }, buffers, self.manner).module);
            }
            if self.index.evident_entries.is_empty() {
                facts.add_numbers(&self.module);
            }
            facts.add_layouts(self.module.clone(), self.recipe.language);
            facts
        })
    }
}

fn name_of(module: &Module, global: &Global) -> Option<String> {
    let block = || module.types.structs[module.types.as_struct(module.types.innermost(global.ty))?].name;
    global.name.or_else(block).map(|name| module.names[name].into())
}

/// Whether it is that of a runtime array, which takes all the bytes that follow.
fn is_endless(layout: &Layout) -> bool {
    layout.size == 0 && matches!(layout.shape, LayoutShape::Array { .. })
}

impl Facts {
    pub(crate) fn of(&self, span: Span) -> &[Fact] {
        self.0.get(&span).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, span: Span, fact: Fact) {
        let known = self.0.entry(span).or_default();
        if !known.contains(&fact) {
            known.push(fact);
        }
    }

    fn add_numbers(&mut self, stated: &Module) {
        let mut module = stated.clone();
        // OpenGL pairs by name, and its driver chooses the numbers that are not stated.
        if !module.api_is_opengl {
            shadewright_interface::assign(&mut module, &mut Diagnostics::default());
        }
        for (global, before) in module.globals.iter().zip(stated.globals.iter()) {
            let (space, block) = (global.space, module.types.as_struct(module.types.innermost(global.ty)));
            if let Some(binding) = global.binding {
                let set = if module.language == shadewright_ir::Language::Wgsl { "group" } else { "set" };
                let text = global.set.map(|number| format!("{set} {number}, ")).unwrap_or_default()
                    + &format!("binding {binding}");
                let owner = name_of(&module, global);
                self.add(global.span, Fact::Number { text, owner, space, is_automatic: before.binding.is_none() });
            }
            self.add_location(global.span, space, global.io, before.io);
            if let Some(id) = block.filter(|_| space.is_stage_io()) {
                for (member, before) in module.types.structs[id].members.iter().zip(&stated.types.structs[id].members) {
                    self.add_location(member.span, space, member.io, before.io);
                }
            }
        }
    }

    fn add_location(&mut self, span: Span, space: Space, io: Io, before: Io) {
        let component = io.component.map(|number| format!(", component {number}")).unwrap_or_default();
        let text = match (io.builtin, io.location) {
            (Some(builtin), _) => format!("built-in {}", builtin.name()),
            (_, Some(location)) => format!("location {location}{component}"),
            _ => return,
        };
        self.add(span, Fact::Number { text, owner: None, space, is_automatic: io.location != before.location });
    }

    fn add_layouts(&mut self, mut module: Module, language: Language) {
        let mut placed = FxHashSet::default();
        for global in module.globals.iter() {
            let within = match global.packing {
                Some(_) => "std140; the driver may choose otherwise".into(),
                None => name_of(&module, global).unwrap_or_default(),
            };
            if let Some(layout) = global.layout {
                self.add_layout(&module, global.ty, layout, (&within, global.packing.is_some()), &mut placed);
            }
        }
        for reference in module.types.references.iter() {
            if let Some((layout, name)) = reference.layout.zip(reference.name) {
                self.add_layout(&module, reference.pointee, layout, (&module.names[name], false), &mut placed);
            }
        }
        // A struct that is in no buffer and passes between no stages is shown as a storage buffer would hold it.
        let (rules, major, within) = match language {
            Language::Wgsl => (Rules::Std430, Major::Column, "a buffer"),
            Language::Hlsl => (Rules::Std430, Major::Row, "std430"),
            _ => (Rules::Std430, Major::Column, "std430"),
        };
        let is_unplaced = |&id: &StructId| {
            let own = &module.types.structs[id];
            !own.is_block && own.members.iter().all(|member| self.of(member.span).is_empty())
        };
        let (unplaced, mut known): (Vec<StructId>, _) =
            (module.types.structs.ids().filter(is_unplaced).collect(), KnownLayouts::default());
        for id in unplaced {
            let ty = module.types.intern(shadewright_ir::TypeKind::Struct(id));
            if !module.types.is_opaque(ty)
                && !module.types.holds_alias(ty)
                && let Some(layout) = known.lay_out(&mut module, ty, rules, major, &mut Diagnostics::default())
            {
                self.add_layout(&module, ty, layout, (within, true), &mut placed);
            }
        }
    }

    fn add_layout(
        &mut self,
        module: &Module,
        ty: Type,
        layout: LayoutId,
        buffer: (&str, bool),
        placed: &mut FxHashSet<(StructId, LayoutId)>,
    ) {
        let whole = &module.layouts[layout];
        let (id, layouts) = match (module.types.as_struct(module.types.innermost(ty)), &whole.shape) {
            (Some(_), &LayoutShape::Array { element, .. }) => {
                return self.add_layout(module, ty, element, buffer, placed);
            }
            (Some(id), LayoutShape::Struct(layouts)) if placed.insert((id, layout)) => (id, layouts),
            _ => return,
        };
        let bytes = |offset, size, align, stride, padding| Fact::Bytes {
            offset,
            size,
            align,
            stride,
            padding,
            within: buffer.0.into(),
            is_supposed: buffer.1,
        };
        let mut starts: Vec<u32> = layouts.iter().map(|member| member.offset).collect();
        starts.compact_sort();
        let (members, mut all_padding) = (&module.types.structs[id].members, 0);
        for (member, at) in members.iter().zip(layouts) {
            let own = &module.layouts[at.layout];
            let next =
                starts.get(starts.partition_point(|&start| start <= at.offset)).copied().unwrap_or(whole.padded_size);
            let room = if is_endless(own) { 0 } else { next.saturating_sub(at.offset) };
            let stride = match own.shape {
                LayoutShape::Array { stride, .. } | LayoutShape::Matrix { stride, .. } => Some(stride),
                _ => None,
            };
            let size = own.padded_size.min(room);
            all_padding += room - size;
            self.add(
                member.span,
                bytes(Some(at.offset), size, own.align.max(member.align.unwrap_or(0)), stride, room - size),
            );
            self.add_layout(module, member.ty, at.layout, buffer, placed);
        }
        if let Some((last, at)) = members.last().zip(layouts.last()) {
            let size = if is_endless(&module.layouts[at.layout]) { at.offset } else { whole.padded_size };
            self.add(last.span, bytes(None, size, whole.align, None, all_padding));
        }
    }
}
