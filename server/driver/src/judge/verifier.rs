//! Puts each message of the verifier in its place. That takes a second run on marked text and, for a message that
//! names nothing, a bisection.

use std::collections::{HashMap, VecDeque};

use ll_analysis::{Code, Diagnostic};
use ll_llvm::{Failure, Findings};
use ll_syntax::TextRange;
use ll_transform::excerpt::{Draft, Suspect};

use super::{Attempt, Extent, Judge, Outcome};
use crate::verdict::{self, Located, Locator, Message, messages};
use crate::{DocumentVersion, Result};

const MAX_MESSAGES: usize = 1000;

/// Messages by headline, each in the verifier's order.
fn by_headline(messages: impl IntoIterator<Item = Message>) -> HashMap<String, VecDeque<Message>> {
    let mut groups = HashMap::<_, VecDeque<_>>::new();
    messages.into_iter().for_each(|message| groups.entry(message.headline.clone()).or_default().push_back(message));
    groups
}

/// Every message once, and whether it is still there without debug info. A fault in debug info can hide another.
fn merged(findings: &Findings) -> Vec<(Message, bool)> {
    let errors = messages(&findings.errors);
    let mut unmatched = by_headline(errors.iter().cloned());
    let mut take = |message: &Message| unmatched.get_mut(&message.headline).and_then(VecDeque::pop_front);
    let mut all = Vec::new();
    for message in messages(&findings.all) {
        let is_error = take(&message).is_some();
        all.push((message, is_error));
    }
    all.extend(errors.iter().filter_map(take).map(|message| (message, true)));
    all
}

/// The signal of one crash may vary from run to run, but the message of a fatal error does not.
fn kind_of(failure: &Failure) -> String {
    failure.to_string().split('(').next().unwrap_or_default().to_owned()
}

