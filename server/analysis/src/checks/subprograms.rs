//! A `!DISubprogram` without the `type` that LLVM 23 demands.

use ll_syntax::{Kind, Node, TextRange, ast};

use super::{Checker, NodeContext};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};

const FIRST_TO_DEMAND_A_TYPE: u32 = 23;

/// It says nothing of the result or the parameters, just as a missing type did.
const UNSPECIFIED_TYPE: &str = "type: !DISubroutineType(types: null)";

pub(super) fn check(checker: &mut Checker, node: Node, context: NodeContext) {
    if context.parent.is_broken() {
        return;
    }
    let node = ast::MetadataNode(node);
    let Some(class) = node.class().filter(|class| class.text() == "!DISubprogram") else { return };
    if checker.llvm.is_none_or(|version| version < FIRST_TO_DEMAND_A_TYPE) || node.is_broken() {
        return;
    }
    let Some(edit) = missing_type(node) else { return };
    let fix = Fix::new("Add an unspecified `type`", [edit]).keeping_meaning(true);
    let diagnostic = Diagnostic::new(Code::ObsoleteSyntax, class.range(), "`!DISubprogram` needs a `type`");
    checker.report(diagnostic.note("only LLVM 22 and earlier do without it").fix(fix));
}

/// The edit that gives the node a type, if it has none.
fn missing_type(node: ast::MetadataNode) -> Option<Edit> {
    let is_type = |field: &Node| field.token(Kind::FieldName).is_some_and(|name| name.text() == "type");
    if let Some(field) = node.nodes().find(is_type) {
        let is_null = field.token(Kind::ConstantKeyword).is_some_and(|value| value.text() == "null");
        return is_null.then(|| Edit::Replace(field.range(), UNSPECIFIED_TYPE.to_owned()));
    }
    let after_opening = TextRange::empty(node.token(Kind::LParen)?.range().end());
    let separator = if node.nodes().next().is_some() { ", " } else { "" };
    Some(Edit::Replace(after_opening, format!("{UNSPECIFIED_TYPE}{separator}")))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check_with;

    #[test]
    fn only_llvm_23_demands_a_type() {
        let nodes = "!0 = !DISubprogram(type: !DISubroutineType(types: null))\n!1 = !DISubprogram(name: \"f\")";
        check_with(Some(23), &format!("{nodes}\n;    ^^^^^^^^^^^^^ obsolete-syntax: needs a `type`"));
        check_with(Some(22), nodes);
        check_with(None, nodes);
    }
}
