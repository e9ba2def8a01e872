//! Other compilers number lines as `#line` tells them to. This finds such a line in the text that a module carries.

use rustc_hash::FxHashMap;
use shadewright_base::{FileId, Sources};

/// With more runs than this for one path, none is searched.
const MOST_RUNS: usize = 1024;

/// Lines that follow one another, in a file and for the user.
struct Run {
    file: FileId,
    /// The index of the first in its file, its number for the user, and how many there are.
    index: u32,
    number: u32,
    count: u32,
}

/// The runs for each path that the user is told.
#[derive(Default)]
pub(super) struct Numbering(FxHashMap<String, Vec<Run>>);

impl Numbering {
    /// Takes in a file, whose directives count if `has_directives`.
    pub(super) fn add(&mut self, sources: &mut Sources, file: FileId, has_directives: bool) {
        let (text, starts) = (sources.files[file].text.clone(), sources.files[file].line_starts().to_vec());
        let (mut path, mut index, mut number) = (sources.files[file].path.clone(), 0, 1);
        for (next, line) in (1..).zip(starts.windows(2)).filter(|_| has_directives) {
            let Some((new_number, new_path)) = directive(&text[line[0] as usize..line[1] as usize]) else { continue };
            self.0.entry(path.clone()).or_default().push(Run { file, index, number, count: next - 1 - index });
            sources.renumber(file, line[1], new_number, new_path);
            (path, index, number) = (new_path.map_or(path, String::from), next, new_number);
        }
        self.0.entry(path).or_default().push(Run { file, index, number, count: starts.len() as u32 - index });
    }

    /// The file and the index of a line, if just one has this path and number.
    pub(super) fn find(&self, path: &str, number: u32) -> Option<(FileId, usize)> {
        let runs = self.0.get(path).filter(|runs| runs.len() <= MOST_RUNS)?;
        let mut found = runs.iter().filter_map(|run| {
            let distance = number.checked_sub(run.number).filter(|&distance| distance < run.count)?;
            Some((run.file, (run.index + distance) as usize))
        });
        found.next().filter(|_| found.next().is_none())
    }
}

/// The number and the path that a line sets, if it is a `#line`.
fn directive(line: &str) -> Option<(u32, Option<&str>)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("line")?;
    let number = rest.split_whitespace().next()?.parse().ok()?;
    Some((number, rest.split('"').nth(1).filter(|path| path.len() <= shadewright_base::limits::TOKEN_BYTES)))
}
