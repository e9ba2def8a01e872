//! The keys that are options. Each stands for the flag of its name, and is checked by that flag's own parser.

use std::collections::HashSet;
use std::error::Error;
use std::ops::Range;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, ArgMatches, Command};
use shadewright_options::{HostLanguage, host_flags, reading_flags, switch, writing_flags};

use super::document::{self, Document, Entry, Node};

/// The options of one table, or of several laid over one another. Each is what it sets, and its flag unless it is off.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings(Vec<(String, Option<String>)>);

impl Settings {
    /// These, but for what `later` sets again.
    pub(super) fn then(&self, later: &Self) -> Self {
        let again: HashSet<&String> = later.0.iter().map(|(what, _)| what).collect();
        let kept = self.0.iter().filter(|(what, _)| !again.contains(what));
        Self(kept.chain(&later.0).cloned().collect())
    }

    fn flags(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|(_, flag)| flag.as_ref())
    }

    /// The flags that every subcommand takes, and those for host structs.
    pub(super) fn for_commands(&self) -> (Vec<String>, Vec<String>) {
        let flags = self.flags().filter(|flag| *flag != "--reflection" && !flag.starts_with("--host="));
        flags.cloned().partition(|flag| flag != "--bytemuck" && !flag.starts_with("--prefix="))
    }
}

pub(super) struct Grammar(Command);

fn key_of(flag: &Arg) -> &str {
    match flag.get_id().as_str() {
        "warnings" => "warnings-as-errors",
        id => id,
    }
}

impl Grammar {
    pub(super) fn new() -> Self {
        let command = Command::new("project").no_binary_name(true).disable_help_flag(true);
        let reflection = switch("reflection", "Also write a shader's reflection");
        Self(host_flags(writing_flags(reading_flags(command))).args([HostLanguage::flag(), reflection]))
    }

    /// Reads the options among a table's entries. It may also have the keys that are its `own`.
    pub(super) fn settings(
        &mut self,
        entries: &[Entry<'_, '_>],
        own: &[&str],
        document: &mut Document<'_>,
    ) -> Settings {
        let mut settings = Settings::default();
        for entry in entries.iter().filter(|entry| !own.contains(&entry.key)) {
            let flag = self.0.get_arguments().find(|flag| key_of(flag) == entry.key).cloned();
            let known = self.0.get_arguments().map(key_of).chain(own.iter().copied());
            if let Some(flag) = flag.or_else(|| document.unknown(entry.span.clone(), "key", entry.key, known)) {
                settings.0.extend(self.read(&flag, entry.value, document).into_iter().flatten());
            }
        }
        settings
    }

    fn read(
        &mut self,
        flag: &Arg,
        node: &Node<'_>,
        document: &mut Document<'_>,
    ) -> Vec<Option<(String, Option<String>)>> {
        let key = key_of(flag);
        let start =
            flag.get_long().map_or_else(|| format!("-{}", flag.get_short().unwrap_or('-')), |long| format!("--{long}"));
        match (key, flag.get_action()) {
            ("defines" | "overrides", _) => {
                let entries = document.table(node);
                let assignment = |entry: Entry<'_, '_>| {
                    let (name, value) = (document.name(&entry)?, document.value(entry.value)?);
                    let flag = if key == "defines" {
                        value.body().map(|body| format!("-D{name}={body}"))
                    } else {
                        Some(format!("{start}={name}={}", value.text()))
                    };
                    Some((format!("{key}.{name}"), flag))
                };
                entries.into_iter().map(assignment).collect()
            }
            ("warnings-as-errors", _) => {
                vec![document.boolean(node).map(|on| (key.into(), on.then(|| "-Werror".into())))]
            }
            (_, ArgAction::SetTrue) => vec![document.boolean(node).map(|on| (key.into(), on.then_some(start)))],
            (_, action) => {
                let is_repeatable = matches!(action, ArgAction::Append);
                let setting = |node: &Node<'_>| {
                    let flag = format!("{start}={}", document.word(node)?);
                    self.parse(&Settings(vec![(String::new(), Some(flag.clone()))]), node.span(), document)?;
                    Some((if is_repeatable { flag.clone() } else { key.into() }, Some(flag)))
                };
                if is_repeatable { document::list(node) } else { vec![node] }.into_iter().map(setting).collect()
            }
        }
    }

    /// Parses settings as flags. What is wrong with them is reported at `span`.
    pub(super) fn parse(
        &mut self,
        settings: &Settings,
        span: Range<usize>,
        document: &mut Document<'_>,
    ) -> Option<ArgMatches> {
        let error = match self.0.try_get_matches_from_mut(settings.flags()) {
            Ok(matches) => return Some(matches),
            Err(error) => error,
        };
        let key = |kind| error.get(kind).map(|flag| flag.to_string().trim_start_matches('-').to_owned());
        match (error.get(ContextKind::ValidValue), error.source(), key(ContextKind::PriorArg)) {
            (Some(ContextValue::Strings(words)), ..) if !words.is_empty() => {
                document.advise(
                    span,
                    "this is not a value of that key",
                    format!("its values are {}", words.join(", ")),
                );
            }
            (_, Some(cause), _) => document.advise(span, "this is not a value of that key", cause.to_string()),
            (.., Some(first)) => {
                document.error(
                    span,
                    format!(
                        "this has both `{}` and `{first}`, which exclude each other",
                        key(ContextKind::InvalidArg).unwrap_or_default()
                    ),
                );
            }
            _ => document.error(span, "this is not a value of that key"),
        }
        None
    }
}
