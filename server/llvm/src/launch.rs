//! Links a compiled program, and hands this process over to it.

pub mod interrupts;
pub mod link;
pub mod watcher;

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

use self::interrupts::DeferredInterrupts;
use self::link::{LinkError, libraries_for, link};

/// C's start-up code would take whatever a `void` function leaves in a register for the status.
const MAIN_WITH_STATUS: &str = "void __real_main(int, char **, char **);
int __wrap_main(int count, char **arguments, char **environment) {
  __real_main(count, arguments, environment);
  return 0;
}";

/// Object files for this machine, of which one defines `main`.
#[derive(Default)]
pub struct Program {
    pub objects: Vec<Vec<u8>>,
    /// The symbols that they use and do not define.
    pub imports: Vec<String>,
    /// More files and options for `cc`.
    pub linked: Vec<OsString>,
    /// One of [`watcher`]'s objects.
    pub watcher: Option<&'static [u8]>,
    /// Whether `main` returns an integer. If not, the status is 0.
    pub has_status: bool,
    /// Its `argv[0]`.
    pub name: OsString,
    pub arguments: Vec<OsString>,
}

impl Program {
    /// The program takes the place of this process, and its file has no name by then, so no signal can leave either
    /// behind.
    #[cfg(target_os = "linux")]
    pub fn link_and_run(&self) -> Result<Infallible, LinkError> {
        use std::os::fd::AsRawFd;
        use std::os::unix::process::CommandExt;

        let executable = self.link()?;
        let file = file_in_memory(&executable).map_err(failed("cannot load the linked program"))?;
        let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
        Err(failed("cannot start the linked program")(command.arg0(&self.name).args(&self.arguments).exec()))
    }

    /// Other systems cannot start a file that has no name, so this process stays to remove it.
    #[cfg(not(target_os = "linux"))]
    pub fn link_and_run(&self) -> Result<Infallible, LinkError> {
        let status = {
            let _interrupts = DeferredInterrupts::begin();
            let folder = private_folder()?;
            let mut command = Command::new(self.link_in(folder.path())?);
            #[cfg(unix)]
            std::os::unix::process::CommandExt::arg0(&mut command, &self.name);
            command.args(&self.arguments).status().map_err(failed("cannot start the linked program"))?
        };
        std::process::exit(status.code().unwrap_or(1))
    }

    /// Returns the executable.
    pub fn link(&self) -> Result<Vec<u8>, LinkError> {
        let _interrupts = DeferredInterrupts::begin();
        let folder = private_folder()?;
        fs::read(self.link_in(folder.path())?).map_err(failed("cannot read the linked program"))
    }

    fn link_in(&self, folder: &Path) -> Result<PathBuf, LinkError> {
        let [wrapper, executable] = ["main.c", "program.exe"].map(|name| folder.join(name));
        let mut objects = Vec::new();
        for object in self.objects.iter().map(Vec::as_slice).chain(self.watcher) {
            let path = folder.join(format!("module-{}.o", objects.len() + 1));
            fs::write(&path, object).map_err(failed("cannot write a temporary file"))?;
            objects.push(path);
        }
        let mut arguments: Vec<_> = objects.iter().map(|it| it.as_os_str()).collect();
        arguments.extend(self.linked.iter().map(OsString::as_os_str));
        if !self.has_status {
            fs::write(&wrapper, MAIN_WITH_STATUS).map_err(failed("cannot write a temporary file"))?;
            arguments.extend([wrapper.as_os_str(), OsStr::new("-Wl,--wrap=main")]);
        }
        arguments.extend(libraries_for(&self.imports).into_iter().map(OsStr::new));
        link(&arguments, &executable)?;
        Ok(executable)
    }
}

fn private_folder() -> Result<TempDir, LinkError> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("ll-analyzer-").tempdir().map_err(failed("cannot make a temporary folder"))
}

/// This can be started even where the temporary folder is mounted `noexec`.
#[cfg(target_os = "linux")]
fn file_in_memory(contents: &[u8]) -> io::Result<fs::File> {
    use std::io::Write;
    use std::os::fd::FromRawFd;

    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"program".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { fs::File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    Ok(file)
}

fn failed(what: &str) -> impl Fn(io::Error) -> LinkError {
    move |error| LinkError::Other(format!("{what}: {error}"))
}
