//! What a name stands for: its type, and the text that defines it.

mod location;
mod memory;

use std::borrow::Cow;

use ll_analysis::{Function, GlobalKind, Local, LocalKind, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Namespace, Opcode, Symbol, TextRange, TextSize};

use crate::cursor::{Referent, referent_at};

const MAX_BYTES: u32 = 1200;
const MAX_LINES: usize = 12;
const MAX_DEFINITIONS: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    /// The most useful first.
    pub paragraphs: Vec<Paragraph>,
}

/// Text from the file is only ever `Code`, so it cannot become markup.
#[derive(Debug, PartialEq, Eq)]
pub enum Paragraph {
    Code(String),
    Prose(Cow<'static, str>),
}

pub fn hover(snapshot: &Snapshot, offset: TextSize) -> Option<Hover> {
    let Some((range, referent)) = referent_at(snapshot, offset) else { return memory::hover(snapshot, offset) };
    let paragraphs = match referent {
        Referent::Local { function, key } => {
            snapshot.with_function(&function, |it| Some(local(snapshot, it, key.find(it)?)))??
        }
        Referent::Symbol(symbol) => self::symbol(snapshot, &symbol),
    };
    (!paragraphs.is_empty()).then_some(Hover { range, paragraphs })
}

fn local(snapshot: &Snapshot, function: &Function, local: &Local) -> Vec<Paragraph> {
    let placed = &function.statements[local.statement];
    let mut ty = function.type_of(local);
    // An `alloca` does not spell its result's type, so in IR with typed pointers only its uses do.
    if placed.opcode() == Some(Opcode::Alloca) {
        let mut written = function.uses().filter(|(_, used)| used.name == local.name).map(|(_, used)| &used.ty);
        ty = written.find(|written| written.is_pointer() && written.agrees_with(ty)).unwrap_or(ty);
    }
    let typed_name =
        if *ty == Type::Unknown { format!("%{}", local.name) } else { format!("{} %{}", bounded(ty), local.name) };
    let kind = match (local.kind, local.is_implicit) {
        (LocalKind::Param, false) => "Parameter",
        (LocalKind::Param, true) => "Unnamed parameter",
        (LocalKind::Block, false) if local.block == 0 => "Entry block",
        (LocalKind::Block, true) if local.block == 0 => "Entry block, without a label",
        (LocalKind::Block, false) => "Block",
        (LocalKind::Block, true) => "Block without a label, after a terminator",
        (LocalKind::Result, false) => "Result of",
        (LocalKind::Result, true) => "Unnamed result of",
    };
    let definition = match local.kind {
        LocalKind::Block => {
            let last = &function.statements[function.blocks[local.block].statements.end - 1];
            placed.range().cover(last.range())
        }
        _ => placed.range(),
    };
    let definition = source(snapshot, definition);
    let adds_something =
        definition != typed_name && !(local.kind == LocalKind::Param && typed_name.starts_with(&definition));
    let mut paragraphs = vec![Paragraph::Code(typed_name), Paragraph::Prose(kind.into())];
    paragraphs.extend(adds_something.then_some(Paragraph::Code(definition)));
    paragraphs
}

fn symbol(snapshot: &Snapshot, symbol: &Symbol) -> Vec<Paragraph> {
    let mut paragraphs: Vec<_> =
        snapshot.definitions(symbol).take(MAX_DEFINITIONS).flat_map(|it| item(snapshot, &it)).collect();
    if paragraphs.is_empty() && symbol.is_intrinsic() {
        paragraphs =
            vec![Paragraph::Code(symbol.to_string()), Paragraph::Prose("Intrinsic without a declaration".into())];
    } else if paragraphs.is_empty() && symbol.namespace == Namespace::AttributeGroup {
        paragraphs = vec![Paragraph::Prose("This attribute group is not defined, so it is empty".into())];
    }
    paragraphs
}

fn item(snapshot: &Snapshot, item: &PlacedItem) -> Vec<Paragraph> {
    let Some(global) = snapshot.signature(item).and_then(|signature| signature.global()) else {
        let is_small_node = item.kind == ItemKind::Metadata && item.range.len() <= MAX_BYTES.into();
        let position = is_small_node.then(|| location::source_position(snapshot, item)).flatten();
        return position.into_iter().chain([source(snapshot, item.range)]).map(Paragraph::Code).collect();
    };
    let range = if item.kind == ItemKind::Define {
        TextRange::at(item.range.start(), global.header_length)
    } else {
        item.range
    };
    let kind = match (global.kind, global.is_declaration) {
        (GlobalKind::Function, false) => "Function of the type",
        (GlobalKind::Function, true) => "Function, defined elsewhere, of the type",
        (GlobalKind::Variable, false) => "Address of a global variable of the type",
        (GlobalKind::Variable, true) => "Address of a global variable, defined elsewhere, of the type",
        (GlobalKind::Constant, false) => "Address of a constant of the type",
        (GlobalKind::Constant, true) => "Address of a constant, defined elsewhere, of the type",
        (GlobalKind::Alias, _) => "Alias of the type",
        (GlobalKind::IFunc, _) => "Indirect function of the type",
    };
    let mut paragraphs = vec![Paragraph::Code(source(snapshot, range))];
    if global.value_type != Type::Unknown {
        paragraphs.extend([Paragraph::Prose(kind.into()), Paragraph::Code(bounded(&global.value_type))]);
    }
    paragraphs
}

fn bounded(ty: &Type) -> String {
    ty.shortened(MAX_BYTES as usize)
}

/// The start of some source text, with plain line ends.
fn source(snapshot: &Snapshot, range: TextRange) -> String {
    let rope = snapshot.text();
    let limit = usize::from(range.start() + range.len().min(MAX_BYTES.into()));
    let shown = snapshot.slice(ll_syntax::span(range.start().into(), rope.char_to_byte(rope.byte_to_char(limit))));
    let mut lines = shown.lines();
    // A label's line has its comment far to the right.
    let tidy = |line: &str| {
        line.split_once("   ; ").map_or(line.to_owned(), |(code, rest)| format!("{} ; {rest}", code.trim_end()))
    };
    let text = lines.by_ref().take(MAX_LINES).map(tidy).collect::<Vec<_>>().join("\n");
    if lines.next().is_some() || range.len() > MAX_BYTES.into() { text + " …" } else { text }
}

#[cfg(test)]
mod tests {
    use super::Paragraph;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        for fixture in fixtures(text) {
            let paragraphs = super::hover(&fixture.document, fixture.cursor).map_or(Vec::new(), |it| it.paragraphs);
            let texts = paragraphs.iter().map(|paragraph| match paragraph {
                Paragraph::Code(code) => code.as_str(),
                Paragraph::Prose(prose) => prose,
            });
            assert_eq!(texts.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn values_show_their_type_and_definition() {
        check(
            "%S = type { i8, <2 x i1> }\ndefine void @f(%S %s) {\n  %e = extractvalue %S %s, 1\n  store <2 x i1> %¦e, ptr null\n}",
            &["<2 x i1> %e", "Result of", "%e = extractvalue %S %s, 1"],
        );
        check("define void @f(i8 signext %¦a) {\n}", &["i8 %a", "Parameter", "i8 signext %a"]);
        check("define void @f(i8) {\n  ic¦mp eq i8 %0, 0\n}", &["i1 %2", "Unnamed result of", "icmp eq i8 %0, 0"]);
        check("define void @f() {\n  re¦t void\n}", &[]);
    }

    #[test]
    fn typed_pointers_stay_typed() {
        let function = |body| format!("define void @f({{i8, [2 x i32]}}* %p)\n{{\n{body}\n}}");
        let address = "%\".1\" = getelementptr {i8, [2 x i32]}, {i8, [2 x i32]}* %p, i32 0, i32 1";
        check(&function(format!("¦{address}")), &["[2 x i32]* %.1", "Result of", address]);
        check(&function("%¦a = alloca i8\nstore i8 0, i8* %a".into()), &["i8* %a", "Result of", "%a = alloca i8"]);
    }

    #[test]
    fn functions_show_their_signature_and_not_their_body() {
        check(
            "define internal i32 @¦f(ptr noundef %p, ...) #0 {\n  ret i32 0\n}",
            &["define internal i32 @f(ptr noundef %p, ...) #0", "Function of the type", "i32 (ptr, ...)"],
        );
    }

    #[test]
    fn other_names_show_their_text() {
        check("!a = !{!¦0}\n!0 = !DILocation(line: 7, scope: !0) ; no", &["!0 = !DILocation(line: 7, scope: !0)"]);
        check("declare void @f() #¦0\nattributes #0 = { cold }", &["attributes #0 = { cold }"]);
    }

    #[test]
    fn a_location_shows_its_source_position() {
        let node = "!0 = !DILocation(line: 7, column: 2, scope: !1)";
        let scopes = "!1 = !DILexicalBlock(scope: !2)\n!2 = !DISubprogram(file: !3)\n!3 = !DIFile(filename: \"a.c\")";
        check(&format!("¦{node}\n{scopes}"), &["a.c:7:2", node]);
    }

    #[test]
    fn memory_effects_are_put_in_words() {
        check("declare void @f() mem¦ory(none)", &["Does not touch any memory."]);
        check(
            "declare void @f() memory(read, arg¦mem: write)",
            &["Only writes memory that its pointer arguments lead to. Only reads any other memory."],
        );
    }

    #[test]
    fn huge_constants_are_cut() {
        let text = format!("@¦s = constant [9000 x i8] c\"x{}\"", "é".repeat(4500));
        for fixture in fixtures(&text) {
            let paragraphs = super::hover(&fixture.document, fixture.cursor).unwrap().paragraphs;
            assert!(matches!(&paragraphs[0], Paragraph::Code(code) if code.len() < 1300 && code.ends_with("é …")));
        }
    }
}
