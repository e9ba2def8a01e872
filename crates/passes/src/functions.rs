//! Whole functions: copying them, following their calls, and removing them.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{
    Builder, ConstructId, Event, FunctionId, Inst, InstId, Module, Op, Param, Region, Type, Value, Walker,
};
use smallvec::SmallVec;

use crate::rewrite::{TooLarge, check_size};

/// Takes each parameter of an original in turn, with its position. It adds the copy's own to the list, may start its
/// body, and gives the value that stands for the original's.
type Adapter<'a> = dyn FnMut(&mut Builder<'_>, usize, Param, &mut Vec<Param>) -> Value + 'a;

/// Adds a copy of a function.
pub(crate) fn copy_function(
    module: &mut Module,
    original: FunctionId,
    adapt: &mut Adapter<'_>,
) -> Result<FunctionId, TooLarge> {
    let mut function = module.functions[original].clone();
    let (mut copier, mut builder) = (Copier::default(), Builder::new(module));
    builder.span = function.span;
    let body = builder.open();
    for (position, param) in std::mem::take(&mut function.params).into_iter().enumerate() {
        copier.values.insert(param.inst, adapt(&mut builder, position, param, &mut function.params));
    }
    copier.copy(&mut builder, function.body, |builder, copy| builder.append(copy));
    check_size(&builder)?;
    function.body = builder.close(body);
    Ok(module.functions.push(function))
}

/// Copies code. Each copy uses the latest copies of its operands.
#[derive(Default)]
pub(crate) struct Copier {
    /// What stands for each original.
    pub values: FxHashMap<InstId, Value>,
    constructs: FxHashMap<ConstructId, ConstructId>,
    walker: Walker,
}

impl Copier {
    /// Hands a copy of each instruction of a region to `place`, which appends it or something in its stead.
    pub(crate) fn copy(
        &mut self,
        builder: &mut Builder<'_>,
        region: Region,
        mut place: impl FnMut(&mut Builder<'_>, InstId),
    ) {
        let mut open = Vec::new();
        self.walker.restart(region);
        while let Some(event) = self.walker.next(builder.module) {
            match event {
                Event::Inst(id) => {
                    let copy = self.copy_inst(builder.module, id);
                    place(builder, copy);
                }
                Event::Enter(..) => open.push(builder.open()),
                Event::Leave(owner, number) => {
                    let construct = self.constructs[&builder.module[owner].construct()];
                    if let Some(region) = open.pop() {
                        builder.module.constructs[construct].regions[number] = builder.close(region);
                    }
                }
                Event::End(_) => {}
            }
        }
    }

    fn copy_inst(&mut self, module: &mut Module, id: InstId) -> InstId {
        let mut inst = module[id];
        if inst.op.owns_construct() {
            let copy = module.constructs.push(module.constructs[inst.construct()].clone());
            self.constructs.insert(inst.construct(), copy);
        }
        let names_construct = inst.op.owns_construct() || matches!(inst.op, Op::Break | Op::Continue);
        if names_construct && let Some(copy) = self.constructs.get(&inst.construct()) {
            inst.immediate = copy.index() as u32;
        }
        let copied = |&value: &Value| value.as_inst().and_then(|id| self.values.get(&id)).copied().unwrap_or(value);
        let operands: SmallVec<[Value; 8]> = module.operands_of(id).iter().map(copied).collect();
        inst.ty = result_type(module, &inst, &operands);
        inst.operands = module.operands.add(&operands);
        let copy = module.add_inst(inst, module.origins[id]);
        self.values.insert(id, copy.into());
        copy
    }
}

/// The type of an instruction whose operands may have new types.
pub(crate) fn result_type(module: &Module, inst: &Inst, operands: &[Value]) -> Type {
    let Some(first) = operands.first().map(|&operand| module.type_of(operand)) else { return inst.ty };
    match (inst.op, first.space()) {
        (Op::Let, _) => first,
        (Op::Load, _) => first.pointee(),
        (Op::Access, Some(space)) => {
            let part = |ty, &index: &Value| module.types.part(ty, module.as_u32(index).unwrap_or(0)).unwrap_or(ty);
            operands[1..].iter().fold(first.pointee(), part).pointer(space)
        }
        _ => inst.ty,
    }
}

/// Adds to a list a parameter that is like another, but of the type `ty`.
pub(crate) fn copy_param(module: &mut Module, param: Param, ty: Type, params: &mut Vec<Param>) -> Value {
    let inst = module.add_inst(Inst { ty, ..module[param.inst] }, module.origins[param.inst]);
    params.push(Param { inst, ..param });
    inst.into()
}

/// Keeps only these functions, in this order. They call no others. All ids of functions change.
pub(crate) fn keep_functions(module: &mut Module, kept: impl IntoIterator<Item = FunctionId>) {
    let old = std::mem::take(&mut module.functions);
    let mut new_ids = IdVec::filled(FunctionId::from_index(0), old.len());
    for id in kept {
        new_ids[id] = module.functions.push(old[id].clone());
    }
    // A dead call may name a function that went earlier.
    for call in module.insts.iter_mut().filter(|inst| inst.op == Op::Call && inst.callee().index() < old.len()) {
        call.immediate = new_ids[call.callee()].index() as u32;
    }
    module.entry_points.iter_mut().for_each(|entry| entry.function = new_ids[entry.function]);
    module.setup = module.setup.map(|setup| new_ids[setup]);
}

/// The instructions of the roots, and of all that they call.
pub fn reached_code(module: &Module, roots: &[FunctionId]) -> Vec<InstId> {
    let (mut code, mut pending) = (Vec::new(), roots.to_vec());
    let mut is_called = IdVec::filled(false, module.functions.len());
    while let Some(function) = pending.pop() {
        for id in module.walk(module.functions[function].body) {
            code.push(id);
            if module[id].op == Op::Call && !std::mem::replace(&mut is_called[module[id].callee()], true) {
                pending.push(module[id].callee());
            }
        }
    }
    code
}

/// Removes the functions that no entry point reaches.
pub fn remove_uncalled(module: &mut Module) {
    let mut is_reached = IdVec::filled(false, module.functions.len());
    let mut pending: Vec<FunctionId> =
        module.entry_points.iter().map(|entry| entry.function).chain(module.setup).collect();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_reached[function], true) {
            let calls = module.walk(module.functions[function].body).filter(|&id| module[id].op == Op::Call);
            pending.extend(calls.map(|call| module[call].callee()));
        }
    }
    keep_functions(module, is_reached.ids().filter(|&id| is_reached[id]));
}
