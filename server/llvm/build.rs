//! Compiles the code that `run` adds to a program, as objects to embed. They are empty for a system that it does not know.

use std::env::var;
use std::path::Path;

const SOURCE: &str = "src/launch/watcher.c";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let is_known = matches!(&*var("TARGET")?, "x86_64-unknown-linux-gnu" | "aarch64-unknown-linux-gnu");
    for (name, is_sanitized) in [("watcher.o", "0"), ("sanitized-watcher.o", "1")] {
        let mut object = Vec::new();
        if is_known {
            let mut build = cc::Build::new();
            build.file(SOURCE).define("SANITIZED", is_sanitized).opt_level(1).debug(false).pic(true);
            object = std::fs::read(&build.flag("-fasynchronous-unwind-tables").try_compile_intermediates()?[0])?;
        }
        std::fs::write(Path::new(&var("OUT_DIR")?).join(name), object)?;
    }
    Ok(())
}
