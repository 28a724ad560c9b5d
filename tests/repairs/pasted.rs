//! What terminals, web pages and review tools do to IR.

use super::{assert_one_finding, case, findings, first_fixes, fixed, quick_fix};

const CLEAN: &str = "@s = constant [6 x i8] c\"\u{201C}a\u{A0}\" ; \u{2013}\n\ndefine i32 @f(i32 %a) {\n  br label %1\n1:\n  ret i32 -1\n}\n";

#[test]
fn the_cases_have_one_diagnostic_and_a_safe_fix() {
    for (name, words) in
        [("zero-width-space", "zero-width"), ("colour-codes", "colour codes"), ("line-numbers", "line numbers")]
    {
        assert_one_finding(&case(name), &[], "pasted-text", words);
        assert!(fixed(&case(name)).is_ascii());
    }
}

#[test]
fn undoing_the_damage_gives_back_the_text() {
    let numbered = |form: fn(usize, &str) -> String| {
        CLEAN.lines().zip(8..).map(|(line, number)| form(number, line) + "\n").collect()
    };
    for damaged in [
        numbered(|number, line| format!("{number:>3} {line}")),
        numbered(|number, line| format!("{number:>6}\t{line}")),
        numbered(|number, line| format!("{number}: {line}")),
        numbered(|number, line| format!("{number:>4} | {line}")),
        CLEAN.replace("i32", "\u{1B}[1;36mi32\u{1B}[0m"),
        CLEAN
            .replace("  ", "\u{A0}\u{A0}")
            .replace("-1", "\u{2212}1")
            .replace("@f", "@\u{200B}f")
            .replace(" x ", " \u{D7} "),
        format!("```llvm\n{CLEAN}```\n"),
    ] {
        for line_end in ["\n", "\r\n"] {
            assert_one_finding(&damaged.replace('\n', line_end), &[], "pasted-text", "");
            assert_eq!(fixed(&damaged.replace('\n', line_end)), CLEAN.replace('\n', line_end));
        }
    }
    assert_eq!(fixed("@s = constant [3 x i8] c\u{201C}a;b\u{201D}\n"), "@s = constant [3 x i8] c\"a;b\"\n");
}

#[test]
fn the_prose_of_a_bug_report_stays_as_comments() {
    let report = "It crashes:\n\n```llvm\ndeclare void @f()\n```\n\n```console\n$ llc a.ll\n```\n";
    assert_eq!(fixed(report), "; It crashes:\n\ndeclare void @f()\n\n; $ llc a.ll\n");
}

#[test]
fn a_diff_offers_either_side() {
    let side = |flag| format!("define i32 @f(i32 %a) {{\n  %b = add {flag}i32 %a, 1\n  ret i32 %b\n}}\n");
    for text in [case("diff-markers"), format!("--- a/f.ll\n+++ b/f.ll\n@@ -1,4 +1,4 @@\n{}", case("diff-markers"))] {
        assert_one_finding(&text, &[], "pasted-text", "diff");
        assert_eq!([quick_fix(&text, 0).1, quick_fix(&text, 1).1], [side("nsw "), side("")]);
    }
}

#[test]
fn demangled_names_are_quoted() {
    assert_one_finding(&case("demangled-names"), &[], "pasted-text", "demangled");
    let (titles, text) = first_fixes(case("demangled-names"));
    assert_eq!(titles, ["Quote the names", "Make the fragment whole"]);
    assert!(text.contains("call noundef i32 @\"helper(int, char const*)\"(i32 noundef %mul, ptr null)"), "{text}");

    let quoted = r#"$"A<int, char>::operator()(int) const" = comdat any
@"vtable for A" = constant [2 x ptr] [ptr @"operator<<(A&, int)", ptr @"operator new[](unsigned long)"], align 8
define void @"A<int, char>::operator()(int) const"(ptr %this, i32 %0) comdat {
  store ptr getelementptr (i8, ptr @"vtable for A", i64 8), ptr %this
  %p = call ptr @"operator new[](unsigned long)"(i64 4)
  call void @"f()::$_0::operator->()"()
  ret void
}
declare ptr @"operator new[](unsigned long)"(i64)
declare void @"f()::$_0::operator->()"()
declare void @"operator<<(A&, int)"(ptr, i32)
"#;
    assert_eq!(quick_fix(&quoted.replace('"', ""), 0).1, quoted);
}

#[test]
fn other_languages_are_not_ir() {
    for (text, name) in [
        (&*case("alive2-notation"), "Alive2"),
        (&case("m4-template"), "m4"),
        ("#map = affine_map<(d0) -> (d0)>\nfunc.func @f() {\n  return\n}\n", "MLIR"),
        ("use std::io;\n\nfn main() {}\n", "Rust"),
        ("import llvmlite\ntext = \"\"\"\ndefine void @f() {\n  ret void\n}\n\"\"\"\n", "Python"),
    ] {
        assert_one_finding(text, &[], "not-ir", name);
    }
}

#[test]
fn a_slip_is_not_taken_for_a_paste() {
    for line in ["-  ret void", "1 ret void", "  ret void @f(i32 1)", "  call void @f("] {
        let found = findings(&format!("define void @f() {{\n{line}\n}}\n"), &[]);
        assert!(found.iter().all(|(code, _)| code == "syntax") && !found.is_empty(), "{found:?}");
    }
}
