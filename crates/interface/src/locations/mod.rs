//! The locations and components of an entry point's inputs and outputs.

mod overlap;

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{EntryPoint, GlobalId, Io, Member, Module, Scalar, Space, Stage, StructId, Type};
use smallvec::SmallVec;

use crate::declaration::{Declaration, as_numeric, block_members, flatten, type_per_vertex};
use crate::free::{END, FreeNumbers};
use overlap::{Claim, WHOLE};

/// Locations of different banks have nothing to do with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bank {
    Input,
    Output,
    /// The second inputs of dual-source blending.
    SecondSource,
}

#[derive(Default)]
pub(crate) struct Locations {
    /// What the source states or implies, by bank and then by first location.
    claims: SmallVec<[Claim; 16]>,
    /// The variables that have no location, and how many each needs.
    automatic: SmallVec<[(Bank, GlobalId, u64); 8]>,
}

impl Locations {
    /// Gathers an entry point's locations, and reports what is wrong with them.
    pub(crate) fn of(module: &Module, entry: &EntryPoint, diagnostics: &mut Diagnostics) -> Self {
        let mut locations = Self::default();
        let mut gatherer = Gatherer { module, diagnostics, locations: &mut locations, counter: Counter::default() };
        entry.variables.iter().for_each(|&variable| gatherer.variable(entry.stage, variable));
        locations.claims.sort_unstable_by_key(|claim| (claim.bank, claim.start, claim.declaration));
        for claims in locations.claims.chunk_by(|a, b| a.bank == b.bank) {
            overlap::check(module, claims, diagnostics);
        }
        locations
    }

    pub(crate) fn assign(&self, module: &mut Module, diagnostics: &mut Diagnostics) {
        for claim in &self.claims {
            // SPIR-V has locations on a block's members or on its variable, never both.
            module.globals[claim.declaration.global()].io.location = None;
            claim.declaration.io_mut(module).location = Some(claim.start as u32);
        }
        for (variable, location) in self.automatic() {
            module.globals[variable].io.location = location;
            if location.is_none() {
                diagnostics.push(too_many(module, Declaration::variable(variable)));
            }
        }
    }

    /// The location of each variable that states none, unless there is no room for it.
    pub(crate) fn automatic(&self) -> SmallVec<[(GlobalId, Option<u32>); 8]> {
        let mut found = SmallVec::new();
        for bank in [Bank::Input, Bank::Output, Bank::SecondSource] {
            let taken = || self.claims.iter().filter(|claim| claim.bank == bank).map(|claim| claim.start..claim.end);
            let mut free = None;
            for &(_, variable, count) in self.automatic.iter().filter(|wanted| wanted.0 == bank) {
                found.push((variable, free.get_or_insert_with(|| FreeNumbers::around(taken())).take(count)));
            }
        }
        found
    }
}

fn too_many(module: &Module, declaration: Declaration) -> Diagnostic {
    declaration.error(module, "needs too many locations: they must fit in 32 bits")
}

struct Gatherer<'a> {
    module: &'a Module,
    diagnostics: &'a mut Diagnostics,
    locations: &'a mut Locations,
    counter: Counter,
}

