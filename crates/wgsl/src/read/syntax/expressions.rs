//! Expressions and types. WGSL ranks only some of its operators, and asks for parentheses between the others.

use shadewright_base::{Diagnostic, List, Span};
use shadewright_ir::Scalar;

use super::lexer::Kind;
use super::tree::{Expr, ExprId, ExprKind, Name, Operator, Prefix, Step};
use super::{Parser, numbers};
use crate::language::{Extensions, Keyword};

impl Operator {
    /// How tightly it binds. An operator's right operand holds only those of a higher rank.
    fn rank(self) -> u8 {
        use Operator::*;
        match self {
            AndAlso | OrElse => 1,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 2,
            Add | Subtract => 3,
            Multiply | Divide | Remainder => 4,
            ShiftLeft | ShiftRight | And | Or | Xor => 5,
        }
    }

    /// Whether `next` can follow its right operand, or take that operand, with no parentheses.
    fn can_precede(self, next: Operator) -> bool {
        use Operator::*;
        match (self, next) {
            (And | Or | Xor, _) | (_, And | Or | Xor) | (AndAlso | OrElse, AndAlso | OrElse) => self == next,
            (ShiftLeft | ShiftRight, _) => next.rank() <= 2,
            (_, ShiftLeft | ShiftRight) => self.rank() <= 2,
            _ => self.rank() != 2 || next.rank() != 2,
        }
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind, span })
    }

    pub(super) fn expression(&mut self) -> Option<ExprId> {
        self.nested(|parser| parser.chain(None))
    }

    /// The operator that comes next. After an operand, `--` is a subtraction and a negation.
    #[inline]
    fn peek_operator(&self) -> Option<Operator> {
        match self.token.kind {
            Kind::Operator(operator) => Some(operator),
            Kind::Decrement => Some(Operator::Subtract),
            _ => None,
        }
    }

    /// An expression, or the right operand of `outer`.
    fn chain(&mut self, outer: Option<Operator>) -> Option<ExprId> {
        let start = self.token.span;
        let first = self.unary()?;
        let (mark, mut previous) = (self.operations.len(), None);
        while let Some(operator) = self.peek_operator() {
            if let Some(other) = previous.or(outer).filter(|other: &Operator| !other.can_precede(operator)) {
                return self.needs_parentheses(other, operator);
            }
            if outer.is_some_and(|outer| operator.rank() <= outer.rank()) {
                break;
            }
            if self.token.kind == Kind::Decrement {
                self.token.kind = Kind::Operator(Operator::Subtract);
                self.token.span.start += 1;
            } else {
                self.advance();
            }
            let right = self.chain(Some(operator))?;
            self.operations.push((operator, right));
            previous = Some(operator);
        }
        if previous.is_none() {
            return Some(first);
        }
        let rest = self.tree.operations.add_tail(&mut self.operations, mark);
        Some(self.add_expr(ExprKind::Chain { first, rest }, start.to(self.last())))
    }

    #[cold]
    fn needs_parentheses(&mut self, first: Operator, second: Operator) -> Option<ExprId> {
        let message = format!("`{}` cannot follow `{}` without parentheses", second.name(), first.name());
        self.diagnostics
            .push(Diagnostic::error(self.token.span, message).help("put the one to do first in parentheses"));
        None
    }

    pub(super) fn unary(&mut self) -> Option<ExprId> {
        let start = self.token.span;
        let base = match self.token.kind {
            Kind::Name | Kind::Reserved => self.name_or_call()?,
            Kind::Number => self.number()?,
            Kind::Keyword(word @ (Keyword::True | Keyword::False)) => {
                self.advance();
                let value = self.constants.bool(word == Keyword::True);
                self.add_expr(ExprKind::Literal(value), start)
            }
            Kind::OpenParen => {
                self.advance();
                let inner = self.expression()?;
                self.expect(Kind::CloseParen)?;
                inner
            }
            Kind::Operator(Operator::Subtract) => return self.prefixed(Prefix::Negate),
            Kind::Operator(Operator::Multiply) => return self.prefixed(Prefix::Deref),
            Kind::Operator(Operator::And) => return self.prefixed(Prefix::Address),
            Kind::Bang => return self.prefixed(Prefix::Not),
            Kind::Tilde => return self.prefixed(Prefix::Complement),
            Kind::Increment | Kind::Decrement => {
                return self.error(start, "`++` and `--` come only after a variable, as a statement of their own");
            }
            _ => return self.expected("an expression"),
        };
        if matches!(self.token.kind, Kind::Dot | Kind::OpenBracket) { self.path(base, start) } else { Some(base) }
    }

    fn prefixed(&mut self, prefix: Prefix) -> Option<ExprId> {
        let start = self.advance().span;
        let operand = self.nested(Self::unary)?;
        Some(self.add_expr(ExprKind::Prefix(prefix, operand), start.to(self.last())))
    }

    fn path(&mut self, base: ExprId, start: Span) -> Option<ExprId> {
        let mark = self.steps.len();
        loop {
            let step = if self.eat(Kind::Dot) {
                Step::Member(self.name()?)
            } else if self.eat(Kind::OpenBracket) {
                let index = self.expression()?;
                self.expect(Kind::CloseBracket)?;
                Step::Index(index)
            } else {
                let steps = self.tree.steps.add_tail(&mut self.steps, mark);
                return Some(self.add_expr(ExprKind::Path { base, steps }, start.to(self.last())));
            };
            self.steps.push(step);
        }
    }

    fn number(&mut self) -> Option<ExprId> {
        let span = self.advance().span;
        match numbers::value(self.spelling(span)) {
            Ok(number) if number.scalar == Scalar::F16 && !self.tree.extensions.contains(Extensions::F16) => {
                self.error(span, "the suffix `h` needs `enable f16;`")
            }
            Ok(number) => {
                let value = self.constants.number(number);
                Some(self.add_expr(ExprKind::Literal(value), span))
            }
            Err(message) => self.error(span, message),
        }
    }

    fn name_or_call(&mut self) -> Option<ExprId> {
        let start = self.token.span;
        let callee = self.templated_name()?;
        if !self.eat(Kind::OpenParen) {
            return Some(callee);
        }
        let arguments = self.expressions(Kind::CloseParen)?;
        Some(self.add_expr(ExprKind::Call { callee, arguments, filters: self.filters }, start.to(self.last())))
    }

    pub(super) fn type_specifier(&mut self) -> Option<ExprId> {
        if matches!(self.token.kind, Kind::Name | Kind::Reserved) {
            self.templated_name()
        } else {
            self.expected("a type")
        }
    }

    #[inline]
    fn templated_name(&mut self) -> Option<ExprId> {
        let Name { symbol, span } = self.name()?;
        let name = match self.visible[symbol] {
            Some((local, _)) => self.add_expr(ExprKind::Local(local), span),
            None => {
                self.tree.mentions.push(self.tree.exprs.next_id());
                self.add_expr(ExprKind::Name(symbol), span)
            }
        };
        if self.token.kind != Kind::OpenTemplate {
            return Some(name);
        }
        let arguments = self.template_list()?;
        Some(self.add_expr(ExprKind::Templated { name, arguments }, span.to(self.last())))
    }

    /// Empty if there is none.
    pub(super) fn template_list(&mut self) -> Option<List<ExprId>> {
        match self.eat(Kind::OpenTemplate) {
            false => Some(List::EMPTY),
            true if self.token.kind == Kind::CloseTemplate => self.expected("a template argument"),
            true => self.expressions(Kind::CloseTemplate),
        }
    }

    /// What follows an opening bracket.
    pub(super) fn expressions(&mut self, close: Kind) -> Option<List<ExprId>> {
        let mark = self.exprs.len();
        self.separated(close, |parser| parser.expression().map(|item| parser.exprs.push(item)))?;
        Some(self.tree.expr_lists.add_tail(&mut self.exprs, mark))
    }
}
