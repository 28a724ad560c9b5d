//! One function's scope: its blocks, and its local names with the numbers that LLVM gives the unnamed ones.

use std::ops::Range;

use ll_syntax::{Name, Opcode, TextRange, TextSize};

use crate::db::Db;
use crate::name_map::NameMap;
use crate::statement::{FunctionPart, Header, Statement, StatementKind, Use};
use crate::ty::Type;

/// A statement at its place in the document. Its own ranges, and those of its uses, are relative to its chunk: adding
/// `shift` makes them the document's.
#[derive(Clone, Copy)]
pub struct PlacedStatement<'a> {
    pub statement: &'a Statement,
    pub uses: &'a [Use],
    pub shift: TextSize,
}

impl PlacedStatement<'_> {
    pub fn range(&self) -> TextRange {
        self.statement.range + self.shift
    }

    pub fn focus(&self) -> TextRange {
        self.statement.focus + self.shift
    }

    pub fn opcode(&self) -> Option<Opcode> {
        if let StatementKind::Instruction(opcode) = self.statement.kind { Some(opcode) } else { None }
    }

    /// Whether this is an instruction, or a line that may be meant as one.
    pub fn is_code(&self) -> bool {
        matches!(self.statement.kind, StatementKind::Instruction(_) | StatementKind::Unknown)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Param,
    Block,
    Result,
}

pub struct Local {
    pub name: Name,
    pub kind: LocalKind,
    /// The name is not written: it is the next free number.
    pub is_implicit: bool,
    /// Another local has the same name, so nobody knows which one a use means.
    pub is_ambiguous: bool,
    /// The defining statement; for a block without a label, its first.
    pub statement: usize,
    /// The block that it is or stands in. Parameters count as the entry block's.
    pub block: usize,
}

pub struct Block {
    pub local: usize,
    pub statements: Range<usize>,
    /// The index of the terminator.
    pub terminator: Option<usize>,
}

/// A name that LLVM does not allow where it is defined.
pub(crate) enum Clash {
    Duplicate {
        local: usize,
        earlier: usize,
    },
    /// The number is below `expected`. `owner` is what has taken it, if anything has.
    Misnumbered {
        local: usize,
        expected: u32,
        owner: Option<usize>,
    },
}

pub struct Function<'a> {
    pub(crate) parts: Vec<(TextSize, &'a FunctionPart)>,
    pub statements: Vec<PlacedStatement<'a>>,
    pub locals: Vec<Local>,
    pub blocks: Vec<Block>,
    pub(crate) clashes: Vec<Clash>,
    by_name: NameMap<usize>,
    next_number: u32,
}

