//! The properties of a function, global or parameter, with attribute groups expanded.

use ll_syntax::{Attribute, Class, Keyword, Kind, Node, Word, ast};

use crate::Snapshot;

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
    /// `node` is a header, a global, a parameter or a call.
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

pub fn group_members(snapshot: &Snapshot, group: &ll_syntax::Symbol) -> Vec<String> {
    let members = |item: crate::PlacedItem| {
        let tree = ll_syntax::parse(&snapshot.slice(item.range));
        tree.root().nodes().flat_map(Node::attributes).map(|it| it.to_string()).collect::<Vec<_>>()
    };
    snapshot.definitions(group).flat_map(members).collect()
}
