//! Deletes an instruction or an unreachable block, and updates its uses.

use ll_analysis::{
    Cfg, Code, Edit, Function, LocalKind, PlacedItem, Point, Role, Snapshot, StatementKind, Type, Value,
};
use ll_syntax::{ItemKind, Keyword, Kind, Opcode, Shape, TextRange, TextSize};

use super::Assists;
use super::block_comments;
use super::lists::without_entries;
use super::numbering::{LocalChange, Numbering, index_of};
use crate::cursor::statement_index;
use crate::text::shortened;

const MAX_OPERANDS: usize = 4;

pub(super) fn instruction(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    offset: TextSize,
    assists: &mut Assists,
) -> Option<()> {
    let index = statement_index(snapshot, function, offset)?;
    let placed = &function.statements[index];
    // What did not parse may be more than this instruction.
    if placed.statement.is_broken {
        return None;
    }
    placed.opcode().filter(|it| !it.is_terminator() && !matches!(it.shape(), Shape::LandingPad | Shape::Pad))?;
    let Some(result) = function.locals.iter().find(|it| it.statement == index && it.kind == LocalKind::Result) else {
        assists.add("Delete the instruction", || {
            [Edit::Delete(placed.range())].into_iter().chain(use_list_orders(snapshot, function)).collect()
        });
        return None;
    };
    let delete = |change| {
        let mut edits = Numbering::new(snapshot, item, function).with(result, change).apply().edits;
        edits.extend(use_list_orders(snapshot, function).into_iter().chain([Edit::Delete(placed.range())]));
        edits
    };
    let (name, ty) = (&result.name, function.type_of(result));
    if !function.uses().any(|(user, used)| used.name == *name && user != index) {
        assists.add(format!("Delete `%{name}`"), || delete(LocalChange::ReplaceUses(nothing(ty))));
        return None;
    }
    let poison = (*ty != Type::TOKEN).then(|| ("poison".to_owned(), LocalChange::ReplaceUses(nothing(ty))));
    for (text, change) in poison.into_iter().chain(operands(snapshot, function, index).unwrap_or_default()) {
        assists.add(format!("Replace `%{name}` with `{}` and delete it", shortened(text, 40)), || delete(change));
    }
    Some(())
}

fn nothing(ty: &Type) -> String {
    if *ty == Type::TOKEN { "none" } else { "poison" }.to_owned()
}

/// The operands that can stand for an instruction's result wherever it is used.
fn operands(snapshot: &Snapshot, function: &Function, index: usize) -> Option<Vec<(String, LocalChange)>> {
    let (operation, source) = snapshot.instruction_at(function.statements[index].range().start())?;
    let cfg = (operation.opcode == Opcode::Phi).then(|| Cfg::new(function));
    let block = function.blocks.partition_point(|block| block.statements.end <= index);
    let mut found: Vec<(String, LocalChange)> = Vec::new();
    let callee = usize::from(operation.opcode.shape() == Shape::Call);
    for operand in
        operation.operands.iter().skip(callee).filter(|it| it.ty == operation.result && it.ty != Type::Unknown)
    {
        let written = snapshot.slice(source[operand.value_span]).into_owned();
        let change = match &operand.value {
            Value::Missing | Value::Keyword(Keyword::Poison) => continue,
            Value::Local(name) => {
                // The value of a phi need only exist on its own edge.
                let is_available = |local: &&ll_analysis::Local| {
                    let is_above = |cfg: &Cfg| {
                        local.block != block && cfg.dominates(cfg.definition_point(function, local), Point::new(block))
                    };
                    local.kind == LocalKind::Param || (local.statement != index && cfg.as_ref().is_none_or(is_above))
                };
                let Some(local) = function.resolve(name).filter(is_available) else { continue };
                LocalChange::ForwardUses(index_of(function, local))
            }
            _ => LocalChange::ReplaceUses(written.clone()),
        };
        if found.len() < MAX_OPERANDS && found.iter().all(|(_, other)| *other != change) {
            found.push((written, change));
        }
    }
    Some(found)
}

/// An order of uses holds only for the uses that there were.
fn use_list_orders(snapshot: &Snapshot, function: &Function) -> Vec<Edit> {
    let mut orders = Vec::new();
    for placed in function.statements.iter().filter(|it| it.statement.kind == StatementKind::UseListOrder) {
        if !placed.statement.is_broken {
            orders.push(Edit::Delete(placed.range()));
        }
    }
    for item in snapshot.items_where(|kind| kind == ItemKind::Other) {
        let tree = snapshot.tree_at(item.range.start());
        let own = tree.root().nodes().filter(|node| item.range.contains_range(node.range()));
        let whole = own.filter(|node| node.kind() == Kind::UseListOrder && !node.is_broken());
        orders.extend(whole.map(|node| Edit::Delete(node.range())));
    }
    orders
}

