//! Helpers for the workspace's tests: they run SPIRV-Tools, found on `PATH`, on what the compiler wrote, and with
//! the features `opengl`, `vulkan` and `webgl` they hand it to a driver or a browser.

#[cfg(feature = "opengl")]
pub mod opengl;
#[cfg(feature = "vulkan")]
pub mod vulkan;
#[cfg(feature = "webgl")]
pub mod webgl;

use std::io::{ErrorKind, Write};
use std::process::{Command, Output, Stdio};

/// Says aloud that a check is skipped because `what` is missing. Where `CI` is set, it fails the test instead.
pub fn skip_or_fail(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "{what} is not installed, and CI must not skip the tests that need it");
    // The test harness captures `eprintln!`, but not the stream itself.
    let _ = writeln!(std::io::stderr(), "skipped a check: {what} is not installed");
}

/// Fails the test unless `spirv-val` accepts the module. `env` is a target environment such as `vulkan1.2`, and may be
/// followed by more of the validator's options.
#[track_caller]
pub fn validate(words: &[u32], env: &str) {
    let arguments: Vec<&str> = ["--target-env"].into_iter().chain(env.split_whitespace()).collect();
    let Some(output) = run("spirv-val", &arguments, words) else { return };
    assert!(
        output.status.success(),
        "not valid for {env}: {}\n{}",
        String::from_utf8_lossy(&output.stderr),
        disassemble(words).unwrap_or_default()
    );
}

/// The module as text, without the header or indentation; `None` if `spirv-dis` is not installed.
#[track_caller]
pub fn disassemble(words: &[u32]) -> Option<String> {
    let output = run("spirv-dis", &["--no-header", "--no-indent", "--no-color"], words)?;
    assert!(output.status.success(), "spirv-dis failed: {}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n"))
}

/// The bytes of a module for Vulkan 1.2, from its text; `None` if `spirv-as` is not installed.
#[track_caller]
pub fn assemble(text: &str) -> Option<Vec<u8>> {
    let output =
        pipe("spirv-as", &["--target-env", "vulkan1.2", "--preserve-numeric-ids", "-o", "-"], text.as_bytes())?;
    assert!(output.status.success(), "spirv-as failed: {}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout)
}

/// The bytes of a module after `spirv-opt -O`; `None` if that is not installed.
#[track_caller]
pub fn optimize(words: &[u32]) -> Option<Vec<u8>> {
    let output = run("spirv-opt", &["-O", "-o", "-"], words)?;
    assert!(output.status.success(), "spirv-opt failed: {}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout)
}

/// Runs a command, which must succeed, and gives its standard output; `None` if the program is not installed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> Option<String> {
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            skip_or_fail(&command.get_program().to_string_lossy());
            return None;
        }
        output => output.expect("the program can be started"),
    };
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    Some(stdout.into())
}

fn run(tool: &str, arguments: &[&str], words: &[u32]) -> Option<Output> {
    pipe(tool, arguments, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

fn pipe(tool: &str, arguments: &[&str], bytes: &[u8]) -> Option<Output> {
    let mut command = Command::new(tool);
    command.args(arguments).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            skip_or_fail(tool);
            return None;
        }
        Err(error) => panic!("cannot run {tool}: {error}"),
    };
    // A tool that stops reading early says why in its output.
    let _ = child.stdin.take()?.write_all(bytes);
    Some(child.wait_with_output().expect("the tool was started"))
}
