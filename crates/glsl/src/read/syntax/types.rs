//! Qualifiers, types and array sizes.

use shadewright_base::{Diagnostic, List, closest};
use shadewright_front::TokenKind;
use smallvec::SmallVec;

use super::{
    Base, Parser, Qualifier, QualifierKind, Size, TypeSpec, classify, current, declarations, foreign_word, name,
    reserved,
};
use crate::language::{Entry, Keyword, Meaning, Word};

pub(super) fn is_jump(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Discard | Demote | TerminateInvocation | IgnoreIntersection | TerminateRay)
}

pub(super) fn is_qualifier(keyword: Keyword) -> bool {
    use Keyword::*;
    let is_statement =
        matches!(keyword, If | Else | For | While | Do | Switch | Case | Default | Break | Continue | Return);
    !is_statement && !is_jump(keyword) && !matches!(keyword, Struct | Precision | True | False)
}

/// The qualifier at hand. One of another version is reported and taken, where no declaration could start so.
fn qualifier(parser: &mut Parser<'_, '_>) -> Option<Keyword> {
    let word = match current(parser)? {
        Word::Identifier | Word::Reserved if cannot_be_type(parser) => {
            foreign_word(parser, is_qualifier_word).or_else(|| unknown_qualifier(parser))?
        }
        word => word,
    };
    if let Word::Keyword(keyword) = word { Some(keyword).filter(|&keyword| is_qualifier(keyword)) } else { None }
}

fn is_qualifier_word(word: Word) -> bool {
    matches!(word, Word::Keyword(keyword) if is_qualifier(keyword))
}

/// Reports the word at hand if only a qualifier could stand there: before a keyword, a built-in type or a block's name.
#[cold]
fn unknown_qualifier(parser: &mut Parser<'_, '_>) -> Option<Word> {
    let (token, next) = (parser.token(), parser.peek(1));
    let next = classify(parser, next.symbol.filter(|_| next.kind == TokenKind::Identifier)?);
    if matches!(next, Word::Type(_) | Word::Keyword(_)) || parser.peek(2).kind == TokenKind::OpenBrace {
        let is_qualifier = |meaning: &Meaning| matches!(*meaning, Meaning::Word(_, word) if is_qualifier_word(word));
        let known = Entry::all().iter().filter(|entry| entry.meanings().iter().any(is_qualifier));
        let text = token.text(parser.names);
        let error = Diagnostic::error(token.span, format!("unknown qualifier `{text}`"));
        parser.lose(error.did_you_mean(closest(text, known.map(|entry| entry.name()))));
    }
    None
}

fn cannot_be_type(parser: &Parser<'_, '_>) -> bool {
    use TokenKind::{Identifier, OpenBrace, OpenParen};
    matches!((parser.peek(1).kind, parser.peek(2).kind), (OpenParen, _) | (Identifier, Identifier | OpenBrace))
}

pub(super) fn qualifiers(parser: &mut Parser<'_, '_>) -> List<Qualifier> {
    let mark = parser.grammar.qualifier_stack.len();
    while let Some(keyword) = qualifier(parser).filter(|_| !parser.is_lost()) {
        let span = parser.advance().span;
        parser.grammar.qualifier_stack.push(Qualifier { kind: QualifierKind::Keyword(keyword), span });
        match keyword {
            // What is declared with half a layout would only lead to more errors.
            Keyword::Layout if parser.in_parentheses(layout_items).is_none() => parser.lose_quietly(),
            Keyword::Subroutine => parser.lose(Diagnostic::error(span, "subroutines are not supported")),
            Keyword::SpirvInstruction if parser.in_parentheses(instruction_items).is_none() => parser.lose_quietly(),
            _ if (Keyword::SpirvByReference..=Keyword::SpirvType).contains(&keyword) => {
                let error = Diagnostic::error(span, "this part of `GL_EXT_spirv_intrinsics` is not supported");
                parser.lose(error.note("only `spirv_instruction` and `spirv_literal` are"));
            }
            _ => {}
        }
    }
    parser.grammar.unit.qualifiers.add_tail(&mut parser.grammar.qualifier_stack, mark)
}

fn layout_items(parser: &mut Parser<'_, '_>) {
    while let Some(name) = parser.expect_word("a layout qualifier") {
        let value = parser.eat(TokenKind::Assign).then(|| parser.assignment());
        let item = Qualifier { kind: QualifierKind::LayoutItem(name.symbol, value), span: name.span };
        parser.grammar.qualifier_stack.push(item);
        if parser.is_lost() || !parser.eat(TokenKind::Comma) {
            break;
        }
    }
}

fn instruction_items(parser: &mut Parser<'_, '_>) {
    while let Some(name) = parser.expect_word("`id`, `set`, `extensions` or `capabilities`") {
        let is_list = parser.expect(TokenKind::Assign) && parser.eat(TokenKind::OpenBracket);
        while !parser.is_lost() {
            let kind = QualifierKind::InstructionItem(name.symbol, parser.assignment());
            parser.grammar.qualifier_stack.push(Qualifier { kind, span: name.span });
            if !is_list || !parser.eat(TokenKind::Comma) {
                break;
            }
        }
        if parser.is_lost() || is_list && !parser.expect(TokenKind::CloseBracket) || !parser.eat(TokenKind::Comma) {
            break;
        }
    }
}

pub(super) fn type_spec(parser: &mut Parser<'_, '_>) -> TypeSpec {
    let start = parser.token().span;
    let base = match (parser.word(), current(parser)) {
        (_, Some(Word::Keyword(Keyword::Struct))) => {
            parser.advance();
            let name = if parser.at(TokenKind::OpenBrace) { None } else { name(parser) };
            Base::Struct(name, declarations::members(parser))
        }
        (Some(symbol), Some(word @ (Word::Identifier | Word::Type(_) | Word::Reserved))) => {
            let base = match word {
                Word::Type(id) => Base::Builtin(id),
                Word::Identifier => Base::Named(symbol),
                _ => {
                    if foreign_word(parser, |word| matches!(word, Word::Type(_))).is_none() {
                        parser.lose(reserved(parser, symbol, start));
                    }
                    Base::Error
                }
            };
            parser.advance();
            base
        }
        _ => {
            parser.expected("a type");
            Base::Error
        }
    };
    TypeSpec { base, span: parser.since(start), sizes: sizes(parser) }
}

#[inline]
pub(super) fn sizes(parser: &mut Parser<'_, '_>) -> List<Size> {
    if !parser.at(TokenKind::OpenBracket) {
        return List::EMPTY;
    }
    let mut sizes = SmallVec::<[Size; 2]>::new();
    while parser.at(TokenKind::OpenBracket) && !parser.is_lost() {
        let start = parser.token().span;
        sizes.push(Size { length: parser.subscript(), span: parser.since(start) });
    }
    parser.grammar.unit.sizes.add(&sizes)
}
