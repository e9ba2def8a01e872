//! Expressions: names, operators, constructors and conversions.

use shadewright_ir::{Flags, InstId, Number, Op, Param, Passing, Scalar, Type, TypeKind, Value, ValueKind};
use shadewright_print::{Choice, Form};

use super::Writer;
use super::calls::Argument;
use super::idioms::Idioms;
use crate::language::{Action, Feature};

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Conditional,
    Or,
    And,
    Bits,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

use Precedence::*;

/// The one scalar that fills a vector or matrix.
#[derive(Clone, Copy, Debug)]
pub(super) enum Filling {
    Value(Value),
    Number(Number),
}

/// An operation's binary operator, and how tightly that binds.
pub(super) fn operator(op: Op) -> Option<(&'static str, Precedence)> {
    Some(match op {
        Op::Add => ("+", Sum),
        Op::Sub => ("-", Sum),
        Op::Mul | Op::Scale | Op::MatrixProduct => ("*", Product),
        Op::Div => ("/", Product),
        Op::Mod | Op::Rem => ("%", Product),
        Op::BitAnd => ("&", Bits),
        Op::BitOr => ("|", Bits),
        Op::BitXor => ("^", Bits),
        Op::ShiftLeft => ("<<", Shift),
        Op::ShiftRight => (">>", Shift),
        Op::Equal | Op::Same => ("==", Equality),
        Op::NotEqual | Op::Different => ("!=", Equality),
        Op::Less => ("<", Relation),
        Op::LessEqual => ("<=", Relation),
        Op::Greater => (">", Relation),
        Op::GreaterEqual => (">=", Relation),
        _ => return None,
    })
}

