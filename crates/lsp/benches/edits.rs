//! How long after an edit its diagnostics arrive, and how much memory the server holds as the edits go on.
//!
//! For each language, a shader of 5,000 lines is opened, and a statement in its middle is typed and taken back, one
//! character to an edit, so that most edits leave an error. The time runs from sending an edit to having parsed its
//! diagnostics, by the clock and as the processor time of all threads, which other work on the machine does not add to.
//! Every twentieth edit is followed by a completion and a hover. The argument is the number of edits.

#[allow(dead_code, reason = "the tests use the rest of it")]
#[path = "../tests/serve/editor.rs"]
mod editor;

use std::time::{Duration, Instant};

use editor::Editor;
use serde_json::json;

const LINES: usize = 5000;
const TYPED: &str = "total += max(light.power, 0.5);";

const GLSL: [&str; 3] = [
    "#version 450\nstruct Light { vec3 place; float power; };\nlayout(binding = 0) uniform Scene { Light lights[8]; };
layout(location = 0) in vec3 normal;\nlayout(location = 0) out vec4 color;\nfloat step0(vec3 n) { return n.x; }\n",
    "// Adds the lights to what the step before has found.
float stepN(vec3 normal) {
    float total = stepM(normal.yzx);
    for (int i = 0; i < 8; i++) {
        Light light = lights[i];
        vec3 way = normalize(light.place - normal * N.0);
        if (dot(way, normal) > 0.25) {
            total += pow(clamp(way.z, 0.0, 1.0), light.power);
        }
    }
    return mix(total, length(normal), 0.5);
}
",
    "void main() { color = vec4(stepM(normal)); }\n",
];
const HLSL: [&str; 3] = [
    "struct Light { float3 place; float power; };\ncbuffer Scene { Light lights[8]; };\nfloat step0(float3 n) { return n.x; }\n",
    "// Adds the lights to what the step before has found.
float stepN(float3 normal) {
    float total = stepM(normal.yzx);
    for (int i = 0; i < 8; i++) {
        Light light = lights[i];
        float3 way = normalize(light.place - normal * N.0);
        if (dot(way, normal) > 0.25) {
            total += pow(clamp(way.z, 0.0, 1.0), light.power);
        }
    }
    return lerp(total, length(normal), 0.5);
}
",
    "float4 main(float3 normal : NORMAL) : SV_Target { return stepM(normal); }\n",
];
const WGSL: [&str; 3] = [
    "struct Light { place: vec3f, power: f32 }\n@group(0) @binding(0) var<uniform> lights: array<Light, 8>;
fn step0(n: vec3f) -> f32 { return n.x; }\n",
    "// Adds the lights to what the step before has found.
fn stepN(normal: vec3f) -> f32 {
    var total = stepM(normal.yzx);
    for (var i = 0; i < 8; i++) {
        let light = lights[i];
        let way = normalize(light.place - normal * N.0);
        if (dot(way, normal) > 0.25) {
            total += pow(clamp(way.z, 0.0, 1.0), light.power);
        }
    }
    return mix(total, length(normal), 0.5);
}
",
    "@fragment fn main(@location(0) normal: vec3f) -> @location(0) vec4f { return vec4(stepM(normal)); }\n",
];

fn shader([head, step, tail]: [&str; 3]) -> String {
    let count = LINES.div_ceil(step.lines().count());
    let numbered = |text: &str, n: usize| {
        text.replace("stepN", &format!("step{n}"))
            .replace("N.0", &format!("{n}.0"))
            .replace("stepM", &format!("step{}", n - 1))
    };
    [head.into()].into_iter().chain((1..=count).map(|n| numbered(step, n))).chain([numbered(tail, count + 1)]).collect()
}

/// Of this process, which is the server's too. Only Linux tells.
fn resident_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kibibytes.map_or("?".into(), |it| format!("{:.1}", it / 1024.0))
}

/// What the threads of this process have had so far. Only Linux tells.
fn processor_time() -> Duration {
    let of_thread = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    Duration::from_nanos(
        std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten().filter_map(of_thread).sum(),
    )
}

fn summary(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, most, worst] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3);
    format!("median {median:.1}, 99th percentile {most:.1}, worst {worst:.1}")
}

fn measure(name: &str, text: &str, edits: usize) {
    let mut editor = Editor::new(&[]);
    editor.open(name, text);
    assert_eq!(editor.problems(), "");
    let start =
        editor.position(name, text.len() / 2 + text[text.len() / 2..].find("if (dot").expect("each step has it"));
    let at = |column: usize| json!({ "line": start["line"], "character": start["character"].as_u64().map(|it| it + column as u64) });
    // Filled beforehand, so that they do not count as growth.
    let [mut waits, mut work] = [(); 2].map(|()| vec![Duration::MAX; edits]);
    let (mut memory, mut typed) = (Vec::new(), 0);
    for edit in 0..edits {
        let (from, to, text) = if (edit / TYPED.len()).is_multiple_of(2) {
            (typed, typed, &TYPED[typed..=typed])
        } else {
            (typed - 1, typed, "")
        };
        typed = from + text.len();
        let change = json!({ "range": { "start": at(from), "end": at(to) }, "text": text });
        let document = json!({ "uri": editor.uri(name), "version": edit + 1 });
        let (worked, sent) = (processor_time(), Instant::now());
        editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
        while editor.receive()["params"]["version"] != edit + 1 {}
        (waits[edit], work[edit]) = (sent.elapsed(), processor_time().saturating_sub(worked));
        for method in ["textDocument/completion", "textDocument/hover"].into_iter().filter(|_| edit % 20 == 0) {
            editor
                .request(method, json!({ "textDocument": document, "position": at(typed) }))
                .expect("no request fails");
        }
        memory.extend(((edit + 1) % (edits / 5).max(1) == 0).then(resident_memory));
    }
    println!("{name}: {} lines, {} KiB, {edits} edits", text.lines().count(), text.len() >> 10);
    println!("  ms to diagnostics: {}", summary(waits));
    println!("  ms of the processor: {}", summary(work));
    println!("  resident MiB after each fifth: {}", memory.join(", "));
}

fn main() {
    let edits = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000);
    for (name, parts) in [("large.frag", GLSL), ("large.hlsl", HLSL), ("large.wgsl", WGSL)] {
        measure(name, &shader(parts), edits);
    }
}
