//! Statements.

use shadewright_base::{Diagnostic, List, limits};

use super::{Arm, Attribute, Condition, ControlWord, ExprId, Grammar, Parser, Stmt, StmtId, StmtKind};
use crate::TokenKind;

impl<G: Grammar> Parser<'_, G> {
    pub fn statement(&mut self) -> StmtId {
        let (start, position) = (self.token().span, self.position());
        let kind = self.nested(StmtKind::Error, Self::statement_kind);
        self.resume(position);
        let span = self.since(start);
        self.tree.stmts.push(Stmt { kind, span })
    }

    /// Parses statements in braces.
    pub fn block(&mut self) -> List<StmtId> {
        let (opening, mark) = (self.token().span, self.stmt_stack.len());
        if !self.expect(TokenKind::OpenBrace) {
            self.recover();
            return List::EMPTY;
        }
        self.grammar.scope(true);
        while !matches!(self.token().kind, TokenKind::CloseBrace | TokenKind::End) && !self.diagnostics.is_full() {
            let statement = self.statement();
            self.stmt_stack.push(statement);
        }
        self.grammar.scope(false);
        self.close(TokenKind::CloseBrace, opening);
        self.tree.stmt_lists.add_tail(&mut self.stmt_stack, mark)
    }

    #[inline]
    fn control_word(&mut self) -> Option<ControlWord> {
        G::control_word(self, self.word()?)
    }

    fn statement_kind(&mut self) -> StmtKind {
        let attributes = self.attributes();
        let word = self.control_word();
        let takes_attributes = matches!(
            word,
            Some(ControlWord::If | ControlWord::Switch | ControlWord::For | ControlWord::While | ControlWord::Do)
        );
        if !attributes.is_empty() && !takes_attributes && !G::FREE_ATTRIBUTES {
            self.expected("a loop, `if` or `switch` after the attribute");
        }
        if self.is_lost() {
            return self.ended(StmtKind::Error);
        }
        if let Some(word) = word {
            return self.control_statement(word, attributes);
        }
        if self.at(TokenKind::OpenBrace) {
            return StmtKind::Block(self.block());
        }
        self.simple_statement()
    }

    /// What may start a `for` loop, too.
    fn simple_statement(&mut self) -> StmtKind {
        if self.eat(TokenKind::Semicolon) {
            return StmtKind::Empty;
        }
        G::statement(self).unwrap_or_else(|| {
            let expr = self.expression();
            self.ended(StmtKind::Expr(expr))
        })
    }

    fn ended(&mut self, kind: StmtKind) -> StmtKind {
        if self.end_statement() || self.diagnostics.is_forgiving() { kind } else { StmtKind::Error }
    }

    fn control_statement(&mut self, word: ControlWord, attributes: List<Attribute>) -> StmtKind {
        let keyword = self.advance().span;
        match word {
            ControlWord::If => self.if_chain(attributes),
            ControlWord::Else => {
                self.lose(Diagnostic::error(keyword, "this `else` has no `if`"));
                self.ended(StmtKind::Error)
            }
            ControlWord::Switch => StmtKind::Switch { attributes, selector: self.parenthesized(), body: self.block() },
            ControlWord::Case | ControlWord::Default => {
                let value = (word == ControlWord::Case).then(|| self.expression());
                if self.is_lost() || !self.expect(TokenKind::Colon) {
                    return self.ended(StmtKind::Error);
                }
                StmtKind::Label(value)
            }
            ControlWord::For => self.for_loop(attributes),
            ControlWord::While => {
                let condition = self.in_parentheses(Self::condition).unwrap_or(Condition::None);
                StmtKind::For { attributes, init: None, condition, step: None, body: self.statement() }
            }
            ControlWord::Do => {
                let body = self.statement();
                if self.control_word() != Some(ControlWord::While) {
                    self.expected("`while`");
                    return self.ended(StmtKind::Error);
                }
                self.advance();
                let condition = self.parenthesized();
                self.ended(StmtKind::DoWhile { attributes, body, condition })
            }
            ControlWord::Break => self.ended(StmtKind::Break),
            ControlWord::Continue => self.ended(StmtKind::Continue),
            ControlWord::Return => {
                let is_bare = matches!(self.token().kind, TokenKind::Semicolon | TokenKind::CloseBrace);
                let value = (!is_bare).then(|| self.expression());
                self.ended(StmtKind::Return(value))
            }
        }
    }

    fn if_chain(&mut self, mut attributes: List<Attribute>) -> StmtKind {
        let mark = self.arm_stack.len();
        let otherwise = loop {
            let arm = Arm { attributes, condition: self.parenthesized(), body: self.statement() };
            self.arm_stack.push(arm);
            if self.arm_stack.len() > limits::CONTROL_FLOW_DEPTH {
                self.abandon(format!(
                    "a chain of `else if` is longer than the limit of {}",
                    limits::CONTROL_FLOW_DEPTH
                ));
            }
            if self.control_word() != Some(ControlWord::Else) {
                break None;
            }
            self.advance();
            if self.control_word() != Some(ControlWord::If) {
                break Some(self.statement());
            }
            self.advance();
            attributes = List::EMPTY;
        };
        StmtKind::If { arms: self.tree.arms.add_tail(&mut self.arm_stack, mark), otherwise }
    }

    fn for_loop(&mut self, attributes: List<Attribute>) -> StmtKind {
        let header = self.in_parentheses(|parser| {
            let (start, errors) = (parser.token().span, parser.diagnostics.error_count());
            let kind = parser.simple_statement();
            let span = parser.since(start);
            let init = Some(parser.tree.stmts.push(Stmt { kind, span }));
            if parser.diagnostics.error_count() > errors {
                parser.lose_quietly();
            }
            let condition = if parser.at(TokenKind::Semicolon) { Condition::None } else { parser.condition() };
            let has_step = parser.expect(TokenKind::Semicolon) && !parser.at(TokenKind::CloseParen);
            (init, condition, has_step.then(|| parser.expression()))
        });
        let (init, condition, step) = header.unwrap_or((None, Condition::None, None));
        StmtKind::For { attributes, init, condition, step, body: self.statement() }
    }

    fn condition(&mut self) -> Condition {
        G::condition(self).map_or_else(|| Condition::Expr(G::controlling(self)), Condition::Own)
    }

    fn parenthesized(&mut self) -> ExprId {
        self.in_parentheses(G::controlling).unwrap_or_else(|| self.error_expr())
    }

    /// What `parse` finds between parentheses, unless there is a mistake in it.
    pub fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (opening, position) = (self.token().span, self.position());
        if !self.expect(TokenKind::OpenParen) {
            return None;
        }
        let parsed = parse(self);
        if !self.is_lost() {
            self.close(TokenKind::CloseParen, opening);
        }
        if self.is_lost() {
            self.recover_in_parentheses(position);
            return self.diagnostics.is_forgiving().then_some(parsed);
        }
        Some(parsed)
    }
}
