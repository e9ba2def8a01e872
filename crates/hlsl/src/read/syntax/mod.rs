//! HLSL's syntax: its declarations, casts and qualified names, on top of the shared parser.
//!
//! Two names in a row start a declaration. The parser follows which names are types and templates only to tell
//! `(T)-x` from a subtraction and `f<T>(x)` from a comparison; a wrong guess there becomes an error, never other code.

mod annotations;
mod declarations;
mod lookahead;
mod tree;
mod types;

use shadewright_base::{Diagnostic, Diagnostics, Id, IdVec, List, Span, Symbol};
use shadewright_front::syntax::{self, ControlWord, ExprId, ExprKind, Grammar, Name, StmtKind};
use shadewright_front::{Scopes, Token, TokenKind};
use shadewright_ir::{Major, Module};

pub(super) use tree::*;

use super::words::{Keyword, Word, Words};

type Parser<'a, 'g> = syntax::Parser<'a, Hlsl<'g>>;

bitflags::bitflags! {
    /// What a name was declared as. A variable or plain function is neither.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Role: u8 {
        const TYPE = 1 << 0;
        const TEMPLATE = 1 << 1;
    }
}

struct Hlsl<'g> {
    unit: Unit,
    words: &'g mut Words,
    /// The `#pragma pack_matrix` directives that have not been reached.
    pending: &'g [(usize, Major)],
    major: Option<Major>,
    roles: Scopes<Role>,
    /// All that each name has been in any scope, for names that are qualified or inherited.
    past_roles: IdVec<Symbol, Role>,
    /// Whether the next name that is declared is a template's.
    is_template: bool,
    /// Whether the first `>` of the `>>` at hand has been taken.
    is_half_closed: bool,
}

/// `None` if the shader passes a limit.
pub(super) fn parse(
    tokens: &[Token],
    majors: &[(usize, Major)],
    words: &mut Words,
    module: &Module,
    diagnostics: &mut Diagnostics,
) -> Option<Unit> {
    let symbols = module.names.count();
    let grammar = Hlsl {
        unit: Unit { start: tokens[0].span, ..Unit::default() },
        words,
        pending: majors,
        major: None,
        roles: Scopes::new(symbols),
        past_roles: IdVec::filled(Role::empty(), symbols),
        is_template: false,
        is_half_closed: false,
    };
    let unpaired = syntax::unpaired_brace(tokens, &module.sources).filter(|_| !diagnostics.is_forgiving());
    let errors = diagnostics.error_count();
    let end = unpaired.as_ref().map_or(tokens.len() - 1, |unpaired| unpaired.sound);
    let mut parser = Parser::new(grammar, tokens, &module.names, &module.sources, diagnostics);
    while parser.position() < end && !parser.diagnostics.is_full() {
        if parser.at(TokenKind::CloseBrace) {
            let span = parser.advance().span;
            parser.diagnostics.error(span, "this `}` closes nothing");
        } else if !parser.eat(TokenKind::Semicolon) {
            let (start, item) = (parser.position(), declarations::declaration(&mut parser));
            parser.grammar.unit.items.push(item);
            parser.resume(start);
        }
    }
    let is_cut_short = unpaired.map(|unpaired| parser.diagnostics.push(unpaired.error)).is_some();
    let has_mistakes = parser.diagnostics.error_count() > errors;
    let is_usable = !parser.is_abandoned() && !parser.diagnostics.is_full();
    is_usable.then_some(Unit { tree: parser.tree, has_mistakes, is_cut_short, ..parser.grammar.unit })
}

/// What the token so far ahead is, if it is a word.
#[inline]
fn word_at(parser: &mut Parser<'_, '_>, ahead: usize) -> Option<Word> {
    let token = parser.peek(ahead);
    let symbol = token.symbol.filter(|_| token.kind == TokenKind::Identifier)?;
    Some(parser.grammar.words.word(symbol, parser.names))
}

fn eat_keyword(parser: &mut Parser<'_, '_>, keyword: Keyword) -> bool {
    word_at(parser, 0) == Some(Word::Keyword(keyword)) && parser.eat(TokenKind::Identifier)
}

fn text<'a>(parser: &Parser<'a, '_>) -> &'a str {
    parser.token().text(parser.names)
}

/// Takes the name that a declaration gives.
fn name(parser: &mut Parser<'_, '_>) -> Option<Name> {
    let is_free = match word_at(parser, 0) {
        Some(Word::Control(_) | Word::Keyword(_)) => false,
        Some(Word::Modifier(modifier)) => !modifier.is_reserved(),
        Some(Word::Type(ty)) => !ty.is_reserved(),
        _ => true,
    };
    if !is_free {
        let error = Diagnostic::error(parser.token().span, format!("`{}` is a reserved word", text(parser)));
        parser.lose(error.help("choose another name"));
        return None;
    }
    parser.expect_word("a name")
}

fn own(parser: &mut Parser<'_, '_>, node: Own) -> ExprKind {
    parser.grammar.unit.owns.push(node);
    ExprKind::Own(parser.grammar.unit.owns.len() as u32 - 1)
}

fn add(
    parser: &mut Parser<'_, '_>,
    attributes: List<syntax::Attribute>,
    kind: DeclarationKind,
    start: Span,
) -> DeclarationId {
    let span = parser.since(start);
    parser.grammar.unit.declarations.push(Declaration { attributes, kind, span })
}

impl Hlsl<'_> {
    fn declare(&mut self, name: Name, mut role: Role) {
        role.set(Role::TEMPLATE, std::mem::take(&mut self.is_template));
        // Neither a plain overload nor the name of a specialization hides a template.
        role |= self.roles.find_here(name.symbol).map_or(Role::empty(), |&earlier| earlier & Role::TEMPLATE);
        self.roles.declare(name.symbol, role);
        self.past_roles[name.symbol] |= role;
    }
}

