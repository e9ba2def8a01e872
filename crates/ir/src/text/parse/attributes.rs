//! Reads attributes into the fields that [`crate::text::attributes`] lists.

use shadewright_base::{FileId, Id, Span, limits};

use super::{Parsed, Parser};
use crate::text::attributes::{self, Field, Fields, LineMark};
use crate::text::lexer::{Kind, Token};
use crate::{FeedbackStride, Hint};

impl Parser<'_> {
    /// A list in square brackets, if there is one.
    pub(super) fn attributes(&mut self, fields: Fields<'_>) -> Parsed {
        if self.eat(b'[') { self.fields_until(b']', fields) } else { Ok(()) }
    }

    pub(super) fn fields_until(&mut self, close: u8, mut fields: Fields<'_>) -> Parsed {
        let mut seen = 0u64;
        self.list_until(close, |parser| {
            let token = parser.take(Kind::Word, "an attribute")?;
            let word = parser.spelling(token);
            let found = fields.iter_mut().position(|(key, field)| match field {
                Field::Words(words) if key.is_empty() => words.add(word),
                Field::Hints(_) => Hint::from_name(word).is_some(),
                _ => *key == word,
            });
            let Some(position) = found else { return parser.unknown_attribute(token, &fields) };
            let (key, field) = &mut fields[position];
            match field {
                Field::Words(_) if key.is_empty() => Ok(()),
                Field::Hints(hints) => Hint::from_name(word).into_iter().try_for_each(|hint| {
                    let count = if hint.has_count() { parser.expect(b'=').and_then(|()| parser.count())? } else { 0 };
                    hints.push((hint, count));
                    Ok(())
                }),
                _ if seen & 1 << position != 0 => parser.fail(parser.span(token), format!("`{word}` is given twice")),
                _ => {
                    seen |= 1 << position;
                    parser.field(key, field)
                }
            }
        })
    }

    fn unknown_attribute(&mut self, token: Token, fields: &Fields<'_>) -> Parsed {
        let known = fields.iter().flat_map(|(key, field)| match field {
            Field::Words(words) if key.is_empty() => words.possible(),
            Field::Hints(_) => Hint::ALL.iter().map(|hint| hint.name()).collect(),
            _ => vec![*key],
        });
        let known: Vec<String> = known.map(str::to_ascii_lowercase).collect();
        self.unknown(token, "an attribute that can stand here", known.iter().map(String::as_str))
    }

    /// What follows a key.
    fn field(&mut self, key: &str, field: &mut Field<'_>) -> Parsed {
        if !matches!(field, Field::Switch(_)) {
            self.expect(b'=')?;
        }
        let first = self.peek();
        match field {
            Field::Words(words) => {
                _ = words.add(self.keyword(&format!("a kind of {key}"), &words.possible(), |it| it)?)
            }
            Field::Switch(is_on) => **is_on = true,
            Field::Number(number) => **number = Some(self.count()?),
            Field::Count(count) => **count = self.count()?,
            Field::Layout(layout) => **layout = Some(self.layout_label()?),
            Field::Size(size) => match self.tuple(Self::value)?.try_into() {
                Ok(values) => **size = Some(values),
                Err(_) => return self.fail(self.span(self.since(first)), "expected three values"),
            },
            Field::Globals(globals) => **globals = self.tuple(Self::global_label)?,
            Field::Strides(strides) => **strides = self.tuple(Self::feedback_stride)?,
            Field::Lines(marks) => **marks = self.tuple(Self::line_mark)?,
            Field::Span(span) => **span = self.place()?,
            Field::Text(symbol) => {
                let text = self.string()?;
                **symbol = Some(self.module.names.intern(&text));
            }
            Field::Hints(_) => {}
        }
        Ok(())
    }

    /// Two numbers with a colon between them.
    fn counts(&mut self) -> Parsed<(u32, u32)> {
        let first = self.count()?;
        self.expect(b':')?;
        Ok((first, self.count()?))
    }

    fn feedback_stride(&mut self) -> Parsed<FeedbackStride> {
        let (first, (buffer, stride)) = (self.peek(), self.counts()?);
        let mut span = self.span(self.since(first));
        self.attributes([attributes::at(&mut span)].into_iter().collect())?;
        Ok(FeedbackStride { buffer, stride, span })
    }

    fn line_mark(&mut self) -> Parsed<LineMark> {
        let (offset, line) = self.counts()?;
        let path = (self.peek().kind == Kind::String).then(|| self.string()).transpose()?;
        Ok(LineMark { offset, line, path })
    }

    /// A range, and the functions and calls that it was inlined through.
    fn place(&mut self) -> Parsed<Span> {
        let (mut inner, mut outermost) = (Vec::new(), self.range()?);
        while self.eat_word("in") {
            if inner.len() == limits::INLINED_FRAMES {
                let message = format!("code is inlined through at most {} calls", limits::INLINED_FRAMES);
                return self.fail(self.span(self.peek()), message);
            }
            let (function, call) = (self.string()?, self.range()?);
            inner.push((std::mem::replace(&mut outermost, call), self.module.names.intern(&function)));
        }
        Ok(inner
            .into_iter()
            .rev()
            .fold(outermost, |call, (code, function)| self.module.sources.inline(code, function, call)))
    }

    fn range(&mut self) -> Parsed<Span> {
        if self.eat_word("none") {
            return Ok(Span::NONE);
        }
        let (first, number) = (self.peek(), self.count()? as usize);
        self.expect(b':')?;
        let (start, end) = self.counts()?;
        match self.module.sources.files.get(FileId::from_index(number)).filter(|_| number < self.carried_sources()) {
            Some(file) if file.text.get(start as usize..end as usize).is_some() => {
                Ok(Span::new(file.start + start, file.start + end))
            }
            Some(_) => self.fail(self.span(self.since(first)), "this is no range of characters in that source"),
            None => self.fail(self.span(first), format!("there is no source {number}")),
        }
    }
}
