//! The one intermediate representation between every reader and every writer.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! # The rules
//!
//! - A [`Module`] owns everything, its names and source texts included. All of its instructions lie in one arena and
//!   keep their ids; a [`Region`] lists some in order of evaluation. An instruction that no region lists is dead.
//! - Every instruction has the same shape ([`Inst`]): an [`Op`], a type, operands and one immediate. An operation's row
//!   in the table says what those must be. Nothing converts implicitly.
//! - Control flow is structured, and there are no phis. [`Op::If`], [`Op::Loop`], [`Op::Switch`] and [`Op::Block`] each
//!   own a [`Construct`]. Nothing follows a terminator in its region.
//! - A value is visible later in its region and in the regions nested there; those of a loop's init and test
//!   throughout the rest of the loop; those of its body in continuing, unless a `continue` can skip them. All else goes
//!   through a variable.
//! - [`Module::prelude`] holds the instructions that every function sees: specialization constants, what is computed
//!   from them, and named constants. An array's length may be one of them.
//! - A place is a pointer: a variable, and [`Op::Access`] into it. Pointers are never stored, selected or returned.
//!   A reader whose language does that with resources makes an [`Op::Alias`], and legalization removes them all.
//! - Types carry no offsets. A buffer's [`Layout`] belongs to its [`Global`] or [`Reference`], and loads yield plain
//!   values, so one struct can serve in several buffers and as a local.
//! - Stage inputs and outputs are globals. An [`EntryPoint`] is a function with no parameters and no result.
//! - Operations have their weakest meaning: dividing by zero, say, gives an undefined value.
//! - No function calls itself, even by way of others.

mod builder;
mod constant;
mod entry;
pub mod eval;
mod function;
mod global;
mod image;
mod inst;
mod keywords;
mod layout;
mod module;
mod op;
pub mod text;
mod types;
mod verbatim;
mod verify;
mod walk;

pub use builder::{Builder, OpenRegion};
pub use constant::{Const, ConstKind, Constants, Number};
pub use entry::{EntryPoint, FeedbackStride, Modes, Primitive, Stage};
pub use function::{Case, Construct, ConstructId, Function, FunctionId, Hint, Param, Passing, Region};
pub use global::{
    Ancestry, Builtin, CombinedSampler, Global, GlobalId, Io, IoFlags, Memory, Packing, Space, SplitSampler,
};
pub use image::{Dim, Format, Image, ImageOperands};
pub use inst::{Flags, Inst, InstId, Origin, Swizzle, Value, ValueKind};
pub use layout::{Layout, LayoutId, LayoutShape, Layouts, MemberLayout};
pub use module::{Language, Module};
pub use op::{Class, CounterOp, Effect, Immediate, Op, Pattern, RayProperty, Row, Rule, Scan, scope, semantics};
pub use types::{Length, Major, Member, Reference, ReferenceId, Scalar, Struct, StructId, Type, TypeKind, Types};
pub use verbatim::Verbatim;
pub use verify::{Stages, check_operation, verify, verify_input};
pub use walk::{Event, Walker, callees_first};
