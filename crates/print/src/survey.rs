//! The first pass over a function: where each instruction stands, what it does, and how constructs are left.

use shadewright_base::IdVec;
use shadewright_ir::{ConstructId, Event, FunctionId, InstId, Module, Op, Walker};

use crate::effects::Effects;

/// A region: its construct's instruction and its number there, or `None` for the function's body.
pub(crate) type Home = Option<(InstId, u32)>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// Its index in [`Survey::events`].
    pub(crate) position: u32,
    pub(crate) home: Home,
    /// How often it is an operand.
    pub(crate) uses: u32,
    /// With those of its regions.
    pub(crate) effects: Effects,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Exits {
    pub(crate) is_continued: bool,
    /// Whether a `break` in the text leaves it, other than one that ends a case.
    pub(crate) is_broken: bool,
}

pub(crate) struct Survey<'m> {
    module: &'m Module,
    pub(crate) events: Vec<Event>,
    pub(crate) facts: IdVec<InstId, Facts>,
    pub(crate) exits: IdVec<ConstructId, Exits>,
    summaries: IdVec<FunctionId, Effects>,
}

impl<'m> Survey<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            events: Vec::new(),
            facts: IdVec::filled(Facts::default(), module.insts.len()),
            exits: IdVec::filled(Exits::default(), module.constructs.len()),
            summaries: IdVec::filled(Effects::default(), module.functions.len()),
        }
    }

    /// Surveys a function whose callees have been surveyed.
    pub(crate) fn take(&mut self, function: FunctionId) {
        let module = self.module;
        self.events.clear();
        let mut walker = Walker::new(module.functions[function].body);
        let (mut home, mut whole) = (None, Effects::default());
        while let Some(event) = walker.next(module) {
            let finished = match event {
                Event::Inst(id) => {
                    self.note(id, home);
                    (!module[id].op.owns_construct()).then_some(id)
                }
                Event::Enter(owner, number) => {
                    home = Some((owner, number as u32));
                    None
                }
                Event::Leave(..) => None,
                Event::End(owner) => {
                    home = self.facts[owner].home;
                    Some(owner)
                }
            };
            if let Some(effects) = finished.map(|id| self.facts[id].effects) {
                home.map_or(&mut whole, |(owner, _)| &mut self.facts[owner].effects).add(effects);
            }
            self.events.push(event);
        }
        self.summaries[function] = whole.without_locals();
    }

    fn note(&mut self, id: InstId, home: Home) {
        let module = self.module;
        let effects = Effects::of(module, id, &self.summaries);
        self.facts[id] = Facts { position: self.events.len() as u32, home, uses: 0, effects };
        for operand in module.operands_of(id).iter().filter_map(|operand| operand.as_inst()) {
            self.facts[operand].uses += 1;
        }
        match module[id].op {
            Op::Break if !self.ends_its_case(id) => self.exits[module[id].construct()].is_broken = true,
            Op::Continue => self.exits[module[id].construct()].is_continued = true,
            _ => {}
        }
    }

    /// Whether a `break` stands directly in the switch that it leaves.
    pub(crate) fn ends_its_case(&self, id: InstId) -> bool {
        let owner = self.facts[id].home.map(|(owner, _)| &self.module[owner]);
        owner.is_some_and(|owner| owner.op == Op::Switch && owner.construct() == self.module[id].construct())
    }
}
