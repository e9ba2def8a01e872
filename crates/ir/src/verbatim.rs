//! An instruction of SPIR-V that a shader spells out itself, and of which the compiler knows nothing more.

use std::fmt;

/// The immediate of an [`Op::Verbatim`](crate::Op::Verbatim), which holds it as text:
/// `4 set=SPV_AMD_shader_ballot extension=SPV_AMD_shader_ballot capability=18 literal=0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verbatim<'a> {
    /// The opcode, or the number in `set`.
    pub number: u16,
    /// An extended instruction set.
    pub set: Option<&'a str>,
    pub extensions: Vec<&'a str>,
    pub capabilities: Vec<u32>,
    /// The positions of the operands that are written as their own bits, not as ids. Each is a constant of 32 bits.
    pub literals: Vec<usize>,
}

impl<'a> Verbatim<'a> {
    /// Whether a set or an extension can have this name.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.split(' ');
        let mut verbatim = Self { number: words.next()?.parse().ok()?, ..Self::default() };
        for word in words {
            match word.split_once('=').filter(|(_, value)| Self::is_name(value))? {
                ("set", name) => verbatim.set = Some(name),
                ("extension", name) => verbatim.extensions.push(name),
                ("capability", number) => verbatim.capabilities.push(number.parse().ok()?),
                ("literal", position) => verbatim.literals.push(position.parse().ok()?),
                _ => return None,
            }
        }
        Some(verbatim)
    }
}

impl fmt::Display for Verbatim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.set.iter().try_for_each(|name| write!(f, " set={name}"))?;
        self.extensions.iter().try_for_each(|name| write!(f, " extension={name}"))?;
        self.capabilities.iter().try_for_each(|number| write!(f, " capability={number}"))?;
        self.literals.iter().try_for_each(|position| write!(f, " literal={position}"))
    }
}
