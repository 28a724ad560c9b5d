//! A module of one function and what it reaches. Unlike a slice, which only has to get the same verdict, it keeps the
//! function's meaning, so it can be optimised and compiled.

use std::collections::{BTreeMap, VecDeque};

use ll_analysis::{GlobalKind, GlobalSignature, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Keyword, Kind, Name, Namespace, Node, Symbol, TextRange, TextSize, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::{Form, declare_alias, is_interposable, reform};
use super::symbols::{bodies_named, edited, for_each_symbol, removal, renamed};
use crate::TextEdit;
use crate::excerpt::{TYPE_LISTS, UNIT_LISTS};

/// The most text of callees that is taken, nearest first. It bounds the time that a pipeline takes.
const CALLEE_BUDGET: TextSize = TextSize::new(512 << 10);

/// LLVM renumbers metadata. It prints this list of all nodes back with their new numbers.
pub(super) const NODE_LIST: &str = "ll-analyzer.nodes";
/// It also renumbers unnamed globals and types, so each gets a name: this and its number.
pub(super) const UNNAMED: &str = "ll-analyzer.unnamed.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// For a person to keep: variables have their initialisers, and debug info its types.
    Reproducer,
    /// For code generation, which is to emit this function and no other.
    Code { with_callees: bool },
    /// For passes whose result may go back into the document, so that nothing but the function may change.
    Passes { with_callees: bool },
}

pub struct Standalone {
    pub text: String,
    /// All that is taken from the document.
    pub(super) symbols: FxHashSet<Symbol>,
    /// In the order of [`NODE_LIST`].
    pub(super) nodes: Vec<u32>,
}

impl Standalone {
    pub fn new(snapshot: &Snapshot, function: &PlacedItem, purpose: Purpose) -> Standalone {
        let mut extractor = Extractor {
            snapshot,
            purpose,
            parts: BTreeMap::new(),
            seen: snapshot.symbol_of(function).into_iter().collect(),
            exported: FxHashSet::from_iter([function.range.start()]),
            pending: VecDeque::from([*function]),
            budget: CALLEE_BUDGET,
        };
        extractor.drain();
        extractor.add_directives();
        let mut lists: Vec<_> = snapshot.names(Namespace::Metadata).filter(|name| name.contains('.')).collect();
        // The compile units come last, since only those are listed that something else has led to.
        lists.sort_by_key(|&name| (name == "llvm.dbg.cu", name));
        lists.into_iter().for_each(|name| extractor.add_list(name));
        extractor.finish()
    }
}

struct Extractor<'a> {
    snapshot: &'a Snapshot,
    purpose: Purpose,
    /// The new text of each item, by its place in the document.
    parts: BTreeMap<TextSize, (PlacedItem, String)>,
    seen: FxHashSet<Symbol>,
    /// The places of the functions that must be definitions.
    exported: FxHashSet<TextSize>,
    pending: VecDeque<PlacedItem>,
    budget: TextSize,
}

