//! The source files that debug info names, as found on this machine.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use ll_analysis::{SourceFile, SourcePosition};
use tower_lsp_server::ls_types::{Location, Position, Range, Uri};

/// No more of a file is read to find a line.
const MAX_SOURCE_SIZE: u64 = 64 << 20;

pub struct SourceFinder {
    /// From a folder in debug info to one on this machine.
    pub remapped: BTreeMap<PathBuf, PathBuf>,
    /// The folder of the IR file.
    pub base: Option<PathBuf>,
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    if uri.scheme().as_str() == "file" { Some(uri.to_file_path()?.into_owned()) } else { None }
}

impl SourceFinder {
    /// The places where the file may be, the likeliest first.
    fn candidates(&self, file: &SourceFile) -> impl Iterator<Item = PathBuf> {
        let recorded = Path::new(&file.folder).join(&file.name);
        // A longer folder sorts after its parents.
        let remapped =
            self.remapped.iter().rev().find_map(|(from, to)| Some(to.join(recorded.strip_prefix(from).ok()?)));
        let paths = [remapped, Some(recorded), Some(PathBuf::from(&file.name))].into_iter().flatten();
        let absolute =
            paths.filter_map(|path| if path.is_absolute() { Some(path) } else { Some(self.base.as_ref()?.join(path)) });
        // On Windows, looking at a path on a share would contact that host.
        absolute.filter(|path| !path.to_string_lossy().replace('\\', "/").starts_with("//"))
    }

    pub fn find(&self, file: &SourceFile) -> Option<PathBuf> {
        self.candidates(file).find(|path| path.is_file())
    }

    /// Whether the user may mean this file by `wanted`, which is a path or the end of one.
    pub fn is_meant(&self, file: &SourceFile, wanted: &Path) -> bool {
        let is_same = |path: PathBuf| path.ends_with(wanted) || same_file::is_same_file(path, wanted).unwrap_or(false);
        Path::new(&file.name).ends_with(wanted) || self.candidates(file).filter(|path| path.is_file()).any(is_same)
    }

    pub fn line(&self, position: &SourcePosition) -> Option<String> {
        let index = position.line.checked_sub(1)?;
        let file = std::fs::File::open(self.find(&position.file)?).ok()?;
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, file.take(MAX_SOURCE_SIZE)), Vec::new());
        (0..index).try_for_each(|_| reader.skip_until(b'\n').ok().filter(|&length| length > 0).map(drop))?;
        reader.read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
        Some(encoding_rs::UTF_8.decode(&line).0.into_owned())
    }

    pub fn location(&self, position: &SourcePosition) -> Option<Location> {
        let start = Position::new(position.line.saturating_sub(1), position.column.saturating_sub(1));
        Some(Location::new(Uri::from_file_path(self.find(&position.file)?)?, Range::new(start, start)))
    }
}
