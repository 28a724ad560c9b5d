//! The `ll-analyzer` section of the editor's settings. A value of the wrong shape counts as missing, so that it does not
//! take the others with it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ll_ide::HintKinds;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::compile_settings::{CompileSettings, Word};

pub const SECTION: &str = "ll-analyzer";

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub llvm: Option<Word>,
    #[serde(deserialize_with = "lenient")]
    pub compile: Option<CompileSettings>,
    #[serde(deserialize_with = "lenient")]
    pub inlay_hints: Option<HintKinds>,
    #[serde(deserialize_with = "lenient")]
    pub source_folders: Option<BTreeMap<PathBuf, PathBuf>>,
}

pub fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(from)?).unwrap_or_default())
}

impl Settings {
    /// Clients send the section, or something that holds it.
    pub fn of(sent: &Value) -> Settings {
        Settings::deserialize(sent.get(SECTION).unwrap_or(sent)).unwrap_or_default()
    }

    /// Each key that is missing here comes from `other`.
    pub fn or(self, other: Settings) -> Settings {
        Settings {
            llvm: self.llvm.or(other.llvm),
            compile: self.compile.or(other.compile),
            inlay_hints: self.inlay_hints.or(other.inlay_hints),
            source_folders: self.source_folders.or(other.source_folders),
        }
    }

    pub fn hints(&self) -> HintKinds {
        self.inlay_hints.unwrap_or_default()
    }
}
