//! The entry points of every stage, and their inputs and outputs.

use shadewright::HlslOptions;

use crate::declares;

#[track_caller]
fn has(text: &str, expected: &[&str]) {
    declares(text, HlslOptions::new(), expected);
}

#[test]
fn one_struct_is_an_input_an_output_and_a_member_of_a_buffer() {
    let text = "struct Inner { float2x2 m : M; bool on : ON; }; struct V { float4 position : SV_Position; Inner inner; float3 c[2] : COLOR; };
        StructuredBuffer<V> all; V main(V v, uint id : SV_VertexID) { if (v.inner.on) return v; return all[id]; }";
    let expected = [
        "%in_var_SV_Position0 Location 0",
        "%in_var_ON0 Location 3",
        "%out_var_COLOR0 Location 3",
        "BuiltIn Position",
        "BuiltIn VertexIndex",
    ];
    has(text, &expected);
}

#[test]
fn distances_merge_in_order_of_their_indices() {
    let text = "float4 main(out float late : SV_ClipDistance5, out float2 early : SV_ClipDistance1) : SV_Position { late = 1; early = 2; return 0; }";
    has(text, &["BuiltIn ClipDistance", "OpTypeArray %float %uint_3"]);
}

#[test]
fn a_pixel_shaders_inputs_and_outputs() {
    let text = "[earlydepthstencil] float4 main(float4 p : SV_Position, int id : ID, centroid float2 uv : UV, nointerpolation float3 c : C,
        out float depth : SV_DepthLessEqual) : SV_Target2 { depth = p.w; return GetAttributeAtVertex(c, 2).x + c.y + EvaluateAttributeAtSample(uv, id).x; }";
    let expected = [
        "%in_var_ID0 Flat",
        "%in_var_UV0 Centroid",
        "PerVertexKHR",
        "Location 2",
        "DepthLess",
        "EarlyFragmentTests",
        "OpFDiv",
    ];
    declares(text, HlslOptions::new().dx_position_w(true), &expected);
}

#[test]
fn the_stages_of_tessellation_number_by_name() {
    let types = "struct Point { float z : Z; float a : A; }; struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float m : M; };";
    let hull = r#"Patch constants(OutputPatch<Point, 3> points) { return (Patch)points[2].a; }
        [domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("constants")]
        Point main(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }"#;
    let domain = r#"[domain("tri")] float4 main(Patch patch, OutputPatch<Point, 3> points, float3 at : SV_DomainLocation) : SV_Position { return at.x * points[1].z + patch.m; }"#;
    has(
        &format!("{types} {hull}"),
        &[
            "%out_var_A0 Location 0",
            "%out_var_M0 Location 1",
            "%out_var_Z0 Location 2",
            "OutputVertices 3",
            "OpControlBarrier",
        ],
    );
    has(
        &format!("{types} {domain}"),
        &["%in_var_A0 Location 0", "%in_var_M0 Location 1", "%in_var_M0 Patch", "%in_var_Z0 Location 2"],
    );
}

#[test]
fn a_geometry_shader_appends_through_any_function() {
    let text = "struct V { float4 p : SV_Position; }; void emit(inout TriangleStream<V> to, V v) { to.Append(v); }
        [maxvertexcount(3)] [instance(2)] void main(line V ends[2], inout TriangleStream<V> stream) { emit(stream, ends[1]); stream.RestartStrip(); }";
    has(text, &["InputLines", "OutputTriangleStrip", "Invocations 2", "OpEmitVertex", "OpEndPrimitive"]);
}

#[test]
fn mesh_and_amplification_shaders() {
    let text = r#"struct Load { uint first; }; groupshared Load load; struct V { float4 p : SV_Position; }; struct P { bool hidden : SV_CullPrimitive; float c : C; };
        [shader("amplification")] [numthreads(1, 1, 1)] void amplify() { load.first = 1; DispatchMesh(1, 1, 1, load); }
        [shader("mesh")] [outputtopology("line")] [numthreads(2, 1, 1)]
        void mesh(in payload Load given, out vertices V v[2], out indices uint2 lines[1], out primitives P p[1], uint id : SV_GroupIndex) {
            SetMeshOutputCounts(2, 1); v[id].p.xy = given.first; lines[0] = uint2(0, 1); p[0] = (P)0;
        }"#;
    has(
        text,
        &[
            "OpEmitMeshTasksEXT",
            "TaskPayloadWorkgroupEXT",
            "OutputLinesEXT",
            "%out_var_C0 PerPrimitiveEXT",
            "PrimitiveLineIndicesEXT",
        ],
    );
}