impl Gatherer<'_> {
    fn variable(&mut self, stage: Stage, variable: GlobalId) {
        let (module, declaration) = (self.module, Declaration::variable(variable));
        let (io, space) = (module.globals[variable].io, module.globals[variable].space);
        let members = block_members(module, variable).unwrap_or_default();
        let is_builtin_block = !members.is_empty() && members.iter().all(|member| member.io.builtin.is_some());
        if io.builtin.is_some() || is_builtin_block {
            return;
        }
        let bank = match (space, io.index) {
            (Space::Input, _) => Bank::Input,
            (Space::Output, None | Some(0)) => Bank::Output,
            (Space::Output, Some(1)) => Bank::SecondSource,
            (Space::Output, _) => return self.diagnostics.push(declaration.error(module, "must have index 0 or 1")),
            _ => return,
        };
        let ty = type_per_vertex(module, stage, variable);
        if members.iter().any(|member| member.io.location.is_some() || member.io.component.is_some()) {
            if self.has_good_component(declaration, ty, &io) {
                self.block(bank, variable, ty, members);
            }
        } else if let Some(location) = io.location {
            self.claim(bank, declaration, ty, &io, location.into());
        } else if self.has_good_component(declaration, ty, &io) {
            match self.counter.count(self.module, ty) {
                Some(count) if count > END => self.diagnostics.push(too_many(module, declaration)),
                Some(count) => self.locations.automatic.push((bank, variable, count)),
                None => {}
            }
        }
    }

    /// A block whose members state places of their own.
    fn block(&mut self, bank: Bank, variable: GlobalId, ty: Type, members: &[Member]) {
        let (module, block) = (self.module, self.module.globals[variable].io);
        let located = members.iter().find(|member| member.io.location.is_some());
        let unlocated = members.iter().position(|member| member.io.location.is_none() && member.io.builtin.is_none());
        if let Some(located) = located {
            if module.types.as_array(ty).is_some() {
                let rest = "is an array of blocks, so its members cannot have locations";
                let error = Declaration::variable(variable).error(module, rest).label(located.span, "this has one");
                return self
                    .diagnostics
                    .push(error.help("put one location on the block; its elements follow in order"));
            }
            if let (None, Some(index)) = (block.location, unlocated) {
                let rest = "has no location, but another member of its block has";
                let error =
                    Declaration::member(variable, index).error(module, rest).label(located.span, "this has one");
                self.diagnostics.push(error.help("give a location to the block, to every member, or to none"));
            }
        }
        // Unknown after a mistake, until a member states its location.
        let mut next = block.location.map(u64::from);
        for (index, member) in members.iter().enumerate().filter(|(_, member)| member.io.builtin.is_none()) {
            let declaration = Declaration::member(variable, index);
            let io = Io { flags: member.io.flags | block.flags, ..member.io };
            match io.location.map(u64::from).or(next).filter(|_| block.location.is_some() || io.location.is_some()) {
                Some(start) => next = self.claim(bank, declaration, member.ty, &io, start),
                None => _ = self.has_good_component(declaration, member.ty, &io),
            }
        }
    }

    /// Gives the location that follows.
    fn claim(&mut self, bank: Bank, declaration: Declaration, ty: Type, io: &Io, start: u64) -> Option<u64> {
        let end = start.saturating_add(self.counter.count(self.module, ty)?);
        if end > END {
            self.diagnostics.push(too_many(self.module, declaration));
            return None;
        }
        if self.has_good_component(declaration, ty, io) {
            let numeric = as_numeric(self.module, self.module.types.innermost(ty));
            let components = match numeric.map(|(ty, scalar)| width(ty, scalar)) {
                Some(width @ ..=4) => [((1 << width) - 1) << io.component.unwrap_or(0); 2],
                Some(width) => [WHOLE, (1 << (width - 4)) - 1],
                None => [WHOLE; 2],
            };
            let (scalar, flags) = (numeric.map(|(_, scalar)| scalar), io.flags);
            self.locations.claims.push(Claim { bank, declaration, start, end, components, scalar, flags });
        }
        Some(end)
    }

    /// Reports a component that is not.
    fn has_good_component(&mut self, declaration: Declaration, ty: Type, io: &Io) -> bool {
        let Some(component) = io.component else { return true };
        let ty = self.module.types.innermost(ty);
        let problem = match as_numeric(self.module, ty).filter(|_| !ty.is_matrix()) {
            _ if ty == Type::ERROR => return false,
            _ if io.location.is_none() => "has a component, so it needs a location too".into(),
            None => "cannot have a component: only scalars, vectors and arrays of them can".into(),
            Some((ty, scalar)) if width(ty, scalar) > 4 => "takes two locations, so it cannot have a component".into(),
            Some((ty, scalar)) if component > 4 - width(ty, scalar) => {
                format!("does not fit at component {component}: it takes {} of a location's 4", width(ty, scalar))
            }
            Some((_, scalar)) if scalar.bits() == 64 && component == 1 => {
                "has a 64-bit type, so it must start at component 0 or 2".into()
            }
            Some(_) => return true,
        };
        self.diagnostics.push(declaration.error(self.module, &problem));
        false
    }
}

/// Counts the locations of types. Each struct is counted once, however often it is nested.
#[derive(Default)]
pub(crate) struct Counter(FxHashMap<StructId, Option<u64>>);

impl Counter {
    /// The locations that a type takes, saturating, or `None` if it cannot pass between stages.
    pub(crate) fn count(&mut self, module: &Module, ty: Type) -> Option<u64> {
        let (ty, elements) = flatten(module, ty);
        if let Some((ty, scalar)) = as_numeric(module, ty) {
            return Some(elements.saturating_mul((ty.columns() * width(ty, scalar).div_ceil(4)).into()));
        }
        let id = module.types.as_struct(ty)?;
        let definition = &module.types.structs[id];
        let count = self.0.get(&id).copied().unwrap_or_else(|| {
            let mut members = definition.members.iter().filter(|member| member.io.builtin.is_none());
            members.try_fold(0u64, |sum, member| Some(sum.saturating_add(self.count(module, member.ty)?)))
        });
        if !definition.is_block {
            self.0.insert(id, count);
        }
        Some(count?.max(1).saturating_mul(elements))
    }
}

/// The components that a scalar, vector or matrix's column takes. They have 32 bits, even for a narrower scalar.
fn width(ty: Type, scalar: Scalar) -> u32 {
    ty.rows() * scalar.bits().div_ceil(32)
}
