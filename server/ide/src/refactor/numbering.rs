//! Gives a function's locals new names and numbers. Every refactoring that adds, names or removes a local ends here,
//! since that moves the numbers of those after it. A number that is used and not defined is given to nothing, so that
//! the error stays an error.

use ll_analysis::{Edit, Function, Local, LocalKind, PlacedItem, Snapshot, StatementKind, line_range};
use ll_syntax::{Kind, Name, Opcode, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block_comments::{self, Edge};
use crate::navigate::{LocalUse, local_uses};

/// What becomes of a local.
#[derive(Clone, PartialEq)]
pub(super) enum LocalChange {
    Keep,
    Rename(Name),
    Number,
    /// Its uses get this text. The caller deletes its definition.
    ReplaceUses(String),
    /// Its uses get the name of the local with this index.
    ForwardUses(usize),
}

pub(super) struct Numbering<'a> {
    pub snapshot: &'a Snapshot,
    pub function: &'a Function<'a>,
    pub uses: Vec<LocalUse>,
    pub changes: Vec<LocalChange>,
    /// Otherwise, numbers move no more than they must.
    closes_gaps: bool,
    /// The index of a local before which one more number is taken.
    pub inserted_before: Option<usize>,
}

pub(super) struct Renumbered {
    pub edits: Vec<Edit>,
    /// For each local, its new name, unless it is deleted.
    pub names: Vec<Option<Name>>,
    /// The number that is free for `inserted_before`.
    pub inserted: u32,
    /// Every use has had exactly one definition to mean.
    is_certain: bool,
}

/// Numbers the function in order again, and tells whether that is certain to keep its meaning.
pub(crate) fn renumber(snapshot: &Snapshot, item: &PlacedItem, function: &Function) -> (Vec<Edit>, bool) {
    let done = Numbering::new(snapshot, item, function).closing_gaps().apply();
    (done.edits, done.is_certain && function.statements.iter().all(|it| !it.statement.is_broken))
}

pub(crate) fn name_local(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    local: &Local,
    name: Name,
) -> Vec<Edit> {
    Numbering::new(snapshot, item, function).with(local, LocalChange::Rename(name)).apply().edits
}

pub(super) fn index_of(function: &Function, local: &Local) -> usize {
    function.locals.element_offset(local).unwrap_or_default()
}

impl<'a> Numbering<'a> {
    pub fn new(snapshot: &'a Snapshot, item: &PlacedItem, function: &'a Function<'a>) -> Self {
        Numbering::with_uses(snapshot, function, local_uses(snapshot, item, function, |_| true, true))
    }

    pub fn with_uses(snapshot: &'a Snapshot, function: &'a Function<'a>, uses: Vec<LocalUse>) -> Self {
        let changes = vec![LocalChange::Keep; function.locals.len()];
        Numbering { snapshot, function, uses, changes, closes_gaps: false, inserted_before: None }
    }

    pub fn with(mut self, local: &Local, change: LocalChange) -> Self {
        self.changes[index_of(self.function, local)] = change;
        self
    }

    pub fn closing_gaps(self) -> Self {
        Numbering { closes_gaps: true, ..self }
    }

