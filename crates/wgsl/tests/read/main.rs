//! The WGSL reader: what it accepts, what it says of the rest, and what its shaders compute on a Vulkan driver.

mod diagnostics;
mod guarantees;
mod index;
mod limits;
mod overrides;
mod rules;
mod running;
mod uniformity;

use shadewright::{Source, Target};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

/// The messages of the errors in a shader.
fn errors(text: &str) -> Vec<String> {
    let errors = shadewright::check(&Source::new("test.wgsl", text)).err();
    let all = errors.iter().flat_map(|error| error.diagnostics());
    all.filter(|it| it.severity == shadewright::Severity::Error).map(|it| it.message.clone()).collect()
}

#[track_caller]
fn accepts(text: &str) {
    assert_eq!(errors(text), [""; 0], "in: {text}");
}

/// That a shader has one error, whose message holds `words`.
#[track_caller]
fn rejects(text: &str, words: &str) {
    let errors = errors(text);
    assert!(matches!(&errors[..], [only] if only.contains(words)), "{errors:?} in: {text}");
}

/// What a word holds before the shader runs, so that a stray or missing store shows.
const UNTOUCHED: u32 = 0xDEAD_BEEF;

/// `put` appends to the results. `opaque.zero` is 0, but no compiler can know.
const FOOTER: &str = "
@group(0) @binding(0) var<storage, read_write> results: array<i32>;
struct Opaque { zero: i32 }
var<immediate> opaque: Opaque;
var<private> next = 0;
fn put(value: i32) { results[next] = value; next++; }
";

/// Checks the values that the entry point `main` hands to `put`. More buffers are bound from binding 1 on.
#[track_caller]
fn computes_with(source: impl Fn(Source<'_>) -> Source<'_>, code: &str, mut dispatch: Dispatch, expected: &[i32]) {
    let text = format!("{code}{FOOTER}");
    let output = shadewright::compile(&source(Source::new("test.wgsl", &text)), &Target::spirv()).unwrap();
    dispatch.buffers.insert(0, Buffer::Storage(vec![UNTOUCHED; expected.len() + 1]));
    dispatch.push_constants = vec![0];
    let Some(buffers) = vulkan::run(output.words().unwrap(), &dispatch) else { return };
    let results: Vec<i32> = buffers[0].iter().map(|word| word.cast_signed()).collect();
    assert_eq!(results, [expected, &[UNTOUCHED.cast_signed()]].concat());
}

/// The same for the body of `main`, in which `zero` is 0, after some declarations.
#[track_caller]
fn computes(declarations: &str, body: &str, expected: &[i32]) {
    let code = format!("{declarations}\n@compute @workgroup_size(1) fn main() {{ let zero = opaque.zero; {body} }}");
    computes_with(|source| source, &code, Dispatch::default(), expected);
}
