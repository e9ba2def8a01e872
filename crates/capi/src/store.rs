//! An owner for all that the header's structs point to.

use std::any::Any;
use std::ffi::c_char;

/// A pointer and a count, as two fields of a struct in the header.
#[repr(C)]
pub(crate) struct List<T> {
    items: *const *const T,
    count: usize,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

/// Each vector's elements stay where they are until the store is dropped.
#[derive(Default)]
pub(crate) struct Store(Vec<Box<dyn Any>>);

impl Store {
    pub(crate) fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let start = items.as_ptr();
        self.0.push(Box::new(items));
        start
    }

    /// A string for C, in which a zero byte would be the end.
    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.array((text.replace('\0', "\u{fffd}") + "\0").into_bytes()).cast()
    }

    pub(crate) fn name(&mut self, name: &Option<String>) -> *const c_char {
        self.text(name.as_deref().unwrap_or_default())
    }

    pub(crate) fn texts(&mut self, texts: &[String]) -> List<c_char> {
        let pointers: Vec<_> = texts.iter().map(|text| self.text(text)).collect();
        List { items: self.array(pointers), count: texts.len() }
    }

    /// A list of what `lay_out` makes of each item.
    pub(crate) fn list<S, T: 'static>(
        &mut self,
        items: impl IntoIterator<Item = S>,
        mut lay_out: impl FnMut(&mut Self, S) -> T,
    ) -> List<T> {
        let items: Vec<T> = items.into_iter().map(|item| lay_out(self, item)).collect();
        let (count, first) = (items.len(), self.array(items));
        List { items: self.array((0..count).map(|index| first.wrapping_add(index)).collect()), count }
    }
}

impl<T> List<T> {
    pub(crate) const EMPTY: Self = Self { items: std::ptr::null(), count: 0 };
}
