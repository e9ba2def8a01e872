//! Constructors, and initializers in braces.

use shadewright_base::{Span, limits};
use shadewright_front::syntax::{ExprId, ExprKind};
use shadewright_ir::{Image, Length, Op, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::references::UVEC2;
use crate::language::Feature;
use crate::read::lower::Lowering;

type Values = SmallVec<[Value; 4]>;

impl Lowering<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[ExprId], span: Span) -> Value {
        let mut values = Values::new();
        for &argument in arguments {
            values.push(self.value(argument));
        }
        self.b.span = span;
        if ty == Type::ERROR || values.contains(&self.error) {
            self.error
        } else {
            self.construct_from(ty, &values, arguments, span)
        }
    }

    fn construct_from(&mut self, ty: Type, values: &[Value], arguments: &[ExprId], span: Span) -> Value {
        let only = if let [only] = *values { self.b.type_of(only) } else { Type::VOID };
        let (is_reference, is_address) =
            (self.b.module.types.as_reference(only).is_some(), matches!(only, Type::U64 | UVEC2));
        match self.b.module.types.kind(ty) {
            _ if values.is_empty() => self.fail(span, "a constructor needs arguments"),
            _ if is_reference && matches!(ty, Type::U64 | UVEC2) => self.address_cast(ty, values[0], span),
            _ if ty.is_numeric() => self.construct_numeric(ty, values, arguments, span),
            TypeKind::Array { .. } if !self.require(Feature::ArrayValues, span) => self.error,
            TypeKind::Array { .. } | TypeKind::Struct(_) if !self.b.module.types.is_opaque(ty) => {
                self.aggregate(ty, values.len(), span, |this, at, part| {
                    this.fit(values[at], part, this.span_of(arguments[at]))
                })
            }
            TypeKind::Reference(_) if is_reference || is_address => self.address_cast(ty, values[0], span),
            TypeKind::AccelerationStructure if is_address => self.b.emit(Op::SceneAt, ty, values),
            TypeKind::SampledImage(image) if self.dialect.is_vulkan() => self.combine(ty, image, values, span),
            _ => {
                let given: Vec<String> =
                    values.iter().take(8).map(|&value| self.type_name(self.b.type_of(value))).collect();
                self.fail(span, format!("`{}` cannot be made from `{}`", self.type_name(ty), given.join(", ")))
            }
        }
    }

    fn combine(&mut self, ty: Type, wanted: Image, values: &[Value], span: Span) -> Value {
        let texture = self.b.module.types.intern(TypeKind::Image(Image { depth: false, ..wanted }));
        if let [image, sampler] = *values
            && self.b.type_of(image) == texture
            && matches!(self.b.type_of(sampler), Type::SAMPLER | Type::COMPARISON_SAMPLER)
        {
            let combined = self.b.emit(Op::Combine, ty, values);
            return self.inherit(combined, &[image]);
        }
        self.fail(
            span,
            format!("`{}` is made from a `{}` and a `sampler`", self.type_name(ty), self.type_name(texture)),
        )
    }

    fn construct_numeric(&mut self, ty: Type, values: &[Value], arguments: &[ExprId], span: Span) -> Value {
        let (Some(scalar), first) = (ty.component(), self.b.type_of(values[0])) else { return self.error };
        let mut lanes = 0;
        for (&value, &argument) in values.iter().zip(arguments) {
            let given = self.b.type_of(value);
            let message = if !given.is_numeric() {
                format!("`{}` cannot be made from `{}`", self.type_name(ty), self.type_name(given))
            } else if lanes >= ty.lanes() {
                format!("`{}` is full before this argument", self.type_name(ty))
            } else if ty.is_matrix() && given.is_matrix() && values.len() > 1 {
                "a matrix must be a matrix constructor's only argument".into()
            } else {
                lanes += given.lanes();
                continue;
            };
            return self.fail(self.span_of(argument), message);
        }
        if values.len() == 1 && first.is_scalar() {
            let value = self.convert(values[0], scalar);
            return if ty.is_matrix() { self.diagonal(ty, value) } else { self.splat(ty, value) };
        }
        if ty.is_matrix() && first.is_matrix() {
            self.require(Feature::MatrixFromMatrix, span);
            let matrix = self.convert(values[0], scalar);
            return self.resize_matrix(ty, matrix);
        }
        if lanes < ty.lanes() {
            return self
                .fail(span, format!("`{}` needs {} components, but gets {lanes}", self.type_name(ty), ty.lanes()));
        }
        self.fill(ty, scalar, values)
    }

    /// Pours the components of the values into the columns of `ty`, keeping vectors whole where they fit.
    fn fill(&mut self, ty: Type, scalar: Scalar, values: &[Value]) -> Value {
        let (mut columns, mut pieces, mut room) = (Values::new(), Values::new(), ty.rows());
        let is_full = |columns: &Values| columns.len() as u32 == ty.columns();
        for &value in values {
            let given = self.b.type_of(value);
            for column in 0..given.columns() {
                let vector = if given.is_matrix() && !is_full(&columns) { self.part(value, column) } else { value };
                let mut used = 0;
                while used < given.rows() && !is_full(&columns) {
                    let count = room.min(given.rows() - used);
                    let piece = if count == given.rows() {
                        vector
                    } else {
                        self.swizzle_value(vector, (used..used + count).collect())
                    };
                    pieces.push(self.convert(piece, scalar));
                    (used, room) = (used + count, room - count);
                    if room == 0 {
                        columns.push(self.join(ty.column(), &pieces));
                        pieces.clear();
                        room = ty.rows();
                    }
                }
            }
        }
        self.join(ty, &columns)
    }

    fn join(&mut self, ty: Type, parts: &[Value]) -> Value {
        if let [only] = *parts { only } else { self.op(Op::Construct, ty, parts) }
    }

    fn diagonal(&mut self, ty: Type, value: Value) -> Value {
        let zero = self.b.filled(ty.with_size(1), 0);
        let mut columns = Values::new();
        for column in 0..ty.columns() {
            let lanes: Values = (0..ty.rows()).map(|row| if row == column { value } else { zero }).collect();
            columns.push(self.op(Op::Construct, ty.column(), &lanes));
        }
        self.op(Op::Construct, ty, &columns)
    }

    /// What the matrix lacks comes from the identity.
    fn resize_matrix(&mut self, ty: Type, matrix: Value) -> Value {
        let from = self.b.type_of(matrix);
        if from == ty {
            return matrix;
        }
        let mut columns = Values::new();
        for column in 0..ty.columns() {
            let kept = if column < from.columns() { from.rows().min(ty.rows()) } else { 0 };
            let mut pieces = Values::new();
            if kept > 0 {
                let whole = self.part(matrix, column);
                pieces.push(self.swizzle_value(whole, (0..kept).collect()));
            }
            pieces.extend((kept..ty.rows()).map(|row| self.b.filled(ty.with_size(1), (row == column).into())));
            columns.push(self.join(ty.column(), &pieces));
        }
        self.op(Op::Construct, ty, &columns)
    }

    /// A composite of `count` parts. An array takes any sizes that it lacks from them.
    fn aggregate(
        &mut self,
        ty: Type,
        count: usize,
        span: Span,
        mut part: impl FnMut(&mut Self, usize, Type) -> Value,
    ) -> Value {
        let array = self.b.module.types.as_array(ty);
        match (self.b.module.types.part_count(ty), array) {
            _ if count > limits::ELEMENTS => {
                return self.fail(span, format!("a list is limited to {} elements", limits::ELEMENTS));
            }
            _ if self.unit.has_mistakes && self.holds(ty, |kind| kind == TypeKind::Error) => return self.error,
            (None, Some((_, Length::Runtime))) => {}
            (None, _) => return self.fail(span, format!("`{}` cannot be made from a list", self.type_name(ty))),
            (Some(wanted), _) if wanted as usize == count => {}
            (Some(wanted), _) => {
                return self.fail(span, format!("`{}` has {wanted} parts, but gets {count}", self.type_name(ty)));
            }
        }
        let mut parts = Values::with_capacity(count);
        for position in 0..count {
            let settled = parts.first().filter(|_| array.is_some()).map(|&first| self.b.type_of(first));
            let wanted = settled.or_else(|| self.b.module.types.part(ty, position as u32));
            parts.push(part(self, position, wanted.unwrap_or(Type::ERROR)));
        }
        if parts.contains(&self.error) {
            return self.error;
        }
        let element = self.b.type_of(parts[0]);
        let ty = if array.is_some() { self.b.module.types.array(element, Length::Fixed(count as u32)) } else { ty };
        self.b.span = span;
        if self.check_manageable(ty, span) { self.op(Op::Construct, ty, &parts) } else { self.error }
    }

    /// The first value of a variable. Its type is `ty`, with any array sizes that are missing there.
    pub(crate) fn initializer(&mut self, id: ExprId, ty: Type) -> Value {
        let (unit, span) = (self.unit, self.span_of(id));
        let ExprKind::List(items) = unit.tree.exprs[id].kind else {
            let value = self.value(id);
            self.warn_of_lost_digits(id, ty);
            return self.fit(value, ty, span);
        };
        let items = &unit.tree.expr_lists[items];
        let feature = if items.is_empty() { Feature::NullInitializers } else { Feature::InitializerLists };
        match items {
            _ if ty == Type::ERROR || !self.require(feature, span) => self.error,
            [] if self.is_unsized(ty) => self.fail(span, "an empty initializer cannot give an array its size"),
            [] => self.b.module.constants.zero(ty).into(),
            _ => self.aggregate(ty, items.len(), span, |this, position, part| this.initializer(items[position], part)),
        }
    }

    /// As `coerce`, but an array of no stated size takes one of any.
    fn fit(&mut self, value: Value, ty: Type, span: Span) -> Value {
        let types = &self.b.module.types;
        let (mut wanted, mut given) = (ty, self.b.type_of(value));
        while let (Some((element, length)), Some((other, count))) = (types.as_array(wanted), types.as_array(given))
            && (length == count || length == Length::Runtime)
        {
            (wanted, given) = (element, other);
        }
        if wanted == given { value } else { self.coerce(value, ty, span) }
    }
}
