//! Each text has marks `«wrong→right»`. The wrong one gets one warning, and the right one none.

use crate::support::Folder;

const DECLARATIONS: &str = r#"
@text = constant [3 x i8] c"hi\00"
@number = global i32 0, align 4
@pair = global { i32, i32 } zeroinitializer, align 8
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare i32 @scanf(ptr, ...)
declare i64 @strlen(ptr)
declare void @take(ptr)
declare void @narrow(i8 signext)
declare void @fill(ptr sret(i64))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
"#;

fn side(marked: &str, index: usize) -> String {
    let pick = |piece: &str| match piece.split_once('»') {
        Some((both, rest)) => format!("{}{rest}", both.split('→').nth(index).unwrap()),
        None => piece.to_owned(),
    };
    marked.split('«').map(pick).collect()
}

/// Each case is a text and some words of its message. One without a `define` or a `declare` is a function's body.
#[track_caller]
fn assert_warns(code: &str, cases: &[(&str, &str)]) {
    let folder = Folder::with(&[]);
    for (index, (text, _)) in cases.iter().enumerate() {
        let text = text.replace(" | ", "\n");
        let module = match text.split_once("\n--\n").unwrap_or(("", &text)) {
            _ if text.contains("define ") || text.contains("declare ") => text.clone(),
            (globals, body) => {
                format!("{DECLARATIONS}{globals}\ndefine void @f(ptr %p, i32 %n, i1 %c) {{\n{body}\nret void\n}}\n")
            }
        };
        folder.write(&format!("{index}-wrong.ll"), side(&module, 0));
        folder.write(&format!("{index}-right.ll"), side(&module, 1));
    }
    let found = folder.run(&["check", "--format", "json", "--allow", "declaration-mismatch", "."]).json();
    for (index, (text, words)) in cases.iter().enumerate() {
        let of = |side: &str| -> Vec<_> {
            found.iter().filter(|it| it["file"] == format!("./{index}-{side}.ll") && it["severity"] != "hint").collect()
        };
        let is_expected =
            |it: &serde_json::Value| it["code"] == code && it["message"].as_str().unwrap().contains(words);
        assert!(matches!(of("wrong")[..], [only] if is_expected(only)), "{text}\n{:#?}", of("wrong"));
        assert!(of("right").is_empty(), "{text}\n{:#?}", of("right"));
    }
}

#[test]
fn out_of_bounds() {
    assert_warns(
        "out-of-bounds",
        &[
            ("%a = alloca «i32→i64» | store i64 1, ptr %a", "8 bytes do not fit in `%a`, which has 4 bytes"),
            (
                "%a = alloca i32, i32 4 | %q = getelementptr i32, ptr %a, i64 «4→3» | store i32 1, ptr %q",
                "offset 16 is outside `%a`",
            ),
            ("%a = alloca i32 | %q = getelementptr i32, ptr %a, i64 «-1→0» | store i32 1, ptr %q", "offset -4"),
            ("%m = call ptr @malloc(i64 «4→8») | store ptr %p, ptr %m", "`%m`, which has 4 bytes"),
            ("%v = load i32, ptr getelementptr (i8, ptr @pair, i64 «8→4»)", "offset 8 is outside `@pair`"),
            ("call void @llvm.memset.p0.i64(ptr @pair, i8 0, i64 «9→8», i1 false)", "9 bytes do not fit"),
            ("call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 «4→3», i1 false)", "`@text`, which has 3 bytes"),
            ("call i64 @strlen(ptr getelementptr (i8, ptr @text, i64 «3→2»))", "offset 3 is outside `@text`"),
            // The linker may choose a larger one, and an address alone may be anywhere.
            ("@w = «→weak» global i32 0, align 8 | -- | store i64 0, ptr @w", "do not fit"),
            ("%a = alloca i32 | %q = getelementptr i32, ptr %a, i32 «1→%n» | store i32 1, ptr %q", "offset 4"),
            (
                "br i1 «%c→false», label %yes, label %no | yes: | store i64 1, ptr @number, align 4 | br label %no | no:",
                "do not fit",
            ),
        ],
    );
}

