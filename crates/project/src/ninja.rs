//! Writes a project's work as plain commands in a file for Ninja, which is run from the project's folder.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use shadewright::{Module, Stage};
use shadewright_options::{library_path, stage_file_names};
use xxhash_rust::xxh3::Xxh3Default;

use crate::build::Folder;
use crate::job::Job;
use crate::{Cause, Failure, Inputs, Project, manifest};

const FILE_NAME: &str = "build.ninja";

const RULES: &str = "pipe = |

rule shader
  command = $shadewright $arguments
  description = $description
  depfile = $dependencies

rule project
  command = $shadewright $arguments
  description = reading the project again
  generator = 1
";

/// Writes the file and a manifest of what it will make, and returns the file's path. `command` is this program.
pub fn emit_ninja(project: &Project, inputs: &Inputs, command: &Path) -> Result<PathBuf, Failure> {
    let (jobs, folder) = (project.jobs(), Folder::open(project)?);
    let mut script = Script {
        output: &project.output,
        text: "# Written by Shadewright from its project file. Do not edit.\n".into(),
    };
    _ = writeln!(script.text, "builddir = {}", project.output.replace('$', "$$"));
    _ = write!(script.text, "shadewright = {}\n{RULES}", quoted(&command.to_string_lossy()));
    let own = library_path(project.file.file_name().unwrap_or_default().as_ref()).into_owned();
    let output = format!("--output={}", project.output);
    script.edge(
        "project",
        &[FILE_NAME.into()],
        &[&own],
        ["build", "--emit=ninja", &output, "--", &own].map(String::from).into(),
    );

    let mut files = Vec::new();
    for siblings in jobs.chunk_by(|a, b| a.owner == b.owner) {
        let stages = if siblings[0].unit.is_pipeline { stages(&siblings[0], inputs)? } else { Vec::new() };
        files.extend(siblings.iter().map(|job| script.job(job, &stages)));
    }
    let paths = files.iter().flat_map(BTreeMap::values).map(String::as_str);
    folder.check_no_input(paths.chain([FILE_NAME, manifest::FILE_NAME]), inputs)?;
    folder.update(manifest::FILE_NAME, manifest::write(jobs.iter().zip(files)).as_bytes())?;
    // Ninja goes by the time of this file, so it is written even if it is the same.
    folder.write(FILE_NAME, script.text.as_bytes())?;
    Ok(folder.path(FILE_NAME))
}

/// The stages of a pipeline, which only its sources may tell.
fn stages(job: &Job<'_>, inputs: &Inputs) -> Result<Vec<Stage>, Failure> {
    let (files, reading, mut stages) = (inputs.recorder(), job.unit.reading_of(&job.permutation), Vec::new());
    for (stage, bytes) in job.unit.stages.iter().zip(job.load(&files)?) {
        let source = stage.reading(&reading).source(&stage.path, &bytes, &files).warnings_as_errors(false);
        let module = Module::read_for(&source, &job.unit.target).map_err(|error| {
            let mut diagnostics = error.diagnostics().to_vec();
            diagnostics.iter_mut().for_each(|diagnostic| inputs.anchor(diagnostic));
            Failure { cause: Cause::Shader, diagnostics }
        })?;
        stages.extend(module.entry_points().iter().map(|entry| entry.stage));
    }
    Ok(stages)
}

struct Script<'a> {
    /// The output folder.
    output: &'a str,
    text: String,
}

