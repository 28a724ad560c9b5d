//! Slots on the stack that outlive their function, or that pile up in a loop.

use super::Found;
use crate::cfg::Cfg;
use crate::diagnostic::{Code, Diagnostic};
use crate::facts::{Action, Object, PlacedFact, Places};

pub(super) fn escape(places: &Places, fact: &PlacedFact) -> Option<Diagnostic> {
    let object = fact.place?.object;
    let (code, message, note) = match (fact.action, object) {
        (Action::Return, Object::Slot { .. }) => (
            Code::ReturnedLocal,
            "this returns the address of",
            "an `alloca` ends with its function; `malloc` gives memory that stays",
        ),
        (Action::Free, Object::Slot { .. } | Object::Global(_)) => {
            (Code::InvalidFree, "this frees", "only what `malloc` and its kin have given may be freed")
        }
        (Action::TailArgument, Object::Slot { .. }) => (
            Code::TailCallLocal,
            "this tail call is given the address of",
            "`tail` promises that the callee uses no `alloca` of its caller",
        ),
        _ => return None,
    };
    let kind = if matches!(object, Object::Slot { .. }) { "is on the stack" } else { "is a global" };
    Some(
        places.warning(code, fact.range, object, format!("{message} {}, which {kind}", places.name(object))).note(note),
    )
}

pub(super) fn allocas_in_loops(places: &Places, cfg: &Cfg, found: &mut Found) {
    let function = places.function;
    let Some(entry) = function.blocks.first() else { return };
    let is_late =
        |fact: &&PlacedFact| matches!(fact.action, Action::Alloca { .. }) && fact.statement >= entry.statements.end;
    let mut late = places.facts.iter().filter(is_late).peekable();
    if late.peek().is_none() || places.facts.iter().any(|fact| fact.action == Action::RestoreStack) {
        return;
    }
    let is_in_cycle = cfg.blocks_in_cycles();
    for fact in late.filter(|fact| is_in_cycle[function.block_of(fact.statement)]) {
        let size = places.result_of(fact.statement).and_then(|place| place.extent().size);
        let amount = size.map_or("more".to_owned(), |size| format!("{} more", crate::count(size, "byte")));
        let message = format!("this `alloca` is in a loop, and takes {amount} of the stack each time");
        let warning = Diagnostic::new(Code::AllocaInLoop, function.statements[fact.statement].focus(), message);
        found.push((fact.statement, warning.note("the memory is released only when the function returns")));
    }
}
