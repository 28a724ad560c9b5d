//! Numbers a function's unnamed values and blocks in order again.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Function, LocalKind, Snapshot, Type};
use ll_syntax::Name;
use rustc_hash::FxHashMap;

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let is_gap = diagnostic.code == Code::LlvmVersion && diagnostic.message.starts_with(crate::verdict::NUMBERING_GAP);
    let item = snapshot.item_at(Some(diagnostic).filter(|it| it.code == Code::Misnumbered || is_gap)?.range.start())?;
    let name = snapshot.symbol_of(&item).map(|symbol| symbol.name);
    let mut addresses = snapshot.block_addresses();
    addresses.retain(|address| Some(&address.function) == name.as_ref());

    snapshot.with_function(&item, |function| {
        let mut numbering = Numbering::new(function);
        let mut edits = Vec::new();
        for (local, new) in function.locals.iter().filter(|local| local.name.text().is_none()).zip(0..) {
            if !local.is_implicit && local.name != Name::Number(new) {
                let sigil = if local.kind == LocalKind::Block { "" } else { "%" };
                edits.push(Edit::Replace(function.focus(local), format!("{sigil}{new}")));
            }
        }
        let in_body = function
            .uses()
            .map(|(index, it)| (&it.name, it.ty == Type::LABEL, index, it.range + function.statements[index].shift));
        for (name, is_block, user, range) in
            in_body.chain(addresses.iter().map(|it| (&it.block, true, 0, it.block_range)))
        {
            let new = numbering.of(name, is_block, user).filter(|&new| *name != Name::Number(new));
            edits.extend(new.map(|new| Edit::Replace(range, format!("%{new}"))));
        }
        // The names in a broken line would keep their old numbers.
        let is_whole = function.statements.iter().all(|it| !it.statement.is_broken);
        is_whole.then(|| Fix::new("Renumber the function", edits).keeping_meaning(numbering.is_certain))
    })?
}

struct Numbering<'a> {
    /// For each old number and whether it is a block's: the defining statement and new number of each that has it.
    definitions: FxHashMap<(&'a Name, bool), Vec<Definition>>,
    /// Every use has had exactly one definition to mean.
    is_certain: bool,
}

struct Definition {
    statement: usize,
    is_implicit: bool,
    new: u32,
}

impl<'a> Numbering<'a> {
    fn new(function: &'a Function) -> Self {
        let mut definitions = FxHashMap::<_, Vec<_>>::default();
        for (local, new) in function.locals.iter().filter(|local| local.name.text().is_none()).zip(0..) {
            let definition = Definition { statement: local.statement, is_implicit: local.is_implicit, new };
            definitions.entry((&local.name, local.kind == LocalKind::Block)).or_default().push(definition);
        }
        Numbering { definitions, is_certain: true }
    }

    /// Of several definitions, a use most likely means a written one, and the nearest above it.
    fn of(&mut self, name: &'a Name, is_block: bool, user: usize) -> Option<u32> {
        let candidates = self.definitions.get(&(name, is_block)).map_or(&[][..], Vec::as_slice);
        let written = || candidates.iter().filter(|it| !it.is_implicit);
        // Nobody means a hidden block by a number that a label has too.
        let rivals = if is_block { written().count().max(candidates.len().min(1)) } else { candidates.len() };
        self.is_certain &= name.text().is_some() || rivals == 1;
        Some(written().rfind(|it| it.statement < user).or(written().next()).or(candidates.first())?.new)
    }
}
