//! Bindings, counters, formats and the methods of textures.

use shadewright::{HlslOptions, RegisterClass};

use crate::{declares, spirv};

/// Checks each resource's name, set and binding.
#[track_caller]
fn binds(top: &str, body: &str, options: HlslOptions, expected: &str) {
    let text = format!("{top} [numthreads(1, 1, 1)] void main() {{ {body} }}");
    let Some(module) = spirv(&text, options) else { return };
    let after = |start: String| module.lines().find_map(|line| line.strip_prefix(&start));
    let variables = module.lines().filter_map(|line| Some(line.split_once(" = OpVariable ")?.0));
    let spell = |id| {
        let (set, binding) =
            (after(format!("OpDecorate {id} DescriptorSet "))?, after(format!("OpDecorate {id} Binding "))?);
        let name = after(format!("OpName {id} ")).map(|name| name.trim_matches('"')).filter(|name| !name.is_empty());
        Some(format!("{} {set}.{binding}", name.unwrap_or("cbuffer")))
    };
    let (mut found, mut expected): (Vec<_>, Vec<_>) =
        (variables.filter_map(spell).collect(), expected.split(", ").collect());
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn attributes_come_before_registers_and_the_rest_fill_the_gaps() {
    let top = "Texture2D a; float loose; Texture2D b : register(t0); [[vk::binding(2, 1)]] Texture2D c : register(t9);
        SamplerState d : register(s1, space1); cbuffer e : register(space1) { float x; }";
    let options = HlslOptions::new().shift(RegisterClass::S, 10, None).shift(RegisterClass::S, 20, Some(1));
    binds(top, "", options, "a 0.1, cbuffer 0.2, b 0.0, c 1.2, d 1.21, cbuffer 1.0");
}

#[test]
fn a_read_write_buffer_has_a_counter_only_if_it_is_used() {
    let top = "RWStructuredBuffer<int> a, b; AppendStructuredBuffer<int> c; [[vk::counter_binding(9)]] ConsumeStructuredBuffer<int> d;
        void step(RWStructuredBuffer<int> it) { it.IncrementCounter(); }";
    let expected = "a 0.0, b 0.1, c 0.2, counter.var.c 0.3, d 0.4, counter.var.d 0.9, counter.var.b 0.5";
    binds(top, "step(b);", HlslOptions::new(), expected);
}

#[test]
fn structs_and_flattened_arrays_of_resources_come_apart() {
    let top =
        "struct S { Texture2D t; float scale; SamplerState s; }; S s : register(t4); Texture2D all[2] : register(t8);";
    binds(top, "", HlslOptions::new(), "cbuffer 0.0, s.t 0.4, s.s 0.5, all 0.8");
    binds(
        top,
        "",
        HlslOptions::new().flatten_resource_arrays(true),
        "cbuffer 0.0, s.t 0.4, s.s 0.5, all[0] 0.8, all[1] 0.9",
    );
}

#[test]
fn each_heap_takes_one_binding() {
    let body = "Texture2D t = ResourceDescriptorHeap[0]; SamplerState s = SamplerDescriptorHeap[1];
        RWBuffer<float4> b = ResourceDescriptorHeap[2]; b[0] = t.SampleLevel(s, 0, 0);";
    let expected = "a 0.0, ResourceDescriptorHeap 0.1, SamplerDescriptorHeap 0.2, ResourceDescriptorHeap 0.1";
    binds("Texture2D a;", body, HlslOptions::new(), expected);
}

#[test]
fn formats_are_inferred_unless_they_are_stated_or_normalized() {
    let text = r#"RWTexture2D<half2> a; RWBuffer<uint> b; [[vk::image_format("r11g11b10f")]] RWTexture3D<float3> c;
        RWTexture1D<unorm float4> d; [numthreads(1, 1, 1)] void main() { a[0].y = 1; InterlockedOr(b[0], 1); }"#;
    declares(text, HlslOptions::new(), &["2 Rg16f", "2 R32ui", "2 R11fG11fB10f", "1D 0 0 0 2 Unknown"]);
}

#[test]
fn textures_are_sampled_gathered_and_asked() {
    let text = "Texture2DArray<float2> t; SamplerState s; SamplerComparisonState c; vk::SampledTexture2D<float4> both;
        float2 at(int2 offset) { return t.SampleGrad(s, 0, 0, 0, offset); }
        float4 main(float3 uv : UV, int2 moved : MOVED) : SV_Target {
            uint status, w, h, layers, levels; t.GetDimensions(1, w, h, layers, levels);
            float4 sum = t.GatherGreen(s, uv, moved, 0, 1, 2) + t.SampleCmpLevelZero(c, uv, 0.5) + both.Sample(uv.xy);
            sum.xy += at(int2(1, 2)) + t.Load(int4(0, 0, 0, 1), moved, status) + t.mips[1][uint3(w, h, layers)];
            return sum * CheckAccessFullyMapped(status) * levels;
        }";
    let expected = [
        "Grad|ConstOffset",
        "OpImageSampleDrefExplicitLod",
        "OpImageSparseFetch",
        "OpImageQueryLevels",
        "OpImageGather",
    ];
    declares(text, HlslOptions::new(), &expected);
}

#[test]
fn pointers_reach_memory_by_address() {
    let text = "struct Node; typedef vk::BufferPointer<Node, 16> Link; struct Node { float4 value; Link next; };
        struct Root { Link first; }; [[vk::push_constant]] Root root;
        float4 main() : SV_Target { return root.first.Get().next.Get().value + vk::RawBufferLoad<float>((uint64_t)root.first); }";
    declares(text, HlslOptions::new(), &["PhysicalStorageBuffer64", "Aligned 16", "Aligned 4"]);
}

#[test]
fn a_heaps_descriptor_has_its_variables_coherence_and_format() {
    let text =
        "[numthreads(1, 1, 1)] void main() { globallycoherent RWTexture2D<unorm float4> t = ResourceDescriptorHeap[0];
        Buffer<float4> b = ResourceDescriptorHeap[1]; t[0] = b[0]; }";
    declares(text, HlslOptions::new(), &["Coherent", "2D 0 0 0 2 Unknown"]);
    assert_eq!(crate::diagnostics_of(text), []);
}

#[test]
fn an_index_stays_non_uniform_through_locals_and_calls() {
    let text = "Texture2D all[]; uint mark(uint i) { return NonUniformResourceIndex(i); } float4 fetch(uint i) { return all[i][0]; }
        float4 main(uint i : I) : SV_Target { uint kept = mark(i); return fetch(kept + 1); }";
    declares(text, HlslOptions::new(), &["SampledImageArrayNonUniformIndexing"]);
}
