//! What the debug information in a SPIR-V module tells, whichever compiler made it.

use std::collections::HashMap;
use std::fmt;

use shadewright_base::{Diagnostics, Interner, Sources, Span};
use shadewright_driver as driver;

use crate::Error;
use crate::diagnostic::{printable_line, resolve};

/// A place in the source of a module. It displays as `PATH:LINE:COLUMN` and, on a line of its own, the text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// As the module gives it.
    pub path: String,
    /// From one.
    pub line: u32,
    /// From one, in characters. If the module gives none, that of the first character after the indentation.
    pub column: u32,
    /// The whole line without its end, if the module carries it.
    pub text: Option<String>,
    /// The name of the function that was inlined here, if this is a call.
    pub callee: Option<String>,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable_line(&self.path), self.line, self.column)?;
        if let Some(callee) = &self.callee {
            write!(f, ": `{}` was inlined here", printable_line(callee))?;
        }
        self.text.iter().try_for_each(|text| write!(f, "\n{}", printable_line(text)))
    }
}

/// A file that a module carries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// As the module gives it. It may be absolute, or lead anywhere.
    pub path: String,
    /// A path with `/` that stays inside any folder that it is joined to, and that no other file of the module has.
    pub relative_path: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// Where the instruction with a result id came from, and then each call that it was inlined through, innermost first.
///
/// ```
/// # use shadewright::{DebugInfo, Source, Target};
/// let text = "#version 450\nbuffer B { float x; };\nvoid main() {\n  x = sqrt(x);\n}";
/// let spirv = shadewright::compile(&Source::new("a.comp", text), &Target::spirv().debug_info(DebugInfo::Full))?.to_bytes();
/// let mut places = (1..100).filter_map(|id| shadewright::locate(&spirv, id).ok()).flatten();
/// assert!(places.any(|place| place.path == "a.comp" && place.line == 4));
/// # Ok::<(), shadewright::Error>(())
/// ```
///
/// # Errors
///
/// If `spirv` is not binary SPIR-V, does not define the id, or gives it no position.
pub fn locate(spirv: &[u8], id: u32) -> Result<Vec<SourceLine>, Error> {
    let (mut sources, mut names, mut diagnostics) = Default::default();
    let span =
        driver::locate(spirv, id, &mut sources, &mut names, &mut diagnostics).ok_or_else(|| error(diagnostics))?;
    let calls = sources.inlinings(span).map(|inlining| (inlining.call, Some(&names[inlining.function])));
    Ok([(span, None)].into_iter().chain(calls).filter_map(|(span, callee)| line_at(&sources, span, callee)).collect())
}

fn line_at(sources: &Sources, span: Span, callee: Option<&str>) -> Option<SourceLine> {
    let (range, position) = (sources.expanded(span)?, sources.position(span)?);
    let file = &sources.files[range.file];
    let start = file.line_starts()[file.line_index(range.start)];
    let text = file.text[start as usize..].split(['\r', '\n']).next().filter(|_| !file.is_stand_in);
    let (text, callee) = (text.map(String::from), callee.map(String::from));
    Some(SourceLine { path: position.path.into(), line: position.line, column: position.column, text, callee })
}

/// The files whose text a module carries, in its order. There may be none.
///
/// # Errors
///
/// If `spirv` is not binary SPIR-V.
pub fn sources(spirv: &[u8]) -> Result<Vec<SourceFile>, Error> {
    let mut diagnostics = Diagnostics::default();
    let files = driver::sources(spirv, &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(error(diagnostics));
    }
    let mut tree = Tree::default();
    Ok(files.into_iter().map(|(path, bytes)| SourceFile { relative_path: tree.add(&path), path, bytes }).collect())
}

fn error(diagnostics: Diagnostics) -> Error {
    let mut diagnostics = resolve(diagnostics, &Sources::default(), &Interner::default(), "");
    diagnostics.iter_mut().for_each(|diagnostic| diagnostic.input = None);
    Error { diagnostics }
}

/// The names that are taken, by their folder and in lower case, as some file systems compare them.
#[derive(Default)]
struct Tree(HashMap<(usize, String), Taken>);

#[derive(Clone, Copy)]
enum Taken {
    Folder(usize),
    File,
}

impl Tree {
    fn add(&mut self, path: &str) -> String {
        let mut names = Vec::new();
        for name in path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
            if name != ".." || names.pop_if(|last| *last != "..").is_none() {
                names.push(name);
            }
        }
        let (file, mut folder) = (names.pop().unwrap_or("source"), 0);
        let mut parts: Vec<String> = names.into_iter().map(|name| self.take(&mut folder, name, true)).collect();
        parts.push(self.take(&mut folder, file, false));
        parts.join("/")
    }

    /// A name in `folder` that is free, or that is the folder asked for, which `folder` then becomes.
    fn take(&mut self, folder: &mut usize, name: &str, is_folder: bool) -> String {
        let mut name = harmless(name);
        loop {
            let (fresh, key) = (self.0.len() + 1, (*folder, name.to_lowercase()));
            match self.0.get(&key) {
                Some(&Taken::Folder(known)) if is_folder => *folder = known,
                Some(_) => {
                    name = format!("{fresh}_{name}");
                    continue;
                }
                None => {
                    self.0.insert(key, if is_folder { Taken::Folder(fresh) } else { Taken::File });
                    *folder = fresh;
                }
            }
            return name;
        }
    }
}

/// A name that no system takes for a parent, a drive or a device.
fn harmless(name: &str) -> String {
    let kept = name.trim_end_matches(['.', ' ']);
    let plain = kept.chars().map(|it| if it.is_control() || "<>:\"|?*".contains(it) { '_' } else { it });
    let name: String = plain.chain(std::iter::repeat_n('_', name.len() - kept.len())).collect();
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port =
        (stem.starts_with("COM") || stem.starts_with("LPT")) && stem.chars().skip(3).map(char::is_numeric).eq([true]);
    if is_port || matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$") {
        format!("_{name}")
    } else {
        name
    }
}
