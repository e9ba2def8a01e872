//! SPIR-V can call memory read-only and yet write it, or the other way round, and real modules do. No language of text can.

use rustc_hash::FxHashMap;
use shadewright_ir::{InstId, Member, Memory, Module, Op, Passing, Type, Value};

use crate::places::member_index;

/// Takes `READ_ONLY` off what the code writes, and `WRITE_ONLY` off what it reads.
pub fn correct_access(module: &mut Module) {
    let members = module.types.structs.iter().flat_map(|it| &it.members).map(|member| member.memory);
    let references = module.types.references.iter().map(|reference| reference.memory);
    let stated = module.globals.iter().map(|global| global.memory).chain(members).chain(references).collect::<Memory>();
    if !stated.intersects(Memory::READ_ONLY | Memory::WRITE_ONLY) {
        return;
    }
    let (mut pending, mut arguments) = (Vec::new(), FxHashMap::<InstId, Vec<Value>>::default());
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        if module[id].op == Op::Call {
            for (param, &argument) in module.functions[module[id].callee()].params.iter().zip(module.operands_of(id)) {
                if param.passing == Passing::Pointer || module.types.is_opaque(module[param.inst].ty) {
                    arguments.entry(param.inst).or_default().push(argument);
                }
            }
        } else if let Some(untrue) = ruled_out(module, id).filter(|untrue| untrue.intersects(stated)) {
            pending.push((module.operands_of(id)[0], untrue));
        }
    }
    // What is untrue of a parameter is untrue of its arguments.
    let mut of_params = FxHashMap::<InstId, Memory>::default();
    while let Some((place, untrue)) = pending.pop() {
        let Some(root) = take_off(module, place, untrue) else { continue };
        let Some(given) = arguments.get(&root) else { continue };
        let known = of_params.entry(root).or_default();
        if !known.contains(untrue) {
            *known |= untrue;
            pending.extend(given.iter().map(|&argument| (argument, untrue)));
        }
    }
    for param in module.functions.iter_mut().flat_map(|function| &mut function.params) {
        param.memory -= of_params.get(&param.inst).copied().unwrap_or_default();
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

/// Follows a pointer or image back to its start, and gives that unless it is a global.
fn take_off(module: &mut Module, mut place: Value, untrue: Memory) -> Option<InstId> {
    let whole = module.types.innermost(module.type_of(place).pointee());
    members_of(module, whole).iter_mut().for_each(|member| member.memory -= untrue);
    while let Some(id) = place.as_inst() {
        match module[id].op {
            Op::Access => take_off_members(module, id, untrue),
            Op::TexelPointer => {}
            Op::Deref => {
                let reference = module.types.as_reference(module.type_of(module.operands_of(id)[0]))?;
                module.types.references[reference].memory -= untrue;
                return None;
            }
            Op::Load | Op::Let if module.types.is_opaque(module[id].ty) => {}
            _ => return Some(id),
        }
        place = module.operands_of(id)[0];
    }
    module.globals[place.as_global()?].memory -= untrue;
    None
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
