//! The text so far, the names that it has given out, and the ways to add to it.

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, Span};
use shadewright_ir::{InstId, Module, Swizzle};

use crate::{Flag, Name, Names};

/// Appends formatted text to a writer that has a field `page`.
#[macro_export]
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $writer.page.out, format_args!($($format)*));
    }};
}

#[derive(Debug)]
pub struct Page {
    pub out: String,
    pub indent: usize,
    /// Where what is being written came from.
    pub span: Span,
    pub names: Names,
    pub values: IdVec<InstId, Option<Name>>,
    /// The names of the second halves of pairs.
    pub seconds: FxHashMap<InstId, Name>,
    pub flags: FxHashMap<Flag, Name>,
}

impl Page {
    /// `is_reserved` tells the words that nothing can be called.
    pub fn new(module: &Module, is_reserved: fn(&str) -> bool) -> Self {
        let (out, indent, span, seconds, flags) = Default::default();
        let (names, values) = (Names::new(is_reserved), IdVec::filled(None, module.insts.len()));
        Self { out, indent, span, names, values, seconds, flags }
    }
}

/// A writer of any language that has braces and semicolons.
pub trait Printer: Sized {
    fn page(&self) -> &Page;
    fn page_mut(&mut self) -> &mut Page;

    #[inline]
    fn put(&mut self, text: &str) {
        self.page_mut().out.push_str(text);
    }

    #[inline]
    fn put_name(&mut self, name: Name) {
        let page = self.page_mut();
        page.out.push_str(page.names.text(name));
    }

    /// Writes a name that a local may be hiding.
    fn put_global_name(&mut self, name: Name) {
        self.page_mut().names.mention(name);
        self.put_name(name);
    }

    fn swizzle(&mut self, swizzle: Swizzle) {
        if !swizzle.is_empty() {
            self.put(".");
            self.page_mut().out.extend(swizzle.components().map(|component| char::from(b"xyzw"[component as usize])));
        }
    }

    /// What `print` writes, apart from the rest of the output.
    fn capture(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.page_mut().out);
        print(self);
        std::mem::replace(&mut self.page_mut().out, outer)
    }

    fn start_line(&mut self) {
        let page = self.page_mut();
        page.out.extend(std::iter::repeat_n("    ", page.indent));
    }

    /// Writes a line that ends in a semicolon.
    fn line(&mut self, print: impl FnOnce(&mut Self)) {
        self.start_line();
        print(self);
        self.put(";\n");
    }

    /// Sets what follows apart from what is above.
    fn blank_line(&mut self) {
        if !self.page().out.is_empty() && !self.page().out.ends_with("\n\n") {
            self.put("\n");
        }
    }

    /// Opens a brace, and a scope.
    fn open_block(&mut self) {
        self.put(" {\n");
        self.page_mut().indent += 1;
        self.page_mut().names.enter();
    }

    /// Leaves the scope, and starts a line with `text`, which has the brace.
    fn close_block(&mut self, text: &str) {
        self.page_mut().names.leave();
        self.page_mut().indent -= 1;
        self.start_line();
        self.put(text);
    }

    /// Writes the items with commas between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }

    /// Writes a list that is too long for one line, on new ones.
    fn long_list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        in_a_line: usize,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.page_mut().indent += 1;
        for (position, item) in items.into_iter().enumerate() {
            self.put(if position == 0 { "" } else { "," });
            if position % in_a_line == 0 {
                self.put("\n");
                self.start_line();
            } else {
                self.put(" ");
            }
            print(self, item);
        }
        self.page_mut().indent -= 1;
    }

    /// Notes where what is written next came from.
    #[inline]
    fn at(&mut self, span: Span) {
        if !span.is_none() {
            self.page_mut().span = span;
        }
    }
}
