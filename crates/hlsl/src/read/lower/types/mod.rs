//! HLSL's types, which say more than the IR's: `float1` is not `float`, a literal has no width, and a struct has methods.

mod deduction;
mod enums;
mod objects;
mod records;
mod resolve;
mod spelling;
mod storage;
mod templates;

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, Span, Symbol, define_id, limits};
use shadewright_ir::{Major, Scalar, Type};

pub(super) use self::objects::{Object, Texture};
pub(super) use self::records::{Field, Record};
pub(super) use self::templates::{Given, TemplateId, Templates};
use super::Lowering;
use super::names::ScopeId;
pub(super) use crate::read::words::{Base, Shape};

define_id!(pub(crate) ArrayId);
define_id!(pub(crate) RecordId);
define_id!(pub(crate) EnumId);
define_id!(pub(crate) ObjectId);

/// Equal types have equal bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Error,
    Void,
    String,
    Num(Num),
    Array(ArrayId),
    Struct(RecordId),
    Enum(EnumId),
    Object(ObjectId),
}

impl Ty {
    pub(super) const BOOL: Ty = Ty::scalar(Base::Bool);
    pub(super) const INT: Ty = Ty::scalar(Base::I32);
    pub(super) const UINT: Ty = Ty::scalar(Base::U32);
    pub(super) const FLOAT: Ty = Ty::scalar(Base::F32);

    pub(super) const fn scalar(base: Base) -> Ty {
        Ty::Num(Num { base, shape: Shape::Scalar })
    }

    /// A vector or, of one component, a scalar.
    pub(super) const fn vector(base: Base, size: u32) -> Ty {
        Ty::Num(Num { base, shape: if size == 1 { Shape::Scalar } else { Shape::Vector(size as u8) } })
    }

    #[inline]
    pub(super) fn num(self) -> Option<Num> {
        if let Ty::Num(num) = self { Some(num) } else { None }
    }

    /// What a literal becomes where nothing else gives it a type.
    pub(super) fn concrete(self) -> Ty {
        self.num().map_or(self, |num| num.with(num.base.concrete()).into())
    }
}

/// A scalar, vector or matrix. A row of HLSL's is a column of the IR's, and a matrix of one row or column is a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Num {
    pub(super) base: Base,
    pub(super) shape: Shape,
}

impl From<Num> for Ty {
    fn from(num: Num) -> Ty {
        Ty::Num(num)
    }
}

impl Num {
    pub(super) fn with(self, base: Base) -> Num {
        Num { base, ..self }
    }

    #[inline]
    pub(super) fn lanes(self) -> u32 {
        self.shape.lanes()
    }

    #[inline]
    pub(super) fn ir(self) -> Type {
        match self.shape {
            Shape::Matrix(rows @ 2.., columns @ 2..) => Type::matrix(self.base.scalar(), rows.into(), columns.into()),
            shape => Type::vector(self.base.scalar(), shape.lanes()),
        }
    }
}

impl Shape {
    #[inline]
    pub(super) fn lanes(self) -> u32 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(size) => size.into(),
            Shape::Matrix(rows, columns) => (rows * columns).into(),
        }
    }

    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Shape::Matrix(..))
    }
}

impl Base {
    #[inline]
    pub(super) fn scalar(self) -> Scalar {
        match self {
            Base::Bool => Scalar::Bool,
            Base::I16 => Scalar::I16,
            Base::U16 => Scalar::U16,
            Base::MinInt | Base::I32 => Scalar::I32,
            Base::MinUint | Base::U32 => Scalar::U32,
            Base::LiteralInt | Base::I64 => Scalar::I64,
            Base::U64 => Scalar::U64,
            Base::F16 => Scalar::F16,
            Base::MinFloat | Base::Half | Base::F32 => Scalar::F32,
            Base::LiteralFloat | Base::F64 => Scalar::F64,
        }
    }

