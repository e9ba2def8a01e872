//! A stage's inputs or outputs as reflection lists them and the linker pairs them: each variable, or each member of one
//! that is a block.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, Span};
use shadewright_ir::{EntryPoint, GlobalId, Io, IoFlags, Module, Space, Type};

use crate::declaration::{block_members, type_per_vertex};
use crate::locations::{Counter, Locations};

pub(crate) const INTERPOLATION: IoFlags =
    IoFlags::FLAT.union(IoFlags::NO_PERSPECTIVE).union(IoFlags::CENTROID).union(IoFlags::SAMPLE);

pub struct Port<'a> {
    pub variable: GlobalId,
    pub member: Option<u32>,
    pub span: Span,
    /// As the source spells it.
    pub name: Option<&'a str>,
    pub block: Option<&'a str>,
    /// In capitals, with its index.
    pub semantic: Option<String>,
    /// For one vertex.
    pub ty: Type,
    /// With all that it takes from its block. The location is the one that the source states or implies.
    pub io: Io,
    /// The location that it has when its stage is compiled alone.
    pub usual: Option<u32>,
    pub locations: u64,
}

impl Port<'_> {
    pub(crate) fn quoted(&self) -> String {
        self.name.map_or_else(|| "an unnamed variable".into(), |name| format!("`{name}`"))
    }
}

/// In order of declaration, without the built-in ones.
pub fn ports<'a>(module: &'a Module, entry: &EntryPoint, space: Space) -> Vec<Port<'a>> {
    let automatic = Locations::of(module, entry, &mut Diagnostics::default()).automatic();
    let automatic: FxHashMap<GlobalId, Option<u32>> = automatic.into_iter().collect();
    let (mut ports, mut counter) = (Vec::new(), Counter::default());
    let text = |name: Option<_>| name.map(|name| &module.names[name]).filter(|name| !name.is_empty());
    for &variable in &entry.variables {
        let (global, ty) = (&module.globals[variable], type_per_vertex(module, entry.stage, variable));
        let members = block_members(module, variable).unwrap_or_default();
        if global.space != space || global.io.builtin.is_some() || members.iter().any(|it| it.io.builtin.is_some()) {
            continue;
        }
        let block = module.types.as_struct(module.types.innermost(ty)).filter(|_| !members.is_empty());
        let block = block.and_then(|id| text(module.types.structs[id].name));
        let (mut stated, mut usual) = (global.io.location, automatic.get(&variable).copied().flatten());
        if members.is_empty() || module.types.as_array(ty).is_some() {
            let semantic = semantic(text(global.io.semantic), text(global.name));
            // An HLSL variable is named for its semantic.
            let spelt = global.io.semantic.and_then(|_| module.sources.text(global.span));
            let (name, locations) = (spelt.or(block).or(text(global.name)), counter.count(module, ty).unwrap_or(1));
            let (span, io, usual) = (global.span, global.io, stated.or(usual));
            ports.push(Port { variable, member: None, span, name, block: None, semantic, ty, io, usual, locations });
            continue;
        }
        for (index, member) in (0..).zip(members) {
            let (location, locations) = (member.io.location.or(stated), counter.count(module, member.ty).unwrap_or(1));
            let feedback_offset = member.io.feedback_offset.or(global.io.feedback_offset);
            ports.push(Port {
                variable,
                member: Some(index),
                span: member.span,
                name: text(member.name),
                block,
                semantic: None,
                ty: member.ty,
                io: Io { location, feedback_offset, flags: member.io.flags | global.io.flags, ..member.io },
                usual: location.or(usual),
                locations,
            });
            [stated, usual] = [location, usual].map(|start| (u64::from(start?) + locations).try_into().ok());
        }
    }
    ports
}

/// DXC's modules have it in the variable's name.
pub(crate) fn semantic(stated: Option<&str>, name: Option<&str>) -> Option<String> {
    let text = stated.or_else(|| name?.strip_prefix("in.var.").or(name?.strip_prefix("out.var.")))?;
    Some(text.to_ascii_uppercase() + if text.ends_with(|last: char| last.is_ascii_digit()) { "" } else { "0" })
}
