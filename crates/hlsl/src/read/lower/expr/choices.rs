//! `&&`, `||` and `?:`. HLSL 2021 evaluates only what is chosen; HLSL 2018 evaluates all, and chooses in each component.

use shadewright_base::{Diagnostic, Span};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::{BinaryOp, ExprId};
use shadewright_ir::{Effect, Op, Region, Type, Value};

use super::{Arg, Operand, common_base, common_shape};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Base, Num, Shape, Ty};

impl Lowering<'_> {
    fn scalar_condition(&mut self, condition: Arg, operator: &str, function: &str) -> Value {
        let Arg { operand, span } = condition;
        if operand.ty.num().is_some_and(|num| num.lanes() > 1) {
            let error = Diagnostic::error(
                span,
                format!("`{operator}` needs a scalar in HLSL 2021, not `{}`", self.type_name(operand.ty)),
            );
            self.report(error.help(format!("use `{function}` to work on each component")));
            return self.error;
        }
        self.coerce(operand, Ty::BOOL, span)
    }

    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Arg, right: ExprId, span: Span) -> Operand {
        let (is_and, function) = if op == BinaryOp::LogicalAnd { (true, "and") } else { (false, "or") };
        let first = self.scalar_condition(left, op.text(), function);
        let (region, second) = self.region(|this| {
            let second = Arg { operand: this.operand(right), span: this.span_of(right) };
            this.scalar_condition(second, op.text(), function)
        });
        if first == self.error || second == self.error {
            return self.invalid();
        }
        self.b.span = span;
        if self.is_harmless(region) && self.b.module.as_const(first).is_none() {
            self.splice(region);
            return Operand::value(
                Ty::BOOL,
                self.b.emit(if is_and { Op::And } else { Op::Or }, Type::BOOL, &[first, second]),
            );
        }
        let mut sides = [(region, second), (Region::EMPTY, self.b.bool(!is_and))];
        sides.rotate_left(usize::from(!is_and));
        Operand::value(Ty::BOOL, self.choose(first, Type::BOOL, sides))
    }

    /// Whether a region is short, and running it when it is not chosen can do no harm.
    fn is_harmless(&self, region: Region) -> bool {
        let module = &*self.b.module;
        region.len() <= 8
            && module.regions[region].iter().all(|&id| match module[id].op {
                Op::Div | Op::Rem | Op::Index => false,
                Op::Load => module.operands_of(id)[0].as_inst().is_some_and(|pointer| module[pointer].op == Op::Var),
                op => op.effect() == Effect::Pure,
            })
    }

    pub(crate) fn splice(&mut self, region: Region) {
        for position in 0..region.len() {
            self.b.append(self.b.module.regions[region][position]);
        }
    }

    /// The value of one side, with only its code run.
    fn choose(&mut self, condition: Value, ty: Type, sides: [(Region, Value); 2]) -> Value {
        if let Some(number) = self.b.module.as_number(condition) {
            let (region, value) = sides[usize::from(number.bits == 0)];
            self.splice(region);
            return value;
        }
        if ty != Type::VOID && sides.iter().all(|side| self.is_harmless(side.0)) {
            sides.iter().for_each(|side| self.splice(side.0));
            return self.b.emit(Op::Select, ty, &[condition, sides[0].1, sides[1].1]);
        }
        let regions = sides.map(|(region, value)| {
            let open = self.b.open();
            self.splice(region);
            if ty != Type::VOID {
                self.b.push(Op::Yield, Type::VOID, &[value], 0);
            }
            self.b.close(open)
        });
        let id = self.b.new_construct();
        self.b.push_construct(Op::If, ty, &[condition], id, &regions).into()
    }

    /// `hint` is what the result is about to be converted to.
    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        sides: [ExprId; 2],
        hint: Option<Base>,
        span: Span,
    ) -> Operand {
        let operand = self.operand(condition);
        let condition = Arg { operand: self.loaded(operand), span: self.span_of(condition) };
        let sides = sides.map(|id| {
            self.region(|this| {
                let operand = this
                    .deeper(1, |this| this.operand_for(id, hint.map_or(Ty::Error, Ty::scalar)))
                    .unwrap_or(this.invalid());
                Arg { operand: this.loaded(operand), span: this.span_of(id) }
            })
        });
        let arms = sides.map(|side| side.1);
        if self.settings.is_2018 && arms.iter().all(|arm| arm.operand.ty != Ty::Void) {
            sides.iter().for_each(|side| self.splice(side.0));
            return self.select(condition, arms, hint, span);
        }
        let test = self.scalar_condition(condition, "?:", "select");
        let is_constant = self.b.module.as_const(test).is_some();
        let Some(ty) = self.choice_type(arms, is_constant, hint, span).filter(|_| test != self.error) else {
            return self.invalid();
        };
        let sides = sides.map(|(region, arm)| {
            self.region(|this| {
                this.splice(region);
                if ty == Ty::Void { this.error } else { this.coerce(arm.operand, ty, arm.span) }
            })
        });
        if ty != Ty::Void && sides.iter().any(|side| side.1 == self.error) {
            return self.invalid();
        }
        let ir = self.ir(ty);
        self.b.span = span;
        Operand::value(ty, self.choose(test, ir, sides))
    }

    fn choice_type(&mut self, arms: [Arg; 2], is_constant: bool, hint: Option<Base>, span: Span) -> Option<Ty> {
        let [first, second] = arms.map(|arm| arm.operand.ty);
        match (self.types.arithmetic(first), self.types.arithmetic(second)) {
            _ if first == Ty::Error || second == Ty::Error => return None,
            _ if first == second && matches!(first, Ty::Enum(_) | Ty::Object(_) | Ty::Void) => return Some(first),
            (Some(one), Some(other)) if let Some(shape) = common_shape(one.shape, other.shape) => {
                let base = match common_base(one.base, other.base) {
                    base if is_constant => base,
                    Base::LiteralInt => self.literal_width(arms[0].operand).max(self.literal_width(arms[1].operand)),
                    Base::LiteralFloat => {
                        hint.filter(|hint| hint.is_float() && !hint.is_literal()).unwrap_or(Base::F32)
                    }
                    base => base,
                };
                // A negative literal beside one that needs all 32 bits.
                let is_wide = base == Base::U32
                    && one.base.is_literal()
                    && other.base.is_literal()
                    && hint.is_some_and(|it| it >= Base::I64);
                return Some(Num { base: if is_wide { Base::I64 } else { base }, shape }.into());
            }
            _ => {}
        }
        let (first, second) = (self.type_name(first), self.type_name(second));
        let error = Diagnostic::error(span, format!("there is no choosing between `{first}` and `{second}`"));
        self.report(if first == second { error.help("`?:` is for numbers and resources; use `if`") } else { error });
        None
    }

    /// Chooses in each component.
    pub(crate) fn select(&mut self, condition: Arg, arms: [Arg; 2], hint: Option<Base>, span: Span) -> Operand {
        let is_constant =
            matches!(condition.operand.at, super::At::Value(value) if self.b.module.as_const(value).is_some());
        let Some(mut ty) = self.choice_type(arms, is_constant, hint, span) else { return self.invalid() };
        let mut shape = self.types.arithmetic(condition.operand.ty).map_or(Shape::Scalar, |num| num.shape);
        match self.types.arithmetic(ty) {
            _ if shape.lanes() == 1 => shape = Shape::Scalar,
            Some(num) if num.lanes() == 1 || num.shape == shape => ty = Num { shape, ..num }.into(),
            Some(num) if num.lanes() == shape.lanes() && !(num.shape.is_matrix() && shape.is_matrix()) => {
                shape = num.shape
            }
            _ => {
                let (condition, ty) = (self.type_name(condition.operand.ty), self.type_name(ty));
                return self.fail(span, format!("a condition of `{condition}` cannot choose a `{ty}`"));
            }
        }
        let test = self.coerce(condition.operand, Num { base: Base::Bool, shape }.into(), condition.span);
        let [then, otherwise] = arms.map(|arm| self.coerce(arm.operand, ty, arm.span));
        if [test, then, otherwise].contains(&self.error) {
            return self.invalid();
        }
        let ir = self.ir(ty);
        self.b.span = span;
        if shape == Shape::Scalar {
            return Operand::value(ty, self.choose(test, ir, [(Region::EMPTY, then), (Region::EMPTY, otherwise)]));
        }
        Operand::value(ty, self.lanewise(Op::Select, ir, &[test, then, otherwise]))
    }
}
