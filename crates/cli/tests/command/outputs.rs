//! Where output goes, and what is never lost.

use crate::{BAD, Folder, GOOD, spirv};

#[test]
fn without_o_spirv_goes_beside_the_input_and_text_to_standard_output() {
    let folder = Folder::with(&[("src/a.vert", GOOD), ("b.frag", GOOD)]);
    folder.succeeds("check b.frag");
    assert!(folder.succeeds("compile b.frag --to ir").starts_with(b"swir "));
    assert_eq!(folder.names(), ["b.frag", "src"]);
    folder.succeeds("compile src/a.vert");
    folder.spirv("src/a.vert.spv");
    folder.succeeds("compile src/a.vert b.frag --to ir");
    assert!(folder.text("b.frag.swir").starts_with("swir "));
}

#[test]
fn o_names_a_file_whose_extension_picks_the_language_or_a_folder() {
    let folder = Folder::with(&[("src/a.vert", GOOD), ("b.frag", GOOD)]);
    folder.succeeds("compile b.frag -o b.swir");
    folder.succeeds("compile b.swir -o indirect.spv");
    folder.succeeds("compile src/a.vert b.frag -o new/deep");
    assert_eq!(folder.spirv("indirect.spv"), folder.spirv("new/deep/b.frag.spv"));
    folder.succeeds("compile src/a.vert -o new");
    folder.succeeds("compile src/a.vert -o other/");
    assert_eq!(folder.spirv("new/a.vert.spv"), folder.spirv("other/a.vert.spv"));
}

#[test]
fn a_dash_is_standard_input_and_output() {
    let folder = Folder::with(&[]);
    let ir = folder.pipe("compile - --stage comp --to ir", GOOD.as_bytes());
    spirv(&folder.pipe("compile -", &ir.stdout).stdout);
    assert!(folder.pipe("check - --stage comp", BAD.as_bytes()).stderr.contains("<stdin>:2:15"));
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let folder = Folder::with(&[]);
    let mut child = folder.command("compile - --stage comp").spawn().unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), GOOD.as_bytes()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn outputs_that_would_collide_are_refused_before_any_work() {
    let folder = Folder::with(&[("x/a.vert", GOOD), ("y/a.vert", GOOD)]);
    folder.fails("compile x/a.vert y/a.vert -o out", 2, "would both be written");
    folder.fails("compile x/a.vert ./x/a.vert", 2, "would both be written");
    folder.fails("compile x/a.vert y/a.vert -o out.spv", 2, "must name a folder");
    folder.fails("compile x/a.vert -o a.spv --depfile ./a.spv", 2, "both an output and the dependency file");
    assert_eq!(folder.names(), ["x", "y"]);
}

#[test]
fn no_input_is_overwritten() {
    let main = "#version 450\n#include \"lib.h\"\nvoid main() {}";
    let folder = Folder::with(&[("a.comp", main), ("lib.h", "// kept"), ("a.comp.spv", GOOD)]);
    folder.fails("compile a.comp --to spv -o ./a.comp", 2, "it is an input");
    folder.fails("compile a.comp -o lib.h", 2, "it is an input");
    folder.fails("compile a.comp -o out --depfile lib.h", 2, "it is an input");
    folder.fails("compile a.comp a.comp.spv --from glsl --stage comp", 2, "it is an input");
    assert_eq!([folder.text("a.comp"), folder.text("lib.h"), folder.text("a.comp.spv")], [main, "// kept", GOOD]);
}

#[test]
fn a_failure_leaves_earlier_outputs_whole_and_a_success_replaces_them() {
    let folder = Folder::with(&[("a.comp", BAD), ("a.spv", "earlier"), ("a.d", "rule")]);
    folder.fails("compile a.comp -o a.spv --depfile a.d", 1, "missing");
    assert_eq!([folder.text("a.spv"), folder.text("a.d")], ["earlier", "rule"]);
    folder.write("a.comp", GOOD);
    folder.succeeds("compile a.comp -o a.spv --depfile a.d");
    folder.spirv("a.spv");
    assert_eq!(folder.names(), ["a.comp", "a.d", "a.spv"]);
}

#[cfg(unix)]
#[test]
fn links_and_devices_are_written_through() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with(&[("a.comp", GOOD), ("real/a.spv", "earlier")]);
    for (link, target) in [("link", "real/a.spv"), ("dangling", "real/new.spv"), ("source", "a.comp")] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.succeeds("compile a.comp -o link");
    folder.succeeds("compile a.comp -o dangling");
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.spirv("real/a.spv"), folder.spirv("real/new.spv"));
    folder.fails("compile a.comp -o source", 2, "it is an input");
    spirv(&folder.succeeds("compile a.comp -o /dev/stdout"));
}

#[test]
fn the_dependency_file_has_a_rule_for_each_output() {
    let main = "#version 450\n#include \"my $lib.glsl\"\nvoid main() {}";
    let folder = Folder::with(&[("a.vert", main), ("b.frag", GOOD), ("inc/my $lib.glsl", "")]);
    folder.succeeds("compile a.vert b.frag -Iinc -o out --depfile deps");
    assert_eq!(folder.text("deps"), "out/a.vert.spv: a.vert inc/my\\ $$lib.glsl\nout/b.frag.spv: b.frag\n");
    folder.fails("compile b.frag -o - --depfile deps", 2, "needs an output file");
}
