//! CMake projects that were written for other compilers, built with only the program's path changed.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::Folder;

const FINDS_GLSLC: &str = r#"
cmake_minimum_required(VERSION 3.24)
project(game NONE)
find_package(Vulkan COMPONENTS glslc)
add_custom_command(
  OUTPUT shader.spv
  COMMAND ${Vulkan_GLSLC_EXECUTABLE} --target-env=vulkan1.2 -O -Werror -MD -MF shader.d -o shader.spv ${CMAKE_SOURCE_DIR}/a.comp
  DEPFILE shader.d
  COMMENT "compiling the shader"
  VERBATIM)
add_custom_target(shaders ALL DEPENDS shader.spv)
"#;

const CALLS_DXC: &str = r#"
cmake_minimum_required(VERSION 3.24)
project(game NONE)
find_program(DXC dxc REQUIRED)
add_custom_command(
  OUTPUT shader.spv
  COMMAND ${DXC} -nologo -spirv -T cs_6_5 -E main -O3 -WX -enable-16bit-types -fspv-target-env=vulkan1.3
          -fspv-extension=SPV_EXT_descriptor_indexing -fspv-extension=KHR -fvk-u-shift 384 0
          -MD -MF shader.d -Fo shader.spv ${CMAKE_SOURCE_DIR}/a.hlsl
  DEPFILE shader.d
  COMMENT "compiling the shader"
  VERBATIM)
add_custom_target(shaders ALL DEPENDS shader.spv)
"#;

/// The command under another name, for as long as the folder lasts.
pub(crate) fn program_named(name: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join(name).with_extension(env::consts::EXE_EXTENSION);
    fs::hard_link(env!("CARGO_BIN_EXE_shadewright"), &program).unwrap();
    (folder, program)
}

/// Builds a project whose shader stores the `VALUE` of `value.h`, and again after that has changed.
fn check_build(folder: &Folder, tool: &str, variable: &str) {
    let (_programs, program) = program_named(tool);
    let cmake = |arguments: &[&str]| {
        shadewright_testing::succeeds(Command::new("cmake").args(arguments).current_dir(folder.path("")))
    };
    if cmake(&["-S.", "-Bbuild", "-GNinja", &format!("-D{variable}={}", program.display())]).is_none() {
        return;
    }
    for value in [1234, 5678] {
        folder.write("value.h", &format!("#define VALUE {value}"));
        assert!(cmake(&["--build", "build"]).unwrap().contains("compiling the shader"));
        assert!(folder.spirv("build/shader.spv").contains(&value));
        assert!(!cmake(&["--build", "build"]).unwrap().contains("compiling the shader"));
    }
}

#[test]
fn a_project_that_finds_glslc_builds() {
    let shader =
        "#version 450\n#include \"value.h\"\nlayout(binding = 0) buffer B { uint b; };\nvoid main() { b = VALUE; }";
    check_build(
        &Folder::with(&[("CMakeLists.txt", FINDS_GLSLC), ("a.comp", shader)]),
        "glslc",
        "Vulkan_GLSLC_EXECUTABLE",
    );
}

#[test]
fn a_project_that_calls_dxc_builds() {
    let shader =
        "#include \"value.h\"\nRWBuffer<uint> b : register(u0);\n[numthreads(1, 1, 1)] void main() { b[0] = VALUE; }";
    check_build(&Folder::with(&[("CMakeLists.txt", CALLS_DXC), ("a.hlsl", shader)]), "dxc", "DXC");
}
