//! Walks a function's body: which values are visible, how constructs are made, and what may leave each region.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Id, limits};

use super::operations::Site;
use super::terms::is_data;
use super::{Check, Verifier};
use crate::{
    Construct, ConstructId, Effect, Event, Flags, FunctionId, Hint, Immediate, InstId, Op, Type, Value, ValueKind,
    Walker,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visibility {
    NotYet,
    Visible,
    /// It has been met, but cannot be used from here.
    Hidden,
}

/// An open construct.
#[derive(Clone, Copy)]
struct Frame {
    owner: InstId,
    region: usize,
    /// How many values were visible before the construct.
    outer: usize,
    /// Of a loop: how many were visible in its body at the first `continue`.
    before_continue: Option<usize>,
    /// The innermost frame, up to this one, that is in a part of a loop other than the body.
    fence: Option<usize>,
}

/// Where the walk is in a function.
struct Position {
    function: FunctionId,
    frames: Vec<Frame>,
    /// The index of each open construct's frame.
    open: FxHashMap<ConstructId, usize>,
    visible: Vec<InstId>,
    is_terminated: bool,
}

impl Verifier<'_> {
    pub(super) fn body(&mut self, function: FunctionId) {
        let module = self.module;
        let (frames, open, visible) = Default::default();
        let mut position = Position { function, frames, open, visible, is_terminated: false };
        self.uses.push(Default::default());
        module.functions[function].params.iter().for_each(|param| self.show(&mut position, param.inst));
        let mut walker = Walker::new(module.functions[function].body);
        while let Some(event) = walker.next(module) {
            match event {
                Event::Inst(id) => {
                    // Past a mistake of this kind, the walk itself might never end.
                    if !self.run(module.origins[id].span, |verifier| verifier.claim(&position, id)) {
                        break;
                    }
                    self.run(module.origins[id].span, |verifier| verifier.inst(&mut position, id));
                    self.pass(&mut position, id);
                }
                Event::Enter(owner, number) => position.enter(number, module[owner].op),
                Event::Leave(owner, number) => {
                    self.run(module.origins[owner].span, |verifier| verifier.region_end(&position, owner, number));
                    self.leave(&mut position, module[owner].op, number);
                }
                Event::End(owner) => {
                    let outer = position.frames.pop().map_or(0, |frame| frame.outer);
                    position.open.remove(&module[owner].construct());
                    position.is_terminated = false;
                    self.hide(&mut position, outer);
                    self.show(&mut position, owner);
                }
            }
        }
        self.hide(&mut position, 0);
    }

    fn show(&mut self, position: &mut Position, id: InstId) {
        self.visibility[id] = Visibility::Visible;
        position.visible.push(id);
    }

    fn hide(&mut self, position: &mut Position, kept: usize) {
        position.visible.drain(kept..).for_each(|id| self.visibility[id] = Visibility::Hidden);
    }

    /// Steps past an instruction, or into its construct.
    fn pass(&mut self, position: &mut Position, id: InstId) {
        let inst = self.module[id];
        position.is_terminated = inst.op.effect() == Effect::Terminates;
        if !inst.op.owns_construct() {
            return self.show(position, id);
        }
        position.open.insert(inst.construct(), position.frames.len());
        let (outer, fence) = (position.visible.len(), position.fence());
        position.frames.push(Frame { owner: id, region: 0, outer, before_continue: None, fence });
    }

    fn leave(&mut self, position: &mut Position, op: Op, number: usize) {
        let kept = position.frames.last().and_then(|frame| match op {
            Op::Loop => frame.before_continue.filter(|_| number == Construct::BODY),
            _ => Some(frame.outer),
        });
        self.hide(position, kept.unwrap_or(position.visible.len()));
    }

    /// That regions form a tree, of a depth that is within the limit.
    fn claim(&mut self, position: &Position, id: InstId) -> Check {
        let inst = self.module[id];
        require!(self.visibility[id] == Visibility::NotYet, "this instruction stands in two places");
        self.visibility[id] = Visibility::Hidden;
        if inst.op.owns_construct() {
            let most = limits::CONTROL_FLOW_DEPTH;
            require!(position.frames.len() < most, "control flow is nested more than {most} deep");
            require!(self.is_owned.get(inst.construct()) == Some(&false), "this has no construct of its own");
            self.is_owned[inst.construct()] = true;
        }
        Ok(())
    }

    fn inst(&mut self, position: &mut Position, id: InstId) -> Check {
        let (module, inst) = (self.module, self.module[id]);
        require!(!position.is_terminated, "nothing can follow the terminator of a region");
        require!(!inst.flags.contains(Flags::PRELUDE), "an instruction of the prelude is in no region");
        self.terms.ty(module, inst.ty)?;
        module.operands_of(id).iter().try_for_each(|&operand| self.operand(operand))?;
        let site = Site::new(module, id);
        site.check()?;
        match inst.op.effect() {
            Effect::Controls => self.construct(&site)?,
            Effect::Terminates => self.terminator(position, &site)?,
            _ if matches!(inst.op, Op::Same | Op::Different) => {
                let is_comparable = self.terms.check_type(module, site.operand_type(0))?;
                require!(is_comparable, "what is compared is a fixed number of scalars");
            }
            _ => {}
        }
        self.uses[position.function].add(module, id);
        Ok(())
    }

    fn operand(&mut self, operand: Value) -> Check {
        let module = self.module;
        match operand.kind() {
            ValueKind::Const(constant) => self.terms.constant(module, constant),
            ValueKind::Global(id) => {
                require!(id.index() < module.globals.len(), "this uses a global of another module");
                Ok(())
            }
            ValueKind::Inst(id) => {
                let is_visible = self.visibility.get(id) == Some(&Visibility::Visible);
                require!(is_visible, "an operand is not visible here: it may not have been computed");
                self.terms.ty(module, module[id].ty)
            }
        }
    }

    fn construct(&mut self, site: &Site<'_>) -> Check {
        let (op, construct) = (site.inst.op, &self.module.constructs[site.inst.construct()]);
        site.count(usize::from(matches!(op, Op::If | Op::Switch)))?;
        if op == Op::If {
            site.operand_is(0, Type::BOOL)?;
            let is_sound = site.inst.ty == Type::VOID || is_data(&self.module.types, site.inst.ty);
            site.result_must(is_sound, "plain data, if it has one")?;
        } else {
            site.result_is(Type::VOID)?;
        }
        check_hints(op, &construct.hints)?;
        let regions = match op {
            Op::Switch => return self.cases(site, construct),
            Op::If => 2,
            Op::Loop => 4,
            _ => 1,
        };
        require!(construct.regions.len() == regions, "`{}` has {regions} regions", op.name());
        require!(construct.cases.is_empty(), "only a switch has labels");
        Ok(())
    }

    fn cases(&mut self, site: &Site<'_>, construct: &Construct) -> Check {
        let (constants, selector) = (&self.module.constants, site.operand_type(0));
        site.operand_must(0, selector.is_integer_scalar(), "an integer")?;
        require!(construct.cases.len() <= limits::SWITCH_CASES, "a switch has at most {} labels", limits::SWITCH_CASES);
        let (mut seen, mut regions) = (FxHashSet::default(), 0);
        for case in &construct.cases {
            let region = case.region as usize;
            require!(
                region == regions || region + 1 == regions,
                "the labels of a switch are in order of their regions"
            );
            regions = region + 1;
            require!(seen.insert(case.value), "this switch has the same label twice");
            if let Some(value) = case.value {
                self.terms.constant(self.module, value)?;
                let suits = constants.as_number(value).is_some() && constants.ty(value) == selector;
                require!(suits, "a label is a number of the type that the switch is on");
            }
        }
        require!(regions == construct.regions.len(), "each region of a switch has a label");
        Ok(())
    }

    fn terminator(&mut self, position: &mut Position, site: &Site<'_>) -> Check {
        let (module, op) = (self.module, site.inst.op);
        let parent = position.frames.last().map(|frame| (module[frame.owner], frame.region));
        let is_in = |op, region| parent.is_some_and(|(owner, number)| (owner.op, number) == (op, region));
        match (op, parent) {
            (Op::Yield, Some((owner, _))) if owner.op == Op::If && owner.ty != Type::VOID => site.gives(owner.ty),
            (Op::Yield, _) if is_in(Op::Loop, Construct::TEST) => site.gives(Type::BOOL),
            (Op::Yield, _) => Err("`yield` ends a loop's test, or a region of an `if` that has a type".into()),
            (Op::BreakIf, _) if is_in(Op::Loop, Construct::CONTINUING) => Ok(()),
            (Op::BreakIf, _) => Err("`break_if` ends a loop's continuing region".into()),
            (Op::Fallthrough, Some((owner, region)))
                if owner.op == Op::Switch && region + 1 < module.constructs[owner.construct()].regions.len() =>
            {
                Ok(())
            }
            (Op::Fallthrough, _) => Err("`fallthrough` ends a region of a switch other than the last".into()),
            _ if op.row().immediate == Immediate::Construct => self.jump(position, site),
            _ if position.fence().is_some() => {
                Err(format!("of a loop's regions, `{}` can leave only the body", op.name()))
            }
            (Op::Return, _) => site.gives(module.functions[position.function].result),
            _ => Ok(()),
        }
    }

    /// A `break` or `continue`.
    fn jump(&mut self, position: &mut Position, site: &Site<'_>) -> Check {
        let (op, name) = (site.inst.op, site.inst.op.name());
        site.gives(Type::VOID)?;
        let target = *position.open.get(&site.inst.construct()).ok_or("this names a construct that it is not in")?;
        let owner = self.module[position.frames[target].owner].op;
        require!(owner == Op::Loop || (op == Op::Break && owner != Op::If), "`{name}` cannot name `{}`", owner.name());
        require!(position.fence() < Some(target), "of a loop's regions, `{name}` can leave only the body");
        if op == Op::Continue {
            let in_body = position.frames.get(target + 1).map_or(position.visible.len(), |inner| inner.outer);
            position.frames[target].before_continue.get_or_insert(in_body);
        }
        Ok(())
    }

    fn region_end(&self, position: &Position, owner: InstId, number: usize) -> Check {
        let inst = self.module[owner];
        let is_empty = self.module.constructs[inst.construct()].regions[number].is_empty();
        let must_yield = match inst.op {
            Op::If => inst.ty != Type::VOID,
            _ => inst.op == Op::Loop && number == Construct::TEST && !is_empty,
        };
        require!(position.is_terminated || !must_yield, "a region of this `{}` must end in `yield`", inst.op.name());
        Ok(())
    }
}

impl Position {
    fn fence(&self) -> Option<usize> {
        self.frames.last()?.fence
    }

    fn enter(&mut self, region: usize, op: Op) {
        self.is_terminated = false;
        let Some(frame) = self.frames.pop() else { return };
        let fence = if op == Op::Loop && region != Construct::BODY { Some(self.frames.len()) } else { self.fence() };
        self.frames.push(Frame { region, fence, ..frame });
    }
}

fn check_hints(op: Op, hints: &[(Hint, u32)]) -> Check {
    let mut seen = [false; Hint::ALL.len()];
    for &(hint, count) in hints {
        let name = hint.name();
        require!(op != Op::Block && hint.is_for_loops() == (op == Op::Loop), "`{name}` is no hint for `{}`", op.name());
        require!(hint.has_count() || count == 0, "`{name}` has no count");
        require!(!std::mem::replace(&mut seen[hint as usize], true), "`{name}` is given twice");
    }
    for (&(one, _), &(other, _)) in hints.iter().flat_map(|one| hints.iter().map(move |other| (one, other))) {
        require!(one >= other || !one.excludes(other), "`{}` contradicts `{}`", other.name(), one.name());
    }
    Ok(())
}
