//! Real programs to run before and after a rewrite. They need `clang-22`, `lld` and `csmith`.

use crate::support::{Folder, repository};

/// Csmith's programs for these seeds end at once.
const CSMITH_SEEDS: [u32; 4] = [1, 2, 3, 4];

pub struct Program {
    pub name: String,
    /// The module, as clang prints it.
    pub text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub status: i32,
    pub stdout: String,
}

/// Unlike `-O0`, these options leave the functions open to passes.
pub const UNOPTIMISED: &[&str] = &["-O1", "-Xclang", "-disable-llvm-passes"];

/// The C and C++ in `programs/`, and some of csmith's random C, through clang with these options.
pub fn programs(options: &[&str]) -> Vec<Program> {
    let folder = Folder::with(&[]);
    let mut names = vec!["helpers.c".to_owned(), "exceptions.cpp".to_owned()];
    for name in &names {
        folder.write(name, std::fs::read(repository().join("tests/meaning/programs").join(name)).unwrap());
    }
    for seed in CSMITH_SEEDS {
        let arguments = ["--seed", &seed.to_string(), "--max-funcs", "4", "--max-block-depth", "3", "--concise"];
        names.push(format!("csmith-{seed}.c"));
        folder.write(&format!("csmith-{seed}.c"), folder.run_program("csmith", &arguments).succeeds().stdout);
    }
    let compile = |name: String| {
        let fixed = ["-w", "-I/usr/include/csmith", "-S", "-emit-llvm", "-o", "-", &name];
        let text = folder.run_program("clang-22", &[&fixed, options].concat()).succeeds().stdout;
        Program { name, text }
    };
    names.into_iter().map(compile).collect()
}

/// What a module does when clang, and nothing of ours, builds it.
#[track_caller]
pub fn behaviour(module: &str) -> Behaviour {
    behaviour_of_linked(&Folder::with(&[("module.ll", module)]), &["module.ll"])
}

/// What the program does that clang links from some modules and objects in a folder.
#[track_caller]
pub fn behaviour_of_linked(folder: &Folder, inputs: &[&str]) -> Behaviour {
    folder.run_program("clang++-22", &[&["-w", "-fuse-ld=lld", "-o", "program"], inputs].concat()).succeeds();
    let output = folder.run_program("timeout", &["20", "./program"]);
    Behaviour { status: output.status, stdout: output.stdout }
}

#[test]
#[ignore = "needs clang-22, lld and csmith"]
fn each_program_prints_the_same_with_and_without_optimisation() {
    for (plain, optimised) in programs(UNOPTIMISED).iter().zip(programs(&["-O2", "-fno-builtin"])) {
        let expected = behaviour(&plain.text);
        assert!(!expected.stdout.is_empty(), "{}", plain.name);
        assert_eq!(behaviour(&optimised.text), expected, "{}", plain.name);
    }
}
