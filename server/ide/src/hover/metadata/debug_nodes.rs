//! Debug info as the source has it.

use ll_analysis::{DebugKind, DebugNode, DebugType, Snapshot, SourcePosition, TypeTag};

use crate::hover::source_types::{name_of, type_name};
use crate::hover::{Paragraph, Place, list};
use crate::text::{code, shortened};

const MAX_MEMBERS: usize = 16;
const MAX_SCOPES: usize = 8;
const MAX_INLINED: usize = 8;

pub(super) fn describe(place: &Place, node: &DebugNode) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    if let DebugKind::Location { .. } = node.kind {
        return location(place, node);
    }
    let position = snapshot.source_position(node).map(|position| Paragraph::Prose(format!("At {}.", code(position))));
    declaration(snapshot, node).map(Paragraph::Plain).into_iter().chain(position).collect()
}

fn location(place: &Place, node: &DebugNode) -> Vec<Paragraph> {
    let chain = place.snapshot.inlined_positions(node);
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

fn declaration(snapshot: &Snapshot, node: &DebugNode) -> Option<String> {
    let name = node.name.as_deref().unwrap_or_default();
    let own_type = || type_name(snapshot, node.ty());
    let text = match &node.kind {
        DebugKind::Variable { .. } => format!("{name}: {}", own_type()),
        DebugKind::Subprogram { ty: Some(_) } => match own_type().split_once(" (") {
            Some((result, params)) => format!("{result} {name}({params}"),
            None => name.to_owned(),
        },
        DebugKind::Type(ty) => match ty.tag {
            TypeTag::Typedef => format!("typedef {} {name}", own_type()),
            TypeTag::Member => member(snapshot, node)?,
            TypeTag::Composite(keyword) => return Some(composite(snapshot, node, ty, keyword)),
            _ => name_of(snapshot, node),
        },
        DebugKind::Subroutine { .. } => name_of(snapshot, node),
        _ => return None,
    };
    Some(shortened(text, 400))
}

fn composite(snapshot: &Snapshot, node: &DebugNode, ty: &DebugType, keyword: &str) -> String {
    let elements = ty.elements.as_ref().and_then(|list| snapshot.node(list)).unwrap_or_default();
    let members = elements.values().take(MAX_MEMBERS).filter_map(|it| member(snapshot, &snapshot.debug_node(it)?));
    let more = (elements.operands.len() > MAX_MEMBERS).then(|| "…".to_owned());
    let lines: String = members.chain(more).map(|line| format!("\n  {}", shortened(line, 120))).collect();
    let head = shortened(format!("{keyword} {}", qualified(snapshot, node)).trim_end(), 200);
    let size = ty.size_in_bits.map_or(String::new(), |bits| format!("  // {}", ll_analysis::count(bits / 8, "byte")));
    if lines.is_empty() { head + &size } else { format!("{head} {{{size}{lines}\n}}") }
}

/// The name after those of the namespaces and types around it.
fn qualified(snapshot: &Snapshot, node: &DebugNode) -> String {
    if node.name.is_none() {
        return String::new();
    }
    let scopes = snapshot.scopes_from(node).take(MAX_SCOPES);
    let named = scopes.take_while(|scope| matches!(scope.kind, DebugKind::Namespace | DebugKind::Type(_)));
    let mut names: Vec<_> = named.filter_map(|scope| scope.name).collect();
    names.reverse();
    names.join("::")
}

fn member(snapshot: &Snapshot, node: &DebugNode) -> Option<String> {
    let name = node.name.as_deref().unwrap_or_default();
    match &node.kind {
        DebugKind::Enumerator { value } => Some(format!("{name} = {value}")),
        DebugKind::Type(DebugType { tag: TypeTag::Member, offset_in_bits: Some(bits), .. }) => {
            let offset = if bits.is_multiple_of(8) { format!("byte {}", bits / 8) } else { format!("bit {bits}") };
            Some(format!("{name}: {}  // at {offset}", type_name(snapshot, node.ty())))
        }
        _ => None,
    }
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
