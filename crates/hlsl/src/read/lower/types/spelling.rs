//! Types as HLSL writes them, for messages and the index.

use shadewright_ir::{Dim, Primitive};

use super::templates::Given;
use super::{Base, Num, Object, Shape, Ty};
use crate::read::lower::Lowering;
use crate::read::words::{Access, BufferKind};

fn numeric(num: Num) -> String {
    let base = match num.base {
        Base::Bool => "bool",
        Base::LiteralInt | Base::I32 => "int",
        Base::MinInt => "min16int",
        Base::MinUint => "min16uint",
        Base::I16 => "int16_t",
        Base::U16 => "uint16_t",
        Base::U32 => "uint",
        Base::I64 => "int64_t",
        Base::U64 => "uint64_t",
        Base::LiteralFloat | Base::F32 => "float",
        Base::MinFloat => "min16float",
        Base::F16 | Base::Half => "half",
        Base::F64 => "double",
    };
    match num.shape {
        Shape::Scalar => base.into(),
        Shape::Vector(size) => format!("{base}{size}"),
        Shape::Matrix(rows, columns) => format!("{base}{rows}x{columns}"),
    }
}

fn prefix(access: Access) -> &'static str {
    match access {
        Access::Read => "",
        Access::Write => "RW",
        Access::Ordered => "RasterizerOrdered",
    }
}

/// Arguments inside arguments are left out from this depth on, since their number can double with each level.
const NESTED_ARGUMENTS: u32 = 3;

impl Lowering<'_> {
    pub(crate) fn type_name(&self, ty: Ty) -> String {
        self.spell(ty, 0)
    }

    fn spell(&self, ty: Ty, depth: u32) -> String {
        let named = |name: Option<_>| name.map_or("(unnamed)", |name| self.text(name)).to_owned();
        let stem = match ty {
            Ty::Error => return "(error)".into(),
            Ty::Void => return "void".into(),
            Ty::String => return "string".into(),
            Ty::Num(num) => return numeric(num),
            Ty::Enum(id) => return named(self.types.enums[id].name),
            Ty::Array(_) => {
                let arrays = std::iter::successors(self.types.array(ty), |array| self.types.array(array.element));
                let sizes = arrays.map(|array| array.length.map_or("[]".into(), |length| format!("[{length}]")));
                return self.spell(self.types.innermost(ty), depth) + &sizes.collect::<String>();
            }
            Ty::Struct(id) => named(self.types.records[id].name),
            Ty::Object(id) => object_name(self.types.objects[id]),
        };
        let spell = |given: &Given| match *given {
            _ if depth >= NESTED_ARGUMENTS => "…".into(),
            Given::Type(argument) => self.spell(argument.ty, depth + 1),
            Given::Number(number) => number.to_string(),
        };
        let arguments: Vec<String> = self.arguments_of(ty).iter().map(spell).collect();
        if arguments.is_empty() { stem } else { format!("{stem}<{}>", arguments.join(", ")) }
    }
}

fn object_name(object: Object) -> String {
    let name = match object {
        Object::Texture(texture) => {
            let kind = texture.kind;
            let stem = match kind.dim {
                Dim::D1 => "Texture1D",
                Dim::D2 | Dim::Rect => "Texture2D",
                Dim::D3 => "Texture3D",
                Dim::Cube => "TextureCube",
                Dim::Buffer => "Buffer",
                Dim::Subpass => "SubpassInput",
            };
            let start = if kind.is_combined { "vk::Sampled" } else { prefix(kind.access) };
            return [start, stem, if kind.multisampled { "MS" } else { "" }, if kind.arrayed { "Array" } else { "" }]
                .concat();
        }
        Object::Buffer(BufferKind::Structured(access), _) => return [prefix(access), "StructuredBuffer"].concat(),
        Object::Buffer(BufferKind::Bytes(access), _) => return [prefix(access), "ByteAddressBuffer"].concat(),
        Object::Buffer(BufferKind::Append, _) => "AppendStructuredBuffer",
        Object::Buffer(BufferKind::Consume, _) => "ConsumeStructuredBuffer",
        Object::Buffer(BufferKind::Constant, _) => "ConstantBuffer",
        Object::Buffer(BufferKind::Texture, _) => "TextureBuffer",
        Object::Sampler { comparison: false } => "SamplerState",
        Object::Sampler { comparison: true } => "SamplerComparisonState",
        Object::Scene => "RaytracingAccelerationStructure",
        Object::Query(_) => "RayQuery",
        Object::Patch { is_output: false, .. } => "InputPatch",
        Object::Patch { is_output: true, .. } => "OutputPatch",
        Object::Stream(Primitive::Points, _) => "PointStream",
        Object::Stream(Primitive::LineStrip, _) => "LineStream",
        Object::Stream(..) => "TriangleStream",
        Object::Pointer(..) => "vk::BufferPointer",
        Object::Heap { of_samplers: false, .. } => "ResourceDescriptorHeap",
        Object::Heap { of_samplers: true, .. } => "SamplerDescriptorHeap",
    };
    name.into()
}
