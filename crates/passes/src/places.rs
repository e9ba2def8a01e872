//! Taking pointers apart, and making pointers to parts.

use shadewright_ir::{Builder, GlobalId, InstId, Module, Op, Type, Types, Value};
use smallvec::SmallVec;

/// The indices that lead from a variable to a part of it.
pub type Path = SmallVec<[Value; 8]>;

/// The global that a pointer leads into, if it is one, and the way there.
pub fn locate(module: &Module, mut pointer: Value) -> Option<(GlobalId, Path)> {
    let mut path = Path::new();
    while let Some(id) = pointer.as_inst().filter(|&id| module[id].op == Op::Access) {
        let operands = module.operands_of(id);
        path.extend(operands[1..].iter().rev().copied());
        pointer = operands[0];
    }
    path.reverse();
    Some((pointer.as_global()?, path))
}

/// Which member an index stands for, if it indexes a struct.
pub(crate) fn member_index(module: &Module, index: Value) -> usize {
    module.as_u32(index).unwrap_or(0) as usize
}

pub fn part_type(module: &Module, ty: Type, index: Value) -> Type {
    module.types.part(ty, member_index(module, index) as u32).unwrap_or(ty)
}

/// How many array dimensions a type has.
pub(crate) fn dimensions(module: &Module, ty: Type) -> usize {
    std::iter::successors(Some(ty), |&ty| Some(module.types.as_array(ty)?.0)).count() - 1
}

/// A type with the same array dimensions around another element.
pub fn with_innermost(types: &mut Types, ty: Type, inner: Type) -> Type {
    let Some((element, length)) = types.as_array(ty) else { return inner };
    let element = with_innermost(types, element, inner);
    types.array(element, length)
}

/// A pointer to a part of a global.
pub(crate) fn access(builder: &mut Builder<'_>, global: GlobalId, path: &[Value]) -> Value {
    part_of(builder, global.into(), path)
}

/// A pointer to a part of what another points to.
pub fn part_of(builder: &mut Builder<'_>, pointer: Value, path: &[Value]) -> Value {
    let whole = builder.type_of(pointer);
    let Some(space) = whole.space().filter(|_| !path.is_empty()) else { return pointer };
    let ty = path.iter().fold(whole.pointee(), |ty, &index| part_type(builder.module, ty, index));
    let operands: Path = [pointer].into_iter().chain(path.iter().copied()).collect();
    builder.push(Op::Access, ty.pointer(space), &operands, 0).into()
}

pub fn set_operand(builder: &mut Builder<'_>, id: InstId, position: usize, value: Value) {
    let operands = builder.module[id].operands;
    builder.module.operands[operands][position] = value;
}
