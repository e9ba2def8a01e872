//! The reader of WGSL, and all writers.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| shadewright_fuzz::read(shadewright::Language::Wgsl, input));
shadewright_fuzz::mutate_with!(shadewright_fuzz::text::mutate);
