//! A module of one function and what it reaches. Unlike a slice, which only has to get the same verdict, it keeps the
//! function's meaning, so it can be optimised and compiled.

mod aliases;
mod library;
mod policy;

use ll_analysis::{Document, Options, PlacedItem, ReferenceKind, Snapshot};
use ll_syntax::{ItemKind, Keyword, Name, Namespace, Symbol};
use rustc_hash::FxHashMap;

pub use self::library::is_library_function;
use self::policy::Extraction;
use crate::TextEdit;
use crate::reach::Reach;
use crate::subset::{Form, Part, Style, Subset};

/// LLVM renumbers metadata. It prints this list of all nodes back with their new numbers.
const NODE_LIST: &str = "ll-analyzer.nodes";
/// The list's name in a module with debug info. When LLVM strips that, it drops a list of this name too. Any other
/// would keep the compile unit alive, and the verifier would reject it.
const DEBUG_NODE_LIST: &str = "llvm.gcov";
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
    pub(super) reach: Reach,
    /// The name of the list of all nodes, and their numbers in its order.
    pub(super) node_list: &'static str,
    pub(super) nodes: Vec<u32>,
    /// What the functions have been given for LLVM's sake alone.
    pub(super) added_attributes: Vec<String>,
}

impl Standalone {
    pub fn new(snapshot: &Snapshot, function: &PlacedItem, purpose: Purpose) -> Standalone {
        let (source_name, module_assembly) = directives(snapshot);
        let library = match purpose {
            Purpose::Reproducer => library::Names::default(),
            _ => library::Names::of(snapshot, &module_assembly),
        };
        let style = Style {
            keeps_foreign_comdats: matches!(purpose, Purpose::Passes { .. }),
            function_attributes: library.attributes.iter().flat_map(|attribute| [" ", attribute]).collect(),
        };
        let subset = Subset::new(snapshot, Extraction::new(snapshot, function, purpose), style);
        let mut extractor = Extractor { snapshot, purpose, subset, replaced: FxHashMap::default() };
        extractor.add_function(function);
        if matches!(purpose, Purpose::Passes { .. } | Purpose::Code { with_callees: true }) {
            extractor.subset.add(library.declarations);
        }
        // A compile puts its own target first.
        if purpose == Purpose::Reproducer {
            for key in ["triple", "datalayout"] {
                extractor.subset.add_definitions(&Symbol::named(Namespace::Target, key));
            }
        }
        extractor.subset.add(source_name);
        // The module's assembly may define macros and symbols for the function's.
        if extractor.has_inline_assembly() {
            extractor.subset.add(module_assembly);
        }
        extractor.add_lists();
        if let Purpose::Code { .. } = purpose {
            extractor.replaced = aliases::resolve_shared(snapshot, &mut extractor.subset);
        }
        extractor.finish(library.attributes)
    }

    /// For a view of a function whose module is left out, as in a fragment or a pass dump. Returns the types that
    /// had to be guessed, or none if there was nothing to add.
    pub fn make_whole(&mut self, snapshot: &Snapshot) -> Option<Vec<Symbol>> {
        let is_left_out = |symbol: &Symbol| snapshot.definition(symbol).is_none() && snapshot.is_left_out(symbol);
        self.reach.symbols().find(|it| is_left_out(it))?;
        let fragment = Document::new(&self.text, Options { llvm: snapshot.llvm(), ..Options::default() });
        // A word of assembly is reached too, and need not be defined.
        // LLVM takes an attribute group that is not defined.
        fragment.undefined_symbols().iter().find(|it| it.namespace != Namespace::AttributeGroup && is_left_out(it))?;
        let completed = crate::fragment::complete(&fragment);
        self.text = crate::apply(&self.text, &crate::text_edits(&fragment, &completed.edits));
        Some(completed.guessed_types)
    }
}

/// The `source_filename` and the `module asm` lines.
fn directives(snapshot: &Snapshot) -> (Vec<PlacedItem>, Vec<PlacedItem>) {
    let (mut source_name, mut assembly) = (Vec::new(), Vec::new());
    for item in snapshot.items_where(|kind| kind == ItemKind::Other) {
        match snapshot.directive(&item) {
            Some(Keyword::SourceFilename) => source_name.push(item),
            Some(Keyword::Module) => assembly.push(item),
            _ => {}
        }
    }
    (source_name, assembly)
}

