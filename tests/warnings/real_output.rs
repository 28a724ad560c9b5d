//! A warning is certain, so what real compilers write has none.

use crate::corpus::files_in;
use crate::support::Folder;

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn real_compilers_get_no_warning() {
    let folder = Folder::with(&[]);
    let mut warnings = Vec::new();
    for path in ["large", "producers", "frontends"].into_iter().flat_map(files_in) {
        let found = folder.run(&["check", "--llvm", "none", "--format", "json", path.to_str().unwrap()]).json();
        let name = path.file_name().unwrap().display();
        warnings
            .extend(found.iter().filter(|it| it["severity"] == "warning").map(|it| format!("{name} {}", it["code"])));
    }
    warnings.dedup();
    assert_eq!(warnings, [""; 0]);
}

/// Some of csmith's programs point at the fields of packed structs, which `opt -passes=lint` reports too.
#[test]
#[ignore = "needs csmith and clang 22"]
fn random_programs_get_no_warning() {
    let folder = Folder::with(&[]);
    for seed in (1..=12).map(|seed| seed.to_string()) {
        folder.run_program("csmith", &["--seed", &seed, "--no-packed-struct", "-o", "a.c"]).succeeds();
        for level in ["-O0", "-O2"] {
            folder
                .run_program("clang-22", &["-w", "-I/usr/include/csmith", level, "-S", "-emit-llvm", "a.c"])
                .succeeds();
            folder.run(&["check", "--llvm", "none", "--deny-warnings", "a.ll"]).succeeds();
        }
    }
}
