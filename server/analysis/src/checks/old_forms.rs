//! Forms that LLVM 3.4 to 11 printed, and that have one spelling today.

use ll_syntax::{Attribute, Class, Keyword, Kind, Node, Opcode, TextRange, Word, ast};

use super::{Checker, NodeContext, SpannedText};
use crate::body::{Instruction, SourceMap};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::ty::Type;

const RENAMED_WORDS: &[(&str, &str)] = &[
    ("linker_private", "private"),
    ("linker_private_weak", "private"),
    ("linkonce_odr_auto_hide", "linkonce_odr"),
    ("x86_64_win64cc", "win64cc"),
    ("singlethread", "syncscope(\"singlethread\")"),
];

fn obsolete(range: TextRange, message: impl Into<String>, last_version: &str) -> Diagnostic {
    Diagnostic::new(Code::ObsoleteSyntax, range, message)
        .note(format!("this is the syntax of LLVM {last_version} and earlier"))
}

fn safe(title: &str, edits: impl IntoIterator<Item = Edit>) -> Fix {
    Fix::new(title, edits).keeping_meaning(true)
}

pub(super) fn renamed_word(word: SpannedText) -> Option<Diagnostic> {
    let (_, new) = RENAMED_WORDS.iter().find(|(old, _)| *old == word.text)?;
    let fix = Fix::change_to(word.range, new).keeping_meaning(true);
    Some(Diagnostic::new(Code::ObsoleteSyntax, word.range, format!("`{}` is now `{new}`", word.text)).fix(fix))
}

/// `!0 = metadata !{metadata !"a"}`
pub(super) fn typed_node(checker: &mut Checker, item: Node) {
    let is_type = |token: &ll_syntax::Token| token.text() == Keyword::Metadata.text();
    let Some(first) = item.tokens().take(2).find(is_type) else { return };
    let mut edits = Vec::new();
    item.for_each_token(|token| edits.extend(is_type(&token).then(|| Edit::Delete(token.range()))));
    checker.report(obsolete(first.range(), "metadata has no type", "3.5").fix(safe("Remove `metadata`", edits)));
}

/// `@a = alias weak i8* @g`
pub(super) fn alias(checker: &mut Checker, item: Node) {
    let alias = ast::GlobalDef(item);
    let (Some(Keyword::Alias), Some(keyword), Some(aliasee)) = (alias.keyword(), item.token(Kind::Word), alias.value())
    else {
        return;
    };
    if let Some(linkage) = item.attributes().find(|it| it.range().start() > keyword.range().start())
        && let (Some(Class::Linkage), Some(equals)) = (linkage.word().class(), item.token(Kind::Eq))
    {
        let edits = [Edit::insert(equals.range().end(), format!(" {}", *linkage)), Edit::Delete(linkage.range())];
        return checker
            .report(obsolete(linkage.range(), "the linkage comes before `alias`", "3.5").fix(safe("Move it", edits)));
    }
    if item.token(Kind::Comma).is_none_or(|comma| comma.range().start() > aliasee.range().start()) {
        checker.report(obsolete(keyword.range(), "`alias` needs the type of what it stands for, and a comma", "3.7"));
    }
}

pub(super) fn attribute(checker: &mut Checker, node: Node, context: NodeContext) {
    // The others have arguments in brackets, or a number.
    let Some(last) = node.last_child().filter(|last| !matches!(last.kind(), Kind::RParen | Kind::Int)) else { return };
    let (range, is_bare) = (node.range(), last.range() == node.range());
    let diagnostic = match ast::Attribute(node).word() {
        _ if context.parent.is_broken() => return,
        Word::Attribute(typed @ (Attribute::Byval | Attribute::Sret | Attribute::Inalloca)) if is_bare => {
            obsolete(range, format!("`{typed}` needs a type, as in `{typed}(i32)`"), "11")
        }
        Word::Keyword(Keyword::Comdat) if !is_bare && last.kind() == Kind::Comdat => {
            let fix = Fix::change_to(range, format!("comdat({last})")).keeping_meaning(true);
            obsolete(range, "the name of a comdat goes in brackets", "3.5").fix(fix)
        }
        Word::Keyword(Keyword::Personality) if context.parent.kind() == Kind::Instruction => {
            obsolete(range, "the personality belongs to the function, not to its `landingpad`", "3.6")
        }
        _ => return,
    };
    checker.report(diagnostic);
}

