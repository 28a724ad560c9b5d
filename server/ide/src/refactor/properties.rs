//! Changes a symbol's linkage, visibility or storage class, and adds function attributes. Only what LLVM allows for
//! the symbol is offered.

use ll_analysis::{Edit, GlobalKind, GlobalSignature, PlacedItem, Properties, Snapshot, Type};
use ll_syntax::{Attribute, Class, ItemKind, Keyword, Kind, Node, TextRange, TextSize, Word, ast};

use super::Assists;

/// In the order in which they are written.
const CLASSES: [Class; 4] = [Class::Linkage, Class::Preemption, Class::Visibility, Class::Storage];

/// The attributes that people add by hand, each with those that it excludes.
const COMMON_ATTRIBUTES: &[(&str, &[&str])] = &[
    ("noinline", &["alwaysinline"]),
    ("alwaysinline", &["noinline"]),
    ("nounwind", &[]),
    ("cold", &["hot"]),
    ("optsize", &["optnone", "optdebug"]),
    ("optnone", &["alwaysinline", "optsize", "minsize", "optdebug"]),
];

pub(super) fn assists(snapshot: &Snapshot, offset: TextSize, assists: &mut Assists) -> Option<()> {
    let item = snapshot.item_at(offset)?;
    let (global, tree) = (snapshot.global(&item)?, snapshot.tree_at(item.range.start()));
    let node = tree.statement_at(item.range.start()).filter(|node| !node.is_broken())?;
    let type_start = node.ty()?.range().start();
    if offset > type_start.max(item.name.end()) || snapshot.symbol_of(&item)?.is_intrinsic() {
        return None;
    }
    let properties = Properties::of(snapshot, node);
    let is_local = matches!(global.linkage, Keyword::Private | Keyword::Internal);
    let is_in_alias = |range: &TextRange| {
        let user = snapshot.item_at(range.start()).and_then(|user| snapshot.global(&user));
        user.is_some_and(|it| matches!(it.kind, GlobalKind::Alias | GlobalKind::IFunc))
    };
    let is_aliased = snapshot.references(&snapshot.symbol_of(&item)?).iter().any(is_in_alias);
    for linkage in linkages(global, node, is_aliased).filter(|&linkage| linkage != global.linkage) {
        assists.add(format!("Change the linkage to `{linkage}`"), || {
            // Only a variable that is defined elsewhere spells out the default.
            let is_written = linkage != Keyword::External || (item.kind == ItemKind::Global && global.is_declaration);
            let mut changes = vec![(Class::Linkage, is_written.then_some(linkage))];
            if matches!(linkage, Keyword::Private | Keyword::Internal) {
                changes.extend([(Class::Visibility, None), (Class::Storage, None)]);
            }
            changes.into_iter().filter_map(|(class, keyword)| set(node, class, keyword)).collect()
        });
    }
    let is_allowed = |visibility, storage| match storage {
        Keyword::Dllimport => visibility == Keyword::Default && global.is_declaration,
        Keyword::Dllexport => visibility != Keyword::Hidden,
        _ => true,
    };
    let written = |keyword| if keyword == Keyword::Default { None } else { Some(keyword) };
    for visibility in [Keyword::Default, Keyword::Hidden, Keyword::Protected] {
        if !is_local && visibility != properties.visibility && is_allowed(visibility, properties.storage_class) {
            let edits = || Vec::from_iter(set(node, Class::Visibility, written(visibility)));
            assists.add(format!("Change the visibility to `{visibility}`"), edits);
        }
    }
    for storage in [Keyword::Default, Keyword::Dllimport, Keyword::Dllexport] {
        if !is_local && storage != properties.storage_class && is_allowed(properties.visibility, storage) {
            let preemption = if storage == Keyword::Dllimport { set(node, Class::Preemption, None) } else { None };
            let edits = || set(node, Class::Storage, written(storage)).into_iter().chain(preemption).collect();
            assists.add(format!("Change the storage class to `{storage}`"), edits);
        }
    }
    let has = |name: &&str| properties.attributes.iter().any(|it| it == name);
    for (name, excluded) in COMMON_ATTRIBUTES {
        if global.kind == GlobalKind::Function && !has(name) && !excluded.iter().any(has) {
            assists.add(format!("Add the attribute `{name}`"), || {
                add_attribute(snapshot, Some(offset), name).unwrap_or_default()
            });
        }
    }
    Some(())
}

