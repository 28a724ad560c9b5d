//! Renames any kind of name, wherever it has a meaning: in the IR, in assembly, in strings and in a test's checks.
//! Errors are messages for the user.

mod reserved;

use ll_analysis::{Edit, Function, LocalKind, PlacedItem, Snapshot};
use ll_syntax::{Keyword, Name, Namespace, Symbol, TextRange, TextSize, escape, unescape};
use ll_transform::{TextEdit, text_edits};

use super::assembly;
use super::check_lines::CheckLines;
use super::numbering::{LocalChange, Numbering, close_global_gaps};
use super::strings::names_in_strings;
use crate::cursor::{LocalKey, Referent, referent_at};
use crate::navigate::local_uses;

const NO_NAME: &str = "there is no name here";

/// What would be renamed, and its name without a sigil.
pub fn prepare_rename(snapshot: &Snapshot, offset: TextSize) -> Option<(TextRange, String)> {
    let (range, referent) = referent_at(snapshot, offset)?;
    let name = match referent {
        Referent::Symbol(symbol) => symbol.to_string()[1..].to_owned(),
        Referent::Local { key: LocalKey::Name(name), .. } => name.to_string(),
        Referent::Local { function, key } => {
            key.read(snapshot, &function, |it| Some(key.find(it)?.name.to_string()))??
        }
    };
    Some((range, name))
}

/// `typed` may have a sigil, and gets the quotes that it needs.
pub fn rename(snapshot: &Snapshot, offset: TextSize, typed: &str) -> Result<Vec<TextEdit>, String> {
    let edits = match referent_at(snapshot, offset).ok_or(NO_NAME)?.1 {
        Referent::Symbol(old) => symbol(snapshot, &old, read_name(typed, old.namespace.sigil())?)?,
        Referent::Local { function: item, key } => {
            let new = read_name(typed, "%")?;
            snapshot.with_function(&item, |function| local(snapshot, &item, function, &key, new)).ok_or(NO_NAME)??
        }
    };
    Ok(text_edits(snapshot, &edits))
}

fn read_name(typed: &str, sigil: &str) -> Result<Name, String> {
    let bare = typed.trim().strip_prefix(sigil).unwrap_or(typed.trim());
    let quoted = bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let bytes = unescape(quoted.unwrap_or(bare));
    match bare.parse() {
        _ if bytes.is_empty() => Err("a name cannot be empty".to_owned()),
        _ if bytes.contains(&0) => Err("a name cannot hold a zero byte".to_owned()),
        Ok(number) if !bare.starts_with('+') => Ok(Name::Number(number)),
        _ => Ok(Name::Text(escape(&bytes).into())),
    }
}

fn numbers_are_not_names(number: u32) -> String {
    format!("a number follows from its place; for a name made of digits, write `\"{number}\"`")
}

/// As an editor shows it.
pub(super) fn line_of(snapshot: &Snapshot, range: TextRange) -> usize {
    snapshot.text().byte_to_line(range.start().into()) + 1
}

fn clash(snapshot: &Snapshot, name: impl std::fmt::Display, defined: TextRange) -> String {
    format!("`{name}` is already defined, on line {}", line_of(snapshot, defined))
}

pub(super) fn in_use(snapshot: &Snapshot, name: impl std::fmt::Display, used: TextRange) -> String {
    format!("`{name}` is already in use, on line {}", line_of(snapshot, used))
}

