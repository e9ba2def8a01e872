//! What the flags ask for, and the exit statuses.

use crate::{BAD, Folder, GOOD, spirv};

#[test]
fn defines_and_include_folders_reach_the_preprocessor() {
    let main = "#version 450\n#include <lib.glsl>\n#if A != 1 || B != 7 || (C + 0) != 0 || L != 2\n#error\n#endif\nvoid main() {}";
    let folder = Folder::with(&[("a.comp", main), ("one/lib.glsl", "#define L 1"), ("two/lib.glsl", "#define L 2")]);
    folder.succeeds("check a.comp -DA -D B=7 -DC= -Inone -Itwo -I one");
    folder.fails("check a.comp -DA -D B=7 -DC= -Ione -Itwo", 1, "a.comp:4:");
}

#[test]
fn the_stage_comes_from_the_flag_or_the_name() {
    let fragment = "#version 450\nvoid main() { discard; }";
    let folder = Folder::with(&[("a.frag.glsl", fragment), ("b.txt", fragment)]);
    folder.succeeds("check a.frag.glsl");
    for alias in ["frag", "fragment", "pixel", "ps"] {
        folder.succeeds(&format!("check b.txt --stage={alias}"));
    }
    folder.fails("check a.frag.glsl --stage vert", 1, "a.frag.glsl:2:");
    folder.fails("check b.txt", 1, "stage");
}

#[test]
fn the_version_follows_the_environment_and_the_last_flag_wins() {
    let folder = Folder::with(&[("a.comp", GOOD)]);
    let version = |flags| spirv(&folder.succeeds(&format!("compile a.comp -o - {flags}")))[1];
    assert_eq!(version(""), 0x10500);
    assert_eq!(version("--env vulkan1.3 --env=vulkan1.0"), 0x10000);
    assert_eq!(version("--env vulkan1.1 --spirv-version 1.4"), 0x10400);
}

#[test]
fn strip_drops_names_and_g_adds_locations_to_the_text_ir() {
    let folder = Folder::with(&[("a.comp", "#version 450\nshared int tally;\nvoid main() { tally = 1; }")]);
    let has =
        |flags, word| String::from_utf8_lossy(&folder.succeeds(&format!("compile a.comp -o - {flags}"))).contains(word);
    assert!(has("", "tally") && !has("--strip", "tally"));
    assert!(has("--to ir -g", "a.comp") && !has("--to ir", "a.comp"));
}

#[test]
fn what_is_not_built_is_status_1_and_says_so() {
    let folder = Folder::with(&[("a.comp", GOOD)]);
    folder.fails("compile a.comp -g --to glsl -o out", 1, "not supported yet");
    assert_eq!(folder.names(), ["a.comp"]);
}

#[test]
fn wrong_usage_and_missing_files_are_status_2() {
    let folder = Folder::with(&[("a.comp", GOOD), ("bad.comp", BAD)]);
    folder.fails("", 2, "Usage");
    folder.fails("compile", 2, "INPUT");
    folder.fails("compile a.comp --stag comp", 2, "--stage");
    folder.fails("compile a.comp --stage nonsense", 2, "rahit");
    folder.fails("compile a.comp --shift q=1", 2, "t=16");
    folder.fails("compile a.comp --jobs 0", 2, "--jobs");
    folder.fails("check - -", 2, "only once");
    folder.fails("compile a.comp -o no/such/a.spv", 2, "cannot write `no/such/a.spv`");
    folder.fails("check absent.comp bad.comp", 2, "cannot read `absent.comp`");
    assert!(String::from_utf8(folder.succeeds("compile --help")).unwrap().contains("--depfile"));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = Folder::with(&[("a.comp", "#version 450\n#include \"huge.comp\"\nvoid main() {}")]);
    std::fs::File::create(folder.path("huge.comp"))
        .unwrap()
        .set_len(shadewright::Source::MAX_BYTES as u64 + 1)
        .unwrap();
    folder.fails("check huge.comp", 1, "limit of 64 MiB");
    folder.fails("check a.comp", 1, "limit of 64 MiB");
}

#[cfg(unix)]
#[test]
fn an_endless_device_is_refused() {
    let folder = Folder::with(&[("a.comp", "#version 450\n#include \"/dev/zero\"\nvoid main() {}")]);
    folder.fails("check /dev/zero --stage comp", 1, "limit of 64 MiB");
    folder.fails("check a.comp", 1, "not a regular file");
}

#[test]
fn glsl_is_written_for_the_version_and_api_that_are_asked_for() {
    let shader =
        "#version 450\nlayout(binding = 0) uniform Data { vec4 place; };\nvoid main() { gl_Position = place; }";
    let folder = Folder::with(&[("a.vert", shader), ("part.frag", "#version 330\nfloat half_of(float x);")]);
    for (flags, expected) in [
        ("", "#version 450"),
        ("--glsl-version 300es", "#version 300 es"),
        ("--env opengl --plain-uniforms", "uniform vec4 place;"),
        ("--env opengl --flatten-blocks", "uniform vec4 Data[1];"),
    ] {
        folder.succeeds(&format!("compile a.vert -o b.vert {flags}"));
        let written = folder.text("b.vert");
        assert!(written.contains(expected), "{written}");
    }
    folder.fails("compile a.vert --to glsl --glsl-version 100 --env vulkan1.2", 1, "Vulkan has no GLSL 100");
    folder.fails("compile a.vert --flatten-blocks", 1, "only in GLSL for OpenGL");
    folder.fails("compile a.vert --to glsl --flatten-blocks --plain-uniforms", 2, "cannot be used with");
    folder.succeeds("check part.frag --env opengl");
}

#[test]
fn clip_space_changes_only_on_request() {
    let folder = Folder::with(&[("a.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }")]);
    let text = |flags| String::from_utf8(folder.succeeds(&format!("compile a.vert --to glsl -o - {flags}"))).unwrap();
    assert!(!text("").contains("gl_Position."));
    assert!(text("--flip-y").contains(".x, -gl_Position.y, gl_Position.z, "));
    assert!(text("--clip-depth -1..1").contains(".z * 2.0 - "));
    assert!(text("--clip-depth=0..1").contains(") * 0.5, "));
}

#[test]
fn overrides_are_fixed_and_bounds_are_chosen() {
    let text =
        "override n = 4u; var<workgroup> a: array<u32, 8>; @compute @workgroup_size(n) fn main() { a[a[0]] = 1; }";
    let folder = Folder::with(&[("a.wgsl", text)]);
    let glsl = |flags| String::from_utf8(folder.succeeds(&format!("compile a.wgsl --to glsl -o - {flags}"))).unwrap();
    assert!(glsl("--override n=16").contains("local_size_x = 16"));
    assert!(glsl("").contains("min(") && !glsl("--bounds unchecked").contains("min("));
    folder.fails("check a.wgsl --override m=1", 1, "no override `m`");
    folder.fails("check a.wgsl --override n", 2, "expected a name and a value");
}
