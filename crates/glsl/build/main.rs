//! Turns the rows in `data/` into the static tables that `src/language/tables.rs` includes.
//!
//! The tables hold indices and no pointers, so the loader has nothing to fix, and only the pages that a shader's names
//! lead to are ever touched.

mod functions;
mod gates;
#[path = "../src/language/hash.rs"]
mod hash;
mod names;
mod rows;
mod tables;
mod types;
mod variables;
mod words;

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let read = |name| std::fs::read_to_string(Path::new("data").join(name));
    let mut tables = tables::Tables::default();
    gates::extensions(&read("extensions.txt")?, &mut tables);
    gates::features(&read("features.txt")?, &mut tables);
    words::words(&read("words.txt")?, &mut tables);
    words::layouts(&read("layouts.txt")?, &mut tables);
    variables::variables(&read("variables.txt")?, &mut tables);
    functions::functions(&(read("functions.txt")? + &read("images.txt")?), &mut tables);
    let folder = std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    std::fs::write(Path::new(&folder).join("tables.rs"), tables.finish())
}
