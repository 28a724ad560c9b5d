//! The properties of a function, global or parameter, with attribute groups expanded.

use ll_syntax::{Attribute, Class, Keyword, Kind, Name, Namespace, Node, Symbol, Word, ast};

use crate::{Instruction, Snapshot, SourceMap};

pub struct Properties {
    pub visibility: Keyword,
    pub storage_class: Keyword,
    pub section: Option<String>,
    pub alignment: Option<u64>,
    /// Of the thing itself, as written.
    pub attributes: Vec<String>,
    /// Of a function's result.
    pub result_attributes: Vec<String>,
}

impl Properties {
    /// `node` is a header, a global or a parameter.
    pub fn of(snapshot: &Snapshot, node: Node) -> Properties {
        let keyword =
            |class| node.attribute_of_class(class).and_then(|it| it.word().keyword()).unwrap_or(Keyword::Default);
        let type_start = node.ty().map(|ty| ty.range().start());
        let (result, own): (Vec<_>, Vec<_>) = node.attributes().partition(|it| Some(it.range().start()) < type_start);
        let is_alignment = |it: &ast::Attribute| it.word() == Word::Attribute(Attribute::Align);
        let alignment = own.iter().copied().find(is_alignment).and_then(|it| it.argument()?.text().parse().ok());
        // On a parameter, `align` is an attribute like any other.
        let own = own.into_iter().filter(|it| node.kind() == Kind::Param || !is_alignment(it));
        Properties {
            visibility: keyword(Class::Visibility),
            storage_class: keyword(Class::Storage),
            section: node.attribute(Keyword::Section).and_then(|it| Some(it.argument()?.unquoted().to_owned())),
            alignment,
            attributes: own.flat_map(|it| expand(snapshot, it.word(), &it.to_string())).collect(),
            result_attributes: result.into_iter().flat_map(|it| expand(snapshot, it.word(), &it.to_string())).collect(),
        }
    }
}

/// A group gives its members, and a keyword such as `fastcc` nothing.
fn expand(snapshot: &Snapshot, word: Word, text: &str) -> Vec<String> {
    if text.starts_with('#') {
        return group_members(snapshot, &Symbol::new(Namespace::AttributeGroup, Name::from_token(text)));
    }
    Vec::from_iter(word.keyword().is_none().then(|| text.to_owned()))
}

impl Instruction {
    /// Those of a call itself, with attribute groups expanded.
    pub fn own_attributes(&self, snapshot: &Snapshot, source: &SourceMap) -> Vec<String> {
        let type_start = self.stated_span.map(|span| source[span].start());
        let own = self.attributes.iter().filter(|it| Some(source[it.span].start()) >= type_start);
        let own = own.filter(|it| it.word != Word::Attribute(Attribute::Align));
        own.flat_map(|it| expand(snapshot, it.word, &it.text)).collect()
    }
}

pub fn group_members(snapshot: &Snapshot, group: &Symbol) -> Vec<String> {
    let members = |item: crate::PlacedItem| {
        let tree = ll_syntax::parse(&snapshot.slice(item.range));
        tree.root().nodes().flat_map(Node::attributes).map(|it| it.to_string()).collect::<Vec<_>>()
    };
    snapshot.definitions(group).flat_map(members).collect()
}
