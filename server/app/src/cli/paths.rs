//! The files that a command's paths stand for, and work on many of them at once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use crate::files;

/// Runs `work` on all processors, and hands the results to `take` in order, as soon as it can.
pub fn for_each_in_order<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        // These threads mostly wait for LLVM, which must not block the pool that large files are checked on.
        for sender in std::iter::repeat_n(sender, inputs.len().min(rayon::current_num_threads() + 1)) {
            let (next, work) = (&next, &work);
            std::thread::Builder::new().stack_size(crate::STACK_SIZE).spawn_scoped(scope, move || {
                let mut turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                turns.try_for_each(|index| sender.send((index, work(inputs.get(index)?))).ok());
            })?;
        }
        let (mut waiting, mut taken) = (BTreeMap::new(), 0);
        for (index, result) in results {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&taken) {
                take(result)?;
                taken += 1;
            }
        }
        Ok(())
    })
}

/// Each file once. A folder is searched whole, ignored and hidden files too: IR is mostly build output.
pub fn find_files(paths: &[PathBuf]) -> Vec<Result<PathBuf, String>> {
    let mut found = Vec::new();
    for path in paths {
        if files::is_standard_stream(path) || !path.is_dir() {
            found.push(Ok(path.clone()));
            continue;
        }
        let before = found.len();
        for entry in ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_path(Ord::cmp).build() {
            match entry.map(ignore::DirEntry::into_path) {
                Ok(path) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll")) && path.is_file() => {
                    found.push(Ok(path))
                }
                Ok(_) => {}
                Err(error) => found.push(Err(format!("cannot search `{}`: {error}", path.display()))),
            }
        }
        if found.len() == before {
            found.push(Err(format!("there is no `.ll` file in `{}`", path.display())));
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| path.as_ref().map_or(true, |path| seen.insert(Identity::of(path))));
    found
}

/// What all names of a file have in common. Two threads must not rewrite one file through two hard links.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    Path(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Identity {
        #[cfg(unix)]
        if let Ok(metadata) = path.metadata() {
            use std::os::unix::fs::MetadataExt;
            return Identity::Inode { device: metadata.dev(), number: metadata.ino() };
        }
        Identity::Path(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}
