//! Turns what LLVM has said of an excerpt into diagnostics on the user's own text.

mod codegen;
mod intrinsics;
mod locate;
mod messages;
mod versions;

use ll_analysis::{Code, Diagnostic, Snapshot};
use ll_syntax::{ItemKind, Namespace, Symbol, TextRange, TextSize};

pub use codegen::codegen_error;
pub use intrinsics::{nearest_intrinsic, unknown_intrinsic};
pub use locate::{Located, Locator};
pub use messages::{Message, messages};
pub use versions::add_version_advice;

use ll_analysis::line_range;

/// Gives the major versions that are installed. Finding them reads the disk, so it is done only for advice.
pub type Installed = fn() -> &'static [u32];

/// LLVM's parse error at an offset of the document.
pub fn parse_error(snapshot: &Snapshot, offset: TextSize, message: &str, installed: Installed) -> Diagnostic {
    let message = messages::printable(message);
    let range = token_near(snapshot, offset);
    versions::explain(snapshot, offset, range, &message, installed).unwrap_or_else(|| {
        let diagnostic =
            Diagnostic::new(Code::LlvmParse, late_error(snapshot, range, &message).unwrap_or(range), message);
        versions::with_producer(snapshot, diagnostic, installed)
    })
}

/// The token at an offset, or the last one before the end of the text.
fn token_near(snapshot: &Snapshot, offset: TextSize) -> TextRange {
    let last_end = snapshot.item_before(offset).map_or(snapshot.end(), |item| item.range.end());
    let offset = if offset < snapshot.end() { offset } else { last_end.checked_sub(1.into()).unwrap_or_default() };
    let tree = snapshot.tree_at(offset);
    tree.root().descend(offset).map_or(TextRange::empty(offset), |(_, token)| token.range())
}

/// LLVM reports some faults at the token after them, which may start the next statement or item.
fn late_error(snapshot: &Snapshot, token: TextRange, message: &str) -> Option<TextRange> {
    const ABOUT_A_START: &[&str] = &[
        "redefinition",
        "expected top-level",
        "expected instruction",
        "numbered",
        "multiple definition",
        "forward ref",
        "recursive",
        "cannot have a name",
        "debug record",
        "llvm.dbg",
        "already used",
    ];
    const ABOUT_AN_END: &[&str] = &["expected", "invalid", "missing", "alignment", "huge", "unknown", "uselistorder"];
    let tree = snapshot.tree_at(token.start());
    let starts_statement = tree.statement_at(token.start()).is_none_or(|node| node.range().start() == token.start());
    let starts_item = snapshot.item_at(token.start()).is_none_or(|item| item.range.start() == token.start());
    // Many errors about an item as a whole are reported at its name, and few about an instruction are.
    let is_late = !starts_item || ABOUT_AN_END.iter().any(|start| message.starts_with(start));
    if !starts_statement || !is_late || ABOUT_A_START.iter().any(|words| message.contains(words)) {
        return None;
    }
    let item = snapshot.item_before(token.start().checked_sub(1.into())?)?;
    let text = snapshot.slice(TextRange::new(item.range.start(), token.start()));
    Some(ll_syntax::tokens(&text).last()?.range() + item.range.start())
}

/// Where to report what belongs to the module as a whole.
pub fn module_start(snapshot: &Snapshot) -> TextRange {
    let first = snapshot.items_where(|_| true).next().map_or(snapshot.range().start(), |item| item.range.start());
    TextRange::new(first, line_range(snapshot.text(), first).end().max(first))
}

pub fn lacks_debug_version(snapshot: &Snapshot) -> Diagnostic {
    let list = |name| snapshot.definition(&Symbol::named(Namespace::Metadata, name)).map(|item| item.name);
    let is_debug_info = |item: &_| snapshot.node_of(item).is_some_and(|node| node.class.is_some());
    let first_node = || snapshot.items_where(|kind| kind == ItemKind::Metadata).find(is_debug_info);
    let flag = snapshot.module_flag("Debug Info Version").map(|flag| flag.range);
    let range = flag.or_else(|| list("llvm.dbg.cu")).or_else(|| Some(first_node()?.name));
    let message = "LLVM will drop the debug info, since the module does not have the current \"Debug Info Version\"";
    Diagnostic::new(Code::BrokenDebugInfo, range.unwrap_or_else(|| module_start(snapshot)), message)
        .note("`!llvm.module.flags` must list a node `!{i32 2, !\"Debug Info Version\", i32 3}`")
}

/// Whether one of our own errors already tells of the fault that LLVM's verifier has found.
pub fn is_already_reported(snapshot: &Snapshot, found: &Diagnostic, own: &[Diagnostic]) -> bool {
    const FLOW_FAULTS: &[&str] = &[
        "PHI nodes not grouped",
        "PHINode should",
        "PHI node entries",
        "Instruction does not dominate",
        "Only PHI nodes",
    ];
    let offset = found.range.start();
    let tree = snapshot.tree_at(offset);
    // We report one stray instruction where LLVM reports each phi after it.
    let scope = match FLOW_FAULTS.iter().any(|start| found.message.starts_with(start)) {
        true => snapshot.item_at(offset).map(|item| item.range),
        false => tree.statement_at(offset).map(|node| node.range()),
    };
    scope.is_some_and(|scope| own.iter().any(|own| own.is_error() && scope.contains_range(own.range)))
}

pub fn is_in_summary(snapshot: &Snapshot, offset: TextSize) -> bool {
    snapshot.item_at(offset).is_some_and(|item| item.kind == ItemKind::Summary)
}
