//! Sources in other languages than GLSL, drawn by OpenGL.

use shadewright::GlslVersion::{Es100, Es300, Es310, V120, V330, V450};
use shadewright::{Api, GlslVersion, Source, Stage};
use shadewright_testing::opengl::{self as driver, Draw, Uniform};

use crate::{POINT, check_fragment, compile, opengl, translate};

fn from_wgsl(text: &str, version: GlslVersion) -> String {
    translate("test.wgsl", text, Api::Vulkan, &opengl(version))
}

#[track_caller]
fn check(fragment: &str, version: GlslVersion, draw: &Draw, expected: [f32; 4]) {
    let vertex = translate("test.vert", POINT, Api::Vulkan, &opengl(version));
    if let Some(color) = driver::run(&vertex, fragment, draw) {
        assert_eq!(color, expected, "from\n{fragment}");
    }
}

/// A buffer in which each float holds its own position.
fn counting(words: u8) -> Draw {
    Draw { buffers: vec![(0, (0..words).map(|word| f32::from(word).to_bits()).collect())], ..Draw::default() }
}

#[test]
fn a_uniform_buffer_keeps_its_bytes_in_std140() {
    // The words: `turn` 0, `last` 6, `far` 16, `pairs` 20 with a stride of 4.
    let code = "struct Data { turn: mat3x2f, last: f32, @align(64) far: f32, @align(16) pairs: array<mat2x2f, 2> }
        @group(0) @binding(0) var<uniform> data: Data;
        @fragment fn main() -> @location(0) vec4f {
            let all = data;
            let i = u32(data.turn[0].y);
            return vec4f(data.turn[i + 1].x, all.last, data.far, data.pairs[i][i].y);
        }";
    for version in [Es300, V330, V450] {
        check(&from_wgsl(code, version), version, &counting(28), [4.0, 6.0, 16.0, 27.0]);
    }
}

#[test]
fn the_sizes_of_members_become_padding() {
    let code = "struct Slot { @size(20) key: f32, @size(28) value: f32 }
        @group(0) @binding(0) var<uniform> slots: array<Slot, 2>;
        @fragment fn main() -> @location(0) vec4f {
            return vec4f(slots[0].key, slots[0].value, slots[1].key, slots[1].value);
        }";
    check(&from_wgsl(code, Es300), Es300, &counting(24), [0.0, 5.0, 12.0, 17.0]);
}

#[test]
fn a_scalar_layout_is_read_by_parts_or_by_words() {
    let code = |length| {
        format!(
            "#extension GL_EXT_scalar_block_layout : require
            layout(binding = 0, scalar) uniform Data {{ float a; vec3 b; layout(row_major) mat3x2 m; float table[{length}]; }};
            void main() {{ int i = int(b.x); color = vec4(b[i], m[2][i], m[i].x, table[i + 3]); }}"
        )
    };
    for (length, version) in [(6, Es300), (100, Es300), (100, V450)] {
        check_fragment(&code(length), &opengl(version), &counting(112), [2.0, 9.0, 5.0, 14.0]);
    }
}

#[test]
fn functions_that_a_version_lacks_are_written_out() {
    let code = "layout(push_constant) uniform Push { float x; };
        void main() {
            mat2 m = inverse(transpose(mat2(x, 0, 1, 1)));
            color = vec4(trunc(-x - 0.5), roundEven(x + 0.5), m[0][1], float(max(int(x), 7)));
        }";
    let draw = Draw { uniforms: vec![("x", Uniform::Float(2.0))], ..Draw::default() };
    for version in [Es100, V120] {
        check_fragment(code, &opengl(version), &draw, [-2.0, 2.0, -0.5, 7.0]);
    }
    let bits = "layout(push_constant) uniform Push { int n; };
        void main() { color = vec4(bitCount(n), findMSB(n), bitfieldExtract(n, 1, 2), unpackUnorm4x8(uint(n) | 255u).x); }";
    let draw = Draw { uniforms: vec![("n", Uniform::Int(45))], ..Draw::default() };
    check_fragment(bits, &opengl(Es300), &draw, [4.0, 5.0, -2.0, 1.0]);
}

