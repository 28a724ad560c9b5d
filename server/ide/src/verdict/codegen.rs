//! Errors from code generation, which have no position in the module.

use ll_analysis::{Code, Diagnostic, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Lexeme, Namespace, Symbol, TextRange, unescape};

use super::{messages, module_start};

/// An error from code generation, on the inline assembly or the function that it mentions. `function` is the one that
/// was compiled, if it was not the whole module.
pub fn codegen_error(snapshot: &Snapshot, report: &str, function: Option<&PlacedItem>) -> Diagnostic {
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
    let function = named().or(function.copied());
    let in_assembly = |needle| {
        let anywhere = || snapshot.items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Other));
        match &function {
            Some(function) => assembly_with(snapshot, function, needle),
            None => anywhere().find_map(|item| assembly_with(snapshot, &item, needle)),
        }
    };
    let range = needles.into_iter().flatten().find_map(in_assembly).or(function.map(|function| function.name));
    let message = messages::printable(assembly.map_or(headline, |(_, message)| message));
    Diagnostic::new(Code::LlvmCodegen, range.unwrap_or_else(|| module_start(snapshot)), message)
}

/// The first string of code or constraints in an item that holds some text.
fn assembly_with(snapshot: &Snapshot, item: &PlacedItem, needle: &str) -> Option<TextRange> {
    let text = Some(snapshot.slice(item.range)).filter(|text| text.contains("asm"))?;
    let tokens: Vec<_> = ll_syntax::tokens(&text).collect();
    let is_culprit = |token: &&Lexeme| {
        token.kind == Kind::String && String::from_utf8_lossy(&unescape(token.text(&text))).contains(needle)
    };
    let starts = (0..tokens.len()).filter(|&at| tokens[at].text(&text) == "asm");
    Some(starts.flat_map(|at| tokens[at..].iter().take(7)).find(is_culprit)?.range() + item.range.start())
}