impl<V: DocumentVersion> Judge<'_, V> {
    pub(super) fn verifier_diagnostics(
        &self,
        attempt: &Attempt,
        findings: &Findings,
        own: &[Diagnostic],
        extent: Extent,
    ) -> Result<Vec<Diagnostic>> {
        let mut found = merged(findings);
        found.retain(|(message, is_error)| {
            !attempt.repairs.touch_metadata || (*is_error && !message.mentions_metadata())
        });
        found.sort_by_key(|(_, is_error)| !is_error);
        let total = found.len();
        found.truncate(MAX_MESSAGES);
        if found.is_empty() {
            return Ok(Vec::new());
        }
        let draft = &attempt.draft;
        let is_settled = found.iter().all(|(message, _)| message.is_settled());
        let (marked, listed) =
            if is_settled { Default::default() } else { self.marked(draft, findings, &found, total)? };
        let locator = Locator::new(draft, &marked, &listed);
        let mut marked = by_headline(marked);

        let mut diagnostics = Vec::new();
        let mut occurrences = HashMap::<String, usize>::new();
        for (plain, is_error) in found {
            let message =
                marked.get_mut(&plain.headline).and_then(VecDeque::pop_front).unwrap_or_else(|| plain.without_nodes());
            let occurrence = *occurrences.entry(plain.headline).and_modify(|count| *count += 1).or_insert(1);
            let mut located = self.module.read(|snapshot| locator.locate(snapshot, &message))?;
            // A global that cannot be found is one that LLVM has made while upgrading the module's declarations.
            if located.is_empty() && extent == Extent::Slice && message.names_a_global() {
                continue;
            }
            if located.is_empty() {
                let says_it = |outcome: &Outcome| match outcome {
                    Outcome::Parsed(findings) => {
                        merged(findings).iter().filter(|(it, _)| it.headline == message.headline).count() >= occurrence
                    }
                    _ => false,
                };
                match self.bisect(draft, says_it)? {
                    Some(place) => located = Located::at(place),
                    // What no suspect causes may come from a stand-in, or from what a slice leaves out.
                    None if extent == Extent::Slice || !attempt.repairs.ranges.is_empty() => continue,
                    None => {}
                }
            }
            let code = if is_error { Code::LlvmVerify } else { Code::BrokenDebugInfo };
            diagnostics.extend(self.module.read(|snapshot| {
                let diagnostic = locator.diagnostic(snapshot, code, &message, &located);
                let is_known = verdict::is_already_reported(snapshot, &diagnostic, own)
                    || attempt.repairs.may_explain(snapshot, &diagnostic);
                (!is_known).then_some(diagnostic)
            })?);
        }
        // The verifier repeats a message about a node or a function for each of its users.
        let mut seen = std::collections::HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert((diagnostic.range, diagnostic.message.clone())));
        Ok(diagnostics)
    }

    /// The messages of a run on marked text, and the nodes that it lists. LLVM's time for each message grows with the
    /// module, so if only some of the `total` are wanted, the first bodies are tried alone.
    fn marked(
        &self,
        draft: &Draft,
        findings: &Findings,
        wanted: &[(Message, bool)],
        total: usize,
    ) -> Result<(Vec<Message>, Vec<u32>)> {
        let needed = by_headline(wanted.iter().map(|(message, _)| message.clone()));
        let mut share = 2.0 * wanted.len() as f64 / total as f64;
        loop {
            let mark = |it: &_| draft.with_first_bodies(it, share).with_marks(it, findings.has_debug_version);
            let (marked_draft, listed) = self.module.read(mark)?;
            let marked: Vec<_> = match self.run(&marked_draft)? {
                Outcome::Parsed(findings) => merged(&findings).into_iter().map(|(message, _)| message).collect(),
                _ => Vec::new(),
            };
            let count = |headline: &String| marked.iter().filter(|it| it.headline == *headline).count();
            if share >= 1.0 || needed.iter().all(|(headline, messages)| count(headline) >= messages.len()) {
                return Ok((marked, listed));
            }
            share *= 4.0;
        }
    }

    /// A diagnostic with LLVM's last words, on what makes it crash if that can be found.
    pub(super) fn crash(&self, draft: &Draft, failure: &Failure) -> Result<Diagnostic> {
        // Another fault's crash, or a stand-in's, would put these words on a line that they are not about.
        let is_same = |outcome: &Outcome| matches!(outcome, Outcome::Died(other) if kind_of(other) == kind_of(failure));
        let place = if failure.is_caused_by_input() { self.bisect(draft, is_same)? } else { None };
        let range = place.map_or_else(|| self.module.read(verdict::module_start), Ok)?;
        Ok(Diagnostic::new(Code::LlvmCrash, range, failure.to_string()))
    }

    /// The item, and if possible the part of it, that makes LLVM's outcome what it is.
    fn bisect(&self, draft: &Draft, is_reproduced: impl Fn(&Outcome) -> bool) -> Result<Option<TextRange>> {
        let items = self.module.read(|snapshot| draft.suspects(snapshot))?;
        let Some(item) = self.first_culprit(draft, &items, &is_reproduced)? else { return Ok(None) };
        let (draft, parts) =
            self.module.read(|it| (draft.with_suspects(it, &items, item + 1), items[item].parts(it)))?;
        let part = self.first_culprit(&draft, &parts, &is_reproduced)?;
        Ok(Some(part.map_or(items[item].place, |part| parts[part].place)))
    }

    fn first_culprit(
        &self,
        draft: &Draft,
        suspects: &[Suspect],
        is_reproduced: &impl Fn(&Outcome) -> bool,
    ) -> Result<Option<usize>> {
        // With `high` suspects kept it is reproduced, and with fewer than `low` it is not.
        let (mut low, mut high) = (0, suspects.len());
        while low < high {
            if !self.may_run_again() {
                return Ok(None);
            }
            let kept = low.midpoint(high);
            let trial = self.module.read(|snapshot| draft.with_suspects(snapshot, suspects, kept))?;
            if is_reproduced(&self.run(&trial)?) { high = kept } else { low = kept + 1 }
        }
        Ok(high.checked_sub(1))
    }
}
