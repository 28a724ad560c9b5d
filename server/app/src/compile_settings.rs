//! The options of a compile as words, which editors, commands and project files give key by key.

use anyhow::{Context, Result};
use ll_llvm::{CompileOptions, TargetOptions};
use serde::Deserialize;
use serde_json::Value;

use crate::choices::{Choices, EMIT, LEVELS, RELOCATION, choose, signed_features};

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompileSettings {
    target: Option<Word>,
    cpu: Option<Word>,
    features: Option<Word>,
    #[serde(alias = "relocation-model")]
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

impl CompileSettings {
    /// As a project file spells them.
    pub const KEYS: &[&str] = &["target", "cpu", "features", "relocation-model", "emit", "optimization", "passes"];

    /// Each key that is missing here comes from `other`.
    pub fn or(self, other: CompileSettings) -> CompileSettings {
        self.merge(other, Option::or)
    }

    /// Each key that is missing or empty here comes from `other`. Editors send a setting that nobody has made as empty.
    pub fn if_set_or(self, other: CompileSettings) -> CompileSettings {
        self.merge(other, |own, other| own.filter(|word| word.0.is_some()).or(other))
    }

    fn merge(self, other: Self, pick: fn(Option<Word>, Option<Word>) -> Option<Word>) -> CompileSettings {
        CompileSettings {
            target: pick(self.target, other.target),
            cpu: pick(self.cpu, other.cpu),
            features: pick(self.features, other.features),
            relocation_model: pick(self.relocation_model, other.relocation_model),
            emit: pick(self.emit, other.emit),
            optimization: pick(self.optimization, other.optimization),
            passes: pick(self.passes, other.passes),
        }
    }

    pub fn options(self) -> Result<CompileOptions> {
        let text = |word: Option<Word>| word?.0;
        Ok(CompileOptions {
            target: TargetOptions {
                triple: text(self.target),
                cpu: text(self.cpu),
                features: text(self.features).as_deref().map(signed_features),
                relocation: one_of(RELOCATION, "relocationModel", text(self.relocation_model))?.unwrap_or_default(),
            },
            emit: one_of(EMIT, "emit", text(self.emit))?.unwrap_or_default(),
            optimization: one_of(LEVELS, "optimization", text(self.optimization))?,
            passes: text(self.passes),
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
