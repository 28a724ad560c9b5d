//! Valid IR that is wrong. A warning is certain: it holds whenever its instruction runs.
//!
//! Optimisers and unoptimised generic code leave anything in blocks that cannot run, so those get none.

mod accesses;
mod arithmetic;
mod broken_promises;
mod c_calls;
mod formats;
mod passing;
mod stack;
mod uninitialised;

pub(super) use self::c_calls::declaration as c_declaration;
use super::Checker;
use crate::body::{Instruction, SourceMap};
use crate::cfg::Cfg;
use crate::diagnostic::Diagnostic;
use crate::facts::{Action, PlacedFact, Places};
use crate::function::Function;

/// A statement's index, and a warning about it.
type Found = Vec<(usize, Diagnostic)>;

type InstructionCheck = fn(&Checker, &Instruction, &SourceMap) -> Option<Diagnostic>;

/// What one instruction shows.
const INSTRUCTION_CHECKS: &[InstructionCheck] =
    &[arithmetic::check, passing::check, passing::null_argument, c_calls::promotion];

/// What one fact shows, once its pointer has been followed.
const FACT_CHECKS: &[fn(&Places, &PlacedFact) -> Option<Diagnostic>] =
    &[accesses::check, stack::escape, c_calls::string, formats::check, broken_promises::check];

const FLOW_CHECKS: &[fn(&Places, &Cfg, &mut Found)] = &[stack::allocas_in_loops, uninitialised::check];

pub(super) fn instruction(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    for check in INSTRUCTION_CHECKS {
        if let Some(warning) = check(checker, instruction, source) {
            checker.collector.facts.warnings.push((checker.collector.statement, warning));
        }
    }
}

pub(super) fn check(function: &Function, cfg: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    let Some(places) = Places::new(function) else { return };
    let (mut found, mut first) = (Found::new(), 0);
    for &(shift, part) in &function.parts {
        let warnings = part.facts.iter().flat_map(|facts| &facts.warnings);
        found
            .extend(warnings.map(|(statement, warning)| (first + *statement as usize, warning.clone().shifted(shift))));
        first += part.statements().len();
    }
    for fact in &places.facts {
        found
            .extend(FACT_CHECKS.iter().find_map(|check| check(&places, fact)).map(|warning| (fact.statement, warning)));
    }
    FLOW_CHECKS.iter().for_each(|check| check(&places, cfg, &mut found));
    if !found.is_empty() {
        let can_run = blocks_that_can_run(&places);
        found.retain(|(statement, _)| can_run.get(function.block_of(*statement)) == Some(&true));
        diagnostics.extend(found.into_iter().map(|(_, warning)| warning));
    }
}

fn blocks_that_can_run(places: &Places) -> Vec<bool> {
    let function = places.function;
    let mut can_run = vec![false; function.blocks.len()];
    let mut only_successor = vec![None; function.blocks.len()];
    for fact in &places.facts {
        if let Action::AlwaysTo(successor) = fact.action {
            only_successor[function.block_of(fact.statement)] = Some(usize::from(successor));
        }
    }
    let mut pending = vec![0];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut can_run[block], true) {
            let successors = Cfg::successors(function, block).into_iter().enumerate();
            pending.extend(
                successors
                    .filter(|(index, _)| only_successor[block].is_none_or(|only| only == *index))
                    .map(|(_, to)| to),
            );
        }
    }
    can_run
}
