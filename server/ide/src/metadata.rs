//! Metadata nodes as plain data, read one item at a time, which is much quicker than parsing a chunk.

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{Element, Kind, Name, Namespace, Symbol, ast, unescape};

/// Only the start of a longer node is read.
const MAX_NODE_BYTES: u32 = 16 << 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Reference(u32),
    Inline(Node),
    String(String),
    /// A number, an enumerator, or the value of a typed constant.
    Word(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    /// Such as `DILocation`; empty for a tuple.
    pub class: String,
    /// Each with its field's name, if it has one.
    pub entries: Vec<(String, Value)>,
}

impl Value {
    pub fn of(element: Element) -> Option<Value> {
        let decode =
            |token: ll_syntax::Token| Value::String(String::from_utf8_lossy(&unescape(token.unquoted())).into_owned());
        Some(match (element, element.kind()) {
            (Element::Token(token), Kind::MetadataId) => {
                if let Name::Number(number) = token.name() {
                    Value::Reference(number)
                } else {
                    return None;
                }
            }
            (Element::Token(token), Kind::String) => decode(token),
            (
                Element::Token(token),
                Kind::Int | Kind::Float | Kind::Word | Kind::ConstantKeyword | Kind::Global | Kind::Local,
            ) => Value::Word(token.text().to_owned()),
            (Element::Node(node), Kind::MetadataString) => decode(node.token(Kind::String)?),
            (Element::Node(node), Kind::Operand) => Value::Word(ast::Operand(node).value()?.to_string()),
            (Element::Node(node), Kind::MetadataTuple | Kind::MetadataNode) => {
                let entry = |child: Element| match child.node().filter(|child| child.kind() == Kind::Field) {
                    Some(field) => {
                        Some((field.token(Kind::FieldName)?.text().to_owned(), Value::of(field.last_child()?)?))
                    }
                    None => Some((String::new(), Value::of(child)?)),
                };
                let class = node.token(Kind::MetadataClass).map_or("", |class| &class.text()[1..]).to_owned();
                Value::Inline(Node { class, entries: node.children().filter_map(entry).collect() })
            }
            _ => return None,
        })
    }

    pub fn node(&self, snapshot: &Snapshot) -> Option<Node> {
        match self {
            Value::Inline(node) => Some(node.clone()),
            Value::Reference(number) => Node::of(snapshot, &definition(snapshot, *number)?),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::String(text) | Value::Word(text) = self { Some(text) } else { None }
    }
}

pub(crate) fn definition(snapshot: &Snapshot, number: u32) -> Option<PlacedItem> {
    snapshot.definition(&Symbol::new(Namespace::Metadata, Name::Number(number)))
}

/// The node of an attachment such as `!dbg` on an instruction or a header.
pub(crate) fn attached(owner: ll_syntax::Node, kind: &str) -> Option<Value> {
    Value::of(owner.attachments().find(|it| it.name().is_some_and(|name| &name.text()[1..] == kind))?.last_child()?)
}

impl Node {
    pub fn of(snapshot: &Snapshot, item: &PlacedItem) -> Option<Node> {
        let tree = ll_syntax::parse(&crate::text::start_of(snapshot, item.range, MAX_NODE_BYTES));
        let node = tree.root().nodes().next()?.nodes().find_map(|node| Value::of(Element::Node(node)))?;
        if let Value::Inline(node) = node { Some(node) } else { None }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.entries.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.field(name)?.text()
    }

    pub fn child(&self, snapshot: &Snapshot, name: &str) -> Option<Node> {
        self.field(name)?.node(snapshot)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn at(&self, index: usize) -> Option<&Value> {
        self.values().nth(index)
    }
}
