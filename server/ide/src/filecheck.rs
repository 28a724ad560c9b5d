//! The `RUN` and `CHECK` lines of LLVM's tests.

mod mistakes;
mod patterns;
mod runs;
mod script;
mod variables;

use ll_analysis::Snapshot;
use ll_syntax::TextRange;

pub use self::mistakes::diagnostics;
pub(crate) use self::patterns::{Output, Pattern, WILDCARD, patterns};
pub(crate) use self::script::is_test;
use self::script::{LIT_KEYWORDS, Line, SUFFIXES, Script, with_script};
pub use self::variables::{Variable, variable_at};
use crate::navigate::{SemanticToken, TokenKind};

pub(crate) fn semantic_tokens(snapshot: &Snapshot, range: TextRange) -> Vec<SemanticToken> {
    let paint = |script: &Script| {
        let mut tokens = Vec::new();
        for line in script.lines.iter().filter(|line| line.has_colon && range.contains(line.start)) {
            let is_check = script.is_check(line);
            if is_check || LIT_KEYWORDS.contains(&line.word) {
                tokens.push(SemanticToken::plain(TextRange::new(line.start, line.rest_start), TokenKind::Keyword));
            }
            for piece in is_check.then(|| variables::pieces(line)).into_iter().flatten() {
                let kind = if piece.is_variable() { TokenKind::Value } else { TokenKind::Pattern };
                tokens.push(SemanticToken {
                    is_definition: piece.is_definition(),
                    ..SemanticToken::plain(piece.range, kind)
                });
            }
        }
        tokens
    };
    with_script(snapshot, snapshot.range(), paint).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn directives_variables_and_patterns_are_coloured() {
        let text = "; «RUN:» opt %s | FileCheck %s --check-prefix=A\n; NOTE: «A:» too\n; «COM:» A: no\n; «A:» «{{.*}}» [[«X»:«%.*»]] [[«X»]]\n\
            @s = constant [4 x i8] c\"; A:\" ; «A-NEXT{LITERAL}:» [[X]]";
        for fixture in fixtures(text) {
            let found = semantic_tokens(&fixture.document, fixture.document.range());
            assert_eq!(found.iter().map(|it| it.range).collect::<Vec<_>>(), fixture.marked);
        }
    }
}
