//! A document is known by the URI that the client has opened it with.

use serde_json::{Value, json};

use super::{TEXT, execute};
use crate::client::Client;
use crate::support::Folder;

#[test]
fn every_answer_has_the_clients_spelling() {
    let links = json!({ "textDocument": { "definition": { "linkSupport": true } } });
    let mut client = Client::with(links, Value::Null);
    for uri in [
        "file:///app/[id]/a.ll",
        "file:///my files/é 😀.ll",
        "file:///half%20[escaped]/%c3%a9.ll",
        "file:///100% \"sure\" {a|b}\\^.ll",
        "file:///c:/lower%5bcase%5d+.ll",
        "untitled:New File [2]",
    ] {
        client.uri = uri.to_owned();
        client.open(TEXT);
        client.first_diagnostics();
        assert_eq!(client.received.last().unwrap()["params"]["uri"], uri);
        assert_eq!(client.at("definition", "@scale(i32 1")[0]["targetUri"], uri);
        assert_eq!(client.at("implementation", "@scale(i32 1")[0]["uri"], uri);
        assert_eq!(
            client.request("workspace/symbol", json!({ "query": "scale" }))["result"][0]["location"]["uri"],
            uri
        );
        let item = client.at("prepareCallHierarchy", "@scale")[0].take();
        assert_eq!(
            client.request("callHierarchy/incomingCalls", json!({ "item": item }))["result"][0]["from"]["uri"],
            uri
        );

        let position = client.range_of("%by")["start"].take();
        let params = json!({ "textDocument": { "uri": uri }, "position": position, "newName": "factor" });
        let edit = client.request("textDocument/rename", params)["result"].take();
        client.apply(&json!({ "edit": edit }));
        assert_eq!(client.text, TEXT.replace("%by", "%factor"));

        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        assert_eq!(client.wait_for(|it| it["params"]["diagnostics"] == json!([]))["params"]["uri"], uri);
        let id = execute(&mut client, "ll-analyzer.cfg", &json!({ "uri": uri, "position": position }));
        assert_eq!(client.response(id)["error"]["message"], format!("`{uri}` is not open"));
    }
}

#[test]
fn a_raw_uri_names_its_file_and_its_workspace() {
    let folder = Folder::with(&[("é [1]/lib/b.ll", "define void @unused() {\n  ret void\n}\n")]);
    let root = format!("file://{}", folder.path("é [1]").display());
    for workspace in [json!({ "rootUri": root }), json!({ "workspaceFolders": [{ "uri": root, "name": "" }] })] {
        let (mut client, mut params) = (Client::spawn(&[]), workspace);
        params["capabilities"] = json!({});
        client.initialize(params);
        client.uri = format!("{root}/a #2.ll");
        client.open(TEXT);
        let other = client.at("definition", "@unused")[0]["uri"].take();
        assert!(other.as_str().unwrap().ends_with("/%C3%A9%20%5B1%5D/lib/b.ll"), "{other}");
        let argument = json!({ "uri": client.uri });
        let id = execute(&mut client, "ll-analyzer.compile", &argument);
        assert_eq!(client.response(id)["result"]["output"], json!(folder.path("é [1]/a #2.o")));
    }
}

#[test]
fn another_spelling_finds_the_document_and_a_uri_in_the_text_stays() {
    let mut client = Client::start();
    client.uri = "file:///[a].ll".to_owned();
    let line = r#"!0 = !{!"uri":"file:///%5Ba%5D.ll"}"#;
    client.open(&format!("!named = !{{!0}}\n{line}\n"));
    client.uri = "file:///%5ba%5D.ll".to_owned();
    assert_eq!(client.at("definition", "!0")[0]["uri"], "file:///[a].ll");
    assert!(client.at("hover", "!0")["contents"]["value"].as_str().unwrap().contains(line));
}
