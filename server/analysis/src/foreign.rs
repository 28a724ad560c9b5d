//! Files that are not IR at all. One message says so, where each of their lines would have an error.

use ll_syntax::{ItemKind, Kind, TextRange, TextSize};

use crate::common_cause::Symptom;
use crate::diagnostic::{Code, Diagnostic};
use crate::snapshot::Snapshot;

struct Language {
    name: &'static str,
    /// No line of IR starts with one of these.
    line_starts: &'static [&'static str],
    advice: &'static str,
}

const RUST: Language = Language {
    name: "Rust",
    line_starts: &["fn ", "pub fn ", "pub struct ", "pub mod ", "use ", "impl ", "impl<", "#![", "#[", "extern crate "],
    advice: "`rustc --emit llvm-ir` turns it into IR",
};
const PYTHON: Language = Language {
    name: "Python",
    line_starts: &["def ", "import ", "from ", "print(", "#!/usr/bin/env python"],
    advice: "`print(module)` gives the IR of llvmlite, and `inspect_llvm()` that of Numba",
};
const M4: Language = Language {
    name: "an m4 template",
    line_starts: &["define(`", "include(`", "ifelse(", "ifdef(`", "divert(", "dnl "],
    advice: "`m4` expands it",
};
const ALIVE2: Language = Language {
    name: "Alive2's notation",
    line_starts: &["=>", "Transformation "],
    advice: "it is what Alive2 prints, and the IR is the file that it was given",
};

const LANGUAGES: &[Language] = &[
    Language {
        name: "MLIR",
        line_starts: &[
            "module {",
            "module @",
            "module attributes",
            "func.func",
            "llvm.func",
            "llvm.mlir.",
            "\"builtin.module\"",
            "#map",
            "#loc",
        ],
        advice: "`mlir-translate --mlir-to-llvmir` turns its LLVM dialect into IR",
    },
    RUST,
    PYTHON,
    Language {
        name: "C or C++",
        line_starts: &[
            "#include",
            "#define",
            "#if",
            "#pragma",
            "typedef ",
            "struct ",
            "static ",
            "extern ",
            "namespace ",
            "template",
            "int ",
            "void ",
            "char ",
            "unsigned ",
        ],
        advice: "`clang -S -emit-llvm` turns it into IR",
    },
    Language {
        name: "assembly",
        line_starts: &[".text", ".file", ".section", ".globl"],
        advice: "`clang -S` writes IR only with `-emit-llvm`",
    },
];

impl Snapshot {
    /// Why the text is not IR. A single definition that starts a line as in IR is enough to rule that out.
    pub fn not_ir(&self) -> Option<Diagnostic> {
        let start = self.items_where(|_| true).next()?.range.start();
        let sample = self.sample(TextRange::new(start, self.end()));
        let range = TextRange::at(start, TextSize::of(&sample));
        let is_ir = |item: crate::PlacedItem| {
            let before = self.text().bytes_at(item.range.start().into()).prev();
            let is_defining = !matches!(item.kind, ItemKind::Other | ItemKind::AttributeGroup | ItemKind::Metadata);
            is_defining && (item.range.start() == start || before == Some(b'\n') || before == Some(b'\r'))
        };
        if self.items_in(range).any(is_ir) {
            return None;
        }
        // Its string may span lines, and go on past the sample.
        if sample.starts_with("module asm") || sample.starts_with("source_filename") {
            return None;
        }
        let mut tokens = ll_syntax::tokens(&sample).peekable();
        let first = tokens.peek()?.range() + start;
        let line_starts: Vec<_> = tokens.filter(|it| it.line_first).map(|it| &sample[it.start as usize..]).collect();
        let is_used = |language: &&Language| line_starts.iter().any(|line| language.starts(line));
        let is_binary = ll_syntax::Lexer::new(&sample).any(|token| {
            token.kind == Kind::Whitespace && token.text(&sample).contains('\0') && token.range().end() < range.len()
        });
        let (name, advice) = match LANGUAGES.iter().find(is_used) {
            _ if sample.starts_with("BC") && is_binary => ("LLVM bitcode", "`llvm-dis` turns it into text"),
            _ if is_binary => ("a binary file", "text is read as UTF-8, or as UTF-16 if it has a byte-order mark"),
            language => language.map(|it| (it.name, it.advice))?,
        };
        Some(diagnostic(first, name, advice))
    }
}

impl Language {
    fn starts(&self, line: &str) -> bool {
        self.line_starts.iter().any(|start| line.starts_with(start))
    }
}

fn diagnostic(range: TextRange, name: &str, advice: &str) -> Diagnostic {
    Diagnostic::new(Code::NotIr, range, format!("this looks like {name}, not IR in text form")).note(advice)
}

/// Text that has definitions as in IR, and so is told apart only by its syntax errors.
pub(crate) fn look_alike(module: &Snapshot, symptoms: &[Symptom]) -> Option<Diagnostic> {
    let first = symptoms.first()?;
    let found = |language: &Language| Some(diagnostic(first.range, language.name, language.advice));
    // Alive2 writes the number of an unnamed value as `%#0`.
    if symptoms
        .iter()
        .any(|it| ALIVE2.starts(&it.line) || it.line.get(it.column..).is_some_and(|it| it.starts_with("%#")))
    {
        return found(&ALIVE2);
    }
    let start = module.sample(module.range());
    if start.lines().any(|line| ALIVE2.starts(line)) {
        return found(&ALIVE2);
    }
    if start.lines().chain(symptoms.iter().map(|it| it.line.as_str())).any(|line| M4.starts(line)) {
        return found(&M4);
    }
    // A program with IR in one of its strings. Markdown may have such a program beside the IR.
    let first_item = module.items_where(|_| true).next()?;
    let is_program = first_item.range.start() == first.range.start() && !start.contains("```");
    let starts_a_line = |language: &Language| start.lines().any(|line| language.starts(line));
    found([RUST, PYTHON].iter().find(|it| is_program && starts_a_line(it))?)
}

#[cfg(test)]
mod tests {
    use crate::{Code, Document, Options};

    fn codes(text: &str) -> Vec<Code> {
        let [whole, cut] = [1 << 20, 1].map(|chunk_size| Document::new(text, Options { llvm: Some(22), chunk_size }));
        assert_eq!(whole.diagnostics(), cut.diagnostics());
        whole.diagnostics().iter().map(|it| it.code).collect()
    }

    #[test]
    fn another_language_has_one_error() {
        for text in [
            "/* A */\n#define A 1\n#define B 2\nint main(void) {\n  return A;\n}\n",
            "!t = i32\n!t = i8\nmodule attributes {a} {\n  llvm.func @f() {\n    %0 = llvm.call @f()\n  }\n}\n",
            "\t.text\nmain:\n\tretq\n",
            "\u{7F}ELF\u{2}\0\0\0 define @a = 1 @a = 2",
        ] {
            assert_eq!(codes(text), [Code::NotIr], "{text}");
        }
    }

    #[test]
    fn broken_ir_is_still_ir() {
        for text in
            ["defin", "int x;\n@g = global i8 0", "; #include <a>\n/*\nint a;\n*/ ret", "define int f() {\nint a"]
        {
            assert!(!codes(text).contains(&Code::NotIr), "{text}");
        }
        assert_eq!(codes("!0 = !{!\"\0\"}\n\0"), []);
    }
}
