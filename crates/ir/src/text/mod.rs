//! The text form of a module (`.swir`), which docs/ir.md describes. It is a stored format: words may be added to it,
//! but those that it has keep their meaning.

mod attributes;
mod editing;
mod lexer;
mod parse;
mod print;

pub use editing::show_value;
pub use parse::parse;
pub use print::{PrintOptions, print};

pub(crate) use print::type_name;

use crate::{Op, Type};

/// The version that is written, and the newest that is read.
pub const VERSION: u32 = 1;

/// The first word of a file.
const MAGIC: &str = "swir";

/// The types that are one word, other than scalars.
const PLAIN_TYPES: [(&str, Type); 6] = [
    ("void", Type::VOID),
    ("sampler", Type::SAMPLER),
    ("comparison_sampler", Type::COMPARISON_SAMPLER),
    ("acceleration_structure", Type::ACCELERATION_STRUCTURE),
    ("ray_query", Type::RAY_QUERY),
    ("atomic_counter", Type::ATOMIC_COUNTER),
];

const COMPONENTS: &str = "xyzw";

/// The word before each region of a construct. A region that has a word is left out when it is empty.
fn region_words(op: Op) -> &'static [&'static str] {
    match op {
        Op::If => &["", "else"],
        Op::Loop => &["init", "test", "body", "continuing"],
        Op::Block => &[""],
        _ => &[],
    }
}
