//! `-g`, `locate` and `sources`.

use crate::{Folder, GOOD};

/// A folder with the module `a.spv`, whose sources have these paths.
fn compiled(flags: &str) -> Folder {
    let main = "#version 450\n#include \"inc/f.glsl\"\nvoid main() { f(); }\n";
    let folder = Folder::with(&[("src/a.comp", main), ("src/inc/f.glsl", "\nvoid f() {}\n")]);
    folder.succeeds(&format!("compile src/a.comp -g -o a.spv {flags}"));
    folder
}

#[test]
fn locate_prints_the_place_and_its_line() {
    const FUNCTION: u32 = 5 << 16 | 54;
    let folder = compiled("");
    let words = folder.spirv("a.spv");
    let id = words.windows(3).rfind(|words| words[0] == FUNCTION).unwrap()[2];
    for id in [format!("{id}"), format!("%{id}")] {
        assert_eq!(folder.succeeds(&format!("locate a.spv {id}")), b"src/inc/f.glsl:2:6\nvoid f() {}\n");
    }
    folder.fails("locate a.spv 9999", 1, "does not define %9999");
    folder.fails("locate src/a.comp 1", 1, "not binary SPIR-V");
    folder.fails("locate a.spv main", 2, "invalid");
}

#[test]
fn sources_writes_only_inside_its_folder() {
    let folder = compiled("--remap-path src=../up");
    assert_eq!(String::from_utf8(folder.succeeds("sources a.spv -o out")).unwrap().lines().count(), 2);
    assert_eq!(folder.text("out/__/up/inc/f.glsl"), folder.text("src/inc/f.glsl"));
    assert_eq!(folder.names(), ["a.spv", "out", "src"]);
    folder.succeeds("compile out/__/up/a.comp -g -o b.spv --remap-path out/__=..");
    assert_eq!(folder.spirv("b.spv"), folder.spirv("a.spv"));
}

#[cfg(unix)]
#[test]
fn sources_follows_no_link() {
    let folder = compiled("--remap-path src=link");
    folder.write("other/a.comp", "mine");
    std::fs::create_dir(folder.path("out")).unwrap();
    std::os::unix::fs::symlink(folder.path("other"), folder.path("out/link")).unwrap();
    folder.fails("sources a.spv -o out", 2, "is a link");
    assert_eq!(folder.text("other/a.comp"), "mine");
}

#[test]
fn a_module_without_debug_information_says_so() {
    let folder = Folder::with(&[("a.comp", GOOD)]);
    folder.succeeds("compile a.comp -o a.spv");
    folder.fails("sources a.spv -o out", 1, "carries no source text");
    folder.fails("locate a.spv 1", 1, "no source positions");
    assert_eq!(folder.names(), ["a.comp", "a.spv"]);
}
