//! Intrinsics, built-in constants and the methods of built-in objects.
//!
//! No overloads are listed. Each intrinsic has a rule that brings its arguments to one type, and then makes its code.

mod addresses;
mod bits;
mod buffers;
mod linear;
mod math;
mod memory;
mod rays;
mod stages;
mod table;
mod textures;
mod waves;

use shadewright_base::{Diagnostic, Span};
use shadewright_front::syntax::Name;
use shadewright_ir::{Op, Value, scope};
use smallvec::SmallVec;

pub(super) use self::rays::Payloads;
#[cfg(test)]
pub(super) use self::table::find;
pub(super) use self::table::{Intrinsic, has_outputs, names};
use super::Lowering;
use super::expr::{Arg, Operand, common_base, common_shape};
use super::names::ScopeId;
use super::types::{Base, Given, Num, Object, Shape, Ty};
use crate::read::syntax::Segment;

/// What the arguments of an intrinsic are converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// `half` or `float`.
    Float,
    /// These, or `double`.
    AnyFloat,
    Integer,
    /// Any but `bool`.
    Number,
    Bool,
    Any,
}

impl Domain {
    fn base(self, base: Base) -> Option<Base> {
        Some(match (self, base.concrete()) {
            (Self::Bool, _) => Base::Bool,
            (Self::Float, Base::F64) => Base::F32,
            (Self::Float | Self::AnyFloat, base) if !base.is_float() => Base::F32,
            (Self::Integer, base) if base.is_float() => return None,
            (Self::Integer | Self::Number, Base::Bool) => Base::I32,
            (_, base) => base,
        })
    }
}

/// A call that is being lowered. A step gives `None` if the arguments do not fit, or after it has reported why.
#[derive(Clone, Copy)]
struct Call<'c> {
    segment: Segment,
    arguments: &'c [Arg],
    span: Span,
}

impl Call<'_> {
    fn exactly<const N: usize>(&self) -> Option<[Arg; N]> {
        self.arguments.try_into().ok()
    }
}

type Values = SmallVec<[Value; 4]>;

