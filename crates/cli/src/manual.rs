//! The `completions` and `man` subcommands, which describe the command from its own grammar.

use std::io::{self, Write};
use std::path::Path;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use shadewright_options::value;

use crate::flags;
use crate::outcome::Outcome;
use crate::save::Saver;

const STATUSES: &str = "0 is success. 1 means that a shader is in error, or that the target cannot express it. \
    2 is wrong usage, or a file that cannot be read or written. 70 is a bug in Shadewright. \
    In the place of another tool, it has that tool's statuses.";

pub(crate) fn commands() -> [Command; 2] {
    let completions = Command::new("completions").about("Print a shell's script for completing this command");
    [
        completions.defer(|it| {
            it.arg(Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
        }),
        Command::new("man").about("Print the man page"),
    ]
}

pub(crate) fn completions(matches: &ArgMatches) -> Result<(), Outcome> {
    let (shell, mut script): (Shell, _) = (value(matches, "shell").expect("it is required"), Vec::new());
    clap_complete::generate(shell, &mut flags::command(), "shadewright", &mut script);
    print(&script)
}

pub(crate) fn man() -> Result<(), Outcome> {
    let mut page = Vec::new();
    write_page(&mut page).expect("memory can be written");
    print(&page)
}

/// One page, with a section for each subcommand that takes arguments.
fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let mut command = flags::command().disable_help_subcommand(true);
    command.build();
    let whole = Man::new(command.clone());
    whole.render_title(page)?;
    whole.render_name_section(page)?;
    whole.render_synopsis_section(page)?;
    for subcommand in command.get_subcommands() {
        let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
        let usage = subcommand.clone().render_usage().to_string();
        let title = format!("SHADEWRIGHT {}", subcommand.get_name().to_uppercase());
        let mut section = Roff::new();
        section.control("SH", [&*title]).text([roman(about)]).control("PP", []).text([roman(usage)]);
        page.write_all(section.to_roff().as_bytes())?;
        let mut options = Vec::new();
        Man::new(subcommand.clone()).render_options_section(&mut options)?;
        page.write_all(String::from_utf8_lossy(&options).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    page.write_all(Roff::new().control("SH", ["EXIT STATUS"]).text([roman(STATUSES)]).to_roff().as_bytes())
}

fn print(bytes: &[u8]) -> Result<(), Outcome> {
    Saver::new(&[]).save(Path::new("-"), bytes, &[])
}
