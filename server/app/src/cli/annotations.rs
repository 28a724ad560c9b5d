//! Diagnostics as CI services take them: GitHub's workflow commands, and SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use ll_analysis::{Code, Diagnostic};
use ll_syntax::TextRange;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::report::Source;
use crate::manual;

const RESERVED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn github(source: Source, diagnostic: &Diagnostic) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = escaped(source.name.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    let [(line, column), (end_line, end_column)] = source.ends(diagnostic.range);
    // GitHub takes columns only within one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    let (severity, code, message) = (diagnostic.severity(), diagnostic.code, escaped(&diagnostic.full_message("\n")));
    format!("::{severity} file={file},line={line},endLine={end_line}{columns},title={code}::{message}\n")
}

pub fn sarif_result(source: Source, diagnostic: &Diagnostic) -> Value {
    let path = source.name.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if Path::new(source.name).is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, RESERVED_IN_URI));
    let place = |range: TextRange| {
        let [(line, column), (end_line, end_column)] = source.ends(range);
        let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
        json!({ "artifactLocation": { "uri": uri }, "region": region })
    };
    let related = diagnostic.related.iter().enumerate().map(
        |(id, it)| json!({ "id": id, "physicalLocation": place(it.range), "message": sarif_message(&it.message) }),
    );
    json!({
        "ruleId": diagnostic.code.name(),
        "level": diagnostic.severity().to_string(),
        "message": sarif_message(&diagnostic.full_message("; ")),
        "locations": [{ "physicalLocation": place(diagnostic.range) }],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// In a message, `[text](uri)` would be a link.
fn sarif_message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

/// `results` has one of `sarif_result` on each line. `failures` say why some files were not checked.
pub fn sarif_log(results: &str, codes: &BTreeSet<Code>, failures: &[String]) -> String {
    let rule = |&code: &Code| {
        let page = manual::page(code);
        let summary = page.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        json!({ "id": code.name(), "fullDescription": { "text": summary }, "help": { "text": page, "markdown": page } })
    };
    let rules: Value = codes.iter().map(rule).collect();
    let tool = json!({ "driver": { "name": "ll-analyzer", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    let notifications: Value =
        failures.iter().map(|it| json!({ "level": "error", "message": sarif_message(it) })).collect();
    let invocation = json!({ "executionSuccessful": failures.is_empty(), "toolExecutionNotifications": notifications });
    let results = results.trim_end().replace('\n', ",\n");
    let run = format!(
        r#"{{"tool":{tool},"columnKind":"unicodeCodePoints","invocations":[{invocation}],"results":[{results}]}}"#
    );
    format!(r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{run}]}}"#) + "\n"
}
