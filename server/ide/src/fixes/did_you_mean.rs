//! Replaces an undefined name with a similar one.

use ll_analysis::{Code, Diagnostic, Fix, LocalKind, Snapshot, closest};
use ll_syntax::{Name, Symbol};

use crate::cursor::{Referent, referent_at};

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    use Code::*;
    if !matches!(diagnostic.code, UndefinedValue | UndefinedLabel | UndefinedGlobal | UndefinedType | UndefinedComdat) {
        return None;
    }
    let written = snapshot.slice(diagnostic.range);
    if written.starts_with(char::is_alphabetic) {
        return None;
    }
    let name = Name::from_token(&written);
    let typed = name.text()?;
    let global = || Symbol::global(&name);
    let meant = match referent_at(snapshot, diagnostic.range.start())?.1 {
        Referent::Symbol(symbol) => {
            Symbol::named(symbol.namespace, closest(typed, snapshot.names(symbol.namespace))?).to_string()
        }
        // The right name with the wrong sigil.
        Referent::Local { .. } if diagnostic.code == UndefinedValue && snapshot.definition(&global()).is_some() => {
            global().to_string()
        }
        Referent::Local { function, .. } => snapshot.with_function(&function, |function| {
            let user = function.statements.iter().position(|placed| placed.range().contains_range(diagnostic.range));
            let fitting = function.locals.iter().filter(|local| {
                (local.kind == LocalKind::Block) == (diagnostic.code == UndefinedLabel) && Some(local.statement) != user
            });
            Some(format!("%{}", Name::Text(closest(typed, fitting.filter_map(|local| local.name.text()))?.into())))
        })??,
    };
    Some(Fix::change_to(diagnostic.range, meant))
}
