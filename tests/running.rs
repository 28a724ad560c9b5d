//! Programs that go wrong, whole programs, and a debugger.

mod poison;

use crate::support::{Folder, Output, repository};

/// Runs each case in a folder. Its report must name the lines that have a mark.
fn assert_cases_are_explained(options: &[&str]) {
    let kinds: [(&str, &[&str], usize); 3] =
        [("crash", &[], 3), ("address", &["--sanitize", "address"], 3), ("poison", &["--sanitize", "poison"], 4)];
    for (kind, sanitizer, count) in kinds {
        let cases: Vec<_> = repository().join("tests/running/cases").join(kind).read_dir().unwrap().collect();
        assert_eq!(cases.len(), count);
        for path in cases.into_iter().map(|entry| entry.unwrap().path()) {
            let text = std::fs::read_to_string(&path).unwrap();
            let run = Folder::with(&[("a.ll", &text)]).run(&[&["run", "a.ll"], sanitizer, options].concat());
            assert_ne!(run.status, 0, "{path:?}");
            for (number, _) in (1..).zip(text.lines()).filter(|(_, line)| line.contains("; <- ")) {
                let is_named = [':', ' '].iter().any(|end| run.stderr.contains(&format!("a.ll:{number}{end}")));
                assert!(is_named, "{path:?} lacks line {number}:\n{}", run.stderr);
            }
        }
    }
    let clean =
        std::fs::read_to_string(repository().join("tests/running/cases/clean/poison-that-is-never-used.ll")).unwrap();
    assert_eq!(run(&clean, &[&["--sanitize", "poison"], options].concat()).succeeds().stderr, "");
}

fn run(text: &str, options: &[&str]) -> Output {
    Folder::with(&[("a.ll", text)]).run(&[&["run", "a.ll"], options].concat())
}

#[track_caller]
fn assert_reports(run: &Output, parts: &[&str]) {
    assert!(run.status != 0 && parts.iter().all(|part| run.stderr.contains(part)), "{parts:?}: {run:?}");
}

