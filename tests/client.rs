//! A small LSP client that drives the real server over stdio.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::BINARY;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub server: Child,
    incoming: Receiver<Value>,
    last_id: u64,
    pub uri: String,
    /// The open document, kept in step with the server.
    pub text: String,
    pub version: u64,
    pub capabilities: Value,
    /// Every notification and request from the server so far.
    pub received: Vec<Value>,
}

impl Client {
    pub fn start() -> Client {
        Client::with(json!({}), Value::Null)
    }

    /// Has these capabilities on top of those that every editor of today has.
    pub fn with(mut capabilities: Value, options: Value) -> Client {
        fill_in(&mut capabilities, usual_capabilities());
        let mut client = Client::spawn(&[]);
        client.initialize(json!({ "capabilities": capabilities, "initializationOptions": options }));
        client
    }

    /// Starts the server and sends it nothing.
    pub fn spawn(arguments: &[&str]) -> Client {
        let mut command = Command::new(BINARY);
        command.args(arguments);
        command.env_remove("LL_ANALYZER_LLVM").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let (mut stdout, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).unwrap() > 0 && stdout.read_line(&mut header).unwrap() > 0 {
                let length =
                    header.strip_prefix("Content-Length: ").expect("only messages on stdout").trim().parse().unwrap();
                _ = sender.send(serde_json::from_reader(stdout.by_ref().take(length)).unwrap());
                header.clear();
            }
        });
        let (uri, text) = ("untitled:test".to_owned(), String::new());
        Client { server, incoming, last_id: 0, uri, text, version: 0, capabilities: Value::Null, received: Vec::new() }
    }

    pub fn initialize(&mut self, params: Value) {
        let started = self.request("initialize", params);
        assert!(started["error"].is_null(), "{started}");
        self.capabilities = started["result"]["capabilities"].clone();
        self.notify("initialized", json!({}));
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_raw(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string());
        self.last_id
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(message) = self.incoming.recv_timeout(PATIENCE) else {
                panic!("no such message; the last was {:?}", self.received.last())
            };
            if message["method"].is_string() {
                self.received.push(message.clone());
                if let Some(id) = message.get("id") {
                    let result = (message["method"] == "workspace/applyEdit").then(|| json!({ "applied": true }));
                    self.send_raw(&json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string());
                }
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// The whole response, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        self.response(id)
    }

    pub fn open(&mut self, text: &str) {
        (self.text, self.version) = (text.to_owned(), self.version + 1);
        let document = json!({ "uri": self.uri, "languageId": "llvm", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn column_width(&self, text: &str) -> usize {
        if self.capabilities["positionEncoding"] == "utf-8" { text.len() } else { text.encode_utf16().count() }
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        json!({ "line": before.matches('\n').count(), "character": self.column_width(before.rsplit('\n').next().unwrap()) })
    }

    fn offset(&self, position: &Value) -> usize {
        let start: usize =
            self.text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
        let is_there = |end: &usize| {
            self.text.is_char_boundary(*end) && position["character"] == self.column_width(&self.text[start..*end])
        };
        (start..=self.text.len()).find(is_there).unwrap()
    }

    /// The range of the first occurrence.
    #[track_caller]
    pub fn range_of(&self, needle: &str) -> Value {
        let start = self.text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in the text"));
        json!({ "start": self.position(start), "end": self.position(start + needle.len()) })
    }

    pub fn text_in(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    /// Replaces the first occurrence.
    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) {
        self.edit(&[json!({ "range": self.range_of(old), "newText": new })]);
    }

    /// Applies `TextEdit`s that are in the order of the text.
    pub fn edit(&mut self, edits: &[Value]) {
        let changes: Vec<_> =
            edits.iter().rev().map(|edit| json!({ "range": edit["range"], "text": edit["newText"] })).collect();
        for change in &changes {
            let range = self.offset(&change["range"]["start"])..self.offset(&change["range"]["end"]);
            self.text.replace_range(range, change["text"].as_str().unwrap());
        }
        self.change(changes.into());
    }

    pub fn change(&mut self, changes: Value) {
        self.version += 1;
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri, "version": self.version }, "contentChanges": changes }),
        );
    }

    /// The result of a request at the start of the first occurrence.
    pub fn at(&mut self, method: &str, needle: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri }, "position": self.range_of(needle)["start"] });
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    pub fn actions(&mut self, range: &Value, only: Value) -> Vec<Value> {
        let params = json!({ "textDocument": { "uri": self.uri }, "range": range, "context": { "diagnostics": [], "only": only } });
        serde_json::from_value(self.request("textDocument/codeAction", params)["result"].take()).unwrap()
    }

    pub fn apply(&mut self, action: &Value) {
        self.edit(&action["edit"]["changes"][&self.uri].as_array().unwrap().clone());
    }

    /// The lists of diagnostics that have been published for the current version.
    pub fn published(&self) -> Vec<&Value> {
        self.received
            .iter()
            .filter(|it| is_published(it, self.version))
            .map(|it| &it["params"]["diagnostics"])
            .collect()
    }

    /// Waits until the current version has diagnostics with just these codes.
    #[track_caller]
    pub fn diagnostics(&mut self, expected: &[&str]) -> Vec<Value> {
        let version = self.version;
        let last = self.published().last().filter(|list| codes(list) == expected).map(|&list| list.clone());
        let is_wanted = |it: &Value| is_published(it, version) && codes(&it["params"]["diagnostics"]) == expected;
        serde_json::from_value(last.unwrap_or_else(|| self.wait_for(is_wanted)["params"]["diagnostics"].take()))
            .unwrap()
    }

    /// Waits for the first diagnostics of the current version.
    pub fn first_diagnostics(&mut self) -> Value {
        let version = self.version;
        let first = self.published().first().map(|&list| list.clone());
        first.unwrap_or_else(|| self.wait_for(|it| is_published(it, version))["params"]["diagnostics"].take())
    }
}

fn usual_capabilities() -> Value {
    let (kinds, formats) = (json!({ "valueSet": Vec::from_iter(1..=26) }), json!(["markdown"]));
    let signature = json!({ "documentationFormat": formats, "parameterInformation": { "labelOffsetSupport": true } });
    let literals = json!({ "codeActionKind": { "valueSet": [] } });
    json!({
        "workspace": { "applyEdit": true, "symbol": { "symbolKind": kinds } },
        "textDocument": {
            "hover": { "contentFormat": formats },
            "completion": { "completionItem": { "documentationFormat": formats }, "completionItemKind": kinds },
            "signatureHelp": { "signatureInformation": signature },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "codeAction": { "codeActionLiteralSupport": literals, "isPreferredSupport": true, "dataSupport": true },
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1, 2] } },
            "rename": { "prepareSupport": true },
        },
    })
}

/// Adds what `given` leaves out. A feature that it gives as `{}` stays without options.
fn fill_in(given: &mut Value, usual: Value) {
    let (Value::Object(given), Value::Object(usual)) = (given, usual) else { return };
    for (key, value) in usual {
        match given.get_mut(&key) {
            None => _ = given.insert(key, value),
            Some(feature) if *feature == json!({}) => {}
            Some(feature) => fill_in(feature, value),
        }
    }
}

fn is_published(message: &Value, version: u64) -> bool {
    message["method"] == "textDocument/publishDiagnostics" && message["params"]["version"] == version
}

/// Apart from those of hints.
pub fn codes(diagnostics: &Value) -> Vec<&str> {
    diagnostics
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["severity"] != 4)
        .map(|it| it["code"].as_str().unwrap())
        .collect()
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
