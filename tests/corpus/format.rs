//! `fmt` on public files, and on what LLVM itself prints.

use ll_llvm::{Control, Verdict};
use rayon::prelude::*;

use super::refactor::{llvm, valid_files};
use super::{UNKNOWN_ARCHITECTURES, current_producers, inputs, is_among};
use crate::support::Folder;
use crate::versions::newest::formatted;

fn tokens(text: &str) -> Vec<&str> {
    ll_syntax::Lexer::new(text).filter(|it| it.kind != ll_syntax::Kind::Whitespace).map(|it| it.text(text)).collect()
}

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn only_white_space_changes_once_and_llvm_accepts_it() {
    let llvm = llvm();
    let files = valid_files(&llvm);
    assert_eq!(files.len(), 3385);
    files.par_iter().for_each(|(path, text)| {
        let once = formatted(text);
        assert!(tokens(&once) == tokens(text) && formatted(&once) == once, "{}", path.display());
        let verdict = llvm.check(&once, Control::FOREGROUND).unwrap();
        assert!(matches!(&verdict, Verdict::Parsed(it) if it.errors.is_empty()), "{}: {verdict:?}", path.display());
    });
}

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn what_llvm_prints_is_kept_and_restored() {
    let (llvm, folder) = (llvm(), Folder::with(&[]));
    let mut files: Vec<_> = valid_files(&llvm).into_iter().map(|(path, _)| path).step_by(4).collect();
    files.retain(|path| !is_among(path, UNKNOWN_ARCHITECTURES));
    files.extend(current_producers());
    assert_eq!(files.len(), 858);
    files.par_iter().for_each(|path| {
        let printed = folder
            .run_program("opt-22", &["-S", "--preserve-ll-uselistorder", path.to_str().unwrap()])
            .succeeds()
            .stdout;
        assert!(formatted(&printed) == printed, "{}", path.display());
        // Every gap on a line gets wider, apart from those before comments.
        let mut spread = String::new();
        for token in ll_syntax::Lexer::new(&printed) {
            let is_glued =
                matches!(token.kind, ll_syntax::Kind::Colon | ll_syntax::Kind::Comment | ll_syntax::Kind::Whitespace);
            spread.extend([if is_glued { "" } else { "\t " }, token.text(&printed)]);
        }
        assert!(formatted(&spread) == printed, "{}", path.display());
    });
    folder.run(&["fmt", "--check", inputs().join("large").to_str().unwrap()]).succeeds();
}
