//! Names for the text: the user's where they can stay, and otherwise ones that are near them.
//!
//! A writer declares what the host looks up first, then the other globals, and then each function's locals as it prints
//! them. A local never hides another local. It may hide a global or a built-in, as it did in the source; if the function
//! turns out to mention what is hidden, [`Names::take_clash`] says so, and printing it again gives the local a new name.

use std::borrow::Cow;

use std::fmt::Write;

use shadewright_base::{IdVec, Interner, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(Symbol);

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    is_global: bool,
    is_local: bool,
    /// The function that must not hide it.
    needed_by: u32,
    /// The last suffix that was tried, and in which printing.
    suffix: (u32, u32),
}

#[derive(Debug)]
pub struct Names {
    texts: Interner,
    slots: IdVec<Symbol, Slot>,
    is_reserved: fn(&str) -> bool,
    locals: Vec<Symbol>,
    scopes: Vec<usize>,
    /// Counts from one.
    function: u32,
    /// Counts functions too, and each again whenever it is printed again.
    printing: u32,
    has_clash: bool,
}

impl Names {
    /// `is_reserved` tells the words that nothing can be called.
    pub fn new(is_reserved: fn(&str) -> bool) -> Self {
        let (texts, slots, locals, scopes) = Default::default();
        Self { texts, slots, is_reserved, locals, scopes, function: 1, printing: 1, has_clash: false }
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0]
    }

    fn intern(&mut self, text: &str) -> Symbol {
        let symbol = self.texts.intern(text);
        self.slots.entry(symbol);
        symbol
    }

    /// Takes a global name as it is, whoever else has it.
    pub fn exact(&mut self, text: &str) -> Name {
        let symbol = self.intern(text);
        self.slots[symbol].is_global = true;
        Name(symbol)
    }

    pub fn is_global(&self, text: &str) -> bool {
        self.texts.get(text).is_some_and(|symbol| self.slots[symbol].is_global)
    }

    /// A global name that nothing else has. `must_change` says that it cannot be `wanted` itself.
    pub fn global(&mut self, wanted: &str, must_change: bool) -> Name {
        let symbol = self.choose(wanted, |slot| !must_change && !slot.is_global);
        self.slots[symbol].is_global = true;
        Name(symbol)
    }

    /// A name that lasts until the scope is left.
    pub fn local(&mut self, wanted: &str) -> Name {
        let function = self.function;
        let symbol = self.choose(wanted, |slot| !slot.is_local && slot.needed_by != function);
        self.slots[symbol].is_local = true;
        self.locals.push(symbol);
        Name(symbol)
    }

    fn choose(&mut self, wanted: &str, suits: impl Fn(Slot) -> bool) -> Symbol {
        let stem = &*legal_name(wanted);
        let first = self.intern(stem);
        if suits(self.slots[first]) && !(self.is_reserved)(stem) {
            return first;
        }
        let (last, printing) = self.slots[first].suffix;
        let mut suffix = if printing == self.printing { last } else { 0 };
        let mut text = stem.trim_end_matches('_').to_string();
        let length = text.len();
        loop {
            suffix += 1;
            text.truncate(length);
            let _ = write!(text, "_{suffix}");
            let symbol = self.intern(&text);
            let slot = self.slots[symbol];
            if !slot.is_global && !slot.is_local {
                self.slots[first].suffix = (suffix, self.printing);
                return symbol;
            }
        }
    }

    pub fn enter(&mut self) {
        self.scopes.push(self.locals.len());
    }

    pub fn leave(&mut self) {
        for symbol in self.locals.drain(self.scopes.pop().unwrap_or(0)..) {
            self.slots[symbol].is_local = false;
        }
    }

    /// Notes that the text means the global of this name.
    #[inline]
    pub fn mention(&mut self, name: Name) {
        let slot = &mut self.slots[name.0];
        if slot.is_local {
            slot.needed_by = self.function;
            self.has_clash = true;
        }
    }

    /// Notes that the text means the built-in of this name. False if a global hides it.
    pub fn mention_builtin(&mut self, text: &str) -> bool {
        let Some(symbol) = self.texts.get(text) else { return true };
        self.mention(Name(symbol));
        !self.slots[symbol].is_global
    }

    /// Ends a function, and tells whether it must be printed again.
    pub fn take_clash(&mut self) -> bool {
        self.printing += 1;
        self.function += u32::from(!self.has_clash);
        std::mem::take(&mut self.has_clash)
    }

    /// Whether every language takes the text as a name, keywords aside.
    pub fn is_identifier(text: &str) -> bool {
        is_identifier(text)
    }
}

fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && !text.contains("__")
        && !has_reserved_prefix(text)
}

fn has_reserved_prefix(text: &str) -> bool {
    ["gl_", "GL_", "webgl_", "_webgl_"].iter().any(|prefix| text.starts_with(prefix))
}

/// The nearest name that every language allows. It is this that may hide a built-in.
pub fn legal_name(text: &str) -> Cow<'_, str> {
    if is_identifier(text) {
        return text.into();
    }
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = words.join("_");
    if is_identifier(&joined) { joined } else { format!("v{joined}") }.into()
}
