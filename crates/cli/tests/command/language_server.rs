//! `lsp` as a process, and under a real Neovim.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::Folder;

#[test]
fn the_status_tells_whether_the_editor_asked_for_shutdown() {
    let frame = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let [start, shutdown, exit] =
        [r#"{"id":1,"method":"initialize"}"#, r#"{"id":2,"method":"shutdown"}"#, r#"{"method":"exit"}"#].map(frame);
    let folder = Folder::with(&[]);
    assert_eq!(folder.pipe("lsp --stdio", format!("{start}{shutdown}{exit}").as_bytes()).status, 0);
    assert_eq!(folder.pipe("lsp", format!("{start}{exit}").as_bytes()).status, 1);
}

#[test]
fn neovim_gets_diagnostics_definitions_renames_and_completions() {
    let (folder, root) = (Folder::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let own = Path::new(env!("CARGO_BIN_EXE_shadewright")).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new("nvim");
    command
        .args(["--clean", "--headless", "-n", "-l"])
        .arg(root.join("editors/neovim/test.lua"))
        .arg(root.join("docs/editors.md"));
    command.env("PATH", std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others))).unwrap());
    let output = match command.env("XDG_STATE_HOME", folder.path("state")).current_dir(folder.path("")).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return shadewright_testing::skip_or_fail("nvim"),
        output => output.unwrap(),
    };
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "a.frag passed\na.hlsl passed\na.wgsl passed\n", "{said}");
    assert!(output.status.success(), "{said}");
}
