//! The one way to visit regions. It keeps its own stack, and borrows the module only for each step.

use shadewright_base::IdVec;

use crate::{FunctionId, InstId, Module, Op, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Any instruction. If it owns a construct, the events of its regions follow, and then [`Event::End`].
    Inst(InstId),
    /// The start of the construct's region of this number, even an empty one.
    Enter(InstId, usize),
    Leave(InstId, usize),
    End(InstId),
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    owner: InstId,
    /// Of the region that is open or, if none is, that comes next.
    number: usize,
    /// The rest of the region in which the owner stands.
    outer: Cursor,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    region: Region,
    next: usize,
}

#[derive(Debug, Default)]
pub struct Walker {
    frames: Vec<Frame>,
    /// `None` between the regions of a construct.
    cursor: Option<Cursor>,
}

impl Walker {
    pub fn new(region: Region) -> Self {
        Self { frames: Vec::new(), cursor: Some(Cursor { region, next: 0 }) }
    }

    /// Starts over on another region, keeping the stack's memory.
    pub fn restart(&mut self, region: Region) {
        self.frames.clear();
        self.cursor = Some(Cursor { region, next: 0 });
    }

    #[inline]
    pub fn next(&mut self, module: &Module) -> Option<Event> {
        let Some(cursor) = &mut self.cursor else { return self.next_region(module) };
        let Some(&id) = module.regions[cursor.region].get(cursor.next) else {
            self.cursor = None;
            let frame = self.frames.last_mut()?;
            frame.number += 1;
            return Some(Event::Leave(frame.owner, frame.number - 1));
        };
        cursor.next += 1;
        if module[id].op.owns_construct() {
            self.frames.push(Frame { owner: id, number: 0, outer: *cursor });
            self.cursor = None;
        }
        Some(Event::Inst(id))
    }

    /// The next instruction, at any depth.
    #[inline]
    pub fn next_inst(&mut self, module: &Module) -> Option<InstId> {
        loop {
            if let Event::Inst(id) = self.next(module)? {
                return Some(id);
            }
        }
    }

    /// Passes over what is left of the open region.
    pub fn skip_rest(&mut self) {
        if let Some(cursor) = &mut self.cursor {
            cursor.next = cursor.region.len();
        }
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    fn next_region(&mut self, module: &Module) -> Option<Event> {
        let Frame { owner, number, outer } = *self.frames.last()?;
        if let Some(&region) = module.constructs[module[owner].construct()].regions.get(number) {
            self.cursor = Some(Cursor { region, next: 0 });
            return Some(Event::Enter(owner, number));
        }
        self.frames.pop();
        self.cursor = Some(outer);
        Some(Event::End(owner))
    }
}

impl Module {
    /// Every instruction of a region and of those nested in it, in order.
    pub fn walk(&self, region: Region) -> impl Iterator<Item = InstId> {
        let mut walker = Walker::new(region);
        std::iter::from_fn(move || walker.next_inst(self))
    }
}

/// The roots and all that they call: in the module's order, except that each comes after those that it calls.
pub fn callees_first(module: &Module, roots: &[FunctionId]) -> Vec<FunctionId> {
    let mut callees = IdVec::<FunctionId, Option<Vec<FunctionId>>>::filled(None, module.functions.len());
    let mut stack = roots.to_vec();
    while let Some(function) = stack.pop() {
        if callees[function].is_none() {
            let calls = module.walk(module.functions[function].body).filter(|&id| module[id].op == Op::Call);
            stack.extend(&*callees[function].insert(calls.map(|id| module[id].callee()).collect()));
        }
    }
    let (mut order, mut open) = (Vec::new(), Vec::new());
    for function in module.functions.ids() {
        open.extend(callees[function].take().map(|calls| (function, calls.into_iter())));
        while let Some((function, calls)) = open.last_mut() {
            match calls.next() {
                Some(callee) => open.extend(callees[callee].take().map(|calls| (callee, calls.into_iter()))),
                None => {
                    order.push(*function);
                    open.pop();
                }
            }
        }
    }
    order
}
