//! What `run` and `compile --emit exe` share: `--link`, and the reason why a program cannot be linked.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use ll_llvm::worker::jit::LinkError;
use ll_syntax::{Namespace, Symbol};
use serde::{Deserialize, Serialize};

use super::report::{self, Source};

const MAX_SHOWN: usize = 10;

/// One module of a program.
#[derive(Serialize, Deserialize)]
pub struct Text {
    pub name: String,
    pub text: String,
}

/// The arguments of `cc` for `--link`.
pub fn options(linked: &[OsString]) -> Result<Vec<OsString>> {
    let mut options = Vec::new();
    for path in linked.iter().map(Path::new) {
        let ending = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let is_path =
            path.components().count() > 1 || matches!(ending, "c" | "cc" | "cpp" | "s" | "o" | "a" | "so" | "dylib");
        if !is_path && !path.is_file() {
            options.push(["-l".as_ref(), path.as_os_str()].into_iter().collect());
            continue;
        }
        ensure!(path.is_file(), "cannot link `{}`: there is no such file", path.display());
        let whole = std::path::absolute(path)?;
        // The loader must find a shared library where the linker did.
        if let Some(folder) = whole.parent().filter(|_| path.to_string_lossy().contains(".so") || ending == "dylib") {
            options.extend(["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]);
        }
        options.push(whole.into());
        options.extend(matches!(ending, "cc" | "cpp").then(|| "-lstdc++".into()));
        // A crash in a C file then has its line too.
        options.extend(matches!(ending, "c" | "cc" | "cpp").then(|| "-g".into()));
    }
    Ok(options)
}

/// Prints the declarations of undefined symbols on the way. `reason` is why the program needs a linker.
pub fn failure(error: LinkError, modules: &[Text], reason: &str) -> Error {
    match error {
        LinkError::NoCompiler => {
            anyhow!("it must be linked, since {reason}, and there is no `cc`: install a C compiler")
        }
        LinkError::UndefinedSymbols(names) if names == ["main"] => anyhow!("no module defines `@main`"),
        LinkError::UndefinedSymbols(names) => {
            modules.iter().for_each(|module| show_declarations(module, &names));
            anyhow!(
                "neither the module nor the C library defines: {}\n\
                 Name the other `.ll` files too, or add a C file, an object or a library with `--link`.",
                names.join(", ")
            )
        }
        LinkError::Other(message) => anyhow!(message),
    }
}

fn show_declarations(module: &Text, names: &[String]) {
    let document = ll_driver::open(&module.text, None);
    for symbol in names.iter().take(MAX_SHOWN).map(|name| Symbol::named(Namespace::Global, name)) {
        let is_declaration = |item: &_| document.global(item).is_some_and(|it| it.is_declaration);
        if let Some(item) = document.definition(&symbol).filter(is_declaration) {
            let place = (Source { name: &module.name, snapshot: &document }, item.name, None);
            _ = report::write_to_stderr(&report::places(
                &format!("`{symbol}` is declared, and nothing defines it"),
                &[place],
            ));
        }
    }
}