#[test]
fn remainders_of_negative_numbers_keep_their_signs() {
    let code = "swir 1
        global @n: handle i32
        global @color: output vec4<f32> [location = 0]
        fn @main() {
          %n: i32 = load @n
          %0: i32 = mod %n, 3i32
          %1: i32 = rem %n, 3i32
          %2: i32 = mod 8i32, %n
          %3: i32 = rem 8i32, %n
          %4: vec4<i32> = construct %0, %1, %2, %3
          %5: vec4<f32> = convert %4
          store @color, %5
        }
        entry frag \"main\" = @main [variables = (@color)]";
    let draw = Draw { uniforms: vec![("n", Uniform::Int(-7))], ..Draw::default() };
    for version in [Es100, Es300, V450] {
        check(&translate("test.swir", code, Api::OpenGl, &opengl(version)), version, &draw, [2.0, -1.0, -6.0, 1.0]);
    }
}

#[test]
fn stages_are_paired_by_location_and_reserved_names_change() {
    let vertex =
        "struct Out { @builtin(position) at: vec4f, @location(1) sent: f32, @location(0) @interpolate(flat) n: u32 }
        @vertex fn main(@builtin(vertex_index) index: u32) -> Out { return Out(vec4f(0, 0, 0, 1), 5, index + 3); }";
    let fragment = "@group(0) @binding(0) var texture: texture_1d<f32>;
        @fragment fn main(@location(0) @interpolate(flat) input: u32, @location(1) sample: f32) -> @location(0) vec4f {
            return vec4f(f32(input), sample, 0, 1);
        }";
    for version in [Es300, V330, V450] {
        let (vertex, fragment) = (from_wgsl(vertex, version), from_wgsl(fragment, version));
        if let Some(color) = driver::run(&vertex, &fragment, &Draw::default()) {
            assert_eq!(color, [3.0, 5.0, 0.0, 1.0], "from\n{vertex}\n{fragment}");
        }
    }
}

#[test]
fn a_texture_of_one_dimension_is_one_row_in_essl() {
    let code = "@group(0) @binding(0) var ramp: texture_1d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(ramp, 3, 0); }";
    let draw = Draw { textures: vec![(0, 10.0)], ..Draw::default() };
    check(&from_wgsl(code, Es300), Es300, &draw, [10.0, 3.0, 0.0, 1.0]);
}

#[test]
fn barriers_and_atomics_need_no_extension() {
    let code = "var<workgroup> count: atomic<u32>;
        @group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(4) fn main() {
            atomicAdd(&count, 1);
            storageBarrier();
            atomicStore(&total, atomicLoad(&count));
        }";
    let text = from_wgsl(code, Es310);
    assert!(!text.contains("#extension") && text.contains("memoryBarrierBuffer();\n    barrier();"), "{text}");
    assert!(shadewright::Module::read(&Source::new("out.glsl", &text).stage(Stage::Compute).api(Api::OpenGl)).is_ok());
}

#[test]
fn the_host_can_name_and_bind_a_combined_sampler() {
    let code = "@group(0) @binding(0) var map: texture_2d<f32>;
        @group(0) @binding(1) var soft: sampler;
        @group(0) @binding(2) var hard: sampler;
        @fragment fn main() -> @location(0) vec4f {
            return vec4f(textureSample(map, soft, vec2f()).r, textureSample(map, hard, vec2f()).r, 0, 1);
        }";
    let mut module = shadewright::Module::read(&Source::new("test.wgsl", code)).unwrap();
    let [map, soft, _] = [0, 1, 2].map(|at| module.resources()[at].id);
    assert!(module.set_combined_sampler(soft, map, None, None).is_err());
    module.set_combined_sampler(map, soft, Some("map"), Some(5)).unwrap();
    let output = module.write(&opengl(V450)).unwrap();
    let text = output.text().unwrap();
    assert!(text.contains("(binding = 5) uniform sampler2D map;") && text.contains("sampler2D map_hard;"), "{text}");
    check(text, V450, &Draw { textures: vec![(5, 10.0), (0, 20.0)], ..Draw::default() }, [10.0, 20.0, 0.0, 1.0]);
}

#[test]
fn the_oldest_versions_get_signed_integers_and_arrays_by_elements() {
    let code = "const WEIGHTS = array(1.0, 2.0, 4.0);
        var<private> spare: array<f32, 2>;
        @fragment fn main() -> @location(0) vec4f {
            var sum = 0.0;
            var own = array(sum, 7.0);
            for (var i = 0u; i < 3; i++) { sum += WEIGHTS[i] * f32(i % 2 + 1); }
            return vec4f(sum, own[1], spare[1], 1);
        }";
    for version in [Es100, V120] {
        let output = compile("test.wgsl", code, Api::Vulkan, &opengl(version));
        assert!(output.warnings()[0].message.contains("unsigned"));
        check(output.text().unwrap(), version, &Draw::default(), [9.0, 7.0, 0.0, 1.0]);
    }
}

