//! A function does what it did after Apply Passes, and when it is compiled alone.

use serde_json::{Value, json};

use super::case;
use super::programs::{UNOPTIMISED, behaviour, behaviour_of_linked, programs};
use crate::client::Client;
use crate::support::Folder;

/// The text after each function in turn has been through a pipeline.
#[track_caller]
fn applied_with(settings: Value, text: &str, functions: &[&str], passes: &str) -> String {
    let mut client = Client::with(json!({ "workspace": { "applyEdit": true } }), settings);
    client.open(text);
    for function in functions {
        let response = client.apply_passes(&header_of(&client.text, function), passes);
        assert!(response["error"].is_null(), "{response}");
    }
    assert_ne!(client.text, text, "the passes did nothing");
    client.text.clone()
}

#[track_caller]
fn applied(text: &str, function: &str, passes: &str) -> String {
    applied_with(Value::Null, text, &[function], passes)
}

#[track_caller]
fn check_refusal(text: &str, function: &str, passes: &str, words: &str) {
    let mut client = Client::with(json!({ "workspace": { "applyEdit": true } }), Value::Null);
    client.open(text);
    let response = client.apply_passes(&header_of(text, function), passes);
    assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(words)), "{response}");
    assert_eq!(client.text, text);
}

fn headers(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.starts_with("define "))
}

fn name_in(header: &str) -> &str {
    header.split_once('@').unwrap().1.split_once('(').unwrap().0
}

fn header_of(text: &str, function: &str) -> String {
    headers(text).find(|header| name_in(header) == function).unwrap().to_owned()
}

/// The status and the output.
fn run(text: &str, options: &[&str]) -> (i32, String) {
    let output = Folder::with(&[("a.ll", text)]).run(&[&["run", "a.ll"], options].concat());
    (output.status, output.stdout)
}

#[test]
fn nothing_is_inferred_from_a_callee_that_stays_as_it_is() {
    let text = case("apply-poisons-an-argument.ll").replace("  ret i32 7", "  %r = add i32 3, 4\n  ret i32 %r");
    for passes in ["default<O2>", "lto<O2>", "ipsccp,deadargelim,argpromotion,function-attrs,attributor,instcombine"] {
        assert_eq!(run(&applied(&text, "main", passes), &[]), (7, "\n".to_owned()), "{passes}");
    }
}

#[test]
fn the_modules_own_layout_holds() {
    let text = applied_with(Value::Null, &case("apply-ignores-layout.ll"), &["first", "field"], "instcombine");
    assert!(text.contains("ret i8 1") && text.contains("ptr %p, i32 4"), "{text}");
}

#[test]
fn the_settings_for_compiling_never_reach_the_text() {
    let text = case("apply-uses-other-target.ll");
    let expected = applied(&text, "field", "instcombine");
    assert!(expected.contains("ptr %p, i64 8"), "{expected}");
    for compile in [
        json!({ "target": "armv7-linux-gnueabihf" }),
        json!({ "target": "armv7-linux-gnueabihf", "cpu": "cortex-a9" }),
        json!({ "cpu": "haswell", "features": "+avx2" }),
    ] {
        assert_eq!(applied_with(json!({ "compile": compile }), &text, &["field"], "instcombine"), expected);
    }
}

#[test]
fn a_result_for_a_processor_that_only_the_settings_name_is_not_applied() {
    let text = "target triple = \"x86_64-linux-gnu\"\n\
                define i32 @wide() \"target-features\"=\"+avx2\" {\n  ret i32 1\n}\n\
                define i32 @f() {\n  %r = call i32 @wide()\n  ret i32 %r\n}\n";
    let settings = json!({ "compile": { "cpu": "haswell" } });
    let mut client = Client::with(json!({ "workspace": { "applyEdit": true } }), settings);
    client.open(text);
    let view = client.view("optimize", "@f(", json!({ "passes": "inline" }));
    assert!(view["after"].as_str().unwrap().contains("ret i32 1"), "{view}");
    client.refuses("optimize", "@f(", json!({ "passes": "inline", "apply": true }), "only for the settings");
}

