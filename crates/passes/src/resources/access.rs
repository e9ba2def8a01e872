//! SPIR-V can call memory read-only and yet write it, or the other way round, and real modules do. No language of text can.

use shadewright_ir::{InstId, Member, Memory, Module, Op, Type, Value};

use crate::places::member_index;

/// Takes `READ_ONLY` off what the code writes, and `WRITE_ONLY` off what it reads.
pub fn correct_access(module: &mut Module) {
    let members = module.types.structs.iter().flat_map(|it| &it.members).map(|member| member.memory);
    let stated = module.globals.iter().map(|global| global.memory).chain(members).collect::<Memory>();
    if !stated.intersects(Memory::READ_ONLY | Memory::WRITE_ONLY) {
        return;
    }
    let code = module.functions.iter().flat_map(|function| module.walk(function.body));
    let uses: Vec<(InstId, Memory)> = code.filter_map(|id| Some((id, ruled_out(module, id)? & stated))).collect();
    for (id, untrue) in uses.into_iter().filter(|(_, untrue)| !untrue.is_empty()) {
        take_off(module, module.operands_of(id)[0], untrue);
    }
}

/// What an instruction shows to be untrue of its first operand.
fn ruled_out(module: &Module, id: InstId) -> Option<Memory> {
    match module[id].op {
        Op::Load if module.types.is_opaque(module[id].ty) => None,
        Op::Load | Op::AtomicLoad | Op::ImageRead => Some(Memory::WRITE_ONLY),
        Op::Store | Op::AtomicStore | Op::ImageWrite => Some(Memory::READ_ONLY),
        op => op.is_atomic().then_some(Memory::READ_ONLY | Memory::WRITE_ONLY),
    }
}

fn take_off(module: &mut Module, mut place: Value, untrue: Memory) {
    let whole = module.types.innermost(module.type_of(place).pointee());
    members_of(module, whole).iter_mut().for_each(|member| member.memory -= untrue);
    while let Some(id) = place.as_inst() {
        match module[id].op {
            Op::Access => take_off_members(module, id, untrue),
            Op::TexelPointer => {}
            Op::Load | Op::Let if module.types.is_opaque(module[id].ty) => {}
            _ => return,
        }
        place = module.operands_of(id)[0];
    }
    if let Some(global) = place.as_global() {
        module.globals[global].memory -= untrue;
    }
}

/// Of those that an `access` goes through.
fn take_off_members(module: &mut Module, access: InstId, untrue: Memory) {
    let mut ty = module.type_of(module.operands_of(access)[0]).pointee();
    for position in 1..module[access].operands.len() {
        let index = member_index(module, module.operands_of(access)[position]);
        if let Some(member) = members_of(module, ty).get_mut(index) {
            member.memory -= untrue;
        }
        ty = module.types.part(ty, index as u32).unwrap_or(ty);
    }
}

fn members_of(module: &mut Module, ty: Type) -> &mut [Member] {
    module.types.as_struct(ty).map_or(&mut [], |id| &mut module.types.structs[id].members)
}