#[test]
fn each_case_names_its_marked_lines() {
    assert_cases_are_explained(&[]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_case_names_its_marked_lines_with_llvm_22() {
    assert_cases_are_explained(&["--llvm", "22"]);
}

#[test]
fn each_signal_is_explained() {
    for (body, words) in [
        ("%z = sub i32 %n, 1\n%q = sdiv i32 %n, %z\nstore volatile i32 %q, ptr %p", "division by zero"),
        ("\ncall void @abort()", "aborted (SIGABRT)"),
        ("\ncall void @llvm.trap()", "a trap"),
        ("%f = inttoptr i32 %n to ptr\ncall void %f()", "null pointer"),
    ] {
        let text = format!(
            "define void @f(i32 %n, ptr %p) nounwind {{\n{body}\nret void\n}}\ndefine i32 @main(i32 %n, ptr %p) {{\ncall void @f(i32 %n, ptr %p)\nret i32 0\n}}\n\
             declare void @abort()\ndeclare void @llvm.trap()\n"
        );
        assert_reports(&run(&text, &[]), &[words, "a.ll:3:", " in `@main`"]);
    }
}

#[test]
fn a_stack_overflow_in_another_thread_is_explained() {
    let text = "define ptr @work(ptr %p) {\n  %r = call ptr @work(ptr %p)\n  ret ptr %p\n}
declare i32 @pthread_create(ptr, ptr, ptr, ptr)\ndeclare i32 @pthread_join(i64, ptr)
define void @main() {\n  %t = alloca i64\n  call i32 @pthread_create(ptr %t, ptr null, ptr @work, ptr null)
  %id = load i64, ptr %t\n  call i32 @pthread_join(i64 %id, ptr null)\n  ret void\n}";
    assert_reports(&run(text, &[]), &["stack overflow", "a.ll:2 in `@work`"]);
}

#[test]
fn the_programs_own_handler_and_functions_stay_its_own() {
    let handler = "declare ptr @signal(i32, ptr)\ndeclare void @_exit(i32)\ndefine void @h() {\n  call void @_exit(i32 7)\n  ret void\n}
define void @main() {\n  call ptr @signal(i32 11, ptr @h)\n  store volatile i8 0, ptr null\n  ret void\n}";
    let done = run(handler, &[]);
    assert_eq!((done.status, &*done.stderr), (7, ""));
    let namesake = "@n = global i32 0\ndefine void @backtrace() {\n  store i32 1, ptr @n\n  ret void\n}
define i32 @main() {\n  %n = load i32, ptr @n\n  ret i32 %n\n}";
    run(namesake, &[]).succeeds();
}

#[test]
fn addresses_of_globals_and_of_the_past_are_checked() {
    for (text, parts) in [
        (
            "@g = global [2 x i8] zeroinitializer\ndefine void @main(i32 %n) {\n  %p = getelementptr i16, ptr @g, i32 %n\n  store i8 0, ptr %p\n  ret void\n}",
            ["outside a global", "a.ll:4:", "a.ll:1:"],
        ),
        (
            "define void @f(ptr %out) {\n  alloca i8\n  store ptr %1, ptr %out\n  ret void\n}\ndefine i8 @main() {\n  %o = alloca ptr\n  call void @f(ptr %o)\n  %p = load ptr, ptr %o\n  %v = load i8, ptr %p\n  ret i8 %v\n}",
            ["whose function has returned", "a.ll:10:", "a.ll:2:"],
        ),
        (
            "declare ptr @malloc(i64)\ndeclare void @free(ptr)\ndefine void @main() {\n  %p = call ptr @malloc(i64 1)\n  call void @free(ptr %p)\n  call void @free(ptr %p)\n  ret void\n}",
            ["a second time", "a.ll:6:", "a.ll:5:"],
        ),
    ] {
        assert_reports(&run(text, &["--sanitize", "address"]), &parts);
    }
}

#[test]
fn a_program_may_have_several_modules_and_c_files() {
    let folder = Folder::with(&[
        ("main.ll", "declare i32 @twice(i32)\ndefine i32 @main() {\n  %r = call i32 @twice(i32 4)\n  ret i32 %r\n}"),
        (
            "twice.ll",
            "declare i32 @add(i32, i32)\ndefine i32 @twice(i32 %n) {\n  %r = call i32 @add(i32 %n, i32 %n)\n  ret i32 %r\n}",
        ),
        ("add.c", "int add(int a, int b) { return a + b; }"),
    ]);
    assert_eq!(folder.run(&["run", "twice.ll", "main.ll", "--link", "add.c", "--link", "m"]).status, 8);
    folder.run_program("cc", &["-shared", "-fPIC", "add.c", "-o", "libadd.so"]).succeeds();
    folder.run(&["compile", "main.ll", "twice.ll", "--link", "libadd.so", "--emit", "exe"]).succeeds();
    assert_eq!(folder.run_program(folder.path("main"), &[]).status, 8);

    assert_reports(&folder.run(&["run", "main.ll", "twice.ll"]), &["twice.ll:1:13", "`@add` is declared", "`--link`"]);
    folder.run(&["compile", "twice.ll", "--link", "add.c", "--emit", "exe"]).fails(2, "no module defines `@main`");
    folder.run(&["compile", "main.ll", "twice.ll"]).fails(2, "`--emit exe`");
    folder.run(&["compile", "main.ll", "--link", "add.c", "--emit", "exe", "-o", "add.c"]).fails(2, "add.c");
    assert!(folder.read("add.c").starts_with(b"int add"));
}

#[test]
fn any_function_with_scalars_can_be_called() {
    let text = "define internal fastcc double @scale(i8 signext %n, float %x) {\n  %f = sitofp i8 %n to float\n  %p = fmul float %f, %x
  %r = fpext float %p to double\n  ret double %r\n}\ndefine i32 @main() {\n  ret i32 -3\n}";
    assert_eq!(run(text, &["--entry", "scale", "--", "-3", "1.5"]).succeeds().stdout, "-4.5\n");
    assert_eq!(run(text, &["--entry", "main"]).succeeds().stdout, "-3\n");
    run(text, &["--entry", "scale", "--", "300", "1"]).fails(2, "`300` is no value of the type `i8`");
    run(text, &["--entry", "scale"]).fails(2, "(i8, float)");
}

#[test]
#[ignore = "needs gdb"]
fn a_debugger_steps_through_the_lines_and_shows_the_values() {
    let text = "define i32 @main(i32 %count) {\n  %pair = alloca { i8, [2 x float] }\n  store { i8, [2 x float] } { i8 7, [2 x float] [float 1.5, float 2.0] }, ptr %pair
  %1 = add i32 %count, 41\n  %is_large = icmp sgt i32 %1, 9\n  ret i32 0\n}";
    let folder = Folder::with(&[("a.ll", text)]);
    folder.run(&["compile", "-g", "--emit", "exe", "a.ll"]).succeeds();
    let commands = ["break a.ll:5", "run", "next", "info locals"].into_iter().flat_map(|it| ["-ex", it]);
    let arguments: Vec<_> = ["-batch", "-nx", "./a"].into_iter().chain(commands).collect();
    let shown = folder.run_program("gdb", &arguments).succeeds().stdout;
    for part in ["main (count=1) at a.ll:5", "6\t  ret i32 0", "_1 = 42", "is_large = true", "_1 = {1.5, 2}"] {
        assert!(shown.contains(part), "{part}: {shown}");
    }
}

#[test]
#[ignore = "needs csmith and clang 22"]
fn right_programs_do_the_same_with_each_kind_of_marks() {
    let cxx = "#include <iostream>\n#include <stdexcept>\n#include <thread>
int main() { std::string s; std::thread([&] { try { throw std::runtime_error(\"boom\"); } catch (std::exception &e) { s = e.what(); } }).join(); std::cout << s << s.size(); }";
    let folder = Folder::with(&[("a.cpp", cxx)]);
    folder.run_program("csmith", &["--seed", "2", "--no-packed-struct", "-o", "a.c"]).succeeds();
    for (source, level) in [("a.c", "-O0"), ("a.c", "-O2"), ("a.cpp", "-O0"), ("a.cpp", "-O2")] {
        folder
            .run_program("clang-22", &["-w", "-g", "-I/usr/include/csmith", level, "-S", "-emit-llvm", source])
            .succeeds();
        let with = |arguments: &[&str]| folder.run(&[arguments, &["--llvm", "22", "a.ll"]].concat()).succeeds().stdout;
        let built = |options: &[&str]| {
            with(&[&["compile", "--emit", "exe"], options].concat());
            folder.run_program(folder.path("a"), &[]).succeeds().stdout
        };
        let expected = built(&[]);
        assert_eq!(built(&["-g"]), expected);
        for options in [&["run"][..], &["run", "--sanitize", "address"], &["run", "-O2", "--sanitize", "poison"]] {
            assert_eq!(with(options), expected, "{source} {level} {options:?}");
        }
    }
}

#[test]
fn the_instruction_is_found_however_the_file_is_written() {
    let text = "\u{FEFF}\r\ndefine i32 @main() { %a = add i32 1, 2 store volatile i32 %a, ptr null ret i32 0 }\r\n";
    assert_reports(&Folder::with(&[("d é/a.ll", text)]).run(&["run", "d é//a.ll"]), &["a.ll:2:40"]);
}
