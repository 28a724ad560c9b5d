//! Where the result of a compile is written.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ll_llvm::Emit;

use crate::files;

/// Beside the input.
pub fn default_output(input: &Path, emit: Emit) -> PathBuf {
    input.with_extension(match emit {
        Emit::Object => "o",
        Emit::Assembly => "s",
        Emit::Bitcode => "bc",
        Emit::Text => "opt.ll",
    })
}

/// Has the function in its name, so that it does not take the place of the whole module's output.
pub fn function_output(input: &Path, function: &str, emit: Emit) -> PathBuf {
    const LONGEST: usize = 64;
    let plain = function.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    default_output(&input.with_extension(plain.take(LONGEST).collect::<String>() + ".ll"), emit)
}

/// Fails before the work is done if the output cannot or must not be written.
pub fn check_output(input: Option<&Path>, output: &Path) -> Result<()> {
    let name = output.display();
    let is_input =
        input.is_some_and(|input| input == output || same_file::is_same_file(input, output).unwrap_or(false));
    ensure!(!is_input, "`{name}` is the input, and will not be overwritten: choose another output");
    ensure!(!output.is_dir(), "cannot write `{name}`: it is a folder");
    ensure!(files::folder_of(output).is_dir(), "cannot write `{name}`: its folder does not exist");
    Ok(())
}

/// So that nobody takes an old output for the result of a compile that has failed.
pub fn stale_output_notice(output: &Path) -> Option<String> {
    output.is_file().then(|| format!("`{}` is left as it was: it is an older file", output.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_function_name_gives_a_file_beside_the_input() {
        let output = |name: &str| function_output(Path::new("out/a.b.ll"), name, Emit::Object);
        assert_eq!(output("square"), Path::new("out/a.b.square.o"));
        assert_eq!(output("../é\0"), Path::new("out/a.b._____.o"));
        assert_eq!(output(&"x".repeat(999)), Path::new(&format!("out/a.b.{}.o", "x".repeat(64))));
    }
}
