//! Metadata as plain data. A node reads the same whether it is numbered or written in place.

mod search;

use std::sync::Arc;

use ll_syntax::{Element, ItemKind, Keyword, Kind, Name, Namespace, Node, Symbol, TextRange, TextSize, ast, unescape};
use smol_str::SmolStr;

use crate::db::{Chunk, Db};
use crate::snapshot::{PlacedItem, Snapshot};

/// A lookup reads only the start of a longer node, so that its time does not depend on the node.
const MAX_NODE_BYTES: u32 = 16 << 10;

/// An operand of a node, or what an attachment or a debug record names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    /// `!7`
    Numbered(u32),
    /// `!{…}` or `!DIExpression()`, written in place.
    Inline(Arc<MetadataNode>),
    /// Without its escapes.
    String(Box<[u8]>),
    Null,
    /// A field's number, enumerator or flags, such as `DIFlagPublic | DIFlagVirtual`.
    Word(SmolStr),
    /// `i32 7`, as written.
    Value {
        ty: SmolStr,
        value: SmolStr,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MetadataNode {
    /// Such as `DILocation`. A tuple has none.
    pub class: Option<SmolStr>,
    pub is_distinct: bool,
    /// Each with its field's name, which is empty in a tuple.
    pub operands: Vec<(SmolStr, Metadata)>,
}

/// Where some metadata is written. It is apart from the node, so that a node that has only moved compares equal.
pub struct MetadataSource {
    /// Without the name of its field.
    pub range: TextRange,
    /// For a node that is written here, one for each operand.
    pub operands: Vec<MetadataSource>,
}

/// An entry of `!llvm.module.flags`.
pub struct ModuleFlag<'a> {
    /// The number of the rule by which modules are linked.
    pub behaviour: u32,
    pub name: &'a str,
    pub value: &'a Metadata,
}

impl Metadata {
    /// There is none for punctuation, or for text that did not parse.
    pub fn of(element: Element) -> Option<Metadata> {
        let node = match element {
            Element::Node(node) => node,
            Element::Token(token) => {
                return match token.kind() {
                    Kind::MetadataId if let Name::Number(number) = token.name() => Some(Metadata::Numbered(number)),
                    Kind::String => Some(Metadata::String(unescape(token.unquoted()).into())),
                    Kind::ConstantKeyword => Some(Metadata::Null),
                    Kind::Int | Kind::Word => Some(Metadata::Word(token.text().into())),
                    _ => None,
                };
            }
        };
        match node.kind() {
            Kind::MetadataString => Metadata::of(Element::Token(node.token(Kind::String)?)),
            Kind::MetadataTuple | Kind::MetadataNode => Some(Metadata::Inline(Arc::new(MetadataNode::of(node).0))),
            Kind::Operand => match ast::Operand(node).parts() {
                (Some(ty), Some(value)) if ty.0.token().is_some_and(|it| it.text() == Keyword::Metadata.text()) => {
                    Metadata::of(value)
                }
                (ty, value) => Some(Metadata::Value { ty: text_of(ty?.0), value: text_of(value?) }),
            },
            _ => None,
        }
    }

    /// The node of an attachment such as `!dbg` on an instruction, a header or a variable.
    pub fn attached(owner: Node, kind: &str) -> Option<Metadata> {
        let attachment = owner.attachments().find(|it| it.name().is_some_and(|name| &name.text()[1..] == kind))?;
        Metadata::of(attachment.last_child()?)
    }

