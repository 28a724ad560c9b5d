//! What LLVM 23 has added, changed and removed, with its library as the oracle.

use ll_analysis::{Document, Options, Type, read_float};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Llvm, Payload};
use ll_syntax::{Keyword, NEWEST_KNOWN_LLVM};

use crate::support::{BINARY, Folder, assert_findings};

/// Each line is a module that needs LLVM 23, then what an older version is told.
const NEW_SYNTAX: &[(&str, &str)] = &[
    ("@g = global b8 7", "the byte type"),
    ("@g = global float f0x3F800001", "this form of floating-point literal"),
    ("@g = global double -inf", "this form of floating-point literal"),
    ("@g = global half +snan(0x1)", "this form of floating-point literal"),
    ("@g = global fp128 0x1.8p+1", "this form of floating-point literal"),
    ("declare void @f() denormal_fpenv(ieee|dynamic, float: preservesign)", "`denormal_fpenv(…)`"),
    ("declare void @f() flatten", "`flatten`"),
    ("declare void @f() noipa", "`noipa`"),
    ("declare void @f() nooutline", "`nooutline`"),
    ("declare void @f() prefalign(16)", "`prefalign(…)`"),
    ("declare void @f(ptr dead_on_return(4))", "`dead_on_return(…)`"),
    ("declare void @f() memory(target_mem: read)", "`target_mem`"),
    ("define void @f() { %x = sitofp nsz i8 1 to float ret void }", "`nsz` on `sitofp`"),
    ("define void @f() { %x = uitofp fast nneg i8 1 to float ret void }", "`fast` on `uitofp`"),
    ("define void @f(ptr %p) { atomicrmw fmaximumnum ptr %p, float 1.0 seq_cst ret void }", "`fmaximumnum`"),
    ("define void @f(ptr %p) { atomicrmw elementwise add ptr %p, <2 x i8> undef monotonic ret void }", "`elementwise`"),
    ("module asm \"nop\" \"nop\"", "`module asm` with several strings"),
    ("module asm(target_features: \"+a\", target_cpu: \"b\") \"nop\"", "`module asm(…)`"),
    ("target datalayout = \"e-ve\"", "`ve` in a data layout"),
    ("target datalayout = \"po5:32:32\"", "`po5:32:32` in a data layout"),
    ("!0 = !DIBasicType(name: \"int\", line: 1)", "`line` in `!DIBasicType`"),
];

pub fn newest_llvm() -> Llvm {
    Llvm::start(BINARY.into(), Some(&NEWEST_KNOWN_LLVM.to_string())).unwrap()
}

/// A module as LLVM prints it, if LLVM accepts it.
pub fn printed(llvm: &Llvm, text: &str) -> Option<String> {
    let options = CompileOptions { emit: Emit::Text, ..CompileOptions::default() };
    match llvm.compile("a.ll", Payload::Text(&text.to_owned()), &options, Control::FOREGROUND) {
        Ok((Compiled::Done { .. }, bytes)) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    }
}

/// `check` would withdraw these errors, and so hide them.
pub fn own_errors(text: &str) -> Vec<String> {
    let diagnostics = |llvm| Document::new(text, Options { llvm, ..Options::default() }).diagnostics();
    let all = [Some(NEWEST_KNOWN_LLVM), None].into_iter().flat_map(diagnostics);
    all.filter(|it| it.is_error()).map(|it| it.message).collect()
}

pub fn formatted(text: &str) -> String {
    let document = Document::new(text, Options::default());
    ll_ide::apply(text, &ll_ide::format(&document, document.range()).edits)
}

#[test]
fn new_syntax_is_accepted_and_laid_out_as_llvm_prints_it() {
    let llvm = newest_llvm();
    for (text, _) in NEW_SYNTAX {
        let printed = printed(&llvm, text).unwrap_or_else(|| panic!("LLVM rejects {text}"));
        assert_eq!([own_errors(text), own_errors(&printed)].concat(), [""; 0], "{text}");
        assert_eq!(formatted(&printed), printed);
    }
    assert_eq!(formatted("module asm \"a\"  \"b\"\n"), "module asm\n    \"a\"\n    \"b\"\n");
}

#[test]
#[ignore = "needs LLVM 22"]
fn new_syntax_is_explained_to_llvm_22() {
    for (text, feature) in NEW_SYNTAX {
        let found = assert_findings(text, &["--llvm", "22"], &[(1, "llvm-version")]);
        let expected = format!("{feature} is too new for LLVM 22; it needs LLVM 23 or later");
        assert!(found.iter().any(|it| it["message"].as_str().unwrap().starts_with(&expected)), "{text}: {found:?}");
    }
}

