//! The rows of the server. Each sample is an edit, and then a request or a diagnostic whose right answer is known.

use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Value, json};

use crate::editor::{Place, position, range};
use crate::module::{Function, Module, pick};

const SCREEN: usize = 60;
const PASTED_FUNCTIONS: usize = 10_000;

pub struct Row {
    pub name: &'static str,
    /// Of T, or of the time of `llc`: for the median, and for the 95th percentile.
    pub divisors: &'static [u32],
    pub is_against_llc: bool,
    pub trial: fn(&Site) -> Option<Trial>,
}

const fn row(name: &'static str, divisors: &'static [u32], trial: fn(&Site) -> Option<Trial>) -> Row {
    Row { name, divisors, is_against_llc: false, trial }
}

/// Its edit is not made.
pub const OPEN: Row = row("Open to the first definition", &[5], |site| {
    let (line, callee) = site.call()?;
    let at = (line, site.module.name_column(line) + 1);
    Some(Trial::insert((0, 0), "", site.at("definition", at, json!({}), starts_line(callee.first_line))))
});

/// The server's memory is measured after these.
#[rustfmt::skip]
pub const WHILE_TYPING: &[Row] = &[
    row("Keystroke to hover", &[500, 120], |it| it.on_value("hover", json!({}), |_| "i64 %bench.value".into())),
    row("Keystroke to definition", &[500, 120], |it| it.on_value("definition", json!({}), starts_line)),
    row("Hover on metadata", &[500, 120], |it| it.on_node("")),
    row("Keystroke in a top-level name to hover", &[500, 120], |it| it.in_name()),
    row("Keystroke in a signature to hover", &[500, 120], |it| it.in_signature()),
    row("Keystroke in a type to hover", &[500, 120], |it| it.in_type()),
    row("Keystroke in metadata to hover", &[500, 120], |it| it.on_node("distinct ")),
    row("Keystroke to own diagnostic", &[400, 120], |it| it.fault("  %bench = add i8 %bench.gone, 1\n", "ll-analyzer")),
    row("Opening quote to own diagnostic", &[400, 120], |it| it.fault("  \"", "ll-analyzer")),
    row("Deleted brace to own diagnostic", &[400, 120], |it| it.deleted_brace()),
    row("Keystroke to LLVM's diagnostic", &[60, 10], |it| it.fault("  store atomic i7 0, ptr null seq_cst, align 1\n", "llvm")),
    row("References to a value", &[200, 120], |it| it.on_value("references", with_declaration(), starts_line)),
    row("References to a function", &[200, 120], |it| it.on_call("references", with_declaration(), |line, _| starts_line(line))),
    row("Completion of a value", &[200, 120], |it| it.on_value("completion", json!({}), |_| "bench.value".into())),
    row("Completion of a function", &[200, 120], |it| it.on_call("completion", json!({}), |_, callee| callee.bare_name().into())),
    row("A screen of semantic tokens", &[200, 120], |it| it.on_screen("semanticTokens/range", "\"data\":[")),
    row("A screen of inlay hints", &[200, 120], |it| it.on_screen("inlayHint", "1.5")),
    row("Document symbols", &[20], |it| it.on_document("documentSymbol", |function| function.bare_name().into())),
    row("Folding ranges", &[20], |it| it.on_document("foldingRange", |function| format!("\"startLine\":{}", function.first_line))),
    row("Highlights", &[], |it| it.on_value("documentHighlight", json!({}), starts_line)),
    row("Code actions", &[], |it| it.code_actions()),
    row("Document links", &[], |it| it.on_document("documentLink", |_| "[".into())),
];

