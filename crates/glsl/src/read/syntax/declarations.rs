//! Declarations of variables, blocks and functions.

use shadewright_base::{List, Span};
use shadewright_front::TokenKind;
use shadewright_front::syntax::Name;
use smallvec::SmallVec;

use super::types::{qualifiers, sizes, type_spec};
use super::{
    Base, Block, Declaration, DeclarationId, DeclarationKind, Declarator, Function, Parameter, Parser, Qualifier,
    TypeSpec, current, name,
};
use crate::language::{Keyword, Word};

pub(super) fn add(
    parser: &mut Parser<'_, '_>,
    qualifiers: List<Qualifier>,
    kind: DeclarationKind,
    start: Span,
) -> DeclarationId {
    let span = parser.since(start);
    parser.grammar.unit.declarations.push(Declaration { qualifiers, kind, span })
}

/// Parses a declaration to its end, even if it has a mistake.
pub(super) fn declaration(parser: &mut Parser<'_, '_>, is_global: bool) -> DeclarationId {
    let start = parser.token().span;
    let leading_attributes = parser.attributes();
    let is_precision = current(parser) == Some(Word::Keyword(Keyword::Precision));
    if is_precision {
        parser.advance();
    }
    let qualifiers = qualifiers(parser);
    let is_bare_name = !qualifiers.is_empty() && current(parser) == Some(Word::Identifier);
    let kind = match (parser.token().kind, parser.peek(1).kind) {
        _ if parser.is_lost() => DeclarationKind::Error,
        _ if is_precision => DeclarationKind::Precision(type_spec(parser)),
        (TokenKind::Semicolon, _) => DeclarationKind::Defaults,
        (_, TokenKind::OpenBrace) if is_bare_name => block(parser),
        (_, TokenKind::Semicolon | TokenKind::Comma) if is_bare_name => DeclarationKind::Names(declarators(parser)),
        _ => {
            let ty = type_spec(parser);
            let is_function = current(parser) == Some(Word::Identifier) && parser.peek(1).kind == TokenKind::OpenParen;
            if let Some(name) = (is_function && !parser.is_lost()).then(|| name(parser)).flatten() {
                let mut function = function(parser, ty, name, is_global);
                if !function.is_whole && function.body.is_none() && !qualifiers.is_empty() {
                    // It may as well be a variable with a stray `(`.
                    parser.tree.skipped_names.push(name.symbol);
                    return give_up(parser, List::EMPTY, start);
                }
                if function.attributes.is_empty() {
                    function.attributes = leading_attributes;
                }
                let kind = DeclarationKind::Function(parser.grammar.unit.functions.len() as u32);
                parser.grammar.unit.functions.push(function);
                return add(parser, qualifiers, kind, start);
            }
            let is_empty = parser.at(TokenKind::Semicolon)
                || parser.is_lost()
                || (matches!(ty.base, Base::Struct(..)) && starts_another(parser));
            DeclarationKind::Variables(ty, if is_empty { List::EMPTY } else { declarators(parser) })
        }
    };
    if !leading_attributes.is_empty() {
        parser.diagnostics.error(start, "only a function can have attributes");
    }
    match kind {
        _ if parser.end_statement() || is_worth_keeping(parser, kind) => add(parser, qualifiers, kind, start),
        // Any word passes for the name of a type, so this may not be meant as a variable's declaration at all.
        DeclarationKind::Variables(TypeSpec { base: Base::Named(word), .. }, declarators) => {
            parser.tree.skipped_names.push(word);
            give_up(parser, declarators, start)
        }
        _ => add(parser, qualifiers, kind, start),
    }
}

/// A forgiving reading keeps a variable that has got as far as its initializer.
fn is_worth_keeping(parser: &Parser<'_, '_>, kind: DeclarationKind) -> bool {
    let DeclarationKind::Variables(_, declarators) = kind else { return false };
    parser.diagnostics.is_forgiving()
        && parser.grammar.unit.declarators[declarators].first().is_some_and(|first| first.initializer.is_some())
}

/// A declaration in error, whose names are not to be reported as unknown.
fn give_up(parser: &mut Parser<'_, '_>, declarators: List<Declarator>, start: Span) -> DeclarationId {
    let names = parser.grammar.unit.declarators[declarators].iter().map(|declarator| declarator.name.symbol);
    parser.tree.skipped_names.extend(names);
    add(parser, List::EMPTY, DeclarationKind::Error, start)
}

/// After the `}` of a struct or block: whether the next declaration starts here, so that the `;` is missing.
fn starts_another(parser: &Parser<'_, '_>) -> bool {
    parser.word().is_some() && matches!(parser.peek(1).kind, TokenKind::Identifier | TokenKind::OpenParen)
}

