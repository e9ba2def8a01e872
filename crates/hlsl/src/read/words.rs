//! What HLSL's own words mean. Each symbol is looked up once.

use shadewright_base::{IdVec, Interner, Symbol};
use shadewright_front::syntax::ControlWord;
use shadewright_ir::{Dim, Primitive, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Identifier,
    Control(ControlWord),
    Keyword(Keyword),
    Modifier(Modifiers),
    Type(TypeWord),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Struct,
    Enum,
    Typedef,
    Using,
    Namespace,
    Template,
    Typename,
    Operator,
    This,
    SizeOf,
    StaticAssert,
    ConstantBuffer,
    TextureBuffer,
    Discard,
    True,
    False,
    /// A word of C++ that HLSL sets aside.
    Reserved,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Modifiers: u32 {
        const CONST = 1 << 0;
        const STATIC = 1 << 1;
        const UNIFORM = 1 << 2;
        const EXTERN = 1 << 3;
        const GROUPSHARED = 1 << 4;
        const IN = 1 << 5;
        const OUT = 1 << 6;
        const ROW_MAJOR = 1 << 7;
        const COLUMN_MAJOR = 1 << 8;
        const UNSIGNED = 1 << 9;
        const SNORM = 1 << 10;
        const UNORM = 1 << 11;
        const NOINTERPOLATION = 1 << 12;
        const NOPERSPECTIVE = 1 << 13;
        const CENTROID = 1 << 14;
        const EXPORT = 1 << 15;
        /// A word that changes nothing, such as `inline`.
        const HINT = 1 << 16;
        // From here on, the words are also good names.
        const LINEAR = 1 << 17;
        const SAMPLE = 1 << 18;
        const CENTER = 1 << 19;
        const PRECISE = 1 << 20;
        const GLOBALLYCOHERENT = 1 << 21;
        const POINT = 1 << 22;
        const LINE = 1 << 23;
        const TRIANGLE = 1 << 24;
        const LINEADJ = 1 << 25;
        const TRIANGLEADJ = 1 << 26;
        const VERTICES = 1 << 27;
        const INDICES = 1 << 28;
        const PRIMITIVES = 1 << 29;
        const PAYLOAD = 1 << 30;
    }
}

impl Modifiers {
    pub(super) const INTERPOLATION: Self =
        Self::NOINTERPOLATION.union(Self::NOPERSPECTIVE).union(Self::CENTROID).union(Self::LINEAR).union(Self::SAMPLE);
    pub(super) const INPUT_PRIMITIVES: Self =
        Self::POINT.union(Self::LINE).union(Self::TRIANGLE).union(Self::LINEADJ).union(Self::TRIANGLEADJ);
    pub(super) const MESH_OUTPUTS: Self = Self::VERTICES.union(Self::INDICES).union(Self::PRIMITIVES);

    pub(super) fn is_reserved(self) -> bool {
        self.bits() < Self::LINEAR.bits()
    }

    /// The first of them, as it is written.
    pub(super) fn word(self) -> String {
        self.iter_names().next().map_or(String::new(), |(name, _)| name.to_ascii_lowercase())
    }
}

