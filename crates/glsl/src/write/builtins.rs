//! Built-in variables: their names in this version, and declaring again those of which the IR says more than GLSL does.

use rustc_hash::FxHashMap;
use shadewright_ir::{
    Builtin, Flags, Global, GlobalId, Io, IoFlags, Language, Length, Modes, Scalar, Space, Stage, StructId,
};
use shadewright_ir::{Type, Value};
use shadewright_print::{Printer, put};

use super::Writer;
use super::naming::Spelling;
use super::versions::Cost;
use crate::language::{Feature, Sites, Source, Variable, VariableId};

/// For each built-in that the text uses, by global and member, the length that its indices imply if it is an array.
#[derive(Debug, Default)]
pub(super) struct Extents(FxHashMap<(GlobalId, Option<usize>), u32>);

/// The extent of an array that is indexed by a variable, or used whole.
const UNKNOWN: u32 = u32::MAX;

const DEPTH_LAYOUTS: [(Modes, &str); 3] = [
    (Modes::DEPTH_GREATER, "depth_greater"),
    (Modes::DEPTH_LESS, "depth_less"),
    (Modes::DEPTH_UNCHANGED, "depth_unchanged"),
];

fn is_row_of(row: &Variable, builtin: Builtin, name: &str) -> bool {
    matches!(row.source, Source::Builtin(own) if own == builtin)
        && (builtin != Builtin::Legacy || row.name.get() == name)
}

