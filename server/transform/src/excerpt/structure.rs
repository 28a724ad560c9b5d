//! Mends the structure of a function just enough for LLVM to read it, so that its other faults show.
//!
//! The control flow may come out wrong. What LLVM says of that is not reported while the function has an error.

use ll_analysis::{Code, Function, LocalKind, Snapshot, StatementKind, Type};
use ll_syntax::{Name, Opcode, TextRange, TextSize};

use crate::stand_in;

/// The patches for one of our own errors, if it is about the structure.
pub(super) fn patches(
    snapshot: &Snapshot,
    function: &Function,
    offset: TextSize,
    code: Code,
) -> Option<Vec<(TextRange, String)>> {
    let index = function.statements.partition_point(|placed| placed.range().end() <= offset);
    let placed = function.statements.get(index).filter(|placed| placed.range().contains(offset))?;
    let block = function.blocks.iter().find(|block| block.statements.contains(&index));
    let type_of =
        |name: &Name| function.uses().find(|(_, used)| used.name == *name).map_or(Type::BOOL, |(_, it)| it.ty.clone());
    let patch = match (code, placed.statement.kind) {
        (Code::Misnumbered | Code::DuplicateName, _) => return Some(fresh_names(function, code)),
        (Code::MissingTerminator, _) => {
            let blank = TextRange::at(placed.range().end(), 1.into());
            snapshot.text().get_byte(blank.start().into()).filter(u8::is_ascii_whitespace)?;
            (blank, " unreachable\n".to_owned())
        }
        (Code::NamedVoid, _) => (placed.range(), snapshot.slice(placed.range()).split_once('=')?.1.to_owned()),
        (_, StatementKind::Label) => (placed.range(), format!("{}:", placed.statement.name.as_ref()?)),
        (_, StatementKind::Instruction(Opcode::Phi)) => (placed.range(), stand_in::value(function, index, type_of)?),
        _ if block?.statements.end == index + 1 => {
            (placed.range(), format!("{} unreachable", stand_in::value(function, index, type_of)?))
        }
        _ => return None,
    };
    Some(vec![patch])
}

/// Gives a name of its own to each written number, or to each local that repeats a name.
fn fresh_names(function: &Function, code: Code) -> Vec<(TextRange, String)> {
    let new_name = |index: usize| {
        let local = &function.locals[index];
        let is_repeat = function.resolve(&local.name).is_some_and(|first| !std::ptr::eq(first, local));
        let is_renamed = if code == Code::Misnumbered { local.name.text().is_none() } else { is_repeat };
        (is_renamed && !local.is_implicit).then(|| format!("ll-analyzer.{index}"))
    };
    let mut patches = Vec::new();
    for (index, local) in function.locals.iter().enumerate() {
        let sigil = if local.kind == LocalKind::Block { "" } else { "%" };
        patches.extend(new_name(index).map(|name| (function.focus(local), format!("{sigil}{name}"))));
    }
    for (user, used) in function.uses() {
        let index = function.resolve(&used.name).and_then(|local| function.locals.element_offset(local));
        patches.extend(
            index.and_then(new_name).map(|name| (used.range + function.statements[user].shift, format!("%{name}"))),
        );
    }
    patches
}