    pub(super) fn of(scalar: Scalar) -> Base {
        match scalar {
            Scalar::Bool => Base::Bool,
            Scalar::I8 | Scalar::I16 => Base::I16,
            Scalar::U8 | Scalar::U16 => Base::U16,
            Scalar::I32 => Base::I32,
            Scalar::U32 => Base::U32,
            Scalar::I64 => Base::I64,
            Scalar::U64 => Base::U64,
            Scalar::F16 => Base::F16,
            Scalar::F32 => Base::F32,
            Scalar::F64 => Base::F64,
        }
    }

    pub(super) fn is_float(self) -> bool {
        self >= Base::LiteralFloat
    }

    pub(super) fn is_integer(self) -> bool {
        self != Base::Bool && !self.is_float()
    }

    pub(super) fn is_literal(self) -> bool {
        matches!(self, Base::LiteralInt | Base::LiteralFloat)
    }

    pub(super) fn is_minimal(self) -> bool {
        matches!(self, Base::MinInt | Base::MinUint | Base::MinFloat)
    }

    pub(super) fn concrete(self) -> Base {
        match self {
            Base::LiteralInt => Base::I32,
            Base::LiteralFloat => Base::F32,
            other => other,
        }
    }
}

/// A type with what a `typedef` keeps of its modifiers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Qualified {
    pub(super) ty: Ty,
    /// In the IR's terms.
    pub(super) major: Option<Major>,
    pub(super) is_const: bool,
    /// Whether it is `unorm` or `snorm`.
    pub(super) is_normalized: bool,
}

