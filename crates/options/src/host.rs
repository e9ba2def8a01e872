//! The options for structs in the host's language.

use clap::{ArgAction, ArgMatches, Command};
use shadewright::reflect::{HostOptions, Reflection};

use crate::{choice, option, switch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostLanguage {
    C,
    Rust,
}

impl HostLanguage {
    pub const ALL: &[(&str, Self)] = &[("c", Self::C), ("rust", Self::Rust)];

    /// The flag that asks for files of structs beside other outputs.
    pub fn flag() -> clap::Arg {
        let flag = option("host", "LANGUAGE", "Also write structs for the host; repeatable");
        flag.action(ArgAction::Append).value_parser(choice(Self::ALL))
    }

    /// Those that the flag asks for, each once.
    pub fn wanted(matches: &ArgMatches) -> Vec<Self> {
        let is_wanted =
            |language: &Self| matches.get_many("host").into_iter().flatten().any(|it: &Self| it == language);
        Self::ALL.iter().map(|&(_, language)| language).filter(is_wanted).collect()
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::C => "h",
            Self::Rust => "rs",
        }
    }

    pub fn write(self, reflection: &Reflection, options: &HostOptions) -> String {
        match self {
            Self::C => reflection.to_c(options),
            Self::Rust => reflection.to_rust(options),
        }
    }
}

pub fn host_flags(command: Command) -> Command {
    command
        .next_help_heading("Structs for the host")
        .arg(option("prefix", "TEXT", "Put this before the name of each struct and constant"))
        .arg(switch("bytemuck", "Derive bytemuck's Pod and Zeroable, in Rust"))
}

pub fn host_options(matches: &ArgMatches) -> HostOptions {
    let options = HostOptions::new().bytemuck(matches.get_flag("bytemuck"));
    matches.get_one::<String>("prefix").into_iter().fold(options, HostOptions::prefix)
}