impl<'a> Writer<'a> {
    pub(super) fn idioms(&self) -> Idioms<'a> {
        Idioms { module: self.module, dialect: self.dialect }
    }

    /// Writes what `print` does, in parentheses if it binds less tightly than `least`.
    pub(super) fn bound(&mut self, least: Precedence, print: impl FnOnce(&mut Self) -> Precedence) {
        let start = self.out.len();
        if print(self) < least {
            self.out.insert(start, '(');
            self.put(")");
        }
    }

    pub(super) fn value(&mut self, value: Value, least: Precedence) {
        self.bound(least, |this| this.bare_value(value));
    }

    pub(super) fn argument(&mut self, value: Value) {
        self.bare_value(value);
    }

    pub(super) fn bare_value(&mut self, value: Value) -> Precedence {
        let id = match value.kind() {
            ValueKind::Const(constant) => return self.constant(constant),
            ValueKind::Global(_) => return self.place(value),
            ValueKind::Inst(id) => id,
        };
        let (form, flags) = (self.plan.form(id), self.module[id].flags);
        self.is_non_uniform |= flags.contains(Flags::NON_UNIFORM) || self.non_uniform.contains(&id);
        match (form, self.names.values[if let Form::Parameter(param) = form { param } else { id }]) {
            (_, Some(name)) if flags.contains(Flags::PRELUDE) => self.put_global_name(name),
            (_, Some(name)) => self.put_name(name),
            _ => return self.operation(id),
        }
        Postfix
    }

    /// Writes what an instruction does, whether or not it has a name.
    pub(super) fn operation(&mut self, id: InstId) -> Precedence {
        let outer = self.span;
        self.at(self.module.origins[id].span);
        let precedence = self.dispatch(id);
        self.span = outer;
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
            (Op::ArrayLength, _) => self.construct(Type::U32, [id], Self::array_length),
            (Op::If, _) => return self.plan.choice(id).map_or(Postfix, |choice| self.choice(choice)),
            (Op::Call, arguments) => self.user_call(id, arguments),
            (Op::Construct | Op::Splat | Op::Combine | Op::SceneAt, parts) => self.constructor(id, parts),
            (Op::Extract | Op::Index | Op::Swizzle, _) => self.part(id),
            (Op::Convert | Op::Bitcast, &[value]) => self.conversion(id, value),
            (Op::Select, &[condition, then, otherwise]) if module.type_of(condition).is_scalar() => {
                return self.choice(Choice::Conditional(condition, then, otherwise));
            }
            (Op::Select, &[condition, then, otherwise]) => {
                let arguments = [otherwise, then, condition].map(|value| self.plain(value));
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
            (Op::Rem, &[left, right]) if !inst.ty.component().is_some_and(Scalar::is_unsigned) => {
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

    fn prefix(&mut self, sign: &str, value: Value) -> Precedence {
        self.put(sign);
        self.value(value, Postfix);
        Prefix
    }

    /// Writes the opposite of a `bool`.
    pub(super) fn negation(&mut self, value: Value) {
        let module = self.module;
        let inline = |op| self.plan.inline(value, op).map(|id| module.operands_of(id));
        match (inline(Op::Not), inline(Op::Equal), inline(Op::NotEqual), module.as_number(value)) {
            (Some(&[value]), ..) => self.argument(value),
            (_, Some(&[left, right]), ..) => _ = self.binary(Op::NotEqual, left, right),
            (_, _, Some(&[left, right]), _) => _ = self.binary(Op::Equal, left, right),
            (.., Some(truth)) => put!(self, "{}", truth.bits == 0),
            _ => _ = self.prefix("!", value),
        }
    }

    pub(super) fn filling_of(&self, value: Value) -> Option<Filling> {
        let plain = self.plan.inline(value, Op::Let).map_or(value, |id| self.module.operands_of(id)[0]);
        match (plain.kind(), self.plan.inline(value, Op::Splat)) {
            _ if self.module.type_of(value).is_scalar() => None,
            (ValueKind::Const(constant), _) => self.filling(constant).map(Filling::Number),
            (_, splat) => splat.map(|id| Filling::Value(self.module.operands_of(id)[0])),
        }
    }

    /// Writes an operator's operand: as a scalar if `may_shrink` and it is one in every lane.
    pub(super) fn operand(&mut self, op: Op, value: Value, may_shrink: bool) -> Precedence {
        let is_mask = matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor);
        let filling = if may_shrink { self.filling_of(value) } else { None };
        let literal = self.module.as_number(value).filter(|_| value.as_inst().is_none()).map(Filling::Number);
        match filling.or(literal).unwrap_or(Filling::Value(value)) {
            Filling::Number(number) if is_mask => self.mask(number),
            Filling::Number(number) => self.number(number),
            Filling::Value(value) => self.bare_value(value),
        }
    }

    pub(super) fn require_operator(&mut self, op: Op, ty: Type) {
        self.require_array_values(ty);
        self.require_arithmetic(ty);
        if op == Op::Mod || op == Op::Rem || matches!(operator(op), Some((_, Bits | Shift))) {
            self.require(Feature::IntegerOperators);
        }
    }

    fn binary(&mut self, op: Op, mut left: Value, mut right: Value) -> Precedence {
        let Some((sign, precedence)) = operator(op) else { return Postfix };
        self.require_operator(op, self.module.type_of(left));
        if op == Op::Scale && self.comes_first(right, left) {
            (left, right) = (right, left);
        }
        let takes_scalars = !matches!(op, Op::Scale | Op::MatrixProduct | Op::Same | Op::Different);
        let shrinks_right = takes_scalars && self.filling_of(right).is_some();
        let shrinks_left = takes_scalars && !shrinks_right && precedence != Shift;
        // Few readers know how the operators of bits rank, so what they join is bracketed, unless it is more of the same.
        let (least_left, least_right) = match precedence {
            Bits if self.plan.inline(left, op).is_some() => (Bits, Prefix),
            Bits | Shift => (Prefix, Prefix),
            Equality | Relation => (Sum, Sum),
            Sum => (Sum, Product),
            _ => (Product, Prefix),
        };
        self.bound(least_left, |this| this.operand(op, left, shrinks_left));
        put!(self, " {sign} ");
        self.bound(least_right, |this| this.operand(op, right, shrinks_right));
        precedence
    }

    /// Whether the source seems to have had the scalar of a product on the left.
    fn comes_first(&self, scalar: Value, vector: Value) -> bool {
        let start = |value: Value| {
            let id = value.as_inst().filter(|&id| self.plan.form(id) == Form::Inline)?;
            Some(self.module.origins[id].span.start)
        };
        match (start(scalar), start(vector)) {
            (Some(scalar), Some(vector)) => scalar < vector,
            (Some(scalar), None) => scalar == self.span.start,
            (None, Some(vector)) => vector > self.span.start + 1,
            (None, None) => false,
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
        self.construct(ty, [()], |this, ()| {
            this.construct(ty.with_component(Scalar::I32), [left], Self::argument);
            this.put(if op == Op::And { " * " } else { " + " });
            this.construct(ty.with_component(Scalar::I32), [right], Self::argument);
        });
    }

    fn choice(&mut self, choice: Choice) -> Precedence {
        let (left, sign, right, precedence) = match choice {
            Choice::And(left, right) => (left, " && ", right, And),
            Choice::Or(left, right) => (left, " || ", right, Or),
            Choice::Conditional(condition, then, otherwise) => {
                self.value(condition, Or);
                self.put(" ? ");
                self.value(then, Or);
                self.put(" : ");
                self.value(otherwise, Conditional);
                return Conditional;
            }
        };
        // `&&` inside `||` gets parentheses, as people give it.
        let side = |this: &mut Self, value| {
            this.bound(precedence, |this| match this.bare_value(value) {
                And if precedence == Or => Conditional,
                own => own,
            })
        };
        side(self, left);
        self.put(sign);
        side(self, right);
        precedence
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
            return self
                .construct(ty, 0..ty.columns(), |this, _| this.construct(ty.column(), [parts[0]], Self::argument));
        }
        if let Some(source) = (op == Op::Construct).then(|| self.idioms().matrix_source(id)).flatten() {
            return self.construct(ty, [source], Self::argument);
        }
        if op == Op::Construct && self.is_workgroup_size(parts) {
            return self.put("gl_WorkGroupSize");
        }
        // People list a small matrix's numbers without its columns.
        let lanes = |&column: &Value| self.plan.inline(column, Op::Construct).map(|id| module.operands_of(id));
        if let Some(columns) =
            parts.iter().map(lanes).collect::<Option<Vec<_>>>().filter(|_| ty.is_matrix() && ty.rows() == 2)
        {
            return self.construct(ty, columns.concat(), Self::argument);
        }
        // A vector's constructor converts its arguments itself.
        let converts = ty.is_vector() && !module[id].flags.contains(Flags::PRELUDE);
        self.construct(ty, parts, |this, &part| {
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
            return self.construct(to, [value], Self::argument);
        }
        if !is_reference(from) && !is_reference(to) {
            return self.builtin_call(id);
        }
        let other = if is_reference(from) { to } else { from };
        if other == Type::vector(Scalar::U32, 2) {
            self.require(Feature::ReferenceAsVector);
        }
        if other == Type::scalar(Scalar::I64) {
            self.construct(to, [value], |this, value| this.construct(Type::U64, [value], Self::argument));
        } else if other == Type::U64 || other == Type::vector(Scalar::U32, 2) || is_reference(other) {
            self.construct(to, [value], Self::argument);
        } else {
            self.error("GLSL casts a buffer reference only to and from a 64-bit integer or a `uvec2`");
        }
    }
}
