//! Functions, and the constructs that structure their control flow.

use shadewright_base::{List, Span, Symbol, define_id};
use smallvec::SmallVec;

use crate::keywords::keywords;
use crate::{Const, Flags, InstId, Memory, Type};

define_id!(pub FunctionId);
define_id!(pub ConstructId);

/// Instructions in order of evaluation. The list lies in [`Module::regions`](crate::Module::regions).
pub type Region = List<InstId>;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Option<Symbol>,
    pub span: Span,
    pub params: Vec<Param>,
    pub result: Type,
    /// Those of the result.
    pub flags: Flags,
    /// Running off its end returns; if there is a result, it is undefined.
    pub body: Region,
}

impl Function {
    pub fn new(name: Option<Symbol>, span: Span, result: Type) -> Self {
        Self { name, span, params: Vec::new(), result, flags: Flags::empty(), body: Region::EMPTY }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// An [`Op::Param`](crate::Op::Param), in no region. It has the type, name and flags.
    pub inst: InstId,
    pub passing: Passing,
    /// Of an image.
    pub memory: Memory,
}

keywords! {
    pub enum Passing {
        Value = "value",
        /// The argument is a place in any address space. The parameter points to a copy in `Space::Function`,
        /// which is written to the place when the call returns, from left to right.
        Out = "out",
        /// As `Out`, but the copy starts with what the place holds when the call is made.
        InOut = "inout",
        /// The parameter is the argument's own pointer. Handles, structs that hold them, ray queries (from either of their spaces) and whole
        /// local variables are passed so.
        Pointer = "pointer",
    }
}

/// The regions of an `if`, `loop`, `switch` or `block`. See those operations for how many there are.
#[derive(Clone, Debug, Default)]
pub struct Construct {
    pub regions: SmallVec<[Region; 4]>,
    /// The labels of a switch, in order of their regions. Each region has at least one.
    pub cases: Vec<Case>,
    pub hints: Vec<(Hint, u32)>,
}

impl Construct {
    pub const THEN: usize = 0;
    pub const ELSE: usize = 1;
    pub const INIT: usize = 0;
    pub const TEST: usize = 1;
    pub const BODY: usize = 2;
    pub const CONTINUING: usize = 3;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// `None` is the default.
    pub value: Option<Const>,
    pub region: u32,
}

keywords! {
    /// Advice on a branch or loop. Those from `DependencyLength` on come with a count; the others with zero.
    pub enum Hint {
        Flatten = "flatten", DontFlatten = "dont_flatten", Unroll = "unroll", DontUnroll = "dont_unroll",
        DependencyInfinite = "dependency_infinite", DependencyLength = "dependency_length",
        MinIterations = "min_iterations", MaxIterations = "max_iterations", IterationMultiple = "iteration_multiple",
        PeelCount = "peel_count", PartialCount = "partial_count",
    }
}

impl Hint {
    pub fn has_count(self) -> bool {
        self >= Self::DependencyLength
    }

    /// Whether one construct cannot have both.
    pub fn excludes(self, other: Hint) -> bool {
        use Hint::*;
        self == other
            || matches!(
                (self.min(other), self.max(other)),
                (Flatten, DontFlatten)
                    | (Unroll, DontUnroll)
                    | (DontUnroll, PeelCount | PartialCount)
                    | (DependencyInfinite, DependencyLength)
            )
    }

    pub fn is_for_loops(self) -> bool {
        self >= Self::Unroll
    }
}
