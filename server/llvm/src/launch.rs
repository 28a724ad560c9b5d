//! Hands this process over to a program in LLVM IR.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::Command;

use crate::{Llvm, tools, worker};

impl Llvm {
    /// Runs the `main` of verified bitcode for the host, and exits with its status. `name` is its `argv[0]`.
    pub fn run_main(self, bitcode: &[u8], name: &OsStr, arguments: &[OsString]) -> io::Result<Infallible> {
        let (program, installation) = self.stop();
        hand_over(bitcode, |file| {
            let mut command;
            if installation.is_tools() {
                command = Command::new(tools::find(&installation.library, "lli").map_err(io::Error::other)?);
                command.arg(file);
            } else {
                command = Command::new(program);
                command.arg(worker::jit::ARGUMENT).arg(&installation.library).arg(file).arg(name);
            }
            command.args(arguments);
            Ok(command)
        })
    }
}

/// The program takes the place of this process, and the file has no name, so no signal can leave either behind.
#[cfg(unix)]
fn hand_over(bitcode: &[u8], command: impl FnOnce(&OsStr) -> io::Result<Command>) -> io::Result<Infallible> {
    use std::io::Seek;
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;

    let mut file = tempfile::tempfile()?;
    file.write_all(bitcode)?;
    file.rewind()?;
    // SAFETY: the descriptor is open. This lets it outlive `exec`.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) };
    Err(command(format!("/dev/fd/{}", file.as_raw_fd()).as_ref())?.exec())
}

#[cfg(not(unix))]
fn hand_over(bitcode: &[u8], command: impl FnOnce(&OsStr) -> io::Result<Command>) -> io::Result<Infallible> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bitcode)?;
    let path = file.into_temp_path();
    let status = command(path.as_os_str())?.status()?;
    drop(path);
    std::process::exit(status.code().unwrap_or(1))
}
