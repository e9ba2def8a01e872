//! The `compile` and `check` subcommands.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ArgMatches;
use shadewright::{Language, Output};
use shadewright_options::{self as options, Reading, library_path, value};

use crate::destination::Destinations;
use crate::flags;
use crate::input::{self, DISK, is_stream};
use crate::outcome::{Outcome, Status};
use crate::report::Reporter;
use crate::save::Saver;
use crate::{batch, depfile};

pub(crate) type Subcommand = fn(&ArgMatches, &[&Path], &mut Reporter) -> Result<(), Outcome>;

/// Runs a subcommand on its inputs.
pub(crate) fn run(matches: &ArgMatches, subcommand: Subcommand) -> Status {
    let mut reporter = Reporter::new(matches);
    let inputs: Vec<&Path> = matches.get_many("inputs").into_iter().flatten().map(PathBuf::as_path).collect();
    let result = if inputs.iter().filter(|input| is_stream(input)).count() > 1 {
        Err(Outcome::usage("standard input can be read only once"))
    } else {
        subcommand(matches, &inputs, &mut reporter)
    };
    reporter.finish(result)
}

pub(crate) fn check(matches: &ArgMatches, inputs: &[&Path], reporter: &mut Reporter) -> Result<(), Outcome> {
    let reading = Reading::new(matches);
    batch::run(inputs, value(matches, "jobs"), reporter, &|index| {
        let (name, bytes) = input::load(inputs[index])?;
        Ok(Outcome::success(&shadewright::check(&reading.source(&name, &bytes, &DISK))?))
    });
    Ok(())
}

pub(crate) fn compile(matches: &ArgMatches, inputs: &[&Path], reporter: &mut Reporter) -> Result<(), Outcome> {
    let path = |flag| flags::path(matches, flag);
    let (destinations, depfile) = (Destinations::new(inputs, path("output"), value(matches, "to"))?, path("depfile"));
    if let Some(depfile) = depfile {
        destinations.check_depfile(depfile)?;
    }
    let prints = destinations.paths.iter().any(|path| is_stream(path));
    if prints && destinations.language == Language::SpirV && io::stdout().is_terminal() {
        return Err(Outcome::usage("SPIR-V is binary, and is not written to a terminal; name a file with -o"));
    }
    if let Some(folder) = destinations.folder.as_ref().filter(|folder| !folder.is_dir()) {
        fs::create_dir_all(folder).map_err(|error| Outcome::cannot("create", folder, &error))?;
    }

    let (reading, target) = (Reading::new(matches), options::target(matches, destinations.language));
    let saver = Saver::new(inputs);
    let all_includes = Mutex::new(Vec::new());
    let rules = batch::run(inputs, value(matches, "jobs"), reporter, &|index| {
        let (name, bytes) = input::load(inputs[index])?;
        let output = shadewright::compile(&reading.source(&name, &bytes, &DISK), &target)?;
        let destination = &destinations.paths[index];
        let mut outcome = Outcome::success(output.warnings());
        if depfile.is_some() {
            outcome.rule = depfile::rule(&library_path(destination), output.dependencies())?;
            all_includes.lock().expect("no holder panics").extend_from_slice(includes(&output, &name));
        }
        saver.save(destination, &output.to_bytes(), includes(&output, &name))?;
        Ok(outcome)
    });
    match depfile {
        // After a failure the rules are incomplete, and the earlier file serves better.
        Some(path) if reporter.status == Status::Success => {
            saver.save(path, rules.as_bytes(), &all_includes.into_inner().expect("no holder panics"))
        }
        _ => Ok(()),
    }
}

fn includes<'a>(output: &'a Output, input: &str) -> &'a [String] {
    match output.dependencies() {
        [first, rest @ ..] if first == input => rest,
        all => all,
    }
}
