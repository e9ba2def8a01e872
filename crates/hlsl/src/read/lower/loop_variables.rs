//! In HLSL 2018 what a `for` declares lasts beyond it. Few shaders count on that, so the initializer is lowered into
//! its loop, and moves before the loop only if later code turns out to use it.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{List, Span};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::StmtId;
use shadewright_ir::{Builder, Construct, Event, InstId, Module, Op, Region, Type, Walker};

use super::Lowering;

impl Lowering<'_> {
    /// Lowers the initializer of a `for`. What it declares hides any earlier variable of its name.
    pub(super) fn lasting_init(&mut self, init: StmtId, span: Span) {
        let declared: Vec<_> = self.scoped(span, |this| {
            this.statement(init);
            let locals = &this.names.locals;
            locals
                .visible()
                .take_while(|&(symbol, _)| locals.find_here(symbol).is_some())
                .map(|(symbol, &binding)| (symbol, binding))
                .collect()
        });
        declared.into_iter().rev().for_each(|(symbol, binding)| self.names.set(symbol, binding));
    }
}

/// A function's body, with each initializer that is used after its loop moved before that loop.
pub(super) fn hoist_lasting_inits(module: &mut Module, body: Region) -> Region {
    let (mut loop_of, mut lasting, mut owners) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    let mut walker = Walker::new(body);
    while let Some(event) = walker.next(module) {
        match event {
            Event::Inst(id) => {
                for operand in module.operands_of(id).iter().filter_map(|operand| operand.as_inst()) {
                    lasting.extend(loop_of.get(&operand).copied());
                }
            }
            Event::End(owner) => {
                owners.push(owner);
                if module[owner].op == Op::Loop {
                    let init = module.constructs[module[owner].construct()].regions[Construct::INIT];
                    loop_of.extend(module.regions[init].iter().map(|&id| (id, owner)));
                }
            }
            _ => {}
        }
    }
    if lasting.is_empty() {
        return body;
    }
    let mut of_cases = Vec::new();
    for owner in owners {
        let (construct, is_switch) = (module[owner].construct(), module[owner].op == Op::Switch);
        for number in 0..module.constructs[construct].regions.len() {
            let region = module.constructs[construct].regions[number];
            module.constructs[construct].regions[number] =
                hoist(module, region, &lasting, is_switch.then_some(&mut of_cases));
        }
    }
    let body = hoist(module, body, &lasting, None);
    of_cases.extend(&module.regions[body]);
    module.regions.add(&of_cases)
}

/// The later cases of a switch see a case's variables too, so those go to `of_cases`, which opens the function.
fn hoist(
    module: &mut Module,
    region: Region,
    loops: &FxHashSet<InstId>,
    mut of_cases: Option<&mut Vec<InstId>>,
) -> Region {
    let mut insts = Vec::new();
    for id in Vec::from(&module.regions[region]) {
        if loops.contains(&id) {
            let construct = module[id].construct();
            let init = std::mem::replace(&mut module.constructs[construct].regions[Construct::INIT], Region::EMPTY);
            for part in Vec::from(&module.regions[init]) {
                match &mut of_cases {
                    Some(variables) if module[part].op == Op::Var => {
                        variables.push(part);
                        insts.extend(first_value_as_store(module, part));
                    }
                    _ => insts.push(part),
                }
            }
        }
        insts.push(id);
    }
    module.regions.add(&insts)
}

fn first_value_as_store(module: &mut Module, variable: InstId) -> Option<InstId> {
    let &first = module.operands_of(variable).first()?;
    module.insts[variable].operands = List::EMPTY;
    let mut builder = Builder::new(module);
    builder.span = builder.module.origins[variable].span;
    Some(builder.create(Op::Store, Type::VOID, &[variable.into(), first], 0))
}
