//! libFuzzer stops at the first panic. With `FAULTS` set to a folder, a run goes on, and keeps the shortest input for each
//! kind of panic there.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{fs, panic};

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = std::env::var_os("FAULTS")?;
    panic::set_hook(Box::new(|info| *LAST_PANIC.lock().unwrap() = info.to_string()));
    Some(folder.into())
});

pub fn survey(input: &[u8], work: impl FnOnce() + panic::UnwindSafe) {
    let Some(folder) = &*FOLDER else { return work() };
    if panic::catch_unwind(work).is_ok() {
        return;
    }
    // The place and the first line of the message, less its numbers and what it quotes.
    let (message, mut kind) = (LAST_PANIC.lock().unwrap(), DefaultHasher::new());
    let line = message.lines().nth(1).unwrap_or_default();
    message.lines().next().hash(&mut kind);
    line.split(['`', '\''])
        .step_by(2)
        .flat_map(str::chars)
        .filter(|it| it.is_alphabetic())
        .for_each(|it| it.hash(&mut kind));
    let path = folder.join(format!("{:04x}", kind.finish() as u16));
    if !fs::metadata(&path).is_ok_and(|known| known.len() <= input.len() as u64) {
        fs::write(&path, input).and_then(|()| fs::write(path.with_extension("txt"), &*message)).unwrap();
    }
}
