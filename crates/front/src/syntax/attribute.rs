//! Attributes in square brackets.

use shadewright_base::List;

use super::{Attribute, Grammar, Parser};
use crate::TokenKind;

impl<G: Grammar> Parser<'_, G> {
    /// Parses any number of `[[name, name(arguments)]]` and, where the language has them, of `[name(arguments)]`.
    #[inline]
    pub fn attributes(&mut self) -> List<Attribute> {
        if self.at(TokenKind::OpenBracket) { self.attribute_groups() } else { List::EMPTY }
    }

    fn attribute_groups(&mut self) -> List<Attribute> {
        let mut attributes = Vec::new();
        while self.at(TokenKind::OpenBracket)
            && (G::FREE_ATTRIBUTES || self.peek(1).kind == TokenKind::OpenBracket)
            && !self.is_lost()
        {
            let first = self.advance().span;
            let is_double = self.eat(TokenKind::OpenBracket);
            let opening = self.since(first);
            while let Some(mut name) = self.expect_word("an attribute") {
                let scope = (G::FREE_ATTRIBUTES && self.eat(TokenKind::ColonColon)).then_some(name.symbol);
                if scope.is_some() {
                    name = self.expect_word("an attribute").unwrap_or(name);
                }
                let arguments = if self.at(TokenKind::OpenParen) { self.arguments() } else { List::EMPTY };
                attributes.push(Attribute { scope, name, arguments });
                if !is_double || !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.close(TokenKind::CloseBracket, opening);
            if is_double {
                self.close(TokenKind::CloseBracket, opening);
            }
        }
        self.tree.attributes.add(&attributes)
    }
}
