//! The outline of a file, and the definitions that other files may look for.

use ll_analysis::{Content, GlobalKind, PlacedItem, SectionKind, Snapshot, Type, count, demangle};
use ll_syntax::{ItemKind, Keyword, Name, Namespace, Symbol, TextRange, TextSize};

use crate::cursor::{Referent, referent_at};
use crate::text::shortened;

/// Up to this size, every function is listed with its blocks.
const WHOLLY_DETAILED: u32 = 2 << 20;
/// In a larger file so many bytes are, nearest to the user. All its blocks would be more than an editor can show.
const DETAILED_BYTES: u32 = 512 << 10;
/// Each section that is read costs as much as this many bytes.
const SECTION_COST: u32 = 4 << 10;
const MAX_NAME: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Section,
    Function,
    Declaration,
    Block,
    Variable,
    Constant,
    Type,
    Comdat,
    Attributes,
    Metadata,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Demangled, or else as written.
    pub name: String,
    pub detail: String,
    pub kind: EntryKind,
    pub range: TextRange,
    pub name_range: TextRange,
    pub children: Vec<Entry>,
}

fn kind_of(snapshot: &Snapshot, item: &PlacedItem) -> Option<EntryKind> {
    let is_constant = || snapshot.global(item).is_some_and(|it| it.kind == GlobalKind::Constant);
    Some(match item.kind {
        ItemKind::Define => EntryKind::Function,
        ItemKind::Declare => EntryKind::Declaration,
        ItemKind::Global if is_constant() => EntryKind::Constant,
        ItemKind::Global => EntryKind::Variable,
        ItemKind::Type => EntryKind::Type,
        ItemKind::Comdat => EntryKind::Comdat,
        ItemKind::AttributeGroup => EntryKind::Attributes,
        ItemKind::Metadata => EntryKind::Metadata,
        _ => return None,
    })
}

impl Entry {
    fn new(name: String, kind: EntryKind, range: TextRange, name_range: TextRange) -> Entry {
        Entry { name, detail: String::new(), kind, range, name_range, children: Vec::new() }
    }

    pub(super) fn of(snapshot: &Snapshot, item: &PlacedItem) -> Option<Entry> {
        Entry::named(snapshot, item, demangle(&snapshot.symbol_of(item)?.name).as_deref())
    }

    fn named(snapshot: &Snapshot, item: &PlacedItem, source_name: Option<&str>) -> Option<Entry> {
        let (kind, symbol) = (kind_of(snapshot, item)?, snapshot.symbol_of(item)?);
        let written = shortened(&symbol, MAX_NAME);
        let ty = snapshot.global(item).map(|it| &it.value_type);
        let (name, detail) = match source_name {
            Some(source_name) => (shortened(source_name, MAX_NAME), written),
            None => (written, ty.filter(|ty| **ty != Type::Unknown).map(|ty| ty.shortened(80)).unwrap_or_default()),
        };
        Some(Entry { detail, ..Entry::new(name, kind, item.range, item.name) })
    }
}

/// Of some things in the order of the text, those around `focus` that fit the budget.
pub(super) fn nearest<T>(all: &[T], focus: TextSize, least_cost: u32, range: impl Fn(&T) -> TextRange) -> &[T] {
    let cost = |index: usize| u32::from(range(&all[index]).len()).max(least_cost);
    if (0..all.len()).try_fold(WHOLLY_DETAILED, |left, index| left.checked_sub(cost(index))).is_some() {
        return all;
    }
    let mut start = all.partition_point(|it| range(it).end() < focus);
    let (mut end, mut left) = (start, DETAILED_BYTES);
    // What the user is in has its details even if it is large.
    if all.get(end).is_some_and(|it| range(it).contains_inclusive(focus) && cost(end) <= 4 * WHOLLY_DETAILED) {
        (left, end) = (left.saturating_sub(cost(end)), end + 1);
    }
    loop {
        let before = (start, end);
        if end < all.len() && cost(end) <= left {
            (left, end) = (left - cost(end), end + 1);
        }
        if start > 0 && cost(start - 1) <= left {
            (left, start) = (left - cost(start - 1), start - 1);
        }
        if (start, end) == before {
            return &all[start..end];
        }
    }
}

