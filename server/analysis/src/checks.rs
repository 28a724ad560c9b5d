//! The checks. Each is one file, and one line in a list here.
//!
//! An error on text that LLVM accepts is a bug, so whatever is in doubt is left to LLVM.

mod calls;
pub(crate) mod casts;
mod dominance;
pub(crate) mod duplicates;
pub(crate) mod flags;
mod floats;
mod incomplete_types;
mod indices;
mod literals;
mod local_names;
mod local_types;
mod obsolete;
mod obsolete_calls;
mod operands;
mod phis;
pub(crate) mod spelling;
mod strings;
mod subprograms;
mod syntax;
mod terminators;
pub(crate) mod undefined;
pub(crate) mod unused;
mod values;

#[cfg(test)]
mod fixture;

use ll_syntax::{Kind, NEWEST_KNOWN_LLVM, Node, Parse, TextRange, Token, ast};

use crate::body::{Instruction, Operand, SourceMap};
use crate::cfg::Cfg;
use crate::db::Db;
use crate::diagnostic::Diagnostic;
use crate::function::Function;
use crate::imports::Imports;

/// For instructions and constant expressions. The first to find an error ends the list.
const INSTRUCTION_CHECKS: &[fn(&mut Checker, &Instruction, &SourceMap)] = &[
    obsolete::missing_element_type,
    flags::check,
    operands::check,
    casts::check,
    incomplete_types::check,
    indices::check,
    calls::check,
];

const FUNCTION_CHECKS: &[fn(&Function, &Cfg, &mut Vec<Diagnostic>)] = &[
    local_names::check,
    local_types::check,
    obsolete_calls::through_locals,
    terminators::check,
    phis::check,
    dominance::check,
    unused::unreachable_blocks,
];

/// What the checks on one chunk's tree share.
pub(crate) struct Checker<'a> {
    pub imports: &'a Imports,
    pub llvm: Option<u32>,
    /// The index in the chunk of the item being checked.
    pub item: usize,
    pub diagnostics: Vec<Diagnostic>,
    db: &'a dyn Db,
    steps: u32,
}

/// A word or a number, and where it is written.
#[derive(Clone, Copy)]
struct Written<'a> {
    text: &'a str,
    range: TextRange,
}

impl<'a> From<Token<'a>> for Written<'a> {
    fn from(token: Token<'a>) -> Self {
        Written { text: token.text(), range: token.range() }
    }
}

impl<'a> Checker<'a> {
    pub fn new(db: &'a dyn Db, imports: &'a Imports, llvm: Option<u32>) -> Self {
        Checker { imports, llvm, item: 0, diagnostics: Vec::new(), db, steps: 0 }
    }

    /// One initialiser may have a million elements, and an edit must not wait for them.
    #[inline]
    fn step(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1024) {
            self.db.unwind_if_revision_cancelled();
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Whether the chosen LLVM may know words and rules that these checks do not.
    fn llvm_is_newer(&self) -> bool {
        self.llvm.is_some_and(|version| version > NEWEST_KNOWN_LLVM)
    }

    fn finds_error(&mut self, check: impl FnOnce(&mut Self)) -> bool {
        let before = self.diagnostics.len();
        check(self);
        self.diagnostics[before..].iter().any(Diagnostic::is_error)
    }
}

pub(crate) fn tree(checker: &mut Checker, tree: &Parse) {
    syntax::check(checker, tree);
    undefined::check(checker, tree.root());
}

/// Everything in an item but its instructions' operands.
pub(crate) fn item(checker: &mut Checker, node: Node) {
    if let Some(global) = ast::GlobalDef::cast(node).filter(|global| !global.is_broken()) {
        values::initializer(checker, global);
    }
    walk(checker, node, false);
}

fn walk(checker: &mut Checker, parent: Node, values_are_checked: bool) {
    let values_are_checked =
        values_are_checked || matches!(parent.kind(), Kind::Instruction | Kind::GlobalDef) || parent.is_broken();
    checker.step();
    for node in parent.nodes() {
        match node.kind() {
            Kind::Attribute if !parent.is_broken() => spelling::attribute(checker, ast::Attribute(node)),
            Kind::TypedPointerType if parent.kind() != Kind::TypedPointerType => {
                obsolete::pointer_to_ptr(checker, node);
            }
            Kind::Operand if !values_are_checked => {
                let mut source = SourceMap::default();
                let operand = Operand::lower(ast::Operand(node), checker.imports, &mut source);
                values::check(checker, &operand, &source);
            }
            Kind::MetadataNode if !parent.is_broken() => subprograms::check(checker, ast::MetadataNode(node)),
            Kind::Definition => continue,
            _ => {}
        }
        walk(checker, node, values_are_checked || node.kind() == Kind::Operand);
    }
}

/// Checks an instruction or a constant expression with its operands. Returns whether its types are in doubt.
pub(crate) fn instruction(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) -> bool {
    let check_operands = |checker: &mut Checker| {
        for operand in &instruction.operands {
            values::check(checker, operand, source);
        }
    };
    INSTRUCTION_CHECKS.iter().any(|check| checker.finds_error(|checker| check(checker, instruction, source)))
        || checker.finds_error(check_operands)
}

pub(crate) fn function(db: &dyn Db, function: &Function, diagnostics: &mut Vec<Diagnostic>) {
    db.unwind_if_revision_cancelled();
    let cfg = Cfg::new(function);
    for check in FUNCTION_CHECKS {
        db.unwind_if_revision_cancelled();
        check(function, &cfg, diagnostics);
    }
}
