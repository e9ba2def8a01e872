//! The limits on input, all far above what real shaders need. Past one, input is refused at once; below them, cost is
//! in proportion to size and the compiler fits a 2 MiB stack. docs/limits.md states them for users.

/// Bytes of source text in a compilation, counting a file each time that it is included.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Bytes in one name or number, or in the path of an `#include`.
pub const TOKEN_BYTES: usize = 1024;
/// Bytes in one string.
pub const STRING_BYTES: usize = 64 << 10;
/// Tokens that the preprocessor makes, counting those of every intermediate expansion.
pub const TOKENS: usize = 4 << 20;
/// Files open inside one another.
pub const INCLUDE_DEPTH: usize = 64;
/// `#include` directives that are carried out.
pub const INCLUDES: usize = 16 << 10;
/// Macros being expanded inside one another.
pub const MACRO_DEPTH: usize = 256;
/// Brackets, statements, prefix operators or `#if` groups inside one another.
pub const NESTING: usize = 200;
/// Control flow inside other control flow, where each `else if` is a level. SPIR-V allows 1023.
pub const CONTROL_FLOW_DEPTH: usize = 1000;
/// Arrays and structs inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// Scalars in one value that is handled as a whole: compared, constructed, or copied to or from a buffer.
pub const VALUE_SCALARS: u64 = 1 << 18;
/// Members of a struct. The limit is SPIR-V's.
pub const MEMBERS: usize = 16383;
/// Parameters of a function. The limit is SPIR-V's.
pub const PARAMETERS: usize = 255;
/// Functions of one name. A call looks at each.
pub const OVERLOADS: usize = 1024;
/// Labels in a switch. The limit is SPIR-V's.
pub const SWITCH_CASES: usize = 16383;
/// Elements that one constructor or initializer lists. An instruction of SPIR-V holds no more.
pub const ELEMENTS: usize = 65532;
/// Instructions in a module. SPIR-V allows about as many ids.
pub const INSTRUCTIONS: usize = 4_000_000;
/// Instructions that one round of legalization visits, counting each copy of a function and each lap that it unrolls.
pub const LEGALIZATION_STEPS: usize = 2_000_000;
/// Laps of a loop that is unrolled to settle a resource or a constant.
pub const UNROLLED_LAPS: usize = 1024;
/// Transform feedback buffers. Devices have four.
pub const FEEDBACK_BUFFERS: u32 = 32;
/// Entry points in a module. Each costs a walk over the functions that it calls.
pub const ENTRY_POINTS: usize = 256;
/// Inlined calls that a span remembers. Those further out are forgotten.
pub const INLINED_FRAMES: usize = 256;
/// Expressions and instances of HLSL's templates inside one another. An instance counts as four.
pub const INSTANTIATION_DEPTH: usize = 400;
/// Uses of HLSL's templates, counting those that their instances make.
pub const TEMPLATE_USES: usize = 1 << 17;
/// Errors that are shown, and warnings likewise.
pub const DIAGNOSTICS: usize = 100;
/// Errors that a reading for an editor's index goes on past.
pub const FORGIVEN_ERRORS: usize = 5000;
