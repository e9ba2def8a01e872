//! Instructions, and the values that are their operands.

use shadewright_base::{Id, List, Span, Symbol, define_id};

use crate::{Const, ConstructId, CounterOp, FunctionId, GlobalId, ImageOperands, Op, Type};

define_id!(pub InstId);

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub flags: Flags,
    /// The type of the result; [`Type::VOID`] if there is none.
    pub ty: Type,
    /// Its meaning is in the operation's row. See [`Immediate`](crate::Immediate).
    pub immediate: u32,
    pub operands: List<Value>,
}

const _: () = assert!(size_of::<Inst>() <= 24);

impl Inst {
    /// The construct that this instruction owns or leaves.
    #[inline]
    pub fn construct(&self) -> ConstructId {
        ConstructId::from_index(self.immediate as usize)
    }

    #[inline]
    pub fn callee(&self) -> FunctionId {
        FunctionId::from_index(self.immediate as usize)
    }

    #[inline]
    pub fn swizzle(&self) -> Swizzle {
        Swizzle(self.immediate)
    }

    #[inline]
    pub fn image_operands(&self) -> ImageOperands {
        ImageOperands::from_bits_retain(self.immediate)
    }

    pub fn counter_op(&self) -> CounterOp {
        CounterOp::ALL[self.immediate as usize]
    }

    pub fn text(&self) -> Symbol {
        Symbol::from_index(self.immediate as usize)
    }
}

/// Where an instruction came from, and what the user called its result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub span: Span,
    pub name: Option<Symbol>,
}

bitflags::bitflags! {
    /// Qualities of a value, variable, member or function result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const LOWP = 1 << 0;
        const MEDIUMP = 1 << 1;
        const HIGHP = 1 << 2;
        /// It is computed as written, and so is all that feeds it. Readers mark only what the source marks.
        const PRECISE = 1 << 3;
        /// It may differ between invocations, and so may what is reached through it. Readers mark only the origin.
        const NON_UNIFORM = 1 << 4;
        /// The instruction is in the module's prelude.
        const PRELUDE = 1 << 5;
        /// A specialization constant to which the source gave no default, so that the host must set it.
        const REQUIRED = 1 << 10;
        /// A specialization constant whose source states no id, so that WebGPU's hosts set it by its name.
        const UNNUMBERED = 1 << 11;
        /// A texture, or a lookup in one, that was WGSL's `texture_external`. To other targets it is a plain one.
        const EXTERNAL = 1 << 12;
        /// The operation has WGSL's result where it would have none. An integer `div` by zero, or one that overflows,
        /// gives the first operand, and such a `rem` zero. A shift takes its count modulo the width. `convert` from a
        /// float to an integer saturates. `extract_bits` and `insert_bits` clamp their range to the width. `clamp` is
        /// `min(max(x, low), high)`, even if the bounds are crossed.
        const TOTAL = 1 << 13;
        /// An `access`, `index`, `fetch` or `image_read` stays inside its object, whatever its indices, coordinate,
        /// level and sample are.
        const CHECKED = 1 << 14;
        /// A global in `Space::Workgroup` starts at zero.
        const ZEROED = 1 << 15;
    }
}

impl Flags {
    #[inline]
    pub fn precision(self) -> Flags {
        self & (Self::LOWP | Self::MEDIUMP | Self::HIGHP)
    }

    /// Whether fewer than 32 bits will do.
    #[inline]
    pub fn is_relaxed(self) -> bool {
        self.intersects(Self::LOWP | Self::MEDIUMP)
    }
}

/// An operand, in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(InstId),
    Const(Const),
    /// A pointer to the variable.
    Global(GlobalId),
}

impl Value {
    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = (self.0 >> 2) as usize;
        match self.0 & 3 {
            0 => ValueKind::Inst(InstId::from_index(index)),
            1 => ValueKind::Const(Const::from_index(index)),
            _ => ValueKind::Global(GlobalId::from_index(index)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        if let ValueKind::Inst(id) = self.kind() { Some(id) } else { None }
    }

    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        if let ValueKind::Global(id) = self.kind() { Some(id) } else { None }
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Value {
        Value((id.index() as u32) << 2)
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(id: Const) -> Value {
        Value((id.index() as u32) << 2 | 1)
    }
}

impl From<GlobalId> for Value {
    #[inline]
    fn from(id: GlobalId) -> Value {
        Value((id.index() as u32) << 2 | 2)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

/// Up to four components of a vector: two bits each, with their count above them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle(pub u32);

impl Swizzle {
    pub const EMPTY: Swizzle = Swizzle(0);

    #[inline]
    pub fn len(self) -> u32 {
        self.0 >> 8
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn get(self, position: u32) -> u32 {
        self.0 >> (2 * position) & 3
    }

    #[inline]
    pub fn with(self, component: u32) -> Swizzle {
        Swizzle((self.0 | component << (2 * self.len())) + (1 << 8))
    }

    #[inline]
    pub fn components(self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(move |position| self.get(position))
    }

    /// Whether it is the whole of a vector of `size` components, in order.
    pub fn is_identity(self, size: u32) -> bool {
        self == (0..size).collect()
    }

    pub fn has_repeats(self) -> bool {
        self.components().fold(0u32, |seen, component| seen | 1 << component).count_ones() != self.len()
    }
}

impl FromIterator<u32> for Swizzle {
    fn from_iter<I: IntoIterator<Item = u32>>(components: I) -> Swizzle {
        components.into_iter().fold(Swizzle::EMPTY, Swizzle::with)
    }
}