#[test]
fn an_alias_is_the_same_memory_as_its_variable() {
    let text = case("apply-splits-an-alias.ll");
    assert_eq!(run(&applied(&text, "main", "gvn"), &[]).0, 2);

    let folder = Folder::with(&[("a.ll", &text), ("rest.c", "int g; extern int a __attribute__((alias(\"g\")));")]);
    folder.run(&["compile", "a.ll", "--function", "main", "-O2", "-o", "main.o"]).succeeds();
    folder.run_program("cc", &["main.o", "rest.c", "-o", "program"]).succeeds();
    assert_eq!(folder.run_program(folder.path("program"), &[]).status, 2);
}

#[test]
fn a_new_group_takes_no_number_that_is_used() {
    let text = applied(&case("apply-takes-a-used-group.ll"), "pure", "default<O2>");
    assert_eq!(run(&text, &["-O2"]), (0, "A\n".to_owned()));
}

#[test]
fn check_lines_stay() {
    let text = case("apply-deletes-checks.ll");
    assert_eq!(applied(&text, "mine", "instcombine"), text.replace("add i32 %x, %x", "shl i32 %x, 1"));
}

#[test]
fn a_comment_or_a_string_is_not_a_use() {
    let folder = Folder::with(&[("a.ll", &case("comment-counts-as-a-use.ll"))]);
    let module = folder.run(&["compile", "a.ll", "--function", "f", "--emit", "ll", "-o", "-"]).succeeds().stdout;
    assert_eq!(headers(&module).map(name_in).collect::<Vec<_>>(), ["f"]);
    assert!(module.contains("@help = external global"), "{module}");
}

#[test]
fn a_library_name_may_mean_something_else() {
    let main = "@line = private constant [4 x i8] c\"hi\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n\
                define i32 @main() {\n  call i32 (ptr, ...) @printf(ptr @line)\n  %r = add i32 3, 4\n  ret i32 %r\n}\n";
    for own in [
        "define internal i32 @puts(ptr %p) {\n  ret i32 0\n}\n",
        "@puts = internal global i32 0\n",
        "declare void @puts(double)\n",
    ] {
        let text = applied(&format!("{main}{own}"), "main", "instcombine");
        assert_eq!(run(&text, &[]), (7, "hi\n".to_owned()), "{text}");
        assert!(!text.contains("no-builtin"), "{text}");
    }
    assert!(applied(main, "main", "instcombine").contains("call i32 @puts("));
}

#[test]
fn a_result_that_needs_more_than_the_function_is_refused() {
    let text = "define i32 @f(ptr %p) sanitize_address {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";
    check_refusal(text, "f", "asan", "the passes add code to `@llvm.global_ctors`");
    let text = "define i32 @f(i32 %x) !dbg !1 {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n!llvm.dbg.cu = !{!0}\n\
                !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)\n!1 = distinct !DISubprogram(unit: !0, type: !3)\n\
                !2 = !DIFile(filename: \"a.c\", directory: \"\")\n!3 = !DISubroutineType(types: null)\n";
    check_refusal(text, "f", "instcombine", "LLVM drops the function's debug info");
}

#[test]
fn debug_info_can_be_stripped_from_one_function() {
    let text = "define i32 @f(i32 %x) !dbg !1 {\n  ret i32 %x, !dbg !5\n}\n!llvm.dbg.cu = !{!0}\n\
                !llvm.module.flags = !{!4}\n!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)\n\
                !1 = distinct !DISubprogram(unit: !0, type: !3)\n!2 = !DIFile(filename: \"a.c\", directory: \"\")\n\
                !3 = !DISubroutineType(types: null)\n!4 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
                !5 = !DILocation(line: 1, scope: !1)\n";
    assert!(applied(text, "f", "strip").starts_with("define i32 @f(i32 %0) {\n  ret i32 %0\n}\n"));
}

