//! `GetAttributeAtVertex`. Legalization finds the input that each call means, which then becomes an array of the
//! primitive's vertices. Whatever else reads it gets the first, as it would from a flat input.

use rustc_hash::FxHashMap;
use shadewright_ir::{Global, GlobalId, Inst, IoFlags, Length, Module, Op, Space, Value};
use shadewright_passes::{Stop, tools};
use smallvec::SmallVec;

use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(crate) fn read_inputs_at_vertices(&mut self) {
        let (module, mut arrays) = (&mut *self.b.module, FxHashMap::<GlobalId, GlobalId>::default());
        if !module.may_use(Op::InputAtVertex) {
            return;
        }
        let all = module.functions.iter().flat_map(|function| module.walk(function.body));
        for id in all.filter(|&id| module[id].op == Op::InputAtVertex).collect::<Vec<_>>() {
            let input = module.root_of(module.operands_of(id)[0]).as_global();
            match input.filter(|&input| module.globals[input].io.flags.contains(IoFlags::FLAT)) {
                Some(input) => _ = arrays.entry(input).or_insert_with(|| per_vertex(module, input)),
                None => self.diagnostics.error(module.origins[id].span, "this input must be `nointerpolation`"),
            }
        }
        let array_of = |value: Value| arrays.get(&value.as_global()?).map(|&array| Value::from(array));
        let is_affected = |module: &Module, inst: &Inst| {
            let is_read =
                matches!(inst.op, Op::Load | Op::Access) && array_of(module.operands[inst.operands][0]).is_some();
            // A flat input is the same wherever it is evaluated.
            let is_evaluated =
                matches!(inst.op, Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset)
                    && module.root_of(module.operands[inst.operands][0]).as_global().is_some_and(|root| {
                        arrays.contains_key(&root) || module.globals[root].io.flags.contains(IoFlags::PER_VERTEX)
                    });
            is_read || is_evaluated || inst.op == Op::InputAtVertex
        };
        let rewritten = tools::replace_each(module, is_affected, |b, inst, operands| {
            let mut path: SmallVec<[Value; 4]> = match array_of(operands[0]) {
                Some(array) => [array, b.i32(0)][..].into(),
                None => operands[0].as_inst().map_or(operands, |access| b.module.operands_of(access)).into(),
            };
            match inst.op {
                Op::Access => path.extend_from_slice(&operands[1..]),
                Op::InputAtVertex => path[1] = operands[1],
                _ => {}
            }
            let pointer = b.push(Op::Access, inst.ty.pointee().pointer(Space::Input), &path, 0).into();
            if inst.op == Op::Access { pointer } else { b.load(pointer) }
        });
        if let Err(too_large) = rewritten {
            Stop::from(too_large).report(self.diagnostics);
        }
    }
}

/// Puts an array of three in the place of an input.
fn per_vertex(module: &mut Module, input: GlobalId) -> GlobalId {
    let ty = module.types.array(module.globals[input].ty, Length::Fixed(3));
    let mut global = Global { ty, ..module.globals[input].clone() };
    global.io.flags = IoFlags::PER_VERTEX;
    let array = module.globals.push(global);
    let variables = module.entry_points.iter_mut().flat_map(|point| &mut point.variables);
    variables.filter(|id| **id == input).for_each(|id| *id = array);
    array
}
