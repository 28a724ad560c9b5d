//! URIs as clients spell them.
//!
//! Clients differ in what they escape, and some leave brackets, spaces or accents raw, which the library rejects. So
//! inside the server a file has one valid spelling. The transport turns each URI that comes in into that, and each URI of
//! a document that goes out back into what the client opened it as, since clients compare them as text.

use std::collections::BTreeMap;

use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

/// What `Uri::from_file_path` escapes, so that a file that the server finds by itself is spelt the same.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The JSON before each URI that we send. Inside a string the quotes would be escaped, so users' text never matches.
const BEFORE_URI: [&str; 4] = [r#""uri":""#, r#""targetUri":""#, r#""target":""#, r#""changes":{""#];

/// From our spelling to the client's, where they differ. An entry outlasts its document, whose diagnostics are cleared
/// after it is closed.
static SPELLINGS: RwLock<BTreeMap<String, String>> = RwLock::new(BTreeMap::new());

/// Gives the URIs in a message's parameters our spelling.
pub fn receive(method: &str, params: &mut Value) {
    if method == "textDocument/didOpen"
        && let Some(theirs) = params["textDocument"]["uri"].as_str()
    {
        let ours = normalized(theirs);
        if ours == theirs {
            SPELLINGS.write().remove(&ours);
        } else {
            SPELLINGS.write().insert(ours, theirs.to_owned());
        }
    }
    normalize_all(params);
}

fn normalize_all(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(normalize_all),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(uri) if key == "uri" || key == "rootUri" => *uri = normalized(uri),
                    _ => normalize_all(field),
                }
            }
        }
        _ => {}
    }
}

fn normalized(uri: &str) -> String {
    let Some((scheme, rest)) = uri.split_once(':') else { return uri.to_owned() };
    // Of a valid URI that is more than a file's path, we cannot tell which other spellings mean the same.
    if uri.parse::<Uri>().is_ok() && (scheme != "file" || rest.contains(['?', '#'])) {
        return uri.to_owned();
    }
    let path = match rest.strip_prefix("//") {
        Some(host_and_path) => host_and_path.trim_start_matches(|it| it != '/'),
        None => rest,
    };
    let bytes: Vec<u8> = percent_decode_str(path).collect();
    format!("{}{}", &uri[..uri.len() - path.len()], percent_encode(&bytes, ESCAPED))
}

/// Gives the URIs in a message, or in a part of one, the client's spelling.
pub fn send(mut json: String) -> String {
    let spellings = SPELLINGS.read();
    if spellings.is_empty() {
        return json;
    }
    for before in BEFORE_URI {
        let (mut respelt, mut copied) = (String::new(), 0);
        for (at, _) in json.match_indices(before) {
            let start = at + before.len();
            // Our spelling has nothing that JSON escapes.
            let ours = json[start..].split('"').next().unwrap_or_default();
            if let Some(theirs) = spellings.get(ours) {
                let quoted = Value::from(theirs.as_str()).to_string();
                respelt += &json[copied..start];
                respelt += &quoted[1..quoted.len() - 1];
                copied = start + ours.len();
            }
        }
        if copied > 0 {
            json = respelt + &json[copied..];
        }
    }
    json
}

/// For a message to the user.
pub fn as_spelt(uri: &Uri) -> String {
    SPELLINGS.read().get(uri.as_str()).map_or(uri.as_str(), String::as_str).to_owned()
}
