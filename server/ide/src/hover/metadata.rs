//! Metadata nodes: what they mean, and their text with that of the nodes they lead to.

mod debug_nodes;

use std::collections::VecDeque;

use ll_analysis::{Metadata, MetadataNode, Snapshot};
use ll_syntax::{Kind, Name, Symbol, ast};

use super::{Paragraph, Place, list};
use crate::text::{code, shortened, some_of, start_of};

const MAX_DEPTH: usize = 3;
const MAX_EXPANDED: usize = 8;
const MAX_LISTED: usize = 12;

pub(super) fn describe(place: &Place, symbol: &Symbol) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    let Some(item) = snapshot.definition(symbol) else { return Vec::new() };
    let node = snapshot.node_of(&item).unwrap_or_default();
    let kind = place
        .path
        .last()
        .copied()
        .and_then(ast::Attachment::cast)
        .and_then(|it| it.name())
        .map(|name| &name.text()[1..]);
    let mut paragraphs = match symbol.name.text() {
        Some("llvm.module.flags") => {
            Vec::from_iter(list(node.values().take(20).filter_map(|flag| module_flag(&*snapshot.node(flag)?))))
        }
        _ => meaning(place, &Metadata::Inline(node.clone()), kind),
    };
    // Where a node has been put in words, its neighbours are mostly noise.
    let depth = match (paragraphs.is_empty(), node.class.is_none()) {
        (true, _) => MAX_DEPTH,
        (false, true) => 1,
        (false, false) => 0,
    };
    paragraphs.push(Paragraph::Code(expand(snapshot, symbol, depth)));
    paragraphs
}

/// On the `!dbg` or `!range` of an attachment, or on the class of a node.
pub(super) fn attachment(place: &Place) -> Option<Vec<Paragraph>> {
    let parent = *place.path.last()?;
    let (value, kind) = match place.token.kind() {
        Kind::AttachmentKind => (parent.last_child()?, Some(&place.token.text()[1..])),
        Kind::MetadataClass => (ll_syntax::Element::Node(parent), None),
        _ => return None,
    };
    Some(meaning(place, &Metadata::of(value)?, kind))
}

/// Breadth first, each node once.
fn expand(snapshot: &Snapshot, symbol: &Symbol, depth: usize) -> String {
    let mut seen = Vec::from_iter(if let Name::Number(number) = symbol.name { Some(number) } else { None });
    let mut queue: VecDeque<_> = snapshot.definitions(symbol).map(|item| (item, 0)).collect();
    let mut lines = Vec::new();
    while let Some((item, level)) = queue.pop_front()
        && lines.len() < MAX_EXPANDED
    {
        lines.push(shortened(start_of(snapshot, item.range, 2000), if level == 0 { 500 } else { 160 }));
        if level >= depth {
            continue;
        }
        let Some(node) = snapshot.node_of(&item) else { continue };
        for value in node.values().take(MAX_EXPANDED) {
            if let Metadata::Numbered(number) = *value
                && !seen.contains(&number)
            {
                seen.push(number);
                queue.extend(snapshot.metadata_definition(number).map(|item| (item, level + 1)));
            }
        }
    }
    lines.join("\n")
}

/// `kind` is that of the attachment, where the node is reached through one.
fn meaning(place: &Place, metadata: &Metadata, kind: Option<&str>) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    if let Some(node) = snapshot.debug_node(metadata) {
        return debug_nodes::describe(place, &node);
    }
    let Some(node) = snapshot.node(metadata) else { return Vec::new() };
    let node = &*node;
    let text = match kind {
        Some("tbaa") => access_tag(snapshot, node),
        Some("range") => ranges(node),
        Some("nonnull") => Some("The loaded pointer is poison if it is null.".to_owned()),
        Some("noundef") => Some("The loaded value is neither undef nor poison.".to_owned()),
        Some("invariant.load") => Some("This memory never changes.".to_owned()),
        Some(_) => profile(node).or_else(|| loop_hints(snapshot, node)),
        None => profile(node).or_else(|| loop_hints(snapshot, node)).or_else(|| module_flag(node)),
    };
    Vec::from_iter(text.map(Paragraph::Prose))
}

fn access_tag(snapshot: &Snapshot, tag: &MetadataNode) -> Option<String> {
    // The newer format has a type's name third.
    let name = |index| Some(code(access_type(snapshot.node(tag.at(index)?)?.values().find_map(Metadata::string)?)));
    let (base, accessed) = (name(0), name(1)?);
    let within = base
        .filter(|base| *base != accessed)
        .zip(tag.at(2)?.word())
        .map(|(base, offset)| format!(", at offset {} in {base}", code(offset)));
    Some(format!(
        "An access to {accessed}{}. It may alias only accesses to this type, or to one above or below it.",
        within.unwrap_or_default()
    ))
}

/// clang names a C++ type by its mangled `typeinfo` name, and puts `p1` before what a pointer leads to.
fn access_type(name: &str) -> String {
    let pointer = name
        .strip_prefix('p')
        .and_then(|rest| rest.split_once(' '))
        .and_then(|(depth, to)| Some((depth.parse::<u8>().ok()?, to)));
    match pointer {
        Some((depth, pointee)) => format!("{} {}", access_type_name(pointee), "*".repeat(depth.into())),
        None => access_type_name(name),
    }
}

fn access_type_name(name: &str) -> String {
    let demangled = ll_analysis::demangle(&Name::Text(name.into()));
    demangled.as_deref().map_or(name, |it| it.trim_start_matches("typeinfo name for ")).to_owned()
}

