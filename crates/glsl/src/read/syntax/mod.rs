//! GLSL's syntax: its declarations, on top of the shared parser of expressions and statements.
//!
//! GLSL can be parsed without knowing which names are types, since only a declaration has two names in a row.

mod declarations;
mod tree;
mod types;

use shadewright_base::{Diagnostic, Diagnostics, Id, List, Span, Symbol};
use shadewright_front::syntax::{self, ControlWord, ExprKind, Grammar, Name, StmtKind};
use shadewright_front::{Token, TokenKind};
use shadewright_ir::Module;

pub(super) use tree::*;

use super::directives::Settings;
use super::words::Words;
use crate::language::{Dialect, Extensions, Keyword, Meaning, Word};

type Parser<'a, 'g> = syntax::Parser<'a, Glsl<'g>>;

struct Glsl<'g> {
    unit: Unit,
    dialect: Dialect,
    words: &'g mut Words,
    /// The `#extension` directives that have not been reached.
    pending: &'g [(usize, Extensions)],
    qualifier_stack: Vec<Qualifier>,
}

/// `None` if the shader passes a limit.
pub(super) fn parse(
    tokens: &[Token],
    settings: &Settings<'_>,
    words: &mut Words,
    module: &Module,
    diagnostics: &mut Diagnostics,
) -> Option<Unit> {
    let mut unit = Unit::default();
    unit.declarations.reserve(tokens.len() / 16);
    unit.declarators.reserve(tokens.len() / 16);
    let grammar =
        Glsl { unit, dialect: settings.dialect, words, pending: &settings.extensions, qualifier_stack: Vec::new() };
    let unpaired = syntax::unpaired_brace(tokens, &module.sources).filter(|_| !diagnostics.is_forgiving());
    let errors = diagnostics.error_count();
    let end = unpaired.as_ref().map_or(tokens.len() - 1, |unpaired| unpaired.sound);
    let mut parser = Parser::new(grammar, tokens, &module.names, &module.sources, diagnostics);
    while parser.position() < end && !parser.diagnostics.is_full() {
        apply_extensions(&mut parser);
        if parser.at(TokenKind::CloseBrace) {
            let span = parser.advance().span;
            parser.diagnostics.error(span, "this `}` closes nothing");
        } else if !parser.eat(TokenKind::Semicolon) {
            let start = parser.position();
            let item = (declarations::declaration(&mut parser, true), parser.grammar.dialect.extensions);
            parser.grammar.unit.items.push(item);
            parser.resume(start);
        }
    }
    let is_cut_short = unpaired.map(|unpaired| parser.diagnostics.push(unpaired.error)).is_some();
    let has_mistakes = parser.diagnostics.error_count() > errors;
    let is_usable = !parser.is_abandoned() && !parser.diagnostics.is_full();
    is_usable.then_some(Unit { tree: parser.tree, has_mistakes, is_cut_short, ..parser.grammar.unit })
}

#[inline]
fn apply_extensions(parser: &mut Parser<'_, '_>) {
    while let [(position, extensions), rest @ ..] = parser.grammar.pending
        && *position <= parser.position()
    {
        (parser.grammar.dialect.extensions, parser.grammar.pending) = (*extensions, rest);
        parser.grammar.words.forget();
    }
}

#[inline]
fn classify(parser: &mut Parser<'_, '_>, symbol: Symbol) -> Word {
    parser.grammar.words.word(symbol, parser.names, &parser.grammar.dialect)
}

/// What the word at hand is, if it is a word.
#[inline]
fn current(parser: &mut Parser<'_, '_>) -> Option<Word> {
    Some(classify(parser, parser.word()?))
}

/// If the word at hand is a keyword or type of another version, reports that, and says what it is there.
#[cold]
fn foreign_word(parser: &mut Parser<'_, '_>, is_wanted: fn(Word) -> bool) -> Option<Word> {
    let (symbol, dialect) = (parser.word()?, parser.grammar.dialect);
    let meanings = parser.grammar.words.meanings(symbol, parser.names, &dialect);
    let (gate, word) = meanings.iter().find_map(|meaning| match *meaning {
        Meaning::Word(gate, word) if is_wanted(word) => Some((gate, word)),
        _ => None,
    })?;
    parser.diagnostics.push(dialect.refusal(gate, &format!("`{}`", &parser.names[symbol]), parser.token().span));
    Some(word)
}

