//! What the client says it can do. As LSP has it, a client that is silent on something cannot do it.
//!
//! This reads the client's JSON, since the library's types reject all of it for one value from a newer protocol.

use ll_ide::Unit;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{CompletionItemKind, SymbolKind};

use super::legend::Legend;
use super::markup::Format;

#[derive(Clone, Copy)]
pub struct Abilities {
    pub unit: Unit,
    pub hover_format: Format,
    pub completion_format: Format,
    pub signature_format: Format,
    pub snippets: bool,
    pub completion_kinds: Kinds,
    pub label_offsets: bool,
    pub definition_links: bool,
    pub implementation_links: bool,
    pub nested_symbols: bool,
    pub outline_kinds: Kinds,
    pub workspace_symbol_kinds: Kinds,
    pub related_information: bool,
    pub unnecessary_tag: bool,
    pub code_links: bool,
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub resolves_actions: bool,
    pub prepares_renames: bool,
    pub applies_edits: bool,
    pub versioned_edits: bool,
    pub max_folds: usize,
    pub comment_folds: bool,
    pub region_folds: bool,
    pub legend: Legend,
    pub configuration: bool,
    pub registers_for_configuration: bool,
    pub progress: bool,
    pub refreshes_hints: bool,
    pub status: bool,
    pub runs_programs: bool,
}

impl Abilities {
    pub fn of(client: &Value) -> Abilities {
        let (text, workspace) = (&client["textDocument"], &client["workspace"]);
        let (completion, action) = (&text["completion"], &text["codeAction"]);
        let (signature, diagnostics) = (&text["signatureHelp"]["signatureInformation"], &text["publishDiagnostics"]);
        let tokens = &text["semanticTokens"];
        let fold_kinds = &text["foldingRange"]["foldingRangeKind"]["valueSet"];
        Abilities {
            unit: if lists(&client["general"]["positionEncodings"], "utf-8") { Unit::Utf8 } else { Unit::Utf16 },
            hover_format: preferred_format(&text["hover"]["contentFormat"]),
            completion_format: preferred_format(&completion["completionItem"]["documentationFormat"]),
            signature_format: preferred_format(&signature["documentationFormat"]),
            snippets: completion["completionItem"]["snippetSupport"] == true,
            completion_kinds: Kinds::of(&completion["completionItemKind"]),
            label_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
            definition_links: text["definition"]["linkSupport"] == true,
            implementation_links: text["implementation"]["linkSupport"] == true,
            nested_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            outline_kinds: Kinds::of(&text["documentSymbol"]["symbolKind"]),
            workspace_symbol_kinds: Kinds::of(&workspace["symbol"]["symbolKind"]),
            related_information: diagnostics["relatedInformation"] == true,
            code_links: diagnostics["codeDescriptionSupport"] == true,
            unnecessary_tag: lists(&diagnostics["tagSupport"]["valueSet"], 1),
            action_literals: action["codeActionLiteralSupport"].is_object(),
            preferred_actions: action["isPreferredSupport"] == true,
            // An action is found again by its data.
            resolves_actions: action["dataSupport"] == true && lists(&action["resolveSupport"]["properties"], "edit"),
            prepares_renames: text["rename"]["prepareSupport"] == true,
            applies_edits: workspace["applyEdit"] == true,
            versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            max_folds: text["foldingRange"]["rangeLimit"].as_u64().map_or(usize::MAX, |limit| limit as usize),
            // These kinds are as old as folding, and the list is newer.
            comment_folds: fold_kinds.is_null() || lists(fold_kinds, "comment"),
            region_folds: fold_kinds.is_null() || lists(fold_kinds, "region"),
            // A client that names no type leaves the choice to the server.
            legend: Legend::new(|list, name| tokens["tokenTypes"][0].is_null() || lists(&tokens[list], name)),
            configuration: workspace["configuration"] == true,
            registers_for_configuration: workspace["didChangeConfiguration"]["dynamicRegistration"] == true,
            progress: client["window"]["workDoneProgress"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            status: client["experimental"]["statusNotification"] == true,
            runs_programs: client["experimental"]["runInTerminal"] == true,
        }
    }
}

fn lists(list: &Value, wanted: impl Into<Value>) -> bool {
    list.as_array().is_some_and(|list| list.contains(&wanted.into()))
}

/// The list is in the order of the client's preference.
fn preferred_format(formats: &Value) -> Format {
    for format in formats.as_array().into_iter().flatten() {
        match format.as_str() {
            Some("markdown") => return Format::Markdown,
            Some("plaintext") => return Format::PlainText,
            _ => {}
        }
    }
    Format::PlainText
}

/// The kinds of symbol, or of completion, that a client knows. Bit `n` stands for the kind with the number `n`.
#[derive(Clone, Copy)]
pub struct Kinds(u64);

impl Kinds {
    /// The first version of the protocol has 18 of each.
    const ORIGINAL: Kinds = Kinds((1 << 19) - 2);

    fn of(capability: &Value) -> Kinds {
        let Some(listed) = capability["valueSet"].as_array() else { return Kinds::ORIGINAL };
        let mut bits = 0;
        for number in listed.iter().filter_map(Value::as_u64).filter(|&number| number < 64) {
            bits |= 1 << number;
        }
        Kinds(bits)
    }

    /// The library shows a kind's number only as JSON.
    fn has(self, kind: Value) -> bool {
        kind.as_u64().is_some_and(|number| self.0 & (1 << number) != 0)
    }

    /// The kind, or the nearest of the original ones.
    pub fn symbol(self, kind: SymbolKind) -> SymbolKind {
        match kind {
            _ if self.has(json!(kind)) => kind,
            SymbolKind::STRUCT => SymbolKind::CLASS,
            SymbolKind::KEY => SymbolKind::FIELD,
            SymbolKind::OBJECT => SymbolKind::CONSTANT,
            _ => kind,
        }
    }

    /// The kind, or the nearest of the original ones.
    pub fn completion(self, kind: CompletionItemKind) -> CompletionItemKind {
        match kind {
            _ if self.has(json!(kind)) => kind,
            CompletionItemKind::STRUCT => CompletionItemKind::CLASS,
            CompletionItemKind::OPERATOR => CompletionItemKind::KEYWORD,
            CompletionItemKind::CONSTANT => CompletionItemKind::VALUE,
            CompletionItemKind::ENUM_MEMBER => CompletionItemKind::ENUM,
            _ => kind,
        }
    }
}