fn local(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    key: &LocalKey,
    new: Name,
) -> Result<Vec<Edit>, String> {
    let local = key.find(function);
    match (&new, function.resolve(&new)) {
        _ if local.is_some_and(|local| local.name == new) => return Ok(Vec::new()),
        (_, Some(other)) => return Err(clash(snapshot, format_args!("%{new}"), function.focus(other))),
        (Name::Number(number), _) => return Err(numbers_are_not_names(*number)),
        _ => {}
    }
    // Only a block is named outside its function, and the name of any other moves no block's number.
    let may_move_a_block = local.is_none_or(|it| it.kind == LocalKind::Block || it.name.text().is_none());
    let uses = local_uses(snapshot, item, function, |_| true, may_move_a_block);
    let checks = CheckLines::of(snapshot);
    let used = uses.iter().find(|it| it.name == new).map(|it| it.range);
    let is_unchanged = matches!(key, LocalKey::Name(old) if *old == new);
    if let Some(used) = used.or_else(|| checks.locals_of(item).find(|it| it.name == new).map(|it| it.range)) {
        return if is_unchanged { Ok(Vec::new()) } else { Err(in_use(snapshot, format_args!("%{new}"), used)) };
    }
    match (local, key) {
        (Some(local), _) => checks
            .rename_locals(item, &Numbering::with_uses(snapshot, function, uses).with(local, LocalChange::Rename(new))),
        (None, LocalKey::Name(old)) => {
            Ok(uses.iter().filter(|it| it.name == *old).map(|it| Edit::Replace(it.range, format!("%{new}"))).collect())
        }
        (None, LocalKey::Statement(_)) => Err("this instruction has no result to name".to_owned()),
    }
}

fn symbol(snapshot: &Snapshot, old: &Symbol, name: Name) -> Result<Vec<Edit>, String> {
    use Namespace::*;
    let new = Symbol::new(old.namespace, name);
    if new == *old {
        return Ok(Vec::new());
    }
    match (old.namespace, &old.name, &new.name) {
        (Metadata | AttributeGroup | Summary, Name::Number(_), Name::Text(_)) => {
            return Err(format!("`{old}` can only be given another number"));
        }
        (Metadata, Name::Text(_), Name::Number(_)) => return Err(format!("`{old}` is a list, which needs a name")),
        (Global | Comdat, _, Name::Number(number)) => return Err(numbers_are_not_names(*number)),
        _ => {}
    }
    let checks = CheckLines::of(snapshot);
    let in_namespace = |namespace, symbol: &Symbol| Symbol::new(namespace, symbol.name.clone());
    match old.namespace {
        Global => global(snapshot, &checks, old, &new),
        // Windows finds a comdat by the global of its name.
        Comdat if is_coff(snapshot) && is_in_own_comdat(snapshot, &in_namespace(Global, old)) => {
            global(snapshot, &checks, &in_namespace(Global, old), &in_namespace(Global, &new))
        }
        _ => replace_all(snapshot, &checks, old, &new, BareComdat::SpellOut),
    }
}

fn is_coff(snapshot: &Snapshot) -> bool {
    let triple = snapshot.target("triple").unwrap_or_default();
    ["windows", "win32", "mingw", "cygwin", "uefi"].iter().any(|system| triple.contains(system))
        && !triple.ends_with("elf")
}

fn comdat_of(global: &Symbol) -> Symbol {
    Symbol::new(Namespace::Comdat, global.name.clone())
}

fn is_in_own_comdat(snapshot: &Snapshot, global: &Symbol) -> bool {
    let Some(item) = snapshot.definition(global) else { return false };
    snapshot.references_in(&comdat_of(global), item.range).iter().any(|it| item.range.contains_range(*it))
}

fn global(snapshot: &Snapshot, checks: &CheckLines, old: &Symbol, new: &Symbol) -> Result<Vec<Edit>, String> {
    let mut edits = replace_all(snapshot, checks, old, new, BareComdat::SpellOut)?;
    // A global and the comdat of its name belong together.
    if is_in_own_comdat(snapshot, old) {
        edits.extend(replace_all(snapshot, checks, &comdat_of(old), &comdat_of(new), BareComdat::Keep)?);
    }
    edits.extend(assembly::rename(snapshot, old, new)?);
    for (name, range) in names_in_strings(snapshot) {
        if name == new.name {
            return Err(in_use(snapshot, new, range));
        } else if name == old.name {
            edits.push(Edit::Replace(range, new.name.text().unwrap_or_default().to_owned()));
        }
    }
    if let Name::Number(number) = old.name {
        edits.extend(close_global_gaps(snapshot, &[number]));
        edits.extend(checks.close_global_gaps(&[number]));
    }
    Ok(edits)
}