pub(super) fn unreachable_block(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    offset: TextSize,
    assists: &mut Assists,
) -> Option<()> {
    let statement = statement_index(snapshot, function, offset)?;
    let block = function.blocks.iter().position(|block| block.statements.contains(&statement))?;
    // The check knows when faults leave the control flow in doubt.
    let mut found = snapshot.diagnostics_in(snapshot.chunks_in(item.range)[0]);
    found.find(|it| {
        it.code == Code::UnreachableBlock && it.range.contains_range(function.statements[statement].range())
    })?;
    let cfg = Cfg::new(function);
    // Whatever leads to it is unreachable too, and cannot do without it.
    let (mut is_deleted, mut pending) = (vec![false; function.blocks.len()], vec![block]);
    while let Some(block) = pending.pop() {
        if !is_deleted[block] {
            is_deleted[block] = true;
            pending.extend(cfg.predecessors(block));
        }
    }
    let has_broken_text = |block: usize| {
        let statements = block_comments::first_statement(function, block)..function.blocks[block].statements.end;
        function.statements[statements].iter().any(|it| it.statement.is_broken)
    };
    if (0..function.blocks.len()).any(|block| is_deleted[block] && has_broken_text(block)) {
        return None;
    }
    let addresses = snapshot.symbol_of(item).map(|symbol| snapshot.block_addresses_of(&symbol)).unwrap_or_default();
    if addresses.iter().any(|address| function.resolve(&address.block).is_some_and(|it| is_deleted[it.block])) {
        return None;
    }
    let title = format!("Delete the unreachable block `%{}`", function.block_name(block));
    let title = match is_deleted.iter().filter(|&&is_deleted| is_deleted).count() - 1 {
        0 => title,
        others => format!("{title} and the {} before it", ll_analysis::count(others, "block")),
    };
    assists.add(title, || without_blocks(snapshot, item, function, &is_deleted));
    Some(())
}

fn without_blocks(snapshot: &Snapshot, item: &PlacedItem, function: &Function, is_deleted: &[bool]) -> Vec<Edit> {
    let mut edits = use_list_orders(snapshot, function);
    let mut emptied_phis = Vec::new();
    for (block_index, block) in function.blocks.iter().enumerate() {
        let statements = &function.statements[block.statements.clone()];
        if is_deleted[block_index] {
            let end = function.statements[block.statements.end - 1].range().end();
            edits.push(Edit::Delete(TextRange::new(block_comments::start_of(snapshot, function, block_index), end)));
            continue;
        }
        for (index, phi) in block.statements.clone().zip(statements).filter(|(_, it)| it.opcode() == Some(Opcode::Phi))
        {
            let entry = |from: &ll_analysis::Use| {
                Some((from.written? + phi.shift, function.resolve(&from.name).is_some_and(|it| is_deleted[it.block])))
            };
            let entries: Vec<_> =
                phi.uses.iter().filter(|it| it.role == Role::IncomingBlock).filter_map(entry).collect();
            if !phi.statement.is_broken && !entries.is_empty() && entries.iter().all(|(_, is_dropped)| *is_dropped) {
                emptied_phis.push(index);
                edits.push(Edit::Delete(phi.range()));
            } else {
                edits.extend(without_entries(&entries));
            }
        }
    }
    let mut numbering = Numbering::new(snapshot, item, function);
    for (local, change) in function.locals.iter().zip(&mut numbering.changes) {
        let is_emptied = local.kind == LocalKind::Result && emptied_phis.binary_search(&local.statement).is_ok();
        if is_deleted[local.block] || is_emptied {
            *change = LocalChange::ReplaceUses(nothing(function.type_of(local)));
        }
    }
    edits.extend(numbering.apply().edits);
    edits
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{check_assist, titles};

    #[test]
    fn a_value_gives_way_to_poison_or_an_operand() {
        let before = "define i8 @f(i8 %0) {\n  %2 = ¦add i8 %0, 7 ; why\n  %3 = mul i8 %2, %2\n  ret i8 %3\n}";
        for with in ["poison", "%0", "7"] {
            let after = format!("define i8 @f(i8 %0) {{\n  ; why\n  %2 = mul i8 {with}, {with}\n  ret i8 %2\n}}");
            check_assist(&format!("Replace `%2` with `{with}` and delete it"), before, &after);
        }
    }

    #[test]
    fn an_operand_that_comes_later_has_its_new_number() {
        check_assist(
            "Replace `%1` with `%2` and delete it",
            "define i8 @f() {\n br label %b\na:\n ¦%1 = add i8 %2, 1\n ret i8 %1\nb:\n %2 = add i8 1, 1\n br label %a\n}",
            "define i8 @f() {\n br label %b\na:\n ret i8 %1\nb:\n %1 = add i8 1, 1\n br label %a\n}",
        );
    }

    #[test]
    fn a_phi_offers_only_values_that_dominate_it() {
        let text = "define i8 @f(i8 %p) {\ne:\n br label %l\nl:\n ¦%i = phi i8 [ %p, %e ], [ %n, %l ]\n %n = add i8 %i, 1\n br label %l\n}";
        assert_eq!(titles(text), ["Replace `%i` with `poison` and delete it", "Replace `%i` with `%p` and delete it"]);
    }

    #[test]
    fn an_unreachable_block_leaves_the_phis_whole() {
        check_assist(
            "Delete the unreachable block `%2` and the 1 block before it",
            "define i8 @f() {\n br label %4\n1:\n br label %2\n¦2:\n %3 = add i8 1, 1\n br i1 0, label %4, label %d\n\
             4:\n %5 = phi i8 [ %3, %2 ], [ 0, %0 ]\n ret i8 %5\nd:\n %p = phi i8 [ 1, %2 ]\n %q = add i8 %p, %3\n ret i8 %q\n}",
            "define i8 @f() {\n br label %1\n1:\n %2 = phi i8 [ 0, %0 ]\n ret i8 %2\nd:\n %q = add i8 poison, poison\n ret i8 %q\n}",
        );
        assert!(titles("define void @f() {\ne:\n br label %l\n¦l:\n ret void\n}").is_empty());
    }
}
