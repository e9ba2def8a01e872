//! Copies a function for each list of pointer types that it is called with.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, IdVec};
use shadewright_ir::{
    Builder, ConstructId, Event, FunctionId, Immediate, Inst, InstId, Module, Op, Passing, Type, Value, Walker,
};
use smallvec::SmallVec;

use crate::rewrite::{TooLarge, check_size};

type Signature = SmallVec<[Type; 8]>;

/// Makes each pointer argument agree in type with its parameter, by calling a copy of the function where it does not.
/// An image may have a format that the parameter lacks, and a ray query may lie in another address space.
pub fn specialize_pointer_parameters(module: &mut Module) -> Result<(), TooLarge> {
    if !module.functions.iter().flat_map(|function| &function.params).any(|param| param.passing == Passing::Pointer) {
        return Ok(());
    }
    let mut copies = FxHashMap::<(FunctionId, Signature), FunctionId>::default();
    let mut originals: IdVec<FunctionId, FunctionId> = IdVec::default();
    module.functions.ids().for_each(|function| _ = originals.push(function));
    let mut walker = Walker::default();
    let mut next = 0;
    // Copies join the end of the list, so that their own calls are seen too.
    while let Some(function) = module.functions.get(FunctionId::from_index(next)) {
        next += 1;
        walker.restart(function.body);
        while let Some(call) = walker.next_inst(module) {
            if module[call].op != Op::Call {
                continue;
            }
            let original = originals[module[call].callee()];
            let callee = match wanted_signature(module, original, call).map(|signature| (original, signature)) {
                None => original,
                Some(key) if let Some(&known) = copies.get(&key) => known,
                Some(key) => {
                    let copy = copy_function(module, original, &key.1)?;
                    originals.push(original);
                    copies.insert(key, copy);
                    copy
                }
            };
            module.insts[call].immediate = callee.index() as u32;
        }
    }
    Ok(())
}

/// The types that the parameters should have for a call, unless they have them.
fn wanted_signature(module: &Module, callee: FunctionId, call: InstId) -> Option<Signature> {
    let params = &module.functions[callee].params;
    let wanted = params.iter().zip(module.operands_of(call)).map(|(param, &argument)| match param.passing {
        Passing::Pointer => module.type_of(argument),
        _ => module[param.inst].ty,
    });
    wanted.clone().ne(params.iter().map(|param| module[param.inst].ty)).then(|| wanted.collect())
}

fn copy_function(module: &mut Module, original: FunctionId, signature: &[Type]) -> Result<FunctionId, TooLarge> {
    let mut function = module.functions[original].clone();
    let mut insts = FxHashMap::<InstId, InstId>::default();
    let mut constructs = FxHashMap::<ConstructId, ConstructId>::default();
    for (param, &ty) in function.params.iter_mut().zip(signature) {
        let copy = module.add_inst(Inst { ty, ..module[param.inst] }, module.origins[param.inst]);
        insts.insert(std::mem::replace(&mut param.inst, copy), copy);
    }
    let mut builder = Builder::new(module);
    builder.span = function.span;
    let (body, mut open) = (builder.open(), Vec::new());
    let mut walker = Walker::new(function.body);
    while let Some(event) = walker.next(builder.module) {
        let module = &mut *builder.module;
        match event {
            Event::Inst(id) => {
                let mut inst = module[id];
                if inst.op.owns_construct() {
                    let copy = module.constructs.push(module.constructs[inst.construct()].clone());
                    constructs.insert(inst.construct(), copy);
                }
                if inst.op.row().immediate == Immediate::Construct {
                    inst.immediate = constructs[&inst.construct()].index() as u32;
                }
                let copied =
                    |&value: &Value| value.as_inst().and_then(|id| insts.get(&id)).map_or(value, |&id| id.into());
                let operands: SmallVec<[Value; 8]> = module.operands_of(id).iter().map(copied).collect();
                inst.ty = result_type(module, &inst, &operands);
                inst.operands = module.operands.add(&operands);
                let copy = module.add_inst(inst, module.origins[id]);
                insts.insert(id, copy);
                builder.append(copy);
                check_size(&builder)?;
            }
            Event::Enter(..) => open.push(builder.open()),
            Event::Leave(owner, number) => {
                let construct = constructs[&module[owner].construct()];
                if let Some(region) = open.pop() {
                    builder.module.constructs[construct].regions[number] = builder.close(region);
                }
            }
            Event::End(_) => {}
        }
    }
    function.body = builder.close(body);
    Ok(module.functions.push(function))
}

/// The type of an instruction whose operands may have new types.
fn result_type(module: &Module, inst: &Inst, operands: &[Value]) -> Type {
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
