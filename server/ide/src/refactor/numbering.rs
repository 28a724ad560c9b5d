//! Gives a function's locals new names and numbers. Every refactoring that adds, names or removes a local ends here,
//! since that moves the numbers of those after it.

use ll_analysis::{Edit, Function, Local, LocalKind, PlacedItem, Snapshot, StatementKind};
use ll_syntax::{ItemKind, Name, Namespace, Symbol, TextRange};
use rustc_hash::FxHashMap;

use crate::navigate::{LocalUse, local_uses};
use crate::position::line_range;

/// What becomes of a local.
#[derive(Clone, PartialEq)]
pub(super) enum Fate {
    Stays,
    Named(Name),
    Numbered,
    /// Its uses get this text. The caller deletes its definition.
    Replaced(String),
    /// Its uses get the name of the local with this index.
    Forwarded(usize),
}

pub(super) struct Numbering<'a> {
    function: &'a Function<'a>,
    pub fates: Vec<Fate>,
    /// Otherwise, numbers move no more than they must.
    pub closes_gaps: bool,
    /// The index of a local before which one more number is taken.
    pub inserted_before: Option<usize>,
}

pub(super) struct Renumbered {
    pub edits: Vec<Edit>,
    /// The number that is free for `inserted_before`.
    pub inserted: u32,
    /// Every use has had exactly one definition to mean.
    is_certain: bool,
}

/// Numbers the function in order again, and tells whether that is certain to keep its meaning.
pub(crate) fn renumber(snapshot: &Snapshot, item: &PlacedItem, function: &Function) -> (Vec<Edit>, bool) {
    let done = Numbering { closes_gaps: true, ..Numbering::new(function) }.apply(snapshot, item);
    (done.edits, done.is_certain && function.statements.iter().all(|it| !it.statement.is_broken))
}

pub(super) fn index_of(function: &Function, local: &Local) -> usize {
    function.locals.element_offset(local).unwrap_or_default()
}

impl<'a> Numbering<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        Numbering {
            function,
            fates: vec![Fate::Stays; function.locals.len()],
            closes_gaps: false,
            inserted_before: None,
        }
    }

    pub fn with(mut self, local: &Local, fate: Fate) -> Self {
        self.fates[index_of(self.function, local)] = fate;
        self
    }

    /// The new name of each local that has one, and the number for an inserted one.
    fn new_names(&self) -> (Vec<Option<Name>>, u32) {
        let (mut next, mut shift, mut inserted) = (0u32, 0i64, None);
        let mut names = Vec::with_capacity(self.fates.len());
        for (index, (local, fate)) in self.function.locals.iter().zip(&self.fates).enumerate() {
            if self.inserted_before == Some(index) {
                (inserted, next, shift) = (Some(next), next.saturating_add(1), shift + 1);
            }
            let old = if let Name::Number(number) = local.name { Some(number) } else { None };
            let is_numbered = *fate == Fate::Numbered || (*fate == Fate::Stays && old.is_some());
            shift += i64::from(is_numbered) - i64::from(old.is_some());
            names.push(match fate {
                _ if is_numbered => {
                    let kept = old.filter(|_| !self.closes_gaps && !local.is_implicit);
                    let number = kept.and_then(|old| u32::try_from(i64::from(old) + shift).ok()).unwrap_or(0).max(next);
                    next = number.saturating_add(1);
                    Some(Name::Number(number))
                }
                Fate::Stays => Some(local.name.clone()),
                Fate::Named(name) => Some(name.clone()),
                _ => None,
            });
        }
        (names, inserted.unwrap_or(next))
    }

    pub fn apply(self, snapshot: &Snapshot, item: &PlacedItem) -> Renumbered {
        let (function, (names, inserted)) = (self.function, self.new_names());
        let mut edits = Vec::new();
        let mut holders = FxHashMap::<&Name, Vec<usize>>::default();
        let mut moves_a_block = false;
        for (index, (local, new)) in function.locals.iter().zip(&names).enumerate() {
            holders.entry(&local.name).or_default().push(index);
            if let Some(new) = new.as_ref().filter(|&new| *new != local.name) {
                moves_a_block |= local.kind == LocalKind::Block;
                edits.extend(define(snapshot, function, local, new));
            }
        }
        let mut is_certain = true;
        for used in local_uses(snapshot, item, function, |_| true, moves_a_block) {
            let rivals = holders.get(&used.name).map_or(&[][..], Vec::as_slice);
            let (meant, is_clear) = self.meant(&used, rivals);
            is_certain &= is_clear || used.name.text().is_some();
            let Some(meant) = meant else { continue };
            let meant = if let Fate::Forwarded(other) = self.fates[meant] { other } else { meant };
            match (&self.fates[meant], &names[meant]) {
                (Fate::Replaced(text), _) => edits.push(Edit::Replace(used.range, text.clone())),
                (_, Some(new)) if *new != used.name => edits.push(Edit::Replace(used.range, format!("%{new}"))),
                _ => {}
            }
        }
        Renumbered { edits, inserted, is_certain }
    }

    /// Of several definitions, a use most likely means a written one, and the nearest above it.
    fn meant(&self, used: &LocalUse, rivals: &[usize]) -> (Option<usize>, bool) {
        let local = |index: &usize| &self.function.locals[*index];
        let fits =
            |index: &&usize| used.is_block.is_none_or(|is_block| is_block == (local(index).kind == LocalKind::Block));
        if let [only] = rivals {
            return (Some(*only), fits(&only));
        }
        let candidates = || rivals.iter().filter(fits);
        let written = || candidates().filter(|it| !local(it).is_implicit);
        // Nobody means a hidden block by a number that a label has too.
        let count =
            if used.is_block == Some(true) && written().count() > 0 { written().count() } else { candidates().count() };
        let above = written().rfind(|it| local(it).statement < used.statement);
        (above.or(written().next()).or(candidates().next()).copied(), count == 1)
    }
}