/// The modules of the sections around `focus`, or the one module of the text.
pub(super) fn nearest_modules(snapshot: &Snapshot, focus: TextSize) -> impl Iterator<Item = Snapshot> {
    let sections = nearest(snapshot.sections(), focus, SECTION_COST, |it| it.whole());
    let whole = snapshot.sections().is_empty().then(|| snapshot.clone());
    whole.into_iter().chain(sections.iter().map(|it| snapshot.module_at(it.heading.start())))
}

pub(super) fn blocks(snapshot: &Snapshot, function: &PlacedItem) -> Vec<Entry> {
    snapshot.stop_if_stale();
    let blocks = snapshot.with_function(function, |function| {
        let entry = |block: &ll_analysis::Block| {
            let statements = &function.statements[block.statements.clone()];
            let range = statements.first()?.range().cover(statements.last()?.range());
            let local = &function.locals[block.local];
            let name = shortened(format_args!("%{}", local.name), MAX_NAME);
            Some(Entry::new(name, EntryKind::Block, range, function.focus(local)))
        };
        // The first block of a loop's dump is a stand-in.
        function.blocks.iter().skip(usize::from(snapshot.content() == Content::Blocks)).filter_map(entry).collect()
    });
    blocks.unwrap_or_default()
}

/// `focus` is where the user is.
pub fn outline(snapshot: &Snapshot, focus: TextSize) -> Vec<Entry> {
    if snapshot.sections().is_empty() {
        return of_module(snapshot, focus);
    }
    let mut modules = nearest_modules(snapshot, focus).peekable();
    let mut entries = Vec::new();
    for section in snapshot.sections() {
        let module = modules.next_if(|it| section.range.contains_inclusive(it.end()));
        let children = module.map(|module| of_module(&module, focus)).unwrap_or_default();
        let name = shortened(snapshot.slice(section.title), MAX_NAME);
        if name.is_empty() || section.kind == SectionKind::Preamble {
            entries.extend(children);
        } else {
            let last_line = crate::line_range(snapshot.text(), section.range.end() - TextSize::new(1));
            let range = children.iter().fold(section.heading.cover(last_line), |range, it| range.cover(it.range));
            entries.push(Entry { children, ..Entry::new(name, EntryKind::Section, range, section.title) });
        }
    }
    entries
}

fn of_module(snapshot: &Snapshot, focus: TextSize) -> Vec<Entry> {
    let functions: Vec<_> = snapshot.functions().collect();
    if snapshot.content() == Content::Blocks {
        return functions.iter().flat_map(|function| blocks(snapshot, function)).collect();
    }
    let detailed = nearest(&functions, focus, 0, |it| it.range);
    let entry = |snapshot: &Snapshot, item: PlacedItem| {
        // In C++, most functions have a comdat of their own name, which would list them twice.
        if item.kind == ItemKind::Comdat
            && snapshot.definition(&Symbol::new(Namespace::Global, snapshot.symbol_of(&item)?.name)).is_some()
        {
            return None;
        }
        let is_detailed = detailed.binary_search_by_key(&item.range.start(), |it| it.range.start()).is_ok();
        let children = if is_detailed { blocks(snapshot, &item) } else { Vec::new() };
        Some(Entry { children, ..Entry::named(snapshot, &item, snapshot.source_name(&item))? })
    };
    let of_chunk = |snapshot: &Snapshot, chunk| -> Vec<_> {
        snapshot.items_of(chunk, |kind| kind != ItemKind::Metadata).filter_map(|item| entry(snapshot, item)).collect()
    };
    let mut entries: Vec<_> = snapshot.map_in_parallel(snapshot.chunks(), of_chunk).into_iter().flatten().collect();
    let lists = snapshot.names(Namespace::Metadata).map(|name| Symbol::named(Namespace::Metadata, name));
    let mut lists: Vec<_> = lists.flat_map(|symbol| snapshot.definitions(&symbol).collect::<Vec<_>>()).collect();
    lists.sort_by_key(|item| item.range.start());
    // Numbered nodes are most of a file with debug info, so a run of them is one entry.
    for (range, length) in snapshot.runs_of(ItemKind::Metadata) {
        let within = |offset| lists.partition_point(|item| item.range.start() < offset);
        let lists = &lists[within(range.start())..within(range.end())];
        let children: Vec<_> = lists.iter().filter_map(|item| Entry::of(snapshot, item)).collect();
        if length == lists.len() {
            entries.extend(children);
        } else {
            let entry = Entry::new("metadata".to_owned(), EntryKind::Metadata, range, TextRange::empty(range.start()));
            entries.push(Entry { detail: count(length - lists.len(), "node"), children, ..entry });
        }
    }
    entries.sort_by_key(|entry| entry.range.start());
    entries
}

