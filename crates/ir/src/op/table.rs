//! The table of operations: one row each, with its name, effect, immediate and type rule.
//!
//! An operation works on each lane by itself unless it says otherwise, and takes its signedness from its type.
//! Code asks for ranges of operations, so a new row goes among those of its kind.

use super::Pattern::*;
use super::{Class, Effect, Immediate, Pattern, Row, Rule};
use crate::{Scalar, Type};

const LANES: Class = Class::SCALAR.union(Class::VECTOR);
const BOOLS: Class = Class::BOOL.union(LANES);
const FLOATS: Class = Class::FLOAT.union(LANES);
const UNSIGNED: Class = Class::UNSIGNED.union(LANES);
const INTEGERS: Class = Class::SIGNED.union(UNSIGNED);
const SIGNED_OR_FLOATS: Class = Class::SIGNED.union(FLOATS);
const NUMBERS: Class = INTEGERS.union(FLOATS);
const BITS: Class = INTEGERS.union(BOOLS);
const ANY_LANES: Class = NUMBERS.union(BOOLS);
const ARITHMETIC: Class = NUMBERS.union(Class::MATRIX);
const FLOAT_COMPOSITE: Class = Class::FLOAT.union(Class::VECTOR).union(Class::MATRIX);
const FLOAT_VECTOR: Class = Class::FLOAT.union(Class::VECTOR);
const BOOL_VECTOR: Class = Class::BOOL.union(Class::VECTOR);
const INTEGER: Class = INTEGERS.difference(Class::VECTOR);
const NUMBER: Class = NUMBERS.difference(Class::VECTOR);
/// For rows that have no `T`.
const PLAIN: Class = Class::empty();

const VOID: Pattern = Is(Type::VOID);
const BOOL: Pattern = Is(Type::BOOL);
const I32: Pattern = Is(Type::I32);
const U32: Pattern = Is(Type::U32);
const F32: Pattern = Is(Type::F32);
const VEC2: Pattern = Is(Type::vector(Scalar::F32, 2));
const VEC3: Pattern = Is(Type::vector(Scalar::F32, 3));
const VEC4: Pattern = Is(Type::vector(Scalar::F32, 4));
const BALLOT: Pattern = Is(Type::vector(Scalar::U32, 4));
const SCENE: Pattern = Is(Type::ACCELERATION_STRUCTURE);

macro_rules! rule {
    (special) => { Rule::Special };
    (($class:ident: $($operand:expr),* => $result:expr)) => {
        Rule::Typed { class: $class, operands: &[$($operand),*], result: $result }
    };
}

