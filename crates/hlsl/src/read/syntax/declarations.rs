//! Declarations: of variables, functions, buffers, namespaces, aliases and templates.

use shadewright_base::{Diagnostic, List, Span};
use shadewright_front::TokenKind;
use shadewright_front::syntax::{Attribute, Name};
use smallvec::SmallVec;

use super::annotations::{annotations, skip_effect};
use super::tree::*;
use super::{Parser, Role, add, eat_keyword, lookahead, name, text, types, word_at};
use crate::read::words::{Keyword, Word};

pub(super) fn declaration(parser: &mut Parser<'_, '_>) -> DeclarationId {
    let start = parser.token().span;
    let attributes = parser.attributes();
    let kind = parser.nested(DeclarationKind::Nothing, |parser| kind(parser, attributes, start));
    if parser.is_lost() {
        parser.recover();
    }
    parser.grammar.is_template = false;
    add(parser, attributes, kind, start)
}

pub(super) fn in_braces(parser: &mut Parser<'_, '_>) -> List<DeclarationId> {
    let (opening, mut items) = (parser.token().span, Vec::new());
    if parser.is_lost() || !parser.expect(TokenKind::OpenBrace) {
        return List::EMPTY;
    }
    while !matches!(parser.token().kind, TokenKind::CloseBrace | TokenKind::End) && !parser.diagnostics.is_full() {
        if !parser.eat(TokenKind::Semicolon) {
            let start = parser.position();
            items.push(declaration(parser));
            parser.resume(start);
        }
    }
    parser.close(TokenKind::CloseBrace, opening);
    parser.grammar.unit.declaration_lists.add(&items)
}

fn kind(parser: &mut Parser<'_, '_>, attributes: List<Attribute>, start: Span) -> DeclarationKind {
    let parsed = match word_at(parser, 0) {
        Some(Word::Keyword(Keyword::Namespace)) => {
            parser.advance();
            let name = if parser.word().is_some() { name(parser) } else { None };
            Some(DeclarationKind::Namespace(name, in_braces(parser)))
        }
        Some(Word::Keyword(keyword @ (Keyword::ConstantBuffer | Keyword::TextureBuffer))) => {
            parser.advance();
            name(parser).map(|name| {
                let (is_texture, annotations) = (keyword == Keyword::TextureBuffer, annotations(parser));
                DeclarationKind::Buffer { is_texture, name, annotations, members: in_braces(parser) }
            })
        }
        Some(Word::Keyword(Keyword::Typedef)) => {
            parser.advance();
            let ty = types::named(parser);
            declared_path(parser).map(|first| DeclarationKind::Typedef(ty, declarators(parser, first, Role::TYPE)))
        }
        Some(Word::Keyword(Keyword::Using)) => using(parser),
        Some(Word::Keyword(Keyword::Template)) => template(parser),
        Some(Word::Keyword(Keyword::StaticAssert)) if parser.peek(1).kind == TokenKind::OpenParen => {
            parser.advance();
            let arguments = parser.arguments();
            parser.end_statement().then_some(DeclarationKind::StaticAssert(arguments))
        }
        Some(Word::Identifier) if matches!(text(parser), "technique" | "technique10" | "technique11") => {
            skip_effect(parser, "technique", TokenKind::OpenBrace, TokenKind::CloseBrace);
            None
        }
        Some(Word::Keyword(Keyword::Operator)) => {
            parser.lose(Diagnostic::error(parser.token().span, "conversion operators are not supported"));
            None
        }
        _ => variables_or_function(parser, attributes, start),
    };
    parsed.unwrap_or(DeclarationKind::Nothing)
}

