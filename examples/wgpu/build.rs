//! Compiles the first shader, and writes the Rust struct for its uniform buffer.

use shadewright::reflect::HostOptions;
use shadewright::{Error, Target, build};

fn main() -> Result<(), Error> {
    let target = Target::wgsl();
    let module = build::compile("shaders/ramp.comp", "ramp.wgsl", &target, |source| source)?;
    build::save("ramp.rs", module.reflect(&target)?.to_rust(&HostOptions::new().bytemuck(true)))?;
    Ok(())
}
