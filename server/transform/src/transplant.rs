//! Takes a function out of a module that LLVM has printed, and puts it in the document's own names and numbers.

mod comments;
mod names;
mod surroundings;

use ll_analysis::{Document, Edit, Options, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Keyword, Kind, Name, Namespace, Node, Symbol};

use self::names::Names;
use self::surroundings::Surroundings;
use crate::TextEdit;
use crate::standalone::{Standalone, UNNAMED};
use crate::subset::{prefix_range, removal};

pub struct Transplant {
    function: String,
    /// What the function needs and the document lacks.
    additions: Vec<(ItemKind, String)>,
    surroundings: Surroundings,
    /// A name that the passes rely on, and that means something else in the document.
    clash: Option<Symbol>,
}

/// A type must be defined before its use, and the others are by custom.
const BEFORE: &[ItemKind] = &[ItemKind::Type, ItemKind::Comdat, ItemKind::Global];
const AFTER: &[ItemKind] = &[ItemKind::Define, ItemKind::Declare];
const LAST: [ItemKind; 2] = [ItemKind::AttributeGroup, ItemKind::Metadata];

impl Transplant {
    /// `printed` is what LLVM has made of `standalone`. There is nothing to take if the function is gone from it.
    pub fn new(
        snapshot: &Snapshot,
        function: &PlacedItem,
        standalone: &Standalone,
        printed: &str,
    ) -> Option<Transplant> {
        let printed = Document::new(printed, Options::default());
        let mut symbol = snapshot.symbol_of(function)?;
        if let Name::Number(number) = symbol.name {
            symbol.name = Name::Text(format!("{UNNAMED}{number}").into());
        }
        let result = printed.definition(&symbol).filter(|it| it.kind == ItemKind::Define)?;
        let uses_records = uses_debug_records(snapshot, standalone);
        let in_own_style = |text: String| if uses_records { text } else { with_debug_intrinsics(&text) };

        let mut names = Names::new(snapshot, function, standalone, &printed);
        let text = in_own_style(names.translate(&result, own_linkage(&printed, &result, snapshot, function)?));
        let mut additions = Vec::new();
        while let Some(item) = names.next_missing() {
            snapshot.stop_if_stale();
            additions.push((item.kind, in_own_style(names.translate(&item, Vec::new()))));
        }
        let surroundings = Surroundings::of(&printed, &result);
        Some(Transplant { function: text, additions, surroundings, clash: names.clash })
    }

    fn added<'a>(&'a self, kinds: &'a [ItemKind]) -> impl Iterator<Item = &'a str> {
        kinds.iter().flat_map(|&kind| self.additions.iter().filter(move |it| it.0 == kind).map(|it| it.1.as_str()))
    }

    /// The function's text, and what is added right around it.
    fn with_neighbours(&self, function: &str) -> String {
        self.added(BEFORE).chain([function]).chain(self.added(AFTER)).collect::<Vec<_>>().join("\n\n")
    }

    /// The function with all that is added for it.
    pub fn text(&self) -> String {
        let last: String = self.added(&LAST).flat_map(|text| [text, "\n"]).collect();
        format!("{}\n{}{last}", self.with_neighbours(&self.function), if last.is_empty() { "" } else { "\n" })
    }

    /// The edits that put this in the place of `function`, or why that would change what the module does. `before` is
    /// the function as LLVM prints it without passes.
    pub fn edits(&self, snapshot: &Snapshot, function: &PlacedItem, before: &Self) -> Result<Vec<TextEdit>, String> {
        if let Some(symbol) = &self.clash {
            return Err(format!("the passes use `{symbol}`, and the module has something else under that name"));
        }
        self.surroundings.check(&before.surroundings, snapshot, function)?;
        let text = comments::carry_over(snapshot, function, &self.function);
        let mut edits = vec![Edit::Replace(function.range, self.with_neighbours(&text))];
        for kind in LAST {
            let lines: String = self.added(&[kind]).flat_map(|text| ["\n", text]).collect();
            if lines.is_empty() {
                continue;
            }
            let (neighbour, gap) = match snapshot.items_where(|it| it == kind).last() {
                Some(item) => (item, ""),
                None => (snapshot.items_where(|_| true).last().unwrap_or(*function), "\n"),
            };
            edits.push(Edit::insert(neighbour.range.end(), format!("{gap}{lines}")));
        }
        Ok(crate::text_edits(snapshot, &edits))
    }
}

