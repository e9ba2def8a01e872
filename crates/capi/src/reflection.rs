//! Reflection, as the header's structs.

use std::ffi::c_char;

use shadewright::reflect::{self, Type};

use crate::numbers::{self, NONE};
use crate::store::{List, Store};

type Text = *const c_char;

#[repr(C)]
pub(crate) struct Reflection {
    entry_points: List<EntryPoint>,
    resources: List<Resource>,
    push_constants: List<PushConstants>,
    constants: List<Constant>,
    json: Text,
}

#[repr(C)]
struct EntryPoint {
    name: Text,
    stage: u32,
    workgroup_size: [u32; 3],
    inputs: List<Variable>,
    outputs: List<Variable>,
}

#[repr(C)]
struct Variable {
    name: Text,
    type_name: Text,
    semantic: Text,
    location: u32,
    component: u32,
}

#[repr(C)]
struct Resource {
    name: Text,
    kind: i32,
    set: u32,
    binding: u32,
    count: u32,
    stages: u32,
    size: u32,
    members: List<Member>,
}

#[repr(C)]
struct PushConstants {
    name: Text,
    stages: u32,
    offset: u32,
    size: u32,
    members: List<Member>,
}

#[repr(C)]
struct Member {
    name: Text,
    type_name: Text,
    offset: u32,
    size: u32,
    stride: u32,
    members: List<Member>,
}

#[repr(C)]
struct Constant {
    name: Text,
    id: u32,
    size: u32,
}

pub(crate) fn lay_out(store: &mut Store, reflection: &reflect::Reflection) -> Reflection {
    // Each struct comes after those that it holds.
    let mut structs = Vec::new();
    for it in &reflection.structs {
        structs.push(store.list(&it.members, |store, it| member(store, it, &structs)));
    }
    let stage = |entry_point: usize| numbers::stage(reflection.entry_points[entry_point].stage);
    Reflection {
        entry_points: store.list(&reflection.entry_points, entry_point),
        resources: store.list(&reflection.resources, |store, it| Resource {
            name: store.name(&it.name),
            kind: numbers::resource_kind(it.kind),
            set: it.set.unwrap_or(NONE),
            binding: it.binding.unwrap_or(NONE),
            count: it.count.unwrap_or(0),
            stages: it.used_by.iter().fold(0, |bits, &user| bits | stage(user)),
            size: it.block.and_then(|block| reflection.structs[block].size).unwrap_or(0),
            members: it.block.map_or(List::EMPTY, |block| structs[block]),
        }),
        push_constants: store.list(&reflection.push_constants, |store, it| {
            let offset = it.ranges.iter().map(|range| range.offset).min().unwrap_or(0);
            PushConstants {
                name: store.name(&it.name),
                stages: it.ranges.iter().fold(0, |bits, range| bits | stage(range.entry_point)),
                offset,
                size: it.ranges.iter().map(|range| range.offset - offset + range.size).max().unwrap_or(0),
                members: structs[it.block],
            }
        }),
        constants: store.list(&reflection.specialization_constants, |store, it| Constant {
            name: store.name(&it.name),
            id: it.id,
            size: it.scalar.size(),
        }),
        json: store.text(&reflection.to_json()),
    }
}

fn entry_point(store: &mut Store, entry_point: &reflect::EntryPoint) -> EntryPoint {
    EntryPoint {
        name: store.text(&entry_point.name),
        stage: numbers::stage(entry_point.stage),
        workgroup_size: entry_point.workgroup_size.unwrap_or_default(),
        inputs: store.list(&entry_point.inputs, variable),
        outputs: store.list(&entry_point.outputs, variable),
    }
}

fn variable(store: &mut Store, variable: &reflect::Variable) -> Variable {
    Variable {
        name: store.name(&variable.name),
        type_name: store.text(&variable.type_name),
        semantic: store.name(&variable.semantic),
        location: variable.location.unwrap_or(NONE),
        component: variable.component,
    }
}

fn member(store: &mut Store, member: &reflect::Member, structs: &[List<Member>]) -> Member {
    let mut innermost = &member.ty;
    while let Type::Array { element, .. } = innermost {
        innermost = element;
    }
    Member {
        name: store.name(&member.name),
        type_name: store.text(&member.type_name),
        offset: member.offset.unwrap_or(NONE),
        size: member.size.unwrap_or(0),
        stride: if let Type::Array { stride: Some(stride), .. } = member.ty { stride } else { 0 },
        members: if let Type::Struct { index, .. } = *innermost { structs[index] } else { List::EMPTY },
    }
}
