//! The `ll-analyzer` section of the editor's settings. A value of the wrong shape counts as missing, so that it does not
//! take the others with it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ll_ide::HintKinds;
use ll_llvm::{CompileOptions, TargetOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::choices::{Choices, EMIT, LEVELS, RELOCATION, choose, signed_features};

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

/// The setting `compile`, and a command's own `options`.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompileSettings {
    target: Option<Word>,
    cpu: Option<Word>,
    features: Option<Word>,
    relocation_model: Option<Word>,
    pub emit: Option<Word>,
    optimization: Option<Word>,
    passes: Option<Word>,
}

/// A text or a number, as in `"2"` or `2`. An empty text, or `false`, asks for the default.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct Word(pub Option<String>);

impl From<Value> for Word {
    fn from(value: Value) -> Word {
        Word(match value {
            Value::Bool(false) => None,
            Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        })
    }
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

    /// Each key of a command's `own` options wins over the settings.
    pub fn compile_options(&self, own: CompileSettings) -> Result<CompileOptions> {
        let set = self.compile.clone().unwrap_or_default();
        let text = |own: Option<Word>, set: Option<Word>| own.or(set)?.0;
        let relocation = one_of(RELOCATION, "relocationModel", text(own.relocation_model, set.relocation_model))?;
        Ok(CompileOptions {
            target: TargetOptions {
                triple: text(own.target, set.target),
                cpu: text(own.cpu, set.cpu),
                features: text(own.features, set.features).as_deref().map(signed_features),
                relocation: relocation.unwrap_or_default(),
            },
            emit: one_of(EMIT, "emit", text(own.emit, set.emit))?.unwrap_or_default(),
            optimization: one_of(LEVELS, "optimization", text(own.optimization, set.optimization))?,
            passes: text(own.passes, set.passes),
            keeps_processors: false,
        })
    }
}

fn one_of<T: Copy>(choices: Choices<T>, key: &str, name: Option<String>) -> Result<Option<T>> {
    let Some(name) = name else { return Ok(None) };
    let names = || choices.iter().map(|choice| format!("`{}`", choice.0)).collect::<Vec<_>>().join(", ");
    choose(choices, &name)
        .map(Some)
        .with_context(|| format!("`compile.{key}` cannot be `{name}`: it takes {}", names()))
}
