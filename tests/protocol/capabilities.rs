//! Each answer with and without the capability that it depends on.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::client_with_only;
use crate::client::Client;

fn with_feature(feature: &str, capability: Value) -> Client {
    client_with_only(json!({ "textDocument": { feature: capability } }))
}

fn values_of(list: &Value, key: &str) -> BTreeSet<u64> {
    list.as_array().unwrap().iter().map(|it| it[key].as_u64().unwrap()).collect()
}

#[test]
fn each_kind_of_documentation_has_its_own_format() {
    let documentation = |client: &mut Client| {
        let items = client.at("completion", "mul")["items"].take();
        let item = items.as_array().unwrap().iter().find(|it| it["label"] == "mul").unwrap();
        let signature = client.at("signatureHelp", "%n, 2")["signatures"][0].take();
        [
            client.at("hover", "mul")["contents"].take(),
            item["documentation"].clone(),
            signature["documentation"].clone(),
        ]
    };
    let formats = json!(["asciidoc", "markdown", "plaintext"]);
    let features = [
        ("hover", json!({ "contentFormat": formats })),
        ("completion", json!({ "completionItem": { "documentationFormat": formats } })),
        ("signatureHelp", json!({ "signatureInformation": { "documentationFormat": formats } })),
    ];
    for (chosen, (feature, capability)) in features.into_iter().enumerate() {
        for (index, text) in documentation(&mut with_feature(feature, capability)).iter().enumerate() {
            assert!(!text.is_null());
            assert_eq!(text["kind"] == "markdown", index == chosen, "{feature}: {text}");
        }
    }
}

#[test]
fn plain_text_has_no_markup() {
    for capability in [json!({}), json!({ "contentFormat": ["plaintext", "markdown"] })] {
        let mut client = with_feature("hover", capability);
        for word in ["%pair", "@limit", "@scale", "%n", "entry", "alloca", "mul", "7", "call", "define"] {
            let hover = client.at("hover", word)["contents"].take();
            let text = hover["value"].as_str().unwrap();
            assert!(hover["kind"] == "plaintext" && !text.contains('`') && !text.contains("]("), "{hover}");
        }
        assert!(client.at("hover", "mul").to_string().contains("Language Reference: https://llvm.org/"));
        assert!(!client.at("completion", "alloca").to_string().contains('`'));
    }
}

