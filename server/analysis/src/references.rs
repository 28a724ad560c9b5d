//! The module-level names that an item refers to, and how. A comment or a string names nothing, but assembly does.

mod assembly;

use ll_syntax::{Element, Keyword, Kind, Name, Namespace, Node, Symbol, TextRange, TextSize, ast};

use crate::db::{Chunk, Db};
use crate::imports::{implicit_comdat, namespace_in_broken_text};
use crate::snapshot::{PlacedItem, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// It need not be defined.
    pub symbol: Symbol,
    pub range: TextRange,
    pub kind: ReferenceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    Use,
    /// The function that a call names.
    Callee,
    /// Part of what an alias stands for, or of an ifunc's resolver.
    Aliasee,
    /// The function of a `blockaddress`, which has this range.
    BlockAddress(TextRange),
    /// The function whose stack slots `llvm.localrecover` reads.
    Frame,
    /// In one of the long lists of debug info. The range is that of the field, with the comma before it.
    DebugList(DebugList, TextRange),
    /// A word of inline or module assembly. Only the assembler knows whether it means the global, so there is a
    /// reference to each global that it could mean. The range leaves out a prefix that the target adds, such as `_`.
    Assembly,
}

/// The fields through which one node of debug info leads to most of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugList {
    /// A compile unit's enums, types, globals, imports and macros.
    Unit,
    /// A type's members and template parameters.
    Type,
    /// A subprogram's variables and labels.
    Subprogram,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct References {
    /// In the order of the text, with those in text that did not parse.
    pub all: Vec<Reference>,
    /// Each counts the uses of a value in the whole module, so it depends on items that it does not name.
    pub use_list_orders: Vec<TextRange>,
}

impl Snapshot {
    /// Takes as long as parsing the item, and keeps nothing, unless the item is a function that spans chunks.
    pub fn references_of(&self, item: &PlacedItem) -> References {
        let later_chunks: Vec<_> = crate::queries::continuations(&self.db, item.site).collect();
        let Some(&second) = later_chunks.first() else {
            return References::of(self.parse_alone(item.range).root());
        };
        let first_part = TextRange::new(item.range.start(), self.start_of(second));
        let mut references = References::of(self.parse_alone(first_part).root());
        for chunk in later_chunks {
            references.append(continuation_references(&self.db, chunk), self.start_of(chunk));
        }
        references
    }

    /// The callees that an item names, by the same rule as [`Snapshot::calls_to`], which needs no parse.
    pub fn calls_in(&self, item: &PlacedItem) -> Vec<(Symbol, TextRange)> {
        let rest = TextRange::new(item.name.end(), item.range.end());
        let (text, mut calls, mut global) = (self.slice(rest), Vec::new(), None::<ll_syntax::Lexeme>);
        for token in ll_syntax::tokens(&text) {
            if let (Some(callee), Kind::LParen) = (global, token.kind) {
                calls.push((
                    Symbol::new(Namespace::Global, Name::from_token(callee.text(&text))),
                    callee.range() + rest.start(),
                ));
            }
            global = (token.kind == Kind::Global).then_some(token);
        }
        calls
    }

    /// The uses of a global as a callee. No other use has a `(` after it, so only a comment there needs a parse.
    pub fn calls_to(&self, callee: &Symbol) -> Vec<TextRange> {
        let is_call = |used: &TextRange| match self.text().bytes_at(used.end().into()).find(|byte| *byte > b' ') {
            Some(b';' | b'/') => self.item_at(used.start()).is_some_and(|item| {
                self.references_of(&item).all.iter().any(|it| it.range == *used && it.kind == ReferenceKind::Callee)
            }),
            next => next == Some(b'('),
        };
        self.references(callee).into_iter().filter(is_call).collect()
    }
}

