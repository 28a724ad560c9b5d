//! A part in the form in which it is kept: a third of the size, with names and types as indices.

use ll_syntax::{Name, TextRange};

use super::{Part, Role, Statement, StatementKind, Use};
use crate::name_map::NameMap;
use crate::ty::Type;

/// A number below this is itself. Any other name is this plus its index.
const FIRST_LISTED_NAME: u32 = 1 << 31;
const NO_NAME: u32 = u32::MAX;
/// A function uses few types, and the same ones close together.
const RECENT_TYPES: usize = 32;

#[derive(PartialEq, Eq)]
struct PackedStatement {
    kind: StatementKind,
    is_broken: bool,
    is_faulty: bool,
    range: TextRange,
    focus: TextRange,
    name: u32,
    ty: u32,
    uses_end: u32,
}

#[derive(PartialEq, Eq)]
struct PackedUse {
    role: Role,
    range: TextRange,
    /// Empty for none.
    written: TextRange,
    name: u32,
    ty: u32,
}

#[derive(PartialEq, Eq)]
pub(crate) struct PackedPart {
    /// Without its statements and uses.
    rest: Part,
    statements: Box<[PackedStatement]>,
    uses: Box<[PackedUse]>,
    names: Box<[Name]>,
    types: Box<[Type]>,
}

#[derive(Default)]
struct Tables {
    names: Vec<Name>,
    name_indices: NameMap<u32>,
    types: Vec<Type>,
}

impl Tables {
    fn name(&mut self, name: Name) -> u32 {
        match (&name, self.name_indices.get(&name)) {
            (&Name::Number(number), _) if number < FIRST_LISTED_NAME => number,
            (_, Some(&index)) => index,
            (_, None) => {
                let index = FIRST_LISTED_NAME + self.names.len() as u32;
                self.name_indices.insert(name.clone(), index);
                self.names.push(name);
                index
            }
        }
    }

    fn ty(&mut self, ty: Type) -> u32 {
        let mut recent = self.types.iter().enumerate().rev().take(RECENT_TYPES);
        recent.find(|(_, other)| **other == ty).map(|(index, _)| index).unwrap_or_else(|| {
            self.types.push(ty);
            self.types.len() - 1
        }) as u32
    }
}

impl PackedPart {
    pub fn new(mut part: Part) -> PackedPart {
        let mut tables = Tables::default();
        // Collecting from `drain` allocates anew; `into_iter` would keep the larger buffer.
        let statements = part.statements.drain(..).map(|it| {
            let Statement { kind, is_broken, is_faulty, range, name, focus, ty, uses_end } = it;
            let (name, ty) = (name.map_or(NO_NAME, |name| tables.name(name)), tables.ty(ty));
            PackedStatement { kind, is_broken, is_faulty, range, focus, name, ty, uses_end }
        });
        let statements = statements.collect();
        let uses = part.uses.drain(..).map(|Use { name, range, role, ty, written }| PackedUse {
            role,
            range,
            written: written.unwrap_or_default(),
            name: tables.name(name),
            ty: tables.ty(ty),
        });
        let uses = uses.collect();
        let rest = Part { statements: Vec::new(), uses: Vec::new(), ..part };
        PackedPart { rest, statements, uses, names: tables.names.into(), types: tables.types.into() }
    }

    pub fn unpack(&self) -> Part {
        let name = |name: u32| {
            name.checked_sub(FIRST_LISTED_NAME).map_or(Name::Number(name), |at| self.names[at as usize].clone())
        };
        let statement = |it: &PackedStatement| Statement {
            kind: it.kind,
            is_broken: it.is_broken,
            is_faulty: it.is_faulty,
            range: it.range,
            name: (it.name != NO_NAME).then(|| name(it.name)),
            focus: it.focus,
            ty: self.types[it.ty as usize].clone(),
            uses_end: it.uses_end,
        };
        let used = |it: &PackedUse| Use {
            name: name(it.name),
            range: it.range,
            role: it.role,
            ty: self.types[it.ty as usize].clone(),
            written: Some(it.written).filter(|range| !range.is_empty()),
        };
        Part {
            statements: self.statements.iter().map(statement).collect(),
            uses: self.uses.iter().map(used).collect(),
            ..self.rest.clone()
        }
    }
}
