//! Whether control can reach the line that is being written, by the rules with which WGSL asks for a `return`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Block {
    If,
    Switch,
    Loop,
    Continuing,
}

#[derive(Debug)]
struct Frame {
    block: Block,
    is_entered: bool,
    /// Whether control goes on after it, by what has been written so far.
    is_left: bool,
    has_return: bool,
    /// Whether it has an `else` or a `default`.
    is_exhaustive: bool,
    /// Where its first line starts in the text.
    start: usize,
}

#[derive(Debug, Default)]
pub(super) struct Flow {
    frames: Vec<Frame>,
    has_ended: bool,
}

impl Flow {
    pub(super) fn is_reachable(&self) -> bool {
        !self.has_ended
    }

    pub(super) fn innermost(&self) -> Option<Block> {
        self.frames.last().map(|frame| frame.block)
    }

    pub(super) fn is_inside(&self, block: Block) -> bool {
        self.frames.iter().any(|frame| frame.block == block)
    }

    pub(super) fn is_exhaustive(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.is_exhaustive)
    }

    pub(super) fn open(&mut self, block: Block, start: usize) {
        let is_entered = block == Block::Continuing || self.is_reachable();
        self.frames.push(Frame { block, is_entered, is_left: false, has_return: false, is_exhaustive: false, start });
        self.has_ended = !is_entered || block == Block::Switch;
    }

    /// Ends one branch of an `if` or `switch`, and starts the next.
    pub(super) fn branch(&mut self, is_default: bool) {
        if let Some(frame) = self.frames.last_mut() {
            frame.is_left |= !self.has_ended;
            frame.is_exhaustive |= is_default;
            self.has_ended = !frame.is_entered;
        }
    }

    /// Notes a `break` that may not be taken.
    pub(super) fn may_break(&mut self) {
        if let Some(frame) = self.frames.iter_mut().rev().find(|it| matches!(it.block, Block::Loop | Block::Switch)) {
            frame.is_left |= !self.has_ended;
        }
    }

    pub(super) fn end(&mut self, returns: bool) {
        if let Some(frame) = self.frames.last_mut() {
            frame.has_return |= returns && !self.has_ended;
        }
        self.has_ended = true;
    }

    /// Ends a block. If it is a loop with no way out, which WGSL forbids, the result is where its first line starts.
    pub(super) fn close(&mut self) -> Option<usize> {
        let frame = self.frames.pop()?;
        let is_endless = frame.block == Block::Loop && !frame.is_left && !frame.has_return;
        let goes_on = match frame.block {
            Block::Loop => frame.is_left || is_endless,
            _ => frame.is_left || !self.has_ended || !frame.is_exhaustive,
        };
        self.has_ended = !(frame.is_entered && goes_on);
        self.frames.last_mut().into_iter().for_each(|outer| outer.has_return |= frame.has_return);
        (is_endless && frame.is_entered).then_some(frame.start)
    }
}
