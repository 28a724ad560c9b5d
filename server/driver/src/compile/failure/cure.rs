//! Finds the feature or processor with which a failing instruction compiles, by trying those that LLVM lists.

use std::cell::Cell;
use std::collections::HashMap;

use ll_analysis::Snapshot;
use ll_llvm::{TargetNames, TargetOptions};
use ll_transform::excerpt::Draft;

use super::{Compiler, Fault, Trial};
use crate::Result;
use crate::compile::own_triple;

/// Most trials that fail end a worker, so features are tried this many at a time.
const GROUP_SIZE: usize = 16;
/// For all the faults of one compilation.
const MAX_TRIALS: usize = 1000;

#[derive(Clone, PartialEq)]
pub enum Cure {
    /// Those that the user has chosen, and the ones to add.
    Features(String),
    Processor(String),
}

impl Cure {
    pub fn option(&self) -> String {
        match self {
            Cure::Features(list) => format!("--features {list}"),
            Cure::Processor(name) => format!("--cpu {name}"),
        }
    }

    pub fn other_ways(&self) -> String {
        let (setting, attribute) = match self {
            Cure::Features(_) => ("features", "target-features"),
            Cure::Processor(_) => ("cpu", "target-cpu"),
        };
        format!("the editor's setting `compile.{setting}` does the same, and so does a function's \"{attribute}\"")
    }
}

/// What the searches for one compilation share.
#[derive(Default)]
pub struct Cures {
    names: Option<TargetNames>,
    /// The last result for each kind of fault, by its headline.
    known: HashMap<String, Option<Cure>>,
    /// Each cure so far, once. The functions of one module tend to need the same.
    found: Vec<Cure>,
    trials: Cell<usize>,
}

impl Cures {
    /// `example` is a draft of `module` that has the fault, and `culprit` the text of its cause.
    pub fn find(
        &mut self,
        compiler: &Compiler,
        module: &Snapshot,
        example: &Draft,
        fault: &Fault,
        culprit: &str,
    ) -> Result<Option<Cure>> {
        let triple = compiler.options.target.triple.clone().or_else(|| own_triple(module));
        let names = match &mut self.names {
            Some(names) => names,
            names => names.insert(compiler.llvm.target_names(triple, compiler.control)?),
        };
        let search = CureSearch { compiler, module, example, fault, trials: &self.trials };
        // One message may be about many intrinsics, each with its own needs.
        let callee = culprit.split_once("@llvm.").and_then(|(_, rest)| rest.split('(').next()).unwrap_or_default();
        let key = format!("{} {callee}", fault.gist);
        match self.known.get(&key) {
            Some(None) => return Ok(None),
            Some(Some(cure)) if search.is_cured_by(cure)? => return Ok(Some(cure.clone())),
            _ => {}
        }
        let cure = search.run(names, &format!("{} {callee}", fault.headline()), &self.found)?;
        if let Some(cure) = &cure
            && !self.found.contains(cure)
        {
            self.found.push(cure.clone());
        }
        self.known.insert(key, cure.clone());
        Ok(cure)
    }
}

struct CureSearch<'a> {
    compiler: &'a Compiler<'a>,
    module: &'a Snapshot,
    example: &'a Draft,
    fault: &'a Fault,
    trials: &'a Cell<usize>,
}

