//! Refactorings. Each gives the fewest edits that it can, so comments and layout stay.

mod assembly;
mod block_comments;
#[expect(clippy::disallowed_methods, reason = "FileCheck reads text")]
mod check_lines;
mod comments;
mod delete;
mod lists;
mod merge_metadata;
mod naming;
mod numbering;
mod properties;
mod rename;
mod strings;
mod strip_debug_info;
mod unused;

pub use self::strip_debug_info::strip as debug_info_removals;
use ll_analysis::{Edit, Function, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, TextSize};
use rustc_hash::FxHashMap;
use serde::Deserialize;

pub(crate) use comments::keeping_comments;
pub(crate) use lists::without_items;
pub(crate) use numbering::{name_local, renumber};
pub use rename::{prepare_rename, rename};

use self::check_lines::CheckLines;
use self::numbering::Numbering;
use crate::navigate::{LocalUse, local_uses};
use ll_transform::{TextEdit, text_edits};

/// The refactorings that apply at the cursor. Adding one is a function and a line here.
const IN_FUNCTION: &[FunctionOffer] = &[naming::assists, delete::instruction, delete::unreachable_block];
const ON_ITEM: &[Offer] = &[properties::assists, clean_ups];

type FunctionOffer = fn(&Snapshot, &PlacedItem, &Function, TextSize, &mut Assists) -> Option<()>;
type Offer = fn(&Snapshot, TextSize, &mut Assists) -> Option<()>;

pub struct Assist {
    pub title: String,
    /// If they were asked for.
    pub edits: Option<Vec<TextEdit>>,
}

struct Assists<'a> {
    snapshot: &'a Snapshot,
    is_wanted: &'a dyn Fn(&str) -> bool,
    found: Vec<Assist>,
}

impl Assists<'_> {
    fn add(&mut self, title: impl Into<String>, edits: impl FnOnce() -> Vec<Edit>) {
        let title = title.into();
        let edits =
            (self.is_wanted)(&title).then(|| text_edits(self.snapshot, &keeping_comments(self.snapshot, edits())));
        self.found.push(Assist { title, edits });
    }
}

/// Editors ask at every move of the cursor, so only the titles that `is_wanted` get their edits.
pub fn assists(snapshot: &Snapshot, offset: TextSize, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Assist> {
    let mut assists = Assists { snapshot, is_wanted, found: Vec::new() };
    if let Some(item) = snapshot.item_at(offset).filter(|item| item.kind == ItemKind::Define) {
        snapshot.with_function(&item, |function| {
            IN_FUNCTION.iter().for_each(|offer| _ = offer(snapshot, &item, function, offset, &mut assists));
        });
    }
    ON_ITEM.iter().for_each(|offer| _ = offer(snapshot, offset, &mut assists));
    assists.found
}

/// A refactoring that is a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Renumber,
    NameValues,
    RemoveUnused,
    RemoveUnusedDeclarations,
    RemoveUnusedAttributes,
    RemoveUnusedMetadata,
    MergeMetadata,
    StripDebugInfo,
    OpaquePointers,
    AddAttribute,
}

impl Action {
    pub fn title(self) -> &'static str {
        match self {
            Action::Renumber => "Renumber",
            Action::NameValues => "Name all unnamed values",
            Action::RemoveUnused => "Remove unused declarations, attribute groups and metadata",
            Action::RemoveUnusedDeclarations => "Remove unused declarations",
            Action::RemoveUnusedAttributes => "Remove unused attribute groups",
            Action::RemoveUnusedMetadata => "Remove unused metadata",
            Action::MergeMetadata => "Merge identical metadata nodes",
            Action::StripDebugInfo => "Strip debug info",
            Action::OpaquePointers => "Turn all typed pointers into `ptr`",
            Action::AddAttribute => "Add a function attribute",
        }
    }

    /// Whether it needs no more of a module than one function.
    pub fn is_local(self) -> bool {
        matches!(self, Action::Renumber | Action::NameValues | Action::AddAttribute | Action::OpaquePointers)
    }

    /// An action on a function takes the one at `offset`, or else all. The error is a message for the user.
    pub fn run(self, snapshot: &Snapshot, offset: Option<TextSize>, value: &str) -> Result<Vec<TextEdit>, String> {
        Ok(text_edits(snapshot, &keeping_comments(snapshot, self.edits(snapshot, offset, value)?)))
    }

    pub(crate) fn edits(self, snapshot: &Snapshot, offset: Option<TextSize>, value: &str) -> Result<Vec<Edit>, String> {
        let (declarations, groups, nodes) = (unused::DECLARATIONS, ItemKind::AttributeGroup, ItemKind::Metadata);
        Ok(match self {
            Action::Renumber => {
                in_functions(snapshot, offset, |_, numbering| Ok(numbering.closing_gaps().apply().edits))?
            }
            Action::NameValues => {
                let checks = CheckLines::of(snapshot);
                in_functions(snapshot, offset, |item, numbering| naming::name_all(item, numbering, &checks))?
            }
            Action::RemoveUnused => unused::remove(snapshot, &[&declarations[..], &[groups, nodes]].concat()),
            Action::RemoveUnusedDeclarations => unused::remove(snapshot, &declarations),
            Action::RemoveUnusedAttributes => unused::remove(snapshot, &[groups]),
            Action::RemoveUnusedMetadata => unused::remove(snapshot, &[nodes]),
            Action::MergeMetadata => merge_metadata::merge(snapshot),
            Action::StripDebugInfo => strip_debug_info::strip(snapshot),
            Action::OpaquePointers if snapshot.llvm().is_some_and(|llvm| llvm < 15) => {
                return Err("`ptr` needs LLVM 15 or later".to_owned());
            }
            Action::OpaquePointers => crate::fixes::opaque_pointers(snapshot).edits,
            Action::AddAttribute => properties::add_attribute(snapshot, offset, value)?,
        })
    }
}

