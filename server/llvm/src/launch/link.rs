//! Links programs with the system's C compiler, which knows the start-up files and the libraries' folders.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

/// A library other than the C library, and the starts of the names that only it defines. Each is passed only if it
/// is needed, since the linker takes longer to read the C++ library than to link a small program.
const LIBRARIES: &[(&str, &[&str])] = &[
    (
        if cfg!(target_os = "linux") { "-l:libstdc++.so.6" } else { "-lc++" },
        &["_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"],
    ),
    (if cfg!(target_os = "linux") { "-l:libatomic.so.1" } else { "-latomic" }, &["__atomic_", "atomic_"]),
];

/// These have the prefix of the C++ ABI, but are in the C library, and a system may have no C++ library.
const IN_THE_C_LIBRARY: &[&str] =
    &["__cxa_atexit", "__cxa_at_quick_exit", "__cxa_finalize", "__cxa_thread_atexit_impl"];

/// The options for the libraries that a C or C++ compiler would link with, given the symbols that a program imports.
pub fn libraries_for(imports: &[String]) -> Vec<&'static str> {
    let mut options = vec!["-lm", "-pthread"];
    if cfg!(target_os = "linux") {
        options.extend(["-ldl", "-Wl,--no-demangle"]);
    }
    for (option, prefixes) in LIBRARIES {
        let defines = |name: &str| prefixes.iter().any(|it| name.starts_with(it)) && !IN_THE_C_LIBRARY.contains(&name);
        if imports.iter().any(|name| defines(name)) {
            options.push(option);
        }
    }
    options
}

#[derive(Debug)]
pub enum LinkError {
    NoCompiler,
    UndefinedSymbols(Vec<String>),
    /// What the linker or the system has said.
    Other(String),
}

/// `arguments` are objects, sources and options, in the order that `cc` takes them.
pub fn link(arguments: &[&OsStr], output: &Path) -> Result<(), LinkError> {
    let mut command = Command::new("cc");
    // The program's input is not the linker's to take, and its messages are read in English.
    command.args(arguments).arg("-o").arg(output).stdin(Stdio::null()).env("LC_ALL", "C");
    let done = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => LinkError::NoCompiler,
        _ => LinkError::Other(format!("cannot start `cc`: {error}")),
    })?;
    if done.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&done.stderr);
    let undefined = undefined_symbols(&messages);
    if !undefined.is_empty() {
        return Err(LinkError::UndefinedSymbols(undefined));
    }
    Err(LinkError::Other(format!("`cc` cannot link it ({})\n{}", done.status, messages.trim_end())))
}

/// Reads the messages of the GNU linkers, and of lld and mold.
fn undefined_symbols(messages: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in messages.lines() {
        if let Some((_, name)) = line.split_once("undefined reference to ").or(line.split_once("undefined symbol: ")) {
            names.push(name.trim_matches(['`', '\'']).to_owned());
        }
    }
    names.sort();
    names.dedup();
    names
}
