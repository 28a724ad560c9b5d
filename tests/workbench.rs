//! One function at a time: its graph, its module, its assembly and its passes; and `run`, bitcode and LLVM's programs.

mod bitcode;
#[cfg(target_os = "linux")]
mod faults;
mod oracles;
mod run;
mod tools;
mod views;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Folder;

/// `@sum` adds the squares below `%n`, and `@main` returns `@sum(4)`, which is 14.
const SQUARES: &str = "@first = private constant i32 0
@unrelated = global i32 5

define internal i32 @square(i32 %x) {
  %product = mul i32 %x, %x
  ret i32 %product
}

define internal i32 @sum(i32 %n) {
entry:
  %start = load i32, i32* @first
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %term = call i32 @square(i32 %i)
  %more = add i32 %total, %term
  %same = add i32 %i, 0
  %next = add i32 %same, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done, !prof !7
done:
  ret i32 %more
}

define i32 @main() {
  %result = call i32 @sum(i32 4)
  ret i32 %result
}

!7 = !{!\"branch_weights\", i32 3, i32 1}
";

impl Client {
    /// The whole response to a command about the document, at the first occurrence of `needle` unless that is empty.
    pub fn workbench(&mut self, name: &str, needle: &str, mut argument: Value) -> Value {
        argument["uri"] = self.uri.clone().into();
        if !needle.is_empty() {
            argument["position"] = self.range_of(needle)["start"].take();
        }
        let params = json!({ "command": format!("ll-analyzer.{name}"), "arguments": [argument] });
        self.request("workspace/executeCommand", params)
    }

    #[track_caller]
    pub fn view(&mut self, name: &str, needle: &str, argument: Value) -> Value {
        let mut response = self.workbench(name, needle, argument);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn refuses(&mut self, name: &str, needle: &str, argument: Value, words: &str) {
        let response = self.workbench(name, needle, argument);
        assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(words)), "{response}");
    }

    /// Runs some passes on a function, and takes the edit if the server sends one.
    pub fn apply_passes(&mut self, needle: &str, passes: &str) -> Value {
        let before = self.received.len();
        let response = self.workbench("optimize", needle, json!({ "passes": passes, "apply": true }));
        if let Some(request) = self.received[before..].iter().find(|it| it["method"] == "workspace/applyEdit") {
            self.apply(&request["params"].clone());
        }
        response
    }
}

#[test]
fn cfg_prints_dot() {
    let folder = Folder::with(&[("a.ll", SQUARES)]);
    let dot = folder.run(&["cfg", "a.ll", "--function", "sum", "--llvm", "none"]).succeeds().stdout;
    assert!(
        dot.starts_with("digraph \"sum\" {") && dot.contains("b1 -> b1 [label=\"true 75%\", style=dashed];"),
        "{dot}"
    );
    assert_eq!(dot.matches(" -> ").count(), 3);
    folder.run(&["cfg", "a.ll", "--function", "sun"]).fails(2, "there is no function `sun`; did you mean `sum`?");
    folder.run(&["cfg", "a.ll", "--function", "first"]).fails(2, "`first` is not a function");
}

#[test]
fn an_extracted_function_does_what_it_did() {
    let driver = "#include <stdio.h>\nint sum(int);\nint square(int x) { return x * x; }\n\
                  int main(void) { printf(\"%d\", sum(4)); }";
    let folder = Folder::with(&[("a.ll", SQUARES), ("driver.c", driver)]);
    let module = folder.run(&["extract", "a.ll", "--function", "sum"]).succeeds().stdout;
    assert!(!module.contains("@unrelated") && !module.contains("@main") && !module.contains("mul"), "{module}");
    folder.write("sum.ll", module);
    folder.run(&["compile", "-O2", "sum.ll"]).succeeds();
    assert_eq!(folder.link_and_run(&["driver.c", "sum.o"]), "14");

    folder.run(&["compile", "a.ll", "--function", "sum"]).succeeds();
    assert_eq!(folder.link_and_run(&["driver.c", "a.sum.o"]), "14");
    let inlined = folder.run(&["compile", "a.ll", "--function", "sum", "-O2", "--emit", "asm", "-o", "-"]).succeeds();
    assert!(inlined.stdout.contains("sum:") && !inlined.stdout.contains("square"), "{}", inlined.stdout);
}

#[test]
fn only_errors_in_the_function_count() {
    let folder = Folder::with(&[("a.ll", &SQUARES.replace("ret i32 %result", "ret i32 %gone"))]);
    folder.run(&["extract", "a.ll", "--function", "sum"]).succeeds();
    folder.run(&["compile", "a.ll", "--function", "sum"]).succeeds();
    let broken = folder.run(&["extract", "a.ll", "--function", "main"]);
    broken.fails(1, "a.ll:28:11: error[undefined-value]");
    assert!(broken.stdout.contains("ret i32 %gone"));
    folder.run(&["compile", "a.ll", "--function", "main"]).fails(1, "error[undefined-value]");
}

#[test]
fn a_function_is_found_in_its_part_of_a_test() {
    let part = |name: &str| format!("define i8 @{name}() {{ ret i8 1 }}\ndefine void @both() {{ ret void }}\n");
    let text = format!("; RUN: split-file %s %t\n;--- a.ll\n{};--- b.ll\n{}", part("a"), part("b"));
    let folder = Folder::with(&[("a.ll", &text)]);
    assert_eq!(folder.run(&["extract", "a.ll", "--function", "b"]).succeeds().stdout, "define i8 @b() { ret i8 1 }\n");
    folder.run(&["extract", "a.ll", "--function", "both"]).fails(2, "2 parts or dumps define `both`");

    let mut client = Client::start();
    client.open(&text);
    assert!(client.view("assembly", "@b(", json!({}))["text"].as_str().unwrap().contains("b:"));
}

/// The unknown names that any LLVM has near matches for.
#[track_caller]
fn check_near_matches(llvm: &[&str]) {
    let folder = Folder::with(&[("a.ll", "target triple = \"x86_64-linux-gnu\"\ndefine void @f() { ret void }")]);
    for (option, value, words) in [
        ("--target", "arch64-linux-gnu", "did you mean `aarch64`"),
        ("--target", "x86-64-linux-gnu", "`x86_64`"),
        ("--cpu", "skylak", "`skylak` is not a processor of this target; did you mean `skylake`"),
        ("--cpu", "help", "`help` is not a processor"),
        ("--features", "+sse2,avx22", "`+avx22` is not a feature of this target; did you mean `avx2`"),
        ("--passes", "instcombin", "did you mean `instcombine`"),
        ("--passes", "function(sroa,simplifycgf)", "did you mean `simplifycfg`"),
    ] {
        folder.run(&[&["compile", "a.ll", option, value], llvm].concat()).fails(2, words);
    }
}

#[test]
fn unknown_names_get_near_matches() {
    check_near_matches(&[]);
}

#[test]
fn features_add_to_a_functions_own() {
    let text = "target triple = \"x86_64-linux-gnu\"\ndefine float @f(float %x) \"target-features\"=\"+sse2\" {\n  \
                %y = fadd float %x, %x\n  ret float %y\n}";
    let folder = Folder::with(&[("a.ll", text)]);
    assert!(
        folder.run(&["compile", "a.ll", "--features", "avx", "--emit", "asm", "-o", "-"]).stdout.contains("vaddss")
    );
}
