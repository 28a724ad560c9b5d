//! The requests that find things in a document.

use ll_driver::Cancelled;
use ll_ide::navigate::{self, Entry, EntryKind, FoldKind, Occurrence};
use ll_syntax::TextSize;
use tower_lsp_server::ls_types::{self as lsp, Uri};

use super::abilities::Kinds;
use super::convert::Lines;
use super::open_document::Revision;
use super::reading::{Answer, Reader};

pub fn symbol_kind(kind: EntryKind, known: Kinds) -> lsp::SymbolKind {
    known.symbol(match kind {
        EntryKind::Section => lsp::SymbolKind::MODULE,
        EntryKind::Function => lsp::SymbolKind::FUNCTION,
        EntryKind::Declaration => lsp::SymbolKind::INTERFACE,
        EntryKind::Block => lsp::SymbolKind::KEY,
        EntryKind::Variable => lsp::SymbolKind::VARIABLE,
        EntryKind::Constant => lsp::SymbolKind::CONSTANT,
        EntryKind::Type => lsp::SymbolKind::STRUCT,
        EntryKind::Comdat => lsp::SymbolKind::PACKAGE,
        EntryKind::Attributes => lsp::SymbolKind::PROPERTY,
        EntryKind::Metadata => lsp::SymbolKind::OBJECT,
    })
}

#[expect(deprecated, reason = "the field must be given")]
pub fn flat_symbol(
    name: String,
    kind: lsp::SymbolKind,
    location: lsp::Location,
    container_name: Option<String>,
) -> lsp::SymbolInformation {
    lsp::SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name }
}

#[expect(deprecated, reason = "the field must be given")]
fn nested_symbol(lines: Lines, kinds: Kinds, entry: Entry) -> lsp::DocumentSymbol {
    let children: Vec<_> = entry.children.into_iter().map(|child| nested_symbol(lines, kinds, child)).collect();
    lsp::DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(entry.kind, kinds),
        tags: None,
        deprecated: None,
        range: lines.range(entry.range),
        selection_range: lines.range(entry.name_range),
        children: Some(children).filter(|children| !children.is_empty()),
    }
}

fn flatten(
    lines: Lines,
    kinds: Kinds,
    uri: &Uri,
    entries: Vec<Entry>,
    parent: Option<&String>,
    all: &mut Vec<lsp::SymbolInformation>,
) {
    for Entry { name, kind, range, children, .. } in entries {
        all.push(flat_symbol(name.clone(), symbol_kind(kind, kinds), lines.location(uri, range), parent.cloned()));
        flatten(lines, kinds, uri, children, Some(&name), all);
    }
}

fn hierarchy_item(lines: Lines, kinds: Kinds, uri: &Uri, entry: Entry) -> lsp::CallHierarchyItem {
    let lsp::DocumentSymbol { name, detail, kind, range, selection_range, .. } = nested_symbol(lines, kinds, entry);
    lsp::CallHierarchyItem { name, kind, tags: None, detail, uri: uri.clone(), range, selection_range, data: None }
}

impl Reader {
    /// Of a FileCheck variable, or else as `find` has them.
    fn occurrences<T>(
        &self,
        revision: &Revision,
        offset: TextSize,
        find: fn(&ll_analysis::Snapshot, TextSize) -> Vec<Occurrence>,
        convert: impl Fn(Lines, Occurrence) -> Option<T>,
    ) -> Answer<Vec<T>> {
        let variable = self.variable(revision, offset)?;
        self.read(revision, |snapshot, lines| {
            let found = variable.map_or_else(|| find(snapshot, offset), |variable| variable.occurrences);
            Some(found.into_iter().filter_map(|it| convert(lines, it)).collect())
        })
    }

    pub fn variable(&self, revision: &Revision, offset: TextSize) -> Answer<ll_ide::filecheck::Variable> {
        self.read(&revision.whole(), |snapshot, _| ll_ide::filecheck::variable_at(snapshot, offset))
    }

    pub fn references(
        &self,
        revision: &Revision,
        offset: TextSize,
        with_definitions: bool,
    ) -> Answer<Vec<lsp::Location>> {
        self.occurrences(revision, offset, navigate::references, |lines, it| {
            (with_definitions || !it.is_definition).then(|| lines.location(&revision.document.uri, it.range))
        })
    }