#[test]
fn other_accesses() {
    assert_warns(
        "over-aligned",
        &[
            (
                "%a = alloca <4 x i32>, align «4→16» | store <4 x i32> zeroinitializer, ptr %a, align 16",
                "`%a` has only `align 4`",
            ),
            ("store i32 0, ptr getelementptr (i8, ptr @pair, i64 4), align «8→4»", "offset 4 of `@pair`"),
        ],
    );
    assert_warns(
        "store-to-constant",
        &[
            ("call void @llvm.memset.p0.i64(ptr «@text→@number», i8 0, i64 1, i1 false)", "`@text`"),
            ("%q = getelementptr i8, ptr «@text→%p», i32 %n | store i8 0, ptr %q", "`@text`"),
        ],
    );
    assert_warns(
        "null-access",
        &[
            ("%v = load i32, ptr «null→%p»", "null pointer"),
            ("%q = getelementptr i32, ptr «null→%p», i64 2 | store i32 0, ptr %q", "null pointer"),
            ("store i1 true, ptr «null→poison»", "null pointer"),
            ("call void «null→%p»()", "null pointer"),
            ("define void @f() «→null_pointer_is_valid» { | store i32 0, ptr null | ret void | }", "null pointer"),
        ],
    );
}

#[test]
fn the_stack() {
    assert_warns(
        "uninitialised-read",
        &[
            (
                "%a = alloca i32 | «→store i32 %n, ptr %a» | %v = load i32, ptr %a | %w = add i32 %v, 1 | store i32 %w, ptr %a",
                "`%a`",
            ),
            ("%a = alloca i32 | «→call void @take(ptr %a)» | %v = load i32, ptr %a | %w = add i32 %v, 1", "`%a`"),
            ("%a = alloca i32 | %v = load i32, ptr %a | «%w = add i32 %v, 1→store i32 %v, ptr %p»", "`%a`"),
            (
                "%a = alloca i1 | br i1 %c, label %set, label %use | set: | store i1 1, ptr %a | br label «%end→%use» | use: | %v = load i1, ptr %a | br i1 %v, label %end, label %end | end:",
                "`%a`",
            ),
        ],
    );
    assert_warns(
        "returned-local",
        &[(
            "define ptr @f(ptr %p) { | %a = alloca [2 x i32] | %q = getelementptr i32, ptr «%a→%p», i64 1 | ret ptr %q | }",
            "`%a`",
        )],
    );
    assert_warns(
        "invalid-free",
        &[
            ("%a = «alloca i32→call ptr @malloc(i64 4)» | call void @free(ptr %a)", "is on the stack"),
            ("call void @free(ptr «@number→null»)", "is a global"),
        ],
    );
    assert_warns("tail-call-local", &[("%a = alloca i32 | «tail→notail» call void @take(ptr %a)", "`%a`")]);
    assert_warns(
        "alloca-in-loop",
        &[(
            "br label %loop | loop: | %s = call ptr @llvm.stacksave.p0() | %a = alloca i32, i32 %n | «→call void @llvm.stackrestore.p0(ptr %s)» | br i1 %c, label %loop, label %end | end:",
            "in a loop",
        )],
    );
}

#[test]
fn arithmetic() {
    assert_warns(
        "division-by-zero",
        &[
            ("%v = sdiv i32 %n, «0→1»", "`sdiv` by zero"),
            ("%v = urem <2 x i8> <i8 1, i8 1>, <i8 1, i8 «0→2»>", "`urem` by zero"),
        ],
    );
    assert_warns(
        "oversized-shift",
        &[("%v = shl i32 %n, «32→31»", "the most is 31"), ("%v = ashr i32 %n, «-1→0»", "by -1")],
    );
    assert_warns("lane-out-of-range", &[("%v = extractelement <2 x i8> zeroinitializer, i32 «2→1»", "has 2 lanes")]);
    assert_warns(
        "branch-on-undef",
        &[
            ("br i1 «undef→%c», label %next, label %next | next:", "`undef`"),
            ("switch i32 «poison→%n», label %next [] | next:", "`poison`"),
        ],
    );
}

