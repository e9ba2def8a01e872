//! Statements.

use shadewright_base::{List, Span};
use smallvec::SmallVec;

use super::Parser;
use super::lexer::Kind;
use super::tree::{Block, Branch, Clause, ExprKind, Operator, Statement, StatementId, StatementKind};
use crate::language::Keyword;

impl Parser<'_> {
    fn add_statement(&mut self, kind: StatementKind, span: Span) -> StatementId {
        self.tree.statements.push(Statement { kind, span })
    }

    fn block(&mut self) -> Option<Block> {
        self.scoped(|parser| parser.braced(Self::statement))
    }

    /// Filters, and then items in braces, in the scope that is open.
    pub(super) fn braced(&mut self, mut item: impl FnMut(&mut Self) -> Option<StatementId>) -> Option<Block> {
        self.filtered(|parser| {
            if parser.expect(Kind::OpenBrace).is_none() {
                return parser.forgive().map(|()| List::EMPTY);
            }
            let mark = parser.statements.len();
            while !parser.eat(Kind::CloseBrace) {
                let (start, gathered) = (parser.at, parser.statements.len());
                if parser.is_past_blocks() || parser.diagnostics.is_full() {
                    parser.missing(Kind::CloseBrace).or_else(|| parser.forgive())?;
                    break;
                } else if parser.eat(Kind::Semicolon) {
                } else if let Some(statement) = parser.nested(&mut item) {
                    parser.statements.push(statement);
                } else {
                    parser.statements.truncate(gathered);
                    parser.skip_statement(start);
                    // What has run into the end has said so.
                    (!parser.is_past_blocks()).then_some(()).or_else(|| parser.forgive())?;
                }
            }
            Some(parser.tree.statement_lists.add_tail(&mut parser.statements, mark))
        })
    }

    #[inline]
    fn filtered<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.filters;
        let result = self.filter_attributes().and_then(|()| rule(self));
        self.filters = outer;
        result
    }

    pub(super) fn statement(&mut self) -> Option<StatementId> {
        use Keyword::*;
        let start = self.token.span;
        let kind = match self.token.kind {
            Kind::At | Kind::OpenBrace | Kind::Keyword(If | Switch | Loop | For | While) => {
                return self.filtered(Self::statement_with_body);
            }
            Kind::Keyword(keyword @ (Return | Break | Continue | Discard | ConstAssert)) => {
                self.advance();
                match keyword {
                    Return if self.token.kind == Kind::Semicolon => StatementKind::Return(None),
                    Return => StatementKind::Return(Some(self.expression()?)),
                    Break if self.token.kind == Kind::Keyword(If) => {
                        return self.error(start, "`break if` can stand only at the end of a `continuing` block");
                    }
                    Break => StatementKind::Break,
                    Continue => StatementKind::Continue,
                    Discard => StatementKind::Discard,
                    _ => StatementKind::Assert(self.expression()?),
                }
            }
            _ => self.simple_statement()?,
        };
        let span = start.to(self.last());
        self.expect(Kind::Semicolon)?;
        Some(self.add_statement(kind, span))
    }

    /// What can start a `for` loop.
    fn simple_statement(&mut self) -> Option<StatementKind> {
        let Kind::Keyword(keyword @ (Keyword::Var | Keyword::Let | Keyword::Const)) = self.token.kind else {
            return self.update();
        };
        self.advance();
        let mut name = None;
        let variable = self.variable(keyword, &mut name);
        let local = self.declare(name?);
        Some(match keyword {
            Keyword::Var => StatementKind::Variable(local, variable?),
            Keyword::Let => StatementKind::Let(local, variable?),
            _ => StatementKind::Const(local, variable?),
        })
    }

    /// An assignment, an increment or a call.
    fn update(&mut self) -> Option<StatementKind> {
        let first = self.token.kind;
        if self.eat(Kind::Underscore) {
            self.expect(Kind::Equals)?;
            return self.expression().map(StatementKind::Ignore);
        }
        if matches!(first, Kind::Keyword(_) | Kind::CloseParen | Kind::CloseBracket | Kind::Comma) {
            return self.expected("a statement");
        }
        let target = self.unary()?;
        let operator = match self.token.kind {
            Kind::Equals => None,
            Kind::Update(operator) => Some(operator),
            Kind::Increment | Kind::Decrement => {
                let operator = if self.advance().kind == Kind::Increment { Operator::Add } else { Operator::Subtract };
                return Some(StatementKind::Step { target, operator });
            }
            _ if first != Kind::OpenParen && matches!(self.tree.exprs[target].kind, ExprKind::Call { .. }) => {
                return Some(StatementKind::Call(target));
            }
            _ => return self.expected("`=`"),
        };
        self.advance();
        Some(StatementKind::Assign { target, operator, value: self.expression()? })
    }

    fn statement_with_body(&mut self) -> Option<StatementId> {
        let span = self.token.span;
        let kind = match self.token.kind {
            Kind::OpenBrace => StatementKind::Block(self.block()?),
            Kind::Keyword(Keyword::If) => self.if_statement()?,
            Kind::Keyword(Keyword::Switch) => self.switch_statement()?,
            Kind::Keyword(Keyword::Loop) => self.scoped(Self::loop_statement)?,
            Kind::Keyword(Keyword::For) => self.scoped(Self::for_statement)?,
            Kind::Keyword(Keyword::While) => {
                self.advance();
                let test = Some(self.expression()?);
                StatementKind::Loop { init: None, test, body: self.block()?, continuing: List::EMPTY }
            }
            _ => return self.expected("a block, `if`, `switch` or a loop after an attribute"),
        };
        Some(self.add_statement(kind, span))
    }

    fn if_statement(&mut self) -> Option<StatementKind> {
        let mut branches = SmallVec::<[Branch; 2]>::new();
        let otherwise = loop {
            if !self.eat_keyword(Keyword::If) {
                break self.block()?;
            }
            branches.push(Branch { condition: self.expression()?, body: self.block()? });
            if !self.eat_keyword(Keyword::Else) {
                break List::EMPTY;
            }
        };
        Some(StatementKind::If { branches: self.tree.branches.add(&branches), otherwise })
    }

    fn switch_statement(&mut self) -> Option<StatementKind> {
        self.advance();
        let selector = self.expression()?;
        self.filter_attributes()?;
        self.expect(Kind::OpenBrace)?;
        let mut clauses = Vec::new();
        while !(self.eat(Kind::CloseBrace) || self.diagnostics.is_forgiving() && self.is_past_blocks()) {
            clauses.push(self.clause()?);
        }
        Some(StatementKind::Switch { selector, clauses: self.tree.clauses.add(&clauses) })
    }

    fn clause(&mut self) -> Option<Clause> {
        let (mark, is_list) = (self.exprs.len(), self.eat_keyword(Keyword::Case));
        loop {
            let selector = match self.eat_keyword(Keyword::Default) {
                true => self.add_expr(ExprKind::Default, self.last()),
                false if is_list => self.expression()?,
                false => return self.expected("`case`, `default` or `}`"),
            };
            self.exprs.push(selector);
            if !is_list || !self.eat(Kind::Comma) || matches!(self.token.kind, Kind::Colon | Kind::OpenBrace | Kind::At)
            {
                break;
            }
        }
        let selectors = self.tree.expr_lists.add_tail(&mut self.exprs, mark);
        self.eat(Kind::Colon);
        Some(Clause { selectors, body: self.block()? })
    }

    fn loop_statement(&mut self) -> Option<StatementKind> {
        self.advance();
        let mut continuing = List::EMPTY;
        let body = self.braced(|parser| {
            if !parser.eat_keyword(Keyword::Continuing) {
                return parser.statement();
            }
            let span = parser.last();
            continuing = parser.scoped(|parser| parser.braced(Self::continuing_statement))?;
            parser.must_end_block("`continuing`")?;
            Some(parser.add_statement(StatementKind::Block(List::EMPTY), span))
        })?;
        Some(StatementKind::Loop { init: None, test: None, body, continuing })
    }

    fn continuing_statement(&mut self) -> Option<StatementId> {
        let next = self.tokens.get(self.at + 1).map(|token| token.kind);
        if next != Some(Kind::Keyword(Keyword::If)) || !self.eat_keyword(Keyword::Break) {
            return self.statement();
        }
        let span = self.last().to(self.advance().span);
        let condition = self.expression()?;
        self.expect(Kind::Semicolon)?;
        self.must_end_block("`break if`")?;
        Some(self.add_statement(StatementKind::BreakIf(condition), span))
    }

    fn must_end_block(&mut self, what: &str) -> Option<()> {
        if self.token.kind == Kind::CloseBrace { Some(()) } else { self.expected(&format!("`}}` after {what}")) }
    }

    fn for_statement(&mut self) -> Option<StatementKind> {
        self.advance();
        self.expect(Kind::OpenParen)?;
        let init = self.for_part(Kind::Semicolon, Self::simple_statement)?;
        let test = if self.token.kind == Kind::Semicolon { None } else { Some(self.expression()?) };
        self.expect(Kind::Semicolon)?;
        let update = self.for_part(Kind::CloseParen, Self::update)?;
        let continuing = self.tree.statement_lists.add(update.as_slice());
        Some(StatementKind::Loop { init, test, body: self.block()?, continuing })
    }

    fn for_part(&mut self, end: Kind, rule: fn(&mut Self) -> Option<StatementKind>) -> Option<Option<StatementId>> {
        if self.eat(end) {
            return Some(None);
        }
        let start = self.token.span;
        let Some(kind) = rule(self) else { return self.forgive().map(|()| None) };
        let statement = self.add_statement(kind, start.to(self.last()));
        self.expect(end).map(|()| Some(statement))
    }
}