pub(super) fn atomic(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let orderings = || instruction.flags.iter().filter(|flag| flag.word.class() == Some(Class::Ordering));
    if let Some(scope) = orderings().find(|flag| flag.word == Word::Keyword(Keyword::Singlethread)) {
        return checker.diagnostics.extend(renamed_word(SpannedText { text: &scope.text, range: source[scope.span] }));
    }
    let (Opcode::CmpXchg, Some(ordering), [_, expected, _]) =
        (instruction.opcode, orderings().next(), &instruction.operands[..])
    else {
        return;
    };
    if instruction.flags.last() != Some(ordering) {
        return;
    }
    // It gave the old value alone, and a failure had the strongest ordering that a read can have.
    let on_failure = match ordering.word.keyword() {
        Some(Keyword::Release) => "monotonic",
        Some(Keyword::AcqRel) => "acquire",
        _ => &ordering.text,
    };
    let (whole, opcode) = (source[instruction.span], source[instruction.opcode_span]);
    let (pair, name) = match &instruction.name {
        Some((name, _)) => (format!("%\"{}.pair\"", name.to_string().trim_matches('"')), format!("%{name} = ")),
        None => return checker.report(obsolete(opcode, "`cmpxchg` needs a second ordering, for a failure", "3.4")),
    };
    let edits = [
        Edit::Replace(TextRange::new(whole.start(), opcode.start()), format!("{pair} = ")),
        Edit::insert(source[ordering.span].end(), format!(" {on_failure}")),
        Edit::LineAfter(whole, format!("{name}extractvalue {{ {}, {} }} {pair}, 0", expected.ty, Type::BOOL)),
    ];
    // With `ptr`, the text is of today and means the pair.
    let is_old = matches!(instruction.operands[0].ty, Type::Pointer { pointee: Some(_), .. });
    let fix = if is_old {
        safe("Add the ordering, and extract the old value", edits)
    } else {
        Fix::new(format!("Add `{on_failure}`"), [edits[1].clone()])
    };
    checker.report(obsolete(opcode, "`cmpxchg` needs a second ordering, for a failure", "3.4").fix(fix));
}

/// The fields of debug info that have only been renamed or made explicit.
pub(super) fn debug_fields(checker: &mut Checker, node: Node, context: NodeContext) {
    let node = ast::MetadataNode(node);
    let field = |wanted: &str| node.fields().map(|(name, _)| name).find(|name| name.text() == wanted);
    match (node.class().map_or("", |class| class.text()), node.last_child()) {
        _ if context.parent.is_broken() => {}
        // Without a `unit`, it is older still, and cannot be upgraded.
        ("!DISubprogram", _) if let Some(name) = field("variables").filter(|_| field("unit").is_some()) => {
            let fix = Fix::change_to(name.range(), "retainedNodes").keeping_meaning(true);
            checker.report(obsolete(name.range(), "`variables` is now `retainedNodes`", "6").fix(fix));
        }
        ("!DIGlobalVariableExpression", Some(closing)) if field("var").is_some() && field("expr").is_none() => {
            let fix = safe(
                "Add an empty `expr`",
                [Edit::insert(closing.range().start(), ", expr: !DIExpression()".to_owned())],
            );
            checker.report(obsolete(node.range(), "`!DIGlobalVariableExpression` needs an `expr`", "5").fix(fix));
        }
        _ => {}
    }
}
