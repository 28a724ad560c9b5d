//! Carries messages between the standard streams and the service.
//!
//! This takes the place of tower-lsp's own loop, which ends at the first malformed message or panic, starts handlers
//! in no fixed order, and holds on to several copies of a large `didOpen`.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Write};
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::{self, Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use super::requests::blocking;
use super::uris;

/// Room for the largest file with all its escapes.
const MAX_MESSAGE_SIZE: u64 = 2 * ll_analysis::MAX_FILE_SIZE as u64;

enum Incoming {
    Request(Request),
    Response(Response),
    Malformed(Id, Error),
}

tokio::task_local! {
    /// A result as JSON, which takes the place of the handler's own.
    static LONG_RESPONSE: Cell<Option<Vec<u8>>>;
}

/// A result that may be long, already as JSON. tower-lsp would turn it into a `Value` of thirty times the size, on the
/// thread that applies edits. So the library sees only `null`, and [`dispatch`] sends the JSON in its place.
pub struct Encoded<T>(Cell<Option<Vec<u8>>>, PhantomData<T>);

impl<T: Serialize + Send + 'static> Encoded<T> {
    pub async fn of(answer: impl Future<Output = jsonrpc::Result<Option<T>>>) -> jsonrpc::Result<Encoded<T>> {
        let result = answer.await?;
        blocking(move || Ok(Encoded(Cell::new(Some(encode(&result))), PhantomData))).await
    }
}

impl<T> Serialize for Encoded<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        LONG_RESPONSE.with(|slot| slot.swap(&self.0));
        serializer.serialize_none()
    }
}

/// Returns whether a `shutdown` request has come before the end.
pub async fn run(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    route: fn(String) -> String,
) -> bool {
    let (sender, mut incoming) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(body) = read_body(&mut stdin).ok().flatten() {
            if sender.send(decode(body, route)).is_err() {
                return;
            }
        }
    });
    let (to_client, mut from_client) = socket.split();
    tokio::spawn(to_client.for_each(|request| async move { write(&[&encode(&request)]) }));

    let mut is_shut_down = false;
    while let Some(message) = incoming.recv().await {
        match message {
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                is_shut_down |= request.method() == "shutdown";
                dispatch(&mut service, request, write).await;
            }
            Incoming::Response(response) => _ = from_client.send(response).await,
            Incoming::Malformed(id, error) => write(&[&encode(&Response::from_error(id, error))]),
        }
    }
    is_shut_down
}

async fn dispatch(
    service: &mut LspService<impl LanguageServer>,
    request: Request,
    respond: impl Fn(&[&[u8]]) + Send + 'static,
) {
    if std::future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
        return;
    }
    let id = request.id().cloned();
    let answer = AssertUnwindSafe(service.call(request)).catch_unwind();
    let answer = answer.map(move |result| match (result, id, LONG_RESPONSE.with(Cell::take)) {
        (Ok(Ok(Some(response))), Some(id), Some(json)) if response.is_ok() => {
            respond(&[br#"{"jsonrpc":"2.0","result":"#, &json, br#","id":"#, &encode(&id), b"}"])
        }
        (Ok(Ok(Some(response))), ..) => respond(&[&encode(&response)]),
        // The library drops an unknown `$/` request, as is right only for a notification.
        (Ok(Ok(None)), Some(id), _) => respond(&[&encode(&Response::from_error(id, Error::method_not_found()))]),
        (Err(_), Some(id), _) => respond(&[&encode(&Response::from_error(id, Error::internal_error()))]),
        _ => {}
    });
    let mut answer = Box::pin(LONG_RESPONSE.scope(Cell::default(), answer));
    // A handler applies its edit or takes its snapshot before it first waits, so this keeps the client's order.
    if futures::poll!(&mut answer).is_pending() {
        tokio::spawn(answer);
    }
}

/// The next message's JSON, or nothing at the end of the stream.
fn read_body(stream: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if stream.take(1 << 16).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        // The header may follow the remains of a message whose length was wrong.
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok().filter(|&length| length <= MAX_MESSAGE_SIZE),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                body.try_reserve_exact(length as usize)?;
                return Ok((stream.take(length).read_to_end(&mut body)? as u64 == length).then_some(body));
            }
            (None, _) => {}
        }
    }
}

