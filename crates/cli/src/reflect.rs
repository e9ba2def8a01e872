//! The `reflect` subcommand.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use shadewright::{Language, Module};
use shadewright_options::{self as options, HostLanguage, Reading, choice, library_path, option, value};

use crate::input::{self, DISK, is_stream};
use crate::outcome::Outcome;
use crate::report::Reporter;
use crate::save::Saver;
use crate::{depfile, flags};

#[derive(Clone, Copy)]
enum Form {
    Json,
    Table,
    Structs(HostLanguage),
}

pub(crate) fn command() -> Command {
    Command::new("reflect").about("Describe a shader's interface, or write structs for the host").defer(|command| {
        use Form::{Json, Structs, Table};
        let forms = choice(&[
            ("json", Json),
            ("table", Table),
            ("rust", Structs(HostLanguage::Rust)),
            ("c", Structs(HostLanguage::C)),
        ]);
        let input = Arg::new("input").value_name("INPUT").required(true).value_parser(value_parser!(PathBuf));
        let command = command
            .arg(input.help("The shader; - is standard input"))
            .arg(
                option("format", "FORMAT", "What to write [default: by the extension of -o, else json]")
                    .value_parser(forms),
            )
            .arg(flags::output("FILE", "Where to write [default: standard output]"));
        options::host_flags(flags::translating(command))
    })
}

pub(crate) fn run(matches: &ArgMatches, reporter: &mut Reporter) -> Result<(), Outcome> {
    let inputs = [flags::path(matches, "input").expect("it is required")];
    let (output, depfile) = (flags::path(matches, "output").unwrap_or(Path::new("-")), flags::path(matches, "depfile"));
    if depfile.is_some() && is_stream(output) {
        return Err(Outcome::usage(depfile::NEEDS_OUTPUT));
    }
    let (name, bytes) = input::load(inputs[0])?;
    let target = options::target(matches, value(matches, "to").unwrap_or(Language::SpirV));
    let module = Module::read_for(&Reading::new(matches).source(&name, &bytes, &DISK), &target)?;
    reporter.report(&Outcome::success(module.warnings()));
    let reflection = module.reflect(&target)?;
    let text = match value(matches, "format").unwrap_or_else(|| form_of(output)) {
        Form::Json => reflection.to_json(),
        Form::Table => reflection.to_table(),
        Form::Structs(language) => language.write(&reflection, &options::host_options(matches)),
    };
    let rule = depfile.map(|_| depfile::rule(&library_path(output), module.dependencies())).transpose()?;
    let saver = Saver::new(&inputs);
    saver.save(output, text.as_bytes(), module.dependencies())?;
    depfile.zip(rule).map_or(Ok(()), |(path, rule)| saver.save(path, rule.as_bytes(), module.dependencies()))
}

fn form_of(output: &Path) -> Form {
    match output.extension().and_then(|extension| extension.to_str()) {
        Some("h" | "hpp") => Form::Structs(HostLanguage::C),
        Some("rs") => Form::Structs(HostLanguage::Rust),
        _ => Form::Json,
    }
}
