//! Reads a project file. Every mistake is reported at its line.

mod document;
mod matrix;
mod settings;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use shadewright::{Diagnostic, Language};
use shadewright_base::CompactSort;
use shadewright_options::{self as options, HostLanguage, Reading, StageFile, library_path, value};
use toml::de::DeTable;

use self::document::{Document, Entry, Node};
use self::settings::{Grammar, Settings};
use crate::{Project, Unit};

/// The version of the format that this release reads.
const VERSION: &str = "1";

/// What the output folder has beside a folder for each target.
const TAKEN_NAMES: [&str; 3] = ["store", "manifest.json", "build.ninja"];

pub(crate) fn parse(file: &Path, text: &str) -> Result<Project, Vec<Diagnostic>> {
    let path = library_path(file);
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut document = Document { path: &path, text, errors: Vec::new() };
    if let Some(error) = errors.first() {
        document.error(error.span().unwrap_or_default(), error.message().trim().replace('\n', "; "));
        return Err(document.errors);
    }
    let mut reader = Reader { document, grammar: Grammar::new(), names: HashSet::new() };
    let project = reader.project(file, &document::entries(table.get_ref()));
    let mut errors = reader.document.errors;
    errors.compact_sort_by_key(|error| error.location.as_ref().map(|it| it.range.start));
    errors.dedup();
    project.filter(|_| errors.is_empty()).ok_or(errors)
}

struct Reader<'a> {
    document: Document<'a>,
    grammar: Grammar,
    /// The names that have been taken, in small letters, with whether each is a target's.
    names: HashSet<(bool, String)>,
}

fn find<'a, 'i>(entries: &[Entry<'a, 'i>], key: &str) -> Option<&'a Node<'i>> {
    entries.iter().find(|entry| entry.key == key).map(|entry| entry.value)
}

