//! Decodes a large `didOpen` with one copy of its text. On its own, serde_json makes two or three, and touching fresh
//! memory is most of the time that opening takes.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

const PIECE: usize = 1 << 18;

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow, rename = "textDocument")]
    document: Document<'a>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    text: &'a RawValue,
}

/// The message, if it is a large `didOpen`.
pub fn decode(body: &[u8]) -> Option<Value> {
    let message: Message = serde_json::from_slice(Some(body).filter(|body| body.len() > PIECE)?).ok()?;
    let mut escaped = message.params.document.text.get().strip_prefix('"')?.strip_suffix('"')?;
    let start = escaped.as_ptr().addr() - body.as_ptr().addr();
    let mut value: Value = serde_json::from_slice(&[&body[..start], &body[start + escaped.len()..]].concat()).ok()?;

    let mut text = String::with_capacity(escaped.len());
    while !escaped.is_empty() {
        // No escape has a blank in it.
        let blank = escaped.bytes().skip(PIECE).position(|byte| byte == b' ');
        let (piece, rest) = escaped.split_at(blank.map_or(escaped.len(), |blank| PIECE + blank));
        text += &serde_json::from_str::<String>(&format!("\"{piece}\"")).ok()?;
        escaped = rest;
    }
    value["params"]["textDocument"]["text"] = text.into();
    Some(value)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn gives_what_serde_json_gives() {
        let text = "a \"é\\\n\u{1}😀".repeat(100_000);
        let message = json!({ "method": "open", "params": { "textDocument": { "text": text, "version": 3 } } });
        assert!(super::decode(message.to_string().as_bytes()) == Some(message));
    }
}
