//! LLVM's parser stops at its first error. Putting a stand-in in the place of each fault lets it find the next one,
//! and lets the verifier see everything else.

use ll_analysis::{Code, Diagnostic, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Kind, Name, Namespace, Symbol, TextRange, TextSize};

use super::{Draft, stand_in};
use crate::cursor::statement_at;

/// Whether LLVM's parser rejects the fault too, rather than its verifier.
pub fn stops_parser(diagnostic: &Diagnostic) -> bool {
    use Code::*;
    diagnostic.is_error() && !matches!(diagnostic.code, NotDominated | PhiEntries | PhiPosition | UndefinedSummary)
}

/// What the stand-ins in a draft may have broken.
#[derive(Default)]
pub struct Repairs {
    /// A node or a named list is replaced, so messages about metadata may be about the stand-in.
    pub touch_metadata: bool,
    /// The replaced ranges.
    pub ranges: Vec<TextRange>,
}

impl Repairs {
    /// Whether a parse error may be due to a stand-in, or to what a slice leaves out.
    pub fn may_cause(&self, snapshot: &Snapshot, offset: TextSize, message: &str) -> bool {
        const ABOUT_OTHER_LINES: &[&str] = &[
            "defined with type",
            "forward referenced",
            "undefined",
            "expected to be numbered",
            "is not a basic block",
        ];
        let item = snapshot.item_before(offset).map_or(TextRange::empty(offset), |item| item.range);
        let is_in_repaired_item = self.ranges.iter().any(|range| item.contains_range(*range));
        self.ranges.iter().any(|range| range.contains(offset))
            || (is_in_repaired_item && ABOUT_OTHER_LINES.iter().any(|words| message.contains(words)))
            // The number of a value's uses changes with every stand-in.
            || statement_at(&snapshot.tree_at(offset), offset).is_some_and(|node| node.kind() == Kind::UseListOrder)
    }

    /// Whether a message of the verifier is about a stand-in.
    pub fn may_explain(&self, diagnostic: &Diagnostic) -> bool {
        let mut places = diagnostic.related.iter().map(|related| related.range).chain([diagnostic.range]);
        places.any(|place| self.ranges.iter().any(|range| range.contains_range(place)))
    }
}

impl Draft {
    pub fn includes(&self, offset: TextSize) -> bool {
        let next = self.ranges.partition_point(|range| range.end() < offset);
        self.ranges.get(next).is_some_and(|range| range.start() <= offset)
    }

    /// Replaces the least that hides a fault at `offset`. Returns false if nothing can.
    pub fn repair(&mut self, snapshot: &Snapshot, offset: TextSize, code: Code, repairs: &mut Repairs) -> bool {
        let Some(item) = snapshot.item_before(offset) else { return false };
        let body = stand_in::body(snapshot, &item).filter(|(body, _)| offset >= body.start());
        let is_in_stand_in = self.is_patched(offset);
        // An own error may lie in what is replaced already, but LLVM has no business failing there.
        if is_in_stand_in && code != Code::LlvmParse {
            return true;
        }
        let (range, text) = match body {
            Some((body, _)) if !is_in_stand_in && let Some(patch) = statement(snapshot, &item, body, offset, code) => {
                patch
            }
            Some((body, empty)) if !self.is_replaced(body) => (body, empty.to_owned()),
            _ => match self.whole_item(snapshot, &item, code) {
                Some(patch) => patch,
                None => return false,
            },
        };
        if item.kind == ItemKind::Define && range.end() == item.range.end() {
            self.hide_block_addresses(snapshot, |function| *function == item);
        }
        repairs.touch_metadata |= item.kind == ItemKind::Metadata;
        repairs.ranges.push(range);
        self.patch(range, text);
        true
    }

    fn whole_item(&self, snapshot: &Snapshot, item: &PlacedItem, code: Code) -> Option<(TextRange, String)> {
        let mut item = *item;
        // The definition is the one worth checking.
        if code == Code::DeclaredAndDefined {
            item = snapshot.definitions(&snapshot.symbol_of(&item)?).find(|it| it.kind == ItemKind::Declare)?;
            return Some((item.range, String::new()));
        }
        let is_replaced = self.is_replaced(item.range);
        Some((item.range, stand_in::item(snapshot, &item).filter(|_| !is_replaced)?))
    }

    /// A function without its body has no blocks to name.
    pub(super) fn hide_block_addresses(&mut self, snapshot: &Snapshot, is_emptied: impl Fn(&PlacedItem) -> bool) {
        // A slice has only its own function's, which nothing is left to use.
        if self.ranges.len() > 1 {
            return;
        }
        for address in snapshot.block_addresses() {
            let function = snapshot.definition(&Symbol::new(Namespace::Global, address.function));
            if function.is_some_and(|function| is_emptied(&function)) && !self.is_patched(address.range.start()) {
                self.patch(address.range, "undef");
            }
        }
    }
}

fn statement(
    snapshot: &Snapshot,
    item: &PlacedItem,
    body: TextRange,
    offset: TextSize,
    code: Code,
) -> Option<(TextRange, String)> {
    if matches!(code, Code::Misnumbered | Code::DuplicateName | Code::MissingTerminator | Code::NamedVoid)
        || !body.contains(offset)
    {
        return None;
    }
    let tree = snapshot.tree_at(offset);
    let node = statement_at(&tree, offset)?;
    if matches!(node.kind(), Kind::DebugRecord | Kind::UseListOrder) {
        return Some((node.range(), String::new()));
    }
    snapshot.with_function(item, |function| {
        let index = function.statements.partition_point(|placed| placed.range().end() <= offset);
        function.statements.get(index).filter(|placed| placed.is_code() && placed.range() == node.range())?;
        // What its uses expect, since a wrong type may be the very fault.
        let expected =
            |name: &Name| function.uses().find(|(_, used)| used.name == *name).map(|(_, used)| used.ty.clone());
        Some((node.range(), stand_in::instruction(function, index, |name| expected(name).unwrap_or(Type::BOOL))?))
    })?
}
