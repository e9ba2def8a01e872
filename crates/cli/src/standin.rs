//! Running as `glslc`, `glslang` or `dxc`: by the program's name, or as a subcommand.

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Command;
use shadewright::Files;
use shadewright_standin::{Host, Stream, Tool};

use crate::input::{self, DISK};
use crate::outcome::Outcome;
use crate::save::Saver;

/// For the help alone, since [`run`] sees their arguments first.
pub(crate) fn commands() -> [Command; 3] {
    [
        Command::new("glslc").about("Take the arguments of glslc"),
        Command::new("glslang").alias("glslangValidator").about("Take the arguments of glslang or glslangValidator"),
        Command::new("dxc").about("Take the arguments of dxc -spirv"),
    ]
}

/// Runs the tool that the command line names, if it names one, and gives that tool's exit status.
pub(crate) fn run(command_line: &[OsString]) -> Option<u8> {
    let (program, arguments) = command_line.split_first()?;
    let (tool, arguments) = match Tool::from_program(program.as_ref()) {
        Some(tool) => (tool, arguments),
        None => (Tool::from_name(arguments.first()?.to_str()?)?, &arguments[1..]),
    };
    let arguments: Result<Vec<String>, OsString> = arguments.iter().cloned().map(OsString::into_string).collect();
    Some(match arguments {
        Ok(arguments) => shadewright_standin::run(tool, &arguments, &Process),
        Err(argument) => tool.refuse(&format!("the argument {argument:?} is not Unicode"), &Process),
    })
}

struct Process;

impl Host for Process {
    fn files(&self) -> &dyn Files {
        &DISK
    }

    fn load(&self, path: &str) -> Result<Vec<u8>, String> {
        input::load(path.as_ref()).map(|(_, bytes)| bytes).map_err(message)
    }

    fn save(&self, path: &str, bytes: &[u8], sources: &[String]) -> Result<(), String> {
        Saver::new(&[]).save(path.as_ref(), bytes, sources).map_err(message)
    }

    fn say(&self, stream: Stream, text: &str) {
        // If the stream is closed, the exit status is all that is left to tell.
        let _ = match stream {
            Stream::Output => io::stdout().write_all(text.as_bytes()),
            Stream::Error => io::stderr().write_all(text.as_bytes()),
        };
    }
}

fn message(outcome: Outcome) -> String {
    outcome.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}