/// What to do with a `comdat` that has no name after it, and so means the comdat with its global's name.
#[derive(Clone, Copy, PartialEq)]
enum BareComdat {
    /// The global is renamed too, so it still means the right one.
    Keep,
    SpellOut,
}

fn replace_all(
    snapshot: &Snapshot,
    checks: &CheckLines,
    old: &Symbol,
    new: &Symbol,
    bare: BareComdat,
) -> Result<Vec<Edit>, String> {
    if let Some(other) = snapshot.definition(new) {
        return Err(clash(snapshot, new, other.name));
    }
    if let Some(&used) = snapshot.references(new).first() {
        return Err(in_use(snapshot, new, used));
    }
    reserved::check(snapshot, old, new)?;
    let spelled = spell(new);
    let places = snapshot.definitions(old).map(|item| item.name).chain(snapshot.references(old));
    let edit = |range| match old.namespace == Namespace::Comdat && snapshot.slice(range) == Keyword::Comdat.text() {
        true => (bare == BareComdat::SpellOut).then(|| Edit::Replace(range, format!("comdat({spelled})"))),
        false => Some(Edit::Replace(range, spelled.clone())),
    };
    Ok(places.filter_map(edit).chain(checks.rename_symbol(old, new)?).collect())
}

/// The name of a metadata list takes no quotes, so whatever would need them is escaped.
fn spell(symbol: &Symbol) -> String {
    let (Namespace::Metadata, Some(text)) = (symbol.namespace, symbol.name.text()) else { return symbol.to_string() };
    let one = |(index, &byte): (usize, &u8)| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => char::from(byte).to_string(),
        b'0'..=b'9' if index > 0 => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("!{}", unescape(text).iter().enumerate().map(one).collect::<String>())
}

#[cfg(test)]
mod tests {
    use crate::refactor::fixture::{check_refusal, check_rename};

    #[test]
    fn names_get_the_quotes_that_they_need() {
        let text = |name: &str| format!("define void @f() {{\n br label %{name}\n{name}:\n br label %{name} ; %l\n}}");
        for (typed, spelled) in
            [("%next", "next"), ("a b", "\"a b\""), ("\"7\"", "\"7\""), ("é\"", "\"é\\22\""), ("1st", "\"1st\"")]
        {
            check_rename(typed, &text("l").replacen("l:", "¦l:", 1), &text(spelled));
        }
        check_rename("1 a", "!¦list = !{}\n!list = !{}", "!\\31\\20a = !{}\n!\\31\\20a = !{}");
    }

    #[test]
    fn naming_a_number_moves_those_after_it() {
        check_rename(
            "sum",
            "@t = global ptr blockaddress(@f, %3)\ndefine i8 @f(i8 %0) {\n %¦2 = add i8 %0, 1\n br label %3\n3:\n %9 = add i8 %2, %\"3\"\n ret i8 %9\n}",
            "@t = global ptr blockaddress(@f, %2)\ndefine i8 @f(i8 %0) {\n %sum = add i8 %0, 1\n br label %2\n2:\n %8 = add i8 %sum, %\"3\"\n ret i8 %8\n}",
        );
        check_rename(
            "s",
            "@¦0 = global i8 0\n@1 = global ptr @0\n@g = global ptr @1",
            "@s = global i8 0\n@0 = global ptr @s\n@g = global ptr @0",
        );
    }