/// The edit that gives a definition its new name.
fn define(snapshot: &Snapshot, function: &Function, local: &Local, name: &Name) -> Option<Edit> {
    let (placed, focus) = (&function.statements[local.statement], function.focus(local));
    let has_label = placed.statement.kind == StatementKind::Label;
    let is_empty_name = || matches!(&*snapshot.slice(focus), "%\"\"");
    let insert = |offset, text| Some(Edit::Replace(TextRange::empty(offset), text));
    match local.kind {
        _ if local.is_implicit && name.text().is_none() => None,
        LocalKind::Block if has_label => Some(Edit::Replace(focus, name.to_string())),
        LocalKind::Block => {
            // Debug records stand before their instruction.
            let records = function.statements[..local.statement].iter().rev();
            let records = records.take_while(|it| it.statement.kind == StatementKind::Annotation);
            let start = records.last().unwrap_or(placed).range().start();
            let before = TextRange::new(line_range(snapshot.text(), start).start(), start);
            match snapshot.slice(before).trim().is_empty() {
                true => insert(before.start(), format!("{name}:\n")),
                false => insert(start, format!("{name}: ")),
            }
        }
        _ if !local.is_implicit || is_empty_name() => Some(Edit::Replace(focus, format!("%{name}"))),
        LocalKind::Param => insert(placed.range().end(), format!(" %{name}")),
        LocalKind::Result => insert(placed.range().start(), format!("%{name} = ")),
    }
}

/// Moves the numbers of the unnamed globals down, after those in `gone` have lost theirs.
pub(super) fn close_global_gaps(snapshot: &Snapshot, gone: &[u32]) -> Vec<Edit> {
    if gone.is_empty() {
        return Vec::new();
    }
    let mut gone = gone.to_vec();
    gone.sort_unstable();
    let moved =
        |number: u32| gone.binary_search(&number).err().filter(|&below| below > 0).map(|below| number - below as u32);
    let mut edits = Vec::new();
    for item in snapshot.items_where(|kind| matches!(kind, ItemKind::Global | ItemKind::Declare | ItemKind::Define)) {
        if let Some(symbol @ Symbol { name: Name::Number(number), namespace: Namespace::Global }) =
            snapshot.symbol_of(&item)
            && let Some(new) = moved(number)
        {
            let places = snapshot.references(&symbol).into_iter().chain([item.name]);
            edits.extend(places.map(|range| Edit::Replace(range, format!("@{new}"))));
        }
    }
    edits
}
