//! Describes an entry point, with its stage variables and transform feedback.

use std::collections::BTreeMap;

use shadewright_base::CompactSort;
use shadewright_interface::{Host, Port, ports, type_name};
use shadewright_ir::{self as ir, GlobalId, Io, IoFlags, Op, Space};

use super::names::block_of;
use super::structs::Types;
use super::{Unit, text};
use crate::reflect::{Builtin, Capture, EntryPoint, FeedbackBuffer, Interpolation, Rate, Sampling, Variable};
use crate::{Direction, Stage};

pub(super) fn describe(unit: &Unit<'_>, index: usize, file: &str, types: &mut Types<'_>) -> EntryPoint {
    let (module, entry) = (unit.module, &unit.module.entry_points[index]);
    let id_of = |mut size: ir::Value| {
        while let Some(id) = size.as_inst().filter(|&id| matches!(module[id].op, Op::Let | Op::Convert | Op::Bitcast)) {
            size = module.operands_of(id)[0];
        }
        size.as_inst().filter(|&id| module[id].op == Op::SpecConstant).map(|id| module[id].immediate)
    };
    let default = |size| module.default_value(size).and_then(|size| module.as_u32(size.into())).unwrap_or(1);
    let [inputs, outputs] = [Space::Input, Space::Output]
        .map(|space| ports(module, entry, space).iter().map(|port| variable(unit, index, port, types)).collect());
    EntryPoint {
        name: unit.names.entry_point(index),
        stage: Stage::from_inner(entry.stage),
        file: file.into(),
        workgroup_size: entry.workgroup_size.map(|size| size.map(default)),
        workgroup_size_ids: entry.workgroup_size.map(|size| size.map(id_of)),
        inputs,
        outputs,
        builtins: builtins(unit, index),
        capabilities: unit.trace.choices.capabilities.get(index).cloned().unwrap_or_default(),
        transform_feedback: feedback(module, entry, types),
    }
}

fn is_used(unit: &Unit<'_>, entry: usize, variable: GlobalId, member: Option<u32>) -> bool {
    let usage = &unit.usages[entry];
    member.map_or(usage.of(variable).is_some(), |member| usage.has_member(variable, member))
}

fn variable(unit: &Unit<'_>, entry: usize, port: &Port<'_>, types: &mut Types<'_>) -> Variable {
    let (module, global, io) = (unit.module, &unit.module.globals[port.variable], port.io);
    let is_target = (module.entry_points[entry].stage, global.space) == (ir::Stage::Fragment, Space::Output);
    let semantic = match io.location.filter(|_| matches!(unit.trace.host, Host::Direct3D { .. })) {
        Some(location) if is_target => Some(format!("SV_TARGET{}", location + io.index.unwrap_or(0))),
        Some(location) if io.semantic.is_none() => Some(format!("TEXCOORD{location}")),
        _ => port.semantic.clone(),
    };
    let (own, declared) = (port.name.map(String::from), &unit.trace.declared);
    let original = global.ancestry.global.filter(|_| port.member.is_none()).map(|id| &declared.globals[id]);
    let declared_name = original.and_then(|original| match (global.ancestry.part, block_of(declared, original)) {
        (Some(member), Some(block)) => text(declared, declared.types.structs[block].members[member as usize].name),
        _ if original.io.semantic.is_some() => declared.sources.text(original.span).map(String::from),
        _ => text(declared, original.name),
    });
    let first = |choices: &[IoFlags]| choices.iter().position(|&flag| io.flags.contains(flag));
    Variable {
        name: if port.member.is_some() { own.clone() } else { unit.names.variable(global) },
        declared_name: declared_name.or(own),
        block: port.member.and_then(|_| unit.names.block(global)),
        ty: types.describe(port.ty, None),
        type_name: type_name(module, port.ty),
        location: io.location,
        locations: port.locations.try_into().unwrap_or(u32::MAX),
        component: io.component.unwrap_or(0),
        blend_source: io.index,
        interpolation: first(&[IoFlags::PER_VERTEX, IoFlags::FLAT, IoFlags::NO_PERSPECTIVE])
            .map_or(Interpolation::Perspective, |it| {
                [Interpolation::None, Interpolation::Flat, Interpolation::Linear][it]
            }),
        sampling: first(&[IoFlags::SAMPLE, IoFlags::CENTROID])
            .map_or(Sampling::Center, |it| [Sampling::Sample, Sampling::Centroid][it]),
        rate: first(&[IoFlags::PATCH, IoFlags::PER_PRIMITIVE])
            .map_or(Rate::Vertex, |it| [Rate::Patch, Rate::Primitive][it]),
        is_invariant: io.flags.contains(IoFlags::INVARIANT),
        semantic,
        is_used: is_used(unit, entry, port.variable, port.member),
    }
}

/// A stage variable or, if it is a block, a member.
struct Part {
    variable: GlobalId,
    member: Option<u32>,
    name: Option<String>,
    ty: ir::Type,
    io: Io,
}

fn parts(module: &ir::Module, entry: &ir::EntryPoint) -> Vec<Part> {
    let mut parts = Vec::new();
    for &variable in &entry.variables {
        let global @ &ir::Global { name, ty, io, .. } = &module.globals[variable];
        match block_of(module, global) {
            None => parts.push(Part { variable, member: None, name: text(module, name), ty, io }),
            Some(block) => parts.extend((0..).zip(&module.types.structs[block].members).map(|(index, member)| {
                let io = Io { flags: member.io.flags | io.flags, stream: member.io.stream.or(io.stream), ..member.io };
                Part { variable, member: Some(index), name: text(module, member.name), ty: member.ty, io }
            })),
        }
    }
    parts
}

fn builtins(unit: &Unit<'_>, entry: usize) -> Vec<Builtin> {
    let describe = |part: Part| {
        let builtin = part.io.builtin.filter(|_| is_used(unit, entry, part.variable, part.member))?;
        let is_input = unit.module.globals[part.variable].space == Space::Input;
        Some(Builtin {
            name: part.name.filter(|_| builtin == ir::Builtin::Legacy).unwrap_or_else(|| builtin.name().into()),
            direction: if is_input { Direction::Input } else { Direction::Output },
            is_invariant: part.io.flags.contains(IoFlags::INVARIANT),
        })
    };
    parts(unit.module, &unit.module.entry_points[entry]).into_iter().filter_map(describe).collect()
}

fn feedback(module: &ir::Module, entry: &ir::EntryPoint, types: &mut Types<'_>) -> Vec<FeedbackBuffer> {
    let mut buffers = BTreeMap::new();
    for Part { variable, member, name, ty, io } in parts(module, entry) {
        let global = &module.globals[variable];
        let (Some(offset), Some(first), Some(stride)) =
            (io.feedback_offset, global.io.feedback_buffer, global.io.feedback_stride)
        else {
            continue;
        };
        // The elements of an array of blocks go to consecutive buffers.
        let count = member.and_then(|_| super::resources::count(module, global.ty)).unwrap_or(1);
        for buffer in first..first + count {
            let own = buffers.entry(buffer).or_insert(FeedbackBuffer { buffer, stride, captures: Vec::new() });
            own.captures.push(Capture {
                name: name.clone(),
                offset,
                ty: types.describe(ty, None),
                stream: io.stream.unwrap_or(0),
            });
        }
    }
    buffers.values_mut().for_each(|buffer| buffer.captures.compact_sort_by_key(|capture| capture.offset));
    buffers.into_values().collect()
}
