//! Precision: the defaults in scope, and how an operation takes the highest of its operands'.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Dim, Flags, Op, Scalar, Stage, Type, Value, ValueKind};

use super::Lowering;
use crate::language::{BuiltinType, Dialect, builtin_type_name};

#[derive(Debug)]
pub(super) struct Precisions {
    /// The `precision` statements in scope, latest last.
    pub(super) defaults: Vec<(BuiltinType, Flags)>,
    /// Until something has less than full precision, operations need none.
    is_tracked: bool,
}

impl Precisions {
    pub(super) fn new(dialect: &Dialect) -> Self {
        Self { defaults: Vec::new(), is_tracked: dialect.is_es() }
    }
}

impl Lowering<'_> {
    /// The type whose default precision a type takes, if it has a precision at all.
    fn precision_class(&self, ty: Type) -> Option<BuiltinType> {
        let types = &self.b.module.types;
        let ty = types.innermost(ty);
        match ty.component() {
            Some(Scalar::F32) => Some(BuiltinType::Plain(Type::F32)),
            Some(Scalar::I32 | Scalar::U32) => Some(BuiltinType::Plain(Type::I32)),
            Some(_) => None,
            None => (types.is_opaque(ty) && types.as_struct(ty).is_none()).then(|| BuiltinType::of(ty, types)),
        }
    }

    pub(super) fn set_default_precision(&mut self, ty: Type, precision: Flags, span: Span) {
        let is_plain =
            matches!(ty, Type::F32 | Type::I32) || !ty.is_numeric() && self.b.module.types.as_array(ty).is_none();
        match self.precision_class(ty).filter(|_| is_plain) {
            Some(class) => {
                // Only a scope's latest statement for a type counts, which keeps the list short.
                let own = &mut self.precisions.defaults[self.body.precision_mark..];
                match own.iter_mut().find(|default| default.0 == class) {
                    Some(default) => default.1 = precision,
                    None => self.precisions.defaults.push((class, precision)),
                }
            }
            None if ty == Type::ERROR => {}
            None => _ = self.fail(span, "only `float`, `int` and opaque types have a default precision"),
        }
    }

    /// The flags of a declaration, with its precision stated or taken from the default.
    #[inline]
    pub(super) fn declared_flags(&mut self, flags: Flags, ty: Type, span: Span) -> Flags {
        if flags.precision().is_empty() && !self.precisions.is_tracked && self.precisions.defaults.is_empty() {
            return flags;
        }
        let precision = self.declared_precision(flags.precision(), ty, span);
        // Desktop OpenGL takes the qualifiers, but gives them no meaning.
        let precision = if self.dialect.is_es() || self.dialect.is_vulkan() { precision } else { Flags::empty() };
        self.precisions.is_tracked |= precision.is_relaxed();
        flags.difference(flags.precision()) | precision
    }

    fn declared_precision(&mut self, stated: Flags, ty: Type, span: Span) -> Flags {
        let Some(class) = self.precision_class(ty) else {
            let scalar = self.b.module.types.innermost(ty).component();
            if !stated.is_empty() && ty != Type::ERROR && scalar.is_none_or(|scalar| scalar == Scalar::Bool) {
                self.fail(span, format!("`{}` cannot have a precision", self.type_name(ty)));
            }
            return Flags::empty();
        };
        let in_scope =
            self.precisions.defaults.iter().rev().find(|default| default.0 == class).map(|default| default.1);
        let precision = Some(stated).filter(|stated| !stated.is_empty()).or(in_scope);
        precision.or_else(|| self.initial_precision(class)).unwrap_or_else(|| {
            let name = builtin_type_name(class);
            let error = Diagnostic::error(span, format!("`{name}` has no default precision here"));
            self.report(error.help(format!("write `precision highp {name};` above, or give this a precision")));
            self.precisions.defaults.push((class, Flags::HIGHP));
            Flags::HIGHP
        })
    }

    fn initial_precision(&self, class: BuiltinType) -> Option<Flags> {
        let is_fragment = self.dialect.stage == Stage::Fragment;
        match class {
            _ if !self.dialect.is_es() => Some(Flags::empty()),
            BuiltinType::Plain(Type::F32) if is_fragment => None,
            BuiltinType::Plain(Type::I32) if is_fragment => Some(Flags::MEDIUMP),
            BuiltinType::Plain(Type::SAMPLER | Type::COMPARISON_SAMPLER) => Some(Flags::empty()),
            BuiltinType::Plain(_) => Some(Flags::HIGHP),
            BuiltinType::SampledImage(image) | BuiltinType::Image(image) => {
                let is_basic = matches!(image.dim, Dim::D2 | Dim::Cube) && image.texel == Scalar::F32;
                let is_shadow = image.depth && self.dialect.version.number > 100;
                (is_basic && !(image.arrayed || image.multisampled || image.storage || is_shadow))
                    .then_some(Flags::LOWP)
            }
            BuiltinType::Array(..) => None,
        }
    }

    /// An operation whose result has the highest precision of its operands.
    #[inline]
    pub(super) fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let result = self.b.emit(op, ty, operands);
        self.inherit(result, operands)
    }

    #[inline]
    pub(super) fn inherit(&mut self, result: Value, operands: &[Value]) -> Value {
        if self.precisions.is_tracked { self.inherit_tracked(result, operands) } else { result }
    }

    fn inherit_tracked(&mut self, result: Value, operands: &[Value]) -> Value {
        let module = &*self.b.module;
        // Literals and `bool`s have no say. Anything else that has no precision has all of it.
        let has_say = |&&value: &&Value| {
            !matches!(value.kind(), ValueKind::Const(_)) && module.type_of(value).component() != Some(Scalar::Bool)
        };
        let precisions = operands.iter().filter(has_say).map(|&value| module.flags_of(value).precision());
        match precisions
            .map(|precision| if precision.is_empty() { Flags::HIGHP } else { precision })
            .max_by_key(Flags::bits)
        {
            Some(precision) if !operands.contains(&result) => self.with_precision(result, precision),
            _ => result,
        }
    }

    /// Gives a result that was just made its precision.
    #[inline]
    pub(super) fn with_precision(&mut self, result: Value, flags: Flags) -> Value {
        let precision = flags.precision();
        if precision.is_empty() || !self.precisions.is_tracked || self.precision_class(self.b.type_of(result)).is_none()
        {
            return result;
        }
        // A bare constant would count as a literal, and let what it meets lower its precision.
        let id = result.as_inst().unwrap_or_else(|| self.b.push(Op::Let, self.b.type_of(result), &[result], 0));
        self.b.module.insts[id].flags |= precision;
        id.into()
    }
}