impl Reader<'_> {
    fn project(&mut self, file: &Path, entries: &[Entry<'_, '_>]) -> Option<Project> {
        self.check_version(find(entries, "version"))?;
        let common = self.settings(entries, &["version", "output", "targets", "shaders", "pipelines"]);
        let output = find(entries, "output").and_then(|node| self.document.string(node)).unwrap_or("build");
        let mut targets = Vec::new();
        for target in self.sections(entries, "targets") {
            self.check_name(&target, true);
            let entries = self.document.table(target.value);
            targets.push((target.key, self.settings(&entries, &[])));
        }
        if targets.is_empty() {
            targets.push(("default", Settings::default()));
        }
        let mut units = Vec::new();
        for (section, is_pipeline) in [("shaders", false), ("pipelines", true)] {
            for item in self.sections(entries, section) {
                self.check_name(&item, false);
                units.extend(self.units(&item, is_pipeline, &common, &targets).into_iter().flatten());
            }
        }
        let reading = Reading::new(&self.grammar.parse(&common, 0..0, &mut self.document)?);
        Some(Project { file: file.into(), output: output.into(), reading, units })
    }

    fn check_version(&mut self, node: Option<&Node<'_>>) -> Option<()> {
        match node.map(|node| (node.span(), self.document.word(node))) {
            Some((_, word)) if word.as_deref()? == VERSION => return Some(()),
            Some((span, _)) => {
                self.document.error(span, format!("this release reads version {VERSION} of the project file"))
            }
            None => self.document.advise(
                0..0,
                "the project file states no version",
                format!("start it with `version = {VERSION}`"),
            ),
        }
        None
    }

    fn sections<'a, 'i>(&mut self, entries: &[Entry<'a, 'i>], key: &str) -> Vec<Entry<'a, 'i>> {
        find(entries, key).map(|node| self.document.table(node)).unwrap_or_default()
    }

    /// The options among a table's entries. It may also have the keys that are its `own`.
    fn settings(&mut self, entries: &[Entry<'_, '_>], own: &[&str]) -> Settings {
        self.grammar.settings(entries, own, &mut self.document)
    }

    /// A name becomes part of paths, so it must suit every file system and stay inside the output folder.
    fn check_name(&mut self, entry: &Entry<'_, '_>, is_target: bool) {
        let is_plain = |part: &str| {
            !part.starts_with(['.', '-'])
                && !part.is_empty()
                && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
        };
        let (name, span) = (entry.key.to_lowercase(), entry.span.clone());
        if !(is_plain(&name) || !is_target && name.split('/').all(is_plain)) {
            let help = if is_target { "" } else { ", and `/` between folders; `file` can name any path" };
            self.document.advise(
                span,
                "outputs cannot be named after this",
                format!("use letters, digits, `_`, `-` and `.`{help}"),
            );
        } else if is_target && TAKEN_NAMES.contains(&&*name) {
            self.document.error(span, "the output folder has something else of this name");
        } else if !self.names.insert((is_target, name)) {
            self.document.error(span, "this name is taken, in these letters or in another case");
        }
    }

    fn units(
        &mut self,
        item: &Entry<'_, '_>,
        is_pipeline: bool,
        common: &Settings,
        targets: &[(&str, Settings)],
    ) -> Option<Vec<Unit>> {
        let entries = self.document.table(item.value);
        let own =
            self.settings(&entries, &[if is_pipeline { "stages" } else { "file" }, "matrix", "exclude", "targets"]);
        let stages = if is_pipeline {
            self.stages(find(&entries, "stages"), item.span.clone())
        } else {
            self.file(find(&entries, "file"), item.key)
        };
        let matrix = matrix::read(find(&entries, "matrix"), find(&entries, "exclude"), &mut self.document);
        let chosen = find(&entries, "targets").map(|node| self.chosen_targets(node, targets));
        let (stages, matrix) = (stages?, matrix?);
        let unit = |(target_name, of_target): &(&str, Settings)| {
            let settings = common.then(of_target).then(&own);
            let matches = self.grammar.parse(&settings, item.span.clone(), &mut self.document)?;
            let language = value(&matches, "to").unwrap_or(Language::SpirV);
            let (flags, host_flags) = settings.for_commands();
            Some(Unit {
                name: item.key.into(),
                target_name: (*target_name).into(),
                is_pipeline,
                stages: stages.clone(),
                matrix: matrix.clone(),
                flags,
                host_flags,
                reading: Reading::new(&matches),
                language,
                target: options::target(&matches, language),
                has_reflection: matches.get_flag("reflection"),
                hosts: HostLanguage::wanted(&matches),
                host_options: options::host_options(&matches),
            })
        };
        targets
            .iter()
            .filter(|(name, _)| chosen.as_ref().is_none_or(|chosen| chosen.contains(name)))
            .map(unit)
            .collect()
    }

    fn file(&mut self, node: Option<&Node<'_>>, name: &str) -> Option<Vec<StageFile>> {
        let path = node.map_or(Some(name), |node| self.document.string(node))?;
        Some(vec![StageFile { path: path.into(), stage: None, entry: None }])
    }

    fn stages(&mut self, node: Option<&Node<'_>>, owner: Range<usize>) -> Option<Vec<StageFile>> {
        let nodes = node.map(document::list).unwrap_or_default();
        if nodes.is_empty() {
            self.document.advise(
                owner,
                "this pipeline has no stages",
                r#"list them, as in `stages = ["a.vert", "a.frag"]`"#,
            );
        }
        let stage = |node: &&Node<'_>| {
            StageFile::parse(self.document.string(node)?).map_err(|error| self.document.error(node.span(), error)).ok()
        };
        nodes.iter().map(stage).collect::<Vec<_>>().into_iter().collect()
    }

    fn chosen_targets<'t>(&mut self, node: &Node<'_>, targets: &[(&'t str, Settings)]) -> Vec<&'t str> {
        let names = || targets.iter().map(|&(name, _)| name);
        let choose = |node: &Node<'_>| {
            let wanted = self.document.string(node)?;
            let found = names().find(|&name| name == wanted);
            found.or_else(|| self.document.unknown(node.span(), "target", wanted, names()))
        };
        document::list(node).into_iter().filter_map(choose).collect()
    }
}