fn linkages(global: &GlobalSignature, node: Node, is_aliased: bool) -> impl Iterator<Item = Keyword> {
    use Keyword::{Appending, AvailableExternally, Comdat, Common, ExternWeak, External, Private};
    let is_object = !matches!(global.kind, GlobalKind::Alias | GlobalKind::IFunc);
    let has_comdat = node.attribute(Comdat).is_some();
    let initializer = ast::GlobalDef::cast(node).and_then(|it| it.value()?.value()?.token());
    let is_zero = initializer.is_some_and(|token| matches!(token.text(), "zeroinitializer" | "0" | "null" | "false"));
    let is_allowed = move |linkage: &Keyword| match linkage {
        _ if global.is_declaration => matches!(linkage, External | ExternWeak),
        ExternWeak => false,
        AvailableExternally => is_object && !has_comdat && !is_aliased,
        Keyword::Weak | Keyword::Linkonce => is_object || !is_aliased,
        // On Windows a comdat's own global needs a symbol.
        Private => !has_comdat,
        Common => global.kind == GlobalKind::Variable && is_zero && !has_comdat,
        Appending => is_object && matches!(global.value_type, Type::Array { .. }),
        _ => true,
    };
    Keyword::ALL.iter().copied().filter(|it| it.class() == Class::Linkage).filter(is_allowed)
}

/// Writes, replaces or removes the word of a class.
fn set(node: Node, class: Class, keyword: Option<Keyword>) -> Option<Edit> {
    match (node.attribute_of_class(class), keyword) {
        (Some(old), Some(new)) => Some(Edit::Replace(old.range(), new.to_string())),
        (Some(old), None) => Some(Edit::Delete(old.range())),
        (None, None) => None,
        (None, Some(new)) => {
            let earlier =
                CLASSES.iter().take_while(|&&other| other != class).filter_map(|&it| node.attribute_of_class(it));
            let start = node.token(Kind::Eq).or(node.tokens().next())?.range();
            let before = earlier.map(|it| it.range()).chain(
                node.attachments()
                    .map(|it| it.range())
                    .filter(|it| node.ty().is_some_and(|ty| it.start() < ty.range().start())),
            );
            let end = before.fold(start, TextRange::cover).end();
            let next = node.children().find(|it| it.range().start() >= end && !it.kind().is_trivia())?;
            Some(Edit::insert(next.range().start(), format!("{new} ")))
        }
    }
}