impl CureSearch<'_> {
    /// The features that `hint` mentions are tried first, and then the `earlier` cures, which saves time.
    fn run(&self, names: &TargetNames, hint: &str, earlier: &[Cure]) -> Result<Option<Cure>> {
        let features: Vec<&str> = names.features.iter().map(String::as_str).filter(|name| !changes_abi(name)).collect();
        let hint = letters_and_digits(hint);
        let is_mentioned = |name: &&str| name.len() > 2 && hint.contains(&letters_and_digits(name));
        let mentioned: Vec<&str> = features.iter().copied().filter(is_mentioned).collect();

        let mut enough = self.each_that_cures(&mentioned)?;
        let mut curing_group = None;
        if enough.is_empty() {
            for cure in earlier {
                if self.is_cured_by(cure)? {
                    return Ok(Some(cure.clone()));
                }
            }
            for group in self.groups_that_cure(&features)? {
                enough.extend(self.each_that_cures(group)?);
                curing_group.get_or_insert(group);
            }
        }
        if let Some(feature) = self.weakest(&enough)? {
            return Ok(Some(self.adding(&[feature])));
        }
        if let Some(group) = curing_group {
            return Ok(Some(self.adding(&self.needed_of(group)?)));
        }
        for processor in &names.processors {
            let cure = Cure::Processor(processor.clone());
            if self.is_cured_by(&cure)? {
                return Ok(Some(cure));
            }
        }
        Ok(None)
    }

    fn each_that_cures<'f>(&self, features: &[&'f str]) -> Result<Vec<&'f str>> {
        let mut curing = Vec::new();
        for feature in features {
            if self.is_cured_by(&self.adding(&[feature]))? {
                curing.push(*feature);
            }
        }
        Ok(curing)
    }

    fn groups_that_cure<'f>(&self, features: &'f [&'f str]) -> Result<Vec<&'f [&'f str]>> {
        let mut curing = Vec::new();
        let mut pending: Vec<_> = features.chunks(GROUP_SIZE).rev().collect();
        while let Some(group) = pending.pop() {
            let trial = self.trial(&self.adding(group))?;
            if matches!(trial, Trial::Compiled) {
                curing.push(group);
            } else if !trial.has(self.fault) && group.len() > 1 {
                // Some of these do not go together, which may hide a cure.
                let (first, second) = group.split_at(group.len() / 2);
                pending.extend([second, first]);
            }
        }
        Ok(curing)
    }

    /// Of features that each cure the fault, one that does not merely imply another.
    fn weakest<'f>(&self, curing: &[&'f str]) -> Result<Option<&'f str>> {
        let Some((&first, others)) = curing.split_first() else { return Ok(None) };
        let mut weakest = first;
        for other in others {
            if !self.is_cured_by(&self.with_features(format!("+{weakest},-{other}")))? {
                weakest = other;
            }
        }
        Ok(Some(weakest))
    }

    /// For a fault that needs several features at once.
    fn needed_of<'f>(&self, group: &[&'f str]) -> Result<Vec<&'f str>> {
        let mut needed = group.to_vec();
        for feature in group {
            let others: Vec<_> = needed.iter().copied().filter(|other| other != feature).collect();
            if self.is_cured_by(&self.adding(&others))? {
                needed = others;
            }
        }
        Ok(needed)
    }

    fn adding(&self, features: &[&str]) -> Cure {
        self.with_features(features.iter().map(|name| format!("+{name}")).collect::<Vec<_>>().join(","))
    }

    fn with_features(&self, list: String) -> Cure {
        match &self.compiler.options.target.features {
            Some(chosen) => Cure::Features(format!("{chosen},{list}")),
            None => Cure::Features(list),
        }
    }

    fn is_cured_by(&self, cure: &Cure) -> Result<bool> {
        Ok(matches!(self.trial(cure)?, Trial::Compiled))
    }

    fn trial(&self, cure: &Cure) -> Result<Trial> {
        if self.trials.replace(self.trials.get() + 1) >= MAX_TRIALS {
            return Ok(Trial::Rejected);
        }
        let mut compiler = self.compiler.clone();
        let TargetOptions { features, cpu, .. } = &mut compiler.options.target;
        match cure {
            Cure::Features(list) => *features = Some(list.clone()),
            Cure::Processor(name) => *cpu = Some(name.clone()),
        }
        compiler.try_draft(self.module, |_| self.example.clone())
    }
}

/// Such a feature may get rid of an error, but only by making another program.
fn changes_abi(feature: &str) -> bool {
    feature.ends_with("-mode") || feature.contains("soft-float") || matches!(feature, "32bit" | "64bit" | "mips16")
}

/// So that `sse4.2` is found in `llvm.x86.sse42.crc32`.
fn letters_and_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
