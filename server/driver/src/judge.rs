//! Gets LLVM's verdict on a module or on one item's slice of it, as diagnostics that add to our own.

mod verifier;

use std::cell::Cell;

use ll_analysis::{Code, Diagnostic, Fix, Snapshot};
use ll_ide::fixes;
use ll_llvm::{Control, Declaration, Failure, Findings, Input, Llvm, Verdict};
use ll_syntax::{ItemKind, TextRange, TextSize};
use ll_transform::excerpt::{Draft, Excerpt, Repairs, stops_parser};

use crate::toolchain::installed_versions;
use crate::{Cancelled, DocumentVersion, Result, verdict};

/// Looking past a fault, or for the cause of a message, runs LLVM again. These bound all runs for one verdict.
const MAX_RUNS: usize = 300;
const MAX_BYTES: usize = 400 << 20;
const MIN_RUNS: usize = 4;
/// With more errors of our own than this, LLVM's would not be read anyway.
const MAX_REPAIRS: usize = 500;
const NEAR: TextSize = TextSize::new(4 << 10);

/// An excerpt as LLVM's input, after some lines that are not from the document.
pub struct Text<'a>(pub &'a str, pub &'a Excerpt);

impl Input for Text<'_> {
    fn size(&self) -> usize {
        self.0.len() + self.1.size()
    }

    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(std::iter::once(self.0).chain(self.1.pieces()))
    }
}

pub struct Judgement {
    pub diagnostics: Vec<Diagnostic>,
    /// LLVM takes the module as it is, so any error of our own is wrong.
    pub is_accepted: bool,
}

impl Judgement {
    /// LLVM is not shown summaries, so it has not accepted them.
    pub fn overrules(&self, snapshot: &Snapshot, own: &Diagnostic) -> bool {
        self.is_accepted && own.is_error_in_ir() && !verdict::is_in_summary(snapshot, own.range.start())
    }
}

pub struct Judge<'a, V> {
    llvm: &'a Llvm,
    module: &'a V,
    control: Control<'a>,
    runs: Cell<usize>,
    bytes_checked: Cell<usize>,
}

/// How much of the module LLVM sees.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Module,
    Slice,
}

/// A draft and what LLVM has said of it.
struct Attempt {
    draft: Draft,
    repairs: Repairs,
    outcome: Outcome,
}

pub enum Outcome {
    ParseError {
        offset: TextSize,
        message: String,
        /// It is in text that is not the user's. One at the first token of such text is not, since LLVM reports many
        /// faults at the token after them.
        is_in_stand_in: bool,
    },
    Parsed(Findings),
    /// LLVM has crashed or run out of time.
    Died(Failure),
}

/// One run of LLVM. It needs none of our own checks, so they can run meanwhile.
pub fn check(llvm: &Llvm, excerpt: &Excerpt, control: Control) -> Result<Outcome> {
    match llvm.check(&Text("", excerpt), control) {
        Ok(Verdict::ParseError { offset, message }) => {
            // All of a stand-in has one origin. Its first token is at most one byte into it, and its second further.
            let is_in_stand_in = offset >= 2 && excerpt.origin(offset - 2) == excerpt.origin(offset);
            Ok(Outcome::ParseError { offset: excerpt.origin(offset), message, is_in_stand_in })
        }
        Ok(Verdict::Parsed(findings)) => Ok(Outcome::Parsed(findings)),
        Err(failure @ (Failure::Crashed { .. } | Failure::TimedOut(_))) => Ok(Outcome::Died(failure)),
        Err(failure) => Err(failure.into()),
    }
}

fn has_common_cause(own: &[Diagnostic]) -> bool {
    own.iter().any(|own| own.code.is_common_cause())
}

/// The intrinsic of a call, as the loaded LLVM declares it.
pub fn declaration(llvm: &Llvm, call: &fixes::Call) -> Option<Declaration> {
    let text = format!("{}{}", call.types, call.declaration);
    llvm.declare_intrinsic(call.callee.name.text()?, &text, Control::FOREGROUND).ok()?
}

impl<'a, V: DocumentVersion> Judge<'a, V> {
    pub fn new(llvm: &'a Llvm, module: &'a V, control: Control<'a>) -> Self {
        Judge { llvm, module, control, runs: Cell::new(0), bytes_checked: Cell::new(0) }
    }