/// Kept, so that a keystroke in a large function does not parse its other chunks.
#[salsa::tracked(returns(ref), lru = 1024)]
fn continuation_references(db: &dyn Db, chunk: Chunk) -> References {
    let tree = db.tree(chunk);
    let mut references = tree.root().nodes().next().map(References::of).unwrap_or_default();
    references.all.shrink_to_fit();
    references
}

impl References {
    /// Those below a node.
    pub fn of(node: Node) -> References {
        let mut references = References::default();
        references.collect(node, ReferenceKind::Use);
        references
    }

    fn push(&mut self, symbol: Symbol, range: TextRange, kind: ReferenceKind) {
        self.all.push(Reference { symbol, range, kind });
    }

    fn append(&mut self, other: &References, shift: TextSize) {
        for reference in &other.all {
            let kind = match reference.kind {
                ReferenceKind::BlockAddress(range) => ReferenceKind::BlockAddress(range + shift),
                ReferenceKind::DebugList(list, range) => ReferenceKind::DebugList(list, range + shift),
                kind => kind,
            };
            self.push(reference.symbol.clone(), reference.range + shift, kind);
        }
        self.use_list_orders.extend(other.use_list_orders.iter().map(|&range| range + shift));
    }

    /// `kind` is what the nodes further out have said of the names in this one.
    fn collect(&mut self, node: Node, kind: ReferenceKind) {
        let mut last_comma = None;
        for child in node.children() {
            match child {
                Element::Token(token) if token.kind() == Kind::Comma => last_comma = Some(token.range()),
                Element::Token(token) => {
                    let namespace = match node.kind() {
                        Kind::Error => namespace_in_broken_text(token),
                        _ => token.kind().namespace(),
                    };
                    if let Some(namespace) = namespace {
                        self.push(Symbol::new(namespace, token.name()), token.range(), kind);
                    }
                }
                Element::Node(child) => self.collect_child(node, child, last_comma, kind),
            }
        }
    }

    fn collect_child(&mut self, parent: Node, node: Node, comma: Option<TextRange>, outer: ReferenceKind) {
        let kind = match node.kind() {
            Kind::Definition => return,
            Kind::Attribute if let Some((token, name)) = implicit_comdat(parent, node) => {
                return self.push(Symbol::new(Namespace::Comdat, name), token.range(), outer);
            }
            Kind::InlineAsm => return self.collect_assembly(node, 1),
            Kind::Directive if node.has_keyword(Keyword::Module) => return self.collect_assembly(node, usize::MAX),
            Kind::UseListOrder => {
                self.use_list_orders.push(node.range());
                outer
            }
            Kind::BlockAddress => ReferenceKind::BlockAddress(node.range()),
            Kind::Field => match (debug_list(parent, node), comma) {
                (Some(list), Some(comma)) if outer == ReferenceKind::Use => {
                    ReferenceKind::DebugList(list, comma.cover(node.range()))
                }
                _ => outer,
            },
            Kind::Operand if is_alias(parent) => ReferenceKind::Aliasee,
            Kind::Operand if is_callee(parent, node) => ReferenceKind::Callee,
            Kind::ArgList if self.last_callee_is(parent, "llvm.localrecover") => ReferenceKind::Frame,
            _ => outer,
        };
        self.collect(node, kind);
    }

    /// Only so many of the node's strings are code: the second one of inline assembly has its constraints.
    fn collect_assembly(&mut self, node: Node, strings: usize) {
        for string in node.tokens().filter(|token| token.kind() == Kind::String).take(strings) {
            for (name, range) in assembly::possible_globals(string.text()) {
                let symbol = Symbol::new(Namespace::Global, Name::Text(name.into()));
                self.push(symbol, range + string.range().start(), ReferenceKind::Assembly);
            }
        }
    }

    fn last_callee_is(&self, call: Node, name: &str) -> bool {
        self.all.last().is_some_and(|last| {
            last.kind == ReferenceKind::Callee
                && call.range().contains_range(last.range)
                && last.symbol.name.text() == Some(name)
        })
    }
}