#[test]
fn a_parameter_is_a_string_unless_the_client_takes_offsets() {
    let help =
        |capability| with_feature("signatureHelp", capability).at("signatureHelp", "i32 2)")["signatures"][0].take();
    assert_eq!(help(json!({}))["parameters"], json!([{ "label": "i32 %n" }, { "label": "i32 %by" }]));
    let signature = help(json!({ "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } }));
    let start = signature["label"].as_str().unwrap().find("i32 %by").unwrap();
    assert_eq!(signature["parameters"][1]["label"], json!([start, start + 7]));
}

#[test]
fn symbols_are_flat_and_of_the_original_kinds_unless_the_client_knows_more() {
    let mut client = client_with_only(json!({}));
    let flat = client.at("documentSymbol", "");
    assert!(flat.as_array().unwrap().iter().all(|it| it["location"].is_object() && it["children"].is_null()));
    assert_eq!(values_of(&flat, "kind"), [5, 8, 11, 12, 14].into());
    assert_eq!(client.request("workspace/symbol", json!({ "query": "pair" }))["result"][0]["kind"], 5);

    let kinds = json!({ "valueSet": Vec::from_iter(1..=26) });
    let mut client =
        with_feature("documentSymbol", json!({ "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds }));
    let nested = client.at("documentSymbol", "");
    assert_eq!(values_of(&nested, "kind"), [11, 12, 14, 23].into());
    assert_eq!(values_of(&nested[3]["children"], "kind"), [20].into());
    assert_eq!(client.request("workspace/symbol", json!({ "query": "pair" }))["result"][0]["kind"], 5);
    let mut client = client_with_only(json!({ "workspace": { "symbol": { "symbolKind": kinds } } }));
    assert_eq!(client.request("workspace/symbol", json!({ "query": "pair" }))["result"][0]["kind"], 23);
}

#[test]
fn completions_are_plain_and_of_the_original_kinds_unless_the_client_knows_more() {
    let items = |client: &mut Client| {
        let lists = ["mul", "%pair\n", "2\n"].map(|place| client.at("completion", place)["items"].take());
        Value::from_iter(lists.iter().flat_map(|list| list.as_array().unwrap().clone()))
    };
    let plain = items(&mut client_with_only(json!({})));
    assert!(values_of(&plain, "kind").iter().all(|&kind| kind <= 18));
    assert!(!plain.to_string().contains("insertTextFormat") && !plain.to_string().contains("${"));

    let kinds = json!({ "valueSet": Vec::from_iter(1..=25) });
    let capability = json!({ "completionItemKind": kinds, "completionItem": { "snippetSupport": true } });
    let rich = items(&mut with_feature("completion", capability));
    assert!(values_of(&rich, "kind").is_superset(&[22, 24].into()) && rich.to_string().contains("${"));
}

#[test]
fn tags_and_related_places_come_only_if_asked_for() {
    let diagnostics = |capability| {
        let mut client = with_feature("publishDiagnostics", capability);
        client.replace("  ret i32 %product", "  %product = add i32 %n, 1\n  ret i32 %product");
        client.replace("@limit = constant", "@limit = private constant");
        let all = client.first_diagnostics();
        let with_severity = |severity: u32| all.as_array().unwrap().iter().find(|it| it["severity"] == severity);
        (with_severity(1).unwrap().clone(), with_severity(4).unwrap().clone())
    };
    let (error, hint) = diagnostics(json!({ "relatedInformation": true, "tagSupport": { "valueSet": [1] } }));
    assert_eq!(hint["tags"], json!([1]));
    let related = &error["relatedInformation"][0];
    assert_eq!(related["location"]["range"]["start"]["line"], 9);
    let whole = format!("{}\nline 10: {}", error["message"].as_str().unwrap(), related["message"].as_str().unwrap());
    for capability in [json!({}), json!({ "relatedInformation": false, "tagSupport": { "valueSet": [2] } })] {
        let (error, hint) = diagnostics(capability);
        assert_eq!((hint.get("tags"), error.get("relatedInformation")), (None, None));
        assert_eq!(error["message"], whole);
    }
}

#[test]
fn each_request_has_its_own_link_support() {
    for (linked, other) in [("definition", "implementation"), ("implementation", "definition")] {
        let mut client = with_feature(linked, json!({ "linkSupport": true }));
        assert_eq!(client.at(linked, "@scale(i32 1")[0]["targetRange"], client.range_of("@scale"));
        assert_eq!(client.at(other, "@scale(i32 1")[0]["range"], client.range_of("@scale"));
    }
}

#[test]
fn folds_keep_to_the_clients_kinds_and_limit() {
    let folds = |capability| with_feature("foldingRange", capability).at("foldingRange", "");
    assert!(folds(json!({})).to_string().contains("comment"));
    assert!(!folds(json!({ "foldingRangeKind": { "valueSet": ["region", "newer"] } })).to_string().contains("comment"));
    assert_eq!(folds(json!({ "rangeLimit": 2 })).as_array().unwrap().len(), 2);
}

#[test]
fn semantic_tokens_have_only_types_and_modifiers_that_the_client_knows() {
    let capability = json!({ "tokenTypes": ["function", "class"], "tokenModifiers": ["declaration"] });
    let mut client = with_feature("semanticTokens", capability);
    let legend = json!({ "tokenTypes": ["function"], "tokenModifiers": ["declaration"] });
    assert_eq!(client.capabilities["semanticTokensProvider"]["legend"], legend);
    let tokens = [[2, 13, 7, 0, 1], [4, 11, 6, 0, 1], [7, 11, 5, 0, 1], [1, 21, 6, 0, 0]];
    assert_eq!(client.at("semanticTokens/full", "")["data"], json!(tokens.concat()));
}

#[test]
fn options_are_announced_only_to_a_client_that_knows_them() {
    let announced = client_with_only(json!({ "workspace": { "applyEdit": true } })).capabilities.take();
    assert!(announced["renameProvider"] == true && announced["codeActionProvider"] == true);
    let announced = Client::start().capabilities.take();
    assert!(announced["renameProvider"]["prepareProvider"] == true);
    assert!(announced["codeActionProvider"]["codeActionKinds"].is_array());
}

#[test]
fn the_client_gets_only_the_requests_that_it_takes() {
    let requests = |capabilities| {
        let mut client = client_with_only(capabilities);
        let folder = crate::support::Folder::with(&[]);
        let settings = json!({ "inlayHints": { "types": true } });
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        let argument = json!({ "uri": client.uri, "output": folder.path("a.o") });
        let id = super::execute(&mut client, "ll-analyzer.compile", &argument);
        assert!(client.response(id)["result"].is_object());
        let methods = client.received.iter().map(|it| it["method"].as_str().unwrap().to_owned());
        Vec::from_iter(methods.filter(|it| it != "textDocument/publishDiagnostics").collect::<BTreeSet<_>>())
    };
    assert_eq!(requests(json!({})), [""; 0]);
    let workspace = json!({
        "configuration": true,
        "didChangeConfiguration": { "dynamicRegistration": true },
        "inlayHint": { "refreshSupport": true },
    });
    assert_eq!(
        requests(json!({ "workspace": workspace, "window": { "workDoneProgress": true } })),
        [
            "$/progress",
            "client/registerCapability",
            "window/workDoneProgress/create",
            "workspace/configuration",
            "workspace/inlayHint/refresh"
        ]
    );
}
