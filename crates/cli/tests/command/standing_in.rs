//! Running in the place of glslc, glslang and dxc.

use std::fs;

use crate::{BAD, Folder, GOOD, spirv};

const INCLUDER: &str = "#version 450\n#include \"lib.glsl\"\nvoid main() { f(); }\n";
const RESOURCES: &str = "#version 450
layout(binding = 1) uniform texture2D t;
layout(set = 1, binding = 1) uniform texture2D u;
layout(binding = 2) uniform sampler s;
layout(binding = 3) buffer B { vec4 v; } b;
uniform texture2D unused;
uniform texture2D automatic;
void main() { b.v = texture(sampler2D(t, s), vec2(0)) + texture(sampler2D(u, s), vec2(0)) + texture(sampler2D(automatic, s), vec2(0)); }";
const PIXEL: &str = "Texture2D t : register(t1); Texture2D far : register(t1, space1); SamplerState s : register(s1);
StructuredBuffer<float4> read : register(t2); RWStructuredBuffer<float4> written; float4 tint;
float4 paint() : SV_Target { written[0] = tint; return t.Sample(s, 0) + far.Sample(s, 0) + read[0]; }";

impl Folder {
    /// Checks that the disassembly of a valid module has each line, or after a `!` lacks it.
    #[track_caller]
    fn has(&self, name: &str, lines: &[&str]) {
        let Some(text) = shadewright_testing::disassemble(&self.spirv(name)) else { return };
        for line in lines {
            let wanted = line.trim_start_matches('!');
            assert_eq!(text.contains(wanted), wanted == *line, "`{line}` in:\n{text}");
        }
    }

    /// The status, standard output and standard error.
    fn answer(&self, arguments: &str) -> (i32, String, String) {
        let ran = self.run(arguments);
        (ran.status, String::from_utf8(ran.stdout).unwrap(), ran.stderr)
    }
}

/// The numbers in C source, as bytes.
fn numbers(text: &str) -> Vec<u8> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(|word| word.strip_prefix("0x"));
    words.flat_map(|hex| u32::from_str_radix(hex, 16).unwrap().to_le_bytes().into_iter().take(hex.len() / 2)).collect()
}

#[test]
fn the_name_of_the_program_chooses_the_tool() {
    let folder = Folder::with(&[("a.comp", GOOD)]);
    let (_programs, program) = crate::builds::program_named("glslangValidator");
    let ran = std::process::Command::new(program).args(["-V", "a.comp"]).current_dir(folder.path("")).output().unwrap();
    assert_eq!((ran.status.code(), &*ran.stdout), (Some(0), &b"a.comp\n"[..]));
    assert_eq!(folder.spirv("comp.spv")[1], 0x0001_0000);
}

#[test]
fn glslc_names_its_outputs() {
    let folder = Folder::with(&[("src/a.vert", GOOD), ("src/b.glsl", GOOD)]);
    folder.succeeds("glslc src/a.vert");
    folder.succeeds("glslc -c src/a.vert -fshader-stage=compute src/b.glsl --target-env=vulkan1.1");
    assert_eq!(folder.names(), ["a.spv", "a.vert.spv", "b.spv", "src"]);
    folder.has("a.vert.spv", &["OpEntryPoint Vertex"]);
    folder.has("b.spv", &["OpEntryPoint GLCompute"]);
    assert_eq!((folder.spirv("a.spv")[1], folder.spirv("b.spv")[1]), (0x0001_0000, 0x0001_0300));
    let piped =
        folder.pipe("glslc -fshader-stage=vert --target-env=vulkan1.1 --target-spv=spv1.4 -o - -", GOOD.as_bytes());
    assert_eq!(spirv(&piped.stdout)[1], 0x0001_0400);
    folder.fails("glslc src/a.vert src/a.vert", 1, "glslc: error: several inputs are not linked");
    folder.fails("glslc src/a.vert -o src/a.vert", 1, "it is an input");
    folder.fails("glslc missing.vert", 1, "glslc: error: cannot read `missing.vert`");
}

