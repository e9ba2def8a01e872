//! Structs for the host, put before the host's own compilers. The programs here assert offsets that were worked out.

use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use shadewright::Target;
use shadewright::reflect::{HostOptions, Reflection};

use crate::read;

const AWKWARD: &str = "#version 450
    #extension GL_EXT_scalar_block_layout : require
    struct Tail { double wide; float narrow; };
    layout(set = 2, binding = 5) uniform Frame {
        bool isOn;
        mat3 normal;
        float weights[3];
        vec2 match, near;
        int Frame, NULL;
    } frame;
    layout(binding = 1, scalar) buffer Packed { Tail tail; float after; vec3 points[]; } tight;
    layout(local_size_x = 32) in;
    void main() { tight.after = frame.weights[0]; }";

fn reflect(path: &str, text: &str) -> Reflection {
    read(path, text).reflect(&Target::spirv()).unwrap()
}

#[track_caller]
fn assert_compiles(tool: &str, arguments: &str, files: [(&str, &str); 2]) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    match Command::new(tool).args(arguments.split(' ')).arg(files[1].0).current_dir(&folder).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => shadewright_testing::skip_or_fail(tool),
        output => {
            let output = output.unwrap();
            assert!(output.status.success(), "{}\n{}", String::from_utf8_lossy(&output.stderr), files[0].1);
        }
    }
}

#[track_caller]
fn assert_holds_in_c(header: &str, conditions: &[&str]) {
    let assertions: String = conditions.iter().map(|it| format!("static_assert({it}, \"\");\n")).collect();
    let files = [("host.h", header), ("use.c", &format!("#include \"host.h\"\n{assertions}"))];
    assert_compiles("cc", "-std=c11 -Wall -Wextra -Wpadded -pedantic -Werror -fsyntax-only", files);
    assert_compiles("c++", "-x c++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only", files);
}

#[test]
fn the_header_has_every_member_at_its_offset() {
    assert_holds_in_c(
        &reflect("a.comp", AWKWARD).to_c(&HostOptions::new()),
        &[
            "offsetof(Frame, normal[2]) == 48 && offsetof(Frame, weights[1].value) == 80",
            "offsetof(Frame, match) == 112 && offsetof(Frame, near_) == 120 && offsetof(Frame, NULL_) == 132",
            "sizeof(Frame) == 144 && FRAME_SET == 2 && FRAME_BINDING == 5 && MAIN_WORKGROUP_SIZE_X == 32",
            "offsetof(Packed, tail_narrow) == 8 && offsetof(Packed, after) == 12",
            "PACKED_POINTS_OFFSET == 16 && PACKED_POINTS_STRIDE == 12 && sizeof(Packed_points_element) == 12",
        ],
    );
}

#[test]
fn so_do_the_structs_in_rust() {
    let structs = reflect("a.comp", AWKWARD).to_rust(&HostOptions::new());
    let program = "include!(\"host.rs\");
        use std::mem::offset_of;
        const _: () = assert!(offset_of!(Frame, match_) == 112 && offset_of!(Frame, near) == 120);
        const _: () = assert!(size_of::<Frame>() == 144 && FRAME_BINDING == 5);
        pub const FRAME: Frame = Frame { isOn: 1, normal: [[1.0; 4]; 3], ..Frame::ZERO };";
    let arguments = "--edition=2024 --crate-type=lib --emit=metadata -Dwarnings";
    assert_compiles("rustc", arguments, [("host.rs", &structs), ("lib.rs", program)]);
}

#[test]
fn a_prefix_lets_two_headers_stand_together() {
    let reflection = reflect("a.comp", AWKWARD);
    let [sky, sea] = ["Sky", "Sea"].map(|prefix| reflection.to_c(&HostOptions::new().prefix(prefix)));
    assert_holds_in_c(&(sky + &sea), &["sizeof(SkyFrame) == sizeof(SeaFrame) && SEA_FRAME_BINDING == 5"]);
}

#[test]
fn no_name_becomes_code() {
    let mut module = read("a.comp", AWKWARD);
    let frame = module.resources().remove(0);
    module.set_name(frame.id, Some("*/ 1; #error name \\")).unwrap();
    let block = frame.block.unwrap();
    module.set_name(block.members[0].id, Some("a; int \"b")).unwrap();
    module.set_name(block.members[1].id, Some("größe")).unwrap();
    let header = module.reflect(&Target::spirv()).unwrap().to_c(&HostOptions::new());
    assert_holds_in_c(&header, &["offsetof(Frame, a_int_b) == 0 && offsetof(Frame, gruf6udfe) == 16"]);
}
