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
            attributes: own.flat_map(|it| expand(snapshot, it)).collect(),
            result_attributes: result.into_iter().flat_map(|it| expand(snapshot, it)).collect(),
        }
    }
}

fn expand(snapshot: &Snapshot, attribute: ast::Attribute) -> Vec<String> {
    let Some(group) = attribute.token(Kind::GroupId).and_then(|id| id.symbol()) else {
        return Vec::from_iter(attribute.word().keyword().is_none().then(|| attribute.to_string()));
    };
    group_members(snapshot, &group)
}

impl Instruction {
    /// Those of a call itself, with attribute groups expanded.
    pub fn own_attributes(&self, snapshot: &Snapshot, source: &SourceMap) -> Vec<String> {
        let type_start = self.stated_span.map(|span| source[span].start());
        let mut own = Vec::new();
        for attribute in self.attributes.iter().filter(|it| Some(source[it.span].start()) >= type_start) {
            if attribute.text.starts_with('#') {
                own.extend(group_members(
                    snapshot,
                    &Symbol::new(Namespace::AttributeGroup, Name::from_token(&attribute.text)),
                ));
            } else if attribute.word.keyword().is_none() && attribute.word != Word::Attribute(Attribute::Align) {
                own.push(attribute.text.to_string());
            }
        }
        own
    }
}

pub fn group_members(snapshot: &Snapshot, group: &Symbol) -> Vec<String> {
    let members = |item: crate::PlacedItem| {
        let tree = ll_syntax::parse(&snapshot.slice(item.range));
        tree.root().nodes().flat_map(Node::attributes).map(|it| it.to_string()).collect::<Vec<_>>()
    };
    snapshot.definitions(group).flat_map(members).collect()
}
