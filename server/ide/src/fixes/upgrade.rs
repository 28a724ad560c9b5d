//! Brings what an old LLVM has printed up to date, where that takes more than the statement with the fault.

use ll_analysis::{Cause, Code, Diagnostic, Edit, Fix, Snapshot};
use ll_syntax::{Keyword, Kind, Node, Token};

use super::opaque_pointers::NeededTypes;
use crate::refactor::Action;

pub(super) fn fix(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let offset = diagnostic.range.start();
    match (&diagnostic.cause, diagnostic.code) {
        (Some(Cause::RemovedWord(Keyword::X86Mmx)), _) => {
            let edits =
                everywhere(module, Keyword::X86Mmx, |token| Edit::Replace(token.range(), "<1 x i64>".to_owned()));
            Some(Fix::new("Turn every `x86_mmx` into `<1 x i64>`", edits).keeping_meaning(true))
        }
        // It only allows an optimisation.
        (Some(Cause::RemovedWord(Keyword::Inrange)), _) => {
            let edits = everywhere(module, Keyword::Inrange, |token| Edit::Delete(token.range()));
            Some(Fix::new("Remove `inrange` from every index", edits).keeping_meaning(true))
        }
        (Some(Cause::RemovedWord(Keyword::Deplibs)), _) => {
            Some(Fix::new("Remove the directive", [Edit::Delete(module.item_at(offset)?.range)]).keeping_meaning(true))
        }
        (Some(Cause::OldDataLayout), _) => {
            Some(Fix::new("Remove the data layout", [Edit::Delete(module.item_at(offset)?.range)]))
        }
        (Some(Cause::OldDebugInfo), _) => {
            Some(Fix::new(Action::StripDebugInfo.title(), Action::StripDebugInfo.edits(module, None, "").ok()?))
        }
        (None, Code::ObsoleteSyntax | Code::LlvmVerify) if diagnostic.fixes.is_empty() => {
            let tree = module.tree_at(offset);
            let statement = tree.statement_at(offset)?;
            if let Some(personality) =
                statement.attribute(Keyword::Personality).filter(|it| it.range() == diagnostic.range)
            {
                return move_personality(module, *personality);
            }
            let edits = NeededTypes::new(module).in_statement(statement).ok().filter(|edits| !edits.is_empty())?;
            Some(Fix::new("Write the type that the pointer tells", edits).keeping_meaning(true))
        }
        _ => None,
    }
}

/// An edit for each use of a word as a type or a flag.
fn everywhere(module: &Snapshot, word: Keyword, edit: impl Fn(Token) -> Edit) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &chunk in module.chunks() {
        module.stop_if_stale();
        module.tree(chunk).root().for_each_token(|token| {
            if matches!(token.kind(), Kind::TypeKeyword | Kind::Flag) && token.text() == word.text() {
                edits.push(edit(token));
            }
        });
    }
    edits
}

/// All landing pads of a function had to have the same one.
fn move_personality(module: &Snapshot, personality: Node) -> Option<Fix> {
    let start = module.item_at(personality.range().start())?.range.start();
    let tree = module.tree_at(start);
    let header = tree.statement_at(start).filter(|header| !header.is_broken())?;
    let mut edits = vec![Edit::Delete(personality.range())];
    match header.attribute(Keyword::Personality) {
        Some(own) if own.to_string() != personality.to_string() => return None,
        Some(_) => {}
        None => edits.push(Edit::insert(header.range().end(), format!(" {personality}"))),
    }
    Some(Fix::new("Move the personality to the function", edits).keeping_meaning(true))
}
