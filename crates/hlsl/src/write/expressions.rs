//! Expressions: names, operators, constructors and conversions.

use shadewright_ir::{Flags, InstId, Module, Number, Op, Scalar, Type, Value, ValueKind};
use shadewright_print::c::Precedence::{self, Postfix, Prefix, Shift};
use shadewright_print::c::{Expressions, operator};
use shadewright_print::{Choice, Form, Plan, Printer, put};

use super::Writer;

impl<'a> Expressions<'a> for Writer<'a> {
    fn module(&self) -> &'a Module {
        self.module
    }

    fn plan(&self) -> &'a Plan<'a> {
        self.plan
    }

    fn bare_value(&mut self, value: Value) -> Precedence {
        let id = match value.kind() {
            ValueKind::Const(constant) => return self.constant(constant),
            ValueKind::Global(_) => return self.place(value),
            ValueKind::Inst(id) if self.module[id].flags.contains(Flags::PRELUDE) => return self.named_constant(id),
            ValueKind::Inst(id) => id,
        };
        match self.page.values[if let Form::Parameter(param) = self.plan.form(id) { param } else { id }] {
            Some(name) => self.put_name(name),
            None => return self.operation(id),
        }
        Postfix
    }

    fn number(&mut self, number: Number) -> Precedence {
        self.literal(number)
    }

    fn suffix(scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::U32 => "u",
            Scalar::I64 => "ll",
            Scalar::U64 => "ull",
            Scalar::F16 => "h",
            Scalar::F32 => "f",
            Scalar::F64 => "L",
            _ => "",
        }
    }
}

