//! In HLSL 2018 what a `for` declares lasts beyond it. Few shaders count on that, so the initializer is lowered into
//! its loop, and moves before the loop only if later code turns out to use it.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::Span;
use shadewright_front::flow::Lower;
use shadewright_front::syntax::StmtId;
use shadewright_ir::{Construct, Event, InstId, Module, Op, Region, Walker};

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
    let (mut loop_of, mut lasting, mut constructs) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    let mut walker = Walker::new(body);
    while let Some(event) = walker.next(module) {
        match event {
            Event::Inst(id) => {
                for operand in module.operands_of(id).iter().filter_map(|operand| operand.as_inst()) {
                    lasting.extend(loop_of.get(&operand).copied());
                }
            }
            Event::End(owner) => {
                constructs.push(module[owner].construct());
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
    for construct in constructs {
        for number in 0..module.constructs[construct].regions.len() {
            let region = module.constructs[construct].regions[number];
            module.constructs[construct].regions[number] = hoist(module, region, &lasting);
        }
    }
    hoist(module, body, &lasting)
}

fn hoist(module: &mut Module, region: Region, loops: &FxHashSet<InstId>) -> Region {
    let mut insts = Vec::new();
    for &id in &module.regions[region] {
        if loops.contains(&id) {
            let regions = &mut module.constructs[module.insts[id].construct()].regions;
            insts.extend(&module.regions[std::mem::replace(&mut regions[Construct::INIT], Region::EMPTY)]);
        }
        insts.push(id);
    }
    if insts.len() == region.len() { region } else { module.regions.add(&insts) }
}
