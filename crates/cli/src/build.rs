//! The `build` subcommand.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use shadewright_options::{option, switch, value};
use shadewright_project::{self as project, Failure, Inputs, Progress, Project};

use crate::flags;
use crate::outcome::{Outcome, Status};
use crate::report::Reporter;

pub(crate) fn command() -> Command {
    Command::new("build").about("Build every shader, permutation and target of a project").defer(|command| {
        let file = Arg::new("project").value_name("shadewright.toml").value_parser(value_parser!(PathBuf));
        let emit = option("emit", "SYSTEM", "Write the work as a build system's file, and do none of it");
        flags::messages(
            command
                .arg(file.help("The project file, or its folder [default: the nearest at or above this folder]"))
                .arg(flags::output("DIR", "Where to build [default: as the project says]"))
                .arg(flags::jobs())
                .arg(switch("watch", "Build again whenever a file changes"))
                .arg(emit.value_parser(["ninja"]).conflicts_with("watch")),
        )
    })
}

pub(crate) fn run(matches: &ArgMatches, reporter: &mut Reporter) -> Result<(), Outcome> {
    let file = match flags::path(matches, "project") {
        Some(folder) if folder.is_dir() => folder.join(Project::FILE_NAME),
        Some(file) => file.into(),
        None => Project::find(Path::new(Project::FILE_NAME))
            .ok_or_else(|| Outcome::usage(format!("there is no {} in this folder or above it", Project::FILE_NAME)))?,
    };
    loop {
        let inputs = Inputs::beside(&file);
        let result = build(matches, &file, &inputs, reporter);
        if !matches.get_flag("watch") {
            return result;
        }
        result.unwrap_or_else(|outcome| reporter.report(&outcome));
        reporter.tell("waiting for a change");
        inputs.wait_for_change();
    }
}

fn build(matches: &ArgMatches, file: &Path, inputs: &Inputs, reporter: &mut Reporter) -> Result<(), Outcome> {
    let mut project = Project::read(file, inputs)?;
    flags::path(matches, "output").into_iter().for_each(|folder| project.set_output(folder));
    if matches.contains_id("emit") {
        let command = std::env::current_exe().unwrap_or_else(|_| "shadewright".into());
        reporter.tell(&format!("wrote {}", project::emit_ninja(&project, inputs, &command)?.display()));
        return Ok(());
    }
    let result = project::build(&project, inputs, value(matches, "jobs"), reporter);
    reporter.end_progress();
    let summary = result?;
    reporter.report(&Outcome::success(&summary.warnings));
    reporter.tell(&format!("{} built, {} up to date, {} files stored", summary.built, summary.kept, summary.stored));
    Ok(())
}

impl Progress for Reporter {
    fn start(&mut self, count: usize) {
        self.start_progress(count);
    }

    fn step(&mut self) {
        self.advance();
    }
}

impl From<Failure> for Outcome {
    fn from(Failure { cause, diagnostics }: Failure) -> Self {
        let status = match cause {
            project::Cause::Shader => Status::Refused,
            project::Cause::Files => Status::Usage,
            project::Cause::Bug => Status::Internal,
        };
        Self { status, diagnostics, ..Self::default() }
    }
}