    fn run(&self, draft: &Draft) -> Result<Outcome> {
        let excerpt = self.module.read(|snapshot| draft.finish(snapshot))?;
        self.runs.update(|runs| runs + 1);
        self.bytes_checked.update(|bytes| bytes + excerpt.size());
        check(self.llvm, &excerpt, self.control)
    }

    fn may_run_again(&self) -> bool {
        let (runs, bytes) = (self.runs.get(), self.bytes_checked.get());
        runs < MIN_RUNS || (runs < MAX_RUNS && bytes < MAX_BYTES)
    }

    pub fn whole_module(&self, own: &[Diagnostic]) -> Result<Judgement> {
        let draft = self.module.read(Draft::module)?;
        let outcome = check(self.llvm, &self.module.read(|snapshot| draft.finish(snapshot))?, self.control)?;
        self.module(draft, outcome, own)
    }

    /// The verdict on the whole module, given the outcome of [`check`].
    pub fn module(&self, draft: Draft, outcome: Outcome, own: &[Diagnostic]) -> Result<Judgement> {
        let is_accepted = matches!(&outcome, Outcome::Parsed(findings) if findings.errors.is_empty());
        let own = if is_accepted { &[] } else { own };
        let mut attempt = Attempt { draft, repairs: Repairs::default(), outcome };
        let mut diagnostics = Vec::new();
        if has_common_cause(own) {
            return Ok(Judgement { diagnostics, is_accepted });
        }

        // While we know of faults that stop the parser, LLVM's error is most likely one of them in other words.
        if let Outcome::ParseError { offset, message, .. } = &attempt.outcome
            && let Some(first) = self
                .module
                .read(|it| own.iter().find(|own| stops_parser(own) && !verdict::is_in_summary(it, own.range.start())))?
        {
            let (offset, message) = (*offset, message.clone());
            if !self.repair_own(&mut attempt.draft, &mut attempt.repairs, own)? {
                let item_start =
                    self.module.read(|it| it.item_before(first.range.start()).map(|item| item.range.start()))?;
                let is_earlier = Some(offset) < item_start && !message.contains("undefined");
                if is_earlier {
                    diagnostics.push(self.parse_error(offset, &message)?);
                }
                return Ok(Judgement { diagnostics, is_accepted });
            }
            attempt.outcome = self.run(&attempt.draft)?;
        }
        self.report_each_fault(attempt, own, Extent::Module, &mut diagnostics)?;
        Ok(Judgement { diagnostics, is_accepted })
    }

    /// The verdict on the item at an offset, and the item's range. There is none if LLVM cannot get to see it.
    pub fn item(&self, offset: TextSize, own: &[Diagnostic]) -> Result<Option<(TextRange, Vec<Diagnostic>)>> {
        if has_common_cause(own) {
            return Ok(None);
        }
        let Some(item) = self.module.read(|snapshot| snapshot.item_at(offset))? else { return Ok(None) };
        let (mut draft, mut repairs) =
            (self.module.read(|snapshot| Draft::slice(snapshot, &item))?, Repairs::default());
        let is_hidden = |repairs: &Repairs| repairs.ranges.iter().any(|range| range.end() == item.range.end());
        if !self.repair_own(&mut draft, &mut repairs, own)? || is_hidden(&repairs) {
            return Ok(None);
        }
        // A new fault is most likely near the edit, and tags there save the second run that would find its place.
        let mut tagged = draft.clone();
        let near = TextRange::new(offset.max(NEAR) - NEAR, offset + NEAR);
        self.module.read(|snapshot| tagged.tag(snapshot, &item, near))?;
        let outcome = match self.run(&tagged)? {
            Outcome::ParseError { .. } => self.run(&draft)?,
            outcome => outcome,
        };
        match &outcome {
            Outcome::ParseError { offset, .. } if !item.range.contains(*offset) => return Ok(None),
            // The rules for anything but a function read parts of the module that the slice has cut.
            Outcome::Parsed(_) if item.kind != ItemKind::Define => return Ok(None),
            Outcome::Died(_) => return Ok(None),
            _ => {}
        }
        let mut diagnostics = Vec::new();
        self.report_each_fault(Attempt { draft, repairs, outcome }, own, Extent::Slice, &mut diagnostics)?;
        diagnostics.retain(|it| {
            item.range.contains_range(it.range)
                && (item.kind == ItemKind::Define || matches!(it.code, Code::LlvmParse | Code::LlvmVersion))
        });
        Ok(Some((item.range, diagnostics)))
    }

