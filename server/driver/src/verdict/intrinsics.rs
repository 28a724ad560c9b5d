//! Names in the `llvm.` namespace that LLVM does not know.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Snapshot, closest};
use ll_syntax::{Namespace, Symbol};

/// The declaration of an intrinsic that LLVM does not know.
pub fn unknown_intrinsic(snapshot: &Snapshot, name: &str, known: &[String]) -> Option<Diagnostic> {
    let symbol = Symbol::named(Namespace::Global, &ll_syntax::escape(name.as_bytes()));
    let nearest = nearest_intrinsic(snapshot, name, known);
    if nearest.is_none() && is_of_a_frontend(name, known) {
        return None;
    }
    let message = format!("LLVM {} has no intrinsic `{symbol}`", snapshot.llvm()?);
    let diagnostic = Diagnostic::new(Code::UnknownIntrinsic, snapshot.definition(&symbol)?.name, message);
    let diagnostic = diagnostic.note("LLVM takes it for an ordinary function, which the linker will not find");
    Some(diagnostic.fix(nearest))
}

/// `llvm.julia.gc_preserve_begin` is in a family that LLVM does not have, and its frontend lowers it.
fn is_of_a_frontend(name: &str, known: &[String]) -> bool {
    let mut parts = name.split('.').skip(1);
    let (Some(family), Some(member)) = (parts.next(), parts.next()) else { return false };
    // As in `llvm.popcount.v4i32`.
    let is_type =
        member.trim_start_matches(['n', 'x', 'v', 'i', 'f', 'b', 'p']).starts_with(|c: char| c.is_ascii_digit());
    !is_type && !known.iter().any(|known| known.split('.').nth(1) == Some(family))
}

/// Renames an intrinsic to the most similar of those that LLVM knows.
pub fn nearest_intrinsic(snapshot: &Snapshot, name: &str, known: &[String]) -> Option<Fix> {
    let symbol = Symbol::named(Namespace::Global, name);
    let name = name.strip_prefix("llvm.")?;
    // An overloaded intrinsic's name goes on with its types.
    let mut stems = [(name, "")].into_iter().chain(name.rmatch_indices('.').map(|(at, _)| name.split_at(at)));
    let known =
        || known.iter().filter_map(|known| known.strip_prefix("llvm.").filter(|it| it.get(..1) == name.get(..1)));
    let meant = stems.find_map(|(stem, types)| Some(format!("llvm.{}{types}", closest(stem, known())?)))?;
    let meant = Symbol::named(Namespace::Global, &meant);

    let calls = snapshot.references(&symbol).into_iter().map(|range| Edit::Replace(range, meant.to_string()));
    let declaration = snapshot.definition(&symbol).map(|declaration| match snapshot.definition(&meant) {
        Some(_) => Edit::Delete(declaration.range),
        None => Edit::Replace(declaration.name, meant.to_string()),
    });
    Some(Fix::new(format!("Rename to `{meant}`"), calls.chain(declaration)))
}