impl Writer<'_> {
    /// Whether the text calls it by one of GLSL's names.
    pub(super) fn is_builtin(&self, global: &Global) -> bool {
        // Up to 410, most drivers have the old outputs in the core profile too, but only a source that relies on that does.
        let is_relied_on =
            || matches!(self.module.language, Language::Glsl(140..)) && self.dialect.has(Feature::ToleratedOldOutputs);
        let has_old_outputs = self.dialect.has(Feature::OldOutputs) || self.options.is_compatibility || is_relied_on();
        match global.io.builtin {
            Some(Builtin::FragColor | Builtin::FragData) => has_old_outputs,
            Some(_) => true,
            None => self.block_of(global).is_some_and(|id| {
                self.module.types.structs[id].members.iter().any(|member| member.io.builtin.is_some())
            }),
        }
    }

    pub(super) fn is_old_output(&self, global: &Global) -> bool {
        (global.space, self.entry.stage) == (Space::Output, Stage::Fragment) && !self.dialect.has(Feature::InAndOut)
    }

    /// Writes the name of a fragment output, in a version that has no variables for them.
    pub(super) fn old_output(&mut self, id: GlobalId, indices: &[Value]) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let is_output = |&&id: &&GlobalId| matches!(self.names.globals[id], Spelling::OldOutput);
        let outputs = || self.entry.variables.iter().filter(is_output);
        let position = outputs().position(|&other| other == id).unwrap_or(0) as u32;
        let (location, is_alone) = (global.io.location.unwrap_or(position), outputs().nth(1).is_none());
        let (inner, is_array) = (module.types.innermost(global.ty), module.types.as_array(global.ty).is_some());
        let is_plain =
            inner.component() == Some(Scalar::F32) && global.io.index.max(global.io.component).unwrap_or(0) == 0;
        if !is_plain || is_array && (location > 0 || inner.rows() < 4 || indices.is_empty()) {
            return self.require(Feature::InAndOut);
        }
        if self.dialect.is_es() && (location > 0 || is_array && module.as_u32(indices[0]) != Some(0)) {
            self.require_extension("GL_EXT_draw_buffers");
        }
        match location {
            _ if is_array => self.put("gl_FragData"),
            0 if is_alone => self.put("gl_FragColor"),
            _ => put!(self, "gl_FragData[{location}]"),
        }
        if inner.rows() < 4 {
            self.swizzle((0..inner.rows()).collect());
        }
    }

    /// The name of the built-in block that a global is, and the rows of its members.
    pub(super) fn builtin_block(
        &self,
        global: &Global,
    ) -> Option<(&'static str, &'static Variable, &'static [Variable])> {
        let name = self.text_or(global.name, "");
        let rows = VariableId::rows().iter().filter(|row| row.space == global.space && row.name.get() == name);
        let blocks = rows.filter_map(|row| match row.source {
            Source::Block(block, members) => Some((block.get(), row, members.members())),
            _ => None,
        });
        blocks.min_by_key(|block| self.cost(block.1.gate))
    }

    /// Of the rows that stand for a built-in, takes the one that costs least, and gives its name.
    fn choose_row(&mut self, rows: impl Iterator<Item = &'static Variable>, builtin: Builtin) -> &'static str {
        let Some(row) = rows.min_by_key(|row| self.cost(row.gate)) else {
            self.error(format!("GLSL has no variable for the built-in `{}` here", builtin.name()));
            return "";
        };
        self.open(row.gate, || format!("`{}`", row.name.get()));
        if builtin == Builtin::PointSize && self.dialect.is_es() && self.entry.stage != Stage::Vertex {
            match self.entry.stage {
                Stage::Geometry => self.require_extension("GL_EXT_geometry_point_size"),
                Stage::TessControl | Stage::TessEvaluation => self.require_extension("GL_EXT_tessellation_point_size"),
                _ => {}
            }
        }
        row.name.get()
    }

    fn builtin_name(&mut self, global: &Global, builtin: Builtin) -> &'static str {
        let name = self.text_or(global.name, "");
        let rows = VariableId::rows().iter().filter(|row| row.space == global.space);
        let exposed = rows
            .clone()
            .filter(|row| row.name.get().is_empty() && self.dialect.is_near(row.gate))
            .flat_map(|row| if let Source::Block(_, members) = row.source { members.members() } else { &[] });
        let is_state = |row: &Variable| builtin == Builtin::Legacy && row.name.get() == name;
        let rows: Vec<_> = rows.chain(exposed).filter(|row| is_row_of(row, builtin, name) || is_state(row)).collect();
        // `gl_HitTEXT` is `gl_RayTmaxEXT`, and the source's choice can stay.
        let own = rows.iter().copied().filter(|row| row.name.get() == name);
        self.choose_row(own.chain(rows.iter().copied()), builtin)
    }

    fn member_name(&mut self, global: &Global, block: StructId, index: usize) -> &'static str {
        let member = &self.module.types.structs[block].members[index];
        let (name, builtin) = (self.text_or(member.name, ""), member.io.builtin.unwrap_or(Builtin::Legacy));
        let rows = self.builtin_block(global).map_or(&[][..], |block| block.2);
        self.choose_row(rows.iter().filter(|row| is_row_of(row, builtin, name)), builtin)
    }

    /// Writes the start of a place in a built-in, and gives its type and the indices that are left.
    pub(super) fn builtin_place<'i>(&mut self, id: GlobalId, mut indices: &'i [Value]) -> (Type, &'i [Value]) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let (mut ty, mut member) = (global.ty, None);
        if let Some(block) = self.block_of(global).filter(|_| global.space.is_stage_io()) {
            if let (Some(name), [vertex, rest @ ..]) = (global.name, indices) {
                self.put(&module.names[name]);
                self.step(ty, *vertex);
                self.put(".");
                indices = rest;
            }
            let Some(index) = indices.first().and_then(|&index| module.as_u32(index)).map(|index| index as usize)
            else {
                self.error("GLSL cannot use a block as a value");
                return (ty, &[]);
            };
            (ty, member, indices) = (module.types.structs[block].members[index].ty, Some(index), &indices[1..]);
            let name = self.member_name(global, block, index);
            self.put(name);
        } else {
            let name = self.builtin_name(global, global.io.builtin.unwrap_or(Builtin::Legacy));
            self.put(name);
        }
        let extent =
            indices.first().and_then(|&index| module.as_u32(index)).map_or(UNKNOWN, |index| index.saturating_add(1));
        if global.io.builtin == Some(Builtin::FragData) && self.dialect.is_es() && extent > 1 {
            self.require_extension("GL_EXT_draw_buffers");
        }
        let known = self.builtins.0.entry((id, member)).or_default();
        *known = extent.max(*known);
        (ty, indices)
    }

    /// Whether an array that GLSL sizes by its use has a length that the text's use does not imply.
    fn needs_size(&self, key: (GlobalId, Option<usize>), io: Io, ty: Type) -> bool {
        let is_sized_by_use = match io.builtin {
            Some(Builtin::ClipDistance | Builtin::CullDistance | Builtin::Legacy) => true,
            Some(Builtin::SampleMask) => !self.dialect.is_es(),
            _ => false,
        };
        let (length, extent) = (self.module.types.as_array(ty).map(|array| array.1), self.builtins.0.get(&key));
        is_sized_by_use && length.zip(extent).is_some_and(|(length, &extent)| length != Length::Fixed(extent))
    }

    pub(super) fn redeclare_builtins(&mut self) {
        for (id, global) in self.module.globals.entries() {
            self.at(global.span);
            match (&self.names.globals[id], self.block_of(global), global.io.builtin) {
                _ if !global.space.is_stage_io() => {}
                (Spelling::Builtin, Some(block), _) => self.redeclare_block(id, block),
                (Spelling::Builtin, _, Some(builtin)) => {
                    let is_sized = self.needs_size((id, None), global.io, global.ty);
                    self.redeclare(global, is_sized, |this| this.builtin_name(global, builtin));
                }
                _ => {}
            }
        }
    }

    fn redeclare_block(&mut self, id: GlobalId, block: StructId) {
        let (global, definition) = (&self.module.globals[id], &self.module.types.structs[block]);
        let members = &definition.members;
        let is_sized =
            |this: &Self, index: usize| this.needs_size((id, Some(index)), members[index].io, members[index].ty);
        let is_captured = |index: usize| members[index].io.feedback_offset.or(global.io.feedback_offset).is_some();
        let is_qualified =
            |index: usize| !members[index].io.flags.is_empty() || members[index].flags.contains(Flags::PRECISE);
        // Separable programs need the block stated. The members of one that was only implied have no places of their own.
        let was_stated = members.iter().any(|member| member.span != definition.span)
            && self.dialect.has(Feature::StageBlocks)
            && (self.dialect.has(Feature::RedeclaredBlocks)
                || self.module.language == Language::Glsl(self.dialect.version.number));
        let rows = self.builtin_block(global).map_or(&[][..], |block| block.2);
        let is_there = |this: &Self, index: usize| {
            let (name, builtin) =
                (this.text_or(members[index].name, ""), members[index].io.builtin.unwrap_or(Builtin::Legacy));
            rows.iter().any(|row| is_row_of(row, builtin, name) && this.cost(row.gate) <= Cost::Profile)
        };
        let says_more = |index: usize| {
            is_captured(index) || global.name.is_some() && (is_sized(self, index) || is_qualified(index))
        };
        if was_stated || (0..members.len()).any(says_more) {
            self.require(Feature::RedeclaredBlocks);
            self.blank_line();
            let is_wanted = |this: &Self, index: usize| {
                was_stated && is_there(this, index)
                    || is_captured(index)
                    || is_qualified(index)
                    || this.builtins.0.contains_key(&(id, Some(index)))
            };
            for index in 0..members.len() {
                if is_wanted(self, index) {
                    self.names.members[block][index] = self.member_name(global, block, index).into();
                }
            }
            self.stage_block(id, block, is_wanted);
            return self.blank_line();
        }
        for (index, member) in members.iter().enumerate().filter(|_| global.name.is_none()) {
            let is_used = self.builtins.0.contains_key(&(id, Some(index)));
            let io =
                Io { flags: if is_used { member.io.flags | global.io.flags } else { member.io.flags }, ..member.io };
            let alone = Global { io, flags: member.flags, ..Global::new(None, member.span, member.ty, global.space) };
            self.redeclare(&alone, is_sized(self, index), |this| this.member_name(global, block, index));
        }
    }

    fn redeclare(&mut self, global: &Global, is_sized: bool, name: impl Fn(&mut Self) -> &'static str) {
        let (modes, io) = (self.entry.modes, global.io);
        let mut layout = self.layout_at(Sites::FRAG_COORD | Sites::FRAG_DEPTH | Sites::OUT);
        match io.builtin {
            Some(Builtin::FragCoord) => {
                if self.module.api_is_opengl && !self.dialect.is_vulkan() && !modes.contains(Modes::ORIGIN_LOWER_LEFT) {
                    self.add_word(&mut layout, "origin_upper_left");
                }
                if modes.contains(Modes::PIXEL_CENTER_INTEGER) {
                    self.add_word(&mut layout, "pixel_center_integer");
                }
            }
            Some(Builtin::FragDepth) => DEPTH_LAYOUTS
                .iter()
                .filter(|row| modes.contains(row.0))
                .for_each(|row| self.add_word(&mut layout, row.1)),
            _ if io.feedback_offset.is_some() => self.add_io(&mut layout, io),
            _ => {}
        }
        let interpolation =
            if io.builtin == Some(Builtin::Legacy) { io.flags - IoFlags::INVARIANT } else { IoFlags::empty() };
        if self.put_layout(layout) || is_sized || !interpolation.is_empty() {
            self.interpolation(interpolation, global.space);
            self.storage(global.space);
            let name = name(self);
            self.declarator(global.ty, global.flags, name);
            self.put(";\n");
        }
        let is_invariant = io.flags.contains(IoFlags::INVARIANT)
            && (global.space == Space::Output || self.dialect.has(Feature::InvariantInputs));
        for (word, is_there) in [("invariant", is_invariant), ("precise", global.flags.contains(Flags::PRECISE))] {
            if is_there {
                self.keyword(word);
                let name = name(self);
                put!(self, "{name};\n");
            }
        }
    }
}
