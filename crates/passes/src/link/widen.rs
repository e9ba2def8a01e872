//! Makes an input as wide as the output that feeds it, which Direct3D does not ask for and other APIs do.

use shadewright_ir::{Builder, Global, GlobalId, Inst, Module, Op, Type, Value};

use crate::globals::{Successors, redirect};
use crate::places::{Path, access, dimensions, with_innermost};
use crate::rewrite::{Outcome, TooLarge, operands_of};

/// Gives each input of scalars or vectors the number of components that `size` tells, if it tells one.
pub fn widen_inputs(module: &mut Module, size: &dyn Fn(&Global) -> Option<u32>) -> Result<(), TooLarge> {
    let mut successors = Successors::default();
    for id in module.globals.ids() {
        let old = module.globals[id].clone();
        if let Some(size) = size(&old) {
            let wide = module.types.innermost(old.ty).with_size(size);
            let ty = with_innermost(&mut module.types, old.ty, wide);
            successors.insert(id, vec![module.globals.push(Global { ty, ..old })]);
        }
    }
    redirect(module, &successors, &mut |builder, used| {
        let (wide, inst) = (successors[&used.global][0], builder.module[used.inst]);
        if used.path.len() > dimensions(builder.module, builder.module.globals[wide].ty) {
            return used.point_to(builder, wide, &used.path);
        }
        let operands = operands_of(builder, used.inst);
        Outcome::Replace(read(builder, inst, &operands[1..], wide, used.path, inst.ty))
    })
}

/// Loads or interpolates the wide variable as `inst` did the narrow one, and keeps the first components.
fn read(builder: &mut Builder<'_>, inst: Inst, rest: &[Value], wide: GlobalId, path: Path, ty: Type) -> Value {
    if let Some(((element, _), count)) = builder.module.types.as_array(ty).zip(builder.module.types.part_count(ty)) {
        let element = |index| {
            let path = path.iter().copied().chain([builder.u32(index)]).collect();
            read(builder, inst, rest, wide, path, element)
        };
        let elements: Vec<Value> = (0..count).map(element).collect();
        return builder.emit(Op::Construct, ty, &elements);
    }
    let pointer = access(builder, wide, &path);
    let operands: Path = [pointer].into_iter().chain(rest.iter().copied()).collect();
    let whole = builder.emit(inst.op, builder.type_of(pointer).pointee(), &operands);
    builder.swizzle(whole, (0..ty.rows()).collect())
}
