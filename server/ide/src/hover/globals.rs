//! Functions, variables, aliases and ifuncs.

use ll_analysis::{GlobalKind, Properties, Snapshot, Type, demangle};
use ll_syntax::{ItemKind, Kind, Node, Symbol, TextRange};

use super::{MAX_BYTES, Paragraph, intrinsics, list, source};
use crate::text::{code, shortened, some_of};

pub(super) fn describe(snapshot: &Snapshot, symbol: &Symbol) -> Vec<Paragraph> {
    let mut paragraphs = Vec::from_iter(demangle(&symbol.name).map(|name| Paragraph::Plain(shortened(name, 600))));
    paragraphs.extend(symbol.name.text().and_then(intrinsics::explanation));
    let item = snapshot.definitions(symbol).max_by_key(|item| item.kind == ItemKind::Define);
    let Some((item, global)) = item.and_then(|item| Some((item, snapshot.global(&item)?))) else {
        paragraphs.extend(item.map(|item| Paragraph::Code(source(snapshot, item.range))));
        if symbol.is_intrinsic() {
            paragraphs.push(Paragraph::Prose("An intrinsic without a declaration.".to_owned()));
        }
        return paragraphs;
    };
    let range = if item.kind == ItemKind::Define {
        TextRange::at(item.range.start(), global.header_length)
    } else {
        item.range
    };
    paragraphs.push(Paragraph::Code(source(snapshot, range)));

    let tree = snapshot.tree_at(item.range.start());
    let node = tree.statement_at(item.range.start());
    let Some(properties) = node.map(|node| Properties::of(snapshot, node)) else { return paragraphs };
    let kind = match global.kind {
        GlobalKind::Function => "a function",
        GlobalKind::Variable => "a variable",
        GlobalKind::Constant => "a constant",
        GlobalKind::Alias => "an alias",
        GlobalKind::IFunc => "an indirect function",
    };
    let role = if global.is_declaration { "Declaration" } else { "Definition" };
    let ty = if global.value_type == Type::Unknown {
        String::new()
    } else {
        format!(" of the type {}", code(global.value_type.shortened(MAX_BYTES as usize)))
    };
    let position = crate::source::source_at(snapshot, item.name.start())
        .map_or(String::new(), |it| format!(", from {}", code(it)));
    paragraphs.push(Paragraph::Prose(format!("{role} of {kind}{ty}{position}.")));

    let string = node
        .and_then(|node| node.node(Kind::Operand)?.node(Kind::StringValue))
        .and_then(|it: Node| it.token(Kind::String));
    let mut facts = Vec::from_iter(string.map(super::constants::string));
    facts.push(format!(
        "Linkage `{}`, visibility `{}`, storage class `{}`",
        global.linkage, properties.visibility, properties.storage_class
    ));
    let space = match snapshot.imports_at(item.range.start()).resolve(&global.pointer_type) {
        Type::Pointer { space: space @ 1.., .. } => Some(space.to_string()),
        _ => None,
    };
    let convention = global.calling_convention.to_string();
    let others = [
        ("Calling convention", (!convention.is_empty()).then_some(convention)),
        ("Section", properties.section),
        ("Alignment", properties.alignment.map(|it| it.to_string())),
        ("Address space", space),
    ];
    facts.extend(others.into_iter().filter_map(|(label, value)| Some(format!("{label} {}", code(value?)))));
    if !properties.attributes.is_empty() {
        facts.push(format!(
            "Attributes: {}",
            some_of(properties.attributes.iter().map(|it| code(shortened(it, 50))), 20)
        ));
    }
    paragraphs.extend(list(facts));
    paragraphs
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    #[test]
    fn a_function_shows_its_source_name_signature_and_expanded_attributes() {
        check(
            "define internal fastcc i32 @¦_Z1fPv(ptr noundef %p, ...) cold #0 section \"s\" align 16 {\n  ret i32 0\n}\n\
             attributes #0 = { nounwind \"a\"=\"b\" }",
            &[
                "f(void*)",
                "#0 section \"s\" align 16\n",
                "Definition of a function of the type `i32 (ptr, ...)`",
                "Linkage `internal`",
                "`fastcc`",
                "Section `s`",
                "Alignment `16`",
                "`cold`, `nounwind`, `\"a\"=\"b\"`",
            ],
        );
        check(
            "@¦g = external hidden dllimport addrspace(3) global i8",
            &["@g = ", "Declaration of a variable", "`hidden`, storage class `dllimport`", "Address space `3`"],
        );
    }

    #[test]
    fn huge_constants_are_cut() {
        check(&format!("@¦s = constant [9001 x i8] c\"x{}\"", "é".repeat(4500)), &["@s = ", "é …", "9001 bytes"]);
    }

    #[test]
    fn groups_and_comdats_show_their_text() {
        check("declare void @f() #¦0\nattributes #0 = { cold }", &["attributes #0 = { cold }"]);
    }
}
