//! What is being typed at the cursor, going by the tokens before it.

use std::ops::Range;

use shadewright::{Language, Stage};
use shadewright_base::index::{CURSOR, Offer, WordKind};

use super::{Line, Manner, Place, TokenKind, Tokens, Unit};
use crate::workspace::Buffers;

/// How many tokens are searched for the start of the statement or call.
const SIGHT: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Context {
    /// In a comment, a string or a number.
    Nothing,
    /// With the path so far.
    Include(String),
    Directive,
    Macro,
    /// After a `.`.
    Member,
    /// After the `.` in HLSL's `packoffset(c0.`.
    Component,
    /// After a `::`.
    Qualified,
    /// One of the language's own words, whose start is typed already.
    Word(WordKind, &'static str),
    /// Any name in scope, and perhaps words that mean something only in some lists.
    Name {
        has_qualifiers: bool,
    },
}

/// The call whose arguments the cursor is in.
pub(crate) struct Call {
    /// The token of its name.
    pub(crate) callee: usize,
    pub(crate) argument: usize,
}

impl Tokens {
    /// The range that a completion replaces, and what can stand there.
    pub(crate) fn context(&self, offset: u32, text: &str) -> (Range<u32>, Context) {
        let word = self.word_at(offset);
        let range = word.map_or(offset..offset, |at| self[at].range());
        let at = word.unwrap_or_else(|| self.before(offset));
        let last = at.checked_sub(1).map(|last| self[last]);
        let is_inside = |comment: &Range<u32>| {
            comment.start < offset
                && (offset < comment.end || offset == comment.end && !text[..offset as usize].ends_with("*/"))
        };
        let is_on_line = last
            .is_some_and(|last| !text[last.end.min(range.start) as usize..range.start as usize].contains(['\n', '\r']));
        let line =
            word.map(|at| self[at].line).or(last.filter(|_| is_on_line).map(|last| last.line)).unwrap_or(Line::Code);
        let context = match last.filter(|last| word.is_none() && offset <= last.end).map(|last| (last.kind, last.start))
        {
            _ if self.comments.iter().any(is_inside) => Context::Nothing,
            Some((TokenKind::String, start)) if line == Line::Include => {
                match &text[start as usize + 1..offset as usize] {
                    path if path.ends_with(['"', '>']) => Context::Nothing,
                    path => Context::Include(path.into()),
                }
            }
            Some((TokenKind::String | TokenKind::Number, _)) => Context::Nothing,
            Some((TokenKind::Directive, _)) => Context::Directive,
            _ => match line {
                Line::Condition => Context::Macro,
                Line::Code | Line::Define => self.code_context(at),
                _ if self.spelling(at.wrapping_sub(1)).ends_with("extension") => Context::Word(WordKind::Extension, ""),
                _ => Context::Nothing,
            },
        };
        (range, context)
    }

    /// Of a word at the token `at`.
    fn code_context(&self, at: usize) -> Context {
        let back = |steps: usize| self.spelling(at.wrapping_sub(steps));
        let list = self.enclosing(at, "(").map_or("", |(opening, _)| self.spelling(opening.wrapping_sub(1)));
        let statement = || {
            (at.saturating_sub(SIGHT)..at)
                .rev()
                .take_while(|&it| !self[it].is_any_of(";{}"))
                .map(|it| self.spelling(it))
        };
        let starts_attribute = |steps| back(steps) == "[" && (at == steps || self.starts_item(at - steps));
        let words = |kind| Context::Word(kind, "");
        match (self.language, back(1)) {
            (Language::Ir, _) => Context::Name { has_qualifiers: false },
            (Language::Hlsl, ".") if list == "packoffset" => Context::Component,
            (_, ".") => Context::Member,
            (Language::Wgsl, "@") => words(WordKind::Attribute),
            (Language::Wgsl, "(") if list == "builtin" => words(WordKind::BuiltinValue),
            (Language::Wgsl, "(" | ",") if list == "interpolate" => words(WordKind::Qualifier),
            (Language::Wgsl, _) if statement().any(|word| word == "enable") => words(WordKind::Extension),
            (Language::Wgsl, last) => {
                Context::Name { has_qualifiers: matches!(last, "<" | ",") && statement().any(|it| it == "<") }
            }
            (Language::Glsl, "(" | ",") if list == "layout" => words(WordKind::Qualifier),
            (Language::Glsl, "[") if back(2) == "[" => words(WordKind::Attribute),
            (Language::Hlsl, "[") if starts_attribute(1) => words(WordKind::Attribute),
            (Language::Hlsl, ":") if back(2) == ":" && back(3) == "vk" && starts_attribute(4) => {
                Context::Word(WordKind::Attribute, "vk::")
            }
            (Language::Hlsl, ":") if back(2) == ":" => Context::Qualified,
            (Language::Hlsl, ":")
                if !statement().any(|it| matches!(it, "?" | "case" | "default" | "struct" | "class" | "enum")) =>
            {
                words(WordKind::Semantic)
            }
            (language, last) => {
                Context::Name { has_qualifiers: language == Language::Hlsl && matches!(last, "(" | "," | "in" | "out") }
            }
        }
    }

    /// Whether a `[` stands where a declaration or statement can start, and so is no subscript.
    fn starts_item(&self, at: usize) -> bool {
        let before = self[at - 1];
        before.line != self[at].line
            || before.is_any_of(";{}[(,")
            || before.is_any_of("])") && before.end < self[at].start
    }

    /// The innermost bracket of a kind that is open at a token, in the same statement, and how many commas follow it.
    fn enclosing(&self, at: usize, kind: &str) -> Option<(usize, usize)> {
        let (mut depth, mut commas) = (0, 0);
        for before in (at.saturating_sub(SIGHT)..at).rev().take_while(|&it| !self[it].is_any_of(";{}")) {
            match self[before] {
                token if token.is_any_of(")]") => depth += 1,
                token if token.is_any_of("([") && depth > 0 => depth -= 1,
                token if token.is_any_of(kind) => return Some((before, commas)),
                token if token.is_any_of("([") => commas = 0,
                token if token.is_any_of(",") && depth == 0 => commas += 1,
                _ => {}
            }
        }
        None
    }

    /// The stage that the attributes of the function around an offset name, as `@vertex` and `[shader("pixel")]` do.
    pub(crate) fn marked_stage(&self, offset: u32) -> Option<Stage> {
        let (mut depth, mut stage) = (0, None);
        for (at, token) in self[..self.before(offset)].iter().enumerate().filter(|(_, it)| it.line == Line::Code) {
            depth = 0.max(depth + i32::from(token.is_any_of("{")) - i32::from(token.is_any_of("}")));
            stage = match (self.language, self.spelling(at)) {
                (_, "}" | ";") if depth == 0 => None,
                (Language::Wgsl, name @ ("vertex" | "fragment" | "compute")) if self.follows(at, "@") => {
                    Stage::from_name(name)
                }
                (Language::Hlsl, "shader") if self.follows(at, "[") && self.spelling(at + 1) == "(" => {
                    Stage::from_name(self.spelling(at + 2).trim_matches('"'))
                }
                _ => stage,
            };
        }
        stage
    }

    /// The calls around an offset, innermost first.
    pub(crate) fn calls(&self, offset: u32) -> impl Iterator<Item = Call> {
        let lists = std::iter::successors(self.enclosing(self.before(offset), "("), |&(opening, _)| {
            self.enclosing(opening, "(")
        });
        lists.filter_map(|(opening, argument)| {
            let mut callee = opening.checked_sub(1)?;
            if self[callee].is_any_of(">") {
                callee = (callee.saturating_sub(16)..callee).rfind(|&at| self[at].is_any_of("<"))?.checked_sub(1)?;
            }
            (self[callee].kind == TokenKind::Word).then_some(Call { callee, argument })
        })
    }
}

impl Unit {
    /// Reads the shader again with the cursor's name in place of some text.
    pub(crate) fn with_cursor(&self, place: Place, buffers: &Buffers) -> Unit {
        let (file, mut buffers) = (&self.files[place.file], buffers.clone());
        buffers.set(file.key.clone(), file.text.edited([(place.range(), format!("{CURSOR} ").as_str())]));
        Unit::read(self.recipe.clone(), &buffers, Manner::FORGIVING)
    }

    /// What the reader says could stand at a place.
    pub(crate) fn offers(&self, place: Place, buffers: &Buffers) -> Vec<Offer> {
        self.with_cursor(place, buffers).index.offers
    }
}
