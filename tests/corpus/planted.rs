//! Plants faults in real compiler output, several in each file, and expects each on its line and no other error.

use std::collections::BTreeMap;

use super::{inputs, read};
use crate::support::check;

/// Breaks a line that it fits, and keeps it one line.
type Fault = fn(&str) -> Option<String>;

const FAULTS: &[(&str, Fault)] = &[
    ("misspelt opcode", |line| swap(line, "= load ", "= laod ")),
    ("missing comma", |line| swap(line.strip_prefix("  store ptr %").map(|_| line)?, ", ptr ", " ptr ")),
    ("open quote", |line| swap(line, "= load ptr, ptr %", "= load ptr, ptr %\"").filter(|_| !line.contains('"'))),
    ("open parenthesis", |line| Some(line.strip_prefix("  call void @").and(line.split_once(')'))?.0.to_owned())),
    ("undefined value", |line| swap(line, "  store ptr %", "  store ptr %gone.").filter(|_| !line.contains('"'))),
    ("undefined global", |line| swap(line, " call void @", " call void @gone.").filter(|_| !line.contains('"'))),
    ("undefined label", |line| swap(line, "  br label %", "  br label %gone.").filter(|_| !line.contains('"'))),
    ("undefined metadata", |line| {
        swap(line, ", !dbg !", ", !dbg !9999")
            .filter(|it| it.len() < 200 && line.starts_with("  store") && !line.contains("dbg !0"))
    }),
    ("wrong type", |line| swap(line, "  store i32 %", "  store i16 %")),
    ("wrong cast", |line| swap(line, "= zext i", "= trunc i")),
    ("wrong opcode", |line| swap(line, "= and i", "= fmul i")),
    ("wrong flag", |line| swap(line, "= icmp ", "= icmp exact ")),
    ("wrong condition", |line| swap(line, "  br i1 ", "  br i8 ")),
    ("ptr*", |line| swap(line, ", ptr %", ", ptr* %").filter(|_| line.contains("= load i"))),
    ("inexact float", |line| before(line, "store float 0.1, ptr null")),
    ("use before definition", |line| before(line, "%planted.a = add i8 %planted.b, 1 %planted.b = add i8 1, 1")),
    ("misplaced phi", |line| before(line, "%planted.c = add i8 1, 1 %planted.d = phi i8")),
    ("LLVM's parser", |line| before(line, "store i8 0, ptr null, align 3")),
    ("LLVM's verifier", |line| before(line, "store atomic i7 0, ptr null seq_cst, align 1")),
    ("LLVM's verifier on metadata", |line| before(line, "%planted.e = load i32, ptr null, !nonnull !{}")),
];

fn swap(line: &str, old: &str, new: &str) -> Option<String> {
    (line.starts_with("  ") && line.contains(old)).then(|| line.replacen(old, new, 1))
}

fn before(line: &str, instructions: &str) -> Option<String> {
    line.starts_with("  store ").then(|| format!("  {instructions}{line}"))
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn planted_faults_are_found_on_their_lines() {
    let files = [
        "large/lua-parser-O0.ll",
        "large/lua-core-O2-g.ll",
        "large/rust-serde_json-debug.ll",
        "producers/numba-optimized.ll",
        "producers/zig-own-printer.ll",
        "producers/clang-instrumented.ll",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let mut totals = BTreeMap::<&str, usize>::new();
    for file in files.iter().cycle().take(4 * files.len()) {
        let mut lines: Vec<_> = read(&inputs().join(file)).lines().map(str::to_owned).collect();
        let functions: Vec<_> = lines
            .iter()
            .scan(0, |count, line| Some(*count + usize::from(line.starts_with("define "))).inspect(|new| *count = *new))
            .collect();
        let mut planted = BTreeMap::new();
        for (name, fault) in random.choose_multiple(FAULTS.iter(), 10) {
            // A fault in a function's structure hides its other faults from LLVM, so each gets its own function.
            let is_free =
                |index: usize| planted.keys().all(|&line: &u64| functions[line as usize - 1] != functions[index]);
            let places: Vec<_> =
                (0..lines.len()).filter(|&index| is_free(index) && fault(&lines[index]).is_some()).collect();
            if let Some(index) = random.choice(places) {
                lines[index] = fault(&lines[index]).unwrap();
                planted.insert(index as u64 + 1, *name);
                *totals.entry(name).or_default() += 1;
            }
        }
        let mut errors = check(&lines.join("\n"), &["--llvm", "22"]).json();
        errors.retain(|it| it["severity"] == "error");
        let found: Vec<_> = errors.iter().map(|it| it["line"].as_u64().unwrap()).collect();
        let shown: Vec<_> = errors.iter().map(|it| format!("{} {}", it["line"], it["message"])).collect();
        assert_eq!(found, planted.keys().copied().collect::<Vec<_>>(), "{file}: {planted:#?} {shown:#?}");
    }
    assert_eq!(totals.values().sum::<usize>(), 176);
    assert_eq!(totals.len(), FAULTS.len(), "{totals:?}");
}
