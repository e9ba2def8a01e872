//! What the subcommands share about `--depfile`.

use crate::outcome::Outcome;

pub(crate) const NEEDS_OUTPUT: &str = "--depfile needs an output file to name; give one with -o";

/// The line that says which files `target` was made from.
pub(crate) fn rule(target: &str, dependencies: &[String]) -> Result<String, Outcome> {
    shadewright_options::depfile::rule(target, dependencies).map_err(Outcome::usage)
}
