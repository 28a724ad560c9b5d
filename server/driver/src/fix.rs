//! `check --fix`: applies the fixes that keep the program's meaning.

use ll_analysis::{Code, Diagnostic, Document};
use ll_ide::fixes::SafeFixes;
use ll_llvm::{Control, Llvm};

use crate::judge::Judge;
use crate::{Result, Scope, diagnose, open};

/// Fixes that touch each other take a round each.
const MAX_ROUNDS: usize = 32;
/// How often a round is made again without the fixes that LLVM has objected to.
const MAX_TRIES: usize = 8;

pub struct Fixed {
    pub text: String,
    pub count: usize,
    pub document: Document,
    pub remaining: Vec<Diagnostic>,
}

impl Fixed {
    fn new(text: String, count: usize, llvm: Option<&Llvm>, allowed: &[Code]) -> Result<Fixed> {
        let document = open(&text, llvm);
        let mut remaining = diagnose(&*document, Scope::File, llvm, Control::FOREGROUND)?;
        document.drop_allowed(&mut remaining, allowed);
        Ok(Fixed { text, count, document, remaining })
    }
}

/// A warning that a comment or `allowed` silences is not fixed.
pub fn fix(text: String, llvm: Option<&Llvm>, allowed: &[Code]) -> Result<Fixed> {
    let mut fixed = Fixed::new(text, 0, llvm, allowed)?;
    for _ in 0..MAX_ROUNDS {
        let Some(next) = round(&fixed, llvm, allowed)? else { break };
        fixed = next;
    }
    Ok(fixed)
}

/// There is no next text if there is no fix left that LLVM agrees with.
fn round(before: &Fixed, llvm: Option<&Llvm>, allowed: &[Code]) -> Result<Option<Fixed>> {
    let Fixed { document, remaining, .. } = before;
    let intrinsics = remaining.iter().filter(|it| it.code == Code::UndefinedGlobal).filter_map(|it| {
        Judge::new(llvm?, &document.module_at(it.range.start()), Control::FOREGROUND)
            .declare_intrinsic(it.range.start())
            .ok()?
    });
    let mut fixes = SafeFixes::new(document, remaining, intrinsics);
    for _ in 0..MAX_TRIES {
        let tried = fixes.count();
        if tried == 0 {
            break;
        }
        let after = Fixed::new(ll_transform::apply(&before.text, &fixes.edits()), before.count + tried, llvm, allowed)?;
        fixes.remove_rejected(document, remaining, &after.remaining);
        if fixes.count() == tried {
            return Ok(Some(after));
        }
    }
    Ok(None)
}
