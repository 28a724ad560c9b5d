//! One function with just enough of its module for LLVM to judge it, in a time that does not depend on the file's size.

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Lexeme, Name, Namespace, Symbol, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::{Draft, stand_in};

/// Some intrinsics look into the initialiser of a variable that they are given, and those are small.
const SMALL_VARIABLE: u32 = 400;

/// The lists of a compile unit and of a type. They lead to most of the module.
pub(crate) const UNIT_LISTS: &[&str] = &["enums", "retainedTypes", "globals", "imports", "macros"];
pub(crate) const TYPE_LISTS: &[&str] = &["elements", "templateParams"];

/// No rule about a function's body reads these.
fn is_cut(field: &str) -> bool {
    field == "retainedNodes" || UNIT_LISTS.contains(&field) || TYPE_LISTS.contains(&field)
}

impl Draft {
    pub fn slice(snapshot: &Snapshot, function: &PlacedItem) -> Draft {
        let name = snapshot.symbol_of(function);
        let mut slicer = Slicer {
            snapshot,
            draft: Draft::default(),
            seen: name.iter().cloned().collect(),
            pending: Vec::new(),
            name,
        };
        let target = ["triple", "datalayout"].map(|key| Symbol::named(Namespace::Target, key));
        let lists = ["llvm.module.flags", "llvm.dbg.cu"].map(|name| Symbol::named(Namespace::Metadata, name));
        target.into_iter().chain(lists).for_each(|symbol| slicer.need(symbol, false));
        slicer.draft.ranges.push(function.range);
        slicer.follow(&snapshot.slice(function.range), Some(function.range.start()), true);
        while let Some((item, is_direct)) = slicer.pending.pop() {
            snapshot.stop_if_stale();
            slicer.add(&item, is_direct);
        }
        slicer.draft.ranges.sort_unstable_by_key(|range| range.start());
        slicer.draft
    }
}

struct Slicer<'a> {
    snapshot: &'a Snapshot,
    draft: Draft,
    name: Option<Symbol>,
    seen: FxHashSet<Symbol>,
    /// With whether the function itself uses the item.
    pending: Vec<(PlacedItem, bool)>,
}

impl Slicer<'_> {
    fn need(&mut self, symbol: Symbol, is_direct: bool) {
        if self.snapshot.definition(&symbol).is_some() && self.seen.insert(symbol.clone()) {
            let is_merged = matches!(symbol.namespace, Namespace::AttributeGroup | Namespace::Target)
                || symbol.namespace == Namespace::Metadata && symbol.name.text().is_some();
            let items = self.snapshot.definitions(&symbol).take(if is_merged { usize::MAX } else { 1 });
            self.pending.extend(items.map(|item| (item, is_direct)));
        }
    }

    fn add(&mut self, item: &PlacedItem, is_direct: bool) {
        let snapshot = self.snapshot;
        self.draft.ranges.push(item.range);
        let is_wanted_whole = is_direct && item.range.len() <= SMALL_VARIABLE.into();
        if let Some((body, empty)) = stand_in::body(snapshot, item) {
            self.draft.patch(body, empty);
            self.follow(
                &snapshot.slice(TextRange::new(item.range.start(), body.start())),
                Some(item.range.start()),
                false,
            );
        } else if item.kind == ItemKind::Global
            && !is_wanted_whole
            && let Some(declaration) = stand_in::variable(snapshot, item)
        {
            self.follow(&declaration, None, false);
            self.draft.patch(item.range, declaration);
        } else {
            self.follow(&snapshot.slice(item.range), Some(item.range.start()), false);
        }
    }

    /// Needs every name in a text. `start` is its place in the document, unless it is a stand-in.
    fn follow(&mut self, text: &str, start: Option<TextSize>, is_function: bool) {
        let mut tokens = ll_syntax::tokens(text);
        let mut defined = None;
        while let Some(token) = tokens.next() {
            let name = |token: Lexeme| Name::from_token(token.text(text));
            let mut replace = |range: TextRange, with| start.map(|start| self.draft.patch(range + start, with));
            match (token.kind, token.text(text)) {
                // The verifier does count a vector's elements.
                (Kind::Label, field) if !is_function && is_cut(field) && !text.contains("DW_TAG_array_type") => {
                    tokens
                        .nth(1)
                        .filter(|value| value.kind == Kind::MetadataId)
                        .map(|list| replace(list.range(), "null"));
                }
                // Other functions lose their blocks.
                (Kind::Word, "blockaddress") => {
                    let parts: Vec<_> = tokens.by_ref().take(5).collect();
                    if let [_, function, _, _, close] = parts[..]
                        && self.name.as_ref().is_none_or(|own| own.name != name(function))
                    {
                        replace(token.range().cover(close.range()), "undef");
                    }
                }
                (Kind::Word, "comdat") if let Some(owner) = defined => {
                    self.need(Symbol::new(Namespace::Comdat, name(owner)), false)
                }
                // The lexer cannot tell a type from a local, and a needless type does no harm.
                (Kind::Local, _) => self.need(Symbol::new(Namespace::Type, name(token)), false),
                (Kind::MetadataName, _) => {}
                (kind, _) if let Some(namespace) = kind.namespace() => {
                    defined = defined.or(Some(token).filter(|_| kind == Kind::Global));
                    self.need(Symbol::new(namespace, name(token)), is_function);
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::excerpt::Draft;
    use crate::fixture::fixtures;

    #[test]
    fn a_slice_has_what_its_function_reaches_and_no_more() {
        let text = r#"
%Used = type { i8 }
%Unused = type { i8 }
$callee = comdat any
@near = constant ptr @far
@far = internal thread_local global [2 x ptr] [ptr @other, ptr null]
define void @callee(ptr byval(%Used)) #0 comdat {
  call void @other()
  ret void
}
define void @other() { ret void }
define void @f¦() !dbg !1 {
  call void @callee(ptr @near)
  store ptr blockaddress(@other, %b), ptr null
  ret void
}
attributes #0 = { cold }
attributes #1 = { hot }
!0 = distinct !DICompileUnit(globals: !2)
!1 = distinct !DISubprogram(unit: !0)
!2 = !{}
"#;
        for fixture in fixtures(text) {
            let snapshot = &fixture.document;
            let slice = Draft::slice(snapshot, &snapshot.item_at(fixture.cursor).unwrap()).finish(snapshot);
            expect![[r#"
                %Used = type { i8 }
                $callee = comdat any
                @near = constant ptr @far
                @far = external thread_local global [2 x ptr]
                define void @callee(ptr byval(%Used)) #0 comdat { unreachable }
                define void @f() !dbg !1 {
                  call void @callee(ptr @near)
                  store ptr undef, ptr null
                  ret void
                }
                attributes #0 = { cold }
                !0 = distinct !DICompileUnit(globals: null)
                !1 = distinct !DISubprogram(unit: !0)
            "#]]
            .assert_eq(&slice.pieces().collect::<String>());
        }
    }
}
