//! Where libLLVM may be. Only the system's folders and the user's environment count, never the opened folder, since
//! loading a library runs its code.

use std::env;
use std::path::{Path, PathBuf};

pub const OLDEST_SUPPORTED: u32 = 14;

/// A folder is taken for LLVM's tools if it has this one. The others are looked for when they are needed.
pub(crate) const ASSEMBLER: &str = "llvm-as";

/// Anything smaller is a linker script that names the real library.
const SMALLEST_LIBRARY: u64 = 1 << 20;

/// Windows keeps shared libraries with the programs.
const LIBRARIES_FROM_TOOLS: &str = if cfg!(windows) { "." } else { "../lib" };

const SYSTEM_FOLDERS: &[&str] = &[
    "/usr/lib/llvm-*/lib",
    "/usr/lib/llvm/*/lib*",
    "/usr/lib*/llvm*/lib*",
    "/usr/lib/*-linux-*",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/usr/local/llvm*/lib",
    "/usr/local/opt/llvm*/lib",
    "/opt/homebrew/opt/llvm*/lib",
    "/opt/local/libexec/llvm-*/lib",
    "/home/linuxbrew/.linuxbrew/opt/llvm*/lib",
    #[cfg(windows)]
    "C:/Program Files/LLVM/bin",
    #[cfg(windows)]
    "C:/msys64/*64/bin",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation {
    /// The shared library or, for a build without one, the folder of its programs.
    pub library: PathBuf,
    /// The major version, where the path tells it.
    pub version: Option<u32>,
}

impl Installation {
    fn at(library: PathBuf) -> Installation {
        Installation { version: version_in(&library), library }
    }

    pub fn is_tools(&self) -> bool {
        self.library.is_dir()
    }

    pub fn is_from_rust(&self) -> bool {
        self.library.file_name().is_some_and(|name| name.to_string_lossy().contains("-rust-"))
            || self.library.components().any(|part| part.as_os_str() == "toolchains")
    }
}

/// Every supported libLLVM on this machine, the default first.
pub fn installations() -> Vec<Installation> {
    let system = SYSTEM_FOLDERS.iter().flat_map(|pattern| expand(pattern));
    let beside_tools = search_path().into_iter().filter(|folder| has_tools(folder));
    let folders = system.chain(beside_tools.map(|folder| folder.join(LIBRARIES_FROM_TOOLS))).chain(rust_toolchains());
    let mut found: Vec<Installation> = Vec::new();
    for installation in folders.flat_map(|folder| libraries_in(&folder)) {
        if installation.version.is_none_or(|version| version >= OLDEST_SUPPORTED) && !found.contains(&installation) {
            found.push(installation);
        }
    }
    // Among equals, a distribution's build has the most targets, and a stable Rust's has seen the most use.
    found.sort_by_key(|it| {
        (std::cmp::Reverse(it.version), it.is_from_rust(), it.library.to_string_lossy().contains("nightly"))
    });
    found
}

/// The candidates for a user's choice, best first: a major version, a library, or an installation or build folder.
/// A folder gives its programs only if it has no library. Without a choice, all that are installed.
pub fn select(choice: Option<&str>) -> Result<Vec<Installation>, String> {
    const ADVICE: &str = "install your system's LLVM package (14 or later) or a Rust toolchain, which includes one";
    let Some(choice) = choice else {
        let found = installations();
        return if found.is_empty() { Err(format!("no LLVM was found: {ADVICE}")) } else { Ok(found) };
    };
    if let Ok(version) = choice.parse::<u32>() {
        if version < OLDEST_SUPPORTED {
            return Err(too_old(version));
        }
        let (wanted, others): (Vec<_>, Vec<_>) =
            installations().into_iter().partition(|it| it.version == Some(version));
        let mut others: Vec<_> = others.iter().filter_map(|it| Some(it.version?.to_string())).collect();
        others.dedup();
        return match (wanted.is_empty(), others.is_empty()) {
            (false, _) => Ok(wanted),
            (true, true) => Err(format!("LLVM {version} was not found: {ADVICE}")),
            (true, false) => Err(format!("LLVM {version} was not found; installed versions: {}", others.join(", "))),
        };
    }
    let path = Path::new(choice).canonicalize().map_err(|error| format!("cannot use `{choice}` as LLVM: {error}"))?;
    if !path.is_dir() {
        return Ok(vec![Installation::at(path)]);
    }
    let folders = ["", "lib", "lib64", "bin", "../lib"].map(|folder| path.join(folder));
    let Some(mut found) = folders.iter().map(|folder| libraries_in(folder)).find(|found| !found.is_empty()) else {
        let tools = [path.join("bin"), path].into_iter().find(|folder| has_tools(folder));
        let library = tools.ok_or_else(|| format!("there is no shared libLLVM in `{choice}`, and no `llvm-as`"))?;
        return Ok(vec![Installation { library, version: None }]);
    };
    found.sort_by_key(|it| std::cmp::Reverse(it.version));
    Ok(found)
}

/// Where the programs that go with a library may be, the nearest first.
pub(crate) fn program_folders(installation: &Installation) -> Vec<PathBuf> {
    let libraries = installation.library.parent().unwrap_or(&installation.library);
    let mut folders = vec![libraries.join("../bin")];
    // Those of rustup's component `llvm-tools`.
    let rust_targets = libraries.join("rustlib").read_dir().into_iter().flatten().flatten();
    folders.extend(rust_targets.map(|target| target.path().join("bin")));
    folders.extend(SYSTEM_FOLDERS.iter().flat_map(|pattern| expand(pattern)).map(|folder| folder.join("../bin")));
    folders.extend(search_path());
    folders
}

/// A relative entry would lead into the opened folder.
fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

fn has_tools(folder: &Path) -> bool {
    find_program(folder, ASSEMBLER).is_ok()
}

pub(crate) fn find_program(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let path = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    if path.is_file() { Ok(path) } else { Err(format!("there is no `{name}` in `{}`", folder.display())) }
}

pub(crate) fn too_old(version: impl std::fmt::Display) -> String {
    format!("LLVM {version} is too old: the oldest supported version is {OLDEST_SUPPORTED}")
}

fn expand(pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    glob::glob(pattern).into_iter().flatten().flatten()
}

/// Read from the disk: running `rustc` would obey a toolchain file in the current folder.
fn rust_toolchains() -> impl Iterator<Item = PathBuf> {
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".rustup")));
    let toolchains = home.filter(|home| home.is_absolute()).and_then(|home| home.join("toolchains").read_dir().ok());
    let mut folders: Vec<_> =
        toolchains.into_iter().flatten().flatten().map(|entry| entry.path().join("lib")).collect();
    folders.sort();
    folders.into_iter().rev()
}