pub(super) fn add_attribute(snapshot: &Snapshot, offset: Option<TextSize>, typed: &str) -> Result<Vec<Edit>, String> {
    let is_function = |item: &PlacedItem| matches!(item.kind, ItemKind::Define | ItemKind::Declare);
    let item = offset
        .and_then(|offset| snapshot.item_at(offset))
        .filter(is_function)
        .ok_or("the cursor is not in a function")?;
    let tree = snapshot.tree_at(item.range.start());
    let header = tree.statement_at(item.range.start()).ok_or("the function has no header")?;
    let params = match header.node(Kind::ParamList) {
        Some(params) if !header.is_broken() => params,
        _ => return Err("the function's header has an error".into()),
    };

    #[expect(clippy::disallowed_methods, reason = "the user has typed this into a prompt")]
    let trial = ll_syntax::parse(&format!("declare void @f() {typed}"));
    let headers: Vec<_> = trial.root().nodes().collect();
    let wanted: Vec<_> = headers.iter().flat_map(|it| it.nodes()).flat_map(Node::attributes).collect();
    let fits = |it: &ast::Attribute| match it.word() {
        Word::Attribute(attribute) => attribute.fits_function(),
        _ => it.head().is_some_and(|head| matches!(head.kind(), Kind::String | Kind::GroupId)),
    };
    if !trial.errors.is_empty() || headers.len() != 1 || wanted.is_empty() || !wanted.iter().all(fits) {
        let known = Attribute::ALL.iter().filter(|it| it.fits_function()).map(|it| it.text());
        let advice =
            ll_analysis::closest(typed, known).map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
        return Err(format!("`{typed}` is not a function attribute{advice}"));
    }
    let mut names: Vec<_> = wanted.iter().map(|it| it.to_string()).collect();
    if names.iter().any(|name| name == "optnone") && names.iter().all(|name| name != "noinline") {
        names.insert(0, "noinline".to_owned());
    }
    let present = Properties::of(snapshot, header).attributes;
    for (name, excluded) in COMMON_ATTRIBUTES {
        let clashes = |a: &[String], b: &[String]| {
            if !a.iter().any(|it| it == name) {
                return None;
            }
            b.iter().find(|it| excluded.contains(&it.as_str())).cloned()
        };
        if let Some(other) = clashes(&names, &present).or_else(|| clashes(&present, &names)) {
            return Err(format!("a function cannot be both `{name}` and `{other}`"));
        }
    }
    names.retain(|name| !present.contains(name));
    // Attributes come after these, and before a section, a comdat and the rest.
    let is_earlier = |it: &ast::Attribute| {
        matches!(it.word().keyword(), Some(Keyword::UnnamedAddr | Keyword::LocalUnnamedAddr | Keyword::Addrspace))
    };
    let end =
        header.attributes().filter(is_earlier).map(|it| it.range().end()).fold(params.range().end(), TextSize::max);
    Ok(Vec::from_iter((!names.is_empty()).then(|| Edit::insert(end, format!(" {}", names.join(" "))))))
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::{check, check_assist, titles};
    use crate::fixture::fixtures;

    #[test]
    fn linkage_keeps_the_header_valid() {
        check_assist(
            "Change the linkage to `internal`",
            "define dso_local hidden void @¦f() {}",
            "define internal dso_local void @f() {}",
        );
        check_assist("Change the linkage to `external`", "@¦g = weak global i8 0", "@g = global i8 0");
        check_assist("Change the linkage to `external`", "@¦g = extern_weak global i8", "@g = external global i8");
        check_assist(
            "Change the linkage to `extern_weak`",
            "declare !a !0 void @¦f()",
            "declare !a !0 extern_weak void @f()",
        );
    }

    #[test]
    fn visibility_and_storage_go_in_their_places() {
        check_assist(
            "Change the visibility to `hidden`",
            "@¦g = weak dso_local thread_local global i8 0",
            "@g = weak dso_local hidden thread_local global i8 0",
        );
        check_assist(
            "Change the storage class to `dllimport`",
            "declare dso_local fastcc void @¦f()",
            "declare dllimport fastcc void @f()",
        );
        assert!(titles("@¦g = private global i8 1").iter().all(|it| it.contains("linkage") && !it.contains("common")));
    }

    #[test]
    fn an_attribute_is_added_once_and_checked() {
        let text = "define void @f() unnamed_addr #0 section \"s\" {\n ¦ret void\n}\nattributes #0 = { cold }";
        let after = text.replace('¦', "").replacen("#0", "noinline optnone \"a\"=\"b\" #0", 1);
        check(text, &after, |it| {
            Action::AddAttribute.run(&it.document, Some(it.cursor), "optnone cold \"a\"=\"b\"").unwrap()
        });
        let [fixture, _] = fixtures(text);
        let refusal = |typed| Action::AddAttribute.run(&fixture.document, Some(fixture.cursor), typed).unwrap_err();
        assert_eq!(refusal("nounwnd"), "`nounwnd` is not a function attribute; did you mean `nounwind`?");
        assert_eq!(refusal("hot"), "a function cannot be both `cold` and `hot`");
        assert!(refusal("nonnull").contains("not a function attribute"));
    }
}
