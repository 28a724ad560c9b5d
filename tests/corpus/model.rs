//! `inspect`, layouts and folded constants beside LLVM's.

use std::fmt::Write;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use super::{SUMMARIES_FOR_LLVM_AS, UNKNOWN_ARCHITECTURES, is_among, manifest, read};
use crate::support::{BINARY, Output, output};

fn inspect(text: &str) -> Value {
    serde_json::from_str(&output(Command::new(BINARY).args(["inspect", "--llvm", "none", "-"]), text.as_bytes()).stdout)
        .unwrap()
}

fn opt(version: u32, text: &str, options: &[&str]) -> Output {
    output(Command::new(format!("opt-{version}")).arg("-S").args(options), text.as_bytes())
}

fn list<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value[key].as_array().unwrap().iter()
}

fn instructions(function: &Value) -> impl Iterator<Item = &Value> {
    list(function, "blocks").flat_map(|block| list(block, "instructions"))
}

/// LLVM prints in a fixed form, so its opcodes and properties can be read off each line.
fn compare_with_printed(module: &Value, lines: &[&str]) {
    let line = |value: &Value| lines[value["line"].as_u64().unwrap() as usize - 1];
    for symbol in list(module, "globals").chain(list(module, "functions")) {
        let words =
            line(symbol).split_once(" = ").filter(|_| symbol["kind"] != "function").map_or(line(symbol), |it| it.1);
        let words: Vec<_> = words.split(' ').take_while(|word| !word.starts_with(['@', '"'])).collect();
        let among =
            |choices: &'static str, default| choices.split(' ').find(|it| words.contains(it)).unwrap_or(default);
        let linkages =
            "private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr";
        let printed = [
            among(linkages, "external"),
            among("hidden protected", "default"),
            among("dllimport dllexport", "default"),
        ];
        assert_eq!(
            ["linkage", "visibility", "storage_class"].map(|key| symbol[key].as_str().unwrap()),
            printed,
            "{}",
            line(symbol)
        );
    }
    for instruction in list(module, "functions").flat_map(instructions) {
        let text = line(instruction).trim_start();
        let text = if text.starts_with('%') { text.split_once(" = ").unwrap().1 } else { text };
        assert_eq!(text.split([' ', ',']).find(|word| !word.ends_with("tail")), instruction["opcode"].as_str());
        assert_eq!(instruction["type"] == "void", !line(instruction).trim_start().starts_with('%'), "{text}");
    }
}

/// Gives each result a use with the type that we infer. LLVM's parser rejects any that is wrong.
fn with_typed_uses(module: &Value, lines: &[&str]) -> String {
    let mut lines: Vec<_> = lines.iter().map(|line| line.to_string()).filter(|line| !line.starts_with('^')).collect();
    for function in list(module, "functions").filter(|function| function["is_declaration"] == false) {
        let mut uses = String::new();
        for result in instructions(function).filter(|it| it["type"] != "void") {
            let name = lines[result["line"].as_u64().unwrap() as usize - 1].split_once(" = ").unwrap().0;
            writeln!(uses, "call addrspace(0) void null({} {name})", result["type"].as_str().unwrap()).unwrap();
        }
        let body = &mut lines[function["line"].as_u64().unwrap() as usize..];
        *body.iter_mut().find(|line| *line == "}").unwrap() = format!("typed.uses:\n{uses}unreachable }}");
    }
    lines.join("\n")
}