fn libraries_in(folder: &Path) -> Vec<Installation> {
    let is_library = |name: &str| {
        let after = name.strip_prefix("libLLVM").filter(|after| after.starts_with(['.', '-']));
        name == "LLVM-C.dll" || after.is_some_and(|after| [".so", ".dylib", ".dll"].iter().any(|it| after.contains(it)))
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths = entries.filter(|entry| is_library(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = paths.filter_map(|entry| entry.path().canonicalize().ok()).collect();
    paths.retain(|path| path.metadata().is_ok_and(|it| it.len() >= SMALLEST_LIBRARY));
    paths.sort();
    paths.dedup();
    paths.into_iter().map(Installation::at).collect()
}

/// From `libLLVM-14.so.1`, `libLLVM.so.22.1` or `Cellar/llvm/19.1.7/lib/libLLVM.dylib`.
fn version_in(library: &Path) -> Option<u32> {
    let leading =
        |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|&major| major > 1);
    let name = library.file_name()?.to_str()?;
    let in_name = ["libLLVM-", "libLLVM.so.", "libLLVM."].iter().find_map(|prefix| leading(name.strip_prefix(prefix)?));
    if in_name.is_some() {
        return in_name;
    }
    let prefix = library.parent()?.parent()?;
    let mut folders = prefix.ancestors().take(2).filter_map(Path::file_name);
    if !folders.any(|folder| folder.to_string_lossy().starts_with("llvm")) {
        return None;
    }
    leading(prefix.file_name()?.to_str()?.trim_start_matches("llvm").trim_start_matches(['-', '@']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_from_paths() {
        for (path, version) in [
            ("/usr/lib/libLLVM-14.so.1", Some(14)),
            ("/usr/lib/libLLVM.so.22.1-rust-1.95.0-stable", Some(22)),
            ("/opt/homebrew/Cellar/llvm/19.1.7/lib/libLLVM.dylib", Some(19)),
            ("/opt/local/libexec/llvm-17/lib/libLLVM.dylib", Some(17)),
            ("/toolchains/1.95.0/lib/libLLVM.dylib", None),
        ] {
            assert_eq!(version_in(Path::new(path)), version, "{path}");
        }
    }

    #[test]
    fn a_folder_gives_its_library_before_its_tools_and_never_a_linker_script() {
        let folder = tempfile::tempdir().unwrap();
        let choice = folder.path().to_str();
        assert!(select(choice).unwrap_err().contains("no shared libLLVM"));

        let bin = folder.path().canonicalize().unwrap().join("bin");
        std::fs::create_dir(&bin).unwrap();
        std::fs::write(bin.join(format!("llvm-as{}", env::consts::EXE_SUFFIX)), "").unwrap();
        assert_eq!(select(choice), Ok(vec![Installation { library: bin, version: None }]));

        let lib = folder.path().canonicalize().unwrap().join("lib");
        std::fs::create_dir(&lib).unwrap();
        std::fs::write(lib.join("libLLVM-20.so"), "INPUT(libLLVM.so.20.1)").unwrap();
        std::fs::File::create(lib.join("libLLVM.so.20.1")).unwrap().set_len(SMALLEST_LIBRARY).unwrap();
        assert_eq!(select(choice), Ok(vec![Installation { library: lib.join("libLLVM.so.20.1"), version: Some(20) }]));
    }
}
