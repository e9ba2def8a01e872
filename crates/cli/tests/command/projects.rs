//! `build`, and the project file.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind};
use std::process::Command;

use serde_json::{Value, json};

use crate::Folder;
use crate::pipelines::BOTH;

const PROJECT: &str = r#"version = 1
include = "shared lib"

[targets.vulkan]
[targets.web]
to = "wgsl"

[shaders.blur]
file = "blur.comp"
matrix = { WIDE = [false, true], IDLE = [1, 2, 3] }
exclude = [{ WIDE = true, IDLE = [2, 3] }]

[pipelines.sprite]
stages = ["sprite.hlsl:vs:place", "sprite.hlsl:ps:shade"]
targets = ["vulkan"]
host = "c"
"#;

const BLUR: &str = "#version 450
#ifdef WIDE
#include \"wide.glsl\"
#endif
void main() {}
";

fn project() -> Folder {
    let wide = ("shared lib/wide.glsl", "layout(local_size_x = 64) in;\n");
    Folder::with(&[("shadewright.toml", PROJECT), ("blur.comp", BLUR), wide, ("sprite.hlsl", BOTH)])
}

impl Folder {
    #[track_caller]
    fn builds(&self, summary: &str) {
        let ran = self.run("build");
        assert!(ran.status == 0 && ran.stderr.contains(summary), "{}, {}", ran.status, ran.stderr);
    }

    /// The path of one permutation's file, by the manifest.
    #[track_caller]
    fn blur(&self, target: &str, defines: Value, file: &str) -> String {
        let manifest: Value = serde_json::from_str(&self.text("build/manifest.json")).unwrap();
        let mut outputs = manifest["outputs"].as_array().unwrap().iter();
        let output = outputs.find(|it| it["target"] == target && it["defines"] == defines).unwrap();
        format!("build/{}", output["files"][file].as_str().unwrap())
    }

    fn wide_wgsl(&self) -> String {
        self.text(&self.blur("web", json!({ "WIDE": true, "IDLE": 1 }), "wgsl"))
    }
}

#[test]
fn the_manifest_leads_to_what_the_flags_would_give_and_equal_outputs_are_stored_once() {
    let folder = project();
    folder.builds("9 built, 0 up to date, 8 files stored");
    let [one, two] = [1, 2].map(|idle| folder.blur("vulkan", json!({ "WIDE": false, "IDLE": idle }), "spv"));
    assert_eq!(one, two);
    assert_eq!(folder.spirv(&one), crate::spirv(&folder.succeeds("compile blur.comp -o -")));
    assert!(folder.wide_wgsl().contains("@workgroup_size(64"));
    folder.succeeds("link sprite.hlsl:vs:place sprite.hlsl:ps:shade -o linked");
    assert_eq!(folder.spirv("build/vulkan/sprite/frag.spv"), folder.spirv("linked/frag.spv"));
    assert!(folder.text("build/vulkan/sprite/host.h").contains("struct Frame"));
}

#[test]
fn only_what_a_change_touches_is_built_again() {
    let folder = project();
    folder.builds("9 built");
    folder.builds("0 built, 9 up to date");
    folder.write("shared lib/wide.glsl", "layout(local_size_x = 32) in;\n");
    folder.builds("2 built, 7 up to date, 8 files stored");
    assert!(folder.wide_wgsl().contains("@workgroup_size(32"));
    assert_eq!(fs::read_dir(folder.path("build/store")).unwrap().count(), 8);

    // This one is found first.
    folder.write("wide.glsl", "layout(local_size_x = 16) in;\n");
    folder.builds("2 built");
    assert!(folder.wide_wgsl().contains("@workgroup_size(16"));
    folder.write("shadewright.toml", &PROJECT.replace("[targets.vulkan]", "[targets.vulkan]\nstrip = true"));
    folder.builds("5 built, 4 up to date");
    fs::remove_file(folder.path(&folder.blur("web", json!({ "WIDE": true, "IDLE": 1 }), "wgsl"))).unwrap();
    folder.builds("1 built");
}

#[test]
fn a_common_error_is_said_once_and_the_earlier_build_stays() {
    let folder = project();
    folder.builds("9 built");
    let before = folder.text("build/manifest.json");
    folder.write("blur.comp", &BLUR.replace("{}", "{\n#ifndef WIDE\nmissing = 1;\n#endif\n}"));
    let ran = folder.run("build");
    assert_eq!((ran.status, ran.stderr.matches("blur.comp:7:1").count()), (1, 1), "{}", ran.stderr);
    assert!(ran.stderr.contains("in 3 of the 4 permutations of `blur` for `web`, all with WIDE=false"));
    assert_eq!(folder.text("build/manifest.json"), before);
    assert!(folder.wide_wgsl().contains("@workgroup_size(64"));
}