/// What does not change when LLVM reads and prints a file. It upgrades intrinsics, and prints no typed pointer.
fn outline(module: &Value) -> Vec<String> {
    let symbols = list(module, "globals").chain(list(module, "functions"));
    let kept = symbols.filter(|it| {
        it["name"].as_str().is_some_and(|name| !name.starts_with("llvm.") && name.parse::<u32>().is_err())
    });
    let is_upgradable = |it: &Value| {
        list(it, "operands").any(|operand| {
            operand["name"].as_str().is_some_and(|name| name.contains("llvm.") || name.starts_with("objc_"))
        })
    };
    let describe = |symbol: &Value| {
        let body = symbol.get("blocks").map(|_| instructions(symbol).collect::<Vec<_>>()).unwrap_or_default();
        let is_changed = |ty: &&str| {
            ty.contains(['*', '%']) || ty.contains("ptr") || ty.contains("x86_mmx") || ty.contains("<1 x i64>")
        };
        let steps: Vec<_> =
            body.iter().map(|it| (it["opcode"].as_str(), it["type"].as_str().filter(|ty| !is_changed(ty)))).collect();
        let steps =
            if body.iter().any(|it| is_upgradable(it)) { "upgradable".to_owned() } else { format!("{steps:?}") };
        format!(
            "{} {} {} {}\t{steps}",
            symbol["name"], symbol["linkage"], symbol["visibility"], symbol["storage_class"]
        )
    };
    let mut lines: Vec<_> = kept.map(describe).collect();
    lines.sort();
    lines
}

/// Has LLVM fold the size, alignment and offsets of each sized struct. Returns how many there were.
fn compare_layouts(module: &Value, lines: &[&str]) -> usize {
    let header = lines.iter().filter(|line| line.starts_with("target ") || line.starts_with('%'));
    let (mut text, mut expected) = (header.copied().collect::<Vec<_>>().join("\n"), Vec::new());
    let sized: Vec<_> =
        list(module, "types").filter(|ty| ty["size"].as_u64().is_some_and(|size| size < 1 << 15)).collect();
    for ty in &sized {
        let name = lines[ty["line"].as_u64().unwrap() as usize - 1].split_once(" = type").unwrap().0;
        let fields = list(ty, "offsets")
            .zip(0..)
            .map(|(offset, index)| (format!("{name}, ptr null, i32 0, i32 {index}"), offset));
        let whole = [
            (format!("{name}, ptr null, i32 1"), &ty["size"]),
            (format!("{{ i1, {name} }}, ptr null, i32 0, i32 1"), &ty["alignment"]),
        ];
        for (address, value) in fields.chain(whole) {
            let function = expected.len();
            write!(
                text,
                "\ndefine i64 @f{function}() {{ %p = getelementptr {address} %n = ptrtoint ptr %p to i64 ret i64 %n }}"
            )
            .unwrap();
            expected.push(format!("  ret i64 {value}"));
        }
    }
    if !sized.is_empty() {
        let folded = opt(22, &text, &["-passes=instcombine"]).succeeds().stdout;
        assert_eq!(folded.lines().filter(|line| line.starts_with("  ret")).collect::<Vec<_>>(), expected, "{text}");
    }
    sized.len()
}