#[cold]
fn reserved(parser: &Parser<'_, '_>, symbol: Symbol, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{}` is a reserved word", &parser.names[symbol]))
}

/// Takes the name that a declaration gives.
fn name(parser: &mut Parser<'_, '_>) -> Option<Name> {
    match (parser.word(), current(parser)) {
        (Some(symbol), Some(Word::Identifier)) => Some(Name { symbol, span: parser.advance().span }),
        // It is plainly meant as a name, so its uses are not reported again.
        (Some(symbol), _) if parser.peek(1).kind != TokenKind::Identifier => {
            let span = parser.advance().span;
            parser.diagnostics.push(reserved(parser, symbol, span).help("choose another name"));
            Some(Name { symbol, span })
        }
        _ => {
            parser.expected("a name");
            None
        }
    }
}

/// Whether the type or name at hand is followed, after any square brackets, by another name.
fn is_type_then_name(parser: &Parser<'_, '_>) -> bool {
    let (mut ahead, mut open) = (1, 0usize);
    loop {
        match parser.peek(ahead).kind {
            TokenKind::OpenBracket => open += 1,
            TokenKind::CloseBracket if open > 0 => open -= 1,
            TokenKind::End | TokenKind::Semicolon => return false,
            kind if open == 0 => return kind == TokenKind::Identifier,
            _ => {}
        }
        ahead += 1;
    }
}

fn starts_operand(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Identifier | TokenKind::Number | TokenKind::OpenParen)
}

fn starts_declaration(parser: &mut Parser<'_, '_>) -> bool {
    let next = parser.peek(1).kind;
    match current(parser) {
        Some(Word::Keyword(Keyword::Struct | Keyword::Precision)) => true,
        Some(Word::Keyword(Keyword::Layout | Keyword::SpirvInstruction)) => next == TokenKind::OpenParen,
        Some(Word::Keyword(keyword)) => types::is_qualifier(keyword) && next == TokenKind::Identifier,
        Some(Word::Type(_)) if next == TokenKind::Semicolon => true,
        Some(_) => is_type_then_name(parser),
        None => false,
    }
}

impl Grammar for Glsl<'_> {
    #[inline]
    fn control_word(parser: &mut syntax::Parser<'_, Self>, word: Symbol) -> Option<ControlWord> {
        apply_extensions(parser);
        let Word::Keyword(keyword) = classify(parser, word) else { return None };
        Some(match keyword {
            Keyword::If => ControlWord::If,
            Keyword::Else => ControlWord::Else,
            Keyword::Switch => ControlWord::Switch,
            Keyword::Case => ControlWord::Case,
            Keyword::Default => ControlWord::Default,
            Keyword::For => ControlWord::For,
            Keyword::While => ControlWord::While,
            Keyword::Do => ControlWord::Do,
            Keyword::Break => ControlWord::Break,
            Keyword::Continue => ControlWord::Continue,
            Keyword::Return => ControlWord::Return,
            _ => return None,
        })
    }

    #[inline]
    fn operand(parser: &mut syntax::Parser<'_, Self>, word: Symbol) -> ExprKind {
        let is_called =
            |parser: &Parser<'_, '_>| matches!(parser.peek(1).kind, TokenKind::OpenParen | TokenKind::OpenBracket);
        let kind = match classify(parser, word) {
            Word::Type(_) | Word::Keyword(Keyword::Nonuniform) if is_called(parser) => {
                ExprKind::Own(word.index() as u32)
            }
            Word::Type(_) if parser.peek(1).kind == TokenKind::CloseParen && starts_operand(parser.peek(2).kind) => {
                let error = Diagnostic::error(parser.token().span, "GLSL has no casts");
                parser.lose(error.help(format!("use a constructor: `{}(value)`", &parser.names[word])));
                return ExprKind::Error;
            }
            Word::Keyword(keyword @ (Keyword::True | Keyword::False)) => ExprKind::Bool(keyword == Keyword::True),
            Word::Keyword(keyword) if !types::is_qualifier(keyword) => {
                parser.expected("an expression");
                return ExprKind::Error;
            }
            // A keyword may have been refused as a name where it was declared. If not, lowering says what it is.
            _ => ExprKind::Name(word),
        };
        parser.advance();
        kind
    }

    fn statement(parser: &mut syntax::Parser<'_, Self>) -> Option<StmtKind> {
        let id = match current(parser)? {
            Word::Keyword(jump) if types::is_jump(jump) => {
                let span = parser.advance().span;
                parser.end_statement();
                declarations::add(parser, List::EMPTY, DeclarationKind::Jump(jump), span)
            }
            _ if starts_declaration(parser) => declarations::declaration(parser, false),
            _ => return None,
        };
        Some(StmtKind::Own(id.index() as u32))
    }

    fn condition(parser: &mut syntax::Parser<'_, Self>) -> Option<u32> {
        starts_declaration(parser).then(|| declarations::condition(parser).index() as u32)
    }
}
