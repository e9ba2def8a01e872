//! The types of generated programs, and where their scalars lie in a buffer. Nothing here comes from the compiler.

use std::fmt;
use std::rc::Rc;

/// Every float is a whole number from 0 to 255, so that all arithmetic on them is exact. It is held as that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// With one component, a scalar.
    Vector(Scalar, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    /// Its number, and the types of its members, which are named `m0` and so on.
    Struct(usize, Rc<[Type]>),
}

pub(super) const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub(super) const INT: Type = Type::Vector(Scalar::Int, 1);
pub(super) const UINT: Type = Type::Vector(Scalar::Uint, 1);

impl Type {
    pub(super) fn parts(&self) -> Vec<Type> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            &Self::Vector(scalar, size) => vec![Self::Vector(scalar, 1); size],
            &Self::Matrix(columns, rows) => vec![Self::Vector(Scalar::Float, rows); columns],
            Self::Array(element, length) => vec![(**element).clone(); *length],
            Self::Struct(_, members) => members.to_vec(),
        }
    }

    /// A value is the list of its scalars, in this order.
    pub(super) fn scalars(&self) -> Vec<Scalar> {
        match *self {
            Self::Vector(scalar, size) => vec![scalar; size],
            _ => self.parts().iter().flat_map(Self::scalars).collect(),
        }
    }

    /// Whether parts and swizzles lead from this type to another.
    pub(super) fn holds(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Self::Vector(own, size), Self::Vector(scalar, count)) => own == scalar && count <= size,
            _ => self == wanted || self.parts().iter().any(|part| part.holds(wanted)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            &Self::Vector(scalar, 1) => f.write_str(["bool", "int", "uint", "float"][scalar as usize]),
            &Self::Vector(scalar, size) => write!(f, "{}vec{size}", ["b", "i", "u", ""][scalar as usize]),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Struct(number, _) => write!(f, "S{number}"),
            Self::Array(element, length) => {
                let element = element.to_string();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{name}[{length}]{inner}")
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rules {
    Std140,
    Std430,
    Scalar,
}

/// All is counted in words.
#[derive(Default)]
pub(super) struct Layout {
    pub offsets: Vec<usize>,
    pub size: usize,
    pub align: usize,
}

impl Layout {
    pub(super) fn of(ty: &Type, rules: Rules, is_row_major: bool) -> Self {
        match *ty {
            Type::Vector(_, size) => {
                let align = if rules == Rules::Scalar { 1 } else { size.next_power_of_two() };
                Self { offsets: (0..size).collect(), size, align }
            }
            Type::Matrix(columns, rows) if is_row_major => {
                let transposed = Self::of(&Type::Matrix(rows, columns), rules, false);
                let offsets =
                    (0..columns * rows).map(|at| transposed.offsets[at % rows * columns + at / rows]).collect();
                Self { offsets, ..transposed }
            }
            _ => {
                let mut parts: Vec<Self> = ty.parts().iter().map(|part| Self::of(part, rules, is_row_major)).collect();
                let least = if rules == Rules::Std140 { 4 } else { 1 };
                if !matches!(ty, Type::Struct(..)) {
                    parts.iter_mut().for_each(|part| part.align = part.align.max(least));
                }
                let mut whole = Self { align: least, ..Self::default() };
                parts.iter().for_each(|part| _ = whole.add(part, 0));
                Self { size: whole.size.next_multiple_of(whole.align), ..whole }
            }
        }
    }

    /// Appends a part, `gap` times its alignment later than it could start, and gives its offset.
    pub(super) fn add(&mut self, part: &Layout, gap: usize) -> usize {
        let start = self.size.next_multiple_of(part.align) + gap * part.align;
        self.offsets.extend(part.offsets.iter().map(|offset| start + offset));
        (self.size, self.align) = (start + part.size, self.align.max(part.align));
        start
    }
}
