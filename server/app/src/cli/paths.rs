//! The files that a command's paths stand for, and work on many of them at once.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Result, anyhow};

use crate::exclusions::Exclusions;
use crate::files;
use crate::project::{Project, Projects};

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

#[derive(Default)]
pub struct Found {
    pub files: Vec<(PathBuf, Arc<Project>)>,
    pub excluded: usize,
    /// Why some folders have given no files.
    pub failures: Vec<anyhow::Error>,
}

/// Each file once, but for those that `exclusions` or their projects leave out.
pub fn find_files(paths: &[PathBuf], exclusions: &Exclusions) -> Result<Found> {
    let (mut found, mut projects, mut seen) = (Found::default(), Projects::default(), HashSet::new());
    let current = std::env::current_dir().unwrap_or_default();
    for given in paths {
        let is_folder = !files::is_standard_stream(given) && given.is_dir();
        for path in if is_folder { search(given, &mut found.failures) } else { vec![given.clone()] } {
            // A pattern may start where the path does, in the current folder, or in the one that is searched.
            let is_excluded = [Path::new(""), &current, given].iter().any(|base| exclusions.cover(&path, base));
            let project = if is_excluded { None } else { Some(projects.of(&path)?) };
            match project.filter(|project| !project.excludes(&path)) {
                None => found.excluded += 1,
                Some(project) if seen.insert(Identity::of(&path)) => found.files.push((path, project)),
                Some(_) => {}
            }
        }
    }
    Ok(found)
}

/// A folder is searched whole, ignored and hidden files too: IR is mostly build output.
fn search(folder: &Path, failures: &mut Vec<anyhow::Error>) -> Vec<PathBuf> {
    let (mut found, failures_before) = (Vec::new(), failures.len());
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Ord::cmp).build() {
        match entry.map(ignore::DirEntry::into_path) {
            Ok(path) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll")) && path.is_file() => {
                found.push(path)
            }
            Ok(_) => {}
            Err(error) => failures.push(anyhow!("cannot search `{}`: {error}", folder.display())),
        }
    }
    if found.is_empty() && failures.len() == failures_before {
        failures.push(anyhow!("there is no `.ll` file in `{}`", folder.display()));
    }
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
