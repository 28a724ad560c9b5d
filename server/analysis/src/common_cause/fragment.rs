//! Functions without the rest of their module, as Compiler Explorer, a debugger or Julia's `@code_llvm` print them.

use ll_syntax::{ItemKind, Name, Namespace, Symbol};
use rustc_hash::FxHashSet;

use crate::checks::spelling::closest;
use crate::diagnostic::{Code, Diagnostic, count};
use crate::snapshot::Snapshot;

/// One missing name may be a slip.
const LEAST_LEFT_OUT: usize = 2;
/// So many missing nodes are no slips, even if the module has others.
const MANY_NODES: usize = 8;
const MAX_RELATED: usize = 5;

const KINDS: [(Code, Namespace, &str); 5] = [
    (Code::UndefinedGlobal, Namespace::Global, "global"),
    (Code::UndefinedType, Namespace::Type, "type"),
    (Code::UndefinedComdat, Namespace::Comdat, "comdat"),
    (Code::UndefinedAttributeGroup, Namespace::AttributeGroup, "attribute group"),
    (Code::UndefinedMetadata, Namespace::Metadata, "metadata node"),
];

impl Snapshot {
    /// Whether an undefined symbol is missing together with all of its kind, and so is not mistyped.
    pub fn is_left_out(&self, symbol: &Symbol) -> bool {
        let kinds: &[ItemKind] = match symbol.namespace {
            Namespace::Global if symbol.is_intrinsic() => return false,
            Namespace::Global => &[ItemKind::Declare, ItemKind::Global],
            Namespace::Type => &[ItemKind::Type],
            Namespace::Comdat => &[ItemKind::Comdat],
            Namespace::AttributeGroup => &[ItemKind::AttributeGroup],
            _ => &[ItemKind::Metadata],
        };
        self.items_where(|kind| kinds.contains(&kind)).next().is_none()
            && symbol.name.text().is_none_or(|name| closest(name, self.names(symbol.namespace)).is_none())
    }
}

pub(super) fn fold(module: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    let (mut seen, mut missing) = (FxHashSet::default(), Vec::new());
    for diagnostic in diagnostics.iter() {
        let Some((_, namespace, _)) = KINDS.iter().find(|(code, ..)| *code == diagnostic.code) else { continue };
        let symbol = Symbol::new(*namespace, Name::from_token(&module.slice(diagnostic.range)));
        if seen.insert(symbol.clone()) {
            missing.push((symbol, diagnostic));
        }
    }
    let of_kind = |code| missing.iter().filter(move |(_, it)| it.code == code);
    let first_of_each = KINDS.iter().flat_map(|&(code, ..)| of_kind(code).take(MANY_NODES));
    let is_cut = || first_of_each.filter(|(symbol, _)| module.is_left_out(symbol)).count() >= LEAST_LEFT_OUT;
    if missing.len() < LEAST_LEFT_OUT
        || module.functions().next().is_none()
        || (of_kind(Code::UndefinedMetadata).count() < MANY_NODES && !is_cut())
    {
        return;
    }
    let counts = KINDS.iter().map(|&(code, _, noun)| (of_kind(code).count(), noun)).filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts.map(|(number, noun)| count(number, noun)).collect();
    // LLVM takes a module that lacks only attribute groups.
    let (code, first) = match missing.iter().find(|(_, it)| it.is_error()) {
        Some((_, error)) => (Code::Fragment, error.range),
        None => (Code::UndefinedAttributeGroup, missing[0].1.range),
    };
    let mut folded =
        Diagnostic::new(code, first, format!("this is a fragment of a module: it lacks {}", counts.join(", ")));
    let named = missing.iter().filter(|(symbol, it)| symbol.name.text().is_some() && it.range != first);
    for (_, other) in named.take(MAX_RELATED) {
        folded = folded.related(other.range, "not defined either");
    }
    diagnostics.retain(|it| !it.code.is_dangling_name() && it.code != Code::UnusedSymbol);
    diagnostics.insert(diagnostics.partition_point(|it| it.range.start() < first.start()), folded);
}