#[test]
fn a_guarded_level_needs_no_count_of_levels() {
    let code = "@group(0) @binding(0) var map: texture_2d<f32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(map, vec2(9, 1), i32(at.w) - 1);
        }";
    let draw = Draw { textures: vec![(0, 10.0)], ..Draw::default() };
    check(&from_wgsl(code, Es300), Es300, &draw, [10.0, 3.0, 1.0, 1.0]);
}

#[test]
fn a_signed_override_can_size_a_workgroup() {
    let code = "@id(3) override side = 8;\n@compute @workgroup_size(side, 2) fn main() {}";
    let text = translate("test.wgsl", code, Api::Vulkan, &shadewright::Target::glsl());
    assert!(text.contains("local_size_x = 8, local_size_x_id = 3, local_size_y = 2"), "{text}");
}

#[test]
fn a_status_that_nothing_tests_needs_no_sparse_textures() {
    let code = "Texture2D<float4> map; float4 main() : SV_Target { uint status; return map.Load(0, 0, status); }";
    let text = translate("test.frag.hlsl", code, Api::Vulkan, &opengl(Es300));
    assert!(text.contains("texelFetchOffset(") || text.contains("texelFetch("), "{text}");
}

#[test]
fn a_patch_from_spirv_is_read_by_vertices_and_written_at_its_invocation() {
    let module = "swir 1
        global @from: input array<f32, 3> [location = 0]
        global @to: output array<f32, 3> [location = 0]
        global @id: input u32 [builtin = invocation_id]
        fn @main() {
          %all: array<f32, 3> = load @from
          %copy: ptr<function, array<f32, 3>> = var %all
          %i: u32 = load @id
          %element: ptr<function, f32> = access %copy, %i
          %value: f32 = load %element
          %own: ptr<output, f32> = access @to, INDEX
          store %own, %value
        }
        entry tesc \"main\" = @main [output_vertices = 3, variables = (@from, @to, @id)]";
    let written = |index| shadewright::compile(&Source::new("a.swir", &module.replace("INDEX", index)), &opengl(V450));
    let output = written("%i").unwrap();
    let text = output.text().unwrap();
    assert!(text.contains("float[3](from[0], from[1], from[2])") && text.contains("to[gl_InvocationID] = "), "{text}");
    assert!(written("0u32").unwrap_err().to_string().contains("can write only the vertex `gl_InvocationID`"));
}

#[test]
fn a_struct_may_have_the_name_of_a_block_of_builtins() {
    let code = "struct gl_PerVertex { color: vec4f }
        var<private> kept = gl_PerVertex(vec4f(1, 2, 3, 4));
        @fragment fn main() -> @location(0) vec4f { return kept.color; }";
    check(&from_wgsl(code, V330), V330, &Draw::default(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn an_index_stays_non_uniform_when_it_is_passed_in_place_of_its_texture() {
    let code = "#version 460\n#extension GL_EXT_nonuniform_qualifier : require
        uniform sampler2D maps[4]; flat in int i; out vec4 color;
        vec4 look(sampler2D map) { return texture(map, vec2(0)); }
        void main() { color = look(maps[nonuniformEXT(i)]); }";
    let module = shadewright::compile(&Source::new("a.frag", code), &shadewright::Target::spirv()).unwrap();
    let output = shadewright::compile(&Source::new("a.spv", &module.to_bytes()), &shadewright::Target::glsl()).unwrap();
    assert!(output.text().unwrap().contains("look(nonuniformEXT int map)"), "{}", output.text().unwrap());
}

#[test]
fn a_subpass_input_needs_its_attachment() {
    let code = "SubpassInput behind; float4 main() : SV_Target { return behind.SubpassLoad(); }";
    let error = shadewright::compile(&Source::new("a.frag.hlsl", code), &shadewright::Target::glsl()).unwrap_err();
    assert!(error.to_string().contains("must state the index of its attachment\n --> a.frag.hlsl:1:14"), "{error}");
}
