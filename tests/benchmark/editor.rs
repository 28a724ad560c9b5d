//! An LSP client that notes when each message has arrived, before it spends any time on reading it.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    server: Child,
    incoming: Receiver<(Instant, Vec<u8>)>,
    last_id: u64,
    pub version: u64,
}

/// A line and a column in bytes.
pub type Place = (usize, usize);

pub fn position((line, column): Place) -> Value {
    json!({ "line": line, "character": column })
}

pub fn range(start: Place, end: Place) -> Value {
    json!({ "start": position(start), "end": position(end) })
}

pub fn uri(path: &Path) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    format!("file://{}", path.to_string_lossy().bytes().map(encode).collect::<String>())
}

fn read_body(stream: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut header = String::new();
    (0..2).try_for_each(|_| stream.read_line(&mut header).ok().map(drop))?;
    let mut body = vec![0; header.strip_prefix("Content-Length:")?.trim().parse().ok()?];
    stream.read_exact(&mut body).ok().map(|()| body)
}

impl Editor {
    pub fn start(product: Command) -> Result<Editor> {
        let mut command = product;
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut stdout, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_body(&mut stdout)).try_for_each(|body| sender.send((Instant::now(), body)))
        });
        let mut editor = Editor { server, incoming, last_id: 0, version: 0 };
        let capabilities = json!({
            "general": { "positionEncodings": ["utf-8"] },
            "workspace": { "applyEdit": true },
            "textDocument": {
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                "hover": { "contentFormat": ["markdown"] },
                "codeAction": {
                    "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
                    "dataSupport": true,
                    "resolveSupport": { "properties": ["edit"] },
                },
            },
        });
        editor.request("initialize", json!({ "capabilities": capabilities }))?;
        editor.notify("initialized", json!({}))?;
        // This waits until LLVM is loaded.
        editor.request("workspace/executeCommand", json!({ "command": "ll-analyzer.listLlvm" }))?;
        Ok(editor)
    }

    /// Returns when the sending began.
    fn send(&mut self, mut message: Value) -> Result<Instant> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let (framed, start) = (format!("Content-Length: {}\r\n\r\n{body}", body.len()), Instant::now());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).context("the server has ended")?;
        Ok(start)
    }

    fn notify(&mut self, method: &str, params: Value) -> Result<Instant> {
        self.send(json!({ "method": method, "params": params }))
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Result<Instant> {
        let document = json!({ "uri": uri, "languageId": "llvm", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }))
    }

    pub fn change(&mut self, uri: &str, start: Place, end: Place, text: &str) -> Result<Instant> {
        self.version += 1;
        let (document, range) = (json!({ "uri": uri, "version": self.version }), range(start, end));
        let params = json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": text }] });
        self.notify("textDocument/didChange", params)
    }

    pub fn wait_for(&mut self, mut is_wanted: impl FnMut(&Value) -> bool) -> Result<(Instant, Value)> {
        loop {
            let (arrival, body) = self.incoming.recv_timeout(PATIENCE).context("no right answer has come")?;
            let message: Value = serde_json::from_slice(&body)?;
            if message["method"].is_string() && !message["id"].is_null() {
                self.send(json!({ "id": message["id"], "result": { "applied": true } }))?;
            }
            if is_wanted(&message) {
                return Ok((arrival, message));
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<(Instant, Value)> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({ "id": id, "method": method, "params": params }))?;
        let (arrival, mut response) = self.wait_for(|message| message["id"] == id && message["method"].is_null())?;
        if let Some(error) = response.get("error") {
            bail!("{}", error["message"]);
        }
        Ok((arrival, response["result"].take()))
    }

    /// The server handles messages in order, so this waits for every edit so far.
    pub fn catch_up(&mut self) -> Result<()> {
        let params = json!({ "textDocument": { "uri": "untitled:none" }, "position": position((0, 0)) });
        self.request("textDocument/hover", params).map(drop)
    }

    /// The bytes that the server, without its workers, holds now and has held at most. Only Linux tells.
    pub fn memory(&self) -> Option<[usize; 2]> {
        let mut status = String::new();
        std::fs::File::open(format!("/proc/{}/status", self.server.id())).ok()?.read_to_string(&mut status).ok()?;
        let field = |name| Some(status.split_once(name)?.1.split_whitespace().next()?.parse::<usize>().ok()? * 1024);
        Some([field("VmRSS:")?, field("VmHWM:")?])
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
