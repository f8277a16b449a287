//! Generates the `tags` module.

fn main() {
    capwright_codegen::compile("registry.toml");
}
