//! What stands at module scope.

use shadewright_base::{Diagnostic, List};

use super::Parser;
use super::attributes::Rules;
use super::lexer::Kind;
use super::tree::{Declaration, DeclarationKind, Field, Function, Name, Variable};
use crate::language::Keyword;

impl Parser<'_> {
    pub(super) fn module(&mut self) {
        let (mut rules, mut is_at_top) = (Rules::default(), true);
        while self.token.kind != Kind::End && !self.diagnostics.is_full() {
            let start = self.at;
            let parsed = match self.token.kind {
                Kind::Keyword(keyword @ (Keyword::Enable | Keyword::Requires | Keyword::Diagnostic)) => {
                    let span = self.advance().span;
                    if !is_at_top {
                        self.diagnostics.error(span, "directives come before all declarations");
                    }
                    self.directive(keyword, &mut rules)
                }
                _ => {
                    is_at_top = false;
                    if self.eat(Kind::Semicolon) { Some(()) } else { self.declaration() }
                }
            };
            if parsed.is_none() {
                self.skip_declaration(start);
            }
        }
    }

    /// Skips to what looks like the next declaration.
    #[cold]
    fn skip_declaration(&mut self, start: usize) {
        use Keyword::*;
        self.skip_statement(start);
        while self.at == start
            || !matches!(self.token.kind, Kind::At | Kind::Keyword(Fn | Struct | Alias | Const | Override | Var))
        {
            if self.advance().kind == Kind::End {
                return;
            }
        }
    }

    /// One whose name was read is kept even if it is broken, so that its uses bring no more errors.
    fn declaration(&mut self) -> Option<()> {
        let (filters, first_mention, mut name) = (self.filters, self.tree.mentions.len(), None);
        let attributes = self.attributes();
        let kind = self.declaration_kind(&mut name, attributes.is_none());
        self.filters = filters;
        let mentions = first_mention..self.tree.mentions.len();
        let attributes = attributes.unwrap_or_default();
        self.tree.declarations.push(Declaration {
            name,
            attributes,
            kind: kind.unwrap_or(DeclarationKind::Broken),
            mentions,
        });
        kind.map(drop)
    }

    fn declaration_kind(&mut self, name: &mut Option<Name>, is_broken: bool) -> Option<DeclarationKind> {
        use Keyword::{Alias, Const, ConstAssert, Fn, Let, Override, Struct, Var};
        if is_broken {
            while !matches!(self.token.kind, Kind::Keyword(Fn | Var | Override) | Kind::Semicolon | Kind::End) {
                self.advance();
            }
            let rest = self.tokens[self.at..].iter().take(8).take_while(|token| token.kind != Kind::Semicolon);
            let is_named = |pair: &(_, &super::Token)| pair.1.kind == Kind::Name;
            let starts = rest.clone().map(|token| token.kind).zip(rest.skip(1)).filter(is_named);
            let mut names = starts.filter(|(before, _)| matches!(before, Kind::Keyword(_) | Kind::CloseTemplate));
            *name = names.next().map(|(_, token)| Name { symbol: token.symbol, span: token.span });
            self.advance();
            return None;
        }
        let Kind::Keyword(keyword @ (Var | Const | Override | Let | Alias | Struct | Fn | ConstAssert)) =
            self.token.kind
        else {
            return self.expected("a declaration");
        };
        let span = self.advance().span;
        let kind = match keyword {
            Var => DeclarationKind::Variable(self.variable(keyword, name)?),
            Override => DeclarationKind::Override(self.variable(keyword, name)?),
            Const => DeclarationKind::Const(self.variable(keyword, name)?),
            Let => {
                let error = Diagnostic::error(span, "`let` can stand only in a function");
                self.diagnostics.push(error.fix("make it a constant", span, "const"));
                DeclarationKind::Const(self.variable(keyword, name)?)
            }
            ConstAssert => DeclarationKind::Assert(self.expression()?),
            _ => {
                *name = Some(self.name()?);
                match keyword {
                    Fn => return self.function().map(DeclarationKind::Function),
                    Struct => return self.members().map(DeclarationKind::Struct),
                    _ => DeclarationKind::Alias(self.expect(Kind::Equals).and_then(|()| self.type_specifier())?),
                }
            }
        };
        self.expect(Kind::Semicolon).map(|()| kind)
    }

    /// What follows `var`, `let`, `const` or `override`. The name is given even if the rest is broken.
    pub(super) fn variable(&mut self, keyword: Keyword, name: &mut Option<Name>) -> Option<Variable> {
        let template = if keyword == Keyword::Var { self.template_list()? } else { List::EMPTY };
        *name = Some(self.name()?);
        let ty = if self.eat(Kind::Colon) { Some(self.type_specifier()?) } else { None };
        let initializer = match self.eat(Kind::Equals) {
            true => Some(self.expression()?),
            false if matches!(keyword, Keyword::Let | Keyword::Const) => return self.expected("`=` and a value"),
            false if ty.is_none() => return self.expected("`:` and a type, or `=` and a value"),
            false => None,
        };
        Some(Variable { template, ty, initializer })
    }

    fn members(&mut self) -> Option<List<Field>> {
        self.expect(Kind::OpenBrace)?;
        if self.token.kind == Kind::CloseBrace {
            return self.error(self.last().to(self.token.span), "a struct has at least one member");
        }
        self.fields(Kind::CloseBrace)
    }

    fn fields(&mut self, close: Kind) -> Option<List<Field>> {
        let mut fields = smallvec::SmallVec::<[Field; 8]>::new();
        self.separated(close, |parser| {
            fields.push(parser.field().or_else(|| parser.next_field(close))?);
            if parser.token.kind == Kind::Semicolon && close == Kind::CloseBrace {
                let span = parser.token.span;
                let error = Diagnostic::error(span, "members are separated by `,`");
                parser.diagnostics.push(error.fix("use a comma", span, ","));
                parser.token.kind = Kind::Comma;
            }
            Some(())
        })
        .or_else(|| self.forgive())?;
        Some(self.tree.fields.add(&fields))
    }

    fn field(&mut self) -> Option<Field> {
        let (attributes, name) = (self.attributes()?, self.name()?);
        self.expect(Kind::Colon)?;
        Some(Field { attributes, name, ty: self.type_specifier()? })
    }

    /// After one that is broken, a forgiving reading takes the next, or passes the end of the list.
    #[cold]
    fn next_field(&mut self, close: Kind) -> Option<Field> {
        self.forgive()?;
        while !self.is_past_blocks() && self.token.kind != Kind::OpenBrace && !self.eat(close) {
            let is_named = self.token.kind == Kind::Name && self.tokens[self.at + 1].kind == Kind::Colon;
            if !is_named {
                self.advance();
            } else if let Some(field) = self.field() {
                return Some(field);
            }
        }
        None
    }

    fn function(&mut self) -> Option<Function> {
        self.expect(Kind::OpenParen)?;
        let params = self.fields(Kind::CloseParen)?;
        let (result_attributes, result) = match self.eat(Kind::Arrow) {
            true => (self.attributes()?, Some(self.type_specifier()?)),
            false => (List::EMPTY, None),
        };
        let (first_local, failures, first_expr) = (self.tree.locals.next_id(), self.failures, self.tree.exprs.len());
        // The parameters are in the scope of the body, and not in that of one another's types.
        let body = self.scoped(|parser| {
            for position in 0..params.len() {
                parser.declare(parser.tree.fields[params][position].name);
            }
            parser.braced(Self::statement)
        })?;
        let (is_whole, exprs) = (self.failures == failures, (first_expr as u32, self.tree.exprs.len() as u32));
        Some(Function { params, first_local, result, result_attributes, body, exprs, end: self.last(), is_whole })
    }
}
