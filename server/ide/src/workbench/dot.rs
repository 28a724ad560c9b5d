//! A graph in Graphviz's language.

use std::fmt::Write;

use super::Graph;
use crate::text::shortened;

const SHOWN_NAME: usize = 200;

impl Graph {
    pub fn dot(&self) -> String {
        let title = escaped(&self.function);
        let mut dot = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;\n");
        dot +=
            "  node [shape=box, fontname=\"monospace\", fontsize=10];\n  edge [fontname=\"monospace\", fontsize=10];\n";
        for (index, block) in self.blocks.iter().enumerate() {
            let mut label = format!("{}:\\l", escaped(&block.name));
            let more = (block.more_lines > 0).then(|| format!("… {} more", block.more_lines));
            block.lines.iter().chain(&more).for_each(|line| _ = write!(label, "  {}\\l", escaped(line)));
            let style = match block {
                _ if !block.reachable => ", style=dotted",
                _ if block.loop_header => ", style=bold",
                _ => "",
            };
            _ = writeln!(dot, "  b{index} [label=\"{label}\"{style}];");
        }
        for edge in &self.edges {
            let label = escaped(format!("{} {}", edge.label, edge.share.as_deref().unwrap_or_default()).trim());
            let label = (!label.is_empty()).then(|| format!("label=\"{label}\""));
            let style: Vec<_> = label.into_iter().chain(edge.back.then(|| "style=dashed".to_owned())).collect();
            let style = if style.is_empty() { String::new() } else { format!(" [{}]", style.join(", ")) };
            _ = writeln!(dot, "  b{} -> b{}{style};", edge.from, edge.to);
        }
        dot + "}\n"
    }
}

/// Graphviz reads backslash codes and HTML entities in a quoted label.
fn escaped(text: &str) -> String {
    shortened(text, SHOWN_NAME).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn names_stay_text() {
        let [fixture, _] = fixtures(
            "define void @\"a\\22]; x\\5C\"¦(i1 %c) {\n  br label %\"<b>&lt;\\0A\"\n\"<b>&lt;\\0A\":\n  \
             br i1 %c, label %\"<b>&lt;\\0A\", label %out\nout:\n  ret void\ndead:\n  unreachable\n}",
        );
        let graph = Graph::new(&fixture.document, &fixture.document.item_at(fixture.cursor).unwrap());
        expect![[r#"
            digraph "a\"]; x\\" {
              label="a\"]; x\\";
              labelloc=t;
              node [shape=box, fontname="monospace", fontsize=10];
              edge [fontname="monospace", fontsize=10];
              b0 [label="0:\l  br label %\"<b>&amp;lt;\\0A\"\l"];
              b1 [label="<b>&amp;lt; :\l  br i1 %c, label %\"<b>&amp;lt;\\0A\", label %out\l", style=bold];
              b2 [label="out:\l  ret void\l"];
              b3 [label="dead:\l  unreachable\l", style=dotted];
              b0 -> b1;
              b1 -> b1 [label="true", style=dashed];
              b1 -> b2 [label="false"];
            }
        "#]]
        .assert_eq(&graph.dot());
    }
}