#[test]
fn what_is_no_longer_accepted_is_fixed() {
    let function = "define void @f() {\n  br label %a\na:\n  br label %a\n}\n";
    let order = format!("{function}uselistorder_bb @f, %a, {{ 1, 0 }}\n");
    let found = assert_findings(&order, &[], &[(6, "llvm-version")]);
    assert!(found[0]["message"].as_str().unwrap().contains("too old for LLVM 23; it needs LLVM 22 or earlier"));
    for (before, after) in [
        (order.as_str(), function),
        ("!0 = distinct !DISubprogram()\n", "!0 = distinct !DISubprogram(type: !DISubroutineType(types: null))\n"),
        (
            "!0 = distinct !DISubprogram(line: 1)\n",
            "!0 = distinct !DISubprogram(type: !DISubroutineType(types: null), line: 1)\n",
        ),
        (
            "!0 = distinct !DISubprogram(type: null)\n",
            "!0 = distinct !DISubprogram(type: !DISubroutineType(types: null))\n",
        ),
        ("@g = global double -1.0e400\n", "@g = global double -inf\n"),
        ("@g = global double 1.0e-400\n", "@g = global double 0.0\n"),
    ] {
        let folder = Folder::with(&[("a.ll", before)]);
        folder.run(&["check", "--fix", "a.ll"]).succeeds();
        assert_eq!(String::from_utf8(folder.read("a.ll")).unwrap(), after);
    }
}

/// LLVM 23 crashes on these.
#[test]
fn the_bits_of_a_float_for_another_type_are_one_error() {
    for text in ["@g = global i32 f0x3F800001", "@g = global i16 0xH3C00", "@g = global <2 x float> f0x3F800001"] {
        assert_findings(text, &[], &[(1, "type-mismatch")]);
    }
}

fn random_literal(random: &mut fastrand::Rng) -> String {
    let sign = random.choice(["+", "-"]).unwrap();
    let exponent = random.choice([3, 10, 50, 330, 5000]).unwrap();
    let (digits, exponent) = (random.u64(..) >> random.u32(..64), random.i32(-exponent..exponent));
    match random.u8(..8) {
        0 => format!("{sign}{}", random.choice(["inf", "qnan"]).unwrap()),
        1 => format!("{sign}{}(0x{digits:X})", random.choice(["nan", "snan"]).unwrap()),
        2 | 3 => format!("{sign}0x{:X}.{digits:X}p{}", random.u8(..), exponent * 3),
        _ => format!("{sign}{}.{digits}e{exponent}", random.u8(..10)),
    }
}

#[test]
fn literals_have_the_bits_that_llvm_gives_them() {
    use Keyword::{Bfloat, Double, Float, Fp128, Half, X86Fp80};
    let (llvm, mut random) = (newest_llvm(), fastrand::Rng::with_seed(23));
    for _ in 0..600 {
        let ty = Type::Keyword(random.choice([Half, Bfloat, Float, Double, X86Fp80, Fp128]).unwrap());
        let (literal, width) = (random_literal(&mut random), ty.scalar_bits().unwrap());
        let text = format!("@g = global i{width} bitcast ({ty} {literal} to i{width})");
        let llvms = printed(&llvm, &text).map(|printed| {
            let value: i128 = printed.split_whitespace().last().unwrap().parse().unwrap();
            value as u128 & (u128::MAX >> (128 - width))
        });
        assert_eq!(read_float(&literal, &ty).unwrap().ok(), llvms, "{text}");
        let own = Document::new(&text, Options { llvm: Some(23), ..Options::default() }).diagnostics();
        assert_eq!(own.is_empty(), llvms.is_some(), "{text}");
    }
}

#[test]
fn what_rustc_prints_is_quiet_and_formatted() {
    let source = r#"
        std::arch::global_asm!("nop", "nop");
        pub fn scale(values: &mut [f32], by: u32) -> f64 {
            values.iter_mut().for_each(|it| *it = (*it * 0.1 + by as f32).min(1.234_567_8e30));
            let finite = values.iter().map(|&it| f64::from(it)).fold(f64::NEG_INFINITY, f64::max);
            if by == 0 { f64::NAN } else { finite * std::f64::consts::PI }
        }
        pub fn words(text: &str) -> Vec<String> { text.split(' ').map(str::to_uppercase).collect() }"#;
    let folder = Folder::with(&[("a.rs", source)]);
    for level in ["-Copt-level=0", "-O"] {
        folder.run_program("rustc", &["a.rs", "--crate-type=lib", "--emit=llvm-ir", "-g", level]).succeeds();
        let text = String::from_utf8(folder.read("a.ll")).unwrap();
        assert_eq!(own_errors(&text), [""; 0]);
        assert_findings(&text, &[], &[]);
        assert!(formatted(&text) == text, "{level}");
    }
}
