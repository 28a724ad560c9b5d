//! From the IR to its source, and back.

use ll_syntax::{ItemKind, Kind, Name, Node, TextRange, ast};
use rustc_hash::FxHashSet;

use super::{DebugKind, DebugNode, SourceFile};
use crate::db::Chunk;
use crate::metadata::{Metadata, MetadataNode};
use crate::snapshot::Snapshot;

/// Chains of scopes and inlined calls are short, but may form a cycle.
const MAX_CHAIN: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: SourceFile,
    /// Both start at 1. Zero means unknown.
    pub line: u32,
    pub column: u32,
    pub function: Option<String>,
}

/// `a.c:2:7`
impl std::fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.file.name.rsplit(['/', '\\']).next().unwrap_or_default())?;
        [self.line, self.column].iter().take_while(|&&number| number > 0).try_for_each(|number| write!(f, ":{number}"))
    }
}

impl DebugNode {
    pub fn line_and_column(&self) -> Option<(u32, u32)> {
        match self.kind {
            DebugKind::Location { column, .. } => Some((self.line.unwrap_or(0), column)),
            DebugKind::Other { column } => Some((self.line?, column)),
            _ => Some((self.line?, 0)),
        }
    }
}

impl Metadata {
    /// The debug location of an instruction, a record, a function or a global; or the node that an item defines.
    pub fn location_of(statement: Node) -> Option<Metadata> {
        match statement.kind() {
            Kind::DebugRecord => statement.children().filter_map(Metadata::of).last(),
            Kind::MetadataDef => Some(Metadata::Inline(MetadataNode::defined_by(statement)?.0.into())),
            _ => Metadata::attached(statement, "dbg"),
        }
    }
}

impl Snapshot {
    /// A node, and then each scope around it.
    pub fn scopes_from(&self, node: &DebugNode) -> impl Iterator<Item = DebugNode> {
        std::iter::successors(Some(node.clone()), |inner| self.debug_node(inner.scope.as_ref()?)).take(MAX_CHAIN)
    }

    /// Of a location, or of anything else that has a line: a function, a variable, a type.
    pub fn source_position(&self, node: &DebugNode) -> Option<SourcePosition> {
        let (line, column) = node.line_and_column()?;
        let (mut file, mut function) = (None, None);
        for scope in self.scopes_from(node) {
            if file.is_none()
                && let Some(DebugKind::File(own)) = scope.file.and_then(|it| Some(self.debug_node(&it)?.kind))
            {
                file = Some(own);
            }
            if let DebugKind::Subprogram { .. } = scope.kind {
                function = scope.name;
                break;
            }
        }
        Some(SourcePosition { file: file?, line, column, function })
    }

    /// A location's own position, then that of each call that it is inlined into.
    pub fn inlined_positions(&self, location: &DebugNode) -> Vec<SourcePosition> {
        let caller = |inner: &DebugNode| match &inner.kind {
            DebugKind::Location { inlined_at, .. } => self.debug_node(inlined_at.as_ref()?),
            _ => None,
        };
        let locations = std::iter::successors(Some(location.clone()), caller).take(MAX_CHAIN);
        locations.map_while(|location| self.source_position(&location)).collect()
    }

    /// The instructions of a chunk that have a debug location.
    pub fn located_instructions(&self, chunk: Chunk) -> Vec<(TextRange, Metadata)> {
        let tree = self.tree(chunk);
        let statements = tree.root().nodes().filter_map(ast::Function::cast).flat_map(ast::Function::statements);
        statements.filter_map(|it| Some((it.range(), Metadata::attached(it, "dbg")?))).collect()
    }

    /// The instructions that come from a line of a file that `is_wanted`.
    pub fn instructions_from(&self, line: u32, is_wanted: impl Fn(&SourceFile) -> bool) -> Vec<TextRange> {
        let is_there = |location: &Metadata| {
            let node = self.debug_node(location).filter(|node| matches!(node.kind, DebugKind::Location { .. }));
            let position = node.and_then(|node| self.source_position(&node));
            position.is_some_and(|position| position.line == line && is_wanted(&position.file))
        };
        let (mut numbered, mut chunks) = (Vec::new(), FxHashSet::default());
        for offset in self.field_candidates("line", line) {
            let Some(item) = self.item_at(offset) else { continue };
            match self.symbol_of(&item).map(|symbol| symbol.name) {
                Some(Name::Number(number)) if item.kind == ItemKind::Metadata => {
                    if is_there(&Metadata::Numbered(number)) {
                        numbered.push(number);
                    }
                }
                _ => chunks.extend(self.chunks_in(TextRange::empty(offset))),
            }
        }
        numbered.sort_unstable();
        chunks.extend(self.chunks_using(&numbered));
        let mut found = Vec::new();
        for (instruction, location) in chunks.into_iter().flat_map(|chunk| self.located_instructions(chunk)) {
            let is_from_there = match location {
                Metadata::Numbered(number) => numbered.binary_search(&number).is_ok(),
                _ => is_there(&location),
            };
            if is_from_there {
                found.push(instruction);
            }
        }
        found.sort_by_key(|range| range.start());
        found
    }
}
