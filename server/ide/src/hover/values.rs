//! Parameters and results.

use ll_analysis::{Function, Local, LocalKind, Operand, Role, Snapshot, Type, count};
use ll_syntax::{Opcode, TextRange};

use super::source_types::type_name;
use super::{MAX_BYTES, Paragraph, list, source};
use crate::text::code;

const MAX_INCOMING: usize = 12;

pub(super) fn describe(snapshot: &Snapshot, function: &Function, local: &Local) -> Vec<Paragraph> {
    let placed = &function.statements[local.statement];
    let uses = || function.uses().map(|(_, used)| used).filter(|used| used.name == local.name);
    let mut ty = function.type_of(local);
    // An `alloca` does not spell its result's type, so in IR with typed pointers only its uses do.
    if placed.opcode() == Some(Opcode::Alloca) {
        ty = uses().map(|used| &used.ty).find(|written| written.is_pointer() && written.agrees_with(ty)).unwrap_or(ty);
    }
    let name = format!("%{}", local.name);
    let typed_name = if *ty == Type::Unknown { name } else { format!("{} {name}", ty.shortened(MAX_BYTES as usize)) };

    let kind = match placed.opcode() {
        _ if local.kind == LocalKind::Param => format!("Parameter at index {}", local.statement),
        Some(opcode) => format!("Result of `{opcode}`"),
        None => "Result".to_owned(),
    };
    let mut summary =
        format!("{kind}, with {}.", count(uses().filter(|used| used.role != Role::Mention).count(), "use"));
    if let Some(variable) = snapshot.source_variables(function, |name| *name == local.name).get(&local.name) {
        let (name, ty) = (variable.node.name.as_deref().unwrap_or_default(), variable.node.ty());
        let relation = if variable.is_address { "The address of the source variable" } else { "The source variable" };
        let ty = ty.map_or(String::new(), |ty| format!(", of the type {}", code(type_name(snapshot, Some(ty)))));
        summary += &format!(" {relation} {}{ty}.", code(name));
    }

    let definition = match placed.opcode() {
        Some(Opcode::Phi) => incoming_values(snapshot, placed.range()),
        _ => {
            let text = source(snapshot, placed.range());
            if typed_name.starts_with(&text) { None } else { Some(Paragraph::Code(text)) }
        }
    };
    [Paragraph::Code(typed_name), Paragraph::Prose(summary)].into_iter().chain(definition).collect()
}

fn incoming_values(snapshot: &Snapshot, phi: TextRange) -> Option<Paragraph> {
    let (phi, source) = snapshot.instruction_at(phi.start())?;
    let written = |operand: &Operand| code(crate::text::start_of(snapshot, source[operand.value_span], MAX_BYTES));
    let (entries, _) = phi.operands.as_chunks();
    let more = (entries.len() > MAX_INCOMING).then(|| format!("and {} more", entries.len() - MAX_INCOMING));
    let shown = entries.iter().take(MAX_INCOMING);
    list(shown.map(|[value, block]| format!("from {}: {}", written(block), written(value))).chain(more))
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    #[test]
    fn values_show_their_type_uses_and_definition() {
        check(
            "%S = type { i8, <2 x i1> }\ndefine void @f(%S %s) {\n  %e = extractvalue %S %s, 1\n  store <2 x i1> %¦e, ptr null\n}",
            &["<2 x i1> %e", "Result of `extractvalue`, with 1 use.", "%e = extractvalue %S %s, 1"],
        );
        check(
            "define void @f(i1, i8 signext %¦a) {\n}",
            &["i8 %a", "Parameter at index 1, with 0 uses.", "i8 signext %a"],
        );
        check("define void @f(i8) {\n  ic¦mp eq i8 %0, 0\n}", &["i1 %2", "Compares integers", "`eq`: Equal."]);
        check(
            "define void @f() {\n  %¦p = phi i8 [ 1, %a ], [ %p, %b ]\n}",
            &["i8 %p", "- from `%a`: `1`\n- from `%b`: `%p`"],
        );
        check("define void @f() {\n  ret void ¦ \n}", &[]);
    }

    #[test]
    fn typed_pointers_stay_typed() {
        let function = |body| format!("define void @f({{i8, [2 x i32]}}* %p)\n{{\n{body}\n}}");
        check(
            &function("¦%\".1\" = getelementptr {i8, [2 x i32]}, {i8, [2 x i32]}* %p, i32 0, i32 1"),
            &["[2 x i32]* %.1"],
        );
        check(&function("%¦a = alloca i8\nstore i8 0, i8* %a"), &["i8* %a"]);
    }

    #[test]
    fn debug_info_names_the_variable() {
        let module = |record| {
            format!(
                "define void @f(ptr %¦p) {{\n  {record}\n}}\n!1 = !DILocalVariable(name: \"a`b\", type: !2)\n!2 = !DIBasicType(name: \"int\")"
            )
        };
        check(
            &module("#dbg_value(ptr %p, !1, !DIExpression(), !9)"),
            &["ptr %p", "0 uses. The source variable `` a`b ``, of the type `int`."],
        );
        check(
            &module("call void @llvm.dbg.declare(metadata ptr %p, metadata !1, metadata !DIExpression())"),
            &["ptr %p", "The address of"],
        );
    }

    #[test]
    fn an_expression_counts_whether_it_is_numbered_or_inline() {
        let nodes = "!1 = !DILocalVariable(name: \"a\")\n!2 = !DIExpression(DW_OP_deref)\n!3 = !DIExpression()";
        let summary = |record: &str| {
            let text = format!("define void @f(ptr %¦p, i8 %v) {{\n  {record}\n}}\n{nodes}");
            let fixture = &crate::fixture::fixtures(&text)[0];
            format!(
                "{:?}",
                crate::hover(&fixture.document, fixture.cursor, crate::Context::NONE).unwrap().paragraphs[1]
            )
        };
        for record in [
            "#dbg_value(ptr %p, !1, !2, !9)",
            "#dbg_value(ptr %p, !1, !DIExpression(DW_OP_deref), !9)",
            "call void @llvm.dbg.value(metadata ptr %p, metadata !1, metadata !2)",
            "#dbg_value(!DIArgList(i8 %v, ptr %p), !1, !3, !9)",
        ] {
            assert!(!summary(record).contains("source variable"), "{record}");
        }
        assert!(summary("#dbg_value(ptr %p, !1, !3, !9) ; DW_OP_deref").contains("The source variable `a`"));
        assert!(
            summary("#dbg_assign(i8 %v, !1, !3, !8, ptr %p, !3, !9)").contains("The address of the source variable")
        );
    }
}