struct Extractor<'a> {
    snapshot: &'a Snapshot,
    purpose: Purpose,
    subset: Subset<'a, Extraction<'a>>,
    /// The text to write in the place of some symbols.
    replaced: FxHashMap<Symbol, String>,
}

impl Extractor<'_> {
    fn add_function(&mut self, function: &PlacedItem) {
        let mut roots = vec![*function];
        // Passes would remove a block whose address they do not see taken.
        if self.purpose != Purpose::Reproducer
            && let Some(symbol) = self.snapshot.symbol_of(function)
        {
            let addresses = self.snapshot.block_addresses_of(&symbol);
            let holders = addresses.iter().filter_map(|address| self.snapshot.item_at(address.range.start()));
            roots.extend(holders.filter(|holder| holder.kind == ItemKind::Global));
            roots.dedup();
        }
        self.subset.add(roots);
    }

    fn has_inline_assembly(&self) -> bool {
        self.subset.parts.values().flat_map(|part| &part.references).any(|it| it.kind == ReferenceKind::Assembly)
    }

    fn add_lists(&mut self) {
        let mut lists: Vec<_> = self.snapshot.names(Namespace::Metadata).filter(|name| name.contains('.')).collect();
        if let Purpose::Passes { .. } = self.purpose {
            lists.retain(|&name| name != DEBUG_NODE_LIST);
        }
        // The compile units come last, since only those are listed that something else has led to.
        lists.sort_by_key(|&name| (name == "llvm.dbg.cu", name));
        for name in lists {
            self.add_list(name);
        }
    }

    /// Takes the entries of a named list that are about the whole module, or about what has been taken from it.
    fn add_list(&mut self, name: &str) {
        let (snapshot, list) = (self.snapshot, Symbol::named(Namespace::Metadata, name));
        let mut entries: Vec<_> = snapshot.definitions(&list).flat_map(|it| snapshot.references_of(&it).all).collect();
        entries.retain(|entry| self.is_wanted_in_list(name, &entry.symbol));
        let Some(item) = snapshot.definition(&list) else { return };
        if entries.is_empty() {
            return;
        }
        for entry in &entries {
            if !self.subset.reach.contains(&entry.symbol) {
                self.subset.add_definitions(&entry.symbol);
            }
        }
        let names: Vec<_> = entries.iter().map(|entry| entry.symbol.to_string()).collect();
        let edits = vec![TextEdit { range: item.range, text: format!("{list} = !{{{}}}", names.join(", ")) }];
        self.subset.parts.insert(item.range.start(), Part { item, form: Form::Whole, edits, references: Vec::new() });
    }

    fn is_wanted_in_list(&self, list: &str, entry: &Symbol) -> bool {
        if list == "llvm.dbg.cu" {
            return self.subset.reach.contains(entry);
        }
        let Some(item) = self.snapshot.definition(entry) else { return true };
        let node = self.snapshot.node_of(&item).unwrap_or_default();
        // It names every function that calls another.
        let is_call_profile = node.as_module_flag().is_some_and(|flag| flag.name == "CG Profile");
        let is_left_out =
            |symbol: &Symbol| symbol.namespace == Namespace::Global && !self.subset.reach.contains(symbol);
        let is_foreign = || self.snapshot.references_of(&item).all.iter().any(|it| is_left_out(&it.symbol));
        !is_call_profile && (list == "llvm.module.flags" || (node.class.is_none() && !is_foreign()))
    }

    /// As in the document, but with definitions after declarations. When LLVM upgrades an old intrinsic that is the
    /// last function, it leaves the new one half done.
    fn in_order(&self) -> Vec<&Part> {
        let mut parts: Vec<_> = self.subset.parts.values().collect();
        let last_declaration = parts.iter().rfind(|part| self.kind_of(part) == ItemKind::Declare);
        let declarations_end = last_declaration.map(|part| part.item.range.end()).unwrap_or_default();
        parts.sort_by_key(|part| match self.kind_of(part) {
            ItemKind::Define => part.item.range.start().max(declarations_end),
            _ => part.item.range.start(),
        });
        parts
    }

    /// What an item is in its new form.
    fn kind_of(&self, part: &Part) -> ItemKind {
        let is_function = || {
            let global = self.snapshot.global(&part.item);
            part.item.kind == ItemKind::Define
                || global.is_some_and(|it| matches!(it.value_type, ll_analysis::Type::Function(_)))
        };
        match part.item.kind {
            _ if part.form == Form::Declared && is_function() => ItemKind::Declare,
            ItemKind::Other => ItemKind::Target,
            kind => kind,
        }
    }

    /// New names for what has none. Before LLVM 18, the numbers of globals must have no gaps.
    fn new_names(&self) -> FxHashMap<Symbol, String> {
        let is_for_passes = matches!(self.purpose, Purpose::Passes { .. });
        let mut names = FxHashMap::default();
        for part in self.in_order() {
            let Some(symbol) = self.snapshot.symbol_of(&part.item) else { continue };
            let name = match (symbol.namespace, &symbol.name) {
                _ if self.replaced.contains_key(&symbol) => continue,
                (Namespace::Global | Namespace::Type, Name::Number(number)) if is_for_passes => {
                    Name::Text(format!("{UNNAMED}{number}").into())
                }
                (Namespace::Global, Name::Number(_)) => Name::Number(names.len() as u32),
                _ => continue,
            };
            names.insert(symbol.clone(), Symbol { name, ..symbol }.to_string());
        }
        names
    }

    fn text_of(&self, part: &Part, new_names: &FxHashMap<Symbol, String>) -> String {
        let mut edits = Vec::new();
        if let Some(name) = self.snapshot.symbol_of(&part.item).and_then(|symbol| new_names.get(&symbol)) {
            edits.push(TextEdit { range: part.item.name, text: name.clone() });
        }
        for reference in part.references.iter().filter(|it| it.kind != ReferenceKind::Assembly) {
            let text = self.replaced.get(&reference.symbol).or(new_names.get(&reference.symbol));
            edits.extend(text.map(|text| TextEdit { range: reference.range, text: text.clone() }));
        }
        part.text(self.snapshot, edits)
    }

    fn finish(self, added_attributes: Vec<String>) -> Standalone {
        let (new_names, mut text, mut previous) = (self.new_names(), String::new(), None);
        let mut nodes = Vec::new();
        for part in self.in_order() {
            match self.snapshot.symbol_of(&part.item) {
                Some(Symbol { namespace: Namespace::Metadata, name: Name::Number(number) }) => nodes.push(number),
                Some(symbol) if self.replaced.contains_key(&symbol) => continue,
                _ => {}
            }
            let kind = self.kind_of(part);
            if previous.replace(kind).is_some_and(|previous| previous != kind || kind == ItemKind::Define) {
                text.push('\n');
            }
            text += &self.text_of(part, &new_names);
            text.push('\n');
        }
        let units = self.snapshot.definition(&Symbol::named(Namespace::Metadata, "llvm.dbg.cu"));
        let has_debug_info = units.is_some_and(|list| self.subset.parts.contains_key(&list.range.start()));
        let node_list = if has_debug_info { DEBUG_NODE_LIST } else { NODE_LIST };
        if let Purpose::Passes { .. } = self.purpose {
            let entries: Vec<_> = nodes.iter().map(|number| format!("!{number}")).collect();
            text += &format!("!{node_list} = !{{{}}}\n", entries.join(", "));
        }
        Standalone { text, reach: self.subset.reach, node_list, nodes, added_attributes }
    }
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

                declare void @same(ptr) unnamed_addr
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

                declare void @same(ptr) unnamed_addr
                declare void @other()

                define available_externally hidden fastcc void @callee(ptr byval(%Used) %p) #0 personality ptr @unused {
                  ret void
                }

                define available_externally void @unused() #1 { ret void }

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

                define weak_odr hidden void @g() {
                  br label %b
                b:
                  ret void
                }
            "#]],
        );
    }
}