/// Refactors the function at `offset`, or else all.
fn in_functions(
    snapshot: &Snapshot,
    offset: Option<TextSize>,
    refactor: impl Fn(&PlacedItem, Numbering) -> Result<Vec<Edit>, String>,
) -> Result<Vec<Edit>, String> {
    if let Some(item) = offset.and_then(|offset| snapshot.item_at(offset)).filter(|it| it.kind == ItemKind::Define) {
        let edits = snapshot.with_function(&item, |it| refactor(&item, Numbering::new(snapshot, &item, it)));
        return edits.unwrap_or(Ok(Vec::new()));
    }
    // One search of the module, in place of one for each function.
    let mut addresses = FxHashMap::<_, Vec<_>>::default();
    for address in snapshot.block_addresses() {
        addresses.entry(address.function.clone()).or_default().push(LocalUse::from(&address));
    }
    let mut edits = Vec::new();
    for item in snapshot.functions() {
        snapshot.stop_if_stale();
        let own_addresses = snapshot.symbol_of(&item).and_then(|symbol| addresses.remove(&symbol.name));
        let in_function = |function: &Function| {
            let mut uses = local_uses(snapshot, &item, function, |_| true, false);
            uses.extend(own_addresses.unwrap_or_default());
            refactor(&item, Numbering::with_uses(snapshot, function, uses))
        };
        edits.extend(snapshot.with_function(&item, in_function).transpose()?.unwrap_or_default());
    }
    Ok(edits)
}

/// On the name of an item, the commands that clean up its kind.
fn clean_ups(snapshot: &Snapshot, offset: TextSize, assists: &mut Assists) -> Option<()> {
    let item = snapshot.item_at(offset).filter(|item| offset <= item.name.end())?;
    let symbol = snapshot.symbol_of(&item)?;
    let is_unused = || snapshot.references(&symbol).is_empty();
    let actions: &[Action] = match item.kind {
        ItemKind::Declare if is_unused() => &[Action::RemoveUnusedDeclarations],
        ItemKind::AttributeGroup if is_unused() => &[Action::RemoveUnusedAttributes],
        ItemKind::Metadata if symbol.name.text() == Some("llvm.dbg.cu") => &[Action::StripDebugInfo],
        _ => &[],
    };
    actions
        .iter()
        .for_each(|action| assists.add(action.title(), || action.edits(snapshot, None, "").unwrap_or_default()));
    Some(())
}

#[cfg(test)]
mod fixture {
    use super::*;
    use crate::fixture::{Fixture, fixtures};

    #[track_caller]
    pub fn check(before: &str, after: &str, refactor: impl Fn(&Fixture) -> Vec<TextEdit>) {
        for line_end in ["\n", "\r\n"] {
            for fixture in fixtures(&before.replace('\n', line_end)) {
                let result = crate::apply(&String::from(fixture.document.text()), &refactor(&fixture));
                assert_eq!(result, after.replace('\n', line_end));
            }
        }
    }

    #[track_caller]
    pub fn check_action(action: Action, before: &str, after: &str) {
        check(before, after, |it| action.run(&it.document, Some(it.cursor), "").unwrap());
    }

    #[track_caller]
    pub fn check_assist(title: &str, before: &str, after: &str) {
        check(before, after, |it| {
            let mut edits = assists(&it.document, it.cursor, &|it| it == title).into_iter().filter_map(|it| it.edits);
            edits.next().unwrap_or_else(|| panic!("only {:?}", titles(before)))
        });
    }

    #[track_caller]
    pub fn check_rename(typed: &str, before: &str, after: &str) {
        check(before, after, |it| rename(&it.document, it.cursor, typed).unwrap());
    }

    /// Renames to `new`, which must reach each `«old»` and nothing else.
    #[track_caller]
    pub fn check_places(text: &str) {
        let is_outside = |index: &usize| index.is_multiple_of(2);
        let parts =
            text.split(['«', '»']).enumerate().map(|(index, part)| if is_outside(&index) { part } else { "new" });
        check_rename("new", text, &parts.collect::<String>().replace('¦', ""));
    }

    #[track_caller]
    pub fn check_refusal(typed: &str, text: &str, words: &str) {
        for fixture in fixtures(text) {
            let message = rename(&fixture.document, fixture.cursor, typed).unwrap_err();
            assert!(message.contains(words), "{message}");
        }
    }

    pub fn titles(text: &str) -> Vec<String> {
        let [fixture, _] = fixtures(text);
        assists(&fixture.document, fixture.cursor, &|_| false).into_iter().map(|it| it.title).collect()
    }
}