/// The named functions, globals and types that a text defines, each with whether other modules can link to it.
pub fn definitions(snapshot: &Snapshot) -> Vec<(Symbol, EntryKind, TextRange, bool)> {
    let mut found = Vec::new();
    for module in snapshot.modules_in(snapshot.range()).filter(|it| it.content() != Content::Blocks) {
        let definition = |item: PlacedItem| {
            let symbol = module.symbol_of(&item).filter(|symbol| symbol.name.text().is_some())?;
            let global = module.global(&item);
            let is_local = global.is_none_or(|it| matches!(it.linkage, Keyword::Private | Keyword::Internal));
            // String literals are of no interest.
            let is_literal = item.kind == ItemKind::Global && global.is_some_and(|it| it.linkage == Keyword::Private);
            let is_listed = !is_literal && global.is_none_or(|it| !it.is_declaration);
            is_listed.then_some((symbol, kind_of(&module, &item)?, item.name, !is_local))
        };
        let items = module.items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Global | ItemKind::Type));
        found.extend(items.filter_map(definition));
    }
    found
}

/// The global at an offset if the module only declares it, and whether the offset is in that declaration.
pub fn external_name_at(snapshot: &Snapshot, offset: TextSize) -> Option<(Name, bool)> {
    let (range, Referent::Symbol(symbol)) = referent_at(snapshot, offset)? else { return None };
    let is_declaration = |item| snapshot.global(&item).is_some_and(|it| it.is_declaration);
    let is_external = symbol.namespace == Namespace::Global
        && !symbol.is_intrinsic()
        && snapshot.definitions(&symbol).all(is_declaration);
    let is_there = snapshot.definition(&symbol).is_some_and(|item| item.name == range);
    (is_external && symbol.name.text().is_some()).then_some((symbol.name, is_there))
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::fixture::fixtures;

    fn show(entries: &[Entry], parent: TextRange, depth: usize) -> String {
        let line = |it: &Entry| {
            assert!(parent.contains_range(it.range) && it.range.contains_range(it.name_range), "{it:?}");
            let text = format!("{:1$}{2:?} {3} {4}", "", 2 * depth, it.kind, it.name, it.detail);
            format!("{}\n{}", text.trim_end(), show(&it.children, it.range, depth + 1))
        };
        entries.iter().map(line).collect()
    }

    #[track_caller]
    fn check(text: &str, expected: Expect) {
        for fixture in fixtures(text) {
            expected.assert_eq(&show(&outline(&fixture.document, fixture.cursor), fixture.document.range(), 0));
        }
    }

    #[test]
    fn functions_have_blocks_and_metadata_is_one_entry() {
        check(
            "%T = type {}\n$c = comdat any\n$g = comdat any\n@g = constant i8 0\ndeclare i8 @d(ptr)\n\
             define void @_Z1fi(i32) {\n br label %next\nnext:\n ret voi\n}\n\
             attributes #0 = { cold }\n!llvm.ident = !{!0}\n!0 = !{}\n!1 = !{}",
            expect![[r#"
                Type %T
                Comdat $c
                Constant @g i8
                Declaration @d i8 (ptr)
                Function f(int) @_Z1fi
                  Block %1
                  Block %next
                Attributes #0
                Metadata metadata 2 nodes
                  Metadata !llvm.ident
            "#]],
        );
    }

    #[test]
    fn dumps_are_listed_by_pass_and_function() {
        check(
            "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n ret void\n}\n\
             ; *** IR Dump After LICMPass on loop %l in function f ***\n; Loop:\nl:\n br label %l\n",
            expect![[r#"
                Section After SROAPass on f
                  Function @f void ()
                    Block %0
                Section After LICMPass on loop %l in function f
                  Block %l
            "#]],
        );
    }

    #[test]
    fn in_a_large_file_the_functions_near_the_user_have_blocks() {
        let function = |n| format!("define void @f{n}() {{\n;{}\n ret void\n}}\n", " ".repeat(100_000));
        let [fixture, _] = fixtures(&((0..30).map(function).collect::<String>() + "¦"));
        let detailed: Vec<_> = outline(&fixture.document, fixture.cursor).iter().map(|it| it.children.len()).collect();
        assert_eq!(detailed, [&[0; 25][..], &[1; 5]].concat());
    }
}