#[test]
fn a_build_that_was_stopped_resumes() {
    let folder = project();
    folder.builds("9 built");
    let (manifest, journal) = (folder.text("build/manifest.json"), folder.text("build/.shadewright/journal"));
    // As if it had been stopped while it recorded its last job, and while it wrote a file.
    folder.write("build/.shadewright/journal", &journal[..journal.len() - 9]);
    folder.write("build/.shadewright/0.tmp", "half");
    fs::remove_file(folder.path("build/manifest.json")).unwrap();
    folder.builds("1 built, 8 up to date");
    assert_eq!(folder.text("build/manifest.json"), manifest);
}

#[test]
fn what_leaves_the_project_leaves_the_output() {
    let folder = project();
    folder.builds("9 built");
    folder.write("build/notes.txt", "mine");
    folder.write("shadewright.toml", PROJECT.split("[pipelines").next().unwrap());
    folder.builds("0 built, 8 up to date, 4 files stored");
    assert!(!folder.path("build/vulkan/sprite").exists() && folder.path("build/notes.txt").exists());
}

#[test]
fn a_matrix_of_wgsl_fixes_overrides() {
    let project = "version = 1\nto = 'wgsl'\n[shaders.'a.wgsl']\nmatrix.size = [4, 8]";
    let shader = "override size: u32;\n@compute @workgroup_size(size) fn main() {}";
    let folder = Folder::with(&[("shadewright.toml", project), ("a.wgsl", shader)]);
    folder.builds("2 built");
    assert!(folder.text(&folder.blur("default", json!({ "size": 8 }), "wgsl")).contains("@workgroup_size(8"));
}

#[test]
fn a_mistake_in_the_project_file_is_reported_at_its_place() {
    for (right, wrong, place, saying) in [
        ("version = 1", "version = 2", "1:11", "this release reads version 1"),
        ("include", "inclde", "2:1", "did you mean `include`?"),
        ("\"wgsl\"", "\"metal\"", "6:6", "its values are"),
        ("[targets.web]", "[targets.'../web']", "5:10", "outputs cannot be named after this"),
        ("[1, 2, 3]", "[1, 2, 3, 2]", "10:51", "this value is listed twice"),
        ("WIDE = true", "WIDE = 7", "11:21", "the matrix never gives `WIDE` this value"),
        ("[\"vulkan\"]", "[\"vulcan\"]", "15:12", "did you mean `vulkan`?"),
        ("host = \"c\"", "host = \"c", "16:10", "string"),
    ] {
        let folder = Folder::with(&[("shadewright.toml", &PROJECT.replace(right, wrong))]);
        folder.fails("build", 2, &format!("shadewright.toml:{place}"));
        folder.fails("build", 2, saying);
    }
}

#[test]
fn a_project_file_may_have_a_byte_order_mark_and_carriage_returns() {
    let folder = project();
    folder.builds("9 built");
    folder.write("shadewright.toml", &format!("\u{feff}{}", PROJECT.replace('\n', "\r\n")));
    folder.builds("0 built, 9 up to date");
}

#[test]
fn a_watcher_builds_again_after_a_change_even_one_that_mends_an_error() {
    let folder = project();
    fs::remove_file(folder.path("shared lib/wide.glsl")).unwrap();
    let mut watcher = folder.command("build --watch").spawn().unwrap();
    let mut lines = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut round = || lines.by_ref().take_while(|line| !line.contains("waiting")).collect::<String>();
    let first = round();
    folder.write("next", "layout(local_size_x = 2) in;\n");
    fs::rename(folder.path("next"), folder.path("shared lib/wide.glsl")).unwrap();
    let second = round();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert!(first.contains("wide.glsl") && second.contains("2 built, 7 up to date"), "{first}\n{second}");
}

#[test]
fn ninja_makes_the_same_files_and_follows_includes() {
    let (folder, direct) = (project(), project());
    direct.builds("9 built");
    assert_eq!(folder.run("build --emit ninja").status, 0);
    let ninja = || Command::new("ninja").args(["-f", "build/build.ninja"]).current_dir(folder.path("")).output();
    if ninja().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return shadewright_testing::skip_or_fail("ninja");
    }
    assert_eq!(folder.wide_wgsl(), direct.wide_wgsl());
    for file in ["reflection.json", "host.h"].map(|name| format!("build/vulkan/sprite/{name}")) {
        assert_eq!(folder.text(&file), direct.text(&file));
    }
    let said = || String::from_utf8(ninja().unwrap().stdout).unwrap();
    assert_eq!(said(), "ninja: no work to do.\n");

    folder.write("shared lib/wide.glsl", "layout(local_size_x = 32) in;\n");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(2);
    fs::File::options().append(true).open(folder.path("shared lib/wide.glsl")).unwrap().set_modified(later).unwrap();
    assert!(said().contains("[2/2]"));
    assert!(folder.wide_wgsl().contains("@workgroup_size(32"));
}
