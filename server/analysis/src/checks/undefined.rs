//! Uses of module-level names that nothing defines.

use ll_syntax::{Kind, Name, Namespace, Node, Parse, Symbol, Token};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::imports::for_each_reference;

/// From this version on, a call declares an intrinsic by itself.
const IMPLICIT_INTRINSICS: u32 = 18;

pub(super) fn check(checker: &mut Checker, tree: &Parse) {
    if checker.imports.missing.is_empty() {
        return;
    }
    let root = tree.root();
    // A broken line has its one error, and its names may not be what they seem.
    let mut broken = Vec::new();
    root.walk(&mut |element| {
        broken.extend(element.node().filter(|node| node.is_broken()).map(Node::range));
        matches!(element.kind(), Kind::Function | Kind::Body)
    });
    for_each_reference(root, &mut |token, namespace, name| {
        let symbol = Symbol::new(namespace, name);
        let nearest = broken.get(broken.partition_point(|range| range.end() < token.range().end()));
        if checker.imports.missing.contains(&symbol) && !nearest.is_some_and(|it| it.contains_range(token.range())) {
            checker.diagnostics.extend(undefined(&symbol, token, checker.llvm));
        }
    });
}

fn undefined(symbol: &Symbol, token: Token, llvm: Option<u32>) -> Option<Diagnostic> {
    let report = |code, what| Diagnostic::new(code, token.range(), format!("{what} `{symbol}` is not defined"));
    Some(match symbol.namespace {
        Namespace::Global if symbol.is_intrinsic() => {
            llvm.filter(|&version| version < IMPLICIT_INTRINSICS)?;
            report(Code::UndefinedGlobal, "intrinsic")
                .note(format!("before LLVM {IMPLICIT_INTRINSICS}, an intrinsic needs a `declare` like any function"))
        }
        Namespace::Global => report(Code::UndefinedGlobal, "global"),
        Namespace::Type => report(Code::UndefinedType, "type"),
        Namespace::Comdat => report(Code::UndefinedComdat, "comdat"),
        // Outside an attachment `!name` starts a specialised node, so a use is always a number.
        Namespace::Metadata => report(Code::UndefinedMetadata, "metadata node"),
        Namespace::Summary => report(Code::UndefinedSummary, "summary entry"),
        Namespace::AttributeGroup => {
            report(Code::UndefinedAttributeGroup, "attribute group").note("LLVM takes it for an empty group")
        }
        Namespace::Target => return None,
    })
}

/// Visits the function and the block of each `blockaddress` and `uselistorder_bb`.
pub(crate) fn for_each_foreign_label<'a>(root: Node<'a>, mut visit: impl FnMut(Node<'a>, Token<'a>, Token<'a>)) {
    root.walk(&mut |element| {
        if let Some(node) = element.node().filter(|node| node.kind() == Kind::BlockAddress)
            && let Some((function, label)) = node.token(Kind::Global).zip(node.token(Kind::ForeignLabel))
        {
            visit(node, function, label);
        }
        true
    });
}

pub(crate) fn foreign_labels<'a>(
    root: Node,
    labels_of: impl Fn(Name) -> Option<&'a FxHashSet<Name>>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for_each_foreign_label(root, |_, function, label| {
        if labels_of(function.name()).is_some_and(|labels| !labels.contains(&label.name())) {
            let message = format!("`{}` has no block `{}`", function.text(), label.text());
            let owner = Symbol::new(Namespace::Global, function.name());
            let diagnostic = Diagnostic::new(Code::UndefinedLabel, label.range(), message);
            diagnostics.push(diagnostic.related_symbol(owner, "the function"));
        }
    });
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::{check, check_with};

    #[test]
    fn every_namespace_is_checked() {
        check(
            "
@a = global %T zeroinitializer, comdat($c), !dbg !7
;           ^^ undefined-type
;                                      ^^ undefined-comdat
;                                                ^^ undefined-metadata",
        );
        check(
            "
@b = global ptr @c, comdat
;               ^^ undefined-global
;                   ^^^^^^ undefined-comdat: `$b`",
        );
        check(
            "
@d = global ptr blockaddress(@f, %gone)
;                                ^^^^^ undefined-label
define void @f() #3 {
;                ^^ undefined-attribute-group
  ret void
}
^0 = gv: (name: \"f\", summaries: (alias: (module: ^9)))
;                                                ^^ undefined-summary",
        );
    }

    #[test]
    fn names_are_compared_by_their_bytes() {
        check("@bump = global ptr @\"\\62ump\"\n$e = comdat any\n@e = global i8 0, comdat");
    }

    #[test]
    fn only_old_versions_need_intrinsics_declared() {
        let function = |marks: &str| format!("define void @f() {{\n  call void @llvm.trap()\n{marks}  ret void\n}}");
        check(&function(""));
        check_with(Some(14), &function(";           ^^^^^^^^^^ undefined-global\n"));
    }
}