/// LLVM leaves out types that only these modules' metadata uses, and so cannot read what it has printed.
const PRINTED_WITHOUT_THEIR_TYPES: &[&str] = &[
    "llvmraytracing/test/intrinsics/get-func-addr-not-found.ll",
    "llvmraytracing/test/intrinsics/shader-exit.ll",
    "lgccps/cps-globalhit-remat.ll",
    "lgccps/intrinsics/cont-payload-registers-get-i32.ll",
    "lgccps/intrinsics/cont-payload-registers-i32-count.ll",
    "lgccps/intrinsics/cont-payload-registers-set-i32.ll",
];
/// This calls an `objc_` function through a cast, so only its printed form counts as one that LLVM may upgrade.
const UPGRADABLE_ONCE_PRINTED: &[&str] = &["llvm15/llvm/test/Transforms/InstCombine/fp-ret-bitcast.ll"];

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn inspect_agrees_with_llvm() {
    let compare = |entry: &super::Entry| {
        let original = read(&entry.path);
        let printed = opt(22, &original, &[]).succeeds().stdout;
        let (module, lines) = (inspect(&printed), printed.lines().collect::<Vec<_>>());
        compare_with_printed(&module, &lines);
        let parse =
            |text: &str| opt(22, text, &["-disable-verify", "-disable-auto-upgrade-debug-info", "-disable-output"]);
        let typed = parse(&with_typed_uses(&module, &lines));
        let is_readable = !is_among(&entry.path, PRINTED_WITHOUT_THEIR_TYPES);
        assert_eq!(typed.status == 0, is_readable, "{}: {}", entry.path.display(), typed.stderr);
        let is_alike = |before: &str, after: &str| {
            before == after || (before.ends_with("upgradable") && before.split('\t').next() == after.split('\t').next())
        };
        let mut pairs = outline(&inspect(&original)).into_iter().zip(outline(&module));
        let difference = pairs.find(|(before, after)| !is_alike(before, after));
        let is_exception = is_among(&entry.path, UPGRADABLE_ONCE_PRINTED);
        assert_eq!(difference.is_some(), is_exception, "{}: {difference:#?}", entry.path.display());
        [1, list(&module, "functions").flat_map(instructions).count(), compare_layouts(&module, &lines)]
    };
    let mut entries: Vec<_> =
        manifest().into_iter().filter(|entry| super::is_accepted(&entry.verdict) && !entry.is_container).collect();
    entries.retain(|it| !is_among(&it.path, SUMMARIES_FOR_LLVM_AS) && !is_among(&it.path, UNKNOWN_ARCHITECTURES));
    // A file takes five processes, so every third will do. Each panic prints its file, and the others go on.
    let results: Vec<_> =
        entries.par_iter().step_by(3).map(|entry| std::panic::catch_unwind(|| compare(entry))).collect();
    assert_eq!(results.iter().filter(|result| result.is_err()).count(), 0);
    let [files, instructions, structs] =
        [0, 1, 2].map(|at| results.iter().flatten().map(|counts| counts[at]).sum::<usize>());
    assert_eq!((files, instructions, structs), (1128, 32_039, 212));
}

#[test]
#[ignore = "needs LLVM 14"]
fn constants_fold_as_llvm_folds_them() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut text = String::new();
    for index in 0..3000 {
        let (int, float) =
            (random.choice(["i1", "i8", "i33", "i64", "i100"]).unwrap(), random.choice(["float", "double"]).unwrap());
        let [a, b] = [(); 2].map(|()| random.choice([0, 1, -1, 7, -128, i64::MIN, random.clone().i64(..)]).unwrap());
        let [x, y] = [(); 2].map(|()| {
            format!(
                "0x{:016X}",
                f64::from(random.choice([0.0, -0.0, 1.5, -3e9, f32::INFINITY, random.clone().f32()]).unwrap())
                    .to_bits()
            )
        });
        let mut pick = |words: &'static str| random.choice(words.split(' ').collect::<Vec<_>>()).unwrap();
        let expression = match index % 8 {
            0 | 1 => format!(
                "{int} {} ({int} {a}, {int} {b})",
                pick("add sub mul udiv sdiv urem srem and or xor shl lshr ashr")
            ),
            2 => format!("i1 icmp {} ({int} {a}, {int} {b})", pick("eq ne slt sge ult ugt")),
            3 => format!("i1 fcmp {} ({float} {x}, {float} {y})", pick("oeq one olt oge ord uno ueq une ule")),
            4 => format!("{float} {} ({float} {x}, {float} {y})", pick("fadd fsub fmul fdiv")),
            5 => format!("i128 {} ({int} {a} to i128)", pick("zext sext")),
            6 => format!("{float} {} ({int} {a} to {float})", pick("uitofp sitofp")),
            _ => format!("{int} {} ({float} {x} to {int})", pick("fptoui fptosi")),
        };
        writeln!(text, "@g{index} = global {expression}").unwrap();
    }
    let (ours, llvms) = (inspect(&text), inspect(&opt(14, &text, &[]).succeeds().stdout));
    // Where LLVM has found poison, `value` is null on both sides.
    for ((ours, llvms), line) in list(&ours, "globals").zip(list(&llvms, "globals")).zip(text.lines()) {
        assert_ne!(llvms["initializer"]["kind"], "constant_expr");
        assert_eq!(ours["initializer"]["value"], llvms["initializer"]["value"], "{line}");
    }
}
