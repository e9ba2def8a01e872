//! The reader of `shadewright.toml`. Nothing is built.

#![no_main]

use std::sync::LazyLock;

use shadewright::Style;
use shadewright_project::Project;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = FOLDER.path().join(Project::FILE_NAME);
    std::fs::write(&file, input).unwrap();
    match Project::load(&file) {
        Ok(project) => _ = project.settings_for(&FOLDER.path().join("a.frag")),
        Err(failure) => _ = failure.diagnostics.first().expect("a failure has a message").render(Style::Human),
    }
});
shadewright_fuzz::mutate_with!(shadewright_fuzz::text::mutate);
