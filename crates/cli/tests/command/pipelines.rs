//! `reflect` and `link`.

use serde_json::{Value, json};

use crate::Folder;

pub(crate) const BOTH: &str = "cbuffer Frame : register(b0) { float3 tint; };
Texture2D map : register(t0);
float4 place(out float2 uv : UV) : SV_Position { uv = tint.xy; return 0; }
float4 shade(float2 uv : UV) : SV_Target { return map[uv] * tint.z; }
";

#[test]
fn reflection_is_json_unless_a_flag_or_an_extension_says_otherwise() {
    let folder = Folder::with(&[("a.hlsl", BOTH)]);
    let reflect =
        |more: &str| String::from_utf8(folder.succeeds(&format!("reflect a.hlsl --stage vs --entry place {more}")));
    let reflection: Value = serde_json::from_str(&reflect("").unwrap()).unwrap();
    assert_eq!((&reflection["version"], &reflection["entry_points"][0]["name"]), (&json!(1), &json!("place")));
    assert!(reflect("--format table").unwrap().contains("padding"));
    assert!(reflect("--format rust --bytemuck").unwrap().contains("::bytemuck::Pod"));
    reflect("-o a.h --depfile a.d").unwrap();
    assert!(folder.text("a.h").contains("    float tint[3];\n    uint8_t _pad12[4];\n"));
    assert_eq!(folder.text("a.d"), "a.h: a.hlsl\n");
}

#[test]
fn a_pipeline_is_a_folder_of_stages_and_their_reflection() {
    let folder = Folder::with(&[("a.hlsl", BOTH)]);
    folder.succeeds("link a.hlsl:pixel:shade a.hlsl:vertex:place -o out --host c");
    assert_ne!(folder.spirv("out/vert.spv"), folder.spirv("out/frag.spv"));
    let reflection: Value = serde_json::from_str(&folder.text("out/reflection.json")).unwrap();
    let map = &reflection["resources"][1];
    assert_eq!((&map["name"], &map["declared"]["binding"], &map["binding"]), (&json!("map"), &json!(0), &json!(1)));
    assert!(folder.text("out/host.h").contains("#define MAP_BINDING 1u\n"));
    folder.succeeds("link a.hlsl:pixel:shade a.hlsl:vertex:place -o out --to wgsl");
    assert!(folder.text("out/frag.wgsl").contains("@binding(1)"));
}

#[test]
fn stages_that_disagree_write_nothing() {
    let folder = Folder::with(&[("a.hlsl", BOTH), ("b.hlsl", &BOTH.replace("UV", "ST"))]);
    folder.fails("link a.hlsl:vs:place b.hlsl:ps:shade -o out", 1, "no output with the semantic `ST0`");
    folder.fails("link a.hlsl:vortex -o out", 2, "`vortex` is no stage");
    assert_eq!(folder.names(), ["a.hlsl", "b.hlsl"]);
}
