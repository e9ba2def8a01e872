//! Expressions, by precedence climbing.

use shadewright_base::{List, Span};

use super::{BinaryOp, Expr, ExprId, ExprKind, Grammar, Parser, UnaryOp};
use crate::TokenKind;

#[inline]
fn binary_op(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        TokenKind::OrOr => BinaryOp::LogicalOr,
        TokenKind::XorXor => BinaryOp::LogicalXor,
        TokenKind::AndAnd => BinaryOp::LogicalAnd,
        TokenKind::Or => BinaryOp::BitOr,
        TokenKind::Xor => BinaryOp::BitXor,
        TokenKind::And => BinaryOp::BitAnd,
        TokenKind::EqualEqual => BinaryOp::Equal,
        TokenKind::NotEqual => BinaryOp::NotEqual,
        TokenKind::Less => BinaryOp::Less,
        TokenKind::Greater => BinaryOp::Greater,
        TokenKind::LessEqual => BinaryOp::LessEqual,
        TokenKind::GreaterEqual => BinaryOp::GreaterEqual,
        TokenKind::ShiftLeft => BinaryOp::ShiftLeft,
        TokenKind::ShiftRight => BinaryOp::ShiftRight,
        TokenKind::Plus => BinaryOp::Add,
        TokenKind::Minus => BinaryOp::Sub,
        TokenKind::Star => BinaryOp::Mul,
        TokenKind::Slash => BinaryOp::Div,
        TokenKind::Percent => BinaryOp::Rem,
        _ => return None,
    })
}

/// The operator of an assignment; `Some(None)` for a plain one.
#[inline]
fn assignment_op(kind: TokenKind) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        TokenKind::Assign => return Some(None),
        TokenKind::PlusAssign => BinaryOp::Add,
        TokenKind::MinusAssign => BinaryOp::Sub,
        TokenKind::StarAssign => BinaryOp::Mul,
        TokenKind::SlashAssign => BinaryOp::Div,
        TokenKind::PercentAssign => BinaryOp::Rem,
        TokenKind::AndAssign => BinaryOp::BitAnd,
        TokenKind::OrAssign => BinaryOp::BitOr,
        TokenKind::XorAssign => BinaryOp::BitXor,
        TokenKind::ShiftLeftAssign => BinaryOp::ShiftLeft,
        TokenKind::ShiftRightAssign => BinaryOp::ShiftRight,
        _ => return None,
    }))
}

