//! `ll-analyzer.toml`, the settings that a team keeps beside its files.
//!
//! The file comes with the folder, so nothing in it may name a library, a program or an option of LLVM's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ll_analysis::{Code, did_you_mean};
use ll_driver::toolchain;
use ll_llvm::Llvm;
use toml::{Table, Value};

use crate::compile_settings::CompileSettings;
use crate::exclusions::Exclusions;
use crate::files;

pub const FILE_NAME: &str = "ll-analyzer.toml";
const KEYS: &[&str] = &["llvm", "allow", "deny-warnings", "exclude", "compile"];
const MAX_SIZE: u64 = 1 << 20;

#[derive(Default)]
pub struct Project {
    /// A major version.
    pub llvm: Option<u32>,
    pub allow: Vec<Code>,
    pub denies_warnings: bool,
    pub compile: CompileSettings,
    exclusions: Exclusions,
    folder: PathBuf,
    text: String,
}

impl PartialEq for Project {
    fn eq(&self, other: &Project) -> bool {
        self.folder == other.folder && self.text == other.text
    }
}

/// Finds the projects of many files, and looks at each folder once.
#[derive(Default)]
pub struct Projects(HashMap<PathBuf, Arc<Project>>);

impl Projects {
    /// That of the nearest project file at or above `file`, or else an empty one. Stdin is in the current folder.
    pub fn of(&mut self, file: &Path) -> Result<Arc<Project>> {
        self.of_folder(&real_folder(file))
    }

    fn of_folder(&mut self, folder: &Path) -> Result<Arc<Project>> {
        if let Some(known) = self.0.get(folder) {
            return Ok(known.clone());
        }
        let path = folder.join(FILE_NAME);
        let project = match folder.parent() {
            _ if path.is_file() => Arc::new(Project::read(&path).with_context(|| format!("in `{}`", path.display()))?),
            Some(parent) => self.of_folder(parent)?,
            None => Arc::default(),
        };
        self.0.insert(folder.to_owned(), project.clone());
        Ok(project)
    }
}

/// An editor may have a file open whose folder is not there yet.
fn real_folder(file: &Path) -> PathBuf {
    let folder = files::folder_of(file);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

impl Project {
    pub fn of(file: &Path) -> Result<Arc<Project>> {
        Projects::default().of(file)
    }

    pub fn excludes(&self, file: &Path) -> bool {
        let is_covered = |name| self.exclusions.cover(&real_folder(file).join(name), &self.folder);
        !self.text.is_empty() && !files::is_standard_stream(file) && file.file_name().is_some_and(is_covered)
    }

    /// The user's own choice of LLVM, or else the project's.
    pub fn llvm_choice(&self, chosen: Option<&str>) -> Option<String> {
        chosen.filter(|it| !it.is_empty()).map(str::to_owned).or(self.llvm.map(|version| version.to_string()))
    }

    pub fn start_llvm(&self, chosen: Option<&str>) -> Result<Option<Llvm>> {
        toolchain::start(self.llvm_choice(chosen).as_deref()).map_err(|error| match self.llvm {
            Some(version) if chosen.is_none_or(str::is_empty) => {
                anyhow!("`{}` asks for LLVM {version}: {error}", self.folder.join(FILE_NAME).display())
            }
            _ => error.into(),
        })
    }

    fn read(path: &Path) -> Result<Project> {
        ensure!(path.metadata()?.len() <= MAX_SIZE, "the file is larger than 1 MB");
        let text = std::fs::read_to_string(path)?;
        let table: Table = text.parse()?;
        check_keys(&table, KEYS)?;
        let mut project = Project { folder: files::folder_of(path).to_owned(), text, ..Project::default() };
        for (key, value) in table {
            project.set(&key, value).with_context(|| format!("`{key}` is wrong"))?;
        }
        Ok(project)
    }

    fn set(&mut self, key: &str, value: Value) -> Result<()> {
        match (key, value) {
            ("llvm", value) => {
                let version = value.as_str().map_or(value.as_integer(), |text| text.parse().ok());
                let version = version.and_then(|it| it.try_into().ok());
                self.llvm = Some(version.context("it takes only a major version, such as 22")?);
            }
            ("allow", value) => {
                let codes = texts(value)?.into_iter().map(|name| Code::to_allow(&name));
                self.allow = codes.collect::<Result<_, _>>().map_err(|reason| anyhow!(reason))?;
            }
            ("deny-warnings", value) => self.denies_warnings = value.as_bool().context("it takes `true` or `false`")?,
            ("exclude", value) => self.exclusions = Exclusions::new(&texts(value)?)?,
            (_, Value::Table(table)) => {
                check_keys(&table, CompileSettings::KEYS)?;
                if let Some((key, _)) = table.iter().find(|(_, value)| !value.is_str() && !value.is_integer()) {
                    bail!("`{key}` takes a text");
                }
                self.compile = table.try_into()?;
                self.compile.clone().options()?;
            }
            _ => bail!("it is a table, written `[compile]`"),
        }
        Ok(())
    }
}

fn texts(value: Value) -> Result<Vec<String>> {
    value.try_into().ok().context("it takes a list of texts, such as `[\"a\", \"b\"]`")
}

fn check_keys(table: &Table, known: &[&str]) -> Result<()> {
    let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    match did_you_mean(key, known.iter().copied()) {
        advice if advice.is_empty() => bail!("there is no key `{key}`; there are `{}`", known.join("`, `")),
        advice => bail!("there is no key `{key}`{advice}"),
    }
}
