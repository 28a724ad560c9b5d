//! Between numbered and named values, and room for one more number.

use ll_analysis::{Edit, Function, Local, LocalKind, PlacedItem, Snapshot};
use ll_syntax::{Name, Opcode, Shape, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assists;
use super::check_lines::CheckLines;
use super::numbering::{LocalChange, Numbering, renumber};
use crate::cursor::{Referent, referent_at, statement_index};

/// A larger test takes too long to read at each move of the cursor. The command and rename still work in it.
const MAX_TEST_READ_AT_CURSOR: usize = 128 << 10;

pub(super) fn assists(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    offset: TextSize,
    assists: &mut Assists,
) -> Option<()> {
    let referent = referent_at(snapshot, offset);
    let mut numbered = function.locals.iter().filter(|local| local.name.text().is_none());
    let is_in_order = numbered.clone().zip(0..).all(|(local, number)| local.name == Name::Number(number));
    if !is_in_order {
        assists.add("Renumber the function", || renumber(snapshot, item, function).0);
    }
    let local = match &referent {
        Some((_, Referent::Local { function: owner, key })) if owner == item => key.find(function),
        _ => None,
    };
    let is_on_number = local.is_some_and(|local| local.name.text().is_none());
    if is_on_number || (offset <= item.name.end() && numbered.clone().next().is_some()) {
        let title = "Name all unnamed values of the function";
        add_if_checks_follow(assists, title, |checks| name_all(item, Numbering::new(snapshot, item, function), checks));
    }
    // The entry block has a number in most named code.
    if !numbered.any(|local| local.kind == LocalKind::Result) {
        return None;
    }
    if !is_on_number && let Some(local) = local {
        add_if_checks_follow(assists, format!("Give `%{}` a number", local.name), |checks| {
            checks.rename_locals(item, &Numbering::new(snapshot, item, function).with(local, LocalChange::Number))
        });
    }
    if let Some(index) = statement_index(snapshot, function, offset).filter(|&it| function.statements[it].is_code()) {
        let placed = &function.statements[index];
        let is_pad =
            |it: Opcode| matches!(it.shape(), Shape::Phi | Shape::LandingPad | Shape::Pad | Shape::CatchSwitch);
        if !placed.opcode().is_some_and(is_pad) {
            assists.add("Insert a numbered instruction above", || insert(snapshot, item, function, index));
        }
    }
    Some(())
}

/// Only a test's checks can refuse a new name, so any other file is spared the work until it is asked for.
fn add_if_checks_follow(
    assists: &mut Assists,
    title: impl Into<String>,
    edits: impl Fn(&CheckLines) -> Result<Vec<Edit>, String>,
) {
    let snapshot = assists.snapshot;
    if !crate::filecheck::is_test(snapshot) {
        assists.add(title, || edits(&CheckLines::of(snapshot)).unwrap_or_default());
    } else if snapshot.text().len_bytes() <= MAX_TEST_READ_AT_CURSOR
        && let Ok(edits) = edits(&CheckLines::of(snapshot))
    {
        assists.add(title, || edits);
    }
}

fn insert(snapshot: &Snapshot, item: &PlacedItem, function: &Function, statement: usize) -> Vec<Edit> {
    // A block that starts here without a label keeps its number.
    let is_before = |it: &Local| it.statement < statement || (it.statement == statement && it.kind == LocalKind::Block);
    let mut numbering = Numbering::new(snapshot, item, function);
    numbering.inserted_before = Some(function.locals.partition_point(is_before));
    let mut done = numbering.apply();
    let line = format!("%{} = add i32 0, 0", done.inserted);
    done.edits.push(Edit::LineBefore(function.statements[statement].range(), line));
    done.edits
}

/// Each name keeps its number, so that it can still be matched with other output.
pub(super) fn name_all(item: &PlacedItem, mut numbering: Numbering, checks: &CheckLines) -> Result<Vec<Edit>, String> {
    let (snapshot, function) = (numbering.snapshot, numbering.function);
    let used: FxHashSet<_> = numbering.uses.iter().map(|it| &it.name).collect();
    let checked: FxHashSet<_> = checks.locals_of(item).map(|it| &it.name).collect();
    let is_taken = |name: &Name| function.resolve(name).is_some() || used.contains(name) || checked.contains(name);
    // For each stem, how many of its names have been tried.
    let mut tried = FxHashMap::<String, usize>::default();
    // LLVM may upgrade an intrinsic to one without a result, and then a name is an error.
    let is_ignored_result = |it: &Local| {
        it.is_implicit
            && it.kind == LocalKind::Result
            && !used.contains(&it.name)
            && calls_intrinsic(snapshot, function.statements[it.statement].range().start())
    };
    let is_checked_entry = |it: &Local| it.kind == LocalKind::Block && it.block == 0 && checks.may_count_lines(item);
    let is_unnamed = |it: &Local| it.name.text().is_none() && !is_ignored_result(it) && !is_checked_entry(it);
    for (local, change) in function.locals.iter().zip(&mut numbering.changes).filter(|it| is_unnamed(it.0)) {
        let stem = match local.kind {
            LocalKind::Param => format!("arg{}", local.name),
            LocalKind::Block if local.block == 0 => "entry".to_owned(),
            LocalKind::Block => format!("bb{}", local.name),
            LocalKind::Result => format!("v{}", local.name),
        };
        let tried = tried.entry(stem.clone()).or_default();
        *change = loop {
            let name = Name::Text(if *tried == 0 { stem.clone() } else { format!("{stem}.{tried}") }.into());
            *tried += 1;
            if !is_taken(&name) {
                break LocalChange::Rename(name);
            }
        };
    }
    checks.rename_locals(item, &numbering)
}

fn calls_intrinsic(snapshot: &Snapshot, statement: ll_syntax::TextSize) -> bool {
    let Some((instruction, _)) = snapshot.instruction_at(statement) else { return false };
    matches!(instruction.callee(), Some(ll_analysis::Value::Global(name)) if name.text().is_some_and(|it| it.starts_with("llvm.")))
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::{check_action, check_assist};

    #[test]
    fn all_values_get_names_hidden_ones_too() {
        check_action(
            Action::NameValues,
            "define i8 @f(i8, i8 %v2) {\n    #dbg_value(i8 %0, !0, !0, !0)\n  tail call i8 @f(i8 %0, i8 0) ; %2\n  br label %3\n\
             3:\n  %4 = phi i8 [ %2, %1 ]\n  ret i8 %4 ret i8 0\n}",
            "define i8 @f(i8 %arg0, i8 %v2) {\nentry:\n    #dbg_value(i8 %arg0, !0, !0, !0)\n  %v2.1 = tail call i8 @f(i8 %arg0, i8 0) ; %2\n  br label %bb3\n\
             bb3:\n  %v4 = phi i8 [ %v2.1, %entry ]\n  ret i8 %v4 bb5: ret i8 0\n}",
        );
    }

    #[test]
    fn renumbering_takes_the_function_at_the_cursor_or_else_all() {
        let function =
            |name, number| format!("define i8 @{name}() {{\n  %{number} = add i8 1, 1\n  ret i8 %{number}\n}}\n");
        let text = function("f", 5) + &function("¦g", 7);
        check_action(Action::Renumber, &text, &(function("f", 5) + &function("g", 1)));
        check_action(
            Action::Renumber,
            &format!("¦\n{}", text.replace('¦', "")),
            &format!("\n{}{}", function("f", 1), function("g", 1)),
        );
    }

    #[test]
    fn a_half_typed_line_is_renumbered_too() {
        check_assist(
            "Renumber the function",
            "define i8 @f() {\n  %1 = add i8 1, 1\n  %1 = ¦ad i8 %1,\n  %2 = add i8 %1, 1\n  ret i8 %2\n}",
            "define i8 @f() {\n  %1 = add i8 1, 1\n  %2 = ad i8 %1,\n  %3 = add i8 %2, 1\n  ret i8 %3\n}",
        );
    }

    #[test]
    fn inserting_into_numbered_code_is_one_action() {
        check_assist(
            "Insert a numbered instruction above",
            "define i8 @f() {\n  %1 = add i8 1, 1\n  br ¦label %2\n2:\n  ret i8 %1\n}",
            "define i8 @f() {\n  %1 = add i8 1, 1\n  %2 = add i32 0, 0\n  br label %3\n3:\n  ret i8 %1\n}",
        );
        check_assist(
            "Insert a numbered instruction above",
            "define i8 @f() {\n¦  %1 = add i8 1, 1\n  ret i8 %1\n}",
            "define i8 @f() {\n  %1 = add i32 0, 0\n  %2 = add i8 1, 1\n  ret i8 %2\n}",
        );
        check_assist(
            "Give `%new` a number",
            "define i8 @f() {\n  %¦new = add i8 1, 1\n  %1 = add i8 %new, 1\n  ret i8 %1\n}",
            "define i8 @f() {\n  %1 = add i8 1, 1\n  %2 = add i8 %1, 1\n  ret i8 %2\n}",
        );
    }
}
