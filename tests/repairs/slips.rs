//! The slips of a beginner, and operands of the wrong type.

use std::collections::{BTreeMap, BTreeSet};

use ll_analysis::{Document, Options, Type, Value};
use ll_syntax::{Element, Kind, Node, Opcode, Shape, TextRange, TextSize, ast};
use ll_transform::{Purpose, Standalone, TextEdit};
use rayon::prelude::*;

use super::{case, first_fixes, quick_fix};
use crate::corpus::{current_producers, files_in, inputs, read};
use crate::support::{Folder, assert_findings};

#[test]
fn each_of_ten_slips_has_its_fix() {
    let (titles, text) = first_fixes(case("slips"));
    assert_eq!(titles.len(), 11, "{titles:?}");
    let meant = "; a comment in the wrong style\n@text = constant [3 x i8] c\"ok\\00\"\n\ndefine i32 @main() {\nentry:\n  \
                 %slot = alloca i32\n  store i32 1, ptr %slot\n  %a = add i32 1, 2\n  %b = add i32 %a, 1\n  %c = mul i32 %b, 2\n  \
                 br label %exit\nexit:\n  %p = phi i32 [ %c, %entry ]\n  ret i32 0\n}\n";
    assert_eq!(text, meant);
}

#[test]
fn a_wrong_operand_gets_a_load_or_a_cast() {
    let (titles, text) = first_fixes(case("wrong-operand-types"));
    assert_eq!(titles, ["Insert `load`", "Insert `sext`", "Insert `sitofp`"]);
    assert!(text.contains("  %slot.value = load i32, ptr %slot\n  %a = add i32 %n, %slot.value\n"), "{text}");
    let wide = "define i64 @f(i32 %n, i64 %wide) {\n  %b = add i64 %n, %wide\n  ret i64 %b\n}\n";
    assert_eq!(quick_fix(wide, 0).0, ["Insert `sext`", "Insert `zext`"]);
}

#[test]
fn a_converted_program_computes_what_was_meant() {
    let text = "@g = global i8 -2\ndefine i32 @main() {\n  %1 = alloca i32\n  store i32 40, ptr %1\n  %2 = add i64 %1, @g\n  \
                br i1 %2, label %3, label %3\n3:\n  %4 = phi double [ %2, %0 ], [ %2, %0 ]\n  %5 = fadd double %4, 4.0\n  ret i32 %5\n}\n";
    let (_, text) = first_fixes(text.to_owned());
    assert_eq!(Folder::with(&[("a.ll", &text)]).run(&["run", "a.ll"]).status, 42, "{text}");
}

#[test]
fn several_slips_in_one_line_take_one_fix() {
    let function = |line| format!("define void @f() {{\n  %p = alloca i64\n  {line}\n  ret void\n}}\n");
    assert_eq!(quick_fix(&function("store 1, %p"), 0).1, function("store i64 1, ptr %p"));
    assert_eq!(quick_fix(&function("%v = load %p"), 0).1, function("%v = load i64, ptr %p"));
}

#[test]
fn a_fault_in_the_structure_hides_no_fault_that_llvm_finds() {
    for (lines, code) in [
        ("%0 = add i8 1, 1\n  %1 = add i8 %0, 1", "misnumbered"),
        ("%p = add i8 1, 1\n", "duplicate-name"),
        ("fence seq_cst\nnext:", "missing-terminator"),
        ("%x = fence seq_cst\n", "named-void"),
        ("br label %nowhere\nnext:", "undefined-label"),
        ("br next\nnext:", "syntax"),
    ] {
        let text = format!(
            "define void @f(ptr %p) {{\n  {lines}\n  store atomic i7 0, ptr %p seq_cst, align 1\n  ret void\n}}\n"
        );
        assert_findings(&text, &[], &[(2, code), (4, "llvm-verify")]);
    }
}

