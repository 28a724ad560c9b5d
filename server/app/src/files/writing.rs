//! Replaces a file's contents and nothing else about it. A failure or an interrupt leaves the old contents or the new.
//!
//! The new contents go to a private file beside the old one, which is given the old one's owner, extended attributes
//! and permissions, and then its name. Where that would lose something, as with hard links, the old file is
//! overwritten while the private one is kept as a spare.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ll_llvm::worker::jit::DeferredInterrupts;
use tempfile::NamedTempFile;

use super::folder_of;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file whatever it holds now, through symbolic links.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, None).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Writes a file only if it still holds what was read from it.
pub fn write_if_unchanged(path: &Path, bytes: &[u8], read: &[u8]) -> Result<()> {
    write(path, bytes, Some(read)).with_context(|| format!("cannot write `{}`", path.display()))
}

fn write(path: &Path, bytes: &[u8], expected: Option<&[u8]>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let target = follow_links(path);
    let is_special = existing.as_ref().is_some_and(|it| !it.is_file());
    // Text that is written back to a pipe would be lost.
    if is_special && expected.is_some() {
        return Err(io::Error::other("it is not a regular file: use `-` to read stdin and write stdout"));
    }
    // Renaming over `/dev/null` or a pipe would destroy it, and whoever has opened a stream would not see the new file.
    if is_special || (is_open_stream(&target) && expected.is_none()) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    // A rename would get around the file's own protection.
    if existing.as_ref().is_some_and(|it| it.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let target = if existing.is_some() { path.canonicalize()? } else { target };

    let _interrupts = DeferredInterrupts::begin();
    let mut replacement = temporary_file(folder_of(&target), existing.as_ref())?;
    replacement.as_file_mut().write_all(bytes)?;
    replacement.as_file().sync_data()?;
    // This is last, to leave others the least time for a change.
    if let Some(expected) = expected {
        check_unchanged(&target, expected)?;
    }
    if existing.is_none() {
        return replacement.persist(target).map(drop).map_err(|error| error.error);
    }
    if take_identity(&replacement, &target).is_ok() {
        match replacement.persist(&target) {
            Ok(_) => return Ok(()),
            // A file that is mounted into a container cannot be renamed over.
            Err(error) => replacement = error.file,
        }
    }
    overwrite(&target, bytes, replacement)
}

fn check_unchanged(path: &Path, expected: &[u8]) -> io::Result<()> {
    match fs::read(path) {
        Ok(contents) if contents == expected => Ok(()),
        Ok(_) => Err(io::Error::other("it has changed since it was read, and is left as it is now")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(io::Error::other("it has been removed since it was read"))
        }
        Err(error) => Err(error),
    }
}

/// A replacement is for its owner alone. A new file has the permissions that it will keep.
fn temporary_file(folder: &Path, replaced: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = replaced.map_or(0o666, |replaced| replaced.permissions().mode() & 0o600);
        builder.permissions(fs::Permissions::from_mode(mode));
    }
    #[cfg(not(unix))]
    let _ = replaced;
    // The error would name the temporary file, which means nothing to the user.
    builder.tempfile_in(folder).map_err(|error| io::Error::from(error.kind()))
}

/// Gives a file all that another has but its contents. Fails if that cannot be done.
#[cfg(unix)]
fn take_identity(replacement: &NamedTempFile, original: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let (file, metadata) = (replacement.as_file(), fs::metadata(original)?);
    if metadata.nlink() > 1 {
        return Err(io::Error::other("it has other names"));
    }
    // The owner is first, since the permissions are meant for that user and that group.
    fchown(file, Some(metadata.uid()), Some(metadata.gid()))?;
    let wanted = attribute_names(original)?;
    // A new file inherits its folder's access control list.
    for name in attribute_names(replacement.path())? {
        if !wanted.contains(&name) {
            file.remove_xattr(&name)?;
        }
    }
    for name in wanted {
        let value = xattr::get(original, &name)?;
        if file.get_xattr(&name)? != value {
            file.set_xattr(&name, &value.unwrap_or_default())?;
        }
    }
    file.set_permissions(metadata.permissions())
}

#[cfg(unix)]
fn attribute_names(path: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    match xattr::list(path) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
        names => Ok(names?.collect()),
    }
}

#[cfg(not(unix))]
fn take_identity(_: &NamedTempFile, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Writes into the file itself. If the machine stops halfway, `spare` has the new contents whole.
fn overwrite(path: &Path, bytes: &[u8], spare: NamedTempFile) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    // A full disk shows while the file grows, when none of the old bytes has been touched.
    if let Some(growth) = bytes.get(old.len()..)
        && let Err(error) = file.write_all(growth)
    {
        file.set_len(old.len() as u64)?;
        return Err(error);
    }
    let Err(error) = set_contents(&mut file, bytes) else { return Ok(()) };
    if set_contents(&mut file, &old).is_ok() {
        return Err(error);
    }
    let (_, kept) = spare.keep()?;
    Err(io::Error::other(format!("{error}\nIt is damaged, and its new contents are in `{}`.", kept.display())))
}

fn set_contents(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_data()
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet. It stops at a stream.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !is_open_stream(&path) => path = folder_of(&path).join(target),
            _ => break,
        }
    }
    path
}

/// Whether a path such as `/dev/fd/1` stands for one of this process's descriptors.
fn is_open_stream(path: &Path) -> bool {
    match (folder_of(path).canonicalize(), fs::canonicalize("/dev/fd")) {
        (Ok(folder), Ok(descriptors)) => folder == descriptors,
        _ => false,
    }
}
