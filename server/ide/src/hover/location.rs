//! A `!DILocation` as file, line and column.

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{Kind, Token, ast};

/// Scopes nest only so deep, but may form a cycle.
const MAX_SCOPES: usize = 64;

pub(super) fn source_position(snapshot: &Snapshot, location: &PlacedItem) -> Option<String> {
    let number =
        |name| field(snapshot, location, name, |value| (value.kind() == Kind::Int).then(|| value.text().to_owned()));
    let node = |item: &PlacedItem, name| field(snapshot, item, name, |value| snapshot.definition(&value.symbol()?));
    let line = number("line").filter(|_| {
        with_node(snapshot, location, |it| it.class().map(|it| it.text() == "!DILocation")) == Some(true)
    })?;
    let scopes = std::iter::successors(node(location, "scope"), |scope| node(scope, "scope"));
    let file = scopes.take(MAX_SCOPES).find_map(|scope| node(&scope, "file"))?;
    let name = field(snapshot, &file, "filename", |value| Some(format!("{:.300}", value.unquoted())))?;
    Some(number("column").map_or(format!("{name}:{line}"), |column| format!("{name}:{line}:{column}")))
}

fn with_node<T>(
    snapshot: &Snapshot,
    item: &PlacedItem,
    read: impl FnOnce(ast::MetadataNode) -> Option<T>,
) -> Option<T> {
    // Parsing one item is much quicker than parsing its chunk.
    let tree = ll_syntax::parse(&snapshot.slice(item.range));
    read(tree.root().nodes().next()?.nodes().find_map(ast::MetadataNode::cast)?)
}

fn field<T>(snapshot: &Snapshot, item: &PlacedItem, name: &str, read: impl FnOnce(Token) -> Option<T>) -> Option<T> {
    with_node(snapshot, item, |node| read(node.fields().find(|(field, _)| field.text() == name)?.1.token()?))
}
