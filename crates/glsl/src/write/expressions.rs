//! Expressions: names, operators, constructors and conversions.

use shadewright_ir::{Flags, InstId, Module, Number, Op, Param, Passing, Scalar, Type, TypeKind, Value, ValueKind};
use shadewright_print::c::Precedence::*;
use shadewright_print::c::{Expressions, Precedence, operator};
use shadewright_print::{Choice, Form, Plan, Printer, put};

use super::Writer;
use super::calls::Argument;
use super::idioms::Idioms;
use crate::language::{Action, Feature};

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
            ValueKind::Inst(id) => id,
        };
        let (form, flags) = (self.plan.form(id), self.module[id].flags);
        self.is_non_uniform |= flags.contains(Flags::NON_UNIFORM) || self.non_uniform.contains(&id);
        match (form, self.page.values[if let Form::Parameter(param) = form { param } else { id }]) {
            (_, Some(name)) if flags.contains(Flags::PRELUDE) => self.put_global_name(name),
            (_, Some(name)) => self.put_name(name),
            _ => return self.operation(id),
        }
        Postfix
    }

    fn number(&mut self, number: Number) -> Precedence {
        self.require_arithmetic(Type::scalar(number.scalar));
        let (value, written) = (number.integer(), self.written_type(Type::scalar(number.scalar)));
        let is_signed = written == Type::I32 && value <= i32::MAX.into();
        if number.scalar == Scalar::U32 && written == Type::I32 && !is_signed {
            self.require_word("uint");
        }
        let suffix = if is_signed { "" } else { Self::suffix(number.scalar) };
        match number.scalar {
            Scalar::Bool => put!(self, "{}", value != 0),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => return self.float(number),
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => {
                self.wrap(Type::scalar(number.scalar), |this| put!(this, "{value}"))
            }
            // The literal of the least number would be one too large.
            scalar if value == -1 << (scalar.bits() - 1) => {
                put!(self, "{}{suffix} - 1{suffix}", value + 1);
                return Precedence::Sum;
            }
            _ if value < 0 => {
                put!(self, "{value}{suffix}");
                return Precedence::Prefix;
            }
            _ if value > i32::MAX.into() => put!(self, "{value:#X}{suffix}"),
            _ => put!(self, "{value}{suffix}"),
        }
        Precedence::Postfix
    }

    fn require_operator(&mut self, op: Op, ty: Type) {
        self.require_array_values(ty);
        if op != Op::Store {
            self.require_arithmetic(ty);
        }
        if op == Op::Mod || op == Op::Rem || matches!(operator(op), Some((_, Bits | Shift))) {
            self.require(Feature::IntegerOperators);
        }
    }

    fn suffix(scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::U32 => "u",
            Scalar::I64 => "l",
            Scalar::U64 => "ul",
            Scalar::F16 => "hf",
            Scalar::F64 => "lf",
            _ => "",
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn idioms(&self) -> Idioms<'a> {
        Idioms { module: self.module, dialect: self.dialect }
    }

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
        self.require_arithmetic(inst.ty);
        match (inst.op, module.operands_of(id)) {
            (Op::SpecConstant, _) => return self.workgroup_size(id),
            (Op::Let, &[value]) if inst.flags.contains(Flags::NON_UNIFORM) && self.dialect.is_vulkan() => {
                self.require_word("nonuniformEXT");
                self.put("nonuniformEXT(");
                self.argument(value);
                self.put(")");
            }
            (Op::Let, &[value]) => return self.bare_value(value),
            (Op::Access | Op::Deref, _) => return self.place(id.into()),
            (Op::Load, &[place]) => self.load(id, place),
            (Op::ArrayLength, _) => self.wrap(Type::U32, |this| this.array_length(id)),
            (Op::If, _) => return self.plan.choice(id).map_or(Postfix, |choice| self.choice(choice)),
            (Op::Call, arguments) => self.user_call(id, arguments),
            (Op::Construct | Op::Splat | Op::Combine | Op::SceneAt, parts) => self.constructor(id, parts),
            (Op::Extract | Op::Index | Op::Swizzle, _) => self.part(id),
            (Op::Convert | Op::Bitcast, &[value]) => self.conversion(id, value),
            (Op::Select, &[condition, then, otherwise]) if module.type_of(condition).is_scalar() => {
                return self.choice(Choice::Conditional(condition, then, otherwise));
            }
            (Op::Select, &[condition, then, otherwise]) => {
                let arguments = [otherwise, then, condition].map(|value| self.value_argument(value));
                self.call(Action::Pick, &arguments, inst.ty);
            }
            (Op::Negate, &[value]) => return self.prefix("-", value),
            (Op::BitNot, &[value]) => {
                self.require(Feature::IntegerOperators);
                return self.prefix("~", value);
            }
            (Op::Not, &[value]) if inst.ty.is_scalar() => return self.prefix("!", value),
            (Op::And, &[left, right]) if inst.ty.is_scalar() => return self.choice(Choice::And(left, right)),
            (Op::Or, &[left, right]) if inst.ty.is_scalar() => return self.choice(Choice::Or(left, right)),
            (Op::And | Op::Or, &[left, right]) => self.lanewise_logic(id, left, right),
            (Op::Rem, &[left, right]) if self.idioms().spells_out_rem(inst.ty) => {
                return self.remainder(inst.ty, left, right);
            }
            (Op::Mod, &[left, right]) if self.idioms().lacks_remainder(inst.ty) => {
                return self.remainder(inst.ty, left, right);
            }
            (op, &[left, right]) if self.is_operator(id) => return self.binary(op, left, right),
            _ => self.builtin_call(id),
        }
        Postfix
    }

    fn is_operator(&self, id: InstId) -> bool {
        let inst = &self.module[id];
        match (inst.op, operator(inst.op)) {
            (Op::Mul, _) => !inst.ty.is_matrix(),
            (Op::Mod, _) => inst.ty.component().is_some_and(Scalar::is_integer),
            (_, Some((_, Equality | Relation))) => inst.ty.is_scalar(),
            (_, operator) => operator.is_some(),
        }
    }

    /// The remainder with the sign of `left`, which GLSL's `%` does not promise.
    fn remainder(&mut self, ty: Type, left: Value, right: Value) -> Precedence {
        self.value(left, Sum);
        self.put(" - ");
        self.value(right, Product);
        self.put(" * ");
        let quotient = self.capture(|this| {
            this.value(left, Product);
            this.put(" / ");
            this.value(right, Prefix);
        });
        if ty.component().is_some_and(Scalar::is_float) {
            self.call(Action::Op(Op::Trunc, 0), &[Argument::text(ty, quotient)], ty);
        } else {
            put!(self, "({quotient})");
        }
        Sum
    }

    /// `&&` and `||` take no vectors, but numbers can stand in for them.
    fn lanewise_logic(&mut self, id: InstId, left: Value, right: Value) {
        let (ty, op) = (self.module[id].ty, self.module[id].op);
        self.wrap(ty, |this| {
            this.construct_from(ty.with_component(Scalar::I32), &[left]);
            this.put(if op == Op::And { " * " } else { " + " });
            this.construct_from(ty.with_component(Scalar::I32), &[right]);
        });
    }

    fn user_call(&mut self, id: InstId, arguments: &[Value]) {
        let callee = self.module[id].callee();
        let shares = |(position, param): (usize, &Param)| {
            let is_variable = !self.module.types.is_opaque(self.module[param.inst].ty.pointee());
            param.passing == Passing::Pointer && is_variable && arguments[..position].contains(&arguments[position])
        };
        if self.module.functions[callee].params.iter().enumerate().any(shares) {
            self.error("GLSL cannot pass one variable as two pointers");
        }
        self.put_global_name(self.names.functions[&callee]);
        self.put("(");
        self.list(arguments.iter().copied(), Self::argument);
        self.put(")");
    }

    fn constructor(&mut self, id: InstId, parts: &[Value]) {
        let (module, op, ty) = (self.module, self.module[id].op, self.module[id].ty);
        if op == Op::Splat && ty.is_matrix() {
            return self.construct(ty, ty.columns() as usize, &mut |this, _| this.construct_from(ty.column(), parts));
        }
        if let Some(source) = (op == Op::Construct).then(|| self.idioms().matrix_source(id)).flatten() {
            return self.construct_from(ty, &[source]);
        }
        if op == Op::Construct && self.is_workgroup_size(parts) {
            return self.put("gl_WorkGroupSize");
        }
        // People list a small matrix's numbers without its columns.
        let lanes = |&column: &Value| self.plan.inline(column, Op::Construct).map(|id| module.operands_of(id));
        if let Some(columns) =
            parts.iter().map(lanes).collect::<Option<Vec<_>>>().filter(|_| ty.is_matrix() && ty.rows() == 2)
        {
            return self.construct_from(ty, &columns.concat());
        }
        // A vector's constructor converts its arguments itself.
        let converts = ty.is_vector() && !module[id].flags.contains(Flags::PRELUDE);
        self.construct(ty, parts.len(), &mut |this, at| {
            let part = parts[at];
            let conversion = this.plan.inline(part, Op::Convert).filter(|_| converts);
            let plain = conversion.map(|id| module.operands_of(id)[0]);
            this.argument(
                plain
                    .filter(|&plain| module.type_of(plain).component().is_some_and(|scalar| scalar.bits() == 32))
                    .unwrap_or(part),
            );
        });
    }

    fn conversion(&mut self, id: InstId, value: Value) {
        let (module, op, to) = (self.module, self.module[id].op, self.module[id].ty);
        let from = module.type_of(value);
        let is_integer = |ty: Type| ty.component().is_some_and(Scalar::is_integer);
        let is_reference = |ty: Type| matches!(module.types.kind(ty), TypeKind::Reference(_));
        if let Some(length) = self.plan.inline(value, Op::ArrayLength).filter(|_| to == Type::I32) {
            return self.array_length(length);
        }
        if op == Op::Convert || from == to || is_integer(from) && is_integer(to) && from.rows() == to.rows() {
            return self.construct_from(to, &[value]);
        }
        if !is_reference(from) && !is_reference(to) {
            return self.builtin_call(id);
        }
        let other = if is_reference(from) { to } else { from };
        if other == Type::vector(Scalar::U32, 2) {
            self.require(Feature::ReferenceAsVector);
        }
        if other == Type::scalar(Scalar::I64) {
            self.wrap(to, |this| this.construct_from(Type::U64, &[value]));
        } else if other == Type::U64 || other == Type::vector(Scalar::U32, 2) || is_reference(other) {
            self.construct_from(to, &[value]);
        } else {
            self.error("GLSL casts a buffer reference only to and from a 64-bit integer or a `uvec2`");
        }
    }
}
