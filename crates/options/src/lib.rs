//! The options for reading and writing shaders, in the words that the command line and project files share.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! Each option is declared once, as a flag. A key of a project file is the flag of that name, so a project's work can be
//! written out as commands that mean the same.

pub mod depfile;
mod host;
mod pipeline;
mod reading;
mod writing;

use std::borrow::Cow;
use std::path::{MAIN_SEPARATOR, Path};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use shadewright::{Language, Target};

pub use host::{HostLanguage, host_flags, host_options};
pub use pipeline::{StageFile, link, pipeline_files, stage_file_names};
pub use reading::{ENVIRONMENTS, Hlsl, Reading, reading_flags};
pub use writing::{GLSL_VERSIONS, SHADER_MODELS, SPIRV_VERSIONS, target, writing_flags};

/// What a list of flags says about reading and writing, for callers that have no command line.
pub fn parse(flags: &[&str]) -> Result<(Reading, Target), String> {
    let command = Command::new("shadewright").no_binary_name(true).disable_help_flag(true).args_override_self(true);
    let matches = writing_flags(reading_flags(command)).try_get_matches_from(flags).map_err(|error| {
        // What follows the first paragraph is advice for a terminal.
        let text = error.to_string();
        let words = text.split("\n\n").next().unwrap_or_default().split_whitespace();
        words.skip_while(|&word| word == "error:").collect::<Vec<_>>().join(" ")
    })?;
    Ok((Reading::new(&matches), target(&matches, value(&matches, "to").unwrap_or(Language::SpirV))))
}

/// A flag that takes a value.
pub fn option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help)
}

/// A flag that takes none.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// A parser of one of these words.
pub fn choice<T: Copy + Send + Sync>(table: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|&(word, _)| word))
        .map(|given| named(table, &given).expect("only listed words are parsed"))
}

/// What a word stands for in a table.
pub fn named<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|&&(known, _)| known == word).map(|&(_, value)| value)
}

pub fn value<T: Copy + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).copied()
}

fn languages() -> impl TypedValueParser<Value = Language> {
    use Language::{Glsl, Hlsl, Ir, SpirV, Wgsl};
    choice(&[("glsl", Glsl), ("hlsl", Hlsl), ("wgsl", Wgsl), ("spv", SpirV), ("ir", Ir)])
}

/// A path as the library spells it: in UTF-8, with `/`.
pub fn library_path(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    if MAIN_SEPARATOR == '/' { text } else { text.replace(MAIN_SEPARATOR, "/").into() }
}
