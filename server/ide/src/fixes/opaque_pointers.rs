//! Turns the module's typed pointers into `ptr`.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Snapshot};
use ll_syntax::{Keyword, Kind, TextSize};

/// LLVM 15 takes either kind of pointer, but not both in one module.
pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let is_mix = diagnostic.code == Code::LlvmVersion && diagnostic.message.starts_with(crate::verdict::MIXED_POINTERS);
    is_mix.then(|| convert(snapshot))
}

/// Later versions read typed pointers as `ptr` and say nothing, so the fix is also offered on any of them.
pub fn opaque_pointers_at(snapshot: &Snapshot, offset: TextSize) -> Option<Fix> {
    let tree = snapshot.tree_at(offset);
    let is_on_one = tree.root().descend(offset)?.0.iter().any(|node| node.kind() == Kind::TypedPointerType);
    (is_on_one && snapshot.llvm().is_none_or(|llvm| Keyword::Ptr.versions().contains(llvm))).then(|| convert(snapshot))
}

pub(crate) fn convert(snapshot: &Snapshot) -> Fix {
    let mut edits = Vec::new();
    for &chunk in snapshot.chunks() {
        snapshot.stop_if_stale();
        snapshot.tree(chunk).root().walk(&mut |element| {
            let Some(pointer) = element.node().filter(|node| node.kind() == Kind::TypedPointerType) else {
                return true;
            };
            let space = pointer.attribute(Keyword::Addrspace).map_or(String::new(), |space| format!(" {}", *space));
            // A star needs no blank after it, and a word does.
            let is_glued =
                snapshot.text().get_byte(pointer.range().end().into()).is_some_and(|it| it.is_ascii_alphabetic());
            edits.push(Edit::Replace(pointer.range(), format!("ptr{space}{}", if is_glued { " " } else { "" })));
            false
        });
    }
    Fix::new("Turn all typed pointers into `ptr`", edits).keeping_meaning(true)
}
