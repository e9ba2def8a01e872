//! Gives the shared library a name of its own, so that a program does not remember the path that it was linked with.

fn main() {
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|given| given == value);
    println!("cargo::rerun-if-changed=build.rs");
    if is("CARGO_CFG_TARGET_VENDOR", "apple") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libshadewright_c.dylib");
    } else if is("CARGO_CFG_TARGET_FAMILY", "unix") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libshadewright_c.so");
    }
}