impl Extractor<'_> {
    fn need(&mut self, symbol: Symbol) {
        if !self.seen.contains(&symbol) {
            let is_merged = matches!(symbol.namespace, Namespace::AttributeGroup | Namespace::Target);
            self.pending.extend(self.snapshot.definitions(&symbol).take(if is_merged { usize::MAX } else { 1 }));
            self.seen.insert(symbol);
        }
    }

    fn drain(&mut self) {
        while let Some(item) = self.pending.pop_front() {
            self.snapshot.stop_if_stale();
            let text = self.reduced(&item);
            self.add(item, text);
        }
    }

    fn add(&mut self, item: PlacedItem, text: String) {
        for_each_symbol(&text, |_, symbol| self.need(symbol));
        for function in bodies_named(&text).filter(|it| item.kind != ItemKind::Declare && self.seen.contains(it)) {
            self.pending
                .extend(self.snapshot.definition(&function).filter(|it| self.exported.insert(it.range.start())));
        }
        self.parts.insert(item.range.start(), (item, text));
    }

    fn reduced(&mut self, item: &PlacedItem) -> String {
        let snapshot = self.snapshot;
        let Some(global) = snapshot.signature(item).and_then(|it| it.global()).filter(|it| !it.is_declaration) else {
            let text = without_use_list_orders(&snapshot.slice(item.range));
            return if item.kind == ItemKind::Metadata { self.without_long_lists(text) } else { text };
        };
        let is_function = item.kind == ItemKind::Define;
        let head = if is_function { TextRange::at(item.range.start(), global.header_length) } else { item.range };
        let text = without_use_list_orders(&snapshot.slice(head));
        let form = if is_function { self.function_form(item, global) } else { self.variable_form(global, &text) };
        let parse = ll_syntax::parse(&text);
        let Some(node) = parse.root().nodes().next() else { return text };
        let node = node.node(Kind::Header).unwrap_or(node);
        let comdat = self.comdat(node).filter(|_| matches!(form, Form::Exported | Form::Unchanged));
        if matches!(global.kind, GlobalKind::Alias | GlobalKind::IFunc) {
            let has_program_space = snapshot.target("datalayout").is_some_and(|layout| layout.contains('P'));
            return declare_alias(node, global, has_program_space).unwrap_or(text);
        }
        let mut text = reform(&text, node, global, form, comdat.is_some());
        comdat.into_iter().for_each(|comdat| self.need(comdat));
        if is_function && form != Form::Declared {
            text += &without_use_list_orders(&snapshot.slice(item.range))[head.len().into()..];
        }
        text
    }

    fn function_form(&mut self, item: &PlacedItem, global: &GlobalSignature) -> Form {
        let as_callee = match self.purpose {
            _ if self.exported.contains(&item.range.start()) => return Form::Exported,
            Purpose::Code { with_callees: true } => Form::Borrowed,
            // Attributes are not inferred from a borrowed body.
            Purpose::Passes { with_callees: true } => Form::Exported,
            _ => return Form::Declared,
        };
        match self.budget.checked_sub(item.range.len()).filter(|_| !is_interposable(global.linkage)) {
            Some(rest) => self.budget = rest,
            None => return Form::Declared,
        }
        as_callee
    }

    fn variable_form(&self, global: &GlobalSignature, text: &str) -> Form {
        match (global.kind, self.purpose) {
            (GlobalKind::Constant, Purpose::Reproducer | Purpose::Code { .. }) => Form::Unchanged,
            (_, Purpose::Reproducer) => Form::Exported,
            // Passes would remove a block whose address they do not see taken.
            _ if text.contains("blockaddress") => Form::Exported,
            (GlobalKind::Constant, _) if !is_interposable(global.linkage) => Form::Borrowed,
            _ => Form::Declared,
        }
    }

    /// The comdat to keep. One that has another global's name cannot be emitted for COFF without that global.
    fn comdat(&self, node: Node) -> Option<Symbol> {
        let own = Symbol::new(Namespace::Comdat, node.defined_name()?.name());
        let named = node.attribute(Keyword::Comdat)?.token(Kind::Comdat).and_then(|it| it.symbol());
        Some(named.unwrap_or(own.clone())).filter(|it| *it == own || matches!(self.purpose, Purpose::Passes { .. }))
    }

    fn without_long_lists(&self, text: String) -> String {
        let fields = match self.purpose {
            _ if text.contains("!DICompileUnit(") => UNIT_LISTS,
            Purpose::Reproducer => return text,
            // The verifier counts a vector's elements.
            _ if text.contains("!DICompositeType(") && !text.contains("DW_TAG_array_type") => TYPE_LISTS,
            _ => return text,
        };
        without_fields(&text, fields)
    }

    fn add_directives(&mut self) {
        // A compile puts its own target first.
        if self.purpose == Purpose::Reproducer {
            ["triple", "datalayout"].into_iter().for_each(|key| self.need(Symbol::named(Namespace::Target, key)));
        }
        // The module's assembly may define macros and symbols for the function's.
        let has_assembly =
            self.parts.values().any(|(item, text)| item.kind == ItemKind::Define && text.contains(" asm "));
        for item in self.snapshot.items_where(|kind| kind == ItemKind::Other) {
            let text = crate::start_of(self.snapshot, item.range, 16);
            if text.starts_with("source_filename") || (has_assembly && text.starts_with("module")) {
                self.pending.push_back(item);
            }
        }
        self.drain();
    }

    /// Takes the entries of a named list that are about the whole module, or about what has been taken from it.
    fn add_list(&mut self, name: &str) {
        let (snapshot, list) = (self.snapshot, Symbol::named(Namespace::Metadata, name));
        let is_wanted = |entry: &Symbol| {
            let text = snapshot.definition(entry).map(|node| snapshot.slice(node.range)).unwrap_or_default();
            let mut is_foreign = text.contains("!\"CG Profile\"");
            for_each_symbol(&text, |_, it| is_foreign |= it.namespace == Namespace::Global && !self.seen.contains(&it));
            match name {
                "llvm.dbg.cu" => self.seen.contains(entry),
                "llvm.module.flags" => !text.contains("!\"CG Profile\""),
                _ => !is_foreign && !text.contains("!DI"),
            }
        };
        let mut entries = Vec::new();
        for item in snapshot.definitions(&list) {
            for_each_symbol(&snapshot.slice(item.range), |_, entry| {
                entries.extend(is_wanted(&entry).then(|| entry.to_string()))
            });
        }
        if let Some(item) = snapshot.definition(&list).filter(|_| !entries.is_empty()) {
            self.add(item, format!("{list} = !{{{}}}", entries.join(", ")));
            self.drain();
        }
    }

    /// As in the document, but with definitions after declarations. When LLVM upgrades an old intrinsic that is the
    /// last function, it leaves the new one half done.
    fn in_order(&self) -> Vec<&(PlacedItem, String)> {
        let mut parts: Vec<_> = self.parts.values().collect();
        let declared = parts.iter().rfind(|(_, text)| text.starts_with("declare")).map(|(item, _)| item.range.end());
        let is_definition = |text: &str| text.starts_with("define");
        parts.sort_by_key(|(item, text)| {
            let start = item.range.start();
            declared.filter(|_| is_definition(text)).map_or(start, |end| start.max(end))
        });
        parts
    }

    /// New names for what has none. Before LLVM 18, the numbers of globals must have no gaps.
    fn unnamed(&self) -> FxHashMap<Symbol, Name> {
        let is_for_passes = matches!(self.purpose, Purpose::Passes { .. });
        let items = self.in_order().into_iter().map(|(item, _)| item).filter(|item| match item.kind {
            ItemKind::Define | ItemKind::Declare | ItemKind::Global => true,
            kind => kind == ItemKind::Type && is_for_passes,
        });
        let unnamed = items.filter_map(|item| self.snapshot.symbol_of(item)).filter(|it| it.name.text().is_none());
        let name = |(symbol, next): (Symbol, u32)| {
            let name =
                if is_for_passes { Name::Text(format!("{UNNAMED}{}", symbol.name).into()) } else { Name::Number(next) };
            (symbol, name)
        };
        unnamed.zip(0..).map(name).collect()
    }

    fn finish(self) -> Standalone {
        let (new_names, mut text, mut previous) = (self.unnamed(), String::new(), None);
        for (item, part) in self.in_order() {
            let group = match item.kind {
                ItemKind::Other => ItemKind::Target,
                _ if part.starts_with("declare") => ItemKind::Declare,
                kind => kind,
            };
            if previous.replace(group).is_some_and(|previous| previous != group || group == ItemKind::Define) {
                text.push('\n');
            }
            match new_names.is_empty() {
                true => text += part,
                false => text += &renamed(part, |symbol| new_names.get(symbol).cloned()),
            }
            text.push('\n');
        }
        let mut nodes = Vec::new();
        if let Purpose::Passes { .. } = self.purpose {
            let metadata = self.seen.iter().filter(|it| it.namespace == Namespace::Metadata);
            nodes
                .extend(metadata.filter_map(|it| if let Name::Number(number) = it.name { Some(number) } else { None }));
            nodes.sort_unstable();
            let entries: Vec<_> = nodes.iter().map(|number| format!("!{number}")).collect();
            text += &format!("!{NODE_LIST} = !{{{}}}\n", entries.join(", "));
        }
        Standalone { text, symbols: self.seen, nodes }
    }
}