impl Writer<'_> {
    /// Writes what an instruction does, whether or not it has a name.
    pub(super) fn operation(&mut self, id: InstId) -> Precedence {
        let outer = self.page.span;
        self.at(self.module.origins[id].span);
        let precedence = self.dispatch(id);
        self.page.span = outer;
        precedence
    }

    fn dispatch(&mut self, id: InstId) -> Precedence {
        let (module, inst) = (self.module, &self.module[id]);
        self.require_type(inst.ty);
        match (inst.op, module.operands_of(id)) {
            (Op::Let, &[value]) => return self.bare_value(value),
            (Op::Access | Op::TexelPointer, _) => return self.place(id.into()),
            (Op::Load, &[place]) if self.idioms.is_in_bytes(place) => return self.load_bytes(place),
            (Op::Load, &[place]) => self.load(id, place),
            (Op::Store, &[place, value]) if self.idioms.is_in_bytes(place) => self.store_bytes(place, value),
            (Op::Store, _) => self.assignment(id),
            (Op::ArrayLength, &[block]) => self.array_length(block),
            (Op::If, _) => return self.plan.choice(id).map_or(Postfix, |choice| self.choice(choice)),
            (Op::Call, arguments) => self.user_call(id, arguments),
            (Op::Construct, _) if let Some(source) = self.idioms.truncated(id) => {
                return self.cast_value(inst.ty, source);
            }
            (Op::Construct, parts) => self.construct(inst.ty, parts.iter().copied(), Self::argument),
            (Op::Splat, &[value]) => return self.cast_value(inst.ty, value),
            (Op::Convert, &[value]) if inst.ty.is_matrix() => return self.cast_value(inst.ty, value),
            (Op::Convert, &[value]) => self.construct(inst.ty, [value], Self::argument),
            (Op::Bitcast, &[value]) => self.bitcast(inst.ty, value),
            (Op::Extract | Op::Index | Op::Swizzle, _) => self.part(id),
            (Op::Select, &[condition, then, otherwise]) => {
                return self.choice(Choice::Conditional(condition, then, otherwise));
            }
            (Op::Negate, &[value]) => return self.prefix("-", value),
            (Op::BitNot, &[value]) => return self.prefix("~", value),
            (Op::Not, &[value]) => return self.prefix("!", value),
            (Op::And, &[left, right]) => return self.choice(Choice::And(left, right)),
            (Op::Or, &[left, right]) => return self.choice(Choice::Or(left, right)),
            (Op::MatrixProduct, &[left, right]) => self.intrinsic("mul", &[right, left]),
            (Op::Rem, operands) if inst.ty.component().is_some_and(Scalar::is_float) => {
                self.intrinsic("fmod", operands)
            }
            // DXC leaves the width of a bare literal open, and a shift does not settle it.
            (op @ (Op::ShiftLeft | Op::ShiftRight), &[left, right])
                if inst.ty == Type::I32 && self.is_literal(left) =>
            {
                self.construct(Type::I32, [left], Self::argument);
                self.put(if op == Op::ShiftLeft { " << " } else { " >> " });
                self.value(right, Prefix);
                return Shift;
            }
            (op, &[left, right]) if operator(op).is_some() => return self.binary(op, left, right),
            _ => return self.builtin(id),
        }
        Postfix
    }

    pub(super) fn is_literal(&self, value: Value) -> bool {
        matches!(value.kind(), ValueKind::Const(_))
    }

    /// Writes the constructor of a numeric type.
    pub(super) fn construct<T>(
        &mut self,
        ty: Type,
        parts: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        self.base_type(ty);
        self.put("(");
        self.list(parts, print);
        self.put(")");
    }

    pub(super) fn cast(&mut self, ty: Type, print: impl FnOnce(&mut Self) -> Precedence) -> Precedence {
        self.put("(");
        // Compilers disagree on the order of two sizes in a cast.
        if self.module.types.as_array(ty).is_some_and(|(element, _)| self.module.types.as_array(element).is_some()) {
            self.type_name(ty);
        } else {
            self.base_type(ty);
            self.array_sizes(ty);
        }
        self.put(")");
        self.bound(Postfix, print);
        Prefix
    }

    fn cast_value(&mut self, ty: Type, value: Value) -> Precedence {
        self.cast(ty, |this| this.bare_value(value))
    }

    /// Writes what `print` does, which has the type `from`, as a `to`.
    pub(super) fn converted(&mut self, from: Type, to: Type, print: impl FnOnce(&mut Self)) {
        if from == to {
            return print(self);
        }
        self.base_type(to);
        self.put("(");
        print(self);
        self.put(")");
    }

    /// Writes a value with lanes of another scalar.
    pub(super) fn argument_as(&mut self, scalar: Scalar, value: Value) {
        let ty = self.module.type_of(value);
        self.converted(ty, ty.with_component(scalar), |this| this.argument(value));
    }

    fn bitcast(&mut self, to: Type, value: Value) {
        let from = self.module.type_of(value);
        match (from.component(), to.component()) {
            _ if from == to => self.value(value, Postfix),
            (Some(from), Some(scalar)) if from.is_integer() && scalar.is_integer() => self.argument_as(scalar, value),
            (Some(_), Some(Scalar::F64)) => {
                self.put_intrinsic("asdouble");
                self.put("(");
                self.list(["x", "y"], |this, lane| {
                    this.value(value, Postfix);
                    put!(this, ".{lane}");
                });
                self.put(")");
            }
            (Some(_), Some(scalar)) => self.intrinsic(reinterpretation(scalar), &[value]),
            _ => self.base_type(if from.is_numeric() { to } else { from }),
        }
    }

    fn user_call(&mut self, id: InstId, arguments: &[Value]) {
        let callee = self.module[id].callee();
        self.put_global_name(self.names.functions[&callee]);
        self.put("(");
        self.list(arguments.iter().copied(), Self::argument);
        if let Some(stream) = self.names.stream.filter(|_| self.idioms.conduct[callee].emits) {
            self.put(if arguments.is_empty() { "" } else { ", " });
            self.put_name(stream);
        }
        self.put(")");
    }
}

/// The intrinsic that gives the same bits as this scalar.
pub(super) fn reinterpretation(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F16 => "asfloat16",
        Scalar::I16 => "asint16",
        Scalar::U16 => "asuint16",
        Scalar::F32 => "asfloat",
        Scalar::I32 => "asint",
        _ => "asuint",
    }
}