fn variables_or_function(
    parser: &mut Parser<'_, '_>,
    attributes: List<Attribute>,
    start: Span,
) -> Option<DeclarationKind> {
    let ty = types::named(parser);
    if parser.is_lost() {
        return None;
    }
    let is_definition = matches!(parser.grammar.unit.types[ty].base, TypeBase::Struct(_) | TypeBase::Enum { .. });
    // After a definition, another type and a name show that the `;` was forgotten.
    if parser.at(TokenKind::Semicolon)
        || is_definition && lookahead::is_declaration(parser) && parser.peek(1).kind != TokenKind::Semicolon
    {
        parser.end_statement();
        return Some(DeclarationKind::Variables(ty, List::EMPTY));
    }
    let path = declared_path(parser)?;
    let last = parser.grammar.unit.last(path).name;
    let is_operator = parser.grammar.words.word(last.symbol, parser.names) == Word::Keyword(Keyword::Operator);
    let operator = is_operator.then(|| parser.advance().kind);
    match operator {
        Some(TokenKind::OpenParen) => _ = parser.expect(TokenKind::CloseParen),
        Some(TokenKind::OpenBracket) => _ = parser.expect(TokenKind::CloseBracket),
        None if !parser.at(TokenKind::OpenParen) => {
            return Some(DeclarationKind::Variables(ty, declarators(parser, path, Role::empty())));
        }
        _ => {}
    }
    parser.grammar.declare(last, Role::empty());
    parser.grammar.roles.enter();
    let parameters = parser.in_parentheses(parameters);
    types::modifiers(parser);
    let (annotations, first) = (annotations(parser), parser.tree.exprs.len());
    let body = (!parser.is_lost() && parser.at(TokenKind::OpenBrace)).then(|| parser.block());
    parser.grammar.roles.leave();
    if body.is_none() {
        parser.end_statement();
    }
    if parameters.is_none() {
        parser.tree.skipped_names.push(last.symbol);
    }
    let (exprs, span) = (first..parser.tree.exprs.len(), parser.since(start));
    let function = FunctionSyntax {
        attributes,
        result: ty,
        path,
        operator,
        parameters: parameters?,
        annotations,
        body,
        exprs,
        span,
    };
    Some(DeclarationKind::Function(parser.grammar.unit.functions.push(function)))
}

/// The name that is declared, which may be a member's outside its struct, or a specialization's.
fn declared_path(parser: &mut Parser<'_, '_>) -> Option<Path> {
    if parser.is_lost() {
        return None;
    }
    let is_operator = word_at(parser, 0) == Some(Word::Keyword(Keyword::Operator));
    if is_operator || parser.peek(1).kind == TokenKind::ColonColon || lookahead::has_arguments(parser, 0, false) {
        return types::path(parser, false);
    }
    let name = name(parser)?;
    Some(plain_path(parser, name))
}

fn plain_path(parser: &mut Parser<'_, '_>, name: Name) -> Path {
    Path { is_rooted: false, segments: parser.grammar.unit.segments.add(&[Segment { name, arguments: None }]) }
}

/// Parses from after the first name to the `;`.
fn declarators(parser: &mut Parser<'_, '_>, first: Path, role: Role) -> List<Declarator> {
    let (mut all, mut next) = (SmallVec::<[Declarator; 2]>::new(), Some(first));
    while let Some(path) = next {
        all.push(declarator(parser, path, role));
        next = if !parser.is_lost() && parser.eat(TokenKind::Comma) { declared_path(parser) } else { None };
    }
    parser.end_statement();
    parser.grammar.unit.declarators.add(&all)
}

fn declarator(parser: &mut Parser<'_, '_>, path: Path, role: Role) -> Declarator {
    let (sizes, annotations) = (types::sizes(parser), annotations(parser));
    let name = parser.grammar.unit.last(path).name;
    parser.grammar.declare(name, role);
    if parser.at(TokenKind::Less) && !parser.is_lost() {
        skip_effect(parser, "annotation", TokenKind::Less, TokenKind::Greater);
    }
    let has_value = !parser.is_lost() && parser.eat(TokenKind::Assign);
    let is_state = if has_value {
        text(parser) == "sampler_state"
    } else {
        parser.at(TokenKind::OpenBrace) && is_state_block(parser)
    };
    if is_state {
        skip_effect(parser, "state", TokenKind::OpenBrace, TokenKind::CloseBrace);
    }
    Declarator { path, sizes, annotations, initializer: (has_value && !is_state).then(|| parser.initializer()) }
}

/// `{ Filter = …`, as opposed to C++'s initializer without `=`.
fn is_state_block(parser: &Parser<'_, '_>) -> bool {
    parser.peek(1).kind == TokenKind::Identifier
        && matches!(parser.peek(2).kind, TokenKind::Assign | TokenKind::OpenBracket)
}

