//! OpenGL's uniforms and counters, on Vulkan. These are apart from the tests that draw, since one process cannot always
//! load the drivers of both APIs.

use shadewright::{Api, Environment, Source, Target};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

/// Runs a compute shader, compiled both directly and by way of Vulkan's GLSL, and checks all buffers.
#[track_caller]
fn check_dispatch(text: &str, buffers: Vec<Buffer>, expected: &[&[u32]]) {
    let compile =
        |text: &str, api, target| shadewright::compile(&Source::new("test.comp", text).api(api), &target).unwrap();
    let translated = compile(text, Api::OpenGl, Target::glsl().environment(Environment::Vulkan1_2));
    let dispatch = Dispatch { buffers, ..Dispatch::default() };
    for (text, api) in [(text, Api::OpenGl), (translated.text().unwrap(), Api::Vulkan)] {
        if let Some(buffers) = vulkan::run(compile(text, api, Target::spirv()).words().unwrap(), &dispatch) {
            assert_eq!(buffers, expected, "from\n{text}");
        }
    }
}

#[test]
fn loose_uniforms_are_one_std140_block() {
    let text = "#version 430
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Results { uint results[5]; };
        struct Pair { uint first; uvec2 second; };
        uniform uint single;
        uniform uint unused;
        uniform bool is_on;
        uniform uint list[2];
        uniform Pair pair;
        uint sum(Pair of) { return of.first + of.second.y; }
        void main() { results = uint[](single, uint(is_on), list[single + 1u], pair.second.x, sum(pair)); }";
    let words: Vec<u32> = (0..16).collect();
    check_dispatch(
        text,
        vec![Buffer::Storage(vec![0; 5]), Buffer::Uniform(words.clone())],
        &[&[0, 1, 8, 14, 27], &words],
    );
}

#[test]
fn atomic_counters_are_a_buffer_for_each_binding() {
    let text = "#version 460
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Results { uint results[12]; };
        layout(binding = 5, offset = 0) uniform atomic_uint other;
        layout(binding = 0, offset = 8) uniform atomic_uint many[2];
        layout(binding = 0, offset = 0) uniform atomic_uint one;
        uint bump(atomic_uint counter) { return atomicCounterIncrement(counter); }
        void main() {
            results[0] = bump(one);
            results[1] = bump(many[results[0] - 9u]);
            results[2] = atomicCounterDecrement(many[0]);
            memoryBarrierAtomicCounter();
            results[3] = atomicCounterAdd(other, 5u);
            results[4] = atomicCounterSubtract(other, 3u);
            results[5] = atomicCounterMin(other, 12u);
            results[6] = atomicCounterMax(other, 14u);
            results[7] = atomicCounterAnd(other, 7u);
            results[8] = atomicCounterOr(other, 3u) + atomicCounterXor(other, 9u);
            results[9] = atomicCounterExchange(other, 2u);
            results[10] = atomicCounterCompSwap(other, 2u, 77u);
            results[11] = atomicCounter(other);
        }";
    let buffers = [vec![0; 12], vec![100], vec![10, 20, 30, 40]].map(Buffer::Storage).into();
    check_dispatch(text, buffers, &[&[10, 40, 29, 100, 105, 102, 12, 14, 13, 14, 2, 77], &[77], &[11, 20, 29, 41]]);
}
