//! What the fuzz targets share. Changing bytes seldom leaves a shader that gets past the parser, so most mutations
//! here move whole tokens, lines and instructions about.

mod faults;
pub mod text;
pub mod words;

use std::sync::LazyLock;

use fastrand::Rng;
use shadewright::Language;
use shadewright_hunt::{Rigor, withstand};

/// Tries an input of a reader. Starting `spirv-val` is too slow for fuzzing, so `VALIDATE` asks for it.
pub fn read(language: Language, input: &[u8]) {
    static VALIDATES: LazyLock<bool> = LazyLock::new(|| std::env::var_os("VALIDATE").is_some());
    faults::survey(input, || _ = withstand(language, input, if *VALIDATES { Rigor::Full } else { Rigor::Quick }));
}

/// Changes an input with material from another, which may be itself. It gives `None` if there is too little of either.
pub type Mutation = fn(&mut Rng, &[u8], &[u8]) -> Option<Vec<u8>>;

/// Writes a mutation of `input` to `out`, and gives its length.
pub fn apply(mutation: Mutation, input: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> Option<usize> {
    let changed = mutation(&mut Rng::with_seed(seed.into()), input, donor)?;
    out.get_mut(..changed.len())?.copy_from_slice(&changed);
    Some(changed.len())
}

/// Has libFuzzer use a [`Mutation`] for three of four changes, and for all crossings.
#[macro_export]
macro_rules! mutate_with {
    ($mutation:path) => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            let input = data[..size].to_vec();
            (!seed.is_multiple_of(4))
                .then(|| $crate::apply($mutation, &input, &input, &mut data[..most], seed))
                .flatten()
                .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, most))
        });
        libfuzzer_sys::fuzz_crossover!(|input: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::apply($mutation, input, donor, out, seed).unwrap_or(0)
        });
    };
}
