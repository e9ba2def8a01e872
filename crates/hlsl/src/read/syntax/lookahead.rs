//! Looking ahead, to tell declarations from expressions, casts from parentheses and templates from comparisons.

use shadewright_front::TokenKind::{self, *};

use super::{Parser, Role, word_at};
use crate::read::words::{Keyword, Modifiers, Word};

/// How many tokens a list of template arguments or of array sizes is followed for, so that looking costs little.
const SIGHT: usize = 1024;

fn role(parser: &mut Parser<'_, '_>, ahead: usize, is_qualified: bool) -> Role {
    let (Some(word), Some(symbol)) = (word_at(parser, ahead), parser.peek(ahead).symbol) else { return Role::empty() };
    if let Some(&role) = parser.grammar.roles.find(symbol).filter(|_| !is_qualified) {
        return role;
    }
    parser.grammar.past_roles[symbol]
        | match word {
            Word::Type(ty) if ty.takes_arguments() => Role::all(),
            Word::Type(_) => Role::TYPE,
            _ => Role::empty(),
        }
}

/// Where the list that opens with the `<` so far ahead has ended.
fn after_angles(parser: &Parser<'_, '_>, opening: usize) -> Option<usize> {
    let (mut angles, mut brackets) = (0, 0);
    for ahead in opening..opening + SIGHT {
        match parser.peek(ahead).kind {
            OpenParen | OpenBracket => brackets += 1,
            CloseParen | CloseBracket if brackets > 0 => brackets -= 1,
            CloseParen | CloseBracket | Semicolon | OpenBrace | CloseBrace | End => return None,
            _ if brackets > 0 => {}
            Less => angles += 1,
            Greater if angles == 1 => return Some(ahead + 1),
            // The other half closes an enclosing list.
            ShiftRight if angles == 1 => return Some(ahead),
            ShiftRight if angles == 2 => return Some(ahead + 1),
            Greater => angles -= 1,
            ShiftRight => angles -= 2,
            _ => {}
        }
    }
    None
}

fn is_builtin_template(name: &str) -> bool {
    matches!(name, "RawBufferLoad" | "RawBufferStore" | "static_pointer_cast" | "reinterpret_pointer_cast")
}

/// Whether the name so far ahead is a template's, and has its arguments.
#[inline]
pub(super) fn has_arguments(parser: &mut Parser<'_, '_>, ahead: usize, is_qualified: bool) -> bool {
    parser.peek(ahead + 1).kind == Less
        && (role(parser, ahead, is_qualified).contains(Role::TEMPLATE)
            || is_builtin_template(parser.peek(ahead).text(parser.names)))
        && after_angles(parser, ahead + 1).is_some()
}

/// Whether a method with template arguments is called here, after a `.`.
#[inline]
pub(super) fn is_member_template(parser: &mut Parser<'_, '_>) -> bool {
    parser.peek(1).kind == Less
        && (role(parser, 0, true).contains(Role::TEMPLATE) || matches!(super::text(parser), "Load" | "Store"))
        && after_angles(parser, 1).is_some_and(|end| matches!(parser.peek(end).kind, OpenParen | ColonColon))
}

/// The modifier so far ahead. A word that is also a good name is one only before a type and a name.
#[inline]
pub(super) fn modifier(parser: &mut Parser<'_, '_>, ahead: usize) -> Option<Modifiers> {
    let Word::Modifier(modifier) = word_at(parser, ahead)? else { return None };
    let is_before_type = || {
        parser.peek(ahead + 1).kind == Identifier
            && matches!(parser.peek(ahead + 2).kind, Identifier | Less | ColonColon)
    };
    (modifier.is_reserved() || is_before_type()).then_some(modifier)
}

/// If what is so far ahead has the form of a type: where it ends, and whether it is known to be one.
fn after_type(parser: &mut Parser<'_, '_>, mut ahead: usize) -> Option<(usize, bool)> {
    let start = ahead;
    while ahead < start + SIGHT
        && (modifier(parser, ahead).is_some()
            || matches!(
                word_at(parser, ahead),
                Some(Word::Keyword(Keyword::Struct | Keyword::Enum | Keyword::Typename))
            ))
    {
        ahead += 1;
    }
    let is_marked = ahead > start;
    let mut is_qualified = parser.peek(ahead).kind == ColonColon;
    if is_qualified {
        ahead += 1;
    }
    while ahead < start + SIGHT {
        let is_template = word_at(parser, ahead) == Some(Word::Keyword(Keyword::Template));
        if is_template {
            ahead += 1;
        }
        if matches!(word_at(parser, ahead), None | Some(Word::Keyword(_) | Word::Control(_))) {
            return is_marked.then_some((ahead, true));
        }
        let is_type = role(parser, ahead, is_qualified).contains(Role::TYPE);
        let has_arguments = is_template || has_arguments(parser, ahead, is_qualified);
        ahead = if has_arguments { after_angles(parser, ahead + 1)? } else { ahead + 1 };
        if parser.peek(ahead).kind != ColonColon {
            return Some((ahead, is_marked || is_type));
        }
        (ahead, is_qualified) = (ahead + 1, true);
    }
    None
}

/// As [`after_type`], with any `const` and array sizes that follow.
fn after_unnamed_type(parser: &mut Parser<'_, '_>, start: usize) -> Option<(usize, bool)> {
    let (mut ahead, is_type) = after_type(parser, start)?;
    if modifier(parser, ahead).is_some() {
        ahead += 1;
    }
    let mut open = 0;
    while is_type && (open > 0 || parser.peek(ahead).kind == OpenBracket) && ahead < start + SIGHT {
        match parser.peek(ahead).kind {
            OpenBracket => open += 1,
            CloseBracket => open -= 1,
            _ => {}
        }
        ahead += 1;
    }
    Some((ahead, is_type))
}

/// Whether a type stands so far ahead as a whole argument.
pub(super) fn is_type_alone(parser: &mut Parser<'_, '_>, ahead: usize) -> bool {
    let ends = |kind: TokenKind| matches!(kind, Comma | Greater | ShiftRight | CloseParen);
    after_unnamed_type(parser, ahead).is_some_and(|(end, is_type)| is_type && ends(parser.peek(end).kind))
}

pub(super) fn is_cast(parser: &mut Parser<'_, '_>) -> bool {
    let Some((end, is_type)) = after_unnamed_type(parser, 1) else { return false };
    let is_operand_next = matches!(parser.peek(end + 1).kind, Number | Not | Tilde)
        || matches!(word_at(parser, end + 1), Some(Word::Identifier));
    parser.peek(end).kind == CloseParen && (is_type || is_operand_next)
}

#[inline]
pub(super) fn is_declaration(parser: &mut Parser<'_, '_>) -> bool {
    use Keyword::{Enum, Reserved, StaticAssert, Struct, Typedef, Using};
    match word_at(parser, 0) {
        Some(Word::Keyword(Struct | Enum | Typedef | Using | StaticAssert)) => true,
        Some(Word::Keyword(Reserved)) => false,
        Some(Word::Modifier(modifier)) if modifier.is_reserved() => true,
        None if !parser.at(ColonColon) => false,
        _ => after_type(parser, 0).is_some_and(|(end, is_type)| {
            parser.peek(end).kind == Identifier || is_type && parser.peek(end).kind == Semicolon
        }),
    }
}
