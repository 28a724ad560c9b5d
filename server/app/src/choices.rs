//! The options of a compile, as the command line and the settings spell them.

use ll_llvm::{Emit, Optimization, Relocation};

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

/// Such as `-O2`.
pub fn level_flag(level: Option<Optimization>) -> Option<String> {
    LEVELS.iter().find(|choice| Some(choice.1) == level).map(|choice| format!("-O{}", choice.0))
}
