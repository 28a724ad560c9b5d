//! `fmt` on public files, and on what LLVM itself prints.

use ll_llvm::{Control, Verdict};
use rayon::prelude::*;

use super::refactor::{llvm, valid_files};
use super::{files_in, inputs};
use crate::support::Folder;
use crate::versions::newest::formatted;

fn tokens(text: &str) -> Vec<&str> {
    ll_syntax::Lexer::new(text).filter(|it| it.kind != ll_syntax::Kind::Whitespace).map(|it| it.text(text)).collect()
}

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn only_white_space_changes_once_and_llvm_accepts_it() {
    let llvm = llvm();
    valid_files(&llvm).par_iter().for_each(|(path, text)| {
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
    let files: Vec<_> = valid_files(&llvm).into_iter().map(|it| it.0).step_by(4).chain(files_in("producers")).collect();
    let restored = files.par_iter().filter(|path| {
        let printed =
            folder.run_program("opt-22", &["-S", "--preserve-ll-uselistorder", path.to_str().unwrap()]).stdout;
        assert!(formatted(&printed) == printed, "{}", path.display());
        // Every gap on a line gets wider, apart from those before comments.
        let mut spread = String::new();
        for token in ll_syntax::Lexer::new(&printed) {
            let is_glued =
                matches!(token.kind, ll_syntax::Kind::Colon | ll_syntax::Kind::Comment | ll_syntax::Kind::Whitespace);
            spread.extend([if is_glued { "" } else { "\t " }, token.text(&printed)]);
        }
        assert!(formatted(&spread) == printed, "{}", path.display());
        !printed.is_empty()
    });
    assert!(restored.count() > 700);
    folder.run(&["fmt", "--check", inputs().join("large").to_str().unwrap()]).succeeds();
}