pub(super) fn without_fields(text: &str, fields: &[&str]) -> String {
    let parse = ll_syntax::parse(text);
    let node = parse.root().nodes().next().and_then(|it| it.node(Kind::MetadataNode)).and_then(ast::MetadataNode::cast);
    // The first field stays, since no comma leads up to it.
    let lists = node.into_iter().flat_map(|it| it.fields().skip(1)).filter(|(name, _)| fields.contains(&name.text()));
    edited(text, lists.map(|(name, value)| removal(text, name.range().cover(value.range()))).collect())
}

/// They count the uses of a value, of which some are left behind.
fn without_use_list_orders(text: &str) -> String {
    let mut edits: Vec<TextEdit> = Vec::new();
    if text.contains("uselistorder") {
        ll_syntax::parse(text).root().walk(&mut |element| {
            edits.extend((element.kind() == Kind::UseListOrder).then(|| removal(text, element.range())));
            matches!(element.kind(), Kind::Function | Kind::Body)
        });
    }
    edited(text, edits)
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::fixture::fixtures;

    const MODULE: &str = r#"source_filename = "a.c"
%Used = type { i8 }
%Unused = type { i8 }
$f = comdat any
@0 = global i8 0
@1 = private constant [2 x ptr] [ptr @other, ptr @count], align 8, !dbg !4
@count = internal thread_local global i32 7, align 4
@same = alias void (ptr), ptr @callee
define internal fastcc void @callee(ptr byval(%Used) %p) #0 personality ptr @unused {
  ret void
}
define weak void @other() { ret void }
define void @unused() #1 { ret void }
define linkonce_odr void @f¦() comdat !dbg !1 {
  call fastcc void @callee(ptr @1)
  call void @same(ptr null)
  ret void
}
attributes #0 = { cold }
attributes #1 = { hot }
!llvm.dbg.cu = !{!0, !3}
!nvvm.annotations = !{!5, !6}
!0 = distinct !DICompileUnit(language: DW_LANG_C, globals: !2, emissionKind: FullDebug)
!1 = distinct !DISubprogram(unit: !0)
!2 = !{!4}
!3 = distinct !DICompileUnit(language: DW_LANG_C)
!4 = !DIGlobalVariableExpression()
!5 = !{ptr @f, !"kernel", i32 1}
!6 = !{ptr @unused, !"kernel", i32 1}
"#;

    fn check(text: &str, purpose: Purpose, expected: Expect) {
        for fixture in fixtures(text) {
            let function = fixture.document.item_at(fixture.cursor).unwrap();
            expected.assert_eq(&Standalone::new(&fixture.document, &function, purpose).text);
        }
    }

    #[test]
    fn a_reproducer_has_what_its_function_reaches_and_no_more() {
        check(
            MODULE,
            Purpose::Reproducer,
            expect![[r#"
            source_filename = "a.c"

            %Used = type { i8 }

            $f = comdat any

            @0 = private constant [2 x ptr] [ptr @other, ptr @count], align 8
            @count = hidden thread_local global i32 7, align 4

            declare void @same(ptr)
            declare hidden fastcc void @callee(ptr byval(%Used)) #0
            declare void @other()

            define weak_odr void @f() comdat !dbg !1 {
              call fastcc void @callee(ptr @0)
              call void @same(ptr null)
              ret void
            }

            attributes #0 = { cold }

            !llvm.dbg.cu = !{!0}
            !nvvm.annotations = !{!5}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, emissionKind: FullDebug)
            !1 = distinct !DISubprogram(unit: !0)
            !5 = !{ptr @f, !"kernel", i32 1}
        "#]],
        );
    }

    #[test]
    fn passes_can_change_nothing_that_the_rest_of_the_module_relies_on() {
        let text = &MODULE[..MODULE.find("attributes #0").unwrap()].replace(" !dbg !1", "");
        check(
            text,
            Purpose::Passes { with_callees: true },
            expect![[r#"
            source_filename = "a.c"

            %Used = type { i8 }

            $f = comdat any

            @ll-analyzer.unnamed.1 = available_externally hidden constant [2 x ptr] [ptr @other, ptr @count], align 8
            @count = external hidden thread_local global i32, align 4

            declare void @same(ptr)
            declare void @other()

            define hidden fastcc void @callee(ptr byval(%Used) %p) #0 personality ptr @unused {
              ret void
            }

            define void @unused() #1 { ret void }

            define weak_odr void @f() comdat {
              call fastcc void @callee(ptr @ll-analyzer.unnamed.1)
              call void @same(ptr null)
              ret void
            }
            !ll-analyzer.nodes = !{}
        "#]],
        );
    }

    #[test]
    fn a_function_whose_block_is_named_keeps_its_body() {
        check(
            "define ptr @f¦() { ret ptr blockaddress(@g, %b) }\ndefine internal void @g() {\n  br label %b\nb:\n  ret void\n}",
            Purpose::Code { with_callees: false },
            expect![[r#"
                define ptr @f() { ret ptr blockaddress(@g, %b) }

                define hidden void @g() {
                  br label %b
                b:
                  ret void
                }
            "#]],
        );
    }
}