/// A kind of slip, and the edits that make one.
type Slip = (&'static str, Vec<TextEdit>);

fn replace(range: TextRange, text: impl Into<String>) -> TextEdit {
    TextEdit { range, text: text.into() }
}

fn slips_in_tokens(statement: Node, slips: &mut Vec<Slip>) {
    statement.for_each_token(|token| {
        let (range, text) = (token.range(), token.text());
        let mut add = |kind, text: String| slips.push((kind, vec![replace(range, text)]));
        match token.kind() {
            Kind::Comma => {
                add("missing comma", String::new());
                add("extra comma", ",,".to_owned());
            }
            Kind::Local | Kind::Global => {
                add("missing sigil", text[1..].to_owned());
                add("wrong sigil", format!("{}{}", if token.kind() == Kind::Local { '@' } else { '%' }, &text[1..]));
                if statement.kind() == Kind::Instruction && statement.to_string().starts_with("br ") {
                    add("extra colon", format!("{text}:"));
                }
            }
            Kind::Label => add("extra sigil", format!("%{text}")),
            Kind::Colon => add("missing colon", String::new()),
            Kind::Eq => add("missing `=`", String::new()),
            Kind::RParen | Kind::RBracket => add("missing bracket", String::new()),
            Kind::Word if text == "c" => add("missing `c`", String::new()),
            _ => {}
        }
    });
    // The `{` of a header would be in the comment.
    if statement.kind() != Kind::Header {
        let end = TextRange::empty(statement.range().end());
        slips.push(("`//` comment", vec![replace(end, " // it's \"done\": define it")]));
    }
}

fn slips_in_instruction(module: &Document, node: Node, slips: &mut Vec<Slip>) -> Option<()> {
    let (instruction, source) = module.lower(node)?;
    let text = |span| module.slice(source[span]).into_owned();
    let swap = |a, b| vec![replace(source[a], text(b)), replace(source[b], text(a))];
    let types = instruction.operands.iter().filter_map(|it| it.type_span).chain(instruction.stated_span);
    slips.extend(types.map(|span| ("missing type", vec![replace(source[span], "")])));
    match (instruction.opcode, instruction.opcode.shape(), &instruction.operands[..]) {
        (_, Shape::Binary | Shape::Compare, [_, second]) => {
            slips.push((
                "extra type",
                vec![replace(source[second.span], format!("{} {}", second.ty, text(second.span)))],
            ));
        }
        (Opcode::Store, _, [value, address]) => slips.push(("swapped `store`", swap(value.span, address.span))),
        (Opcode::Phi, _, operands) => {
            slips.push((
                "swapped phi",
                operands.as_chunks().0.iter().flat_map(|[value, block]| swap(value.span, block.span)).collect(),
            ));
        }
        (Opcode::Load | Opcode::SExt | Opcode::ZExt | Opcode::SiToFp, _, [from])
            if instruction.result != Type::pointer(0) =>
        {
            let (Value::Local(_), Some((name, _))) = (&from.value, &instruction.name) else { return None };
            let mut edits = vec![replace(node.range(), "")];
            module.with_function(&module.item_at(node.range().start())?, |function| {
                let uses = function.uses().filter(|(_, used)| used.name == *name);
                edits.extend(
                    uses.map(|(user, used)| {
                        replace(used.range + function.statements[user].shift, text(from.value_span))
                    }),
                );
            });
            slips.push((if instruction.opcode == Opcode::Load { "forgotten `load`" } else { "forgotten cast" }, edits));
        }
        _ => {}
    }
    Some(())
}

fn possible_slips(module: &Document) -> Vec<Slip> {
    let mut slips = Vec::new();
    for &chunk in module.chunks() {
        module.tree(chunk).root().walk(&mut |element| {
            let Element::Node(node) = element else { return false };
            if matches!(node.kind(), Kind::Header | Kind::Instruction | Kind::LabelDef | Kind::GlobalDef) {
                slips_in_tokens(node, &mut slips);
                slips_in_instruction(module, node, &mut slips);
            }
            let entry = ast::Function::cast(node)
                .and_then(|it| it.statements().next())
                .filter(|it| it.kind() == Kind::LabelDef);
            slips.extend(entry.map(|label| ("missing entry label", vec![replace(label.range(), "")])));
            matches!(node.kind(), Kind::Function | Kind::Body)
        });
    }
    slips
}

fn open(text: &str) -> Document {
    Document::new(text, Options { llvm: Some(22), ..Options::default() })
}

/// Short functions of clang, llvmlite, Numba, GHC, Zig, Julia, Flang and ISPC, each as a module.
fn short_functions() -> Vec<String> {
    let mut paths = [current_producers(), files_in("frontends")].concat();
    paths.push(inputs().join("large/lua-parser-O0.ll"));
    let mut modules = Vec::new();
    for path in paths {
        let module = open(&read(&path));
        let short = module.functions().filter(|it| it.range.len() < TextSize::new(4000)).take(30);
        modules.extend(
            short.map(|it| Standalone::new(&module, &it, Purpose::Reproducer).text).filter(|it| it.len() < 12_000),
        );
    }
    modules
}

fn errors(module: &Document) -> Vec<ll_analysis::Diagnostic> {
    module.diagnostics().into_iter().filter(|it| it.is_error()).collect()
}

#[test]
#[ignore = "needs the inputs and LLVM 22"]
fn the_first_fix_of_a_seeded_slip_gives_a_valid_module() {
    const SLIPS: usize = 2000;
    let llvm = ll_llvm::Llvm::start(crate::support::BINARY.into(), Some("22")).unwrap();
    let is_valid = |text: &String| ll_driver::is_accepted(&llvm, text).unwrap();
    let modules: Vec<_> = short_functions().into_iter().filter(is_valid).collect();
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for text in &modules {
        for (kind, edits) in possible_slips(&open(text)) {
            by_kind.entry(kind).or_default().push((text, edits));
        }
    }
    // Each kind is as frequent as any other, and a slip that leaves the module valid is none.
    let mut random =
        fastrand::Rng::with_seed(std::env::var("LL_ANALYZER_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let made = by_kind.iter().cycle().map(|(kind, all)| {
        let (text, mut edits) = all[random.usize(..all.len())].clone();
        edits.sort_by_key(|edit| edit.range.start());
        (*kind, ll_ide::apply(text, &edits))
    });
    let broken: Vec<_> = made.filter(|(_, text)| !is_valid(text)).take(SLIPS).collect();

    let try_fixes = |(kind, text): &(&'static str, String)| {
        let module = open(text);
        let before = errors(&module);
        let fixes = before.first().map_or(Vec::new(), |first| ll_ide::fixes::fixes(&module, first));
        let results: Vec<_> =
            fixes.iter().map(|fix| ll_ide::apply(text, &ll_ide::text_edits(&module, &fix.edits))).collect();
        let known: BTreeSet<_> = before.iter().map(|it| &it.message).collect();
        let adds_error =
            results.iter().position(|result| errors(&open(result)).iter().any(|it| !known.contains(&it.message)));
        let line =
            before.first().map(|it| (module.slice(ll_ide::line_range(module.text(), it.range.start())), &it.message));
        let report = format!("{kind}: {line:.150?} {:?}", fixes.iter().map(|it| &it.title).collect::<Vec<_>>());
        (*kind, results.first().is_some_and(is_valid), adds_error, report)
    };
    let results: Vec<_> = broken.par_iter().map(try_fixes).collect();
    for kind in by_kind.keys() {
        let (mended, failed): (Vec<_>, Vec<_>) = results.iter().filter(|it| it.0 == *kind).partition(|it| it.1);
        println!("{kind}: {} of {}", mended.len(), mended.len() + failed.len());
        failed.iter().take(6).for_each(|it| println!("    {:.300}", it.3));
    }
    let harmful: Vec<_> = results.iter().filter_map(|it| Some(format!("{} {:.300}", it.2?, it.3))).collect();
    assert!(harmful.is_empty(), "{}", harmful.join("\n"));
    assert_eq!(results.iter().filter(|it| it.1).count(), 1981);
}