/// What numbers are made of. Within the integers and within the floats, a later one wins in arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Base {
    Bool,
    /// An integer with no suffix. It is a constant of 64 bits until it meets a type.
    LiteralInt,
    MinInt,
    MinUint,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    LiteralFloat,
    MinFloat,
    F16,
    /// `half` without 16-bit types: a `float` that overloads can tell from one.
    Half,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Scalar,
    Vector(u8),
    /// Rows and columns.
    Matrix(u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Access {
    Read,
    Write,
    /// A rasterizer-ordered view.
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TextureKind {
    pub(super) dim: Dim,
    pub(super) arrayed: bool,
    pub(super) multisampled: bool,
    pub(super) access: Access,
    /// Whether it is a `vk::SampledTexture…`, with a sampler of its own.
    pub(super) is_combined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum BufferKind {
    Structured(Access),
    Bytes(Access),
    Append,
    Consume,
    Constant,
    Texture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TypeWord {
    Void,
    String,
    Numeric(Base, Shape),
    Vector,
    Matrix,
    Texture(TextureKind),
    Buffer(BufferKind),
    Sampler { comparison: bool },
    Scene,
    RayQuery,
    RayDesc,
    TriangleAttributes,
    Patch { is_output: bool },
    Stream(Primitive),
    Pointer,
    Unsupported(Unsupported),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unsupported {
    Effects,
    WorkGraphs,
    InlineSpirv,
    Feedback,
}

impl Unsupported {
    pub(super) fn message(self, name: &str) -> String {
        let what = match self {
            Self::Effects => "effects and Direct3D 9's samplers",
            Self::WorkGraphs => "work graphs",
            Self::InlineSpirv => "inline SPIR-V",
            Self::Feedback => "sampler feedback",
        };
        format!("`{name}` belongs to {what}, which is not supported")
    }
}

impl TypeWord {
    pub(super) fn takes_arguments(self) -> bool {
        use TypeWord::*;
        !matches!(self, Void | String | Numeric(..) | Sampler { .. } | Scene | RayDesc | TriangleAttributes)
    }

    /// Whether only `vk::` has it.
    pub(super) fn is_vulkan(self) -> bool {
        match self {
            Self::Texture(kind) => kind.is_combined,
            other => matches!(other, Self::Pointer | Self::Unsupported(Unsupported::InlineSpirv)),
        }
    }

    /// Whether nothing else may have its name.
    pub(super) fn is_reserved(self) -> bool {
        matches!(self, Self::Void | Self::String)
            || matches!(self, Self::Numeric(Base::Bool | Base::I32 | Base::Half | Base::F32 | Base::F64, Shape::Scalar))
    }
}

pub(super) struct Words(IdVec<Symbol, Option<Word>>);

impl Words {
    pub(super) fn new(symbols: usize) -> Self {
        Self(IdVec::filled(None, symbols))
    }

    #[inline]
    pub(super) fn word(&mut self, symbol: Symbol, names: &Interner) -> Word {
        *self.0.entry(symbol).get_or_insert_with(|| classify(&names[symbol]))
    }
}

fn classify(text: &str) -> Word {
    use ControlWord as C;
    use Keyword as K;
    use Modifiers as M;
    let (control, keyword, modifier) = (Word::Control, Word::Keyword, Word::Modifier);
    match text {
        "if" => control(C::If),
        "else" => control(C::Else),
        "switch" => control(C::Switch),
        "case" => control(C::Case),
        "default" => control(C::Default),
        "for" => control(C::For),
        "while" => control(C::While),
        "do" => control(C::Do),
        "break" => control(C::Break),
        "continue" => control(C::Continue),
        "return" => control(C::Return),
        "struct" | "class" | "interface" => keyword(K::Struct),
        "enum" => keyword(K::Enum),
        "typedef" => keyword(K::Typedef),
        "using" => keyword(K::Using),
        "namespace" => keyword(K::Namespace),
        "template" => keyword(K::Template),
        "typename" => keyword(K::Typename),
        "operator" => keyword(K::Operator),
        "this" => keyword(K::This),
        "sizeof" => keyword(K::SizeOf),
        "_Static_assert" | "static_assert" => keyword(K::StaticAssert),
        "cbuffer" => keyword(K::ConstantBuffer),
        "tbuffer" => keyword(K::TextureBuffer),
        "discard" => keyword(K::Discard),
        "true" => keyword(K::True),
        "false" => keyword(K::False),
        "auto" | "catch" | "char" | "const_cast" | "delete" | "dynamic_cast" | "explicit" | "friend" | "goto"
        | "long" | "mutable" | "new" | "private" | "protected" | "public" | "reinterpret_cast" | "short" | "signed"
        | "static_cast" | "throw" | "try" | "union" | "virtual" => keyword(K::Reserved),
        "const" => modifier(M::CONST),
        "static" => modifier(M::STATIC),
        "uniform" => modifier(M::UNIFORM),
        "extern" => modifier(M::EXTERN),
        "groupshared" => modifier(M::GROUPSHARED),
        "in" => modifier(M::IN),
        "out" => modifier(M::OUT),
        "inout" => modifier(M::IN | M::OUT),
        "row_major" => modifier(M::ROW_MAJOR),
        "column_major" => modifier(M::COLUMN_MAJOR),
        "unsigned" => modifier(M::UNSIGNED),
        "snorm" => modifier(M::SNORM),
        "unorm" => modifier(M::UNORM),
        "nointerpolation" => modifier(M::NOINTERPOLATION),
        "noperspective" => modifier(M::NOPERSPECTIVE),
        "centroid" => modifier(M::CENTROID),
        "export" => modifier(M::EXPORT),
        "inline" | "volatile" | "shared" => modifier(M::HINT),
        "linear" => modifier(M::LINEAR),
        "sample" => modifier(M::SAMPLE),
        "center" => modifier(M::CENTER),
        "precise" => modifier(M::PRECISE),
        "globallycoherent" | "reordercoherent" => modifier(M::GLOBALLYCOHERENT),
        "point" => modifier(M::POINT),
        "line" => modifier(M::LINE),
        "triangle" => modifier(M::TRIANGLE),
        "lineadj" => modifier(M::LINEADJ),
        "triangleadj" => modifier(M::TRIANGLEADJ),
        "vertices" => modifier(M::VERTICES),
        "indices" => modifier(M::INDICES),
        "primitives" => modifier(M::PRIMITIVES),
        "payload" => modifier(M::PAYLOAD),
        _ => named_type(text).or_else(|| numeric(text)).or_else(|| resource(text)).map_or(Word::Identifier, Word::Type),
    }
}

fn named_type(text: &str) -> Option<TypeWord> {
    use TypeWord::*;
    Some(match text {
        "void" => Void,
        "string" => String,
        "vector" => Vector,
        "matrix" => Matrix,
        "uint8_t4_packed" | "int8_t4_packed" | "RAY_FLAG" | "COMMITTED_STATUS" | "CANDIDATE_TYPE" => {
            Numeric(Base::U32, Shape::Scalar)
        }
        "SamplerState" | "sampler" => Sampler { comparison: false },
        "SamplerComparisonState" => Sampler { comparison: true },
        "AppendStructuredBuffer" => Buffer(BufferKind::Append),
        "ConsumeStructuredBuffer" => Buffer(BufferKind::Consume),
        "ConstantBuffer" => Buffer(BufferKind::Constant),
        "TextureBuffer" => Buffer(BufferKind::Texture),
        "RaytracingAccelerationStructure" => Scene,
        "RayQuery" => RayQuery,
        "RayDesc" => RayDesc,
        "BuiltInTriangleIntersectionAttributes" => TriangleAttributes,
        "InputPatch" => Patch { is_output: false },
        "OutputPatch" => Patch { is_output: true },
        "PointStream" => Stream(Primitive::Points),
        "LineStream" => Stream(Primitive::LineStrip),
        "TriangleStream" => Stream(Primitive::TriangleStrip),
        "BufferPointer" => Pointer,
        "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" | "BlendState" | "DepthStencilState"
        | "RasterizerState" => Unsupported(self::Unsupported::Effects),
        "DispatchNodeInputRecord"
        | "RWDispatchNodeInputRecord"
        | "GroupNodeInputRecords"
        | "RWGroupNodeInputRecords"
        | "ThreadNodeInputRecord"
        | "RWThreadNodeInputRecord"
        | "EmptyNodeInput"
        | "NodeOutput"
        | "NodeOutputArray"
        | "EmptyNodeOutput"
        | "EmptyNodeOutputArray"
        | "GroupNodeOutputRecords"
        | "ThreadNodeOutputRecords" => Unsupported(self::Unsupported::WorkGraphs),
        "SpirvType" | "SpirvOpaqueType" | "ext_type" | "ext_result_id" => Unsupported(self::Unsupported::InlineSpirv),
        "FeedbackTexture2D" | "FeedbackTexture2DArray" => Unsupported(self::Unsupported::Feedback),
        _ => return None,
    })
}

fn numeric(text: &str) -> Option<TypeWord> {
    let (stem, shape) = match text.as_bytes() {
        [stem @ .., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (stem, Shape::Matrix(rows - b'0', columns - b'0'))
        }
        [stem @ .., size @ b'1'..=b'4'] => (stem, Shape::Vector(size - b'0')),
        stem => (stem, Shape::Scalar),
    };
    let base = match stem {
        b"bool" => Base::Bool,
        b"int" | b"int32_t" => Base::I32,
        b"uint" | b"dword" | b"uint32_t" => Base::U32,
        b"half" => Base::Half,
        b"float" | b"float32_t" => Base::F32,
        b"double" | b"float64_t" => Base::F64,
        b"min16float" | b"min10float" => Base::MinFloat,
        b"min16int" | b"min12int" => Base::MinInt,
        b"min16uint" => Base::MinUint,
        b"float16_t" => Base::F16,
        b"int16_t" => Base::I16,
        b"uint16_t" => Base::U16,
        b"int64_t" => Base::I64,
        b"uint64_t" => Base::U64,
        _ => return None,
    };
    Some(TypeWord::Numeric(base, shape))
}

fn resource(text: &str) -> Option<TypeWord> {
    let prefixes = [("RW", Access::Write), ("RasterizerOrdered", Access::Ordered), ("Sampled", Access::Read)];
    let prefixed = prefixes.into_iter().find_map(|(prefix, access)| Some((text.strip_prefix(prefix)?, access)));
    let (stem, access) = prefixed.unwrap_or((text, Access::Read));
    let (is_combined, is_plain) = (prefixed.is_some() && access == Access::Read, prefixed.is_none());
    let (dim, arrayed, multisampled) = match stem {
        "StructuredBuffer" if !is_combined => return Some(TypeWord::Buffer(BufferKind::Structured(access))),
        "ByteAddressBuffer" if !is_combined => return Some(TypeWord::Buffer(BufferKind::Bytes(access))),
        "Buffer" if !is_combined => (Dim::Buffer, false, false),
        "Texture1D" => (Dim::D1, false, false),
        "Texture1DArray" => (Dim::D1, true, false),
        "Texture2D" => (Dim::D2, false, false),
        "Texture2DArray" => (Dim::D2, true, false),
        "Texture2DMS" => (Dim::D2, false, true),
        "Texture2DMSArray" => (Dim::D2, true, true),
        "Texture3D" => (Dim::D3, false, false),
        "TextureCube" if access == Access::Read => (Dim::Cube, false, false),
        "TextureCubeArray" if access == Access::Read => (Dim::Cube, true, false),
        "TextureCUBE" if is_combined => (Dim::Cube, false, false),
        "TextureCUBEArray" if is_combined => (Dim::Cube, true, false),
        "SubpassInput" if is_plain => (Dim::Subpass, false, false),
        "SubpassInputMS" if is_plain => (Dim::Subpass, false, true),
        _ => return None,
    };
    Some(TypeWord::Texture(TextureKind { dim, arrayed, multisampled, access, is_combined }))
}

/// The stage that `[shader]` or `#pragma shader_stage` names, in any case.
pub(super) fn stage_named(name: &str) -> Option<Stage> {
    Some(match name.to_ascii_lowercase().as_str() {
        "vertex" => Stage::Vertex,
        "hull" | "tesscontrol" => Stage::TessControl,
        "domain" | "tesseval" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "pixel" | "fragment" => Stage::Fragment,
        "compute" => Stage::Compute,
        "amplification" | "task" => Stage::Task,
        "mesh" => Stage::Mesh,
        "raygeneration" => Stage::RayGeneration,
        "intersection" => Stage::Intersection,
        "anyhit" => Stage::AnyHit,
        "closesthit" => Stage::ClosestHit,
        "miss" => Stage::Miss,
        "callable" => Stage::Callable,
        _ => return None,
    })
}

/// As in "a pixel shader".
pub(super) fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::TessControl => "hull",
        Stage::TessEvaluation => "domain",
        Stage::Fragment => "pixel",
        Stage::Task => "amplification",
        other => other.description(),
    }
}
