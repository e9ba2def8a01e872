//! Does what `shadewright build -o $OUT_DIR` would, so that Cargo alone builds the example.

use std::path::Path;

use shadewright_project::{Inputs, Project, build};

fn main() {
    println!("cargo::rerun-if-changed=shadewright.toml\ncargo::rerun-if-changed=scene.hlsl");
    let (file, output) = (Path::new(Project::FILE_NAME), std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    let inputs = Inputs::beside(file);
    let built = Project::read(file, &inputs).and_then(|mut project| {
        project.set_output(output.as_ref());
        build(&project, &inputs, None, &mut ())
    });
    built.err().iter().flat_map(|failure| &failure.diagnostics).for_each(|error| println!("cargo::error={error}"));
}