fn ranges(node: &MetadataNode) -> Option<String> {
    let bounds: Vec<_> = node.values().map(Metadata::word).collect::<Option<_>>()?;
    let ranges = bounds.as_chunks().0.iter().map(|[low, high]| code(format_args!("[{low}, {high})")));
    Some(format!("The value is in {}, or else it is poison. A range may wrap around.", some_of(ranges, MAX_LISTED)))
}

/// Each successor's share, as a percentage.
pub(crate) fn shares_of(snapshot: &Snapshot, terminator: &ll_analysis::Instruction) -> Option<Vec<String>> {
    branch_shares(&*snapshot.node(terminator.attachment("prof")?)?)
}

fn branch_shares(node: &MetadataNode) -> Option<Vec<String>> {
    let weights: Vec<_> = node.branch_weights()?.into_iter().map(f64::from).collect();
    let total: f64 = weights.iter().sum();
    let share = |weight: &f64| format!("{}%", (weight / total * 10_000.0).round() / 100.0);
    (total > 0.0).then(|| weights.iter().map(share).collect())
}

fn profile(node: &MetadataNode) -> Option<String> {
    match (node.at(0)?.string()?, branch_shares(node)) {
        (_, Some(shares)) if shares.len() > 1 => {
            Some(format!("The choices are taken {} of the time.", some_of(shares.into_iter(), MAX_LISTED)))
        }
        ("branch_weights" | "function_entry_count", _) => {
            Some(format!("Ran {} times in the profile.", code(node.at(1)?.word()?)))
        }
        _ => None,
    }
}

fn loop_hints(snapshot: &Snapshot, node: &MetadataNode) -> Option<String> {
    let hint = |value: &Metadata| {
        let hint = snapshot.node(value)?;
        let name = hint.at(0)?.string()?.strip_prefix("llvm.loop.")?;
        let argument = hint.at(1).and_then(|it| it.word().or(it.string()));
        Some(match (name, argument) {
            ("mustprogress", _) => "must end or have a visible effect".to_owned(),
            ("isvectorized", _) => "has been vectorised".to_owned(),
            ("unroll.disable", _) => "is not to be unrolled".to_owned(),
            ("unroll.runtime.disable", _) => {
                "is not to be unrolled by a count that is known only at run time".to_owned()
            }
            ("unroll.full", _) => "is to be unrolled completely".to_owned(),
            ("unroll.count", Some(count)) => format!("is to be unrolled {} times", code(count)),
            ("vectorize.width", Some(width)) => format!("is to be vectorised {} lanes wide", code(width)),
            ("vectorize.enable", Some(flag)) => {
                format!("is {}to be vectorised", if matches!(flag, "false" | "0") { "not " } else { "" })
            }
            (_, Some(argument)) => format!("has {} set to {}", code(name), code(argument)),
            (_, None) => format!("has the hint {}", code(name)),
        })
    };
    let hints: Vec<_> = node.values().take(MAX_LISTED).filter_map(hint).collect();
    (!hints.is_empty()).then(|| format!("The loop {}.", hints.join(", and ")))
}

fn module_flag(node: &MetadataNode) -> Option<String> {
    let flag = node.as_module_flag()?;
    let rule = match flag.behaviour {
        1 => "it is an error if they differ",
        2 => "there is a warning if they differ",
        3 => "another flag must have a given value",
        4 => "this value wins",
        5 => "the lists are joined",
        6 => "the lists are joined without repeats",
        7 => "the greater wins",
        8 => "the lesser wins",
        _ => return None,
    };
    Some(format!(
        "The module flag {} is {}. When modules are linked, {rule}.",
        code(flag.name),
        flag.value.word().or(flag.value.string()).map_or("a list".to_owned(), code)
    ))
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    fn attached(attachment: &str, nodes: &str) -> String {
        format!("define void @f() {{\n  ret void, {attachment}\n}}\n{nodes}")
    }

    #[test]
    fn nodes_are_expanded_a_few_levels_and_once() {
        check("!¦0 = !{!1, !0}\n!1 = !{!0, !2}\n!2 = !{}", &["!0 = !{!1, !0}\n!1 = !{!0, !2}\n!2 = !{}"]);
    }

    #[test]
    fn attachments_are_put_in_words() {
        let types = "!0 = !{!1, !2, i64 8}\n!1 = !{!\"_ZTSN3geo5PointE\", !2, i64 0}\n!2 = !{!\"p2 int\"}";
        check(&attached("!tbaa !¦0", types), &["An access to `int **`, at offset `8` in `geo::Point`.", "!2 = "]);
        check(&attached("!ra¦nge !{i8 0, i8 2}", ""), &["The value is in `[0, 2)`"]);
        check(
            &attached("!prof !¦0", "!0 = !{!\"branch_weights\", !\"expected\", i32 2000, i32 1}"),
            &["The choices are taken 99.95%, 0.05%"],
        );
        let hints = "!0 = distinct !{!0, !1, !2}\n!1 = !{!\"llvm.loop.mustprogress\"}\n!2 = !{!\"llvm.loop.unroll.count\", i32 4}";
        check(
            &attached("!llvm.loop !¦0", hints),
            &["The loop must end or have a visible effect, and is to be unrolled `4` times."],
        );
        check(
            "!llvm.module.¦flags = !{!0}\n!0 = !{i32 7, !\"PIC Level\", i32 2}",
            &["- The module flag `PIC Level` is `2`. When modules are linked, the greater"],
        );
    }
}
