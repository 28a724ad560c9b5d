//! Attributes that the function's own body contradicts. The optimiser believes the attribute.

use crate::diagnostic::{Code, Diagnostic};
use crate::facts::{Action, Object, Place, PlacedFact, Places};
use crate::promises::Forbidden;

pub(super) fn check(places: &Places, fact: &PlacedFact) -> Option<Diagnostic> {
    let (header, opcode) = (places.header, || places.function.statements[fact.statement].focus());
    let (range, message) = match (fact.action, fact.place) {
        (Action::Return, _) if header.promises.never_returns => {
            (opcode(), "this returns from a function that is `noreturn`".to_owned())
        }
        (Action::Return, Some(Place { object: Object::Null, offset: Some(0) })) if header.has_nonnull_result => {
            (fact.range, "this returns `null` from a function whose result is `nonnull`".to_owned())
        }
        (Action::Unwind, _) if header.promises.never_unwinds => {
            (opcode(), "this unwinds out of a function that is `nounwind`".to_owned())
        }
        (Action::Read(_), Some(place)) if !place.is_read_only() => {
            (fact.range, access(places, place, "reads", |it| it.reading)?)
        }
        (Action::Write(_), Some(place)) => (fact.range, access(places, place, "writes", |it| it.writing)?),
        _ => return None,
    };
    Some(
        Diagnostic::new(Code::ContradictedAttribute, range, message)
            .note("the optimiser believes the attribute, and may remove or move the call"),
    )
}

fn access(places: &Places, place: Place, verb: &str, is_forbidden: fn(Forbidden) -> bool) -> Option<String> {
    let promises = places.header.promises;
    let promiser = match place.object {
        Object::Global(_) if is_forbidden(promises.globals) => "the function's `memory` attribute",
        Object::Param { .. } if is_forbidden(promises.arguments) => "the function's `memory` attribute",
        Object::Param { statement } if is_forbidden(places.header.params[statement].forbidden) => {
            "that parameter's attribute"
        }
        _ => return None,
    };
    let through = if matches!(place.object, Object::Param { .. }) { " through" } else { "" };
    Some(format!("this {verb}{through} {}, which {promiser} rules out", places.name(place.object)))
}
