//! The parameters of the call, or the operands of the instruction, that is being typed.

use std::ops::Range;

use ll_analysis::{Snapshot, Type};
use ll_syntax::{Kind, Lexeme, Name, Namespace, Opcode, Shape, Symbol, TextRange, TextSize, Word, ast};

use super::forms::{forms, plain};
use super::place::{FUNCTION, statement_before};
use crate::text::shortened;

const MAX_STATEMENT: u32 = 1 << 20;
const MAX_PARAM: usize = 120;

#[derive(Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// Byte ranges in the label.
    pub params: Vec<Range<usize>>,
    /// The index of the parameter at the cursor. It may be past the last.
    pub active: usize,
    pub explanation: Option<&'static str>,
}

pub fn signature_help(snapshot: &Snapshot, offset: TextSize) -> Option<SignatureHelp> {
    let item =
        snapshot.item_before(offset.checked_sub(1.into())?).filter(|it| it.kind == ll_syntax::ItemKind::Define)?;
    let range = TextRange::new(statement_before(snapshot, &item, offset), offset);
    if range.start() <= item.range.start() || range.len() > MAX_STATEMENT.into() {
        return None;
    }
    let text = snapshot.slice(range);
    let tokens: Vec<_> = ll_syntax::tokens(&text).collect();
    let first =
        tokens.iter().take(4).position(|it| it.kind == Kind::Word && Word::of(it.text(&text)).opcode().is_some())?;
    let (opcode, operands) = (Word::of(tokens[first].text(&text)).opcode()?, &tokens[first + 1..]);
    let rest = &text[tokens.last()?.end as usize..];
    let (separators, is_open) = separators(&text, operands);
    if rest.contains(';') || (rest.contains(['\n', '\r']) && !is_open) || (operands.is_empty() && rest.is_empty()) {
        return None;
    }
    if opcode.shape() == Shape::Call
        && let Some(help) = call(snapshot, &text)
    {
        return Some(help);
    }
    let is_second = match opcode {
        Opcode::Br => operands.first().is_some_and(|it| it.text(&text) != "label"),
        _ => opcode == Opcode::Alloca,
    };
    let label = format!("{opcode} {}", plain(forms(opcode)[usize::from(is_second)]));
    let own: Vec<_> = ll_syntax::tokens(&label).skip(1).collect();
    let cuts = self::separators(&label, &own).0;
    let starts = std::iter::once(opcode.text().len() + 1).chain(cuts.iter().map(|it| it.end as usize + 1));
    let ends = cuts.iter().map(|it| label[..it.start as usize].trim_end().len()).chain([label.len()]);
    let params: Vec<_> = starts.zip(ends).map(|(start, end)| start..end).filter(|it| !it.is_empty()).collect();
    // The last operand of these may be repeated.
    let repeats = matches!(opcode.shape(), Shape::Phi | Shape::GetElementPtr | Shape::Indexed(_));
    let active = if repeats { separators.len().min(params.len().checked_sub(1)?) } else { separators.len() };
    Some(SignatureHelp { params, label, active, explanation: Some(opcode.explanation()) })
        .filter(|it| !it.params.is_empty())
}

/// The commas and the `to` that are in no brackets, and whether a bracket is still open.
fn separators(text: &str, tokens: &[Lexeme]) -> (Vec<Lexeme>, bool) {
    let (mut found, mut depth) = (Vec::new(), 0);
    for &token in tokens {
        match token.kind {
            Kind::LParen | Kind::LBracket | Kind::LBrace | Kind::LAngle => depth += 1,
            Kind::RParen | Kind::RBracket | Kind::RBrace | Kind::RAngle => depth -= 1,
            _ if depth == 0 && matches!(token.text(text), "," | "to") => found.push(token),
            _ => {}
        }
    }
    (found, depth > 0)
}

