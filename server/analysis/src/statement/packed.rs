//! A part in the form in which it is kept: a third of the size, with names and types as indices.

use ll_syntax::{Name, TextRange};

use super::{FunctionPart, Role, Statement, StatementKind, Use};
use crate::name_map::NameMap;
use crate::ty::Type;

/// Names are packed into one integer. A number below this stands for itself; any other name is stored as this value
/// plus its index in the part's list of names.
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
    rest: FunctionPart,
    statements: Box<[PackedStatement]>,
    uses: Box<[PackedUse]>,
    names: Box<[Name]>,
    types: Box<[Type]>,
    /// The next statement goes on with this part's last block.
    pub ends_in_block: bool,
    /// It ends in a block too, and has no broken line and no hidden name. So all that later parts depend on is its
    /// last number.
    pub is_plain: bool,
    pub last_number: Option<u32>,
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
    pub fn new(mut part: FunctionPart) -> PackedPart {
        let is_terminator = |it: &Statement| matches!(it.kind, StatementKind::Instruction(it) if it.is_terminator());
        let last = part.statements.iter().rfind(|it| !it.kind.is_annotation());
        let ends_in_block = last.is_some_and(|it| {
            !is_terminator(it) && matches!(it.kind, StatementKind::Label | StatementKind::Instruction(_))
        });
        let is_plain = ends_in_block
            && part.statements.iter().all(|it| !it.is_broken && (it.name.is_some() || it.ty == Type::VOID))
            && part.statements.windows(2).all(|pair| !is_terminator(&pair[0]) || pair[1].kind == StatementKind::Label);
        let number = |it: &Statement| if let Some(Name::Number(number)) = it.name { Some(number) } else { None };
        let last_number = part.statements.iter().rev().find_map(number);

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
        let rest = FunctionPart { statements: Vec::new(), uses: Vec::new(), ..part };
        let (names, types) = (tables.names.into(), tables.types.into());
        PackedPart { rest, statements, uses, names, types, ends_in_block, is_plain, last_number }
    }

    /// Whether the name is written in the part, as a definition or as a use.
    pub fn mentions(&self, name: &Name) -> bool {
        match *name {
            Name::Number(number @ ..FIRST_LISTED_NAME) => {
                self.statements.iter().any(|it| it.name == number) || self.uses.iter().any(|it| it.name == number)
            }
            _ => self.names.contains(name),
        }
    }

    pub fn unpack(&self, skipped_number: Option<u32>) -> FunctionPart {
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
            written: if it.written.is_empty() { None } else { Some(it.written) },
        };
        FunctionPart {
            statements: self.statements.iter().map(statement).collect(),
            uses: self.uses.iter().map(used).collect(),
            skipped_number,
            ..self.rest.clone()
        }
    }
}