#[rustfmt::skip]
pub const ON_DEMAND: &[Row] = &[
    row("Paste of 10,000 functions to hover", &[], |it| it.paste()),
    row("Type definition", &[], |it| it.type_definition()),
    row("Declaration", &[], |it| it.on_value("declaration", json!({}), |_| "null".into())),
    row("Signature help", &[], |it| it.signature_help()),
    row("Selection ranges", &[], |it| it.selection_ranges()),
    row("Preparing a rename", &[], |it| it.on_value("prepareRename", json!({}), |line| starts_line(line + 1))),
    row("Renaming a value", &[], |it| it.on_value("rename", json!({ "newName": "bench.other" }), starts_line)),
    row("Renaming a function", &[], |it| it.on_call("rename", json!({ "newName": "bench.other" }), |line, _| starts_line(line))),
    row("Incoming calls", &[], |it| it.call_hierarchy(true)),
    row("Outgoing calls", &[], |it| it.call_hierarchy(false)),
    row("Workspace symbols", &[], |it| it.workspace_symbols()),
    row("Formatting a screen", &[], |it| it.on_screen("rangeFormatting", "newText")),
    row("Formatting the document", &[], |it| it.on_document("formatting", |_| "newText".into())),
    row("Semantic tokens of the document", &[], |it| it.all_semantic_tokens()),
    row("Naming a function's values", &[], |it| it.command("refactor", json!({ "action": "nameValues" }), "changed")),
    row("A function's control-flow graph", &[], |it| it.command("cfg", json!({}), "digraph")),
    row("Extracting a function", &[], |it| it.command("extract", json!({}), "%bench.value")),
    row("Optimising a function", &[], |it| it.command("optimize", json!({ "passes": "dce" }), "define")),
    Row { is_against_llc: true, ..row("Assembly of a function", &[100], |it| it.assembly()) },
    row("The instructions of a source line", &[], |it| it.command("instructions", json!({ "line": it.turn }), "[")),
    row("Preparing a run", &[], |it| it.prepare_run()),
    row("The `compile` command", &[], |it| it.compile()),
];

pub struct Trial {
    pub at: Place,
    pub removed: &'static str,
    pub inserted: String,
    pub answer: Answer,
}

pub enum Answer {
    /// `then` is asked about the first result. The JSON of the last result has the `expected` text.
    Response {
        method: String,
        params: Value,
        then: Option<&'static str>,
        expected: String,
    },
    Diagnostic {
        source: &'static str,
        lines: RangeInclusive<usize>,
    },
}

impl Trial {
    fn insert(at: Place, text: impl Into<String>, answer: Answer) -> Trial {
        Trial { at, removed: "", inserted: text.into(), answer }
    }
}

fn response(method: &str, params: Value, expected: impl Into<String>) -> Answer {
    Answer::Response { method: method.to_owned(), params, then: None, expected: expected.into() }
}

/// The end of a position's JSON, whose keys are sorted.
fn starts_line(line: usize) -> String {
    format!("\"line\":{line}}}")
}

fn with_declaration() -> Value {
    json!({ "context": { "includeDeclaration": true } })
}

/// What is typed into a body: a value, its use, and something for the formatter and the inlay hints.
const TYPED: &str = "  %bench.value = add i64 1, 2\n  %bench.use = add i64 %bench.value, 3\n  \
                     %bench.float   =   fneg double 0x3FF8000000000000\n";
const TYPED_LINES: usize = 3;
const USE_COLUMN: usize = "  %bench.use = add i64 %bench.val".len();

/// One sample's view of the module.
pub struct Site<'a> {
    pub module: &'a Module<'a>,
    pub uri: &'a str,
    pub scratch: &'a Path,
    pub turn: usize,
}