fn is_alias(node: Node) -> bool {
    ast::GlobalDef::cast(node).is_some_and(|it| matches!(it.keyword(), Some(Keyword::Alias | Keyword::Ifunc)))
}

/// Only a callee is a bare global directly before the arguments.
fn is_callee(instruction: Node, operand: Node) -> bool {
    if instruction.kind() != Kind::Instruction || operand.children().next().is_none_or(|it| it.kind() != Kind::Global) {
        return false;
    }
    instruction.node(Kind::ArgList).is_some_and(|arguments| operand.range().end() <= arguments.range().start())
}

fn debug_list(node: Node, field: Node) -> Option<DebugList> {
    let list = match field.token(Kind::FieldName)?.text() {
        "enums" | "retainedTypes" | "globals" | "imports" | "macros" => DebugList::Unit,
        "elements" | "templateParams" => DebugList::Type,
        "retainedNodes" => DebugList::Subprogram,
        _ => return None,
    };
    let node = ast::MetadataNode::cast(node)?;
    // The elements of an array or a vector are its bounds, which the verifier reads.
    let is_array = || node.fields().any(|(_, value)| value.token().is_some_and(|it| it.text() == "DW_TAG_array_type"));
    match (node.class()?.text(), list) {
        ("!DICompileUnit", DebugList::Unit) | ("!DISubprogram", DebugList::Subprogram) => Some(list),
        ("!DICompositeType", DebugList::Type) if !is_array() => Some(list),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, Options};

    /// Each reference of the text's items, whole and cut wherever the text can be.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        for chunk_size in [1, usize::MAX] {
            let document = Document::new(text, Options { chunk_size, ..Options::default() });
            let describe = |it: Reference| match it.kind {
                ReferenceKind::BlockAddress(range) => format!("{} in `{}`", it.symbol, &text[range]),
                ReferenceKind::DebugList(list, range) => format!("{} {list:?} `{}`", it.symbol, &text[range]),
                kind => format!("{} {kind:?}", it.symbol),
            };
            let items = document.items_where(|_| true);
            let found: Vec<_> = items.flat_map(|item| document.references_of(&item).all).map(describe).collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_function_names_things_in_several_ways() {
        check(
            "define void @f(%T %x) #0 comdat {\n  ; @comment\n  call void @g(ptr @h, ptr blockaddress(@k, %b))\n  \
             %y = call ptr @llvm.localrecover(ptr @parent, ptr null, i32 0), !a !7\n  cal @broken\n  ret void\n}",
            &[
                "%T Use",
                "#0 Use",
                "$f Use",
                "@g Callee",
                "@h Use",
                "@k in `blockaddress(@k, %b)`",
                "@llvm.localrecover Callee",
                "@parent Frame",
                "!7 Use",
                "@broken Use",
            ],
        );
    }

    #[test]
    fn a_string_names_nothing() {
        check("@s = constant [2 x i8] c\"@g\"\n@a = alias i8, ptr @s\n!0 = !{!\"@g\"}", &["@s Aliasee"]);
    }

    #[test]
    fn debug_info_has_long_lists() {
        check(
            "!0 = !DICompileUnit(file: !1, globals: !2)\n!3 = !DICompositeType(tag: DW_TAG_array_type, elements: !4)",
            &["!1 Use", "!2 Unit `, globals: !2`", "!4 Use"],
        );
    }

    #[test]
    fn assembly_names_globals() {
        let text = "module asm \"\\09jmp\\09helper\"\ndefine void @f() {\n  call void asm \"b other\", \"r\"()\n}";
        let document = Document::new(text, Options::default());
        let all: Vec<_> = document.items_where(|_| true).flat_map(|item| document.references_of(&item).all).collect();
        assert!(all.iter().all(|it| it.kind == ReferenceKind::Assembly));
        let mut words: Vec<_> = all.iter().map(|it| &text[it.range]).collect();
        words.dedup();
        assert_eq!(words, ["jmp", "helper", "b", "other"]);
    }
}
