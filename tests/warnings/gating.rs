//! Options, comments and `ll-analyzer.toml`, on the command line and in an editor.

use serde_json::{Value, json};

use super::{case, findings, quick_fix};
use crate::client::Client;
use crate::support::{Folder, check};

const SHIFT: &str = "define i8 @f(i8 %a) {\n  %b = shl i8 %a, 8\n  ret i8 %b\n}\n";

#[test]
fn warnings_are_counted_and_fail_only_on_request() {
    let folder = Folder::with(&[("a.ll", SHIFT)]);
    let report = folder.run(&["check", "a.ll"]).succeeds().stderr;
    assert!(report.ends_with(": 1 warning\n") && report.contains("`ll-analyzer explain oversized-shift`"), "{report}");
    folder.run(&["check", "--deny-warnings", "a.ll"]).fails(1, "1 warning (denied)");
    let allowed = folder.run(&["check", "--deny-warnings", "--allow", "oversized-shift", "a.ll"]).succeeds();
    assert!(allowed.stderr.ends_with("all valid\n"));
    folder.run(&["check", "--allow", "oversize-shift", "a.ll"]).fails(2, "did you mean `oversized-shift`?");
    folder.run(&["check", "--allow", "undefined-value", "a.ll"]).fails(2, "errors cannot be silenced");
    assert!(folder.run(&["explain", "oversized-shift"]).succeeds().stdout.contains("shl"));
    folder.run(&["explain", "shift"]).fails(2, "`oversized-shift`");
}

#[test]
fn a_comment_silences_its_own_line_or_the_next() {
    let with = |old: &str, new: &str| findings(&SHIFT.replace(old, new));
    assert_eq!(with(", 8", ", 8 ; ll-analyzer: allow oversized-shift"), []);
    assert_eq!(with("  %b =", "  ; ll-analyzer: allow null-access, oversized-shift -- on purpose\r\n  %b ="), []);
    assert_eq!(with("{", "{ ; ll-analyzer: allow oversized-shift"), [(2, "oversized-shift".to_owned())]);
    assert_eq!(with("%a, 8", "%x, 1 ; ll-analyzer: allow undefined-value").len(), 2);
    assert_eq!(with(", 8", ", 1 ; ll-analyzer: allow oversized"), [(2, "invalid-allow".to_owned())]);

    let (_, allowed) = quick_fix(SHIFT, "oversized-shift", 0);
    assert_eq!(allowed, SHIFT.replace("  %b =", "  ; ll-analyzer: allow oversized-shift\n  %b ="));
    assert_eq!(Folder::with(&[("a.ll", &allowed)]).run(&["compile", "a.ll"]).succeeds().stderr, "");
}

#[test]
fn excluded_paths_are_skipped() {
    let folder = Folder::with(&[("src/a.ll", ""), ("src/gen/b.ll", "oops"), ("src/c.tmp.ll", "oops")]);
    let whole = folder.path("src").display().to_string();
    for path in [".", "src", &whole] {
        for folder_pattern in ["gen", "gen/", "src/gen/**", "**/gen/*.ll", "./src/gen"] {
            let run = folder.run(&["check", path, "--exclude", folder_pattern, "--exclude", "*.tmp.ll"]).succeeds();
            assert!(run.stderr.starts_with("Checked 1 file (2 excluded)"), "{}", run.stderr);
        }
    }
    assert_eq!(
        folder.run(&["check", "src/c.tmp.ll", "--exclude", "*.ll"]).succeeds().stderr,
        "Checked no file: 1 excluded\n"
    );
    folder.run(&["check", ".", "--exclude", "{a"]).fails(2, "{a");
}

