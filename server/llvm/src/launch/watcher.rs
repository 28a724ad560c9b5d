//! This side of `watcher.c`: the object to add to a program, and the two files in memory that it inherits.

use std::fs::File;
use std::io;

pub const OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/watcher.o"));
pub const SANITIZED_OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sanitized-watcher.o"));

/// What has happened, as the watcher or a sanitizer has written it.
pub const LOG: &str = "/proc/self/fd/198";
/// The path of the reporter and a zero, and then what the reporter needs to know of the program.
pub const SESSION: &str = "/proc/self/fd/199";

/// Opens both for good, and returns the session.
#[cfg(target_os = "linux")]
pub fn open_files(session: &[u8]) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    let files = [super::file_in_memory(&[])?, super::file_in_memory(session)?];
    for (number, file) in (198..).zip(&files) {
        // SAFETY: this takes a free number, and closes nothing.
        if unsafe { libc::fcntl(file.as_raw_fd(), libc::F_DUPFD, number) } != number {
            return Err(io::Error::other(format!("descriptor {number} is not free")));
        }
    }
    let [_, session] = files;
    Ok(session)
}

#[cfg(not(target_os = "linux"))]
pub fn open_files(_: &[u8]) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
