//! Turns matrices of integers and `bool` into arrays of their columns, for targets whose matrices are of floats.

use rustc_hash::FxHashMap;
use shadewright_base::Id;
use shadewright_ir::{
    Builder, Const, ConstKind, Flags, Inst, InstId, Length, Module, Op, Origin, Type, TypeKind, Value, ValueKind,
};
use smallvec::SmallVec;

use crate::flags::with_flags;
use crate::rewrite::{TooLarge, replace_each};
use crate::storage::store_matrices_as_vectors;
use crate::values::matrices::by_columns;

fn is_lacked(ty: Type) -> bool {
    ty.is_matrix() && ty.component().is_some_and(|scalar| !scalar.is_float())
}

/// Replaces every such matrix, with all operations on it. Buffers keep their bytes.
pub fn lower_integer_matrices(module: &mut Module) -> Result<(), TooLarge> {
    let holds = |ty: Type| is_lacked(module.types.innermost(ty.pointee()));
    let is_used = module.insts.iter().any(|inst| holds(inst.ty))
        || (0..module.constants.count()).any(|at| holds(module.constants.ty(Const::from_index(at))))
        || module.globals.iter().any(|global| holds(global.ty))
        || module.functions.iter().any(|function| holds(function.result))
        || module.types.structs.iter().flat_map(|it| &it.members).any(|member| holds(member.ty));
    if !is_used {
        return Ok(());
    }
    store_matrices_as_vectors(module, is_lacked)?;
    // What is left afterwards means the same for a matrix and for an array.
    let is_wanted = |module: &Module, inst: &Inst| {
        use Op::*;
        let first = || module.type_of(module.operands[inst.operands][0]);
        matches!(inst.op, Negate | Add | Sub | Mul | Div | Convert | Splat | Select | Transpose)
            && (is_lacked(inst.ty) || is_lacked(first()))
    };
    replace_each(module, is_wanted, |builder, inst, operands| match inst.op {
        Op::Transpose => with_flags(builder, inst.flags - Flags::PRELUDE, |it| transpose(it, inst.ty, operands[0])),
        _ => by_columns(builder, inst, operands),
    })?;
    Retyper::default().run(module);
    Ok(())
}

fn transpose(builder: &mut Builder<'_>, ty: Type, matrix: Value) -> Value {
    let old: SmallVec<[Value; 4]> = (0..ty.rows()).map(|at| builder.extract(matrix, at)).collect();
    let column = |row| {
        let lanes: SmallVec<[Value; 4]> = old.iter().map(|&column| builder.extract(column, row)).collect();
        builder.emit(Op::Construct, ty.column(), &lanes)
    };
    let columns: SmallVec<[Value; 4]> = (0..ty.columns()).map(column).collect();
    builder.emit(Op::Construct, ty, &columns)
}

/// Structs are changed in place, and so keep their types.
#[derive(Default)]
struct Retyper {
    constants: FxHashMap<Const, Const>,
}

impl Retyper {
    fn run(&mut self, module: &mut Module) {
        for id in module.types.structs.ids() {
            for at in 0..module.types.structs[id].members.len() {
                module.types.structs[id].members[at].ty = retyped(module, module.types.structs[id].members[at].ty);
            }
        }
        for id in module.globals.ids() {
            module.globals[id].ty = retyped(module, module.globals[id].ty);
            module.globals[id].initializer = module.globals[id].initializer.map(|first| self.value(module, first));
        }
        for id in module.functions.ids() {
            module.functions[id].result = retyped(module, module.functions[id].result);
        }
        let mut operands = std::mem::take(&mut module.operands);
        operands.iter_mut().for_each(|operand| *operand = self.value(module, *operand));
        module.operands = operands;
        for id in module.insts.ids() {
            module.insts[id].ty = retyped(module, module[id].ty);
        }
        for id in module.take_prelude() {
            splat_columns(module, id);
            module.add_to_prelude(id);
        }
    }

    fn value(&mut self, module: &mut Module, value: Value) -> Value {
        if let ValueKind::Const(constant) = value.kind() { self.constant(module, constant).into() } else { value }
    }

    fn constant(&mut self, module: &mut Module, constant: Const) -> Const {
        let old = module.constants.ty(constant);
        if old.is_numeric() && !is_lacked(old) {
            return constant;
        }
        if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let ty = retyped(module, old);
        let new = match module.constants.kind(constant) {
            ConstKind::Composite(parts) => {
                let mut parts = parts.to_vec();
                parts.iter_mut().for_each(|part| *part = self.constant(module, *part));
                module.constants.composite(ty, &parts)
            }
            ConstKind::Undefined => module.constants.undefined(ty),
            _ => module.constants.zero(ty),
        };
        self.constants.insert(constant, new);
        new
    }
}

/// In the prelude, which `replace_each` does not reach, builds from its columns what was a matrix of one scalar.
fn splat_columns(module: &mut Module, id: InstId) {
    let inst = module[id];
    if let (Op::Splat, Some((column, Length::Fixed(count)))) = (inst.op, module.types.as_array(inst.ty)) {
        let column = module.add_inst(Inst { ty: column, ..inst }, Origin { name: None, ..module.origins[id] });
        module.add_to_prelude(column);
        let operands = module.operands.add(&[column.into(); 4][..count as usize]);
        module.insts[id] = Inst { op: Op::Construct, operands, ..inst };
    }
}

fn retyped(module: &mut Module, ty: Type) -> Type {
    match module.types.kind(ty) {
        _ if is_lacked(ty) => module.types.array(ty.column(), Length::Fixed(ty.columns())),
        TypeKind::Pointer { pointee, space } => retyped(module, pointee).pointer(space),
        TypeKind::Array { element, length } if is_lacked(module.types.innermost(element)) => {
            let element = retyped(module, element);
            module.types.array(element, length)
        }
        _ => ty,
    }
}
