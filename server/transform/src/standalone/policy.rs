//! The form that each item has in a standalone module.

use ll_analysis::{DebugList, GlobalKind, GlobalSignature, PlacedItem, Reference, ReferenceKind, Snapshot};
use ll_syntax::{Keyword, TextSize};

use super::{Purpose, aliases};
use crate::TextEdit;
use crate::reach::Need;
use crate::subset::{Form, Policy, Step, is_interposable, is_local};

/// The most text of callees that is taken, nearest first. It bounds the time that a pipeline takes.
const CALLEE_BUDGET: TextSize = TextSize::new(512 << 10);

pub(super) struct Extraction<'a> {
    snapshot: &'a Snapshot,
    function: PlacedItem,
    purpose: Purpose,
    budget: TextSize,
}

impl<'a> Extraction<'a> {
    pub fn new(snapshot: &'a Snapshot, function: &PlacedItem, purpose: Purpose) -> Self {
        Extraction { snapshot, function: *function, purpose, budget: CALLEE_BUDGET }
    }

    fn function_form(&mut self, item: &PlacedItem, global: &GlobalSignature, need: Need) -> Form {
        match self.purpose {
            _ if *item == self.function => Form::Exported,
            Purpose::Reproducer if need != Need::Name => Form::Exported,
            _ if need != Need::Name => Form::Weak,
            Purpose::Code { with_callees: true } | Purpose::Passes { with_callees: true }
                if !is_interposable(global.linkage) && item.range.len() <= self.budget =>
            {
                self.budget -= item.range.len();
                Form::Borrowed
            }
            _ => Form::Declared,
        }
    }

    fn variable_form(&self, item: &PlacedItem, global: &GlobalSignature, need: Need) -> Form {
        let is_constant = global.kind == GlobalKind::Constant;
        match self.purpose {
            Purpose::Reproducer if is_constant => Form::Copied,
            Purpose::Reproducer => Form::Exported,
            Purpose::Code { .. } if is_constant && self.may_be_copied(item, global) => Form::Copied,
            Purpose::Code { .. } if is_constant => Form::Weak,
            // It holds the address of one of the function's blocks.
            Purpose::Code { .. } if need == Need::Root => Form::Exported,
            Purpose::Code { .. } => Form::Declared,
            Purpose::Passes { .. } if need != Need::Name => Form::Weak,
            Purpose::Passes { .. } if is_constant && !is_interposable(global.linkage) => Form::Borrowed,
            Purpose::Passes { .. } => Form::Declared,
        }
    }

    /// Whether the function's object and the rest of the module may each have the constant as it is written.
    fn may_be_copied(&self, constant: &PlacedItem, global: &GlobalSignature) -> bool {
        if !is_local(global.linkage) {
            return global.linkage != Keyword::External;
        }
        if self.snapshot.parse_header(constant).item().is_some_and(|it| it.attribute(Keyword::UnnamedAddr).is_some()) {
            return true;
        }
        let uses = self.snapshot.symbol_of(constant).map(|symbol| self.snapshot.references(&symbol));
        uses.unwrap_or_default().iter().all(|&range| self.function.range.contains_range(range))
    }

    /// LLVM takes two declared variables to be apart in memory, so it must see what an alias of one stands for.
    fn alias_form(&self, alias: &PlacedItem, need: Need) -> Form {
        match self.purpose {
            // Its uses are about to be replaced by what it stands for.
            Purpose::Code { .. } if need != Need::Name => Form::Whole,
            Purpose::Code { .. } => Form::Declared,
            _ if need != Need::Name || aliases::variable_of(self.snapshot, alias).is_some() => Form::Exported,
            _ => Form::Declared,
        }
    }
}

impl Policy for Extraction<'_> {
    fn form(&mut self, item: &PlacedItem, need: Need) -> Form {
        let Some(global) = self.snapshot.global(item).filter(|it| !it.is_declaration) else { return Form::Whole };
        match global.kind {
            GlobalKind::Function => self.function_form(item, global, need),
            GlobalKind::Variable | GlobalKind::Constant => self.variable_form(item, global, need),
            GlobalKind::Alias => self.alias_form(item, need),
            GlobalKind::IFunc => Form::Declared,
        }
    }

    fn step(&mut self, _: &PlacedItem, reference: &Reference) -> Step {
        let cut = |range| Step::Cut(TextEdit { range, text: String::new() });
        match reference.kind {
            ReferenceKind::DebugList(DebugList::Unit, field) => cut(field),
            ReferenceKind::DebugList(DebugList::Type, field) if self.purpose != Purpose::Reproducer => cut(field),
            _ => Step::Follow,
        }
    }
}
