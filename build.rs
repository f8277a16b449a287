//! Generates `capwright::features` from the bundled registry.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bundled")]
    capwright_codegen::compile("registry.toml");
}
