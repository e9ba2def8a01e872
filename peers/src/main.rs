//! Benchmarks beside other compilers. docs/performance.md has their figures.

mod permutations;
mod wgsl;

use std::error::Error;
use std::path::PathBuf;

use clap::{Arg, Command, value_parser};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let path = |name| Arg::new("paths").value_name(name).required(true).value_parser(value_parser!(PathBuf));
    let matches = Command::new("peers")
        .subcommand_required(true)
        .subcommand(
            Command::new("wgsl").about("Time WGSL to SPIR-V beside naga's library").arg(path("FILE").num_args(1..)),
        )
        .subcommand(Command::new("permutations").about("Time a build beside glslang").arg(path("SHADEWRIGHT")))
        .get_matches();
    let (name, matches) = matches.subcommand().expect("it is required");
    let paths: Vec<&PathBuf> = matches.get_many("paths").into_iter().flatten().collect();
    if name == "wgsl" { wgsl::run(&paths) } else { permutations::run(paths[0]) }
}