impl<G: Grammar> Parser<'_, G> {
    /// A whole expression, commas included.
    pub fn expression(&mut self) -> ExprId {
        let mut left = self.assignment();
        while !self.is_lost() && self.eat(TokenKind::Comma) {
            let right = self.assignment();
            left = self.binary_node(BinaryOp::Comma, left, right);
        }
        left
    }

    /// An expression that ends at a comma.
    pub fn assignment(&mut self) -> ExprId {
        self.guarded_assignment(false)
    }

    /// An expression that ends at a comma or `>`.
    pub fn template_argument(&mut self) -> ExprId {
        self.guarded_assignment(true)
    }

    #[inline]
    fn guarded_assignment(&mut self, is_in_angles: bool) -> ExprId {
        let outer = std::mem::replace(&mut self.is_in_angles, is_in_angles);
        let parsed = self.nested(None, |parser| Some(parser.unguarded_assignment()));
        self.is_in_angles = outer;
        parsed.unwrap_or_else(|| self.error_expr())
    }

    fn unguarded_assignment(&mut self) -> ExprId {
        let start = self.token().span;
        let left = self.binary(1);
        if self.is_lost() {
            left
        } else if self.eat(TokenKind::Question) {
            let then = self.expression();
            let otherwise = if self.expect(TokenKind::Colon) {
                self.guarded_assignment(self.is_in_angles)
            } else {
                self.error_expr()
            };
            self.node(ExprKind::Conditional(left, then, otherwise), start, &[left, then, otherwise], false)
        } else if let Some(op) = assignment_op(self.token().kind) {
            self.advance();
            let right = self.assignment();
            self.node(ExprKind::Assign(op, left, right), start, &[left, right], true)
        } else {
            left
        }
    }

    /// An expression, or a list of initializers in braces.
    pub fn initializer(&mut self) -> ExprId {
        if !self.at(TokenKind::OpenBrace) {
            return self.assignment();
        }
        let (opening, mark) = (self.advance().span, self.expr_stack.len());
        while !self.at(TokenKind::CloseBrace) && !self.is_lost() {
            let item = self.nested(None, |parser| Some(parser.initializer()));
            self.expr_stack.extend(item);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::CloseBrace, opening);
        let items = self.tree.expr_lists.add_tail(&mut self.expr_stack, mark);
        self.list_node(ExprKind::List(items), opening, None, items)
    }

    /// Parses `(a, b)`.
    pub fn arguments(&mut self) -> List<ExprId> {
        let (opening, mark) = (self.advance().span, self.expr_stack.len());
        if !self.at(TokenKind::CloseParen) {
            loop {
                let argument = self.assignment();
                self.expr_stack.push(argument);
                if self.is_lost() || !self.eat(TokenKind::Comma) {
                    break;
                }
            }
        }
        self.close(TokenKind::CloseParen, opening);
        self.tree.expr_lists.add_tail(&mut self.expr_stack, mark)
    }

    /// Parses `[a]` or `[]`.
    pub fn subscript(&mut self) -> Option<ExprId> {
        let opening = self.advance().span;
        let index = (!self.at(TokenKind::CloseBracket)).then(|| self.expression());
        self.close(TokenKind::CloseBracket, opening);
        index
    }

    pub fn error_expr(&mut self) -> ExprId {
        self.leaf(ExprKind::Error, self.token().span)
    }

    fn binary(&mut self, least: u8) -> ExprId {
        let mut left = self.unary();
        while let Some(op) = binary_op(self.token().kind).filter(|op| op.precedence() >= least && !self.is_lost()) {
            if self.is_in_angles && matches!(op, BinaryOp::Greater | BinaryOp::ShiftRight) {
                break;
            }
            self.advance();
            let right = self.nested(left, |parser| parser.binary(op.precedence() + 1));
            left = self.binary_node(op, left, right);
        }
        left
    }

    fn unary(&mut self) -> ExprId {
        let op = match self.token().kind {
            TokenKind::Plus => UnaryOp::Plus,
            TokenKind::Minus => UnaryOp::Minus,
            TokenKind::Not => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::PlusPlus => UnaryOp::PreIncrement,
            TokenKind::MinusMinus => UnaryOp::PreDecrement,
            _ => return G::prefix(self).unwrap_or_else(|| self.postfix()),
        };
        let start = self.advance().span;
        let operand = self.prefixed();
        self.node(ExprKind::Unary(op, operand), start, &[operand], op.writes())
    }

    /// The operand of a prefix operator.
    pub fn prefixed(&mut self) -> ExprId {
        self.nested(None, |parser| Some(parser.unary())).unwrap_or_else(|| self.error_expr())
    }

    #[inline]
    fn postfix(&mut self) -> ExprId {
        let start = self.token().span;
        let mut base = self.primary();
        while !self.is_lost() {
            base = match self.token().kind {
                TokenKind::OpenParen => {
                    let arguments = self.arguments();
                    self.list_node(ExprKind::Call(base, arguments), start, Some(base), arguments)
                }
                TokenKind::OpenBracket => {
                    let index = self.subscript();
                    self.node(ExprKind::Index(base, index), start, &[base, index.unwrap_or(base)], false)
                }
                TokenKind::Dot => {
                    self.advance();
                    let kind = G::member(self, base).unwrap_or_else(|| {
                        let member = self.expect_word("the name of a member");
                        member.map_or(ExprKind::Error, |name| ExprKind::Member(base, name))
                    });
                    self.node(kind, start, &[base], false)
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let is_increment = self.advance().kind == TokenKind::PlusPlus;
                    let op = if is_increment { UnaryOp::PostIncrement } else { UnaryOp::PostDecrement };
                    self.node(ExprKind::Unary(op, base), start, &[base], true)
                }
                _ => break,
            };
        }
        base
    }

    #[inline]
    fn primary(&mut self) -> ExprId {
        let token = self.token();
        let kind = match (token.kind, token.symbol) {
            (TokenKind::Identifier, Some(word)) => G::operand(self, word),
            (TokenKind::Number, Some(text)) => {
                self.advance();
                ExprKind::Number(text)
            }
            (TokenKind::String, Some(text)) => {
                self.advance();
                ExprKind::String(text)
            }
            (TokenKind::OpenParen, _) => {
                self.advance();
                let inner = self.expression();
                self.close(TokenKind::CloseParen, token.span);
                // A name keeps its own span, by which the index knows it.
                if self.tree.exprs[inner].depth > 0 {
                    self.tree.exprs[inner].span = self.since(token.span);
                }
                return inner;
            }
            _ => G::unusual_operand(self),
        };
        self.leaf(kind, self.since(token.span))
    }

    #[inline]
    fn leaf(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind, span, depth: 0, may_write: false })
    }

    #[inline]
    fn binary_node(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (first, second) = (&self.tree.exprs[left], &self.tree.exprs[right]);
        let is_chain = matches!(first.kind, ExprKind::Binary(..));
        let depth = (first.depth + u16::from(!is_chain)).max(second.depth + 1);
        self.add(ExprKind::Binary(op, left, right), first.span, depth, first.may_write || second.may_write)
    }

    /// A node that runs from `start` to here, and `writes` if it may do so by itself.
    #[inline]
    pub fn node(&mut self, kind: ExprKind, start: Span, operands: &[ExprId], writes: bool) -> ExprId {
        let (depth, may_write) = self.summary(operands);
        self.add(kind, start, depth + 1, writes || may_write)
    }

    fn list_node(&mut self, kind: ExprKind, start: Span, callee: Option<ExprId>, items: List<ExprId>) -> ExprId {
        let (depth, may_write) = self.summary(&self.tree.expr_lists[items]);
        let callee = callee.map(|id| self.tree.exprs[id]);
        let calls_function = callee.is_some_and(|callee| !G::is_constructor(callee.kind));
        self.add(kind, start, depth.max(callee.map_or(0, |callee| callee.depth)) + 1, may_write || calls_function)
    }

    #[inline]
    fn summary(&self, operands: &[ExprId]) -> (u16, bool) {
        let operands = operands.iter().map(|&id| &self.tree.exprs[id]);
        operands.fold((0, false), |(depth, writes), operand| (depth.max(operand.depth), writes || operand.may_write))
    }

    /// Depth is checked here too, because a chain such as `a[0][0][0]` grows deep without the parser recursing.
    #[inline]
    fn add(&mut self, kind: ExprKind, start: Span, depth: u16, may_write: bool) -> ExprId {
        if !self.has_room(depth) {
            self.abandon_for_depth();
            return self.error_expr();
        }
        let span = self.since(start);
        self.tree.exprs.push(Expr { kind, span, depth, may_write })
    }
}
