//! The library as C and C++ get it: installed by CMake, found by CMake and pkg-config, and run under valgrind.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;

use shadewright_testing::succeeds;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
const WARNINGS: &str = "-Wall -Wextra -Wpedantic -Wconversion -Werror";

/// Runs a line of the shell in a folder.
#[track_caller]
fn run(folder: &Path, line: &str) -> String {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(folder).env("CRATE", CRATE).env("TARGET", target).env("WARNINGS", WARNINGS);
    // Cargo's own would hide a library that cannot be found.
    succeeds(shell.env_remove("LD_LIBRARY_PATH")).unwrap()
}

#[test]
fn programs_in_c_and_cpp_build_against_the_installed_library_and_run_cleanly() {
    if ["cmake", "ninja", "pkg-config", "valgrind", "c++"]
        .iter()
        .any(|it| succeeds(Command::new(it).arg("--version")).is_none())
    {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| run(folder.path(), line);
    let checked = |program: &str| {
        run(&format!("valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=all {program}"))
    };
    run(r#"cmake -S "$CRATE" -B library -GNinja -DCMAKE_INSTALL_LIBDIR=lib \
            -DSHADEWRIGHT_CARGO_PROFILE=dev -DSHADEWRIGHT_CARGO_TARGET_DIR="$TARGET" &&
        cmake --build library && cmake --install library --prefix first && mv first moved"#);

    run(
        r#"mkdir examples && cp -r "$CRATE"/../../examples/c "$CRATE"/../../examples/lit.* "$CRATE"/../../examples/scene.glsl examples &&
        cmake -S examples/c -B build -GNinja -DCMAKE_PREFIX_PATH="$PWD/moved" \
            -DCMAKE_C_FLAGS="$WARNINGS" -DCMAKE_CXX_FLAGS="$WARNINGS" && cmake --build build"#,
    );
    let text = checked("build/compile");
    assert!(text.contains("starting with 0x7230203\n#version 300 es"), "{text}");
    let text = checked("build/pipeline");
    assert!(text.contains("stage 16: ") && text.contains("albedo: set 1, binding 4, type 2, stages 16"), "{text}");

    let bytes = fs::read(folder.path().join("build/shaders/lit.frag.spv")).unwrap();
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    shadewright_testing::validate(&words, "vulkan1.2");
    assert!(!run("cmake --build build").contains("Compiling"));
    assert!(run("echo >>examples/scene.glsl && cmake --build build").contains("Compiling lit.frag"));

    run(r#"flags=$(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs --static shadewright) &&
        cc -std=c99 $WARNINGS "$CRATE/tests/checks.c" $flags -Wl,-rpath,"$PWD/moved/lib" -o checks &&
        c++ -std=c++11 $WARNINGS -fsyntax-only -x c++ moved/include/shadewright.h"#);
    assert_eq!(checked("./checks examples").trim(), env!("CARGO_PKG_VERSION"));
}
