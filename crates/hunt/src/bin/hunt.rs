//! Checks the programs of a range of seeds, or prints one.

use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, value_parser};
use shadewright_hunt::{Program, check};

fn main() -> ExitCode {
    let number = |name| Arg::new(name).value_parser(value_parser!(u64));
    let matches = Command::new("hunt")
        .about("Checks what Shadewright makes generated programs compute")
        .arg(number("first").required(true).help("The first seed"))
        .arg(number("count").default_value("1").help("How many programs"))
        .arg(Arg::new("print").long("print").action(ArgAction::SetTrue).help("Print the programs instead"))
        .get_matches();
    let [first, count] = ["first", "count"].map(|name| matches.get_one::<u64>(name).copied().unwrap_or(0));
    let seeds = first..first.saturating_add(count);
    if matches.get_flag("print") {
        seeds.for_each(|seed| print!("{}", Program::new(seed).text));
        return ExitCode::SUCCESS;
    }
    let mut failures = 0;
    for seed in seeds {
        if let Err(failure) = check(&Program::new(seed)) {
            println!("seed {seed}: {failure}");
            failures += 1;
        }
    }
    println!("{} of {count} programs agree", count - failures);
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
