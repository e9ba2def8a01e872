//! The static tables that the build script makes from `data/`, and the ids that lead into them.

use shadewright_ir::{
    Builtin, CounterOp, Dim, Flags, Format, Image, IoFlags, Major, Modes, Op, Primitive, RayProperty, Scalar, Scan,
    Space, Type, scope, semantics,
};

use super::gate::Gate;
use super::hash::hash;
use super::rows::{LayoutRow, Param};
use super::{
    ALL_MEMORY, Action, BuiltinType, Extensions, LayoutKey, Meaning, Overload, Packing, Role, Sites, Source, Variable,
    Word,
};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// Consecutive entries of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    start: u16,
    len: u16,
}

impl Run {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.len)
    }

    /// Of a block.
    pub(crate) fn members(self) -> &'static [Variable] {
        &MEMBERS[self.range()]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Text(Run);

impl Text {
    #[inline]
    pub(crate) fn get(self) -> &'static str {
        &TEXT[self.0.range()]
    }
}

/// A name that means something in some version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    name: Text,
    meanings: Run,
}

impl Entry {
    pub(crate) fn find(name: &str) -> Option<&'static Entry> {
        let mut slot = hash(name);
        loop {
            let entry = &ENTRIES[usize::from(SLOTS[slot % SLOTS.len()].checked_sub(1)?)];
            if usize::from(entry.name.0.len) == name.len() && entry.name() == name {
                return Some(entry);
            }
            slot += 1;
        }
    }

    pub(crate) fn all() -> &'static [Entry] {
        &ENTRIES
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name.get()
    }

    #[inline]
    pub(crate) fn meanings(&self) -> &'static [Meaning] {
        &MEANINGS[self.meanings.range()]
    }
}

/// All that a name means in any version.
pub(crate) fn meanings_of(name: &str) -> &'static [Meaning] {
    Entry::find(name).map_or(&[], Entry::meanings)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GateId(u16);

impl GateId {
    #[inline]
    pub(super) fn gate(self) -> &'static Gate {
        &GATES[usize::from(self.0)]
    }
}

impl Feature {
    #[inline]
    pub(crate) fn gate(self) -> GateId {
        FEATURES[self as usize].0
    }

    pub(crate) fn description(self) -> &'static str {
        FEATURES[self as usize].1.get()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypeId(u16);

impl TypeId {
    #[inline]
    pub(crate) fn get(self) -> BuiltinType {
        TYPES[usize::from(self.0)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u16);

impl VariableId {
    pub(crate) fn rows() -> &'static [Variable] {
        &VARIABLES
    }

    pub(crate) fn get(self) -> &'static Variable {
        &VARIABLES[usize::from(self.0)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LayoutRowId(u16);

impl LayoutRowId {
    pub(crate) fn get(self) -> &'static LayoutRow {
        &LAYOUTS[usize::from(self.0)]
    }
}

/// All the signatures of one function, in every version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overloads(Run);

impl Overloads {
    #[inline]
    pub(crate) fn get(self) -> &'static [Overload] {
        &OVERLOADS[self.0.range()]
    }
}

impl Action {
    /// The signatures that do this, each with its function's name.
    pub(crate) fn overloads(self) -> impl Iterator<Item = (&'static str, &'static Overload)> {
        let number = ACTIONS.iter().position(|&action| action == self).map_or(u16::MAX, |number| number as u16);
        FUNCTIONS_BY_ACTION.iter().filter(move |row| row.0 == number).flat_map(move |(_, name, overloads)| {
            overloads
                .get()
                .iter()
                .filter(move |overload| overload.action == number)
                .map(|overload| (name.get(), overload))
        })
    }
}

impl Overload {
    #[inline]
    pub(crate) fn params(&self) -> &'static [Param] {
        &PARAMS[self.params.range()]
    }

    pub(crate) fn action(&self) -> Action {
        ACTIONS[usize::from(self.action)]
    }
}

struct Extension {
    name: Text,
    gate: GateId,
    /// Itself, and those that it implies.
    enables: Extensions,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ExtensionId(u16);

impl ExtensionId {
    pub(super) fn all() -> impl Iterator<Item = ExtensionId> {
        (0..EXTENSIONS.len() as u16).map(ExtensionId)
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(crate) fn name(self) -> &'static str {
        EXTENSIONS[self.index()].name.get()
    }

    /// Where a shader may ask for it.
    pub(crate) fn gate(self) -> GateId {
        EXTENSIONS[self.index()].gate
    }

    pub(crate) fn enables(self) -> Extensions {
        EXTENSIONS[self.index()].enables
    }
}
