//! The command, run as a build system runs it, in a folder of its own.

mod builds;
mod debugging;
mod flags;
mod language_server;
mod manual;
mod messages;
mod outputs;
mod pipelines;
mod projects;
mod standing_in;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const GOOD: &str = "#version 450\nvoid main() {}\n";
const BAD: &str = "#version 450\nvoid main() { missing = 1; }\n";

struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The words of a module, which must be valid.
    #[track_caller]
    fn spirv(&self, name: &str) -> Vec<u32> {
        spirv(&fs::read(self.path(name)).unwrap())
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shadewright"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, arguments: &str, stdin: &[u8]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: output.stdout, stderr }
    }

    fn run(&self, arguments: &str) -> Ran {
        self.pipe(arguments, b"")
    }

    /// Checks that a run succeeds in silence, and returns what it printed.
    #[track_caller]
    fn succeeds(&self, arguments: &str) -> Vec<u8> {
        let ran = self.run(arguments);
        assert_eq!((ran.status, &*ran.stderr), (0, ""), "{arguments}");
        ran.stdout
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, saying: &str) {
        let ran = self.run(arguments);
        assert!(ran.status == status && ran.stderr.contains(saying), "{arguments}: {}, {}", ran.status, ran.stderr);
    }
}

#[track_caller]
fn spirv(bytes: &[u8]) -> Vec<u32> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    assert_eq!(words.first(), Some(&0x0723_0203));
    shadewright_testing::validate(&words, "vulkan1.3");
    words
}
