//! Reading, validating and writing SPIR-V in process, beside naga as a library. Each side keeps indices in bounds and
//! writes names, and the best of several runs that take turns counts.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shadewright::{Source, Target};

use crate::Outcome;

const ROUNDS: usize = 20;

fn ours(text: &str) -> Outcome {
    black_box(shadewright::compile(&Source::new("a.wgsl", text), &Target::spirv())?);
    Ok(())
}

fn naga(text: &str) -> Outcome {
    let module = naga::front::wgsl::parse_str(text)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    let restrict = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: BoundsCheckPolicies { index: restrict, buffer: restrict, ..Default::default() },
        ..Default::default()
    };
    black_box(spv::write_vec(&module, &info, &options, None)?);
    Ok(())
}

pub(crate) fn run(paths: &[&PathBuf]) -> Outcome {
    let (compilers, mut totals, mut count, mut bytes) = ([ours, naga], [Duration::ZERO; 2], 0, 0);
    for path in paths {
        let text = std::fs::read_to_string(path)?;
        if compilers.iter().any(|compile| compile(&text).is_err()) {
            continue;
        }
        let mut best = [Duration::MAX; 2];
        for side in (0..2).cycle().take(2 * ROUNDS) {
            let start = Instant::now();
            compilers[side](&text)?;
            best[side] = best[side].min(start.elapsed());
        }
        totals = [0, 1].map(|side| totals[side] + best[side]);
        (count, bytes) = (count + 1, bytes + text.len());
    }
    let [ours, naga] = totals;
    println!("both take {count} of {} files, with {bytes} bytes", paths.len());
    println!("Shadewright {ours:.1?}, naga {naga:.1?}: {:.2} times as fast", naga.div_duration_f64(ours));
    Ok(())
}
