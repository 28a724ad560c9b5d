//! Turns `call i32 (i8*, ...)* @printf` into `call i32 (i8*, ...) @printf`.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Snapshot};
use ll_syntax::Kind;

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code != Code::ObsoleteCall {
        return None;
    }
    let tree = snapshot.tree_at(diagnostic.range.start());
    let pointer = tree.statement_at(diagnostic.range.start())?.node(Kind::TypedPointerType)?;
    let edit = Edit::Replace(pointer.range(), pointer.ty()?.0.to_string());
    Some(Fix::new("Remove the `*`", [edit]).keeping_meaning(true))
}
