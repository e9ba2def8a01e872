//! Expressions: names, places, operators, constructors and conversions.

use shadewright_ir::{Flags, InstId, Module, Number, Op, Scalar, Space, Type, TypeKind, Value, ValueKind};
use shadewright_print::c::Precedence::{self, *};
use shadewright_print::c::{Expressions, operator};
use shadewright_print::{Choice, Plan, Printer, put};

use super::Writer;
use super::idioms::whole_result;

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
            ValueKind::Global(id) => {
                self.global(id);
                return Postfix;
            }
            ValueKind::Inst(id) => id,
        };
        match self.page.values[id] {
            Some(name) if self.module[id].flags.contains(Flags::PRELUDE) => {
                self.constants.insert(id);
                self.put_global_name(name);
            }
            Some(name) if self.is_pointer_parameter(value) => {
                self.put("*");
                self.put_name(name);
                return Prefix;
            }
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
            Scalar::F16 => "h",
            _ => "",
        }
    }

    fn binary(&mut self, op: Op, mut left: Value, mut right: Value) -> Precedence {
        let Some((sign, precedence)) = operator(op) else { return Postfix };
        if op == Op::Scale && self.comes_first(right, left) {
            (left, right) = (right, left);
        }
        let shrinks_right = self.takes_scalar(op, right) && self.filling_of(right).is_some();
        let shrinks_left = self.takes_scalar(op, left) && !shrinks_right;
        let (least_left, least_right) = match precedence {
            Bits if self.plan.inline(left, op).is_some() => (Bits, Prefix),
            Bits | Shift => (Prefix, Prefix),
            Equality | Relation => (Sum, Sum),
            Sum => (Sum, Product),
            _ => (Product, Prefix),
        };
        self.bound(least_left, |this| this.operand(op, left, shrinks_left));
        put!(self, " {sign} ");
        self.bound(least_right, |this| this.right_operand(op, right));
        precedence
    }

    /// `&&` and `||` take nothing looser than a comparison, except more of the same.
    fn choice(&mut self, choice: Choice) -> Precedence {
        let (left, sign, right, precedence) = match choice {
            Choice::And(left, right) => (left, " && ", right, And),
            Choice::Or(left, right) => (left, " || ", right, Or),
            Choice::Conditional(..) => unreachable!("such an `if` is planned as a statement"),
        };
        let side = |this: &mut Self, value| {
            this.bound(Equality, |this| {
                Some(this.bare_value(value)).filter(|&own| own != precedence).unwrap_or(Postfix)
            })
        };
        side(self, left);
        self.put(sign);
        side(self, right);
        precedence
    }

    fn negation(&mut self, value: Value) {
        self.opposite(value);
    }

    fn assignment(&mut self, id: InstId) {
        let (module, operands) = (self.module, self.module.operands_of(id));
        let Some(update) = self.plan.update(id) else {
            self.argument(operands[0]);
            self.put(" = ");
            return self.argument(operands[1]);
        };
        let (op, ty) = (module[update.operation].op, module[update.operation].ty);
        let sign = operator(op).map_or("", |operator| operator.0);
        if update.is_step && matches!(ty, Type::I32 | Type::U32) {
            self.value(operands[0], Postfix);
            put!(self, "{sign}{sign}");
        } else {
            self.argument(operands[0]);
            put!(self, " {sign}= ");
            self.right_operand(op, update.amount);
        }
    }
}