impl Site<'_> {
    fn instruction(&self) -> Option<usize> {
        pick(&self.module.instructions, self.turn).copied()
    }

    fn call(&self) -> Option<(usize, &Function<'_>)> {
        pick(&self.module.calls, self.turn).map(|&(line, callee)| (line, &self.module.functions[callee]))
    }

    fn function(&self) -> Option<&Function<'_>> {
        pick(&self.module.functions, self.turn)
    }

    fn about(&self, method: &str, mut params: Value, expected: impl Into<String>) -> Answer {
        params["textDocument"] = json!({ "uri": self.uri });
        params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
        response(&format!("textDocument/{method}"), params, expected)
    }

    fn at(&self, method: &str, at: Place, mut params: Value, expected: impl Into<String>) -> Answer {
        params["position"] = position(at);
        self.about(method, params, expected)
    }

    fn hover(&self, at: Place, expected: &str) -> Answer {
        self.at("hover", at, json!({}), expected)
    }

    fn after_typing(&self, answer: impl FnOnce(usize) -> Option<Answer>) -> Option<Trial> {
        let line = self.instruction()?;
        Some(Trial::insert((line, 0), TYPED, answer(line)?))
    }

    /// `expected` is given the line of the value's definition.
    fn on_value(&self, method: &str, params: Value, expected: fn(usize) -> String) -> Option<Trial> {
        self.after_typing(|line| Some(self.at(method, (line + 1, USE_COLUMN), params, expected(line))))
    }

    /// Near the end of the callee's name. `expected` is given the call's line.
    fn on_call(&self, method: &str, params: Value, expected: fn(usize, &Function) -> String) -> Option<Trial> {
        let (line, callee) = self.call()?;
        let at = (line + TYPED_LINES, self.module.name_column(line) + callee.name.trim_end_matches('"').len() - 1);
        Some(Trial::insert((line, 0), TYPED, self.at(method, at, params, expected(at.0, callee))))
    }

    fn on_screen(&self, method: &str, expected: &str) -> Option<Trial> {
        let screen = |line: usize| range((line.saturating_sub(SCREEN / 2), 0), (line + SCREEN / 2, 0));
        self.after_typing(|line| Some(self.about(method, json!({ "range": screen(line) }), expected)))
    }

    fn on_document(&self, method: &str, expected: fn(&Function) -> String) -> Option<Trial> {
        // Editors take only so many symbols and ranges, so the server may leave out the last.
        self.after_typing(|_| Some(self.about(method, json!({}), expected(self.module.functions.first()?))))
    }

    /// For a larger text, the server leaves the editor to ask for ranges.
    fn all_semantic_tokens(&self) -> Option<Trial> {
        self.on_document("semanticTokens/full", |_| "\"data\":[".into()).filter(|_| self.module.text.len() < 500_000)
    }

    fn on_node(&self, typed: &str) -> Option<Trial> {
        let line = *pick(&self.module.nodes, self.turn)?;
        let (name, _) = self.module.lines[line].split_once(" = ")?;
        Some(Trial::insert(
            (line, name.len() + " = ".len()),
            typed,
            self.hover((line, 1), &format!("{name} = {typed}")),
        ))
    }

    fn in_name(&self) -> Option<Trial> {
        let function = self.function()?;
        let quote = usize::from(function.name.ends_with('"'));
        let at = (function.first_line, self.module.name_column(function.first_line) + 1 + quote);
        Some(Trial::insert(at, "x", self.hover(at, &format!("x{:.40}", function.bare_name()))))
    }

    fn in_signature(&self) -> Option<Trial> {
        let Function { name, first_line, .. } = *self.function()?;
        let column = self.module.name_column(first_line) + name.len() + 1;
        let typed =
            if self.module.lines[first_line][column..].starts_with(')') { "i64 %bench" } else { "i64 %bench, " };
        Some(Trial::insert((first_line, column), typed, self.hover((first_line, column + 5), "i64 %bench")))
    }

    fn in_type(&self) -> Option<Trial> {
        let line = *pick(&self.module.structs, self.turn)?;
        let column = self.module.lines[line].find(" = type { ")? + " = type { ".len();
        Some(Trial::insert((line, column), "i77, ", self.hover((line, 1), "i77")))
    }

    fn fault(&self, typed: &str, source: &'static str) -> Option<Trial> {
        let line = self.instruction()?;
        Some(Trial::insert((line, 0), typed, Answer::Diagnostic { source, lines: line..=line }))
    }

    fn deleted_brace(&self) -> Option<Trial> {
        let line = self.function()?.last_line;
        let answer = Answer::Diagnostic { source: "ll-analyzer", lines: line - 1..=line };
        Some(Trial { at: (line, 0), removed: "}", inserted: String::new(), answer })
    }

    fn paste(&self) -> Option<Trial> {
        let line = self.function()?.first_line;
        let function = |n| format!("define i8 @bench.{n}(i8 %a) {{\n  %b = add i8 %a, 1\n  ret i8 %b\n}}\n");
        let text: String = (0..PASTED_FUNCTIONS).map(function).collect();
        Some(Trial::insert((line, 0), text, self.hover((line + 4 * PASTED_FUNCTIONS - 2, 10), "i8 %b")))
    }

    fn code_actions(&self) -> Option<Trial> {
        let line = self.instruction()?;
        let params = json!({ "range": range((line + 1, 30), (line + 1, 30)), "context": { "diagnostics": [] } });
        let answer = self.about("codeAction", params, "Change to `%bench.typed`");
        Some(Trial::insert((line, 0), "  %bench.typed = add i64 1, 2\n  %bench.use = add i64 %bench.typd, 3\n", answer))
    }

    fn type_definition(&self) -> Option<Trial> {
        let (line, definition) = (self.instruction()?, *pick(&self.module.structs, self.turn)?);
        let (ty, _) = self.module.lines[definition].split_once(" = type")?;
        let expected = starts_line(definition + usize::from(definition > line));
        let answer = self.at("typeDefinition", (line, 4), json!({}), expected);
        Some(Trial::insert((line, 0), format!("  %bench = freeze {ty} undef\n"), answer))
    }

    fn signature_help(&self) -> Option<Trial> {
        let (line, callee) = self.call()?;
        let at = (line + TYPED_LINES, self.module.name_column(line) + callee.name.len() + 1);
        let expected = format!("{:.40}", callee.bare_name());
        Some(Trial::insert((line, 0), TYPED, self.at("signatureHelp", at, json!({}), expected)))
    }

    fn selection_ranges(&self) -> Option<Trial> {
        self.after_typing(|line| {
            let params = json!({ "positions": [position((line, 4))] });
            Some(self.about("selectionRange", params, starts_line(self.module.function_at(line)?.first_line)))
        })
    }

    fn call_hierarchy(&self, is_incoming: bool) -> Option<Trial> {
        let (line, callee) = self.call()?;
        let (from, then) = match is_incoming {
            true => (callee.first_line, "callHierarchy/incomingCalls"),
            false => (self.module.function_at(line)?.first_line, "callHierarchy/outgoingCalls"),
        };
        let at = (if from > line { from + TYPED_LINES } else { from }, self.module.name_column(from) + 1);
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position(at) });
        let (method, expected) = ("textDocument/prepareCallHierarchy".to_owned(), starts_line(line + TYPED_LINES));
        Some(Trial::insert((line, 0), TYPED, Answer::Response { method, params, then: Some(then), expected }))
    }

    fn workspace_symbols(&self) -> Option<Trial> {
        let function = self.function()?;
        let answer = response("workspace/symbol", json!({ "query": function.bare_name() }), "\"location\"");
        self.after_typing(|_| Some(answer))
    }

    fn execute(&self, name: &str, mut argument: Value, expected: &str) -> Answer {
        argument["uri"] = self.uri.into();
        let params = json!({ "command": format!("ll-analyzer.{name}"), "arguments": [argument] });
        response("workspace/executeCommand", params, expected)
    }

    fn command(&self, name: &str, mut argument: Value, expected: &str) -> Option<Trial> {
        self.after_typing(|line| {
            argument["position"] = position((line, 4));
            Some(self.execute(name, argument, expected))
        })
    }

    fn assembly(&self) -> Option<Trial> {
        let name = self.module.function_at(self.instruction()?)?.bare_name();
        self.command("assembly", json!({}), &format!("\"function\":{}", json!(name)))
    }

    fn prepare_run(&self) -> Option<Trial> {
        self.module.functions.iter().find(|function| function.name == "@main")?;
        self.command("prepareRun", json!({}), "\"program\"")
    }

    fn compile(&self) -> Option<Trial> {
        self.after_typing(|_| Some(self.execute("compile", json!({ "output": self.scratch.join("a.o") }), "a.o")))
    }
}
