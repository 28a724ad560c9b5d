//! Each rule, with operands on either side of its limit. One program has them all, and its argument chooses one.

use crate::support::Folder;

/// An instruction with `X` for an operand, the result's type, a value that keeps the rule, one that breaks it, and the
/// words for the rule.
const RULES: &[(&str, &str, &str, &str, &str)] = &[
    ("add nsw i8 X, 1", "i8", "126", "127", "`nsw`"),
    ("sub nuw i8 X, 1", "i8", "1", "0", "`nuw`"),
    ("mul nsw i8 X, -1", "i8", "-127", "-128", "`nsw`"),
    ("shl nuw i8 X, 1", "i8", "127", "128", "`nuw`"),
    ("shl nsw i8 X, 1", "i8", "-64", "64", "`nsw`"),
    ("lshr i8 1, X", "i8", "7", "8", "the width"),
    ("ashr exact i8 X, 1", "i8", "-2", "-3", "`exact`"),
    ("sdiv exact i8 X, 3", "i8", "-6", "7", "`exact`"),
    ("or disjoint i8 X, 1", "i8", "2", "3", "`disjoint`"),
    ("zext nneg i8 X to i16", "i16", "0", "-1", "`nneg`"),
    ("trunc nsw i16 X to i8", "i8", "-128", "128", "`nsw`"),
    ("icmp samesign ult i8 X, 1", "i1", "0", "-1", "`samesign`"),
    ("fptosi double X to i8", "i8", "-128.5", "-129.0", "does not fit"),
    ("fptosi double X to i8", "i8", "127.5", "128.0", "does not fit"),
    ("fptoui double X to i8", "i8", "-0.5", "256.0", "does not fit"),
    ("extractelement <2 x i8> <i8 1, i8 2>, i32 X", "i8", "1", "2", "last lane"),
    ("add nuw <2 x i8> X, <i8 1, i8 1>", "<2 x i8>", "<i8 255, i8 0>", "<i8 0, i8 255>", "`nuw`"),
];

#[test]
fn each_rule_is_checked_up_to_its_limit() {
    let mut text = String::from(
        "declare void @llvm.assume(i1)\ndefine void @main(i32 %count) {\n  switch i32 %count, label %fine [\n",
    );
    text.extend((0..RULES.len()).map(|index| format!("i32 {}, label %broken{index}\n", index + 2)));
    text += "]\n";
    // Of a vector, only the last lane is used.
    let using = |name: &str, instruction: String, ty: &str| {
        let scalar = if ty.starts_with('<') {
            format!("extractelement {ty} %{name}, i32 1")
        } else {
            format!("bitcast {ty} %{name} to {ty}")
        };
        let ty = if ty.starts_with('<') { "i8" } else { ty };
        format!(
            "%{name} = {instruction}\n%{name}.s = {scalar}\nswitch {ty} %{name}.s, label %{name}.n [{ty} 0, label %{name}.z]\n{name}.z:\nbr label %{name}.n\n{name}.n:\n"
        )
    };
    for (index, (instruction, ty, _, broken, _)) in RULES.iter().enumerate() {
        text +=
            &format!("broken{index}:\n{}ret void\n", using(&format!("b{index}"), instruction.replace('X', broken), ty));
    }
    text += "fine:\n";
    for (index, (instruction, ty, fine, ..)) in RULES.iter().enumerate() {
        text += &using(&format!("f{index}"), instruction.replace('X', fine), ty);
    }
    text += "%few = icmp eq i32 %count, 1\ncall void @llvm.assume(i1 %few)\nret void\n}\n";

    let folder =
        Folder::with(&[("a.ll", &text), ("ll-analyzer.toml", "allow = [\"oversized-shift\", \"lane-out-of-range\"]")]);
    let run =
        |count: usize| folder.run(&[&["run", "a.ll", "--sanitize", "poison", "--"], &vec!["x"; count][..]].concat());
    assert_eq!(run(0).succeeds().stderr, "");
    for (index, (.., words)) in RULES.iter().enumerate() {
        super::assert_reports(&run(index + 1), &["decides this branch", &format!("%b{index} ="), words]);
    }
    super::assert_reports(&run(RULES.len() + 1), &["this assumption is false"]);
}
