//! Follows calls, to find functions that reach themselves and functions that are reached without a body.

use shadewright_base::{Diagnostic, Diagnostics, Id, IdVec, Span};
use smallvec::SmallVec;

/// What the walk must know of a function.
pub struct Callee<'a, I> {
    pub name: &'a str,
    pub span: Span,
    /// Whether it needs a body and has none.
    pub lacks_body: bool,
    pub calls: &'a [(I, Span)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// On the path of calls that is being followed.
    Open,
    Done,
}

/// Meets each function once, however many roots lead to it.
pub struct CallWalk<I: Id> {
    states: IdVec<I, State>,
}

impl<I: Id> CallWalk<I> {
    pub fn new(functions: usize) -> Self {
        Self { states: IdVec::filled(State::Unseen, functions) }
    }

    pub fn has_met(&self, function: I) -> bool {
        self.states[function] != State::Unseen
    }

    pub fn follow<'a>(&mut self, root: I, describe: &dyn Fn(I) -> Callee<'a, I>, diagnostics: &mut Diagnostics)
    where
        I: 'a,
    {
        // Each function on the path, with where it was called and the next of its own calls.
        let mut path = SmallVec::<[(I, Span, usize); 8]>::new();
        path.extend((!self.has_met(root)).then_some((root, Span::NONE, 0)));
        while let Some((id, called, next)) = path.pop() {
            let caller = describe(id);
            let Some(&(callee, span)) = caller.calls.get(next) else {
                if caller.lacks_body {
                    let error = Diagnostic::error(caller.span, format!("`{}` is called, but has no body", caller.name));
                    diagnostics.push(error.label(called, "called here"));
                }
                self.states[id] = State::Done;
                continue;
            };
            self.states[id] = State::Open;
            path.push((id, called, next + 1));
            match self.states[callee] {
                State::Unseen => path.push((callee, span, 0)),
                State::Open => {
                    let callee = describe(callee);
                    let message = format!("`{}` calls itself, and shaders cannot recurse", callee.name);
                    diagnostics.push(Diagnostic::error(span, message).label(callee.span, "declared here"));
                }
                State::Done => {}
            }
        }
    }
}
