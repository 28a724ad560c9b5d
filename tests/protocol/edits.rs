//! Code actions for each kind of client, and edits that the server asks for.

use serde_json::{Value, json};

use super::{TEXT, client_with_only, execute};
use crate::client::Client;

fn edit_requests(client: &Client) -> Vec<Value> {
    let requests = client.received.iter().filter(|it| it["method"] == "workspace/applyEdit");
    requests.map(|it| it["params"].clone()).collect()
}

fn run(client: &mut Client, command: &str, argument: &Value) -> Value {
    let id = execute(client, command, argument);
    client.response(id)
}

#[track_caller]
fn assert_refused(response: &Value, words: &str) {
    assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(words)), "{response}");
}

fn editing_commands(client: &Client) -> [(&'static str, Value); 2] {
    let position = &client.range_of("mul")["start"];
    [
        (
            "ll-analyzer.optimize",
            json!({ "uri": client.uri, "position": position, "passes": "instcombine", "apply": true }),
        ),
        ("ll-analyzer.refactor", json!({ "uri": client.uri, "action": "removeUnusedDeclarations" })),
    ]
}

#[test]
fn a_client_without_literals_gets_commands_that_do_the_same() {
    let broken = TEXT.replace("ret i32 %product", "ret i32 %prodcut");
    for (text, place) in [(broken.as_str(), "%prodcut"), (TEXT, "%product")] {
        let (mut modern, mut old) = (Client::start(), client_with_only(json!({ "workspace": { "applyEdit": true } })));
        modern.open(text);
        let literals = modern.actions(&modern.range_of(place), Value::Null);
        assert!(!literals.is_empty());
        for (index, literal) in literals.iter().enumerate() {
            modern.open(text);
            modern.apply(literal);
            old.open(text);
            let offered = old.actions(&old.range_of(place), Value::Null).remove(index);
            assert!(offered["title"] == literal["title"] && offered["edit"].is_null());
            assert!(
                old.capabilities["executeCommandProvider"]["commands"]
                    .as_array()
                    .unwrap()
                    .contains(&offered["command"])
            );
            let (command, argument) = (offered["command"].as_str().unwrap(), &offered["arguments"][0]);
            assert!(run(&mut old, command, argument)["error"].is_null());
            old.apply(edit_requests(&old).last().unwrap());
            assert_eq!(old.text, modern.text);
            assert_refused(&run(&mut old, command, argument), "the text has changed");
        }
    }
}

#[test]
fn an_action_has_only_the_fields_that_the_client_knows() {
    let actions = |mut capability: Value| {
        capability["codeActionLiteralSupport"] = json!({ "codeActionKind": { "valueSet": [] } });
        let mut client = client_with_only(json!({ "textDocument": { "codeAction": capability } }));
        let refactoring = client.actions(&client.range_of("%product"), json!(["refactor"])).remove(0);
        client.replace("ret i32 %product", "ret i32 %prodcut");
        assert_eq!(
            client.actions(&client.range_of("%prodcut"), json!(["quick", "refactor.re"])),
            [(); 0].map(Value::from)
        );
        (client.actions(&client.range_of("%prodcut"), json!(["quickfix"])).remove(0), refactoring)
    };
    let resolves = json!({ "properties": ["edit"] });
    let (fix, refactoring) = actions(json!({ "resolveSupport": resolves }));
    assert!(fix["isPreferred"].is_null() && refactoring["data"].is_null() && refactoring["edit"].is_object());
    let (fix, refactoring) =
        actions(json!({ "resolveSupport": resolves, "dataSupport": true, "isPreferredSupport": true }));
    assert!(fix["isPreferred"].is_boolean() && refactoring["data"].is_object() && refactoring["edit"].is_null());
}

#[test]
fn a_client_that_takes_no_edits_is_sent_none() {
    let mut client = client_with_only(json!({}));
    for (command, argument) in editing_commands(&client) {
        assert_refused(&run(&mut client, command, &argument), "workspace.applyEdit");
    }
    assert!(client.actions(&client.range_of("%product"), Value::Null).is_empty());
    assert!(edit_requests(&client).is_empty());
}

#[test]
fn a_command_that_is_sent_twice_makes_one_edit() {
    for (command, argument) in editing_commands(&client_with_only(json!({}))) {
        let mut client = client_with_only(json!({ "workspace": { "applyEdit": true } }));
        let ids = [(); 2].map(|()| execute(&mut client, command, &argument));
        assert_refused(&client.response(ids[1]), "another change");
        assert!(client.response(ids[0])["error"].is_null());
        assert_eq!(edit_requests(&client).len(), 1);
        assert!(run(&mut client, command, &argument)["error"].is_null());
    }
}

#[test]
fn a_command_that_typing_overtakes_says_that_nothing_was_applied() {
    for (command, argument) in editing_commands(&client_with_only(json!({}))) {
        let mut client = client_with_only(json!({ "workspace": { "applyEdit": true } }));
        let id = execute(&mut client, command, &argument);
        client.replace("Two", "2");
        let response = client.response(id);
        // The command is now and then quicker than the keystroke.
        match edit_requests(&client).len() {
            0 => assert_refused(&response, "the text has changed"),
            count => assert!(count == 1 && response["error"].is_null(), "{response}"),
        }
    }
}

#[test]
fn an_edit_has_a_version_for_a_client_that_reads_it() {
    let mut client =
        Client::with(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }), Value::Null);
    client.open(TEXT);
    client.replace("Two", "2");
    for (command, argument) in editing_commands(&client) {
        run(&mut client, command, &argument);
        let edit = edit_requests(&client).last().unwrap()["edit"].clone();
        assert_eq!(edit["documentChanges"][0]["textDocument"], json!({ "uri": client.uri, "version": 2 }));
    }
}
