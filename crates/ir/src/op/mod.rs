//! Operations: what a row of the table can say. The rows themselves are in [`table`].

pub mod scope;
pub mod semantics;
mod table;

pub use table::Op;

use crate::keywords::keywords;
use crate::{Scalar, Type};

/// All that is known of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub effect: Effect,
    pub immediate: Immediate,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone. Such an operation folds.
    Pure,
    /// It makes a pointer, handle or name, and touches nothing.
    Refers,
    /// The result depends on memory or on the state of the invocation.
    Reads,
    /// The result depends on other invocations, so it must stay in its place in the control flow.
    Converges,
    Writes,
    /// It owns a construct.
    Controls,
    /// It ends its region.
    Terminates,
}

/// What an instruction's immediate holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// Always zero.
    None,
    Number,
    Swizzle,
    Function,
    /// The index of a construct: its own, or an enclosing one that it leaves.
    Construct,
    ImageOperands,
    Scan,
    RayProperty,
    CounterOp,
    /// The index of a symbol.
    Text,
}

/// The types of an operation's operands and result.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// They all follow from one type `T` of the class, which is that of the first operand whose pattern is `T` or
    /// `PointerToT` or, with no such operand, that of the result.
    Typed { class: Class, operands: &'static [Pattern], result: Pattern },
    /// The operation's comment states it, and the verifier has code for it.
    Special,
}

bitflags::bitflags! {
    /// A set of numeric types: those with one of the scalars and one of the shapes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Class: u8 {
        const BOOL = 1 << 0;
        const SIGNED = 1 << 1;
        const UNSIGNED = 1 << 2;
        const FLOAT = 1 << 3;
        const SCALAR = 1 << 4;
        const VECTOR = 1 << 5;
        const MATRIX = 1 << 6;
    }
}

impl Class {
    pub fn admits(self, ty: Type) -> bool {
        let scalar = match ty.component() {
            None => return false,
            Some(Scalar::Bool) => Self::BOOL,
            Some(scalar) if scalar.is_float() => Self::FLOAT,
            Some(scalar) if scalar.is_signed() => Self::SIGNED,
            Some(_) => Self::UNSIGNED,
        };
        let shape = if ty.is_scalar() { Self::SCALAR } else { Self::VECTOR };
        self.contains(scalar | if ty.is_matrix() { Self::MATRIX } else { shape })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    T,
    PointerToT,
    /// The scalar of `T`.
    Lane,
    /// `bool`, in the shape of `T`.
    Bools,
    /// Any integer, in the shape of `T`.
    Integers,
    /// `i32`, in the shape of `T`.
    I32s,
    /// A pair of two `T`.
    Twice,
    /// A pair of `T` and `I32s`.
    WithExponent,
    /// Any integer scalar.
    Integer,
    /// A `u32` that is a constant or in the prelude.
    Fixed,
    /// A pointer to anything, in an address space that suits the operation.
    Pointer,
    Is(Type),
}

keywords! {
    /// Over which invocations a subgroup operation combines values.
    pub enum Scan {
        Reduce = "reduce",
        Inclusive = "inclusive",
        Exclusive = "exclusive",
        /// Takes one more operand than its row says: the cluster's size, a `Fixed`.
        Clustered = "clustered",
    }
}

keywords! {
    /// What a ray query can be asked. Those from `Kind` on are asked of the candidate or the committed intersection.
    pub enum RayProperty {
        TMin = "t_min", Flags = "flags", WorldOrigin = "world_origin", WorldDirection = "world_direction",
        CandidateIsOpaque = "candidate_is_opaque",
        Kind = "kind", T = "t", InstanceCustomIndex = "instance_custom_index", InstanceId = "instance_id",
        RecordOffset = "record_offset", GeometryIndex = "geometry_index", PrimitiveIndex = "primitive_index",
        Barycentrics = "barycentrics", FrontFace = "front_face", ObjectOrigin = "object_origin",
        ObjectDirection = "object_direction", ObjectToWorld = "object_to_world", WorldToObject = "world_to_object",
        TriangleVertexPositions = "triangle_vertex_positions",
    }
}

impl RayProperty {
    pub fn is_of_intersection(self) -> bool {
        self >= Self::Kind
    }
}

keywords! {
    /// What is done to an atomic counter. Each gives the old value, but for `Decrement`, which gives the new one.
    pub enum CounterOp {
        Load = "load", Increment = "increment", Decrement = "decrement", Add = "add", Subtract = "subtract", Min = "min",
        Max = "max", And = "and", Or = "or", Xor = "xor", Exchange = "exchange",
        /// What to compare with, then the new value.
        CompareExchange = "compare_exchange",
    }
}

impl CounterOp {
    /// How many `u32` operands follow the counter.
    pub fn data_count(self) -> usize {
        match self {
            Self::Load | Self::Increment | Self::Decrement => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }
}

impl Op {
    #[inline]
    pub fn owns_construct(self) -> bool {
        self.effect() == Effect::Controls
    }

    /// Whether it is `ddx`, `ddy` or `fwidth`, of any fineness.
    #[inline]
    pub fn is_derivative(self) -> bool {
        (Op::Ddx..=Op::FwidthCoarse).contains(&self)
    }

    /// Whether it is an atomic operation on memory. That on OpenGL's counters is not.
    #[inline]
    pub fn is_atomic(self) -> bool {
        (Op::AtomicLoad..=Op::AtomicCompareExchange).contains(&self)
    }

    /// Whether it packs a vector of floats into a word, or unpacks one.
    #[inline]
    pub fn is_packing(self) -> bool {
        (Op::PackSnorm4x8..=Op::UnpackHalf2x16).contains(&self)
    }

    /// Whether it may stand in the prelude, with this result and first operand. These are the operations that a
    /// Vulkan driver evaluates when it specializes.
    pub fn is_specializable(self, result: Type, operand: Type) -> bool {
        use Op::*;
        let is_exact = |ty: Type| !ty.is_matrix() && ty.component().is_some_and(|scalar| !scalar.is_float());
        let is_float = |ty: Type| !ty.is_matrix() && ty.component().is_some_and(Scalar::is_float);
        match self {
            SpecConstant | Let | Construct | Splat | Extract | Insert | Swizzle => true,
            Select => !result.is_matrix() && result.is_numeric(),
            Convert => (is_exact(result) && is_exact(operand)) || (is_float(result) && is_float(operand)),
            Add | Sub | Mul | Div | Rem | Mod | Negate | BitNot | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight
            | Not | And | Or | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => is_exact(operand),
            _ => false,
        }
    }
}