    pub fn highlights(&self, revision: &Revision, offset: TextSize) -> Answer<Vec<lsp::DocumentHighlight>> {
        self.occurrences(revision, offset, navigate::highlights, |lines, it| {
            let kind =
                if it.is_definition { lsp::DocumentHighlightKind::WRITE } else { lsp::DocumentHighlightKind::READ };
            Some(lsp::DocumentHighlight { range: lines.range(it.range), kind: Some(kind) })
        })
    }

    pub fn type_definition(&self, revision: &Revision, offset: TextSize) -> Answer<lsp::GotoDefinitionResponse> {
        self.read(revision, |snapshot, lines| {
            let targets = navigate::type_definitions(snapshot, offset).into_iter();
            let targets: Vec<_> = targets.map(|range| lines.location(&revision.document.uri, range)).collect();
            (!targets.is_empty()).then(|| targets.into())
        })
    }

    pub fn outline(&self, revision: &Revision) -> Answer<lsp::DocumentSymbolResponse> {
        self.read(revision, |snapshot, lines| {
            let entries = navigate::outline(snapshot, revision.document.focus());
            let kinds = self.abilities.outline_kinds;
            if self.abilities.nested_symbols {
                return Some(
                    entries.into_iter().map(|entry| nested_symbol(lines, kinds, entry)).collect::<Vec<_>>().into(),
                );
            }
            let mut all = Vec::new();
            flatten(lines, kinds, &revision.document.uri, entries, None, &mut all);
            Some(all.into())
        })
    }

    pub fn folds(&self, revision: &Revision) -> Answer<Vec<lsp::FoldingRange>> {
        let range = |fold: navigate::Fold| lsp::FoldingRange {
            start_line: fold.first_line,
            end_line: fold.last_line,
            kind: match fold.kind {
                FoldKind::Comment if self.abilities.comment_folds => Some(lsp::FoldingRangeKind::Comment),
                FoldKind::Region if self.abilities.region_folds => Some(lsp::FoldingRangeKind::Region),
                _ => None,
            },
            ..Default::default()
        };
        let (focus, limit) = (revision.document.focus(), self.abilities.max_folds);
        self.read(revision, |snapshot, _| {
            Some(navigate::folds(snapshot, focus, limit).into_iter().map(range).collect())
        })
    }

    pub fn selections(&self, revision: &Revision, positions: &[lsp::Position]) -> Answer<Vec<lsp::SelectionRange>> {
        self.read(revision, |snapshot, lines| {
            let chain = |&position| {
                let offset = lines.offset(position);
                let outer_first = navigate::selections(&snapshot.module_at(offset), offset).into_iter().rev();
                outer_first.fold(None, |parent: Option<_>, it| {
                    Some(lsp::SelectionRange { range: lines.range(it), parent: parent.map(Box::new) })
                })
            };
            positions.iter().map(chain).collect()
        })
    }

    pub fn callable(&self, revision: &Revision, offset: TextSize) -> Answer<Vec<lsp::CallHierarchyItem>> {
        self.read(revision, |snapshot, lines| {
            Some(vec![hierarchy_item(
                lines,
                self.abilities.outline_kinds,
                &revision.document.uri,
                navigate::callable_at(snapshot, offset)?,
            )])
        })
    }

    /// `make` gets the other function and the places of the calls.
    pub fn calls<T>(
        &self,
        revision: &Revision,
        function: TextSize,
        find: fn(&ll_analysis::Snapshot, TextSize) -> Vec<navigate::Calls>,
        make: fn(lsp::CallHierarchyItem, Vec<lsp::Range>) -> T,
    ) -> Result<Option<Vec<T>>, Cancelled> {
        self.read(revision, |snapshot, lines| {
            let convert = |it: navigate::Calls| {
                let sites = it.sites.into_iter().map(|site| lines.range(site)).collect();
                make(hierarchy_item(lines, self.abilities.outline_kinds, &revision.document.uri, it.function), sites)
            };
            Some(find(snapshot, function).into_iter().map(convert).collect())
        })
    }
}
