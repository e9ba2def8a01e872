//! The grammar of the command line. The options for reading and writing shaders come from the `options` crate.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use shadewright_options::{choice, option, reading_flags, switch, writing_flags};

use crate::report::{Color, Format};
use crate::{build, debug, link, manual, reflect, standin};

/// A subcommand's flags are built only if it is the one that runs.
pub(crate) fn command() -> Command {
    Command::new("shadewright")
        .about("A shader compiler: GLSL, HLSL, WGSL and SPIR-V, in and out")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .subcommand(Command::new("compile").about("Translate shaders").defer(compile))
        .subcommand(Command::new("check").about("Report errors and warnings, and write nothing").defer(check))
        .subcommands([reflect::command(), link::command(), build::command()])
        .subcommands(debug::commands())
        .subcommand(Command::new("lsp").about("Serve an editor over standard input and output").defer(|command| {
            // Some editors pass it unasked.
            command.arg(switch("stdio", "").hide(true))
        }))
        .subcommands(standin::commands())
        .subcommands(manual::commands())
}

fn compile(command: Command) -> Command {
    let output = output("FILE|DIR", "Where to write; - is standard output [default: INPUT.spv]");
    translating(command.args([inputs(), output, jobs()]))
}

fn check(command: Command) -> Command {
    messages(reading_flags(command.args([inputs(), jobs()])))
}

fn inputs() -> Arg {
    let inputs = Arg::new("inputs").value_name("INPUT").required(true).action(ArgAction::Append);
    inputs.value_parser(value_parser!(PathBuf)).help("The shaders; - is standard input")
}

pub(crate) fn jobs() -> Arg {
    option("jobs", "N", "Threads for several shaders [default: all cores]")
        .short('j')
        .value_parser(value_parser!(NonZeroUsize))
}

pub(crate) fn output(value_name: &'static str, help: &'static str) -> Arg {
    option("output", value_name, help).short('o').value_parser(value_parser!(PathBuf))
}

/// Adds the flags of every subcommand that reads shaders for a target.
pub(crate) fn translating(command: Command) -> Command {
    let depfile = option("depfile", "FILE", "List the files that were read, for Make and Ninja");
    messages(writing_flags(reading_flags(command.arg(depfile.value_parser(value_parser!(PathBuf))))))
}

pub(crate) fn messages(command: Command) -> Command {
    let formats = choice(&[("human", Format::Human), ("short", Format::Short), ("json", Format::Json)]);
    let colors = choice(&[("auto", Color::Auto), ("always", Color::Always), ("never", Color::Never)]);
    command
        .next_help_heading("Messages")
        .arg(option("message-format", "FORMAT", "How diagnostics are shown [default: human]").value_parser(formats))
        .arg(option("color", "WHEN", "Whether they have colour [default: auto]").value_parser(colors))
}

pub(crate) fn path<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one(name).map(PathBuf::as_path)
}
