//! Switches. The cases are read in the order of their labels, and sorted once it is known which fall into which.

use rustc_hash::FxHashMap;
use shadewright_ir::{Case, Const, Effect, Op, Type};

use super::Reader;
use super::code::Step;
use super::constants::literal;
use super::control::{BlockId, Kind, Next, Role};
use crate::binary::{Operands, Outcome};

pub(super) struct Switch {
    regions: Vec<Region>,
    /// The number of the region being read.
    current: usize,
}

struct Region {
    target: BlockId,
    labels: Vec<Option<Const>>,
    /// Whether the target is a case, and not an exit.
    is_case: bool,
    falls_to: Option<usize>,
}

impl Reader<'_> {
    pub(super) fn open_switch(&mut self, operands: Operands<'_>, merge: Operands<'_>) -> Next {
        let ([selector, default], [merge, control]) = (operands.first()?, merge.first()?);
        let (default, merge) = (self.block_at(default)?, self.block_at(merge)?);
        if operands.0.len() == 2 {
            // This is how optimizers and Slang say a block that can be left early.
            self.open(Op::Block, &[], Kind::Block { is_broken: false }, Some(merge))?;
            return self.branch(default);
        }
        let selector = self.value(selector)?;
        let regions = self.group_labels(self.type_of(selector), operands.skip(2), default, merge)?;
        // Other cases may fall into these, so their phis cannot be set at their starts.
        let cases = regions.iter().filter(|region| region.is_case).map(|region| region.target);
        cases.chain((default == merge).then_some(merge)).try_for_each(|target| self.store_phis(target))?;
        if regions.is_empty() {
            self.open(Op::Block, &[], Kind::Block { is_broken: false }, Some(merge))?;
            return self.branch(merge);
        }
        let depth = self.flow.frames.len();
        let cases: Vec<_> = regions.iter().map(|region| region.is_case.then_some(region.target)).collect();
        let owner =
            self.open(Op::Switch, &[selector], Kind::Switch(Box::new(Switch { regions, current: 0 })), Some(merge))?;
        self.add_selection_hints(owner, control);
        self.flow.frames[depth].is_merge_reached = default == merge;
        for (number, target) in cases.into_iter().enumerate() {
            target.into_iter().for_each(|target| self.flow.give_role(target, Role::Case(depth, number)));
        }
        self.start_case(depth)
    }

    /// A region for each target. With no default, the labels that lead nowhere need none.
    fn group_labels(
        &mut self,
        ty: Type,
        mut rest: Operands<'_>,
        default: BlockId,
        merge: BlockId,
    ) -> Outcome<Vec<Region>> {
        let Some(scalar) = ty.component().filter(|scalar| scalar.is_integer()) else {
            fail!("a switch is on an integer")
        };
        let mut labels = Vec::new();
        while !rest.0.is_empty() {
            let (number, after) = literal(scalar, rest)?;
            labels.push((Some(self.builder.module.constants.number(number)), self.block_at(after.word(0)?)?));
            rest = after.skip(1);
        }
        labels.push((None, default));
        let (mut regions, mut numbers) = (Vec::new(), FxHashMap::default());
        for (label, target) in labels.into_iter().filter(|&(_, target)| target != merge || default != merge) {
            let number = *numbers.entry(target).or_insert_with(|| {
                let is_case = target != merge && self.flow.blocks[target].role == Role::None;
                regions.push(Region { target, labels: Vec::new(), is_case, falls_to: None });
                regions.len() - 1
            });
            regions[number].labels.push(label);
        }
        Ok(regions)
    }

    fn switch_at(&mut self, depth: usize) -> &mut Switch {
        match &mut self.flow.frames[depth].kind {
            Kind::Switch(it) => it,
            _ => unreachable!("only a switch has cases"),
        }
    }

    fn start_case(&mut self, depth: usize) -> Next {
        let switch = self.switch_at(depth);
        let Region { target, is_case, .. } = switch.regions[switch.current];
        if is_case { Ok(Some(target)) } else { self.branch(target) }
    }

    pub(super) fn fall_through(&mut self, depth: usize, case: usize) -> Outcome {
        let switch = self.switch_at(depth);
        let earlier = switch.regions[switch.current].falls_to.replace(case);
        ensure!(
            earlier.is_none_or(|it| it == case),
            "the control flow is not structured: a case falls into two others"
        );
        Ok(())
    }

    pub(super) fn end_case(&mut self, depth: usize) -> Next {
        let last = self.code.steps.last().copied();
        let has_ended = matches!(last, Some(Step::Inst(id)) if self.module()[id].op.effect() == Effect::Terminates);
        let switch = self.switch_at(depth);
        let falls = switch.regions[switch.current].falls_to.is_some();
        switch.current += 1;
        let is_last = switch.current == switch.regions.len();
        if falls && !has_ended {
            self.op(Op::Fallthrough, Type::VOID, &[])?;
        }
        if is_last {
            self.sort_cases(depth)?;
            return self.close();
        }
        self.next_region();
        self.start_case(depth)
    }

    fn sort_cases(&mut self, depth: usize) -> Outcome {
        let regions = std::mem::take(&mut self.switch_at(depth).regions);
        let mut is_fallen_into = vec![false; regions.len()];
        for next in regions.iter().filter_map(|region| region.falls_to) {
            let is_second = std::mem::replace(&mut is_fallen_into[next], true);
            ensure!(!is_second, "the control flow is not structured: two cases fall into one");
        }
        let firsts = (0..regions.len()).filter(|&number| !is_fallen_into[number]);
        let chain = |first| std::iter::successors(Some(first), |&number: &usize| regions[number].falls_to);
        let order: Vec<usize> = firsts.flat_map(chain).collect();
        ensure!(order.len() == regions.len(), "the control flow is not structured: cases fall into one another");
        let construct = self.module()[self.flow.frames[depth].owner].construct();
        let labels =
            |(region, &number): (u32, &usize)| regions[number].labels.iter().map(move |&value| Case { value, region });
        self.builder.module.constructs[construct].cases = (0..).zip(&order).flat_map(labels).collect();
        if !order.is_sorted() {
            self.code.orders.insert(construct, order);
        }
        Ok(())
    }
}
