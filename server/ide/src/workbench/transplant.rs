//! Takes a function out of a module that LLVM has printed, and puts it in the document's own names and numbers.

use std::collections::VecDeque;

use ll_analysis::{Document, Edit, Options, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Keyword, Kind, Name, Namespace, Node, Symbol, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::prefix_range;
use super::standalone::{NODE_LIST, Standalone, UNNAMED};
use super::symbols::{edited, removal, renamed};
use crate::TextEdit;
use crate::metadata::Value;

#[derive(PartialEq, Eq)]
pub struct Transplant {
    function: String,
    /// What the function needs and the document lacks.
    additions: Vec<(ItemKind, String)>,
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
        let mut names = Names::new(snapshot, standalone, &printed);
        let uses_records = uses_debug_records(snapshot, standalone);
        let translated = |names: &mut Names, item: &PlacedItem| {
            let text = renamed(&printed.slice(item.range), |symbol| Some(names.in_document(symbol)));
            if uses_records { text } else { with_debug_intrinsics(&text) }
        };
        let text = with_own_linkage(&translated(&mut names, &result), &snapshot.slice(function.range))?;
        let mut additions = Vec::new();
        while let Some(item) = names.missing.pop_front() {
            snapshot.stop_if_stale();
            additions.push((item.kind, translated(&mut names, &item)));
        }
        Some(Transplant { function: text, additions })
    }

    fn added<'a>(&'a self, kinds: &'a [ItemKind]) -> impl Iterator<Item = &'a str> {
        kinds.iter().flat_map(|&kind| self.additions.iter().filter(move |it| it.0 == kind).map(|it| it.1.as_str()))
    }

    /// The function, and what is added right around it.
    fn replacement(&self) -> String {
        self.added(BEFORE).chain([self.function.as_str()]).chain(self.added(AFTER)).collect::<Vec<_>>().join("\n\n")
    }

    /// The function with all that is added for it.
    pub fn text(&self) -> String {
        let last: String = self.added(&LAST).flat_map(|text| [text, "\n"]).collect();
        format!("{}\n{}{last}", self.replacement(), if last.is_empty() { "" } else { "\n" })
    }

    /// The edits that put this in the place of `function`, or why that would break the module.
    pub fn edits(&self, snapshot: &Snapshot, function: &PlacedItem) -> Result<Vec<TextEdit>, String> {
        let name = Name::from_token(&snapshot.slice(function.name));
        if snapshot.block_addresses().iter().any(|it| it.function == name && !function.range.contains_range(it.range)) {
            return Err("a `blockaddress` outside the function names one of its blocks".to_owned());
        }
        let mut edits = vec![Edit::Replace(function.range, self.replacement())];
        for kind in LAST {
            let lines: String = self.added(&[kind]).flat_map(|text| ["\n", text]).collect();
            let (neighbour, gap) = match snapshot.items_where(|it| it == kind).last() {
                Some(item) => (Some(item), ""),
                None => (snapshot.items_where(|_| true).last(), "\n"),
            };
            let end = neighbour.filter(|_| !lines.is_empty()).map(|it| TextRange::empty(it.range.end()));
            edits.extend(end.map(|end| Edit::Replace(end, format!("{gap}{lines}"))));
        }
        Ok(crate::text_edits(snapshot, &edits))
    }
}

/// From the printed module's names to the document's.
struct Names<'a> {
    snapshot: &'a Snapshot,
    standalone: &'a Standalone,
    printed: &'a Snapshot,
    known: FxHashMap<Symbol, Name>,
    /// The document's attribute groups, by their attributes.
    groups: FxHashMap<Vec<String>, Name>,
    /// The items of the printed module that have got a new name, and are still to be copied.
    missing: VecDeque<PlacedItem>,
    taken: FxHashSet<Symbol>,
    next_numbers: FxHashMap<Namespace, u32>,
}

impl<'a> Names<'a> {
    fn new(snapshot: &'a Snapshot, standalone: &'a Standalone, printed: &'a Snapshot) -> Self {
        let mut known = FxHashMap::default();
        let list = printed.definition(&Symbol::named(Namespace::Metadata, NODE_LIST)).map(|it| printed.slice(it.range));
        let list = ll_syntax::parse(&list.unwrap_or_default());
        let tuple = list.root().nodes().next().and_then(|it| it.node(Kind::MetadataTuple));
        for (entry, &old) in tuple.into_iter().flat_map(Node::children).filter_map(Value::of).zip(&standalone.nodes) {
            if let Value::Reference(new) = entry {
                known.entry(Symbol::new(Namespace::Metadata, Name::Number(new))).or_insert(Name::Number(old));
            }
        }
        let mut groups = FxHashMap::default();
        let symbols =
            snapshot.items_where(|kind| kind == ItemKind::AttributeGroup).filter_map(|it| snapshot.symbol_of(&it));
        symbols.for_each(|symbol| _ = groups.entry(attributes(snapshot, &symbol)).or_insert(symbol.name));
        let (missing, taken, next_numbers) = Default::default();
        Names { snapshot, standalone, printed, known, groups, missing, taken, next_numbers }
    }

