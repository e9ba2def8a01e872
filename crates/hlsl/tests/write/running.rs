//! GLSL by way of HLSL to SPIR-V with Direct3D's packing, run on a Vulkan driver against values that were worked out
//! from GLSL's rules.

use shadewright::{HlslOptions, Packing, ShaderModel, Source, Target};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

use crate::written;

/// `put` appends to the results. `zero` is 0, but no compiler can know.
const HEADER: &str = "layout(binding = 0) buffer Results { int zero; int results[]; };
int next = 0;
void put(int value) { results[next++] = value; }
void put(float value) { put(int(value)); }
";

/// Binding 1 is a uniform buffer and binding 2 a storage buffer, in which each float is its own index.
#[track_caller]
fn check(code: &str, expected: &[i32]) {
    for model in [ShaderModel::V5_0, ShaderModel::V6_0] {
        let hlsl = written("a.comp", &format!("{HEADER}{code}"), &Target::hlsl().shader_model(model));
        let source = Source::new("a.comp.hlsl", &hlsl).hlsl(HlslOptions::new().packing(Packing::DirectX));
        let module = shadewright::compile(&source, &Target::spirv()).unwrap_or_else(|error| panic!("{error}\n{hlsl}"));
        let indices: Vec<u32> = (0..64u8).map(|index| f32::from(index).to_bits()).collect();
        let results = Buffer::Storage(vec![0; expected.len() + 1]);
        let buffers = vec![results, Buffer::Uniform(indices.clone()), Buffer::Storage(indices)];
        let Some(buffers) = vulkan::run(module.words().unwrap(), &Dispatch { buffers, ..Dispatch::default() }) else {
            return;
        };
        assert_eq!(buffers[0][1..].iter().map(|word| word.cast_signed()).collect::<Vec<_>>(), expected, "{hlsl}");
    }
}

#[test]
fn uniforms_lie_where_std140_puts_them() {
    let code = "
        struct Inner { float a; vec2 b; };
        layout(binding = 1) uniform Data { float list[2]; float after; mat2 turn; Inner inner; float last; };
        void main() { put(list[zero + 1]); put(after); put(turn[1][0]); put(inner.b.y); put(last); }";
    check(code, &[4, 8, 16, 23, 24]);
}

#[test]
fn bytes_lie_where_std430_puts_them() {
    let code = "
        struct Item { vec3 a; vec2 b; };
        layout(binding = 2) buffer Data { float first; layout(row_major) mat3x2 m; Item items[]; };
        void main() {
            put(m[2][zero + 1]);
            Item item = items[zero + 1];
            items[0] = item;
            m[zero] = item.b;
            put(items[0].a.z); put(m[0].y); put(m[1].y); put(items.length());
        }";
    check(code, &[10, 22, 25, 9, 6]);
}

#[test]
fn a_list_keeps_its_stride() {
    let code = "
        layout(binding = 2) buffer Data { mat2x3 list[]; };
        void main() { vec3 v = list[zero + 1] * vec2(1, 10); put(v.x); put(v.z); put(list.length()); }";
    check(code, &[128, 150, 8]);
}

#[test]
fn remainders_and_switches_mean_what_they_did() {
    let code = "
        void main() {
            put(mod(float(zero) - 7.0, 4.0));
            for (int i = zero; i < 4; i++) {
                ivec3 v = ivec3(0);
                switch (i) { case 0: v[i] = 1; default: v[i + 1] += 10; break; case 2: continue; case 3: v.x = 5; }
                put(v.x + v.y + 2 * v.z);
            }
        }";
    check(code, &[1, 11, 20, 5]);
}

#[test]
fn an_argument_in_shared_memory_is_a_copy() {
    let code = "
        shared int pair[2];
        void f(inout int copy[2]) { pair[0] = 9; put(copy[0]); copy[1] = 3; put(pair[1]); }
        void main() { pair = int[2](zero + 1, 2); f(pair); put(pair[0]); put(pair[1]); }";
    check(code, &[1, 2, 1, 3]);
}

#[test]
fn shared_memory_with_an_initializer_is_cleared() {
    let code = "#extension GL_EXT_null_initializer : require
        shared int total = {};
        layout(binding = 0) buffer B { int result; };
        void main() { result = total; }";
    let hlsl = written("a.comp", code, &Target::hlsl());
    assert!(hlsl.contains("total = 0;\n    }\n    GroupMemoryBarrierWithGroupSync();"), "{hlsl}");
}

#[test]
fn waves_count_themselves() {
    let code = "#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Results { uint covered; uint seen[]; };
        uint own = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
        void main() { atomicAdd(seen[own], 1u); covered = gl_NumSubgroups * gl_SubgroupSize; }";
    let hlsl = written("a.comp", code, &Target::hlsl());
    let module = shadewright::compile(&Source::new("a.comp.hlsl", &hlsl), &Target::spirv());
    let module = module.unwrap_or_else(|error| panic!("{error}\n{hlsl}"));
    let dispatch = Dispatch { buffers: vec![Buffer::Storage(vec![0; 65])], ..Dispatch::default() };
    let Some(buffers) = vulkan::run(module.words().unwrap(), &dispatch) else { return };
    assert_eq!(buffers[0], [&[64][..], &[1; 64]].concat(), "{hlsl}");
}
