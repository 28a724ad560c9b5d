//! Turns a fragment into a module.

use ll_analysis::{Code, Diagnostic, Fix, Snapshot};
use ll_syntax::{Namespace, TextSize};

use crate::text::some_of;

/// It reads the whole module, which is worth a wait only if that is known to be a fragment.
const SMALL_MODULE: TextSize = TextSize::new(1 << 20);

pub(super) fn of_fragment(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    (diagnostic.code == Code::Fragment).then(|| make_whole(module))
}

/// A function may lack too little to be told from one with a slip.
pub(super) fn of_one_name(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if !diagnostic.code.is_dangling_name() || module.range().len() > SMALL_MODULE {
        return None;
    }
    module.undefined_symbols().iter().find(|symbol| module.is_left_out(symbol))?;
    Some(make_whole(module).keeping_meaning(false))
}

fn make_whole(module: &Snapshot) -> Fix {
    let completed = ll_transform::fragment::complete(module);
    let title = match &completed.guessed_types[..] {
        [] => "Make the fragment whole".to_owned(),
        types => format!("Make the fragment whole, guessing {}", some_of(types.iter().map(|ty| format!("`{ty}`")), 3)),
    };
    // Where only globals are missing, they may as well be mistyped or yet to be written.
    let was_printed = module
        .undefined_symbols()
        .iter()
        .any(|it| matches!(it.namespace, Namespace::Metadata | Namespace::AttributeGroup));
    // What seems to be missing may be in a line that does not parse.
    let is_intact = module.chunks().iter().all(|&chunk| !module.tree(chunk).has_errors());
    let is_safe = was_printed && is_intact && completed.guessed_types.is_empty() && !completed.removes_nodes;
    Fix::new(title, completed.edits).keeping_meaning(is_safe)
}