pub(super) fn in_condition(parser: &mut Parser<'_, '_>) -> Option<Own> {
    let (start, ty) = (parser.token().span, types::named(parser));
    let name = name(parser)?;
    let path = plain_path(parser, name);
    let declarator = declarator(parser, path, Role::empty());
    if declarator.initializer.is_none() {
        parser.expected("`=`");
    }
    let kind = DeclarationKind::Variables(ty, parser.grammar.unit.declarators.add(&[declarator]));
    Some(Own::Declared(add(parser, List::EMPTY, kind, start), name))
}

fn parameters(parser: &mut Parser<'_, '_>) -> List<ParameterSyntax> {
    let mut all = SmallVec::<[ParameterSyntax; 8]>::new();
    if text(parser) == "void" && parser.peek(1).kind == TokenKind::CloseParen {
        parser.advance();
    }
    while !parser.is_lost()
        && if all.is_empty() { !parser.at(TokenKind::CloseParen) } else { parser.eat(TokenKind::Comma) }
    {
        // Modifiers may stand on both sides of the attributes.
        let before = types::modifiers(parser);
        let (attributes, ty) = (parser.attributes(), types::named(parser));
        parser.grammar.unit.types[ty].modifiers |= before;
        let name = if parser.word().is_some() { name(parser) } else { None };
        if let Some(name) = name {
            parser.grammar.declare(name, Role::empty());
        }
        let (sizes, annotations) = (types::sizes(parser), annotations(parser));
        let default = parser.eat(TokenKind::Assign).then(|| parser.initializer());
        all.push(ParameterSyntax { attributes, ty, name, sizes, annotations, default });
    }
    parser.grammar.unit.parameters.add(&all)
}

fn using(parser: &mut Parser<'_, '_>) -> Option<DeclarationKind> {
    parser.advance();
    let is_namespace = eat_keyword(parser, Keyword::Namespace);
    let path = types::path(parser, true)?;
    let kind = if is_namespace {
        DeclarationKind::UsingNamespace(path)
    } else if parser.eat(TokenKind::Assign) {
        let name = parser.grammar.unit.last(path).name;
        parser.grammar.declare(name, Role::TYPE);
        let declarator = Declarator { path, sizes: List::EMPTY, annotations: List::EMPTY, initializer: None };
        DeclarationKind::Typedef(types::unnamed(parser), parser.grammar.unit.declarators.add(&[declarator]))
    } else {
        DeclarationKind::Using(path)
    };
    parser.end_statement().then_some(kind)
}

fn template(parser: &mut Parser<'_, '_>) -> Option<DeclarationKind> {
    parser.advance();
    if !parser.eat(TokenKind::Less) {
        // An explicit instantiation asks for nothing that a use would not.
        declaration(parser);
        return None;
    }
    parser.grammar.roles.enter();
    let mut all = Vec::new();
    while !parser.is_lost()
        && if all.is_empty() { !parser.at(TokenKind::Greater) } else { parser.eat(TokenKind::Comma) }
    {
        let is_type = matches!(word_at(parser, 0), Some(Word::Keyword(Keyword::Typename | Keyword::Struct)))
            && !matches!(parser.peek(2).kind, TokenKind::Less | TokenKind::ColonColon);
        let ty = if is_type {
            parser.advance();
            None
        } else {
            Some(types::named(parser))
        };
        let name = if parser.word().is_some() { name(parser) } else { None };
        let role = if is_type { Role::TYPE } else { Role::empty() };
        if let Some(name) = name {
            parser.grammar.roles.declare(name.symbol, role);
        }
        all.push(TemplateParameter {
            name,
            ty,
            default: parser.eat(TokenKind::Assign).then(|| types::argument(parser)),
        });
    }
    types::close_angle(parser);
    parser.grammar.is_template = true;
    let inner = (!parser.is_lost()).then(|| declaration(parser));
    parser.grammar.roles.leave();
    // The name outlives the scope of the parameters.
    if let Some(name) = parser.grammar.unit.declared_path(inner?).map(|path| parser.grammar.unit.last(path).name) {
        let role = parser.grammar.past_roles[name.symbol];
        parser.grammar.roles.declare(name.symbol, role);
    }
    Some(DeclarationKind::Template(parser.grammar.unit.template_parameters.add(&all), inner?))
}
