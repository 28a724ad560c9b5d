//! Functions without their module.

use ll_analysis::{Code, Document, Options};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{assert_one_finding, case, findings, first_fixes, fixed};
use crate::client::Client;
use crate::corpus::{files_in, read};
use crate::support::Folder;

#[test]
fn one_action_makes_a_fragment_compile() {
    assert_one_finding(&case("fragment"), &[], "fragment", "3 globals, 1 type, 2 attribute groups");
    let (titles, text) = first_fixes(case("fragment"));
    assert_eq!(titles, ["Make the fragment whole, guessing `%struct.S`"]);
    assert!(text.starts_with("%struct.S = type { i64, i32 } ; guessed from its uses\n"), "{text}");
    assert!(text.ends_with("}\n\ndeclare i32 @ext(i32)\ndeclare i32 @printf(ptr, ...)\n"), "{text}");
    assert_eq!(findings(&text, &[]), []);
    Folder::with(&[("a.ll", &text)]).run(&["compile", "a.ll"]).succeeds();
}

#[test]
fn fix_makes_it_whole_only_without_guesses() {
    assert_one_finding(&case("fragment-from-julia"), &[], "fragment", "1 global");
    assert!(fixed(&case("fragment-from-julia")).contains("declare void @j_complain_102(ptr)"));
    let folder = Folder::with(&[("a.ll", &case("fragment"))]);
    folder.run(&["check", "--fix", "a.ll"]).fails(1, "guessing `%struct.S`");
    assert_eq!(folder.read("a.ll"), case("fragment").as_bytes());
}

#[test]
fn a_fragment_made_whole_does_what_the_function_did() {
    let function = "define i32 @main() #0 !dbg !4 {\n    #dbg_value(i32 7, !5, !DIExpression(), !6)\n  \
                    %n = call i32 @abs(i32 -7) #1, !dbg !6, !range !9\n  ret i32 %n, !dbg !6\n}\n";
    assert_eq!(Folder::with(&[("a.ll", &fixed(function))]).run(&["run", "a.ll"]).status, 7);
}

#[test]
fn a_mistyped_name_in_a_whole_module_is_a_plain_error() {
    let text = "declare void @tick()\ndefine void @f() {\n  call void @tock()\n  call void @tack()\n  ret void\n}\n";
    assert_eq!(findings(text, &[]).iter().map(|it| &it.0).collect::<Vec<_>>(), ["undefined-global"; 2]);
}

#[test]
fn the_views_take_a_fragment_and_a_dump_as_they_are() {
    let dump = format!("; *** IR Dump After SROAPass on sum ***\n{}", case("fragment"));
    for (text, callee) in
        [(case("fragment-from-julia"), "j_complain_102"), (case("fragment"), "printf"), (dump, "printf")]
    {
        let mut client = Client::with(json!({}), Value::Null);
        client.open(&text);
        let arguments =
            json!({ "uri": client.uri, "position": { "line": 3, "character": 0 }, "passes": "instcombine" });
        for (view, key) in [("assembly", "text"), ("optimize", "after")] {
            let params = json!({ "command": format!("ll-analyzer.{view}"), "arguments": [arguments] });
            let answer = client.request("workspace/executeCommand", params);
            let shown = answer["result"][key].as_str().unwrap_or_else(|| panic!("{view}: {answer}"));
            assert!(shown.contains(callee), "{shown}");
            assert!(
                view != "assembly" || shown.contains("guessed for %struct.S") == text.contains("%struct.S"),
                "{shown}"
            );
        }
    }
}

/// The text after the action that makes it whole, if it needs one.
fn made_whole(text: &str) -> String {
    let document = Document::new(text, Options { llvm: Some(22), ..Options::default() });
    let diagnostics = document.diagnostics();
    let Some(first) = diagnostics.iter().find(|it| it.is_error()) else { return text.to_owned() };
    assert!(first.code != Code::Fragment || diagnostics.iter().filter(|it| it.is_error()).count() == 1, "{text}");
    match ll_ide::fixes::fixes(&document, first).iter().find(|fix| fix.title.starts_with("Make the fragment whole")) {
        Some(fix) => ll_ide::apply(text, &ll_ide::text_edits(&document, &fix.edits)),
        None => text.to_owned(),
    }
}

/// `LL_ANALYZER_EVERY=1` takes all the functions.
#[test]
#[ignore = "needs the inputs and LLVM 22"]
fn functions_cut_out_of_real_modules_compile() {
    let every = std::env::var("LL_ANALYZER_EVERY").map_or(40, |step| step.parse().unwrap());
    let mut functions = Vec::new();
    for path in [files_in("large"), files_in("frontends")].concat() {
        let (text, name) = (read(&path), path.file_name().unwrap().display().to_string());
        let module = Document::new(&text, Options::default());
        functions.extend(
            module
                .functions()
                .step_by(every)
                .map(|it| (format!("{name}:{:?}", it.range), text[it.range].to_owned() + "\n")),
        );
    }
    let llvm = ll_llvm::Llvm::start(crate::support::BINARY.into(), Some("22")).unwrap();
    let fault = |(name, function): &(String, String)| {
        let module = ll_driver::open(&made_whole(function), Some(&llvm));
        let options = ll_llvm::CompileOptions { optimization: Some(ll_llvm::Optimization::O0), ..Default::default() };
        let request = ll_driver::build::Request::new(&module, "a.ll", None, options);
        match ll_driver::build::build(request, &*module, &llvm, ll_llvm::Control::FOREGROUND) {
            Ok(ll_driver::build::Built::Done { .. }) => None,
            Ok(ll_driver::build::Built::Invalid(found) | ll_driver::build::Built::CodegenFailed(found)) => {
                Some(format!("{name}: {}", found.iter().find(|it| it.is_error())?.message))
            }
            Err(error) => Some(format!("{name}: {error}")),
        }
    };
    let faults: Vec<_> = functions.par_iter().filter_map(fault).collect();
    println!("{} of {} compile", functions.len() - faults.len(), functions.len());
    assert_eq!(faults, [""; 0]);
}