    /// The contents of a string that is UTF-8.
    pub fn string(&self) -> Option<&str> {
        if let Metadata::String(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    /// A word, or a value without its type.
    pub fn word(&self) -> Option<&str> {
        if let Metadata::Word(word) | Metadata::Value { value: word, .. } = self { Some(word) } else { None }
    }

    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        self.word()?.parse().ok()
    }
}

fn text_of(element: Element) -> SmolStr {
    element.token().map_or_else(|| element.to_string().into(), |token| token.text().into())
}

impl MetadataNode {
    /// `syntax` is a tuple or a specialised node.
    fn of(syntax: Node) -> (MetadataNode, MetadataSource) {
        let class = syntax.token(Kind::MetadataClass).map(|class| class.text()[1..].into());
        let mut node = MetadataNode { class, is_distinct: false, operands: Vec::new() };
        let mut source = MetadataSource::at(syntax.range());
        for child in syntax.children() {
            let (name, value) = match child {
                Element::Node(field) if field.kind() == Kind::Field => {
                    (field.token(Kind::FieldName).map_or("", |name| name.text()), value_of_field(field))
                }
                _ => ("", with_source(child)),
            };
            if let Some((value, place)) = value {
                node.operands.push((name.into(), value));
                source.operands.push(place);
            }
        }
        (node, source)
    }

    /// `definition` is `!0 = …` or `!name = …`.
    pub fn defined_by(definition: Node) -> Option<(MetadataNode, MetadataSource)> {
        let syntax = definition.node(Kind::MetadataTuple).or_else(|| definition.node(Kind::MetadataNode))?;
        let (node, source) = MetadataNode::of(syntax);
        Some((MetadataNode { is_distinct: definition.has_keyword(Keyword::Distinct), ..node }, source))
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Metadata> {
        self.operands.iter().map(|(_, value)| value)
    }

    pub fn at(&self, index: usize) -> Option<&Metadata> {
        Some(&self.operands.get(index)?.1)
    }

    /// The numbered nodes that it names, in its inline nodes too.
    pub fn numbered_operands(&self) -> Vec<u32> {
        let mut numbers = Vec::new();
        for value in self.values() {
            match value {
                Metadata::Numbered(number) => numbers.push(*number),
                Metadata::Inline(node) => numbers.extend(node.numbered_operands()),
                _ => {}
            }
        }
        numbers
    }

    /// A field that is `null` counts as left out.
    pub fn field(&self, name: &str) -> Option<&Metadata> {
        let (_, value) = self.operands.iter().find(|(field, _)| field == name)?;
        (*value != Metadata::Null).then_some(value)
    }

    pub fn as_module_flag(&self) -> Option<ModuleFlag<'_>> {
        let [(_, behaviour), (_, name), (_, value)] = &self.operands[..] else { return None };
        Some(ModuleFlag { behaviour: behaviour.number()?, name: name.string()?, value })
    }

    /// The weights of a `!prof` node, one for each successor or choice.
    pub fn branch_weights(&self) -> Option<Vec<u32>> {
        if self.at(0)?.string()? != "branch_weights" {
            return None;
        }
        // Weights are unsigned, and are printed as signed.
        let weights = self.values().filter(|it| it.word().is_some());
        weights.map(|weight| Some(weight.number::<i64>()? as u32)).collect()
    }
}

impl MetadataSource {
    fn at(range: TextRange) -> MetadataSource {
        MetadataSource { range, operands: Vec::new() }
    }
}

fn with_source(element: Element) -> Option<(Metadata, MetadataSource)> {
    if let Some(syntax) = element.node().filter(|it| matches!(it.kind(), Kind::MetadataTuple | Kind::MetadataNode)) {
        let (node, source) = MetadataNode::of(syntax);
        return Some((Metadata::Inline(Arc::new(node)), source));
    }
    Some((Metadata::of(element)?, MetadataSource::at(element.range())))
}

fn value_of_field(field: Node) -> Option<(Metadata, MetadataSource)> {
    if field.token(Kind::Bar).is_none() {
        return with_source(field.last_child()?);
    }
    let flags: Vec<_> = field.tokens().filter(|token| matches!(token.kind(), Kind::Word | Kind::Int)).collect();
    let range = flags.first()?.range().cover(flags.last()?.range());
    let words: Vec<_> = flags.iter().map(|flag| flag.text()).collect();
    Some((Metadata::Word(words.join(" | ").into()), MetadataSource::at(range)))
}

/// Parsing one item is much quicker than parsing its chunk, and many locations lead to the same few scopes.
#[salsa::tracked(returns(clone), lru = 4096)]
fn node_of_item(db: &dyn Db, chunk: Chunk, item: u32) -> Option<Arc<MetadataNode>> {
    let contents = chunk.contents(db);
    let range = contents.items.get(item as usize)?.range;
    let end = range.start() + range.len().min(TextSize::new(MAX_NODE_BYTES));
    let end = contents.text.char_to_byte(contents.text.byte_to_char(end.into()));
    let tree = ll_syntax::parse(&String::from(contents.text.byte_slice(usize::from(range.start())..end)));
    Some(Arc::new(MetadataNode::defined_by(tree.root().nodes().next()?)?.0))
}

impl Snapshot {
    pub fn metadata_definition(&self, number: u32) -> Option<PlacedItem> {
        self.definition(&Symbol::new(Namespace::Metadata, Name::Number(number)))
    }

