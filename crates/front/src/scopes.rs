//! Nested scopes in which finding a name takes one step: each symbol points at its innermost declaration.

use shadewright_base::{IdVec, Symbol};

#[derive(Debug)]
struct Declared<T> {
    name: Symbol,
    meaning: T,
    /// What `innermost` held for the name before.
    hidden: u32,
}

#[derive(Debug)]
pub struct Scopes<T> {
    /// One more than an index into `declared`, or zero.
    innermost: IdVec<Symbol, u32>,
    declared: Vec<Declared<T>>,
    /// Where each open scope but the outermost starts in `declared`.
    starts: Vec<u32>,
}

impl<T> Scopes<T> {
    /// The outermost scope, with room for `symbols` names.
    pub fn new(symbols: usize) -> Self {
        Self { innermost: IdVec::filled(0, symbols), declared: Vec::with_capacity(64), starts: Vec::new() }
    }

    pub fn enter(&mut self) {
        self.starts.push(self.declared.len() as u32);
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(0) as usize;
        for Declared { name, hidden, .. } in self.declared.drain(start..).rev() {
            self.innermost[name] = hidden;
        }
    }

    pub fn is_outermost(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let hidden = std::mem::replace(self.innermost.entry(name), self.declared.len() as u32 + 1);
        self.declared.push(Declared { name, meaning, hidden });
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<&T> {
        let index = self.innermost.get(name)?.checked_sub(1)?;
        Some(&self.declared[index as usize].meaning)
    }

    /// The name's meaning, if the innermost scope itself declares it.
    pub fn find_here(&self, name: Symbol) -> Option<&T> {
        self.find(name).filter(|_| self.innermost[name] > self.starts.last().copied().unwrap_or(0))
    }

    /// All that is declared in open scopes, innermost first.
    pub fn visible(&self) -> impl Iterator<Item = (Symbol, &T)> {
        self.declared.iter().rev().map(|declared| (declared.name, &declared.meaning))
    }
}

#[cfg(test)]
mod tests {
    use super::Scopes;
    use shadewright_base::Interner;

    #[test]
    fn an_inner_declaration_hides_an_outer_one_until_its_scope_ends() {
        let (x, mut scopes) = (Interner::default().intern("x"), Scopes::new(0));
        scopes.declare(x, "outer");
        scopes.enter();
        assert_eq!((scopes.find(x), scopes.find_here(x)), (Some(&"outer"), None));
        scopes.declare(x, "inner");
        assert_eq!(scopes.find_here(x), Some(&"inner"));
        scopes.leave();
        assert_eq!(scopes.find_here(x), Some(&"outer"));
    }
}
