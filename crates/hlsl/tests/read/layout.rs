//! Where the members of buffers lie.

use shadewright::{HlslOptions, Packing};

use crate::{declares, spirv};

const MAIN: &str = "[numthreads(1, 1, 1)] void main() {}";

/// Checks the offsets of the members of the struct that the disassembly calls `name`.
#[track_caller]
fn lies(text: &str, options: HlslOptions, name: &str, expected: &[u32]) {
    let Some(module) = spirv(&format!("{text} {MAIN}"), options) else { return };
    let start = format!("OpMemberDecorate %{name} ");
    let offsets = module.lines().filter_map(|line| line.strip_prefix(&start)?.split_once(" Offset ")?.1.parse().ok());
    assert_eq!(offsets.collect::<Vec<u32>>(), expected);
}

#[test]
fn the_four_packings() {
    let members = "half a; float3 b; Inner c; float d; float2x3 e; row_major float2x3 f; int g[2]; float h;";
    let cases = [
        (Packing::Vulkan, [0, 4, 16, 32, 48, 96, 128, 160], [0, 4, 16, 24, 32, 64, 96, 104]),
        (Packing::DirectX, [0, 4, 16, 24, 32, 80, 112, 132], [0, 4, 16, 24, 28, 52, 76, 84]),
        (Packing::OpenGl, [0, 16, 32, 48, 64, 112, 144, 176], [0, 16, 32, 40, 48, 80, 112, 120]),
        (Packing::Scalar, [0, 4, 16, 24, 28, 52, 76, 84], [0, 4, 16, 24, 28, 52, 76, 84]),
    ];
    for (packing, uniform, storage) in cases {
        let (inner, options) = ("struct Inner { float2 v; };", HlslOptions::new().packing(packing));
        lies(&format!("{inner} cbuffer C {{ {members} }}"), options.clone(), "C", &uniform);
        lies(&format!("{inner} struct T {{ {members} }}; StructuredBuffer<T> t;"), options, "T", &storage);
    }
}

#[test]
fn under_direct_x_each_column_of_a_thin_matrix_takes_a_row() {
    let text = "cbuffer C { float1x3 a; float b; float3x1 c; float d; }";
    lies(text, HlslOptions::new().packing(Packing::DirectX), "C", &[0, 36, 48, 60]);
}

#[test]
fn stated_offsets() {
    lies("cbuffer C { float a : packoffset(c2.y); float2 b : packoffset(c0.z); }", HlslOptions::new(), "C", &[36, 8]);
    lies("float a : register(c3); float b; float c : register(c1);", HlslOptions::new(), "_Globals", &[48, 52, 16]);
    lies(
        "struct P { [[vk::offset(8)]] float a; float b; }; [[vk::push_constant]] P p;",
        HlslOptions::new(),
        "P",
        &[8, 12],
    );
}

#[test]
fn majorness_comes_from_the_member_the_pragma_or_the_option() {
    let text = format!(
        "cbuffer C {{ float2x2 a; column_major float2x2 b;\n#pragma pack_matrix(column_major)\nfloat2x2 c; }} {MAIN}"
    );
    declares(&text, HlslOptions::new().row_major(true), &["%C 0 ColMajor", "%C 1 RowMajor", "%C 2 RowMajor"]);
}
