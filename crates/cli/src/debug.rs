//! The `locate` and `sources` subcommands.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use shadewright::{Error, Source};

use crate::input;
use crate::outcome::{Outcome, Status};
use crate::save::Saver;

pub(crate) fn commands() -> [Command; 2] {
    let locate = Command::new("locate").about("Show the source line that a result id of a SPIR-V module came from");
    let sources = Command::new("sources").about("Write the source files that a SPIR-V module carries");
    [
        locate.defer(|command| {
            let id = Arg::new("id").value_name("ID").required(true).help("The result id, as 42 or %42");
            command
                .arg(module())
                .arg(id.value_parser(|word: &str| word.strip_prefix('%').unwrap_or(word).parse::<u32>()))
        }),
        sources.defer(|command| {
            let folder = Arg::new("output").short('o').long("output").value_name("DIR").required(true);
            command.arg(module()).arg(folder.value_parser(value_parser!(PathBuf)).help("The folder to write them in"))
        }),
    ]
}

fn module() -> Arg {
    let module = Arg::new("module").value_name("MODULE").required(true).value_parser(value_parser!(PathBuf));
    module.help("Binary SPIR-V with debug information; - is standard input")
}

fn path<'a>(matches: &'a ArgMatches, name: &str) -> &'a Path {
    matches.get_one::<PathBuf>(name).expect("it is required")
}

/// What the library makes of the module. Its errors are about that file.
fn inspect<T>(matches: &ArgMatches, ask: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Outcome> {
    let (name, bytes) = input::load(path(matches, "module"))?;
    if bytes.len() > Source::MAX_BYTES {
        return Err(Outcome::failure(
            Status::Refused,
            format!("`{name}` is larger than the limit of {} MiB", Source::MAX_BYTES >> 20),
        ));
    }
    ask(&bytes).map_err(|error| {
        let mut outcome = Outcome::from(error);
        outcome.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.input = Some(name.to_string()));
        outcome
    })
}

fn print(lines: impl Iterator<Item = String>) -> Result<(), Outcome> {
    Saver::new(&[]).save("-".as_ref(), lines.map(|line| line + "\n").collect::<String>().as_bytes(), &[])
}

pub(crate) fn locate(matches: &ArgMatches) -> Result<(), Outcome> {
    let id = *matches.get_one("id").expect("it is required");
    print(inspect(matches, |bytes| shadewright::locate(bytes, id))?.iter().map(ToString::to_string))
}

pub(crate) fn sources(matches: &ArgMatches) -> Result<(), Outcome> {
    let (files, folder) = (inspect(matches, shadewright::sources)?, path(matches, "output"));
    if files.is_empty() {
        return Err(Outcome::failure(
            Status::Refused,
            "the module carries no source text; compile it with debug information",
        ));
    }
    fs::create_dir_all(folder).map_err(|error| Outcome::cannot("create", folder, &error))?;
    let inputs = [path(matches, "module")];
    let saver = Saver::new(&inputs);
    for file in &files {
        let path = folder.join(&file.relative_path);
        make_way(folder, &file.relative_path).map_err(|error| Outcome::cannot("write", &path, &error))?;
        saver.save(&path, &file.bytes, &[])?;
    }
    print(files.iter().map(|file| folder.join(&file.relative_path).display().to_string()))
}

/// Makes the folders on the way to a file. A link that is there already could lead outside, so none is followed.
fn make_way(folder: &Path, relative: &str) -> io::Result<()> {
    let (mut path, mut names) = (folder.to_path_buf(), relative.split('/').peekable());
    while let Some(name) = names.next() {
        path.push(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() || found.is_file() => {}
            Ok(_) => return Err(io::Error::other(format!("`{}` is a link or a device", path.display()))),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if names.peek().is_some() => fs::create_dir(&path)?,
            Err(_) => {}
        }
    }
    Ok(())
}