    /// The new names, and the edits to the definitions.
    fn rename_definitions(&self) -> Renumbered {
        let undefined: FxHashSet<&Name> =
            self.uses.iter().map(|it| &it.name).filter(|name| self.function.resolve(name).is_none()).collect();
        let first_free =
            |from: u32| (from..u32::MAX).find(|&it| !undefined.contains(&Name::Number(it))).unwrap_or(from);
        let (mut next, mut shift, mut inserted) = (0u32, 0i64, None);
        let (mut names, mut edits) = (Vec::with_capacity(self.changes.len()), Vec::new());
        for (index, (local, change)) in self.function.locals.iter().zip(&self.changes).enumerate() {
            if self.inserted_before == Some(index) {
                let number = first_free(next);
                (inserted, next, shift) = (Some(number), number.saturating_add(1), shift + 1);
            }
            let old = if let Name::Number(number) = local.name { Some(number) } else { None };
            let is_numbered = *change == LocalChange::Number || (*change == LocalChange::Keep && old.is_some());
            shift += i64::from(is_numbered) - i64::from(old.is_some());
            // A local without a written name has this one, so any other must be written.
            let implied = Name::Number(next);
            let new = match change {
                _ if is_numbered => {
                    let wanted = match old {
                        Some(old) if !self.closes_gaps && !local.is_implicit => i64::from(old) + shift,
                        _ => 0,
                    };
                    let number = first_free(u32::try_from(wanted).unwrap_or(0).max(next));
                    next = number.saturating_add(1);
                    Some(Name::Number(number))
                }
                LocalChange::Keep => Some(local.name.clone()),
                LocalChange::Rename(name) => Some(name.clone()),
                _ => None,
            };
            let unedited = if local.is_implicit { &implied } else { &local.name };
            match &new {
                Some(new) if new != unedited => edits.extend(define(self.snapshot, self.function, local, new)),
                Some(new) if *new != local.name && local.kind == LocalKind::Block => {
                    edits.extend(block_comments::renumber_label(self.snapshot, self.function, local.block, new));
                }
                _ => {}
            }
            names.push(new);
        }
        Renumbered { edits, names, inserted: inserted.unwrap_or(first_free(next)), is_certain: true }
    }

    pub fn apply(&self) -> Renumbered {
        let (function, mut done) = (self.function, self.rename_definitions());
        let mut holders = FxHashMap::<&Name, Holders>::default();
        for (index, local) in function.locals.iter().enumerate() {
            holders.entry(&local.name).or_default().add(index, local);
        }
        let mut edges = Vec::new();
        for used in &self.uses {
            let (meant, is_clear) = holders.get(&used.name).map_or((None, false), |it| it.meant(function, used));
            done.is_certain &= is_clear || used.name.text().is_some();
            let Some(meant) = meant else { continue };
            edges.extend(edge(function, used, &function.locals[meant]));
            let meant = if let LocalChange::ForwardUses(other) = self.changes[meant] { other } else { meant };
            match (&self.changes[meant], &done.names[meant]) {
                (LocalChange::ReplaceUses(text), _) => done.edits.push(Edit::Replace(used.range, text.clone())),
                (_, Some(new)) if *new != used.name => done.edits.push(Edit::Replace(used.range, format!("%{new}"))),
                _ => {}
            }
        }
        done.edits.extend(block_comments::update_predecessors(self.snapshot, function, &done.names, &edges));
        done
    }
}

/// The edge that a use of a local makes, if any. A broken line may be meant as a terminator.
fn edge(function: &Function, used: &LocalUse, target: &Local) -> Option<Edge> {
    if target.kind != LocalKind::Block {
        return None;
    }
    let user = function.statements.get(used.statement)?;
    let is_branch = user.opcode().map_or(user.is_code(), Opcode::is_terminator);
    let from = function.blocks.partition_point(|block| block.statements.end <= used.statement);
    let is_edge = is_branch && user.range().contains_range(used.range) && from < function.blocks.len();
    is_edge.then_some(Edge { from, to: target.block })
}

/// The indices of the locals that have one name, in order. In valid IR there is one.
#[derive(Default)]
struct Holders {
    written_blocks: Vec<usize>,
    written_values: Vec<usize>,
    hidden_blocks: Vec<usize>,
    hidden_values: Vec<usize>,
}

impl Holders {
    fn add(&mut self, index: usize, local: &Local) {
        match (local.is_implicit, local.kind) {
            (false, LocalKind::Block) => self.written_blocks.push(index),
            (false, _) => self.written_values.push(index),
            (true, LocalKind::Block) => self.hidden_blocks.push(index),
            (true, _) => self.hidden_values.push(index),
        }
    }

