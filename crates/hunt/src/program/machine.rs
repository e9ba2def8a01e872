//! What a program means. Each piece of it is made as its text together with a closure that does what the text says.

use std::rc::Rc;

/// The scalars of a value, in order.
pub(super) type Value = Vec<u32>;

/// The variables below this number are global.
pub(super) const GLOBALS: usize = 16;
/// How many variables can be in scope.
pub(super) const VARIABLES: usize = 128;

pub(super) struct Machine {
    pub variables: Vec<Value>,
    /// What `put` has gathered.
    pub trace: Vec<u32>,
    /// How many laps all loops have run.
    pub laps: usize,
}

pub(super) struct Code<T> {
    pub text: String,
    run: Rc<dyn Fn(&mut Machine) -> T>,
}

impl<T> Code<T> {
    pub(super) fn new(text: String, run: impl Fn(&mut Machine) -> T + 'static) -> Self {
        Self { text, run: Rc::new(run) }
    }

    pub(super) fn run(&self, machine: &mut Machine) -> T {
        (self.run)(machine)
    }
}

impl<T> std::fmt::Display for Code<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

pub(super) type Expression = Code<Value>;

impl Expression {
    pub(super) fn holds(&self, machine: &mut Machine) -> bool {
        self.run(machine)[0] != 0
    }
}

/// Some scalars of a variable.
pub(super) struct Place {
    pub variable: usize,
    pub scalars: Vec<usize>,
}

impl Machine {
    pub(super) fn read(&self, place: &Place) -> Value {
        place.scalars.iter().map(|&at| self.variables[place.variable][at]).collect()
    }

    pub(super) fn write(&mut self, place: &Place, value: &[u32]) {
        place.scalars.iter().zip(value).for_each(|(&at, &scalar)| self.variables[place.variable][at] = scalar);
    }
}

/// How a statement ends.
pub(super) enum Exit {
    Next,
    Break,
    Continue,
    Return(Value),
}

pub(super) type Statement = Code<Exit>;

/// A list of texts with commas between them.
pub(super) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
