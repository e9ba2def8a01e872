//! Diagnostics as text for people.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Patch, Renderer, Snippet};

use super::excerpt::printable_line;
use super::{Diagnostic, Fix, FrameKind, Location, Severity};

/// How a [`Diagnostic`] is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// Several lines, with excerpts of the source.
    Human,
    /// The same, with ANSI colours.
    Colored,
    /// One line: `PATH:LINE:COLUMN: error: message`.
    Short,
}

impl Diagnostic {
    /// The diagnostic as text, with no final line end. No control character of the shader's is in it.
    ///
    /// ```
    /// # use shadewright::{Module, Source, Style};
    /// let error = Module::read(&Source::new("a.comp", "#version 450\n#error no\nvoid main() {}")).unwrap_err();
    /// assert!(error.diagnostics()[0].render(Style::Short).starts_with("a.comp:2:"));
    /// assert!(error.diagnostics()[0].render(Style::Human).contains("2 | #error no"));
    /// ```
    pub fn render(&self, style: Style) -> String {
        match style {
            Style::Human => Renderer::plain().render(&self.groups()),
            Style::Colored => Renderer::styled().render(&self.groups()),
            Style::Short => self.one_line(),
        }
    }

    fn one_line(&self) -> String {
        let place = match (&self.location, &self.input) {
            (Some(location), _) => format!("{location}: "),
            (None, Some(input)) => format!("{}: ", printable_line(input)),
            (None, None) => String::new(),
        };
        let advice = self.fix.as_ref().map(|fix| &fix.message).or(self.help.as_ref());
        let advice = advice.map(|advice| format!(" ({})", printable_line(advice))).unwrap_or_default();
        format!("{place}{}: {}{advice}", self.severity, printable_line(&self.message))
    }

    fn groups(&self) -> Vec<Group<'_>> {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut elements = Vec::new();
        if let (None, Some(input)) = (&self.location, &self.input) {
            elements.push(Origin::path(printable_line(input)).into());
        }
        elements.extend(self.excerpts());
        let notes = self.chain_notes().chain(self.notes.iter().map(|note| printable_line(note)));
        elements.extend(notes.map(|note| Level::NOTE.message(note).into()));
        elements.extend(self.help.iter().map(|help| Level::HELP.message(printable_line(help)).into()));
        let main = level.primary_title(printable_line(&self.message)).elements(elements);
        [main].into_iter().chain(self.fix.iter().map(fix_group)).collect()
    }

    /// An excerpt for the mistake, each label and each macro. Places on one line share theirs.
    fn excerpts(&self) -> Vec<Element<'_>> {
        let labels = self.labels.iter().map(|label| (&label.location, printable_line(&label.message)));
        let macros = self.chain.iter().filter_map(|frame| match &frame.kind {
            FrameKind::Macro(name) => Some((&frame.location, format!("in the macro `{}`", printable_line(name)))),
            FrameKind::Inlined(_) if frame.location.excerpt.is_missing => None,
            FrameKind::Inlined(name) => Some((&frame.location, format!("`{}` was inlined here", printable_line(name)))),
            FrameKind::Include => None,
        });
        let marks = (self.location.iter().map(|location| (location, None)))
            .chain(labels.chain(macros).map(|(location, label)| (location, Some(label))));

        let mut excerpts: Vec<(&Location, Vec<_>)> = Vec::new();
        for (location, label) in marks {
            let shows =
                |(host, _): &(&Location, _)| host.file == location.file && host.excerpt.holds(location.range.start);
            let index = excerpts.iter().position(shows).unwrap_or_else(|| {
                excerpts.push((location, Vec::new()));
                excerpts.len() - 1
            });
            let (host, annotations) = &mut excerpts[index];
            let kind = if label.is_none() { AnnotationKind::Primary } else { AnnotationKind::Context };
            annotations.push(kind.span(host.excerpt.place(&location.range)).label(label));
        }
        let elements = |(host, annotations): (&Location, _)| {
            let snippet = snippet(host).annotations(annotations);
            if host.excerpt.is_missing {
                vec![Origin::path(host.to_string()).into()]
            } else if host.excerpt.is_cut_before {
                // The snippet would count its column from the start of the window.
                vec![Origin::path(host.to_string()).into(), snippet.into()]
            } else {
                vec![snippet.path(printable_line(&host.path)).into()]
            }
        };
        excerpts.into_iter().flat_map(elements).collect()
    }

    fn chain_notes(&self) -> impl Iterator<Item = String> {
        self.chain.iter().flat_map(|frame| {
            let step = match &frame.kind {
                FrameKind::Include => Some(format!("included from {}", frame.location)),
                FrameKind::Inlined(name) if frame.location.excerpt.is_missing => {
                    Some(format!("`{}` was inlined at {}", printable_line(name), frame.location))
                }
                _ => None,
            };
            let omitted = frame.omitted_after;
            step.into_iter()
                .chain((omitted > 0).then(|| format!("{omitted} more macros, includes or calls are not shown")))
        })
    }
}

fn snippet<T: Clone>(location: &Location) -> Snippet<'static, T> {
    Snippet::source(location.excerpt.shown()).line_start(location.line as usize)
}

fn fix_group(fix: &Fix) -> Group<'_> {
    let replacement: Vec<String> = fix.replacement.split('\n').map(printable_line).collect();
    let patch = Patch::new(fix.location.excerpt.place(&fix.location.range), replacement.join("\n"));
    Level::HELP.secondary_title(printable_line(&fix.message)).element(snippet(&fix.location).patch(patch))
}
