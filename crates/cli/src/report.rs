//! All that goes to standard error: diagnostics and the progress bar.

use std::cell::OnceCell;
use std::env;
use std::io::{self, IsTerminal, Write};
use std::panic::PanicHookInfo;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use shadewright::{Diagnostic, Style};
use shadewright_options::value;

use crate::json;
use crate::outcome::{Outcome, Status};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Human,
    Short,
    Json,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Default)]
pub(crate) struct Reporter {
    format: Format,
    color: Color,
    is_colored: OnceCell<bool>,
    bar: Option<ProgressBar>,
    /// The worst that has been reported.
    pub(crate) status: Status,
}

impl Reporter {
    pub(crate) fn new(matches: &ArgMatches) -> Self {
        let (format, color) = (value(matches, "message-format"), value(matches, "color"));
        Self { format: format.unwrap_or_default(), color: color.unwrap_or_default(), ..Self::default() }
    }

    /// Starts a progress bar, if a person is watching.
    pub(crate) fn start_progress(&mut self, inputs: usize) {
        if self.format != Format::Json && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} shaders").expect("the template is valid");
            self.bar = Some(ProgressBar::new(inputs as u64).with_style(style.progress_chars("=> ")));
        }
    }

    pub(crate) fn advance(&self) {
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    pub(crate) fn end_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub(crate) fn report(&mut self, outcome: &Outcome) {
        self.status = self.status.max(outcome.status);
        if outcome.diagnostics.is_empty() {
            return;
        }
        let text: String = outcome.diagnostics.iter().map(|diagnostic| self.render(diagnostic)).collect();
        match &self.bar {
            Some(bar) => bar.suspend(|| say(&text)),
            None => say(&text),
        }
    }

    /// Tells a person how things stand. Programs that read JSON go by the exit status.
    pub(crate) fn tell(&self, news: &str) {
        if self.format != Format::Json {
            say(&format!("{news}\n"));
        }
    }

    /// Runs a subcommand that has the flags for messages, and gives its status.
    pub(crate) fn run(matches: &ArgMatches, subcommand: fn(&ArgMatches, &mut Self) -> Result<(), Outcome>) -> Status {
        let mut reporter = Self::new(matches);
        let result = subcommand(matches, &mut reporter);
        reporter.finish(result)
    }

    /// Reports how the run's last step ended, and gives the run's status.
    pub(crate) fn finish(mut self, result: Result<(), Outcome>) -> Status {
        if let Err(outcome) = result {
            self.report(&outcome);
        }
        self.status
    }

    fn render(&self, diagnostic: &Diagnostic) -> String {
        match self.format {
            Format::Human if self.is_colored() => diagnostic.render(Style::Colored) + "\n\n",
            Format::Human => diagnostic.render(Style::Human) + "\n\n",
            Format::Short => diagnostic.render(Style::Short) + "\n",
            Format::Json => json::line(diagnostic) + "\n",
        }
    }

    fn is_colored(&self) -> bool {
        *self.is_colored.get_or_init(|| match self.color {
            Color::Always => true,
            Color::Never => false,
            Color::Auto => {
                env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && env::var_os("TERM").is_none_or(|term| term != "dumb")
                    && io::stderr().is_terminal()
            }
        })
    }
}

/// The panic hook.
pub(crate) fn internal_error(info: &PanicHookInfo<'_>) {
    let place = info.location().map(|place| format!(" at {place}")).unwrap_or_default();
    let message = format!("internal fault{place}: {}", info.payload_as_str().unwrap_or("no message"));
    say(&format!("{}\n", Diagnostic::error(message)));
}

/// If standard error is closed, the exit status is all that is left to tell.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
