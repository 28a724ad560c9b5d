//! The passes and the runtime library of each sanitizer.

use std::ffi::OsString;
use std::path::Path;

use ll_analysis::Snapshot;
use ll_llvm::{CompileOptions, Installation, Llvm};
use ll_syntax::{ItemKind, Symbol};
pub use ll_transform::excerpt::Sanitizer;

use crate::{Error, Result};

const OLDEST_LLVM: u32 = 16;

/// Whether the modules call a C++ function that none of them defines. MemorySanitizer knows only the C library.
pub fn needs_cxx_library(modules: &[&Snapshot]) -> bool {
    let is_defined =
        |symbol: &Symbol| modules.iter().any(|it| it.definition(symbol).is_some_and(|it| it.kind == ItemKind::Define));
    let is_of_library =
        |symbol: Symbol| symbol.name.text().is_some_and(|name| name.starts_with("_Z")) && !is_defined(&symbol);
    modules.iter().any(|module| {
        module
            .items_where(|kind| kind == ItemKind::Declare)
            .filter_map(|item| module.symbol_of(&item))
            .any(is_of_library)
    })
}

/// The checks go in before the optimiser runs, since it would take out what is undefined.
pub fn add_passes(sanitizer: Sanitizer, options: &mut CompileOptions, llvm: &Llvm) -> Result<()> {
    if llvm.major() < OLDEST_LLVM {
        return Err(Error::Refused(format!(
            "`--sanitize` needs LLVM {OLDEST_LLVM} or later, and this is {}",
            llvm.version()
        )));
    }
    let checks = match sanitizer {
        Sanitizer::Address => "asan",
        Sanitizer::Poison | Sanitizer::PoisonOnly => "always-inline,msan<track-origins=1;eager-checks>",
    };
    let level = options.optimization.take().map(|level| level.pipeline(llvm.major()));
    options.passes = Some(level.map_or(checks.to_owned(), |level| format!("{checks},{level}")));
    Ok(())
}

/// For `cc`. The runtime is that of the LLVM in use, or else that of a Rust toolchain.
pub fn link_options(sanitizer: Sanitizer, llvm: &Llvm) -> Result<Vec<OsString>> {
    let name = if sanitizer == Sanitizer::Address { "asan" } else { "msan" };
    let (architecture, major) = (std::env::consts::ARCH, llvm.major());
    let places = [
        format!("clang/{major}/lib/linux/libclang_rt.{name}-{architecture}.a"),
        format!("llvm-{major}/lib/clang/{major}/lib/linux/libclang_rt.{name}-{architecture}.a"),
        format!("../llvm-{major}/lib/clang/{major}/lib/linux/libclang_rt.{name}-{architecture}.a"),
        format!("clang/{major}/lib/{architecture}-*-linux-gnu/libclang_rt.{name}.a"),
        format!("rustlib/{architecture}-unknown-linux-gnu/lib/librustc-*_rt.{name}.a"),
    ];
    let beside = |installation: &Installation| {
        let folder = glob::Pattern::escape(installation.library.parent().and_then(Path::to_str)?);
        places.iter().find_map(|place| glob::glob(&format!("{folder}/{place}")).ok()?.flatten().next())
    };
    let of_rust = || ll_llvm::installations().iter().filter(|it| it.is_from_rust()).find_map(beside);
    let runtime = beside(llvm.installation()).or_else(of_rust).ok_or_else(|| {
        Error::Refused(format!(
            "`--sanitize` needs LLVM's runtime library `{name}` for Linux: install `libclang-rt-{major}-dev` or `compiler-rt`, or a Rust toolchain"
        ))
    })?;
    let whole = ["-Wl,--whole-archive".into(), runtime.into(), "-Wl,--no-whole-archive".into()];
    Ok(whole.into_iter().chain(["-rdynamic", "-Wl,--no-as-needed", "-lrt", "-lresolv"].map(OsString::from)).collect())
}