impl Lowering<'_> {
    pub(super) fn intrinsic(&self, qualifier: Option<ScopeId>, name: Name) -> Option<Intrinsic> {
        table::find(self.text(name.symbol))
            .filter(|intrinsic| self.sees_builtin(qualifier, matches!(intrinsic, Intrinsic::Vulkan(_))))
    }

    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        segment: Segment,
        arguments: &[Arg],
        span: Span,
    ) -> Operand {
        let call = Call { segment, arguments, span };
        self.checked(call, |this| match intrinsic {
            Intrinsic::Lanes(op, domain, count) => {
                let (num, values) = this.unify(Some(arguments).filter(|all| all.len() == count.into())?, domain)?;
                Some(Operand::value(num, this.lanewise(op, num.ir(), &values)))
            }
            Intrinsic::Math(which) => this.math(which, call),
            Intrinsic::Linear(which) => this.linear(which, call),
            Intrinsic::Bits(which) => this.bits(which, call),
            Intrinsic::Atomic(atomic) => this.interlocked(atomic, call),
            Intrinsic::Barrier(semantics, waits) => call.exactly::<0>().map(|_| this.barrier(semantics, waits)),
            Intrinsic::Wave(which) => this.wave(which, call),
            Intrinsic::Stage(which) => this.stage_intrinsic(which, call),
            Intrinsic::Ray(which) => this.ray_intrinsic(which, call),
            Intrinsic::Vulkan(which) => this.vulkan_intrinsic(which, call),
            Intrinsic::Unsupported(Some(what)) => {
                this.refuse(segment.name.span, what.message(this.text(segment.name.symbol)))
            }
            Intrinsic::Unsupported(None) => {
                this.refuse(segment.name.span, format!("`{}` is not supported", this.text(segment.name.symbol)))
            }
        })
    }

    pub(super) fn call_builtin_method(
        &mut self,
        object: Operand,
        segment: Segment,
        arguments: &[Arg],
        span: Span,
    ) -> Operand {
        let (call, name) = (Call { segment, arguments, span }, self.text(segment.name.symbol).to_owned());
        self.checked(call, |this| match this.types.object(object.ty)? {
            Object::Texture(texture) => this.texture_method(object, texture, &name, call),
            Object::Buffer(kind, element) => this.buffer_method(object, kind, element, &name, call),
            Object::Query(flags) => this.query_method(object, flags, &name, call),
            Object::Stream(_, element) if matches!(&*name, "Append" | "RestartStrip") => {
                this.stream_method(object, element, name == "Append", call)
            }
            Object::Pointer(pointee, _) if name == "Get" => {
                call.exactly::<0>().and_then(|_| this.pointee(object, pointee))
            }
            _ => Some(this.no_member(object.ty, segment.name)),
        })
    }

    /// Says that the arguments do not fit, if `lower` gives nothing and no reason.
    fn checked(&mut self, call: Call<'_>, lower: impl FnOnce(&mut Self) -> Option<Operand>) -> Operand {
        let errors = self.diagnostics.error_count();
        match lower(self) {
            Some(operand) => {
                self.note_builtin_call(call.segment.name, call.arguments, operand);
                operand
            }
            None if self.diagnostics.error_count() > errors => self.invalid(),
            None => {
                let (name, types) = (self.text(call.segment.name.symbol), self.argument_types(call.arguments));
                self.report(Diagnostic::error(call.segment.name.span, format!("`{name}` does not take `({types})`")))
            }
        }
    }

    /// An argument as a value of a type that it converts to.
    fn argument(&mut self, argument: Arg, ty: Ty) -> Option<Value> {
        self.conversion_cost(argument.operand.ty, ty)?;
        let span = self.b.span;
        let value = self.coerce(argument.operand, ty, argument.span);
        self.b.span = span;
        (value != self.error).then_some(value)
    }

    fn typed<const N: usize>(&mut self, arguments: &[Arg], types: [Ty; N]) -> Option<[Value; N]> {
        let values: Values = <[Arg; N]>::try_from(arguments)
            .ok()?
            .into_iter()
            .zip(types)
            .map(|(argument, ty)| self.argument(argument, ty))
            .collect::<Option<_>>()?;
        values[..].try_into().ok()
    }

    /// The one type that arguments are brought to. Unlike operators, intrinsics do not mix vectors with matrices.
    fn common_type(&self, arguments: &[Arg], domain: Domain) -> Option<Num> {
        let mut numbers = arguments.iter().map(|argument| self.types.arithmetic(argument.operand.ty));
        let first = numbers.next()??;
        let common = numbers.try_fold(first, |one, other| match (one.shape, other?.shape) {
            (Shape::Vector(_), Shape::Matrix(..)) | (Shape::Matrix(..), Shape::Vector(_)) => None,
            (Shape::Matrix(rows, columns), Shape::Matrix(other_rows, other_columns))
                if one.lanes().min(other?.lanes()) > 1 =>
            {
                Some(Num {
                    base: common_base(one.base, other?.base),
                    shape: Shape::Matrix(rows.min(other_rows), columns.min(other_columns)),
                })
            }
            (first, second) => {
                Some(Num { base: common_base(one.base, other?.base), shape: common_shape(first, second)? })
            }
        })?;
        // Literals alone are integers of the width that they need.
        let width = || arguments.iter().map(|argument| self.literal_width(argument.operand)).max();
        Some(common.with(domain.base(if common.base == Base::LiteralInt { width()? } else { common.base })?))
    }

    fn all_as(&mut self, arguments: &[Arg], num: Num) -> Option<Values> {
        arguments.iter().map(|&argument| self.argument(argument, num.into())).collect()
    }

    fn unify(&mut self, arguments: &[Arg], domain: Domain) -> Option<(Num, Values)> {
        let num = self.common_type(arguments, domain)?;
        Some((num, self.all_as(arguments, num)?))
    }

    /// As [`unify`](Self::unify), for all of a call's `N` arguments.
    fn unified<const N: usize>(&mut self, call: Call<'_>, domain: Domain) -> Option<(Num, [Value; N])> {
        let (num, values) = self.unify(&call.exactly::<N>()?, domain)?;
        Some((num, values[..].try_into().ok()?))
    }

    /// An operation whose result has the type of its first operand.
    fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.lanewise(op, self.b.type_of(operands[0]), operands)
    }

    /// An operation on a value and a small whole number.
    fn apply_with(&mut self, op: Op, value: Value, number: i32) -> Value {
        let number = self.b.filled(self.b.type_of(value), number);
        self.apply(op, &[value, number])
    }

    fn compare(&mut self, op: Op, first: Value, second: Value) -> Value {
        self.lanewise(op, self.b.type_of(first).with_component(shadewright_ir::Scalar::Bool), &[first, second])
    }

    /// The type between a call's angle brackets, or else `default`, and any number after it.
    fn type_argument(&mut self, call: Call<'_>, default: Option<Ty>) -> Option<(Ty, Option<i64>)> {
        let Some(arguments) = call.segment.arguments else { return Some((default?, None)) };
        match self.template_arguments(arguments)?[..] {
            [Given::Type(qualified)] => Some((qualified.ty, None)),
            [Given::Type(qualified), Given::Number(number)] => Some((qualified.ty, Some(number))),
            _ => None,
        }
    }

    pub(super) fn builtin_value(&mut self, qualifier: Option<ScopeId>, name: Name) -> Option<Operand> {
        let (number, is_vulkan) = match self.text(name.symbol) {
            text @ ("ResourceDescriptorHeap" | "SamplerDescriptorHeap") => {
                let ty = self.types.add_object(Object::Heap { of_samplers: text.starts_with('S'), is_indexed: false });
                return Some(Operand::value(ty, self.b.u32(0)));
            }
            "CrossDeviceScope" => (0, true),
            "DeviceScope" => (scope::DEVICE, true),
            "WorkgroupScope" => (scope::WORKGROUP, true),
            "SubgroupScope" => (scope::SUBGROUP, true),
            "InvocationScope" => (scope::INVOCATION, true),
            "QueueFamilyScope" => (scope::QUEUE_FAMILY, true),
            other => (rays::constant(other)?, false),
        };
        self.sees_builtin(qualifier, is_vulkan).then(|| Operand::value(Ty::UINT, self.b.u32(number)))
    }
}
