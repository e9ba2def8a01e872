//! Text to a tree. The parser also binds local names and applies diagnostic filters, since both follow the braces.
//!
//! A rule gives `None` once it has reported an error. The statement or declaration around it is then skipped.

mod attributes;
mod declarations;
mod expressions;
mod lexer;
mod numbers;
mod statements;
pub(super) mod tree;

use lexer::{Kind, Token};
use shadewright_base::{Diagnostic, Diagnostics, IdVec, Interner, Span, Symbol, limits};
use shadewright_ir::{Constants, Module};
use tree::{ExprId, Filters, Local, LocalId, Name, Operator, StatementId, Step, Tree};

use crate::language::Keyword;

/// Parses a text whose first byte has the address `base`.
pub(super) fn parse(text: &str, base: u32, module: &mut Module, diagnostics: &mut Diagnostics) -> Tree {
    module.names.reserve((text.len() / 32).min(4096));
    let tokens = lexer::tokens(text, base, &mut module.names, diagnostics);
    let mut tree = Tree::default();
    tree.exprs.reserve(tokens.len() / 2);
    tree.statements.reserve(tokens.len() / 12);
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let lacks_braces = diagnostics.is_forgiving() && count(Kind::OpenBrace) > count(Kind::CloseBrace);
    let mut parser = Parser {
        text,
        base,
        token: tokens[0],
        tokens,
        at: 0,
        visible: IdVec::filled(None, module.names.count()),
        names: &module.names,
        constants: &mut module.constants,
        diagnostics,
        tree,
        depth: 0,
        filters: Filters::default(),
        hidden: Vec::new(),
        scope: 0,
        exprs: Vec::new(),
        statements: Vec::new(),
        steps: Vec::new(),
        operations: Vec::new(),
        failures: 0,
        lacks_braces,
    };
    parser.module();
    parser.tree
}

/// The value of a literal that stands by itself, as on the command line.
pub(super) fn literal(text: &str) -> Option<shadewright_ir::Number> {
    let tokens = lexer::tokens(text, 1, &mut Interner::default(), &mut Diagnostics::default());
    let is_whole = tokens[0].kind == Kind::Number && tokens[0].span == Span::new(1, 1 + text.len() as u32);
    is_whole.then(|| numbers::value(text).ok())?
}

struct Parser<'a> {
    text: &'a str,
    base: u32,
    tokens: Vec<Token>,
    at: usize,
    /// The one at `at`.
    token: Token,
    names: &'a Interner,
    constants: &'a mut Constants,
    diagnostics: &'a mut Diagnostics,
    tree: Tree,
    depth: usize,
    filters: Filters,
    /// The local that each name stands for, with its place in `hidden`.
    visible: IdVec<Symbol, Option<(LocalId, u32)>>,
    /// The locals of all open scopes, each with what its name stood for before.
    hidden: Vec<(LocalId, Option<(LocalId, u32)>)>,
    /// Where the innermost scope starts in `hidden`.
    scope: usize,
    // Lists that are being gathered, innermost last.
    exprs: Vec<ExprId>,
    statements: Vec<StatementId>,
    steps: Vec<Step>,
    operations: Vec<(Operator, ExprId)>,
    /// How many statements have been skipped.
    failures: usize,
    /// Whether the reading is a forgiving one, and some block is never closed.
    lacks_braces: bool,
}

