//! Errors from code generation, which have no position in the module.

use ll_analysis::{Code, Diagnostic, Snapshot};
use ll_syntax::{ItemKind, Kind, Lexeme, Namespace, Symbol, TextRange, unescape};

use super::messages;

/// An error from code generation, on its `cause` if that is known, or on the string of assembly in there.
///
/// Otherwise it is on the assembly or the function that it mentions, or else on `fallback`. With none of these there
/// is no error, since it would stand on a valid line.
pub fn codegen_error(
    snapshot: &Snapshot,
    report: &str,
    cause: Option<TextRange>,
    fallback: Option<TextRange>,
) -> Option<Diagnostic> {
    let mut lines = report.lines();
    let headline = lines.next().unwrap_or_default();
    let assembly = headline.strip_prefix("<inline asm>").and_then(|rest| rest.split_once(' '));
    // The line of assembly has its operands filled in, so perhaps only its first word is in the text.
    let needles = match assembly.and(lines.next()) {
        Some(line) => [Some(line.trim()), line.split_whitespace().next()],
        None => [headline.rsplit('\'').nth(1), None],
    };
    let named = || {
        let (_, rest) = headline.split_once("in function ").or_else(|| report.split_once("In function: "))?;
        snapshot.definition(&Symbol::named(Namespace::Global, rest.split_whitespace().next()?))
    };
    let function = named();
    let in_assembly = |needle| match cause.or(function.map(|function| function.range)) {
        Some(scope) => assembly_with(snapshot, scope, needle),
        None => snapshot
            .items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Other))
            .find_map(|item| assembly_with(snapshot, item.range, needle)),
    };
    let string = needles.into_iter().flatten().find_map(in_assembly);
    let range = string.or(cause).or(function.map(|function| function.name)).or(fallback)?;
    let message = match assembly {
        Some((_, message)) => message,
        None => headline.trim_start_matches("<unknown>:0:0: ").trim_start_matches("<unknown>:0: "),
    };
    Some(Diagnostic::new(Code::LlvmCodegen, range, messages::printable(message)))
}

/// The first string of code or constraints in a range that holds some text.
fn assembly_with(snapshot: &Snapshot, scope: TextRange, needle: &str) -> Option<TextRange> {
    let text = Some(snapshot.slice(scope)).filter(|text| text.contains("asm"))?;
    let tokens: Vec<_> = ll_syntax::tokens(&text).collect();
    let is_culprit = |token: &&Lexeme| {
        token.kind == Kind::String && String::from_utf8_lossy(&unescape(token.text(&text))).contains(needle)
    };
    let starts = (0..tokens.len()).filter(|&at| tokens[at].text(&text) == "asm");
    Some(starts.flat_map(|at| tokens[at..].iter().take(7)).find(is_culprit)?.range() + scope.start())
}
