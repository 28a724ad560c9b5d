//! LLVM's parser stops at its first error. Putting a stand-in in the place of each fault lets it find the next one,
//! and lets the verifier see everything else.

use ll_analysis::{Code, Diagnostic, Function, GlobalKind, LocalKind, PlacedItem, PlacedStatement, Snapshot, Type};
use ll_syntax::{ItemKind, Kind, Name, Namespace, Opcode, Symbol, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::{Draft, structure};
use crate::stand_in;

/// Whether LLVM's parser rejects the fault too, rather than its verifier.
pub fn stops_parser(diagnostic: &Diagnostic) -> bool {
    use Code::*;
    diagnostic.is_error_in_ir()
        && !matches!(diagnostic.code, NotDominated | PhiEntries | PhiPosition | UndefinedSummary)
}

/// What the stand-ins in a draft may have broken. An error that may be theirs is not shown until the fault behind the
/// stand-in is gone, since it may well be on a valid line.
#[derive(Default)]
pub struct Repairs {
    /// A node or a named list is replaced, so messages about metadata may be about the stand-in.
    pub touch_metadata: bool,
    /// The replaced ranges.
    pub ranges: Vec<TextRange>,
    /// The items that are replaced whole, and so have lost their type, attributes or contents.
    items: FxHashSet<Symbol>,
    /// The calls that take a replaced instruction's result or give it an operand. The verifier asks where the
    /// arguments of some calls come from, as that of `llvm.lifetime.start`, and where the results of others go.
    calls: Vec<TextRange>,
}

impl Repairs {
    /// Whether a parse error may be due to a stand-in, or to what a slice leaves out.
    pub fn may_cause(&self, snapshot: &Snapshot, offset: TextSize, message: &str) -> bool {
        const ABOUT_OTHER_LINES: &[&str] = &[
            "defined with type",
            "forward reference",
            "undefined",
            "expected to be numbered",
            "is not a basic block",
            "invalid !dbg",
        ];
        let is_about_other_lines = ABOUT_OTHER_LINES.iter().any(|words| message.contains(words));
        self.is_replaced(offset)
            || (is_about_other_lines && (self.is_in_repaired_item(snapshot, offset) || self.names_replaced_item(snapshot, offset)))
            // The number of a value's uses changes with every stand-in.
            || snapshot.tree_at(offset).statement_at(offset).is_some_and(|node| node.kind() == Kind::UseListOrder)
    }

    /// Whether a message of the verifier may be due to a stand-in.
    pub fn may_explain(&self, snapshot: &Snapshot, diagnostic: &Diagnostic) -> bool {
        /// These rules are about a sequence of instructions, of which one may be missing.
        const ABOUT_A_SEQUENCE: &[&str] = &["musttail", "deoptimize", "onvergence", "preallocated", "gcroot"];
        if self.ranges.is_empty() {
            return false;
        }
        let mut places = diagnostic.related.iter().map(|related| related.range).chain([diagnostic.range]);
        let (offset, message) = (diagnostic.range.start(), &diagnostic.message);
        places.any(|place| self.ranges.iter().chain(&self.calls).any(|range| range.contains_range(place)))
            || self.names_replaced_item(snapshot, offset)
            || (ABOUT_A_SEQUENCE.iter().any(|word| message.contains(word)) && self.is_in_repaired_item(snapshot, offset))
            // This counts the arguments of a call in another function.
            || message.contains("llvm.localrecover")
    }

    pub fn is_replaced(&self, offset: TextSize) -> bool {
        self.ranges.iter().any(|range| range.contains(offset))
    }

    fn is_in_repaired_item(&self, snapshot: &Snapshot, offset: TextSize) -> bool {
        snapshot.item_before(offset).is_some_and(|item| self.ranges.iter().any(|it| item.range.contains_range(*it)))
    }

    /// Whether the statement at an offset names a replaced item, itself or through aliases.
    fn names_replaced_item(&self, snapshot: &Snapshot, offset: TextSize) -> bool {
        if self.items.is_empty() {
            return false;
        }
        let (mut statements, mut seen) = (vec![offset], FxHashSet::default());
        while let Some(offset) = statements.pop() {
            for symbol in symbols_in_statement(snapshot, offset) {
                if self.items.contains(&symbol) {
                    return true;
                }
                let is_alias = |item: &PlacedItem| snapshot.global(item).is_some_and(|it| it.kind == GlobalKind::Alias);
                if let Some(alias) = snapshot.definition(&symbol).filter(is_alias)
                    && seen.insert(symbol)
                {
                    statements.push(alias.range.start());
                }
            }
        }
        false
    }
}

fn symbols_in_statement(snapshot: &Snapshot, offset: TextSize) -> Vec<Symbol> {
    let (tree, mut symbols) = (snapshot.tree_at(offset), Vec::new());
    if let Some(statement) = tree.statement_at(offset) {
        statement.walk(&mut |element| {
            symbols.extend(element.token().and_then(|token| token.symbol()));
            true
        });
    }
    symbols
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
        let rejected = self.patch_at(offset);
        // An own error may lie in what is replaced already, but LLVM has no business failing there.
        if rejected.is_some() && code != Code::LlvmParse {
            return true;
        }
        if code != Code::LlvmParse
            && body.is_some()
            && let Some(Some(patches)) =
                snapshot.with_function(&item, |it| structure::patches(snapshot, it, offset, code))
        {
            for (range, text) in patches {
                repairs.ranges.push(range);
                self.patch(range, text);
            }
            return true;
        }
        // A stand-in has the types of the original, which may be the very fault. The next one does without them.
        let types = if rejected.is_some() { Types::Plain } else { Types::Original };
        let is_progress = |range: TextRange, text: &str| match rejected {
            Some((old_range, old_text)) => range.contains_range(old_range) && (range, text) != (old_range, old_text),
            None => true,
        };
        let statement = body.and_then(|(body, _)| statement(snapshot, &item, body, offset, code, types));
        let (range, text) = if let Some(patch) = statement.filter(|it| is_progress(it.range, &it.text)) {
            repairs.calls.extend(patch.calls);
            (patch.range, patch.text)
        } else if let Some((body, empty)) = body.filter(|(body, _)| !self.is_replaced(*body)) {
            (body, empty.to_owned())
        } else if let Some((range, text)) = self.whole_item(snapshot, &item, code) {
            if let Some(symbol) = snapshot.symbol_of(&item).filter(|it| snapshot.definitions(it).count() == 1) {
                repairs.items.insert(symbol);
            }
            (range, text)
        } else {
            return false;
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
        // The definition is the one worth checking.
        if code == Code::DeclaredAndDefined {
            let declaration =
                snapshot.definitions(&snapshot.symbol_of(item)?).find(|it| it.kind == ItemKind::Declare)?;
            return Some((declaration.range, String::new()));
        }
        if !self.is_replaced(item.range) {
            return Some((item.range, stand_in::item(snapshot, item)?));
        }
        let (plain, (_, rejected)) = (stand_in::plain_item(snapshot, item)?, self.patch_at(item.range.start())?);
        (plain != rejected).then_some((item.range, plain))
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

/// Which types a stand-in has.
#[derive(Clone, Copy)]
enum Types {
    Original,
    /// Those that LLVM cannot reject.
    Plain,
}

struct StatementPatch {
    range: TextRange,
    text: String,
    /// See [`Repairs::calls`].
    calls: Vec<TextRange>,
}

fn statement(
    snapshot: &Snapshot,
    item: &PlacedItem,
    body: TextRange,
    offset: TextSize,
    code: Code,
    types: Types,
) -> Option<StatementPatch> {
    if matches!(code, Code::Misnumbered | Code::DuplicateName | Code::MissingTerminator | Code::NamedVoid)
        || !body.contains(offset)
    {
        return None;
    }
    let tree = snapshot.tree_at(offset);
    let node = tree.statement_at(offset)?;
    if matches!(node.kind(), Kind::DebugRecord | Kind::UseListOrder) {
        return Some(StatementPatch { range: node.range(), text: String::new(), calls: Vec::new() });
    }
    snapshot.with_function(item, |function| {
        let index = function.statements.partition_point(|placed| placed.range().end() <= offset);
        function.statements.get(index).filter(|placed| placed.is_code() && placed.range() == node.range())?;
        // What its uses expect, since a wrong type may be the very fault.
        let type_of = |name: &Name| match (types, function.uses().find(|(_, used)| used.name == *name)) {
            (Types::Original, Some((_, used))) => used.ty.clone(),
            _ => Type::BOOL,
        };
        let text = stand_in::instruction(function, index, type_of)?;
        Some(StatementPatch { range: node.range(), text, calls: adjacent_calls(function, index) })
    })?
}

/// The calls that use a statement's result, and those whose results it uses.
fn adjacent_calls(function: &Function, index: usize) -> Vec<TextRange> {
    let statement = &function.statements[index];
    let definition = |name: &Name| function.resolve(name).filter(|it| it.kind == LocalKind::Result);
    let mut adjacent: Vec<_> =
        statement.uses.iter().filter_map(|it| definition(&it.name)).map(|it| it.statement).collect();
    if let Some(result) = function.locals.iter().find(|it| it.statement == index && it.kind == LocalKind::Result) {
        let uses_result = |user: &usize| function.statements[*user].uses.iter().any(|it| it.name == result.name);
        adjacent.extend((0..function.statements.len()).filter(uses_result));
    }
    let is_call = |placed: &&PlacedStatement| matches!(placed.opcode(), Some(Opcode::Call | Opcode::Invoke));
    adjacent.into_iter().map(|index| &function.statements[index]).filter(is_call).map(|it| it.range()).collect()
}