    #[test]
    fn hidden_arguments_blocks_and_results_can_be_named() {
        let text = "define i8 @f(i8) {\n  add i8 %0, 1\n  br label %3\n3:\n  phi i8 [ %2, %1 ]\n}";
        check_rename(
            "n",
            &text.replace("%0", "%¦0"),
            "define i8 @f(i8 %n) {\n  add i8 %n, 1\n  br label %2\n2:\n  phi i8 [ %1, %0 ]\n}",
        );
        check_rename(
            "n",
            &text.replace("%1", "%¦1"),
            "define i8 @f(i8) {\nn:\n  add i8 %0, 1\n  br label %2\n2:\n  phi i8 [ %1, %n ]\n}",
        );
        check_rename(
            "n",
            &text.replace("add", "a¦dd"),
            "define i8 @f(i8) {\n  %n = add i8 %0, 1\n  br label %2\n2:\n  phi i8 [ %n, %1 ]\n}",
        );
    }

    #[test]
    fn every_kind_of_symbol_and_broken_lines() {
        check_rename(
            "U",
            "%¦T = type {}\n@g = global %T {}\n@h = globl %T",
            "%U = type {}\n@g = global %U {}\n@h = globl %U",
        );
        check_rename("!5", "!n = !{!0}\n!0 = !{!¦0}", "!n = !{!5}\n!5 = !{!5}");
        check_rename(
            "5",
            "declare void @f() #¦0\nattributes #0 = { cold }",
            "declare void @f() #5\nattributes #5 = { cold }",
        );
        check_rename("g", "declare void @¦f()\n^0 = gv: (name: \"f\")", "declare void @g()\n^0 = gv: (name: \"g\")");
    }

    #[test]
    fn a_global_takes_its_comdat_along() {
        let text = "$a = comdat any\n@a = global i8 0, comdat\n@b = global i8 0, comdat($a)";
        check_rename(
            "n",
            &text.replace("@a", "@¦a"),
            "$n = comdat any\n@n = global i8 0, comdat\n@b = global i8 0, comdat($n)",
        );
        check_rename(
            "n",
            &text.replacen("$a", "$¦a", 1),
            "$n = comdat any\n@a = global i8 0, comdat($n)\n@b = global i8 0, comdat($n)",
        );
    }

    #[test]
    fn a_clash_or_a_change_of_meaning_is_refused() {
        check_refusal("b", "define void @f(i8 %¦a) {\nb:\n ret void\n}", "`%b` is already defined, on line 2");
        check_refusal("\"\\62\"", "@¦a = global i8 0\n@b = global i8 0", "`@b` is already defined");
        check_refusal("7", "define void @f(i8 %¦a) {\n ret void\n}", "`\"7\"`");
        check_refusal("node", "!¦0 = !{}", "another number");
        check_refusal("trap", "declare void @¦llvm.trap()", "meaning");
        check_refusal("", "@¦a = global i8 0", "empty");
        check_refusal("a", "define void @f() {\n ¦ret void\n}", "no result");
    }

    #[test]
    fn a_new_name_binds_no_undefined_use() {
        check_refusal("b", "define i8 @f(i8 %¦a) {\n ret i8 %b\n}", "`%b` is already in use, on line 2");
        check_refusal("b", "@¦a = global ptr @b", "`@b` is already in use");
        check_refusal("1", "!¦0 = !{!1}", "`!1` is already in use");
    }

    #[test]
    fn names_that_mean_something_to_code_generation() {
        let text = "declare void @hook()\ndefine void @f() \"probe-stack\"=\"hook\" \"note\"=\"hook\" {\n ret void\n}";
        check_rename("probe", &text.replacen('@', "@¦", 1), &text.replacen("hook", "probe", 2));
        check_refusal("a", "@¦__start_s = external global i8\n@g = global i8 0, section \"s\"", "bound of the section");
        let text = "declare float @llvm.sin.f32(float)\ndefine float @¦sinf(float %x) {\n ret float %x\n}";
        check_refusal("sine", text, "may become a call to `@sinf`");
    }
}