#[test]
#[ignore = "needs the programs of LLVM 22"]
fn every_function_that_llvm_knows_by_name_is_known() {
    let listing = Folder::with(&[]).run_program("llvm-tli-checker-22", &["--dump-tli"]).succeeds().stdout;
    let names: Vec<_> = listing.lines().skip(1).filter_map(|line| line.split('\'').nth(1)).collect();
    assert!(names.contains(&"puts"));
    let unknown: Vec<_> = names.into_iter().filter(|name| !ll_transform::is_library_function(name)).collect();
    assert_eq!(unknown, [""; 0]);
}

/// The C, the C++ and two of csmith's. Each function takes several links.
const PROGRAMS: usize = 4;

const FUNCTION_PIPELINES: &[&str] = &[
    "sroa,instcombine<no-verify-fixpoint>,gvn,dse,simplifycfg<switch-to-lookup>",
    "mem2reg,early-cse<memssa>,sccp,jump-threading,memcpyopt,tailcallelim,adce",
];
const MODULE_PIPELINES: &[&str] = &[
    "default<O2>",
    "default<O3>",
    "lto<O2>",
    "function(sroa),ipsccp,globalopt,deadargelim,cgscc(argpromotion,function-attrs),attributor,mergefunc",
];

/// Each function goes through a pipeline of each kind with the rest unchanged, and then all do, one after another.
fn check_each_function(options: &[&str], seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut client = Client::with(json!({ "workspace": { "applyEdit": true } }), json!({ "llvm": "22" }));
    for program in programs(options).into_iter().take(PROGRAMS) {
        let expected = behaviour(&program.text);
        let mut functions: Vec<_> = headers(&program.text).map(name_in).collect();
        random.shuffle(&mut functions);
        let mut apply = |text: &str, function: &str, pipelines: &[&str]| {
            let passes = random.choice(pipelines).unwrap();
            client.open(text);
            let response = client.apply_passes(&header_of(text, function), passes);
            assert!(response["error"].is_null(), "{}: {passes} on @{function}: {response}", program.name);
            (client.text.clone(), format!("{}: {passes} on @{function}", program.name))
        };
        let mut all_applied = program.text.clone();
        for function in functions {
            for pipelines in [FUNCTION_PIPELINES, MODULE_PIPELINES] {
                let (text, what) = apply(&program.text, function, pipelines);
                if text != program.text {
                    assert_eq!(behaviour(&text), expected, "{what}");
                }
            }
            all_applied = apply(&all_applied, function, MODULE_PIPELINES).0;
        }
        assert_ne!(all_applied, program.text);
        assert_eq!(behaviour(&all_applied), expected, "{}", program.name);
    }
}

#[test]
#[ignore = "needs LLVM 22, clang-22, lld and csmith"]
fn programs_do_the_same_after_passes_on_each_function() {
    check_each_function(UNOPTIMISED, 1);
}

#[test]
#[ignore = "needs LLVM 22, clang-22, lld and csmith"]
fn optimised_programs_with_debug_info_do_the_same_after_passes_on_each_function() {
    check_each_function(&["-O1", "-g", "-fno-builtin", "-fno-inline"], 2);
}

/// `llvm-extract --delete` makes the rest of the program. It cannot take out `twice`, which an alias stands for.
#[test]
#[ignore = "needs LLVM 22 with its programs, clang-22, lld and csmith"]
fn a_function_that_is_compiled_alone_links_with_the_rest_and_does_the_same() {
    for program in programs(UNOPTIMISED).into_iter().take(PROGRAMS) {
        let (expected, folder) = (behaviour(&program.text), Folder::with(&[("a.ll", &program.text)]));
        for function in headers(&program.text).map(name_in) {
            if program.name == "helpers.c" && function == "twice" {
                continue;
            }
            let compile = ["compile", "a.ll", "--llvm", "22", "--function", function, "-O2", "-o", "one.o"];
            folder.run(&compile).succeeds();
            folder
                .run_program("llvm-extract-22", &["a.ll", "--delete", "--func", function, "-o", "rest.bc"])
                .succeeds();
            assert_eq!(behaviour_of_linked(&folder, &["rest.bc", "one.o"]), expected, "{}: @{function}", program.name);
        }
    }
}
