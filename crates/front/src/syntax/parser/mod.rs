//! The parser's state, its steps over tokens, and how it reports mistakes.

mod recovery;

use shadewright_base::{Diagnostic, Diagnostics, Interner, Sources, Span, Symbol, limits};

use super::{Arm, ExprId, ExprKind, Name, StmtId, StmtKind, Tree};
use crate::{Token, TokenKind};

/// The keywords of the statements that all the languages have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlWord {
    If,
    Else,
    Switch,
    Case,
    Default,
    For,
    While,
    Do,
    Break,
    Continue,
    Return,
}

/// What a language adds to the shared syntax.
pub trait Grammar: Sized {
    fn control_word(parser: &mut Parser<'_, Self>, word: Symbol) -> Option<ControlWord>;

    /// Parses the operand that starts with the identifier at hand.
    fn operand(parser: &mut Parser<'_, Self>, word: Symbol) -> ExprKind;

    /// Parses a declaration or another statement of the language's own, with its `;`, if one starts here.
    fn statement(parser: &mut Parser<'_, Self>) -> Option<StmtKind>;

    /// Parses the declaration in the condition of a loop, if one starts here.
    fn condition(parser: &mut Parser<'_, Self>) -> Option<u32>;

    /// Whether any statement may have attributes, and whether these may stand in single brackets and have a scope.
    const FREE_ATTRIBUTES: bool = false;

    /// Parses the expression that controls a statement.
    fn controlling(parser: &mut Parser<'_, Self>) -> ExprId {
        parser.expression()
    }

    /// Parses a cast, or another expression of the language's own that binds as a prefix operator does.
    fn prefix(_: &mut Parser<'_, Self>) -> Option<ExprId> {
        None
    }

    /// Parses an operand that starts with a token which starts none in the shared syntax.
    fn unusual_operand(parser: &mut Parser<'_, Self>) -> ExprKind {
        parser.expected("an expression");
        ExprKind::Error
    }

    /// Parses what follows the `.` after `base`, if that is more than a name.
    fn member(_: &mut Parser<'_, Self>, _base: ExprId) -> Option<ExprKind> {
        None
    }

    /// Whether calling this surely changes nothing.
    fn is_constructor(callee: ExprKind) -> bool {
        matches!(callee, ExprKind::Own(_))
    }

    /// Told of each brace around statements, for a language that must know which names are types.
    fn scope(&mut self, _is_entered: bool) {}
}

#[derive(Debug)]
pub struct Parser<'a, G> {
    pub grammar: G,
    pub tree: Tree,
    pub names: &'a Interner,
    pub diagnostics: &'a mut Diagnostics,
    sources: &'a Sources,
    /// The last is [`TokenKind::End`], which is never passed.
    tokens: &'a [Token],
    position: usize,
    depth: usize,
    is_lost: bool,
    is_abandoned: bool,
    /// The position of each mistake that lost the parser.
    losses: Vec<usize>,
    /// How many tokens [`resume`](Self::resume) has gone back over.
    rewound: usize,
    /// Whether a `>` ends the expression at hand, which is a template's argument.
    pub(super) is_in_angles: bool,
    pub(super) expr_stack: Vec<ExprId>,
    pub(super) stmt_stack: Vec<StmtId>,
    pub(super) arm_stack: Vec<Arm>,
}

impl<'a, G: Grammar> Parser<'a, G> {
    pub fn new(
        grammar: G,
        tokens: &'a [Token],
        names: &'a Interner,
        sources: &'a Sources,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut tree = Tree::default();
        tree.exprs.reserve(tokens.len() * 5 / 8);
        tree.stmts.reserve(tokens.len() / 12);
        tree.expr_lists.reserve(tokens.len() / 8);
        tree.stmt_lists.reserve(tokens.len() / 12);
        Self {
            grammar,
            tree,
            names,
            diagnostics,
            sources,
            tokens,
            position: 0,
            depth: 0,
            is_lost: false,
            is_abandoned: false,
            losses: Vec::new(),
            rewound: 0,
            is_in_angles: false,
            expr_stack: Vec::with_capacity(32),
            stmt_stack: Vec::with_capacity(64),
            arm_stack: Vec::new(),
        }
    }

    /// How many tokens have been passed.
    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.tokens[self.position]
    }

    #[inline]
    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token().kind == kind
    }

    /// The identifier or keyword at hand.
    #[inline]
    pub fn word(&self) -> Option<Symbol> {
        self.token().symbol.filter(|_| self.at(TokenKind::Identifier))
    }

    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.token();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        // With a branch, because rustc 1.95 optimizes `position += usize::from(is_there)` away where callers branch too.
        if !self.at(kind) {
            return false;
        }
        self.position += 1;
        true
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> bool {
        self.eat(kind) || {
            self.expected(&format!("`{}`", kind.punctuation()));
            false
        }
    }

    /// Takes any identifier, even one that is a keyword.
    pub fn expect_word(&mut self, what: &str) -> Option<Name> {
        let Some(symbol) = self.word() else {
            self.expected(what);
            return None;
        };
        Some(Name { symbol, span: self.advance().span })
    }

    /// Takes the bracket that closes the one at `opening`.
    #[inline]
    pub fn close(&mut self, kind: TokenKind, opening: Span) {
        if !self.eat(kind) {
            let found = self.found(&format!("`{}`", kind.punctuation()));
            self.lose(found.label(opening, "to match this"));
        }
    }

    /// The span from `start` to the last token that was passed.
    #[inline]
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    /// Whether a mistake has been reported that the parser has not yet got past.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Whether a limit was passed, so that the tree is incomplete and must not be used.
    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    #[cold]
    pub fn expected(&mut self, what: &str) {
        self.lose(self.found(what));
    }

    /// Reports a mistake after which the parser does not know where it is, unless it follows from another.
    #[cold]
    pub fn lose(&mut self, diagnostic: Diagnostic) {
        if !std::mem::replace(&mut self.is_lost, true) {
            self.losses.push(self.position);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Silences the rest of a construct in which a mistake has been reported.
    pub fn lose_quietly(&mut self) {
        self.is_lost = true;
    }

    #[cold]
    fn found(&self, expected: &str) -> Diagnostic {
        let token = self.token();
        if token.kind == TokenKind::End {
            let last = self.since(token.span).after();
            return Diagnostic::error(last, format!("expected {expected}, found the end of the file"));
        }
        Diagnostic::error(token.span, format!("expected {expected}, found `{}`", token.text(self.names)))
    }

    /// Takes the `;` that ends a statement. If the parser is lost, it skips to there, and the result is false.
    #[inline]
    pub fn end_statement(&mut self) -> bool {
        (!self.is_lost && self.eat(TokenKind::Semicolon)) || self.mend_statement()
    }

    /// Runs `parse` one level deeper, or gives up on the file if that is too deep.
    #[inline]
    pub fn nested<T>(&mut self, fallback: T, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= limits::NESTING {
            self.abandon_for_depth();
            return fallback;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Whether a walk that is as deep as the parser now may go `more` levels further.
    #[inline]
    pub(super) fn has_room(&self, more: u16) -> bool {
        self.depth + usize::from(more) <= limits::NESTING
    }

    #[cold]
    pub(super) fn abandon_for_depth(&mut self) {
        self.abandon(format!("nesting is deeper than the limit of {} levels", limits::NESTING));
    }

    /// Reports that a limit was passed, and skips the rest of the file.
    #[cold]
    pub(super) fn abandon(&mut self, message: String) {
        if !std::mem::replace(&mut self.is_abandoned, true) {
            self.diagnostics.error(self.token().span, message);
        }
        self.is_lost = true;
        self.position = self.tokens.len() - 1;
    }
}
