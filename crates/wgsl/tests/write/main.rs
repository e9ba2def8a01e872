//! The WGSL writer: what it prints, what it refuses, and what its output computes.
//!
//! All output is read again, which holds it to WGSL's rules, uniformity included.

mod code;
mod interface;
mod refusals;
mod running;
mod trips;

use expect_test::Expect;
use shadewright::{Error, Output, Source, Target};

fn translate(path: &str, text: &str, target: &Target) -> Result<Output, Error> {
    let version = if path.ends_with(".wgsl") || text.starts_with("#version") { "" } else { "#version 450\n" };
    shadewright::compile(&Source::new(path, &format!("{version}{text}")), target)
}

/// The text for a shader, which must be valid, and must come back unchanged once it has been through WGSL.
#[track_caller]
fn wgsl_for(path: &str, text: &str, target: &Target) -> String {
    let trip = |path: &str, text: &str| match translate(path, text, target) {
        Ok(output) => output.text().unwrap().to_string(),
        Err(error) => panic!("{error}\n{text}"),
    };
    let first = trip(path, text);
    let second = trip("first.wgsl", &first);
    let settled = if path.ends_with(".wgsl") { &first } else { &trip("second.wgsl", &second) };
    assert_eq!(*settled, second);
    first
}

#[track_caller]
fn check(path: &str, text: &str, expected: Expect) {
    expected.assert_eq(&wgsl_for(path, text, &Target::wgsl()));
}