/// For a statement that ends inside its arguments.
fn call(snapshot: &Snapshot, statement: &str) -> Option<SignatureHelp> {
    let text = format!("{FUNCTION}{statement}");
    let tree = ll_syntax::parse(&text);
    let call = ast::Operation::cast(ast::Function::cast(tree.root().nodes().next()?)?.statements().next()?)?;
    let arguments = call.arguments().filter(|list| list.token(Kind::RParen).is_none())?;
    let after_parenthesis = &text[usize::from(arguments.range().start()) + 1..];
    let tokens: Vec<_> = ll_syntax::tokens(after_parenthesis).collect();
    let active = separators(after_parenthesis, &tokens).0.len();

    let callee = call.operands().next()?.value()?.to_string();
    let symbol = Symbol::new(Namespace::Global, Name::from_token(&callee));
    let definition = if callee.starts_with('@') { snapshot.definition(&symbol) } else { None };
    let header = definition.and_then(|item| {
        let global = snapshot.global(&item).filter(|it| matches!(it.value_type, Type::Function(_)))?;
        Some(ll_syntax::parse(&snapshot.slice(TextRange::at(item.range.start(), global.header_length))))
    });
    // A pointer, an alias or inline assembly has only the type that the call states.
    let declared = header.as_ref().and_then(|tree| tree.root().nodes().next()?.node(Kind::Header));
    let (result, list) = match declared {
        Some(header) => (header.ty()?.0, header.node(Kind::ParamList)?),
        None => {
            call.ty()?.0.node().filter(|ty| ty.kind() == Kind::FunctionType).and_then(|ty| Some((ty.ty()?.0, ty)))?
        }
    };
    let inside = list.children().skip_while(|it| it.kind() != Kind::LParen);
    let written =
        inside.filter(|it| !it.kind().is_trivia() && !matches!(it.kind(), Kind::LParen | Kind::Comma | Kind::RParen));
    let (mut label, mut params) =
        (format!("{} {}(", shortened(result, MAX_PARAM), shortened(callee, MAX_PARAM)), Vec::new());
    for param in written.map(|it| shortened(it, MAX_PARAM)) {
        label += if params.is_empty() { "" } else { ", " };
        params.push(label.len()..label.len() + param.len());
        label += &param;
    }
    let active = if label.ends_with("...") { active.min(params.len() - 1) } else { active };
    Some(SignatureHelp { label: label + ")", params, active, explanation: None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    /// The active parameter stands between `«` and `»`.
    #[track_caller]
    fn check(statement: &str, expected: Option<&str>) {
        let text = format!(
            "declare i32 @print(ptr noundef %format, ...)\ndefine void @f({{ i8, i8 }} %a, i1 %b) {{\n  {statement}\n  ret void\n}}"
        );
        for fixture in fixtures(&text) {
            let shown = signature_help(&fixture.document, fixture.cursor).map(|help| {
                let Range { start, end } = help.params[help.active];
                format!("{}«{}»{}", &help.label[..start], &help.label[start..end], &help.label[end..])
            });
            assert_eq!(shown.as_deref(), expected);
        }
    }

    #[test]
    fn a_call_shows_its_callees_parameters() {
        check("call void @f(¦", Some("void @f(«{ i8, i8 } %a», i1 %b)"));
        check("call void @f({ i8, i8 } { i8 1, ¦i8 2 }, i1 0)", Some("void @f(«{ i8, i8 } %a», i1 %b)"));
        check("call void @f({ i8, i8 } %a,\n ¦)", Some("void @f({ i8, i8 } %a, «i1 %b»)"));
        check("%n = call i32 (ptr, ...) @print(ptr null, i8 1, ¦", Some("i32 @print(ptr noundef %format, «...»)"));
        check("call void (i8, i16) %p(i8 1, ¦", Some("void %p(i8, «i16»)"));
    }

    #[test]
    fn an_instruction_shows_its_operands() {
        check("store ¦", Some("store «i32 %value», ptr %address"));
        check("store { i8, i8 } %a, ¦", Some("store i32 %value, «ptr %address»"));
        check("%x = zext i1 %b to ¦", Some("zext i32 %value to «i64»"));
        check("br i1 %b, ¦", Some("br i1 %condition, «label %then», label %else"));
        check("%x = getelementptr i8, ptr null, i8 0, ¦", Some("getelementptr i8, ptr %base, «i64 %index»"));
        check("store i8 0, ptr null\n¦", None);
        check("store i8 0, ; a, ¦", None);
    }
}
