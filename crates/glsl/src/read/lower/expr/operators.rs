//! Unary, binary and assignment operators.

use shadewright_base::{Diagnostic, Span};
use shadewright_front::syntax::{BinaryOp, ExprId, ExprKind, UnaryOp};
use shadewright_ir::{Length, Memory, Op, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::language::Feature;
use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Value {
        let target = self.operand(operand);
        let place = if op.writes() { self.writable(target, operand) } else { None };
        if op.writes() && place.is_none() {
            return self.error;
        }
        let value = self.read(target, self.span_of(operand));
        let ty = self.b.type_of(value);
        let fits = ty.component().is_some_and(|scalar| match op {
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::Complement => scalar.is_integer(),
            _ => scalar != Scalar::Bool,
        });
        if !fits {
            return self.bad_operands(op.text(), &[ty], span);
        }
        if !self.check_arithmetic(ty, span)
            || (op == UnaryOp::Complement && !self.require(Feature::IntegerOperators, span))
        {
            return self.error;
        }
        self.b.span = span;
        match (op, place) {
            (UnaryOp::Minus, _) => self.op(Op::Negate, ty, &[value]),
            (UnaryOp::Not, _) => self.op(Op::Not, ty, &[value]),
            (UnaryOp::Complement, _) => self.op(Op::BitNot, ty, &[value]),
            (_, None) => value,
            (_, Some(place)) => {
                let is_increment = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
                let one = self.b.filled(ty, 1);
                let changed = self.op(if is_increment { Op::Add } else { Op::Sub }, ty, &[value, one]);
                self.store(&place, changed);
                if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { changed } else { value }
            }
        }
    }

    pub(super) fn assignment(&mut self, op: Option<BinaryOp>, target: ExprId, source: ExprId, span: Span) -> Value {
        let operand = self.operand(target);
        let place = self.writable(operand, target);
        let mut value = self.value(source);
        let Some(mut place) = place else { return self.error };
        let ty = place.value_type();
        if let Some(op) = op {
            if place.memory.contains(Memory::WRITE_ONLY) {
                self.forgive_update(&mut place, self.span_of(target));
            }
            let old = self.load(&place, self.span_of(target));
            let (given, result) = (self.b.type_of(value), self.arithmetic(op, old, value, span));
            if result != self.error && self.b.type_of(result) != ty {
                return self.bad_operands(&format!("{}=", op.text()), &[ty, given], span);
            }
            value = result;
        } else {
            value = self.coerce(value, ty, self.span_of(source));
            self.check_array_value(ty, span);
        }
        self.b.span = span;
        self.runtime_marks += 1;
        self.store(&place, value);
        value
    }

    /// Lowers `a + b + c` and the like with a loop, since such a chain may be very long.
    pub(super) fn binary_chain(&mut self, mut id: ExprId) -> Value {
        let exprs = &self.unit.tree.exprs;
        let mut chain = SmallVec::<[(BinaryOp, ExprId, Span); 4]>::new();
        while let ExprKind::Binary(op, left, right) = exprs[id].kind {
            chain.push((op, right, exprs[id].span));
            id = left;
        }
        let is_dropped = |next: Option<&(BinaryOp, _, _)>| next.is_some_and(|next| next.0 == BinaryOp::Comma);
        let (mut left, mut left_span) = (self.value_unless(is_dropped(chain.last()), id), exprs[id].span);
        while let Some((op, right, span)) = chain.pop() {
            left = match op {
                BinaryOp::Comma => {
                    self.runtime_marks += u32::from(!self.dialect.has(Feature::ConstantSequences));
                    self.value_unless(is_dropped(chain.last()), right)
                }
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr => {
                    let left = self.check_condition(left, left_span);
                    self.short_circuit(op == BinaryOp::LogicalAnd, left, right, span)
                }
                _ => {
                    let right = self.value(right);
                    self.arithmetic(op, left, right, span)
                }
            };
            left_span = span;
        }
        left
    }

    #[inline]
    fn value_unless(&mut self, is_dropped: bool, id: ExprId) -> Value {
        let operand = self.operand(id);
        if is_dropped { self.error } else { self.read(operand, self.span_of(id)) }
    }

    /// Any binary operator that evaluates both of its operands.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let types = [self.b.type_of(left), self.b.type_of(right)];
        self.b.span = span;
        let result = match op {
            _ if !types[0].is_numeric() || !types[1].is_numeric() => self.composite_operator(op, left, right, span),
            _ if !self.check_arithmetic(types[0], span) || !self.check_arithmetic(types[1], span) => Some(self.error),
            BinaryOp::LogicalXor => {
                (types == [Type::BOOL; 2]).then(|| self.b.emit(Op::NotEqual, Type::BOOL, &[left, right]))
            }
            BinaryOp::ShiftLeft => self.shift(Op::ShiftLeft, left, right, span),
            BinaryOp::ShiftRight => self.shift(Op::ShiftRight, left, right, span),
            _ => self.common_scalar(types[0], types[1]).and_then(|scalar| {
                let (left, right) = (self.convert(left, scalar), self.convert(right, scalar));
                self.numeric_operator(op, scalar, left, right, span)
            }),
        };
        result.unwrap_or_else(|| self.bad_operands(op.text(), &types, span))
    }

    #[inline]
    fn numeric_operator(
        &mut self,
        op: BinaryOp,
        scalar: Scalar,
        left: Value,
        right: Value,
        span: Span,
    ) -> Option<Value> {
        let (ty, other) = (self.b.type_of(left), self.b.type_of(right));
        let mut compare =
            |op| (ty.is_scalar() && other.is_scalar()).then(|| self.b.emit(op, Type::BOOL, &[left, right]));
        let op = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => return (ty == other).then(|| self.equality(op, left, right)),
            _ if scalar == Scalar::Bool => return None,
            BinaryOp::Less => return compare(Op::Less),
            BinaryOp::Greater => return compare(Op::Greater),
            BinaryOp::LessEqual => return compare(Op::LessEqual),
            BinaryOp::GreaterEqual => return compare(Op::GreaterEqual),
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Div => Op::Div,
            BinaryOp::Mul if scalar.is_float() && (ty != other || ty.is_matrix()) => return self.product(left, right),
            BinaryOp::Mul => Op::Mul,
            _ if scalar.is_float() => return None,
            _ if !self.require(Feature::IntegerOperators, span) => return Some(self.error),
            BinaryOp::BitAnd => Op::BitAnd,
            BinaryOp::BitOr => Op::BitOr,
            BinaryOp::BitXor => Op::BitXor,
            // GLSL leaves `%` of negative numbers undefined, so shaders get what they get from glslang: the sign of
            // the first operand where it folds, and that of the second where it does not.
            _ if self.b.module.as_const(left).and(self.b.module.as_const(right)).is_some() => Op::Rem,
            _ => Op::Mod,
        };
        if ty == other {
            return Some(self.op(op, ty, &[left, right]));
        }
        let ty = if ty.is_scalar() { other } else { other.is_scalar().then_some(ty)? };
        let operands = [left, right].map(|value| self.splat(ty, value));
        Some(self.op(op, ty, &operands))
    }

    pub(crate) fn splat(&mut self, ty: Type, value: Value) -> Value {
        let result = self.b.splat(ty, value);
        self.inherit(result, &[value])
    }

    fn product(&mut self, left: Value, right: Value) -> Option<Value> {
        let (ty, other) = (self.b.type_of(left), self.b.type_of(right));
        let result = match (ty.is_matrix(), other.is_matrix()) {
            _ if other.is_scalar() => return Some(self.op(Op::Scale, ty, &[left, right])),
            _ if ty.is_scalar() => return Some(self.op(Op::Scale, other, &[right, left])),
            (true, true) if ty.columns() == other.rows() => Type::matrix(ty.component()?, other.columns(), ty.rows()),
            (true, false) if ty.columns() == other.rows() => ty.column(),
            (false, true) if ty.rows() == other.rows() => ty.with_size(other.columns()),
            _ => return None,
        };
        Some(self.op(Op::MatrixProduct, result, &[left, right]))
    }

    fn equality(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let op = match (self.b.type_of(left).is_scalar(), op == BinaryOp::Equal) {
            (true, true) => Op::Equal,
            (true, false) => Op::NotEqual,
            (false, true) => Op::Same,
            (false, false) => Op::Different,
        };
        self.b.emit(op, Type::BOOL, &[left, right])
    }

    fn shift(&mut self, op: Op, left: Value, right: Value, span: Span) -> Option<Value> {
        let (ty, amount) = (self.b.type_of(left), self.b.type_of(right));
        let are_integers = ty.component()?.is_integer() && amount.component()?.is_integer();
        if !are_integers || !(amount.is_scalar() || amount.rows() == ty.rows()) {
            return None;
        }
        self.require(Feature::IntegerOperators, span);
        let right = self.splat(amount.with_size(ty.rows()), right);
        let result = self.b.emit(op, ty, &[left, right]);
        Some(self.inherit(result, &[left]))
    }

    /// An operator on arrays, structs or buffer references.
    fn composite_operator(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Option<Value> {
        let (ty, types) = (self.b.type_of(left), &self.b.module.types);
        if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return self.reference_arithmetic(op, left, right, span);
        }
        let is_incomparable = |kind| {
            matches!(
                kind,
                TypeKind::Error | TypeKind::Reference(_) | TypeKind::Array { length: Length::Specialized(_), .. }
            )
        };
        if ty != self.b.type_of(right) || ty == Type::VOID || types.is_opaque(ty) || self.holds(ty, is_incomparable) {
            return None;
        }
        if !self.check_manageable(ty, span) {
            return Some(self.error);
        }
        self.check_array_value(ty, span);
        Some(self.equality(op, left, right))
    }

    /// Whether the dialect can compute with a numeric type, and not only store it.
    #[inline]
    fn check_arithmetic(&mut self, ty: Type, span: Span) -> bool {
        let lacking = ty.component().and_then(|scalar| self.dialect.lacks_arithmetic(scalar));
        lacking.is_none_or(|feature| self.require(feature, span))
    }

    /// The earliest versions can do nothing with a whole array but pass it.
    #[inline]
    pub(crate) fn check_array_value(&mut self, ty: Type, span: Span) {
        if !ty.is_numeric()
            && !self.dialect.has(Feature::ArrayValues)
            && self.holds(ty, |kind| matches!(kind, TypeKind::Array { .. }))
        {
            self.require(Feature::ArrayValues, span);
        }
    }

    #[cold]
    pub(super) fn bad_operands(&mut self, operator: &str, types: &[Type], span: Span) -> Value {
        if types.iter().any(|&ty| self.holds(ty, |kind| kind == TypeKind::Error)) {
            return self.error;
        }
        let names: Vec<String> = types.iter().map(|&ty| format!("`{}`", self.type_name(ty))).collect();
        let error = Diagnostic::error(span, format!("`{operator}` cannot take {}", names.join(" and ")));
        let scalars: Vec<Scalar> = types.iter().filter_map(|ty| ty.component()).collect();
        let help = match (operator, &scalars[..]) {
            ("%", _) if scalars.iter().any(|scalar| scalar.is_float()) => "for floats, use `mod`",
            ("==" | "!=", _) if self.b.module.types.as_reference(types[0]).is_some() => {
                "compare their addresses, as `uint64_t` or `uvec2`"
            }
            ("!", _) if types[0].is_vector() => "for vectors, use `not`",
            ("<" | ">" | "<=" | ">=", _) if types[0].is_vector() => "for vectors, use `lessThan` and its like",
            (_, [first, second]) if first != second && types[0].lanes() == types[1].lanes() => {
                "convert one with a constructor"
            }
            _ => return self.report(error),
        };
        self.report(error.help(help))
    }
}
