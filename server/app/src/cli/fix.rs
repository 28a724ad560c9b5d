//! `check --fix`: applies the fixes that keep the program's meaning.

use anyhow::Result;
use ll_analysis::{Code, Diagnostic, Document};
use ll_ide::fixes;
use ll_llvm::{Control, Llvm};

use super::diagnose::{diagnose, open};
use crate::judge::Judge;

/// Fixes that touch each other take a round each.
const MAX_ROUNDS: usize = 32;

pub struct Fixed {
    pub text: String,
    pub count: usize,
    pub document: Document,
    pub remaining: Vec<Diagnostic>,
}

pub fn fix(mut text: String, llvm: Option<&Llvm>) -> Result<Fixed> {
    let (mut count, mut rounds) = (0, 0);
    loop {
        let document = open(&text, llvm);
        let remaining = diagnose(&document, llvm)?;
        let intrinsics = remaining.iter().filter(|it| it.code == Code::UndefinedGlobal).filter_map(|it| {
            Judge::new(llvm?, &document.module_at(it.range.start()), Control::FOREGROUND)
                .declare_intrinsic(it.range.start())
                .ok()?
        });
        let (edits, applied) = fixes::safe_edits(&document, &remaining, intrinsics);
        if applied == 0 || rounds == MAX_ROUNDS {
            return Ok(Fixed { text, count, document, remaining });
        }
        text = ll_ide::apply(&text, &edits);
        (count, rounds) = (count + applied, rounds + 1);
    }
}
