//! Attributes, directives, and the diagnostic filters that both can set.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, List, Span, Symbol, closest};
use smallvec::SmallVec;

use super::Parser;
use super::lexer::Kind;
use super::tree::{Attribute, AttributeKind, ExprId, ExprKind, Level, Name};
use crate::language::{Extensions, Keyword, LanguageExtension};

/// The rules that the filters of one range have named, by the one or two parts of their names.
pub(super) type Rules = FxHashMap<(Symbol, Option<Symbol>), (Level, Span)>;

impl Parser<'_> {
    /// Filters among them are in force from here on, so the caller restores `self.filters`.
    #[inline]
    pub(super) fn attributes(&mut self) -> Option<List<Attribute>> {
        if self.token.kind == Kind::At { self.attribute_list() } else { Some(List::EMPTY) }
    }

    fn attribute_list(&mut self) -> Option<List<Attribute>> {
        let (mut list, mut rules) = (SmallVec::<[Attribute; 4]>::new(), Rules::default());
        while self.token.kind == Kind::At {
            let attribute = self.attribute(&mut rules)?;
            match list.iter().find(|earlier| earlier.kind == attribute.kind) {
                None => list.push(attribute),
                Some(_) if attribute.kind == AttributeKind::Diagnostic => {}
                Some(earlier) => {
                    let error = Diagnostic::error(attribute.span, format!("`@{}` is given twice", earlier.kind.name()));
                    self.diagnostics.push(error.label(earlier.span, "first given here"));
                }
            }
        }
        Some(self.tree.attributes.add(&list))
    }

    /// Before a statement or its body, where only filters can stand.
    #[inline]
    pub(super) fn filter_attributes(&mut self) -> Option<()> {
        let list = self.attributes()?;
        for other in self.tree.attributes[list].iter().filter(|it| it.kind != AttributeKind::Diagnostic) {
            self.diagnostics.error(other.span, format!("`@{}` does not apply to a statement", other.kind.name()));
        }
        Some(())
    }

    fn attribute(&mut self, rules: &mut Rules) -> Option<Attribute> {
        use AttributeKind::*;
        let start = self.advance().span;
        let kind = self.attribute_name()?;
        let (least, most) = match kind {
            Compute | Fragment | Vertex | Invariant | MustUse | Diagnostic => (0, 0),
            Builtin | Interpolate => (1, 2),
            WorkgroupSize => (1, 3),
            _ => (1, 1),
        };
        let arguments = match kind {
            Diagnostic => self.filter(rules, false).map(|()| List::EMPTY)?,
            _ if most == 0 && self.token.kind == Kind::OpenParen => {
                return self.error(self.token.span, format!("`@{}` takes no parentheses", kind.name()));
            }
            _ if most == 0 => List::EMPTY,
            Builtin | Interpolate => self.words()?,
            _ => self.expect(Kind::OpenParen).and_then(|()| self.expressions(Kind::CloseParen))?,
        };
        let span = start.to(self.last());
        if !(least..=most).contains(&arguments.len()) {
            let count = if most == 1 { "one argument".into() } else { format!("{least} to {most} arguments") };
            return self.error(span, format!("`@{}` takes {count}", kind.name()));
        }
        Some(Attribute { kind, span, arguments })
    }

    fn attribute_name(&mut self) -> Option<AttributeKind> {
        if !matches!(self.token.kind, Kind::Name | Kind::Reserved | Kind::Keyword(_)) {
            return self.expected("the name of an attribute");
        }
        let token = self.advance();
        let word = &self.names[token.symbol];
        AttributeKind::from_name(word).or_else(|| {
            let error = match word {
                "const" => Diagnostic::error(token.span, "only built-in functions can be `@const`"),
                _ => Diagnostic::error(token.span, format!("there is no attribute `@{word}`"))
                    .did_you_mean(closest(word, AttributeKind::ALL.iter().map(|kind| kind.name()))),
            };
            self.diagnostics.push(error);
            None
        })
    }

    fn words(&mut self) -> Option<List<ExprId>> {
        self.expect(Kind::OpenParen)?;
        let mark = self.exprs.len();
        self.separated(Kind::CloseParen, |parser| {
            let Name { symbol, span } = parser.name()?;
            let word = parser.add_expr(ExprKind::Word(symbol), span);
            parser.exprs.push(word);
            Some(())
        })?;
        Some(self.tree.expr_lists.add_tail(&mut self.exprs, mark))
    }

    /// `(severity, rule)`. Only directives may repeat one another.
    fn filter(&mut self, rules: &mut Rules, may_repeat: bool) -> Option<()> {
        self.expect(Kind::OpenParen)?;
        let level = Some(self.token).filter(|token| token.kind == Kind::Name);
        let Some(level) = level.and_then(|token| Level::from_name(&self.names[token.symbol])) else {
            return self.expected("`error`, `warning`, `info` or `off`");
        };
        self.advance();
        self.expect(Kind::Comma)?;
        let first = self.name()?;
        let second = if self.eat(Kind::Dot) { Some(self.name()?.symbol) } else { None };
        let span = first.span.to(self.last());
        self.eat(Kind::Comma);
        self.expect(Kind::CloseParen)?;
        let earlier = rules.insert((first.symbol, second), (level, span));
        if let Some((_, earlier)) = earlier.filter(|&(other, _)| other != level || !may_repeat) {
            self.diagnostics
                .push(Diagnostic::error(span, "this rule has a filter already").label(earlier, "given here"));
        }
        const KNOWN: [&str; 2] = ["derivative_uniformity", "subgroup_uniformity"];
        match &self.names[first.symbol] {
            // A rule in two parts is some other compiler's.
            _ if second.is_some() => {}
            word if word == KNOWN[0] => self.filters.derivative = level,
            word if word == KNOWN[1] => self.filters.subgroup = level,
            word => {
                let warning = Diagnostic::warning(span, format!("there is no diagnostic rule `{word}`"));
                self.diagnostics.push(warning.did_you_mean(closest(word, KNOWN)));
            }
        }
        Some(())
    }

    /// What follows the keyword of a directive.
    pub(super) fn directive(&mut self, keyword: Keyword, rules: &mut Rules) -> Option<()> {
        if keyword == Keyword::Diagnostic {
            self.filter(rules, true)?;
            return self.expect(Kind::Semicolon);
        }
        if self.token.kind == Kind::Semicolon {
            return self.expected("the name of an extension");
        }
        self.separated(Kind::Semicolon, |parser| parser.name().map(|name| parser.extension(keyword, name)))
    }

    fn extension(&mut self, keyword: Keyword, Name { symbol, span }: Name) {
        let word = &self.names[symbol];
        let error = match (keyword, Extensions::named(word), LanguageExtension::from_name(word).is_some()) {
            (Keyword::Enable, Some(extension), _) => return self.tree.extensions |= extension,
            (Keyword::Requires, _, true) => return,
            (_, Some(_), _) => Diagnostic::error(span, format!("`{word}` is named by `enable`, not `requires`")),
            (_, _, true) => Diagnostic::error(span, format!("`{word}` is named by `requires`, not `enable`")),
            _ => Diagnostic::error(span, format!("there is no extension `{word}`"))
                .did_you_mean(closest(word, Extensions::all().iter().map(Extensions::word))),
        };
        self.diagnostics.push(error);
    }
}