    fn repair_own(&self, draft: &mut Draft, repairs: &mut Repairs, own: &[Diagnostic]) -> Result<bool, Cancelled> {
        let faults: Vec<_> = own.iter().filter(|own| stops_parser(own) && draft.includes(own.range.start())).collect();
        self.module.read(|snapshot| {
            faults.len() <= MAX_REPAIRS
                && faults.iter().all(|own| draft.repair(snapshot, own.range.start(), own.code, repairs))
        })
    }

    fn parse_error(&self, offset: TextSize, message: &str) -> Result<Diagnostic, Cancelled> {
        let intrinsic = message.strip_prefix("unknown intrinsic '").and_then(|rest| rest.strip_suffix('\''));
        let intrinsic = intrinsic.map(|name| (name, self.llvm.intrinsics()));
        self.module.read(|snapshot| {
            let rename = intrinsic.and_then(|(name, known)| verdict::nearest_intrinsic(snapshot, name, known));
            verdict::parse_error(snapshot, offset, message, installed_versions).fix(rename)
        })
    }

    /// Reports each parse error and looks past it, and then reports what the verifier finds.
    fn report_each_fault(
        &self,
        mut attempt: Attempt,
        own: &[Diagnostic],
        extent: Extent,
        found: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        loop {
            let is_repaired = match &attempt.outcome {
                &Outcome::ParseError { offset, is_in_stand_in: true, .. } if attempt.repairs.is_replaced(offset) => {
                    self.module.read(|it| attempt.draft.repair(it, offset, Code::LlvmParse, &mut attempt.repairs))?
                }
                Outcome::ParseError { offset, message, .. } => {
                    let diagnostic = self.parse_error(*offset, message)?;
                    let (at, is_version) = (diagnostic.range.start(), diagnostic.code == Code::LlvmVersion);
                    self.module.read(|snapshot| {
                        let is_whole = extent == Extent::Module && attempt.repairs.ranges.is_empty();
                        if is_whole || !attempt.repairs.may_cause(snapshot, at, message) {
                            found.push(diagnostic);
                        }
                        // A file for another version has the same fault all over.
                        !is_version && attempt.draft.repair(snapshot, at, Code::LlvmParse, &mut attempt.repairs)
                    })?
                }
                Outcome::Parsed(findings) => return self.findings(&attempt, findings, own, extent, found),
                // It may be a stand-in that LLVM has died of.
                Outcome::Died(_) if !attempt.repairs.ranges.is_empty() => return Ok(()),
                Outcome::Died(failure) => {
                    let crash = self.crash(&attempt.draft, failure)?;
                    // LLVM 23 crashes on some mistakes that we report ourselves, such as `i32 f0x3F800000`.
                    if !self.module.read(|snapshot| verdict::is_already_reported(snapshot, &crash, own))? {
                        found.push(crash);
                    }
                    return Ok(());
                }
            };
            if !is_repaired || !self.may_run_again() {
                return Ok(());
            }
            attempt.outcome = self.run(&attempt.draft)?;
        }
    }

    fn findings(
        &self,
        attempt: &Attempt,
        findings: &Findings,
        own: &[Diagnostic],
        extent: Extent,
        found: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        found.extend(self.verifier_diagnostics(attempt, findings, own, extent)?);
        if extent == Extent::Slice {
            return Ok(());
        }
        if findings.lacks_debug_version && !attempt.repairs.touch_metadata {
            found.push(self.module.read(verdict::lacks_debug_version)?);
        }
        for name in &findings.unknown_intrinsics {
            let known = self.llvm.intrinsics();
            found.extend(self.module.read(|snapshot| verdict::unknown_intrinsic(snapshot, name, known))?);
        }
        Ok(())
    }

    /// Declares the intrinsic that is called at an offset, as the loaded LLVM has it.
    pub fn declare_intrinsic(&self, offset: TextSize) -> Result<Option<Fix>, Cancelled> {
        let Some(call) = self.module.read(|snapshot| fixes::undeclared_intrinsic_at(snapshot, offset))? else {
            return Ok(None);
        };
        let Some(declaration) = declaration(self.llvm, &call) else { return Ok(None) };
        self.module.read(|snapshot| Some(call.declare(snapshot, &declaration.text)?.keeping_meaning(true)))
    }
}
