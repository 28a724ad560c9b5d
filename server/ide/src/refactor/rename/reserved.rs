//! Names that mean something to LLVM or the linker, though no use in the text says so.

use ll_analysis::{Metadata, PlacedItem, Signature, Snapshot};
use ll_syntax::{Namespace, Symbol, TextRange};

use super::line_of;
use crate::refactor::strings::find_all;

const SPECIAL_GLOBALS: &[&str] = &["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"];
const SPECIAL_LISTS: &[&str] =
    &["llvm.module.flags", "llvm.dbg.cu", "llvm.ident", "llvm.linker.options", "llvm.dependent-libraries"];
/// The options of Windows' linkers that take symbols.
const SYMBOL_OPTIONS: &[&str] = &["alternatename", "entry", "export", "include"];
/// The C library's functions that have an intrinsic of the same name.
#[rustfmt::skip]
const LIBRARY: &[&str] = &[
    "memcpy", "memmove", "memset", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "sincos", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "ldexp", "frexp", "modf", "fma", "floor", "ceil",
    "trunc", "round", "roundeven", "rint", "nearbyint", "lround", "llround", "lrint", "llrint",
];

/// Refuses a rename that would take such a meaning away, or give one.
pub(super) fn check(snapshot: &Snapshot, old: &Symbol, new: &Symbol) -> Result<(), String> {
    let (old_name, new_name) = (old.name.text().unwrap_or_default(), new.name.text().unwrap_or_default());
    let special = match old.namespace {
        Namespace::Global => SPECIAL_GLOBALS,
        Namespace::Metadata => SPECIAL_LISTS,
        _ => return Ok(()),
    };
    // Within `llvm.`, a rename is how a misspelt name is corrected.
    if old_name.starts_with("llvm.") != new_name.starts_with("llvm.") || special.contains(&old_name) {
        return Err("names that start with `llvm.` have a meaning to LLVM, which this would change".to_owned());
    }
    let definition = snapshot.definition(old);
    let Some(global) = definition.and_then(|item| snapshot.signature(&item)).and_then(Signature::global) else {
        return Ok(());
    };
    for name in [old_name, new_name] {
        if let Some(section) = bounded_section(snapshot, name) {
            return Err(format!("`@{name}` is the linker's name for a bound of the section `{section}`"));
        }
        if let Some(option) = linker_option_naming(snapshot, name) {
            return Err(format!("the linker option on line {} names `@{name}`", line_of(snapshot, option)));
        }
        if !global.is_declaration
            && let Some(intrinsic) = intrinsic_calling(snapshot, name)
        {
            return Err(format!(
                "`@{intrinsic}` may become a call to `@{name}`, and this would change which function it calls"
            ));
        }
    }
    Ok(())
}

/// The section of the module that `__start_name` or `__stop_name` is a bound of.
fn bounded_section<'a>(snapshot: &Snapshot, name: &'a str) -> Option<&'a str> {
    let section = name.strip_prefix("__start_").or_else(|| name.strip_prefix("__stop_"))?;
    if find_all(snapshot, &format!("section \"{section}\"")).is_empty() { None } else { Some(section) }
}

/// The node with an option such as `/include:name` or `/alternatename:_name=_other`.
fn linker_option_naming(snapshot: &Snapshot, name: &str) -> Option<TextRange> {
    let is_name = |word: &str| !name.is_empty() && (word == name || word.strip_prefix('_') == Some(name));
    let is_naming = |option: &str| {
        let Some((key, value)) = option.trim_start_matches(['/', '-']).split_once(':') else { return false };
        SYMBOL_OPTIONS.contains(&&*key.to_ascii_lowercase()) && value.split(['=', ',']).any(is_name)
    };
    let has_option = |item: &PlacedItem| {
        let Some((node, _)) = snapshot.whole_node_of(item) else { return false };
        let mut options = node.values().filter_map(Metadata::string);
        options.any(|options| options.replace('"', "").split(' ').any(is_naming))
    };
    snapshot.listed_nodes("llvm.linker.options").into_iter().find(has_option).map(|item| item.range)
}

/// An intrinsic of the module that code generation may turn into a call to the C library's function `name`.
fn intrinsic_calling<'a>(snapshot: &'a Snapshot, name: &str) -> Option<&'a str> {
    // `sinf` and `sinl` are `sin` for other types.
    let family = LIBRARY.iter().find(|it| matches!(name.strip_prefix(**it), Some("" | "f" | "l")))?;
    let start = format!("llvm.{family}.");
    snapshot.names(Namespace::Global).filter(|it| it.starts_with(&start)).min()
}

#[cfg(test)]
mod tests {
    use crate::refactor::fixture::{check_places, check_refusal};

    #[test]
    fn a_name_in_a_linker_option_stays() {
        let options = "\n!llvm.linker.options = !{!0}\n!0 = !{!\"/DEFAULTLIB:b /alternatename:_x=_a\"}";
        check_refusal("new", &format!("@¦a = global i8 0{options}"), "the linker option on line 3 names `@a`");
        check_places(&format!("@«¦b» = global i8 0{options}"));
    }
}
