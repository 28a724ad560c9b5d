//! Gives the entry block the label that a phi calls it by.

use ll_analysis::{Code, Diagnostic, Fix, Role, Snapshot};

pub(super) fn fix(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    // Without its label the block takes a number, which may be the first error.
    if !matches!(diagnostic.code, Code::UndefinedLabel | Code::Misnumbered) {
        return None;
    }
    let item = module.item_at(diagnostic.range.start())?;
    module.with_function(&item, |function| {
        let entry = Some(&function.locals[function.blocks.first()?.local]).filter(|entry| entry.is_implicit)?;
        let (_, used) =
            function.uses().find(|(_, it)| it.role == Role::IncomingBlock && function.resolve(&it.name).is_none())?;
        let edits = crate::refactor::name_local(module, &item, function, entry, used.name.clone());
        used.name.text().map(|_| Fix::new(format!("Label the entry block `{}`", used.name), edits))
    })?
}