    fn in_document(&mut self, symbol: &Symbol) -> Name {
        if let Some(name) = self.known.get(symbol) {
            return name.clone();
        }
        let name = self.existing(symbol).unwrap_or_else(|| {
            self.missing.extend(self.printed.definition(symbol));
            self.fresh(symbol)
        });
        self.known.insert(symbol.clone(), name.clone());
        name
    }

    fn existing(&self, symbol: &Symbol) -> Option<Name> {
        if symbol.namespace == Namespace::AttributeGroup {
            return self.groups.get(&attributes(self.printed, symbol)).cloned();
        }
        if let Some(number) = symbol.name.text()?.strip_prefix(UNNAMED).and_then(|number| number.parse().ok()) {
            return Some(Name::Number(number));
        }
        // What a pass declares, it means by its name. What it defines only happens to have one.
        let is_declared = self.printed.definition(symbol).is_some_and(|item| {
            self.printed.signature(&item).and_then(|it| it.global()).is_some_and(|it| it.is_declaration)
        });
        let is_same = is_declared || self.standalone.symbols.contains(symbol);
        (is_same && self.snapshot.definition(symbol).is_some()).then(|| symbol.name.clone())
    }

    fn fresh(&mut self, symbol: &Symbol) -> Name {
        let (snapshot, namespace) = (self.snapshot, symbol.namespace);
        let mut take = |name: &Name| {
            let symbol = Symbol::new(namespace, name.clone());
            snapshot.definition(&symbol).is_none() && self.taken.insert(symbol)
        };
        let kind = match namespace {
            Namespace::Metadata => ItemKind::Metadata,
            Namespace::AttributeGroup => ItemKind::AttributeGroup,
            _ => {
                let stem = symbol.name.text().unwrap_or("unnamed");
                let spelled = |count| if count == 0 { stem.to_owned() } else { format!("{stem}.{count}") };
                return (0..u32::MAX)
                    .map(|count| Name::Text(spelled(count).into()))
                    .find(take)
                    .unwrap_or(Name::Number(0));
            }
        };
        let next = self.next_numbers.entry(namespace).or_insert_with(|| {
            match snapshot.items_where(|it| it == kind).last().and_then(|it| snapshot.symbol_of(&it)) {
                Some(Symbol { name: Name::Number(last), .. }) => last,
                _ => 0,
            }
        });
        while !take(&Name::Number(*next)) {
            *next = next.wrapping_add(1);
        }
        Name::Number(*next)
    }
}

fn attributes(snapshot: &Snapshot, group: &Symbol) -> Vec<String> {
    let mut attributes = crate::properties::group_members(snapshot, group);
    attributes.sort();
    attributes
}

/// The function was exported for the passes, and they have not seen who else may compare its address.
fn with_own_linkage(text: &str, original: &str) -> Option<String> {
    let [new, old] =
        [text, original].map(|text| ll_syntax::items(text).first().map(|item| ll_syntax::parse_header(text, item)));
    let (new, old) = (new?, old?);
    let [new, old] = [&new, &old].map(|parse| parse.root().nodes().next()?.node(Kind::Header));
    let (new, old) = (new?, old?);
    let mut edits = vec![TextEdit { range: prefix_range(new), text: original[prefix_range(old)].to_owned() }];
    let inferred =
        new.attribute(Keyword::LocalUnnamedAddr).filter(|_| old.attribute(Keyword::LocalUnnamedAddr).is_none());
    edits.extend(inferred.map(|it| removal(text, it.range())));
    Some(edited(text, edits))
}

/// LLVM 19 and later print debug records, and reject a module that has debug intrinsics as well.
fn uses_debug_records(snapshot: &Snapshot, standalone: &Standalone) -> bool {
    let is_declared = |name| snapshot.definition(&Symbol::named(Namespace::Global, name)).is_some();
    let has_intrinsics =
        standalone.text.contains("@llvm.dbg.") || ["llvm.dbg.value", "llvm.dbg.declare"].into_iter().any(is_declared);
    !has_intrinsics || standalone.text.contains("#dbg_")
}

fn with_debug_intrinsics(text: &str) -> String {
    let call = |record: Node| {
        let name = record.token(Kind::Word)?.text().replacen('_', ".", 1);
        let values = record.children().filter(|it| it.node().is_some() || it.kind() == Kind::MetadataId);
        let mut values: Vec<_> = values.map(|it| it.to_string()).collect();
        let location = values.pop()?;
        let text = format!("call void @llvm.{name}(metadata {}), !dbg {location}", values.join(", metadata "));
        Some(TextEdit { range: record.range(), text })
    };
    let mut edits = Vec::new();
    ll_syntax::parse(text).root().walk(&mut |element| {
        edits.extend(element.node().filter(|it| it.kind() == Kind::DebugRecord).and_then(call));
        matches!(element.kind(), Kind::Function | Kind::Body)
    });
    edited(text, edits)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::fixture::fixtures;
    use crate::workbench::Purpose;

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
            let edits = Transplant::new(snapshot, &function, &standalone, printed).unwrap().edits(snapshot, &function);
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
