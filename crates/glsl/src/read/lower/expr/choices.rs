//! The operators that evaluate only some of their operands: `&&`, `||` and `?:`.

use shadewright_base::Span;
use shadewright_front::flow::Lower;
use shadewright_front::syntax::ExprId;
use shadewright_ir::{Op, Region, Type, Value};

use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(super) fn short_circuit(&mut self, is_and: bool, left: Value, right: ExprId, span: Span) -> Value {
        let (region, right) = self.region(|this| this.condition(right));
        self.b.span = span;
        if left == self.error || right == self.error {
            return self.error;
        }
        if self.is_effortless(region) {
            self.replay(region);
            return self.b.emit(if is_and { Op::And } else { Op::Or }, Type::BOOL, &[left, right]);
        }
        let settled = self.b.bool(!is_and);
        let mut regions = [self.yielding(region, |_| right), self.yielding(Region::EMPTY, |_| settled)];
        if !is_and {
            regions.reverse();
        }
        let id = self.b.new_construct();
        self.b.push_construct(Op::If, Type::BOOL, &[left], id, &regions).into()
    }

    pub(super) fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, span: Span) -> Value {
        let condition = self.condition(condition);
        let arms = [self.region(|this| this.value(then)), self.region(|this| this.value(otherwise))];
        self.choose(condition, arms, span)
    }

    fn choose(&mut self, condition: Value, arms: [(Region, Value); 2], span: Span) -> Value {
        let values = arms.map(|(_, value)| value);
        let [first, second] = values.map(|value| self.b.type_of(value));
        let ty = if self.type_converts(first, second) { second } else { first };
        if condition == self.error || values.contains(&self.error) {
            return self.error;
        } else if !self.type_converts(second, ty) || self.b.module.types.is_opaque(ty) {
            return self.bad_operands("?:", &[first, second], span);
        }
        self.check_array_value(ty, span);
        let module = &*self.b.module;
        let known = module.as_number(condition).filter(|_| values.iter().all(|&value| module.is_specializable(value)));
        let can_select = ty.is_scalar() || ty.is_vector();
        if arms.iter().all(|&(region, _)| self.is_effortless(region)) && (known.is_some() || can_select) {
            arms.iter().for_each(|&(region, _)| self.replay(region));
            let [first, second] = values.map(|value| self.coerce(value, ty, span));
            self.b.span = span;
            return match known.filter(|_| !can_select) {
                Some(known) => [second, first][known.bits as usize],
                None => self.op(Op::Select, ty, &[condition, first, second]),
            };
        }
        let regions = arms.map(|(region, value)| self.yielding(region, |this| this.coerce(value, ty, span)));
        self.b.span = span;
        let id = self.b.new_construct();
        let result = self.b.push_construct(Op::If, ty, &[condition], id, &regions).into();
        self.inherit(result, &values)
    }

    /// Whether the region only names values, so that it needs no branch.
    fn is_effortless(&self, region: Region) -> bool {
        self.b.module.regions[region].iter().all(|&id| self.b.module[id].op == Op::Let)
    }

    /// Appends the instructions of a closed region to the open one.
    fn replay(&mut self, region: Region) {
        for position in 0..region.len() {
            self.b.append(self.b.module.regions[region][position]);
        }
    }

    /// The region again, with more at its end, and yielding what that gives.
    fn yielding(&mut self, region: Region, finish: impl FnOnce(&mut Self) -> Value) -> Region {
        let open = self.b.open();
        self.replay(region);
        let value = finish(self);
        if self.b.type_of(value) != Type::VOID {
            self.b.push(Op::Yield, Type::VOID, &[value], 0);
        }
        self.b.close(open)
    }
}
