//! Types, and where their parts lie in a buffer.

use crate::Stage;

/// A number or a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Scalar {
    /// In a buffer, 32 bits that are zero if it is false.
    Bool,
    /// A signed integer of 8 bits.
    I8,
    /// A signed integer of 16 bits.
    I16,
    /// A signed integer of 32 bits.
    I32,
    /// A signed integer of 64 bits.
    I64,
    /// An unsigned integer of 8 bits.
    U8,
    /// An unsigned integer of 16 bits.
    U16,
    /// An unsigned integer of 32 bits.
    U32,
    /// An unsigned integer of 64 bits.
    U64,
    /// A float of 16 bits.
    F16,
    /// A float of 32 bits.
    F32,
    /// A float of 64 bits.
    F64,
}

impl Scalar {
    /// The bytes that it takes in a buffer.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// The type of a member or variable. Strides and majorness are there only in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "json",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename_all = "snake_case")
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Type {
    /// One number.
    #[non_exhaustive]
    Scalar {
        /// Its type.
        scalar: Scalar,
    },
    /// Two to four numbers.
    #[non_exhaustive]
    Vector {
        /// Their type.
        scalar: Scalar,
        /// How many there are.
        components: u32,
    },
    /// A matrix, in SPIR-V's terms: HLSL's `column_major float4x3` has 4 columns and 3 rows here, and is row-major.
    #[non_exhaustive]
    Matrix {
        /// The type of its numbers.
        scalar: Scalar,
        /// How many columns it has.
        columns: u32,
        /// How many rows.
        rows: u32,
        /// Whether the numbers of a column or those of a row lie together.
        major: Option<Major>,
        /// From one such run to the next.
        stride: Option<u32>,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The type of its elements.
        element: Box<Type>,
        /// How many there are if nothing is specialized. With none, as many as the buffer holds.
        length: Option<u32>,
        /// Whether specialization constants decide the length.
        is_specialized: bool,
        /// From one element to the next.
        stride: Option<u32>,
    },
    /// A struct.
    #[non_exhaustive]
    Struct {
        /// Its position among the structs.
        index: usize,
    },
    /// The address of a buffer, in 64 bits.
    #[non_exhaustive]
    Pointer {
        /// Its position among the pointers.
        index: usize,
    },
    /// A texture, sampler or the like, in a struct that no buffer holds.
    Handle,
}

/// Which numbers of a matrix lie together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Major {
    /// Those of a column.
    Column,
    /// Those of a row.
    Row,
}

/// A struct, or the body of a block. It has sizes and offsets only as a buffer holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Struct {
    /// Its name in the source.
    pub name: Option<String>,
    /// Up to the end of its last member. An array with no length takes nothing.
    pub size: Option<u32>,
    /// The size with its tail padding.
    pub padded_size: Option<u32>,
    /// What its offset is a multiple of. SPIR-V does not say, so a source in it gets that of its widest scalar.
    pub alignment: Option<u32>,
    /// In order of declaration.
    pub members: Vec<Member>,
    /// Where variables hold it, also inside others.
    pub address_spaces: Vec<AddressSpace>,
    /// Whether one of those is a buffer, whose bytes the host sees.
    pub is_host_shareable: bool,
    /// The stages whose code reaches it.
    pub stages: Vec<Stage>,
    /// The stages that take it as an input.
    pub input_of: Vec<Stage>,
    /// The stages that give it as an output.
    pub output_of: Vec<Stage>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Member {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its type.
    #[cfg_attr(feature = "json", serde(rename = "type"))]
    pub ty: Type,
    /// That type as the source writes it.
    pub type_name: String,
    /// From the start of the struct.
    pub offset: Option<u32>,
    /// The bytes in which no other member can lie.
    pub size: Option<u32>,
    /// The alignment of its type. HLSL may pack a vector more tightly.
    pub alignment: Option<u32>,
}

/// A kind of buffer that is reached by address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pointer {
    /// Its name in the source.
    pub name: Option<String>,
    /// The struct that it points to.
    pub block: usize,
    /// What each such address is a multiple of.
    pub alignment: u32,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum AddressSpace {
    /// In a function.
    Function,
    /// In one invocation.
    Private,
    /// In a workgroup's shared memory.
    Workgroup,
    /// In a uniform buffer.
    Uniform,
    /// In a storage buffer.
    Storage,
    /// In push constants.
    PushConstant,
    /// In a buffer that is reached by address.
    Physical,
    /// In a shader record.
    ShaderRecord,
    /// In a uniform of OpenGL's outside all blocks.
    PlainUniform,
    /// In what a task shader gives a mesh shader, or what the stages of ray tracing give one another.
    Payload,
}

impl Type {
    /// In a buffer, the bytes up to the end of its last scalar.
    pub(super) fn size(&self, structs: &[Struct]) -> u64 {
        let repeated = |count: u32, stride: Option<u32>, last: u64| {
            count.checked_sub(1).map_or(0, |before| u64::from(before) * u64::from(stride.unwrap_or(0)) + last)
        };
        match *self {
            Self::Scalar { scalar } => scalar.size().into(),
            Self::Vector { scalar, components } => (scalar.size() * components).into(),
            Self::Matrix { scalar, columns, rows, major, stride } => {
                let (count, run) = if major == Some(Major::Row) { (rows, columns) } else { (columns, rows) };
                repeated(count, stride, (scalar.size() * run).into())
            }
            Self::Array { ref element, length, stride, .. } => {
                repeated(length.unwrap_or(0), stride, element.size(structs))
            }
            Self::Struct { index } => structs[index].size.unwrap_or(0).into(),
            Self::Pointer { .. } => 8,
            Self::Handle => 0,
        }
    }
}
