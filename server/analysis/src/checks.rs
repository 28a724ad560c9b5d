//! The checks. Each is one file, and one line in a list here.
//!
//! An error on text that LLVM accepts is a bug, so whatever is in doubt is left to LLVM.

mod calls;
pub(crate) mod casts;
mod dominance;
pub(crate) mod duplicates;
pub(crate) mod flags;
mod floats;
mod hazards;
mod incomplete_types;
mod indices;
mod literals;
mod local_names;
mod local_types;
mod obsolete;
mod obsolete_calls;
mod old_forms;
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

use ll_syntax::{Kind, NEWEST_KNOWN_LLVM, Node, Parse, TextRange};

use crate::body::{Instruction, SourceMap};
use crate::cfg::Cfg;
use crate::db::Db;
use crate::diagnostic::Diagnostic;
use crate::facts::{Collector, Facts};
use crate::function::Function;
use crate::imports::Imports;

/// For the whole tree of a chunk.
const TREE_CHECKS: &[fn(&mut Checker, &Parse)] = &[syntax::check, undefined::check];

type ItemCheck = fn(&mut Checker, Node);

/// For each top-level item of a kind that has parsed.
const ITEM_CHECKS: &[(Kind, ItemCheck)] = &[
    (Kind::GlobalDef, old_forms::alias),
    (Kind::GlobalDef, values::initializer),
    (Kind::MetadataDef, old_forms::typed_node),
    (Kind::Function, hazards::c_declaration),
];

type NodeCheck = fn(&mut Checker, Node, NodeContext);

/// For each syntax node of a kind, wherever in an item it stands.
const NODE_CHECKS: &[(Kind, NodeCheck)] = &[
    (Kind::Attribute, spelling::attribute),
    (Kind::Attribute, old_forms::attribute),
    (Kind::TypedPointerType, obsolete::pointer_to_ptr),
    (Kind::Operand, values::standalone_operand),
    (Kind::MetadataNode, subprograms::check),
    (Kind::MetadataNode, old_forms::debug_fields),
];

/// For instructions and constant expressions. The first to find an error ends the list.
const INSTRUCTION_CHECKS: &[fn(&mut Checker, &Instruction, &SourceMap)] = &[
    obsolete::missing_element_type,
    old_forms::atomic,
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
    hazards::check,
];

/// What the checks on one chunk's tree share.
pub(crate) struct Checker<'a> {
    pub imports: &'a Imports,
    pub llvm: Option<u32>,
    /// The index in the chunk of the item being checked.
    pub item: usize,
    pub diagnostics: Vec<Diagnostic>,
    pub collector: Collector<'a>,
    db: &'a dyn Db,
    steps: u32,
}

/// What a check of one syntax node knows of the nodes around it.
#[derive(Clone, Copy)]
struct NodeContext<'a> {
    parent: Node<'a>,
    /// The operands here are checked with the instruction, global or operand around them, or are in broken text.
    skips_operands: bool,
}

/// A word or a number, and where it is written.
#[derive(Clone, Copy)]
struct SpannedText<'a> {
    text: &'a str,
    range: TextRange,
}

impl<'a> Checker<'a> {
    pub fn new(db: &'a dyn Db, imports: &'a Imports, llvm: Option<u32>) -> Self {
        Checker {
            imports,
            llvm,
            item: 0,
            diagnostics: Vec::new(),
            collector: Collector::new(imports, llvm),
            db,
            steps: 0,
        }
    }

    /// One initialiser may have a million elements, and an edit must not wait for them.
    #[inline]
    fn step(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1024) {
            self.db.unwind_if_revision_cancelled();
        }
    }

    /// Ends a function's part.
    pub fn take_facts(&mut self) -> Facts {
        let mut facts = std::mem::take(&mut self.collector.facts);
        facts.list.shrink_to_fit();
        facts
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
    for check in TREE_CHECKS {
        check(checker, tree);
    }
}

/// Everything in an item but its instructions' operands.
pub(crate) fn item(checker: &mut Checker, node: Node) {
    for &(kind, check) in ITEM_CHECKS {
        if node.kind() == kind && !node.is_broken() {
            check(checker, node);
        }
    }
    check_nodes_below(checker, NodeContext { parent: node, skips_operands: false });
}

fn check_nodes_below(checker: &mut Checker, mut context: NodeContext) {
    let parent = context.parent;
    context.skips_operands = context.skips_operands
        || matches!(parent.kind(), Kind::Instruction | Kind::GlobalDef | Kind::Operand)
        || parent.is_broken();
    checker.step();
    for node in parent.nodes().filter(|node| node.kind() != Kind::Definition) {
        for &(kind, check) in NODE_CHECKS {
            if node.kind() == kind {
                check(checker, node, context);
            }
        }
        check_nodes_below(checker, NodeContext { parent: node, ..context });
    }
}

/// Checks the instruction with an index in its function's part. Returns whether its types are in doubt.
pub(crate) fn statement(checker: &mut Checker, index: usize, lowered: &Instruction, source: &SourceMap) -> bool {
    let is_faulty = instruction(checker, lowered, source);
    if !is_faulty {
        checker.collector.statement = index as u32;
        checker.collector.instruction(lowered, source);
        hazards::instruction(checker, lowered, source);
    }
    is_faulty
}

/// Checks an instruction or a constant expression with its operands. Returns whether its types are in doubt.
fn instruction(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) -> bool {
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
