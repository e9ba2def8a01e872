//! Types: modifiers, qualified names, template arguments, and the definitions of structs and enums.

use shadewright_base::{Diagnostic, List};
use shadewright_front::TokenKind;
use shadewright_front::syntax::ExprId;
use smallvec::SmallVec;

use super::tree::{Argument, Path, Segment, StructSyntax, TypeBase, TypeId, TypeSyntax};
use super::{Parser, Role, declarations, eat_keyword, lookahead, name, text, word_at};
use crate::read::words::{Keyword, Modifiers, TypeWord, Word};

/// The type of a declaration, which may define a struct or enum.
pub(super) fn named(parser: &mut Parser<'_, '_>) -> TypeId {
    let start = parser.token().span;
    while let [(position, major), rest @ ..] = parser.grammar.pending
        && *position <= parser.position()
    {
        (parser.grammar.major, parser.grammar.pending) = (Some(*major), rest);
    }
    let (mut modifiers, default_major) = (modifiers(parser), parser.grammar.major);
    let base = match word_at(parser, 0) {
        Some(Word::Keyword(Keyword::Struct)) => parser.nested(TypeBase::Error, structure),
        Some(Word::Keyword(Keyword::Enum)) => parser.nested(TypeBase::Error, enumeration),
        Some(Word::Keyword(Keyword::Reserved)) => {
            parser.lose(Diagnostic::error(parser.token().span, format!("HLSL has no `{}`", text(parser))));
            TypeBase::Error
        }
        word if modifiers.contains(Modifiers::UNSIGNED)
            && !matches!(word, Some(Word::Type(TypeWord::Numeric(..) | TypeWord::Vector | TypeWord::Matrix)))
            && parser.peek(1).kind != TokenKind::Identifier =>
        {
            TypeBase::Int
        }
        Some(Word::Keyword(Keyword::Typename)) => {
            parser.advance();
            path(parser, true).map_or(TypeBase::Error, TypeBase::Path)
        }
        Some(Word::Identifier | Word::Type(_) | Word::Modifier(_)) => {
            path(parser, true).map_or(TypeBase::Error, TypeBase::Path)
        }
        None if parser.at(TokenKind::ColonColon) => path(parser, true).map_or(TypeBase::Error, TypeBase::Path),
        _ => {
            parser.expected("a type");
            TypeBase::Error
        }
    };
    let span = parser.since(start);
    while let Some(Word::Modifier(modifier)) = word_at(parser, 0)
        && (modifier.is_reserved() || parser.peek(1).kind == TokenKind::Identifier)
    {
        modifiers |= modifier;
        parser.advance();
    }
    parser.grammar.unit.types.push(TypeSyntax { modifiers, default_major, base, sizes: List::EMPTY, span })
}

/// The type of a cast or of a template's argument, with its array sizes.
pub(super) fn unnamed(parser: &mut Parser<'_, '_>) -> TypeId {
    let id = named(parser);
    parser.grammar.unit.types[id].sizes = sizes(parser);
    id
}

pub(super) fn modifiers(parser: &mut Parser<'_, '_>) -> Modifiers {
    let mut all = Modifiers::empty();
    while let Some(modifier) = lookahead::modifier(parser, 0) {
        all |= modifier;
        parser.advance();
    }
    all
}

pub(super) fn sizes(parser: &mut Parser<'_, '_>) -> List<Option<ExprId>> {
    let mut sizes = SmallVec::<[_; 4]>::new();
    while parser.at(TokenKind::OpenBracket) && !parser.is_lost() {
        sizes.push(parser.subscript());
    }
    parser.grammar.unit.sizes.add(&sizes)
}

/// `a::b<c>::d`. Where no comparison can stand, `is_certain`, every `<` starts arguments.
pub(super) fn path(parser: &mut Parser<'_, '_>, is_certain: bool) -> Option<Path> {
    let (is_rooted, mut segments) = (parser.eat(TokenKind::ColonColon), SmallVec::<[Segment; 2]>::new());
    loop {
        let is_qualified = is_rooted || !segments.is_empty();
        let is_certain = is_qualified && eat_keyword(parser, Keyword::Template) || is_certain;
        let has_arguments =
            is_certain && parser.peek(1).kind == TokenKind::Less || lookahead::has_arguments(parser, 0, is_qualified);
        let name = parser.expect_word("a name")?;
        let arguments = has_arguments.then(|| parser.nested(List::EMPTY, arguments));
        segments.push(Segment { name, arguments });
        if parser.is_lost() || parser.grammar.is_half_closed || !parser.eat(TokenKind::ColonColon) {
            return Some(Path { is_rooted, segments: parser.grammar.unit.segments.add(&segments) });
        }
    }
}

