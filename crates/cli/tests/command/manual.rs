//! Completions and the man page.

use crate::Folder;

#[test]
fn completions_know_the_flags_of_subcommands() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = String::from_utf8(Folder::with(&[]).succeeds(&format!("completions {shell}"))).unwrap();
        assert!(script.contains("spirv-version") && script.contains("watch"), "{shell}");
    }
}

#[test]
fn the_man_page_has_every_subcommand_and_its_flags() {
    let page = String::from_utf8(Folder::with(&[]).succeeds("man")).unwrap();
    for part in [".TH shadewright 1", "SHADEWRIGHT LINK", "SHADEWRIGHT DXC", r"\-\-spirv\-version", "EXIT STATUS"] {
        assert!(page.contains(part), "{part}");
    }
}
