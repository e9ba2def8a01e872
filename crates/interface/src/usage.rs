//! Which variables each entry point's code reaches, and what it does to them.
//!
//! All code that the entry point can call counts, whether or not its results are used, since that is what the output
//! holds and what a driver checks a pipeline's layout against.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::IdVec;
use shadewright_ir::{Effect, FunctionId, GlobalId, ImageOperands, InstId, Module, Op, Passing, Value};

bitflags::bitflags! {
    /// No flag is set for a variable that is only named or measured.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Uses: u8 {
        const READ = 1 << 0;
        const WRITE = 1 << 1;
        /// It takes part in a lookup that compares depths.
        const COMPARE = 1 << 2;
    }
}

/// What one entry point reaches.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub functions: Vec<FunctionId>,
    globals: FxHashMap<GlobalId, Uses>,
    /// `None` stands for all of a block's members.
    members: FxHashSet<(GlobalId, Option<u32>)>,
}

impl Usage {
    /// That of each entry point.
    pub fn of_entry_points(module: &Module) -> Vec<Usage> {
        let mut survey = Survey {
            module,
            summaries: IdVec::filled(None, module.functions.len()),
            places: IdVec::filled([None; 2], module.insts.len()),
        };
        module.entry_points.iter().map(|entry| survey.usage(entry.function)).collect()
    }

    /// `None` if the variable is not reached.
    pub fn of(&self, global: GlobalId) -> Option<Uses> {
        self.globals.get(&global).copied()
    }

    pub fn has_member(&self, global: GlobalId, member: u32) -> bool {
        self.members.contains(&(global, Some(member))) || self.members.contains(&(global, None))
    }
}

/// A global or a parameter, and the member of its block that a pointer leads into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    root: Value,
    member: Option<u32>,
}

/// What a function's own instructions do, with all that its callees do to what it passes them.
#[derive(Clone, Default)]
struct Summary {
    places: FxHashMap<Place, Uses>,
    callees: Vec<FunctionId>,
}

struct Survey<'a> {
    module: &'a Module,
    summaries: IdVec<FunctionId, Option<Summary>>,
    /// Where each pointer or handle comes from. A combined sampler comes from two places.
    places: IdVec<InstId, [Option<Place>; 2]>,
}

impl Survey<'_> {
    fn usage(&mut self, entry: FunctionId) -> Usage {
        let mut pending: Vec<FunctionId> = self.module.setup.into_iter().chain([entry]).collect();
        pending.iter().for_each(|&root| self.summarize_from(root));
        let (mut usage, mut seen) = (Usage::default(), FxHashSet::default());
        while let Some(function) = pending.pop() {
            let Some(summary) = self.summaries[function].as_ref().filter(|_| seen.insert(function)) else { continue };
            usage.functions.push(function);
            pending.extend(&summary.callees);
            for (place, &uses) in &summary.places {
                if let Some(global) = place.root.as_global() {
                    *usage.globals.entry(global).or_default() |= uses;
                    usage.members.insert((global, place.member));
                }
            }
        }
        usage
    }

    /// Summarizes a function after all that it calls.
    fn summarize_from(&mut self, root: FunctionId) {
        let (module, mut pending) = (self.module, vec![(root, None)]);
        while let Some((function, callees)) = pending.pop() {
            match callees {
                _ if self.summaries[function].is_some() => {}
                Some(callees) => self.summaries[function] = Some(Summary { places: self.touches(function), callees }),
                None => {
                    let calls = module.walk(module.functions[function].body).filter(|&id| module[id].op == Op::Call);
                    let callees: Vec<FunctionId> = calls.map(|id| module[id].callee()).collect();
                    pending.push((function, Some(callees.clone())));
                    pending.extend(callees.into_iter().map(|callee| (callee, None)));
                }
            }
        }
    }

    fn touches(&mut self, function: FunctionId) -> FxHashMap<Place, Uses> {
        let (module, mut touches) = (self.module, FxHashMap::<Place, Uses>::default());
        for param in &module.functions[function].params {
            self.places[param.inst][0] = Some(Place { root: param.inst.into(), member: None });
        }
        for id in module.walk(module.functions[function].body) {
            let operands = module.operands_of(id);
            self.places[id] = match module[id].op {
                Op::Access => [self.places_of(operands[0])[0].map(|place| self.step(place, operands)), None],
                Op::Combine => [self.places_of(operands[0])[0], self.places_of(operands[1])[0]],
                Op::Let | Op::Load | Op::TexelPointer if self.refers(id.into()) => self.places_of(operands[0]),
                _ => [None; 2],
            };
            // A step on the way names its variable, but no member yet.
            let is_step = self.places[id][0].is_some();
            for (position, &operand) in operands.iter().enumerate() {
                for place in self.places_of(operand).into_iter().flatten() {
                    let (place, uses) = match is_step {
                        true => (Place { member: Some(u32::MAX), ..place }, Uses::empty()),
                        false if module[id].op == Op::ArrayLength => (self.last_member(place, operand), Uses::empty()),
                        false => (place, self.uses(id, position)),
                    };
                    *touches.entry(place).or_default() |= uses;
                }
            }
        }
        touches
    }

    fn refers(&self, value: Value) -> bool {
        let ty = self.module.type_of(value);
        ty.space().is_some() || self.module.types.is_opaque(ty)
    }

    fn places_of(&self, value: Value) -> [Option<Place>; 2] {
        match value.as_inst() {
            Some(id) if self.refers(value) => self.places[id],
            _ => [value.as_global().map(|_| Place { root: value, member: None }), None],
        }
    }

    /// The place that an `access` with these operands leads to.
    fn step(&self, place: Place, operands: &[Value]) -> Place {
        let (types, mut ty) = (&self.module.types, self.module.type_of(operands[0]).pointee());
        for &index in operands[1..].iter().take_while(|_| place.member.is_none() && place.root.as_global().is_some()) {
            match types.as_array(ty) {
                Some((element, _)) => ty = element,
                None => return Place { member: types.as_struct(ty).and(self.module.as_u32(index)), ..place },
            }
        }
        place
    }

    fn last_member(&self, place: Place, block: Value) -> Place {
        let count = self.module.types.part_count(self.module.type_of(block).pointee());
        Place { member: count.filter(|_| place.root.as_global().is_some()).and_then(|it| it.checked_sub(1)), ..place }
    }

    /// What an instruction does to its operand at `position`.
    fn uses(&self, id: InstId, position: usize) -> Uses {
        let inst = &self.module[id];
        match inst.op {
            Op::Store | Op::AtomicStore | Op::ImageWrite => Uses::WRITE,
            Op::ImageSize | Op::ImageLevels | Op::ImageSamples => Uses::empty(),
            Op::Sample | Op::Gather if inst.image_operands().contains(ImageOperands::COMPARE) => {
                Uses::READ | Uses::COMPARE
            }
            Op::Call => {
                let param = self.module.functions[inst.callee()].params[position];
                let inside = self.summaries[inst.callee()].as_ref().map(|summary| &summary.places);
                let inside = inside.and_then(|places| places.get(&Place { root: param.inst.into(), member: None }));
                match param.passing {
                    Passing::Out => Uses::WRITE,
                    Passing::InOut => Uses::READ | Uses::WRITE,
                    Passing::Value | Passing::Pointer => inside.copied().unwrap_or_default(),
                }
            }
            Op::AtomicLoad => Uses::READ,
            op if op.effect() == Effect::Writes
                && self.module.type_of(self.module.operands_of(id)[position]).space().is_some() =>
            {
                Uses::READ | Uses::WRITE
            }
            _ => Uses::READ,
        }
    }
}