fn size_of(parser: &mut Parser<'_, '_>) -> ExprKind {
    let argument = if parser.at(TokenKind::OpenParen) && lookahead::is_type_alone(parser, 1) {
        let opening = parser.advance().span;
        let ty = types::unnamed(parser);
        parser.close(TokenKind::CloseParen, opening);
        Argument::Type(ty)
    } else {
        Argument::Value(parser.prefixed())
    };
    own(parser, Own::SizeOf(argument))
}

impl Grammar for Hlsl<'_> {
    const FREE_ATTRIBUTES: bool = true;

    #[inline]
    fn control_word(parser: &mut syntax::Parser<'_, Self>, word: Symbol) -> Option<ControlWord> {
        if let Word::Control(word) = parser.grammar.words.word(word, parser.names) { Some(word) } else { None }
    }

    #[inline]
    fn operand(parser: &mut syntax::Parser<'_, Self>, word: Symbol) -> ExprKind {
        let node = match parser.grammar.words.word(word, parser.names) {
            Word::Keyword(keyword @ (Keyword::True | Keyword::False)) => {
                parser.advance();
                return ExprKind::Bool(keyword == Keyword::True);
            }
            Word::Keyword(Keyword::SizeOf) => {
                parser.advance();
                return size_of(parser);
            }
            Word::Keyword(Keyword::This) => {
                parser.advance();
                Own::This
            }
            Word::Keyword(Keyword::Typename) => Own::Type(types::named(parser)),
            Word::Modifier(modifier) if modifier.is_reserved() => Own::Type(types::named(parser)),
            Word::Keyword(Keyword::Reserved) => {
                parser.lose(Diagnostic::error(parser.token().span, format!("HLSL has no `{}`", text(parser))));
                return ExprKind::Error;
            }
            Word::Keyword(_) | Word::Control(_) => {
                parser.expected("an expression");
                return ExprKind::Error;
            }
            _ if parser.peek(1).kind == TokenKind::ColonColon || lookahead::has_arguments(parser, 0, false) => {
                let Some(path) = types::path(parser, false) else { return ExprKind::Error };
                Own::Path(path)
            }
            _ => {
                parser.advance();
                return ExprKind::Name(word);
            }
        };
        own(parser, node)
    }

    fn unusual_operand(parser: &mut syntax::Parser<'_, Self>) -> ExprKind {
        if !parser.at(TokenKind::ColonColon) {
            parser.expected("an expression");
            return ExprKind::Error;
        }
        types::path(parser, false).map_or(ExprKind::Error, |path| own(parser, Own::Path(path)))
    }

    #[inline]
    fn prefix(parser: &mut syntax::Parser<'_, Self>) -> Option<ExprId> {
        let start = parser.token().span;
        match parser.token().kind {
            TokenKind::OpenParen if lookahead::is_cast(parser) => {
                parser.advance();
                let ty = types::unnamed(parser);
                parser.close(TokenKind::CloseParen, start);
                let operand = parser.prefixed();
                let kind = own(parser, Own::Cast(ty, operand));
                Some(parser.node(kind, start, &[operand], false))
            }
            TokenKind::String if parser.peek(1).kind == TokenKind::String => {
                let strings: Vec<Symbol> =
                    std::iter::from_fn(|| parser.at(TokenKind::String).then(|| parser.advance().symbol)?).collect();
                let strings = parser.grammar.unit.strings.add(&strings);
                let kind = own(parser, Own::Strings(strings));
                Some(parser.node(kind, start, &[], false))
            }
            TokenKind::Number
                if parser.peek(1).kind == TokenKind::Hash && parser.peek(2).text(parser.names) == "INF" =>
            {
                (0..3).for_each(|_| _ = parser.advance());
                let kind = own(parser, Own::Infinity);
                Some(parser.node(kind, start, &[], false))
            }
            _ => None,
        }
    }

    #[inline]
    fn member(parser: &mut syntax::Parser<'_, Self>, base: ExprId) -> Option<ExprKind> {
        let is_template = eat_keyword(parser, Keyword::Template);
        if !is_template && parser.peek(1).kind != TokenKind::ColonColon && !lookahead::is_member_template(parser) {
            return None;
        }
        Some(types::path(parser, true).map_or(ExprKind::Error, |path| own(parser, Own::Member(base, path))))
    }

    fn statement(parser: &mut syntax::Parser<'_, Self>) -> Option<StmtKind> {
        let start = parser.token().span;
        let id = if eat_keyword(parser, Keyword::Discard) {
            parser.end_statement();
            add(parser, List::EMPTY, DeclarationKind::Discard, start)
        } else if lookahead::is_declaration(parser) {
            declarations::declaration(parser)
        } else {
            return None;
        };
        Some(StmtKind::Own(id.index() as u32))
    }

    fn condition(_: &mut syntax::Parser<'_, Self>) -> Option<u32> {
        None
    }

    fn controlling(parser: &mut syntax::Parser<'_, Self>) -> ExprId {
        if !lookahead::is_declaration(parser) {
            return parser.expression();
        }
        let start = parser.token().span;
        let kind = declarations::in_condition(parser).map_or(ExprKind::Error, |node| own(parser, node));
        parser.node(kind, start, &[], true)
    }

    fn is_constructor(_: ExprKind) -> bool {
        false
    }

    fn scope(&mut self, is_entered: bool) {
        if is_entered { self.roles.enter() } else { self.roles.leave() }
    }
}