fn arguments(parser: &mut Parser<'_, '_>) -> List<Argument> {
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    parser.advance();
    while !parser.is_lost() && !matches!(parser.token().kind, TokenKind::Greater | TokenKind::ShiftRight) {
        arguments.push(argument(parser));
        if !parser.eat(TokenKind::Comma) {
            break;
        }
    }
    close_angle(parser);
    parser.grammar.unit.arguments.add(&arguments)
}

pub(super) fn argument(parser: &mut Parser<'_, '_>) -> Argument {
    if lookahead::is_type_alone(parser, 0) {
        Argument::Type(unnamed(parser))
    } else {
        Argument::Value(parser.template_argument())
    }
}

/// Takes a `>`, or half of a `>>`.
pub(super) fn close_angle(parser: &mut Parser<'_, '_>) {
    let was_half_closed = std::mem::take(&mut parser.grammar.is_half_closed);
    if !parser.at(TokenKind::ShiftRight) {
        parser.expect(TokenKind::Greater);
    } else if was_half_closed {
        parser.advance();
    } else {
        parser.grammar.is_half_closed = true;
    }
}

fn structure(parser: &mut Parser<'_, '_>) -> TypeBase {
    let is_interface = text(parser) == "interface";
    let start = parser.advance().span;
    // Such as `[raypayload]`, which says nothing to Vulkan.
    parser.attributes();
    let is_named = parser.word().is_some() || parser.at(TokenKind::ColonColon);
    let path = if is_named { self::path(parser, true) } else { None };
    let is_defined = matches!(parser.token().kind, TokenKind::OpenBrace | TokenKind::Colon);
    if let Some(path) = path.filter(|_| is_defined || parser.at(TokenKind::Semicolon)) {
        let name = parser.grammar.unit.last(path).name;
        parser.grammar.declare(name, Role::TYPE);
    }
    if !is_defined {
        if path.is_none() {
            parser.expected("a name or `{`");
        }
        return path.map_or(TypeBase::Error, TypeBase::Elaborated);
    }
    let mut bases = SmallVec::<[Argument; 2]>::new();
    while !parser.is_lost() && parser.eat(if bases.is_empty() { TokenKind::Colon } else { TokenKind::Comma }) {
        bases.push(Argument::Type(named(parser)));
    }
    let bases = parser.grammar.unit.arguments.add(&bases);
    parser.grammar.roles.enter();
    let members = declarations::in_braces(parser);
    parser.grammar.roles.leave();
    let span = parser.since(start);
    TypeBase::Struct(parser.grammar.unit.structs.push(StructSyntax { path, bases, members, is_interface, span }))
}

fn enumeration(parser: &mut Parser<'_, '_>) -> TypeBase {
    parser.advance();
    let is_scoped = eat_keyword(parser, Keyword::Struct);
    if parser.word().is_some() && !matches!(parser.peek(1).kind, TokenKind::OpenBrace | TokenKind::Colon) {
        return path(parser, true).map_or(TypeBase::Error, TypeBase::Path);
    }
    let enum_name = if parser.word().is_some() { name(parser) } else { None };
    if let Some(name) = enum_name {
        parser.grammar.declare(name, Role::TYPE);
    }
    let underlying = parser.eat(TokenKind::Colon).then(|| named(parser));
    let (opening, mut items) = (parser.token().span, Vec::new());
    if !parser.expect(TokenKind::OpenBrace) {
        return TypeBase::Error;
    }
    while !parser.at(TokenKind::CloseBrace)
        && let Some(item) = name(parser)
    {
        items.push((item, parser.eat(TokenKind::Assign).then(|| parser.assignment())));
        if !is_scoped {
            parser.grammar.declare(item, Role::empty());
        }
        if parser.is_lost() || !parser.eat(TokenKind::Comma) {
            break;
        }
    }
    parser.close(TokenKind::CloseBrace, opening);
    TypeBase::Enum { name: enum_name, is_scoped, underlying, items: parser.grammar.unit.enumerators.add(&items) }
}
