//! Metadata nodes: what they mean, and their text with that of the nodes they lead to.

mod debug_nodes;

use std::collections::VecDeque;

use ll_analysis::Snapshot;
use ll_syntax::{Kind, Name, Symbol, ast};

use super::{Paragraph, Place, list};
use crate::metadata::{Node, Value, definition};
use crate::text::{code, shortened, some_of, start_of};

const MAX_DEPTH: usize = 3;
const MAX_EXPANDED: usize = 8;
const MAX_LISTED: usize = 12;

pub(super) fn describe(place: &Place, symbol: &Symbol) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    let Some(item) = snapshot.definition(symbol) else { return Vec::new() };
    let node = Node::of(snapshot, &item).unwrap_or_default();
    let kind = place
        .path
        .last()
        .copied()
        .and_then(ast::Attachment::cast)
        .and_then(|it| it.name())
        .map(|name| &name.text()[1..]);
    let mut paragraphs = match symbol.name.text() {
        Some("llvm.module.flags") => {
            Vec::from_iter(list(node.values().take(20).filter_map(|flag| module_flag(&flag.node(snapshot)?))))
        }
        _ => meaning(place, &node, kind),
    };
    // Where a node has been put in words, its neighbours are mostly noise.
    let depth = match (paragraphs.is_empty(), node.class.is_empty()) {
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
    Some(meaning(place, &Value::of(value)?.node(place.snapshot)?, kind))
}

/// Breadth first, each node once.
fn expand(snapshot: &Snapshot, symbol: &Symbol, depth: usize) -> String {
    let mut seen = Vec::from_iter(if let Name::Number(number) = symbol.name { Some(number) } else { None });
    let mut queue: VecDeque<_> = snapshot.definitions(symbol).map(|item| (item, 0)).collect();
    let mut lines = Vec::new();
    while let Some((item, level)) = queue.pop_front().filter(|_| lines.len() < MAX_EXPANDED) {
        lines.push(shortened(start_of(snapshot, item.range, 2000), if level == 0 { 500 } else { 160 }));
        for value in
            Node::of(snapshot, &item).filter(|_| level < depth).iter().flat_map(Node::values).take(MAX_EXPANDED)
        {
            if let Value::Reference(number) = *value
                && !seen.contains(&number)
            {
                seen.push(number);
                queue.extend(definition(snapshot, number).map(|item| (item, level + 1)));
            }
        }
    }
    lines.join("\n")
}

/// `kind` is that of the attachment, where the node is reached through one.
fn meaning(place: &Place, node: &Node, kind: Option<&str>) -> Vec<Paragraph> {
    let snapshot = place.snapshot;
    if !node.class.is_empty() {
        return debug_nodes::describe(place, node);
    }
    let text = match kind {
        Some("tbaa") => access_tag(snapshot, node),
        Some("range") => ranges(node),
        Some("nonnull") => Some("The loaded pointer is poison if it is null.".to_owned()),
        Some("noundef") => Some("The loaded value is neither undef nor poison.".to_owned()),
        Some("invariant.load") => Some("This memory never changes.".to_owned()),
        _ => profile(node)
            .or_else(|| loop_hints(snapshot, node))
            .or_else(|| module_flag(node).filter(|_| kind.is_none())),
    };
    Vec::from_iter(text.map(Paragraph::Prose))
}

fn access_tag(snapshot: &Snapshot, tag: &Node) -> Option<String> {
    // The newer format has a type's name third.
    let name = |index| {
        tag.at(index)?
            .node(snapshot)?
            .values()
            .find_map(|it| if let Value::String(name) = it { Some(code(access_type(name))) } else { None })
    };
    let (base, accessed) = (name(0), name(1)?);
    let within = base
        .filter(|base| *base != accessed)
        .zip(tag.at(2)?.text())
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

fn ranges(node: &Node) -> Option<String> {
    let bounds: Vec<_> = node.values().map(Value::text).collect::<Option<_>>()?;
    let ranges = bounds.as_chunks().0.iter().map(|[low, high]| code(format_args!("[{low}, {high})")));
    Some(format!("The value is in {}, or else it is poison. A range may wrap around.", some_of(ranges, MAX_LISTED)))
}

/// Each successor's share, as a percentage.
pub(crate) fn branch_shares(node: &Node) -> Option<Vec<String>> {
    let numbers = node
        .values()
        .filter(|it| matches!(it, Value::Word(_)))
        .filter(|_| node.at(0).and_then(Value::text) == Some("branch_weights"));
    // Weights are unsigned, and are printed as signed.
    let weights: Vec<_> =
        numbers.map(|it| Some(f64::from(it.text()?.parse::<i64>().ok()? as u32))).collect::<Option<_>>()?;
    let total: f64 = weights.iter().sum();
    let share = |weight: &f64| format!("{}%", (weight / total * 10_000.0).round() / 100.0);
    (total > 0.0).then(|| weights.iter().map(share).collect())
}

fn profile(node: &Node) -> Option<String> {
    match (node.at(0)?.text()?, branch_shares(node)) {
        (_, Some(shares)) if shares.len() > 1 => {
            Some(format!("The choices are taken {} of the time.", some_of(shares.into_iter(), MAX_LISTED)))
        }
        ("branch_weights" | "function_entry_count", _) => {
            Some(format!("Ran {} times in the profile.", code(node.at(1)?.text()?)))
        }
        _ => None,
    }
}

fn loop_hints(snapshot: &Snapshot, node: &Node) -> Option<String> {
    let hint = |value: &Value| {
        let hint = value.node(snapshot)?;
        let name = hint.at(0)?.text()?.strip_prefix("llvm.loop.")?;
        let argument = hint.at(1).and_then(Value::text);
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

fn module_flag(node: &Node) -> Option<String> {
    let [(_, Value::Word(behaviour)), (_, Value::String(name)), (_, value)] = &node.entries[..] else { return None };
    let rule = match behaviour.as_str() {
        "1" => "it is an error if they differ",
        "2" => "there is a warning if they differ",
        "3" => "another flag must have a given value",
        "4" => "this value wins",
        "5" => "the lists are joined",
        "6" => "the lists are joined without repeats",
        "7" => "the greater wins",
        "8" => "the lesser wins",
        _ => return None,
    };
    Some(format!(
        "The module flag {} is {}. When modules are linked, {rule}.",
        code(name),
        value.text().map_or("a list".to_owned(), code)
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
