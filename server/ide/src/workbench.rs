//! One function on its own: finding it, its graph, and its assembly beside its IR.

mod assembly;
mod dot;
mod graph;

use ll_analysis::{PlacedItem, Snapshot, closest};
use ll_syntax::{ItemKind, Name, Namespace, Symbol, TextSize, unescape};

pub use assembly::{Listing, instructions_by_position};
pub use graph::{Block, Edge, Graph};

/// The definition whose lines hold an offset.
pub fn function_at(snapshot: &Snapshot, offset: TextSize) -> Option<PlacedItem> {
    let line = crate::line_range(snapshot.text(), offset);
    let item = [offset, line.end(), line.start()].into_iter().find_map(|offset| snapshot.item_at(offset))?;
    (item.kind == ItemKind::Define && snapshot.symbol_of(&item).is_some()).then_some(item)
}

/// The definition with a name as a user types it, or why there is none.
pub fn function_named(snapshot: &Snapshot, name: &str) -> Result<PlacedItem, String> {
    if let Some(not_ir) = snapshot.not_ir() {
        return Err(not_ir.full_message("; "));
    }
    let found: Vec<_> = ll_transform::spellings(name)
        .into_iter()
        .flat_map(|it| snapshot.definitions(&Symbol::new(Namespace::Global, it)).collect::<Vec<_>>())
        .collect();
    match (found.iter().find(|item| item.kind == ItemKind::Define), found.first()) {
        (Some(function), _) => Ok(*function),
        (None, Some(item)) if item.kind == ItemKind::Declare => Err(format!("`{name}` is only declared")),
        (None, Some(_)) => Err(format!("`{name}` is not a function")),
        (None, None) => {
            let is_defined = |name: &&str| {
                snapshot
                    .definition(&Symbol::named(Namespace::Global, name))
                    .is_some_and(|it| it.kind == ItemKind::Define)
            };
            let meant = closest(name, snapshot.names(Namespace::Global).filter(is_defined));
            let advice = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
            Err(format!("there is no function `{name}`{advice}"))
        }
    }
}

/// Without its sigil, quotes and escapes.
pub fn function_name(snapshot: &Snapshot, function: &PlacedItem) -> String {
    plain(&Name::from_token(&snapshot.slice(function.name)))
}

fn plain(name: &Name) -> String {
    name.text().map_or_else(|| name.to_string(), |text| String::from_utf8_lossy(&unescape(text)).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn a_function_is_found_by_any_spelling_of_its_name() {
        let text = "define void @0() { ret void }\ndefine void @\"a \\22b\"() { ret void }\n\
                    define void @first() { ret void }\ndeclare void @outside()\n@data = global i8 0";
        for fixture in fixtures(text) {
            let find = |name| function_named(&fixture.document, name).map(|it| function_name(&fixture.document, &it));
            assert_eq!([find("0"), find("a \"b"), find("@first")], ["0", "a \"b", "first"].map(|it| Ok(it.to_owned())));
            assert_eq!(find("frist").unwrap_err(), "there is no function `frist`; did you mean `first`?");
            assert_eq!(find("outside").unwrap_err(), "`outside` is only declared");
            assert_eq!(find("data").unwrap_err(), "`data` is not a function");
        }
    }
}
