//! What is at a place in the text.

use ll_analysis::{Function, Local, PlacedItem, Snapshot};
use ll_syntax::{Kind, Name, Namespace, Node, Symbol, TextRange, TextSize, Token};

pub(crate) enum Referent {
    Symbol(Symbol),
    Local { function: PlacedItem, key: LocalKey },
}

pub(crate) enum LocalKey {
    Name(Name),
    /// What the statement that starts here defines. A duplicate or unnamed local has no other key.
    Statement(TextSize),
}

impl LocalKey {
    /// Reads the function as far as this local's definition and uses go. See [`Snapshot::with_locals`].
    pub fn read<T>(&self, snapshot: &Snapshot, item: &PlacedItem, read: impl FnOnce(&Function) -> T) -> Option<T> {
        match *self {
            LocalKey::Name(ref name) => snapshot.with_locals(item, item.name, Some(name), read),
            LocalKey::Statement(_) if snapshot.chunks_in(item.range).len() == 1 => snapshot.with_function(item, read),
            LocalKey::Statement(start) => {
                let place = TextRange::empty(start);
                let name = snapshot.with_locals(item, place, None, |it| Some(self.find(it)?.name.clone()))?;
                snapshot.with_locals(item, place, name.as_ref(), read)
            }
        }
    }

    pub fn find<'a>(&self, function: &'a Function) -> Option<&'a Local> {
        match self {
            LocalKey::Name(name) => function.resolve(name),
            // An unlabelled block shares its first statement with that statement's result, which comes after it.
            LocalKey::Statement(start) => function.locals.iter().rfind(|local| {
                let placed = &function.statements[local.statement];
                let is_hidden_block = local.kind == ll_analysis::LocalKind::Block && placed.is_code();
                placed.range().start() == *start && !is_hidden_block
            }),
        }
    }
}

/// The name that the cursor is in or right after, with its range.
pub(crate) fn referent_at(snapshot: &Snapshot, offset: TextSize) -> Option<(TextRange, Referent)> {
    [Some(offset), offset.checked_sub(1.into())].into_iter().flatten().find_map(|offset| {
        let tree = snapshot.tree_at(offset);
        let (path, token) = tree.root().descend(offset)?;
        Some((token.range(), referent(snapshot, &path, token)?))
    })
}

fn referent(snapshot: &Snapshot, path: &[Node], token: Token) -> Option<Referent> {
    let local = |key| Some(Referent::Local { function: snapshot.item_at(token.range().start())?, key });
    match (token.kind(), path) {
        (Kind::Local | Kind::Label, [.., owner, parent]) if parent.kind() == Kind::Definition => {
            local(LocalKey::Statement(owner.range().start()))
        }
        (Kind::Opcode, [.., owner]) if owner.kind() == Kind::Instruction => {
            local(LocalKey::Statement(owner.range().start()))
        }
        // In text that did not parse, `%x` may as well be a type.
        (Kind::Local, [.., parent])
            if parent.kind() == Kind::Error
                && snapshot.definition(&Symbol::new(Namespace::Type, token.name())).is_some() =>
        {
            Some(Referent::Symbol(Symbol::new(Namespace::Type, token.name())))
        }
        (Kind::Local, _) => local(LocalKey::Name(token.name())),
        (Kind::ForeignLabel, [.., address]) => {
            let function = snapshot.definition(&address.token(Kind::Global)?.symbol()?)?;
            Some(Referent::Local { function, key: LocalKey::Name(token.name()) })
        }
        _ => Snapshot::symbol_at(path, token).map(Referent::Symbol),
    }
}

/// The index of the statement at an offset, or else of the first on its line.
pub(crate) fn statement_index(snapshot: &Snapshot, function: &Function, offset: TextSize) -> Option<usize> {
    let line = crate::line_range(snapshot.text(), offset);
    let after = |offset| function.statements.partition_point(|it| it.range().end() < offset);
    let is_here = |&index: &usize| function.statements.get(index).is_some_and(|it| it.range().start() <= line.end());
    [after(offset), after(line.start())].into_iter().find(is_here)
}