/// The edits that give the printed function the linkage of the original. It was exported for the passes, and they have
/// not seen who else may compare its address.
fn own_linkage(
    printed: &Snapshot,
    result: &PlacedItem,
    snapshot: &Snapshot,
    function: &PlacedItem,
) -> Option<Vec<TextEdit>> {
    let (new, old) = (printed.parse_header(result), snapshot.parse_header(function));
    let (new, old) = (new.item()?, old.item()?);
    let mut edits = vec![TextEdit { range: prefix_range(new), text: snapshot.slice(prefix_range(old)).into_owned() }];
    if old.attribute(Keyword::LocalUnnamedAddr).is_none() {
        edits.extend(new.attribute(Keyword::LocalUnnamedAddr).map(|inferred| removal(printed, inferred.range())));
    }
    Some(edits)
}

/// LLVM 19 and later print debug records, and reject a module that has debug intrinsics as well.
fn uses_debug_records(snapshot: &Snapshot, standalone: &Standalone) -> bool {
    let is_declared = |name| snapshot.definition(&Symbol::named(Namespace::Global, name)).is_some();
    let is_used = |name| standalone.reach.contains(&Symbol::named(Namespace::Global, name));
    let intrinsics = ["llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.assign", "llvm.dbg.label", "llvm.dbg.addr"];
    if intrinsics.into_iter().any(is_used) {
        return false;
    }
    let has_records = || ll_syntax::tokens(&standalone.text).any(|token| token.kind == Kind::Hash);
    !intrinsics.into_iter().any(is_declared) || has_records()
}

fn with_debug_intrinsics(text: &str) -> String {
    let call = |record: Node| {
        let name = record.token(Kind::Word)?.text().replacen('_', ".", 1);
        let mut values: Vec<_> = record.record_arguments().map(|it| it.to_string()).collect();
        let location = values.pop()?;
        let text = format!("call void @llvm.{name}(metadata {}), !dbg {location}", values.join(", metadata "));
        Some(TextEdit { range: record.range(), text })
    };
    let mut edits = Vec::new();
    ll_syntax::parse(text).root().walk(&mut |element| {
        edits.extend(element.node().filter(|it| it.kind() == Kind::DebugRecord).and_then(call));
        matches!(element.kind(), Kind::Function | Kind::Body)
    });
    crate::apply(text, &edits)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::Purpose;
    use crate::fixture::fixtures;

    #[test]
    fn old_things_keep_their_numbers_and_new_ones_get_free_names() {
        let text = r#"@table = global i8 0
@3 = global i8 0
define internal void @f¦() #7 {
  store i8 0, ptr @3, !old !20
  ret void
}
declare i32 @puts(ptr)
attributes #7 = { nounwind cold }
!20 = distinct !{}
"#;
        let printed = r#"@ll-analyzer.unnamed.3 = external global i8
@table = private constant i8 1
define hidden void @f() local_unnamed_addr #0 {
  store i8 0, ptr @ll-analyzer.unnamed.3, !old !0, !new !1
  call i32 @puts(ptr @table)
  call void @llvm.trap() #1
  ret void
}
declare i32 @puts(ptr)
declare void @llvm.trap()
attributes #0 = { cold nounwind }
attributes #1 = { noreturn }
!ll-analyzer.nodes = !{!0}
!0 = distinct !{}
!1 = !{!0}
"#;
        for fixture in fixtures(text) {
            let (snapshot, function) = (&fixture.document, fixture.document.item_at(fixture.cursor).unwrap());
            let standalone = Standalone::new(snapshot, &function, Purpose::Passes { with_callees: false });
            let result = Transplant::new(snapshot, &function, &standalone, printed).unwrap();
            let edits = result.edits(snapshot, &function, &result);
            expect![[r#"
                @table = global i8 0
                @3 = global i8 0
                @table.1 = private constant i8 1

                define internal void @f() #7 {
                  store i8 0, ptr @3, !old !20, !new !21
                  call i32 @puts(ptr @table.1)
                  call void @llvm.trap() #8
                  ret void
                }

                declare void @llvm.trap()
                declare i32 @puts(ptr)
                attributes #7 = { nounwind cold }
                attributes #8 = { noreturn }
                !20 = distinct !{}
                !21 = !{!20}
            "#]]
            .assert_eq(&crate::apply(&snapshot.text().to_string(), &edits.unwrap()));
        }
    }

    #[test]
    fn a_debug_record_can_be_an_intrinsic() {
        assert_eq!(
            with_debug_intrinsics("define void @f(i8 %x) {\n  #dbg_value(i8 %x, !1, !DIExpression(), !2)\n}"),
            "define void @f(i8 %x) {\n  call void @llvm.dbg.value(metadata i8 %x, metadata !1, metadata !DIExpression()), !dbg !2\n}"
        );
    }
}
