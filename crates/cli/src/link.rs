//! The `link` subcommand.

use std::collections::BTreeSet;
use std::fs;

use clap::{Arg, ArgAction, ArgMatches, Command};
use shadewright::Language;
use shadewright_options::{self as options, HostLanguage, Reading, StageFile, library_path, value};

use crate::input::{self, DISK, is_stream};
use crate::outcome::Outcome;
use crate::report::Reporter;
use crate::save::Saver;
use crate::{depfile, flags};

pub(crate) fn command() -> Command {
    Command::new("link").about("Write the stages of one pipeline so that they agree").defer(|command| {
        let stages = Arg::new("stages").value_name("FILE[:STAGE[:ENTRY]]").required(true).action(ArgAction::Append);
        let command = command
            .arg(
                stages
                    .value_parser(StageFile::parse)
                    .help("The stages, in any order; a file alone gives all that it has"),
            )
            .arg(flags::output("DIR", "The folder for each stage's code and reflection.json").required(true));
        options::host_flags(flags::translating(command)).arg(HostLanguage::flag())
    })
}

pub(crate) fn run(matches: &ArgMatches, reporter: &mut Reporter) -> Result<(), Outcome> {
    let mut stages: Vec<StageFile> = matches.get_many("stages").into_iter().flatten().cloned().collect();
    let folder = flags::path(matches, "output").expect("it is required");
    if is_stream(folder) {
        return Err(Outcome::usage("a pipeline has several files, so -o must name a folder"));
    } else if stages.iter().filter(|stage| is_stream(stage.path.as_ref())).count() > 1 {
        return Err(Outcome::usage("standard input can be read only once"));
    }
    let mut contents = Vec::new();
    for stage in &mut stages {
        let (name, bytes) = input::load(stage.path.as_ref())?;
        stage.path = name.into();
        contents.push(bytes);
    }
    let target = options::target(matches, value(matches, "to").unwrap_or(Language::SpirV));
    let inputs: Vec<(&StageFile, &[u8])> = stages.iter().zip(contents.iter().map(Vec::as_slice)).collect();
    let pipeline = options::link(&inputs, &Reading::new(matches), &DISK, &target).map_err(Outcome::refused)?;
    reporter.report(&Outcome::success(&pipeline.warnings));

    let mut read = BTreeSet::new();
    pipeline.stages.iter().for_each(|stage| read.extend(stage.output.dependencies()));
    let read: Vec<String> = read.into_iter().cloned().collect();
    let files = options::pipeline_files(&pipeline, &HostLanguage::wanted(matches), &options::host_options(matches));
    let mut files: Vec<_> = files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
    if let Some(depfile) = flags::path(matches, "depfile") {
        let rules: Result<String, Outcome> =
            files.iter().map(|(path, _)| depfile::rule(&library_path(path), &read)).collect();
        files.push((depfile.into(), rules?.into()));
    }
    // The stages must agree, so none is written if one would overwrite a source.
    let saver = Saver::new(&[]);
    files.iter().try_for_each(|(path, _)| saver.check(path, &read))?;
    fs::create_dir_all(folder).map_err(|error| Outcome::cannot("create", folder, &error))?;
    files.iter().try_for_each(|(path, bytes)| saver.save(path, bytes, &read))
}
