//! Each code's page, which is its section of the manual. It is built in, so it fits this version and needs no network.

use ll_analysis::Code;

const DIAGNOSTICS: &str = include_str!("../../../docs/diagnostics.md");

/// In Markdown, without a heading.
pub fn page(code: Code) -> &'static str {
    let (_, rest) = DIAGNOSTICS.split_once(&format!("\n### `{code}`\n")).unwrap_or_default();
    rest.split("\n##").next().unwrap_or_default().trim()
}
