//! The LLVM that the user has chosen.

use std::sync::OnceLock;

use ll_llvm::Llvm;

use crate::{Error, Result};

pub const VARIABLE: &str = "LL_ANALYZER_LLVM";
pub const NONE: &str = "none";

/// `choice` is a version, a path or `none`. Without one, the newest that is installed.
pub fn start(choice: Option<&str>) -> Result<Option<Llvm>> {
    match choice.filter(|choice| !choice.is_empty()) {
        Some(NONE) => Ok(None),
        choice => Llvm::start(program()?, choice).map(Some).map_err(Error::Refused),
    }
}

/// The worker is this same program.
pub fn program() -> Result<std::path::PathBuf> {
    let refusal = |error| Error::Refused(format!("cannot find this program, to start its LLVM worker: {error}"));
    std::env::current_exe().map_err(refusal)
}

/// The major versions that are installed, for advice on which would read a file.
pub(crate) fn installed_versions() -> &'static [u32] {
    static VERSIONS: OnceLock<Vec<u32>> = OnceLock::new();
    VERSIONS.get_or_init(|| ll_llvm::installations().iter().filter_map(|installation| installation.version).collect())
}
