//! The values that a shader's defines run through, and the permutations of them.

/// The most permutations that one matrix may have, before any are excluded.
pub(crate) const MOST_PERMUTATIONS: usize = 1 << 20;

/// What a define is set to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// Defined as 1, or not defined.
    Switch(bool),
    Number(String),
    Text(String),
}

impl Value {
    /// The body of the macro, if it is defined.
    pub(crate) fn body(&self) -> Option<&str> {
        match self {
            Self::Switch(on) => on.then_some("1"),
            Self::Number(text) | Self::Text(text) => Some(text),
        }
    }

    /// As the project file has it, which is also how WGSL does.
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Switch(true) => "true",
            Self::Switch(false) => "false",
            Self::Number(text) | Self::Text(text) => text,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    /// Each define, with its values.
    pub(crate) axes: Vec<(String, Vec<Value>)>,
    /// Each is a list of axes with some of their values. A permutation that has one of those on every axis is left out.
    pub(crate) exclusions: Vec<Vec<(usize, Vec<usize>)>>,
}

/// The position of a value on each axis.
pub(crate) type Permutation = Vec<usize>;

impl Matrix {
    /// The last axis changes fastest. With no axes, there is one.
    pub(crate) fn permutations(&self) -> impl Iterator<Item = Permutation> {
        let nth = |mut number: usize| {
            let mut permutation = vec![0; self.axes.len()];
            for (position, (_, values)) in permutation.iter_mut().zip(&self.axes).rev() {
                (*position, number) = (number % values.len(), number / values.len());
            }
            permutation
        };
        let is_excluded = |it: &Permutation| {
            self.exclusions.iter().any(|rule| rule.iter().all(|(axis, values)| values.contains(&it[*axis])))
        };
        (0..self.axes.iter().map(|(_, values)| values.len()).product()).map(nth).filter(move |it| !is_excluded(it))
    }

    pub(crate) fn values<'a>(&'a self, permutation: &'a Permutation) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.axes.iter().zip(permutation).map(|((name, values), &position)| (&**name, &values[position]))
    }
}