/// A buffer may hold what JSON text cannot: bytes that are not UTF-8, or half of a surrogate pair. Dropping its message
/// would leave us with another text than the editor, so each becomes a `?`, which takes one column too.
fn replace_invalid_text(body: &[u8]) -> Vec<u8> {
    let chunks = body.utf8_chunks().map(|chunk| chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| b'?')));
    let mut valid: Vec<u8> = chunks.flatten().collect();
    let unit =
        |escape: &[u8]| u16::from_str_radix(str::from_utf8(escape.strip_prefix(b"\\u")?.get(..4)?).ok()?, 16).ok();
    let mut at = 0;
    while at < valid.len() {
        at += match (unit(&valid[at..]), valid.get(at + 6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 12,
            (Some(0xD800..0xE000), _) => {
                valid[at..at + 6].copy_from_slice(b"\\u003F");
                6
            }
            _ => 1 + usize::from(valid[at] == b'\\'),
        };
    }
    valid
}

fn decode(body: Vec<u8>, route: fn(String) -> String) -> Incoming {
    let parse = |body: &[u8]| super::large_open::decode(body).or_else(|| serde_json::from_slice(body).ok());
    let message = parse(&body).or_else(|| parse(&replace_invalid_text(&body)));
    let Some(Value::Object(mut message)) = message else {
        tracing::warn!("the client has sent a message that is not a JSON object");
        return Incoming::Malformed(Id::Null, Error::parse_error());
    };
    drop(body);
    let id = message.get("id").and_then(|id| serde_json::from_value::<Id>(id.clone()).ok());
    let Some(Value::String(method)) = message.remove("method") else {
        let malformed = |_| Incoming::Malformed(id.unwrap_or_default(), Error::invalid_request());
        return serde_json::from_value(message.into()).map_or_else(malformed, Incoming::Response);
    };
    let params = acceptable_params(&method, message.remove("params").unwrap_or_default());
    let mut request = Request::build(route(method));
    if let Some(id) = id {
        request = request.id(id);
    }
    if !params.is_null() {
        request = request.params(params);
    }
    Incoming::Request(request.finish())
}

/// The library is stricter than clients are, and than the protocol lets it be.
fn acceptable_params(method: &str, mut params: Value) -> Value {
    uris::receive(method, &mut params);
    match method {
        "shutdown" => Value::Null,
        "initialized" => json!({}),
        // This is the one field that the library passes on unread. `Abilities` reads it.
        "initialize" if params["capabilities"].is_object() => {
            params["capabilities"] = json!({ "experimental": params["capabilities"].take() });
            params
        }
        _ => params,
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    uris::send(serde_json::to_string(message).expect("a message has only strings as keys")).into_bytes()
}

/// A client that no longer reads has gone, and the end of stdin stops the server.
fn write(pieces: &[&[u8]]) {
    let length: usize = pieces.iter().map(|piece| piece.len()).sum();
    let (mut stdout, header) = (io::stdout().lock(), format!("Content-Length: {length}\r\n\r\n"));
    _ = [header.as_bytes()].iter().chain(pieces).try_for_each(|it| stdout.write_all(it)).and_then(|()| stdout.flush());
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::jsonrpc::{ErrorCode, Result};
    use tower_lsp_server::ls_types::*;

    use super::*;

    struct Faulty;

    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }

        async fn hover(&self, _: HoverParams) -> Result<Option<Hover>> {
            panic!("at once")
        }

        async fn goto_definition(&self, _: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
            tokio::task::yield_now().await;
            panic!("after a wait")
        }

        async fn document_link(&self, _: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
            blocking(|| panic!("on another thread")).await
        }
    }

    #[tokio::test]
    async fn a_request_that_panics_gets_an_error_and_the_next_is_answered() {
        let (mut service, _socket) = LspService::new(|_| Faulty);
        let place = json!({ "textDocument": { "uri": "untitled:a" }, "position": { "line": 0, "character": 0 } });
        let faulty = ["hover", "definition", "documentLink"]
            .map(|method| (Request::build(format!("textDocument/{method}")).params(place.clone()), true));
        let first = (Request::build("initialize").params(json!({ "capabilities": {} })), false);
        let requests = [first].into_iter().chain(faulty).chain([(Request::build("shutdown"), false)]);
        for (id, (request, panics)) in (0..).zip(requests) {
            let (sender, mut responses) = mpsc::unbounded_channel();
            dispatch(&mut service, request.id(Id::Number(id)).finish(), move |it| _ = sender.send(it.concat())).await;
            let response: Value = serde_json::from_slice(&responses.recv().await.unwrap()).unwrap();
            assert_eq!(response["error"]["code"].as_i64(), panics.then_some(ErrorCode::InternalError.code()));
        }
    }
}
