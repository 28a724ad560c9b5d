//! Opcodes, attributes and keywords in words.

use ll_syntax::{Attribute, Class, Kind, Node, Opcode, Shape, Token, Word, ast};

use super::{Paragraph, Place, reference};

pub(super) fn explanation(place: &Place) -> Option<Vec<Paragraph>> {
    let (token, parent) = (place.token, *place.path.last()?);
    if let Some((text, anchor)) = outside_the_tables(token, parent) {
        return Some(vec![Paragraph::Prose(format!("{text} Needs LLVM 23 or later. {}", reference(anchor)))]);
    }
    let is_word =
        matches!(token.kind(), Kind::Word | Kind::Opcode | Kind::Flag | Kind::TypeKeyword | Kind::ConstantKeyword);
    // The words inside `memory(…)`, a debug node or a summary mean other things.
    let is_argument = ast::Attribute::cast(parent)
        .is_some_and(|it| it.range().start() != token.range().start() && token.kind() == Kind::Word);
    if !is_word || is_argument || place.path.iter().any(|node| node.kind() == Kind::SummaryDef) {
        return None;
    }
    let word = token.word();
    let versions = word.versions();
    let versions =
        if versions.contains(0) && versions.contains(u32::MAX) { String::new() } else { format!(" Needs {versions}.") };
    let operation = ast::Operation::cast(parent);
    let opcode = operation.and_then(ast::Operation::opcode);
    // A comparison means little without its predicate.
    let is_comparison = word.opcode().is_some_and(|it| it.shape() == Shape::Compare);
    let predicate = if is_comparison { operation.and_then(|it| it.flags().last()) } else { None };
    let predicate = predicate.and_then(|it| Some(format!(" `{}`: {}", it.word().keyword()?, it.word().explanation()?)));
    let text = format!("{}{}{versions}", word.explanation()?, predicate.unwrap_or_default());
    Some(vec![Paragraph::Prose(format!("{text} {}", reference(&anchor(word, opcode))))])
}

/// With the anchor in the reference.
fn outside_the_tables(token: Token, parent: Node) -> Option<(&'static str, &'static str)> {
    if token.kind() == Kind::SizedType && token.text().starts_with('b') {
        let text = "Raw bits of memory, which may hold a pointer or be poison in part. `bitcast` gives them a meaning.";
        return Some((text, "byte-type"));
    }
    if ast::Attribute::cast(parent)?.word() != Word::Attribute(Attribute::DenormalFpenv) {
        return None;
    }
    let text = match token.text() {
        "ieee" => "Subnormal numbers are kept.",
        "preservesign" => "A subnormal number becomes a zero of the same sign.",
        "positivezero" => "A subnormal number becomes a positive zero.",
        "dynamic" => "What becomes of a subnormal number is set at run time.",
        "|" => "The mode before the bar is for results, and the one after it for inputs.",
        "float" => "The modes that follow are for `float` alone.",
        _ => return None,
    };
    Some((text, "function-attributes"))
}

fn anchor(word: Word, opcode: Option<Opcode>) -> String {
    let section = match (word, word.class(), opcode) {
        (Word::Attribute(attribute), ..) if attribute.fits_parameter() => "parameter-attributes",
        (Word::Attribute(_), ..) => "function-attributes",
        (_, Some(Class::CallingConvention), _) => "calling-conventions",
        (_, Some(Class::FastMath), _) => "fast-math-flags",
        (_, Some(Class::Ordering), _) => "atomic-memory-ordering-constraints",
        (_, Some(Class::Type), _) => "type-system",
        (.., Some(opcode)) => {
            return format!(
                "{}{}-instruction",
                opcode.text().replace('_', "-"),
                if opcode.shape() == Shape::Cast { "-to" } else { "" }
            );
        }
        (_, Some(Class::Linkage), _) => "linkage-types",
        (_, Some(Class::Preemption), _) => "runtime-preemption-specifiers",
        (_, Some(Class::Visibility), _) => "visibility-styles",
        (_, Some(Class::Storage), _) => "dll-storage-classes",
        (_, Some(Class::Constant), _) => "constants",
        _ => "high-level-structure",
    };
    section.to_owned()
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    #[test]
    fn words_are_explained_and_linked() {
        check(
            "define void @f() { %a = z¦ext nneg i1 0 to i8 }",
            &["Widens an integer with zeros.", "LangRef.html#zext-to-instruction"],
        );
        check(
            "define void @f() { %a = zext n¦neg i1 0 to i8 }",
            &["The operand is not negative", "Needs LLVM 18 or later.", "#zext-to-"],
        );
        check("declare void @f(ptr no¦alias)", &["Memory written through", "#parameter-attributes"]);
        check("@g = external global p¦tr", &["A pointer.", "takes 8 bytes"]);
        check("@g = external global b¦8", &["Raw bits of memory", "LLVM 23", "takes 1 byte"]);
        check("declare void @f() denormal_fpenv(ieee|dyn¦amic)", &["What becomes of a subnormal number is set"]);
        check("declare void @f(ptr captures(no¦ne))", &[]);
    }
}
