//! Debug info as the source has it.

use ll_analysis::Snapshot;

use crate::debug_info::{SourcePosition, type_keyword, type_name};
use crate::hover::{Paragraph, Place, list};
use crate::metadata::{Node, Value};
use crate::text::{code, shortened};

const MAX_MEMBERS: usize = 16;
const MAX_SCOPES: usize = 8;
const MAX_INLINED: usize = 8;

pub(super) fn describe(place: &Place, node: &Node) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    let node = &node.child(snapshot, "var").unwrap_or_else(|| node.clone());
    if node.class == "DILocation" {
        return location(place, node);
    }
    let position =
        SourcePosition::of(snapshot, node).map(|position| Paragraph::Prose(format!("At {}.", code(position))));
    declaration(snapshot, node).map(Paragraph::Plain).into_iter().chain(position).collect()
}

fn location(place: &Place, node: &Node) -> Vec<Paragraph> {
    let chain = SourcePosition::chain(place.snapshot, node);
    let Some((own, callers)) = chain.split_first() else { return Vec::new() };
    let spell = |it: &SourcePosition| {
        it.function.as_ref().map_or(code(it), |function| format!("{} in {}", code(it), code(function)))
    };
    let no_line = if own.line == 0 { ", on no particular line" } else { "" };
    let source = (place.context.source_line)(own).map(|line| Paragraph::Plain(shortened(line.trim(), 200)));
    let more = (callers.len() > MAX_INLINED).then(|| format!("and {} more", callers.len() - MAX_INLINED));
    let callers =
        list(callers.iter().take(MAX_INLINED).map(|caller| format!("inlined at {}", spell(caller))).chain(more));
    [Paragraph::Prose(spell(own) + no_line)].into_iter().chain(source).chain(callers).collect()
}

fn declaration(snapshot: &Snapshot, node: &Node) -> Option<String> {
    let name = node.text("name").unwrap_or_default();
    let of_field = |field| type_name(snapshot, node.field(field));
    let text = match (node.class.as_str(), node.text("tag"), type_keyword(node)) {
        ("DILocalVariable" | "DIGlobalVariable", ..) => format!("{name}: {}", of_field("type")),
        ("DISubprogram", ..) if node.field("type").is_some() => {
            let ty = of_field("type");
            ty.split_once(" (").map_or(name.to_owned(), |(result, params)| format!("{result} {name}({params}"))
        }
        (_, Some("DW_TAG_typedef"), _) => format!("typedef {} {name}", of_field("baseType")),
        (_, Some("DW_TAG_member"), _) => member(snapshot, node)?,
        (.., Some(keyword)) => {
            let elements = node.child(snapshot, "elements").unwrap_or_default();
            let members =
                elements.values().take(MAX_MEMBERS).filter_map(|element| member(snapshot, &element.node(snapshot)?));
            let more = (elements.entries.len() > MAX_MEMBERS).then(|| "…".to_owned());
            let lines: String = members.chain(more).map(|line| format!("\n  {}", shortened(line, 120))).collect();
            let head = shortened(format!("{keyword} {}", qualified(snapshot, node)).trim_end(), 200);
            let size = node.text("size").and_then(|bits| bits.parse::<u64>().ok());
            let size = size.map_or(String::new(), |bits| format!("  // {}", ll_analysis::count(bits / 8, "byte")));
            return Some(if lines.is_empty() { head + &size } else { format!("{head} {{{size}{lines}\n}}") });
        }
        (class, ..) if class.ends_with("Type") => type_name(snapshot, Some(&Value::Inline(node.clone()))),
        _ => return None,
    };
    Some(shortened(text, 400))
}

/// The name after those of the namespaces and types around it.
fn qualified(snapshot: &Snapshot, node: &Node) -> String {
    let scopes = std::iter::successors(Some(node.clone()), |inner| inner.child(snapshot, "scope"));
    let named = scopes.take(MAX_SCOPES).take_while(|it| matches!(it.class.as_str(), "DINamespace" | "DICompositeType"));
    let mut names: Vec<_> = named.filter_map(|scope| scope.text("name").map(str::to_owned)).collect();
    names.reverse();
    if node.text("name").is_some() { names.join("::") } else { String::new() }
}

fn member(snapshot: &Snapshot, node: &Node) -> Option<String> {
    let name = node.text("name").unwrap_or_default();
    if node.class == "DIEnumerator" {
        return Some(format!("{name} = {}", node.text("value")?));
    }
    let bits: u64 = node.text("offset").map_or(Some(0), |offset| offset.parse().ok())?;
    let offset = if bits.is_multiple_of(8) { format!("byte {}", bits / 8) } else { format!("bit {bits}") };
    (node.text("tag")? == "DW_TAG_member")
        .then(|| format!("{name}: {}  // at {offset}", type_name(snapshot, node.field("baseType"))))
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    const NODES: &str = r#"
!0 = !DILocation(line: 7, column: 2, scope: !1, inlinedAt: !DILocation(line: 20, scope: !4))
!1 = !DILexicalBlock(scope: !2)
!2 = !DISubprogram(name: "inner", file: !3, line: 5, type: !DISubroutineType(types: !{!10, !11, null}))
!3 = !DIFile(filename: "src/a.c")
!4 = !DISubprogram(name: "outer", file: !3)
!10 = !DIBasicType(name: "char")
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !DIDerivedType(tag: DW_TAG_const_type, baseType: !10))
!12 = !DICompositeType(tag: DW_TAG_structure_type, name: "S", scope: !DINamespace(name: "geo"), size: 128, elements: !{!13, !14})
!13 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12))
!14 = !DIDerivedType(tag: DW_TAG_member, name: "text", offset: 64, baseType: !15)
!15 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, elements: !{!DISubrange(count: 4)})
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16)"#;

    #[test]
    fn a_location_shows_its_source_and_callers() {
        let expected = ["`a.c:7:2` in `inner`", "return n;", "- inlined at `a.c:20` in `outer`"];
        check(&format!("define void @f() {{ ret void, !d¦bg !0 }}{NODES}"), &expected);
        check(&format!("!a = !{{!¦0}}{NODES}"), &expected);
    }

    #[test]
    fn types_read_like_source() {
        check(&format!("!a = !{{!¦2}}{NODES}"), &["char inner(const char *, ...)", "At `a.c:5`."]);
        check(
            &format!("!a = !{{!¦12}}{NODES}"),
            &["struct geo::S {  // 16 bytes\n  next: S *  // at byte 0\n  text: char[4]  // at byte 8\n}"],
        );
        check(&format!("!a = !{{!¦16}}{NODES}"), &["… ***"]);
    }
}