#[test]
fn arrays_for_c_hold_the_module() {
    let folder = Folder::with(&[("a.vert", GOOD), ("a.hlsl", PIXEL)]);
    let binary = folder.succeeds("glslc a.vert -o -");
    let text = |arguments| String::from_utf8(folder.succeeds(arguments)).unwrap();
    let (list, initializer) = (text("glslc a.vert -o - -mfmt=num"), text("glslc a.vert -o - -mfmt=c"));
    assert!(list.starts_with("0x07230203,0x00010000,") && numbers(&list) == binary);
    assert_eq!(initializer, format!("{{{}}}\n", list.trim_end()));
    folder.succeeds("glslang -V --vn shader a.vert -o a.h");
    assert!(
        folder.text("a.h").contains("const uint32_t shader[] = {\n\t0x07230203,")
            && numbers(&folder.text("a.h")) == binary
    );
    folder.succeeds("dxc -spirv -T ps_6_0 -E paint -Od a.hlsl -Fh b.h -Fo b.spv");
    assert!(folder.text("b.h").contains("const unsigned char g_paint[] = {\n  0x03, 0x02, 0x23, 0x07,"));
    assert_eq!(numbers(&folder.text("b.h")), fs::read(folder.path("b.spv")).unwrap());
    folder.fails("glslang -V --vn a[];b a.vert", 1, "cannot name an array");
}

#[test]
fn dependency_files_have_each_tools_names() {
    let hlsl = "#include \"lib.glsl\"\n[numthreads(1, 1, 1)] void main() {}";
    let folder = Folder::with(&[("src/a.vert", INCLUDER), ("src/a.hlsl", hlsl), ("src/lib.glsl", "void f() {}")]);
    assert_eq!(folder.succeeds("glslc -M src/a.vert"), b"a.vert.spv: src/a.vert src/lib.glsl\n");
    assert_eq!(folder.succeeds("dxc -spirv -M src/a.hlsl"), b"src/a.hlsl: src/a.hlsl src/lib.glsl\n");
    assert_eq!(folder.names(), ["src"]);
    for (arguments, file, rule) in [
        ("glslc -MD src/a.vert -o b.spv", "b.spv.d", "b.spv: src/a.vert"),
        ("glslc -c -MD -MF c.d -MT $(OUT) src/a.vert", "c.d", "$(OUT): src/a.vert"),
        ("glslang -V src/a.vert --depfile d.d", "d.d", "vert.spv: src/a.vert"),
        ("dxc -spirv -Od -T cs_6_0 src/a.hlsl -Fo e.spv -MD", "e.d", "e.spv: src/a.hlsl"),
        ("dxc -spirv -Od -T cs_6_0 src/a.hlsl -Fo f.spv -MD -MF f.dep", "f.dep", "f.spv: src/a.hlsl"),
    ] {
        folder.succeeds(arguments);
        assert_eq!(folder.text(file), format!("{rule} src/lib.glsl\n"));
    }
    folder.spirv("f.spv");
}

#[test]
fn each_tool_preprocesses_alone() {
    let folder = Folder::with(&[("a.vert", "#version 450\n[A][B]\n"), ("a.hlsl", "[A] __SHADER_TARGET_MINOR\n")]);
    assert_eq!(folder.succeeds("glslc -E -DA -DB=1 -DB=2 a.vert"), b"#version 450\n[][2]\n");
    assert_eq!(folder.succeeds("glslang -E -DA=3 -DB -UB a.vert"), b"#version 450\n[3][B]\n");
    for (arguments, output) in [("-P", "a.i"), ("-P -Fi new.i", "new.i"), ("-P old.i", "old.i")] {
        folder.succeeds(&format!("dxc -spirv -T ps_6_2 -D A {arguments} a.hlsl"));
        assert_eq!(folder.text(output), "[1] 2\n");
    }
}

