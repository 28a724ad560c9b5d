//! Errors from code generation, which have no position in the module.

use ll_analysis::{Code, Diagnostic, Snapshot};
use ll_syntax::{ItemKind, Kind, Namespace, Symbol};

use super::{messages, module_start};

/// An error from code generation, on the inline assembly or the function that it mentions.
pub fn codegen_error(snapshot: &Snapshot, report: &str) -> Diagnostic {
    let mut lines = report.lines();
    let headline = lines.next().unwrap_or_default();
    let message =
        headline.strip_prefix("<inline asm>").and_then(|rest| rest.split_once(' ')).map_or(headline, |(_, rest)| rest);
    let assembly =
        lines.next().and_then(|line| line.split_whitespace().next()).filter(|_| headline.starts_with("<inline asm>"));
    let needle = assembly.or_else(|| headline.split('\'').nth(1));
    let in_assembly = |item: ll_analysis::PlacedItem| {
        let text = snapshot.slice(item.range);
        let tokens: Vec<_> = ll_syntax::tokens(&text).collect();
        let is_culprit = |token: &&ll_syntax::Lexeme| {
            token.kind == Kind::String && needle.is_some_and(|it| token.text(&text).contains(it))
        };
        let mut strings = tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.text(&text) == "asm")
            .flat_map(|(at, _)| tokens[at..].iter().take(7));
        Some(strings.find(is_culprit)?.range() + item.range.start())
    };
    let in_function = || {
        let name = headline.split_once("in function ")?.1.split_whitespace().next()?;
        Some(snapshot.definition(&Symbol::named(Namespace::Global, name))?.name)
    };
    let holders = snapshot.items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Other));
    let range =
        in_function().or_else(|| holders.into_iter().find_map(in_assembly)).unwrap_or_else(|| module_start(snapshot));
    Diagnostic::new(Code::LlvmCodegen, range, messages::printable(message))
}
