//! Variables, the places in them, and the rule that keeps side effects defined: of two operands whose order GLSL leaves
//! open, neither writes a variable that the other uses.

use super::Generator;
use super::machine::{Code, Expression, Place};
use super::types::{Type, UINT};

#[derive(Clone)]
pub(super) struct Variable {
    pub ty: Type,
    pub is_writable: bool,
}

/// Sets of variables, a bit for each. The trace counts as [`TRACE`].
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub read: u128,
    pub written: u128,
}

pub(super) const TRACE: u128 = 1 << (super::GLOBALS - 1);

impl Uses {
    pub(super) fn and(self, other: Uses) -> Uses {
        Uses { read: self.read | other.read, written: self.written | other.written }
    }

    /// What an operand must not do, if its order with one that does this is open.
    pub(super) fn conflicts(self) -> Uses {
        Uses { read: self.written, written: self.read | self.written }
    }

    pub(super) fn meets(self, other: Uses) -> bool {
        self.read & other.read != 0 || self.written & other.written != 0
    }
}

/// One step into a composite: it gives the positions of the part's scalars among the whole's.
pub(super) type Step = Code<Vec<usize>>;

impl Generator {
    pub(super) fn declare(&mut self, ty: Type, is_writable: bool) -> usize {
        self.variables.push(Some(Variable { ty, is_writable }));
        self.variables.len() - 1
    }

    /// Makes operands whose order is open. Each that `make` makes through [`operand`](Self::operand) binds the rest.
    pub(super) fn unordered<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let banned = self.banned;
        let made = make(self);
        self.banned = banned;
        made
    }

    pub(super) fn operand<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::take(&mut self.used);
        let made = make(self);
        (self.banned, self.used) = (self.banned.and(self.used.conflicts()), self.used.and(before));
        made
    }

    /// A place of this type, if a variable that may be used has one.
    pub(super) fn place(&mut self, ty: &Type, is_written: bool, depth: usize) -> Option<Code<Place>> {
        let uses = |number: usize| Uses { read: 1 << number, written: u128::from(is_written) << number };
        let suits = |&number: &usize| {
            let has_it = |it: &Variable| it.ty.holds(ty) && (it.is_writable || !is_written);
            self.variables[number].as_ref().is_some_and(has_it) && !uses(number).meets(self.banned)
        };
        let candidates: Vec<usize> = (0..self.variables.len()).filter(suits).collect();
        // Later variables are likelier, since locals are what the optimizer works on.
        let variable = *candidates.get((0..2).map(|_| self.rng.usize(..candidates.len().max(1))).max()?)?;
        let whole = self.variables[variable].clone()?.ty;
        let steps = self.unordered(|this| {
            this.operand(|this| this.used.read |= 1 << variable);
            this.steps(&whole, ty, depth)
        });
        self.used = self.used.and(uses(variable));
        Some(Code::new(format!("v{variable}{steps}"), move |machine| Place { variable, scalars: steps.run(machine) }))
    }

    /// A way from a composite to a part of the wanted type, which it holds.
    pub(super) fn steps(&mut self, whole: &Type, wanted: &Type, depth: usize) -> Step {
        let (parts, size) = (whole.parts(), whole.scalars().len());
        if whole == wanted && !(matches!(whole, Type::Vector(_, 2..)) && self.chance(20)) {
            return Code::new(String::new(), move |_| (0..size).collect());
        }
        if let (Type::Vector(..), &Type::Vector(_, count)) = (whole, wanted)
            && (count > 1 || self.chance(70))
        {
            let mut lanes: Vec<usize> = (0..size).collect();
            self.rng.shuffle(&mut lanes);
            lanes.truncate(count);
            let letters: String = lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane]).collect();
            return Code::new(format!(".{letters}"), move |_| lanes.clone());
        }
        let holders: Vec<usize> = (0..parts.len()).filter(|&at| parts[at].holds(wanted)).collect();
        let at = self.pick(&holders);
        let index = match whole {
            Type::Struct(..) => Code::new(format!(".m{at}"), move |_| vec![at as u32]),
            _ if depth == 0 || self.chance(60) => Code::new(format!("[{at}]"), move |_| vec![at as u32]),
            _ => self.operand(|this| this.index(parts.len() as u32, depth - 1)),
        };
        let rest = self.steps(&parts[at], wanted, depth);
        Code::new(format!("{index}{rest}"), move |machine| {
            let start: usize = parts[..index.run(machine)[0] as usize].iter().map(|part| part.scalars().len()).sum();
            rest.run(machine).into_iter().map(|at| start + at).collect()
        })
    }

    fn index(&mut self, count: u32, depth: usize) -> Expression {
        let value = self.expression(&UINT, depth);
        Code::new(format!("[{value} % {count}u]"), move |machine| vec![value.run(machine)[0] % count])
    }
}
