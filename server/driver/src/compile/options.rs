//! The options of a compile, as the command line and the settings spell them.

use anyhow::{Context, Result};
use ll_llvm::{CompileOptions, Emit, Optimization, Relocation, TargetOptions};
use serde_json::Value;

pub type Choices<T> = &'static [(&'static str, T)];

pub const EMIT: Choices<Emit> =
    &[("obj", Emit::Object), ("asm", Emit::Assembly), ("bc", Emit::Bitcode), ("ll", Emit::Text)];
pub const RELOCATION: Choices<Relocation> =
    &[("pic", Relocation::Pic), ("static", Relocation::Static), ("dynamic-no-pic", Relocation::DynamicNoPic)];
pub const LEVELS: Choices<Optimization> = {
    use Optimization::*;
    &[("0", O0), ("1", O1), ("2", O2), ("3", O3), ("s", Os), ("z", Oz)]
};

pub fn choose<T: Copy>(choices: Choices<T>, name: &str) -> Option<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1)
}

/// As for `llc`, a feature without a sign is turned on. The C API would turn it off.
pub fn signed_features(list: &str) -> String {
    let features = list.split(',').map(str::trim).filter(|feature| !feature.is_empty());
    let signed = |feature: &str| format!("{}{feature}", if feature.starts_with(['+', '-']) { "" } else { "+" });
    features.map(signed).collect::<Vec<_>>().join(",")
}

/// Each key of a command's own `options` wins over the settings. An empty text means the default.
pub fn from_settings(settings: &Value, options: &Value) -> Result<CompileOptions> {
    let text = |key: &str| match if options[key].is_null() { &settings[key] } else { &options[key] } {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    };
    fn one_of<T: Copy>(choices: Choices<T>, key: &str, text: impl Fn(&str) -> Option<String>) -> Result<Option<T>> {
        let names = || choices.iter().map(|choice| format!("`{}`", choice.0)).collect::<Vec<_>>().join(", ");
        let wrong = |name: &str| format!("`compile.{key}` cannot be `{name}`: it takes {}", names());
        text(key).map(|name| choose(choices, &name).with_context(|| wrong(&name))).transpose()
    }
    Ok(CompileOptions {
        target: TargetOptions {
            triple: text("target"),
            cpu: text("cpu"),
            features: text("features").as_deref().map(signed_features),
            relocation: one_of(RELOCATION, "relocationModel", text)?.unwrap_or_default(),
        },
        emit: one_of(EMIT, "emit", text)?.unwrap_or_default(),
        optimization: one_of(LEVELS, "optimization", text)?,
        passes: text("passes"),
        keeps_processors: false,
    })
}
