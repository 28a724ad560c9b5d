//! A sanitizer's report tells only the name of an `alloca`, so each is named after its line.

use ll_analysis::{Function, LocalKind};
use ll_syntax::Opcode;

use super::Marker;

const PREFIX: &str = "ll.slot.";

/// The line of the `alloca` with a name from a report, to which LLVM may have added an ending.
pub fn slot_line(name: &str) -> Option<usize> {
    name.strip_prefix(PREFIX)?.split('.').next()?.parse().ok()
}

impl Marker<'_> {
    pub(super) fn name_slots(&mut self, function: &Function) {
        let mut names = vec![None; function.statements.len()];
        for slot in function.locals.iter().filter(|it| it.kind == LocalKind::Result) {
            let statement = &function.statements[slot.statement];
            if statement.opcode() == Some(Opcode::Alloca) {
                let name = format!("%{PREFIX}{}.{}", self.line(statement.range().start()), slot.statement);
                // Lifetime markers take only the `alloca` itself, so its old name stays just to keep the numbers in order.
                let old = self.take_name(function, slot, &name);
                self.add(statement.range().end(), statement.range(), &format!("{old}freeze i1 true"));
                names[slot.statement] = Some(name);
            }
        }
        for (user, used) in function.uses() {
            let slot = function.resolve(&used.name).filter(|it| it.kind == LocalKind::Result);
            if let Some(name) = slot.and_then(|it| names[it.statement].as_ref()) {
                self.draft.patch(used.range + function.statements[user].shift, name);
            }
        }
    }
}