#[test]
fn ci_formats_go_to_stdout() {
    let folder = Folder::with(&[("a, b.ll", &case("first-index-steps-over")), ("empty.ll", "")]);
    let annotations = folder.run(&["check", "--format", "github", "."]).succeeds();
    let start = "::warning file=a%2C b.ll,line=4,endLine=4,col=20,endColumn=26,title=out-of-bounds::offset 48 is outside `%25array`";
    assert!(annotations.stdout.starts_with(start) && annotations.stdout.lines().count() == 1, "{}", annotations.stdout);

    let log = |paths: &[&str]| -> Value {
        serde_json::from_str(&folder.run(&[&["check", "--format", "sarif"], paths].concat()).stdout).unwrap()
    };
    let whole = log(&[".", "missing.ll"]);
    let (run, result) = (&whole["runs"][0], &whole["runs"][0]["results"][0]);
    assert_eq!([&whole["version"], &result["ruleId"], &result["level"]], ["2.1.0", "out-of-bounds", "warning"]);
    let region = json!({ "startLine": 4, "startColumn": 20, "endLine": 4, "endColumn": 26 });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "a%2C%20b.ll" }, "region": region })
    );
    assert!(run["tool"]["driver"]["rules"][0]["help"]["markdown"].as_str().unwrap().contains("alloca"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(log(&["empty.ll"])["runs"][0]["results"], json!([]));
}

#[test]
fn a_declaration_is_compared_with_the_one_definition() {
    let definition = "@count = global i64 0\ndefine i64 @area(i64 %side) {\n  ret i64 %side\n}\n";
    let folder =
        Folder::with(&[("a.ll", definition), ("b.ll", "@count = external global i32\ndeclare i64 @area(double)\n")]);
    let warnings = || -> Vec<_> {
        folder
            .run(&["check", "--format", "json", "."])
            .json()
            .into_iter()
            .filter(|it| it["severity"] == "warning")
            .collect()
    };
    let found = warnings();
    assert_eq!(
        found.iter().map(|it| (it["line"].as_u64().unwrap(), it["code"].as_str().unwrap())).collect::<Vec<_>>(),
        [(1, "declaration-mismatch"), (2, "declaration-mismatch")]
    );
    assert!(found[1]["file"] == "./b.ll" && found[1]["message"].as_str().unwrap().contains("a.ll:2"));
    folder.run(&["check", "--deny-warnings", "."]).fails(1, "2 warnings");
    let piped = check("declare i64 @area(double)", &[folder.path("a.ll").to_str().unwrap()]);
    assert!(piped.stdout.contains("declaration-mismatch"));

    // With two definitions, nobody knows which is meant.
    folder.write("c.ll", definition);
    assert_eq!(warnings(), [Value::Null; 0]);
}

#[test]
fn the_nearest_project_file_serves_each_file() {
    let folder = Folder::with(&[
        ("ll-analyzer.toml", "\u{FEFF}deny-warnings = true\r\nexclude = [\"gen/\"]\r\n"),
        ("a/one.ll", SHIFT),
        ("a/gen/two.ll", "oops"),
        ("b/ll-analyzer.toml", "allow = [\"oversized-shift\"]\n[compile]\nemit = \"ll\"\noptimization = 2\n"),
        ("b/three.ll", SHIFT),
    ]);
    folder.run(&["check", "."]).fails(1, "Checked 2 files (1 excluded)");
    assert!(folder.run(&["check", "a/../b/three.ll"]).succeeds().stderr.ends_with("all valid\n"));
    folder.run(&["fmt", "--check", "."]).succeeds();

    assert_eq!(folder.run(&["compile", "b/three.ll"]).succeeds().stderr, "");
    assert!(String::from_utf8(folder.read("b/three.opt.ll")).unwrap().contains("ret i8 poison"));
    assert!(folder.run(&["compile", "b/three.ll", "-O0", "-o", "-"]).succeeds().stdout.contains("shl"));
    folder.run(&["compile", "b/three.ll", "-o", "three.o"]).succeeds();
    assert!(!folder.read("three.o").starts_with(b";"));
}

#[test]
fn a_wrong_project_file_is_an_error_that_says_what_is_right() {
    for (text, words) in [
        ("deny_warnings = true", "did you mean `deny-warnings`?"),
        ("allow = [\"out-of-bound\"]", "did you mean `out-of-bounds`?"),
        ("allow = [\"syntax\"]", "errors cannot be silenced"),
        ("allow = \"c-escape\"", "a list"),
        ("[compile]\noptimisation = 2", "did you mean `optimization`?"),
        ("[compile]\nemit = \"elf\"", "`obj`"),
        ("llvm = \"./libLLVM.so\"", "only a major version"),
        ("llvm = \"none\"", "only a major version"),
        ("llvm = 3", "asks for LLVM 3"),
        ("llvm = ", "line 1"),
    ] {
        let folder = Folder::with(&[("ll-analyzer.toml", text), ("a.ll", "")]);
        let run = folder.run(&["check", "a.ll"]);
        run.fails(2, words);
        run.fails(2, "ll-analyzer.toml");
    }
    Folder::with(&[("ll-analyzer.toml", "llvm = 3"), ("a.ll", "")])
        .run(&["check", "--llvm", "none", "a.ll"])
        .succeeds();
}

fn editor_in(folder: &Folder, settings: Value) -> Client {
    let capabilities = json!({ "textDocument": { "publishDiagnostics": { "codeDescriptionSupport": true } } });
    let mut client = Client::with(capabilities, settings);
    client.uri = format!("file://{}", folder.path("src/a.ll").display());
    client
}

#[test]
fn an_editor_follows_the_project_file() {
    let folder = Folder::with(&[("src/a.ll", "")]);
    let mut client = editor_in(&folder, Value::Null);
    client.open(SHIFT);
    let link = client.diagnostics(&["oversized-shift"])[0]["codeDescription"]["href"].clone();
    let page = std::fs::read_to_string(link.as_str().unwrap().trim_start_matches("file://")).unwrap();
    assert!(page.starts_with("# `oversized-shift`") && page.contains("shl"));

    folder.write("ll-analyzer.toml", "allow = [\"oversized-shift\"]\n[compile]\nemit = \"asm\"");
    client.diagnostics(&[]);
    let command = json!({ "command": "ll-analyzer.compile", "arguments": [{ "uri": client.uri }] });
    assert!(client.request("workspace/executeCommand", command)["result"]["output"].as_str().unwrap().ends_with("a.s"));

    folder.write("ll-analyzer.toml", "alow = []");
    client.wait_for(|it| it["params"]["message"].as_str().is_some_and(|it| it.contains("did you mean `allow`?")));
    std::fs::remove_file(folder.path("ll-analyzer.toml")).unwrap();
    client.diagnostics(&["oversized-shift"]);
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn each_project_has_its_own_llvm_unless_the_user_chooses() {
    let text = "define void @f() memory(none) {\n  ret void\n}\n";
    let folder = Folder::with(&[
        ("src/ll-analyzer.toml", "llvm = 14"),
        ("src/a.ll", text),
        ("ll-analyzer.toml", "llvm = 22"),
        ("b.ll", text),
    ]);
    let run = folder.run(&["check", "."]);
    run.fails(1, "src/a.ll:1");
    assert!(run.stderr.contains("with LLVM 14 and 22.") && run.stderr.ends_with("1 error\n"), "{}", run.stderr);
    folder.run(&["check", "--llvm", "22", "."]).succeeds();

    let mut client = editor_in(&folder, Value::Null);
    client.open(text);
    client.diagnostics(&["llvm-version"]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "llvm": "22" } }));
    client.diagnostics(&[]);
}
