//! What the rows of the static tables hold.

use shadewright_ir::{
    Builtin, Effect, Flags, Format, Image, IoFlags, Length, Major, Modes, Op, Primitive, Space, Type, TypeKind, Types,
};

use super::tables::{ExtensionId, LayoutRowId, Run, Text};
use super::{GateId, Keyword, Overloads, TypeId, VariableId};

/// One thing that a name can stand for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Word(GateId, Word),
    Variable(GateId, VariableId),
    Function(Overloads),
    Layout(GateId, LayoutRowId),
    Extension(ExtensionId),
}

/// What a word is to the parser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Word {
    #[default]
    Identifier,
    Keyword(Keyword),
    Type(TypeId),
    Reserved,
}

/// A type that needs no module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinType {
    /// One that is encoded in its own bits.
    Plain(Type),
    Array(u8, Type),
    Image(Image),
    SampledImage(Image),
}

impl BuiltinType {
    /// What an argument is to a signature, which takes an image of any format.
    #[inline]
    pub(crate) fn of(ty: Type, types: &Types) -> BuiltinType {
        if ty.is_numeric() {
            return Self::Plain(ty);
        }
        match types.kind(ty) {
            TypeKind::Image(image) => Self::Image(Image { format: None, ..image }),
            TypeKind::SampledImage(image) => Self::SampledImage(image),
            TypeKind::Array { element, length: Length::Fixed(length @ ..=255) } => Self::Array(length as u8, element),
            _ => Self::Plain(ty),
        }
    }

    #[inline]
    pub(crate) fn intern(self, types: &mut Types) -> Type {
        match self {
            Self::Plain(ty) => ty,
            Self::Array(length, element) => types.array(element, Length::Fixed(length.into())),
            Self::Image(image) => types.intern(TypeKind::Image(image)),
            Self::SampledImage(image) => types.intern(TypeKind::SampledImage(image)),
        }
    }
}

/// One signature of a built-in function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overload {
    pub(crate) gate: GateId,
    pub(crate) result: TypeId,
    pub(super) params: Run,
    pub(super) action: u16,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Param {
    pub(crate) role: Role,
    pub(crate) ty: TypeId,
}

/// What a built-in function does with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    In,
    /// A scalar that stands for a vector of the result's type.
    Splat,
    Constant,
    /// A constant power of two.
    Cluster,
    /// The variable itself, never a copy.
    Place,
    /// Receives the operation's second result or, if it has but one, that.
    Out,
    /// Receives the operation's first result.
    OutLow,
    // The optional operands of an image operation.
    Compare,
    Component,
    Bias,
    Lod,
    Gradient,
    Offset,
    Offsets,
    Sample,
    MinLod,
}

impl Role {
    pub(crate) fn is_out(self) -> bool {
        matches!(self, Self::Out | Self::OutLow)
    }
}

/// What a call of a built-in function becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// The operation on the arguments as they are, with this immediate.
    Op(Op, u8),
    /// `mix` by a `bool`.
    Pick,
    Image(Op),
    /// Sampling with a projective coordinate.
    Project,
    Interpolate(Op),
    /// On a variable or on a texel.
    Atomic(Op),
    /// `barrier()`, whose meaning depends on the stage.
    Barrier,
    SubgroupBarrier,
    /// A memory barrier of this scope, for these kinds of memory.
    Fence(u32, u32),
    ScopedBarrier(Op),
    /// The argument is the stream.
    Stream(Op),
    EmitMeshTasks,
    /// The last argument is the location of a variable in this space.
    WithRayData(Op, Space),
    Ballot64,
    Clock(u32),
    Printf,
    /// `ftransform()`.
    FixedTransform,
    /// Zero, as GLSL has defined it since 4.40 and drivers did before.
    Noise,
}

impl Action {
    /// Whether it may change a variable, or when another invocation's change to one is seen.
    pub(crate) fn has_effects(self) -> bool {
        match self {
            Self::Op(op, _) | Self::Image(op) => op.effect() == Effect::Writes,
            Self::Pick | Self::Project | Self::Interpolate(_) | Self::Ballot64 | Self::Clock(_) => false,
            Self::FixedTransform | Self::Noise => false,
            _ => true,
        }
    }
}

/// A built-in variable, constant or block, or a member of such a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    /// Empty for a block with no instance name.
    pub(crate) name: Text,
    pub(crate) gate: GateId,
    pub(crate) space: Space,
    pub(crate) ty: TypeId,
    /// Of an array; zero if it is not stated.
    pub(crate) length: Option<u8>,
    pub(crate) precision: Flags,
    pub(crate) io: IoFlags,
    pub(crate) source: Source,
}

/// Where a built-in variable's value comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Builtin(Builtin),
    /// The first two components of a built-in, as a `uint64_t`.
    Low64(Builtin),
    Transposed(Builtin),
    Constant([i32; 3]),
    WorkgroupSize,
    /// The name and members of a block or, for a uniform, of a struct.
    Block(Text, Run),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LayoutRow {
    pub(crate) sites: Sites,
    pub(crate) takes_value: bool,
    pub(crate) key: LayoutKey,
}

bitflags::bitflags! {
    /// What a layout qualifier can stand on.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Sites: u32 {
        const IN = 1 << 0;
        const OUT = 1 << 1;
        const IN_BLOCK = 1 << 2;
        const OUT_BLOCK = 1 << 3;
        const IN_MEMBER = 1 << 4;
        const OUT_MEMBER = 1 << 5;
        /// `layout(...) in;`
        const IN_DEFAULT = 1 << 6;
        const OUT_DEFAULT = 1 << 7;
        const UNIFORM_BLOCK = 1 << 8;
        const STORAGE_BLOCK = 1 << 9;
        const SHARED_BLOCK = 1 << 10;
        const BUFFER_MEMBER = 1 << 11;
        const UNIFORM_DEFAULT = 1 << 12;
        const STORAGE_DEFAULT = 1 << 13;
        /// A uniform sampler, image or the like.
        const OPAQUE = 1 << 14;
        /// Any other uniform outside a block.
        const LOOSE = 1 << 15;
        const CONSTANT = 1 << 16;
        const RAY_DATA = 1 << 17;
        const PARAMETER = 1 << 18;
        const FRAG_COORD = 1 << 19;
        const FRAG_DEPTH = 1 << 20;
        /// `layout(...);`
        const BARE = 1 << 21;
        const COUNTER = 1 << 22;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayoutKey {
    Location,
    Component,
    Index,
    Set,
    Binding,
    Attachment,
    Offset,
    Align,
    ConstantId,
    PushConstant,
    ShaderRecord,
    Reference,
    ReferenceAlign,
    Packing(Packing),
    Major(Major),
    Format(Format),
    FeedbackBuffer,
    FeedbackOffset,
    FeedbackStride,
    Stream,
    OutputVertices,
    OutputPrimitives,
    Invocations,
    LocalSize(u8),
    LocalSizeId(u8),
    Primitive(Primitive),
    Mode(Modes),
    OriginUpperLeft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Std140,
    Std430,
    Scalar,
    Shared,
    Packed,
}
