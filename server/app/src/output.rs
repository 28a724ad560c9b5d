//! Where the result of a compile is written.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ll_analysis::{PlacedItem, Snapshot};
use ll_llvm::Emit;
use ll_syntax::Name;
use same_file::Handle;

use crate::files::{self, is_standard_stream};

/// In bytes, on every common file system.
const LONGEST_FILE_NAME: usize = 255;
/// How much of a function's name goes into a file's.
const LONGEST_FUNCTION_NAME: usize = 64;
/// In hexadecimal digits.
const HASH_LENGTH: usize = 16;

/// What to write: the user's choice, or else what the output's ending says, or else an object.
pub fn emit_for(chosen: Option<Emit>, output: Option<&Path>) -> Emit {
    let ending = output.and_then(Path::extension).unwrap_or_default().to_ascii_lowercase();
    chosen.unwrap_or(match ending.to_str() {
        Some("s") => Emit::Assembly,
        Some("ll") => Emit::Text,
        Some("bc") => Emit::Bitcode,
        _ => Emit::Object,
    })
}

fn ending(emit: Emit) -> &'static str {
    match emit {
        Emit::Object => "o",
        Emit::Assembly => "s",
        Emit::Bitcode => "bc",
        Emit::Text => "opt.ll",
    }
}

/// Beside the input.
pub fn default_output(input: &Path, emit: Emit) -> PathBuf {
    input.with_extension(ending(emit))
}

/// A name that no other function in the file has. It is spelled as in IR, where `0` and `"0"` differ, and in a file of
/// several modules it has the line on which its own starts.
pub fn unique_function_name(module: &Snapshot, function: &PlacedItem) -> String {
    let name = Name::from_token(&module.slice(function.name)).to_string();
    match module.text().byte_to_line(module.range().start().into()) {
        0 => name,
        heading => format!("{name} {}", heading + 1),
    }
}

/// Beside the input, and apart from the output of the whole module and of every other function.
///
/// `square` in `sum.ll` gives `sum.square.o`. A name that a file system could take for another, as it may `Square`,
/// or that has to be changed or cut, gets a hyphen and a hash of the whole. No plain name has a hyphen.
pub fn function_output(input: &Path, function: &str, emit: Emit) -> PathBuf {
    let stem = input.file_stem().unwrap_or_default();
    let is_plain = (1..=LONGEST_FUNCTION_NAME).contains(&function.len())
        && function.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    let mut plain = stem.to_owned();
    plain.push(format!(".{function}.{}", ending(emit)));
    if is_plain && plain.len() <= LONGEST_FILE_NAME {
        return input.with_file_name(plain);
    }
    let hash = sha1_smol::Sha1::from(plain.as_encoded_bytes()).digest().to_string();
    let readable = function.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let readable: String = readable.take(LONGEST_FUNCTION_NAME).collect();
    let rest = format!(".{readable}-{}.{}", &hash[..HASH_LENGTH], ending(emit));
    let stem = stem.to_string_lossy();
    input.with_file_name(format!("{}{rest}", &stem[..stem.floor_char_boundary(LONGEST_FILE_NAME - rest.len())]))
}

/// Fails before the work is done if the output cannot or must not be written. Either path may be `-`.
pub fn check_output(input: Option<&Path>, output: &Path) -> Result<()> {
    let name = if is_standard_stream(output) { "stdout".to_owned() } else { format!("`{}`", output.display()) };
    let input = input.and_then(|input| regular_file(input, Handle::stdin));
    let is_input = input.is_some() && input == regular_file(output, Handle::stdout);
    ensure!(!is_input, "{name} is the input, and will not be overwritten: choose another output");
    if !is_standard_stream(output) {
        ensure!(!output.is_dir(), "cannot write {name}: it is a folder");
        ensure!(files::folder_of(output).is_dir(), "cannot write {name}: its folder does not exist");
    }
    Ok(())
}

/// Only a regular file has contents to lose, and opening a named pipe would wait for its other end.
fn regular_file(path: &Path, stream: fn() -> std::io::Result<Handle>) -> Option<Handle> {
    if !is_standard_stream(path) && !path.is_file() {
        return None;
    }
    let handle = if is_standard_stream(path) { stream() } else { Handle::from_path(path) }.ok()?;
    handle.as_file().metadata().ok()?.is_file().then_some(handle)
}

/// So that nobody takes an old output for the result of a compile that has failed.
pub fn stale_output_notice(output: &Path) -> Option<String> {
    output.is_file().then(|| format!("`{}` is left as it was: it is an older file", output.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_has_a_file_of_its_own_beside_the_input() {
        let output = |name: &str| function_output(Path::new("out/a.b.ll"), name, Emit::Object);
        assert_eq!(output("square"), Path::new("out/a.b.square.o"));
        let long = "x".repeat(999);
        let names = ["f", "F", "a.b", "a_b", "a-b", "", "../é\0", "../è\0", &long[..64], &long[..65], &long];
        let mut files: Vec<_> = names.map(output).into_iter().chain([PathBuf::from("out/a.b.o")]).collect();
        assert!(files.iter().all(|file| file.parent() == Some(Path::new("out"))));
        files.iter_mut().for_each(|file| file.as_mut_os_str().make_ascii_lowercase());
        assert_eq!(std::collections::HashSet::<_>::from_iter(files).len(), names.len() + 1);
    }

    #[test]
    fn a_long_input_name_is_cut_to_fit() {
        let [first, second] = ["a", "b"].map(|last| PathBuf::from(format!("{}{last}.ll", "é".repeat(125))));
        let [first, second] = [first, second].map(|input| function_output(&input, "square", Emit::Text));
        assert!(first != second && first.as_os_str().len() <= LONGEST_FILE_NAME);
    }
}