impl From<Ty> for Qualified {
    fn from(ty: Ty) -> Self {
        Self { ty, major: None, is_const: false, is_normalized: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    pub(super) element: Ty,
    pub(super) length: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enum {
    pub(super) name: Option<Symbol>,
    pub(super) base: Base,
    pub(super) is_scoped: bool,
    pub(super) scope: ScopeId,
}

/// What holds for a type and all inside it, worked out once from its parts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// The scalars and objects that an initializer lists, saturating.
    pub(super) components: u64,
    pub(super) depth: u32,
    pub(super) has_resources: bool,
    pub(super) has_queries: bool,
    /// Whether there is anything that a buffer could hold.
    pub(super) has_data: bool,
    pub(super) has_methods: bool,
}

#[derive(Default)]
pub(crate) struct Table {
    pub(super) records: IdVec<RecordId, Record>,
    pub(super) enums: IdVec<EnumId, Enum>,
    arrays: IdVec<ArrayId, (Array, Facts)>,
    objects: IdVec<ObjectId, Object>,
    known_arrays: FxHashMap<Array, ArrayId>,
    known_objects: FxHashMap<Object, ObjectId>,
    storage: storage::Storage,
    /// `RayDesc` and `BuiltInTriangleIntersectionAttributes`.
    builtin_records: [Option<Ty>; 2],
}

impl Table {
    #[inline]
    pub(super) fn array(&self, ty: Ty) -> Option<Array> {
        if let Ty::Array(id) = ty { Some(self.arrays[id].0) } else { None }
    }

    #[inline]
    pub(super) fn object(&self, ty: Ty) -> Option<Object> {
        if let Ty::Object(id) = ty { Some(self.objects[id]) } else { None }
    }

    pub(super) fn add_object(&mut self, object: Object) -> Ty {
        Ty::Object(*self.known_objects.entry(object).or_insert_with(|| self.objects.push(object)))
    }

    /// Whether it is an array whose length is left open.
    pub(super) fn is_unsized(&self, ty: Ty) -> bool {
        self.array(ty).is_some_and(|array| array.length.is_none())
    }

    /// Whether it is a scalar, or a vector or matrix of one component.
    pub(super) fn is_one_number(&self, ty: Ty) -> bool {
        self.arithmetic(ty).is_some_and(|num| num.lanes() == 1)
    }

    /// The type under all array dimensions.
    pub(super) fn innermost(&self, mut ty: Ty) -> Ty {
        while let Some(array) = self.array(ty) {
            ty = array.element;
        }
        ty
    }

    /// Whether it is a resource, or an array of them.
    pub(super) fn is_resource(&self, ty: Ty) -> bool {
        self.object(self.innermost(ty)).is_some_and(Object::is_resource)
    }

    /// The type as a number: itself, or what an enum is made of.
    #[inline]
    pub(super) fn arithmetic(&self, ty: Ty) -> Option<Num> {
        if let Ty::Enum(id) = ty { Ty::scalar(self.enums[id].base).num() } else { ty.num() }
    }

    pub(super) fn facts(&self, ty: Ty) -> Facts {
        let leaf = Facts { components: 1, has_data: true, ..Facts::default() };
        match ty {
            Ty::Num(num) => Facts { components: num.lanes().into(), ..leaf },
            Ty::Array(id) => self.arrays[id].1,
            Ty::Struct(id) => self.records[id].facts,
            Ty::Object(id) => match self.objects[id] {
                Object::Query(_) => Facts { has_queries: true, has_data: false, ..leaf },
                object => Facts { has_resources: object.is_resource(), has_data: !object.is_resource(), ..leaf },
            },
            _ => leaf,
        }
    }

    /// Whether one struct is the other, or inherits from it.
    pub(super) fn derives(&self, derived: RecordId, base: RecordId) -> bool {
        std::iter::successors(Some(derived), |&id| self.records[id].base).any(|id| id == base)
    }
}

impl Lowering<'_> {
    pub(crate) fn array_of(&mut self, element: Ty, length: Option<u32>, span: Span) -> Ty {
        let (array, inner) = (Array { element, length }, self.types.facts(element));
        if element == Ty::Error || !self.check_depth(inner.depth, span) {
            return Ty::Error;
        }
        let components = inner.components.saturating_mul(length.unwrap_or(1).into());
        let Table { known_arrays, arrays, .. } = &mut self.types;
        Ty::Array(
            *known_arrays
                .entry(array)
                .or_insert_with(|| arrays.push((array, Facts { components, depth: inner.depth + 1, ..inner }))),
        )
    }

    /// Whether a type with a part this deep is within the limit, with room for the buffer that may hold it.
    fn check_depth(&mut self, inner: u32, span: Span) -> bool {
        let fits = inner + 4 < limits::TYPE_DEPTH;
        if !fits {
            self.fail(span, format!("types nest deeper than the limit of {} levels", limits::TYPE_DEPTH - 4));
        }
        fits
    }

    /// Whether it is a struct or enum of this name.
    pub(super) fn is_named(&self, ty: Ty, name: Symbol) -> bool {
        match ty {
            Ty::Struct(id) => self.types.records[id].name == Some(name),
            Ty::Enum(id) => self.types.enums[id].name == Some(name),
            _ => false,
        }
    }

    /// The type, if there can be a variable of it. If not, that is reported.
    pub(super) fn complete(&mut self, ty: Ty, span: Span) -> Ty {
        let why = match self.types.innermost(ty) {
            Ty::Void => "has no values",
            Ty::Struct(id) if self.types.records[id].ir.is_none() => "is declared, but not defined here",
            _ => return ty,
        };
        self.fail(span, format!("`{}` {why}", self.type_name(self.types.innermost(ty)))).ty
    }

    /// Whether a value of this type may be taken apart or built scalar by scalar. If not, that is reported.
    pub(super) fn check_size(&mut self, ty: Ty, span: Span) -> bool {
        let fits = self.types.facts(ty).components <= limits::ELEMENTS as u64;
        if !fits {
            self.fail(
                span,
                format!("`{}` has more than the limit of {} components", self.type_name(ty), limits::ELEMENTS),
            );
        }
        fits && self.may_go_on()
    }
}
