//! The `shadewright` command: flags, files and threads around the library.
//!
//! A build system starts it once for each shader, so one input costs no thread, no look at the terminal unless there is
//! something to say, and as few system calls as will do.

mod batch;
mod build;
mod compile;
mod debug;
mod depfile;
mod destination;
mod flags;
mod input;
mod json;
mod link;
mod manual;
mod outcome;
mod reflect;
mod report;
mod save;
mod standin;

use std::ffi::OsString;
use std::panic;
use std::process::ExitCode;

use outcome::{Outcome, Status};
use report::Reporter;

fn main() -> ExitCode {
    panic::set_hook(Box::new(report::internal_error));
    let command_line: Vec<OsString> = std::env::args_os().collect();
    let status = panic::catch_unwind(|| standin::run(&command_line).unwrap_or_else(|| run(command_line) as u8));
    ExitCode::from(status.unwrap_or(Status::Internal as u8))
}

fn run(command_line: Vec<OsString>) -> Status {
    // The process ends with this function, so freeing the parser would be wasted work.
    let command = Box::leak(Box::new(flags::command()));
    let matches = match command.try_get_matches_from_mut(command_line) {
        Ok(matches) => &*Box::leak(Box::new(matches)),
        Err(error) => {
            // If even this cannot be said, the status still tells.
            let _ = error.print();
            return if error.use_stderr() { Status::Usage } else { Status::Success };
        }
    };
    match matches.subcommand().expect("a subcommand is required") {
        ("compile", matches) => compile::run(matches, compile::compile),
        ("check", matches) => compile::run(matches, compile::check),
        ("reflect", matches) => Reporter::run(matches, reflect::run),
        ("link", matches) => Reporter::run(matches, link::run),
        ("build", matches) => Reporter::run(matches, build::run),
        ("locate", matches) => Reporter::default().finish(debug::locate(matches)),
        ("sources", matches) => Reporter::default().finish(debug::sources(matches)),
        ("lsp", _) => Reporter::default().finish(serve()),
        ("completions", matches) => Reporter::default().finish(manual::completions(matches)),
        ("man", _) => Reporter::default().finish(manual::man()),
        (name, _) => unreachable!("`{name}` is no subcommand"),
    }
}

/// The protocol asks for status 1 if the editor leaves without `shutdown`.
fn serve() -> Result<(), Outcome> {
    match shadewright_lsp::serve(std::io::stdin(), std::io::stdout()) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Outcome::failure(Status::Refused, "the editor left without `shutdown`")),
        Err(error) => Err(Outcome::usage(format!("cannot write to the editor: {error}"))),
    }
}