impl Writer<'_> {
    /// Whether a scalar can stand for this operand, if that fills it.
    fn takes_scalar(&self, op: Op, operand: Value) -> bool {
        matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem) && self.module.type_of(operand).is_vector()
    }

    /// Writes the opposite of a truth, by the opposite comparison where no NaN can tell them apart.
    fn opposite(&mut self, value: Value) -> Precedence {
        let module = self.module;
        let inline = value.as_inst().filter(|&id| self.plan.inline(value, module[id].op).is_some());
        let (op, left, right) = match inline.map(|id| (module[id].op, module.operands_of(id))) {
            Some((Op::Not, &[truth])) => return self.bare_value(truth),
            Some((op, &[left, right])) => (op, left, right),
            _ if let Some(truth) = module.as_number(value).filter(|_| value.as_inst().is_none()) => {
                return self.number(Number::whole(Scalar::Bool, (truth.bits == 0).into()));
            }
            _ => return self.prefix("!", value),
        };
        let opposite = match op {
            Op::Equal => Op::NotEqual,
            Op::NotEqual => Op::Equal,
            _ if module.type_of(left).component().is_some_and(Scalar::is_float) => return self.prefix("!", value),
            Op::Less => Op::GreaterEqual,
            Op::LessEqual => Op::Greater,
            Op::Greater => Op::LessEqual,
            Op::GreaterEqual => Op::Less,
            _ => return self.prefix("!", value),
        };
        self.binary(opposite, left, right)
    }

    fn right_operand(&mut self, op: Op, value: Value) -> Precedence {
        match op {
            Op::ShiftLeft | Op::ShiftRight => self.integer(value, Some(Scalar::U32)),
            _ => self.operand(op, value, self.takes_scalar(op, value)),
        }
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
        match (inst.op, module.operands_of(id)) {
            (Op::Let | Op::Load, &[value]) => return self.bare_value(value),
            (Op::Access, &[whole, ref path @ ..]) => self.access(whole, path),
            (Op::If, _) => return self.plan.choice(id).map_or(Postfix, |choice| self.choice(choice)),
            (Op::Call, arguments) => self.user_call(id, arguments),
            (Op::Construct, _) if let Some(call) = whole_result(module, id) => return self.bare_value(call),
            (Op::Splat, &[lane]) if inst.ty.is_matrix() => {
                self.construct(inst.ty, 0..inst.ty.lanes(), |this, _| this.listed(lane, true))
            }
            (Op::Construct | Op::Splat, parts) => self.construct(inst.ty, parts, |this, &part| match part.kind() {
                ValueKind::Const(constant) => this.part(constant),
                _ => this.listed(part, parts.len() > 1),
            }),
            (Op::Extract | Op::Swizzle, &[whole]) if self.part_of_lookup(id, whole) => {}
            (Op::Extract, &[whole]) => {
                self.value(whole, Postfix);
                self.fixed_step(module.type_of(whole), inst.immediate);
            }
            (Op::Swizzle, &[whole]) => {
                self.value(whole, Postfix);
                self.swizzle(inst.swizzle());
            }
            (Op::Index, &[whole, index]) => self.access(whole, &[index]),
            (Op::Convert | Op::Bitcast, &[value]) => return self.conversion(id, value),
            (Op::Negate, &[value]) if inst.ty.component().is_some_and(Scalar::is_unsigned) => {
                self.put("0u - ");
                self.value(value, Product);
                return Sum;
            }
            (Op::Negate, &[value]) => return self.prefix("-", value),
            (Op::BitNot, &[value]) => return self.prefix("~", value),
            (Op::Not, &[value]) => return self.opposite(value),
            (Op::And, &[left, right]) if inst.ty.is_scalar() => return self.choice(Choice::And(left, right)),
            (Op::Or, &[left, right]) if inst.ty.is_scalar() => return self.choice(Choice::Or(left, right)),
            (Op::And, &[left, right]) => return self.binary(Op::BitAnd, left, right),
            (Op::Or, &[left, right]) => return self.binary(Op::BitOr, left, right),
            (Op::Mod, &[left, right]) => return self.override_modulus(inst.ty, left, right),
            (op, &[left, right]) if operator(op).is_some() => return self.binary(op, left, right),
            _ => return self.converted(self.own_scalar(id), inst.ty, |this| this.builtin_call(id)),
        }
        Postfix
    }

    /// An item of a list. If another follows, a `<` in it could be taken to open a template.
    pub(super) fn listed(&mut self, value: Value, has_others: bool) {
        let start = self.page.out.len();
        self.bound(Or, |this| match this.bare_value(value) {
            Or | And | Relation if has_others && this.page.out[start..].contains(" < ") => Conditional,
            _ => Postfix,
        });
    }

    fn is_pointer_parameter(&self, value: Value) -> bool {
        let is_parameter = value.as_inst().is_some_and(|id| self.module[id].op == Op::Param);
        is_parameter && self.module.type_of(value).space().is_some_and(|space| space != Space::Handle)
    }

    /// Writes a pointer as a value.
    pub(super) fn address(&mut self, pointer: Value) {
        match pointer.as_inst().and_then(|id| self.page.values[id]).filter(|_| self.is_pointer_parameter(pointer)) {
            Some(name) => self.put_name(name),
            None => _ = self.prefix("&", pointer),
        }
    }

    pub(super) fn access(&mut self, whole: Value, path: &[Value]) {
        let (module, mut ty) = (self.module, self.module.type_of(whole).pointee());
        self.value(whole, Postfix);
        for &index in path {
            let is_member = module.types.as_struct(ty).is_some();
            let fixed = module.as_u32(index).filter(|_| is_member || index.as_inst().is_none());
            match fixed {
                Some(index) => self.fixed_step(ty, index),
                None => {
                    self.put("[");
                    self.integer(index, None);
                    self.put("]");
                }
            }
            ty = module.types.part(ty, fixed.unwrap_or(0)).unwrap_or(ty);
        }
    }

    pub(super) fn fixed_step(&mut self, whole: Type, index: u32) {
        match self.module.types.kind(whole) {
            TypeKind::Struct(_) if self.unwrapped(whole).is_some() => {}
            TypeKind::Struct(id) => {
                let names = self.member_names(id);
                put!(self, ".{}", names[index as usize]);
            }
            TypeKind::Vector { .. } if !self.function.is_in_atomic_place => self.swizzle([index].into_iter().collect()),
            TypeKind::Pair(..) if index == 0 => self.put(".fract"),
            TypeKind::Pair(first, second) => self.put(if first == second { ".whole" } else { ".exp" }),
            _ => put!(self, "[{index}]"),
        }
    }

    fn user_call(&mut self, id: InstId, arguments: &[Value]) {
        self.put_global_name(self.names.functions[&self.module[id].callee()]);
        self.put("(");
        self.list(arguments.iter().enumerate(), |this, (position, &argument)| {
            match this.module.type_of(argument).space() {
                None | Some(Space::Handle) => this.listed(argument, position + 1 < arguments.len()),
                Some(_) => this.address(argument),
            }
        });
        self.put(")");
    }

    fn is_between_words(&self, id: InstId) -> bool {
        let is_words = |ty: Type| matches!(ty.component(), Some(Scalar::I32 | Scalar::U32));
        is_words(self.module[id].ty) && is_words(self.module.type_of(self.module.operands_of(id)[0]))
    }

    fn conversion(&mut self, id: InstId, value: Value) -> Precedence {
        let (op, ty) = (self.module[id].op, self.module[id].ty);
        if self.is_between_words(id) {
            return self.integer(value, ty.component());
        }
        match op {
            Op::Convert => self.construct(ty, [value], |this, value| _ = this.without_excess(value)),
            _ => {
                self.template("bitcast", |this| this.type_name(ty));
                self.put("(");
                self.argument(value);
                self.put(")");
            }
        }
        Postfix
    }

    /// A size is the same number with a sign as without.
    fn without_excess(&mut self, value: Value) -> Precedence {
        match self.plan.inline(value, Op::ImageSize) {
            Some(_) => self.integer(value, None),
            None => self.bare_value(value),
        }
    }

    /// Writes an integer with the signedness that is `wanted` or, if either will do, with the fewest conversions.
    pub(super) fn integer(&mut self, mut value: Value, wanted: Option<Scalar>) -> Precedence {
        let module = self.module;
        let cast = |this: &Self, value| this.plan.inline(value, Op::Convert).or(this.plan.inline(value, Op::Bitcast));
        while let Some(id) = cast(self, value).filter(|&id| self.is_between_words(id)) {
            value = module.operands_of(id)[0];
        }
        let ty = wanted.map_or(module.type_of(value), |scalar| module.type_of(value).with_component(scalar));
        let inline = value.as_inst().filter(|&id| self.plan.inline(value, module[id].op).is_some());
        let literal = module.as_const(value).filter(|_| value.as_inst().is_none()).and_then(|it| self.filling(it));
        match (inline, literal.zip(wanted)) {
            (_, Some((number, scalar))) if ty.is_scalar() => {
                return self.number(Number::from_bits(scalar, number.bits));
            }
            (_, Some((number, scalar))) => {
                self.construct(ty, [Number::from_bits(scalar, number.bits)], Self::abstract_number)
            }
            (Some(id), _) if module[id].op == Op::Splat => {
                self.construct(ty, module.operands_of(id), |this, &lane| _ = this.integer(lane, ty.component()))
            }
            (Some(id), _) if let Some(own) = self.own_scalar(id) => {
                return self.converted(wanted.and(Some(own)), ty, |this| this.builtin_call(id));
            }
            _ if module.type_of(value) == ty => return self.bare_value(value),
            _ => self.construct(ty, [value], Self::argument),
        }
        Postfix
    }

    /// Converts what `print` writes to `ty`, unless that is made of `own` already.
    pub(super) fn converted(&mut self, own: Option<Scalar>, ty: Type, mut print: impl FnMut(&mut Self)) -> Precedence {
        if own.is_none() || own == ty.component() {
            print(self)
        } else {
            self.construct(ty, [()], |this, ()| print(this))
        }
        Postfix
    }

    /// The remainder with the sign of the divisor, where no function can be called.
    fn override_modulus(&mut self, ty: Type, left: Value, right: Value) -> Precedence {
        let remainder = self.capture(|this| _ = this.binary(Op::Rem, left, right));
        self.put(&remainder);
        if ty.component().is_some_and(Scalar::is_unsigned) {
            return Product;
        }
        let divisor = self.capture(|this| this.value(right, Prefix));
        put!(self, " + {divisor} * ");
        self.construct(ty, [()], |this, ()| {
            this.word("sign");
            put!(this, "({remainder}) == -sign({divisor})");
        });
        Sum
    }
}
