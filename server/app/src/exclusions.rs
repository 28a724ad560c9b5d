//! Patterns for paths to leave out, written as in `.gitignore`.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Default)]
pub struct Exclusions(Option<Gitignore>);

impl Exclusions {
    pub fn new(patterns: &[String]) -> Result<Exclusions> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            builder.add_line(None, &pattern.strip_prefix("./").map_or(pattern.clone(), |rest| format!("/{rest}")))?;
        }
        Ok(Exclusions(Some(builder.build()?).filter(|matcher| !matcher.is_empty())))
    }

    /// Whether the patterns, read from the folder `base`, name a file or a folder that it is in.
    pub fn cover(&self, file: &Path, base: &Path) -> bool {
        let (Some(matcher), Ok(relative)) = (&self.0, file.strip_prefix(base)) else { return false };
        let is_step = |part: &Component| matches!(part, Component::Normal(_) | Component::ParentDir);
        matcher
            .matched_path_or_any_parents(relative.components().filter(is_step).collect::<PathBuf>(), false)
            .is_ignore()
    }
}