impl Parser<'_> {
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.at + 1) {
            (self.at, self.token) = (self.at + 1, next);
        }
        token
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        if self.token.kind != kind {
            return false;
        }
        self.advance();
        true
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(Kind::Keyword(keyword))
    }

    /// The span of the token before the current one.
    #[inline]
    fn last(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span
    }

    fn spelling(&self, span: Span) -> &str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Option<()> {
        if self.eat(kind) { Some(()) } else { self.missing(kind) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Option<()> {
        if self.diagnostics.is_forgiving() && matches!(kind, Kind::Semicolon | Kind::CloseParen | Kind::CloseBracket) {
            return Some(());
        }
        let text = match kind {
            Kind::Semicolon => ";",
            Kind::Colon => ":",
            Kind::Comma => ",",
            Kind::Equals => "=",
            Kind::OpenParen => "(",
            Kind::CloseParen => ")",
            Kind::CloseBracket => "]",
            Kind::OpenBrace => "{",
            Kind::CloseBrace => "}",
            _ => ">",
        };
        let gap = Span::new(self.last().end.min(self.token.span.start), self.token.span.start);
        let is_line_end = self.spelling(gap).contains(['\n', '\r']) || self.token.kind == Kind::CloseBrace;
        if kind != Kind::Semicolon || !is_line_end || self.token.kind == Kind::Invalid {
            return self.expected(&format!("`{text}`"));
        }
        // What follows is most likely sound, so nothing is skipped.
        let end = self.last().after();
        self.diagnostics.push(Diagnostic::error(end, "expected `;`").fix("add it", end, ";"));
        Some(())
    }

    /// Goes on after a mistake, if the reading is a forgiving one.
    fn forgive(&self) -> Option<()> {
        self.diagnostics.is_forgiving().then_some(())
    }

    /// Whether what stands here can only be outside all blocks. If one is never closed, the margin tells too.
    #[inline]
    fn is_past_blocks(&self) -> bool {
        use Keyword::{Alias, Const, Fn, Override, Struct, Var};
        match self.token.kind {
            Kind::End | Kind::Keyword(Fn) => true,
            _ if !self.lacks_braces => false,
            Kind::At | Kind::Keyword(Alias | Const | Override | Struct | Var) => {
                self.text[..(self.token.span.start - self.base) as usize].ends_with(['\n', '\r'])
            }
            _ => false,
        }
    }

    /// In a forgiving reading: whether the word at hand starts a line that a half-typed statement has run into.
    #[cold]
    fn starts_statement(&self) -> bool {
        use Keyword::{Const, For, If, Let, Loop, Return, Switch, Var, While};
        matches!(self.token.kind, Kind::Keyword(Const | For | If | Let | Loop | Return | Switch | Var | While))
            && self.diagnostics.is_forgiving()
            && self
                .spelling(Span::new(self.last().end.min(self.token.span.start), self.token.span.start))
                .contains(['\n', '\r'])
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let (span, found) = match self.token.kind {
            Kind::Invalid => return None,
            Kind::End if self.at > 0 && self.tokens[self.at - 1].kind == Kind::Invalid => return None,
            Kind::End => (self.last().after(), "the end of the file".into()),
            _ => (self.token.span, format!("`{}`", self.spelling(self.token.span))),
        };
        self.error(span, format!("expected {what}, found {found}"))
    }

    #[cold]
    fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.diagnostics.error(span, message);
        None
    }

    #[inline]
    fn name(&mut self) -> Option<Name> {
        if self.token.kind != Kind::Name {
            self.bad_name()?;
        }
        let Token { symbol, span, .. } = self.advance();
        Some(Name { symbol, span })
    }

    /// A reserved word is reported, and then serves as the name that it was meant to be.
    #[cold]
    fn bad_name(&mut self) -> Option<()> {
        let Token { kind, span, symbol } = self.token;
        let message = match kind {
            Kind::Reserved if self.names[symbol].starts_with("__") => "a name cannot start with `__`".into(),
            Kind::Reserved => format!("`{}` is a reserved word", &self.names[symbol]),
            _ => return self.expected("a name"),
        };
        self.diagnostics.error(span, message);
        self.tokens[self.at..]
            .iter_mut()
            .take(1024)
            .filter(|it| it.kind == kind && it.symbol == symbol)
            .for_each(|later| later.kind = Kind::Name);
        Some(())
    }

    /// Items with commas between them, and perhaps one after, up to and with the closing token.
    #[inline]
    fn separated(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(Kind::Comma) {
                return self.expect(close);
            }
        }
        Some(())
    }

    /// Runs a rule that may come back to itself.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == limits::NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep<T>(&mut self) -> Option<T> {
        self.error(self.token.span, format!("this is nested more than {} deep, which is the limit", limits::NESTING))
    }

    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, self.hidden.len());
        let result = rule(self);
        let end = if self.tokens[self.at.saturating_sub(1)].kind == Kind::CloseBrace {
            self.last().end
        } else {
            self.token.span.start
        };
        for (local, hidden) in self.hidden.drain(self.scope..).rev() {
            let local = &mut self.tree.locals[local];
            local.scope.end = end.max(local.scope.start);
            self.visible[local.name.symbol] = hidden;
        }
        self.scope = outer;
        result
    }

    fn declare(&mut self, name: Name) -> LocalId {
        let local = self.tree.locals.push(Local { name, scope: self.last().after() });
        let hidden = self.visible[name.symbol].replace((local, self.hidden.len() as u32));
        if let Some((earlier, _)) = hidden.filter(|&(_, place)| place as usize >= self.scope) {
            let error = Diagnostic::error(name.span, format!("`{}` is already declared", &self.names[name.symbol]));
            self.diagnostics.push(error.label(self.tree.locals[earlier].name.span, "first declared here"));
        }
        self.hidden.push((local, hidden));
        local
    }

    /// Skips what is left of a statement that starts at the token `start`: to its `;`, the end of its body, or the end
    /// of the block around it.
    #[cold]
    fn skip_statement(&mut self, start: usize) {
        self.failures += 1;
        let count = |kind| self.tokens[start..self.at].iter().filter(|token| token.kind == kind).count();
        let mut open = count(Kind::OpenBrace).saturating_sub(count(Kind::CloseBrace));
        let is_for = self.tokens[start].kind == Kind::Keyword(Keyword::For);
        loop {
            match self.token.kind {
                _ if self.at > start && (self.is_past_blocks() || open == 0 && self.starts_statement()) => return,
                Kind::End => return,
                Kind::CloseBrace if open == 0 => return,
                Kind::OpenBrace => open += 1,
                Kind::CloseBrace => open -= 1,
                _ => {}
            }
            let kind = self.advance().kind;
            let may_end = kind == Kind::CloseBrace || (kind == Kind::Semicolon && !is_for);
            if may_end && open == 0 && self.token.kind != Kind::Keyword(Keyword::Else) {
                return;
            }
        }
    }
}
