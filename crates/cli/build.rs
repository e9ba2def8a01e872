//! Links an optimized command so that it starts quickly on Linux, where starting is most of what one shader costs.
//!
//! `-C target-feature=+crt-static` would do most of this, but Cargo can only give that to every crate, and procedural
//! macros cannot be built with it. `SHADEWRIGHT_LINK=plain` turns all of it off.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the standard library asks the linker for.
const SHARED_LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
/// What takes their place.
const ARCHIVES: [&str; 4] = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"];
/// The functions that a usual compilation runs, as `order/record` found them.
const ORDER: &str = "order/functions.txt";

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn main() {
    println!("cargo::rerun-if-changed={ORDER}\ncargo::rerun-if-env-changed=SHADEWRIGHT_LINK");
    // Whoever names a linker or passes it flags has made their own choice.
    let is_chosen = !var("SHADEWRIGHT_LINK").is_empty()
        || !var("RUSTC_LINKER").is_empty()
        || ["link", "crt-static", "sanitizer"].iter().any(|word| var("CARGO_ENCODED_RUSTFLAGS").contains(word));
    if is_chosen || var("PROFILE") != "release" || var("TARGET") != var("HOST") || !var("HOST").ends_with("-linux-gnu")
    {
        return;
    }
    let (folder, mut arguments) = (PathBuf::from(var("OUT_DIR")), Vec::new());
    let folding = Some(vec!["-Wl,--icf=all".into()]);
    for more in [static_linking(&folder), folding, grouping(&folder), ordering()].into_iter().flatten() {
        let candidate = [arguments.clone(), more].concat();
        if works(&candidate, &folder).is_some() {
            arguments = candidate;
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
}

/// The arguments for a program that needs no loader. Scripts in `folder` lead from each shared library to the archives.
fn static_linking(folder: &Path) -> Option<Vec<String>> {
    let script = format!("GROUP({})\n", ARCHIVES.map(|name| format!("-l:{name}")).join(" "));
    SHARED_LIBRARIES.iter().try_for_each(|name| fs::write(folder.join(format!("lib{name}.so")), &script)).ok()?;
    Some(vec![format!("-L{}", folder.to_str()?), "-static".into(), "-no-pie".into()])
}

/// A compilation runs a sixth of the code. Spread out, that has the system map nearly all of it; side by side, little else.
fn ordering() -> Option<Vec<String>> {
    let list = Path::new(&var("CARGO_MANIFEST_DIR")).join(ORDER);
    Some(vec![format!("-Wl,--symbol-ordering-file={}", list.to_str()?), "-Wl,--no-warn-symbol-ordering".into()])
}

/// The hash that ends a name changes with the version of Rust and with where the crates come from. Without it a name
/// takes in every instance of a generic function, which still keeps half of the gain.
fn grouping(folder: &Path) -> Option<Vec<String>> {
    let (list, script) = (fs::read_to_string(ORDER).ok()?, folder.join("grouping.ld"));
    let pattern = |name: &str| name.rsplit_once("17h").map_or(name.to_owned(), |(path, _)| format!("{path}17h*"));
    let names: BTreeSet<String> = list.lines().map(pattern).collect();
    let sections: String = names.iter().map(|name| format!(".text.{name} .text.unlikely.{name}\n")).collect();
    fs::write(&script, format!("SECTIONS {{ .text.usual : {{ *({sections}) }} }} INSERT AFTER .text;\n")).ok()?;
    Some(vec![format!("-Wl,-T,{}", script.to_str()?)])
}

/// Whether a program that is linked so can start a thread and catch its panic.
fn works(arguments: &[String], folder: &Path) -> Option<()> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }").ok()?;
    let succeeds = |command: &mut Command| command.output().ok()?.status.success().then_some(());
    let flags = arguments.iter().map(|argument| format!("-Clink-arg={argument}"));
    succeeds(Command::new(var("RUSTC")).args(flags).arg(source).arg("-o").arg(&program))?;
    succeeds(&mut Command::new(program))
}