    /// The local that a use most likely means, and whether it can mean no other. Of several, that is a written one,
    /// and the nearest above it.
    fn meant(&self, function: &Function, used: &LocalUse) -> (Option<usize>, bool) {
        let all = [&self.written_blocks, &self.written_values, &self.hidden_blocks, &self.hidden_values];
        let (written, hidden) = match used.is_block {
            Some(true) => (&all[..1], &all[2..3]),
            Some(false) => (&all[1..2], &all[3..]),
            None => (&all[..2], &all[2..]),
        };
        let count = |lists: &[&Vec<usize>]| lists.iter().map(|list| list.len()).sum::<usize>();
        let first = |lists: &[&Vec<usize>]| lists.iter().filter_map(|list| list.first().copied()).min();
        let last_above = |list: &&Vec<usize>| {
            list[..list.partition_point(|&index| function.locals[index].statement < used.statement)].last().copied()
        };
        let meant = written.iter().filter_map(last_above).max().or(first(written)).or(first(hidden));
        // Nobody means a hidden block by a number that a label has too.
        let is_only_label = used.is_block == Some(true) && count(written) == 1;
        // A use of the wrong kind is an error already, and stays with the local that it names.
        (meant.or(first(&all)), is_only_label || count(written) + count(hidden) == 1)
    }
}

/// The edit that gives a definition its new name.
fn define(snapshot: &Snapshot, function: &Function, local: &Local, name: &Name) -> Option<Edit> {
    let (placed, focus) = (&function.statements[local.statement], function.focus(local));
    let has_label = placed.statement.kind == StatementKind::Label;
    let is_empty_name = || matches!(&*snapshot.slice(focus), "%\"\"");
    let insert = |offset, text| Some(Edit::insert(offset, text));
    match local.kind {
        LocalKind::Block if has_label => Some(Edit::Replace(focus, name.to_string())),
        LocalKind::Block if let Some(edit) = block_comments::write_label(snapshot, function, local.block, name) => {
            Some(edit)
        }
        LocalKind::Block => {
            let start = function.statements[block_comments::first_statement(function, local.block)].range().start();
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

/// The number of an unnamed global after those in `gone`, which is in order, have lost theirs. None if it stays.
pub(super) fn moved_global(gone: &[u32], name: &Name) -> Option<u32> {
    let &Name::Number(number) = name else { return None };
    gone.binary_search(&number).err().filter(|&below| below > 0).map(|below| number - below as u32)
}

/// Moves the numbers of the unnamed globals down. An undefined one moves like the others, so it meets none of them.
pub(super) fn close_global_gaps(snapshot: &Snapshot, gone: &[u32]) -> Vec<Edit> {
    let mut edits = Vec::new();
    if gone.is_empty() {
        return edits;
    }
    for &chunk in snapshot.chunks() {
        snapshot.tree(chunk).root().for_each_token(|token| {
            if token.kind() == Kind::Global
                && let Some(new) = moved_global(gone, &token.name())
            {
                edits.push(Edit::Replace(token.range(), format!("@{new}")));
            }
        });
    }
    edits
}

#[cfg(test)]
mod tests {
    use crate::refactor::Action;
    use crate::refactor::fixture::{check_action, check_assist, check_rename};

    #[test]
    fn a_number_that_is_only_used_is_given_to_nothing() {
        let text = |first: &str, second: &str| {
            format!(
                "define i8 @f() {{\n %{first} = add i8 1, 1\n %{second} = add i8 %{first}, %2\n ret i8 %{second}\n}}"
            )
        };
        check_action(Action::Renumber, &text("5", "6"), &text("1", "3"));
        check_rename("a", &text("1", "3").replacen("%1", "%¦1", 1), &text("a", "3"));
        check_assist("Give `%a` a number", &text("1", "a").replacen("%a", "%¦a", 1), &text("1", "3"));
    }

    #[test]
    fn a_name_that_is_only_used_is_given_to_nothing() {
        check_action(
            Action::NameValues,
            "define i8 @f() {\ne:\n %0 = add i8 %v0, 1\n ret i8 %0\n}",
            "define i8 @f() {\ne:\n %v0.1 = add i8 %v0, 1\n ret i8 %v0.1\n}",
        );
    }
}
