//! Finds declarations that take the same component, or that share a location and may not.

use shadewright_base::{CompactSort, Diagnostic, Diagnostics};
use shadewright_ir::{IoFlags, Module, Scalar};

use super::Bank;
use crate::declaration::{Declaration, range_text};

/// All four components of a location.
pub(super) const WHOLE: u8 = 0b1111;

/// The locations of one variable or member.
pub(super) struct Claim {
    pub(super) bank: Bank,
    pub(super) declaration: Declaration,
    pub(super) start: u64,
    pub(super) end: u64,
    /// Masks of the components taken in alternate locations. They differ for a `dvec3`, which takes one and a half.
    pub(super) components: [u8; 2],
    /// A struct or block has none.
    pub(super) scalar: Option<Scalar>,
    pub(super) flags: IoFlags,
}

impl Claim {
    fn components_at(&self, location: u64) -> u8 {
        let is_inside = (self.start..self.end).contains(&location);
        if is_inside { self.components[(location - self.start) as usize % 2] } else { 0 }
    }
}

enum Conflict {
    Overlap,
    Type,
    Interpolation,
}

/// The claims are those of one bank, in order of their starts.
pub(super) fn check(module: &Module, claims: &[Claim], diagnostics: &mut Diagnostics) {
    // For each component of the even and of the odd locations, the claim on it that reaches furthest.
    let mut holders: [[Option<&Claim>; 4]; 2] = [[None; 4]; 2];
    for claim in claims {
        let mut sharing = holders.iter().flatten().flatten().filter(|holder| holder.end > claim.start);
        if let Some((holder, (location, conflict))) =
            sharing.find_map(|holder| Some((holder, conflict(holder, claim)?)))
        {
            diagnostics.push(describe(module, [holder, claim], location, conflict));
        }
        for location in [claim.start, claim.start + 1] {
            for (component, holder) in holders[location as usize % 2].iter_mut().enumerate() {
                if claim.components_at(location) >> component & 1 != 0 && holder.is_none_or(|held| held.end < claim.end)
                {
                    *holder = Some(claim);
                }
            }
        }
    }
}

/// Both take the location at which `later` starts.
fn conflict(earlier: &Claim, later: &Claim) -> Option<(u64, Conflict)> {
    let overlaps = |&location: &u64| earlier.components_at(location) & later.components_at(location) != 0;
    let kind = |claim: &Claim| claim.scalar.map(|scalar| (scalar.is_float(), scalar.bits()));
    if let Some(location) = (later.start..later.start + 2).find(overlaps) {
        Some((location, Conflict::Overlap))
    } else if kind(earlier) != kind(later) {
        Some((later.start, Conflict::Type))
    } else {
        (!((earlier.flags ^ later.flags) - IoFlags::INVARIANT).is_empty())
            .then_some((later.start, Conflict::Interpolation))
    }
}

#[cold]
fn describe(module: &Module, mut claims: [&Claim; 2], location: u64, conflict: Conflict) -> Diagnostic {
    claims.compact_sort_by_key(|claim| claim.declaration);
    let [first, second] = claims;
    let other = first.declaration.name(module);
    let rest = match conflict {
        Conflict::Overlap => match (first.components_at(location) & second.components_at(location)).trailing_zeros() {
            0 => format!("overlaps {other} at location {location}"),
            component => format!("overlaps {other} at location {location}, component {component}"),
        },
        Conflict::Type => format!("shares location {location} with {other}, which has another numeric type"),
        Conflict::Interpolation => {
            format!("shares location {location} with {other}, which is interpolated differently")
        }
    };
    let label = format!("{other} takes {}", range_text("location", first.start, first.end));
    let help = format!("move one of them; the first location after {other} is {}", first.end);
    second.declaration.error(module, &rest).label(first.declaration.span(module), label).help(help)
}
