//! Makes a fragment a module: it drops what refers to missing metadata and attribute groups, and adds the rest.

mod additions;
mod guessed_types;

use ll_analysis::{Edit, References, Snapshot, line_range};
use ll_syntax::{ItemKind, Kind, Namespace, Node, Symbol, TextSize, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use self::additions::Additions;
use crate::subset::removal;

pub struct Completed {
    pub edits: Vec<Edit>,
    /// The types whose fields are made up, so that sizes and offsets may be wrong.
    pub guessed_types: Vec<Symbol>,
    /// Nodes that the text defines are removed, since they lead to missing ones.
    pub removes_nodes: bool,
}

pub fn complete(module: &Snapshot) -> Completed {
    let missing = module.undefined_symbols();
    let mut dropper = Dropper::new(module, &missing);
    for &chunk in module.chunks() {
        module.stop_if_stale();
        dropper.visit(module.tree(chunk).root());
    }
    let Dropper { mut edits, debug_edits, has_lost_debug_info, removes_nodes, .. } = dropper;
    // Debug info holds only as a whole.
    if has_lost_debug_info {
        edits.extend(debug_edits);
    }
    let Additions { before, after, guessed_types } = Additions::new(module, &missing);
    if !before.is_empty() {
        edits.push(Edit::insert(start_of_definitions(module), before));
    }
    if !after.is_empty() {
        let last = module.items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Declare)).last();
        let end = last.map_or(module.end(), |last| line_range(module.text(), last.range.end()).end());
        edits.push(Edit::insert(end, after));
    }
    Completed { edits, guessed_types, removes_nodes }
}

/// After the directives, and before the comments that lead up to the first definition.
fn start_of_definitions(module: &Snapshot) -> TextSize {
    let first = module.items_where(|kind| !matches!(kind, ItemKind::Target | ItemKind::Other)).next();
    let mut start = first.map_or(module.end(), |item| item.range.start());
    while start > module.range().start() && line_range(module.text(), start).start() == start {
        let above = line_range(
            module.text(),
            TextSize::new(module.text().line_to_byte(module.text().byte_to_line(start.into()) - 1) as u32),
        );
        if above.start() < module.range().start() || !module.slice(above).starts_with(';') {
            break;
        }
        start = above.start();
    }
    start
}

struct Dropper<'a> {
    module: &'a Snapshot,
    /// The missing groups and nodes, and the nodes that lead to those.
    lost: FxHashSet<Symbol>,
    edits: Vec<Edit>,
    debug_edits: Vec<Edit>,
    has_lost_debug_info: bool,
    removes_nodes: bool,
}

impl<'a> Dropper<'a> {
    fn new(module: &'a Snapshot, missing: &FxHashSet<Symbol>) -> Self {
        let is_dropped = |it: &&Symbol| matches!(it.namespace, Namespace::Metadata | Namespace::AttributeGroup);
        let mut lost: FxHashSet<_> = missing.iter().filter(is_dropped).cloned().collect();
        let mut pending: Vec<_> = lost.iter().filter(|it| it.namespace == Namespace::Metadata).cloned().collect();
        let mut users = FxHashMap::<Symbol, Vec<Symbol>>::default();
        if !pending.is_empty() {
            for node in module.items_where(|kind| kind == ItemKind::Metadata) {
                module.stop_if_stale();
                for used in module.references_of(&node).all {
                    users.entry(used.symbol).or_default().extend(module.symbol_of(&node));
                }
            }
        }
        while let Some(node) = pending.pop() {
            pending.extend(users.remove(&node).into_iter().flatten().filter(|user| lost.insert(user.clone())));
        }
        Dropper {
            module,
            lost,
            edits: Vec::new(),
            debug_edits: Vec::new(),
            has_lost_debug_info: false,
            removes_nodes: false,
        }
    }

    fn is_lost(&self, node: Node) -> bool {
        References::of(node).all.iter().any(|it| self.lost.contains(&it.symbol))
    }

    fn visit(&mut self, parent: Node) {
        for node in parent.nodes().filter(|node| !node.is_broken()) {
            let without = || Edit::Replace(removal(self.module, node.range()).range, String::new());
            match node.kind() {
                Kind::MetadataDef if self.is_lost(node) => {
                    self.edits.push(Edit::Delete(node.range()));
                    self.removes_nodes = true;
                }
                _ if node.is_debug_statement() => self.drop_with_debug_info(node, Edit::Delete(node.range())),
                Kind::Attachment if ast::Attachment(node).is_debug_info() => self.drop_with_debug_info(node, without()),
                Kind::Attachment | Kind::Attribute if self.is_lost(node) => self.edits.push(without()),
                // Such as `llvm.experimental.noalias.scope.decl`, which says nothing without its node.
                Kind::Instruction
                    if node.defined_name().is_none() && node.node(Kind::ArgList).is_some_and(|it| self.is_lost(it)) =>
                {
                    self.edits.push(Edit::Delete(node.range()));
                }
                Kind::Function | Kind::Body | Kind::Header | Kind::Instruction | Kind::GlobalDef => self.visit(node),
                _ => {}
            }
        }
    }

    fn drop_with_debug_info(&mut self, node: Node, edit: Edit) {
        self.has_lost_debug_info = self.has_lost_debug_info || self.is_lost(node);
        self.debug_edits.push(edit);
    }
}