#[test]
fn messages_and_statuses_have_each_tools_form() {
    let folder = Folder::with(&[("bad.vert", BAD), ("empty.vert", "#version 450\n"), ("good.frag", GOOD)]);
    folder.write("bad.hlsl", "float4 main() : SV_Target { return missing; }");
    let (status, _, said) = folder.answer("glslc -c bad.vert good.frag");
    assert!(
        status == 1 && said.starts_with("bad.vert:2: error: ") && said.ends_with("\n1 error generated.\n"),
        "{said}"
    );
    let (status, said, _) = folder.answer("glslang -V bad.vert good.frag");
    assert!(status == 2 && said.starts_with("bad.vert\nERROR: bad.vert:2: "), "{said}");
    assert!(folder.answer("glslang --quiet --error-column bad.vert").1.starts_with("ERROR: bad.vert:2:15: "));
    assert_eq!(folder.answer("glslang -s bad.vert"), (2, String::new(), String::new()));
    assert_eq!(folder.answer("glslang empty.vert"), (0, String::new(), String::new()));
    assert_eq!(folder.answer("glslang -V empty.vert").0, 3);
    folder.fails("dxc -spirv -Od -T ps_6_0 bad.hlsl -Fo a.spv", 1, "bad.hlsl:1:36: error: ");
    assert_eq!(folder.names(), ["bad.hlsl", "bad.vert", "empty.vert", "good.frag", "good.frag.spv"]);
}

#[test]
fn only_the_tools_own_warnings_are_given() {
    let ours =
        "#version 450\n#extension GL_NV_shader_sm_builtins : enable\ndouble d = 0.12345678901234;\nvoid main() {}";
    let theirs = "#version 450\n#extension GL_made_up : enable\nvoid main() {}";
    let truncates = "float3 main() : SV_Target { return float4(1, 2, 3, 4); }";
    let folder = Folder::with(&[("ours.vert", ours), ("theirs.vert", theirs), ("a.hlsl", truncates)]);
    folder.fails("check ours.vert", 0, "last digits are lost");
    folder.succeeds("glslc -Werror ours.vert");
    folder.fails("glslc theirs.vert", 0, "theirs.vert:2: warning: extension not supported: GL_made_up");
    folder.fails("glslc -Werror theirs.vert", 1, "theirs.vert:2: error: ");
    folder.succeeds("glslc -Werror -w theirs.vert");
    let dxc = |flags| format!("dxc -spirv -Od -T ps_6_0 a.hlsl -Fo a.spv {flags}");
    folder.fails(&dxc(""), 0, "[-Wconversion]");
    folder.fails(&dxc("-WX"), 1, "error: implicit truncation");
    folder.succeeds(&dxc("-WX -Wno-conversion -Wno-unheard-of"));
}

#[test]
fn what_would_change_the_result_is_never_ignored() {
    let folder = Folder::with(&[("a.vert", GOOD), ("a.hlsl", PIXEL)]);
    for flag in ["glslc -S", "glslc -fnan-clamp", "glslc -flimit=MaxLights", "glslang -V -R", "glslang -V --nsf"] {
        folder.fails(&format!("{flag} a.vert"), 1, "does not support");
    }
    folder.fails("dxc -spirv -T ps_6_0 -fspv-reflect a.hlsl -Fo a.spv", 1, "`-fspv-reflect`");
    folder.fails("dxc -T ps_6_0 -E paint a.hlsl -Fo a.dxil", 1, "still needs DXC");
    assert_eq!(folder.names(), ["a.hlsl", "a.vert"]);
}

#[test]
fn glslang_shifts_bindings_by_kind_stage_and_set() {
    let folder = Folder::with(&[("a.frag", RESOURCES)]);
    folder.succeeds("glslang -V a.frag --amb --stb 10 --stb frag 20 1 --ssb vert 30 --shift-ssbo-binding 7");
    let bindings = ["%t Binding 11", "%u Binding 21", "%s Binding 2\n", "%b Binding 10", "%automatic Binding 12"];
    folder.has("frag.spv", &bindings);
    folder.has("frag.spv", &["%unused Binding 13"]);
    folder.succeeds("glslc a.frag -fauto-bind-uniforms -fsampler-binding-base fragment 5");
    folder.has("a.spv", &["%s Binding 7", "%automatic Binding 0", "%unused Binding 2"]);
}

