//! Fixes for valid IR that is wrong. Each changes what the program does, which is its point.

use ll_analysis::{Cause, Code, Diagnostic, Edit, Fix, Snapshot, Type, Value};
use ll_syntax::{Attribute, Keyword, Name, Symbol, TextSize, Word, ast};

pub(super) fn fix(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let offset = diagnostic.range.start();
    match (diagnostic.code, &diagnostic.cause) {
        (_, Some(Cause::Alignment(known))) => {
            let (access, source) = module.instruction_at(offset)?;
            Some(Fix::change_to(source[access.alignment()?.1], format!("align {known}")))
        }
        (_, Some(Cause::MissingAttribute(position, attribute))) => {
            copy_attribute(module, diagnostic, *position, *attribute)
        }
        (_, Some(Cause::Unterminated(constant))) => terminate(module, constant),
        (Code::TailCallLocal, _) => {
            let (call, source) = module.instruction_at(offset)?;
            let tail = call.flags.iter().find(|flag| flag.word == Word::Keyword(Keyword::Tail))?;
            Some(Fix::new("Remove `tail`", [Edit::Delete(source[tail.span])]))
        }
        (Code::StoreToConstant, _) => {
            let constant = diagnostic.related.first()?.range.start();
            let tree = module.tree_at(constant);
            let keyword =
                tree.statement_at(constant)?.tokens().find(|it| it.word() == Word::Keyword(Keyword::Constant))?;
            Some(Fix::new("Make it a `global`", [Edit::Replace(keyword.range(), Keyword::Global.to_string())]))
        }
        (Code::AllocaInLoop, _) => move_to_entry(module, offset),
        _ => None,
    }
}

/// The callee's own text has the type of a `byval` or an `sret`.
fn copy_attribute(module: &Snapshot, diagnostic: &Diagnostic, position: u32, attribute: Attribute) -> Option<Fix> {
    let callee = diagnostic.related.first()?.range.start();
    let tree = module.tree_at(callee);
    let header = ast::Header::cast(tree.statement_at(callee)?)?;
    let owner = if position == 0 { *header } else { *header.params().nth(position as usize - 1)? };
    let text = owner.attributes().find(|it| it.word() == Word::Attribute(attribute))?.to_string();
    let edit = match position {
        0 => Edit::insert(diagnostic.range.start(), format!("{text} ")),
        _ => Edit::insert(diagnostic.range.end(), format!(" {text}")),
    };
    Some(Fix::new(format!("Add `{text}`"), [edit]))
}

fn terminate(module: &Snapshot, constant: &Symbol) -> Option<Fix> {
    let start = module.definition(constant)?.range.start();
    let tree = module.tree_at(start);
    let (string, source) = module.initializer(tree.statement_at(start)?)?;
    let Type::Array { length, element } = string.ty else { return None };
    let edits = [
        Edit::Replace(source[string.type_span?], Type::Array { length: length + 1, element }.to_string()),
        Edit::insert(source[string.value_span].end() - TextSize::of('"'), "\\00".to_owned()),
    ];
    Some(Fix::new(format!("Add `\\00` to `{constant}`"), edits))
}

fn move_to_entry(module: &Snapshot, offset: TextSize) -> Option<Fix> {
    let ((alloca, source), item) = (module.instruction_at(offset)?, module.item_at(offset)?);
    if alloca.operands.iter().any(|count| matches!(count.value, Value::Local(_))) {
        return None;
    }
    let whole = source[alloca.span];
    module.with_function(&item, |function| {
        let slot = function.locals.iter().rfind(|it| function.statements[it.statement].range() == whole)?;
        let first = function.statements.iter().find(|it| it.is_code())?;
        // A number would be out of order there.
        let mut names = std::iter::once(slot.name.clone()).filter(|name| name.text().is_some());
        let mut fresh = (1..).map(|count| Name::Text(format!("slot{count}").into()));
        let name = names.next().or_else(|| fresh.find(|name| function.resolve(name).is_none()))?;
        let text = module.slice(source[alloca.opcode_span].cover_offset(whole.end()));
        let mut edits = vec![Edit::LineBefore(first.range(), format!("%{name} = {text}")), Edit::Delete(whole)];
        edits.extend(crate::refactor::name_local(module, &item, function, slot, name));
        Some(Fix::new("Move it to the entry block", edits))
    })?
}