#[test]
fn a_library_of_ray_tracing_shaders() {
    let text = r#"RaytracingAccelerationStructure scene; struct Load { float3 color; };
        [shader("raygeneration")] void generate() { Load load = (Load)0; RayDesc ray = {0, 0, 0, 0, 0, 0, 1, 9}; TraceRay(scene, RAY_FLAG_NONE, 255, 0, 1, 0, ray, load); }
        [shader("anyhit")] void any(inout Load load, BuiltInTriangleIntersectionAttributes hit) { load.color = mul(ObjectToWorld3x4(), hit.barycentrics.xyxy); IgnoreHit(); }
        [shader("miss")] void miss(inout Load load) { RayQuery<RAY_FLAG_FORCE_OPAQUE> query; query.TraceRayInline(scene, 0, 255, (RayDesc)1); load.color = query.Proceed(); }"#;
    has(
        text,
        &[
            "RayGenerationKHR %generate",
            "OpTraceRayKHR",
            "OpIgnoreIntersectionKHR",
            "IncomingRayPayloadKHR",
            "OpRayQueryProceedKHR",
        ],
    );
}

#[test]
fn derivatives_in_compute_shaders_group_the_threads() {
    let shader = |size| format!("RWBuffer<float> b; [numthreads({size})] void main() {{ b[0] = ddx(b[1]); }}");
    has(&shader("8, 1, 1"), &["DerivativeGroupLinear"]);
    has(&shader("2, 2, 1"), &["DerivativeGroupQuads"]);
}

#[test]
fn a_branch_that_cannot_run_may_hold_what_the_stage_lacks() {
    has(
        "static const bool never = false; float4 main(float4 p : P) : SV_Position { if (never) p = ddx(p); return p; }",
        &["Vertex"],
    );
}

#[test]
fn strings_in_a_row_are_one() {
    has(r#"[RootSignature("a" "b")] [shader("com" "pute")] [numthreads(1, 1, 1)] void f() {}"#, &["GLCompute"]);
}

#[test]
fn a_uniform_parameter_is_a_global() {
    has(
        "float4 main(uniform float4 tint, uniform Texture2D t) : SV_Target { return tint * t[0]; }",
        &["%_Globals 0 Offset 0", "%t Binding 1"],
    );
}

#[test]
fn a_built_in_can_be_named_by_its_number() {
    let corners = r#"[[vk::ext_extension("SPV_KHR_ray_tracing_position_fetch")]] [[vk::ext_capability(5336)]]
        [[vk::ext_builtin_input(5335)]] const static float3 corners[3];
        struct Ray { float3 at; }; struct Hit { float2 uv; };
        [shader("closesthit")] void hit(inout Ray ray, Hit hit) { ray.at = corners[uint(hit.uv.x)]; }"#;
    has(corners, &["%corners BuiltIn HitTriangleVertexPositionsKHR", "OpCapability RayTracingPositionFetchKHR"]);
    let groups = "[[vk::ext_builtin_input(24)]] static const uint3 groups; RWBuffer<uint> b;\n";
    has(&format!("{groups}[numthreads(1, 1, 1)] void main() {{ b[0] = groups.y; }}"), &["BuiltIn NumWorkgroups"]);
    for (text, message) in [
        (&*format!("{groups}float main() : SV_Target {{ return groups.x; }}"), "cannot be done in pixel shaders"),
        (&groups.replace("uint3", "uint"), "must be a `static const uint3`"),
        (&groups.replace("24", "9999"), "the built-in 9999 is not supported"),
    ] {
        assert!(crate::diagnostics_of(text).iter().any(|error| error.message.contains(message)), "{message}");
    }
}
