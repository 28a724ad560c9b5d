//! Sizes and offsets.

use ll_analysis::{Type, count};
use ll_syntax::{Element, Kind, Opcode, Symbol, ast};

use super::{Paragraph, Place, source};
use crate::text::code;

const MAX_FIELDS: usize = 32;

pub(super) fn named(place: &Place, symbol: &Symbol) -> Vec<Paragraph> {
    let Some(item) = place.snapshot.definition(symbol) else { return Vec::new() };
    let mut paragraphs = layout(place, &Type::Named(symbol.name.clone())).unwrap_or_default();
    paragraphs.push(Paragraph::Code(source(place.snapshot, item.range)));
    paragraphs
}

/// A type that is spelled out: a word, or the brackets and numbers of a compound one.
pub(super) fn written(place: &Place) -> Option<Vec<Paragraph>> {
    let parent = ast::Type::cast(Element::Node(*place.path.last()?));
    let syntax = match place.token.kind() {
        Kind::TypeName | Kind::Whitespace | Kind::Comment => return None,
        _ if parent.is_some_and(|it| it.0.kind() == Kind::PointerType) => parent,
        _ => ast::Type::cast(Element::Token(place.token)).or(parent),
    };
    layout(place, &place.snapshot.imports_at(place.token.range().start()).lower(syntax?))
}

fn layout(place: &Place, ty: &Type) -> Option<Vec<Paragraph>> {
    let (mut layouts, origin) = place.context.layouts(place.snapshot);
    let layout = layouts.of(ty)?;
    let scale = if layout.is_scalable { "vscale × " } else { "" };
    let summary = format!(
        "{} takes {scale}{}, aligned to {}.",
        code(ty.shortened(60)),
        count(layout.size, "byte"),
        layout.alignment
    );
    let mut paragraphs = vec![Paragraph::Prose(summary)];
    if let Type::Struct { fields, .. } = layouts.body(ty).clone()
        && !fields.is_empty()
    {
        let mut rows = vec!["field  offset    size  type".to_owned()];
        for (index, (field, offset)) in fields.iter().zip(layout.offsets.iter()).enumerate().take(MAX_FIELDS) {
            let size = layouts.of(field)?.size;
            let padding = layout.offsets.get(index + 1).unwrap_or(&layout.size) - offset - size;
            let padding = if padding == 0 { String::new() } else { format!(", then {padding} of padding") };
            rows.push(format!("{index:>5} {offset:>7} {size:>7}  {}{padding}", field.shortened(60)));
        }
        if fields.len() > MAX_FIELDS {
            rows.push(format!("and {} more", fields.len() - MAX_FIELDS));
        }
        paragraphs.push(Paragraph::Plain(rows.join("\n")));
    }
    paragraphs.extend(origin.map(|origin| Paragraph::Prose(origin.to_owned())));
    Some(paragraphs)
}

/// On the opcode of a `getelementptr`, or on the name that it defines.
pub(super) fn address(place: &Place) -> Option<Vec<Paragraph>> {
    let owner = match place.path {
        [.., owner] if place.token.kind() == Kind::Opcode => owner,
        [.., owner, parent] if parent.kind() == Kind::Definition => owner,
        _ => return None,
    };
    let imports = place.snapshot.imports_at(owner.range().start());
    let (operation, _) = place.snapshot.lower(*owner).filter(|(it, _)| it.opcode == Opcode::GetElementPtr)?;
    let (mut layouts, origin) = place.context.layouts(place.snapshot);
    let address = layouts.address(&operation, imports)?;
    let (reached, base) = (code(address.reached.shortened(100)), code(&operation.operands.first()?.value));
    let text =
        format!("Reaches {reached} at the byte offset {} from {base}. {}", code(&address), origin.unwrap_or_default());
    Some(vec![Paragraph::Prose(text.trim_end().to_owned())])
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    const TYPES: &str =
        "target datalayout = \"e-p:32:32-i64:64\"\n%In = type <{ i8, i16 }>\n%S = type { i8, i64, [3 x %In], ptr }\n";

    #[test]
    fn types_show_their_layout() {
        check(
            &format!("{TYPES}@g = external global %¦S"),
            &[
                "`%S` takes 32 bytes, aligned to 8.",
                "0       0       1  i8, then 7 of padding",
                "2      16       9  [3 x %In]",
                "3      28       4  ptr",
                "%S = type",
            ],
        );
        check(
            &format!("{TYPES}@g = external global ¦<vscale x 3 x i16>"),
            &["`<vscale x 3 x i16>` takes vscale × 8 bytes"],
        );
        check("@g = external global i6¦4", &["`i64` takes 8 bytes, aligned to 4.", "has no data layout"]);
        check("%¦T = type { %T }", &["%T = type { %T }"]);
    }

    #[test]
    fn an_address_is_a_constant_or_a_formula() {
        let function = |indices| {
            format!("{TYPES}define void @f(ptr %p, i32 %i) {{\n  %q = getelem¦entptr %S, ptr %p, {indices}\n}}")
        };
        check(&function("i32 -1, i32 3"), &["Reaches `ptr` at the byte offset `-4` from `%p`."]);
        check(
            &function("i32 %i, i32 2, i32 %i, i32 1"),
            &["Reaches `i16` at the byte offset `17 + 32 × %i + 3 × %i` from `%p`."],
        );
    }
}
