//! The words of WGSL, and what each predeclared name stands for.
//!
//! Names are looked up by `match`, not in tables of strings, whose pointers the loader would have to fix at start-up.

mod functions;
mod interface;
mod keywords;
mod types;

pub(crate) use functions::{Compound, Function, Lookup, Param, Query, Signature, function, function_name};
pub(crate) use interface::{BuiltinValue, Extensions, LanguageExtension};
pub(crate) use keywords::{Keyword, counterpart, is_reserved};
pub(crate) use types::{Access, AddressSpace, Generator, TexelFormat, Texture, predeclared_type};

/// The most elements that browsers allow an array outside a storage buffer.
pub(crate) const LONGEST_ARRAY: u32 = 65535;

/// An enum whose variants are words of the language.
macro_rules! words {
    ($(#[$meta:meta])* enum $name:ident { $($(#[$mark:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($(#[$mark])* $variant,)* }

        #[allow(dead_code, reason = "no one enum needs all of these")]
        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name { $($word => Some(Self::$variant),)* _ => None }
            }

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }
    };
}
pub(crate) use words;
