//! How often a compilation allocates. A count is the same on every run, so it can be a test where a time cannot.
//!
//! Tests run a debug build, so these include the verifier's.

use shadewright::{Language, Source, Target};

/// A compute shader with this many functions of this many statements.
fn shader(language: Language, functions: usize, statements: usize) -> String {
    let step = "    if (x > 2.0) { x = max(x * 0.5, data[1]) + 1.0; }\n".repeat(statements);
    let function = |number| match language {
        Language::Wgsl => format!("fn step{number}(y: f32) -> f32 {{\n    var x = y;\n{step}    return x;\n}}\n"),
        _ => format!("float step{number}(float x) {{\n{step}    return x;\n}}\n"),
    };
    let (head, entry) = match language {
        Language::Glsl => ("#version 450\nbuffer Data { float data[]; };", "void main()"),
        Language::Hlsl => ("RWStructuredBuffer<float> data;", "[numthreads(1, 1, 1)] void main()"),
        _ => (
            "@group(0) @binding(0) var<storage, read_write> data: array<f32>;",
            "@compute @workgroup_size(1) fn main()",
        ),
    };
    let calls: String = (0..functions).map(|number| format!("    data[0] = step{number}(data[0]);\n")).collect();
    format!("{head}\n{}{entry} {{\n{calls}}}\n", (0..functions).map(function).collect::<String>())
}

fn count(language: Language, functions: usize, statements: usize) -> u64 {
    let text = shader(language, functions, statements);
    let source = Source::new("a.comp", &text).language(language);
    allocation_counter::measure(|| drop(shadewright::compile(&source, &Target::spirv()).unwrap())).count_total
}

/// Each language, with the most for the smallest shader, for 100 more functions, and for 100 more statements.
const BUDGETS: [(Language, [u64; 3]); 3] =
    [(Language::Glsl, [165, 2200, 30]), (Language::Hlsl, [205, 2750, 35]), (Language::Wgsl, [190, 2750, 56])];

#[test]
fn allocations_stay_within_their_budgets() {
    let counts = BUDGETS.map(|(language, _)| {
        let least = count(language, 1, 1);
        (language, [least, count(language, 101, 1) - least, count(language, 1, 101) - least])
    });
    for ((_, counted), (_, budget)) in counts.iter().zip(BUDGETS) {
        assert!(counted.iter().zip(budget).all(|(&count, most)| count <= most), "{counts:?}");
    }
}
