//! One function with just enough of its module for LLVM to judge it, in a time that does not depend on the file's size.

use ll_analysis::{PlacedItem, Reference, ReferenceKind, Snapshot};
use ll_syntax::{ItemKind, Namespace, Symbol};
use rustc_hash::FxHashSet;

use super::Draft;
use crate::TextEdit;
use crate::reach::Need;
use crate::subset::{Form, Policy, Step, Style, Subset};

/// Some intrinsics look into the initialiser of a variable that they are given, and those are small.
const SMALL_VARIABLE: u32 = 400;

impl Draft {
    pub fn slice(snapshot: &Snapshot, item: &PlacedItem) -> Draft {
        let policy = Slice { snapshot, subject: *item, used_directly: FxHashSet::default() };
        let mut subset = Subset::new(snapshot, policy, Style::default());
        subset.add([*item]);
        let target = ["triple", "datalayout"].map(|key| Symbol::named(Namespace::Target, key));
        let lists = ["llvm.module.flags", "llvm.dbg.cu"].map(|name| Symbol::named(Namespace::Metadata, name));
        for symbol in target.iter().chain(&lists) {
            subset.add_definitions(symbol);
        }
        let mut draft = Draft::default();
        for part in subset.parts.into_values() {
            draft.ranges.push(part.item.range);
            for edit in part.edits.into_iter().filter(|edit| !edit.range.is_empty()) {
                draft.patch(edit.range, edit.text);
            }
        }
        draft
    }
}

struct Slice<'a> {
    snapshot: &'a Snapshot,
    subject: PlacedItem,
    /// The globals that the subject names.
    used_directly: FxHashSet<Symbol>,
}

impl Policy for Slice<'_> {
    fn form(&mut self, item: &PlacedItem, need: Need) -> Form {
        let is_used_directly = || self.snapshot.symbol_of(item).is_some_and(|it| self.used_directly.contains(&it));
        match item.kind {
            _ if need == Need::Root => Form::Whole,
            ItemKind::Global if item.range.len() <= SMALL_VARIABLE.into() && is_used_directly() => Form::Whole,
            ItemKind::Global | ItemKind::Define => Form::StandIn,
            _ => Form::Whole,
        }
    }

    fn step(&mut self, item: &PlacedItem, reference: &Reference) -> Step {
        let is_subject = *item == self.subject;
        match reference.kind {
            ReferenceKind::Assembly => Step::Ignore,
            // No rule about a function's body reads these.
            ReferenceKind::DebugList(_, range) if !is_subject => Step::Cut(TextEdit { range, text: String::new() }),
            // Other functions lose their blocks.
            ReferenceKind::BlockAddress(range)
                if self.snapshot.symbol_of(&self.subject).as_ref() != Some(&reference.symbol) =>
            {
                Step::Cut(TextEdit { range, text: "undef".to_owned() })
            }
            _ => {
                if is_subject && reference.symbol.namespace == Namespace::Global {
                    self.used_directly.insert(reference.symbol.clone());
                }
                Step::Follow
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
!0 = distinct !DICompileUnit(language: DW_LANG_C, globals: !2)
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
                !0 = distinct !DICompileUnit(language: DW_LANG_C)
                !1 = distinct !DISubprogram(unit: !0)
            "#]]
            .assert_eq(&slice.pieces().collect::<String>());
        }
    }
}