    /// The node that some metadata is or names.
    pub fn node(&self, metadata: &Metadata) -> Option<Arc<MetadataNode>> {
        match metadata {
            Metadata::Inline(node) => Some(node.clone()),
            Metadata::Numbered(number) => self.node_of(&self.metadata_definition(*number)?),
            _ => None,
        }
    }

    /// A numbered node or a named list. It is kept, and so suits lookups and not a pass over all.
    pub fn node_of(&self, item: &PlacedItem) -> Option<Arc<MetadataNode>> {
        if item.kind == ItemKind::Metadata { node_of_item(&self.db, item.site.chunk, item.site.item) } else { None }
    }

    /// A numbered node or a named list of any length, unless it has a syntax error. Nothing is kept.
    pub fn whole_node_of(&self, item: &PlacedItem) -> Option<(MetadataNode, MetadataSource)> {
        let tree = self.parse_alone(item.range);
        if tree.is_one_whole_item() { MetadataNode::defined_by(tree.item()?) } else { None }
    }

    /// The numbered nodes in a named list, such as `llvm.module.flags`.
    pub fn listed_nodes(&self, list: &str) -> Vec<PlacedItem> {
        let mut nodes = Vec::new();
        for item in self.definitions(&Symbol::named(Namespace::Metadata, list)) {
            nodes.extend(self.references_of(&item).all.iter().filter_map(|entry| self.definition(&entry.symbol)));
        }
        nodes
    }

    /// The node that gives a module flag.
    pub fn module_flag(&self, name: &str) -> Option<PlacedItem> {
        let has_name = |item: &PlacedItem| {
            self.node_of(item).is_some_and(|node| node.as_module_flag().is_some_and(|flag| flag.name == name))
        };
        self.listed_nodes("llvm.module.flags").into_iter().find(has_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, Options};

    fn node(document: &Document, number: u32) -> Arc<MetadataNode> {
        document.node(&Metadata::Numbered(number)).unwrap()
    }

    #[test]
    fn a_node_is_the_same_in_place_and_under_a_number() {
        let text = "!0 = !{!DIBasicType(name: \"a\\62\", flags: DIFlagA|DIFlagB), !1}\n\
                    !1 = !DIBasicType( name: \"ab\", ; a comment\n  flags: DIFlagA | DIFlagB)";
        let document = Document::new(text, Options::default());
        let both: Vec<_> = node(&document, 0).values().map(|it| document.node(it).unwrap()).collect();
        assert_eq!(both[0], both[1]);
        assert_eq!(both[0].field("name").and_then(Metadata::string), Some("ab"));
        assert_eq!(both[0].field("flags").and_then(Metadata::word), Some("DIFlagA | DIFlagB"));
    }

    #[test]
    fn a_string_is_not_a_flag_by_its_contents_alone() {
        let text =
            "!llvm.module.flags = !{!0, !1}\n!0 = !{i32 1, !\"a\", !\"b\"}\n!1 = distinct !{i32 2, !\"b\", i32 3}";
        let document = Document::new(text, Options::default());
        assert_eq!(document.module_flag("b"), document.metadata_definition(1));
        assert!(node(&document, 1).is_distinct);
    }

    #[test]
    fn a_node_is_read_once() {
        let document = Document::new("!0 = !{}", Options::default());
        node(&document, 0);
        let executions = document.executions();
        node(&document, 0);
        assert_eq!(document.executions(), executions);
    }
}