#[test]
fn glslang_reads_as_its_flags_say() {
    let text = "#if __VERSION__ == 460 && defined(GL_SPIRV) && defined(GL_VERTEX_SHADER)\nvoid START() {}\n#endif\n";
    let folder = Folder::with(&[("a.vert", text), ("old.frag", "void main() { float x; }"), ("a.hlsl", PIXEL)]);
    let arguments =
        ["glslang", "-G", "--glsl-version", "460", "-P#define START go", "--sep", "go", "-e", "run", "a.vert"];
    assert!(folder.command("").args(arguments).output().unwrap().status.success());
    assert!(fs::read(folder.path("vert.spv")).unwrap().windows(4).any(|bytes| bytes == b"run\0"));
    // Without a version it is ESSL 100, whose floats need a precision.
    assert_eq!((folder.answer("glslang old.frag").0, folder.answer("glslang -d old.frag").0), (2, 0));
    folder.succeeds("glslang -V -S frag -e paint a.hlsl --hlsl-iomap --stb 100 --suavb 200 --ssb 300");
    folder.has("frag.spv", &["%t Binding 101", "%read Binding 102", "%written Binding 200", "%s Binding 301"]);
}

#[test]
fn dxc_shifts_registers_by_space() {
    let flags = "/spirv /Tps_6_0 -E paint\r\n-fvk-t-shift 10 all -fvk-t-shift 20 1 -fvk-u-shift 30 0 -Fo \"a b.spv\"";
    let folder = Folder::with(&[("a.hlsl", PIXEL), ("flags.rsp", flags)]);
    folder.succeeds("dxc @flags.rsp a.hlsl -nologo -Od");
    folder.has("a b.spv", &["%t Binding 11", "%far Binding 21", "%s Binding 1\n", "%written Binding 0"]);
    folder
        .succeeds("dxc @flags.rsp a.hlsl -Od -fvk-auto-shift-bindings -fvk-bind-globals 5 2 -fspv-entrypoint-name=go");
    folder.has("a b.spv", &["%t Binding 11", "%written Binding 30", "%_ Binding 5", "%_ DescriptorSet 2", "\"go\""]);
}

#[test]
fn dxc_keeps_to_the_permitted_extensions() {
    let folder =
        Folder::with(&[("a.hlsl", "float main(uint view : SV_ViewID) : SV_Target { clip(view - 1.0); return 1; }")]);
    let dxc = |extensions| format!("dxc -spirv -Od -T ps_6_1 a.hlsl -Fo a.spv {extensions}");
    folder.fails(&dxc("-fspv-extension=SPV_EXT_descriptor_indexing"), 1, "needs `SPV_KHR_multiview`");
    folder.succeeds(&dxc("-fspv-extension=KHR"));
    folder.has("a.spv", &["OpKill"]);
    folder.succeeds(&dxc("-fspv-extension=KHR -fspv-extension=SPV_EXT_demote_to_helper_invocation"));
    folder.has("a.spv", &["!OpKill", "OpDemoteToHelperInvocation"]);
    let inline = r#"[[vk::ext_extension("SPV_KHR_ray_cull_mask")]] [[vk::ext_builtin_input(6021)]] static const uint mask;
        struct Ray { uint seen; }; [shader("miss")] void missed(inout Ray ray) { ray.seen = mask; }"#;
    folder.write("a.hlsl", inline);
    folder.succeeds(&dxc("-T lib_6_3 -fspv-target-env=vulkan1.2 -fspv-extension=SPV_KHR_ray_tracing"));
    folder.has("a.spv", &["BuiltIn CullMaskKHR"]);
}

#[test]
fn dxc_counts_instances_from_zero_and_writes_lines_when_asked() {
    let folder = Folder::with(&[("a.hlsl", "float4 main(uint id : SV_InstanceID) : SV_Position { return id; }")]);
    let dxc = |flags| folder.succeeds(&format!("dxc -spirv -Od -T vs_6_0 a.hlsl -Fo a.spv {flags}"));
    dxc("-Zi");
    folder.has("a.spv", &["!BaseInstance", "OpLine", "!NonSemantic"]);
    dxc("-fvk-support-nonzero-base-instance -fspv-debug=vulkan-with-source");
    folder.has("a.spv", &["BuiltIn BaseInstance", "OpISub", "NonSemantic.Shader.DebugInfo"]);
}
