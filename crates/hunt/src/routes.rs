//! The ways from a program's text to the driver.

use fastrand::Rng;
use shadewright::{Environment, HlslOptions, Language, Output, Packing, Source, Stage, Target, compile};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

use crate::{LANGUAGES, Program};

/// Runs a program straight from the optimizer, and after a tour of all languages, with and without the optimizer at
/// each stop. The driver takes far longer than the compiler, so one run judges a whole tour.
///
/// # Errors
/// The shortest start of a route that goes wrong, and how.
pub fn check(program: &Program) -> Result<(), String> {
    let mut tour = LANGUAGES;
    Rng::with_seed(program.seed).shuffle(&mut tour);
    for (stops, optimizes) in [(&tour[..0], true), (&tour, false), (&tour, true)] {
        if attempt(program, stops, optimizes).is_err() {
            return (0..=stops.len()).try_for_each(|count| {
                let flag = if optimizes { "with" } else { "without" };
                attempt(program, &stops[..count], optimizes)
                    .map_err(|failure| format!("by way of {:?}, {flag} -O: {failure}", &stops[..count]))
            });
        }
    }
    Ok(())
}

/// A fault that the verifier or `spirv-val` finds is a panic.
fn attempt(program: &Program, stops: &[Language], optimizes: bool) -> Result<(), String> {
    std::panic::catch_unwind(|| travel(program, stops, optimizes)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().and_then(|text| text.lines().next());
        Err(message.unwrap_or("a panic").into())
    })
}

fn travel(program: &Program, stops: &[Language], optimizes: bool) -> Result<(), String> {
    let (mut code, mut language) = (program.text.clone().into_bytes(), Language::Glsl);
    for &stop in stops {
        code = translate(&code, language, &Target::new(stop).optimize(optimizes))?.to_bytes();
        language = stop;
    }
    let environments = [Environment::Vulkan1_0, Environment::Vulkan1_2];
    let target = Target::spirv().environment(environments[program.seed as usize % 2]).optimize(optimizes);
    let output = translate(&code, language, &target)?;
    let [trace, storage, uniform] = program.before.clone();
    let buffers = vec![Buffer::Storage(trace), Buffer::Storage(storage), Buffer::Uniform(uniform)];
    let dispatch = Dispatch { buffers, ..Dispatch::default() };
    // Direct3D packs into the end of a matrix's last column, which the validator counts as part of the matrix.
    let layout = if stops.contains(&Language::Hlsl) { "skip" } else { "scalar" };
    let env = format!("vulkan1.2 --{layout}-block-layout");
    let Some(after) = vulkan::run_in(&env, output.words().unwrap_or_default(), &dispatch) else { return Ok(()) };
    for (binding, (found, expected)) in after.iter().zip(&program.after).enumerate() {
        if let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
            return Err(format!("word {at} at binding {binding} is {:#x}, not {:#x}", found[at], expected[at]));
        }
    }
    Ok(())
}

fn translate(code: &[u8], language: Language, target: &Target) -> Result<Output, String> {
    let source = Source::new("program", code).language(language).stage(Stage::Compute);
    compile(&source.hlsl(HlslOptions::new().packing(Packing::DirectX)), target).map_err(|error| error.to_string())
}