impl<'a> Function<'a> {
    pub(crate) fn new(db: &dyn Db, parts: Vec<(TextSize, &'a FunctionPart)>) -> Self {
        let mut statements = Vec::with_capacity(parts.iter().map(|(_, part)| part.statements().len()).sum());
        for &(shift, part) in &parts {
            statements.extend(part.statements().map(|(statement, uses)| PlacedStatement { statement, uses, shift }));
        }
        let mut function = Function {
            parts,
            locals: Vec::with_capacity(statements.len()),
            statements,
            blocks: Vec::new(),
            clashes: Vec::new(),
            by_name: NameMap::default(),
            next_number: 0,
        };
        let mut first = 0;
        for index in 0..function.parts.len() {
            db.unwind_if_revision_cancelled();
            let (_, part) = function.parts[index];
            function.next_number = part.skipped_number.map_or(function.next_number, |last| last.saturating_add(1));
            let end = first + part.statements().len();
            (std::mem::replace(&mut first, end)..end).for_each(|statement| function.add(statement));
        }
        function
    }

    fn add(&mut self, index: usize) {
        let statement = self.statements[index].statement;
        let in_block = self.blocks.last().is_some_and(|block| block.terminator.is_none());
        match statement.kind {
            StatementKind::Param => return self.define(index, statement.name.clone(), LocalKind::Param),
            StatementKind::Label => return self.open_block(index, statement.name.clone()),
            // A line that may be anything, such as a label with a typo, does not take a block's number.
            StatementKind::DebugRecord | StatementKind::UseListOrder | StatementKind::Unknown
                if !in_block && statement.name.is_none() =>
            {
                return;
            }
            _ if !in_block => self.open_block(index, None),
            _ => {}
        }
        // A line without a name whose type is not known takes no number either: a gap does no harm.
        if statement.name.is_some() || (statement.ty != Type::VOID && !statement.is_broken) {
            self.define(index, statement.name.clone(), LocalKind::Result);
        }
        // A broken line that more code follows was hardly meant as a terminator.
        let is_followed = self.statements.get(index + 1).is_some_and(PlacedStatement::is_code);
        let is_terminator =
            self.statements[index].opcode().is_some_and(Opcode::is_terminator) && !(statement.is_broken && is_followed);
        if let Some(block) = self.blocks.last_mut() {
            block.statements.end = index + 1;
            block.terminator = is_terminator.then_some(index);
        }
    }

    fn open_block(&mut self, index: usize, name: Option<Name>) {
        self.blocks.push(Block { local: self.locals.len(), statements: index..index + 1, terminator: None });
        self.define(index, name, LocalKind::Block);
    }

    fn define(&mut self, statement: usize, written: Option<Name>, kind: LocalKind) {
        let local = self.locals.len();
        let is_implicit = written.is_none();
        let name = written.unwrap_or(Name::Number(self.next_number));
        let earlier = self.by_name.insert(name.clone(), local);
        let is_broken = |statement: usize| self.statements[statement].statement.is_broken;
        let is_guess = is_broken(statement) || earlier.is_some_and(|earlier| is_broken(self.locals[earlier].statement));
        match (&name, earlier) {
            _ if is_guess => {}
            (&Name::Number(number), owner) if number < self.next_number || (owner.is_some() && !is_implicit) => {
                self.clashes.push(Clash::Misnumbered { local, expected: self.next_number, owner });
            }
            (Name::Text(_), Some(earlier)) => self.clashes.push(Clash::Duplicate { local, earlier }),
            _ => {}
        }
        // Counting on from a wrong number makes it the only error, and not the first of many.
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        // A written name wins over a hidden one, and otherwise the first does.
        let rival = earlier.filter(|&earlier| !self.locals[earlier].is_implicit);
        if let Some(rival) = rival {
            self.by_name.insert(name.clone(), rival);
            self.locals[rival].is_ambiguous |= !is_implicit;
        }
        let block = self.blocks.len().saturating_sub(1);
        self.locals.push(Local { name, kind, is_implicit, is_ambiguous: rival.is_some(), statement, block });
    }

    #[inline]
    pub fn resolve(&self, name: &Name) -> Option<&Local> {
        self.by_name.get(name).map(|&index| &self.locals[index])
    }

    pub fn type_of(&self, local: &Local) -> &'a Type {
        if local.kind == LocalKind::Block { &Type::LABEL } else { &self.statements[local.statement].statement.ty }
    }

    /// Where to point for a local: its name, or what stands in for one.
    pub fn focus(&self, local: &Local) -> TextRange {
        self.statements[local.statement].focus()
    }

    /// The block of an instruction.
    pub fn block_of(&self, statement: usize) -> usize {
        self.blocks.partition_point(|block| block.statements.start <= statement).saturating_sub(1)
    }

    pub fn block_name(&self, block: usize) -> &Name {
        &self.locals[self.blocks[block].local].name
    }

    /// The first broken line that may have been meant to take numbers. From there on, hidden numbers are guesses.
    pub(crate) fn numbers_in_doubt_from(&self) -> Option<usize> {
        let may_take_a_number =
            |it: &PlacedStatement| it.statement.is_broken && (it.statement.name.is_none() || !it.is_code());
        let is_header_broken = self.header().is_none_or(|header| header.is_broken);
        if is_header_broken { Some(0) } else { self.statements.iter().position(may_take_a_number) }
    }

    pub(crate) fn header(&self) -> Option<&'a Header> {
        self.parts.first()?.1.header.as_ref()
    }

    /// Every use of a local name, with the index of its statement.
    pub fn uses(&self) -> impl Iterator<Item = (usize, &'a Use)> {
        self.statements.iter().enumerate().flat_map(|(index, placed)| placed.uses.iter().map(move |it| (index, it)))
    }
}