#[test]
fn calls() {
    assert_warns(
        "passing-mismatch",
        &[
            ("call void @narrow(i8 «→signext» 1)", "`@narrow` has `signext` on argument 1"),
            ("call void @fill(ptr «→sret(i64)» %p)", "`sret`"),
            ("call void @take(ptr «inreg→noundef» %p)", "this call has `inreg`"),
        ],
    );
    assert_warns(
        "unpromoted-argument",
        &[
            ("call i32 (ptr, ...) @printf(ptr %p, «i8→i32» 1)", "`i8` to a variadic function as `i32`"),
            ("call i32 (ptr, ...) @printf(ptr %p, «i1 %c→i32 %n»)", "`i1`"),
            (
                "declare void @trace(i32, ...) | define void @f() { | call void (i32, ...) @trace(i32 1, float «→inreg» 1.0) | ret void | }",
                "`float`",
            ),
        ],
    );
    assert_warns(
        "unterminated-string",
        &[
            (r#"@s = constant [2 x i8] c"h«i→\00»" | -- | call i64 @strlen(ptr @s)"#, "`@s` has no zero"),
            (
                r#"@s = constant [2 x i8] c"hi" | @m = constant [5 x i8] c"«%2ss→%.2s»\00" | -- | call i32 (ptr, ...) @printf(ptr @m, ptr @s)"#,
                "`@s`",
            ),
        ],
    );
    assert_warns(
        "libc-declaration",
        &[
            ("declare i32 @printf(ptr«→, ...»)", "it is variadic"),
            ("declare «i32→ptr» @malloc(i64)", "it returns `ptr`, not `i32`"),
            ("declare double @sqrt(«float→double»)", "argument 1 is `double`"),
            ("declare i32 @strcmp(ptr«→, ptr»)", "it takes 2 arguments"),
        ],
    );
}

#[test]
fn formats() {
    let call = |function: &str, format: &str, arguments: &str| {
        let length = side(format, 0).len() + 1;
        format!(
            "@m = constant [{length} x i8] c\"{format}\\00\" | -- | call i32 (ptr, ...) @{function}(ptr @m{arguments})"
        )
    };
    assert_warns(
        "format-mismatch",
        &[
            (&call("printf", "%d", ", «i64→i32» 1"), "`%d` takes `i32`, not `i64`"),
            (&call("printf", "%lld", ", «i32→i64» 1"), "`%lld` takes `i64`"),
            (&call("printf", "%.2f", ", «i32 1→double 1.0»"), "takes `double`"),
            (&call("printf", "%d%% %*s", ", i32 1«→, i32 2», ptr @text"), "takes 3 arguments"),
            (&call("scanf", "%*d %d", ", «i32 %n→ptr %p»"), "takes `ptr`"),
        ],
    );
    assert_warns("out-of-bounds", &[(&call("scanf", "%«l→h»d", ", ptr @number"), "8 bytes do not fit in `@number`")]);
}

#[test]
fn attributes() {
    assert_warns(
        "contradicted-attribute",
        &[
            (
                "@g = global i8 0 | define void @f() memory(«read→write») { | store i8 1, ptr @g | ret void | }",
                "writes `@g`",
            ),
            (
                "define i8 @f(ptr %p) #0 { | %v = load i8, ptr %p | ret i8 %v | } | attributes #0 = { memory(«none→argmem: read») }",
                "reads through `%p`",
            ),
            (
                "define void @f(ptr «readonly→writeonly» %p) { | store i8 1, ptr %p | ret void | }",
                "parameter's attribute",
            ),
            ("define void @f() noreturn { | «ret void→unreachable» | }", "`noreturn`"),
            ("define «nonnull→» ptr @f() { | ret ptr null | }", "`nonnull`"),
            ("call void @take(ptr nonnull «noundef→» null)", "argument 1 is `nonnull`"),
            (
                "declare void @g(ptr «nonnull→») | define void @f() { | call void @g(ptr null) | ret void | }",
                "argument 1 is `nonnull`",
            ),
            (
                "declare void @__cxa_rethrow() | define void @f() «nounwind→» { | call void @__cxa_rethrow() | unreachable | }",
                "`nounwind`",
            ),
        ],
    );
}