/// Parses `bool name = value` in the condition of a loop.
pub(super) fn condition(parser: &mut Parser<'_, '_>) -> DeclarationId {
    let start = parser.token().span;
    let (qualifiers, ty, declarator) = (qualifiers(parser), type_spec(parser), declarator(parser));
    if declarator.is_some_and(|declarator| declarator.initializer.is_none()) {
        parser.expected("`=`");
    }
    let declarators = parser.grammar.unit.declarators.add(declarator.as_slice());
    add(parser, qualifiers, DeclarationKind::Variables(ty, declarators), start)
}

fn declarator(parser: &mut Parser<'_, '_>) -> Option<Declarator> {
    let (name, sizes) = (name(parser)?, sizes(parser));
    let initializer = (!parser.is_lost() && parser.eat(TokenKind::Assign)).then(|| parser.initializer());
    // Half an initializer would only lead to more errors.
    let is_half = parser.is_lost() && !parser.diagnostics.is_forgiving();
    let initializer = if is_half { Some(parser.error_expr()) } else { initializer };
    Some(Declarator { name, sizes, initializer })
}

fn declarators(parser: &mut Parser<'_, '_>) -> List<Declarator> {
    let mut all = SmallVec::<[Declarator; 2]>::new();
    loop {
        all.extend(declarator(parser));
        if parser.is_lost() || !parser.eat(TokenKind::Comma) {
            return parser.grammar.unit.declarators.add(&all);
        }
    }
}

fn block(parser: &mut Parser<'_, '_>) -> DeclarationKind {
    let Some(name) = name(parser) else { return DeclarationKind::Error };
    let members = members(parser);
    let instance =
        if parser.word().is_some() && !starts_another(parser) && !parser.is_lost() { declarator(parser) } else { None };
    DeclarationKind::Block(Block { name, members, instance })
}

/// Parses the braces of a struct or block.
pub(super) fn members(parser: &mut Parser<'_, '_>) -> List<DeclarationId> {
    let opening = parser.token().span;
    if parser.is_lost() || !parser.expect(TokenKind::OpenBrace) {
        return List::EMPTY;
    }
    let mut all = SmallVec::<[DeclarationId; 16]>::new();
    while !parser.at(TokenKind::CloseBrace) && !parser.at(TokenKind::End) && !parser.diagnostics.is_full() {
        let start = parser.position();
        all.extend(parser.nested(None, |parser| Some(member(parser))));
        parser.resume(start);
    }
    parser.close(TokenKind::CloseBrace, opening);
    parser.grammar.unit.members.add(&all)
}

fn member(parser: &mut Parser<'_, '_>) -> DeclarationId {
    let start = parser.token().span;
    let (qualifiers, ty) = (qualifiers(parser), type_spec(parser));
    let declarators = if parser.is_lost() { List::EMPTY } else { declarators(parser) };
    if parser.end_statement() {
        return add(parser, qualifiers, DeclarationKind::Variables(ty, declarators), start);
    }
    give_up(parser, declarators, start)
}

fn function(parser: &mut Parser<'_, '_>, result: TypeSpec, name: Name, is_global: bool) -> Function {
    let mut all = SmallVec::<[Parameter; 4]>::new();
    let mut is_whole = parser.in_parentheses(|parser| parameters(parser, &mut all)).is_some();
    let (parameters, attributes) = (parser.grammar.unit.parameters.add(&all), parser.attributes());
    let first_expr = parser.tree.exprs.len() as u32;
    let mut body = (parser.at(TokenKind::OpenBrace) && !parser.is_lost()).then(|| parser.block());
    if body.is_none() {
        is_whole &= parser.end_statement();
    } else if !is_global {
        parser.diagnostics.error(name.span, "a function cannot be defined inside another");
        parser.tree.skipped_names.push(name.symbol);
        (body, is_whole) = (None, false);
    }
    Function {
        result,
        name,
        parameters,
        attributes,
        body,
        exprs: (first_expr, parser.tree.exprs.len() as u32),
        is_whole,
    }
}

fn parameters(parser: &mut Parser<'_, '_>, all: &mut SmallVec<[Parameter; 4]>) {
    let mut is_due = !parser.at(TokenKind::CloseParen);
    while is_due {
        let (qualifiers, ty) = (qualifiers(parser), type_spec(parser));
        let name = if parser.word().is_some() && !parser.is_lost() { name(parser) } else { None };
        let sizes = if name.is_some() { sizes(parser) } else { List::EMPTY };
        all.push(Parameter { qualifiers, ty, name, sizes });
        is_due = !parser.is_lost() && parser.eat(TokenKind::Comma);
    }
}