macro_rules! immediate {
    () => {
        Immediate::None
    };
    ($kind:ident) => {
        Immediate::$kind
    };
}

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $effect:ident $([$immediate:ident])? = $rule:tt;)*) => {
        crate::keywords::keywords! {
            pub enum Op { $($(#[$doc])* $op = $name,)* }
        }

        impl Op {
            #[inline]
            pub fn effect(self) -> Effect {
                const EFFECTS: &[Effect] = &[$(Effect::$effect),*];
                EFFECTS[self as usize]
            }

            /// Built by code, not read from a static table, whose pointers the loader would have to fix at start-up.
            pub fn row(self) -> Row {
                match self {
                    $(Op::$op => Row {
                        name: $name, effect: Effect::$effect, immediate: immediate!($($immediate)?), rule: rule!($rule),
                    },)*
                }
            }
        }
    };
}

operations! {
    // Names and memory.
    /// A function's parameter. It is in no region.
    Param "param" Refers = special;
    /// A scalar that the host may set by the id in the immediate. The operand is its default, a constant. Prelude only.
    SpecConstant "spec_constant" Refers [Number] = special;
    /// Its operand, under a name or with other flags. If that is a constant, it is a bare one.
    Let "let" Refers = special;
    /// A pointer to a local variable. Each time that it runs, the variable takes the operand's value, if there is one.
    Var "var" Writes = special;
    /// A pointer, and one or more integer indices into what it points to. A struct's index is a constant.
    Access "access" Refers = special;
    Load "load" Reads = special;
    /// A pointer and a value. A swizzle that is not empty names the only components that are touched, in order.
    Store "store" Writes [Swizzle] = special;
    /// The pointer that a buffer reference stands for, in `Space::Physical`, or that an alias does.
    Deref "deref" Refers = special;
    /// A pointer to a resource, or to an element of an array of them, as an alias. The alias's own pointer type may
    /// differ in an image's format and depth, in whether a sampler compares, and in the space of a buffer.
    Alias "alias" Refers = special;
    /// A pointer to the `i32` counter of the storage block to which the operand points. No finished module has it.
    BufferCounter "buffer_counter" Refers = special;
    /// The bytes of an array of words, or of another view, as a pointer to a type. It takes an offset and perhaps a
    /// size, and the immediate is the index of a layout. Only the WGSL reader has it, and resolves it before it ends.
    View "view" Refers [Number] = special;
    /// The length, as a `u32`, of the runtime array that ends the block to which the operand points.
    ArrayLength "array_length" Reads = special;

    // Control flow.
    /// On a `bool`. Regions: then, else. If it has a type, a region that reaches its end does so with a `yield`.
    If "if" Controls [Construct] = special;
    /// Regions: init, test, body, continuing. The test is empty or ends in `yield` of whether to go on. Only the body
    /// may be left by `break`, `continue` or `return`.
    Loop "loop" Controls [Construct] = special;
    /// On an integer scalar, with a region for each group of labels. Running off a region's end leaves the switch.
    Switch "switch" Controls [Construct] = special;
    /// One region, which `break` can leave.
    Block "block" Controls [Construct] = special;
    Yield "yield" Terminates = special;
    /// Leaves an enclosing loop, switch or block.
    Break "break" Terminates [Construct] = special;
    Continue "continue" Terminates [Construct] = special;
    /// Ends a loop's continuing region, and leaves the loop if the operand is true.
    BreakIf "break_if" Terminates = (PLAIN: BOOL => VOID);
    /// Ends a region of a switch other than the last, and goes on with the next.
    Fallthrough "fallthrough" Terminates = (PLAIN: => VOID);
    Return "return" Terminates = special;
    Unreachable "unreachable" Terminates = (PLAIN: => VOID);
    /// GLSL's `discard`: the invocation ends, or goes on only as a helper.
    Discard "discard" Terminates = (PLAIN: => VOID);
    Terminate "terminate" Terminates = (PLAIN: => VOID);
    /// The invocation goes on as a helper.
    Demote "demote" Writes = (PLAIN: => VOID);
    /// The arguments suit each parameter's passing. An image argument may have a format that its parameter lacks.
    Call "call" Writes [Function] = special;

    // Composites and conversions.
    /// A vector from scalars and vectors that fill it exactly, or any other composite from its parts.
    Construct "construct" Pure = special;
    /// A vector or matrix with one scalar in every lane.
    Splat "splat" Pure = special;
    Extract "extract" Pure [Number] = special;
    /// A composite, and the new value of one part.
    Insert "insert" Pure [Number] = special;
    /// A part of a vector, matrix or array, by an integer operand.
    Index "index" Pure = special;
    /// Two to four components of a vector.
    Swizzle "swizzle" Pure [Swizzle] = special;
    /// A numeric value as another scalar type. Floats become integers toward zero; what is not zero is true.
    Convert "convert" Pure = special;
    /// The same bits as another type of the same total width: scalars and vectors of numbers, and references.
    /// The first component has the lowest bits.
    Bitcast "bitcast" Pure = special;
    /// A condition, the value if true, the value if false. A vector of conditions picks each lane; a scalar picks
    /// between two numeric values, references or aliases.
    Select "select" Pure = special;

    // Arithmetic. Integers wrap.
    Negate "negate" Pure = (ARITHMETIC: T => T);
    Add "add" Pure = (ARITHMETIC: T, T => T);
    Sub "sub" Pure = (ARITHMETIC: T, T => T);
    Mul "mul" Pure = (ARITHMETIC: T, T => T);
    Div "div" Pure = (ARITHMETIC: T, T => T);
    /// The remainder with the sign of the first operand.
    Rem "rem" Pure = (NUMBERS: T, T => T);
    /// The remainder with the sign of the second operand.
    Mod "mod" Pure = (NUMBERS: T, T => T);
    Scale "scale" Pure = (FLOAT_COMPOSITE: T, Lane => T);
    /// The product of linear algebra: two float matrices, or a matrix and a vector either way round.
    MatrixProduct "matrix_product" Pure = special;
    /// A column and a row.
    OuterProduct "outer_product" Pure = special;
    Transpose "transpose" Pure = special;
    Determinant "determinant" Pure = special;
    Inverse "inverse" Pure = special;
    /// The sum and the carry.
    AddCarry "add_carry" Pure = (UNSIGNED: T, T => Twice);
    SubBorrow "sub_borrow" Pure = (UNSIGNED: T, T => Twice);
    /// The low half of the product, and the high half.
    MulExtended "mul_extended" Pure = (INTEGERS: T, T => Twice);

    // Bits and logic.
    BitNot "bit_not" Pure = (INTEGERS: T => T);
    BitAnd "bit_and" Pure = (INTEGERS: T, T => T);
    BitOr "bit_or" Pure = (INTEGERS: T, T => T);
    BitXor "bit_xor" Pure = (INTEGERS: T, T => T);
    ShiftLeft "shift_left" Pure = (INTEGERS: T, Integers => T);
    ShiftRight "shift_right" Pure = (INTEGERS: T, Integers => T);
    /// A value, an offset and a count.
    ExtractBits "extract_bits" Pure = (INTEGERS: T, Integer, Integer => T);
    /// A base, what to insert, an offset and a count.
    InsertBits "insert_bits" Pure = (INTEGERS: T, T, Integer, Integer => T);
    ReverseBits "reverse_bits" Pure = (INTEGERS: T => T);
    CountBits "count_bits" Pure = (INTEGERS: T => I32s);
    /// -1 if no bit is set.
    FindLsb "find_lsb" Pure = (INTEGERS: T => I32s);
    /// For a negative number, the highest clear bit. -1 if there is none.
    FindMsb "find_msb" Pure = (INTEGERS: T => I32s);
    Not "not" Pure = (BOOLS: T => T);
    /// Both operands have been evaluated. Short-circuits are `if`s.
    And "and" Pure = (BOOLS: T, T => T);
    Or "or" Pure = (BOOLS: T, T => T);
    Any "any" Pure = (BOOL_VECTOR: T => BOOL);
    All "all" Pure = (BOOL_VECTOR: T => BOOL);

    // Comparisons. With a NaN, only `not_equal` and `different` are true.
    Equal "equal" Pure = (ANY_LANES: T, T => Bools);
    NotEqual "not_equal" Pure = (ANY_LANES: T, T => Bools);
    Less "less" Pure = (NUMBERS: T, T => Bools);
    LessEqual "less_equal" Pure = (NUMBERS: T, T => Bools);
    Greater "greater" Pure = (NUMBERS: T, T => Bools);
    GreaterEqual "greater_equal" Pure = (NUMBERS: T, T => Bools);
    /// Whether two composites of one type and a fixed size are equal in every scalar.
    Same "same" Pure = special;
    Different "different" Pure = special;
    IsNan "is_nan" Pure = (FLOATS: T => Bools);
    IsInf "is_inf" Pure = (FLOATS: T => Bools);

    // Mathematics, with the meanings and the order of operands of GLSL's functions.
    Abs "abs" Pure = (SIGNED_OR_FLOATS: T => T);
    Sign "sign" Pure = (SIGNED_OR_FLOATS: T => T);
    Min "min" Pure = (NUMBERS: T, T => T);
    Max "max" Pure = (NUMBERS: T, T => T);
    Clamp "clamp" Pure = (NUMBERS: T, T, T => T);
    Floor "floor" Pure = (FLOATS: T => T);
    Ceil "ceil" Pure = (FLOATS: T => T);
    Trunc "trunc" Pure = (FLOATS: T => T);
    /// A half may go either way.
    Round "round" Pure = (FLOATS: T => T);
    RoundEven "round_even" Pure = (FLOATS: T => T);
    Fract "fract" Pure = (FLOATS: T => T);
    /// The fraction and the whole part.
    Modf "modf" Pure = (FLOATS: T => Twice);
    Frexp "frexp" Pure = (FLOATS: T => WithExponent);
    Ldexp "ldexp" Pure = (FLOATS: T, Integers => T);
    Mix "mix" Pure = (FLOATS: T, T, T => T);
    Step "step" Pure = (FLOATS: T, T => T);
    SmoothStep "smooth_step" Pure = (FLOATS: T, T, T => T);
    Fma "fma" Pure = (FLOATS: T, T, T => T);
    Radians "radians" Pure = (FLOATS: T => T);
    Degrees "degrees" Pure = (FLOATS: T => T);
    Sin "sin" Pure = (FLOATS: T => T);
    Cos "cos" Pure = (FLOATS: T => T);
    Tan "tan" Pure = (FLOATS: T => T);
    Asin "asin" Pure = (FLOATS: T => T);
    Acos "acos" Pure = (FLOATS: T => T);
    Atan "atan" Pure = (FLOATS: T => T);
    /// y, then x.
    Atan2 "atan2" Pure = (FLOATS: T, T => T);
    Sinh "sinh" Pure = (FLOATS: T => T);
    Cosh "cosh" Pure = (FLOATS: T => T);
    Tanh "tanh" Pure = (FLOATS: T => T);
    Asinh "asinh" Pure = (FLOATS: T => T);
    Acosh "acosh" Pure = (FLOATS: T => T);
    Atanh "atanh" Pure = (FLOATS: T => T);
    Pow "pow" Pure = (FLOATS: T, T => T);
    Exp "exp" Pure = (FLOATS: T => T);
    Exp2 "exp2" Pure = (FLOATS: T => T);
    Log "log" Pure = (FLOATS: T => T);
    Log2 "log2" Pure = (FLOATS: T => T);
    Sqrt "sqrt" Pure = (FLOATS: T => T);
    InverseSqrt "inverse_sqrt" Pure = (FLOATS: T => T);
    Dot "dot" Pure = (FLOAT_VECTOR: T, T => Lane);
    /// Of two vectors of integers that differ at most in their signs, or of the four bytes of two 32-bit scalars. The
    /// result has at least 32 bits, and is signed if either is.
    IntegerDot "integer_dot" Pure = special;
    /// The same, added with saturation to a third operand.
    IntegerDotAdd "integer_dot_add" Pure = special;
    /// Of three components.
    Cross "cross" Pure = (FLOAT_VECTOR: T, T => T);
    Length "length" Pure = (FLOATS: T => Lane);
    Distance "distance" Pure = (FLOATS: T, T => Lane);
    Normalize "normalize" Pure = (FLOATS: T => T);
    FaceForward "face_forward" Pure = (FLOATS: T, T, T => T);
    Reflect "reflect" Pure = (FLOATS: T, T => T);
    Refract "refract" Pure = (FLOATS: T, T, Lane => T);
    PackSnorm4x8 "pack_snorm4x8" Pure = (PLAIN: VEC4 => U32);
    PackUnorm4x8 "pack_unorm4x8" Pure = (PLAIN: VEC4 => U32);
    PackSnorm2x16 "pack_snorm2x16" Pure = (PLAIN: VEC2 => U32);
    PackUnorm2x16 "pack_unorm2x16" Pure = (PLAIN: VEC2 => U32);
    PackHalf2x16 "pack_half2x16" Pure = (PLAIN: VEC2 => U32);
    UnpackSnorm4x8 "unpack_snorm4x8" Pure = (PLAIN: U32 => VEC4);
    UnpackUnorm4x8 "unpack_unorm4x8" Pure = (PLAIN: U32 => VEC4);
    UnpackSnorm2x16 "unpack_snorm2x16" Pure = (PLAIN: U32 => VEC2);
    UnpackUnorm2x16 "unpack_unorm2x16" Pure = (PLAIN: U32 => VEC2);
    UnpackHalf2x16 "unpack_half2x16" Pure = (PLAIN: U32 => VEC2);

    // Fragments.
    Ddx "ddx" Converges = (FLOATS: T => T);
    Ddy "ddy" Converges = (FLOATS: T => T);
    Fwidth "fwidth" Converges = (FLOATS: T => T);
    DdxFine "ddx_fine" Converges = (FLOATS: T => T);
    DdyFine "ddy_fine" Converges = (FLOATS: T => T);
    FwidthFine "fwidth_fine" Converges = (FLOATS: T => T);
    DdxCoarse "ddx_coarse" Converges = (FLOATS: T => T);
    DdyCoarse "ddy_coarse" Converges = (FLOATS: T => T);
    FwidthCoarse "fwidth_coarse" Converges = (FLOATS: T => T);
    InterpolateAtCentroid "interpolate_at_centroid" Reads = (FLOATS: PointerToT => T);
    InterpolateAtSample "interpolate_at_sample" Reads = (FLOATS: PointerToT, Integer => T);
    InterpolateAtOffset "interpolate_at_offset" Reads = (FLOATS: PointerToT, VEC2 => T);
    /// An input as one of the primitive's vertices gave it. No finished module has it.
    InputAtVertex "input_at_vertex" Reads = (NUMBERS: PointerToT, Integer => T);
    IsHelperInvocation "is_helper_invocation" Reads = (PLAIN: => BOOL);
    /// If the entry point has no interlock mode, it is ordered and by pixel.
    BeginInterlock "begin_interlock" Writes = (PLAIN: => VOID);
    EndInterlock "end_interlock" Writes = (PLAIN: => VOID);

    // Images. The first operand is a loaded handle and the second a coordinate of exactly the components needed. A
    // texel has four components, except that sampling with a comparison gives one, unless it is asked for
    // four, as by old GLSL's `shadow2D`: those are that one three times, and 1.
    /// An image and a sampler, as a sampled image, which may differ from the image in `depth`.
    Combine "combine" Refers = special;
    /// From a sampled image. With neither level nor gradient, the level comes from derivatives or, in a stage that
    /// has none, is zero.
    Sample "sample" Converges [ImageOperands] = special;
    Gather "gather" Reads [ImageOperands] = special;
    /// From an image that is not storage, with or without a sampler, at an integer coordinate.
    Fetch "fetch" Reads [ImageOperands] = special;
    /// From a storage image, or from a subpass input at the coordinate zero.
    ImageRead "image_read" Reads [ImageOperands] = special;
    /// The texel is the third operand.
    ImageWrite "image_write" Writes [ImageOperands] = special;
    /// A pointer to a storage image, a coordinate and a sample, as a pointer to a scalar in `Space::Texel`.
    TexelPointer "texel_pointer" Refers = special;
    /// Of any image, as integers. The second operand is the level, for an image that has levels.
    ImageSize "image_size" Reads = special;
    ImageLevels "image_levels" Reads = special;
    ImageSamples "image_samples" Reads = special;
    /// A sampled image and a coordinate without a layer give the level that would be used, and the computed one.
    ImageLod "image_lod" Converges = special;
    TexelsResident "texels_resident" Reads = (PLAIN: I32 => BOOL);

    // Atomics and barriers. The `Fixed` operands are a scope and then semantics. Atomics give the old value.
    AtomicLoad "atomic_load" Writes = (NUMBER: PointerToT, Fixed, Fixed => T);
    AtomicStore "atomic_store" Writes = (NUMBER: PointerToT, T, Fixed, Fixed => VOID);
    AtomicAdd "atomic_add" Writes = (NUMBER: PointerToT, T, Fixed, Fixed => T);
    AtomicMin "atomic_min" Writes = (NUMBER: PointerToT, T, Fixed, Fixed => T);
    AtomicMax "atomic_max" Writes = (NUMBER: PointerToT, T, Fixed, Fixed => T);
    AtomicAnd "atomic_and" Writes = (INTEGER: PointerToT, T, Fixed, Fixed => T);
    AtomicOr "atomic_or" Writes = (INTEGER: PointerToT, T, Fixed, Fixed => T);
    AtomicXor "atomic_xor" Writes = (INTEGER: PointerToT, T, Fixed, Fixed => T);
    AtomicExchange "atomic_exchange" Writes = (NUMBER: PointerToT, T, Fixed, Fixed => T);
    /// What to compare with, then the new value. It has semantics for when they are equal and for when they are not.
    AtomicCompareExchange "atomic_compare_exchange" Writes = (INTEGER: PointerToT, T, T, Fixed, Fixed, Fixed => T);
    /// A pointer to one of OpenGL's atomic counters, and the data that the immediate needs. The result is a `u32`.
    Counter "counter" Writes [CounterOp] = special;
    /// The scope of those that wait comes first.
    ControlBarrier "control_barrier" Writes = (PLAIN: Fixed, Fixed, Fixed => VOID);
    MemoryBarrier "memory_barrier" Writes = (PLAIN: Fixed, Fixed => VOID);

    // Subgroups.
    SubgroupElect "subgroup_elect" Converges = (PLAIN: => BOOL);
    SubgroupAll "subgroup_all" Converges = (PLAIN: BOOL => BOOL);
    SubgroupAny "subgroup_any" Converges = (PLAIN: BOOL => BOOL);
    SubgroupAllEqual "subgroup_all_equal" Converges = (ANY_LANES: T => BOOL);
    /// From an invocation that all agree on, which need not be constant.
    SubgroupBroadcast "subgroup_broadcast" Converges = (ANY_LANES: T, U32 => T);
    SubgroupBroadcastFirst "subgroup_broadcast_first" Converges = (ANY_LANES: T => T);
    SubgroupBallot "subgroup_ballot" Converges = (PLAIN: BOOL => BALLOT);
    SubgroupInverseBallot "subgroup_inverse_ballot" Converges = (PLAIN: BALLOT => BOOL);
    SubgroupBallotBit "subgroup_ballot_bit" Converges = (PLAIN: BALLOT, U32 => BOOL);
    SubgroupBallotCount "subgroup_ballot_count" Converges [Scan] = (PLAIN: BALLOT => U32);
    SubgroupBallotLsb "subgroup_ballot_lsb" Converges = (PLAIN: BALLOT => U32);
    SubgroupBallotMsb "subgroup_ballot_msb" Converges = (PLAIN: BALLOT => U32);
    SubgroupShuffle "subgroup_shuffle" Converges = (ANY_LANES: T, U32 => T);
    SubgroupShuffleXor "subgroup_shuffle_xor" Converges = (ANY_LANES: T, U32 => T);
    SubgroupShuffleUp "subgroup_shuffle_up" Converges = (ANY_LANES: T, U32 => T);
    SubgroupShuffleDown "subgroup_shuffle_down" Converges = (ANY_LANES: T, U32 => T);
    SubgroupRotate "subgroup_rotate" Converges = (ANY_LANES: T, U32 => T);
    SubgroupClusteredRotate "subgroup_clustered_rotate" Converges = (ANY_LANES: T, U32, Fixed => T);
    SubgroupAdd "subgroup_add" Converges [Scan] = (NUMBERS: T => T);
    SubgroupMul "subgroup_mul" Converges [Scan] = (NUMBERS: T => T);
    SubgroupMin "subgroup_min" Converges [Scan] = (NUMBERS: T => T);
    SubgroupMax "subgroup_max" Converges [Scan] = (NUMBERS: T => T);
    SubgroupAnd "subgroup_and" Converges [Scan] = (BITS: T => T);
    SubgroupOr "subgroup_or" Converges [Scan] = (BITS: T => T);
    SubgroupXor "subgroup_xor" Converges [Scan] = (BITS: T => T);
    QuadBroadcast "quad_broadcast" Converges = (ANY_LANES: T, U32 => T);
    /// The immediate is 0 for horizontal, 1 for vertical and 2 for diagonal.
    QuadSwap "quad_swap" Converges [Number] = (ANY_LANES: T => T);
    QuadAll "quad_all" Converges = (PLAIN: BOOL => BOOL);
    QuadAny "quad_any" Converges = (PLAIN: BOOL => BOOL);

    // Geometry and meshes.
    /// The immediate is the stream.
    EmitVertex "emit_vertex" Writes [Number] = (PLAIN: => VOID);
    EndPrimitive "end_primitive" Writes [Number] = (PLAIN: => VOID);
    /// The numbers of vertices and of primitives.
    SetMeshOutputs "set_mesh_outputs" Writes = (PLAIN: U32, U32 => VOID);
    /// Three `u32` counts of workgroups and, if there is one, the global in `Space::TaskPayload`.
    EmitMeshTasks "emit_mesh_tasks" Terminates = special;

    // Rays. A query is a pointer to a local or private variable.
    /// Flags, cull mask, record offset and stride, miss index, origin, least t, direction, greatest t, and payload.
    TraceRay "trace_ray" Writes = (PLAIN: SCENE, U32, U32, U32, U32, U32, VEC3, F32, VEC3, F32, Pointer => VOID);
    ExecuteCallable "execute_callable" Writes = (PLAIN: U32, Pointer => VOID);
    ReportIntersection "report_intersection" Writes = (PLAIN: F32, U32 => BOOL);
    IgnoreIntersection "ignore_intersection" Terminates = (PLAIN: => VOID);
    TerminateRay "terminate_ray" Terminates = (PLAIN: => VOID);
    /// The acceleration structure at an address: a `u64`, or two `u32`.
    SceneAt "scene_at" Refers = (UNSIGNED: T => SCENE);
    /// Flags, cull mask, origin, least t, direction and greatest t.
    RayQueryInitialize "ray_query_initialize" Writes = (PLAIN: Pointer, SCENE, U32, U32, VEC3, F32, VEC3, F32 => VOID);
    RayQueryProceed "ray_query_proceed" Writes = (PLAIN: Pointer => BOOL);
    RayQueryTerminate "ray_query_terminate" Writes = (PLAIN: Pointer => VOID);
    RayQueryGenerate "ray_query_generate" Writes = (PLAIN: Pointer, F32 => VOID);
    RayQueryConfirm "ray_query_confirm" Writes = (PLAIN: Pointer => VOID);
    /// A query and, for a property of an intersection, a constant `bool`: whether it is the committed one.
    RayQueryGet "ray_query_get" Reads [RayProperty] = special;

    // Aids to debugging and tuning.
    /// The immediate is the format; the operands are scalars and vectors.
    DebugPrintf "debug_printf" Writes [Text] = special;
    /// The clock of a scope, as a `u64` or two `u32`.
    ReadClock "read_clock" Writes = (UNSIGNED: Fixed => T);
    Assume "assume" Writes = (PLAIN: BOOL => VOID);
    /// Its first operand, which is likely to equal the second.
    Expect "expect" Reads = (BITS: T, T => T);
    /// An instruction of SPIR-V, which the immediate [describes](crate::Verbatim). Its operands, and its result if it has
    /// one, are numeric.
    Verbatim "verbatim" Writes [Text] = special;
}
