//! What the thing under the cursor is, with the most useful line first.

mod blocks;
mod constants;
mod data_layout;
mod globals;
pub(crate) mod intrinsics;
mod memory;
mod metadata;
mod source_types;
mod types;
mod values;
mod words;

use ll_analysis::{DataLayout, Layouts, LocalKind, Snapshot, SourcePosition};
use ll_syntax::{Kind, Namespace, Node, TextRange, TextSize, Token};

pub(crate) use self::metadata::shares_of;
use crate::cursor::{Referent, referent_at};
use crate::fixes::Call;

const MAX_BYTES: u32 = 1200;
const MAX_LINES: usize = 12;

/// What only the world outside the document knows.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The data layout of the module's target, for a module that has none of its own.
    pub target_layout: Option<&'a str>,
    /// The text of a line, if its file is there.
    pub source_line: &'a dyn Fn(&SourcePosition) -> Option<String>,
}

impl Context<'_> {
    pub const NONE: Context<'static> = Context { target_layout: None, source_line: &|_| None };

    /// Also says where the rules are from, if not from the module.
    pub(crate) fn layouts<'s>(&self, snapshot: &'s Snapshot) -> (Layouts<'s>, Option<&'static str>) {
        let (rules, origin) = match (DataLayout::of(snapshot), self.target_layout) {
            (Some(own), _) => (own, None),
            (None, Some(target)) => {
                (DataLayout::new(target), Some("The module has no data layout, so this is by its target's."))
            }
            (None, None) => {
                (DataLayout::new(""), Some("The module has no data layout, so this is by LLVM's defaults."))
            }
        };
        (Layouts::new(snapshot, rules), origin)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub paragraphs: Vec<Paragraph>,
    /// An intrinsic that only LLVM can say more of.
    pub intrinsic: Option<Call>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Paragraph {
    /// IR.
    Code(String),
    /// Text in some other language, or a table.
    Plain(String),
    /// Markdown, in which text from the file is only ever in code spans.
    Prose(String),
}

/// The token under the cursor, and the nodes around it.
struct Place<'a> {
    snapshot: &'a Snapshot,
    context: Context<'a>,
    path: &'a [Node<'a>],
    token: Token<'a>,
}

/// Adds what it has to say of a token.
type Provider = fn(&Place) -> Option<Vec<Paragraph>>;

const PROVIDERS: &[Provider] = &[
    memory::effects,
    metadata::attachment,
    data_layout::pieces,
    types::address,
    constants::value,
    words::explanation,
    types::written,
];

pub fn hover(snapshot: &Snapshot, offset: TextSize, context: Context) -> Option<Hover> {
    let referent = referent_at(snapshot, offset);
    let tree = snapshot.tree_at(offset);
    let (path, token) = tree.root().descend(referent.as_ref().map_or(offset, |(range, _)| range.start()))?;
    let place = Place { snapshot, context, path: &path, token };

    let mut intrinsic = None;
    let mut paragraphs = match referent.map(|(_, referent)| referent) {
        None => Vec::new(),
        Some(Referent::Local { function: item, key }) => {
            let describe = |function: &ll_analysis::Function| match key.find(function)? {
                local if local.kind == LocalKind::Block => {
                    snapshot.with_function(&item, |whole| Some(blocks::describe(snapshot, whole, key.find(whole)?)))?
                }
                // On an opcode, a value that has a name needs no introduction.
                local if token.kind() == Kind::Opcode && !local.is_implicit => None,
                local => Some(values::describe(snapshot, function, local)),
            };
            key.read(snapshot, &item, describe).flatten().unwrap_or_default()
        }
        Some(Referent::Symbol(symbol)) => match symbol.namespace {
            Namespace::Global => {
                if symbol.is_intrinsic() {
                    intrinsic = Call::of_intrinsic(snapshot, &symbol, token.range().start());
                }
                globals::describe(snapshot, &symbol)
            }
            Namespace::Type => types::named(&place, &symbol),
            Namespace::Metadata => metadata::describe(&place, &symbol),
            _ => snapshot
                .definitions(&symbol)
                .take(4)
                .map(|item| Paragraph::Code(source(snapshot, item.range)))
                .collect(),
        },
    };
    paragraphs.extend(PROVIDERS.iter().filter_map(|provide| provide(&place)).flatten());
    (!paragraphs.is_empty()).then_some(Hover { range: token.range(), paragraphs, intrinsic })
}

/// The start of some source text, with plain line ends.
fn source(snapshot: &Snapshot, range: TextRange) -> String {
    let shown = crate::text::start_of(snapshot, range, MAX_BYTES);
    let mut lines = shown.lines();
    let text = lines.by_ref().take(MAX_LINES).collect::<Vec<_>>().join("\n");
    if lines.next().is_some() || range.len() > MAX_BYTES.into() { text + " …" } else { text }
}

/// Short facts, one on each line.
fn list(facts: impl IntoIterator<Item = String>) -> Option<Paragraph> {
    let lines: Vec<_> = facts.into_iter().map(|fact| format!("- {fact}")).collect();
    (!lines.is_empty()).then(|| Paragraph::Prose(lines.join("\n")))
}

fn reference(anchor: &str) -> String {
    format!("[Language Reference](https://llvm.org/docs/LangRef.html#{anchor})")
}

/// Checks that the hover at `¦` has these texts in this order, the first of them at its very start.
#[cfg(test)]
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    for fixture in crate::fixture::fixtures(text) {
        let context = Context { source_line: &|it| (it.line == 7).then(|| "  return n;".to_owned()), ..Context::NONE };
        let paragraphs = hover(&fixture.document, fixture.cursor, context).map_or(Vec::new(), |it| it.paragraphs);
        let texts = paragraphs
            .iter()
            .map(|(Paragraph::Code(text) | Paragraph::Plain(text) | Paragraph::Prose(text))| text.as_str());
        let all = texts.collect::<Vec<_>>().join("\n");
        assert!(expected.first().map_or(all.is_empty(), |first| all.starts_with(first)) && all.len() < 4000, "{all}");
        expected.iter().fold(all.as_str(), |rest, wanted| {
            rest.split_once(wanted).unwrap_or_else(|| panic!("no `{wanted}` in\n{all}")).1
        });
    }
}