impl Script<'_> {
    /// Adds a job's commands, and returns the paths of its files by their names within it.
    fn job(&mut self, job: &Job<'_>, stages: &[Stage]) -> BTreeMap<String, String> {
        let unit = job.unit;
        let path = |name: &str| unit.path_of(&format!("{}{name}", permutation_mark(job)));
        let sources: Vec<&str> = unit.stages.iter().map(|stage| &*stage.path).collect();
        let mut command = |subcommand: &str, names: &[String], destination: &str, more: Vec<String>| {
            let outputs: Vec<String> = names.iter().map(|name| path(name)).collect();
            let depfile = format!("{}/{}.d", self.output, outputs[0]);
            let own = [
                format!("--output={}/{}", self.output, path(destination)),
                format!("--depfile={depfile}"),
                "--".into(),
            ];
            let inputs =
                unit.stages.iter().map(|stage| if unit.is_pipeline { stage.to_string() } else { stage.path.clone() });
            let arguments =
                [subcommand.into()].into_iter().chain(flags(job)).chain(more).chain(own).chain(inputs).collect();
            self.edge("shader", &outputs, &sources, arguments);
            _ = writeln!(self.text, "  dependencies = {}\n  description = {}", depfile.replace('$', "$$"), outputs[0]);
        };
        let mut names = Vec::new();
        if unit.is_pipeline {
            names = stage_file_names(stages, unit.language);
            names.extend(
                ["reflection.json".into()]
                    .into_iter()
                    .chain(unit.hosts.iter().map(|host| format!("host.{}", host.extension()))),
            );
            let hosts = unit.hosts.iter().map(|host| format!("--host={}", host.name()));
            command("link", &names, "", hosts.chain(unit.host_flags.iter().cloned()).collect());
        } else {
            let forms = unit
                .has_reflection
                .then_some(("json", "json"))
                .into_iter()
                .chain(unit.hosts.iter().map(|it| (it.extension(), it.name())));
            let reflections = forms
                .map(|(name, form)| ("reflect", name, [&[format!("--format={form}")], &unit.host_flags[..]].concat()));
            for (subcommand, name, more) in
                [("compile", unit.language.extension(), Vec::new())].into_iter().chain(reflections)
            {
                names.push(name.into());
                command(subcommand, &names[names.len() - 1..], name, more);
            }
        }
        names.into_iter().map(|name| (name.clone(), path(&name))).collect()
    }

    fn edge(&mut self, rule: &str, outputs: &[String], inputs: &[&str], arguments: Vec<String>) {
        let outputs: Vec<String> = outputs.iter().map(|path| escaped(&format!("{}/{path}", self.output))).collect();
        let inputs: Vec<String> = inputs.iter().map(|path| escaped(path)).collect();
        let arguments: Vec<String> = arguments.iter().map(|argument| quoted(argument)).collect();
        _ = writeln!(
            self.text,
            "\nbuild {}: {rule} {}\n  arguments = {}",
            outputs.join(" "),
            inputs.join(" "),
            arguments.join(" ")
        );
    }
}

/// What tells a permutation's files from its siblings'. It stays the same as the matrix grows.
fn permutation_mark(job: &Job<'_>) -> String {
    let mut hasher = Xxh3Default::new();
    job.unit.matrix.values(&job.permutation).for_each(|value| value.hash(&mut hasher));
    let separator = if job.unit.is_pipeline { '/' } else { '.' };
    if job.permutation.is_empty() { String::new() } else { format!("{:016x}{separator}", hasher.digest()) }
}

fn flags(job: &Job<'_>) -> Vec<String> {
    let reading = job.unit.reading_of(&job.permutation);
    let others =
        job.unit.flags.iter().filter(|flag| !flag.starts_with("-D") && !flag.starts_with("--override=")).cloned();
    let defines = reading.defines.iter().map(|(name, body)| format!("-D{name}={body}"));
    others
        .chain(defines)
        .chain(reading.overrides.iter().map(|(name, value)| format!("--override={name}={value}")))
        .collect()
}

/// A path as Ninja reads it. It has no escape for `|`, so that comes from a variable.
fn escaped(path: &str) -> String {
    path.replace('$', "$$").replace(' ', "$ ").replace(':', "$:").replace('|', "${pipe}")
}

/// One argument of a command, for Ninja and then for the shell or, on Windows, the program's own start-up code.
fn quoted(argument: &str) -> String {
    let quoted = if argument.chars().all(|c| c.is_ascii_alphanumeric() || "-_=./:,@+".contains(c)) {
        argument.into()
    } else if cfg!(windows) {
        let doubled = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
        format!("\"{}\"", argument.split('"').map(doubled).collect::<Vec<_>>().join("\\\""))
    } else {
        format!("'{}'", argument.replace('\'', r"'\''"))
    };
    quoted.replace('$', "$$")
}
